//! Pairs, or parts of them, in which nothing can be matched.

use ndarray::{Array2, ArrayView2, Axis, s};

use stereo_core::{DisparityMap, Hole, Image, Region, Size, StereoPair};
use stereo_eval::{DisparityPlane, RandomWaves, Relief};
use stereo_opt::refine::TextureCheck;
use stereo_opt::{MatchError, Matcher};

use crate::images::{COURTYARD, courtyard, dots, white_noise};
use crate::maps::refined;
use crate::presets;

const SIZE: Size = Size::new(400, 225);

#[track_caller]
fn assert_nothing_matches(pair: &StereoPair<'_>) {
    let good = dots(SIZE.width, SIZE.height, Relief::Shift(5));
    let mut matchers = Vec::from(presets(0..=63));
    matchers.push(("default", Matcher::default()));
    let densities = Vec::from_iter(matchers.into_iter().map(|(name, mut matcher)| {
        let density = match matcher.compute(pair) {
            Err(MatchError::NothingMatches) if matcher.range().is_none() => 0.0,
            result => result.unwrap().density(),
        };
        assert!(matcher.compute(&good.pair().unwrap()).unwrap().density() > 0.98, "{name}");
        density
    }));
    assert_eq!(densities, [0.0; 3]);
}

#[test]
fn a_black_pair_gives_no_disparities() {
    let black = Array2::<u8>::zeros(SIZE.shape());
    assert_nothing_matches(&StereoPair::new(&black, &black).unwrap());
    assert_nothing_matches(&StereoPair::new(&COURTYARD.left, &black).unwrap());
}

#[test]
fn unrelated_white_noise_gives_no_disparities() {
    assert_nothing_matches(&StereoPair::new(white_noise(SIZE, 1), white_noise(SIZE, 2)).unwrap());
}

#[test]
fn unrelated_smooth_noise_gives_no_disparities() {
    for (seed, finest_wavelength) in
        [(1, 4.0), (3, 6.0), (5, 8.0), (7, 12.0), (9, 20.0), (11, 32.0)]
    {
        let [left, right] = [seed, seed + 1].map(|seed| {
            let waves = RandomWaves { seed, finest_wavelength, ..RandomWaves::default() };
            waves.generate(SIZE, DisparityPlane::default()).unwrap().left
        });
        assert_nothing_matches(&StereoPair::new(left, right).unwrap());
    }
}

#[test]
fn views_of_different_scenes_give_no_disparities() {
    let other = courtyard(5, 4.0, 0.0);
    assert_nothing_matches(
        &StereoPair::new(&COURTYARD.left, other.pair().unwrap().right().mirrored()).unwrap(),
    );
}

/// A flat sky with noise of one grey level, in which `textured` shows a surface at 8 px.
fn sky_with(textured: Region) -> StereoPair<'static> {
    let [noisy, clean] = [1.0, 0.0].map(|noise| {
        RandomWaves { noise, ..RandomWaves::default() }
            .generate(SIZE, DisparityPlane::shift(8.0))
            .unwrap()
    });
    let view = |noisy: Array2<f32>, clean: Array2<f32>, shift: usize| {
        Array2::from_shape_fn(SIZE.shape(), |(y, x)| {
            let shown = textured.rows().contains(&y) && textured.columns().contains(&(x + shift));
            (255.0 * (noisy[(y, x)] + if shown { 0.0 } else { 0.7 - clean[(y, x)] })).round() as u8
        })
    };
    StereoPair::new(view(noisy.left, clean.left, 0), view(noisy.right, clean.right, 8)).unwrap()
}

fn share(values: ArrayView2<'_, f32>, is: impl Fn(f32) -> bool) -> f64 {
    values.iter().filter(|value| is(**value)).count() as f64 / values.len() as f64
}

#[test]
fn a_flat_noisy_half_is_flagged_and_the_textured_half_is_kept() {
    let pair = sky_with(Region::new(112..SIZE.height, 0..SIZE.width + 8));
    for (name, mut matcher) in presets(0..=63) {
        let map = matcher.compute(&pair).unwrap();
        let (sky, ground) = map.values().split_at(Axis(0), 112);
        let (holes, named) =
            (share(sky, f32::is_nan), share(sky, |value| Hole::Textureless.is(value)));
        assert!(holes >= 0.95 && named > 0.8, "{name}: {holes}, {named}");
        let found = share(ground.slice(s![.., 8..]), |value| (value - 8.0).abs() <= 0.5);
        assert!(found > 0.99, "{name}: {found}");
    }
}

#[test]
fn a_small_object_in_a_clear_sky_is_kept() {
    let object = Region::new(100..114, 208..222);
    for (name, mut matcher) in presets(0..=63) {
        let map = matcher.compute(&sky_with(object)).unwrap();
        let found = share(map.values().slice(s![object.rows(), object.columns()]), |value| {
            (value - 8.0).abs() <= 0.5
        });
        assert!(found > 0.9 && map.density() < 0.01, "{name}: {found}");
    }
}

#[test]
fn a_scene_that_noise_has_nearly_drowned_is_not_taken_for_unrelated() {
    let frame = courtyard(0, 0.0, 25.0);
    for (name, mut matcher) in presets(0..=63) {
        assert!(matcher.compute(&frame.pair().unwrap()).unwrap().density() > 0.05, "{name}");
    }
}

#[test]
fn a_smooth_pair_that_is_mostly_masked_is_not_taken_for_unrelated() {
    let waves = RandomWaves { finest_wavelength: 20.0, noise: 2.0, ..RandomWaves::default() };
    let waves = waves.generate(SIZE, DisparityPlane::shift(8.5)).unwrap();
    let mask = Array2::from_shape_fn(SIZE.shape(), |(y, _)| y < SIZE.height / 5);
    let left = Image::new(&waves.left).unwrap().with_mask(mask).unwrap();
    let pair = StereoPair::new(left, &waves.right).unwrap();
    for (name, mut matcher) in presets(0..=63) {
        assert!(matcher.compute(&pair).unwrap().density() > 0.17, "{name}");
    }
}

#[test]
fn a_sparse_map_survives_only_if_its_matches_are_real() {
    let waves = RandomWaves::default().generate(SIZE, DisparityPlane::shift(8.0)).unwrap();
    let density = |disparity: f32, trusted_share: f32| {
        let patch = |(y, x)| if y < 40 && (100..140).contains(&x) { disparity } else { f32::NAN };
        let map = DisparityMap::from_values(Array2::from_shape_fn(SIZE.shape(), patch)).unwrap();
        let checked = refined(
            &TextureCheck { min_correlation: 0.0, trusted_share },
            &waves.pair().unwrap(),
            &map,
        );
        checked.density() / map.density()
    };
    assert_eq!(
        [density(8.0, 0.25), density(60.0, 0.25), density(60.0, 0.0).ceil()],
        [1.0, 0.0, 1.0]
    );
}
