//! The ways in which refinement steps walk over a map.

use std::ops::Range;

use fearless_simd::prelude::*;
use stereo_core::simd::{Aligned, round, vector_at};
use stereo_core::{DisparityMap, Hole, Reach, RowWindow, Size};

use crate::Strip;
use crate::strips::{divide, for_each_strip, in_parallel};

/// The height of strips for a step whose result does not depend on them: enough of them that a
/// thread which is held up does not keep the others waiting.
pub(super) fn strip_rows(map: &DisparityMap, threads: usize) -> usize {
    map.size().height.div_ceil(4 * threads.max(1)).max(16)
}

/// Edits each row on its own. `start` makes the editor for a strip.
pub(super) fn edit_rows<E: FnMut(usize, &mut [f32], &mut [u8])>(
    map: &mut DisparityMap,
    threads: usize,
    start: impl Fn() -> E + Sync,
) {
    for_each_strip(map, strip_rows(map, threads), threads, |mut strip| {
        let mut edit = start();
        strip.rows_mut().for_each(|(y, values, confidences)| edit(y, values, confidences));
    });
}

/// One row of a filter's work.
pub(super) struct FilterRow<'a> {
    pub(super) y: usize,
    /// The disparities around the row, as they were before the filter began.
    pub(super) window: &'a RowWindow<f32>,
    /// Where the new disparities go: [`Size::padded_width`] of them.
    pub(super) output: &'a mut [f32],
    pub(super) confidences: &'a mut [u8],
}

/// Filters a map in place, with no copy of it. `start` makes the filter for a strip.
pub(super) fn filter_rows<F: FnMut(FilterRow<'_>)>(
    map: &mut DisparityMap,
    reach: Reach,
    threads: usize,
    start: impl Fn() -> F + Sync,
) {
    let size = map.size();
    let ranges = divide(size.height, strip_rows(map, threads));
    // A neighbouring strip may overwrite these rows before they are needed.
    let copy = |rows: Range<usize>| {
        map.slices().0[rows.start * size.width..rows.end.min(size.height) * size.width].to_vec()
    };
    let margins: Vec<_> = ranges
        .clone()
        .map(|rows| {
            (
                copy(rows.start.saturating_sub(reach.rows)..rows.start),
                copy(rows.end..rows.end + reach.rows),
            )
        })
        .collect();

    let jobs = Strip::split(map, ranges).into_iter().zip(margins).collect();
    in_parallel(jobs, threads, |(mut strip, (above, below))| {
        let (rows, mut filter) = (strip.rows(), start());
        let mut window = RowWindow::new(size, 1, reach);
        let mut output = Aligned::new(size.padded_width());
        for y in rows.clone() {
            window.seek(y, |y, planes| {
                let row = match y {
                    _ if y < rows.start => &above[above.len() - (rows.start - y) * size.width..],
                    _ if y >= rows.end => &below[(y - rows.end) * size.width..],
                    _ => strip.row_mut(y).0,
                };
                planes.for_each(|plane| plane[..size.width].copy_from_slice(&row[..size.width]));
            });
            let (values, confidences) = strip.row_mut(y);
            filter(FilterRow { y, window: &window, output: &mut output, confidences });
            values.copy_from_slice(&output[..size.width]);
        }
    });
}

/// The memory that [`filter_rows`] holds for each thread: a window, an output row, and the margins
/// of the up to four strips that there are for each.
pub(super) fn filter_bytes(size: Size, reach: Reach) -> usize {
    6 * RowWindow::<f32>::bytes(size, 1, reach)
}

/// Calls `visit` with the row and each of its maximal runs of holes, from left to right.
/// It may change the run, but no other pixel.
#[inline(always)]
pub(super) fn for_each_gap<S: Simd>(
    simd: S,
    row: &mut [f32],
    mut visit: impl FnMut(&mut [f32], Range<usize>),
) {
    let mut gap_start = None;
    for first in (0..row.len()).step_by(64) {
        let pixels = &row[first..row.len().min(first + 64)];
        let mut holes = 0;
        if let Ok(pixels) = <&[f32; 64]>::try_from(pixels) {
            for (index, values) in pixels.chunks_exact(S::f32s::LEN).enumerate() {
                holes |= S::f32s::from_slice(simd, values).is_nan().to_bitmask()
                    << (index * S::f32s::LEN);
            }
        } else {
            holes = pixels.iter().rfold(0, |holes, value| holes << 1 | u64::from(value.is_nan()));
        }
        let changes = holes ^ (holes << 1 | u64::from(gap_start.is_some()));
        for x in set_bits(changes).map(|bit| first + bit) {
            match gap_start.take() {
                Some(start) => visit(row, start..x),
                None => gap_start = Some(x),
            }
        }
    }
    if let Some(start) = gap_start {
        visit(row, start..row.len());
    }
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// [`vector_at`] for floats, whose vector type the compiler cannot infer.
#[inline(always)]
pub(super) fn floats_at<S: Simd>(simd: S, row: &[f32], x: usize) -> S::f32s {
    vector_at(simd, row, x)
}

/// Writes the right image's column for each of these left columns, or the width for a hole or a
/// partner that is out of view.
#[inline(always)]
pub(super) fn partner_columns(values: &[f32], columns: Range<usize>, partners: &mut [u32]) {
    let width = values.len() as u32;
    let values = &values[columns.clone()];
    for (index, (partner, &value)) in partners.iter_mut().zip(values).enumerate() {
        let x = (columns.start + index) as i32;
        // A hole rounds to a number far beyond any image.
        *partner = x.wrapping_sub(round(value)).cast_unsigned().min(width);
    }
}

/// Turns into `hole` each pixel that has a disparity and whose flag is not zero.
#[inline(always)]
pub(super) fn remove_flagged<S: Simd>(simd: S, values: &mut [f32], flags: &[u32], hole: Hole) {
    let (mut values, mut flags) =
        (values.chunks_exact_mut(S::f32s::LEN), flags.chunks_exact(S::f32s::LEN));
    // Left to the compiler this becomes a masked store, which is very slow on some processors.
    for (values, flags) in (&mut values).zip(&mut flags) {
        let old = S::f32s::from_slice(simd, values);
        let kept = S::u32s::from_slice(simd, flags).simd_eq(0) | old.is_nan();
        kept.select(old, S::f32s::splat(simd, hole.marker())).store_slice(values);
    }
    for (value, &flag) in values.into_remainder().iter_mut().zip(flags.remainder()) {
        *value = if flag == 0 || value.is_nan() { *value } else { hole.marker() };
    }
}

/// `value` where `mask` is set, and zero elsewhere: one instruction, unlike a select.
#[inline(always)]
pub(super) fn masked<S: Simd>(mask: S::mask32s, value: S::f32s) -> S::f32s {
    (value.bitcast::<S::i32s>() & mask.to_vector()).bitcast()
}
