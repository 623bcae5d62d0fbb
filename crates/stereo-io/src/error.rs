use std::fmt::Display;
use std::path::PathBuf;

use stereo_core::CoreError;
use stereo_geometry::GeometryError;

/// Why a file could not be read or written, or a picture drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum IoError {
    #[error("cannot read {}: {problem}", path.display())]
    Read { path: PathBuf, problem: FileProblem },

    #[error("cannot write {}: {problem}", path.display())]
    Write { path: PathBuf, problem: FileProblem },

    #[error("a colour scale needs a finite range from low to high, not {min}..={max}")]
    ColourRange { min: f32, max: f32 },
}

/// What is wrong with a file, or with what was to be written to it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum FileProblem {
    #[error(transparent)]
    System(#[from] std::io::Error),

    #[error("it is empty")]
    Empty,

    #[error("it is larger than the limit of {limit} bytes")]
    TooLarge { limit: u64 },

    #[error("it is not {expected}")]
    UnknownFormat { expected: &'static str },

    #[error("its name must end in {expected}")]
    Extension { expected: &'static str },

    #[error(
        "it is cut off or its header is wrong: {expected} bytes are needed, and it has {actual}"
    )]
    CutOff { expected: u64, actual: u64 },

    #[error("bad {format}: {reason}")]
    Malformed { format: &'static str, reason: String },

    #[error("line {line}: {reason}")]
    Line { line: usize, reason: String },

    #[error("it has no cameras {first} and {}", first + 1)]
    NoSuchCameras { first: usize },

    #[error("it has no {what}")]
    Missing { what: String },

    #[error("its pixels are {actual}, but must be {expected}")]
    PixelType { expected: &'static str, actual: String },

    #[error(
        "a KITTI PNG holds disparities from 0 to 255.996, but row {row}, column {column} is \
         {actual}; use .pfm or .npy"
    )]
    KittiRange { row: usize, column: usize, actual: f32 },

    #[error("the disparity scale is {actual}, but must be positive and finite")]
    Scale { actual: f32 },

    #[error(transparent)]
    Core(#[from] CoreError),

    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

impl FileProblem {
    /// Keeps the message to one line, whatever a decoder says.
    pub(crate) fn malformed(format: &'static str, reason: impl Display) -> Self {
        let reason = reason.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Self::Malformed { format, reason }
    }

    pub(crate) fn missing(what: impl Into<String>) -> Self {
        Self::Missing { what: what.into() }
    }
}

/// The start of some text from a file, quoted and safe to print.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
