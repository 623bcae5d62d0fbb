//! Random-dot stereograms: pairs in which disparity is the only cue to shape.
//!
//! After Julesz, "Binocular depth perception of computer-generated patterns" (Bell System Technical
//! Journal, 1960). Each left dot is copied to `x - d` in the right image. Where several land on one
//! pixel the nearest wins, and pixels that none reaches get fresh dots. Time and memory are linear.

use ndarray::{Array2, ArrayView2, Zip};
use rand::{Rng, RngExt};
use stereo_core::{DisparityMap, Size};

use crate::error::Rule;
use crate::sensor::{add_noise, stream};
use crate::{EvalError, Stereogram};

/// A classic field of whole disparities for [`RandomDots`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Relief {
    /// One disparity everywhere.
    Shift(i32),
    /// A centred square, half as wide as the image's shorter side.
    Square {
        /// The disparity around the square.
        background: i32,
        /// The disparity of the square.
        square: i32,
    },
    /// Centred squares stacked on each other, evenly narrowing.
    WeddingCake {
        /// The disparity around the cake.
        background: i32,
        /// The disparity that each tier adds.
        step: i32,
        /// The number of tiers.
        tiers: u8,
    },
}

impl Relief {
    /// The disparity of each left pixel.
    ///
    /// # Errors
    /// If the size is not allowed (see [`Size::checked`]).
    pub fn field(self, size: Size) -> Result<Array2<i32>, EvalError> {
        let side = size.checked()?.width.min(size.height);
        Ok(Array2::from_shape_fn(size.shape(), |(y, x)| {
            // The side of the centred square that passes through this pixel's centre.
            let ring = (2 * x + 1).abs_diff(size.width).max((2 * y + 1).abs_diff(size.height));
            let tier = |tiers: usize| tiers.saturating_sub(ring * (tiers + 1) / side) as i32;
            match self {
                Self::Shift(disparity) => disparity,
                Self::Square { background, square } => [background, square][tier(1) as usize],
                Self::WeddingCake { background, step, tiers } => {
                    background.saturating_add(step.saturating_mul(tier(tiers.into())))
                }
            }
        }))
    }
}

/// Makes random-dot stereograms (Julesz, 1960) with one-pixel dots on black.
///
/// ```
/// use stereo_core::Size;
/// use stereo_eval::{RandomDots, Relief};
///
/// let relief = Relief::Square { background: 2, square: 6 };
/// let dots = RandomDots::binary().generate(Size::new(64, 48), relief)?;
/// assert_eq!(dots.truth.get(24, 32), Some(6.0));
/// assert_eq!(dots.left[(24, 32)], dots.right[(24, 26)]);
/// assert!(!dots.visible[(24, 18)]); // behind the square, in the right view
/// # Ok::<(), stereo_eval::EvalError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct RandomDots {
    /// The share of pixels that are dots, from 0 to 1. Default 1.
    pub density: f64,
    /// The number of evenly spaced grey levels, black included, from 2 to 256. A dot takes any but
    /// black with equal chance. Default 256.
    pub levels: u16,
    /// The standard deviation of Gaussian noise added to each view, in grey levels of 255.
    /// Default 0.
    pub noise: f32,
    /// Chooses the dots and the noise. Default 0.
    pub seed: u64,
}

impl Default for RandomDots {
    fn default() -> Self {
        Self { density: 1.0, levels: 256, noise: 0.0, seed: 0 }
    }
}

impl RandomDots {
    /// Julesz's original: half the pixels white and half black.
    pub fn binary() -> Self {
        Self { density: 0.5, levels: 2, ..Self::default() }
    }

    /// A stereogram of a classic relief.
    ///
    /// # Errors
    /// As [`Self::generate_from`].
    pub fn generate(&self, size: Size, relief: Relief) -> Result<Stereogram<u8>, EvalError> {
        self.generate_from(relief.field(size)?.view())
    }

    /// A stereogram whose left view has these disparities.
    ///
    /// # Errors
    /// If an option is out of range, or as [`DisparityMap::from_values`].
    pub fn generate_from(&self, field: ArrayView2<'_, i32>) -> Result<Stereogram<u8>, EvalError> {
        Rule::SHARE.check("density", self.density)?;
        Rule("from 2 to 256", |n| (2.0..=256.0).contains(&n)).check("levels", self.levels)?;
        Rule::NOT_NEGATIVE.check("noise", self.noise)?;
        let size = Size::from_shape(field.dim()).checked()?;
        let truth = DisparityMap::from_values(field.mapv(|disparity| disparity as f32))?;

        let mut random = stream([self.seed]);
        let mut dots = || Array2::from_shape_simple_fn(size.shape(), || self.dot(&mut random));
        let (mut left, mut right) = (dots(), dots());
        let mut visible = Array2::from_elem(size.shape(), false);
        Zip::from(field.rows())
            .and(left.rows())
            .and(right.rows_mut())
            .and(visible.rows_mut())
            .par_for_each(|field, left, mut right, mut visible| {
                // Of the dots that share a target the rightmost is the nearest, so it goes first.
                let mut taken = vec![false; size.width];
                for x in (0..size.width).rev() {
                    let target = x.checked_add_signed(-field[x] as isize);
                    if let Some(target) = target.filter(|&t| taken.get(t) == Some(&false)) {
                        (right[target], taken[target], visible[x]) = (left[x], true, true);
                    }
                }
            });
        add_noise(&mut left, self.noise, random.next_u64());
        add_noise(&mut right, self.noise, random.next_u64());
        Ok(Stereogram { left, right, truth, visible }.into_u8())
    }

    fn dot(&self, random: &mut impl Rng) -> f32 {
        match random.random_bool(self.density) {
            true => f32::from(random.random_range(1..self.levels)) / f32::from(self.levels - 1),
            false => 0.0,
        }
    }
}
