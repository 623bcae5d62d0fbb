//! One step of a path's recurrence, on one pixel's vectors, in two halves.

use fearless_simd::prelude::*;
use stereo_core::simd::vector_at;
use stereo_cost::CostValue;

use crate::registers::{Vector, shift_in};

/// Lets each level of a path take a neighbouring level's cost plus `P1`. If the path is also
/// `stored`, the neighbours are loaded from there, which is cheaper than shuffling.
#[inline(always)]
pub(super) fn allow_small_change<S: Simd, V: CostValue>(
    simd: S,
    path: &mut [Vector<S, V>],
    stored: Option<&[V]>,
    small: &u32,
) {
    let (lanes, last, worst) =
        (Vector::<S, V>::LEN, path.len() - 1, Vector::<S, V>::splat(simd, V::MAX));
    let small = V::from_bytes(S::u32s::splat(simd, *small).bitcast());
    let mut below = shift_in(worst, path[0]);
    for index in 0..last {
        let (here, next) = (path[index], (index + 1) * lanes);
        let (above, next_below) = match stored {
            Some(stored) => {
                (vector_at(simd, stored, next - lanes + 1), vector_at(simd, stored, next - 1))
            }
            None => (here.slide::<1>(path[index + 1]), shift_in(here, path[index + 1])),
        };
        path[index] = here.min(below.min(above).saturating_add(small));
        below = next_below;
    }
    path[last] = path[last].min(below.min(path[last].slide::<1>(worst)).saturating_add(small));
}

/// Completes a path's step: takes off the last pixel's minimum, allows any change for `P2`, and
/// adds this pixel's costs. Returns the least of the result in each lane.
#[inline(always)]
pub(super) fn add_costs<S: Simd, V: CostValue>(
    simd: S,
    path: &mut [Vector<S, V>],
    minimum: Vector<S, V>,
    large: &u32,
    costs: &[V],
    padding: Vector<S, V>,
) -> Vector<S, V> {
    let (lanes, last) = (Vector::<S, V>::LEN, path.len() - 1);
    let large = V::from_bytes(S::u32s::splat(simd, *large).bitcast());
    let last_costs = padding | vector_at::<S, Vector<S, V>>(simd, costs, last * lanes);
    path[last] = (path[last] - minimum).min(large).saturating_add(last_costs);
    let mut lowest = path[last];
    for (path, costs) in path[..last].iter_mut().zip(costs.chunks_exact(lanes)) {
        *path =
            (*path - minimum).min(large).saturating_add(Vector::<S, V>::from_slice(simd, costs));
        lowest = lowest.min(*path);
    }
    lowest
}
