use stereo_cost::CensusGradient;

use crate::refine::*;
use crate::{IntoRange, MatchError, Matcher, Paths, Sgm};

impl Matcher {
    /// x
    pub fn fast(range: impl IntoRange) -> Result<Self, MatchError> {
        Self::new(CensusGradient::default(), Sgm { paths: Paths::Three, ..Sgm::default() }, range)
    }

    /// x
    pub fn balanced(range: impl IntoRange) -> Result<Self, MatchError> {
        Self::new(CensusGradient::default(), Sgm::default(), range)?
            .then(HoleFilling::Enclosed)?
            .then(WeightedMedian { spacing: 4, ..Default::default() })?
            .then(WeightedMedian::default())?
            .then(SubPixelFit::default())
    }

    pub(super) fn with_standard_checks(self) -> Result<Self, MatchError> {
        self.then(LeftRightCheck::default())?
            .then(TextureCheck::default())?
            .then(Median)?
            .then(SpeckleFilter::default())
    }
}
