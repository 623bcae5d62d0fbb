//! Picks each pixel's cheapest level, with a sub-pixel offset and a confidence.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{MAX_VECTOR_BYTES, level, round};
use stereo_core::{DisparityRange, Hole, with_vector_count};
use stereo_cost::{CostRow, CostValue};

use crate::registers::{Registers, Vector, load, padding_mask, vector_count};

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
    /// The offsets, given the rises to the level below and to the level above.
    #[inline(always)]
    fn offsets<S: Simd>(self, simd: S, down: S::f32s, up: S::f32s) -> S::f32s {
        let (ratio, one) = (down.min(up) / down.max(up), S::f32s::splat(simd, 1.0));
        let twice = match self {
            Self::None => S::f32s::splat(simd, 0.0),
            Self::Equiangular => one - ratio,
            Self::Parabola => (one - ratio) / (one + ratio),
            Self::Cubic => one - ratio * ratio * ratio,
        };
        (twice * 0.5).copysign(down - up)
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
}

impl<V: CostValue> Winners<V> {
    /// Winners with this sub-pixel interpolation.
    pub fn new(interpolation: Interpolation) -> Self {
        Self { interpolation, ..Self::default() }
    }

    /// Writes the disparity and the confidence of each pixel of `row`, whose costs it uses up.
    pub fn select(&mut self, row: &mut CostRow<V>, values: &mut [f32], confidences: &mut [u8]) {
        let width = row.width().min(values.len()).min(confidences.len());
        if width == 0 {
            return;
        }
        let padded = row.width().next_multiple_of(MAX_VECTOR_BYTES);
        self.levels.resize(padded, 0);
        self.costs.iter_mut().for_each(|costs| costs.resize(padded, V::default()));
        dispatch!(level(), simd => {
            with_vector_count!(vector_count(simd, row), N => self.find::<_, N>(simd, row));
            self.write_values(simd, row.range(), &mut values[..width]);
            self.write_confidences(simd, &mut confidences[..width]);
        });
    }

    /// An upper bound on the memory for a row of this width.
    pub(crate) fn bytes(width: usize) -> usize {
        5 * size_of::<u16>() * (width + MAX_VECTOR_BYTES)
    }

    /// Finds each pixel's best cost, strikes out its winner and the levels next to it, and finds
    /// the best that is left.
    ///
    /// Each of the three needs the one before, so they are separate loops over a block that stays
    /// in the cache: a processor overlaps many short chains better than a few long ones.
    #[simd]
    fn find<S: Simd, const N: usize>(&mut self, simd: S, row: &mut CostRow<V>) {
        const BLOCK: usize = 64;
        let padding = padding_mask(simd, row);
        let mut vectors = Registers::<_, N>::new(padding, vector_count(simd, row));
        let stride = vectors.len() * Vector::<S, V>::LEN;
        let [best, below, above, rival] = &mut self.costs;

        for (first, block) in (0..).step_by(BLOCK).zip(row.padded_mut().chunks_mut(BLOCK * stride))
        {
            let columns = first..first + block.len() / stride;
            least_costs(simd, &mut vectors, padding, block, &mut best[columns.clone()]);

            let winners = best[columns.clone()].iter().zip(&mut self.levels[columns.clone()]);
            let neighbours = below[columns.clone()].iter_mut().zip(&mut above[columns.clone()]);
            for ((costs, (&best, winner)), (below, above)) in
                block.chunks_exact_mut(stride).zip(winners).zip(neighbours)
            {
                load(simd, &mut vectors, costs);
                let level = first_equal(&vectors, best);
                *winner = level as u16;
                if (1..stride - 1).contains(&level) {
                    let near = &mut costs[level - 1..][..3];
                    (*below, *above) = (near[0], near[2]);
                    near.fill(V::MAX);
                } else {
                    // At either end there is one neighbour, and nothing to interpolate.
                    costs[level.min(stride - 1).saturating_sub(1)..][..2].fill(V::MAX);
                }
            }

            least_costs(simd, &mut vectors, padding, block, &mut rival[columns]);
        }
    }

    #[simd]
    fn write_values<S: Simd>(&self, simd: S, range: DisparityRange, values: &mut [f32]) {
        let (lanes, last) = (S::f32s::LEN, (range.levels() - 1) as f32);
        let (zero, hole) =
            (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, Hole::Mismatched.marker()));
        let [best, below, above, _] = &self.costs;
        for (index, values) in values.chunks_mut(lanes).enumerate() {
            let x = index * lanes;
            let (level, best) = (floats(simd, &self.levels, x), floats(simd, best, x));
            // The rise below is at least 1 wherever this is used: the winner is the first minimum.
            let offset = self.interpolation.offsets(
                simd,
                floats(simd, below, x) - best,
                floats(simd, above, x) - best,
            );
            let offset = (level.simd_gt(0.0) & level.simd_lt(last)).select(offset, zero);
            let value =
                best.simd_eq(float(V::MAX)).select(hole, level + range.min() as f32 + offset);
            match values.len() == lanes {
                true => value.store_slice(values),
                false => values.copy_from_slice(&value.as_slice()[..values.len()]),
            }
        }
    }

    #[simd]
    fn write_confidences<S: Simd>(&self, _: S, confidences: &mut [u8]) {
        let [best, .., rival] = &self.costs;
        for ((confidence, &best), &rival) in confidences.iter_mut().zip(best).zip(rival) {
            *confidence =
                round((float(rival) - float(best)) * 255.0 / float(rival.max(V::from(1)))) as u8;
        }
    }
}

#[inline(always)]
fn float<V: CostValue>(cost: V) -> f32 {
    f32::from(Into::<u16>::into(cost))
}

/// The vector of `values` that starts at `x`, as floats.
#[inline(always)]
fn floats<S: Simd, V: CostValue>(simd: S, values: &[V], x: usize) -> S::f32s {
    let values = &values[x..x + S::f32s::LEN];
    S::i32s::from_fn(simd, |lane| Into::<u16>::into(values[lane]).into()).to_float()
}

/// Writes the least cost of each pixel of `block`.
#[inline(always)]
fn least_costs<S: Simd, T: SimdInt<S>>(
    simd: S,
    vectors: &mut [T],
    padding: T,
    block: &[T::Element],
    least: &mut [T::Element],
) {
    for (costs, least) in block.chunks_exact(vectors.len() * T::LEN).zip(least) {
        load(simd, vectors, costs);
        let mut lowest = vectors[vectors.len() - 1] | padding;
        for &vector in &vectors[..vectors.len() - 1] {
            lowest = lowest.min(vector);
        }
        *least = lowest.reduce_min();
    }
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
