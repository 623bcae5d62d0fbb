//! Disparity maps, other maps of floats, and masks.

mod integer;
mod npy;
mod pfm;

use std::io::Write;
use std::path::Path;

use image::ImageFormat;
use ndarray::{Array2, ArrayView2};
use stereo_core::{DisparityMap, Size};

pub use self::integer::{decode_mask, decode_scaled_disparity};
use crate::file::{self, MAX_DATA_BYTES};
use crate::{FileProblem, IoError};

/// Reads a disparity map from PFM, NPY or KITTI's 16-bit PNG.
///
/// None of them records a view, range or confidence, so the map is as
/// [`DisparityMap::from_values`] makes it. An 8-bit image needs [`read_scaled_disparity`].
///
/// # Errors
/// If the file is unreadable, of another format, damaged, or past [`Size::checked`].
pub fn read_disparity(path: impl AsRef<Path>) -> Result<DisparityMap, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, decode_disparity)
}

/// Writes a disparity map as `.pfm` (holes are infinity), `.npy` (NaN) or KITTI's `.png` (zero).
///
/// The first two are exact. KITTI's rounds to 1/256 px, and stores a disparity of zero as 1/256
/// so that it stays valid.
///
/// # Errors
/// If the format cannot hold a value, or the file cannot be written.
pub fn write_disparity(path: impl AsRef<Path>, map: &DisparityMap) -> Result<(), IoError> {
    file::write(path.as_ref(), |out| match file::extension(path.as_ref()).as_str() {
        "png" => integer::encode_kitti(out, map),
        other => encode_floats(out, other, map.values(), ".pfm, .npy or .png"),
    })
}

/// Reads disparity from a grey PNG or PGM that holds it times `scale`, with zero for unknown.
///
/// Middlebury's older sets are stored so: `scale` is 16 for Tsukuba, 8 for Venus, and 4 for Teddy
/// and Cones.
///
/// # Errors
/// As [`read_image`](crate::read_image), and if it is not grey or `scale` is not positive.
pub fn read_scaled_disparity(path: impl AsRef<Path>, scale: f32) -> Result<DisparityMap, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, |bytes| decode_scaled_disparity(bytes, scale))
}

/// Reads a mask from a grey image: `true` where it is brighter than mid-grey (128).
///
/// So of Middlebury's three levels only 255 is `true`. An image that holds nothing but 0 and 1 is
/// `true` at 1.
///
/// # Errors
/// As [`read_image`](crate::read_image), and if it is not grey.
pub fn read_mask(path: impl AsRef<Path>) -> Result<Array2<bool>, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, decode_mask)
}

/// Reads any map of floats, such as depth, from PFM or NPY. Values that are not finite become NaN.
///
/// # Errors
/// As [`read_disparity`].
pub fn read_float_map(path: impl AsRef<Path>) -> Result<Array2<f32>, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, decode_float_map)
}

/// Writes any map of floats, such as depth, as `.pfm` (NaN becomes infinity) or `.npy`.
///
/// # Errors
/// If the map is empty or too large, or the file cannot be written.
pub fn write_float_map<'a>(
    path: impl AsRef<Path>,
    values: impl Into<ArrayView2<'a, f32>>,
) -> Result<(), IoError> {
    let extension = file::extension(path.as_ref());
    file::write(path.as_ref(), |out| encode_floats(out, &extension, values.into(), ".pfm or .npy"))
}

fn encode_floats(
    out: &mut dyn Write,
    extension: &str,
    values: ArrayView2<f32>,
    expected: &'static str,
) -> Result<(), FileProblem> {
    Size::from_shape(values.dim()).checked()?;
    match extension {
        "pfm" => pfm::encode(out, values),
        "npy" => npy::encode(out, values),
        _ => Err(FileProblem::Extension { expected }),
    }
}

/// Decodes what [`read_disparity`] reads.
///
/// # Errors
/// As [`read_disparity`].
pub fn decode_disparity(bytes: &[u8]) -> Result<DisparityMap, FileProblem> {
    if matches!(image::guess_format(bytes), Ok(ImageFormat::Png)) {
        return integer::decode_kitti(bytes);
    }
    Ok(DisparityMap::from_values(decode_floats(bytes, "a PFM, NPY or KITTI PNG disparity map")?)?)
}

/// Decodes what [`read_float_map`] reads.
///
/// # Errors
/// As [`read_float_map`].
pub fn decode_float_map(bytes: &[u8]) -> Result<Array2<f32>, FileProblem> {
    let values = decode_floats(bytes, "a PFM or NPY map")?;
    Ok(values.mapv_into(|value| if value.is_finite() { value } else { f32::NAN }))
}

fn decode_floats(bytes: &[u8], expected: &'static str) -> Result<Array2<f32>, FileProblem> {
    match file::without_bom(bytes) {
        bytes @ [b'P', b'f' | b'F', ..] => pfm::decode(bytes),
        bytes if bytes.starts_with(npy::MAGIC) => npy::decode(bytes),
        _ => Err(FileProblem::UnknownFormat { expected }),
    }
}
