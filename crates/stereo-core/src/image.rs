//! An image of any supported pixel type and layout, borrowed or owned.

mod convert;

use image::{Rgb, RgbImage};
use ndarray::{
    ArrayView2, ArrayView3, ArrayViewMut1, Axis, CowArray, Ix2, Ix3, ShapeBuilder, Slice, s,
};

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
    samples: Samples<'a>,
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
        let shape = (size.height, size.width, channels).strides((row_stride, channels, 1));
        let view = ArrayView3::from_shape(shape, samples).map_err(|_| CoreError::BufferLength {
            expected: row_stride.saturating_mul(size.height - 1).saturating_add(row),
            actual: samples.len(),
        })?;
        Self::from_samples(view.into())
    }

    fn from_samples<T: Sample>(mut array: CowArray<'a, T, Ix3>) -> Result<Self, CoreError> {
        let (height, width, channels) = array.dim();
        Size::new(width, height).checked()?;
        let without_alpha = if check_channels(channels)? < 3 { 1 } else { 3 };
        array.slice_axis_inplace(Axis(2), Slice::from(..without_alpha));
        Ok(Self { samples: T::erase(array), mask: None })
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

    /// Reads the channels in reverse, without a copy: for buffers in OpenCV's BGR order.
    pub fn swap_red_and_blue(mut self) -> Self {
        with_samples!(&mut self.samples, array => array.invert_axis(Axis(2)));
        self
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        with_samples!(&self.samples, array => Size::new(array.dim().1, array.dim().0))
    }

    /// Whether it has three channels rather than one.
    pub fn is_colour(&self) -> bool {
        with_samples!(&self.samples, array => array.dim().2 == 3)
    }

    pub(crate) fn samples(&self) -> &Samples<'a> {
        &self.samples
    }

    /// Whether any pixel can be unusable: it has a mask, or its samples are `f32`.
    pub fn may_have_gaps(&self) -> bool {
        self.mask.is_some() || matches!(self.samples, Samples::F32(_))
    }

    /// Writes which pixels of a row are usable, and returns whether all are.
    ///
    /// # Panics
    /// If the row is outside the image or `usable` is not as long as the image is wide.
    pub fn usable_row(&self, row: usize, usable: &mut [bool]) -> bool {
        let mut flags = ArrayViewMut1::from(&mut *usable);
        match &self.mask {
            Some(mask) => flags.assign(&mask.row(row)),
            None => flags.fill(true),
        }
        if let Samples::F32(array) = &self.samples {
            let samples = array.index_axis(Axis(0), row);
            if !samples.fold(true, |all, sample| all & sample.is_finite()) {
                for channel in samples.columns() {
                    flags.zip_mut_with(&channel, |flag, sample| *flag &= sample.is_finite());
                }
            }
        }
        usable.iter().fold(true, |all, &flag| all & flag)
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
        fn read<T: Sample>(array: &CowArray<T, Ix3>, y: usize, x: usize) -> Option<[f32; 3]> {
            let channel = |c: usize| Some((*array.get((y, x, c % array.dim().2))?).into());
            Some([channel(0)?, channel(1)?, channel(2)?])
        }
        let rgb = with_samples!(&self.samples, array => read(array, row, column))?;
        let unmasked = self.mask.as_ref().is_none_or(|mask| mask[(row, column)]);
        (unmasked && rgb.iter().all(|sample| sample.is_finite())).then_some(rgb)
    }

    /// The same pixels, borrowed.
    pub fn view(&self) -> Image<'_> {
        Image {
            samples: with_samples!(&self.samples, array => Erase::erase(array.view().into())),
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
            mask: self.mask.as_ref().map(|mask| mask.slice(s![rows, columns]).into()),
        }
    }

    /// A copy for display, with unusable pixels black.
    ///
    /// `u8` is kept as it is. Other types are scaled so that white is the smallest of 1, 255,
    /// 1023, 4095, 16383 and 65535 that the image does not exceed by more than 1 in 1000 samples.
    pub fn to_rgb8(&self) -> RgbImage {
        let scale = 255.0 / self.nominal_white();
        let Size { width, height } = self.size();
        RgbImage::from_par_fn(width as u32, height as u32, |x, y| {
            let rgb = self.rgb(y as usize, x as usize).unwrap_or_default();
            Rgb(rgb.map(|sample| (sample * scale + 0.5) as u8))
        })
    }

    fn nominal_white(&self) -> f32 {
        fn holds<T: Sample>(array: &CowArray<T, Ix3>, white: f32) -> bool {
            let above = array.fold(0, |count, &sample| count + usize::from(sample.into() > white));
            above <= array.len() / 1000
        }
        if matches!(self.samples, Samples::U8(_)) {
            return 255.0;
        }
        [1.0, 255.0, 1023.0, 4095.0, 16383.0]
            .into_iter()
            .find(|&white| with_samples!(&self.samples, array => holds(array, white)))
            .unwrap_or(65535.0)
    }
}

fn check_channels(channels: usize) -> Result<usize, CoreError> {
    match channels {
        1..=4 => Ok(channels),
        actual => Err(CoreError::Channels { actual }),
    }
}
