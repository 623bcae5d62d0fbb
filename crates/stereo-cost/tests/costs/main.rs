//! Checks each cost against its plain definition, through the crate's public interface.

mod aggregation;
mod options;
mod pixel_costs;
mod plain;
mod rows;

use ndarray::{Array2, Array3, ArrayView1, Axis, s};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stereo_core::simd::InstructionSet;
use stereo_core::{DisparityRange, Image, Size, StereoPair, Workspace};
use stereo_cost::{CensusWindow, CostRow, CostValue, CostVolume, MatchingCost, Search};

use crate::plain::Volume;

const WINDOWS: [CensusWindow; 4] = [
    CensusWindow::Star7x7,
    CensusWindow::Full5x5,
    CensusWindow::Full9x7,
    CensusWindow::CentreSymmetric9x7,
];

/// Quick, repeatable property tests.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn range(min: i32, max: i32) -> DisparityRange {
    DisparityRange::new(min, max).unwrap()
}

/// Repeatable noise, indexed `[row, column, channel]`.
fn noise(size: Size, channels: usize, seed: u64) -> Array3<u8> {
    let mut state = seed;
    Array3::from_shape_simple_fn((size.height, size.width, channels), || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 56) as u8
    })
}

/// Unrelated images that mix strong and faint texture, so that caps are both hit and missed and
/// neighbours are often equal.
fn noise_pair(size: Size, channels: usize) -> StereoPair<'static> {
    let [left, right] = [1, 2].map(|seed| {
        noise(size, channels, seed)
            .mapv(|value| if value % 5 == 0 { value } else { 100 + value % 7 })
    });
    StereoPair::new(left, right).unwrap()
}

/// A small pair, perhaps with masks and NaN, and a range that may lie beyond its width.
fn any_search() -> impl Strategy<Value = (StereoPair<'static>, DisparityRange)> {
    let pair =
        (1..=70_usize, 1..=9_usize, any::<[bool; 3]>()).prop_map(|(width, height, flags)| {
            let (size, [colour, left_gaps, right_gaps]) = (Size::new(width, height), flags);
            let pair = noise_pair(size, if colour { 3 } else { 1 });
            let gaps = |seed| noise(size, 1, seed).remove_axis(Axis(2)).mapv(|value| value < 8);
            let mut left = pair.left().clone();
            if left_gaps {
                left = left.with_mask(!gaps(3)).unwrap();
            }
            let mut right = pair.right().clone();
            if right_gaps {
                let holes: Array2<f32> = gaps(4).mapv(|gap| if gap { f32::NAN } else { 0.0 });
                let samples = noise(size, if colour { 3 } else { 1 }, 2).mapv(f32::from);
                right = Image::new(samples + holes.insert_axis(Axis(2))).unwrap();
            }
            StereoPair::new(left, right).unwrap()
        });
    let levels = prop_oneof![1..=40, 1..=330];
    let range = (levels, -20..90).prop_map(|(levels, percent_negative): (i32, i32)| {
        let min = -levels * percent_negative / 100;
        range(min, min + levels - 1)
    });
    (pair, range)
}

/// Reads these rows as `V`, into a row whose old contents are as harmful as can be.
fn read<V: CostValue>(
    cost: &impl MatchingCost,
    search: Search,
    rows: impl IntoIterator<Item = usize>,
) -> Volume {
    let Size { width, height } = search.pair.size();
    let mut costs = Volume::zeros((height, width, search.range.levels()));
    let (mut reader, mut row) =
        (CostVolume::new(cost, search).unwrap().reader(), CostRow::default());
    for y in rows {
        row.padded_mut().fill(<V as CostValue>::MAX);
        reader.read::<V>(y, &mut row);
        for x in 0..width {
            let widen = |to: &mut u64, &from: &V| *to = u64::from(Into::<u16>::into(from));
            costs.slice_mut(s![y, x, ..]).zip_mut_with(&ArrayView1::from(row.pixel(x)), widen);
        }
    }
    costs
}

fn volume(cost: &impl MatchingCost, pair: &StereoPair, range: DisparityRange) -> Volume {
    read::<u16>(cost, Search::new(pair, range, &Workspace::default()), 0..pair.size().height)
}

/// Checks `cost` at every instruction set: as `u16` from the top, and as `u8` out of order.
#[track_caller]
fn assert_costs(
    cost: &(impl MatchingCost + std::fmt::Debug),
    pair: &StereoPair,
    range: DisparityRange,
    expected: &Volume,
) {
    let max_cost: u16 = cost.max_cost().into();
    assert!(expected.iter().all(|&cost| cost <= max_cost.into()), "{cost:?} exceeds its maximum");
    let (workspace, height) = (Workspace::default(), pair.size().height);
    let search = Search::new(pair, range, &workspace);
    let shuffled = || (height / 2..height).chain([height - 1]).chain((0..height / 2).rev());
    for set in InstructionSet::available() {
        let both = || (read::<u16>(cost, search, 0..height), read::<u8>(cost, search, shuffled()));
        let (words, bytes) = set.run(both).unwrap();
        for (found, limit) in [(words, u64::MAX), (bytes, 255)] {
            let wrong = found.iter().zip(expected).position(|(&a, &b)| a != b.min(limit));
            assert_eq!(wrong, None, "{cost:?}, {} x {range}, {set}, up to {limit}", pair.size());
        }
    }
}
