//! Dense stereo matching: from a rectified pair to a sub-pixel disparity map.
//!
//! A [`Matcher`] runs three kinds of part in turn, and any of them can be your own:
//!
//! 1. a [`MatchingCost`](stereo_cost::MatchingCost) scores each candidate match;
//! 2. an [`Optimizer`] picks a disparity for each pixel: [`Sgm`] or [`WinnerTakeAll`];
//! 3. [`Refinement`] steps check, clean and sharpen the map: see [`refine`].
//!
//! # Conventions
//!
//! - Parts are plain options with public fields. The [`Matcher`] checks them once and owns the
//!   buffers.
//! - Results are the same bits for every thread count and instruction set, and whatever the
//!   matcher did before. Threads come from the caller's rayon pool.
//!
//! ```
//! use ndarray::{Array2, s};
//! use stereo_core::StereoPair;
//! use stereo_opt::Matcher;
//!
//! // A textured wall that the right camera sees 5 pixels further left.
//! let wall = Array2::from_shape_fn((60, 105), |(y, x)| ((x * x * 31 + y * y * 17 + x * y) % 251) as u8);
//! let pair = StereoPair::new(wall.slice(s![.., ..100]), wall.slice(s![.., 5..]))?;
//!
//! let map = Matcher::balanced(0..=15)?.compute(&pair)?;
//! assert!(map.get(30, 50).is_some_and(|disparity| (disparity - 5.0).abs() < 0.05));
//! # Ok::<(), stereo_opt::MatchError>(())
//! ```

mod error;
mod matcher;
mod optimizer;
pub mod refine;
mod registers;
mod sgm;
mod strips;
mod winner_take_all;
mod winners;

pub use crate::error::MatchError;
pub use crate::matcher::{IntoRange, Matcher, estimate_range};
pub use crate::optimizer::Optimizer;
pub use crate::refine::Refinement;
pub use crate::sgm::{Paths, Penalty, Sgm};
pub use crate::strips::{Strip, for_each_strip};
pub use crate::winner_take_all::WinnerTakeAll;
pub use crate::winners::{Interpolation, Winners};
