//! Compares each left descriptor with all of its candidates.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level, vector_at, vector_bytes};
use stereo_core::with_vector_count;

use crate::CostRow;

/// One plane of the left row, and the same plane of the right row ordered by level.
type Plane<'a> = (&'a [u8], &'a [u8]);

/// Fills `row` from two rows of descriptor planes. With a `gradient_cap`, the last plane holds
/// gradients. `partners` is scratch space.
pub(super) fn compare(
    left: &[Aligned<u8>],
    right: &[Aligned<u8>],
    partners: &mut [Aligned<u8>],
    gradient_cap: Option<u8>,
    row: &mut CostRow<u8>,
) {
    dispatch!(level(), simd => {
        for (plane, partners) in right.iter().zip(&mut *partners) {
            row.order_by_level(plane, partners);
        }
        with_vector_count!(row.stride() / vector_bytes(), N => {
            all_distances::<_, N>(simd, left, partners, gradient_cap, row);
        });
    });
}

/// A pass takes two planes of bits and at most one more, so that its pointers stay in registers.
#[inline(always)]
fn all_distances<S: Simd, const N: usize>(
    simd: S,
    left: &[Aligned<u8>],
    partners: &[Aligned<u8>],
    gradient_cap: Option<u8>,
    row: &mut CostRow<u8>,
) {
    let plane = |index: usize| (&left[index][..], &partners[index][..]);
    let (bit_planes, last) =
        (left.len() - usize::from(gradient_cap.is_some()), plane(left.len() - 1));
    let planes = [plane(0), plane(1), last];
    let done = match gradient_cap {
        Some(cap) => distances::<_, N, 2, true, false>(simd, planes, cap, row),
        None if bit_planes == 3 => distances::<_, N, 3, false, false>(simd, planes, 0, row),
        None => distances::<_, N, 2, false, false>(simd, planes, 0, row),
    };
    for first in (done..bit_planes).step_by(2) {
        let planes = [plane(first), plane((first + 1).min(bit_planes - 1)), last];
        match bit_planes - first {
            1 => distances::<_, N, 1, false, true>(simd, planes, 0, row),
            _ => distances::<_, N, 2, false, true>(simd, planes, 0, row),
        };
    }
}

/// Writes or `ADD`s the Hamming distance of the first `BITS` planes, and returns their number.
/// With `GRADIENT`, the capped difference of the last plane counts too.
#[simd]
fn distances<S: Simd, const N: usize, const BITS: usize, const GRADIENT: bool, const ADD: bool>(
    simd: S,
    [a, b, c]: [Plane<'_>; 3],
    cap: u8,
    row: &mut CostRow<u8>,
) -> usize {
    let (width, lanes) = (row.width(), S::u8s::LEN);
    let stride = if N == 0 { row.stride() } else { N * lanes };
    let left = [&a.0[..width], &b.0[..width], &c.0[..width]];
    let partners = a.1.windows(stride).zip(b.1.windows(stride)).zip(c.1.windows(stride));
    // From right to left, which is the order of the partners.
    let pixels = row.padded_mut()[..width * stride].rchunks_exact_mut(stride).zip(partners);
    for (done, (costs, ((a, b), c))) in (0..width).zip(pixels) {
        let x = width - 1 - done;
        let ours = [
            S::u8s::splat(simd, left[0][x]),
            S::u8s::splat(simd, left[1][x]),
            S::u8s::splat(simd, left[2][x]),
        ];
        for at in (0..stride / lanes).map(|vector| vector * lanes) {
            let theirs: [S::u8s; 3] =
                [vector_at(simd, a, at), vector_at(simd, b, at), vector_at(simd, c, at)];
            let mut sum = if ADD { vector_at(simd, costs, at) } else { S::u8s::splat(simd, 0) };
            for plane in 0..BITS {
                sum += (ours[plane] ^ theirs[plane]).count_ones();
            }
            if GRADIENT {
                sum += ours[2]
                    .cast_signed()
                    .saturating_sub(theirs[2].cast_signed())
                    .unsigned_abs()
                    .min(cap);
            }
            sum.store_slice(&mut costs[at..at + lanes]);
        }
    }
    BITS
}
