//! Test images, and the plain reading of them.

use std::sync::LazyLock;

use ndarray::{Array2, Array3};
use rand::RngExt;
use stereo_core::{Channels, Reach, Size, StereoPair, View};
use stereo_eval::{
    DisparityPlane, RandomDots, RandomWaves, Relief, Sensor, StereoFrame, StereoVideo, Stereogram,
};

use crate::random;

pub(crate) static COURTYARD: LazyLock<StereoFrame> = LazyLock::new(|| courtyard(0, 0.0, 0.0));

pub(crate) fn courtyard(seed: u64, time: f64, noise: f32) -> StereoFrame {
    let video = StereoVideo::courtyard(Size::new(400, 225), seed).unwrap();
    let sensor = Sensor { noise, edge_samples: 2, ..video.sensor };
    StereoVideo { sensor, ..video }.frame(time).unwrap()
}

pub(crate) fn dots(width: usize, height: usize, relief: Relief) -> Stereogram<u8> {
    RandomDots::default().generate(Size::new(width, height), relief).unwrap()
}

pub(crate) fn waves(width: usize, height: usize, plane: DisparityPlane) -> Stereogram<f32> {
    RandomWaves::default().generate(Size::new(width, height), plane).unwrap()
}

pub(crate) fn white_noise(size: Size, seed: u64) -> Array2<u8> {
    let mut random = random(seed);
    Array2::from_shape_simple_fn(size.shape(), || random.random())
}

/// Unrelated images with both faint and strong edges: colour for an even seed, else grey.
pub(crate) fn patchy_pair(size: Size, seed: u64) -> StereoPair<'static> {
    let mut random = random(seed);
    let shape = (size.height, size.width, if seed.is_multiple_of(2) { 3 } else { 1 });
    let mut image = || {
        Array3::from_shape_simple_fn(shape, || match random.random_bool(0.1) {
            true => random.random::<u8>(),
            false => random.random_range(100..130),
        })
    };
    StereoPair::new(image(), image()).unwrap()
}

/// One image in sixteenths of a grey level, as algorithms see it.
pub(crate) struct Levels(Array3<i16>);

impl Levels {
    pub(crate) fn new(pair: &StereoPair<'_>, view: View, channels: Channels) -> Self {
        let (mut rows, size) = (pair.rows(view, channels, Reach::NONE), pair.size());
        Self(Array3::from_shape_fn((size.height, size.width, rows.planes()), |(y, x, plane)| {
            rows.seek(y);
            rows.at(plane, 0, 0)[x]
        }))
    }

    /// The first channel, `dx` columns to the right of `(y, x)`. The edges repeat.
    pub(crate) fn grey(&self, (y, x): (usize, usize), dx: isize) -> i32 {
        self.0[(y, x.saturating_add_signed(dx).min(self.0.dim().1 - 1), 0)].into()
    }

    /// The largest difference between two pixels in any channel.
    pub(crate) fn difference(&self, a: (usize, usize), b: (usize, usize)) -> u16 {
        let difference = |plane| self.0[(a.0, a.1, plane)].abs_diff(self.0[(b.0, b.1, plane)]);
        (0..self.0.dim().2).map(difference).max().unwrap()
    }
}
