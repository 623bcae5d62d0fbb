//! A scene filmed by a rectified rig.

use image::RgbImage;
use nalgebra::{Isometry3, Translation3};
use ndarray::Array2;
use stereo_core::{CoreError, DisparityMap, DisparityRange, Size, StereoPair, View};
use stereo_geometry::RectifiedRig;

use super::{Pinhole, Scene, Sensor, Shot, Trajectory, Visibility};
use crate::EvalError;

/// A scene, and a rectified rig that moves through it.
///
/// ```
/// use stereo_core::Size;
/// use stereo_eval::StereoVideo;
///
/// let video = StereoVideo::courtyard(Size::new(64, 36), 0)?;
/// let ([now, _], [next, _]) = (video.shots(0.0)?, video.shots(0.1)?);
/// let moved = now.correspondences(&next)?;
/// assert!(moved.iter().flatten().any(|point| point.motion.norm() > 0.01));
/// # Ok::<(), stereo_eval::EvalError>(())
/// ```
#[derive(Debug, Clone)]
pub struct StereoVideo {
    /// What is filmed.
    pub scene: Scene,
    /// The two cameras.
    pub rig: RectifiedRig,
    /// The size of each image.
    pub size: Size,
    /// The pose `world_from_left` at every time.
    pub trajectory: Trajectory,
    /// Exposure, noise and anti-aliasing.
    pub sensor: Sensor,
}

impl StereoVideo {
    /// The left and the right shot at `time`, from which any other truth can be read.
    ///
    /// # Errors
    /// If the size is not allowed or is not the rig's, or if the time or a pose is not finite.
    pub fn shots(&self, time: f64) -> Result<[Shot; 2], EvalError> {
        let snapshot = self.scene.at(time)?;
        let shot = |view| {
            let pose = self.trajectory.at(time) * Translation3::from(self.rig.centre(view));
            snapshot.seen_by(Pinhole::of_rig(&self.rig, view, self.size)?, pose)
        };
        Ok([shot(View::Left)?, shot(View::Right)?])
    }

    /// Renders the pair at `time`, in seconds, with its true disparity.
    ///
    /// # Errors
    /// As [`Self::shots`] and [`Shot::image`], or if a surface is so near that its disparity is
    /// beyond [`DisparityRange::LIMIT`].
    pub fn frame(&self, time: f64) -> Result<StereoFrame, EvalError> {
        let [left, right] = self.shots(time)?;
        let follow = left.follower(&right)?;
        let matches = left.each_pixel(|pixel| {
            let found = follow(pixel)?;
            Some((-found.flow?.x as f32, found.visibility))
        });
        let truth = DisparityMap::from_values(matches.mapv(|m| m.map_or(f32::NAN, |m| m.0)))?;
        let infinity = (-self.rig.disparity_offset()).floor() as i32;
        Ok(StereoFrame {
            range: DisparityRange::new(infinity.min(truth.range().min()), truth.range().max() + 1)?,
            left: left.image(&self.sensor)?,
            right: right.image(&self.sensor)?,
            rig: self.rig,
            truth,
            visible: matches.mapv(|m| matches!(m, Some((_, Visibility::Visible)))),
            world_from_left: left.world_from_camera(),
        })
    }
}

/// A rendered, rectified pair with the exact truth of its left view.
#[derive(Debug, Clone, PartialEq)]
pub struct StereoFrame {
    /// The left image.
    pub left: RgbImage,
    /// The right image.
    pub right: RgbImage,
    /// The cameras that took them.
    pub rig: RectifiedRig,
    /// The disparity of each left pixel that shows a surface, visible in the right image or not.
    pub truth: DisparityMap,
    /// `true` where the right camera sees a left pixel's point.
    pub visible: Array2<bool>,
    /// A range to search: from infinity to one level past the nearest point.
    pub range: DisparityRange,
    /// The pose of the left camera.
    pub world_from_left: Isometry3<f64>,
}

impl StereoFrame {
    /// The first frame of [`StereoVideo::courtyard`], with seed 0.
    ///
    /// ```
    /// use stereo_core::Size;
    /// use stereo_eval::StereoFrame;
    ///
    /// let frame = StereoFrame::courtyard(Size::new(160, 90))?;
    /// assert_eq!(frame.truth.density(), 1.0);
    /// assert_eq!(frame.pair()?.size(), frame.truth.size());
    /// # Ok::<(), stereo_eval::EvalError>(())
    /// ```
    ///
    /// # Errors
    /// If the size is not allowed (see [`Size::checked`]).
    pub fn courtyard(size: Size) -> Result<Self, EvalError> {
        StereoVideo::courtyard(size, 0)?.frame(0.0)
    }

    /// The two images, borrowed, as a matcher takes them.
    ///
    /// # Errors
    /// Only if an image has been replaced by one of another size.
    pub fn pair(&self) -> Result<StereoPair<'_>, CoreError> {
        StereoPair::new(&self.left, &self.right)
    }
}
