//! Fits fractions of a pixel to the images themselves.

mod linearize;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level};
use stereo_core::{DisparityMap, InvalidOption, Memory, Reach, RowWindow, Size};
use stereo_cost::Search;

use self::linearize::Linearizer;
use super::rows::{FilterRow, filter_bytes, filter_rows, floats_at, masked};
use crate::{MatchError, Refinement};

/// Neighbours further than this from a pixel's disparity are on another surface.
const SAME_SURFACE: f32 = 1.0;
/// Smaller changes are not made, so that an exact disparity, such as infinity's, stays exact.
const ROUNDING_NOISE: f32 = 1e-5;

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
/// `w` limit the say of strong edges and outliers, and a prior holds flat and noisy areas still.
/// Disparities stay inside the map's range.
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
    /// How far the window reaches on each side, 1 to 16 pixels. Default 2.
    pub radius: usize,
    /// The most that a disparity may change, from 0 to 1 pixel. Default 0.4.
    pub max_change: f32,
}

impl Default for SubPixelFit {
    fn default() -> Self {
        Self { radius: 2, max_change: 0.4 }
    }
}

impl Refinement for SubPixelFit {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let (size, radius) = (map.size(), self.radius as isize);
        let range = [map.range().min() as f32, map.range().max() as f32];
        filter_rows(map, Reach::new(self.radius, self.radius), search.threads, || {
            let mut linearizer = Linearizer::new(search);
            let mut terms = RowWindow::new(size, 2, Reach::new(0, self.radius));
            let mut row_sums = RowWindow::new(size, 2, Reach::new(self.radius, 0));
            let (mut weights, mut pulls) =
                (Aligned::new(size.padded_width()), Aligned::new(size.padded_width()));
            move |FilterRow { y, window, output, .. }| {
                row_sums.seek(y, |row, planes| {
                    let dy = row as isize - y as isize;
                    let values = window.at(0, dy, 0);
                    terms.seek(row, |_, planes| linearizer.terms(row, values, two(planes)));
                    let taps = (-radius..=radius)
                        .map(|dx| [window.at(0, dy, dx), terms.at(0, 0, dx), terms.at(1, 0, dx)]);
                    let taps: Vec<_> = taps.collect();
                    dispatch!(level(), simd => sum_on_surface(simd, values, &taps, two(planes)));
                });
                let values = window.at(0, 0, 0);
                let taps = (-radius..=radius)
                    .map(|dy| [window.at(0, dy, 0), row_sums.at(0, dy, 0), row_sums.at(1, dy, 0)]);
                let taps: Vec<_> = taps.collect();
                dispatch!(level(), simd => {
                    sum_on_surface(simd, values, &taps, [&mut weights, &mut pulls]);
                    self.solve(simd, [values, &weights, &pulls], range, output);
                });
            }
        });
    }

    fn memory(&self, size: Size) -> Memory {
        let reach = Reach::new(self.radius, self.radius);
        let rows = 6 * RowWindow::<f32>::bytes(size, 1, reach) + Linearizer::bytes(size);
        Memory::per_thread(filter_bytes(size, reach) + rows)
    }

    fn check(&self) -> Result<(), MatchError> {
        InvalidOption::check("SubPixelFit::radius", self.radius, 1..=16)?;
        Ok(InvalidOption::check("SubPixelFit::max_change", self.max_change, 0.0..=1.0)?)
    }
}

impl SubPixelFit {
    #[simd]
    fn solve<S: Simd>(
        &self,
        simd: S,
        [values, weights, pulls]: [&[f32]; 3],
        [min, max]: [f32; 2],
        output: &mut [f32],
    ) {
        for (index, output) in output.chunks_exact_mut(S::f32s::LEN).enumerate() {
            let x = index * S::f32s::LEN;
            let (value, weight) = (floats_at(simd, values, x), floats_at(simd, weights, x));
            let change =
                (floats_at(simd, pulls, x) / weight).max(-self.max_change).min(self.max_change);
            // A hole has no weight, and so stays as it is.
            (weight.simd_gt(0.0) & change.abs().simd_gt(ROUNDING_NOISE))
                .select((value + change).max(min).min(max), value)
                .store_slice(output);
        }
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
    // Several vectors at once, so that additions do not wait for each other.
    const VECTORS: usize = 4;
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    for columns in (0..values.len() / (VECTORS * lanes))
        .map(|at| at * VECTORS * lanes..(at + 1) * VECTORS * lanes)
    {
        let (own, mut sums) = (&values[columns.clone()], [[zero; 2]; VECTORS]);
        for [values, weights, pulls] in taps {
            let (values, weights, pulls) =
                (&values[columns.clone()], &weights[columns.clone()], &pulls[columns.clone()]);
            for (index, [weight_sum, pull_sum]) in sums.iter_mut().enumerate() {
                let x = index * lanes;
                let (offset, weight) = (
                    floats_at(simd, values, x) - floats_at(simd, own, x),
                    floats_at(simd, weights, x),
                );
                let on_surface = offset.abs().simd_le(SAME_SURFACE);
                *weight_sum += masked::<S>(on_surface, weight);
                *pull_sum += masked::<S>(on_surface, floats_at(simd, pulls, x) + weight * offset);
            }
        }
        let outputs = weights[columns.clone()]
            .chunks_exact_mut(lanes)
            .zip(pulls[columns].chunks_exact_mut(lanes));
        for ([weight, pull], (weights, pulls)) in sums.iter().zip(outputs) {
            weight.store_slice(weights);
            pull.store_slice(pulls);
        }
    }
}
