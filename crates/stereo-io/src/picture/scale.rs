//! Colours for numbers.

use std::ops::RangeInclusive;

use image::{Rgb, RgbImage};
use ndarray::{ArrayView2, Zip};
use rayon::prelude::*;
use stereo_core::DisparityRange;

use crate::IoError;

/// A run of colours from low to high. None comes near black, which is kept for holes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Palette {
    /// Blue through green to red, which shows the most detail: for disparity and depth.
    #[default]
    Turbo,
    /// Purple to yellow, evenly brighter and safe for colour-blind readers: for confidence.
    Viridis,
    /// Purple through orange to pale yellow: for the size of an error.
    Inferno,
    /// Blue through white to red: for signed differences.
    BlueRed,
}

impl Palette {
    fn colour(self, fraction: f64) -> [u8; 3] {
        let (gradient, low, high) = match self {
            Self::Turbo => (colorous::TURBO, 0.05, 0.97),
            Self::Viridis => (colorous::VIRIDIS, 0.0, 1.0),
            Self::Inferno => (colorous::INFERNO, 0.2, 1.0),
            Self::BlueRed => (colorous::RED_BLUE, 0.95, 0.05),
        };
        gradient.eval_continuous(low + (high - low) * fraction).into_array()
    }
}

/// A fixed mapping from values to colours, so that pictures of different frames can be compared.
///
/// A value outside the range gets the colour of the nearer end; one that is not finite is a hole.
///
/// ```
/// use ndarray::array;
/// use stereo_io::ColourScale;
///
/// let scale = ColourScale::new(0.0..=20.0)?.reversed().with_label("depth (m)");
/// let depth = array![[1.5, 12.0, f32::NAN]];
/// assert_eq!(scale.paint(&depth)[(2, 0)], ColourScale::HOLE);
/// assert!(scale.paint_with_legend(&depth).height() > 1);
/// # Ok::<(), stereo_io::IoError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ColourScale {
    pub(super) min: f64,
    pub(super) max: f64,
    pub(super) label: String,
    palette: Palette,
    is_reversed: bool,
}

impl ColourScale {
    /// The colour of a hole.
    pub const HOLE: Rgb<u8> = Rgb([0, 0, 0]);

    /// A scale over `range` in the default palette.
    ///
    /// # Errors
    /// Unless the range is finite and its start is below its end.
    pub fn new(range: RangeInclusive<f32>) -> Result<Self, IoError> {
        match range.into_inner() {
            (min, max) if min.is_finite() && max.is_finite() && min < max => {
                Ok(Self::between(min.into(), max.into()))
            }
            (min, max) => Err(IoError::ColourRange { min, max }),
        }
    }

    /// A scale over a disparity range, labelled as such.
    pub fn for_disparity(range: DisparityRange) -> Self {
        let max = range.max().max(range.min() + 1);
        Self::between(range.min().into(), max.into()).with_label("disparity (px)")
    }

    fn between(min: f64, max: f64) -> Self {
        Self { min, max, label: String::new(), palette: Palette::default(), is_reversed: false }
    }

    /// The same scale in other colours.
    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// Names the quantity and its unit in the legend. Characters outside ASCII are drawn as `?`.
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The colours in the opposite order: for depth, so that near is red as it is for disparity.
    pub fn reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    /// The colour at this fraction of the way from the low end to the high one.
    pub(super) fn colour_at(&self, fraction: f64) -> Rgb<u8> {
        Rgb(self.palette.colour(if self.is_reversed { 1.0 - fraction } else { fraction }))
    }

    /// A picture with a pixel for each value.
    pub fn paint<'a>(&self, values: impl Into<ArrayView2<'a, f32>>) -> RgbImage {
        const STEPS: usize = 1023;
        let table: Vec<_> = (0..=STEPS).map(|i| self.colour_at(i as f64 / STEPS as f64)).collect();
        let (values, steps_per_unit) = (values.into(), STEPS as f64 / (self.max - self.min));
        let mut picture = RgbImage::new(values.ncols() as u32, values.nrows() as u32);
        let rows = picture.par_chunks_mut(3 * values.ncols().max(1)).zip(values.outer_iter());
        rows.with_min_len(32).for_each(|(pixels, values)| {
            Zip::from(pixels.as_chunks_mut().0).and(values).for_each(|pixel, &value| {
                let step = ((f64::from(value) - self.min) * steps_per_unit + 0.5) as usize;
                *pixel = if value.is_finite() { table[step.min(STEPS)] } else { Self::HOLE }.0;
            });
        });
        picture
    }

    /// [`Self::paint`] above a [legend](Self::legend).
    pub fn paint_with_legend<'a>(&self, values: impl Into<ArrayView2<'a, f32>>) -> RgbImage {
        let picture = self.paint(values);
        super::arrange([&picture, &self.legend(picture.width())], 1, 0)
    }
}
