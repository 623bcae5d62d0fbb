//! KITTI's 3x4 projection matrices `K [I | t]` of rectified cameras, with `t` in metres.

use nalgebra::{Matrix3, Matrix3x4, Vector2};
use stereo_core::Size;
use stereo_geometry::RectifiedRig;

use super::{Entries, Entry, rectified_pair};
use crate::FileProblem;

/// Which of KITTI's two stereo pairs to take. Their baselines differ by about 1 %.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum KittiCameras {
    /// The pair that the file's benchmark uses: colour for raw data, stereo 2015 (`P_rect_02`) and
    /// objects (`R0_rect`); grey for stereo 2012 and odometry. Or the only pair in the file.
    #[default]
    Usual,
    /// Cameras 0 and 1.
    Grey,
    /// Cameras 2 and 3.
    Colour,
}

const PREFIXES: [&str; 2] = ["P_rect_0", "P"];

pub(super) fn recognises(entries: &Entries) -> bool {
    // OpenCV's YAML names its matrices P1 and P2 too.
    (prefix(entries).is_some() && !entries.has("rows"))
        || entries.unnamed().iter().any(|row| row.word_count() >= 12)
}

/// How the file's matrices are named, if they are.
fn prefix(entries: &Entries) -> Option<&'static str> {
    PREFIXES
        .into_iter()
        .find(|prefix| (0..4).any(|camera| entries.has(&format!("{prefix}{camera}"))))
}

pub(super) fn rig(entries: &Entries, cameras: KittiCameras) -> Result<RectifiedRig, FileProblem> {
    let prefix = prefix(entries);
    let has_pair = |left: usize| match prefix {
        Some(prefix) => (left..left + 2).any(|n| entries.has(&format!("{prefix}{n}"))),
        None => entries.unnamed().len() > left,
    };
    let prefers_colour = prefix == Some(PREFIXES[0]) || entries.has("R0_rect") || !has_pair(0);
    let first = match cameras {
        KittiCameras::Usual if prefers_colour && has_pair(2) => 2,
        KittiCameras::Usual | KittiCameras::Grey => 0,
        KittiCameras::Colour => 2,
    };
    if !has_pair(first) {
        return Err(FileProblem::NoSuchCameras { first });
    }
    let entry = |camera: usize| match prefix {
        Some(prefix) => entries.require(&format!("{prefix}{camera}")),
        None => (entries.unnamed().get(camera).copied())
            .ok_or_else(|| FileProblem::missing(format!("row for camera {camera}"))),
    };
    let (left, right) = (entry(first)?, entry(first + 1)?);
    let ((left_k, left_t), (right_k, right_t)) = (camera(left)?, camera(right)?);
    let mut parameters = rectified_pair([(left, left_k), (right, right_k)])?;

    // The colour cameras are published a few millimetres apart in height; allow for that.
    let baseline = left_t - right_t;
    if baseline.x <= 20.0 * baseline.y.abs() {
        let (x, y) = (baseline.x, baseline.y);
        let reason =
            format!("must be to the right of camera {first}, but is at x {x:.3}, y {y:.3} m");
        return Err(right.problem(reason));
    }
    parameters.baseline = baseline.x;
    let size = entries.get(&format!("S_rect_0{first}"))?.map(Entry::counts).transpose()?;
    parameters.size = size.map(|[width, height]| Size::new(width, height));
    Ok(parameters.try_into()?)
}

/// `K`, and the x and y of `t`.
fn camera(entry: &Entry) -> Result<(Matrix3<f64>, Vector2<f64>), FileProblem> {
    let p = Matrix3x4::from_row_slice(&entry.numbers::<12>()?);
    let t = Vector2::new((p.m14 - p.m13 * p.m34) / p.m11, (p.m24 - p.m23 * p.m34) / p.m22);
    Ok((p.fixed_columns::<3>(0).into(), t))
}
