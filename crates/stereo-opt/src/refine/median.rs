//! The 3x3 median.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, Memory, Reach, RowWindow, Size};
use stereo_cost::Search;

use super::rows::{FilterRow, filter_bytes, filter_rows, floats_at};
use crate::Refinement;

const REACH: Reach = Reach::new(1, 1);

/// Replaces each disparity by the median of its 3x3 neighbourhood.
///
/// Holes stay holes, and count as the centre's value among its neighbours. The median is that of
/// the rows' largest minimum, median median and smallest maximum, after Paeth, "Median Finding on
/// a 3x3 Grid", Graphics Gems 1990. See the [module](crate::refine) for an example.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Median;

impl Refinement for Median {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        filter_rows(
            map,
            REACH,
            search.threads,
            || |row: FilterRow<'_>| dispatch!(level(), simd => median_row(simd, row.window, row.output)),
        );
    }

    fn memory(&self, size: Size) -> Memory {
        Memory::per_thread(filter_bytes(size, REACH))
    }
}

#[simd]
fn median_row<S: Simd>(simd: S, window: &RowWindow<f32>, output: &mut [f32]) {
    let rows = [-1, 0, 1].map(|dy| window.padded_row(0, dy));
    for (index, output) in output.chunks_exact_mut(S::f32s::LEN).enumerate() {
        let x = index * S::f32s::LEN;
        let centre = floats_at(simd, rows[1], x + 1);
        let mut sorted = [[centre; 3]; 3];
        for (sorted, row) in sorted.iter_mut().zip(rows) {
            let row = &row[x..x + S::f32s::LEN + 2];
            for (dx, value) in sorted.iter_mut().enumerate() {
                let neighbour = floats_at(simd, row, dx);
                *value = neighbour.is_nan().select(centre, neighbour);
            }
            *sorted = sort(*sorted);
        }
        let [a, b, c] = sorted;
        let median =
            sort([a[0].max(b[0]).max(c[0]), sort([a[1], b[1], c[1]])[1], a[2].min(b[2]).min(c[2])])
                [1];
        centre.is_nan().select(centre, median).store_slice(output);
    }
}

#[inline(always)]
fn sort<S: Simd, T: SimdFloat<S>>([a, b, c]: [T; 3]) -> [T; 3] {
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), low.max(high.min(c)), high.max(c)]
}
