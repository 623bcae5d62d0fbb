//! Reads an image of any type and layout as rows of 16-bit fixed point.

use std::ops::Deref;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{ArrayView2, Axis};

use crate::sample::with_samples;
use crate::simd::{Aligned, level};
use crate::tone::Tone;
use crate::{Image, Reach, RowWindow, Sample, Size};

/// The value of one grey level in [`PixelRows`].
pub const GREY_LEVEL: i16 = 16;

/// Which planes [`PixelRows`] gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Channels {
    /// One plane: luma, by the weights of ITU-R BT.601.
    #[default]
    Grey,
    /// Red, green and blue for a colour image, and one plane for a grey one.
    Colour,
}

/// A [`RowWindow`] on one image of a pair; see [`StereoPair::rows`](crate::StereoPair::rows).
///
/// Values are in sixteenths ([`GREY_LEVEL`]) of a *grey level*. The pair's 1st percentile is grey
/// level 0 and its 99th is 255, whatever the pixel type, bit depth or exposure. Values stay
/// within ±16320, so their differences fit in `i16`. Unusable pixels read as 0.
///
/// ```
/// use ndarray::array;
/// use stereo_core::{Channels, GREY_LEVEL, Reach, StereoPair, View};
///
/// let twelve_bit = array![[0_u16, 819, 4095]];
/// let pair = StereoPair::new(&twelve_bit, &twelve_bit)?;
/// let mut rows = pair.rows(View::Left, Channels::Grey, Reach::NONE);
/// rows.seek(0);
/// assert_eq!(rows.at(0, 0, 0)[..3], [0, 51 * GREY_LEVEL, 255 * GREY_LEVEL]);
/// # Ok::<(), stereo_core::CoreError>(())
/// ```
#[derive(Debug)]
pub struct PixelRows<'a> {
    image: Image<'a>,
    tone: Tone,
    window: RowWindow<i16>,
    /// One row of a colour image, interleaved.
    colours: Aligned<i16>,
    usable: Vec<bool>,
}

impl<'a> PixelRows<'a> {
    pub(crate) fn new(image: Image<'a>, tone: Tone, channels: Channels, reach: Reach) -> Self {
        let size = image.size();
        let planes = if channels == Channels::Colour && image.is_colour() { 3 } else { 1 };
        Self {
            window: RowWindow::new(size, planes, reach),
            colours: Aligned::new(if image.is_colour() { 3 * size.width } else { 0 }),
            usable: vec![true; size.width],
            image,
            tone,
        }
    }

    /// The most memory that such a reader takes.
    pub fn bytes(size: Size, reach: Reach) -> usize {
        RowWindow::<i16>::bytes(size, 3, reach) + size.width * (size_of::<[i16; 3]>() + 1)
    }

    /// As [`RowWindow::keep`].
    pub fn keep(&mut self, rows: usize) {
        self.window.keep(rows);
    }

    /// Centres the window on row `y`.
    pub fn seek(&mut self, y: usize) {
        let Self { image, tone, window, colours, usable } = self;
        window.seek(y, |y, planes| {
            let mut planes = planes.map(|plane| &mut plane[..usable.len()]);
            let mut planes =
                [planes.next(), planes.next(), planes.next()].map(Option::unwrap_or_default);
            with_samples!(image.samples(), array => {
                let row = array.index_axis(Axis(0), y);
                dispatch!(level(), simd => read_row(simd, row, *tone, colours, &mut planes));
            });
            if image.may_have_gaps() && !image.usable_row(y, usable) {
                for plane in planes {
                    plane
                        .iter_mut()
                        .zip(&*usable)
                        .for_each(|(value, &keep)| *value *= i16::from(keep));
                }
            }
        });
    }

    /// Which pixels are usable in the row that was loaded last.
    pub(crate) fn usable(&self) -> &[bool] {
        &self.usable
    }
}

impl Deref for PixelRows<'_> {
    type Target = RowWindow<i16>;

    #[inline]
    fn deref(&self) -> &RowWindow<i16> {
        &self.window
    }
}

/// Converts a row indexed `[column, channel]`. Planes that are not wanted are empty.
#[simd]
fn read_row<S: Simd, T: Sample>(
    _: S,
    row: ArrayView2<T>,
    tone: Tone,
    colours: &mut [i16],
    planes: &mut [&mut [i16]; 3],
) {
    let [first, green, blue] = planes;
    let target = if row.ncols() == 1 { &mut **first } else { &mut *colours };
    if let Some(samples) = row.as_slice() {
        for (value, &sample) in target.iter_mut().zip(samples) {
            *value = tone.apply(sample.into());
        }
    } else {
        for (channel, samples) in row.columns().into_iter().enumerate() {
            let values = target[channel..].iter_mut().step_by(row.ncols());
            values.zip(samples).for_each(|(value, &sample)| *value = tone.apply(sample.into()));
        }
    }

    let pixels = colours.as_chunks::<3>().0;
    if green.is_empty() {
        for (grey, &[r, g, b]) in first.iter_mut().zip(pixels) {
            *grey =
                ((306 * i32::from(r) + 601 * i32::from(g) + 117 * i32::from(b) + 512) >> 10) as i16;
        }
    } else {
        for (((r, g), b), &pixel) in
            first.iter_mut().zip(green.iter_mut()).zip(blue.iter_mut()).zip(pixels)
        {
            [*r, *g, *b] = pixel;
        }
    }
}
