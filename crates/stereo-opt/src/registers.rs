//! One pixel's costs as whole vectors.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use stereo_cost::{CostRow, CostValue};

/// The processor's widest vector of costs.
pub(crate) type Vector<S, V> = <V as SimdIntElement>::Native<S>;

/// `N` vectors that the compiler can keep in registers or, if `N` is 0, any number on the heap.
/// Kernels are written once over this; see [`with_vector_count`].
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

/// Evaluates `$body` with the constant `$n` set to `$count` if that is small, and else to 0.
macro_rules! with_vector_count {
    ($count:expr, $n:ident => $body:expr) => {
        with_vector_count!(@ $count, $n, $body, 1 2 3 4)
    };
    (@ $count:expr, $n:ident, $body:expr, $($small:literal)*) => {
        match $count {
            $($small => { const $n: usize = $small; $body })*
            _ => { const $n: usize = 0; $body }
        }
    };
}
pub(crate) use with_vector_count;

/// The number of vectors that each pixel of `row` fills.
#[inline(always)]
pub(crate) fn vector_count<S: Simd, V: CostValue>(_: S, row: &CostRow<V>) -> usize {
    row.stride() / Vector::<S, V>::LEN
}

/// All ones in the lanes of a pixel's last vector that are padding. Or-ing it in makes those
/// levels as bad as can be.
#[inline(always)]
pub(crate) fn padding_mask<S: Simd, V: CostValue>(simd: S, row: &CostRow<V>) -> Vector<S, V> {
    let real = row.range().levels() + Vector::<S, V>::LEN - row.stride();
    Vector::<S, V>::from_fn(simd, |lane| if lane < real { V::default() } else { V::MAX })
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
