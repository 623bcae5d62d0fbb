//! The span of disparities to search.

use std::fmt;
use std::ops::RangeInclusive;

use crate::CoreError;

/// A non-empty, inclusive range of whole disparities, each of which is one *level*.
///
/// Either end may be negative, as a verged rig needs.
///
/// ```
/// use stereo_core::DisparityRange;
///
/// let range = DisparityRange::try_from(-8..=63)?;
/// assert_eq!(range.levels(), 72);
/// assert_eq!(range.disparity(8), 0);
/// # Ok::<(), stereo_core::CoreError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "RangeInclusive<i32>", into = "RangeInclusive<i32>")
)]
pub struct DisparityRange {
    min: i32,
    max: i32,
}

impl DisparityRange {
    /// The largest magnitude of a disparity: the span of the widest image.
    pub const LIMIT: i32 = crate::Size::MAX_SIDE as i32 - 1;

    /// The range `min..=max`.
    ///
    /// # Errors
    /// If `min > max`, or if either is beyond [`Self::LIMIT`].
    pub fn new(min: i32, max: i32) -> Result<Self, CoreError> {
        if min > max {
            return Err(CoreError::EmptyRange { min, max });
        }
        match [min, max].into_iter().find(|end| end.unsigned_abs() > Self::LIMIT.unsigned_abs()) {
            Some(end) => Err(CoreError::DisparityTooLarge { actual: end as f32 }),
            None => Ok(Self { min, max }),
        }
    }

    /// The smallest disparity: the farthest surface.
    pub const fn min(self) -> i32 {
        self.min
    }

    /// The largest disparity: the nearest surface.
    pub const fn max(self) -> i32 {
        self.max
    }

    /// How many whole disparities it holds.
    pub const fn levels(self) -> usize {
        (self.max - self.min) as usize + 1
    }

    /// The disparity of a level, counted from 0 at [`Self::min`].
    pub const fn disparity(self, level: usize) -> i32 {
        self.min + level as i32
    }

    /// Whether `disparity` lies between the ends.
    pub fn contains(self, disparity: f32) -> bool {
        (self.min as f32..=self.max as f32).contains(&disparity)
    }

    /// The part of the range at which two images of this width overlap, if any.
    pub fn within_width(self, width: usize) -> Option<Self> {
        let reach = i32::try_from(width).unwrap_or(i32::MAX) - 1;
        Self::new(self.min.max(-reach), self.max.min(reach)).ok()
    }
}

impl TryFrom<RangeInclusive<i32>> for DisparityRange {
    type Error = CoreError;

    fn try_from(range: RangeInclusive<i32>) -> Result<Self, CoreError> {
        Self::new(*range.start(), *range.end())
    }
}

impl From<DisparityRange> for RangeInclusive<i32> {
    fn from(range: DisparityRange) -> Self {
        range.min..=range.max
    }
}

impl fmt::Display for DisparityRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..={}", self.min, self.max)
    }
}
