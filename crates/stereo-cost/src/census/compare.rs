//! Compares each left descriptor with all of its candidates.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, MAX_VECTOR_BYTES, level, vector_bytes};
use stereo_core::with_vector_count;

use super::GROUP;
use crate::CostRow;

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
        // Planes are taken a few at a time, so that the left descriptor stays in registers.
        with_vector_count!(row.stride() / vector_bytes(), N => {
            let groups = left.as_chunks::<GROUP>().0.iter().zip(partners.as_chunks::<GROUP>().0);
            for (index, (bits, partner_bits)) in groups.enumerate() {
                let planes = [bits, partner_bits].map(|planes| planes.each_ref().map(|plane| &plane[..]));
                match (index, gradient_cap, left.last().zip(partners.last())) {
                    (0, Some(cap), Some((left, partners))) => {
                        distances::<_, N, false, true>(simd, planes, [left, partners], cap, row);
                    }
                    (0, ..) => distances::<_, N, false, false>(simd, planes, [planes[0][0], planes[1][0]], 0, row),
                    _ => distances::<_, N, true, false>(simd, planes, [planes[0][0], planes[1][0]], 0, row),
                }
            }
        });
    });
}

/// Writes or `ADD`s the Hamming distances of one group of planes, with the `GRADIENT` term or not.
/// Each pair of arguments is the left row, then the right one ordered by level.
#[simd]
fn distances<S: Simd, const N: usize, const ADD: bool, const GRADIENT: bool>(simd: S, bits: [[&[u8]; GROUP]; 2], gradients: [&[u8]; 2], cap: u8, row: &mut CostRow<u8>) {
    let (width, lanes) = (row.width(), S::u8s::LEN);
    let stride = if N == 0 { row.stride() } else { N * lanes };
    let (left, left_gradients) = (bits[0], &gradients[0][..width]);
    let (a, b, c, d) = (&left[0][..width], &left[1][..width], &left[2][..width], &left[3][..width]);
    let [p, q, r, s] = bits[1];
    let partners = p.windows(stride).zip(q.windows(stride)).zip(r.windows(stride).zip(s.windows(stride)));
    let pixels = row.padded_mut()[..width * stride].rchunks_exact_mut(stride).zip(partners.zip(gradients[1].windows(stride)));
    let cap = S::u8s::splat(simd, cap);

    // From right to left, which is the order of the partners.
    for (done, (costs, (((p, q), (r, s)), right_gradients))) in (0..width).zip(pixels) {
        let x = width - 1 - done;
        let tables = [table(simd, a[x]), table(simd, b[x]), table(simd, c[x]), table(simd, d[x])];
        let gradient = S::u8s::splat(simd, left_gradients[x]).cast_signed();
        for at in (0..stride / lanes).map(|vector| vector * lanes..(vector + 1) * lanes) {
            let mut sum = if ADD { S::u8s::from_slice(simd, &costs[at.clone()]) } else { S::u8s::splat(simd, 0) };
            for (table, nibbles) in tables.iter().zip(&[p, q, r, s]) {
                sum += table.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &nibbles[at.clone()]));
            }
            if GRADIENT {
                let theirs = S::u8s::from_slice(simd, &right_gradients[at.clone()]).cast_signed();
                sum += gradient.saturating_sub(theirs).unsigned_abs().min(cap);
            }
            sum.store_slice(&mut costs[at]);
        }
    }
}

/// In each block of 16 lanes, the Hamming distance from `nibble` to the lane's index.
#[inline(always)]
fn table<S: Simd>(simd: S, nibble: u8) -> S::u8s {
    #[repr(align(64))]
    struct Tables([[u8; MAX_VECTOR_BYTES]; 16]);
    static TABLES: Tables = {
        let (mut tables, mut at) = ([[0; MAX_VECTOR_BYTES]; 16], 0);
        while at < 16 * MAX_VECTOR_BYTES {
            let (nibble, lane) = (at / MAX_VECTOR_BYTES, at % MAX_VECTOR_BYTES);
            tables[nibble][lane] = (nibble ^ (lane % 16)).count_ones() as u8;
            at += 1;
        }
        Tables(tables)
    };
    S::u8s::from_slice(simd, &TABLES.0[usize::from(nibble % 16)][..S::u8s::LEN])
}
