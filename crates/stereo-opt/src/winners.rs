//! Picks each pixel's cheapest level, with a sub-pixel offset and a confidence.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::Hole;
use stereo_core::simd::level;
use stereo_core::with_vector_count;
use stereo_cost::{CostRow, CostValue};

use crate::registers::{Registers, Vector, load, load_padded, lowest, padding_mask, vector_count};

/// How a fraction of a pixel is found from the best cost and its two neighbours.
///
/// With `r` the smaller rise to a neighbour over the larger, the disparity moves towards the
/// cheaper neighbour by a function of `r`, as in Haller and Nedevschi, "Design of Interpolation
/// Functions for Subpixel-Accuracy Stereo-Vision Systems", TIP 2012. Every such function leaves a
/// bias that depends on the texture; [`SubPixelFit`](crate::refine::SubPixelFit) removes it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Interpolation {
    /// Whole pixels.
    None,
    /// `(1 - r) / 2`: two lines of opposite slope, which suit census and absolute differences.
    #[default]
    Equiangular,
    /// `(1 - r) / (2 + 2r)`: a parabola, which suits squared differences and correlation.
    Parabola,
    /// `(1 - r³) / 2`, which undoes the pull to whole pixels of a smoothness penalty.
    Cubic,
}

impl Interpolation {
    /// The offset, given the rises to the level below and to the level above.
    #[inline(always)]
    fn offset(self, down: f32, up: f32) -> f32 {
        let (small, large, half) = if down > up { (up, down, 0.5) } else { (down, up, -0.5) };
        let ratio = small / large;
        half * match self {
            Self::None => 0.0,
            Self::Equiangular => 1.0 - ratio,
            Self::Parabola => (1.0 - ratio) / (1.0 + ratio),
            Self::Cubic => 1.0 - ratio * ratio * ratio,
        }
    }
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
        let (width, stride) = (row.width(), row.stride());
        if width == 0 {
            return;
        }
        if self.blinds.len() != 2 * stride + 1 {
            self.blinds = (0..=2 * stride)
                .map(|at| if at.abs_diff(stride) <= 1 { V::MAX } else { V::default() })
                .collect();
        }
        self.levels.resize(width, 0);
        self.costs.iter_mut().for_each(|costs| costs.resize(width, V::default()));
        dispatch!(level(), simd => {
            with_vector_count!(vector_count(simd, row), N => self.find::<_, N>(simd, row));
            self.convert(simd, row, values, confidences);
        });
    }

    /// An upper bound on the memory for a row of this shape.
    pub(crate) fn bytes(width: usize, levels: usize) -> usize {
        size_of::<u16>() * (5 * width + 2 * levels + 256)
    }

    /// Finds each pixel's winner, its neighbours and its rival.
    ///
    /// Each of the three needs the one before, so they are separate loops over a block that stays
    /// in the cache: a processor overlaps many short chains better than a few long ones.
    #[simd]
    fn find<S: Simd, const N: usize>(&mut self, simd: S, row: &CostRow<V>) {
        const BLOCK: usize = 64;
        let (lanes, padding) = (Vector::<S, V>::LEN, padding_mask(simd, row));
        let mut vectors = Registers::<_, N>::new(padding, vector_count(simd, row));
        let stride = vectors.len() * lanes;
        let blinds = &self.blinds[..2 * stride];
        let [best, below, above, rival] = &mut self.costs;

        for (first, block) in (0..).step_by(BLOCK).zip(row.padded().chunks(BLOCK * stride)) {
            let pixels = block.chunks_exact(stride);
            let columns = first..first + pixels.len();
            let (best, levels) = (&mut best[columns.clone()], &mut self.levels[columns.clone()]);

            for (costs, best) in pixels.clone().zip(&mut *best) {
                load_padded(simd, &mut vectors, costs, padding);
                *best = lowest(&vectors).reduce_min();
            }

            for ((costs, &best), winner) in pixels.clone().zip(&*best).zip(&mut *levels) {
                load(simd, &mut vectors, costs);
                *winner = first_equal(&vectors, best) as u16;
            }

            let neighbours = below[columns.clone()].iter_mut().zip(&mut above[columns.clone()]);
            for (((costs, &winner), rival), (below, above)) in
                pixels.zip(&*levels).zip(&mut rival[columns]).zip(neighbours)
            {
                let level = usize::from(winner);
                // At either end of the range there is nothing to interpolate.
                if let Some(&[lower, _, higher]) = costs.get(level.wrapping_sub(1)..level + 2) {
                    (*below, *above) = (lower, higher);
                }
                load_padded(simd, &mut vectors, costs, padding);
                let blinds = &blinds[stride - level..][..stride];
                for index in 0..vectors.len() {
                    vectors[index] |=
                        Vector::<S, V>::from_slice(simd, &blinds[index * lanes..][..lanes]);
                }
                *rival = lowest(&vectors).reduce_min();
            }
        }
    }

    /// Converts what was found, a vector of pixels at a time.
    #[simd]
    fn convert<S: Simd>(&self, _: S, row: &CostRow<V>, values: &mut [f32], confidences: &mut [u8]) {
        let width = row.width().min(values.len()).min(confidences.len());
        let (values, confidences, levels) =
            (&mut values[..width], &mut confidences[..width], &self.levels[..width]);
        let [best, below, above, rival] = self.costs.each_ref().map(|costs| &costs[..width]);
        let (min, last) = (row.range().min() as f32, (row.range().levels() - 1) as u16);
        let float = |cost: V| f32::from(Into::<u16>::into(cost));
        for x in 0..width {
            let (down, up) = (float(below[x]) - float(best[x]), float(above[x]) - float(best[x]));
            // `down` is at least 1 wherever this is used, as the winner is the first minimum.
            let offset = self.interpolation.offset(down, up);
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

/// The first lane that holds `value`. Where that is cannot be predicted, so this does not branch.
#[inline(always)]
fn first_equal<S: Simd, T: SimdBase<S>>(vectors: &[T], value: T::Element) -> usize {
    let mut first = 0;
    for (word, vectors) in vectors.chunks(64 / T::LEN).enumerate().rev() {
        let mut bits = 0;
        for (index, vector) in vectors.iter().enumerate() {
            bits |= vector.simd_eq(value).to_bitmask() << (index * T::LEN);
        }
        first = std::hint::select_unpredictable(
            bits != 0,
            word * 64 + bits.trailing_zeros() as usize,
            first,
        );
    }
    first
}
