use std::ops::RangeInclusive;

use stereo_core::{CoreError, Size};

/// Why a rig or a cloud could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum GeometryError {
    #[error("the {name} is {actual:?}, but must be from {:?} to {:?}", expected.start(), expected.end())]
    OutOfRange { name: &'static str, expected: RangeInclusive<f64>, actual: f64 },

    #[error(
        "the calibration is for {expected} images, but the disparity map is {actual}; \
         use these images' own calibration, or crop or resize the rig as they were"
    )]
    CalibratedSize { expected: Size, actual: Size },

    #[error("the cloud has {expected} points, but {actual} {what}")]
    AttributeCount { what: &'static str, expected: usize, actual: usize },

    #[error(transparent)]
    Core(#[from] CoreError),
}

/// Checks that `actual`, the value called `name`, lies in `expected`. NaN never does.
pub(crate) fn require(
    name: &'static str,
    actual: f64,
    expected: RangeInclusive<f64>,
) -> Result<(), GeometryError> {
    match expected.contains(&actual) {
        true => Ok(()),
        false => Err(GeometryError::OutOfRange { name, expected, actual }),
    }
}
