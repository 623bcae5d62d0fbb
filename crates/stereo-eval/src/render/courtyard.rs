//! The default scene: a walled courtyard in afternoon sun.

mod architecture;
mod palette;
mod plants;
mod props;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use stereo_core::Size;
use stereo_geometry::RectifiedRig;

use super::camera::middle;
use super::{Lighting, Material, Object, Scene, Sensor, Shape, StereoVideo, Trajectory, look_at};
use crate::EvalError;
use crate::sensor::stream;

impl Scene {
    /// A walled courtyard with an arcade, stairs, plants and a fountain, textured everywhere and
    /// closed on all sides. A ball rolls, lanterns swing and the fountain's globe turns, for ever.
    /// The floor is `y = 0`, and `seed` chooses the textures and the foliage.
    #[expect(clippy::missing_panics_doc, reason = "no seed makes an invalid object")]
    pub fn courtyard(seed: u64) -> Self {
        let mut set = Set::default();
        architecture::build(&mut set);
        plants::build(&mut set, &mut stream([seed]));
        props::build(&mut set);
        Self::new(set.0, Lighting::default(), seed).expect("the courtyard is valid")
    }
}

impl StereoVideo {
    /// [`Scene::courtyard`], filmed by a rig that drifts slowly at eye height, without noise.
    /// Disparities reach about a tenth of the width.
    ///
    /// # Errors
    /// If the size is not allowed (see [`Size::checked`]).
    pub fn courtyard(size: Size, seed: u64) -> Result<Self, EvalError> {
        let (width, height) = (size.checked()?.width as f64, size.height as f64);
        // An image taller than 4:3 is cropped at the sides, with a baseline to match.
        let focal = 0.85 * width.max(height * 4.0 / 3.0);
        let rig = RectifiedRig::new(focal, middle(size), 0.283 * width / focal)?.with_size(size)?;
        let trajectory = Trajectory::new(|time| {
            let [across, up, ahead] = [0.6, 1.1, 0.4].map(|rate| (rate * time).sin());
            look_at(at(-1.2 + 0.4 * across, 1.55 + 0.04 * up, 0.5 * ahead), at(0.9, 0.85, 8.0))
        });
        let sensor = Sensor { seed, ..Sensor::default() };
        Ok(Self { scene: Scene::courtyard(seed), rig, size, trajectory, sensor })
    }
}

/// The point `height` above the floor.
fn at(x: f64, height: f64, z: f64) -> Point3<f64> {
    Point3::new(x, -height, z)
}

/// The pose that is centred between two points and has its top, -y, toward the second.
fn along(from: Point3<f64>, to: Point3<f64>) -> Isometry3<f64> {
    let rotation = UnitQuaternion::rotation_between(&Vector3::y(), &(from - to));
    Isometry3::from_parts(nalgebra::center(&from, &to).into(), rotation.unwrap_or_default())
}

/// The objects so far, with shorthand for adding more.
#[derive(Default)]
struct Set(Vec<Object>);

impl Set {
    fn add(&mut self, shape: Shape, material: Material, trajectory: impl Into<Trajectory>) {
        self.0.push(Object::new(shape, material, trajectory));
    }

    /// A box between two opposite corners.
    fn block(&mut self, from: Point3<f64>, to: Point3<f64>, material: Material) {
        self.add(Shape::Cuboid((to - from).abs().into()), material, nalgebra::center(&from, &to));
    }

    fn rod(&mut self, from: Point3<f64>, to: Point3<f64>, radius: f64, material: Material) {
        self.add(Shape::cylinder(radius, (to - from).norm()), material, along(from, to));
    }

    /// Stacks cones of `[bottom radius, top radius, height]` on `foot`, and returns the top.
    fn turned(&mut self, foot: Point3<f64>, tiers: &[[f64; 3]], material: Material) -> Point3<f64> {
        tiers.iter().fold(foot, |foot, &[bottom, top, height]| {
            self.add(Shape::Cone { top, bottom, height }, material, foot + up(height / 2.0));
            foot + up(height)
        })
    }
}

fn up(height: f64) -> Vector3<f64> {
    Vector3::y() * -height
}
