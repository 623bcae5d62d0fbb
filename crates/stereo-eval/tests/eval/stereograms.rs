use std::collections::BTreeSet;
use std::f32::consts::PI;

use approx::assert_abs_diff_eq;
use ndarray::{Array2, s};
use proptest::prelude::*;
use stereo_core::{CoreError, Size};
use stereo_eval::{DisparityPlane, EvalError, RandomDots, RandomWaves, Relief};

use crate::{on_one_and_three_threads, refused, seeded};

const SIZE: Size = Size::new(128, 96);

#[test]
fn reliefs_have_their_classic_shapes() {
    let middle_row = |relief: Relief| relief.field(Size::new(8, 8)).unwrap().row(4).to_vec();
    assert_eq!(middle_row(Relief::Shift(-3)), [-3; 8]);
    assert_eq!(middle_row(Relief::Square { background: 1, square: 5 }), [1, 1, 5, 5, 5, 5, 1, 1]);
    let cake = Relief::WeddingCake { background: 1, step: 2, tiers: 3 };
    assert_eq!(middle_row(cake), [1, 3, 5, 7, 7, 5, 3, 1]);
}

#[test]
fn dots_have_the_density_levels_and_noise_asked_for() {
    let make = |dots: RandomDots| dots.generate(SIZE, Relief::Shift(0)).unwrap();
    let sparse = make(RandomDots { density: 0.2, levels: 4, ..Default::default() }).left;
    assert_eq!(BTreeSet::from_iter(sparse.iter().copied()), BTreeSet::from([0, 85, 170, 255]));
    assert_abs_diff_eq!(sparse.mapv(|v| f64::from(v > 0)).mean().unwrap(), 0.2, epsilon = 0.01);

    let noisy = make(RandomDots { noise: 3.0, ..Default::default() });
    let difference = noisy.left.mapv(f64::from) - noisy.right.mapv(f64::from);
    assert_abs_diff_eq!(difference.std(0.0), 3.0 * 2_f64.sqrt(), epsilon = 0.15);
}

#[test]
fn the_seed_alone_decides_a_stereogram() {
    let make = |seed| {
        let dots = RandomDots { seed, noise: 2.0, ..Default::default() };
        let waves = RandomWaves { seed, noise: 2.0, ..Default::default() };
        let waves = waves.generate(SIZE, DisparityPlane::shift(1.5)).unwrap();
        [dots.generate(SIZE, Relief::Shift(4)).unwrap(), waves.into_u8()]
    };
    let [one, three] = on_one_and_three_threads(|| make(1));
    assert_eq!(one, three);
    for (first, second) in one.iter().zip(make(2)) {
        assert_ne!(first.left, second.left);
        assert_eq!(first.pair().unwrap().size(), SIZE);
    }
}

#[test]
fn waves_match_wherever_a_slanted_plane_has_a_whole_disparity() {
    let plane = DisparityPlane { offset: -3.5, slope_x: 0.125, slope_y: -0.25 };
    let waves = RandomWaves::default().generate(SIZE, plane).unwrap();
    let mut checked = 0;
    for ((y, x), &disparity) in waves.truth.values().indexed_iter() {
        let partner = x as f32 - disparity;
        assert_eq!(waves.visible[(y, x)], (0.0..=127.0).contains(&partner));
        if waves.visible[(y, x)] && partner.fract() == 0.0 {
            let right = waves.right[(y, partner as usize)];
            assert_abs_diff_eq!(waves.left[(y, x)], right, epsilon = 2e-6);
            checked += 1;
        }
    }
    assert!(checked > 1000);
    assert_abs_diff_eq!(waves.left.mean().unwrap(), 0.5, epsilon = 0.01);
    assert_abs_diff_eq!(waves.left.std(0.0), 0.1, epsilon = 0.01);
}

/// Only a band-limited signal is restored by a windowed sinc, so this checks the band too.
#[test]
fn ideal_interpolation_undoes_a_fractional_shift() {
    for shift in [10.05_f32, 10.5, 10.8] {
        let plane = DisparityPlane::shift(shift.into());
        let waves = RandomWaves::default().generate(Size::new(128, 4), plane).unwrap();
        for ((y, x), &left) in waves.left.indexed_iter().filter(|((_, x), _)| (40..100).contains(x))
        {
            let taps = waves.right.row(y).into_iter().enumerate().map(|(tap, value)| {
                let t = x as f32 - shift - tap as f32;
                value * (PI * t).sin() / (PI * t) * (-t * t / 32.0).exp()
            });
            assert_abs_diff_eq!(taps.sum::<f32>(), left, epsilon = 1e-5);
        }
    }
}

#[test]
fn longer_waves_are_smoother() {
    let roughness = |finest_wavelength, coarsest_wavelength| {
        let waves = RandomWaves { finest_wavelength, coarsest_wavelength, ..Default::default() };
        let left = waves.generate(SIZE, DisparityPlane::default()).unwrap().left;
        (&left.slice(s![.., 1..]) - &left.slice(s![.., ..-1])).std(0.0)
    };
    assert!(roughness(4.0, 64.0) > 2.0 * roughness(16.0, 64.0));
    assert!(roughness(4.0, 4.0) > 2.0 * roughness(4.0, 64.0));
}

#[test]
fn bad_options_are_named() {
    let dots = |dots: RandomDots| refused(dots.generate(SIZE, Relief::Shift(0)));
    assert_eq!(dots(RandomDots { density: 1.5, ..Default::default() }), "density");
    assert_eq!(dots(RandomDots { levels: 1, ..Default::default() }), "levels");
    assert_eq!(dots(RandomDots { noise: f32::NAN, ..Default::default() }), "noise");
    let error = |size, shift| RandomDots::default().generate(size, Relief::Shift(shift)).err();
    assert!(matches!(
        error(Size::new(0, 4), 0),
        Some(EvalError::Core(CoreError::EmptyImage { .. }))
    ));
    assert!(matches!(error(SIZE, i32::MIN), Some(EvalError::Core(_))));

    let slanted = |slope_x| {
        RandomWaves::default().generate(SIZE, DisparityPlane { slope_x, ..Default::default() })
    };
    assert_eq!(refused(slanted(1.0)), "slope_x");
    assert_eq!(slanted(0.75).err(), Some(EvalError::Aliased { expected: 8.0, actual: 4.0 }));
    assert!(matches!(slanted(-1e300), Err(EvalError::Core(CoreError::DisparityTooLarge { .. }))));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn dots_match_exactly_where_brute_force_finds_them_visible(
        width in 1_usize..20,
        disparities in prop::collection::vec(-6..=6, 40),
        seed: u64,
    ) {
        let field = Array2::from_shape_fn((2, width), |(y, x)| disparities[y * width + x]);
        let dots = RandomDots { seed, ..Default::default() }.generate_from(field.view()).unwrap();
        for ((y, x), &d) in field.indexed_iter() {
            let target = x as i32 - d;
            let hidden = (0..).zip(field.row(y)).any(|(x, &near)| near > d && x - near == target);
            prop_assert_eq!(dots.truth.get(y, x), Some(d as f32));
            prop_assert_eq!(dots.visible[(y, x)], (0..width as i32).contains(&target) && !hidden);
            if dots.visible[(y, x)] {
                prop_assert_eq!(dots.left[(y, x)], dots.right[(y, target as usize)]);
            }
        }
    }
}
