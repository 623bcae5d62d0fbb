//! Pixel types, masks, sizes and ranges.

use ndarray::{Array2, Array3, s};
use proptest::prelude::*;
use stereo_core::{
    CoreError, DisparityMap, DisparityRange, Hole, Image, Region, Sample, Size, StereoPair,
};
use stereo_eval::{DisparityPlane, RandomDots, Relief};
use stereo_opt::{MatchError, Matcher};

use crate::accuracy::assert_all_found;
use crate::images::{COURTYARD, dots, waves, white_noise};
use crate::maps::{assert_close, partner};
use crate::{everywhere, presets, seeded};

#[test]
fn every_pixel_type_and_bit_depth_gives_the_same_map() {
    fn pair<T: Sample>(convert: impl Fn(u8) -> T) -> StereoPair<'static> {
        let shape = (COURTYARD.truth.size().height, COURTYARD.truth.size().width, 3);
        let [left, right] = [&COURTYARD.left, &COURTYARD.right]
            .map(|image| Array3::from_shape_vec(shape, image.to_vec()).unwrap().mapv(&convert));
        StereoPair::new(left, right).unwrap()
    }
    let others = [
        ("16-bit", pair(|value| u16::from(value) * 257)),
        ("12-bit", pair(|value| u16::from(value) * 16)),
        ("float", pair(|value| f32::from(value) / 255.0)),
    ];
    for (name, mut matcher) in presets(COURTYARD.range) {
        let expected = matcher.compute(&COURTYARD.pair().unwrap()).unwrap();
        for (kind, pair) in &others {
            assert_close(&matcher.compute(pair).unwrap(), &expected, 0.0, (name, kind));
        }
    }
}

#[test]
fn black_dots_are_texture_and_not_a_mask() {
    let dots = RandomDots::binary().generate(Size::new(120, 60), Relief::Shift(6)).unwrap();
    for (name, mut matcher) in presets(0..=15) {
        let map = matcher.compute(&dots.pair().unwrap()).unwrap();
        assert_all_found(&map, &dots, name);
    }
}

#[test]
fn masked_and_non_finite_pixels_never_match() {
    let waves = waves(160, 80, DisparityPlane::shift(6.4));
    let specks = white_noise(Size::new(160, 80), 0);
    let left_mask = Array2::from_shape_fn((80, 160), |(y, x)| {
        !((10..30).contains(&y) && (40..70).contains(&x)) && specks[(y, x)] != 0
    });
    let right_mask = Array2::from_shape_fn((80, 160), |(y, x)| {
        !((45..70).contains(&y) && (80..110).contains(&x)) && specks[(y, x)] != 1
    });
    let (mut left, mut right) = (waves.left.clone(), waves.right.clone());
    left.zip_mut_with(&left_mask, |value, &keep| *value = if keep { *value } else { f32::NAN });
    right.zip_mut_with(&right_mask, |value, &keep| {
        *value = if keep { *value } else { f32::INFINITY }
    });
    let masked = |image, mask| Image::new(image).unwrap().with_mask(mask).unwrap();
    let pair = StereoPair::new(masked(&waves.left, &left_mask), masked(&waves.right, &right_mask))
        .unwrap();

    let mut matchers = Vec::from(presets(0..=15));
    matchers.push(("unrefined", Matcher::fast(0..=15).unwrap().without_refinement()));
    for (name, mut matcher) in matchers {
        let map = everywhere(|| matcher.compute(&pair).unwrap());
        assert_close(
            &matcher.compute(&StereoPair::new(&left, &right).unwrap()).unwrap(),
            &map,
            0.0,
            name,
        );
        let mut right_values = 0;
        for ((y, x), &usable) in left_mask.indexed_iter() {
            assert_eq!(map.hole(y, x) == Some(Hole::Masked), !usable, "{name} at {y}, {x}");
            let is_match = map.confidence(y, x).is_some_and(|confidence| confidence > 0.0);
            let has_masked_partner =
                partner(&map, (y, x)).is_some_and(|column| !right_mask[(y, column)]);
            assert!(!(is_match && has_masked_partner), "{name} at {y}, {x}");
            right_values +=
                usize::from(map.get(y, x).is_some_and(|value| (value - 6.4).abs() < 1.0));
        }
        assert!(right_values > 160 * 80 * 8 / 10, "{name}: {right_values}");
    }
}

#[test]
fn a_wholly_unusable_pair_is_all_masked() {
    let image = Array2::from_elem((20, 30), f32::NAN);
    for (name, mut matcher) in presets(0..=7) {
        let map = matcher.compute(&StereoPair::new(&image, &image).unwrap()).unwrap();
        assert!(map.values().iter().all(|&value| Hole::Masked.is(value)), "{name}");
    }
}

#[test]
fn a_range_that_is_wholly_out_of_view_gives_only_holes() {
    let dots = dots(30, 20, Relief::Shift(2));
    for (name, mut matcher) in [30..=40, -32767..=-30, 32767..=32767].into_iter().flat_map(presets)
    {
        let map = matcher.compute(&dots.pair().unwrap()).unwrap();
        assert!(map.values().iter().all(|&value| Hole::OutOfView.is(value)), "{name}");
    }
}

#[test]
fn levels_beyond_the_width_change_neither_the_disparities_nor_the_memory() {
    let (size, dots) =
        (Size::new(90, 60), dots(90, 60, Relief::Square { background: 3, square: 8 }));
    for ((name, mut endless), (_, mut in_view)) in
        presets(-32767..=32767).into_iter().zip(presets(-89..=89))
    {
        let expected = in_view.compute(&dots.pair().unwrap()).unwrap();
        let mut actual = endless.compute(&dots.pair().unwrap()).unwrap();
        actual.prepare(size, expected.range()).unwrap();
        assert_close(&actual, &expected, 0.0, name);
        assert_eq!(endless.memory(size), in_view.memory(size));
    }
}

#[test]
fn one_or_two_levels_are_enough() {
    let dots = dots(60, 30, Relief::Shift(4));
    for (name, mut matcher) in [4..=4, 3..=4, 4..=5].into_iter().flat_map(presets) {
        let map = matcher.compute(&dots.pair().unwrap()).unwrap();
        assert!(
            map.values().slice(s![.., 5..]).iter().all(|value| (value - 4.0).abs() <= 0.4),
            "{name}"
        );
    }
}

#[test]
fn an_empty_or_endless_range_is_refused() {
    let (min, max) = (5, 4);
    assert_eq!(Matcher::fast(min..=max).unwrap_err(), CoreError::EmptyRange { min, max }.into());
    let endless = Matcher::balanced(i32::MIN..=i32::MAX);
    assert!(matches!(endless, Err(MatchError::Core(CoreError::DisparityTooLarge { .. }))));
}

#[test]
fn the_longest_rows_and_columns_are_matched() {
    for (width, height, shift) in [(Size::MAX_SIDE, 2, 1), (12, Size::MAX_SIDE, 0)] {
        let dots = dots(width, height, Relief::Shift(shift));
        for (name, mut matcher) in presets(-1..=3) {
            let map = matcher.compute(&dots.pair().unwrap()).unwrap();
            let corner = map.get(height - 1, width - 1).unwrap();
            assert!(map.density() > 0.99 && (corner - shift as f32).abs() <= 0.5, "{name}");
        }
    }
}

#[test]
fn every_width_gives_the_same_bits_everywhere() {
    let pairs = Vec::from_iter(
        (1..=70)
            .map(|width| dots(width, 1 + width % 11, Relief::Square { background: 1, square: 3 })),
    );
    for (name, mut matcher) in presets(-2..=17) {
        let mut map = DisparityMap::default();
        let maps = everywhere(|| {
            Vec::from_iter(pairs.iter().map(|dots| {
                matcher.compute_into(&dots.pair().unwrap(), &mut map).unwrap();
                map.clone()
            }))
        });
        assert!(maps[60].density() > 0.8, "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_small_job_gives_disparities_in_its_range(
        (width, height) in (1..40_usize, 1..40_usize),
        (min, levels, shift) in (-45..45, 1..50, -3..8),
        corners in prop::option::of(prop::array::uniform4(0..40_usize)),
    ) {
        let (dots, range) = (dots(width, height, Relief::Shift(shift)), DisparityRange::new(min, min + levels - 1).unwrap());
        let region = corners.map(|[a, b, c, d]| {
            let span = |a: usize, b: usize| a.min(b)..a.max(b) + 1;
            Region::new(span(a % height, b % height), span(c % width, d % width))
        });
        for (_, matcher) in presets(range) {
            let mut matcher = region.into_iter().fold(matcher, Matcher::with_region);
            let pair = dots.pair().unwrap();
            for map in [matcher.compute(&pair).unwrap(), matcher.compute_right(&pair).unwrap()] {
                prop_assert_eq!((map.size(), map.range()), (pair.size(), range));
                for ((y, x), &value) in map.values().indexed_iter() {
                    let inside = region.is_none_or(|region| region.rows().contains(&y) && region.columns().contains(&x));
                    prop_assert_eq!(Hole::Masked.is(value), !inside);
                    prop_assert!(value.is_nan() || range.contains(value));
                }
            }
        }
    }
}
