//! Turns a shot into an image.
//!
//! Rays go through each pixel's centre and corners. Where all five meet one face, the pixel is
//! shaded once, with the texture filtered over its footprint. Elsewhere a finer grid of rays
//! measures the share of the pixel that each face covers, and each is shaded once. So only things
//! that slip between the five rays, under about 0.7 px wide, can be missed.

use image::RgbImage;
use nalgebra::{Point2, Vector2, Vector3, vector};
use ndarray::parallel::prelude::*;
use ndarray::{Array2, Array3, ArrayViewMut3, Axis};
use rand::Rng;

use super::Shot;
use super::material::{Footprint, GAMMA};
use super::scene::Hit;
use crate::EvalError;
use crate::error::Rule;
use crate::sensor::{add_noise, quantise, stream};

/// The rows that one task renders, sharing the rays through their corners.
const STRIP_ROWS: usize = 12;

/// How light becomes pixel values: averaged over each pixel, scaled, rolled off smoothly toward
/// white, encoded with a gamma of 2.2, and made noisy.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Sensor {
    /// A pixel on an edge takes the square of this many rays, from 1 to 16. Default 4.
    pub edge_samples: u8,
    /// The factor on all light. Default 1.
    pub exposure: f32,
    /// The standard deviation of Gaussian noise in each channel, in grey levels of 255. Default 0.
    pub noise: f32,
    /// Chooses the noise, which also differs for each time and camera pose. Default 0.
    pub seed: u64,
}

impl Default for Sensor {
    fn default() -> Self {
        Self { edge_samples: 4, exposure: 1.0, noise: 0.0, seed: 0 }
    }
}

impl Sensor {
    fn check(&self) -> Result<(), EvalError> {
        Rule("from 1 to 16", |n| (1.0..=16.0).contains(&n))
            .check("edge_samples", self.edge_samples)?;
        Rule::NOT_NEGATIVE.check("exposure", self.exposure)?;
        Rule::NOT_NEGATIVE.check("noise", self.noise)
    }

    fn respond(&self, light: f32) -> f32 {
        let light = (light * self.exposure).min(1e3);
        (light / (1.0 + light.powi(4)).sqrt().sqrt()).powf(GAMMA.recip())
    }
}

impl Shot {
    /// The 8-bit image. Where there is no surface it is black.
    ///
    /// # Errors
    /// If an option of the sensor is out of range.
    pub fn image(&self, sensor: &Sensor) -> Result<RgbImage, EvalError> {
        let values = self.image_f32(sensor)?;
        let mut image = RgbImage::new(self.size().width as u32, self.size().height as u32);
        image.iter_mut().zip(&values).for_each(|(byte, &value)| *byte = quantise(value));
        Ok(image)
    }

    /// The image before rounding: values in `0..=1`, indexed `[row, column, channel]`.
    ///
    /// # Errors
    /// If an option of the sensor is out of range.
    pub fn image_f32(&self, sensor: &Sensor) -> Result<Array3<f32>, EvalError> {
        sensor.check()?;
        let mut image = Array3::zeros((self.size().height, self.size().width, 3));
        let strips = image.axis_chunks_iter_mut(Axis(0), STRIP_ROWS).into_par_iter().enumerate();
        strips.for_each(|(index, strip)| self.render_strip(index * STRIP_ROWS, strip, sensor));

        let pose = self.world_from_camera();
        let place = pose.translation.vector.iter().chain(&pose.rotation.coords).copied();
        let keys = place.chain([self.snapshot.time()]).map(f64::to_bits).chain([sensor.seed]);
        add_noise(&mut image, sensor.noise, stream(keys).next_u64());
        Ok(image)
    }

    fn render_strip(&self, top: usize, mut strip: ArrayViewMut3<'_, f32>, sensor: &Sensor) {
        let (rows, columns, _) = strip.dim();
        let position = |y: usize, x: usize| Point2::new(x as f64, (top + y) as f64);
        let corners = Array2::from_shape_fn((rows + 1, columns + 1), |(y, x)| {
            self.hit(position(y, x) - Vector2::repeat(0.5)).as_ref().map(face)
        });
        let mut patches = Vec::new();
        for (y, x) in ndarray::indices((rows, columns)) {
            let (pixel, around) =
                (position(y, x), [(y, x), (y, x + 1), (y + 1, x), (y + 1, x + 1)]);
            let centre = self.hit(pixel);
            patches.clear();
            patches.extend(centre.map(|hit| Patch { pixel, hit, share: 1.0 }));
            if around.iter().any(|&corner| corners[corner] != centre.as_ref().map(face)) {
                self.divide(pixel, sensor.edge_samples, &mut patches);
            }
            let light: Vector3<f32> = patches.iter().map(|patch| self.shade(patch)).sum();
            (0..3).for_each(|channel| strip[(y, x, channel)] = sensor.respond(light[channel]));
        }
    }

    /// Shares a pixel out among faces, by a grid of rays sheared so that no two line up.
    fn divide(&self, centre: Point2<f64>, side: u8, patches: &mut Vec<Patch>) {
        patches.iter_mut().for_each(|patch| patch.share = 0.0);
        let (n, share) = (f64::from(side), f32::from(side).powi(-2));
        for (i, j) in ndarray::indices((side.into(), side.into())) {
            let [i, j] = [i, j].map(|index: usize| (index as f64 + 0.5) / n - 0.5);
            let pixel = centre + vector![i + j / n, j - i / n];
            let Some(hit) = self.hit(pixel) else { continue };
            match patches.iter_mut().find(|patch| face(&patch.hit) == face(&hit)) {
                Some(patch) => patch.share += share,
                None => patches.push(Patch { pixel, hit, share }),
            }
        }
    }

    /// The light that a patch adds to its pixel.
    fn shade(&self, &Patch { pixel, ref hit, share }: &Patch) -> Vector3<f32> {
        let pose = &self.snapshot.bodies[hit.object].pose;
        // Where a neighbouring ray meets the tangent plane, tried on both sides for a lens's rim.
        let step = |axis: Vector2<f64>| {
            const NUDGE: f64 = 1e-3;
            let ray = self.ray(pixel + axis * NUDGE).or_else(|| self.ray(pixel - axis * NUDGE))?;
            let distance =
                hit.normal.dot(&(hit.point - ray.origin)) / hit.normal.dot(&ray.direction);
            let step = (ray.at(distance) - hit.point) / NUDGE;
            step.sum().is_finite().then(|| pose.inverse_transform_vector(&step))
        };
        let albedo = self.snapshot.texture(hit.object).albedo(&Footprint {
            centre: pose.inverse_transform_point(&hit.point),
            normal: pose.inverse_transform_vector(&hit.normal),
            steps: [Vector2::x(), Vector2::y()]
                .map(|axis| step(axis).unwrap_or(Vector3::repeat(hit.distance))),
        });
        albedo.component_mul(&self.snapshot.scene().lighting().at(&self.snapshot, hit)) * share
    }
}

/// The part of a pixel that one face covers, and a ray that meets it there.
struct Patch {
    pixel: Point2<f64>,
    hit: Hit,
    share: f32,
}

fn face(hit: &Hit) -> (usize, usize) {
    (hit.object, hit.face)
}
