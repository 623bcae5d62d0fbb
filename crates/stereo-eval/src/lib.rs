//! Error measures, and test images with exact truth.
//!
//! | To | Use |
//! |---|---|
//! | Score a disparity map | [`DisparityErrors`] |
//! | Get a realistic pair with its truth | [`StereoFrame::courtyard`] |
//! | Test whole disparities and occlusion | [`RandomDots`] |
//! | Test sub-pixel accuracy | [`RandomWaves`] |
//! | Film a moving scene with a rig | [`StereoVideo`] |
//! | Render your own scene with any camera | [`Scene`], [`Camera`] and [`Shot`] |
//!
//! # Conventions
//!
//! - Arrays are indexed `[row, column]`. Image positions are `(x, y)`, with centres at integers.
//! - In the world, as in a camera, x runs right, y *down* and z forward. Units are metres, seconds
//!   and radians, and poses are named `a_from_b`.
//! - Truth is given for hidden points too, beside a mask that says which are visible.
//! - The same seed gives the same bits on every run and for every thread count.
//!
//! # A scene of your own
//!
//! ```
//! use nalgebra::{Isometry3, Vector3, point, vector};
//! use stereo_core::Size;
//! use stereo_eval::{Lighting, Material, Object, Pinhole, Scene, Sensor, Shape, Trajectory};
//!
//! let start = Isometry3::translation(0.0, 0.0, 5.0);
//! let sliding = Trajectory::steady(start, vector![1.0, 0.0, 0.0], Vector3::zeros());
//! let objects = vec![
//!     Object::new(Shape::Plane, Material::default(), point![0.0, 1.0, 0.0]),
//!     Object::new(Shape::sphere(1.0), Material::default(), sliding),
//! ];
//! let scene = Scene::new(objects, Lighting::default(), 0)?;
//!
//! let camera = Pinhole::centred(Size::new(65, 49), 80.0)?;
//! let now = scene.at(0.0)?.seen_by(camera, Isometry3::identity())?;
//! let next = scene.at(0.25)?.seen_by(camera, Isometry3::identity())?;
//! let image = now.image(&Sensor { noise: 2.0, ..Sensor::default() })?;
//! assert_eq!(now.depth()[(24, 32)], 4.0);
//! assert_eq!(now.correspondences(&next)?[(24, 32)].unwrap().flow, Some(vector![5.0, 0.0]));
//! # Ok::<(), stereo_eval::EvalError>(())
//! ```

mod dots;
mod error;
mod measures;
mod render;
mod sensor;
mod stereogram;
mod waves;

pub use crate::dots::{RandomDots, Relief};
pub use crate::error::EvalError;
pub use crate::measures::{DisparityErrors, Holes};
pub use crate::render::{
    Camera, Correspondence, Lighting, Material, Object, Pattern, Pinhole, Scene, Sensor, Shape,
    Shot, Snapshot, StereoFrame, StereoVideo, SurfacePoint, Trajectory, Visibility, look_at,
};
pub use crate::stereogram::Stereogram;
pub use crate::waves::{DisparityPlane, RandomWaves};
