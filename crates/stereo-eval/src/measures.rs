//! How far a disparity map is from the truth.
//!
//! Bad-N and RMS are those of Scharstein and Szeliski, "A taxonomy and evaluation of dense
//! two-frame stereo correspondence algorithms" (IJCV 2002); D1 is that of Menze and Geiger, "Object
//! scene flow for autonomous vehicles" (CVPR 2015). Time is linear, and memory is 8 bytes a scored
//! pixel.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, CowArray, Zip, s};
use rayon::prelude::*;
use stereo_core::{DisparityMap, Size};

use crate::EvalError;

/// How pixels that have a true disparity but no estimate are counted.
///
/// There is no default: figures compare only under one rule, so every call names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Holes {
    /// A hole is bad at every threshold. It has no error in pixels, so the means leave it out.
    Bad,
    /// Holes are left out of every measure. Quote the density too: a sparser map scores better.
    Skip,
    /// KITTI's background rule: a hole takes the smaller of the nearest disparities to its left and
    /// right, or the only one. Empty rows are then filled likewise from above and below, and an
    /// empty map with zero. The mask plays no part in the filling.
    Fill,
}

/// The errors of a disparity map, from which each measure is read.
///
/// A pixel is scored if the truth has a disparity there and the mask, if any, is `true`. Shares run
/// from 0 to 1. Bad-N and RMS follow Scharstein and Szeliski (IJCV 2002), and D1 follows Menze and
/// Geiger (CVPR 2015).
///
/// ```
/// use ndarray::array;
/// use stereo_core::DisparityMap;
/// use stereo_eval::{DisparityErrors, Holes};
///
/// let truth = DisparityMap::from_values(array![[10.0, 10.0, 10.0, 10.0]])?;
/// let estimate = DisparityMap::from_values(array![[10.0, f32::NAN, 10.0, 14.0]])?;
///
/// let errors = DisparityErrors::new(&estimate, &truth, None, Holes::Fill)?;
/// assert_eq!((errors.bad(1.0), errors.rms(), errors.density()), (0.25, Some(2.0), 0.75));
/// assert_eq!(DisparityErrors::new(&estimate, &truth, None, Holes::Bad)?.bad(1.0), 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct DisparityErrors {
    compared: Vec<Comparison>,
    bad_holes: usize,
    density: f64,
}

#[derive(Debug, Clone, Copy)]
struct Comparison {
    error: f32,
    truth: f32,
}

impl DisparityErrors {
    /// Compares `estimate` with `truth` where `mask` is `true`.
    ///
    /// # Errors
    /// If the sizes or the views differ, or if no pixel is left to score.
    pub fn new(
        estimate: &DisparityMap,
        truth: &DisparityMap,
        mask: Option<ArrayView2<'_, bool>>,
        holes: Holes,
    ) -> Result<Self, EvalError> {
        truth.size().require("estimate", estimate.size())?;
        if let Some(mask) = mask {
            truth.size().require("mask", Size::from_shape(mask.dim()))?;
        }
        if estimate.view() != truth.view() {
            return Err(EvalError::ViewMismatch {
                expected: truth.view(),
                actual: estimate.view(),
            });
        }
        let values: CowArray<'_, _, _> = match holes {
            Holes::Fill => filled(estimate.values()).into(),
            Holes::Bad | Holes::Skip => estimate.values().into(),
        };

        let (mut pixels, mut estimated, mut compared) = (0, 0, Vec::new());
        Zip::indexed(truth.values()).and(estimate.values()).and(&values).for_each(
            |at, &truth, raw, value| {
                if !truth.is_nan() && mask.is_none_or(|mask| mask[at]) {
                    pixels += 1;
                    estimated += usize::from(!raw.is_nan());
                    if !value.is_nan() {
                        compared.push(Comparison { error: value - truth, truth });
                    }
                }
            },
        );
        let bad_holes = match (holes, pixels, estimated) {
            (_, 0, _) => return Err(EvalError::NoTruth),
            (Holes::Skip, _, 0) => return Err(EvalError::NoEstimate { pixels }),
            (Holes::Skip | Holes::Fill, ..) => 0,
            (Holes::Bad, ..) => pixels - estimated,
        };
        Ok(Self { compared, bad_holes, density: estimated as f64 / pixels as f64 })
    }

    /// The share of pixels that are off by more than `threshold` pixels. NaN if `threshold` is.
    pub fn bad(&self, threshold: f32) -> f64 {
        match threshold.is_nan() {
            true => f64::NAN,
            false => self.share(|pixel| pixel.error.abs() > threshold),
        }
    }

    /// KITTI's outlier rate: the share of pixels off by more than both 3 px and 5 % of the truth.
    pub fn d1(&self) -> f64 {
        self.share(|pixel| pixel.error.abs() > (0.05 * pixel.truth.abs()).max(3.0))
    }

    /// The root of the mean squared error in pixels.
    /// Like the other means, it is `None` only if every pixel is a hole under [`Holes::Bad`].
    pub fn rms(&self) -> Option<f64> {
        self.mean(|error| error * error).map(f64::sqrt)
    }

    /// The mean absolute error in pixels.
    pub fn mean_absolute(&self) -> Option<f64> {
        self.mean(f64::abs)
    }

    /// The mean of estimate minus truth in pixels: positive if surfaces are put too near.
    pub fn bias(&self) -> Option<f64> {
        self.mean(|error| error)
    }

    /// The share of the masked pixels with truth that had an estimate, before any filling.
    pub fn density(&self) -> f64 {
        self.density
    }

    /// The number of pixels that [`Self::bad`] and [`Self::d1`] are shares of.
    pub fn pixels(&self) -> usize {
        self.compared.len() + self.bad_holes
    }

    fn share(&self, is_bad: impl Fn(&Comparison) -> bool + Sync) -> f64 {
        let bad = self.sum(|pixel| f64::from(is_bad(pixel)));
        (bad + self.bad_holes as f64) / self.pixels() as f64
    }

    fn mean(&self, term: impl Fn(f64) -> f64 + Sync) -> Option<f64> {
        let sum = self.sum(|pixel| term(pixel.error.into()));
        (!self.compared.is_empty()).then(|| sum / self.compared.len() as f64)
    }

    /// Adds fixed chunks in a fixed order, so rounding does not depend on the thread count.
    fn sum(&self, term: impl Fn(&Comparison) -> f64 + Sync) -> f64 {
        let chunks = self.compared.par_chunks(1 << 14);
        chunks.map(|chunk| chunk.iter().map(&term).sum()).collect::<Vec<f64>>().iter().sum()
    }
}

/// Applies [`Holes::Fill`].
fn filled(values: ArrayView2<'_, f32>) -> Array2<f32> {
    let mut values = values.to_owned();
    Zip::from(values.rows_mut()).par_for_each(fill_line);
    if values.iter().any(|value| value.is_nan()) {
        Zip::from(values.columns_mut()).par_for_each(fill_line);
        values.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
    }
    values
}

fn fill_line(mut line: ArrayViewMut1<'_, f32>) {
    let (mut gap_start, mut before) = (0, f32::NAN);
    for index in 0..line.len() {
        let after = line[index];
        if !after.is_nan() {
            (gap_start..index).for_each(|hole| line[hole] = before.min(after));
            (gap_start, before) = (index + 1, after);
        }
    }
    line.slice_mut(s![gap_start..]).fill(before);
}
