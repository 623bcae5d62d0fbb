//! Pooling a cost over a neighbourhood.

use stereo_core::{DisparityRange, Memory, Size};

use crate::{CostError, CostRow, CostVolume, MatchingCost, RowFiller, Search};

/// A way to pool each level's costs over a pixel's neighbourhood.
/// Apply one with [`MatchingCost::aggregated`].
pub trait Aggregator: Send + Sync {
    /// The largest pooled cost, if no input is above `max_input`.
    fn max_cost(&self, max_input: u16) -> u16;

    /// As [`MatchingCost::rows`], reading its input from `costs`.
    fn rows<'a>(&'a self, costs: CostVolume<'a>) -> RowFiller<'a, u16>;

    /// As [`MatchingCost::check`].
    ///
    /// # Errors
    /// If an option is outside what its documentation allows.
    fn check(&self) -> Result<(), CostError> {
        Ok(())
    }

    /// The memory that [`Self::rows`] holds, not counting the input cost's.
    fn memory(&self, size: Size, range: DisparityRange) -> Memory;
}

/// A cost pooled by an [`Aggregator`], which is a cost again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Aggregated<C, A> {
    /// The cost of single pixels.
    pub cost: C,
    /// How it is pooled.
    pub aggregator: A,
}

impl<C: MatchingCost, A: Aggregator> MatchingCost for Aggregated<C, A> {
    type Value = u16;

    fn max_cost(&self) -> u16 {
        self.aggregator.max_cost(self.cost.max_cost().into())
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u16> {
        self.aggregator.rows(CostVolume::of_checked(&self.cost, search))
    }

    fn check(&self) -> Result<(), CostError> {
        self.cost.check()?;
        self.aggregator.check()
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        let input_row = Memory::per_thread(CostRow::<C::Value>::bytes(size.width, range));
        self.cost.memory(size, range) + input_row + self.aggregator.memory(size, range)
    }
}
