//! The parts of a matcher, and the order in which they run.

use stereo_core::{DisparityMap, DisparityRange, Hole, Memory, Size, StereoPair, Workspace};
use stereo_cost::{CostError, CostRow, CostVolume, MatchingCost, Search};

use crate::refine::visibility::{remove_invisible, remove_moved_onto_masks};
use crate::{MatchError, Optimizer, Refinement};

pub(super) struct Pipeline {
    cost: Box<dyn AnyCost>,
    max_cost: u16,
    optimizer: Box<dyn Optimizer>,
    pub(super) steps: Vec<Box<dyn Refinement>>,
}

impl Pipeline {
    pub(super) fn new(
        cost: impl MatchingCost + 'static,
        optimizer: impl Optimizer + 'static,
    ) -> Result<Self, MatchError> {
        cost.check()?;
        let max_cost = cost.max_cost().into();
        optimizer.check(max_cost)?;
        Ok(Self {
            cost: Box::new(cost),
            max_cost,
            optimizer: Box::new(optimizer),
            steps: Vec::new(),
        })
    }

    pub(super) fn run(
        &self,
        pair: &StereoPair<'_>,
        range: DisparityRange,
        workspace: &Workspace,
        threads: usize,
        map: &mut DisparityMap,
    ) -> Result<(), MatchError> {
        map.prepare(pair.size(), range)?;
        let overlap = range.within_width(pair.size().width);
        let mut search = Search::new(pair, overlap.unwrap_or(range), workspace);
        search.threads = threads;

        if overlap.is_some() {
            self.optimizer.optimize(&self.cost.volume(search)?, map)?;
        } else {
            map.slices_mut().0.fill(Hole::OutOfView.marker());
        }
        remove_invisible(search, map);
        self.steps.iter().for_each(|step| step.refine(search, map));
        remove_moved_onto_masks(search, map);
        Ok(())
    }

    /// The needs are added, as each part's buffers stay in the workspace for the next call.
    pub(super) fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        let range = range.within_width(size.width).unwrap_or_default();
        let steps: Memory = self.steps.iter().map(|step| step.memory(size)).sum();
        // The rows of flags and columns that masks need, and every part's small change.
        let sundries = Memory::per_thread(8 * size.width + (16 << 10));
        self.cost.memory_with_row(size, range)
            + self.optimizer.memory(size, range, self.max_cost)
            + steps
            + sundries
    }
}

/// A [`MatchingCost`] of either value type.
trait AnyCost: Send + Sync {
    fn volume<'a>(&'a self, search: Search<'a>) -> Result<CostVolume<'a>, CostError>;

    /// With the row that a reader keeps if the optimiser wants the other value type.
    fn memory_with_row(&self, size: Size, range: DisparityRange) -> Memory;
}

impl<C: MatchingCost> AnyCost for C {
    fn volume<'a>(&'a self, search: Search<'a>) -> Result<CostVolume<'a>, CostError> {
        CostVolume::new(self, search)
    }

    fn memory_with_row(&self, size: Size, range: DisparityRange) -> Memory {
        self.memory(size, range) + Memory::per_thread(CostRow::<C::Value>::bytes(size.width, range))
    }
}
