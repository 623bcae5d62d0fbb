use stereo_core::InvalidOption;

/// Why a cost cannot be computed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CostError {
    /// An option is outside what its documentation allows.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
}
