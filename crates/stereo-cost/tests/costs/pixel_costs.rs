//! Census and absolute difference.

use ndarray::{Array2, Axis, array, s};
use proptest::prelude::*;
use stereo_core::{Channels, DisparityRange, Image, Size, StereoPair};
use stereo_cost::{AbsoluteDifference, Census, CensusGradient, CensusWindow};

use crate::{WINDOWS, any_search, assert_costs, noise, noise_pair, plain, range, seeded, volume};

fn check_census(pair: &StereoPair, range: DisparityRange, window: CensusWindow, gradient_cap: u8) {
    assert_costs(&Census { window }, pair, range, &plain::census(pair, range, window, 0));
    let expected = plain::census(pair, range, window, gradient_cap);
    assert_costs(&CensusGradient { window, gradient_cap }, pair, range, &expected);
}

fn check_difference(pair: &StereoPair, range: DisparityRange, cap: u8) {
    for channels in [Channels::Grey, Channels::Colour] {
        let cost = AbsoluteDifference { cap, channels };
        assert_costs(&cost, pair, range, &plain::absolute_difference(pair, range, cost));
    }
}

fn check_all(pair: &StereoPair, range: DisparityRange) {
    WINDOWS.into_iter().for_each(|window| check_census(pair, range, window, 127));
    check_difference(pair, range, 255);
}

#[test]
fn every_width_equals_the_definition() {
    for width in 1..=70 {
        check_all(&noise_pair(Size::new(width, 2), 3), range(-3, width as i32 % 17));
    }
}

#[test]
fn every_number_of_vectors_equals_the_definition() {
    let pair = noise_pair(Size::new(300, 1), 1);
    for levels in (16..=144).step_by(16).chain((192..=576).step_by(32)) {
        check_all(&pair, range(-levels / 2, levels / 2 - 1));
    }
}

#[test]
fn ranges_at_and_beyond_the_width_equal_the_definition() {
    let (pair, limit) = (noise_pair(Size::new(9, 2), 1), DisparityRange::LIMIT);
    for (min, max) in
        [(0, 0), (8, 8), (-8, -8), (9, 40), (-40, -9), (limit, limit), (-limit, -limit)]
    {
        check_all(&pair, range(min, max));
    }
    check_all(&noise_pair(Size::new(1, 1), 1), range(-limit, limit));
}

#[test]
fn clipped_hot_pixels_overflow_nothing() {
    let [left, right] = [1.0, -1.0].map(|sign| {
        let mut image = noise(Size::new(200, 40), 1, 1).mapv(f32::from);
        image.slice_mut(s![..3, 4, ..]).fill(sign * 1e30);
        image.slice_mut(s![..3, 6, ..]).fill(sign * -1e30);
        image
    });
    let pair = StereoPair::new(&left, &right).unwrap();
    let corner = pair.crop(stereo_core::Region::new(0..4, 0..12)).unwrap();
    let cost = AbsoluteDifference { cap: 255, ..Default::default() };
    assert_eq!(volume(&cost, &corner, range(0, 0))[(1, 4, 0)], 255);
    check_all(&corner, range(-2, 2));
}

#[test]
fn costs_worked_out_by_hand() {
    // One row repeats above and below itself, so a neighbour that differs counts once for each
    // row of the window. At x = 2 the left image has two darker columns, and the right one none.
    let (left, right) = (array![[0_u8, 90, 100, 110, 255]], array![[255_u8, 103, 103, 103, 255]]);
    let pair = StereoPair::new(&left, &right).unwrap();
    let at_centre = |costs: plain::Volume| costs[(0, 2, 0)];
    assert_eq!(at_centre(volume(&Census::default(), &pair, range(0, 0))), 10);
    // Averaged, the rows are 45 95 105 182.5 255 and 179 103 103 179 255: the left arms differ,
    // and the gradients are 87.5 and 76.
    let with_gradient = CensusGradient { window: CensusWindow::Star7x7, gradient_cap: 50 };
    assert_eq!(at_centre(volume(&with_gradient, &pair, range(0, 0))), 6 + 12);
    assert_eq!(at_centre(volume(&AbsoluteDifference::default(), &pair, range(0, 0))), 3);
}

#[test]
fn the_true_shift_costs_nothing() {
    let scene = noise(Size::new(420, 3), 1, 1);
    for shift in [-7, 0, 300] {
        let right = scene
            .select(Axis(1), &Vec::from_iter((0..420).map(|x| (x + 420 + shift) as usize % 420)));
        let pair = StereoPair::new(&scene, right).unwrap();
        let costs = volume(&CensusGradient::default(), &pair, range(-20, 333));
        let totals = costs.slice(s![1, 310..400, ..]).sum_axis(Axis(0));
        let free: Vec<_> = (-20..).zip(totals).filter(|&(_, total)| total == 0).collect();
        assert_eq!(free, [(shift, 0)]);
    }
}

#[test]
fn census_ignores_any_increasing_change_of_brightness() {
    let [left, right] = [1, 2].map(|seed| noise(Size::new(50, 9), 1, seed).mapv(f32::from));
    let plain_pair = StereoPair::new(&left, &right).unwrap();
    let changes: [fn(f32) -> f32; 3] = [|v| 0.3 * v, |v| 2.0 * v + 400.0, |v| 16.0 * v.sqrt()];
    for (change, window) in changes.into_iter().flat_map(|c| WINDOWS.map(|window| (c, window))) {
        let changed = StereoPair::new(&left, right.mapv(change)).unwrap();
        let [before, after] =
            [&plain_pair, &changed].map(|p| volume(&Census { window }, p, range(-4, 20)));
        assert_eq!(before, after, "{window:?}");
    }
}

#[test]
fn colour_is_compared_only_if_both_images_have_it() {
    let size = Size::new(20, 3);
    let pair = StereoPair::new(noise(size, 3, 1), noise(size, 1, 2)).unwrap();
    let grey = AbsoluteDifference { cap: 255, channels: Channels::Grey };
    for pair in [pair.mirrored(), pair.clone()] {
        let expected = plain::absolute_difference(&pair, range(0, 5), grey);
        let colour = AbsoluteDifference { channels: Channels::Colour, ..grey };
        assert_costs(&colour, &pair, range(0, 5), &expected);
    }
}

#[test]
fn masked_and_unseen_partners_are_neutral_but_black_ones_match() {
    let masked = |column| {
        let mask = Array2::from_shape_fn((1, 5), |(_, x)| x != column);
        Image::new(Array2::<u8>::zeros((1, 5))).unwrap().with_mask(mask).unwrap()
    };
    let pair = StereoPair::new(masked(1), masked(3)).unwrap();
    let expected = array![[[0, 0, 12], [12, 12, 12], [12, 0, 0], [0, 12, 0], [12, 0, 12]]];
    assert_costs(&Census::default(), &pair, range(-1, 1), &expected);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn census_equals_its_definition((pair, range) in any_search(), cap in 1..=127_u8) {
        WINDOWS.into_iter().for_each(|window| check_census(&pair, range, window, cap));
    }

    #[test]
    fn absolute_difference_equals_its_definition((pair, range) in any_search(), cap in 1..=255_u8) {
        check_difference(&pair, range, cap);
    }
}
