//! A median in which neighbours of like colour count for more.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{
    Channels, DisparityMap, GREY_LEVEL, InvalidOption, Memory, PixelRows, Reach, Size, View,
};
use stereo_cost::Search;

use super::rows::{FilterRow, filter_bytes, filter_rows, vector_at};
use crate::{MatchError, Refinement};

/// The samples on each side of a pixel.
const SIDE: usize = 3;
const TAPS: usize = 2 * SIDE + 1;

/// Moves depth edges onto the colour edges of the left image.
///
/// Where seven samples through a pixel span more than [`Self::min_jump`], it takes their weighted
/// median: first down the column, then along the row. A sample that differs from the pixel by `c`
/// in its most different channel weighs `(1 + c / (2 × colour_scale))⁻²`, and a hole nothing.
/// Holes stay holes. A pixel that moves by more than `min_jump` gets confidence 0.
///
/// The use of a colour-weighted median is from Rhemann et al., "Fast Cost-Volume Filtering for
/// Visual Correspondence and Beyond", CVPR 2011. Their window is a full square; two sparse lines
/// cost a small share of that, and a wide pass followed by a narrow one covers as much ground.
///
/// ```
/// use stereo_opt::{Matcher, refine::WeightedMedian};
///
/// let wide = WeightedMedian { spacing: 4, ..Default::default() };
/// let matcher = Matcher::fast(0..=63)?.then(wide)?.then(WeightedMedian::default())?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WeightedMedian {
    /// The distance between samples, 1 to 32 pixels. Default 1.
    pub spacing: usize,
    /// How quickly weights fall with colour difference, in grey levels; at least 0.1. Default 15.
    pub colour_scale: f32,
    /// The difference of disparity that counts as an edge, in pixels; at least 0. Default 1.
    pub min_jump: f32,
}

impl Default for WeightedMedian {
    fn default() -> Self {
        Self { spacing: 1, colour_scale: 15.0, min_jump: 1.0 }
    }
}

impl Refinement for WeightedMedian {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        for (down, across) in [(self.spacing, 0), (0, self.spacing)] {
            let reach = Reach::new(SIDE * down, SIDE * across);
            let offsets = std::array::from_fn(|tap| {
                let steps = tap as isize - SIDE as isize;
                (steps * down as isize, steps * across as isize)
            });
            filter_rows(map, reach, search.threads, || {
                let mut guide = search.pair.rows(View::Left, Channels::Colour, reach);
                move |row: FilterRow<'_>| {
                    guide.seek(row.y);
                    dispatch!(level(), simd => self.filter_row(simd, &guide, &offsets, row));
                }
            });
        }
    }

    fn memory(&self, size: Size) -> Memory {
        let reach = Reach::new(SIDE * self.spacing, SIDE * self.spacing);
        Memory::per_thread(filter_bytes(size, reach) + PixelRows::bytes(size, reach))
    }

    fn check(&self) -> Result<(), MatchError> {
        InvalidOption::check("WeightedMedian::spacing", self.spacing, 1..=32)?;
        InvalidOption::check(
            "WeightedMedian::colour_scale",
            self.colour_scale,
            0.1..=f32::INFINITY,
        )?;
        Ok(InvalidOption::check("WeightedMedian::min_jump", self.min_jump, 0.0..=f32::MAX)?)
    }
}

impl WeightedMedian {
    #[simd]
    fn filter_row<S: Simd>(
        &self,
        simd: S,
        guide: &PixelRows<'_>,
        offsets: &[(isize, isize); TAPS],
        row: FilterRow<'_>,
    ) {
        let lanes = S::f32s::LEN;
        let disparities = offsets.map(|(dy, dx)| row.window.at(0, dy, dx));
        let colours: Vec<_> = (0..guide.planes())
            .map(|plane| offsets.map(|(dy, dx)| guide.at(plane, dy, dx)))
            .collect();
        let falloff = 1.0 / (2.0 * self.colour_scale * f32::from(GREY_LEVEL));
        let (zero, infinity) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, f32::INFINITY));

        for (index, output) in row.output.chunks_exact_mut(lanes).enumerate() {
            let x = index * lanes;
            let centre = vector_at(simd, disparities[SIDE], x);
            let (mut samples, mut low, mut high) = ([zero; TAPS], centre, centre);
            for tap in 0..TAPS {
                samples[tap] = vector_at(simd, disparities[tap], x);
                // A comparison with a hole is false, so holes are passed over.
                low = samples[tap].simd_lt(low).select(samples[tap], low);
                high = samples[tap].simd_gt(high).select(samples[tap], high);
            }
            let at_edge = (high - low).simd_gt(self.min_jump);
            if !at_edge.any_true() {
                centre.store_slice(output);
                continue;
            }

            let mut weights = [zero; TAPS];
            for colours in &colours {
                let own = colour_at(simd, colours[SIDE], x);
                for tap in (0..TAPS).filter(|&tap| tap != SIDE) {
                    weights[tap] = weights[tap].max((colour_at(simd, colours[tap], x) - own).abs());
                }
            }
            let mut total = zero;
            for tap in 0..TAPS {
                let distance = weights[tap] * falloff + 1.0;
                weights[tap] = samples[tap].is_nan().select(zero, (distance * distance).recip());
                total += weights[tap];
            }

            // The smallest sample with half of the weight at or below it.
            let mut median = infinity;
            for candidate in samples {
                let mut below = zero;
                for tap in 0..TAPS {
                    below += samples[tap].simd_le(candidate).select(weights[tap], zero);
                }
                median = median.min((below + below).simd_ge(total).select(candidate, infinity));
            }
            at_edge.select(median, centre).store_slice(output);

            let moved = at_edge & (median - centre).abs().simd_gt(self.min_jump);
            for lane in super::rows::set_bits(moved.to_bitmask()) {
                if let Some(confidence) = row.confidences.get_mut(x + lane) {
                    *confidence = 0;
                }
            }
        }
    }
}

#[inline(always)]
fn colour_at<S: Simd>(simd: S, row: &[i16], x: usize) -> S::f32s {
    let colours = &row[x..x + S::f32s::LEN];
    S::i32s::from_fn(simd, |lane| colours[lane].into()).to_float()
}
