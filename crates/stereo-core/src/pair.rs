//! Two rectified views of one scene.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::tone::Tone;
use crate::{Channels, CoreError, Image, IntoImage, PixelRows, Reach, Region, Size, View};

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
    tones: [Tone; 2],
}

impl<'a> StereoPair<'a> {
    /// Pairs two images without a copy.
    ///
    /// # Errors
    /// If the sizes differ, or as [`Image::new`].
    pub fn new(left: impl IntoImage<'a>, right: impl IntoImage<'a>) -> Result<Self, CoreError> {
        let (left, right) = (left.into_image()?, right.into_image()?);
        left.size().require("right image", right.size())?;
        Ok(Self { tones: Tone::of_pair(&left, &right), left, right })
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
        Ok(StereoPair {
            left: self.left.crop(region)?,
            right: self.right.crop(region)?,
            tones: self.tones,
        })
    }

    /// The pair as seen in a mirror, borrowed: each image is flipped and they change places.
    /// Disparities are unchanged, so matching this pair gives the right view's map, flipped.
    pub fn mirrored(&self) -> StereoPair<'_> {
        let tones = [self.tones[1], self.tones[0]];
        StereoPair { left: self.right.mirrored(), right: self.left.mirrored(), tones }
    }

    /// A reader of one image's rows, in grey levels that both images share. Images that differ
    /// in sample type are each scaled by their own contrast.
    pub fn rows(&self, view: View, channels: Channels, reach: Reach) -> PixelRows<'_> {
        let (image, tone) = match view {
            View::Left => (&self.left, self.tones[0]),
            View::Right => (&self.right, self.tones[1]),
        };
        PixelRows::new(image.view(), tone, channels, reach)
    }

    /// A grey pair in which each pixel is the mean of a block of `block` pixels, so disparities
    /// are divided by the block's width. A block with an unusable pixel is unusable. Rows and
    /// columns that do not fill a block are dropped.
    ///
    /// # Errors
    /// If the block is empty or larger than the images.
    pub fn shrunk(&self, block: Size) -> Result<StereoPair<'static>, CoreError> {
        let Size { width, height } = self.size();
        Region::new(0..block.height, 0..block.width).inside(self.size())?;
        let shrink = |view| {
            let mut means = Array2::zeros((height / block.height, width / block.width));
            means.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each_init(
                || self.rows(view, Channels::Grey, Reach::NONE),
                |rows, (y, mut means)| {
                    let mut sums = vec![0.0; width];
                    for y in y * block.height..(y + 1) * block.height {
                        rows.seek(y);
                        for ((sum, &grey), &usable) in
                            sums.iter_mut().zip(rows.at(0, 0, 0)).zip(rows.usable())
                        {
                            *sum += if usable { f32::from(grey) } else { f32::NAN };
                        }
                    }
                    for (mean, sums) in means.iter_mut().zip(sums.chunks_exact(block.width)) {
                        *mean = sums.iter().sum::<f32>() / block.pixels() as f32;
                    }
                },
            );
            means
        };
        StereoPair::new(shrink(View::Left), shrink(View::Right))
    }
}
