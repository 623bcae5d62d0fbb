//! The order in which a strip's rows are read and swept.

use stereo_core::{Channels, DisparityRange, PixelRows, Reach, Size, View};
use stereo_cost::{CostRow, CostValue, CostVolume};

use super::Sgm;
use super::path::Path;
use super::sweep::{ADD_TO_SUMS, DISCARD, START_SUMS, Sweeper};
use crate::strips::divide;
use crate::{Strip, Winners};

/// What a thread keeps from one strip to the next.
#[derive(Default)]
struct Buffers<V> {
    /// With one sweep, a row each. With two, every row that the upward sweep will visit.
    costs: Vec<CostRow<V>>,
    sums: Vec<CostRow<V>>,
    paths: Vec<Path<V>>,
}

pub(super) fn match_strip<V: CostValue>(sgm: &Sgm, volume: &CostVolume<'_>, mut strip: Strip<'_>) {
    let (rows, two_sweeps) = (strip.rows(), sgm.paths.has_upward_sweep());
    let top = rows.start.saturating_sub(sgm.warm_up_rows);
    let bottom = match two_sweeps {
        true => rows.end.saturating_add(sgm.warm_up_rows).min(volume.size().height),
        false => rows.end,
    };
    let slot = |y: usize| if two_sweeps { y.saturating_sub(rows.start) } else { 0 };

    let mut buffers = volume.search().workspace.lend::<Buffers<V>>();
    let Buffers { costs, sums, paths } = &mut *buffers;
    grow(costs, slot(bottom - 1) + 1);
    grow(sums, slot(rows.end - 1) + 1);
    let directions = sgm.paths.downward();
    paths.resize_with(directions.len(), Path::default);

    let guide = volume.search().pair.rows(View::Left, Channels::Colour, guide_reach(sgm));
    let mut sweeper = Sweeper::new(guide, |step| sgm.penalties(step, volume.max_cost()));
    let mut winners = Winners::new(sgm.interpolation);
    let mut finish = |y, sums: &CostRow<V>| {
        let (values, confidences) = strip.row_mut(y);
        winners.select(sums, values, confidences);
    };
    let mut reader = volume.reader();

    for y in top..bottom {
        let costs = &mut costs[slot(y)];
        reader.read(y, costs);
        if y == top {
            paths
                .iter_mut()
                .zip(directions)
                .for_each(|(path, &direction)| path.restart(direction, costs));
        }
        if y < rows.start {
            sweeper.across::<DISCARD>(y, costs, paths, &mut []);
        } else if y < rows.end {
            let sums = &mut sums[slot(y)];
            sums.reshape(costs.width(), costs.range());
            sweeper.across::<START_SUMS>(y, costs, &mut paths[..1], sums.padded_mut());
            sweeper.across::<ADD_TO_SUMS>(y, costs, &mut paths[1..], sums.padded_mut());
            sweeper.along(y, costs, sums.padded_mut());
            if !two_sweeps {
                finish(y, sums);
            }
        }
    }

    if two_sweeps {
        paths
            .iter_mut()
            .zip(directions)
            .for_each(|(path, &(dy, dx))| path.restart((-dy, -dx), &costs[0]));
        for y in (rows.end..bottom).rev() {
            sweeper.across::<DISCARD>(y, &costs[slot(y)], paths, &mut []);
        }
        for y in rows.clone().rev() {
            sweeper.across::<ADD_TO_SUMS>(y, &costs[slot(y)], paths, sums[slot(y)].padded_mut());
            finish(y, &sums[slot(y)]);
        }
    }
}

/// The most memory that [`match_strip`] holds.
pub(super) fn bytes<V: CostValue>(sgm: &Sgm, size: Size, range: DisparityRange) -> usize {
    let kept_rows = match sgm.paths.has_upward_sweep() {
        true => divide(size.height, sgm.strip_rows).map(|rows| rows.len()).max().unwrap_or(0),
        false => 1,
    };
    let warm_up_rows = if sgm.paths.has_upward_sweep() {
        sgm.warm_up_rows.min(size.height - kept_rows)
    } else {
        0
    };
    let path_rows: usize = sgm.paths.downward().iter().map(|(dy, _)| dy.unsigned_abs()).sum();
    let cost_rows = 2 * kept_rows + warm_up_rows + path_rows;
    let steps_and_minima = (3 * path_rows + 1) * size.width;
    cost_rows.saturating_mul(CostRow::<V>::bytes(size.width, range)).saturating_add(
        steps_and_minima
            + PixelRows::bytes(size, guide_reach(sgm))
            + Winners::<V>::bytes(size.width, range.levels()),
    )
}

fn guide_reach(sgm: &Sgm) -> Reach {
    let longest =
        sgm.paths.downward().iter().fold(1, |longest, (dy, _)| dy.unsigned_abs().max(longest));
    Reach::new(longest, longest)
}

fn grow<T: Default>(items: &mut Vec<T>, len: usize) {
    items.resize_with(len.max(items.len()), T::default);
}
