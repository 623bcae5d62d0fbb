//! The trait that every optimiser implements.

use stereo_core::{DisparityMap, DisparityRange, Memory, Size};
use stereo_cost::CostVolume;

use crate::MatchError;

/// A way to choose one disparity for each pixel from its costs.
///
/// An optimiser pulls the rows that it needs, so it holds no more of the volume than it must.
/// [`for_each_strip`](crate::for_each_strip) gives it threads, and [`Winners`](crate::Winners)
/// gives it sub-pixel values and confidences.
///
/// ```
/// use stereo_core::{DisparityMap, DisparityRange, Memory, Size};
/// use stereo_cost::{CostRow, CostVolume};
/// use stereo_opt::{MatchError, Optimizer, Winners, for_each_strip};
///
/// struct Cheapest;
///
/// impl Optimizer for Cheapest {
///     fn optimize(&self, costs: &CostVolume, map: &mut DisparityMap) -> Result<(), MatchError> {
///         for_each_strip(map, 32, costs.search().threads, |mut strip| {
///             let (mut reader, mut row) = (costs.reader(), CostRow::<u16>::default());
///             let mut winners = Winners::default();
///             for (y, values, confidences) in strip.rows_mut() {
///                 reader.read(y, &mut row);
///                 winners.select(&mut row, values, confidences);
///             }
///         });
///         Ok(())
///     }
///
///     fn memory(&self, size: Size, range: DisparityRange, _max_cost: u16) -> Memory {
///         Memory::per_thread(CostRow::<u16>::bytes(size.width, range))
///     }
/// }
/// ```
pub trait Optimizer: Send + Sync {
    /// Writes the disparity and the confidence of every pixel of `map`, which has the volume's
    /// size and arbitrary contents. Each value must lie in the volume's range or be a
    /// [hole](stereo_core::Hole::marker). A method with no measure of confidence writes 255.
    ///
    /// # Errors
    /// If the method cannot handle these costs.
    fn optimize(&self, costs: &CostVolume<'_>, map: &mut DisparityMap) -> Result<(), MatchError>;

    /// The memory that [`Self::optimize`] holds, not counting the map's or the cost's own.
    fn memory(&self, size: Size, range: DisparityRange, max_cost: u16) -> Memory;

    /// Checks the options, for costs of at most `max_cost`.
    ///
    /// # Errors
    /// If an option is outside what its documentation allows.
    fn check(&self, _max_cost: u16) -> Result<(), MatchError> {
        Ok(())
    }
}

impl<O: Optimizer + ?Sized> Optimizer for Box<O> {
    fn optimize(&self, costs: &CostVolume<'_>, map: &mut DisparityMap) -> Result<(), MatchError> {
        (**self).optimize(costs, map)
    }

    fn memory(&self, size: Size, range: DisparityRange, max_cost: u16) -> Memory {
        (**self).memory(size, range, max_cost)
    }

    fn check(&self, max_cost: u16) -> Result<(), MatchError> {
        (**self).check(max_cost)
    }
}
