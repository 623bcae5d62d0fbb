//! One pixel's costs as whole vectors.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use stereo_cost::{CostRow, CostValue};

/// The processor's widest vector of costs.
pub(crate) type Vector<S, V> = <V as SimdIntElement>::Native<S>;

/// `N` vectors that the compiler can keep in registers or, if `N` is 0, any number on the heap.
/// Kernels are written once over this; see [`stereo_core::with_vector_count`].
pub(crate) struct Registers<T, const N: usize> {
    fixed: [T; N],
    heap: Vec<T>,
}

impl<T: Copy, const N: usize> Registers<T, N> {
    #[inline(always)]
    pub(crate) fn new(value: T, count: usize) -> Self {
        Self { fixed: [value; N], heap: if N == 0 { vec![value; count] } else { Vec::new() } }
    }
}

impl<T, const N: usize> Deref for Registers<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        if N == 0 { &self.heap } else { &self.fixed }
    }
}

impl<T, const N: usize> DerefMut for Registers<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        if N == 0 { &mut self.heap } else { &mut self.fixed }
    }
}

/// The number of vectors that each pixel of `row` fills.
#[inline(always)]
pub(crate) fn vector_count<S: Simd, V: CostValue>(_: S, row: &CostRow<V>) -> usize {
    row.stride() / Vector::<S, V>::LEN
}

/// All ones in the lanes of a pixel's last vector that are padding. Or-ing it in makes those
/// levels as bad as can be.
#[inline(always)]
pub(crate) fn padding_mask<S: Simd, V: CostValue>(simd: S, row: &CostRow<V>) -> Vector<S, V> {
    let real = lanes_below::<S, V>(simd, row.range().levels() + Vector::<S, V>::LEN - row.stride());
    real.select(Vector::<S, V>::splat(simd, V::default()), Vector::<S, V>::splat(simd, V::MAX))
}

#[inline(always)]
pub(crate) fn load<S: Simd, T: SimdBase<S>>(simd: S, vectors: &mut [T], from: &[T::Element]) {
    let from = &from[..vectors.len() * T::LEN];
    for (vector, from) in vectors.iter_mut().zip(from.chunks_exact(T::LEN)) {
        *vector = T::from_slice(simd, from);
    }
}

#[inline(always)]
pub(crate) fn store<S: Simd, T: SimdBase<S>>(vectors: &[T], to: &mut [T::Element]) {
    let to = &mut to[..vectors.len() * T::LEN];
    for (vector, to) in vectors.iter().zip(to.chunks_exact_mut(T::LEN)) {
        vector.store_slice(to);
    }
}

/// `here` moved up a lane, with the last lane of `before` moved in.
#[inline(always)]
pub(crate) fn shift_in<S: Simd, T: SimdBase<S>>(before: T, here: T) -> T {
    match T::LEN {
        8 => before.slide::<7>(here),
        16 => before.slide::<15>(here),
        32 => before.slide::<31>(here),
        64 => before.slide::<63>(here),
        lanes => unreachable!("no vector of costs has {lanes} lanes"),
    }
}

/// The upper half of `first`, then the lower half of `second`.
#[inline(always)]
fn middle<S: Simd, T: SimdBase<S>>(first: T, second: T) -> T {
    match T::LEN {
        8 => first.slide::<4>(second),
        16 => first.slide::<8>(second),
        32 => first.slide::<16>(second),
        64 => first.slide::<32>(second),
        lanes => unreachable!("no vector of costs has {lanes} lanes"),
    }
}

/// The minimum of `a` in every lane, and that of `b`. They are found side by side in the two
/// halves of one vector.
#[inline(always)]
pub(crate) fn both_minima<S: Simd, V: CostValue>(
    simd: S,
    a: Vector<S, V>,
    b: Vector<S, V>,
) -> [Vector<S, V>; 2] {
    let lower = lanes_below::<S, V>(simd, Vector::<S, V>::LEN / 2);
    let mut both = lower.select(a, b).min(middle(a, b));
    for distance in [16, 8, 4, 2, 1] {
        if (size_of::<V>()..S::u8s::LEN / 2).contains(&distance) {
            // Only the first of these distances leaves a block of 16 bytes.
            let span = if distance < 16 { 16 } else { S::u8s::LEN };
            let opposite = <Vector<S, V> as SimdBase<S>>::ByteVector::from_fn(simd, |byte| {
                ((byte % span) ^ distance) as u8
            });
            both = both.min(match distance < 16 {
                true => both.swizzle_dyn_within_blocks(opposite),
                false => both.swizzle_dyn(opposite),
            });
        }
    }
    let swapped = middle(both, both);
    [lower.select(both, swapped), lower.select(swapped, both)]
}

#[inline(always)]
fn lanes_below<S: Simd, V: CostValue>(
    simd: S,
    count: usize,
) -> <Vector<S, V> as SimdBase<S>>::Mask {
    Vector::<S, V>::from_fn(simd, |lane| V::from(lane as u8)).simd_lt(V::from(count as u8))
}
