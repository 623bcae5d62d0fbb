//! Scenes, and a scene frozen at one time.

use std::sync::Arc;

use nalgebra::{Isometry3, IsometryMatrix3, Matrix3, Point3, Vector3};
use rand::Rng;

use super::bvh::{Beam, Bounds, Bvh};
use super::material::Texture;
use super::shape::Ray;
use super::trajectory::check_pose;
use super::{Lighting, Material, Shape, Trajectory};
use crate::EvalError;
use crate::error::Rule;
use crate::sensor::stream;

/// A rigid, textured solid that may move.
#[derive(Debug, Clone)]
pub struct Object {
    /// Its shape, in its own frame.
    pub shape: Shape,
    /// Its texture, in its own frame.
    pub material: Material,
    /// Its pose `world_from_object` at every time.
    pub trajectory: Trajectory,
    /// Whether it blocks light. Turn this off for a room that the sun should shine into.
    pub casts_shadow: bool,
}

impl Object {
    /// An object that casts shadows. Its trajectory may be a fixed pose or position.
    pub fn new(shape: Shape, material: Material, trajectory: impl Into<Trajectory>) -> Self {
        Self { shape, material, trajectory: trajectory.into(), casts_shadow: true }
    }
}

/// Objects and their lighting. An object's *id* is its index. Clones share their data.
#[derive(Debug, Clone)]
pub struct Scene(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    objects: Vec<Object>,
    textures: Vec<Texture>,
    lighting: Lighting,
}

impl Scene {
    /// Checks the parts, and gives each object a texture of its own drawn from `seed`.
    ///
    /// # Errors
    /// If the lighting is out of range, or [`EvalError::Object`] for a bad shape or material.
    pub fn new(objects: Vec<Object>, lighting: Lighting, seed: u64) -> Result<Self, EvalError> {
        let (lighting, mut random) = (lighting.checked()?, stream([seed]));
        let textures = each_object(&objects, |object| {
            object.shape.check()?;
            Texture::new(object.material, random.next_u32())
        })?;
        Ok(Self(Arc::new(Parts { objects, textures, lighting })))
    }

    /// Its objects, by id.
    pub fn objects(&self) -> &[Object] {
        &self.0.objects
    }

    /// Its lighting.
    pub fn lighting(&self) -> &Lighting {
        &self.0.lighting
    }

    /// The scene at `time`, in seconds, ready for any number of cameras.
    ///
    /// # Errors
    /// If the time, or an object's pose at that time, is not finite.
    pub fn at(&self, time: f64) -> Result<Snapshot, EvalError> {
        Rule::FINITE.check("time", time)?;
        let bodies = each_object(self.objects(), |object| Body::new(object, time))?;
        let tree = Bvh::new(bodies.iter().map(Body::bounds).enumerate().collect());
        Ok(Snapshot { scene: self.clone(), time, bodies: bodies.into(), tree: tree.into() })
    }
}

fn each_object<T>(
    objects: &[Object],
    mut make: impl FnMut(&Object) -> Result<T, EvalError>,
) -> Result<Vec<T>, EvalError> {
    let blame = |id, cause| EvalError::Object { id, cause: Box::new(cause) };
    objects.iter().enumerate().map(|(id, object)| make(object).map_err(|e| blame(id, e))).collect()
}

/// A [`Scene`] at one time. Clones share their data.
#[derive(Debug, Clone)]
pub struct Snapshot {
    scene: Scene,
    time: f64,
    pub(super) bodies: Arc<[Body]>,
    pub(super) tree: Arc<Bvh>,
}

impl Snapshot {
    /// The scene that it shows.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Its time, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The pose of an object, or `None` if there is none with this id.
    pub fn world_from_object(&self, id: usize) -> Option<Isometry3<f64>> {
        self.bodies.get(id).map(|body| nalgebra::convert(body.pose))
    }

    pub(super) fn shares_scene_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene.0, &other.scene.0)
    }

    pub(super) fn texture(&self, id: usize) -> &Texture {
        &self.scene.0.textures[id]
    }

    /// The first surface along a ray, no farther than `length`.
    pub(super) fn cast(&self, ray: Ray, mut length: f64) -> Option<Hit> {
        let mut nearest = None;
        self.tree.search(Beam { length, ..ray.into() }, |id| {
            let body = &self.bodies[id];
            if let Some(distance) = body.shape.intersect(&body.local(&ray)).filter(|&t| t < length)
            {
                (nearest, length) = (Some(id), distance);
            }
            length
        });
        let object = nearest?;
        let (body, point) = (&self.bodies[object], ray.at(length));
        let (face, normal) = body.shape.face(&body.pose.inverse_transform_point(&point));
        let normal = body.pose * normal;
        let normal = if normal.dot(&ray.direction) > 0.0 { -normal } else { normal };
        Some(Hit { object, face, distance: length, point, normal })
    }
}

/// Where a ray meets a surface, in world coordinates. The normal faces the ray's origin.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub object: usize,
    pub face: usize,
    pub distance: f64,
    pub point: Point3<f64>,
    pub normal: Vector3<f64>,
}

/// An object at one time.
#[derive(Debug)]
pub(super) struct Body {
    pub shape: Shape,
    pub pose: IsometryMatrix3<f64>,
    pub half_size: Vector3<f64>,
    pub casts_shadow: bool,
}

impl Body {
    fn new(object: &Object, time: f64) -> Result<Self, EvalError> {
        let (Object { shape, casts_shadow, .. }, pose) = (object, object.trajectory.at(time));
        check_pose("pose", &pose)?;
        let (pose, half_size) = (nalgebra::convert(pose), shape.half_size());
        Ok(Self { shape: *shape, pose, half_size, casts_shadow: *casts_shadow })
    }

    fn bounds(&self) -> Bounds {
        let axes = self.pose.rotation.matrix() * Matrix3::from_diagonal(&self.half_size);
        let reach = Vector3::from_fn(|i, _| match self.shape {
            Shape::Ellipsoid(_) => axes.row(i).norm(),
            _ => axes.row(i).abs().sum(),
        });
        let centre = self.pose.translation.vector;
        Bounds { min: centre - reach, max: centre + reach }
    }

    /// A world ray in this body's frame.
    #[inline]
    pub(super) fn local(&self, ray: &Ray) -> Ray {
        Ray {
            origin: self.pose.inverse_transform_point(&ray.origin),
            direction: self.pose.inverse_transform_vector(&ray.direction),
        }
    }
}
