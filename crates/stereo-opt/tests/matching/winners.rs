use ndarray::{Array3, s};
use stereo_core::{DisparityMap, Hole, Size, Workspace};
use stereo_cost::{CostRow, CostValue, CostVolume, Search};
use stereo_opt::{Interpolation, MatchError, Optimizer, Sgm, WinnerTakeAll, Winners};

use crate::costs::{Table, centred, optimized, whole_volume};
use crate::images::patchy_pair;
use crate::{boundary_levels, everywhere};

pub(crate) const INTERPOLATIONS: [Interpolation; 4] = [
    Interpolation::None,
    Interpolation::Equiangular,
    Interpolation::Parabola,
    Interpolation::Cubic,
];

/// The level, with its fraction, and the confidence. Costs stop at `ceiling`.
fn brute_force(costs: &[u64], ceiling: u64, interpolation: Interpolation) -> Option<(f64, f64)> {
    let cost = |level: usize| costs[level].min(ceiling) as f64;
    let level = (0..costs.len()).min_by_key(|&level| costs[level]).unwrap();
    let others = (0..costs.len()).filter(|other| other.abs_diff(level) > 1);
    let (best, rival) = (cost(level), others.map(cost).fold(ceiling as f64, f64::min));
    let mut fraction = 0.0;
    if level > 0 && level + 1 < costs.len() {
        let (down, up) = (cost(level - 1) - best, cost(level + 1) - best);
        fraction = match interpolation {
            Interpolation::None => 0.0,
            Interpolation::Equiangular => (down - up) / (2.0 * down.max(up)),
            Interpolation::Parabola => (down - up) / (2.0 * (down + up)),
            Interpolation::Cubic => (down.powi(3) - up.powi(3)) / (2.0 * down.max(up).powi(3)),
        };
    }
    let confidence = if rival > 0.0 { 1.0 - best / rival } else { 0.0 };
    (costs[level] < ceiling).then_some((level as f64 + fraction, confidence))
}

#[track_caller]
pub(crate) fn assert_winners(
    map: &DisparityMap,
    costs: &Array3<u64>,
    ceiling: u64,
    interpolation: Interpolation,
    case: &str,
) {
    for ((y, x), &value) in map.values().indexed_iter() {
        let expected =
            brute_force(costs.slice(s![y, x, ..]).to_slice().unwrap(), ceiling, interpolation);
        let actual = (f64::from(value) - f64::from(map.range().min()), map.confidences()[(y, x)]);
        let agrees = expected.map_or(Hole::Mismatched.is(value), |(level, confidence)| {
            (actual.0 - level).abs() < 1e-4
                && (f64::from(actual.1) - 255.0 * confidence).abs() < 0.501
        });
        assert!(
            agrees,
            "{case}, {} x {}: {actual:?}, not {expected:?}, at {y}, {x}",
            map.size(),
            map.range()
        );
    }
}

fn winner_take_all_equals_brute_force<V: CostValue>(max_cost: u16, ceiling: u64) {
    for (index, levels) in boundary_levels().into_iter().chain([520]).enumerate() {
        let (size, range) = (Size::new(levels + 3, 2), centred(levels));
        let (pair, cost) =
            (patchy_pair(size, 0), Table::<V>::random(size, levels, max_cost, index as u64));
        let (volume, workspace) = (whole_volume(&cost, &pair, range), Workspace::default());
        let run = |interpolation| {
            optimized(&WinnerTakeAll { interpolation }, &cost, &pair, range, &workspace)
        };
        for (map, interpolation) in
            everywhere(|| INTERPOLATIONS.map(run)).iter().zip(INTERPOLATIONS)
        {
            assert_winners(map, &volume, ceiling, interpolation, &format!("{interpolation:?}"));
        }
    }
}

#[test]
fn winner_take_all_equals_brute_force_on_bytes() {
    winner_take_all_equals_brute_force::<u8>(254, 255);
}

#[test]
fn winner_take_all_equals_brute_force_on_bytes_that_reach_255() {
    winner_take_all_equals_brute_force::<u8>(255, 65535);
}

#[test]
fn winner_take_all_equals_brute_force_on_words() {
    winner_take_all_equals_brute_force::<u16>(65535, 65535);
}

#[test]
fn winner_take_all_takes_the_first_of_many_ties() {
    winner_take_all_equals_brute_force::<u16>(6, 255);
}

#[test]
fn one_selector_serves_rows_of_any_shape_and_makes_holes_of_saturated_pixels() {
    // Every fourth pixel is saturated, and of the rest each has its own winner.
    let volume = |width, levels| {
        Array3::from_shape_fn((1, width, levels), |(_, x, level)| match x % 4 {
            0 => 255,
            _ => (200 + (3 * level).abs_diff(13 * x % (3 * levels)) as u64 * 7).min(255),
        })
    };
    let volumes = Vec::from_iter(
        (1..=70).rev().zip(boundary_levels().into_iter().cycle()).map(|(w, l)| volume(w, l)),
    );
    for interpolation in INTERPOLATIONS {
        let maps = everywhere(|| {
            let (mut winners, mut row) = (Winners::<u8>::new(interpolation), CostRow::default());
            Vec::from_iter(volumes.iter().map(|costs| {
                let ((_, width, levels), mut map) = (costs.dim(), DisparityMap::default());
                map.prepare(Size::new(width, 1), centred(levels)).unwrap();
                row.reshape(width, map.range());
                for ((_, x, level), &cost) in costs.indexed_iter() {
                    row.pixel_mut(x)[level] = cost as u8;
                }
                let (values, confidences) = map.slices_mut();
                winners.select(&mut row, values, confidences);
                map
            }))
        });
        for (map, costs) in maps.iter().zip(&volumes) {
            assert_winners(map, costs, 255, interpolation, &format!("{interpolation:?}"));
        }
    }
}

#[test]
fn a_row_that_was_never_read_selects_nothing() {
    let (mut values, mut confidences) = ([7.0], [7]);
    Winners::<u16>::default().select(&mut CostRow::default(), &mut values, &mut confidences);
    assert_eq!((values, confidences), ([7.0], [7]));
}

#[test]
fn optimisers_refuse_a_map_of_another_size() {
    let (size, workspace) = (Size::new(8, 4), Workspace::default());
    let (pair, cost) = (patchy_pair(size, 0), Table::<u8>::random(size, 3, 20, 0));
    let volume = CostVolume::new(&cost, Search::new(&pair, centred(3), &workspace)).unwrap();
    for optimizer in [&WinnerTakeAll::default() as &dyn Optimizer, &Sgm::default()] {
        let mut map = DisparityMap::default();
        map.prepare(Size::new(8, 5), centred(3)).unwrap();
        assert!(matches!(optimizer.optimize(&volume, &mut map), Err(MatchError::Core(_))));
    }
}
