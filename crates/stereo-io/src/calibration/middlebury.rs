//! The `calib.txt` of Middlebury's 2014 and later sets, which ETH3D also uses.

use nalgebra::Matrix3;
use stereo_core::{DisparityRange, Size};

use super::{Entries, Entry, RectifiedCalibration, rectified_pair};
use crate::FileProblem;

pub(super) fn recognises(entries: &Entries) -> bool {
    entries.has("cam0") || entries.has("doffs")
}

pub(super) fn calibration(entries: &Entries) -> Result<RectifiedCalibration, FileProblem> {
    /// Covers the rounding of the three numbers that are compared, in pixels.
    const OFFSET_TOLERANCE: f64 = 0.05;
    let matrix = |entry: &Entry| entry.numbers::<9>().map(|k| Matrix3::from_row_slice(&k));
    let (left, right, doffs) =
        (entries.require("cam0")?, entries.get("cam1")?, entries.get("doffs")?);
    let second = right.unwrap_or(left);
    let mut parameters = rectified_pair([(left, matrix(left)?), (second, matrix(second)?)])?;

    // `doffs` repeats the difference of the principal points; it is not a further offset.
    if let Some(doffs) = doffs {
        let ([stated], implied) = (doffs.numbers()?, parameters.right_cx - parameters.left_cx);
        if right.is_some() && (stated - implied).abs() > OFFSET_TOLERANCE {
            let reason = format!("is {stated}, but the principal points differ by {implied:.3}");
            return Err(doffs.problem(reason));
        }
        parameters.right_cx = parameters.left_cx + stated;
    } else if right.is_none() {
        return Err(FileProblem::missing("cam1 or doffs"));
    }

    let [millimetres] = entries.require("baseline")?.numbers()?;
    parameters.baseline = millimetres / 1000.0;
    if entries.has("width") || entries.has("height") {
        let ([width], [height]) =
            (entries.require("width")?.counts()?, entries.require("height")?.counts()?);
        parameters.size = Some(Size::new(width, height));
    }
    let range = entries.get("ndisp")?.map(|entry| {
        let [levels] = entry.counts()?;
        let range = DisparityRange::new(0, (levels - 1).try_into().unwrap_or(i32::MAX));
        range.map_err(|error| entry.problem(format!("is too large: {error}")))
    });
    Ok(RectifiedCalibration { rig: parameters.try_into()?, range: range.transpose()? })
}
