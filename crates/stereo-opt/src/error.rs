use stereo_core::{CoreError, InvalidOption, View};
use stereo_cost::CostError;

/// Why a pair could not be matched, or a matcher could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum MatchError {
    #[error(transparent)]
    Core(#[from] CoreError),

    #[error(transparent)]
    Cost(#[from] CostError),

    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),

    #[error(
        "sums of path costs could reach {actual}, above the limit of {limit}; \
         lower the large penalty, the number of paths or the cost's maximum"
    )]
    SumOverflow { limit: u64, actual: u64 },

    #[error(
        "matching needs {} MB even on one thread, but the memory budget is {} MB",
        needed.div_ceil(1_000_000),
        budget / 1_000_000
    )]
    OverBudget { needed: usize, budget: usize },

    #[error("no disparity range can be estimated, as nothing in the two images matches")]
    NothingMatches,

    #[error("expected a map of the {expected:?} view, but it is of the {actual:?} view")]
    WrongView { expected: View, actual: View },
}
