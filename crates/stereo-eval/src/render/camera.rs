//! What the renderer needs to know of a camera.

use std::fmt::Debug;

use nalgebra::{Point2, Point3, UnitVector3, vector};
use stereo_core::{Size, View};
use stereo_geometry::RectifiedRig;

use crate::EvalError;
use crate::error::Rule;

/// Any camera whose rays meet in one point, with x right, y down and z forward.
///
/// Rays may point backwards, as a wide fisheye's do. [`Self::project`] must undo [`Self::ray`].
pub trait Camera: Debug + Send + Sync {
    /// The size of its images.
    fn size(&self) -> Size;

    /// The direction seen at an image position `(x, y)`, or `None` if the lens sees nothing there.
    fn ray(&self, pixel: Point2<f64>) -> Option<UnitVector3<f64>>;

    /// The position of a point, inside the image or not, or `None` if the lens cannot see it.
    fn project(&self, point: &Point3<f64>) -> Option<Point2<f64>>;
}

/// A camera without distortion.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pinhole {
    size: Size,
    focal: [f64; 2],
    centre: Point2<f64>,
}

impl Pinhole {
    /// A camera with focal lengths `[fx, fy]` and principal point `[cx, cy]`, in pixels.
    ///
    /// # Errors
    /// If a number is not finite, a focal length is outside 1e-3 to 1e9, or the size is not
    /// allowed.
    pub fn new(size: Size, focal: [f64; 2], principal_point: [f64; 2]) -> Result<Self, EvalError> {
        Rule("from 1e-3 to 1e9 px", |f| (1e-3..=1e9).contains(&f))
            .check_all("focal length", focal)?;
        Rule::FINITE.check_all("principal point", principal_point)?;
        Ok(Self { size: size.checked()?, focal, centre: principal_point.into() })
    }

    /// A camera with square pixels whose axis passes through the middle of the image.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn centred(size: Size, focal: f64) -> Result<Self, EvalError> {
        Self::new(size, [focal; 2], middle(size))
    }

    /// One of the two cameras of a rig.
    ///
    /// # Errors
    /// If the size is not allowed, or the rig states another.
    pub fn of_rig(rig: &RectifiedRig, view: View, size: Size) -> Result<Self, EvalError> {
        rig.check_size(size)?;
        let parameters = rig.parameters();
        Self::new(size, [parameters.fx, parameters.fy], rig.principal_point(view).into())
    }
}

impl Camera for Pinhole {
    fn size(&self) -> Size {
        self.size
    }

    fn ray(&self, pixel: Point2<f64>) -> Option<UnitVector3<f64>> {
        let ([fx, fy], offset) = (self.focal, pixel - self.centre);
        Some(UnitVector3::new_normalize(vector![offset.x * fy, offset.y * fx, fx * fy]))
    }

    fn project(&self, point: &Point3<f64>) -> Option<Point2<f64>> {
        let [fx, fy] = self.focal;
        (point.z > 0.0).then(|| self.centre + vector![fx * point.x, fy * point.y] / point.z)
    }
}

/// The position `[x, y]` of the middle of an image.
pub(super) fn middle(size: Size) -> [f64; 2] {
    [size.width, size.height].map(|side| (side as f64 - 1.0) / 2.0)
}
