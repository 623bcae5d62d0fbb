//! Ready-made matchers. They use only public parts, so any of them can be rebuilt and altered.

use stereo_cost::CensusGradient;

use crate::refine::{
    BorderFilling, HoleFilling, LeftRightCheck, Median, SpeckleFilter, SubPixelFit, TextureCheck,
    WeightedMedian,
};
use crate::{IntoRange, MatchError, Matcher, Paths, Sgm};

impl Matcher {
    /// The preset for real time. It leaves doubtful pixels as holes, and each thread holds only a
    /// few rows of costs.
    ///
    /// [`CensusGradient`] and three-path [`Sgm`], then [`LeftRightCheck`], [`Median`],
    /// [`TextureCheck`], [`SpeckleFilter`] and [`BorderFilling`].
    ///
    /// # Errors
    /// If the range is not valid.
    pub fn fast(range: impl IntoRange) -> Result<Self, MatchError> {
        let sgm = Sgm { paths: Paths::Three, warm_up_rows: 6, ..Sgm::default() };
        Self::new(CensusGradient::default(), sgm, range)
    }

    /// The default preset: more accurate than [`Self::fast`], above all at depth edges and in
    /// fractions of a pixel. It fills occlusions, and gives those pixels confidence 0.
    ///
    /// [`CensusGradient`] and four-path [`Sgm`], the steps of `fast`, then [`HoleFilling`], a wide
    /// and a narrow [`WeightedMedian`], and [`SubPixelFit`].
    ///
    /// # Errors
    /// If the range is not valid.
    pub fn balanced(range: impl IntoRange) -> Result<Self, MatchError> {
        Self::new(CensusGradient::default(), Sgm::default(), range)?
            .then(HoleFilling::Enclosed)?
            .then(WeightedMedian { spacing: 3, ..WeightedMedian::default() })?
            .then(WeightedMedian::default())?
            .then(SubPixelFit::default())
    }

    pub(super) fn with_standard_checks(self) -> Result<Self, MatchError> {
        self.then(LeftRightCheck::default())?
            .then(Median)?
            .then(TextureCheck::default())?
            .then(SpeckleFilter::default())?
            .then(BorderFilling)
    }
}

impl Default for Matcher {
    /// [`Matcher::balanced`], with the range estimated for each pair.
    fn default() -> Self {
        Self::balanced(..).expect("the preset's options are valid")
    }
}
