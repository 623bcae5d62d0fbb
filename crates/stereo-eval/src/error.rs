use stereo_core::{CoreError, InvalidOption, View};
use stereo_geometry::GeometryError;

/// Why a map could not be scored, or a test image could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum EvalError {
    #[error(transparent)]
    Core(#[from] CoreError),

    #[error(transparent)]
    Geometry(#[from] GeometryError),

    #[error("the estimate is of the {actual:?} view, but the truth is of the {expected:?} view")]
    ViewMismatch { expected: View, actual: View },

    #[error("nothing to score: no pixel inside the mask has a true disparity")]
    NoTruth,

    #[error("nothing to score: holes are skipped, and all {pixels} pixels with truth are holes")]
    NoEstimate { pixels: usize },

    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),

    #[error(
        "waves of {actual} px would alias; on this plane they must be longer than {expected} px"
    )]
    Aliased { expected: f64, actual: f64 },

    #[error("object {id}: {cause}")]
    Object { id: usize, cause: Box<EvalError> },

    #[error("the two shots are of different scenes, so their points do not correspond")]
    DifferentScenes,
}

/// The values that an option may take, and how a message says so.
#[derive(Clone, Copy)]
pub(crate) struct Rule(pub &'static str, pub fn(f64) -> bool);

impl Rule {
    pub(crate) const FINITE: Self = Self("finite", |_| true);
    pub(crate) const NOT_NEGATIVE: Self = Self("finite and at least 0", |value| value >= 0.0);
    pub(crate) const POSITIVE: Self = Self("finite and above 0", |value| value > 0.0);
    pub(crate) const LENGTH: Self =
        Self("from 1e-6 to 1e6 m", |value| (1e-6..=1e6).contains(&value));
    pub(crate) const SHARE: Self = Self("from 0 to 1", |value| (0.0..=1.0).contains(&value));

    /// Checks the option called `name`. No rule admits NaN or infinity.
    pub(crate) fn check(self, name: &'static str, value: impl Into<f64>) -> Result<(), EvalError> {
        let (Self(expected, admits), actual) = (self, value.into());
        match actual.is_finite() && admits(actual) {
            true => Ok(()),
            false => {
                Err(InvalidOption { name, expected: expected.into(), actual: actual.to_string() }
                    .into())
            }
        }
    }

    /// Checks each part of the option called `name`.
    pub(crate) fn check_all(
        self,
        name: &'static str,
        values: impl IntoIterator<Item: Into<f64>>,
    ) -> Result<(), EvalError> {
        values.into_iter().try_for_each(|value| self.check(name, value))
    }
}
