//! Procedural colour, averaged over the patch of surface that a pixel covers.
//!
//! A slanted patch is covered by a row of round taps along its long axis, as in McCormack et al.,
//! "Feline" (SIGGRAPH 1999). Each tap filters noise by dropping octaves, and stripes by their
//! integral.

use nalgebra::{Point3, Vector3};

use super::noise::{cell_value, noise};
use crate::EvalError;
use crate::error::Rule;

/// The exponent that takes a stored colour to linear light.
pub(super) const GAMMA: f32 = 2.2;
const MAX_TAPS: f32 = 4.0;

/// Where a [`Material`] shows its accent colour. Lengths are metres in the object's own frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Pattern {
    /// In soft patches, like stucco.
    #[default]
    Mottled,
    /// In winding veins.
    Marble,
    /// In streaks along y.
    Wood,
    /// In every other layer of this thickness along y.
    Stripes(f64),
    /// In every other square of this side, each with its own shade.
    Checker(f64),
    /// In the joints between staggered bricks, each with its own shade.
    Bricks {
        /// The length of a brick and its joint.
        length: f64,
        /// The height of a brick and its joint.
        height: f64,
        /// The width of a joint.
        joint: f64,
    },
}

/// A matt surface whose texture is fixed in its object.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Material {
    /// The main colour, as red, green and blue with a gamma of 2.2. Default light grey.
    pub color: [u8; 3],
    /// The second colour. Default dark grey.
    pub accent: [u8; 3],
    /// Where the second colour shows. Default mottled.
    pub pattern: Pattern,
    /// The size of the largest patches, in metres. Detail goes down to 1/32768 of it. Default 0.8.
    pub scale: f64,
    /// The contrast of the speckle that covers any pattern, from 0 to 1. Default 0.25.
    pub grain: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self::new([200; 3], [110; 3], Pattern::Mottled)
    }
}

impl Material {
    /// A pattern of two colours, with the default scale and grain.
    pub const fn new(color: [u8; 3], accent: [u8; 3], pattern: Pattern) -> Self {
        Self { color, accent, pattern, scale: 0.8, grain: 0.25 }
    }

    /// One colour with no texture at all: the hardest case for a matcher.
    pub const fn plain(color: [u8; 3]) -> Self {
        Self { grain: 0.0, ..Self::new(color, color, Pattern::Mottled) }
    }
}

/// The surface under one pixel, in the object's frame.
pub(super) struct Footprint {
    pub centre: Point3<f64>,
    pub normal: Vector3<f64>,
    /// How far the point moves for one pixel along x, and for one along y.
    pub steps: [Vector3<f64>; 2],
}

/// A checked material with its colours in linear light.
#[derive(Debug)]
pub(super) struct Texture {
    material: Material,
    colors: [Vector3<f32>; 2],
    seed: u32,
}

impl Texture {
    pub(super) fn new(material: Material, seed: u32) -> Result<Self, EvalError> {
        Rule::LENGTH.check("scale", material.scale)?;
        Rule::SHARE.check("grain", material.grain)?;
        match material.pattern {
            Pattern::Mottled | Pattern::Marble | Pattern::Wood => {}
            Pattern::Stripes(size) | Pattern::Checker(size) => Rule::LENGTH.check("cell", size)?,
            Pattern::Bricks { length, height, joint } => {
                Rule::LENGTH.check_all("cell", [length, height])?;
                Rule::SHARE.check("joint / cell", joint / length.min(height))?;
            }
        }
        let linear = |color| Vector3::from(color).map(|v: u8| (f32::from(v) / 255.0).powf(GAMMA));
        Ok(Self { material, colors: [material.color, material.accent].map(linear), seed })
    }

    /// The mean share of red, green and blue light that the footprint reflects.
    pub(super) fn albedo(&self, footprint: &Footprint) -> Vector3<f32> {
        // The axes of the ellipse that the two steps span.
        let [x, y] = footprint.steps;
        let (xx, xy, yy) = (x.dot(&x), x.dot(&y), y.dot(&y));
        let gap = ((xx - yy).powi(2) / 4.0 + xy * xy).sqrt();
        let [major, minor] = [gap, -gap].map(|gap| ((xx + yy) / 2.0 + gap).max(1e-24));
        let axis = if xx > yy { x * (major - yy) + y * xy } else { x * xy + y * (major - xx) };
        let (major, minor) = (major.sqrt(), minor.sqrt());

        let width = minor.max(major / f64::from(MAX_TAPS));
        // A nearly round footprint gets one tap, a little wider.
        let taps = ((major / width) as f32 + 0.6).clamp(1.0, MAX_TAPS) as u8;
        let spacing = major / f64::from(taps);
        let step = axis.try_normalize(0.0).unwrap_or_default() * spacing;
        let tap = |index| {
            let point = footprint.centre + step * (f64::from(index) - f64::from(taps - 1) / 2.0);
            self.tap(point, &footprint.normal, width.max(spacing))
        };
        (0..taps).map(tap).sum::<Vector3<f32>>() / f32::from(taps)
    }

    fn tap(&self, point: Point3<f64>, normal: &Vector3<f64>, width: f64) -> Vector3<f32> {
        let Material { pattern, scale, grain, .. } = self.material;
        let mut cell = (point / scale).cast::<f32>();
        if pattern == Pattern::Wood {
            cell.y /= 6.0;
        }
        let blur = (width / scale) as f32;
        let noise = noise(cell.into(), blur, self.seed);
        // Squares and bricks lie in the plane of the two axes that are most nearly tangent.
        let flat = || [point.zy(), point.xz(), point.xy()][normal.iamax()];
        let shade = |u: f64, v: f64| cell_value([u.floor() as i32, v.floor() as i32], self.seed);

        let (accent, shade) = match pattern {
            Pattern::Mottled => (0.5 + 0.7 * noise.clouds, 0.0),
            Pattern::Wood => (0.5 + 0.4 * noise.grain, 0.0),
            Pattern::Marble => {
                let phase = cell.coords.sum() + 2.5 * noise.clouds + 0.06 * noise.grain;
                (pulses(phase.into(), 0.2, (0.2 + 4.0 * blur).into()), 0.0)
            }
            Pattern::Stripes(size) => (0.5 + 0.5 * square_wave(point.y / size, width / size), 0.0),
            Pattern::Checker(size) => {
                let at = flat() / size;
                let sign = square_wave(at.x, width / size) * square_wave(at.y, width / size);
                (0.5 + 0.5 * sign, sign.abs() * shade(at.x, at.y))
            }
            Pattern::Bricks { length, height, joint } => {
                let at = flat();
                let v = at.y / height;
                let u = at.x / length + v.floor() / 2.0;
                // What differs between rows gives way to its mean as a tap comes to span two.
                let one_row = square_wave(v, width / height).abs();
                let upright = one_row * pulses(u, joint / length, width / length)
                    + (1.0 - one_row) * (joint / length) as f32;
                let level = pulses(v, joint / height, width / height);
                let one_brick = one_row * square_wave(u, width / length).abs();
                (level + upright - level * upright, one_brick * shade(u, v))
            }
        };
        let brightness = (1.0 + 0.22 * shade) * (1.0 + grain * noise.grain).max(0.0);
        self.colors[0].lerp(&self.colors[1], accent.clamp(0.0, 1.0)) * brightness
    }
}

/// The share of a window at `x` that is covered by pulses `duty` wide, centred on the integers.
fn pulses(x: f64, duty: f64, window: f64) -> f32 {
    let integral = |x: f64| x.floor() * duty + (x - x.floor()).min(duty);
    let start = x + (duty - window) / 2.0;
    ((integral(start + window) - integral(start)) / window) as f32
}

/// The mean over a window at `x` of a wave that is 1 in even cells and -1 in odd ones.
fn square_wave(x: f64, window: f64) -> f32 {
    2.0 * pulses(x / 2.0 - 0.25, 0.5, window / 2.0) - 1.0
}
