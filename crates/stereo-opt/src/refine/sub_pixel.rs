//! Fits fractions of a pixel to the images themselves.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{
    Channels, DisparityMap, GREY_LEVEL, InvalidOption, Memory, PixelRows, Reach, RowWindow, Size,
    View,
};
use stereo_cost::Search;

use super::rows::{FilterRow, filter_bytes, filter_rows, vector_at};
use crate::{MatchError, Refinement};

const IMAGE_REACH: Reach = Reach::new(0, 3);
/// Neighbours further than this from a pixel's disparity are on another surface.
const SAME_SURFACE: f32 = 1.0;
/// The squared slope or residual, in grey levels, above which a pixel's say stops growing.
const SATURATION: f32 = 120.0;
/// The weight of the disparity that a pixel already has, in the same units.
const PRIOR: f32 = 10.0;

/// Removes the pull towards whole pixels that curves through costs have, so that slanted surfaces
/// come out flat and not as steps.
///
/// It takes one Gauss-Newton step on the difference between the images, as in Lucas and Kanade,
/// "An Iterative Image Registration Technique with an Application to Stereo Vision", IJCAI 1981.
/// With `L` and `R` the images' horizontal derivatives, so that brightness offsets drop out,
///
/// ```text
/// d = Σ w L′ (R′ dᵢ + R(x - dᵢ) - L(x)) / Σ w L′ R′
/// ```
///
/// over the pixels `i` of a window that lie on the same surface, found along rows and then down
/// the column. Both images pass through the cubic B-spline, which blurs almost equally at every
/// fraction. Weighting by `L′` rather than `R′` keeps noise from favouring half pixels. The weights
/// `w` limit the say of strong edges and outliers, and a weak prior holds flat areas still.
///
/// ```
/// use stereo_opt::{Matcher, refine::SubPixelFit};
///
/// let fast_and_smooth = Matcher::fast(0..=63)?.then(SubPixelFit::default())?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct SubPixelFit {
    /// How far the window reaches on each side, 1 to 16 pixels. Default 3.
    pub radius: usize,
    /// The most that a disparity may change, from 0 to 1 pixel. Default 0.5.
    pub max_change: f32,
}

impl Default for SubPixelFit {
    fn default() -> Self {
        Self { radius: 3, max_change: 0.5 }
    }
}

impl Refinement for SubPixelFit {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let (size, radius) = (map.size(), self.radius as isize);
        let (min, max) = (map.range().min() as f32, map.range().max() as f32);
        filter_rows(map, Reach::new(self.radius, self.radius), search.threads, || {
            let mut linearizer = Linearizer::new(search);
            let mut terms = RowWindow::new(size, 2, Reach::new(0, self.radius));
            let mut row_sums = RowWindow::new(size, 2, Reach::new(self.radius, 0));
            let mut sums = [vec![0.0; size.padded_width()], vec![0.0; size.padded_width()]];
            move |FilterRow { y, window, output, .. }| {
                row_sums.seek(y, |row, planes| {
                    let dy = row as isize - y as isize;
                    let values = window.at(0, dy, 0);
                    terms.seek(row, |_, planes| dispatch!(level(), simd => linearizer.terms(simd, row, values, two(planes))));
                    let taps = (-radius..=radius).map(|dx| [window.at(0, dy, dx), terms.at(0, 0, dx), terms.at(1, 0, dx)]);
                    dispatch!(level(), simd => sum_on_surface(simd, values, &taps.collect::<Vec<_>>(), two(planes)));
                });
                let values = window.at(0, 0, 0);
                let taps = (-radius..=radius)
                    .map(|dy| [window.at(0, dy, 0), row_sums.at(0, dy, 0), row_sums.at(1, dy, 0)]);
                dispatch!(level(), simd => {
                    sum_on_surface(simd, values, &taps.collect::<Vec<_>>(), sums.each_mut().map(|sums| &mut sums[..]));
                    for (((output, &value), &weight), &pull) in output.iter_mut().zip(values).zip(&sums[0]).zip(&sums[1]) {
                        let fitted = value + (pull / weight).clamp(-self.max_change, self.max_change);
                        // A hole has no weight, and so stays as it is.
                        *output = if weight > 0.0 { fitted.clamp(min, max) } else { value };
                    }
                });
            }
        });
    }

    fn memory(&self, size: Size) -> Memory {
        let reach = Reach::new(self.radius, self.radius);
        let rows =
            6 * RowWindow::<f32>::bytes(size, 1, reach) + 2 * PixelRows::bytes(size, IMAGE_REACH);
        Memory::per_thread(filter_bytes(size, reach) + rows)
    }

    fn check(&self) -> Result<(), MatchError> {
        InvalidOption::check("SubPixelFit::radius", self.radius, 1..=16)?;
        Ok(InvalidOption::check("SubPixelFit::max_change", self.max_change, 0.0..=1.0)?)
    }
}

fn two<'a>(mut planes: impl Iterator<Item = &'a mut [f32]>) -> [&'a mut [f32]; 2] {
    [planes.next(), planes.next()].map(Option::unwrap_or_default)
}

/// Adds up the taps that lie on each pixel's surface. A tap is a row each of disparities, weights
/// and pulls; a pull is a weight times the wanted change of that disparity.
#[simd]
fn sum_on_surface<S: Simd>(
    simd: S,
    values: &[f32],
    taps: &[[&[f32]; 3]],
    [weights, pulls]: [&mut [f32]; 2],
) {
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    for x in (0..values.len()).step_by(lanes) {
        let (own, mut weight_sum, mut pull_sum) = (vector_at(simd, values, x), zero, zero);
        for [values, weights, pulls] in taps {
            let (offset, weight) = (vector_at(simd, values, x) - own, vector_at(simd, weights, x));
            let on_surface = offset.abs().simd_le(SAME_SURFACE);
            weight_sum += on_surface.select(weight, zero);
            pull_sum += on_surface.select(vector_at(simd, pulls, x) + weight * offset, zero);
        }
        weight_sum.store_slice(&mut weights[x..x + lanes]);
        pull_sum.store_slice(&mut pulls[x..x + lanes]);
    }
}

/// Finds what each pixel of a row, on its own, says about its disparity.
struct Linearizer<'a> {
    images: [PixelRows<'a>; 2],
    /// Each image's derivative, from column -2.
    derivatives: [Vec<f32>; 2],
    columns: Vec<i32>,
    /// The four samples of the right derivative around each pixel's partner.
    samples: Vec<[f32; 4]>,
    width: usize,
}

impl<'a> Linearizer<'a> {
    fn new(search: Search<'a>) -> Self {
        let size = search.pair.size();
        Self {
            images: [View::Left, View::Right]
                .map(|view| search.pair.rows(view, Channels::Grey, IMAGE_REACH)),
            derivatives: std::array::from_fn(|_| vec![0.0; size.padded_width() + 4]),
            columns: vec![0; size.width],
            samples: vec![[0.0; 4]; size.width],
            width: size.width,
        }
    }

    #[simd]
    fn terms<S: Simd>(
        &mut self,
        _: S,
        y: usize,
        values: &[f32],
        [weights, pulls]: [&mut [f32]; 2],
    ) {
        let width = self.width;
        for (image, derivatives) in self.images.iter_mut().zip(&mut self.derivatives) {
            image.seek(y);
            let row = image.padded_row(0, 0);
            for ((derivative, after), before) in derivatives.iter_mut().zip(&row[2..]).zip(row) {
                *derivative = f32::from(after - before) / f32::from(GREY_LEVEL);
            }
        }
        let [left, right] = &self.derivatives;
        let (values, weights, pulls) =
            (&values[..width], &mut weights[..width], &mut pulls[..width]);
        let (columns, samples) = (&mut self.columns[..width], &mut self.samples[..width]);

        // The partner is at `column + fraction`.
        for x in 0..width {
            columns[x] = (x as i32).wrapping_sub(crate::winners::round(values[x].ceil()));
        }
        for (samples, &column) in samples.iter_mut().zip(&*columns) {
            samples.copy_from_slice(&right[(column as usize).min(width - 1) + 1..][..4]);
        }
        let (before, here, after) = (&left[1..][..width], &left[2..][..width], &left[3..][..width]);
        for x in 0..width {
            let (t, [a, b, c, d]) = (values[x].ceil() - values[x], samples[x]);
            let (linear, square, cube) =
                ((c - a) * 0.5, (a + c) * 0.5 - b, (d - a) * (1.0 / 6.0) + (b - c) * 0.5);
            let left_value = here[x] + (before[x] + after[x] - 2.0 * here[x]) * (1.0 / 6.0);
            let right_value = b + square * (1.0 / 3.0) + t * (linear + t * (square + t * cube));
            let (left_slope, right_slope) =
                ((after[x] - before[x]) * 0.5, linear + t * (2.0 * square + 3.0 * t * cube));

            let residual = right_value - left_value;
            let say = left_slope * SATURATION
                / (SATURATION + left_slope * left_slope + residual * residual);
            let in_view = columns[x].cast_unsigned() < width as u32;
            weights[x] = PRIOR + if in_view { say * right_slope } else { 0.0 };
            pulls[x] = if in_view { say * residual } else { 0.0 };
        }
    }
}
