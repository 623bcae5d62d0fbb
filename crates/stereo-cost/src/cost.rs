//! The trait that every matching cost implements.

use stereo_core::{DisparityRange, Memory, Size, StereoPair, Workspace};

use crate::{Aggregated, Aggregator, CostError, CostRow, CostValue};

/// One matching job: the images, the disparities to try, and what may be used for it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// The images.
    pub pair: &'a StereoPair<'a>,
    /// The disparities to try.
    pub range: DisparityRange,
    /// Where to borrow large buffers, so that they last from one call to the next.
    pub workspace: &'a Workspace,
    /// The most threads that may hold buffers at once. It must not affect any result.
    pub threads: usize,
}

impl<'a> Search<'a> {
    /// A search that may use every thread of the current rayon pool.
    pub fn new(pair: &'a StereoPair<'_>, range: DisparityRange, workspace: &'a Workspace) -> Self {
        Self { pair, range, workspace, threads: rayon::current_num_threads() }
    }
}

/// Given a row's index, writes that row's costs. See [`MatchingCost::rows`].
pub type RowFiller<'a, V> = Box<dyn FnMut(usize, &mut CostRow<V>) + 'a>;

/// A measure of how unlike two pixels are.
///
/// The unit of work is a whole row, so the dynamic call costs nothing measurable and a cost of
/// your own runs as fast as the built-in ones.
///
/// ```
/// use stereo_core::{Channels, Reach, View};
/// use stereo_cost::{MatchingCost, RowFiller, Search};
///
/// /// 0 where two pixels are within a grey level of each other, else 8.
/// struct Differs;
///
/// impl MatchingCost for Differs {
///     type Value = u8;
///
///     fn max_cost(&self) -> u8 {
///         8
///     }
///
///     fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
///         let mut left = search.pair.rows(View::Left, Channels::Grey, Reach::NONE);
///         let mut right = search.pair.rows(View::Right, Channels::Grey, Reach::NONE);
///         Box::new(move |y, row| {
///             left.seek(y);
///             right.seek(y);
///             row.fill_with(left.at(0, 0, 0), right.at(0, 0, 0), |a, b| 8 * u8::from((a - b).abs() > 16));
///         })
///     }
/// }
/// ```
pub trait MatchingCost: Send + Sync {
    /// `u8` if the costs fit, as twice as many then go in a vector; else `u16`.
    type Value: CostValue;

    /// The cost of the worst possible match. Optimisers scale their penalties by it.
    fn max_cost(&self) -> Self::Value;

    /// Makes a function that fills rows. Each thread makes its own for each strip of the image.
    ///
    /// It must give the same costs whatever the order of rows, though it may be fastest from top
    /// to bottom. What it writes for a partner that is masked or out of view is ignored.
    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, Self::Value>;

    /// Checks the options. Nothing else is called on a cost that fails.
    ///
    /// # Errors
    /// If an option is outside what its documentation allows.
    fn check(&self) -> Result<(), CostError> {
        Ok(())
    }

    /// The memory that [`Self::rows`] holds, not counting the row that it is given.
    fn memory(&self, _size: Size, _range: DisparityRange) -> Memory {
        Memory::default()
    }

    /// This cost, pooled over a neighbourhood.
    fn aggregated<A: Aggregator>(self, aggregator: A) -> Aggregated<Self, A>
    where
        Self: Sized,
    {
        Aggregated { cost: self, aggregator }
    }
}

impl<C: MatchingCost + ?Sized> MatchingCost for Box<C> {
    type Value = C::Value;

    fn max_cost(&self) -> C::Value {
        (**self).max_cost()
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, C::Value> {
        (**self).rows(search)
    }

    fn check(&self) -> Result<(), CostError> {
        (**self).check()
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        (**self).memory(size, range)
    }
}
