//! Carries surfaces out to the sides of the images.

use stereo_core::{DisparityMap, Hole};
use stereo_cost::Search;

use super::rows::edit_rows;
use crate::Refinement;
use crate::winners::round;

/// The most pixels that are filled at each end of a row.
const BORDER: i32 = 3;

/// Extends each row's first and last disparity to the side of the overlap, if that is at most 3
/// pixels away. Filled pixels have confidence 0; masked and textureless ones stop it.
///
/// Where a pixel or its partner is at the side of its image, the cost's window hangs over the edge,
/// so the true match scores badly and the checks remove it. This step reads only the ends of rows.
///
/// ```
/// use ndarray::{Array2, array};
/// use stereo_core::{DisparityMap, StereoPair};
/// use stereo_opt::refine::{BorderFilling, Refinement};
///
/// let image = Array2::<u8>::zeros((1, 6));
/// let mut map = DisparityMap::from_values(array![[f32::NAN, f32::NAN, f32::NAN, 2.0, 2.0, f32::NAN]])?;
/// BorderFilling.apply(&StereoPair::new(&image, &image)?, &mut map)?;
/// // The partner of column 1 would be out of view.
/// assert_eq!([1, 2, 5].map(|x| map.get(0, x)), [None, Some(2.0), Some(2.0)]);
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BorderFilling;

impl Refinement for BorderFilling {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let last = map.size().width as i32 - 1;
        // Each side's column, the way inwards, and the most columns that can be out of view there.
        let sides = [(0, 1, search.range.max()), (last, -1, -search.range.min())];
        edit_rows(map, search.threads, || {
            |y, values: &mut [f32], confidences: &mut [u8]| {
                for (side, inwards, unseen) in sides {
                    let column = |depth: i32| (side + inwards * depth) as usize;
                    let mut depths = 0..=last.min(unseen.max(0) + BORDER);
                    let Some(end) = depths.find(|&depth| !values[column(depth)].is_nan()) else {
                        continue;
                    };
                    let value = values[column(end)];
                    let shift = round(value.clamp(-last as f32, last as f32));
                    let start = (inwards * shift).max(0);
                    if end - start > BORDER {
                        continue;
                    }
                    for x in (start..end).rev().map(column) {
                        let partner = x.wrapping_add_signed(-shift as isize);
                        let is_barrier =
                            Hole::Masked.is(values[x]) || Hole::Textureless.is(values[x]);
                        if is_barrier || !search.pair.right().is_usable(y, partner) {
                            break;
                        }
                        (values[x], confidences[x]) = (value, 0);
                    }
                }
            }
        });
    }
}
