//! Reads whole rows of an image with vector instructions.
//!
//! A row takes up to three passes, each of which the compiler vectorises: convert the samples in
//! the order that they have in memory, pick the channels, and reverse the result if the image is
//! mirrored. Only rows that are not dense in memory are converted sample by sample.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{ArrayView2, ArrayViewMut1, Axis};

use crate::sample::{Samples, with_samples};
use crate::simd::level;
use crate::{Image, Sample};

impl Image<'_> {
    /// Writes which pixels of a row are usable, and returns whether all are.
    ///
    /// # Panics
    /// If the row is outside the image or `usable` is not as long as the image is wide.
    pub fn usable_row(&self, row: usize, usable: &mut [bool]) -> bool {
        let (size, len) = (self.size(), usable.len());
        assert!(row < size.height && len == size.width, "{len} flags for row {row} of {size}");
        match self.mask.as_ref().map(|mask| mask.row(row)) {
            None => usable.fill(true),
            Some(mask) => match mask.as_slice_memory_order() {
                Some(flags) if mask.strides()[0] < 0 => {
                    usable.iter_mut().zip(flags.iter().rev()).for_each(|(to, &from)| *to = from);
                }
                _ => ArrayViewMut1::from(&mut *usable).assign(&mask),
            },
        }
        if let Samples::F32(array) = &self.samples {
            let samples = array.index_axis(Axis(0), row);
            if !samples.fold(true, |all, sample| all & sample.is_finite()) {
                let mut flags = ArrayViewMut1::from(&mut *usable);
                let without_alpha = if self.is_colour() { 3 } else { 1 };
                for channel in samples.columns().into_iter().take(without_alpha) {
                    flags.zip_mut_with(&channel, |flag, sample| *flag &= sample.is_finite());
                }
            }
        }
        usable.iter().fold(true, |all, &flag| all & flag)
    }

    /// Converts all samples of row `y`, alpha included, and returns whether the pixels in `target`
    /// run from right to left.
    pub(crate) fn convert_row<U>(
        &self,
        y: usize,
        target: &mut [U],
        convert: impl Fn(f32) -> U + Copy,
    ) -> bool {
        with_samples!(&self.samples, array => {
            let mut row = array.index_axis(Axis(0), y);
            let mirrored = row.stride_of(Axis(0)) < 0;
            if mirrored {
                row.invert_axis(Axis(0));
            }
            dispatch!(level(), simd => convert_samples(simd, row, target, convert));
            mirrored
        })
    }

    /// Calls `write` with each target and the red, green and blue of its pixel in `samples`, a row
    /// from [`Self::convert_row`]. It is inlined into a kernel, as one loop for each pixel format.
    #[inline(always)]
    pub(crate) fn unpack<U: Copy, Target>(
        &self,
        samples: &[U],
        targets: impl Iterator<Item = Target>,
        write: impl Fn(Target, [U; 3]),
    ) {
        macro_rules! unpack {
            ($pixel:pat => $rgb:expr) => {
                for (target, &$pixel) in targets.zip(samples.as_chunks().0) {
                    write(target, $rgb);
                }
            };
        }
        match (self.channels(), self.blue_first) {
            (1, _) => unpack!([grey] => [grey; 3]),
            (2, _) => unpack!([grey, _] => [grey; 3]),
            (3, false) => unpack!([r, g, b] => [r, g, b]),
            (3, true) => unpack!([b, g, r] => [r, g, b]),
            (_, false) => unpack!([r, g, b, _] => [r, g, b]),
            (_, true) => unpack!([b, g, r, _] => [r, g, b]),
        }
    }

    /// A function that writes a given row as converted RGB, with `gap` at unusable pixels.
    pub(crate) fn rgb_rows<U: Copy>(
        &self,
        gap: U,
        convert: impl Fn(f32) -> U + Copy,
    ) -> impl FnMut(usize, &mut [U]) {
        let mut samples = vec![gap; self.size().width * self.channels()];
        let mut usable = vec![true; self.size().width];
        move |y, rgb| {
            let pixels = rgb.as_chunks_mut().0;
            let mirrored = self.convert_row(y, &mut samples, convert);
            dispatch!(level(), simd => pack_rgb(simd, self, &samples, mirrored, pixels));
            if self.may_have_gaps() && !self.usable_row(y, &mut usable) {
                for (pixel, _) in pixels.iter_mut().zip(&usable).filter(|(_, usable)| !**usable) {
                    *pixel = [gap; 3];
                }
            }
        }
    }
}

/// Converts a row indexed `[column, channel]` to interleaved values.
#[simd]
fn convert_samples<S: Simd, T: Sample, U>(
    _: S,
    row: ArrayView2<T>,
    target: &mut [U],
    convert: impl Fn(f32) -> U,
) {
    if let Some(samples) = row.as_slice() {
        for (value, &sample) in target.iter_mut().zip(samples) {
            *value = convert(sample.into());
        }
    } else {
        for (channel, samples) in row.columns().into_iter().enumerate() {
            let values = target[channel..].iter_mut().step_by(row.ncols());
            values.zip(samples).for_each(|(value, &sample)| *value = convert(sample.into()));
        }
    }
}

#[simd]
fn pack_rgb<S: Simd, U: Copy>(
    _: S,
    image: &Image<'_>,
    samples: &[U],
    mirrored: bool,
    pixels: &mut [[U; 3]],
) {
    image.unpack(samples, pixels.iter_mut(), |pixel, rgb| *pixel = rgb);
    if mirrored {
        pixels.reverse();
    }
}
