//! Carries surfaces out to the sides of the images.

use stereo_core::simd::round;
use stereo_core::{DisparityMap, Hole};
use stereo_cost::Search;

use super::rows::edit_rows;
use crate::Refinement;

/// The columns at a side in which the presets' cost window overhangs.
const BORDER: i32 = 4;

/// Gives the four outermost columns of the images' overlap the disparity next to them.
///
/// Where a pixel or its partner is at the side of its image, the cost's window hangs over the edge,
/// so the true match scores badly. This step takes each row's first and last disparity that are
/// clear of that, and carries them outwards if the side is at most 8 pixels away. A pixel that was
/// a hole or more than 1 px off gets confidence 0; a masked or textureless one stops it.
///
/// ```
/// use ndarray::Array2;
/// use stereo_core::{DisparityMap, StereoPair};
/// use stereo_opt::refine::{BorderFilling, Refinement};
///
/// let image = Array2::<u8>::zeros((1, 20));
/// let middle = Array2::from_shape_fn((1, 20), |(_, x)| if (5..17).contains(&x) { 2.0 } else { f32::NAN });
/// let mut map = DisparityMap::from_values(middle)?;
/// BorderFilling.apply(&StereoPair::new(&image, &image)?, &mut map)?;
/// // The partner of column 1 would be out of view.
/// assert_eq!([1, 2, 19].map(|x| map.get(0, x)), [None, Some(2.0), Some(2.0)]);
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
                    let shift_of = |value: f32| round(value.clamp(-last as f32, last as f32));
                    let is_clear = |&depth: &i32| {
                        let value = values[column(depth)];
                        !value.is_nan() && depth >= (inwards * shift_of(value)).max(0) + BORDER
                    };
                    let Some(end) = (0..=last.min(unseen.max(0) + 2 * BORDER)).find(is_clear)
                    else {
                        continue;
                    };
                    let value = values[column(end)];
                    let (shift, start) = (shift_of(value), (inwards * shift_of(value)).max(0));
                    if end - start > 2 * BORDER {
                        continue;
                    }
                    for x in (start..end).rev().map(column) {
                        let partner = x.wrapping_add_signed(-shift as isize);
                        let is_barrier =
                            Hole::Masked.is(values[x]) || Hole::Textureless.is(values[x]);
                        if is_barrier || !search.pair.right().is_usable(y, partner) {
                            break;
                        }
                        confidences[x] *= u8::from((values[x] - value).abs() <= 1.0);
                        values[x] = value;
                    }
                }
            }
        });
    }
}
