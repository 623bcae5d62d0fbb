//! The geometry of a rectified pair, one point at a time.
//!
//! With the right camera a baseline `B` along +x, a point `(X, Y, Z)` appears at
//!
//! ```text
//! left x = fx X / Z + left_cx      right x = fx (X - B) / Z + right_cx      y = fy Y / Z + cy
//! ```
//!
//! so its *parallax* `fx B / Z` is its disparity plus the offset `right_cx - left_cx`.
//! Uncertainty is propagated to first order, as in Matthies and Shafer, "Error Modeling in Stereo
//! Navigation" (1987).

mod maps;
mod normals;
mod reproject;

use std::ops::RangeInclusive;

use nalgebra::{Matrix3, Matrix4, Point2, Point3, Vector3};
use stereo_core::{DisparityRange, InvalidOption, Region, Size, View};

pub use self::normals::NormalFit;
use crate::GeometryError;

/// The numbers that describe a [`RectifiedRig`], not yet checked.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct RectifiedParameters {
    /// The horizontal focal length, in pixels.
    pub fx: f64,
    /// The vertical focal length, in pixels.
    pub fy: f64,
    /// The column of the left principal point.
    pub left_cx: f64,
    /// The column of the right principal point.
    pub right_cx: f64,
    /// The row of both principal points.
    pub cy: f64,
    /// How far the right camera is to the right of the left one, in metres.
    pub baseline: f64,
    /// The size of the images that these numbers hold for, if it is known.
    pub size: Option<Size>,
}

/// Two cameras whose images are rectified: all that it takes to turn disparity into metres.
///
/// A rig that knows its image size refuses maps of any other size, since even a few pixels'
/// difference can mean another calibration. [`Self::cropped`] and [`Self::resized`] follow what
/// was done to the images.
///
/// ```
/// use nalgebra::Point3;
/// use stereo_core::View;
/// use stereo_geometry::{RectifiedParameters, RectifiedRig};
///
/// let rig = RectifiedRig::new(500.0, [320.0, 240.0], 0.1)?;
/// assert_eq!(rig.depth(10.0), Some(5.0));
/// assert_eq!(rig.depth_sigma(10.0, 0.25), Some(0.125));
/// assert_eq!(rig.disparity_range(0.5..=f64::INFINITY)?.to_string(), "0..=100");
///
/// // The principal points may differ in x.
/// let rig = RectifiedRig::try_from(RectifiedParameters { right_cx: 370.0, ..rig.parameters() })?;
/// let point = Point3::new(1.0, -0.5, 5.0);
/// let [left, right] = rig.project(&point).unwrap();
/// assert_eq!(left.x - right.x, -40.0);
/// assert_eq!(rig.point(View::Left, left, -40.0), Some(point));
/// # Ok::<(), stereo_geometry::GeometryError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "RectifiedParameters", into = "RectifiedParameters")
)]
pub struct RectifiedRig(RectifiedParameters);

impl RectifiedRig {
    /// A parallax below this many pixels is infinity. It covers the rounding of an `f32`
    /// disparity, which would otherwise turn infinity into a real-looking point.
    pub const MIN_PARALLAX: f64 = 1e-4;

    /// A rig with square pixels, one principal point `[x, y]` for both cameras, and no stated
    /// image size. The focal length is in pixels and the baseline in metres. Any other rig is made
    /// from [`RectifiedParameters`] with `try_from`.
    ///
    /// # Errors
    /// If a number is not finite, or the focal length or baseline is not positive.
    pub fn new(
        focal_length: f64,
        [cx, cy]: [f64; 2],
        baseline: f64,
    ) -> Result<Self, GeometryError> {
        let (fx, fy) = (focal_length, focal_length);
        RectifiedParameters { fx, fy, left_cx: cx, right_cx: cx, cy, baseline, size: None }
            .try_into()
    }

    /// The same rig, for images of `size` only.
    ///
    /// # Errors
    /// If no image may have that size.
    pub fn with_size(self, size: Size) -> Result<Self, GeometryError> {
        RectifiedParameters { size: Some(size), ..self.0 }.try_into()
    }

    /// The rig for the same rectangle cut from both images.
    ///
    /// # Errors
    /// If the region is empty, or not inside the rig's images.
    pub fn cropped(self, region: Region) -> Result<Self, GeometryError> {
        region.inside(self.0.size.unwrap_or(Size::new(Size::MAX_SIDE, Size::MAX_SIDE)))?;
        self.warped([1.0, 1.0], [-(region.x as f64), -(region.y as f64)], region.size())
    }

    /// The rig for images that were resampled from the size `from` to the size `to`.
    ///
    /// # Errors
    /// If no image may have either size, or the rig states a size other than `from`.
    pub fn resized(self, from: Size, to: Size) -> Result<Self, GeometryError> {
        self.0.size.unwrap_or(from).require("size before resizing", from.checked()?)?;
        let to = to.checked()?;
        let scale = [to.width as f64 / from.width as f64, to.height as f64 / from.height as f64];
        // The image's edge stays put, and that is half a pixel from the first centre.
        self.warped(scale, scale.map(|scale| (scale - 1.0) / 2.0), to)
    }

    fn warped(self, scale: [f64; 2], shift: [f64; 2], size: Size) -> Result<Self, GeometryError> {
        Self::try_from(RectifiedParameters {
            fx: self.0.fx * scale[0],
            fy: self.0.fy * scale[1],
            left_cx: self.0.left_cx * scale[0] + shift[0],
            right_cx: self.0.right_cx * scale[0] + shift[0],
            cy: self.0.cy * scale[1] + shift[1],
            baseline: self.0.baseline,
            size: Some(size),
        })
    }

    /// Its focal lengths, principal points, baseline and image size.
    pub fn parameters(&self) -> RectifiedParameters {
        self.0
    }

    /// The distance between the cameras, in metres.
    pub fn baseline(&self) -> f64 {
        self.0.baseline
    }

    /// Where a camera's optical axis meets its image.
    pub fn principal_point(&self, view: View) -> Point2<f64> {
        match view {
            View::Left => Point2::new(self.0.left_cx, self.0.cy),
            View::Right => Point2::new(self.0.right_cx, self.0.cy),
        }
    }

    /// A camera's centre, in the left camera's frame.
    pub fn centre(&self, view: View) -> Point3<f64> {
        Point3::new(if view == View::Left { 0.0 } else { self.0.baseline }, 0.0, 0.0)
    }

    /// `right_cx - left_cx`, which Middlebury calls `doffs`. Infinity has minus this disparity.
    pub fn disparity_offset(&self) -> f64 {
        self.0.right_cx - self.0.left_cx
    }

    /// Checks that the rig holds for images of this size.
    ///
    /// # Errors
    /// [`GeometryError::CalibratedSize`] if it states another.
    pub fn check_size(&self, actual: Size) -> Result<(), GeometryError> {
        match self.0.size.filter(|&expected| expected != actual) {
            Some(expected) => Err(GeometryError::CalibratedSize { expected, actual }),
            None => Ok(()),
        }
    }

    /// Where a point appears in the left and the right image, or `None` unless it is finite and
    /// in front of the cameras. Either position may be outside the image.
    pub fn project(&self, point: &Point3<f64>) -> Option<[Point2<f64>; 2]> {
        (point.z > 0.0 && point.iter().all(|value| value.is_finite())).then(|| {
            [View::Left, View::Right].map(|view| {
                let ray = (point - self.centre(view)) / point.z;
                self.principal_point(view) + nalgebra::vector![ray.x * self.0.fx, ray.y * self.0.fy]
            })
        })
    }

    /// The depth Z of a disparity, or `None` at or beyond infinity.
    pub fn depth(&self, disparity: f64) -> Option<f64> {
        Some(self.depth_times_parallax() / self.parallax(disparity)?)
    }

    /// The disparity of a depth, which may be infinite, or `None` unless the depth is positive.
    pub fn disparity(&self, depth: f64) -> Option<f64> {
        (depth > 0.0).then(|| self.depth_times_parallax() / depth - self.disparity_offset())
    }

    /// The point seen at `pixel` (x, y) of `view`, or `None` at or beyond infinity.
    pub fn point(&self, view: View, pixel: Point2<f64>, disparity: f64) -> Option<Point3<f64>> {
        let (offset, z) = (pixel - self.principal_point(view), self.depth(disparity)?);
        let ray = Vector3::new(offset.x * z / self.0.fx, offset.y * z / self.0.fy, z);
        ray.iter().all(|value| value.is_finite()).then(|| self.centre(view) + ray)
    }

    /// The standard deviation of depth, `Z² σ / (fx B)`, for a disparity whose standard deviation
    /// is `disparity_sigma` pixels. It holds while that is small beside the parallax.
    pub fn depth_sigma(&self, disparity: f64, disparity_sigma: f64) -> Option<f64> {
        Some(self.depth(disparity)? / self.parallax(disparity)? * disparity_sigma.abs())
    }

    /// The covariance of [`Self::point`], in square metres, for independent errors of
    /// `pixel_sigma` pixels in x and y and `disparity_sigma` pixels in disparity.
    pub fn point_covariance(
        &self,
        view: View,
        pixel: Point2<f64>,
        disparity: f64,
        pixel_sigma: f64,
        disparity_sigma: f64,
    ) -> Option<Matrix3<f64>> {
        let ray = self.point(view, pixel, disparity)? - self.centre(view);
        let errors = Matrix3::from_columns(&[
            Vector3::x() * (ray.z / self.0.fx * pixel_sigma),
            Vector3::y() * (ray.z / self.0.fy * pixel_sigma),
            ray * (disparity_sigma / self.parallax(disparity)?),
        ]);
        Some(errors * errors.transpose())
    }

    /// The tightest range to search for surfaces at these depths. The far one may be infinite.
    ///
    /// # Errors
    /// If a depth is not positive, the interval is empty, or it takes a disparity beyond
    /// [`DisparityRange::LIMIT`].
    pub fn disparity_range(
        &self,
        depths: RangeInclusive<f64>,
    ) -> Result<DisparityRange, GeometryError> {
        let (near, far) = depths.into_inner();
        InvalidOption::check("the nearest depth", near, 1e-9..=f64::INFINITY)?;
        InvalidOption::check("the farthest depth", far, near..=f64::INFINITY)?;
        let [min, max] =
            [far, near].map(|depth| self.depth_times_parallax() / depth - self.disparity_offset());
        Ok(DisparityRange::new(min.floor() as i32, max.ceil() as i32)?)
    }

    /// OpenCV's Q matrix, which takes `(x, y, disparity, 1)` in the left view to a homogeneous
    /// point. The last coordinate is positive in front of the cameras.
    pub fn reprojection_matrix(&self) -> Matrix4<f64> {
        let RectifiedParameters { fx, fy, left_cx, cy, baseline, .. } = self.0;
        nalgebra::matrix![
            1.0, 0.0, 0.0, -left_cx;
            0.0, fx / fy, 0.0, -cy * fx / fy;
            0.0, 0.0, 0.0, fx;
            0.0, 0.0, 1.0 / baseline, self.disparity_offset() / baseline
        ]
    }

    fn depth_times_parallax(&self) -> f64 {
        self.0.fx * self.0.baseline
    }

    fn parallax(&self, disparity: f64) -> Option<f64> {
        let parallax = disparity + self.disparity_offset();
        (Self::MIN_PARALLAX..f64::INFINITY).contains(&parallax).then_some(parallax)
    }
}

impl TryFrom<RectifiedParameters> for RectifiedRig {
    type Error = GeometryError;

    fn try_from(parameters: RectifiedParameters) -> Result<Self, GeometryError> {
        // Far past any camera, yet narrow enough that nothing overflows in `f32`.
        InvalidOption::check("the horizontal focal length", parameters.fx, 1e-3..=1e9)?;
        InvalidOption::check("the vertical focal length", parameters.fy, 1e-3..=1e9)?;
        for coordinate in [parameters.left_cx, parameters.right_cx, parameters.cy] {
            InvalidOption::check("the principal point", coordinate, -1e7..=1e7)?;
        }
        InvalidOption::check("the baseline", parameters.baseline, 1e-9..=1e9)?;
        parameters.size.map(Size::checked).transpose()?;
        Ok(Self(parameters))
    }
}

impl From<RectifiedRig> for RectifiedParameters {
    fn from(rig: RectifiedRig) -> Self {
        rig.0
    }
}
