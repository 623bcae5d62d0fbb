//! The types that every stereomotion crate shares: images, stereo pairs, disparity maps, and the
//! choice of vector instructions.
//!
//! # Conventions
//!
//! - Arrays are indexed `[row, column]`. Pixel centres are at integers; x runs right and y down.
//! - Disparity is `f32` pixels and may be negative: left `x` matches right `x - d`.
//! - A pixel without a disparity is a [`Hole`], never a special number such as zero.
//! - No threshold depends on the pixel type.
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
mod range;
mod sample;
pub mod simd;
mod size;

pub use crate::disparity::{DisparityMap, Hole, View};
pub use crate::error::CoreError;
pub use crate::image::{Image, IntoImage};
pub use crate::pair::StereoPair;
pub use crate::range::DisparityRange;
pub use crate::sample::Sample;
pub use crate::size::{Region, Size};
