//! Removes areas in which the images give no evidence for the disparities.

mod evidence;
mod unrelated;

use stereo_core::{DisparityMap, Hole, InvalidOption, Memory, Size};
use stereo_cost::Search;

use self::evidence::{Area, BLOCK, blocks, measure_areas};
use super::rows::edit_rows;
use crate::{MatchError, Refinement};

/// Marks as [textureless](Hole::Textureless) each area in which matched pixels agree no better
/// than chance, and the whole map if the images are unrelated.
///
/// Smoothing gives a clear sky or a blank wall a smooth and wrong disparity. This step correlates
/// the sign of the horizontal gradient, at each left pixel and its partner, over 24x24 pixels; sign
/// correlation is from Nishihara, "Practical Real-Time Imaging Stereo Matcher", Optical Engineering
/// 1984. Faint texture passes as long as both cameras see it: nothing depends on the noise level.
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
    /// The correlation that an area must exceed, from 0 (chance) to 1. Default 0.17.
    pub min_correlation: f32,
    /// Any two smooth textures look alike here and there. So if less than this share of the map is
    /// clearly matched, it is emptied unless some area matches about as well as the left image's
    /// rows agree with each other. From 0 (never) to 1. Default 0.5.
    pub trusted_share: f32,
}

impl Default for TextureCheck {
    fn default() -> Self {
        Self { min_correlation: 0.17, trusted_share: 0.5 }
    }
}

impl Refinement for TextureCheck {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let mut areas = search.workspace.lend::<Vec<Area>>();
        measure_areas(search, map, &mut areas);
        let is_unrelated = unrelated::is_unrelated(search.pair, &areas, self.trusted_share);
        let threshold = if is_unrelated { f32::INFINITY } else { self.min_correlation };

        let (areas, per_row) = (&areas[..], blocks(map.size()).width);
        edit_rows(map, search.threads, || {
            |y, values: &mut [f32], _: &mut [u8]| {
                let blocks = values.chunks_mut(BLOCK).zip(&areas[y / BLOCK * per_row..]);
                for (values, _) in blocks.filter(|(_, area)| area.correlation <= threshold) {
                    for value in values {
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
        evidence::memory(size)
    }

    fn check(&self) -> Result<(), MatchError> {
        InvalidOption::check("TextureCheck::min_correlation", self.min_correlation, 0.0..=1.0)?;
        Ok(InvalidOption::check("TextureCheck::trusted_share", self.trusted_share, 0.0..=1.0)?)
    }
}
