//! Removes areas in which the images give no evidence for the disparities.

mod pair_check;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level};
use stereo_core::{
    Channels, DisparityMap, Hole, InvalidOption, Loan, Memory, PixelRows, Reach, Size, View,
};
use stereo_cost::Search;

pub use self::pair_check::PairCheck;
use super::rows::{edit_rows, partner_columns, strip_rows};
use crate::strips::{divide, in_parallel};
use crate::{MatchError, Refinement};

/// The side of the blocks that are judged, each by the 3x3 blocks around it.
const BLOCK: usize = 8;
/// Gradients are taken this far to each side: beyond a census window, so that the noise which
/// steered a match does not also vouch for it.
const SPAN: isize = 3;
const REACH: Reach = Reach::new(0, SPAN as usize);

/// Marks as [textureless](Hole::Textureless) each area in which matched pixels agree no better
/// than chance.
///
/// Smoothing gives a clear sky, a blank wall or an unrelated pair a smooth and wrong disparity.
/// This step correlates the sign of the horizontal gradient, at each left pixel and its partner,
/// over 24x24 pixels; sign correlation is from Nishihara, "Practical Real-Time Imaging Stereo
/// Matcher", Optical Engineering 1984. Noise alone gives no correlation, and a chance likeness
/// little confidence, so their product decides. Faint texture passes as long as both cameras see
/// it: nothing depends on the sensor's noise level.
///
/// ```
/// use ndarray::Array2;
/// use stereo_core::{DisparityMap, Hole, StereoPair};
/// use stereo_opt::refine::{Refinement, TextureCheck};
///
/// let blank = Array2::<u8>::zeros((40, 40));
/// let mut map = DisparityMap::from_values(Array2::from_elem((40, 40), 3.0))?;
/// TextureCheck::default().apply(&StereoPair::new(&blank, &blank)?, &mut map)?;
/// assert_eq!(map.hole(20, 20), Some(Hole::Textureless));
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct TextureCheck {
    /// What an area's correlation times its mean confidence must exceed, from 0 to 1.
    /// Default 0.06.
    pub min_evidence: f32,
}

impl Default for TextureCheck {
    fn default() -> Self {
        Self { min_evidence: 0.06 }
    }
}

/// Sums over a block, at these indices.
type Evidence = [i32; 4];
/// Products of the two views' signs, and pixels at which either has a sign.
const AGREEMENT: usize = 0;
const SIGNED: usize = 1;
/// Confidences, and pixels that have a disparity.
const CONFIDENCE: usize = 2;
const MATCHED: usize = 3;

impl Refinement for TextureCheck {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        self.remove_failed(search, &gather_evidence(search, map), map);
    }

    fn memory(&self, size: Size) -> Memory {
        Memory::shared(blocks(size).pixels() * size_of::<Evidence>())
            + Memory::per_thread(3 * PixelRows::bytes(size, REACH))
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("TextureCheck::min_evidence", self.min_evidence, 0.0..=1.0)?)
    }
}

impl TextureCheck {
    fn remove_failed(&self, search: Search<'_>, evidence: &[Evidence], map: &mut DisparityMap) {
        let blocks = blocks(map.size());
        edit_rows(map, search.threads, || {
            let (mut judged, mut failed) = (None, Vec::new());
            move |y, values: &mut [f32], _: &mut [u8]| {
                if judged.replace(y / BLOCK) != Some(y / BLOCK) {
                    failed = self.failed_blocks(evidence, blocks, y / BLOCK);
                }
                for &block in &failed {
                    for value in values[block * BLOCK..].iter_mut().take(BLOCK) {
                        let has_cause = Hole::Masked.is(*value)
                            | Hole::OutOfView.is(*value)
                            | Hole::Occluded.is(*value);
                        *value = if has_cause { *value } else { Hole::Textureless.marker() };
                    }
                }
            }
        });
    }

    fn failed_blocks(&self, evidence: &[Evidence], blocks: Size, row: usize) -> Vec<usize> {
        let mut columns = vec![[0; 4]; blocks.width + 2];
        for evidence in
            evidence.chunks_exact(blocks.width).take(row + 2).skip(row.saturating_sub(1))
        {
            columns[1..]
                .as_flattened_mut()
                .iter_mut()
                .zip(evidence.as_flattened())
                .for_each(|(sum, add)| *sum += add);
        }
        let fails = |&block: &usize| {
            let [a, b, c] = [columns[block], columns[block + 1], columns[block + 2]];
            let sum = |part: usize| (a[part] + b[part] + c[part]) as f32;
            sum(AGREEMENT) * sum(CONFIDENCE)
                <= self.min_evidence * 255.0 * sum(SIGNED) * sum(MATCHED)
        };
        (0..blocks.width).filter(fails).collect()
    }
}

fn blocks(size: Size) -> Size {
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
