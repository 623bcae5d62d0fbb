//! Compares each left descriptor with all of its candidates.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::level;

use crate::CostRow;

/// Fills `row` from two rows of descriptor planes. With a `gradient_cap`, the last plane holds
/// gradients. `partners` is scratch space.
pub(super) fn compare(
    left: &[Vec<u8>],
    right: &[Vec<u8>],
    partners: &mut [Vec<u8>],
    gradient_cap: Option<u8>,
    row: &mut CostRow<u8>,
) {
    dispatch!(level(), simd => {
        for (plane, partners) in right.iter().zip(&mut *partners) {
            row.order_by_level(plane, partners);
        }
        // A constant number of planes keeps the left descriptor in registers.
        match (left.len(), gradient_cap) {
            (2, None) => distances::<_, 2, false>(simd, left, partners, 0, row),
            (3, None) => distances::<_, 3, false>(simd, left, partners, 0, row),
            (4, None) => distances::<_, 4, false>(simd, left, partners, 0, row),
            (8, None) => distances::<_, 8, false>(simd, left, partners, 0, row),
            (3, Some(cap)) => distances::<_, 3, true>(simd, left, partners, cap, row),
            (4, Some(cap)) => distances::<_, 4, true>(simd, left, partners, cap, row),
            (5, Some(cap)) => distances::<_, 5, true>(simd, left, partners, cap, row),
            (9, Some(cap)) => distances::<_, 9, true>(simd, left, partners, cap, row),
            (planes, _) => unreachable!("no census window has {planes} planes"),
        }
    });
}

#[simd]
fn distances<S: Simd, const PLANES: usize, const GRADIENT: bool>(
    simd: S,
    left: &[Vec<u8>],
    partners: &[Vec<u8>],
    cap: u8,
    row: &mut CostRow<u8>,
) {
    let (width, stride, lanes) = (row.width(), row.stride(), S::u8s::LEN);
    let left: [&[u8]; PLANES] = std::array::from_fn(|plane| &left[plane][..width]);
    let partners: [&[u8]; PLANES] = std::array::from_fn(|plane| &partners[plane][..width + stride]);
    let cap = S::u8s::splat(simd, cap);
    for (x, costs) in (0..width).zip(row.padded_mut().chunks_exact_mut(stride)) {
        let mut ours = [cap; PLANES];
        for plane in 0..PLANES {
            ours[plane] = S::u8s::splat(simd, left[plane][x]);
        }
        for (vector, costs) in costs.chunks_exact_mut(lanes).enumerate() {
            let at = width - 1 - x + vector * lanes;
            let mut sum = S::u8s::splat(simd, 0);
            for plane in 0..PLANES {
                let (ours, theirs) =
                    (ours[plane], S::u8s::from_slice(simd, &partners[plane][at..at + lanes]));
                sum += match GRADIENT && plane == PLANES - 1 {
                    true => (ours.max(theirs) - ours.min(theirs)).min(cap),
                    false => (ours ^ theirs).count_ones(),
                };
            }
            sum.store_slice(costs);
        }
    }
}
