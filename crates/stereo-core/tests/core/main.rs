//! Checks the crate against known answers, through its public interface.

mod display;
mod images;
mod layouts;
mod limits;
mod maps;
mod pairs;
#[cfg(feature = "serde")]
mod serialisation;
mod simd;
mod tone;
mod windows;

use ndarray::{Array2, Array3};
use proptest::test_runner::{Config, RngSeed};
use stereo_core::{Channels, GREY_LEVEL, Image, IntoImage, Reach, Size, StereoPair, View};

const WHITE: i16 = 255 * GREY_LEVEL;

/// Quick, repeatable property tests.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Repeatable noise, indexed `[row, column, channel]`. A tenth is 0 and a tenth is 255, so that in
/// all but tiny images one step is one grey level.
fn noise(height: usize, width: usize, channels: usize) -> Array3<u8> {
    let mut state = (height * 1000 + width) as u64;
    Array3::from_shape_simple_fn((height, width, channels), || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 40) % 320).saturating_sub(32).min(255) as u8
    })
}

fn grey_noise(height: usize, width: usize) -> Array2<u8> {
    noise(height, width, 1).remove_axis(ndarray::Axis(2))
}

/// All that a reader gives for one view, indexed `[row, column, plane]`.
fn read(pair: &StereoPair, view: View, channels: Channels) -> Array3<i16> {
    let Size { width, height } = pair.size();
    let mut rows = pair.rows(view, channels, Reach::NONE);
    Array3::from_shape_fn((height, width, rows.planes()), |(y, x, plane)| {
        rows.seek(y);
        rows.at(plane, 0, 0)[x]
    })
}

fn read_grey(pair: &StereoPair, view: View) -> Array2<i16> {
    read(pair, view, Channels::Grey).remove_axis(ndarray::Axis(2))
}

/// An image paired with itself.
fn twice<'a>(image: impl IntoImage<'a>) -> StereoPair<'a> {
    let image = Image::new(image).unwrap();
    StereoPair::new(image.clone(), image).unwrap()
}
