//! Round trips through serde.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use stereo_core::{Channels, DisparityRange, Region, Size, View};

fn is_stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, json: &str) {
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
    assert_eq!(serde_json::from_str::<T>(json).unwrap(), value);
}

#[test]
fn values_round_trip() {
    is_stored_as(DisparityRange::new(-8, 63).unwrap(), r#"{"start":-8,"end":63}"#);
    is_stored_as(Size::new(4, 3), r#"{"width":4,"height":3}"#);
    is_stored_as(Region::new(1..3, 4..9), r#"{"x":4,"y":1,"width":5,"height":2}"#);
    is_stored_as((View::Right, Channels::Colour), r#"["Right","Colour"]"#);
}

#[test]
fn a_stored_range_is_checked() {
    let error = serde_json::from_str::<DisparityRange>(r#"{"start":5,"end":4}"#).unwrap_err();
    assert!(error.to_string().contains("5..=4 is empty"), "{error}");
}
