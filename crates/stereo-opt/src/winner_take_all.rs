//! Each pixel takes its own cheapest level.

use stereo_core::{DisparityMap, DisparityRange, Memory, Size};
use stereo_cost::{CostRow, CostValue, CostVolume};

use crate::{Interpolation, MatchError, Optimizer, Winners, for_each_strip};

/// Enough rows that starting an aggregated cost's window is a small share of a strip.
const STRIP_ROWS: usize = 96;

/// The local optimiser: no smoothness, so use it with an aggregated cost.
///
/// See Scharstein and Szeliski, "A Taxonomy and Evaluation of Dense Two-Frame Stereo
/// Correspondence Algorithms", IJCV 2002. Each thread holds one row of costs.
///
/// ```
/// use stereo_cost::{AbsoluteDifference, BoxWindow, MatchingCost};
/// use stereo_opt::{Matcher, WinnerTakeAll};
///
/// let cost = AbsoluteDifference::default().aggregated(BoxWindow::square(9));
/// let block_matcher = Matcher::new(cost, WinnerTakeAll::default(), 0..=63)?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct WinnerTakeAll {
    /// How fractions of a pixel are found.
    pub interpolation: Interpolation,
}

impl WinnerTakeAll {
    fn run<V: CostValue>(self, costs: &CostVolume<'_>, map: &mut DisparityMap) {
        for_each_strip(map, STRIP_ROWS, costs.search().threads, |mut strip| {
            let mut reader = costs.reader();
            let mut row = costs.search().workspace.lend::<CostRow<V>>();
            let mut winners = Winners::new(self.interpolation);
            for (y, values, confidences) in strip.rows_mut() {
                reader.read(y, &mut row);
                winners.select(&mut row, values, confidences);
            }
        });
    }
}

impl Optimizer for WinnerTakeAll {
    fn optimize(&self, costs: &CostVolume<'_>, map: &mut DisparityMap) -> Result<(), MatchError> {
        costs.size().require("map", map.size())?;
        if costs.max_cost() < u8::MAX.into() {
            self.run::<u8>(costs, map);
        } else {
            self.run::<u16>(costs, map);
        }
        Ok(())
    }

    fn memory(&self, size: Size, range: DisparityRange, _: u16) -> Memory {
        Memory::per_thread(
            CostRow::<u16>::bytes(size.width, range) + Winners::<u16>::bytes(size.width),
        )
    }
}
