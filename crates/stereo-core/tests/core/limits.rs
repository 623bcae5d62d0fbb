//! Sizes, regions, disparity ranges and options.

use proptest::prelude::*;
use stereo_core::{CoreError, DisparityRange, InvalidOption, Region, Size};

use crate::seeded;

#[test]
fn sizes_are_allowed_up_to_their_limits() {
    for size in [Size::new(1, 1), Size::new(Size::MAX_SIDE, 1 << 13)] {
        assert_eq!(size.checked(), Ok(size));
    }
    for size in [Size::new(1, Size::MAX_SIDE + 1), Size::new(Size::MAX_SIDE, (1 << 13) + 1)] {
        assert_eq!(size.checked(), Err(CoreError::ImageTooLarge { size }));
    }
}

#[test]
fn regions_must_hold_a_pixel_and_lie_inside() {
    let size = Size::new(5, 4);
    let whole = Region::new(0..4, 0..5);
    assert_eq!(whole.inside(size), Ok(whole));
    let wrapping = Region { x: usize::MAX, y: 0, width: 2, height: 1 };
    for region in
        [Region::new(0..5, 0..5), Region::new(0..4, 1..6), Region::new(2..2, 0..5), wrapping]
    {
        assert_eq!(region.inside(size), Err(CoreError::RegionOutside { region, size }));
    }
}

#[test]
fn ranges_are_allowed_up_to_their_limits() {
    let limit = DisparityRange::LIMIT;
    assert_eq!(DisparityRange::new(-limit, limit).unwrap().levels(), 65535);
    assert_eq!(DisparityRange::new(1, 0), Err(CoreError::EmptyRange { min: 1, max: 0 }));
    for (min, max, end) in [(0, limit + 1, limit + 1), (i32::MIN, i32::MAX, i32::MIN)] {
        let error = CoreError::DisparityTooLarge { actual: end as f32 };
        assert_eq!(DisparityRange::try_from(min..=max), Err(error));
    }
}

#[test]
fn a_range_contains_its_ends_and_never_nan() {
    let range = DisparityRange::new(-2, 3).unwrap();
    let contained = [-2.01, -2.0, 3.0, 3.01, f32::NAN].map(|value| range.contains(value));
    assert_eq!(contained, [false, true, true, false, false]);
    assert_eq!(range.within_width(usize::MAX), Some(range));
}

#[test]
fn a_bad_option_is_named_with_what_it_may_be() {
    assert_eq!(InvalidOption::check("A::b", 1.0, 0.0..=1.0), Ok(()));
    let error = InvalidOption::check("A::b", f32::NAN, 0.0..=1.0).unwrap_err();
    assert_eq!(error.to_string(), "A::b is NaN, but must be in 0.0..=1.0");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn within_width_keeps_the_levels_that_overlap(min in -30..30, span in 0..40, width in 0..25_usize) {
        let levels = |range: DisparityRange| (0..range.levels()).map(move |l| range.disparity(l));
        let range = DisparityRange::new(min, min + span).unwrap();
        let overlapping = (min..=min + span).filter(|d| (d.unsigned_abs() as usize) < width);
        prop_assert!(range.within_width(width).into_iter().flat_map(levels).eq(overlapping));
    }
}
