//! The costs of one image row.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::DisparityRange;
use stereo_core::simd::{Aligned, MAX_VECTOR_BYTES, level, vector_bytes};

/// The type of one cost: `u8` or `u16`.
pub trait CostValue: SimdIntElement + From<u8> + Into<u16> + Send + Sync + 'static {
    /// The largest value.
    const MAX: Self;

    /// `value`, or [`Self::MAX`] if it does not fit.
    fn saturating_from(value: u16) -> Self;

    /// The vector of costs that has these bytes.
    fn from_bytes<S: Simd>(bytes: S::u8s) -> Self::Native<S>;
}

impl CostValue for u8 {
    const MAX: u8 = u8::MAX;

    #[inline(always)]
    fn saturating_from(value: u16) -> u8 {
        value.min(255) as u8
    }

    #[inline(always)]
    fn from_bytes<S: Simd>(bytes: S::u8s) -> S::u8s {
        bytes.bitcast()
    }
}

impl CostValue for u16 {
    const MAX: u16 = u16::MAX;

    #[inline(always)]
    fn saturating_from(value: u16) -> u16 {
        value
    }

    #[inline(always)]
    fn from_bytes<S: Simd>(bytes: S::u8s) -> S::u16s {
        bytes.bitcast()
    }
}

/// A cost for each pixel of a row at each level of a range.
///
/// A pixel's costs are contiguous, and padded to [`Self::stride`] so that they fill whole vectors.
/// The padding may hold anything.
#[derive(Debug, Default)]
pub struct CostRow<V> {
    costs: Aligned<V>,
    width: usize,
    stride: usize,
    range: DisparityRange,
}

impl<V: CostValue> CostRow<V> {
    /// The most memory that a row takes, at any instruction level.
    pub fn bytes(width: usize, range: DisparityRange) -> usize {
        (width + 1)
            .saturating_mul((range.levels() * size_of::<V>()).next_multiple_of(MAX_VECTOR_BYTES))
    }

    /// Gives the row a new shape, for the vectors of this thread's [`level()`]. Its costs are then
    /// arbitrary.
    pub fn reshape(&mut self, width: usize, range: DisparityRange) {
        self.stride = range.levels().next_multiple_of(vector_bytes() / size_of::<V>());
        (self.width, self.range) = (width, range);
        self.costs.resize(width * self.stride);
    }

    /// The number of pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The disparities that the levels stand for.
    pub fn range(&self) -> DisparityRange {
        self.range
    }

    /// The distance from one pixel's costs to the next one's.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The costs of the pixel in column `x`, one for each level.
    ///
    /// # Panics
    /// If `x` is outside the row.
    #[inline]
    pub fn pixel(&self, x: usize) -> &[V] {
        &self.costs[x * self.stride..][..self.range.levels()]
    }

    /// [`Self::pixel`], for writing.
    ///
    /// # Panics
    /// If `x` is outside the row.
    #[inline]
    pub fn pixel_mut(&mut self, x: usize) -> &mut [V] {
        &mut self.costs[x * self.stride..][..self.range.levels()]
    }

    /// All costs with their padding.
    #[inline]
    pub fn padded(&self) -> &[V] {
        &self.costs
    }

    /// [`Self::padded`], for writing.
    #[inline]
    pub fn padded_mut(&mut self) -> &mut [V] {
        &mut self.costs
    }

    /// The levels at which the partner of column `x` is inside the right image.
    #[inline]
    pub fn levels_in_view(&self, x: usize) -> Range<usize> {
        let end = x as isize - self.range.min() as isize + 1;
        let clamp = |level: isize| level.clamp(0, self.range.levels() as isize) as usize;
        clamp(end - self.width as isize)..clamp(end)
    }

    /// Sets each cost to `compare(left[x], right[x - d])`, compiled for the processor's vectors.
    /// Partners that are out of view are `T::default()`. The padding is filled in the same way.
    ///
    /// # Panics
    /// If `left` or `right` is shorter than the row.
    pub fn fill_with<T: Copy + Default>(
        &mut self,
        left: &[T],
        right: &[T],
        compare: impl Fn(T, T) -> V,
    ) {
        self.update_with(left, right, |_, left, right| compare(left, right));
    }

    /// As [`Self::fill_with`], but `update` is first given the present cost. In the padding that
    /// may be any value, so add to it with saturating or wrapping arithmetic.
    ///
    /// # Panics
    /// If `left` or `right` is shorter than the row.
    pub fn update_with<T: Copy + Default>(
        &mut self,
        left: &[T],
        right: &[T],
        update: impl Fn(V, T, T) -> V,
    ) {
        if self.width == 0 {
            return;
        }
        let mut partners = Aligned::default();
        let left = &left[..self.width];
        dispatch!(level(), simd => {
            self.order_by_level(right, &mut partners);
            update_costs(simd, &mut self.costs, self.stride, left, &partners, &update);
        });
    }

    /// Reverses and pads a row of the right image, so that the partners of column `x` are the
    /// [`Self::stride`] values of `partners` from index `width - 1 - x`. Those that are out of
    /// view keep whatever `partners` held.
    #[inline(always)]
    pub(crate) fn order_by_level<T: Copy + Default>(&self, right: &[T], partners: &mut Aligned<T>) {
        partners.resize(self.width + self.stride);
        // Index i holds column `end - 1 - i`.
        let end = self.width as isize - self.range.min() as isize;
        let clamp = |index: isize| index.clamp(0, partners.len() as isize) as usize;
        let in_view = clamp(end - self.width as isize)..clamp(end);
        let columns = &right[..end.clamp(0, self.width as isize) as usize];
        for (partner, &value) in partners[in_view].iter_mut().zip(columns.iter().rev()) {
            *partner = value;
        }
    }
}

#[simd]
fn update_costs<S: Simd, V: CostValue, T: Copy>(
    _: S,
    costs: &mut [V],
    stride: usize,
    left: &[T],
    partners: &[T],
    update: &impl Fn(V, T, T) -> V,
) {
    // Loops of a fixed length become single vector operations, with no scalar tail.
    let lanes = V::Native::<S>::LEN;
    for (x, (costs, &left_value)) in costs.chunks_exact_mut(stride).zip(left).enumerate() {
        let partners = &partners[left.len() - 1 - x..][..stride];
        for (costs, partners) in costs.chunks_exact_mut(lanes).zip(partners.chunks_exact(lanes)) {
            let mut updated = [V::default(); MAX_VECTOR_BYTES];
            for lane in 0..lanes {
                updated[lane] = update(costs[lane], left_value, partners[lane]);
            }
            costs.copy_from_slice(&updated[..lanes]);
        }
    }
}
