//! Seeded random streams, and the noise and rounding of a camera.

use ndarray::parallel::prelude::*;
use ndarray::{Array, RemoveAxis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// A generator that depends on every key, so that parts of a job can draw in any order.
pub(crate) fn stream(keys: impl IntoIterator<Item = u64>) -> Xoshiro256PlusPlus {
    keys.into_iter().fold(Xoshiro256PlusPlus::seed_from_u64(0), |mut random, key| {
        Xoshiro256PlusPlus::seed_from_u64(random.next_u64() ^ key)
    })
}

/// Adds Gaussian noise of `sigma` 8-bit grey levels to an image, and clips it to `0..=1`.
pub(crate) fn add_noise<D: RemoveAxis>(image: &mut Array<f32, D>, sigma: f32, seed: u64) {
    image.outer_iter_mut().into_par_iter().enumerate().for_each(|(y, mut row)| {
        let mut random = stream([seed, y as u64]);
        for value in &mut row {
            let noise = if sigma > 0.0 { random.sample(StandardNormal) } else { 0.0_f32 };
            *value = (*value + sigma / 255.0 * noise).clamp(0.0, 1.0);
        }
    });
}

/// Rounds a value in `0..=1` to 8 bits.
pub(crate) fn quantise(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
