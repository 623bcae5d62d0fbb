//! A median in which neighbours of like colour count for more.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, MAX_VECTOR_BYTES, level, round, vector_at};
use stereo_core::{
    Channels, DisparityMap, DisparityRange, GREY_LEVEL, InvalidOption, Memory, PixelRows, Reach,
    RowWindow, Size, View,
};
use stereo_cost::Search;

use super::rows::{FilterRow, filter_bytes, filter_rows};
use crate::{MatchError, Refinement};

/// The samples on each side of a pixel.
const SIDE: usize = 3;
const TAPS: usize = 2 * SIDE + 1;

/// `255 / (1 + c / (2 × colour_scale))²` at steps of half a colour scale.
const WEIGHTS: [u8; 16] = [255, 163, 113, 83, 64, 50, 41, 34, 28, 24, 21, 18, 16, 14, 13, 11];

/// Moves depth edges onto the colour edges of the left image.
///
/// Where seven samples through a pixel span more than [`Self::min_jump`], it takes their weighted
/// median: first down the column, then along the row. A sample that differs from the pixel by `c`
/// in its most different channel weighs `(1 + c / (2 × colour_scale))⁻²`, in 16 steps, and a hole
/// nothing. Holes stay holes. A pixel that moves by more than `min_jump` gets confidence 0.
/// Disparities are compared, and changed ones rounded, to 15 bits of the range searched.
///
/// The use of a colour-weighted median is from Rhemann et al., "Fast Cost-Volume Filtering for
/// Visual Correspondence and Beyond", CVPR 2011. Their window is a full square; two sparse lines
/// cost a small share of that, and a wide pass followed by a narrow one covers as much ground.
///
/// ```
/// use stereo_opt::{Matcher, refine::WeightedMedian};
///
/// let wide = WeightedMedian { spacing: 3, ..Default::default() };
/// let matcher = Matcher::fast(0..=63)?.then(wide)?.then(WeightedMedian::default())?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WeightedMedian {
    /// The distance between samples, 1 to 32 pixels. Default 1.
    pub spacing: usize,
    /// How quickly weights fall with colour difference, 1 to 255 grey levels. Default 11.
    pub colour_scale: f32,
    /// The difference of disparity that counts as an edge, in pixels; at least 0. Default 0.5.
    pub min_jump: f32,
}

impl Default for WeightedMedian {
    fn default() -> Self {
        Self { spacing: 1, colour_scale: 11.0, min_jump: 0.5 }
    }
}

impl Refinement for WeightedMedian {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let (size, reach) = (map.size(), SIDE * self.spacing);
        let steps: [isize; TAPS] =
            std::array::from_fn(|tap| (tap * self.spacing) as isize - reach as isize);
        let (down, across) = (steps.map(|dy| (dy, 0)), steps.map(|dx| (0, dx)));
        let scale = KeyScale::new(search.range);
        filter_rows(map, Reach::new(reach, 0), search.threads, || {
            let mut guide =
                search.pair.rows(View::Left, Channels::Colour, Reach::new(reach, reach));
            let mut keys = RowWindow::new(size, 1, Reach::new(reach, 0));
            let mut halfway = RowWindow::new(size, 1, Reach::new(0, reach));
            let mut medians = Aligned::new(size.padded_width());
            move |FilterRow { y, window, output, confidences }| {
                guide.seek(y);
                keys.seek(y, |row, mut planes| {
                    let (values, keys) = (
                        window.at(0, row as isize - y as isize, 0),
                        planes.next().unwrap_or_default(),
                    );
                    dispatch!(level(), simd => scale.encode(simd, values, keys));
                });
                halfway.seek(y, |_, mut planes| {
                    let medians = planes.next().unwrap_or_default();
                    dispatch!(level(), simd => {
                        self.filter_line(simd, &keys, &guide, &down, scale, medians);
                    });
                });
                dispatch!(level(), simd => {
                    self.filter_line(simd, &halfway, &guide, &across, scale, &mut medians);
                    scale.decode(simd, window.at(0, 0, 0), [keys.at(0, 0, 0), &medians], output);
                    self.distrust_moved(simd, scale, [keys.at(0, 0, 0), &medians], confidences);
                });
            }
        });
    }

    fn memory(&self, size: Size) -> Memory {
        let reach = Reach::new(SIDE * self.spacing, SIDE * self.spacing);
        Memory::per_thread(filter_bytes(size, reach) + 2 * PixelRows::bytes(size, reach))
    }

    fn check(&self) -> Result<(), MatchError> {
        InvalidOption::check("WeightedMedian::spacing", self.spacing, 1..=32)?;
        InvalidOption::check("WeightedMedian::colour_scale", self.colour_scale, 1.0..=255.0)?;
        Ok(InvalidOption::check("WeightedMedian::min_jump", self.min_jump, 0.0..=f32::MAX)?)
    }
}

impl WeightedMedian {
    #[simd]
    fn distrust_moved<S: Simd>(
        &self,
        _: S,
        scale: KeyScale,
        [old, new]: [&[i16]; 2],
        confidences: &mut [u8],
    ) {
        let jump = scale.keys_in(self.min_jump).unsigned_abs();
        for ((confidence, old), new) in confidences.iter_mut().zip(old).zip(new) {
            *confidence &= u8::from(old.abs_diff(*new) > jump).wrapping_sub(1);
        }
    }

    #[simd]
    fn filter_line<S: Simd>(
        &self,
        simd: S,
        keys: &RowWindow<i16>,
        guide: &RowWindow<i16>,
        offsets: &[(isize, isize); TAPS],
        scale: KeyScale,
        medians: &mut [i16],
    ) {
        const CHUNK: usize = MAX_VECTOR_BYTES / size_of::<i16>();
        fn taps<'a>(
            window: &'a RowWindow<i16>,
            plane: usize,
            offsets: &[(isize, isize); TAPS],
        ) -> [&'a [[i16; CHUNK]]; TAPS] {
            offsets.map(|(dy, dx)| window.at(plane, dy, dx).as_chunks().0)
        }
        let keys = taps(keys, 0, offsets);
        let colours: Vec<_> =
            (0..guide.planes()).map(|plane| taps(guide, plane, offsets)).collect();
        let jump = scale.keys_in(self.min_jump);
        // Multiplying by this leaves a difference's index in `WEIGHTS` in the top four bits.
        let per_step = (8192.0 / (self.colour_scale * f32::from(GREY_LEVEL))).round() as u16;
        let (farthest, table) = (
            u16::MAX / per_step,
            S::u8s::block_splat(WEIGHTS.simd_into(simd)).bitcast::<S::u16s>(),
        );
        let (lanes, zero) = (S::i16s::LEN, S::i16s::splat(simd, 0));

        for (chunk, medians) in medians[..keys[0].len() * CHUNK].chunks_exact_mut(CHUNK).enumerate()
        {
            for (x, medians) in (0..CHUNK).step_by(lanes).zip(medians.chunks_exact_mut(lanes)) {
                let mut samples = [zero; TAPS];
                for tap in 0..TAPS {
                    samples[tap] = vector_at(simd, &keys[tap][chunk], x);
                }
                let (centre, mut low, mut high) =
                    (samples[SIDE], samples[0].cast_unsigned(), samples[0]);
                for sample in &samples[1..] {
                    (low, high) = (low.min(sample.cast_unsigned()), high.max(*sample));
                }
                let at_edge = (high - low.cast_signed()).simd_gt(jump) & centre.simd_gt(HOLE);
                if !at_edge.any_true() {
                    centre.store_slice(medians);
                    continue;
                }

                let mut weights = [zero; TAPS];
                for taps in &colours {
                    let own: S::i16s = vector_at(simd, &taps[SIDE][chunk], x);
                    for tap in 0..TAPS {
                        weights[tap] = weights[tap]
                            .max((own - vector_at::<S, S::i16s>(simd, &taps[tap][chunk], x)).abs());
                    }
                }
                for tap in 0..TAPS {
                    let step = (weights[tap].cast_unsigned().min(farthest) * per_step) >> 12;
                    let weight =
                        table.swizzle_dyn_within_blocks(step.to_bytes()).cast_signed() & 0xff;
                    weights[tap] = weight & samples[tap].simd_gt(HOLE).to_vector();
                }
                at_edge
                    .select(weighted_median(simd, &samples, &weights), centre)
                    .store_slice(medians);
            }
        }
    }
}

/// The smallest sample that has no more than half of the weight above it.
#[inline(always)]
fn weighted_median<S: Simd>(
    simd: S,
    samples: &[S::i16s; TAPS],
    weights: &[S::i16s; TAPS],
) -> S::i16s {
    let zero = S::i16s::splat(simd, 0);
    let mut total = zero;
    for &weight in weights {
        total += weight;
    }
    let (half, mut median) = (total >> 1, S::u16s::splat(simd, u16::MAX));
    for &candidate in samples {
        let mut above = zero;
        for tap in 0..TAPS {
            above += weights[tap] & samples[tap].simd_gt(candidate).to_vector();
        }
        median = median.min((candidate | above.simd_gt(half).to_vector()).cast_unsigned());
    }
    median.cast_signed()
}

/// The key of a hole: below all others if read as signed, and above them if unsigned.
const HOLE: i16 = -1;

/// Turns disparities into 15-bit *keys*, of which a vector holds twice as many.
#[derive(Clone, Copy)]
struct KeyScale {
    min: f32,
    /// A power of two, so that whole disparities survive exactly.
    keys_per_pixel: f32,
}

impl KeyScale {
    fn new(range: DisparityRange) -> Self {
        Self {
            min: range.min() as f32,
            keys_per_pixel: 32768.0 / range.levels().next_power_of_two() as f32,
        }
    }

    fn keys_in(self, pixels: f32) -> i16 {
        (pixels * self.keys_per_pixel) as i16
    }

    #[simd]
    fn encode<S: Simd>(self, _: S, values: &[f32], keys: &mut [i16]) {
        for (key, value) in keys.iter_mut().zip(values) {
            let rounded = round((value - self.min) * self.keys_per_pixel).clamp(0, i16::MAX.into());
            *key = if value.is_nan() { HOLE } else { rounded as i16 };
        }
    }

    /// Writes the disparity of each new key, or the exact value if the key has not changed.
    #[simd]
    fn decode<S: Simd>(self, _: S, values: &[f32], [old, new]: [&[i16]; 2], output: &mut [f32]) {
        let pixels_per_key = 1.0 / self.keys_per_pixel;
        for (((output, &value), old), &new) in output.iter_mut().zip(values).zip(old).zip(new) {
            *output = if new == *old { value } else { self.min + f32::from(new) * pixels_per_key };
        }
    }
}
