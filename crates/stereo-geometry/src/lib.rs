//! Metric 3D from disparity: the rectified rig, depth and its uncertainty, and point clouds.
//!
//! # Conventions
//!
//! - Pixel centres are at integers. x runs right, y down and z forward; lengths are metres.
//! - Points are in the *left* camera's frame, whichever view a disparity map describes.
//! - Single points are `f64`. Maps and clouds are `f32`, like the disparities that they come from.
//! - A hole, or a disparity at or beyond infinity, gives no point: `None`, or NaN in a map.
//!
//! ```
//! use ndarray::array;
//! use stereo_core::DisparityMap;
//! use stereo_geometry::RectifiedRig;
//!
//! let rig = RectifiedRig::new(500.0, [0.0, 0.0], 0.1)?;
//! let disparity = DisparityMap::from_values(array![[10.0, f32::NAN, 0.0]])?;
//! let cloud = rig.point_cloud(&disparity)?;
//! assert_eq!(cloud.points(), [[0.0, 0.0, 5.0].into()]);
//! # Ok::<(), stereo_geometry::GeometryError>(())
//! ```

mod cloud;
mod error;
mod rectified;

pub use crate::cloud::{Pixel, PointCloud};
pub use crate::error::GeometryError;
pub use crate::rectified::{NormalFit, RectifiedParameters, RectifiedRig};
