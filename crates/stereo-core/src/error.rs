use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::{DisparityRange, Region, Size};

/// Why an image, a pair, a range or a map could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum CoreError {
    #[error("the image is {size}, so it has no pixels")]
    EmptyImage { size: Size },

    #[error(
        "the image is {size}; the limit is {} pixels a side and {} in all",
        Size::MAX_SIDE,
        Size::MAX_PIXELS
    )]
    ImageTooLarge { size: Size },

    #[error("an image has 1 to 4 channels (grey or RGB, each with or without alpha), not {actual}")]
    Channels { actual: usize },

    #[error("the pixel format {format} is not supported; convert it to u8, u16 or f32")]
    PixelFormat { format: String },

    #[error("the buffer holds {actual} samples, but this size and layout take {expected}")]
    BufferLength { expected: usize, actual: usize },

    #[error("rows are {actual} samples apart, but each is {expected} samples long")]
    RowStride { expected: usize, actual: usize },

    #[error("the {what} is {actual}, but must be {expected} to match")]
    SizeMismatch { what: &'static str, expected: Size, actual: Size },

    #[error("the region {region} is empty or not inside the {size} image")]
    RegionOutside { region: Region, size: Size },

    #[error("the disparity range {min}..={max} is empty")]
    EmptyRange { min: i32, max: i32 },

    #[error("a disparity of {actual} px is beyond the limit of ±{}", DisparityRange::LIMIT)]
    DisparityTooLarge { actual: f32 },

    #[error("could not start a thread pool: {reason}")]
    ThreadPool { reason: String },
}

/// An option whose value is outside what its documentation allows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name} is {actual}, but must be {expected}")]
pub struct InvalidOption {
    /// The option, usually as `Type::field`.
    pub name: &'static str,
    /// What it may be.
    pub expected: String,
    /// What it is.
    pub actual: String,
}

impl InvalidOption {
    /// Checks that the option called `name` lies in `allowed`, which NaN never does.
    ///
    /// # Errors
    /// If it does not.
    pub fn check<T: PartialOrd + Debug>(
        name: &'static str,
        value: T,
        allowed: RangeInclusive<T>,
    ) -> Result<(), Self> {
        if allowed.contains(&value) {
            return Ok(());
        }
        Err(Self { name, expected: format!("in {allowed:?}"), actual: format!("{value:?}") })
    }
}
