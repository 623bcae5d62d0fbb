//! Gathers, block by block, the evidence that the images give for a map.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use stereo_core::simd::{Aligned, level};
use stereo_core::{Channels, DisparityMap, Hole, Loan, Memory, PixelRows, Reach, Size, View};
use stereo_cost::Search;

use crate::refine::rows::{partner_columns, strip_rows};
use crate::strips::{divide, in_parallel};

/// The side of the blocks that are judged, each by the 3x3 blocks around it.
pub(super) const BLOCK: usize = 8;
/// Gradients are taken this far to each side. Faint texture is mostly coarse, and noise is not.
pub(super) const SPAN: isize = 3;
const REACH: Reach = Reach::new(0, SPAN as usize);

/// Sums over a block, at these indices.
type Evidence = [i32; 4];
/// Products of the two views' signs, and pixels at which either has a sign.
const AGREEMENT: usize = 0;
const SIGNED: usize = 1;
/// Confidences, and pixels that have a disparity.
const CONFIDENCE: usize = 2;
const MATCHED: usize = 3;

/// What the 3x3 blocks around one block say.
#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    /// The correlation of the two views' gradient signs.
    pub(super) correlation: f32,
    /// The mean confidence of the pixels that have a disparity, and their share of the area.
    pub(super) confidence: f32,
    pub(super) density: f32,
}

/// Writes the area around each block, row by row.
pub(super) fn measure_areas(search: Search<'_>, map: &DisparityMap, areas: &mut Vec<Area>) {
    let (evidence, blocks, size) = (gather_evidence(search, map), blocks(map.size()), map.size());
    let around =
        |block: usize, len: usize| len.min(BLOCK * (block + 2)) - BLOCK * block.saturating_sub(1);
    areas.resize(blocks.pixels(), Area::default());
    areas.par_chunks_exact_mut(blocks.width).enumerate().with_min_len(16).for_each(
        |(row, areas)| {
            let mut columns = vec![[0; 4]; blocks.width + 2];
            for evidence in
                evidence.chunks_exact(blocks.width).take(row + 2).skip(row.saturating_sub(1))
            {
                let sums = columns[1..].as_flattened_mut().iter_mut();
                sums.zip(evidence.as_flattened()).for_each(|(sum, add)| *sum += add);
            }
            for (column, (area, [a, b, c])) in
                areas.iter_mut().zip(columns.array_windows()).enumerate()
            {
                let sum = |part: usize| (a[part] + b[part] + c[part]) as f32;
                let pixels = around(row, size.height).div_ceil(2) * around(column, size.width);
                *area = Area {
                    correlation: sum(AGREEMENT) / sum(SIGNED).max(1.0),
                    confidence: sum(CONFIDENCE) / (255.0 * sum(MATCHED).max(1.0)),
                    density: sum(MATCHED) / pixels as f32,
                };
            }
        },
    );
}

/// The memory that [`measure_areas`] takes, its result included.
pub(super) fn memory(size: Size) -> Memory {
    Memory::shared(blocks(size).pixels() * size_of::<(Evidence, Area)>())
        + Memory::per_thread(3 * PixelRows::bytes(size, REACH))
}

pub(super) fn blocks(size: Size) -> Size {
    Size::new(size.width.div_ceil(BLOCK), size.height.div_ceil(BLOCK))
}

fn gather_evidence<'a>(search: Search<'a>, map: &DisparityMap) -> Loan<'a, Vec<Evidence>> {
    let size = map.size();
    let blocks = blocks(size);
    let mut evidence = search.workspace.lend::<Vec<Evidence>>();
    evidence.resize(blocks.pixels(), [0; 4]);

    let mut rest = &mut evidence[..];
    let jobs = divide(blocks.height, strip_rows(map, search.threads) / BLOCK)
        .filter_map(|rows| Some((rows.start, rest.split_off_mut(..rows.len() * blocks.width)?)))
        .collect();
    in_parallel(jobs, search.threads, |(first, evidence)| {
        let mut gatherer = Gatherer::new(search);
        for (block_row, evidence) in (first..).zip(evidence.chunks_exact_mut(blocks.width)) {
            // Neighbouring rows tell much the same.
            for y in (block_row * BLOCK..size.height).take(BLOCK).step_by(2) {
                let (row, (values, confidences)) =
                    (y * size.width..(y + 1) * size.width, map.slices());
                dispatch!(level(), simd => gatherer.add_row(simd, y, &values[row.clone()], &confidences[row]));
            }
            dispatch!(level(), simd => gatherer.finish_blocks(simd, evidence));
        }
    });
    evidence
}

struct Gatherer<'a> {
    images: [PixelRows<'a>; 2],
    /// Each image's signs. Beyond the last column they are zero.
    signs: [Aligned<i8>; 2],
    partners: Aligned<u32>,
    /// Each column's sums over the rows so far, at the indices of [`Evidence`].
    columns: [Aligned<i16>; 4],
    matched_signs: Aligned<i8>,
}

impl<'a> Gatherer<'a> {
    fn new(search: Search<'a>) -> Self {
        let size = search.pair.size();
        Self {
            images: [View::Left, View::Right]
                .map(|view| search.pair.rows(view, Channels::Grey, REACH)),
            signs: std::array::from_fn(|_| Aligned::new(size.width + 1)),
            partners: Aligned::new(size.width),
            columns: std::array::from_fn(|_| Aligned::new(size.padded_width())),
            matched_signs: Aligned::new(size.width),
        }
    }

    #[simd]
    fn add_row<S: Simd>(&mut self, _: S, y: usize, values: &[f32], confidences: &[u8]) {
        let width = values.len();
        for (image, signs) in self.images.iter_mut().zip(&mut self.signs) {
            image.seek(y);
            for ((sign, after), before) in
                signs[..width].iter_mut().zip(image.at(0, 0, SPAN)).zip(image.at(0, 0, -SPAN))
            {
                *sign = i8::from(after > before) - i8::from(after < before);
            }
        }
        let (left, right) = (&self.signs[0][..width], &self.signs[1][..=width]);
        let (partners, matched) = (&mut self.partners[..width], &mut self.matched_signs[..width]);
        partner_columns(values, 0..width, partners);
        for (matched, &partner) in matched.iter_mut().zip(&*partners) {
            *matched = right[partner as usize];
        }

        let [agreement, signed, confidence, count] = &mut self.columns;
        for ((sum, &left), &matched) in agreement.iter_mut().zip(left).zip(&*matched) {
            *sum += i16::from(left) * i16::from(matched);
        }
        // A pixel that an earlier check removed counts against its area; one that cannot be
        // matched at all does not.
        for (((signed, &left), &matched), &value) in
            signed.iter_mut().zip(left).zip(&*matched).zip(values)
        {
            *signed += i16::from(
                ((left | matched) != 0) & !Hole::Masked.is(value) & !Hole::OutOfView.is(value),
            );
        }
        for (((sum, count), &confidence), value) in
            confidence.iter_mut().zip(count.iter_mut()).zip(confidences).zip(values)
        {
            let known = i16::from(!value.is_nan());
            (*sum, *count) = (*sum + known * i16::from(confidence), *count + known);
        }
    }

    /// Adds up the columns of each block, and starts afresh.
    #[simd]
    fn finish_blocks<S: Simd>(&mut self, _: S, evidence: &mut [Evidence]) {
        for (part, columns) in self.columns.iter_mut().enumerate() {
            for (sums, block) in evidence.iter_mut().zip(columns.as_chunks::<BLOCK>().0) {
                sums[part] = block.iter().sum::<i16>().into();
            }
            columns.fill(0);
        }
    }
}
