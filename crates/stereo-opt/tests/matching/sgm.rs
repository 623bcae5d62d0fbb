use std::ops::Range;
use std::sync::Mutex;

use ndarray::{Array3, s};
use proptest::prelude::*;
use stereo_core::{
    Channels, DisparityMap, DisparityRange, GREY_LEVEL, Size, StereoPair, View, Workspace,
};
use stereo_cost::{AbsoluteDifference, BoxWindow, MatchingCost};
use stereo_eval::{RandomDots, Relief};
use stereo_opt::{MatchError, Matcher, Paths, Penalty, Sgm, for_each_strip};

use crate::costs::{Table, centred, optimized, whole_volume};
use crate::images::{Levels, patchy_pair};
use crate::winners::{INTERPOLATIONS, assert_winners};
use crate::{boundary_levels, everywhere, seeded};

const PATHS: [Paths; 5] = [Paths::Three, Paths::Five, Paths::Four, Paths::Eight, Paths::Sixteen];

/// The `(dy, dx)` from a pixel's predecessor to the pixel, for each path.
fn directions(paths: Paths) -> Vec<(isize, isize)> {
    let keeps = |&(dy, dx): &(isize, isize)| match (dy.abs(), dx.abs()) {
        (0, 1) => true,
        _ if dy < 0 && matches!(paths, Paths::Three | Paths::Five) => false,
        (1, 0) => true,
        (1, 1) => !matches!(paths, Paths::Three | Paths::Four),
        (1, 2) | (2, 1) => paths == Paths::Sixteen,
        _ => false,
    };
    (-2..=2).flat_map(|dy| (-2..=2).map(move |dx| (dy, dx))).filter(keeps).collect()
}

fn strips(height: usize, max_rows: usize) -> Vec<Range<usize>> {
    let (mut map, strips) = (DisparityMap::default(), Mutex::new(Vec::new()));
    map.prepare(Size::new(1, height), DisparityRange::default()).unwrap();
    for_each_strip(&mut map, max_rows, 1, |strip| strips.lock().unwrap().push(strip.rows()));
    strips.into_inner().unwrap()
}

/// The paper's recurrence in 64 bits.
struct Plain {
    sgm: Sgm,
    costs: Array3<u64>,
    max_cost: u16,
    guide: Levels,
}

impl Plain {
    fn penalties(&self, step: u16) -> [u64; 2] {
        let [small, large] = [self.sgm.small_change, self.sgm.large_change].map(|penalty| {
            (penalty.weight * f32::from(self.max_cost) / (1.0 + f32::from(step) / penalty.edge))
                .round() as u64
        });
        [small, large.max(small)]
    }

    /// The costs along one direction, for paths that live in `rows` alone.
    fn path(&self, (dy, dx): (isize, isize), rows: Range<usize>) -> Array3<u64> {
        let (_, width, levels) = self.costs.dim();
        let mut path = self.costs.slice(s![rows.clone(), .., ..]).to_owned();
        let ordered = |len: usize, step: isize| {
            (0..len).map(move |at| if step < 0 { len - 1 - at } else { at })
        };
        let flat = path.as_slice_mut().unwrap();
        for (y, x) in ordered(rows.len(), dy).flat_map(|y| ordered(width, dx).map(move |x| (y, x)))
        {
            let from = (y.wrapping_add_signed(-dy), x.wrapping_add_signed(-dx));
            if from.0 >= rows.len() || from.1 >= width {
                continue;
            }
            let step = self.guide.difference((rows.start + y, x), (rows.start + from.0, from.1));
            let [small, large] = self.penalties((step / GREY_LEVEL as u16).min(254));
            let before = flat[(from.0 * width + from.1) * levels..][..levels].to_vec();
            let least = *before.iter().min().unwrap();
            for (level, cost) in flat[(y * width + x) * levels..][..levels].iter_mut().enumerate() {
                let near = before[level.saturating_sub(1)].min(before[(level + 1).min(levels - 1)]);
                *cost += before[level].min(near + small).min(least + large) - least;
            }
        }
        path
    }

    fn sums(&self) -> Array3<u64> {
        let (height, warm_up) = (self.costs.dim().0, self.sgm.warm_up_rows);
        let mut sums = Array3::zeros(self.costs.dim());
        let mut add = |direction, rows: Range<usize>, kept: Range<usize>| {
            let path = self.path(direction, rows.clone());
            let path = path.slice(s![kept.start - rows.start..kept.end - rows.start, .., ..]);
            sums.slice_mut(s![kept, .., ..]).zip_mut_with(&path, |sum, cost| *sum += cost);
        };
        for strip in strips(height, self.sgm.strip_rows) {
            for direction in directions(self.sgm.paths) {
                if direction.0 >= 0 {
                    add(direction, strip.start.saturating_sub(warm_up)..strip.end, strip.clone());
                    continue;
                }
                for first in strip.clone().step_by(self.sgm.block_rows) {
                    let end = first.saturating_add(self.sgm.block_rows).min(strip.end);
                    add(direction, first..end.saturating_add(warm_up).min(height), first..end);
                }
            }
        }
        sums
    }
}

/// Checks each of `variants`, which differ only in arithmetic and interpolation.
#[track_caller]
fn assert_plain(
    variants: &[Sgm],
    cost: &impl MatchingCost,
    pair: &StereoPair<'_>,
    range: DisparityRange,
) {
    let plain = Plain {
        sgm: variants[0],
        costs: whole_volume(cost, pair, range),
        max_cost: cost.max_cost().into(),
        guide: Levels::new(pair, View::Left, Channels::Colour),
    };
    // One workspace for all, so that each run finds another's buffers.
    let (sums, workspace) = (plain.sums(), Workspace::default());
    let run = |sgm| optimized(sgm, cost, pair, range, &workspace);
    for (map, sgm) in everywhere(|| Vec::from_iter(variants.iter().map(run))).iter().zip(variants) {
        let largest = sgm.paths.count() as u64 * u64::from(plain.max_cost) + plain.penalties(0)[1];
        let ceiling = if sgm.exact_sums || largest >= 255 { 65535 } else { 255 };
        assert_winners(map, &sums, ceiling, sgm.interpolation, &format!("{sgm:?}"));
    }
}

/// Byte and exact sums of small costs, or else exact sums of the largest costs that are allowed.
#[track_caller]
fn assert_plain_on_random_costs(sgm: Sgm, size: Size, levels: usize, seed: u64) {
    let (pair, range) = (patchy_pair(size, seed), centred(levels));
    let sgm = Sgm { interpolation: INTERPOLATIONS[seed as usize % 4], ..sgm };
    let (both, paths) = ([sgm, Sgm { exact_sums: true, ..sgm }], sgm.paths.count() as u16);
    let (small, large) = (254 / (paths + 4), 14_500 / paths);
    match seed / 4 % 4 {
        0 => assert_plain(&both, &Table::<u8>::random(size, levels, small, seed), &pair, range),
        1 => assert_plain(&both, &Table::<u16>::random(size, levels, small, seed), &pair, range),
        2 => assert_plain(&[sgm], &Table::<u8>::random(size, levels, 255, seed), &pair, range),
        _ => assert_plain(&[sgm], &Table::<u16>::random(size, levels, large, seed), &pair, range),
    }
}

fn whole_paths(paths: Paths) -> Sgm {
    Sgm { paths, strip_rows: usize::MAX, block_rows: usize::MAX, ..Sgm::default() }
}

#[test]
fn each_choice_of_paths_has_as_many_as_its_name_says() {
    assert_eq!(PATHS.map(Paths::count), [3, 5, 4, 8, 16]);
    assert_eq!(PATHS.map(|paths| directions(paths).len()), [3, 5, 4, 8, 16]);
}

#[test]
fn whole_paths_equal_the_plain_version_at_every_width() {
    for (width, levels) in (1..=70).zip(boundary_levels().into_iter().cycle()) {
        for (index, paths) in PATHS.into_iter().enumerate() {
            let (size, seed) = (Size::new(width, 1 + (width + index) % 6), width + 7 * index);
            assert_plain_on_random_costs(whole_paths(paths), size, levels, seed as u64);
        }
    }
}

#[test]
fn whole_paths_equal_the_plain_version_with_every_level_in_view() {
    for (index, levels) in boundary_levels().into_iter().chain([384, 448, 512, 513]).enumerate() {
        let size = Size::new(levels / 2 + 8, 3);
        for costs in [index % 2, 2 + index % 2] {
            let sgm = whole_paths(PATHS[(index + costs) % 5]);
            assert_plain_on_random_costs(sgm, size, levels, (4 * costs + index % 4) as u64);
        }
    }
}

#[test]
fn upward_paths_warm_up_fully_below_a_strip_that_is_one_block() {
    let sgm = Sgm { strip_rows: 19, warm_up_rows: 8, ..whole_paths(Paths::Four) };
    assert_plain_on_random_costs(sgm, Size::new(30, 20), 9, 12);
}

#[test]
fn byte_sums_that_all_saturate_leave_a_hole() {
    let (size, flat) = (Size::new(120, 60), Penalty { weight: 34.0, edge: f32::INFINITY });
    let sgm = Sgm { small_change: flat, large_change: flat, ..whole_paths(Paths::Sixteen) };
    let (pair, cost) = (patchy_pair(size, 0), Table::<u8>::random(size, 12, 5, 0));
    assert_plain(&[sgm], &cost, &pair, centred(12));
    assert!(optimized(&sgm, &cost, &pair, centred(12), &Workspace::default()).density() < 1.0);
}

#[test]
fn a_large_window_with_the_largest_penalty_is_exact_or_refused() {
    let dots = RandomDots::binary().generate(Size::new(60, 30), Relief::Shift(4)).unwrap();
    let (pair, range) = (dots.pair().unwrap(), centred(17));
    let difference = AbsoluteDifference { cap: 255, ..AbsoluteDifference::default() };
    let cost = difference.aggregated(BoxWindow::square(21));
    for paths in PATHS {
        let with_penalty = |penalty: u16| {
            let weight = f32::from(penalty) / f32::from(cost.max_cost());
            Sgm { large_change: Penalty { weight, edge: f32::INFINITY }, ..whole_paths(paths) }
        };
        let largest = 65534 / paths.count() as u16 - cost.max_cost();
        assert_plain(&[with_penalty(largest)], &cost, &pair, range);

        let unscaled = difference.aggregated(BoxWindow { bits: 16, ..cost.aggregator });
        let endless =
            Sgm { large_change: Penalty { weight: f32::MAX, edge: 1.0 }, ..whole_paths(paths) };
        for (cost, sgm) in
            [(cost, with_penalty(largest + 1)), (cost, endless), (unscaled, whole_paths(paths))]
        {
            assert!(matches!(Matcher::new(cost, sgm, range), Err(MatchError::SumOverflow { .. })));
        }
    }
}

fn rows(least: usize) -> impl Strategy<Value = usize> {
    prop_oneof![5 => least..20, 1 => Just(usize::MAX)]
}

fn penalty(most: f32) -> impl Strategy<Value = Penalty> {
    let edge = prop_oneof![0.1..60.0_f32, Just(f32::INFINITY)];
    (0.0..most, edge).prop_map(|(weight, edge)| Penalty { weight, edge })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn strips_and_blocks_equal_the_plain_version(
        (width, height, levels) in (1..40_usize, 1..40_usize, 1..20_usize),
        (strip_rows, block_rows, warm_up_rows) in (rows(1), rows(1), rows(0)),
        (small_change, large_change) in (penalty(2.0), penalty(3.5)),
        paths in prop::sample::select(&PATHS[..]),
        seed in 0..1000_u64,
    ) {
        let sgm = Sgm { paths, small_change, large_change, strip_rows, block_rows, warm_up_rows, ..Sgm::default() };
        assert_plain_on_random_costs(sgm, Size::new(width, height), levels, seed);
    }

    #[test]
    fn strips_cover_each_row_once_and_keep_to_their_limit(height in 1..500_usize, max_rows in rows(1)) {
        let strips = strips(height, max_rows);
        prop_assert!(strips.iter().all(|strip| (1..=max_rows).contains(&strip.len())));
        prop_assert!(strips.into_iter().flatten().eq(0..height));
    }
}
