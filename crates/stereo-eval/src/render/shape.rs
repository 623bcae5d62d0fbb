//! Solids, each described as the space behind a few walls.
//!
//! A line is behind each wall for one span of its length, so the overlap of the spans gives exact
//! hits. A point's signed distances from the walls give its face, its normal and its clearance.

use nalgebra::{Point3, Vector3, vector};

use crate::EvalError;
use crate::error::Rule;

/// A solid centred on the origin of its own frame, in which -y is up. Lengths are metres, from
/// 1e-6 to 1e6. A camera inside a solid sees its walls, so one cuboid makes a room.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Shape {
    /// The plane `y = 0`, seen from either side. It ends 1,000 km from the origin.
    Plane,
    /// A box with these side lengths along x, y and z.
    Cuboid([f64; 3]),
    /// An ellipsoid with these radii along x, y and z.
    Ellipsoid([f64; 3]),
    /// A cone around the y axis, cut off flat at both ends.
    Cone {
        /// The radius at the top, which may be zero.
        top: f64,
        /// The radius at the bottom, which may be zero.
        bottom: f64,
        /// The length along y.
        height: f64,
    },
    /// A box with a semicircular tunnel along z, centred on its bottom face.
    Arch {
        /// The box's side lengths along x, y and z.
        size: [f64; 3],
        /// The tunnel's radius.
        radius: f64,
    },
}

impl Shape {
    /// An ellipsoid with equal radii.
    pub const fn sphere(radius: f64) -> Self {
        Self::Ellipsoid([radius; 3])
    }

    /// A cone with equal radii.
    pub const fn cylinder(radius: f64, height: f64) -> Self {
        Self::Cone { top: radius, bottom: radius, height }
    }

    pub(super) fn check(&self) -> Result<(), EvalError> {
        match *self {
            Self::Plane => Ok(()),
            Self::Cuboid(size) | Self::Ellipsoid(size) => Rule::LENGTH.check_all("size", size),
            Self::Cone { top, bottom, height } => {
                Rule::NOT_NEGATIVE.check_all("radius", [top, bottom])?;
                Rule::LENGTH.check_all("size", [top.max(bottom), height])
            }
            Self::Arch { size, radius } => {
                Rule::LENGTH.check("radius", radius)?;
                Rule::LENGTH.check_all("size", size)
            }
        }
    }

    /// Half the sides of the box around it.
    #[inline(always)]
    pub(super) fn half_size(&self) -> Vector3<f64> {
        match *self {
            Self::Plane => vector![1e6, 0.0, 1e6],
            Self::Cuboid(size) | Self::Arch { size, .. } => Vector3::from(size) / 2.0,
            Self::Ellipsoid(radii) => radii.into(),
            Self::Cone { top, bottom, height } => {
                vector![top.max(bottom), height / 2.0, top.max(bottom)]
            }
        }
    }

    /// How far along `ray` it first crosses the surface.
    #[inline]
    pub(super) fn intersect(&self, ray: &Ray) -> Option<f64> {
        let (o, d) = (ray.origin.coords, ray.direction);
        match *self {
            Self::Plane | Self::Cuboid(_) => Span::of_box(ray, self.half_size()).first_crossing(),
            Self::Ellipsoid(radii) => {
                let [o, d] = [o, d].map(|v| v.component_div(&Vector3::from(radii)));
                Span::of_quadric(d.dot(&d), o.dot(&d), o.dot(&o) - 1.0).first_crossing()
            }
            Self::Cone { top, bottom, height } => {
                let slope = (bottom - top) / height;
                let (radius, growth) = ((top + bottom) / 2.0 + slope * o.y, slope * d.y);
                let a = d.x * d.x + d.z * d.z - growth * growth;
                let b = o.x * d.x + o.z * d.z - radius * growth;
                let roots = Span::of_quadric(a, b, o.x * o.x + o.z * o.z - radius * radius);
                // A steep line passes through the cone and its mirror image, outside the roots.
                let side = match (a < 0.0, growth > 0.0) {
                    (false, _) => roots,
                    (true, true) => Span { enter: roots.exit, ..Span::ALL },
                    (true, false) => Span { exit: roots.enter, ..Span::ALL },
                };
                side.and(Span::of_slab(o.y, d.y, height / 2.0)).first_crossing()
            }
            Self::Arch { size, radius } => {
                let block = Span::of_box(ray, self.half_size());
                let (o, d) = (vector![o.x, o.y - size[1] / 2.0], d.xy());
                let tunnel = Span::of_quadric(d.dot(&d), o.dot(&d), o.dot(&o) - radius * radius);
                let before = block.and(Span { exit: tunnel.enter, ..Span::ALL });
                let after = block.and(Span { enter: tunnel.exit, ..Span::ALL });
                before.first_crossing().or_else(|| after.first_crossing())
            }
        }
    }

    /// The number of the face that a surface point lies on, and a unit normal there of either sign.
    #[inline]
    pub(super) fn face(&self, p: &Point3<f64>) -> (usize, Vector3<f64>) {
        let walls = self.walls(p);
        let face = (1..4).fold(0, |best, wall| if walls[wall] > walls[best] { wall } else { best });
        let normal = match (*self, face) {
            (Self::Ellipsoid(radii), _) => Vector3::from_fn(|i, _| p[i] / (radii[i] * radii[i])),
            (Self::Cone { top, bottom, height }, 0) => {
                vector![p.x, (top - bottom) / height * p.xz().coords.norm(), p.z]
            }
            (Self::Arch { size, .. }, 3) => vector![p.x, p.y - size[1] / 2.0, 0.0],
            _ => return (face, Vector3::ith(face, 1.0)),
        };
        (face, normal.try_normalize(0.0).unwrap_or(Vector3::y()))
    }

    /// Roughly the distance from a point to the solid, or `enough` if that is less. Zero inside.
    #[inline(always)]
    pub(super) fn clearance(&self, point: &Point3<f64>, enough: f64) -> f64 {
        let outside = |wall: f64| if wall > 0.0 { wall * wall } else { 0.0 };
        let from_box = (point.coords.abs() - self.half_size()).map(outside).sum();
        if from_box >= enough * enough {
            return enough;
        }
        let [a, b, c, d] = self.walls(point);
        from_box.max(outside(a) + outside(b) + outside(c) + outside(d)).sqrt().min(enough)
    }

    /// A point's signed distance from each wall, positive outside.
    #[inline(always)]
    fn walls(&self, p: &Point3<f64>) -> [f64; 4] {
        const NONE: f64 = f64::NEG_INFINITY;
        let block = |[x, y, z]: [f64; 3], fourth| {
            [p.x.abs() - x / 2.0, p.y.abs() - y / 2.0, p.z.abs() - z / 2.0, fourth]
        };
        match *self {
            Self::Plane => [NONE, p.y.abs(), NONE, NONE],
            Self::Cuboid(size) => block(size, NONE),
            Self::Ellipsoid(radii) => {
                let inverse = Vector3::from(radii).map(f64::recip);
                let scaled = p.coords.component_mul(&inverse);
                let (level, slope) = (scaled.norm(), scaled.component_mul(&inverse).norm());
                [level * (level - 1.0) / slope, NONE, NONE, NONE]
            }
            Self::Cone { top, bottom, height } => {
                let slope = (bottom - top) / height;
                let beyond = p.xz().coords.norm() - (top + bottom) / 2.0 - slope * p.y;
                [beyond / (1.0 + slope * slope).sqrt(), p.y.abs() - height / 2.0, NONE, NONE]
            }
            Self::Arch { size, radius } => {
                block(size, radius - vector![p.x, p.y - size[1] / 2.0].norm())
            }
        }
    }
}

/// A half-line with a unit direction.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ray {
    pub origin: Point3<f64>,
    pub direction: Vector3<f64>,
}

impl Ray {
    pub(super) fn at(&self, distance: f64) -> Point3<f64> {
        self.origin + self.direction * distance
    }
}

/// An interval of distances along a line. It is empty if reversed, or wholly at infinity.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub enter: f64,
    pub exit: f64,
}

impl Span {
    const ALL: Self = Self { enter: f64::NEG_INFINITY, exit: f64::INFINITY };
    const EMPTY: Self = Self { enter: f64::INFINITY, exit: f64::INFINITY };

    /// Where the line is inside a centred box.
    #[inline]
    pub(super) fn of_box(ray: &Ray, half_size: Vector3<f64>) -> Self {
        let slab = |i: usize| Self::of_slab(ray.origin[i], ray.direction[i], half_size[i]);
        slab(0).and(slab(1)).and(slab(2))
    }

    /// Where `|start + rate t| <= half`.
    fn of_slab(start: f64, rate: f64, half: f64) -> Self {
        if rate == 0.0 {
            return if start.abs() <= half { Self::ALL } else { Self::EMPTY };
        }
        let (half, inverse) = (half.copysign(rate), rate.recip());
        Self { enter: (-half - start) * inverse, exit: (half - start) * inverse }
    }

    /// The span between the roots of `a t² + 2 b t + c`, found without cancellation.
    fn of_quadric(a: f64, b: f64, c: f64) -> Self {
        let discriminant = b * b - a * c;
        if a == 0.0 && b == 0.0 {
            return if c <= 0.0 { Self::ALL } else { Self::EMPTY };
        } else if discriminant < 0.0 && a > 0.0 {
            return Self::EMPTY;
        }
        let q = -(b + discriminant.max(0.0).sqrt().copysign(b));
        Self { enter: (q / a).min(c / q), exit: (q / a).max(c / q) }
    }

    fn and(self, other: Self) -> Self {
        Self { enter: self.enter.max(other.enter), exit: self.exit.min(other.exit) }
    }

    fn first_crossing(self) -> Option<f64> {
        let first = if self.enter > 0.0 { self.enter } else { self.exit };
        (self.enter <= self.exit && first > 0.0 && first < f64::INFINITY).then_some(first)
    }
}
