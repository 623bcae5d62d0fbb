//! Every option changes the result, and is refused outside its limits.

use stereo_core::{Channels, DisparityMap, Region};
use stereo_cost::{
    AbsoluteDifference, BoxWindow, Census, CensusGradient, CensusWindow, MatchingCost,
};
use stereo_opt::refine::{
    BorderFilling, HoleFilling, LeftRightCheck, Median, SpeckleFilter, SubPixelFit, TextureCheck,
    UniquenessCheck, WeightedMedian,
};
use stereo_opt::{
    Interpolation, MatchError, Matcher, Optimizer, Paths, Refinement, Sgm, WinnerTakeAll,
};

use crate::images::COURTYARD;
use crate::winners::INTERPOLATIONS;

/// The default value of a type, with one field changed.
macro_rules! with {
    ($type:ty, $($field:ident).+ = $value:expr) => {{
        let mut options = <$type>::default();
        let field = &mut options.$($field).+;
        *field = $value;
        options
    }};
}

fn run(matcher: Result<Matcher, MatchError>) -> DisparityMap {
    let pair = COURTYARD.pair().unwrap();
    matcher.unwrap().compute(&pair.crop(Region::new(70..190, 100..260)).unwrap()).unwrap()
}

fn unrefined(cost: impl MatchingCost + 'static, optimizer: impl Optimizer + 'static) -> Matcher {
    Matcher::new(cost, optimizer, COURTYARD.range).unwrap().without_refinement()
}

#[track_caller]
fn assert_all_differ(maps: &[DisparityMap]) {
    for (index, map) in maps.iter().enumerate() {
        assert_eq!(maps.iter().position(|other| other == map), Some(index));
    }
}

#[test]
fn every_option_of_the_optimisers_changes_the_result() {
    let options = [
        Sgm::default(),
        with!(Sgm, paths = Paths::Three),
        with!(Sgm, paths = Paths::Five),
        with!(Sgm, paths = Paths::Eight),
        with!(Sgm, paths = Paths::Sixteen),
        with!(Sgm, small_change.weight = 0.4),
        with!(Sgm, small_change.edge = 8.0),
        with!(Sgm, large_change.weight = 2.0),
        with!(Sgm, large_change.edge = f32::INFINITY),
        with!(Sgm, interpolation = Interpolation::Parabola),
        with!(Sgm, strip_rows = 20),
        with!(Sgm, block_rows = 5),
        with!(Sgm, warm_up_rows = 2),
        Sgm { paths: Paths::Eight, exact_sums: true, ..Sgm::default() },
    ];
    assert_all_differ(&options.map(|sgm| run(Ok(unrefined(CensusGradient::default(), sgm)))));
    assert_all_differ(&INTERPOLATIONS.map(|interpolation| {
        run(Ok(unrefined(Census::default(), WinnerTakeAll { interpolation })))
    }));
}

#[test]
fn every_option_of_the_costs_changes_the_result() {
    fn map(cost: impl MatchingCost + 'static) -> DisparityMap {
        run(Ok(unrefined(cost, WinnerTakeAll::default())))
    }
    assert_all_differ(&[
        map(Census::default()),
        map(Census { window: CensusWindow::Star7x7 }),
        map(Census { window: CensusWindow::Full9x7 }),
        map(Census { window: CensusWindow::CentreSymmetric9x7 }),
        map(CensusGradient::default()),
        map(with!(CensusGradient, window = CensusWindow::Full5x5)),
        map(with!(CensusGradient, gradient_cap = 20)),
        map(AbsoluteDifference::default()),
        map(with!(AbsoluteDifference, cap = 5)),
        map(with!(AbsoluteDifference, channels = Channels::Colour)),
        map(Census::default().aggregated(BoxWindow::default())),
        map(Census::default().aggregated(with!(BoxWindow, width = 7))),
        map(Census::default().aggregated(with!(BoxWindow, height = 7))),
        map(Census::default().aggregated(with!(BoxWindow, bits = 6))),
    ]);
}

#[test]
fn every_step_and_each_of_its_options_changes_the_result() {
    fn map(step: impl Refinement + 'static) -> DisparityMap {
        run(unrefined(CensusGradient::default(), Sgm::default())
            .then(UniquenessCheck::default())
            .unwrap()
            .then(step))
    }
    assert_all_differ(&[
        run(Ok(unrefined(CensusGradient::default(), Sgm::default()))),
        map(UniquenessCheck::default()),
        map(UniquenessCheck { margin: 0.3 }),
        map(LeftRightCheck::default()),
        map(LeftRightCheck { tolerance: 0 }),
        map(TextureCheck { min_correlation: 0.3, ..Default::default() }),
        map(TextureCheck { min_correlation: 0.5, ..Default::default() }),
        map(SpeckleFilter::default()),
        map(with!(SpeckleFilter, max_pixels = 2)),
        map(with!(SpeckleFilter, max_step = 0.2)),
        map(Median),
        map(BorderFilling),
        map(HoleFilling::Enclosed),
        map(HoleFilling::All),
        map(WeightedMedian::default()),
        map(with!(WeightedMedian, spacing = 2)),
        map(with!(WeightedMedian, colour_scale = 40.0)),
        map(with!(WeightedMedian, min_jump = 2.0)),
        map(SubPixelFit::default()),
        map(with!(SubPixelFit, radius = 4)),
        map(with!(SubPixelFit, max_change = 0.1)),
    ]);
}

#[test]
fn the_presets_are_the_public_parts_that_their_documentation_lists() {
    let fast = Sgm { paths: Paths::Three, warm_up_rows: 6, ..Sgm::default() };
    let checked = |sgm| {
        unrefined(CensusGradient::default(), sgm)
            .then(LeftRightCheck::default())?
            .then(Median)?
            .then(TextureCheck::default())?
            .then(SpeckleFilter::default())?
            .then(BorderFilling)
    };
    let balanced = || {
        checked(Sgm::default())?
            .then(HoleFilling::Enclosed)?
            .then(with!(WeightedMedian, spacing = 3))?
            .then(WeightedMedian::default())?
            .then(SubPixelFit::default())
    };
    assert!(run(checked(fast)) == run(Matcher::fast(COURTYARD.range)));
    assert!(run(balanced()) == run(Matcher::balanced(COURTYARD.range)));
}

#[test]
fn an_option_outside_its_limits_is_refused_by_name() {
    fn step(step: impl Refinement + 'static) -> Result<Matcher, MatchError> {
        Matcher::default().then(step)
    }
    let sgm = |sgm: Sgm| Matcher::new(Census::default(), sgm, 0..=7);
    let refusals = [
        (sgm(with!(Sgm, small_change.weight = -1.0)), "Sgm::small_change.weight"),
        (sgm(with!(Sgm, large_change.weight = f32::NAN)), "Sgm::large_change.weight"),
        (sgm(with!(Sgm, small_change.edge = 0.0)), "Sgm::small_change.edge"),
        (sgm(with!(Sgm, large_change.edge = f32::NAN)), "Sgm::large_change.edge"),
        (sgm(with!(Sgm, strip_rows = 0)), "Sgm::strip_rows"),
        (sgm(with!(Sgm, block_rows = 0)), "Sgm::block_rows"),
        (step(UniquenessCheck { margin: 1.5 }), "UniquenessCheck::margin"),
        (step(LeftRightCheck { tolerance: u32::MAX }), "LeftRightCheck::tolerance"),
        (
            step(TextureCheck { min_correlation: f32::NAN, ..Default::default() }),
            "TextureCheck::min_correlation",
        ),
        (
            step(TextureCheck { trusted_share: -0.1, ..Default::default() }),
            "TextureCheck::trusted_share",
        ),
        (step(with!(SpeckleFilter, max_step = -1.0)), "SpeckleFilter::max_step"),
        (step(with!(WeightedMedian, spacing = usize::MAX)), "WeightedMedian::spacing"),
        (step(with!(WeightedMedian, colour_scale = 0.0)), "WeightedMedian::colour_scale"),
        (step(with!(WeightedMedian, min_jump = f32::NAN)), "WeightedMedian::min_jump"),
        (step(with!(SubPixelFit, radius = 0)), "SubPixelFit::radius"),
        (step(with!(SubPixelFit, max_change = 2.0)), "SubPixelFit::max_change"),
        (
            Matcher::new(with!(AbsoluteDifference, cap = 0), Sgm::default(), ..),
            "AbsoluteDifference::cap",
        ),
    ];
    for (result, name) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(name), "{message}");
    }
}
