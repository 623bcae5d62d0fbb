//! Maps to refine, and ways to compare them.

use std::fmt::Debug;

use ndarray::Array2;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use stereo_core::{DisparityMap, Hole, Size, StereoPair};
use stereo_opt::Refinement;

use crate::{everywhere, random};

const HOLES: [Hole; 6] = [
    Hole::Unknown,
    Hole::Masked,
    Hole::OutOfView,
    Hole::Occluded,
    Hole::Mismatched,
    Hole::Textureless,
];

/// Tiny sizes, and sizes of several vectors and strips.
pub(crate) fn sizes() -> impl Strategy<Value = Size> {
    let side = |most: usize| prop_oneof![1 => 1..5_usize, 3 => 1..most, 1 => 63..66_usize];
    (side(140), side(100)).prop_map(|(width, height)| Size::new(width, height))
}

/// Ragged patches of disparities in eighths of a pixel, and of every kind of hole.
pub(crate) fn patchy_map(size: Size, seed: u64) -> DisparityMap {
    let (mut random, mut values) = (random(seed), Array2::zeros(size.shape()));
    let novelty = [0.02, 0.1, 0.4][seed as usize % 3];
    for (y, x) in ndarray::indices(size.shape()) {
        let neighbour =
            if random.random() { (y.wrapping_sub(1), x) } else { (y, x.wrapping_sub(1)) };
        values[(y, x)] = match values.get(neighbour) {
            Some(value) if !random.random_bool(novelty) => *value,
            _ if random.random_bool(0.2) => HOLES.choose(&mut random).unwrap().marker(),
            _ => random.random_range(-24..72_i16) as f32 / 8.0,
        };
    }
    let mut map = DisparityMap::from_values(values).unwrap();
    map.planes_mut().1.map_inplace(|confidence| *confidence = 51 * random.random_range(0..=5));
    map
}

/// The pixel at this offset. The edges repeat.
pub(crate) fn moved(size: Size, (y, x): (usize, usize), dy: isize, dx: isize) -> (usize, usize) {
    (
        y.saturating_add_signed(dy).min(size.height - 1),
        x.saturating_add_signed(dx).min(size.width - 1),
    )
}

/// The column of the right image that a left pixel points at, if it is in view.
pub(crate) fn partner(map: &DisparityMap, (y, x): (usize, usize)) -> Option<usize> {
    let column = x as f32 - map.get(y, x)?.round_ties_even();
    (0.0..map.size().width as f32).contains(&column).then_some(column as usize)
}

/// `map` with each disparity replaced.
pub(crate) fn with_values(
    map: &DisparityMap,
    mut value: impl FnMut((usize, usize), f32) -> f32,
) -> DisparityMap {
    let mut map = map.clone();
    map.planes_mut().0.indexed_iter_mut().for_each(|(at, old)| *old = value(at, *old));
    map
}

#[track_caller]
pub(crate) fn refined(
    step: &dyn Refinement,
    pair: &StereoPair<'_>,
    map: &DisparityMap,
) -> DisparityMap {
    everywhere(|| {
        let mut map = map.clone();
        step.apply(pair, &mut map).unwrap();
        map
    })
}

/// Holes must have the same cause, and disparities the same confidence.
#[track_caller]
pub(crate) fn assert_close(
    actual: &DisparityMap,
    expected: &DisparityMap,
    tolerance: f32,
    case: impl Debug,
) {
    assert_eq!(
        (actual.size(), actual.range(), actual.view()),
        (expected.size(), expected.range(), expected.view())
    );
    for (y, x) in ndarray::indices(actual.size().shape()) {
        let [a, b] =
            [actual, expected].map(|map| (map.get(y, x), map.hole(y, x), map.confidence(y, x)));
        let near = a.0.zip(b.0).is_none_or(|(a, b)| (a - b).abs() <= tolerance);
        assert!(near && (a.1, a.2) == (b.1, b.2), "{case:?}: {a:?}, not {b:?}, at {y}, {x}");
    }
}
