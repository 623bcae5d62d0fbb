//! Gives holes a disparity from their row.

use std::ops::Range;

use fearless_simd::dispatch;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, Hole};
use stereo_cost::Search;

use super::rows::{edit_rows, for_each_gap};
use crate::Refinement;

/// Fills each gap in a row from the disparities at its ends. Filled pixels have confidence 0.
///
/// Ends within 2 px of each other are joined by a straight line. Otherwise the gap takes the
/// farther end, because what a camera cannot see is background, as in Hirschmüller, "Stereo
/// Processing by Semiglobal Matching and Mutual Information", PAMI 2008.
///
/// ```
/// use ndarray::{Array2, array};
/// use stereo_core::{DisparityMap, StereoPair};
/// use stereo_opt::refine::{HoleFilling, Refinement};
///
/// let image = Array2::<u8>::zeros((1, 4));
/// let mut map = DisparityMap::from_values(array![[2.0, f32::NAN, f32::NAN, 9.0]])?;
/// HoleFilling::default().apply(&StereoPair::new(&image, &image)?, &mut map)?;
/// assert_eq!(map.values(), array![[2.0, 2.0, 2.0, 9.0]]);
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum HoleFilling {
    /// Only gaps that an occlusion or a mismatch explains: those with both ends, no wider than
    /// the map has levels, and with no masked, out-of-view or textureless pixel.
    #[default]
    Enclosed,
    /// Every hole that is not masked, in any row that has a disparity.
    All,
}

/// The largest difference between a gap's ends at which they are taken for one surface.
const SAME_SURFACE: f32 = 2.0;

impl Refinement for HoleFilling {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let widest = map.range().levels();
        edit_rows(map, search.threads, || {
            |_, values: &mut [f32], confidences: &mut [u8]| {
                let fill = |values: &mut [f32], gap| self.fill(values, confidences, gap, widest);
                dispatch!(level(), simd => for_each_gap(simd, values, fill));
            }
        });
    }
}

impl HoleFilling {
    fn fill(self, values: &mut [f32], confidences: &mut [u8], gap: Range<usize>, widest: usize) {
        let end = |x: usize| values.get(x).copied().unwrap_or(f32::NAN);
        let (left, right) = (end(gap.start.wrapping_sub(1)), end(gap.end));
        let holes = &mut values[gap.clone()];
        let is_barrier = |&value: &f32| {
            [Hole::Masked, Hole::OutOfView, Hole::Textureless].iter().any(|hole| hole.is(value))
        };
        let fills = match self {
            Self::Enclosed => {
                !(left + right).is_nan() && gap.len() <= widest && !holes.iter().any(is_barrier)
            }
            Self::All => !left.min(right).is_nan(),
        };
        if !fills {
            return;
        }
        let (start, slope) = match (right - left).abs() <= SAME_SURFACE {
            true => (left, (right - left) / (gap.len() + 1) as f32),
            false => (left.min(right), 0.0),
        };
        for (step, value) in (1_i32..).zip(holes).filter(|(_, value)| !Hole::Masked.is(**value)) {
            *value = start + slope * step as f32;
        }
        confidences[gap].fill(0);
    }
}
