use ndarray::{Array2, array};
use proptest::prelude::*;
use stereo_core::{CoreError, DisparityMap, View};
use stereo_eval::{DisparityErrors, EvalError, Holes};

use crate::{on_one_and_three_threads, seeded};

const NAN: f32 = f32::NAN;

fn map(values: Array2<f32>) -> DisparityMap {
    DisparityMap::from_values(values).unwrap()
}

fn score(estimate: Array2<f32>, truth: Array2<f32>, holes: Holes) -> DisparityErrors {
    DisparityErrors::new(&map(estimate), &map(truth), None, holes).unwrap()
}

#[test]
fn each_rule_for_holes_gives_the_figures_worked_out_on_paper() {
    let figures = |holes| {
        let estimate = array![[11.0, NAN, 8.0], [10.0, 14.0, 99.0]];
        let e = score(estimate, array![[10.0, 10.0, 10.0], [10.0, 10.0, NAN]], holes);
        assert_eq!(e.density(), 0.8);
        (e.pixels(), e.bad(1.0), e.d1(), e.rms().unwrap(), e.mean_absolute(), e.bias())
    };
    let rms = 5.25_f64.sqrt();
    assert_eq!(figures(Holes::Skip), (4, 0.5, 0.25, rms, Some(1.75), Some(0.75)));
    assert_eq!(figures(Holes::Bad), (5, 0.6, 0.4, rms, Some(1.75), Some(0.75)));
    assert_eq!(figures(Holes::Fill), (5, 0.6, 0.2, 5_f64.sqrt(), Some(1.8), Some(0.2)));
}

#[test]
fn d1_needs_both_three_pixels_and_five_per_cent() {
    let truth = array![[10.0, 10.0, 100.0, 100.0, -100.0]];
    let errors = score(array![[13.0, 13.5, 104.0, 106.0, -104.0]], truth, Holes::Bad);
    assert_eq!((errors.d1(), errors.bad(3.0)), (0.4, 0.8));
    assert!(errors.bad(NAN).is_nan());
}

#[test]
fn filling_takes_the_background_along_rows_and_then_down_columns() {
    let empty = [NAN; 5];
    let estimate = array![empty, [NAN, 7.0, NAN, 3.0, NAN], empty, [5.0, NAN, NAN, NAN, 9.0]];
    let first = [7.0, 7.0, 3.0, 3.0, 3.0];
    let expected = array![first, first, [5.0, 5.0, 3.0, 3.0, 3.0], [5.0, 5.0, 5.0, 5.0, 9.0]];
    assert_eq!(score(estimate, expected, Holes::Fill).rms(), Some(0.0));
}

#[test]
fn the_mask_limits_scoring_but_not_filling() {
    let (estimate, truth) = (map(array![[2.0, NAN, 9.0]]), map(array![[5.0, 5.0, 5.0]]));
    let mask = array![[false, true, true]];
    let errors = DisparityErrors::new(&estimate, &truth, Some(mask.view()), Holes::Fill).unwrap();
    assert_eq!((errors.pixels(), errors.bias(), errors.density()), (2, Some(0.5), 0.5));
}

#[test]
fn an_empty_estimate_is_all_bad_or_zero_or_an_error() {
    let (empty, truth) = (map(array![[NAN, NAN]]), map(array![[4.0, 4.0]]));
    let score = |holes| DisparityErrors::new(&empty, &truth, None, holes);
    let bad = score(Holes::Bad).unwrap();
    assert_eq!((bad.bad(f32::INFINITY), bad.rms(), bad.density()), (1.0, None, 0.0));
    assert_eq!(score(Holes::Fill).unwrap().bias(), Some(-4.0));
    assert_eq!(score(Holes::Skip).unwrap_err(), EvalError::NoEstimate { pixels: 2 });
}

#[test]
fn maps_that_cannot_be_compared_are_refused() {
    let one = map(array![[1.0]]);
    let error = |truth: &DisparityMap, mask: Array2<bool>| {
        DisparityErrors::new(&one, truth, Some(mask.view()), Holes::Bad).unwrap_err()
    };
    let mismatch = |error| match error {
        EvalError::Core(CoreError::SizeMismatch { what, .. }) => what,
        other => panic!("{other}"),
    };
    assert_eq!(mismatch(error(&map(array![[1.0, 1.0]]), array![[true]])), "estimate");
    assert_eq!(mismatch(error(&one, array![[true, true]])), "mask");
    assert_eq!(error(&one, array![[false]]), EvalError::NoTruth);
    assert_eq!(error(&map(array![[NAN]]), array![[true]]), EvalError::NoTruth);
    assert_eq!(
        error(&one.clone().with_view(View::Right), array![[true]]),
        EvalError::ViewMismatch { expected: View::Right, actual: View::Left }
    );
}

#[test]
fn sums_do_not_depend_on_the_thread_count() {
    let estimate = Array2::from_shape_fn((300, 400), |(y, x)| ((x * y) as f32).sin().powi(9));
    let [one, three] = on_one_and_three_threads(|| {
        let errors = score(estimate.clone(), Array2::zeros((300, 400)), Holes::Fill);
        (errors.rms(), errors.bias(), errors.mean_absolute())
    });
    assert_eq!(one, three);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn measures_keep_their_order(
        values in prop::collection::vec(prop::option::weighted(0.7, -20.0_f32..20.0), 24),
        threshold in 0.0_f32..10.0,
    ) {
        let estimate = Array2::from_shape_fn((4, 6), |(y, x)| values[y * 6 + x].unwrap_or(NAN));
        let [bad, skip, fill] = [Holes::Bad, Holes::Skip, Holes::Fill]
            .map(|holes| score(estimate.clone(), Array2::ones((4, 6)), holes));
        prop_assert!(bad.bad(threshold) >= skip.bad(threshold).max(fill.bad(threshold)));
        for errors in [bad, skip, fill] {
            prop_assert!(errors.bad(threshold + 1.0) <= errors.bad(threshold));
            prop_assert!(errors.d1() <= errors.bad(3.0));
            prop_assert!(errors.bias().map(f64::abs) <= errors.mean_absolute());
            prop_assert!(errors.mean_absolute() <= errors.rms());
        }
    }
}
