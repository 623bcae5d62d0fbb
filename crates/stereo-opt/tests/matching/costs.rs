//! Costs of known values, and a way to run an optimiser alone.

use ndarray::{Array3, s};
use rand::RngExt;
use stereo_core::{DisparityMap, DisparityRange, Size, StereoPair, Workspace};
use stereo_cost::{CostRow, CostValue, CostVolume, MatchingCost, RowFiller, Search};
use stereo_opt::Optimizer;

use crate::random;

/// Costs indexed `[row, column, level]`, which leave tempting zeros in a row's padding.
pub(crate) struct Table<V> {
    costs: Array3<V>,
    max: V,
}

impl<V: CostValue> Table<V> {
    pub(crate) fn random(size: Size, levels: usize, max: u16, seed: u64) -> Self {
        let mut random = random(seed);
        let cost = || V::saturating_from(random.random_range(0..=max));
        let costs = Array3::from_shape_simple_fn((size.height, size.width, levels), cost);
        Self { costs, max: V::saturating_from(max) }
    }
}

impl<V: CostValue> MatchingCost for Table<V> {
    type Value = V;

    fn max_cost(&self) -> V {
        self.max
    }

    fn rows<'a>(&'a self, _: Search<'a>) -> RowFiller<'a, V> {
        Box::new(|y, row| {
            row.padded_mut().fill(V::default());
            for x in 0..row.width() {
                row.pixel_mut(x)
                    .copy_from_slice(self.costs.slice(s![y, x, ..]).to_slice().unwrap());
            }
        })
    }
}

/// A range about zero, so that as many levels as can be are in view.
pub(crate) fn centred(levels: usize) -> DisparityRange {
    let min = -(levels as i32) / 2;
    DisparityRange::new(min, min + levels as i32 - 1).unwrap()
}

/// Every cost that an optimiser is given, indexed `[row, column, level]`.
pub(crate) fn whole_volume(
    cost: &impl MatchingCost,
    pair: &StereoPair<'_>,
    range: DisparityRange,
) -> Array3<u64> {
    let (workspace, size) = (Workspace::default(), pair.size());
    let mut reader = CostVolume::new(cost, Search::new(pair, range, &workspace)).unwrap().reader();
    let mut row = CostRow::<u16>::default();
    Array3::from_shape_fn((size.height, size.width, range.levels()), |(y, x, level)| {
        if (x, level) == (0, 0) {
            reader.read(y, &mut row);
        }
        row.pixel(x)[level].into()
    })
}

pub(crate) fn optimized(
    optimizer: &impl Optimizer,
    cost: &impl MatchingCost,
    pair: &StereoPair<'_>,
    range: DisparityRange,
    workspace: &Workspace,
) -> DisparityMap {
    let mut map = DisparityMap::default();
    map.prepare(pair.size(), range).unwrap();
    let volume = CostVolume::new(cost, Search::new(pair, range, workspace)).unwrap();
    optimizer.optimize(&volume, &mut map).unwrap();
    map
}
