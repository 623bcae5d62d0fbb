use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use stereo_opt::refine::{
    BorderFilling, HoleFilling, LeftRightCheck, Median, SpeckleFilter, SubPixelFit, TextureCheck,
    UniquenessCheck, WeightedMedian,
};
use stereo_opt::{Interpolation, Paths, Penalty, Sgm, WinnerTakeAll};

#[track_caller]
fn assert_round_trips<T: Serialize + DeserializeOwned + PartialEq + Debug>(options: T) {
    let text = serde_json::to_string(&options).unwrap();
    assert_eq!(serde_json::from_str::<T>(&text).unwrap(), options);
}

#[test]
fn every_part_round_trips() {
    assert_round_trips(Sgm {
        paths: Paths::Sixteen,
        small_change: Penalty { weight: 0.1, edge: 7.0 },
        large_change: Penalty { weight: 2.3, edge: f32::MAX },
        interpolation: Interpolation::None,
        strip_rows: usize::MAX,
        block_rows: 3,
        warm_up_rows: 0,
        exact_sums: true,
    });
    assert_round_trips(WinnerTakeAll { interpolation: Interpolation::Parabola });
    assert_round_trips(UniquenessCheck { margin: 0.3 });
    assert_round_trips(LeftRightCheck { tolerance: 2 });
    assert_round_trips(TextureCheck { min_correlation: 0.2, ..Default::default() });
    assert_round_trips(SpeckleFilter { max_pixels: 7, max_step: 0.3 });
    assert_round_trips(TextureCheck { trusted_share: 0.1, ..Default::default() });
    assert_round_trips(BorderFilling);
    assert_round_trips(Median);
    assert_round_trips(HoleFilling::All);
    assert_round_trips(WeightedMedian { spacing: 4, colour_scale: 3.3, min_jump: 1.1 });
    assert_round_trips(SubPixelFit { radius: 5, max_change: 0.7 });
}

#[test]
fn fields_that_are_left_out_take_their_defaults() {
    let sgm: Sgm = serde_json::from_str(r#"{"paths": "Eight"}"#).unwrap();
    assert_eq!(sgm, Sgm { paths: Paths::Eight, ..Sgm::default() });
}
