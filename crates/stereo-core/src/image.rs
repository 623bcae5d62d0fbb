//! An image of any supported pixel type and layout, borrowed or owned.

mod convert;
mod display;
mod rows;

use ndarray::{ArrayView2, ArrayView3, Axis, CowArray, Ix2, Ix3, ShapeBuilder, Slice, s};

pub use self::convert::IntoImage;
use crate::sample::sealed::Erase;
use crate::sample::{Cow, Samples, with_samples};
use crate::{CoreError, Region, Sample, Size};

/// A grey or RGB image of `u8`, `u16` or `f32` samples, with an optional mask.
///
/// It borrows its pixels, at any stride, or owns them. A pixel is *usable* unless the mask is
/// `false` there or one of its samples is NaN or infinite. Black is a value like any other.
///
/// ```
/// use ndarray::{Array2, s};
/// use stereo_core::{Image, Size};
///
/// let frame = Array2::<u8>::zeros((480, 1280)); // both views side by side
/// let mask = Array2::from_shape_fn((480, 640), |(row, _)| row < 400);
/// let left = Image::new(frame.slice(s![.., ..640]))?.with_mask(&mask)?;
/// assert_eq!(left.size(), Size::new(640, 480));
/// assert!(!left.is_usable(450, 0));
/// # Ok::<(), stereo_core::CoreError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Image<'a> {
    /// With alpha, if there is any, so that rows stay dense in memory.
    samples: Samples<'a>,
    blue_first: bool,
    mask: Option<Cow<'a, bool, Ix2>>,
}

impl<'a> Image<'a> {
    /// Wraps an `ndarray` array or view, or a buffer from the `image` crate, without a copy.
    ///
    /// # Errors
    /// If it is empty, too large (see [`Size::checked`]) or has more than four channels.
    pub fn new(source: impl IntoImage<'a>) -> Result<Self, CoreError> {
        source.into_image()
    }

    /// Wraps tightly packed rows of pixels, each of `channels` interleaved samples.
    ///
    /// # Errors
    /// As [`Self::new`], and if the slice's length does not match the size.
    pub fn from_slice<T: Sample>(
        samples: &'a [T],
        size: Size,
        channels: usize,
    ) -> Result<Self, CoreError> {
        let image =
            Self::from_strided_slice(samples, size, channels, size.width.saturating_mul(channels))?;
        let expected = size.pixels() * channels;
        if samples.len() != expected {
            return Err(CoreError::BufferLength { expected, actual: samples.len() });
        }
        Ok(image)
    }

    /// Wraps rows that start `row_stride` *samples* (not bytes) apart, as camera drivers deliver.
    ///
    /// # Errors
    /// As [`Self::new`], and if the rows overlap or the slice is too short for them.
    pub fn from_strided_slice<T: Sample>(
        samples: &'a [T],
        size: Size,
        channels: usize,
        row_stride: usize,
    ) -> Result<Self, CoreError> {
        let row = size.checked()?.width * check_channels(channels)?;
        if row_stride < row {
            return Err(CoreError::RowStride { expected: row, actual: row_stride });
        }
        let expected = row_stride.saturating_mul(size.height - 1).saturating_add(row);
        let too_short = CoreError::BufferLength { expected, actual: samples.len() };
        // `ndarray` would read a huge stride as a negative one.
        let strides = (row_stride.min(samples.len()), channels, 1);
        let shape = (size.height, size.width, channels).strides(strides);
        let view = ArrayView3::from_shape(shape, samples).map_err(|_| too_short)?;
        Self::from_samples(view.into())
    }

    fn from_samples<T: Sample>(mut array: CowArray<'a, T, Ix3>) -> Result<Self, CoreError> {
        let (height, width, channels) = array.dim();
        Size::new(width, height).checked()?;
        let blue_first = check_channels(channels)? == 3 && array.stride_of(Axis(2)) < 0;
        if blue_first {
            array.invert_axis(Axis(2));
        }
        Ok(Self { samples: T::erase(array), blue_first, mask: None })
    }

    /// Sets the mask: pixels where it is `false` are never matched.
    ///
    /// # Errors
    /// If its size differs from the image's.
    pub fn with_mask(self, mask: impl Into<CowArray<'a, bool, Ix2>>) -> Result<Self, CoreError> {
        let mask = mask.into();
        self.size().require("mask", Size::from_shape(mask.dim()))?;
        Ok(Self { mask: Some(mask), ..self })
    }

    /// Exchanges red and blue without a copy: for buffers in OpenCV's BGR or BGRA order.
    pub fn swap_red_and_blue(self) -> Self {
        Self { blue_first: !self.blue_first, ..self }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        with_samples!(&self.samples, array => Size::new(array.dim().1, array.dim().0))
    }

    /// Whether it is RGB rather than grey.
    pub fn is_colour(&self) -> bool {
        self.channels() >= 3
    }

    /// The samples in a pixel, alpha included.
    #[inline]
    pub(crate) fn channels(&self) -> usize {
        with_samples!(&self.samples, array => array.dim().2)
    }

    pub(crate) fn has_sample_type_of(&self, other: &Image<'a>) -> bool {
        std::mem::discriminant(&self.samples) == std::mem::discriminant(&other.samples)
    }

    /// Whether any pixel can be unusable: it has a mask, or its samples are `f32`.
    pub fn may_have_gaps(&self) -> bool {
        self.mask.is_some() || matches!(self.samples, Samples::F32(_))
    }

    /// The mask, if one was set.
    pub fn mask(&self) -> Option<ArrayView2<'_, bool>> {
        self.mask.as_ref().map(|mask| mask.view())
    }

    /// Whether this pixel is inside the image, unmasked and finite.
    pub fn is_usable(&self, row: usize, column: usize) -> bool {
        self.rgb(row, column).is_some()
    }

    /// A usable pixel's red, green and blue in the image's own units. Grey is given three times.
    pub fn rgb(&self, row: usize, column: usize) -> Option<[f32; 3]> {
        let channels = match (self.is_colour(), self.blue_first) {
            (false, _) => [0; 3],
            (true, false) => [0, 1, 2],
            (true, true) => [2, 1, 0],
        };
        fn read<T: Sample>(array: &CowArray<T, Ix3>, at: (usize, usize, usize)) -> Option<f32> {
            array.get(at).map(|&sample| sample.into())
        }
        let [red, green, blue] = with_samples!(&self.samples, array => {
            channels.map(|channel| read(array, (row, column, channel)))
        });
        let rgb = [red?, green?, blue?];
        let unmasked = self.mask.as_ref().is_none_or(|mask| mask[(row, column)]);
        (unmasked && rgb.iter().all(|sample| sample.is_finite())).then_some(rgb)
    }

    /// The same pixels, borrowed.
    pub fn view(&self) -> Image<'_> {
        Image {
            samples: with_samples!(&self.samples, array => Erase::erase(array.view().into())),
            blue_first: self.blue_first,
            mask: self.mask().map(CowArray::from),
        }
    }

    /// A rectangle of the image, borrowed.
    ///
    /// # Errors
    /// If the region is empty or not inside the image.
    pub fn crop(&self, region: Region) -> Result<Image<'_>, CoreError> {
        let region = region.inside(self.size())?;
        Ok(self.sliced(region.rows().into(), region.columns().into()))
    }

    /// The image flipped left to right, borrowed.
    pub fn mirrored(&self) -> Image<'_> {
        self.sliced(Slice::from(..), Slice::from(..).step_by(-1))
    }

    fn sliced(&self, rows: Slice, columns: Slice) -> Image<'_> {
        Image {
            samples: with_samples!(&self.samples, array => {
                Erase::erase(array.slice(s![rows, columns, ..]).into())
            }),
            blue_first: self.blue_first,
            mask: self.mask.as_ref().map(|mask| mask.slice(s![rows, columns]).into()),
        }
    }
}

fn check_channels(channels: usize) -> Result<usize, CoreError> {
    match channels {
        1..=4 => Ok(channels),
        actual => Err(CoreError::Channels { actual }),
    }
}
