//! One camera at one time, and the exact geometry of what it sees.

use std::sync::Arc;

use nalgebra::{Isometry3, IsometryMatrix3, Point2, Point3, UnitVector3, Vector2, Vector3};
use ndarray::{Array2, Zip};
use stereo_core::Size;

use super::scene::Hit;
use super::shape::Ray;
use super::trajectory::check_pose;
use super::{Camera, Snapshot};
use crate::EvalError;

/// The surface seen at an image position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SurfacePoint {
    /// The id of its object.
    pub object: usize,
    /// Its position in the camera's frame. Its depth is `z`.
    pub position: Point3<f64>,
    /// Its normal in the camera's frame, on the side that the camera sees.
    pub normal: UnitVector3<f64>,
}

/// Whether a camera sees a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// It does.
    Visible,
    /// The point is behind another surface, or faces away.
    Occluded,
    /// The point is outside the image, which ends half a pixel past the outer pixel centres.
    OutOfView,
}

/// Where a surface point of one [`Shot`] is in another, from any camera at any time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correspondence {
    /// Its position in the other image minus that in this one, in pixels, visible or not.
    /// `None` if the other lens cannot project it.
    pub flow: Option<Vector2<f64>>,
    /// How far it moved, in metres along world axes. The cameras' motion plays no part.
    pub motion: Vector3<f64>,
    /// Its position in the other camera's frame, at the other time.
    pub position: Point3<f64>,
    /// Whether the other camera sees it.
    pub visibility: Visibility,
}

/// What one camera sees of a scene at one time: images, and their exact truth.
///
/// Nothing is computed until it is asked for. Maps hold the truth at pixel centres, unblended at
/// edges; the methods for a single position take any `(x, y)`.
#[derive(Debug, Clone)]
pub struct Shot {
    pub(super) snapshot: Snapshot,
    camera: Arc<dyn Camera>,
    size: Size,
    pose: IsometryMatrix3<f64>,
}

impl Snapshot {
    /// Points a camera at this snapshot.
    ///
    /// # Errors
    /// If the pose is not finite, or the camera's size is not allowed (see [`Size::checked`]).
    pub fn seen_by(
        &self,
        camera: impl Camera + 'static,
        world_from_camera: Isometry3<f64>,
    ) -> Result<Shot, EvalError> {
        check_pose("camera pose", &world_from_camera)?;
        let (size, pose) = (camera.size().checked()?, nalgebra::convert(world_from_camera));
        Ok(Shot { snapshot: self.clone(), camera: Arc::new(camera), size, pose })
    }
}

impl Shot {
    /// The scene at this shot's time, with the pose of each object.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Its camera.
    pub fn camera(&self) -> &dyn Camera {
        &*self.camera
    }

    /// The size of its images and maps.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The camera's pose.
    pub fn world_from_camera(&self) -> Isometry3<f64> {
        nalgebra::convert(self.pose)
    }

    /// The surface at an image position, if there is one.
    pub fn surface(&self, pixel: Point2<f64>) -> Option<SurfacePoint> {
        self.hit(pixel).map(|hit| SurfacePoint {
            object: hit.object,
            position: self.pose.inverse_transform_point(&hit.point),
            normal: UnitVector3::new_unchecked(self.pose.inverse_transform_vector(&hit.normal)),
        })
    }

    /// The position, normal and object id at every pixel.
    pub fn surfaces(&self) -> Array2<Option<SurfacePoint>> {
        self.each_pixel(|pixel| self.surface(pixel))
    }

    /// The depth `z` of every pixel, in metres, with NaN where there is no surface.
    pub fn depth(&self) -> Array2<f64> {
        self.each_pixel(|pixel| self.surface(pixel).map_or(f64::NAN, |point| point.position.z))
    }

    /// Where the surface at an image position, if there is one, is in `other`.
    ///
    /// # Errors
    /// If the shots are not of one [`Scene`](super::Scene) or its clones.
    pub fn correspondence(
        &self,
        pixel: Point2<f64>,
        other: &Self,
    ) -> Result<Option<Correspondence>, EvalError> {
        Ok(self.follower(other)?(pixel))
    }

    /// The optical flow, 3D motion and visibility in `other` of every pixel.
    ///
    /// # Errors
    /// As [`Self::correspondence`].
    pub fn correspondences(
        &self,
        other: &Self,
    ) -> Result<Array2<Option<Correspondence>>, EvalError> {
        Ok(self.each_pixel(self.follower(other)?))
    }

    /// A mask that is `true` at each pixel whose surface point `other` sees too.
    ///
    /// # Errors
    /// As [`Self::correspondence`].
    pub fn visible_in(&self, other: &Self) -> Result<Array2<bool>, EvalError> {
        let follow = self.follower(other)?;
        Ok(self
            .each_pixel(|pixel| follow(pixel).is_some_and(|c| c.visibility == Visibility::Visible)))
    }

    /// The function that follows image positions into `other`.
    pub(super) fn follower(
        &self,
        other: &Self,
    ) -> Result<impl Fn(Point2<f64>) -> Option<Correspondence> + Sync, EvalError> {
        if !self.snapshot.shares_scene_with(&other.snapshot) {
            return Err(EvalError::DifferentScenes);
        }
        Ok(move |pixel| {
            let hit = self.hit(pixel)?;
            let [from, to] = [self, other].map(|shot| &shot.snapshot.bodies[hit.object].pose);
            // A still object's motion is exactly zero, not a rounding error.
            let change = if from == to { IsometryMatrix3::identity() } else { to * from.inverse() };
            let (point, normal) = (change * hit.point, change * hit.normal);
            let position = other.pose.inverse_transform_point(&point);
            let target = other.camera.project(&position);
            let visibility = match target.is_some_and(|target| other.frames(target)) {
                true if other.sees(point, normal) => Visibility::Visible,
                true => Visibility::Occluded,
                false => Visibility::OutOfView,
            };
            let flow = target.map(|target| target - pixel);
            Some(Correspondence { flow, motion: point - hit.point, position, visibility })
        })
    }

    fn frames(&self, pixel: Point2<f64>) -> bool {
        let inside = |at: f64, side: usize| (-0.5..side as f64 - 0.5).contains(&at);
        inside(pixel.x, self.size.width) && inside(pixel.y, self.size.height)
    }

    fn sees(&self, point: Point3<f64>, normal: Vector3<f64>) -> bool {
        let origin = self.pose.translation.vector.into();
        let (direction, distance) = UnitVector3::new_and_get(point - origin);
        let ray = Ray { origin, direction: direction.into_inner() };
        // Stop just short, so that the point's own surface does not hide it.
        normal.dot(&direction) < 0.0 && self.snapshot.cast(ray, distance * (1.0 - 1e-7)).is_none()
    }

    /// The world ray through an image position.
    pub(super) fn ray(&self, pixel: Point2<f64>) -> Option<Ray> {
        let direction = self.pose * self.camera.ray(pixel)?.into_inner();
        let origin = self.pose.translation.vector.into();
        direction.sum().is_finite().then_some(Ray { origin, direction })
    }

    pub(super) fn hit(&self, pixel: Point2<f64>) -> Option<Hit> {
        self.snapshot.cast(self.ray(pixel)?, f64::INFINITY)
    }

    pub(super) fn each_pixel<T: Send>(&self, value: impl Fn(Point2<f64>) -> T + Sync) -> Array2<T> {
        Zip::from(ndarray::indices(self.size.shape()))
            .par_map_collect(|(y, x)| value(Point2::new(x as f64, y as f64)))
    }
}
