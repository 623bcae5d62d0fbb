//! Box windows against 64-bit sums.

use proptest::prelude::*;
use stereo_core::{Channels, Reach, Size, StereoPair, View};
use stereo_cost::{
    AbsoluteDifference, BoxWindow, Census, CensusWindow, MatchingCost, RowFiller, Search,
};

use crate::{any_search, assert_costs, noise, noise_pair, plain, range, seeded};

/// The largest cost there is, wherever it is not ignored.
#[derive(Debug)]
struct Worst;

impl MatchingCost for Worst {
    type Value = u16;

    fn max_cost(&self) -> u16 {
        u16::MAX
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u16> {
        let mut left = search.pair.rows(View::Left, Channels::Grey, Reach::NONE);
        Box::new(move |y, row| {
            left.seek(y);
            row.fill_with(left.at(0, 0, 0), left.at(0, 0, 0), |_, _| u16::MAX);
        })
    }
}

fn any_window() -> impl Strategy<Value = BoxWindow> {
    (0..12_usize, 0..6_usize, 1..=16_u32).prop_map(|(across, down, bits)| BoxWindow {
        width: 2 * across + 1,
        height: 2 * down + 1,
        bits,
    })
}

#[test]
fn large_windows_on_black_and_white_noise_do_not_overflow() {
    let [left, right] = [1, 2].map(|seed| noise(Size::new(40, 9), 1, seed).mapv(|v| v / 128 * 255));
    let (pair, range) = (StereoPair::new(left, right).unwrap(), range(-2, 16));
    let cost = AbsoluteDifference { cap: 255, ..Default::default() };
    for (side, bits) in [(21, 10), (21, 16), (255, 16)] {
        let window = BoxWindow { bits, ..BoxWindow::square(side) };
        let input = (plain::absolute_difference(&pair, range, cost), 255);
        let (expected, _) = plain::box_window(&pair, range, input, window);
        assert_costs(&cost.aggregated(window), &pair, range, &expected);
    }
}

#[test]
fn the_largest_window_of_the_largest_cost_does_not_overflow() {
    let (pair, range) = (noise_pair(Size::new(7, 3), 1), range(-1, 1));
    for bits in [1, 16] {
        let window = BoxWindow { bits, ..BoxWindow::square(255) };
        let input = (plain::tabulate(&pair, range, 65535, |_, _, _, _| 65535), 65535);
        let (expected, max_cost) = plain::box_window(&pair, range, input, window);
        assert_eq!(expected[(1, 3, 1)], max_cost);
        assert_costs(&Worst.aggregated(window), &pair, range, &expected);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_window_equals_its_definition((pair, range) in any_search(), window in any_window()) {
        let input = (plain::census(&pair, range, CensusWindow::Full5x5, 0), 24);
        let (expected, max_cost) = plain::box_window(&pair, range, input, window);
        let cost = Census::default().aggregated(window);
        prop_assert_eq!(u64::from(cost.max_cost()), max_cost);
        assert_costs(&cost, &pair, range, &expected);
    }

    #[test]
    fn windows_nest((pair, range) in any_search(), inner in any_window(), outer in any_window()) {
        let cost = AbsoluteDifference::default();
        let input = (plain::absolute_difference(&pair, range, cost), 24);
        let once = plain::box_window(&pair, range, input, inner);
        let (expected, _) = plain::box_window(&pair, range, once, outer);
        assert_costs(&cost.aggregated(inner).aggregated(outer), &pair, range, &expected);
    }
}
