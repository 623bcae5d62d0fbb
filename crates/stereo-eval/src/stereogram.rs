//! A synthetic grey pair with its truth.

use ndarray::Array2;
use stereo_core::{CoreError, DisparityMap, Sample, StereoPair};

use crate::sensor::quantise;

/// A rectified grey pair made by [`RandomDots`](crate::RandomDots) or
/// [`RandomWaves`](crate::RandomWaves), with the exact truth of its left view.
#[derive(Debug, Clone, PartialEq)]
pub struct Stereogram<T> {
    /// The left image.
    pub left: Array2<T>,
    /// The right image.
    pub right: Array2<T>,
    /// The disparity of every left pixel, visible in the right image or not.
    pub truth: DisparityMap,
    /// `true` where a left pixel's partner is inside the right image and not hidden there.
    pub visible: Array2<bool>,
}

impl<T: Sample> Stereogram<T> {
    /// The two images, borrowed, as a matcher takes them.
    ///
    /// # Errors
    /// Only if an image has been replaced by one of another size.
    pub fn pair(&self) -> Result<StereoPair<'_>, CoreError> {
        StereoPair::new(self.left.view(), self.right.view())
    }
}

impl Stereogram<f32> {
    /// The same pair with `0..=1` rounded to `0..=255`.
    pub fn into_u8(self) -> Stereogram<u8> {
        let Self { left, right, truth, visible } = self;
        Stereogram { left: left.mapv(quantise), right: right.mapv(quantise), truth, visible }
    }
}
