//! Reads an image of any type and layout as rows of 16-bit fixed point.

use std::ops::Deref;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::simd::{Aligned, level};
use crate::tone::Tone;
use crate::{Image, Reach, RowWindow, Size};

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
/// within ±16320, so their differences fit in `i16`; the gain is lowered, by up to 32 times, if
/// that would clip more than about a thousandth of the pixels.
/// Unusable pixels read as 0.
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
    /// One row of an image with several channels.
    interleaved: Aligned<i16>,
    usable: Vec<bool>,
}

impl<'a> PixelRows<'a> {
    pub(crate) fn new(image: Image<'a>, tone: Tone, channels: Channels, reach: Reach) -> Self {
        let (size, samples) = (image.size(), image.channels());
        let planes = if channels == Channels::Colour && image.is_colour() { 3 } else { 1 };
        Self {
            window: RowWindow::new(size, planes, reach),
            interleaved: Aligned::new(if samples > 1 { samples * size.width } else { 0 }),
            usable: vec![true; size.width],
            image,
            tone,
        }
    }

    /// The most memory that such a reader takes.
    pub fn bytes(size: Size, reach: Reach) -> usize {
        RowWindow::<i16>::bytes(size, 3, reach) + size.width * (size_of::<[i16; 4]>() + 1)
    }

    /// As [`RowWindow::keep`].
    pub fn keep(&mut self, rows: usize) {
        self.window.keep(rows);
    }

    /// Centres the window on row `y`.
    pub fn seek(&mut self, y: usize) {
        let Self { image, tone, window, interleaved, usable } = self;
        let tone = *tone;
        window.seek(y, |y, planes| {
            let mut planes = planes.map(|plane| &mut plane[..usable.len()]);
            let mut planes =
                [planes.next(), planes.next(), planes.next()].map(Option::unwrap_or_default);
            let target = if interleaved.is_empty() { &mut *planes[0] } else { &mut **interleaved };
            let mirrored = image.convert_row(y, target, move |sample| tone.apply(sample));
            dispatch!(level(), simd => to_planes(simd, image, interleaved, mirrored, &mut planes));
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

/// Finishes a converted row. A row of one channel is in its plane already, and `interleaved` is
/// then empty, as are the planes that are not wanted.
#[simd]
fn to_planes<S: Simd>(
    _: S,
    image: &Image<'_>,
    interleaved: &[i16],
    mirrored: bool,
    planes: &mut [&mut [i16]; 3],
) {
    let [first, green, blue] = planes;
    if green.is_empty() {
        image.unpack(interleaved, first.iter_mut(), |grey, [r, g, b]| {
            *grey =
                ((306 * i32::from(r) + 601 * i32::from(g) + 117 * i32::from(b) + 512) >> 10) as i16;
        });
    } else {
        let targets = first.iter_mut().zip(green.iter_mut()).zip(blue.iter_mut());
        image.unpack(interleaved, targets, |((r, g), b), pixel| [*r, *g, *b] = pixel);
    }
    if mirrored {
        for plane in planes {
            plane.reverse();
        }
    }
}
