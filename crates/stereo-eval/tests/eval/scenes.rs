//! Small scenes and cameras that the renderer's tests share.

use nalgebra::{Isometry3, Point2, Point3, UnitVector3, point, vector};
use stereo_core::Size;
use stereo_eval::{Camera, Lighting, Material, Object, Pinhole, Scene, Shape, Shot, Trajectory};

pub(crate) const SIZE: Size = Size::new(65, 49);
pub(crate) const FOCAL: f64 = 80.0;

pub(crate) fn object(shape: Shape, trajectory: impl Into<Trajectory>) -> Object {
    Object::new(shape, Material::default(), trajectory)
}

pub(crate) fn scene(objects: impl Into<Vec<Object>>) -> Scene {
    Scene::new(objects.into(), Lighting::uniform(), 0).unwrap()
}

/// The scene through a centred pinhole camera.
pub(crate) fn shoot(scene: &Scene, time: f64, pose: Isometry3<f64>) -> Shot {
    scene.at(time).unwrap().seen_by(Pinhole::centred(SIZE, FOCAL).unwrap(), pose).unwrap()
}

/// The scene at time 0, from the origin.
pub(crate) fn still(scene: &Scene) -> Shot {
    shoot(scene, 0.0, Isometry3::identity())
}

pub(crate) fn pixel((y, x): (usize, usize)) -> Point2<f64> {
    point![x as f64, y as f64]
}

/// An equidistant lens whose 200 degrees fill a circle in a 41x41 image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fisheye;

impl Camera for Fisheye {
    fn size(&self) -> Size {
        Size::new(41, 41)
    }

    fn ray(&self, pixel: Point2<f64>) -> Option<UnitVector3<f64>> {
        let offset = pixel - point![20.0, 20.0];
        let (sin, cos) = (5.0 * offset.norm()).to_radians().sin_cos();
        let across = offset.try_normalize(0.0).unwrap_or_default() * sin;
        (offset.norm() <= 20.0).then(|| UnitVector3::new_normalize(across.push(cos)))
    }

    fn project(&self, point: &Point3<f64>) -> Option<Point2<f64>> {
        let across = vector![point.x, point.y];
        let radius = across.norm().atan2(point.z).to_degrees() / 5.0;
        let offset = across.try_normalize(0.0).unwrap_or_default() * radius;
        (radius <= 20.0).then(|| point![20.0, 20.0] + offset)
    }
}
