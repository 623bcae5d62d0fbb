//! Removes the chance matches that unrelated images leave.

use stereo_core::{Channels, DisparityMap, InvalidOption, Memory, Reach, Size, StereoPair, View};
use stereo_cost::Search;

use super::{BLOCK, SPAN, TextureCheck, blocks, gather_evidence};
use crate::{MatchError, Refinement};

/// The share of its own agreement that a nearly empty map must reach somewhere.
const SHARE_OF_OWN_AGREEMENT: f32 = 0.6;
/// Evidence that is always enough. The best area of a real photograph has more.
const CONVINCING: f32 = 0.7;

/// Marks a whole map [textureless](stereo_core::Hole::Textureless) if its images are unrelated.
///
/// Any two smooth textures look alike here and there, so a few patches pass every local check. This
/// step empties a sparse map unless one area has evidence, as [`TextureCheck`] measures it, that is
/// close to how well the left image's rows agree with each other. A small object in a clear sky, or
/// a very noisy scene, needs little; a clean scene that matches nowhere well is refused. Run it
/// after the other checks. A dense map costs it only a count of some rows.
///
/// ```
/// use stereo_opt::{Matcher, refine::PairCheck};
///
/// let always_wary = Matcher::fast(0..=63)?.then(PairCheck { trusted_density: 1.0 })?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct PairCheck {
    /// A map in which this share of every eighth row has disparities is left alone; from 0 to 1.
    /// Default 0.5.
    pub trusted_density: f32,
}

impl Default for PairCheck {
    fn default() -> Self {
        Self { trusted_density: 0.5 }
    }
}

impl Refinement for PairCheck {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let rows = map.slices().0.chunks_exact(map.size().width).step_by(BLOCK);
        let enough = self.trusted_density * (rows.len() * map.size().width) as f32;
        let known: usize = rows.map(|row| row.iter().filter(|value| !value.is_nan()).count()).sum();
        if known as f32 >= enough {
            return;
        }
        let own = own_agreement(search.pair);
        // On random textures, the best area of an unrelated pair stays under the cube.
        let min_evidence =
            own.powi(3).max(SHARE_OF_OWN_AGREEMENT * own * (1.0 - known as f32 / enough));
        let strict = TextureCheck { min_evidence: min_evidence.clamp(0.0, CONVINCING) };
        let (evidence, blocks) = (gather_evidence(search, map), blocks(map.size()));
        if (0..blocks.height)
            .all(|row| strict.failed_blocks(&evidence, blocks, row).len() == blocks.width)
        {
            strict.remove_failed(search, &evidence, map);
        }
    }

    fn memory(&self, size: Size) -> Memory {
        TextureCheck::default().memory(size)
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("PairCheck::trusted_density", self.trusted_density, 0.0..=1.0)?)
    }
}

/// The correlation of the left image's gradient signs two rows apart: near 0 for noise, and near 1
/// for a smooth texture. Next rows would share the noise of a colour mosaic.
fn own_agreement(pair: &StereoPair<'_>) -> f32 {
    let mut image = pair.rows(View::Left, Channels::Grey, Reach::new(1, SPAN as usize));
    let (mut agreement, mut signed) = (0, 0);
    for y in (1..pair.size().height).step_by(BLOCK) {
        image.seek(y);
        let signs = |dy| {
            let ends = image.at(0, dy, SPAN).iter().zip(image.at(0, dy, -SPAN));
            ends.take(pair.size().width).map(|(after, before)| (after - before).signum())
        };
        for (above, below) in signs(-1).zip(signs(1)) {
            agreement += i32::from(above * below);
            signed += i32::from(above | below != 0);
        }
    }
    agreement as f32 / signed.max(1) as f32
}
