//! Matching costs: how unlike a left pixel is to each of its candidates in the right image.
//!
//! A [`MatchingCost`] fills one [`CostRow`] at a time, and an [`Aggregator`] turns a cost into
//! another cost. Optimisers read any of them through a [`CostVolume`].
//!
//! | Cost | Unchanged by | Use |
//! |---|---|---|
//! | [`CensusGradient`] | a brightness offset, and mostly by gain | the presets' cost |
//! | [`Census`] | any increasing change of brightness | unequal cameras or lighting |
//! | [`AbsoluteDifference`] | nothing | equal exposures; a baseline |
//!
//! # Conventions
//!
//! - Lower is better. Costs are `u8` or `u16`, from 0 to [`MatchingCost::max_cost`].
//! - Level `l` of left pixel `x` compares it with right pixel `x - range.disparity(l)`.
//! - Thresholds are in the grey levels of [`PixelRows`](stereo_core::PixelRows).
//!
//! ```
//! use ndarray::Array2;
//! use stereo_core::{DisparityRange, StereoPair, Workspace};
//! use stereo_cost::{Census, CostRow, CostVolume, Search};
//!
//! let texture = |y: usize, x: usize| ((x * x * 7 + y * 13) % 251) as u8;
//! let left = Array2::from_shape_fn((9, 40), |(y, x)| texture(y, x));
//! let right = Array2::from_shape_fn((9, 40), |(y, x)| texture(y, x + 3));
//! let (pair, workspace) = (StereoPair::new(&left, &right)?, Workspace::default());
//!
//! let search = Search::new(&pair, DisparityRange::new(0, 7)?, &workspace);
//! let mut row = CostRow::<u8>::default();
//! CostVolume::new(&Census::default(), search)?.reader().read(4, &mut row);
//! assert_eq!(row.pixel(20)[3], 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod absolute_difference;
mod aggregator;
mod box_window;
mod census;
mod cost;
mod error;
mod row;
mod volume;

pub use crate::absolute_difference::AbsoluteDifference;
pub use crate::aggregator::{Aggregated, Aggregator};
pub use crate::box_window::BoxWindow;
pub use crate::census::{Census, CensusGradient, CensusWindow};
pub use crate::cost::{MatchingCost, RowFiller, Search};
pub use crate::error::CostError;
pub use crate::row::{CostRow, CostValue};
pub use crate::volume::{CostReader, CostVolume};
