//! Tells a pair that is hard to match from one that shows two different scenes.
//!
//! An area's *evidence* is its correlation times its confidence: a chance likeness can be close,
//! but then others are nearly as close. The thresholds are empirical.

use stereo_core::{Channels, Reach, StereoPair, View};

use super::evidence::{Area, BLOCK, SPAN};

/// The evidence of an area that is clearly matched.
const CLEAR: f32 = 0.15;
/// Evidence that is always enough. The best area of a real photograph has more.
const CONVINCING: f32 = 0.7;
/// The multiple of its own agreement that a nearly empty map must reach somewhere.
const TIMES_OWN_AGREEMENT: f32 = 1.3;

pub(super) fn is_unrelated(pair: &StereoPair<'_>, areas: &[Area], trusted_share: f32) -> bool {
    let evidence = |area: &Area| area.correlation * area.confidence;
    let clear: f32 =
        areas.iter().filter(|area| evidence(area) > CLEAR).map(|area| area.density).sum();
    let enough = trusted_share * areas.len() as f32;
    let best = areas.iter().map(evidence).fold(0.0, f32::max);
    if clear >= enough || best > CONVINCING {
        return false;
    }
    // A small object in a clear sky, or a very noisy scene, needs little. On random textures, the
    // best area of an unrelated pair stays under the cube.
    let own = own_agreement(pair);
    let needed = own.powi(3).max(TIMES_OWN_AGREEMENT * own * (1.0 - clear / enough));
    best <= needed.max(0.0)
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
