//! Picks each pixel's cheapest level, with a sub-pixel offset and a confidence.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::Hole;
use stereo_core::simd::level;
use stereo_cost::{CostRow, CostValue};

use crate::registers::{Registers, Vector, load, padding_mask, vector_count, with_vector_count};

/// The curve that is fitted through the best cost and its two neighbours.
///
/// Either curve draws values towards whole pixels, by up to about 0.2 px after semi-global
/// matching. [`SubPixelFit`](crate::refine::SubPixelFit) removes that bias. See Shimizu and
/// Okutomi, "Sub-Pixel Estimation Error Cancellation on Area-Based Matching", IJCV 2005.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Interpolation {
    /// Whole pixels.
    None,
    /// Two lines of opposite slope, which suit census and absolute differences.
    #[default]
    Equiangular,
    /// A parabola, which suits squared differences and correlation.
    Parabola,
}

/// Turns rows of costs into rows of a map: the last stage of most optimisers.
///
/// The winner is the first cheapest level. Its confidence is `1 - best / rival`, where the rival
/// is the cheapest level that is not next to it. A pixel whose costs are all `V::MAX` is a hole.
#[derive(Debug, Default)]
pub struct Winners<V> {
    interpolation: Interpolation,
    levels: Vec<u16>,
    /// The best cost, the costs one level below and above it, and the rival's.
    costs: [Vec<V>; 4],
    /// Zeros, with three maxima in the middle: a window on it hides a level and its neighbours.
    blinds: Vec<V>,
}

impl<V: CostValue> Winners<V> {
    /// Winners with this sub-pixel interpolation.
    pub fn new(interpolation: Interpolation) -> Self {
        Self { interpolation, ..Self::default() }
    }

    /// Writes the disparity and the confidence of each pixel of `row`.
    pub fn select(&mut self, row: &CostRow<V>, values: &mut [f32], confidences: &mut [u8]) {
        dispatch!(level(), simd => {
            with_vector_count!(vector_count(simd, row), N => record_row::<_, V, N>(simd, row, self));
            self.finish(simd, row, values, confidences);
        });
    }

    /// An upper bound on the memory for a row, given that of the row's costs.
    pub(crate) fn bytes(width: usize, levels: usize) -> usize {
        size_of::<u16>() * (5 * width + 2 * levels + 256)
    }

    /// Starts a row shaped like `row`.
    #[inline(always)]
    pub(crate) fn recorder(&mut self, row: &CostRow<V>) -> Recorder<'_, V> {
        let (width, stride) = (row.width(), row.stride());
        if self.blinds.len() != 2 * stride + 1 {
            self.blinds = (0..=2 * stride)
                .map(|at| if at.abs_diff(stride) <= 1 { V::MAX } else { V::default() })
                .collect();
        }
        self.levels.resize(width, 0);
        self.costs.iter_mut().for_each(|costs| costs.resize(width, V::default()));
        let [best, below, above, rival] = &mut self.costs;
        Recorder {
            levels: &mut self.levels[..width],
            costs: [
                &mut best[..width],
                &mut below[..width],
                &mut above[..width],
                &mut rival[..width],
            ],
            blinds: &self.blinds,
        }
    }

    /// Converts what was recorded, a vector of pixels at a time.
    #[simd]
    pub(crate) fn finish<S: Simd>(
        &self,
        _: S,
        row: &CostRow<V>,
        values: &mut [f32],
        confidences: &mut [u8],
    ) {
        let width = row.width().min(values.len()).min(confidences.len());
        let (values, confidences, levels) =
            (&mut values[..width], &mut confidences[..width], &self.levels[..width]);
        let [best, below, above, rival] = self.costs.each_ref().map(|costs| &costs[..width]);
        let (min, last) = (row.range().min() as f32, (row.range().levels() - 1) as u16);
        let float = |cost: V| f32::from(Into::<u16>::into(cost));
        let parabola = self.interpolation == Interpolation::Parabola;
        let half = if self.interpolation == Interpolation::None { 0.0 } else { 0.5 };
        for x in 0..width {
            let (down, up) = (float(below[x]) - float(best[x]), float(above[x]) - float(best[x]));
            let steepness = if parabola {
                down + up
            } else if down > up {
                down
            } else {
                up
            };
            // `down` is at least 1 wherever this is used, as the winner is the first minimum.
            let offset = half * (down - up) / steepness;
            let offset = if (levels[x] > 0) & (levels[x] < last) { offset } else { 0.0 };
            let value = min + f32::from(levels[x]) + offset;
            values[x] = if best[x] == V::MAX { Hole::Mismatched.marker() } else { value };
        }
        for x in 0..width {
            let margin =
                (float(rival[x]) - float(best[x])) * 255.0 / float(rival[x].max(V::from(1)));
            confidences[x] = round(margin) as u8;
        }
    }
}

/// Rounds a value of magnitude below 2^22 to the nearest even integer. Unlike `as`, it vectorises.
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    const ROUNDER: f32 = (3 << 22) as f32;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

/// Notes the winners of one row.
pub(crate) struct Recorder<'a, V> {
    levels: &'a mut [u16],
    costs: [&'a mut [V]; 4],
    blinds: &'a [V],
}

impl<V: CostValue> Recorder<'_, V> {
    /// Notes the winner of column `x`, whose costs are in `vectors`, with the padding at its
    /// maximum, and also in `stored`.
    #[inline(always)]
    pub(crate) fn record<S: Simd>(
        &mut self,
        simd: S,
        x: usize,
        vectors: &[Vector<S, V>],
        stored: &[V],
    ) {
        let lanes = Vector::<S, V>::LEN;
        let stride = vectors.len() * lanes;
        let worst = Vector::<S, V>::splat(simd, V::MAX);

        let mut lowest = worst;
        for &vector in vectors {
            lowest = lowest.min(vector);
        }
        let best = lowest.reduce_min();

        // Which vector holds the winner is unpredictable, so this must not branch.
        let (mut level, per_word) = (0, 64 / lanes);
        for (word, vectors) in vectors.chunks(per_word).enumerate().rev() {
            let mut bits = 0;
            for (index, vector) in vectors.iter().enumerate() {
                bits |= vector.simd_eq(best).to_bitmask() << (index * lanes);
            }
            level = std::hint::select_unpredictable(
                bits != 0,
                word * 64 + bits.trailing_zeros() as usize,
                level,
            );
        }
        let level = level.min(stride - 1);

        let mut rival = worst;
        for (&vector, blind) in vectors
            .iter()
            .zip(self.blinds[..2 * stride][stride - level..][..stride].chunks_exact(lanes))
        {
            rival = rival.min(vector | Vector::<S, V>::from_slice(simd, blind));
        }

        let stored = &stored[..stride];
        self.levels[x] = level as u16;
        self.costs[0][x] = best;
        self.costs[1][x] = stored[level.saturating_sub(1)];
        self.costs[2][x] = stored[(level + 1).min(stride - 1)];
        self.costs[3][x] = rival.reduce_min();
    }
}

#[simd]
fn record_row<S: Simd, V: CostValue, const N: usize>(
    simd: S,
    row: &CostRow<V>,
    winners: &mut Winners<V>,
) {
    let padding = padding_mask(simd, row);
    let mut vectors = Registers::<_, N>::new(padding, vector_count(simd, row));
    let mut recorder = winners.recorder(row);
    for (x, costs) in row.padded().chunks_exact(row.stride()).enumerate() {
        load(simd, &mut vectors, costs);
        let last = vectors.len() - 1;
        vectors[last] |= padding;
        recorder.record(simd, x, &vectors, costs);
    }
}
