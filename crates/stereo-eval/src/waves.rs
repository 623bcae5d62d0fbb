//! Band-limited pairs with exact sub-pixel disparity.
//!
//! The texture is a sum of plane waves, `T(x, y) = 1/2 + A Σ sin(2π (u x + v y) + φ)`. The left
//! image samples it at whole pixels. For `d = a + b x + c y` the right image samples it at
//! `x = (x' + a + c y) / (1 - b)`, so neither image is interpolated from the other.
//!
//! The sine of a sum splits into factors of `x` and of `y`, which makes each image one matrix
//! product: 512 multiply-adds a pixel, and memory linear in pixels.

use std::f64::consts::{FRAC_PI_2, TAU};

use ndarray::Array2;
use rand::{Rng, RngExt};
use stereo_core::{DisparityMap, Size};

use crate::error::Rule;
use crate::sensor::{add_noise, stream};
use crate::{EvalError, Stereogram};

const WAVES: usize = 256;
/// The texture's standard deviation. Black and white are five of these from the mean.
const CONTRAST: f64 = 0.1;

/// A plane in space, as the disparity `offset + slope_x * x + slope_y * y` of left pixel `(x, y)`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct DisparityPlane {
    /// The disparity of the top left pixel.
    pub offset: f64,
    /// The change from one column to the next. Below 1, or the right camera sees the plane's back.
    pub slope_x: f64,
    /// The change from one row to the next.
    pub slope_y: f64,
}

impl DisparityPlane {
    /// A plane that faces the cameras: one disparity everywhere.
    pub fn shift(disparity: f64) -> Self {
        Self { offset: disparity, ..Self::default() }
    }

    /// The disparity at column `x` and row `y` of the left image.
    pub fn at(&self, x: f64, y: f64) -> f64 {
        self.offset + self.slope_x * x + self.slope_y * y
    }
}

/// Makes pairs of a smooth random texture, for measuring sub-pixel error and bias.
///
/// The texture is a sum of 256 sine waves in all directions, with equal energy in each octave as in
/// natural images. Both views evaluate that sum, so no interpolation error enters. Values lie in
/// `0..=1` with mean 0.5 and standard deviation 0.1; under one pixel in a million is clipped.
///
/// ```
/// use stereo_core::Size;
/// use stereo_eval::{DisparityPlane, RandomWaves};
///
/// let waves = RandomWaves::default().generate(Size::new(96, 64), DisparityPlane::shift(10.35))?;
/// assert_eq!(waves.truth.get(20, 50), Some(10.35));
/// assert!(!waves.visible[(20, 10)] && waves.visible[(20, 11)]);
/// let eight_bit = waves.into_u8();
/// # Ok::<(), stereo_eval::EvalError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct RandomWaves {
    /// The shortest wavelength in the left image, in pixels. Above 2, and more on a slanted plane,
    /// so that neither view aliases. Default 4.
    pub finest_wavelength: f64,
    /// The longest wavelength, in pixels. Default 64.
    pub coarsest_wavelength: f64,
    /// The standard deviation of Gaussian noise added to each view, in 255ths. Default 0.
    pub noise: f32,
    /// Chooses the texture and the noise. Default 0.
    pub seed: u64,
}

impl Default for RandomWaves {
    fn default() -> Self {
        Self { finest_wavelength: 4.0, coarsest_wavelength: 64.0, noise: 0.0, seed: 0 }
    }
}

impl RandomWaves {
    /// A pair that shows `plane`. The left image does not depend on the plane.
    ///
    /// # Errors
    /// If an option or the plane is out of range, if the texture would alias in either view, or as
    /// [`DisparityMap::from_values`].
    pub fn generate(
        &self,
        size: Size,
        plane: DisparityPlane,
    ) -> Result<Stereogram<f32>, EvalError> {
        self.check(plane)?;
        let shape = size.checked()?.shape();
        let disparity = |(y, x): (usize, usize)| plane.at(x as f64, y as f64);
        let truth = Array2::from_shape_fn(shape, |at| disparity(at).clamp(-1e30, 1e30) as f32);
        let truth = DisparityMap::from_values(truth)?;
        let columns = 0.0..=(size.width - 1) as f64;
        let visible =
            Array2::from_shape_fn(shape, |at| columns.contains(&(at.1 as f64 - disparity(at))));

        let mut random = stream([self.seed]);
        let waves: Vec<_> = (0..WAVES).map(|index| self.wave(index, &mut random)).collect();
        let shifted: Vec<_> = waves.iter().map(|wave| wave.in_right_view(plane)).collect();
        let (mut left, mut right) = rayon::join(|| sum(&waves, size), || sum(&shifted, size));
        add_noise(&mut left, self.noise, random.next_u64());
        add_noise(&mut right, self.noise, random.next_u64());
        Ok(Stereogram { left, right, truth, visible })
    }

    fn check(&self, plane: DisparityPlane) -> Result<(), EvalError> {
        Rule::FINITE.check("offset", plane.offset)?;
        Rule("finite and below 1", |slope| slope < 1.0).check("slope_x", plane.slope_x)?;
        Rule::FINITE.check("slope_y", plane.slope_y)?;
        Rule::NOT_NEGATIVE.check("noise", self.noise)?;
        Rule::FINITE.check("finest_wavelength", self.finest_wavelength)?;
        let stretch = 1.0 / (1.0 - plane.slope_x);
        let nyquist = 2.0 * stretch.max((plane.slope_y * stretch).hypot(1.0));
        if self.finest_wavelength <= nyquist {
            return Err(EvalError::Aliased { expected: nyquist, actual: self.finest_wavelength });
        }
        let band = self.coarsest_wavelength - self.finest_wavelength;
        Rule::NOT_NEGATIVE.check("coarsest_wavelength - finest_wavelength", band)
    }

    /// Draws a wave from the `index`th slice of the band, so that every seed covers all of it.
    fn wave(&self, index: usize, random: &mut impl Rng) -> Wave {
        let place = (index as f64 + random.random::<f64>()) / WAVES as f64;
        let ratio = self.coarsest_wavelength / self.finest_wavelength;
        let rate = TAU / (self.finest_wavelength * ratio.powf(place));
        let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
        Wave { rate_x: rate * cos, rate_y: rate * sin, phase: random.random_range(0.0..TAU) }
    }
}

/// `sin(rate_x * x + rate_y * y + phase)`.
struct Wave {
    rate_x: f64,
    rate_y: f64,
    phase: f64,
}

impl Wave {
    fn in_right_view(&self, plane: DisparityPlane) -> Self {
        let rate_x = self.rate_x / (1.0 - plane.slope_x);
        Self {
            rate_x,
            rate_y: self.rate_y + rate_x * plane.slope_y,
            phase: self.phase + rate_x * plane.offset,
        }
    }
}

fn sum(waves: &[Wave], size: Size) -> Array2<f32> {
    let amplitude = CONTRAST * (2.0 / waves.len() as f64).sqrt();
    // sin(p + q) = sin(p) cos(q) + sin(p + π/2) cos(q - π/2), so each wave is two terms.
    let term = |index: usize| (&waves[index / 2], (index % 2) as f64 * FRAC_PI_2);
    let down = Array2::from_shape_fn((size.height, 2 * waves.len()), |(y, index)| {
        let (wave, turn) = term(index);
        (amplitude * (wave.rate_y * y as f64 + wave.phase + turn).sin()) as f32
    });
    let across = Array2::from_shape_fn((2 * waves.len(), size.width), |(index, x)| {
        let (wave, turn) = term(index);
        (turn - wave.rate_x * x as f64).cos() as f32
    });
    down.dot(&across) + 0.5
}
