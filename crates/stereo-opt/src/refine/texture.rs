//! Removes areas in which the images give no evidence for the disparities.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{
    Channels, DisparityMap, Hole, InvalidOption, Memory, PixelRows, Reach, Size, View,
};
use stereo_cost::Search;

use super::rows::{edit_rows, partner_columns, strip_rows};
use crate::strips::{divide, in_parallel};
use crate::{MatchError, Refinement};

/// The side of the blocks that are judged, each by the 3x3 blocks around it.
const BLOCK: usize = 8;
const REACH: Reach = Reach::new(0, 1);

/// Marks as [textureless](Hole::Textureless) each area in which matched pixels agree no better
/// than chance.
///
/// Smoothing gives a clear sky, a blank wall or an unrelated pair a smooth and wrong disparity.
/// This step correlates the sign of the horizontal gradient, at each left pixel and its partner,
/// over 24x24 pixels; sign correlation is from Nishihara, "Practical Real-Time Imaging Stereo
/// Matcher", Optical Engineering 1984. Faint texture passes as long as both cameras see it, so
/// nothing depends on the sensor's noise level.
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
    /// The correlation that an area must exceed, from 0 (chance) to 1. Default 0.2.
    pub min_correlation: f32,
}

impl Default for TextureCheck {
    fn default() -> Self {
        Self { min_correlation: 0.2 }
    }
}

/// Over a block, the sum of products of signs, and the number of pixels that have a sign.
type Evidence = [i16; 2];

impl Refinement for TextureCheck {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let size = map.size();
        let blocks = Size::new(size.width.div_ceil(BLOCK), size.height.div_ceil(BLOCK));
        let mut evidence = search.workspace.lend::<Vec<Evidence>>();
        evidence.clear();
        evidence.resize(blocks.pixels(), [0; 2]);

        let mut rest = &mut evidence[..];
        let jobs = divide(blocks.height, strip_rows(map, search.threads) / BLOCK)
            .filter_map(|rows| Some((rows.start, rest.split_off_mut(..rows.len() * blocks.width)?)))
            .collect();
        in_parallel(jobs, search.threads, |(first, evidence)| {
            let mut gatherer = Gatherer::new(search);
            for (block_row, evidence) in (first..).zip(evidence.chunks_exact_mut(blocks.width)) {
                // Neighbouring rows tell much the same.
                for y in (block_row * BLOCK..size.height).take(BLOCK).step_by(2) {
                    let values = &map.slices().0[y * size.width..][..size.width];
                    dispatch!(level(), simd => gatherer.add_row(simd, y, values, evidence));
                }
            }
        });

        let evidence = &evidence[..];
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

    fn memory(&self, size: Size) -> Memory {
        let blocks = size.width.div_ceil(BLOCK) * size.height.div_ceil(BLOCK);
        Memory::shared(blocks * size_of::<Evidence>())
            + Memory::per_thread(3 * PixelRows::bytes(size, REACH))
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("TextureCheck::min_correlation", self.min_correlation, 0.0..=1.0)?)
    }
}

impl TextureCheck {
    fn failed_blocks(&self, evidence: &[Evidence], blocks: Size, row: usize) -> Vec<usize> {
        let mut columns = vec![[0; 2]; blocks.width + 2];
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
            let [agreement, count] = [0, 1].map(|part| {
                f32::from(columns[block..block + 3].iter().map(|sums| sums[part]).sum::<i16>())
            });
            agreement <= self.min_correlation * count
        };
        (0..blocks.width).filter(fails).collect()
    }
}

struct Gatherer<'a> {
    images: [PixelRows<'a>; 2],
    /// Each image's signs, and those of the left pixels' partners.
    signs: [Vec<i8>; 3],
    partners: Vec<u32>,
}

impl<'a> Gatherer<'a> {
    fn new(search: Search<'a>) -> Self {
        let size = search.pair.size();
        Self {
            images: [View::Left, View::Right]
                .map(|view| search.pair.rows(view, Channels::Grey, REACH)),
            signs: std::array::from_fn(|_| vec![0; size.padded_width() + 1]),
            partners: vec![0; size.width],
        }
    }

    #[simd]
    fn add_row<S: Simd>(&mut self, _: S, y: usize, values: &[f32], evidence: &mut [Evidence]) {
        let width = values.len();
        for (image, signs) in self.images.iter_mut().zip(&mut self.signs) {
            image.seek(y);
            for ((sign, after), before) in
                signs[..width].iter_mut().zip(image.at(0, 0, 1)).zip(image.at(0, 0, -1))
            {
                *sign = i8::from(after > before) - i8::from(after < before);
            }
        }
        partner_columns(values, 0..width, &mut self.partners);
        let [left, right, matched] = &mut self.signs;
        for (matched, &partner) in matched.iter_mut().zip(&self.partners) {
            *matched = right[partner as usize];
        }
        for (sign, &partner) in left.iter_mut().zip(&self.partners) {
            *sign = if partner < width as u32 { *sign } else { 0 };
        }
        // A block's signs are the bytes of one word: 0x01, 0x00 or 0xff.
        let words = |signs: &[i8; BLOCK]| u64::from_ne_bytes(signs.map(i8::cast_unsigned));
        for ((sums, left), matched) in
            evidence.iter_mut().zip(left.as_chunks().0).zip(matched.as_chunks().0)
        {
            const LOW_BITS: u64 = u64::from_ne_bytes([1; BLOCK]);
            let (left, matched) = (words(left), words(matched));
            let both = left & matched & LOW_BITS;
            let opposed = both & (left ^ matched) >> 1;
            sums[0] += both.count_ones() as i16 - 2 * opposed.count_ones() as i16;
            sums[1] += ((left | matched) & LOW_BITS).count_ones() as i16;
        }
    }
}
