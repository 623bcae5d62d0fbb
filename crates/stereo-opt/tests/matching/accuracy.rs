//! The presets against exact truth.

use ndarray::Array2;
use stereo_core::{DisparityMap, Hole, Image, Size, StereoPair, View};
use stereo_eval::{
    DisparityErrors, DisparityPlane, Holes, RandomDots, RandomWaves, Relief, StereoFrame,
    Stereogram,
};
use stereo_opt::Matcher;
use stereo_opt::refine::LeftRightCheck;

use crate::images::{COURTYARD, courtyard, dots, waves};
use crate::maps::{assert_close, with_values};
use crate::presets;

/// The visible pixels that are holes or are off by more than `tolerance`.
fn wrong_pixels(map: &DisparityMap, dots: &Stereogram<u8>, tolerance: f32) -> Vec<(usize, usize)> {
    let is_right = |at| (map.values()[at] - dots.truth.values()[at]).abs() <= tolerance;
    dots.visible
        .indexed_iter()
        .filter(|&(at, &visible)| visible && !is_right(at))
        .map(|(at, _)| at)
        .collect()
}

/// No visible pixel is bad at 1 px, and hardly any at half a pixel.
#[track_caller]
pub(crate) fn assert_all_found(map: &DisparityMap, dots: &Stereogram<u8>, name: &str) {
    assert_eq!(wrong_pixels(map, dots, 1.0), [], "{name}");
    assert!(wrong_pixels(map, dots, 0.5).len() <= dots.visible.len() / 500, "{name}");
}

#[test]
fn every_pixel_whose_partner_is_in_view_gets_its_disparity() {
    for (name, mut matcher) in presets(3..=40) {
        for seed in 0..20 {
            let dots = RandomDots { seed, ..RandomDots::default() }
                .generate(Size::new(67, 33), Relief::Shift(5))
                .unwrap();
            assert_all_found(&matcher.compute(&dots.pair().unwrap()).unwrap(), &dots, name);
        }
    }
}

#[test]
fn negative_zero_and_large_shifts_are_found_in_one_signed_range() {
    for (name, mut matcher) in presets(-20..=333) {
        for shift in [-7, 0, 300] {
            let dots = dots(420, 40, Relief::Shift(shift));
            let map = matcher.compute(&dots.pair().unwrap()).unwrap();
            assert_eq!(map.range().to_string(), "-20..=333");
            assert_all_found(&map, &dots, name);
        }
    }
}

#[test]
fn shifting_the_right_image_and_the_range_shifts_the_map() {
    // Masks give both pairs the same pixels, and the same partners in view.
    let dots = RandomDots::binary()
        .generate(Size::new(256, 60), Relief::Square { background: 3, square: 9 })
        .unwrap();
    let columns =
        |kept: std::ops::Range<usize>| Array2::from_shape_fn((60, 256), |(_, x)| kept.contains(&x));
    let pair = |shift: usize| {
        let right = Array2::from_shape_fn((60, 256), |(y, x)| dots.right[(y, (x + shift) % 256)]);
        let right = Image::new(right).unwrap().with_mask(columns(48 - shift..240 - shift)).unwrap();
        StereoPair::new(Image::new(&dots.left).unwrap().with_mask(columns(64..230)).unwrap(), right)
            .unwrap()
    };
    for ((name, mut near), (_, mut far)) in presets(32..=47).into_iter().zip(presets(0..=15)) {
        let far = far.compute(&pair(0)).unwrap();
        assert!(far.density() > 0.6, "{name}");
        let mut expected =
            with_values(&far, |_, value| if value.is_nan() { value } else { value + 32.0 });
        expected.prepare(far.size(), (32..=47).try_into().unwrap()).unwrap();
        assert_close(&near.compute(&pair(32)).unwrap(), &expected, 0.01, name);
    }
}

/// The largest mean error over shifts from 10 to 11 px.
fn worst_bias(mut matcher: Matcher) -> f64 {
    let bias = |step: u8| {
        let waves = waves(160, 64, DisparityPlane::shift(10.0 + 0.05 * f64::from(step))).into_u8();
        let map = matcher.compute(&waves.pair().unwrap()).unwrap();
        let errors =
            DisparityErrors::new(&map, &waves.truth, Some(waves.visible.view()), Holes::Skip)
                .unwrap();
        assert!(errors.density() > 0.98 && errors.bad(1.0) < 0.005, "{}", errors.density());
        errors.bias().unwrap().abs()
    };
    (0..=20).map(bias).fold(0.0, f64::max)
}

#[test]
fn fractions_of_a_pixel_are_unbiased() {
    let [fast, balanced] = presets(0..=31).map(|(_, matcher)| worst_bias(matcher));
    assert!(balanced < 0.03, "{balanced}");
    // The fast preset only interpolates costs.
    assert!(fast < 0.05, "{fast}");
}

/// For each preset, the share of visible pixels that are off by over 1 px once holes are filled,
/// and the share that have a disparity.
fn scores(frame: &StereoFrame) -> [(f64, f64); 2] {
    presets(frame.range).map(|(_, mut matcher)| {
        let map = matcher.compute(&frame.pair().unwrap()).unwrap();
        let errors =
            DisparityErrors::new(&map, &frame.truth, Some(frame.visible.view()), Holes::Fill)
                .unwrap();
        (errors.bad(1.0), errors.density())
    })
}

#[test]
fn the_rendered_scene_is_matched_densely_and_well() {
    let [fast, balanced] = scores(&COURTYARD);
    assert!(fast.0 < 0.055 && fast.1 > 0.95, "{fast:?}");
    assert!(balanced.0 < fast.0 && balanced.1 > fast.1, "{balanced:?}");
}

#[test]
fn most_of_the_scene_survives_heavy_sensor_noise() {
    let [fast, balanced] = scores(&courtyard(0, 0.0, 10.0));
    assert!(fast.0 < 0.2 && fast.1 > 0.8, "{fast:?}");
    assert!(balanced.0 < 0.15 && balanced.1 > 0.9, "{balanced:?}");
}

#[test]
fn error_falls_as_confidence_rises() {
    for (name, mut matcher) in presets(COURTYARD.range) {
        let map = matcher.compute(&COURTYARD.pair().unwrap()).unwrap();
        let mut pixels = Vec::from_iter(COURTYARD.truth.values().indexed_iter().filter_map(
            |((y, x), truth)| Some((map.confidence(y, x)?, (map.get(y, x)? - truth).abs())),
        ));
        pixels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean = |pixels: &[(f32, f32)]| {
            pixels.iter().map(|pixel| pixel.1).sum::<f32>() / pixels.len() as f32
        };
        let errors = Vec::from_iter(pixels.chunks_exact(pixels.len() / 4).map(mean));
        assert!(
            errors.is_sorted_by(|a, b| a > b) && errors[0] > 3.0 * errors[3],
            "{name}: {errors:?}"
        );
    }
}

#[test]
fn the_right_view_has_the_same_disparities_at_its_own_pixels() {
    let dots = dots(160, 100, Relief::Square { background: -3, square: 12 });
    let pair = dots.pair().unwrap();
    for (name, mut matcher) in presets(-8..=23) {
        let right = matcher.compute_right(&pair).unwrap();
        assert_eq!((right.view(), right.range().to_string()), (View::Right, "-8..=23".into()));
        let seen = Vec::from_iter(
            dots.truth.values().indexed_iter().filter(|(at, _)| dots.visible[*at]).map(
                |((y, x), &truth)| {
                    right
                        .get(y, (x as f32 - truth) as usize)
                        .is_some_and(|found| (found - truth).abs() <= 0.5)
                },
            ),
        );
        assert!(seen.iter().filter(|&&right| right).count() > seen.len() * 98 / 100, "{name}");

        let mut left = matcher.compute(&pair).unwrap();
        LeftRightCheck::default().against(&mut left, &right).unwrap();
        assert_eq!(left.hole(50, 47), Some(Hole::Occluded), "{name}");
        assert!(wrong_pixels(&left, &dots, 0.5).len() < seen.len() / 40, "{name}");
    }
}

#[test]
fn a_dither_that_both_images_share_does_not_match_at_zero() {
    let size = Size::new(200, 120);
    let waves = RandomWaves { finest_wavelength: 12.0, ..RandomWaves::default() };
    let waves = waves.generate(size, DisparityPlane::shift(9.0)).unwrap();
    let dither = ndarray::Array2::from_shape_fn(size.shape(), |(y, x)| ((y + x) % 2) as f32 * 0.15);
    let pair = StereoPair::new(&waves.left + &dither, &waves.right + &dither).unwrap();
    for (name, mut matcher) in presets(0..=31) {
        let map = matcher.compute(&pair).unwrap();
        let errors =
            DisparityErrors::new(&map, &waves.truth, Some(waves.visible.view()), Holes::Bad);
        assert!(errors.unwrap().bad(1.0) < 0.03, "{name}");
    }
}
