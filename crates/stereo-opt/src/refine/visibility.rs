//! Removes the matches that masks and the image's edges rule out. Every matcher does this.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, Hole};
use stereo_cost::Search;

use super::rows::{edit_rows, partner_columns, remove_flagged};

pub(crate) fn remove_invisible(search: Search<'_>, map: &mut DisparityMap) {
    let (left, right, width) = (search.pair.left(), search.pair.right(), map.size().width);
    // Without gaps on the right, only pixels near an edge can lose their partner.
    let near_left = search.range.max().clamp(0, width as i32) as usize;
    let near_right = width - (-search.range.min()).clamp(0, width as i32) as usize;
    edit_rows(map, search.threads, || {
        let (mut partners, mut usable) = (vec![0; width], vec![true; width]);
        move |y, values: &mut [f32], _: &mut [u8]| {
            let has_gaps = right.may_have_gaps() && !right.usable_row(y, &mut usable);
            let at_risk =
                if has_gaps { [0..width, 0..0] } else { [0..near_left, near_right..width] };
            dispatch!(level(), simd => {
                for columns in at_risk {
                    let partners = &mut partners[columns.clone()];
                    partner_columns(values, columns.clone(), partners);
                    for partner in &mut *partners {
                        let x = *partner as usize;
                        *partner = (x == width || (has_gaps && !usable[x])).into();
                    }
                    remove_flagged(simd, &mut values[columns], partners, Hole::OutOfView);
                }
                if left.may_have_gaps() && !left.usable_row(y, &mut usable) {
                    for (value, &usable) in values.iter_mut().zip(&usable) {
                        *value = select_unpredictable(usable, *value, Hole::Masked.marker());
                    }
                }
            });
        }
    });
}

/// Removes the matches that refinement has moved onto a masked partner. Pixels of confidence 0 were
/// filled in and claim no match, so they stay.
pub(crate) fn remove_moved_onto_masks(search: Search<'_>, map: &mut DisparityMap) {
    let (right, width) = (search.pair.right(), map.size().width);
    if !right.may_have_gaps() {
        return;
    }
    edit_rows(map, search.threads, || {
        let (mut partners, mut usable) = (vec![0; width], vec![true; width + 1]);
        move |y, values: &mut [f32], confidences: &mut [u8]| {
            if right.usable_row(y, &mut usable[..width]) {
                return;
            }
            dispatch!(level(), simd => {
                partner_columns(values, 0..width, &mut partners);
                for (partner, &confidence) in partners.iter_mut().zip(&*confidences) {
                    *partner = u32::from(!usable[*partner as usize] & (confidence > 0));
                }
                remove_flagged(simd, values, &partners, Hole::OutOfView);
            });
        }
    });
}
