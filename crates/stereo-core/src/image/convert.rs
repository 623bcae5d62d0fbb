//! The buffers that can be used as an [`Image`].

use std::ops::Deref;

use image::{DynamicImage, ImageBuffer, Pixel};
use ndarray::{Array, ArrayBase, ArrayView, Axis, CowArray, Data, Dimension, Ix3};

use crate::{CoreError, Image, Sample, Size};

/// A buffer that can be used as an [`Image`] without a copy.
///
/// Arrays are indexed `[row, column]` or `[row, column, channel]`. An alpha channel is ignored.
pub trait IntoImage<'a> {
    /// Wraps the buffer.
    ///
    /// # Errors
    /// As [`Image::new`].
    fn into_image(self) -> Result<Image<'a>, CoreError>;
}

/// The dimensions of a grey array and of one with channels.
#[allow(unreachable_pub, reason = "bounds public impls")]
pub trait ImageDimension: Dimension {
    fn with_channels<T>(array: CowArray<'_, T, Self>) -> CowArray<'_, T, Ix3>;
}

impl ImageDimension for ndarray::Ix2 {
    fn with_channels<T>(array: CowArray<'_, T, Self>) -> CowArray<'_, T, Ix3> {
        array.insert_axis(Axis(2))
    }
}

impl ImageDimension for Ix3 {
    fn with_channels<T>(array: CowArray<'_, T, Self>) -> CowArray<'_, T, Ix3> {
        array
    }
}

impl<'a> IntoImage<'a> for Image<'a> {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        Ok(self)
    }
}

impl<'a> IntoImage<'a> for &'a Image<'_> {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        Ok(self.view())
    }
}

impl<'a, T: Sample, D: ImageDimension> IntoImage<'a> for ArrayView<'a, T, D> {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        Image::from_samples(D::with_channels(self.into()))
    }
}

impl<'a, T: Sample, D: ImageDimension> IntoImage<'a> for Array<T, D> {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        Image::from_samples(D::with_channels(self.into()))
    }
}

impl<'a, T: Sample, S: Data<Elem = T>, D: ImageDimension> IntoImage<'a> for &'a ArrayBase<S, D> {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        self.view().into_image()
    }
}

impl<'a, P, C> IntoImage<'a> for &'a ImageBuffer<P, C>
where
    P: Pixel<Subpixel: Sample>,
    C: Deref<Target = [P::Subpixel]>,
{
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        let size = Size::new(self.width() as usize, self.height() as usize);
        let channels = usize::from(P::CHANNEL_COUNT);
        Image::from_strided_slice(self.as_raw(), size, channels, size.width * channels)
    }
}

impl<'a> IntoImage<'a> for &'a DynamicImage {
    fn into_image(self) -> Result<Image<'a>, CoreError> {
        match self {
            DynamicImage::ImageLuma8(buffer) => buffer.into_image(),
            DynamicImage::ImageLumaA8(buffer) => buffer.into_image(),
            DynamicImage::ImageRgb8(buffer) => buffer.into_image(),
            DynamicImage::ImageRgba8(buffer) => buffer.into_image(),
            DynamicImage::ImageLuma16(buffer) => buffer.into_image(),
            DynamicImage::ImageLumaA16(buffer) => buffer.into_image(),
            DynamicImage::ImageRgb16(buffer) => buffer.into_image(),
            DynamicImage::ImageRgba16(buffer) => buffer.into_image(),
            DynamicImage::ImageRgb32F(buffer) => buffer.into_image(),
            DynamicImage::ImageRgba32F(buffer) => buffer.into_image(),
            other => Err(CoreError::PixelFormat { format: format!("{:?}", other.color()) }),
        }
    }
}
