use stereo_core::{CoreError, InvalidOption, Size};

/// Why a rig or a cloud could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum GeometryError {
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),

    #[error(
        "the calibration is for {expected} images, not {actual}; \
         use these images' own calibration, or crop or resize the rig as they were"
    )]
    CalibratedSize { expected: Size, actual: Size },

    #[error("the cloud has {expected} points, but {actual} {what}")]
    AttributeCount { what: &'static str, expected: usize, actual: usize },

    #[error(transparent)]
    Core(#[from] CoreError),
}
