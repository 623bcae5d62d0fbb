//! The steps that change disparities, and what all steps share.

use ndarray::Array2;
use proptest::prelude::*;
use stereo_core::{Channels, DisparityMap, GREY_LEVEL, Hole, Size, StereoPair, View};
use stereo_eval::DisparityPlane;
use stereo_opt::refine::{
    BorderFilling, HoleFilling, LeftRightCheck, Median, SpeckleFilter, SubPixelFit, TextureCheck,
    UniquenessCheck, WeightedMedian,
};
use stereo_opt::{MatchError, Refinement};

use crate::images::{Levels, patchy_pair, waves};
use crate::maps::{assert_close, moved, patchy_map, refined, sizes, with_values};
use crate::seeded;

pub(crate) const STEPS: [&dyn Refinement; 11] = [
    &Median,
    &HoleFilling::Enclosed,
    &HoleFilling::All,
    &WeightedMedian { spacing: 2, colour_scale: 11.0, min_jump: 0.5 },
    &SpeckleFilter { max_pixels: 10, max_step: 1.0 },
    &UniquenessCheck { margin: 0.3 },
    &LeftRightCheck { tolerance: 1 },
    &TextureCheck { min_correlation: 0.01, trusted_share: 0.0 },
    &SubPixelFit { radius: 2, max_change: 0.4 },
    &BorderFilling,
    &TextureCheck { min_correlation: 0.0, trusted_share: 1.0 },
];

fn median(map: &DisparityMap) -> DisparityMap {
    with_values(map, |at, centre| {
        let mut values: [f32; 9] = std::array::from_fn(|tap| {
            let (y, x) = moved(map.size(), at, tap as isize / 3 - 1, tap as isize % 3 - 1);
            map.get(y, x).unwrap_or(centre)
        });
        values.sort_by(f32::total_cmp);
        if centre.is_nan() { centre } else { values[4] }
    })
}

fn filled(map: &DisparityMap, filling: HoleFilling) -> DisparityMap {
    let mut result = map.clone();
    for (y, x) in ndarray::indices(map.size().shape()) {
        if matches!(map.hole(y, x), None | Some(Hole::Masked)) {
            continue;
        }
        let known = |x: usize| Some((x, map.get(y, x)?));
        let explained =
            |x| matches!(map.hole(y, x), Some(Hole::Occluded | Hole::Mismatched | Hole::Unknown));
        let value = match ((0..x).rev().find_map(known), (x..map.size().width).find_map(known)) {
            (Some((a, left)), Some((b, right)))
                if filling == HoleFilling::All
                    || (b - a - 1 <= map.range().levels() && (a + 1..b).all(explained)) =>
            {
                let line = left + (right - left) * (x - a) as f32 / (b - a) as f32;
                if (right - left).abs() <= 2.0 { line } else { left.min(right) }
            }
            (Some((_, end)), None) | (None, Some((_, end))) if filling == HoleFilling::All => end,
            _ => continue,
        };
        let (mut values, mut confidences) = result.planes_mut();
        (values[(y, x)], confidences[(y, x)]) = (value, 0);
    }
    result
}

fn borders_filled(map: &DisparityMap) -> DisparityMap {
    let (mut result, Size { width, height }) = (map.clone(), map.size());
    for (y, outwards) in (0..height).flat_map(|y| [(y, -1), (y, 1)]) {
        let (inside, reach) = (|x: isize| (0..width as isize).contains(&x), width as isize - 1);
        let outside_of = |end: usize| {
            let value = result.get(y, end)?;
            let shift = (value.round_ties_even() as isize).clamp(-reach, reach);
            let columns = (1..).map(|step| end as isize + outwards * step);
            let sideways = |x: isize| if outwards < 0 { x >= 0 } else { x <= reach };
            let columns =
                Vec::from_iter(columns.take_while(|&x| sideways(x) && sideways(x - shift)));
            let seen = columns.iter().take_while(|&&x| inside(x - shift)).map(|&x| x as usize);
            (columns.len() >= 4).then(|| (value, columns.len(), Vec::from_iter(seen)))
        };
        let mut clear = (0..width).filter_map(outside_of);
        let Some((value, ..=8, beyond)) =
            (if outwards < 0 { clear.next() } else { clear.next_back() })
        else {
            continue;
        };
        let is_open =
            |&&x: &&usize| !matches!(map.hole(y, x), Some(Hole::Masked | Hole::Textureless));
        for &x in beyond.iter().take_while(is_open) {
            let (mut values, mut confidences) = result.planes_mut();
            let agrees = (values[(y, x)] - value).abs() <= 1.0;
            (values[(y, x)], confidences[(y, x)]) =
                (value, if agrees { confidences[(y, x)] } else { 0 });
        }
    }
    result
}

fn weighted_median(
    pair: &StereoPair<'_>,
    map: &DisparityMap,
    filter: WeightedMedian,
) -> DisparityMap {
    let guide = Levels::new(pair, View::Left, Channels::Colour);
    let weights: [u32; 16] =
        std::array::from_fn(|step| (255.0 / (1.0 + step as f32 / 4.0).powi(2)).round() as u32);
    let pass = |map: &DisparityMap, (dy, dx): (isize, isize)| {
        with_values(map, |at, centre| {
            let taps = (-3..=3)
                .map(|tap| tap * filter.spacing as isize)
                .map(|tap| moved(map.size(), at, tap * dy, tap * dx));
            let mut samples = Vec::from_iter(taps.filter_map(|tap| {
                let step = f32::from(guide.difference(at, tap))
                    / f32::from(GREY_LEVEL)
                    / (filter.colour_scale / 2.0);
                Some((map.get(tap.0, tap.1)?, weights[(step as usize).min(15)]))
            }));
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            if centre.is_nan() || samples[samples.len() - 1].0 - samples[0].0 <= filter.min_jump {
                return centre;
            }
            let (total, mut so_far) = (samples.iter().map(|sample| sample.1).sum::<u32>(), 0);
            let is_middle = |sample: &(f32, u32)| {
                so_far += sample.1;
                2 * so_far >= total
            };
            samples.into_iter().find(is_middle).unwrap().0
        })
    };
    let mut result = pass(&pass(map, (1, 0)), (0, 1));
    let (values, mut confidences) = result.planes_mut();
    for (at, value) in values.indexed_iter() {
        confidences[at] *= u8::from((value - map.values()[at]).abs() <= filter.min_jump);
    }
    result
}

/// The cubic B-spline through an image's horizontal derivative, and its slope, in grey levels.
fn spline(image: &Levels, y: usize, x: f64) -> (f64, f64) {
    (x.floor() as isize - 1..=x.floor() as isize + 2).fold((0.0, 0.0), |(value, slope), knot| {
        let sample = f64::from(image.grey((y, 0), knot + 1) - image.grey((y, 0), knot - 1))
            / f64::from(GREY_LEVEL);
        let distance = x - knot as f64;
        let [outer, inner] = [2.0, 1.0].map(|reach: f64| (reach - distance.abs()).max(0.0));
        let basis = (outer.powi(3) - 4.0 * inner.powi(3)) / 6.0;
        let basis_slope = -distance.signum() * (outer.powi(2) - 4.0 * inner.powi(2)) / 2.0;
        (value + sample * basis, slope + sample * basis_slope)
    })
}

fn fitted(pair: &StereoPair<'_>, map: &DisparityMap, fit: SubPixelFit) -> DisparityMap {
    let [left, right] =
        [View::Left, View::Right].map(|view| Levels::new(pair, view, Channels::Grey));
    let (size, values) = (map.size(), map.values().mapv(f64::from));
    let terms = Array2::from_shape_fn(size.shape(), |(y, x)| {
        let (prior, column) = (0.05, x as f64 - values[(y, x)]);
        if !(0.0..size.width as f64).contains(&column) {
            return (prior, 0.0);
        }
        let ((here, slope), (there, their_slope)) =
            (spline(&left, y, x as f64), spline(&right, y, column));
        let residual = there - here;
        let say = 30.0 / (slope.powi(2) + residual.powi(2) + 30.0);
        (prior + say * (slope * their_slope + 0.6 * residual.powi(2)), say * slope * residual)
    });
    let pool = |terms: Array2<(f64, f64)>, (dy, dx): (isize, isize)| {
        Array2::from_shape_fn(size.shape(), |at| {
            let taps = (-(fit.radius as isize)..=fit.radius as isize)
                .map(|tap| moved(size, at, tap * dy, tap * dx));
            taps.map(|tap| (terms[tap], values[tap] - values[at]))
                .filter(|(_, offset)| offset.abs() <= 1.0)
                .fold((0.0, 0.0), |sums, ((weight, pull), offset)| {
                    (sums.0 + weight, sums.1 + pull + weight * offset)
                })
        })
    };
    let sums = pool(pool(terms, (0, 1)), (1, 0));
    with_values(map, |at, value| match sums[at] {
        (weight, pull) if weight > 0.0 => {
            let change = ((pull / weight) as f32).clamp(-fit.max_change, fit.max_change);
            (value + change).clamp(map.range().min() as f32, map.range().max() as f32)
        }
        _ => value,
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_median_equals_a_sort(size in sizes(), seed in 0..1000_u64) {
        let map = patchy_map(size, seed);
        assert_close(&refined(&Median, &patchy_pair(size, 1), &map), &median(&map), 0.0, Median);
    }

    #[test]
    fn hole_filling_equals_a_search_from_each_hole(size in sizes(), seed in 0..1000_u64) {
        let (pair, map) = (patchy_pair(size, 1), patchy_map(size, seed));
        for filling in [HoleFilling::Enclosed, HoleFilling::All] {
            assert_close(&refined(&filling, &pair, &map), &filled(&map, filling), 1e-5, filling);
        }
    }

    #[test]
    fn border_filling_equals_a_walk_outwards(size in sizes(), seed in 0..1000_u64) {
        let map = patchy_map(size, seed);
        assert_close(&refined(&BorderFilling, &patchy_pair(size, 1), &map), &borders_filled(&map), 0.0, seed);
    }

    #[test]
    fn the_weighted_median_equals_a_sort(
        size in sizes(),
        spacing in prop_oneof![4 => 1..5_usize, 1 => Just(32)],
        colour_scale in prop::sample::select(&[1.0, 8.0, 16.0, 128.0][..]),
        min_jump in prop::sample::select(&[0.0, 0.5, 3.0, f32::MAX][..]),
        seed in 0..1000_u64,
    ) {
        let (pair, map) = (patchy_pair(size, seed), patchy_map(size, seed));
        let filter = WeightedMedian { spacing, colour_scale, min_jump };
        assert_close(&refined(&filter, &pair, &map), &weighted_median(&pair, &map, filter), 0.0, filter);
    }

    #[test]
    fn the_sub_pixel_fit_equals_its_equation(
        size in sizes(),
        radius in prop_oneof![4 => 1..5_usize, 1 => Just(16)],
        max_change in 0.0..=1.0_f32,
        seed in 0..1000_u64,
    ) {
        let (pair, map, fit) = (patchy_pair(size, seed), patchy_map(size, seed), SubPixelFit { radius, max_change });
        assert_close(&refined(&fit, &pair, &map), &fitted(&pair, &map, fit), 2e-3, fit);
    }
}

#[test]
fn the_sub_pixel_fit_recovers_fractions_in_either_view() {
    let waves = waves(120, 40, DisparityPlane::shift(5.3));
    let mut whole = Array2::from_elem((40, 120), 5.0);
    whole[(0, 0)] = 6.0;
    for view in [View::Left, View::Right] {
        let map = DisparityMap::from_values(whole.clone()).unwrap().with_view(view);
        let map = refined(&SubPixelFit::default(), &waves.pair().unwrap(), &map);
        let mean = map.values().slice(ndarray::s![5..35, 15..105]).mean().unwrap();
        assert!(map.view() == view && (mean - 5.3).abs() < 0.03, "{view:?}: {mean}");
    }
}

#[test]
fn a_right_map_is_refined_as_the_left_map_of_the_mirrored_pair() {
    let size = Size::new(70, 40);
    let (pair, left) = (patchy_pair(size, 0), patchy_map(size, 1));
    let mut right = left.clone();
    right.mirror();
    for (index, step) in STEPS.into_iter().enumerate() {
        let mut expected = refined(step, &pair.mirrored(), &left);
        expected.mirror();
        assert_close(&refined(step, &pair, &right), &expected, 0.0, index);
    }
}

#[test]
fn adding_a_constant_to_a_map_adds_it_to_the_filtered_map() {
    let size = Size::new(70, 40);
    let (pair, map) = (patchy_pair(size, 0), patchy_map(size, 1));
    let raised = |map: &DisparityMap| {
        let mut raised =
            with_values(map, |_, value| if value.is_nan() { value } else { value + 32.0 });
        let range = map.range().min() + 32..=map.range().max() + 32;
        raised.prepare(size, range.try_into().unwrap()).unwrap();
        raised
    };
    // The other steps look up each pixel's partner.
    for (index, &step) in STEPS[..6].iter().enumerate() {
        assert_close(
            &refined(step, &pair, &raised(&map)),
            &raised(&refined(step, &pair, &map)),
            1e-5,
            index,
        );
    }
}

#[test]
fn every_step_keeps_a_map_from_a_file_within_its_range() {
    let odd = [f32::NAN, -f32::NAN, f32::from_bits(0x7f80_0001), f32::INFINITY, -0.0, 1e-40, 3.0];
    for (ends, size) in [
        ([-32767.0, 32767.0], Size::new(67, 35)),
        ([f32::NAN; 2], Size::new(1, 1)),
        ([2.5; 2], Size::new(9, 70)),
    ] {
        let choices = [&odd[..], &ends].concat();
        let values = crate::images::white_noise(size, 0)
            .mapv(|pick| choices[usize::from(pick) % choices.len()]);
        let (pair, map) = (patchy_pair(size, 0), DisparityMap::from_values(values).unwrap());
        for (index, step) in STEPS.into_iter().enumerate() {
            let result = refined(step, &pair, &map);
            assert!(
                result.values().iter().all(|&value| value.is_nan() || map.range().contains(value)),
                "{index}"
            );
        }
    }
}

#[test]
fn a_step_that_is_refused_leaves_the_map_alone() {
    let (pair, original) = (patchy_pair(Size::new(9, 5), 0), patchy_map(Size::new(9, 6), 2));
    let mut map = original.clone();
    for step in STEPS {
        assert!(matches!(step.apply(&pair, &mut map), Err(MatchError::Core(_))));
    }
    let fit = SubPixelFit { radius: usize::MAX, ..SubPixelFit::default() };
    assert!(matches!(
        fit.apply(&patchy_pair(map.size(), 0), &mut map),
        Err(MatchError::InvalidOption(_))
    ));
    assert_eq!(map, original);
}
