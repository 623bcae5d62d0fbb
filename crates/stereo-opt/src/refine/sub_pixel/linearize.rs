//! Finds what each pixel of a row, on its own, says about its disparity.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{self, Aligned, level};
use stereo_core::{Channels, GREY_LEVEL, PixelRows, Reach, Size, View};
use stereo_cost::Search;

use crate::refine::rows::{floats_at, masked};

const REACH: Reach = Reach::new(0, 3);

/// One grey level, squared, in the units of [`PixelRows`].
const SQUARE_LEVEL: f32 = (GREY_LEVEL * GREY_LEVEL) as f32;
/// The squared slope or residual above which a pixel's say stops growing.
const SATURATION: f32 = 30.0 * SQUARE_LEVEL;
/// The weight of the disparity that a pixel already has: a little, and more as the residual, which
/// stands in for the noise, grows.
const PRIOR: f32 = 0.05 * SQUARE_LEVEL;
const DOUBT: f32 = 0.6;

pub(super) struct Linearizer<'a> {
    images: [PixelRows<'a>; 2],
    /// For each image, its derivative at `x - 1` in the low half of element `x`, and at `x` in the
    /// high half. One scalar load then fetches two samples.
    pairs: [Aligned<i32>; 2],
    /// Each left pixel's partner lies between this column and the next.
    columns: Aligned<i32>,
    /// The four samples of the right derivative around each partner, as two pairs.
    samples: [Aligned<i32>; 2],
    width: usize,
}

impl<'a> Linearizer<'a> {
    pub(super) fn new(search: Search<'a>) -> Self {
        let (size, len) = (search.pair.size(), search.pair.size().padded_width());
        Self {
            images: [View::Left, View::Right]
                .map(|view| search.pair.rows(view, Channels::Grey, REACH)),
            pairs: std::array::from_fn(|_| Aligned::new(len + 2)),
            columns: Aligned::new(len),
            samples: std::array::from_fn(|_| Aligned::new(len)),
            width: size.width,
        }
    }

    pub(super) fn bytes(size: Size) -> usize {
        2 * PixelRows::bytes(size, REACH) + 6 * size_of::<i32>() * size.padded_width()
    }

    /// Writes the weight and the pull of each pixel of row `y`, whose disparities are `values`.
    pub(super) fn terms(&mut self, y: usize, values: &[f32], terms: [&mut [f32]; 2]) {
        self.images.iter_mut().for_each(|image| image.seek(y));
        dispatch!(level(), simd => {
            self.gather(simd, values);
            self.fit(simd, values, terms);
        });
    }

    #[simd]
    fn gather<S: Simd>(&mut self, simd: S, values: &[f32]) {
        for (image, pairs) in self.images.iter().zip(&mut self.pairs) {
            let from = |column: isize| {
                &image.padded_row(0, 0)[REACH.columns.wrapping_add_signed(column)..]
            };
            let (before, here) = (from(0).iter().zip(from(-2)), from(1).iter().zip(from(-1)));
            for (pair, (before, here)) in pairs.iter_mut().zip(before.zip(here)) {
                *pair = i32::from(here.0 - here.1) << 16
                    | i32::from((before.0 - before.1).cast_unsigned());
            }
        }
        let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
        for (index, columns) in self.columns.chunks_exact_mut(S::i32s::LEN).enumerate() {
            let x = index * S::i32s::LEN;
            (lanes + x as i32 - floats_at(simd, values, x).ceil().to_int::<S::i32s>())
                .store_slice(columns);
        }
        let ([near, far], right, last) =
            (&mut self.samples, &self.pairs[1][..self.width + 2], self.width - 1);
        for ((near, far), &column) in
            near.iter_mut().zip(far.iter_mut()).zip(&self.columns[..self.width])
        {
            let column = (column as usize).min(last);
            (*near, *far) = (right[column], right[column + 2]);
        }
    }

    #[simd]
    fn fit<S: Simd>(&self, simd: S, values: &[f32], [weights, pulls]: [&mut [f32]; 2]) {
        let lanes = S::f32s::LEN;
        let (left, near, far, columns) =
            (&self.pairs[0][..], &self.samples[0][..], &self.samples[1][..], &self.columns[..]);
        let outputs =
            weights[..values.len()].chunks_exact_mut(lanes).zip(pulls.chunks_exact_mut(lanes));
        for (index, (weights, pulls)) in outputs.enumerate() {
            let x = index * lanes;
            let ([before, here], [_, after]) = (unpack(simd, left, x), unpack(simd, left, x + 1));
            let left_value = (before + after + here * 4.0) * (1.0 / 6.0);
            let left_slope = (after - before) * 0.5;

            // The B-spline through the four samples, as a polynomial in the fraction.
            let ([a, b], [c, d]) = (unpack(simd, near, x), unpack(simd, far, x));
            let (linear, square, cube) =
                ((c - a) * 0.5, (a + c) * 0.5 - b, (d - a) * (1.0 / 6.0) + (b - c) * 0.5);
            let value = floats_at(simd, values, x);
            let t = value.ceil() - value;
            let right_value = b + square * (1.0 / 3.0) + t * (linear + t * (square + t * cube));
            let right_slope = linear + t * (square + square + t * cube * 3.0);

            let residual = right_value - left_value;
            let say = S::f32s::splat(simd, SATURATION)
                / (left_slope * left_slope + residual * residual + SATURATION);
            let in_view = simd::vector_at::<S, S::i32s>(simd, columns, x)
                .cast_unsigned()
                .simd_lt(self.width as u32);
            let weight = say * (left_slope * right_slope + residual * residual * DOUBT);
            (masked::<S>(in_view, weight) + PRIOR).store_slice(weights);
            masked::<S>(in_view, say * left_slope * residual).store_slice(pulls);
        }
    }
}

#[inline(always)]
fn unpack<S: Simd>(simd: S, pairs: &[i32], x: usize) -> [S::f32s; 2] {
    let pairs: S::i32s = simd::vector_at(simd, pairs, x);
    [((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float()]
}
