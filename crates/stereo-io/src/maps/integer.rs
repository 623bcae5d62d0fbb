//! Disparity and masks stored as grey images.

use std::io::Write;

use image::codecs::png::PngEncoder;
use image::{ImageBuffer, Luma};
use ndarray::Array2;
use stereo_core::{DisparityMap, Hole};

use crate::FileProblem;
use crate::images::{Stored, decode_stored, encode};

const KITTI_SCALE: f32 = 256.0;

pub(super) fn encode_kitti(out: &mut dyn Write, map: &DisparityMap) -> Result<(), FileProblem> {
    let size = map.size().checked()?;
    let mut image = ImageBuffer::<Luma<u16>, _>::new(size.width as u32, size.height as u32);
    for (index, (level, &actual)) in image.iter_mut().zip(map.slices().0).enumerate() {
        let rounded = actual * KITTI_SCALE + 0.5;
        if (0.0..65536.0).contains(&rounded) {
            *level = (rounded as u16).max(1);
        } else if !actual.is_nan() {
            let (row, column) = (index / size.width, index % size.width);
            return Err(FileProblem::KittiRange { row, column, actual });
        }
    }
    encode(PngEncoder::new(out), "PNG", &image.into())
}

pub(super) fn decode_kitti(bytes: &[u8]) -> Result<DisparityMap, FileProblem> {
    let stored = decode_stored(bytes)?;
    if stored.white != u16::MAX.into() {
        let expected = "16-bit grey, as KITTI's are; other integers need their scale stated";
        return Err(FileProblem::PixelType { expected, actual: "8-bit".into() });
    }
    scaled(&stored, KITTI_SCALE)
}

/// Decodes what [`read_scaled_disparity`](crate::read_scaled_disparity) reads.
///
/// # Errors
/// As [`read_scaled_disparity`](crate::read_scaled_disparity).
pub fn decode_scaled_disparity(bytes: &[u8], scale: f32) -> Result<DisparityMap, FileProblem> {
    if !(1e-30..f32::INFINITY).contains(&scale) {
        return Err(FileProblem::Scale { actual: scale });
    }
    scaled(&decode_stored(bytes)?, scale)
}

fn scaled(stored: &Stored, scale: f32) -> Result<DisparityMap, FileProblem> {
    let disparity = |level| if level == 0 { Hole::Unknown.marker() } else { level as f32 / scale };
    Ok(DisparityMap::from_values(levels(stored)?.mapv(disparity))?)
}

/// Decodes what [`read_mask`](crate::read_mask) reads.
///
/// # Errors
/// As [`read_mask`](crate::read_mask).
pub fn decode_mask(bytes: &[u8]) -> Result<Array2<bool>, FileProblem> {
    let stored = decode_stored(bytes)?;
    let levels = levels(&stored)?;
    let white = if levels.iter().all(|&level| level <= 1) { 1 } else { stored.white };
    Ok(levels.mapv(|level| u32::from(level) * 255 > white * 128))
}

/// The integers in the file. Grey that was saved as three equal channels counts as grey.
fn levels(Stored { image, white }: &Stored) -> Result<Array2<u16>, FileProblem> {
    let channels = usize::from(image.color().channel_count());
    let levels = match image.as_flat_samples_u16() {
        Some(flat) => unstretched(flat.samples, channels, *white, u16::MAX),
        None => unstretched(image.as_bytes(), channels, *white, u8::MAX),
    };
    let shape = (image.height() as usize, image.width() as usize);
    let levels = levels.and_then(|levels| Array2::from_shape_vec(shape, levels).ok());
    levels.ok_or_else(|| FileProblem::PixelType { expected: "grey", actual: "coloured".into() })
}

fn unstretched<T>(samples: &[T], channels: usize, white: u32, full: T) -> Option<Vec<u16>>
where
    T: Copy + PartialEq + Into<f64>,
{
    let (pixels, shrink) = (samples.chunks_exact(channels), f64::from(white) / full.into());
    let is_grey = channels < 3 || pixels.clone().all(|rgb| rgb[0] == rgb[1] && rgb[0] == rgb[2]);
    is_grey.then(|| pixels.map(|pixel| (pixel[0].into() * shrink + 0.5) as u16).collect())
}
