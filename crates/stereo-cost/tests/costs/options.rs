//! Each option changes something, and a bad one is named.

use stereo_core::{Channels, Size, Workspace};
use stereo_cost::{
    AbsoluteDifference, BoxWindow, Census, CensusGradient, CostError, CostVolume, MatchingCost,
    Search,
};

use crate::{WINDOWS, noise_pair, range, volume};

/// The name of the option for which a volume is refused.
#[track_caller]
fn refused(cost: impl MatchingCost) -> &'static str {
    let (pair, workspace) = (noise_pair(Size::new(4, 4), 1), Workspace::default());
    match CostVolume::new(&cost, Search::new(&pair, range(0, 1), &workspace)) {
        Err(CostError::InvalidOption(option)) => option.name,
        other => panic!("expected an invalid option, got {other:?}"),
    }
}

#[test]
fn every_option_changes_the_costs() {
    let (pair, range) = (noise_pair(Size::new(30, 9), 3), range(0, 0));
    let mut all = Vec::new();
    for window in WINDOWS {
        all.push(volume(&Census { window }, &pair, range));
        all.extend(
            [5, 6]
                .map(|gradient_cap| volume(&CensusGradient { window, gradient_cap }, &pair, range)),
        );
    }
    for (cap, channels) in [(24, Channels::Grey), (25, Channels::Grey), (24, Channels::Colour)] {
        all.push(volume(&AbsoluteDifference { cap, channels }, &pair, range));
    }
    for (width, height, bits) in [(5, 5, 10), (3, 5, 10), (5, 3, 10), (5, 5, 9)] {
        all.push(volume(
            &Census::default().aggregated(BoxWindow { width, height, bits }),
            &pair,
            range,
        ));
    }
    for (index, costs) in all.iter().enumerate() {
        assert!(!all[..index].contains(costs), "setting {index} repeats an earlier one");
    }
}

#[test]
fn bad_options_are_named() {
    for gradient_cap in [0, 128, 255] {
        let cost = CensusGradient { gradient_cap, ..Default::default() };
        assert_eq!(refused(cost), "CensusGradient::gradient_cap");
    }
    let (no_cap, good) =
        (AbsoluteDifference { cap: 0, ..Default::default() }, BoxWindow::default());
    assert_eq!(refused(no_cap), "AbsoluteDifference::cap");
    assert_eq!(
        refused(Box::new(no_cap.aggregated(good).aggregated(good))),
        "AbsoluteDifference::cap"
    );
    let pooled = |window| Census::default().aggregated(window);
    for side in [0, 4, 257, usize::MAX] {
        assert_eq!(refused(pooled(BoxWindow { width: side, ..good })), "BoxWindow::width");
        assert_eq!(refused(pooled(BoxWindow { height: side, ..good })), "BoxWindow::height");
    }
    for bits in [0, 17, u32::MAX] {
        assert_eq!(refused(pooled(BoxWindow { bits, ..good })), "BoxWindow::bits");
    }
}

#[test]
fn a_boxed_cost_is_the_same_cost() {
    let (pair, range) = (noise_pair(Size::new(30, 9), 1), range(-2, 9));
    let boxed: Box<dyn MatchingCost<Value = u8>> = Box::new(Census::default());
    assert_eq!(volume(&boxed, &pair, range), volume(&Census::default(), &pair, range));
    assert_eq!(boxed.memory(pair.size(), range), Census::default().memory(pair.size(), range));
}

#[test]
fn memory_counts_the_window_and_not_the_image_height() {
    let need = |side, height| {
        let cost = Census::default().aggregated(BoxWindow::square(side));
        cost.memory(Size::new(6000, height), range(0, 319)).total(1)
    };
    assert_eq!(need(5, 4000), need(5, 40));
    assert!(need(7, 4000) - need(5, 4000) >= 2 * 6000 * 320 * size_of::<u16>());
}

#[cfg(feature = "serde")]
#[test]
fn options_round_trip_and_missing_ones_take_their_defaults() {
    use serde_json::{from_str, to_string};

    let cost =
        CensusGradient { window: WINDOWS[3], gradient_cap: 9 }.aggregated(BoxWindow::square(7));
    assert_eq!(cost, from_str(&to_string(&cost).unwrap()).unwrap());
    assert_eq!(Census::default(), from_str("{}").unwrap());
    assert_eq!(BoxWindow { width: 9, ..Default::default() }, from_str(r#"{"width":9}"#).unwrap());
    let colour = AbsoluteDifference { channels: Channels::Colour, ..Default::default() };
    assert_eq!(colour, from_str(r#"{"channels":"Colour"}"#).unwrap());
}
