//! Diffuse light from a sun and a sky. It depends on the surface point alone, never on the view.
//!
//! Nothing is sampled at random, so there is no noise to differ between views. A shadow is full
//! wherever the ray to the sun is blocked, and fades with the angle by which that ray clears an
//! object. Skylight dims with the nearness of other objects to points along the normal, after
//! Evans, "Fast approximations for global illumination on dynamic scenes" (SIGGRAPH course, 2006).

use nalgebra::Vector3;

use super::Snapshot;
use super::bvh::Beam;
use super::scene::{Body, Hit};
use super::shape::{Ray, Shape, Span};
use crate::EvalError;
use crate::error::Rule;

/// Diffuse light from a sun and a sky, the same from every view.
///
/// Colours are linear red, green and blue; 1 shows a surface in its own colour.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Lighting {
    /// The direction of the sun, of any length. By default it is above, to the left and behind a
    /// camera that looks along z.
    pub toward_sun: [f64; 3],
    /// Sunlight on a surface that faces it. Default warm white.
    pub sun: [f32; 3],
    /// Light on a surface that faces up. Default pale blue.
    pub sky: [f32; 3],
    /// Light on a surface that faces down. Default dim orange.
    pub ground: [f32; 3],
    /// The angle over which a shadow's edge fades, from 0 to 0.2 radians. Default 0.025.
    pub shadow_softness: f64,
    /// How far objects dim the light of sky and ground around them, in metres. Default 0.5.
    pub occlusion_reach: f64,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            toward_sun: [-0.7, -0.5, -0.51],
            sun: [1.45, 1.17, 0.82],
            sky: [0.33, 0.42, 0.62],
            ground: [0.42, 0.29, 0.22],
            shadow_softness: 0.025,
            occlusion_reach: 0.5,
        }
    }
}

impl Lighting {
    /// Even light without shadows, under which a moving point keeps its colour exactly.
    pub fn uniform() -> Self {
        let (sky, ground) = ([1.0; 3], [1.0; 3]);
        Self { sun: [0.0; 3], sky, ground, occlusion_reach: 0.0, ..Self::default() }
    }

    /// The same lighting with a unit direction, if it is in range.
    pub(super) fn checked(self) -> Result<Self, EvalError> {
        let toward_sun = Vector3::from(self.toward_sun);
        Rule::POSITIVE.check("the length of toward_sun", toward_sun.norm())?;
        for (name, color) in [("sun", self.sun), ("sky", self.sky), ("ground", self.ground)] {
            Rule::NOT_NEGATIVE.check_all(name, color)?;
        }
        Rule("from 0 to 0.2", |angle| (0.0..=0.2).contains(&angle))
            .check("shadow_softness", self.shadow_softness)?;
        Rule::NOT_NEGATIVE.check("occlusion_reach", self.occlusion_reach)?;
        Ok(Self { toward_sun: toward_sun.normalize().into(), ..self })
    }

    /// The light that falls on a surface point.
    pub(super) fn at(&self, snapshot: &Snapshot, hit: &Hit) -> Vector3<f32> {
        let upward = (1.0 - hit.normal.y as f32) / 2.0;
        let ambient = Vector3::from(self.ground).lerp(&self.sky.into(), upward);
        let facing = hit.normal.dot(&Vector3::from(self.toward_sun));
        let lit = facing > 0.0 && self.sun != [0.0; 3];
        let direct = if lit { facing * self.sunlit_share(snapshot, hit) } else { 0.0 };
        ambient * self.open_share(snapshot, hit) as f32 + Vector3::from(self.sun) * direct as f32
    }

    fn sunlit_share(&self, snapshot: &Snapshot, hit: &Hit) -> f64 {
        // Lifted past rounding error, so that a surface does not shade itself.
        let origin = hit.point + hit.normal * (1e-7 * (1.0 + hit.point.coords.amax()));
        let ray = Ray { origin, direction: self.toward_sun.into() };
        let mut share = 1.0_f64;
        snapshot.tree.search(Beam { spread: self.shadow_softness, ..ray.into() }, |id| {
            let body = &snapshot.bodies[id];
            if body.casts_shadow {
                let ray = body.local(&ray);
                if body.shape.intersect(&ray).is_some() {
                    share = 0.0;
                } else if id != hit.object && self.shadow_softness > 0.0 {
                    let angle = near_miss(body, &ray, share * self.shadow_softness);
                    share = share.min(angle / self.shadow_softness);
                }
            }
            if share > 0.0 { f64::INFINITY } else { -1.0 }
        });
        share * share * (3.0 - 2.0 * share)
    }

    fn open_share(&self, snapshot: &Snapshot, hit: &Hit) -> f64 {
        if self.occlusion_reach == 0.0 {
            return 1.0;
        }
        // Balls of these radii rest on the point, each inside the next.
        let radii = [0.1, 0.35, 1.0].map(|share| share * self.occlusion_reach);
        let normal = Ray { origin: hit.point, direction: hit.normal };
        let centre = Ray { origin: normal.at(radii[2]), ..normal };
        let mut filled = [0.0_f64; 3];
        let ball = Beam { length: 0.0, radius: radii[2] * 0.999, ..centre.into() };
        snapshot.tree.search(ball, |id| {
            let body = &snapshot.bodies[id];
            if body.casts_shadow && id != hit.object {
                let (normal, half) = (body.local(&normal), body.half_size);
                // A thing that is thin two ways, like a pole, blocks little of a large ball.
                let girth = 2.0 * (half.sum() - half.max() - half.min());
                for (filled, radius) in filled.iter_mut().zip(radii) {
                    let most = (girth / radius).min(1.0);
                    if most > *filled {
                        let enough = radius * (1.0 - *filled / most);
                        let clearance = body.shape.clearance(&normal.at(radius), enough);
                        *filled = most * (1.0 - clearance / radius);
                    }
                }
            }
            0.0
        });
        1.0 - 0.25 * filled.iter().sum::<f64>()
    }
}

/// The least angle by which a ray clears a body that it misses, where that is below `enough`.
fn near_miss(body: &Body, ray: &Ray, enough: f64) -> f64 {
    let angle = |distance| body.shape.clearance(&ray.at(distance), f64::INFINITY) / distance;
    if body.shape == Shape::Plane {
        return ray.direction.y.abs();
    } else if let Shape::Ellipsoid(radii) = body.shape {
        // Where the ray passes closest, in the space in which the body is a sphere.
        let weighted = Vector3::from_fn(|i, _| ray.direction[i] / (radii[i] * radii[i]));
        return angle((-ray.origin.coords.dot(&weighted) / ray.direction.dot(&weighted)).max(1e-6));
    }
    let within = |reach: f64| Span::of_box(ray, body.half_size.add_scalar(enough * reach));
    let reach = ray.origin.coords.norm() + body.half_size.norm();
    let Span { enter, exit } = within(within(reach).exit.clamp(0.0, reach));
    let enter = enter.max(1e-6);
    // The angle has one minimum beside a convex body, but one at each mouth of a tunnel.
    match (body.shape, -ray.origin.z / ray.direction.z) {
        _ if enter >= exit => enough,
        (Shape::Arch { .. }, middle) if enter < middle && middle < exit => {
            minimum(angle, enter, middle).min(minimum(angle, middle, exit))
        }
        _ => minimum(angle, enter, exit),
    }
}

/// The least value of a function with one minimum, by golden-section search.
fn minimum(function: impl Fn(f64) -> f64, mut from: f64, mut to: f64) -> f64 {
    let mut best = from + 0.618 * (to - from);
    let mut least = function(best);
    for _ in 0..8 {
        let probe = from + 0.382 * (to - from);
        let value = function(probe);
        if value < least {
            (to, best, least) = (best, probe, value);
        } else {
            (from, to) = (to, probe);
        }
    }
    least
}
