//! The order in which a strip's rows are read and swept.

use stereo_core::{Channels, DisparityRange, PixelRows, Reach, Size, View};
use stereo_cost::{CostRow, CostValue, CostVolume};

use super::Sgm;
use super::path::{Direction, Path};
use super::sweep::{Sums, Sweeper};
use crate::{Strip, Winners};

/// What a thread keeps from one strip to the next.
#[derive(Default)]
struct Buffers<V> {
    /// A ring of the block's rows and of those below it that the upward paths start in.
    costs: Vec<CostRow<V>>,
    /// The block's rows.
    sums: Vec<CostRow<V>>,
    downward: Vec<Path<V>>,
    upward: Vec<Path<V>>,
}

/// The rows in a block, how many more the upward sweep reads, and how many are held at once. With
/// no upward sweep, each row is finished as soon as it is read.
fn block_lookahead_and_ring(sgm: &Sgm, size: Size) -> (usize, usize, usize) {
    if !sgm.paths.has_upward_sweep() {
        return (1, 0, 1);
    }
    let block = sgm.block_rows.min(sgm.strip_rows).min(size.height);
    let lookahead = sgm.warm_up_rows.min(size.height);
    (block, lookahead, (block + lookahead).min(size.height))
}

pub(super) fn match_strip<V: CostValue>(sgm: &Sgm, volume: &CostVolume<'_>, mut strip: Strip<'_>) {
    let (rows, size, directions) = (strip.rows(), volume.size(), sgm.paths.downward());
    let (block_rows, lookahead, ring) = block_lookahead_and_ring(sgm, size);

    let mut buffers = volume.search().workspace.lend::<Buffers<V>>();
    let Buffers { costs, sums, downward, upward } = &mut *buffers;
    costs.resize_with(ring, CostRow::default);
    sums.resize_with(block_rows, CostRow::default);
    sums.iter_mut().for_each(|sums| sums.reshape(size.width, volume.range()));
    restart(downward, directions.iter().copied(), &sums[0]);

    let mut guide = volume.search().pair.rows(View::Left, Channels::Colour, guide_reach(sgm));
    guide.keep(ring - 1);
    let mut sweeper = Sweeper::new(guide, sgm, volume.max_cost());
    let (mut reader, mut winners) = (volume.reader(), Winners::new(sgm.interpolation));

    for y in rows.start.saturating_sub(sgm.warm_up_rows)..rows.start {
        reader.read(y, &mut costs[0]);
        sweeper.across(y, &costs[0], downward, Sums::None);
    }
    let mut rows_read = rows.start;
    for first in rows.clone().step_by(block_rows) {
        let block = first..(first + block_rows).min(rows.end);
        let bottom = (block.end + lookahead).min(size.height);
        for y in std::mem::replace(&mut rows_read, bottom)..bottom {
            reader.read(y, &mut costs[y % ring]);
        }
        if sgm.paths.has_upward_sweep() {
            restart(upward, directions.iter().map(|&(dy, dx)| (-dy, -dx)), &sums[0]);
            for y in (first..bottom).rev() {
                let sums =
                    if y < block.end { Sums::Start(&mut sums[y - first]) } else { Sums::None };
                sweeper.across(y, &costs[y % ring], upward, sums);
            }
        }
        for (y, sums) in block.zip(&mut *sums) {
            let target =
                if sgm.paths.has_upward_sweep() { Sums::Add(sums) } else { Sums::Start(sums) };
            sweeper.across(y, &costs[y % ring], downward, target);
            sweeper.along(y, &costs[y % ring], sums);
            let (values, confidences) = strip.row_mut(y);
            winners.select(sums, values, confidences);
        }
    }
}

fn restart<V: CostValue>(
    paths: &mut Vec<Path<V>>,
    directions: impl ExactSizeIterator<Item = Direction>,
    like: &CostRow<V>,
) {
    paths.resize_with(directions.len(), Path::default);
    paths.iter_mut().zip(directions).for_each(|(path, direction)| path.restart(direction, like));
}

/// The most memory that [`match_strip`] holds.
pub(super) fn bytes<V: CostValue>(sgm: &Sgm, size: Size, range: DisparityRange) -> usize {
    let (block_rows, _, ring) = block_lookahead_and_ring(sgm, size);
    let path_rows = sgm.paths.downward().iter().map(|(dy, _)| dy.unsigned_abs()).sum::<usize>()
        * (1 + usize::from(sgm.paths.has_upward_sweep()));
    let guide = Reach { rows: guide_reach(sgm).rows + ring / 2, ..guide_reach(sgm) };
    let steps_and_minima = (3 * path_rows + 1) * size.padded_width();
    let small = steps_and_minima + PixelRows::bytes(size, guide) + Winners::<V>::bytes(size.width);
    (ring + block_rows + path_rows)
        .saturating_mul(CostRow::<V>::bytes(size.width, range) + size_of::<CostRow<V>>())
        .saturating_add(small)
}

fn guide_reach(sgm: &Sgm) -> Reach {
    let longest =
        sgm.paths.downward().iter().fold(1, |longest, (dy, _)| dy.unsigned_abs().max(longest));
    Reach::new(longest, longest)
}
