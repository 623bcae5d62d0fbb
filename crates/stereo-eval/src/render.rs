//! A ray-casting renderer of textured, moving scenes, with exact truth.

mod bvh;
mod camera;
mod courtyard;
mod light;
mod material;
mod noise;
mod picture;
mod scene;
mod shape;
mod shot;
mod stereo;
mod trajectory;

pub use self::camera::{Camera, Pinhole};
pub use self::light::Lighting;
pub use self::material::{Material, Pattern};
pub use self::picture::Sensor;
pub use self::scene::{Object, Scene, Snapshot};
pub use self::shape::Shape;
pub use self::shot::{Correspondence, Shot, SurfacePoint, Visibility};
pub use self::stereo::{StereoFrame, StereoVideo};
pub use self::trajectory::{Trajectory, look_at};
