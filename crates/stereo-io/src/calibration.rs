//! The calibration files of rectified rigs.

mod entries;
mod kitti;
mod middlebury;

use std::path::Path;

use nalgebra::Matrix3;
use stereo_core::DisparityRange;
use stereo_geometry::{RectifiedParameters, RectifiedRig};

use self::entries::{Entries, Entry};
pub use self::kitti::KittiCameras;
use crate::{FileProblem, IoError, file};

const MAX_BYTES: u64 = 1 << 20;

/// What a calibration file says of a rectified pair.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RectifiedCalibration {
    /// The rig, in metres, with its image size if the file states one.
    pub rig: RectifiedRig,
    /// The range to search, if the file states one: `0..=ndisp - 1` for Middlebury's `ndisp`.
    pub range: Option<DisparityRange>,
}

/// Reads a rig from a Middlebury, ETH3D or KITTI calibration file. Of KITTI's two camera pairs it
/// takes [the usual one](KittiCameras::Usual).
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("calib.txt");
/// std::fs::write(&path, "cam0=[500 0 300; 0 500 200; 0 0 1]\ndoffs=4\nbaseline=100\n")?;
/// let rig = stereo_io::read_rectified_rig(&path)?;
/// assert_eq!(rig.depth(6.0), Some(5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file is unreadable or of another format, lacks a value, contradicts itself, or
/// describes cameras that are not rectified.
pub fn read_rectified_rig(path: impl AsRef<Path>) -> Result<RectifiedRig, IoError> {
    Ok(read_rectified_calibration(path, KittiCameras::default())?.rig)
}

/// [`read_rectified_rig`] with a choice of KITTI's cameras, and with the file's disparity range.
///
/// # Errors
/// As [`read_rectified_rig`], and if a KITTI file lacks the chosen pair.
pub fn read_rectified_calibration(
    path: impl AsRef<Path>,
    cameras: KittiCameras,
) -> Result<RectifiedCalibration, IoError> {
    file::read(path.as_ref(), MAX_BYTES, |bytes| decode_rectified_calibration(bytes, cameras))
}

/// Decodes what [`read_rectified_calibration`] reads.
///
/// # Errors
/// As [`read_rectified_calibration`].
pub fn decode_rectified_calibration(
    bytes: &[u8],
    cameras: KittiCameras,
) -> Result<RectifiedCalibration, FileProblem> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(FileProblem::TooLarge { limit: MAX_BYTES });
    }
    let text = String::from_utf8_lossy(file::without_bom(bytes));
    let entries = Entries::parse(&text);
    if middlebury::recognises(&entries) {
        middlebury::calibration(&entries)
    } else if kitti::recognises(&entries) {
        Ok(RectifiedCalibration { rig: kitti::rig(&entries, cameras)?, range: None })
    } else {
        let expected = "a Middlebury (cam0=) or KITTI (P0:, P_rect_00:) calibration in UTF-8 text";
        Err(FileProblem::UnknownFormat { expected })
    }
}

/// The parameters of two camera matrices and the entries that they came from, if they differ in
/// nothing but the principal point's x. The baseline and size are left to be set.
fn rectified_pair(
    cameras: [(&Entry, Matrix3<f64>); 2],
) -> Result<RectifiedParameters, FileProblem> {
    const TOLERANCE: f64 = 0.01;
    let [(_, left), (_, right)] = cameras;
    let (fx, fy, cy) = (left.m11, left.m22, left.m23);
    for (entry, matrix) in cameras {
        let expected = Matrix3::new(fx, 0.0, matrix.m13, 0.0, fy, cy, 0.0, 0.0, 1.0);
        let error = (matrix - expected).abs();
        if error.max() > TOLERANCE || error.row(2).max() > 1e-9 {
            let form = "[fx 0 cx; 0 fy cy; 0 0 1], with the same fx, fy and cy in both cameras";
            return Err(
                entry.problem(format!("is not rectified: its camera matrix must be {form}"))
            );
        }
    }
    let (left_cx, right_cx) = (left.m13, right.m13);
    Ok(RectifiedParameters { fx, fy, left_cx, right_cx, cy, baseline: 0.0, size: None })
}
