use ndarray::Array2;
use stereo_core::{DisparityRange, Size, StereoPair};
use stereo_eval::{DisparityPlane, RandomDots, Relief};
use stereo_opt::{MatchError, Matcher, estimate_range};

use crate::everywhere;
use crate::images::{COURTYARD, dots, waves};

#[track_caller]
fn assert_covers(pair: &StereoPair<'_>, low: f32, high: f32) -> DisparityRange {
    let range = estimate_range(pair).unwrap();
    assert!(range.contains(low) && range.contains(high), "{range} misses {low} to {high}");
    let slack = 0.35 * (high - low) + 8.0 * pair.size().width.div_ceil(320) as f32;
    assert!(range.levels() as f32 <= high - low + slack, "{range} is wide for {low} to {high}");
    range
}

#[test]
fn negative_zero_and_large_shifts_get_a_tight_range() {
    for shift in [-250.0, -7.5, 0.0, 31.0, 300.0] {
        let waves = waves(700, 130, DisparityPlane::shift(shift));
        assert_covers(&waves.pair().unwrap(), shift as f32, shift as f32);
    }
}

#[test]
fn dots_finer_than_the_coarse_pixels_get_a_range() {
    for shift in [40, 41, 42] {
        let dots = dots(1200, 200, Relief::Shift(shift));
        assert_covers(&dots.pair().unwrap(), shift as f32, shift as f32);
    }
}

#[test]
fn a_wide_span_of_both_signs_is_covered() {
    let field = Array2::from_shape_fn((240, 600), |(y, _)| [-90, 4, 210][y / 80]);
    let dots = RandomDots::default().generate_from(field.view()).unwrap();
    assert_covers(&dots.pair().unwrap(), -90.0, 210.0);
}

#[test]
fn the_rendered_scene_is_covered_and_a_matcher_searches_that_range() {
    let (pair, truth) = (COURTYARD.pair().unwrap(), COURTYARD.truth.values());
    let (low, high) =
        truth.fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let range = assert_covers(&pair, low, high);
    assert_eq!(everywhere(|| estimate_range(&pair)), Ok(range));
    assert!(Matcher::default().compute(&pair) == Matcher::balanced(range).unwrap().compute(&pair));
}

#[test]
fn tiny_and_thin_images_get_a_range_in_view_or_a_named_error() {
    let sides = [1, 2, 3, 5, 16, 700];
    for (width, height) in sides.into_iter().flat_map(|width| sides.map(|height| (width, height))) {
        let dots = dots(width, height.min(5000 / width), Relief::Shift(0));
        match estimate_range(&dots.pair().unwrap()) {
            Ok(range) => {
                assert!(range.contains(0.0) && range.within_width(width) == Some(range), "{range}")
            }
            Err(error) => assert!(
                error == MatchError::NothingMatches && width < 16,
                "{}: {error}",
                Size::new(width, height)
            ),
        }
    }
}
