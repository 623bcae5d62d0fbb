//! Poses as functions of time.

use std::fmt;
use std::sync::Arc;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use crate::EvalError;
use crate::error::Rule;

/// The pose `world_from_body` of an object or a camera at every time, in seconds.
///
/// A fixed pose or a position converts into one that stands still.
///
/// ```
/// use nalgebra::{Isometry3, Vector3};
/// use stereo_eval::Trajectory;
///
/// let cart = Trajectory::steady(Isometry3::identity(), Vector3::x(), Vector3::zeros());
/// let lift = Trajectory::new(|time| Isometry3::translation(0.0, -time * time, 0.0));
/// let load = cart.carrying(lift);
/// assert_eq!(load.at(2.0), Isometry3::translation(2.0, -4.0, 0.0));
/// ```
#[derive(Clone)]
pub struct Trajectory(Arc<dyn Fn(f64) -> Isometry3<f64> + Send + Sync>);

impl Trajectory {
    /// Any rigid motion.
    pub fn new(world_from_body: impl Fn(f64) -> Isometry3<f64> + Send + Sync + 'static) -> Self {
        Self(Arc::new(world_from_body))
    }

    /// Leaves `start` at time 0 with a constant `velocity` (m/s), turning about the body's origin
    /// with the angular velocity `spin` (rad/s). Both are in world axes.
    pub fn steady(start: Isometry3<f64>, velocity: Vector3<f64>, spin: Vector3<f64>) -> Self {
        Self::new(move |time| {
            let position = start.translation.vector + velocity * time;
            let rotation = UnitQuaternion::from_scaled_axis(spin * time) * start.rotation;
            Isometry3::from_parts(position.into(), rotation)
        })
    }

    /// The trajectory of a part whose pose in this body's frame is `body_from_part`.
    pub fn carrying(&self, body_from_part: impl Into<Self>) -> Self {
        let (body, part) = (self.clone(), body_from_part.into());
        Self::new(move |time| body.at(time) * part.at(time))
    }

    /// The pose at `time`.
    pub fn at(&self, time: f64) -> Isometry3<f64> {
        self.0(time)
    }
}

impl From<Isometry3<f64>> for Trajectory {
    fn from(pose: Isometry3<f64>) -> Self {
        Self::new(move |_| pose)
    }
}

impl From<Point3<f64>> for Trajectory {
    fn from(position: Point3<f64>) -> Self {
        Isometry3::from(position).into()
    }
}

impl fmt::Debug for Trajectory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trajectory").field("start", &self.at(0.0)).finish_non_exhaustive()
    }
}

/// The pose `world_from_camera` of an upright camera at `eye` that faces `target`.
/// The target must not be straight above or below the eye.
pub fn look_at(eye: Point3<f64>, target: Point3<f64>) -> Isometry3<f64> {
    Isometry3::face_towards(&eye, &target, &Vector3::y())
}

/// Checks that the pose called `name` is a rigid motion within the renderer's reach.
pub(super) fn check_pose(name: &'static str, pose: &Isometry3<f64>) -> Result<(), EvalError> {
    Rule("within 1e9 m of the origin", |value| value.abs() <= 1e9)
        .check_all(name, pose.translation.vector.data.0[0])?;
    Rule("a rotation by a quaternion of norm 1", |norm| (norm - 1.0).abs() < 1e-6)
        .check(name, pose.rotation.as_ref().norm())
}
