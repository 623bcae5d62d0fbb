//! Reads and writes disparity maps, images, point clouds and calibration, and draws results.
//!
//! # Conventions
//!
//! - Readers recognise a format by the file's content; writers choose it by the path's extension.
//! - A write replaces the file in one step, so a failed write leaves the old file whole.
//! - A header is checked against the size limits and the file's length before it is believed.
//! - Each error is one line that names the path and the cause.
//!
//! ```
//! use ndarray::array;
//! use stereo_core::DisparityMap;
//! use stereo_io::{disparity_picture, read_disparity, write_disparity, write_image};
//!
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! let map = DisparityMap::from_values(array![[0.0, 12.25], [f32::NAN, 3.0]])?;
//! write_disparity(folder.join("disparity.pfm"), &map)?;
//! assert_eq!(read_disparity(folder.join("disparity.pfm"))?, map);
//! write_image(folder.join("picture.png"), &disparity_picture(&map))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calibration;
mod error;
mod file;
mod images;
mod maps;
mod picture;
mod ply;

pub use crate::calibration::{
    KittiCameras, RectifiedCalibration, read_rectified_calibration, read_rectified_rig,
};
pub use crate::error::{FileProblem, IoError};
pub use crate::images::{read_image, write_image};
pub use crate::maps::{
    read_disparity, read_float_map, read_mask, read_scaled_disparity, write_disparity,
    write_float_map,
};
pub use crate::picture::{
    ColourScale, Palette, anaglyph, captioned, disparity_picture, side_by_side, stacked,
};
pub use crate::ply::{read_ply, write_ply};

/// The readers, for files that are already in memory.
pub mod decode {
    pub use crate::calibration::decode_rectified_calibration as rectified_calibration;
    pub use crate::images::decode_image as image;
    pub use crate::maps::{
        decode_disparity as disparity, decode_float_map as float_map, decode_mask as mask,
        decode_scaled_disparity as scaled_disparity,
    };
    pub use crate::ply::decode_ply as ply;
}
