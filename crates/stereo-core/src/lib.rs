//! The types that every stereomotion crate shares: images, stereo pairs, disparity maps, and the
//! buffers and dispatch that vector kernels are written with.
//!
//! # Conventions
//!
//! - Arrays are indexed `[row, column]`. Pixel centres are at integers; x runs right and y down.
//! - Disparity is `f32` pixels and may be negative: left `x` matches right `x - d`.
//! - A pixel without a disparity is a [`Hole`], never a special number such as zero.
//! - Algorithms read pixels through [`PixelRows`], in *grey levels* that follow the pair's own
//!   contrast, so no threshold depends on the pixel type or the bit depth.
//!
//! ```
//! use stereo_core::{Image, Size, StereoPair};
//!
//! // Two camera buffers, used in place.
//! let (left, right) = (vec![0_u16; 640 * 480], vec![0_u16; 640 * 480]);
//! let size = Size::new(640, 480);
//! let pair = StereoPair::new(Image::from_slice(&left, size, 1)?, Image::from_slice(&right, size, 1)?)?;
//! assert_eq!(pair.size(), size);
//! # Ok::<(), stereo_core::CoreError>(())
//! ```

mod disparity;
mod error;
mod image;
mod pair;
mod pixel_rows;
mod range;
mod sample;
pub mod simd;
mod size;
mod tone;
mod window;
mod workspace;

pub use crate::disparity::{DisparityMap, Hole, View};
pub use crate::error::{CoreError, InvalidOption};
pub use crate::image::{Image, IntoImage};
pub use crate::pair::StereoPair;
pub use crate::pixel_rows::{Channels, GREY_LEVEL, PixelRows};
pub use crate::range::DisparityRange;
pub use crate::sample::Sample;
pub use crate::size::{Region, Size};
pub use crate::window::{Reach, RowWindow};
pub use crate::workspace::{Loan, Memory, Workspace};
