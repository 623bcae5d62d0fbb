//! Solid fractal noise that leaves out what a pixel cannot resolve.
//!
//! Each octave is smooth value noise on its own tilted lattice, and eight octaves share one vector.
//! Octaves fade out as their cells shrink from two pixels to one: the "clamping" of Norton,
//! Rockwood and Skolmoski (SIGGRAPH 1982).

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8, u32x8};
use fearless_simd_macros::simd;
use stereo_core::simd::level;

const FREQUENCIES: [f32; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
const CLOUD_WEIGHTS: [f32; 8] = [0.8, 0.5, 0.3, 0.19, 0.12, 0.07, 0.04, 0.02];
const GRAIN_WEIGHTS: [[f32; 8]; 2] = [[0.15, 0.2, 0.25, 0.35, 0.55, 0.8, 1.0, 1.0], [1.0; 8]];
/// A rotation that leaves no lattice axis along an edge or a diagonal of a box.
const TILT: [[f32; 3]; 3] = [[0.36, 0.48, -0.8], [-0.8, 0.6, 0.0], [0.48, 0.64, 0.6]];
const HASH_STEPS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

/// Two sums of the same octaves, each with mean zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Noise {
    /// Mostly the coarse octaves, roughly from -1 to 1.
    pub clouds: f32,
    /// Mostly the fine octaves, all equally strong, so that there is detail at any distance.
    pub grain: f32,
}

/// The noise at `point` for a pixel `width` across, both in cells of the coarsest octave.
pub(super) fn noise(point: [f32; 3], width: f32, seed: u32) -> Noise {
    dispatch!(level(), simd => sum_octaves(simd, point, width, seed))
}

/// A number from -1 to 1 for each cell of a grid.
pub(super) fn cell_value(cell: [i32; 2], seed: u32) -> f32 {
    let key = (cell[0] as u32).wrapping_mul(HASH_STEPS[0])
        ^ (cell[1] as u32).wrapping_mul(HASH_STEPS[1])
        ^ seed;
    (key ^ key >> 15).wrapping_mul(HASH_STEPS[2]) as i32 as f32 / i32::MAX as f32
}

#[simd]
fn sum_octaves<S: Simd>(simd: S, point: [f32; 3], width: f32, seed: u32) -> Noise {
    let mut sums = Noise { clouds: 0.0, grain: 0.0 };
    let mut point = point;
    for (batch, first) in [1.0, 256.0].into_iter().enumerate() {
        if first * width >= 1.0 {
            break;
        }
        point = TILT.map(|row| row[0] * point[0] + row[1] * point[1] + row[2] * point[2]);
        let frequency = f32x8::load_array(simd, FREQUENCIES) * first;
        let fade = (f32x8::splat(simd, 1.0) / (frequency * width) - 1.0).clamp(0.0, 1.0);
        let octaves = value_noise(simd, point, frequency, seed) * fade;
        if batch == 0 {
            sums.clouds = (octaves * f32x8::load_array(simd, CLOUD_WEIGHTS)).reduce_sum();
        }
        sums.grain += (octaves * f32x8::load_array(simd, GRAIN_WEIGHTS[batch])).reduce_sum();
    }
    sums
}

/// Random values from -1 to 1 at the corners of a lattice, blended smoothly between them.
#[inline(always)]
fn value_noise<S: Simd>(simd: S, point: [f32; 3], frequency: f32x8<S>, seed: u32) -> f32x8<S> {
    // The offset keeps the octaves' lattices from lining up.
    let offset = f32x8::load_array(simd, [0.1, 17.7, 35.3, 52.9, 70.5, 88.2, 105.8, 123.4]);
    let (mut key, mut blend) = (u32x8::splat(simd, seed), [offset; 3]);
    for axis in 0..3 {
        let position = frequency * point[axis] + offset;
        let (cell, part) = (position.floor(), position - position.floor());
        key += cell.to_int::<i32x8<S>>().cast_unsigned() * HASH_STEPS[axis];
        blend[axis] = part * part * (part * -2.0 + 3.0);
    }
    let mut values = [offset; 8];
    for (corner, value) in (0_u32..).zip(&mut values) {
        let steps = [0, 1, 2].map(|axis| (corner >> axis & 1) * HASH_STEPS[axis]);
        let key = key + steps.into_iter().fold(0, u32::wrapping_add);
        let key = (key ^ (key >> 16)) * 0x7feb_352d;
        *value = ((key ^ (key >> 15)) * 0x846c_a68b).cast_signed().to_float();
    }
    for (axis, half) in [(2, 4), (1, 2), (0, 1)] {
        for low in 0..half {
            values[low] = values[low] + (values[low + half] - values[low]) * blend[axis];
        }
    }
    values[0] * (i32::MAX as f32).recip()
}

#[cfg(test)]
mod tests {
    use stereo_core::simd::InstructionSet;

    use super::*;

    /// One octave as a plain weighted sum of its cell's corners.
    fn reference(point: [f32; 3], octave: usize, seed: u32) -> f32 {
        let offset = [0.1, 17.7, 35.3, 52.9, 70.5, 88.2, 105.8, 123.4][octave];
        let tilted = TILT.map(|row| row.iter().zip(point).map(|(a, b)| a * b).sum::<f32>());
        let corners = (0..8).map(|corner| {
            let (mut key, mut weight) = (seed, 1.0);
            for axis in 0..3 {
                let position = tilted[axis] * FREQUENCIES[octave] + offset;
                let cell = position.floor() as i32 + (corner >> axis & 1);
                let near = 1.0 - (position - cell as f32).abs();
                key = key.wrapping_add((cell as u32).wrapping_mul(HASH_STEPS[axis]));
                weight *= near * near * (3.0 - 2.0 * near);
            }
            let key = (key ^ key >> 16).wrapping_mul(0x7feb_352d);
            weight * (key ^ key >> 15).wrapping_mul(0x846c_a68b) as i32 as f32 / i32::MAX as f32
        });
        corners.sum()
    }

    #[test]
    fn every_instruction_set_sums_the_octaves_that_a_pixel_resolves() {
        for set in InstructionSet::available() {
            let check = |seed: u32| {
                let point = [0.37, -0.61, 0.13].map(|step| step * seed as f32);
                let resolved = |weights: [f32; 8]| -> f32 {
                    (0..6).map(|octave| weights[octave] * reference(point, octave, seed)).sum()
                };
                let actual = noise(point, 1.0 / 64.0, seed);
                assert!((actual.clouds - resolved(CLOUD_WEIGHTS)).abs() < 1e-4, "{set}");
                assert!((actual.grain - resolved(GRAIN_WEIGHTS[0])).abs() < 1e-4, "{set}");
            };
            set.run(|| (0..100).for_each(check)).unwrap();
        }
    }
}
