//! The result of stereo matching.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Zip};

use crate::{CoreError, DisparityRange, Size};

/// The image whose pixels a map describes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum View {
    /// Left `x` matches right `x - d`.
    #[default]
    Left,
    /// Right `x` matches left `x + d`. A point has the same `d` in both views.
    Right,
}

/// Why a pixel has no disparity.
///
/// A map stores a hole as a NaN whose payload is the reason, so any code that skips NaN is right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hole {
    /// No reason is recorded, as in a map read from a file.
    Unknown,
    /// The pixel is masked, is not finite, or lies outside the region of interest.
    Masked,
    /// Its partner lies outside the other image, or is masked there.
    OutOfView,
    /// A nearer surface hides the point from the other camera.
    Occluded,
    /// The best match failed a check.
    Mismatched,
    /// Nothing here matches better than chance, as in a clear sky.
    Textureless,
}

impl Hole {
    const QUIET_NAN: u32 = 0x7fc0_0000;

    /// The NaN that stands for this hole in [`DisparityMap::values`].
    pub const fn marker(self) -> f32 {
        f32::from_bits(Self::QUIET_NAN | self as u32)
    }

    /// Whether `value` is this hole's marker.
    #[inline(always)]
    pub const fn is(self, value: f32) -> bool {
        value.to_bits() == self.marker().to_bits()
    }

    /// The hole that `value` stands for, or `None` if it is a disparity.
    pub fn of(value: f32) -> Option<Self> {
        let known =
            [Self::Masked, Self::OutOfView, Self::Occluded, Self::Mismatched, Self::Textureless];
        value.is_nan().then(|| known.into_iter().find(|h| h.is(value)).unwrap_or(Self::Unknown))
    }
}

/// A disparity in pixels and a confidence for each pixel of one view.
///
/// ```
/// use ndarray::array;
/// use stereo_core::{DisparityMap, Hole};
///
/// let map = DisparityMap::from_values(array![[0.0, 2.5], [f32::NAN, -1.0]])?;
/// assert_eq!(map.get(0, 0), Some(0.0)); // zero is a disparity like any other
/// assert_eq!(map.get(1, 0), None);
/// assert_eq!(map.hole(1, 0), Some(Hole::Unknown));
/// assert_eq!(map.range().to_string(), "-1..=3");
/// # Ok::<(), stereo_core::CoreError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct DisparityMap {
    values: Array2<f32>,
    confidences: Array2<u8>,
    range: DisparityRange,
    view: View,
}

impl DisparityMap {
    /// The memory that a map takes for each pixel.
    pub const BYTES_PER_PIXEL: usize = size_of::<f32>() + size_of::<u8>();

    /// A left-view map of these values, each with full confidence, in the tightest range that
    /// holds them. NaN and infinite values become holes.
    ///
    /// # Errors
    /// If the size is not allowed (see [`Size::checked`]) or a value is beyond
    /// [`DisparityRange::LIMIT`].
    pub fn from_values(values: Array2<f32>) -> Result<Self, CoreError> {
        Size::from_shape(values.dim()).checked()?;
        let mut values = match values.is_standard_layout() {
            true => values,
            false => values.as_standard_layout().into_owned(),
        };
        // This also quietens signalling NaNs, which `min` and `max` do not pass over on ARM.
        values.mapv_inplace(|value| match value.is_finite() {
            true => value,
            false => Hole::of(value).unwrap_or(Hole::Unknown).marker(),
        });
        let (min, max) = values.fold((f32::NAN, f32::NAN), |(lo, hi), &v| (lo.min(v), hi.max(v)));
        if let Some(actual) =
            [min, max].into_iter().find(|v| v.abs() > DisparityRange::LIMIT as f32)
        {
            return Err(CoreError::DisparityTooLarge { actual });
        }
        Ok(Self {
            confidences: values.mapv(|value| if value.is_nan() { 0 } else { u8::MAX }),
            range: DisparityRange::new(min.floor() as i32, max.ceil() as i32)?,
            view: View::Left,
            values,
        })
    }

    /// Makes this a left-view map of `size` and `range` that is about to be overwritten.
    /// At an unchanged size it keeps its memory and its contents.
    ///
    /// # Errors
    /// If the size is not allowed (see [`Size::checked`]).
    pub fn prepare(&mut self, size: Size, range: DisparityRange) -> Result<(), CoreError> {
        if size.checked()? != self.size() {
            self.values = Array2::zeros(size.shape());
            self.confidences = Array2::zeros(size.shape());
        }
        (self.range, self.view) = (range, View::Left);
        Ok(())
    }

    /// The same values, labelled as belonging to `view`.
    pub fn with_view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Turns the map of a pair into the map of the [mirrored](crate::StereoPair::mirrored) pair:
    /// flips it left to right and changes its view.
    pub fn mirror(&mut self) {
        let width = self.size().width.max(1);
        let (values, confidences) = self.slices_mut();
        values.chunks_exact_mut(width).for_each(<[_]>::reverse);
        confidences.chunks_exact_mut(width).for_each(<[_]>::reverse);
        self.view = match self.view {
            View::Left => View::Right,
            View::Right => View::Left,
        };
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        Size::from_shape(self.values.dim())
    }

    /// The range that its disparities lie in. For a matcher's result, the range searched.
    pub fn range(&self) -> DisparityRange {
        self.range
    }

    /// The image whose pixels it describes.
    pub fn view(&self) -> View {
        self.view
    }

    /// The disparity of a pixel, or `None` at a hole or outside the map.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<f32> {
        self.values.get((row, column)).copied().filter(|value| !value.is_nan())
    }

    /// Why a pixel has no disparity, or `None` if it has one or is outside the map.
    pub fn hole(&self, row: usize, column: usize) -> Option<Hole> {
        Hole::of(*self.values.get((row, column))?)
    }

    /// How far to trust a pixel's disparity, from 0 (filled in, or a tie) to 1.
    /// It ranks pixels and is not a probability.
    pub fn confidence(&self, row: usize, column: usize) -> Option<f32> {
        self.get(row, column).map(|_| f32::from(self.confidences[(row, column)]) / 255.0)
    }

    /// The share of pixels that have a disparity, from 0 to 1.
    pub fn density(&self) -> f64 {
        let known = self.values.fold(0, |count, value| count + usize::from(!value.is_nan()));
        known as f64 / self.values.len().max(1) as f64
    }

    /// Turns each pixel whose [confidence](Self::confidence) is below `least` into a hole.
    pub fn discard_below(&mut self, least: f32) {
        Zip::from(&mut self.values).and(&self.confidences).par_for_each(|value, &confidence| {
            if f32::from(confidence) / 255.0 < least && !value.is_nan() {
                *value = Hole::Mismatched.marker();
            }
        });
    }

    /// All disparities, in row-major order, with NaN at holes.
    pub fn values(&self) -> ArrayView2<'_, f32> {
        self.values.view()
    }

    /// All confidences, from 0 to 255. Those at holes mean nothing.
    pub fn confidences(&self) -> ArrayView2<'_, u8> {
        self.confidences.view()
    }

    /// The disparities and the confidences, for writing. Keep each value in [`Self::range`], or
    /// make it a [`Hole::marker`].
    pub fn planes_mut(&mut self) -> (ArrayViewMut2<'_, f32>, ArrayViewMut2<'_, u8>) {
        (self.values.view_mut(), self.confidences.view_mut())
    }

    /// [`Self::values`] and [`Self::confidences`] as plain slices, row after row.
    #[expect(clippy::missing_panics_doc, reason = "every constructor makes row-major planes")]
    pub fn slices(&self) -> (&[f32], &[u8]) {
        self.values.as_slice().zip(self.confidences.as_slice()).expect("planes are row-major")
    }

    /// [`Self::planes_mut`] as plain slices, row after row.
    #[expect(clippy::missing_panics_doc, reason = "every constructor makes row-major planes")]
    pub fn slices_mut(&mut self) -> (&mut [f32], &mut [u8]) {
        self.values
            .as_slice_mut()
            .zip(self.confidences.as_slice_mut())
            .expect("planes are row-major")
    }

    /// The disparities, with NaN at holes.
    pub fn into_values(self) -> Array2<f32> {
        self.values
    }
}

/// Maps are equal when they hold the same bits, so equal holes are equal although they are NaN.
impl PartialEq for DisparityMap {
    fn eq(&self, other: &Self) -> bool {
        (self.size(), self.range, self.view) == (other.size(), other.range, other.view)
            && Zip::from(&self.values)
                .and(&other.values)
                .and(&self.confidences)
                .and(&other.confidences)
                .all(|a, b, c, d| a.to_bits() == b.to_bits() && (a.is_nan() || c == d))
    }
}
