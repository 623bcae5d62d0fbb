//! Removes ambiguous matches.

use stereo_core::{DisparityMap, InvalidOption};
use stereo_cost::Search;

use crate::{MatchError, Refinement};

/// Marks a pixel [mismatched](stereo_core::Hole::Mismatched) unless its best cost is clearly
/// below its rival's, the cheapest level that is not next to it.
///
/// This is the uniqueness test of Hirschmüller, Innocent and Garibaldi, "Real-Time
/// Correlation-Based Stereo Vision with Reduced Border Errors", IJCV 2002. The margin is the
/// confidence that [`Winners`](crate::Winners) records, so run it before steps that alter that.
///
/// ```
/// use stereo_opt::{Matcher, refine::UniquenessCheck};
///
/// let cautious = Matcher::fast(0..=63)?.then(UniquenessCheck { margin: 0.3 })?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct UniquenessCheck {
    /// The least `1 - best / rival` that is kept, from 0 to 1. Default 0.1.
    pub margin: f32,
}

impl Default for UniquenessCheck {
    fn default() -> Self {
        Self { margin: 0.1 }
    }
}

impl Refinement for UniquenessCheck {
    fn refine(&self, _: Search<'_>, map: &mut DisparityMap) {
        map.discard_below(self.margin);
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("UniquenessCheck::margin", self.margin, 0.0..=1.0)?)
    }
}
