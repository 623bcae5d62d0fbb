//! Removes the matches that masks and the image's edges rule out. Every matcher does this first.

use fearless_simd::dispatch;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, Hole};
use stereo_cost::Search;

use super::rows::{edit_rows, partner_columns};

pub(crate) fn remove_invisible(search: Search<'_>, map: &mut DisparityMap) {
    let (left, right, width) = (search.pair.left(), search.pair.right(), map.size().width);
    edit_rows(map, search.threads, || {
        let (mut partners, mut usable) = (vec![0; width], vec![true; width]);
        move |y, values: &mut [f32], _: &mut [u8]| {
            dispatch!(level(), _ => {
                partner_columns(values, &mut partners);
                if right.may_have_gaps() && !right.usable_row(y, &mut usable) {
                    for partner in &mut partners {
                        let seen = usable.get(*partner as usize) == Some(&true);
                        *partner = if seen { *partner } else { width as u32 };
                    }
                }
                for (value, &partner) in values.iter_mut().zip(&partners) {
                    let unseen = (partner == width as u32) & !value.is_nan();
                    *value = if unseen { Hole::OutOfView.marker() } else { *value };
                }
                if left.may_have_gaps() && !left.usable_row(y, &mut usable) {
                    for (value, &usable) in values.iter_mut().zip(&usable) {
                        *value = if usable { *value } else { Hole::Masked.marker() };
                    }
                }
            });
        }
    });
}
