//! Two rectified views of one scene.

use crate::{CoreError, Image, IntoImage, Region, Size};

/// A rectified stereo pair: two images of one size in which matching points share a row.
///
/// ```
/// use stereo_core::StereoPair;
///
/// let (left, right) = (image::RgbImage::new(64, 48), image::RgbImage::new(64, 47));
/// let error = StereoPair::new(&left, &right).unwrap_err();
/// assert_eq!(error.to_string(), "the right image is 64x47, but must be 64x48 to match");
/// ```
#[derive(Debug, Clone)]
pub struct StereoPair<'a> {
    left: Image<'a>,
    right: Image<'a>,
}

impl<'a> StereoPair<'a> {
    /// Pairs two images without a copy.
    ///
    /// # Errors
    /// If the sizes differ, or as [`Image::new`].
    pub fn new(left: impl IntoImage<'a>, right: impl IntoImage<'a>) -> Result<Self, CoreError> {
        let (left, right) = (left.into_image()?, right.into_image()?);
        left.size().require("right image", right.size())?;
        Ok(Self { left, right })
    }

    /// The left image.
    pub fn left(&self) -> &Image<'a> {
        &self.left
    }

    /// The right image.
    pub fn right(&self) -> &Image<'a> {
        &self.right
    }

    /// The size of each image.
    pub fn size(&self) -> Size {
        self.left.size()
    }

    /// The same rectangle of both images, borrowed. Disparities are unchanged.
    ///
    /// # Errors
    /// If the region is empty or not inside the images.
    pub fn crop(&self, region: Region) -> Result<StereoPair<'_>, CoreError> {
        Ok(StereoPair { left: self.left.crop(region)?, right: self.right.crop(region)? })
    }

    /// The pair as seen in a mirror, borrowed: each image is flipped and they change places.
    /// Disparities are unchanged, so matching this pair gives the right view's map, flipped.
    pub fn mirrored(&self) -> StereoPair<'_> {
        StereoPair { left: self.right.mirrored(), right: self.left.mirrored() }
    }
}
