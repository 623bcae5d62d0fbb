//! The steps that make holes.

use ndarray::{Array2, Zip, s};
use proptest::prelude::*;
use stereo_core::{Channels, DisparityMap, Hole, Size, StereoPair, View};
use stereo_eval::Relief;
use stereo_opt::refine::{LeftRightCheck, SpeckleFilter, TextureCheck, UniquenessCheck};
use stereo_opt::{MatchError, Matcher};

use crate::images::{Levels, dots, patchy_pair};
use crate::maps::{assert_close, partner, patchy_map, refined, sizes, with_values};
use crate::{everywhere, seeded};

fn flood_filled(map: &DisparityMap, filter: SpeckleFilter) -> DisparityMap {
    let (mut result, mut seen) = (map.clone(), map.values().mapv(f32::is_nan));
    for start in ndarray::indices(seen.dim()) {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let (mut island, mut done) = (vec![start], 0);
        while let Some(&(y, x)) = island.get(done) {
            done += 1;
            for next in [(y + 1, x), (y.wrapping_sub(1), x), (y, x + 1), (y, x.wrapping_sub(1))] {
                let step =
                    map.get(next.0, next.1).map(|value| (value - map.values()[(y, x)]).abs());
                if step.is_some_and(|step| step <= filter.max_step)
                    && !std::mem::replace(&mut seen[next], true)
                {
                    island.push(next);
                }
            }
        }
        if island.len() <= filter.max_pixels.min(seen.len() / 16) {
            island.into_iter().for_each(|at| result.planes_mut().0[at] = Hole::Mismatched.marker());
        }
    }
    result
}

/// `points_at` gives the left column for a right pixel.
fn cross_checked(
    map: &DisparityMap,
    tolerance: u32,
    points_at: impl Fn((usize, usize)) -> Option<usize>,
) -> DisparityMap {
    let checked = with_values(map, |(y, x), value| {
        let back = partner(map, (y, x)).and_then(|column| points_at((y, column)));
        let kept =
            value.is_nan() || back.is_some_and(|back| back.abs_diff(x) <= tolerance as usize);
        if kept { value } else { Hole::Mismatched.marker() }
    });
    with_values(&checked, |(y, x), value| {
        let hidden = || {
            let behind = (0..x).rev().find_map(|x| checked.get(y, x))?;
            let (edge, ahead) =
                (x..map.size().width).find_map(|x| Some((x, checked.get(y, x)?)))?;
            let (jump, tolerance) = ((ahead - behind).round_ties_even(), tolerance as f32);
            Some(jump > tolerance && (edge - x) as f32 <= jump + tolerance)
        };
        if Hole::Mismatched.is(value) && hidden() == Some(true) {
            Hole::Occluded.marker()
        } else {
            value
        }
    })
}

fn texture_checked(
    pair: &StereoPair<'_>,
    map: &DisparityMap,
    min_correlation: f32,
) -> DisparityMap {
    let [left, right] =
        [View::Left, View::Right].map(|view| Levels::new(pair, view, Channels::Grey));
    let sign = |image: &Levels, at| (image.grey(at, 3) - image.grey(at, -3)).signum();
    let Size { width, height } = map.size();
    let passes = Array2::from_shape_fn((height.div_ceil(8), width.div_ceil(8)), |(row, column)| {
        let around =
            |block: usize, len: usize| 8 * block.saturating_sub(1)..len.min(8 * block + 16);
        let [mut agreement, mut signed] = [0; 2];
        for (y, x) in
            around(row, height).step_by(2).flat_map(|y| around(column, width).map(move |x| (y, x)))
        {
            let signs =
                (sign(&left, (y, x)), partner(map, (y, x)).map_or(0, |x| sign(&right, (y, x))));
            agreement += signs.0 * signs.1;
            signed += i32::from(
                signs != (0, 0) && !matches!(map.hole(y, x), Some(Hole::Masked | Hole::OutOfView)),
            );
        }
        agreement as f32 / signed.max(1) as f32 > min_correlation
    });
    with_values(map, |(y, x), value| {
        let has_cause =
            matches!(Hole::of(value), Some(Hole::Masked | Hole::OutOfView | Hole::Occluded));
        if has_cause || passes[(y / 8, x / 8)] { value } else { Hole::Textureless.marker() }
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn speckle_removal_equals_a_flood_fill(
        size in sizes(),
        max_pixels in prop_oneof![0..8_usize, 0..150_usize, Just(usize::MAX)],
        max_step in prop::sample::select(&[0.0, 0.5, 1.0, 3.0, f32::MAX][..]),
        seed in 0..1000_u64,
    ) {
        let (map, filter) = (patchy_map(size, seed), SpeckleFilter { max_pixels, max_step });
        assert_close(&refined(&filter, &patchy_pair(size, 1), &map), &flood_filled(&map, filter), 0.0, filter);
    }

    #[test]
    fn each_right_pixel_believes_its_most_confident_claimant(size in sizes(), tolerance in 0..4_u32, seed in 0..1000_u64) {
        let (map, mut claims) = (patchy_map(size, seed), Array2::from_elem(size.shape(), None));
        for ((y, x), &confidence) in map.confidences().indexed_iter() {
            if let Some(column) = partner(&map, (y, x)) {
                claims[(y, column)] = claims[(y, column)].max(Some((confidence, x)));
            }
        }
        let expected = cross_checked(&map, tolerance, |at| Some(claims[at]?.1));
        assert_close(&refined(&LeftRightCheck { tolerance }, &patchy_pair(size, 1), &map), &expected, 0.0, tolerance);
    }

    #[test]
    fn a_check_against_a_right_map_follows_each_round_trip(size in sizes(), tolerance in 0..4_u32, seed in 0..1000_u64) {
        let (left, right) = (patchy_map(size, seed), patchy_map(size, seed + 1).with_view(View::Right));
        let expected = cross_checked(&left, tolerance, |(y, x)| {
            x.checked_add_signed(right.get(y, x)?.round_ties_even() as isize)
        });
        let actual = everywhere(|| {
            let mut left = left.clone();
            LeftRightCheck { tolerance }.against(&mut left, &right).unwrap();
            left
        });
        assert_close(&actual, &expected, 0.0, tolerance);
    }

    #[test]
    fn the_texture_check_equals_its_plain_version(size in sizes(), min_correlation in 0.0..0.2_f32, seed in 0..1000_u64) {
        let (pair, map) = (patchy_pair(size, seed), patchy_map(size, seed));
        let expected = texture_checked(&pair, &map, min_correlation);
        assert_close(&refined(&TextureCheck { min_correlation, trusted_share: 0.0 }, &pair, &map), &expected, 0.0, min_correlation);
    }

    #[test]
    fn the_uniqueness_check_keeps_margins_that_are_large_enough(size in sizes(), fifths in 0..=5_u8, seed in 0..1000_u64) {
        let (map, margin) = (patchy_map(size, seed), f32::from(fifths) / 5.0);
        let expected = with_values(&map, |at, value| {
            if value.is_nan() || map.confidences()[at] >= 51 * fifths { value } else { Hole::Mismatched.marker() }
        });
        assert_close(&refined(&UniquenessCheck { margin }, &patchy_pair(size, 1), &map), &expected, 0.0, margin);
    }
}

#[test]
fn thin_islands_are_measured_across_many_seams() {
    let size = Size::new(400, 260);
    // Every other column has a line, and the lines start at every row.
    for length in [99, 100, 101] {
        let line = |(y, x): (usize, usize)| x % 2 == 0 && (x / 2..x / 2 + length).contains(&y);
        let map = DisparityMap::from_values(Array2::from_shape_fn(size.shape(), |at| {
            f32::from(line(at)) * 9.0
        }))
        .unwrap();
        let actual = refined(&SpeckleFilter::default(), &patchy_pair(size, 1), &map);
        assert_close(&actual, &flood_filled(&map, SpeckleFilter::default()), 0.0, length);
        assert_eq!(actual.get(60, 100).is_some(), length > 100);
    }
}

#[test]
fn true_maps_give_the_true_occlusions() {
    let dots = dots(120, 90, Relief::WeddingCake { background: 0, step: 5, tiers: 3 });
    let mut right = Array2::from_elem(dots.visible.dim(), f32::NAN);
    for (at, _) in dots.visible.indexed_iter().filter(|(_, visible)| **visible) {
        right[(at.0, partner(&dots.truth, at).unwrap())] = dots.truth.values()[at];
    }
    let expected =
        with_values(
            &dots.truth,
            |at, value| if dots.visible[at] { value } else { Hole::Occluded.marker() },
        );
    let (check, mut left) = (LeftRightCheck::default(), dots.truth.clone());
    check
        .against(&mut left, &DisparityMap::from_values(right).unwrap().with_view(View::Right))
        .unwrap();
    assert!(left.density() < 0.95);
    assert_close(&left, &expected, 0.0, "two maps");
    assert_close(&refined(&check, &dots.pair().unwrap(), &dots.truth), &expected, 0.0, "one map");
}

#[test]
fn a_matcher_tells_occlusions_from_mismatches() {
    let mut dots = dots(200, 160, Relief::Square { background: 2, square: 12 });
    // A patch of the background that only the left camera sees.
    let spoilt = s![10..22, 30..42];
    dots.left.slice_mut(spoilt).mapv_inplace(|dot| dot.wrapping_mul(109));
    let map = Matcher::fast(0..=31).unwrap().compute(&dots.pair().unwrap()).unwrap();

    let (mut hidden, mut found, mut false_alarms) = (0, 0, 0);
    Zip::from(map.values().slice(s![.., 2..])).and(dots.visible.slice(s![.., 2..])).for_each(
        |&value, &visible| {
            hidden += usize::from(!visible);
            *(if visible { &mut false_alarms } else { &mut found }) +=
                usize::from(Hole::Occluded.is(value));
        },
    );
    assert_eq!(hidden, 10 * 80);
    assert!(found > hidden * 3 / 4 && false_alarms < hidden / 10, "{found}, {false_alarms}");
    let count =
        |hole: Hole| map.values().slice(spoilt).iter().filter(|value| hole.is(**value)).count();
    let (mismatched, occluded) = (count(Hole::Mismatched), count(Hole::Occluded));
    assert!(mismatched > 3 * occluded && mismatched > 50, "{mismatched}, {occluded}");
}

#[test]
fn a_cross_check_refuses_maps_of_the_wrong_view_or_size() {
    let (check, map) = (LeftRightCheck::default(), patchy_map(Size::new(9, 4), 0));
    let mut left = map.clone();
    let error = MatchError::WrongView { expected: View::Right, actual: View::Left };
    assert_eq!(check.against(&mut left, &map), Err(error));
    let small = patchy_map(Size::new(8, 4), 0).with_view(View::Right);
    assert!(matches!(check.against(&mut left, &small), Err(MatchError::Core(_))));
    assert_eq!(left, map);
}
