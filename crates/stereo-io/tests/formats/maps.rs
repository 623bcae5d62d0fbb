use image::{GrayImage, ImageBuffer, Luma, RgbImage};
use ndarray::{Array2, array};
use proptest::prelude::*;
use stereo_core::DisparityMap;
use stereo_io::{FileProblem, decode, write_disparity, write_float_map, write_image};

use crate::{assert_refused, seeded, written};

const HOLE: f32 = f32::NAN;

fn map(values: Array2<f32>) -> DisparityMap {
    DisparityMap::from_values(values).unwrap()
}

fn through(name: &str, map: &DisparityMap) -> Result<DisparityMap, FileProblem> {
    decode::disparity(&written(name, |path| write_disparity(path, map))?)
}

fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let text = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes(), data].concat()
}

#[test]
fn pfm_rows_run_bottom_up_in_both_byte_orders_and_infinity_is_a_hole() {
    let big: [&[u8; 8]; 3] =
        [b"\x40\xa0\0\0\x7f\x80\0\0", b"\x40\x40\0\0\xc0\x80\0\0", b"\0\0\0\0\x40\0\0\0"];
    let big: Vec<u8> = big.into_iter().flatten().copied().collect();
    let little: Vec<u8> = big.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let expected = map(array![[0.0, 2.0], [3.0, -4.0], [5.0, HOLE]]);
    for (header, data) in [
        ("Pf\n2 3\n1.0\n", &big),
        ("Pf\n2 3\n-0.003922\n", &little),
        ("Pf 2 3 7 ", &big),
        ("Pf\r\n# note\r\n2\r\n3\r\n-1 \r\n", &little),
    ] {
        assert_eq!(decode::disparity(&[header.as_bytes(), data].concat()).unwrap(), expected);
    }
    let bytes = written("a.pfm", |path| write_disparity(path, &expected)).unwrap();
    assert_eq!(bytes, [&b"Pf\n2 3\n-1.0\n"[..], &little].concat());
}

#[test]
fn pfm_data_may_start_with_whitespace() {
    let values = map(array![[f32::from_le_bytes(*b"\n \r\x40")]]);
    assert_eq!(through("a.PFM", &values).unwrap(), values);
}

#[test]
fn kitti_png_is_scaled_by_256_and_refuses_what_it_cannot_hold() {
    let image = ImageBuffer::<Luma<u16>, _>::from_raw(2, 1, vec![17873, 0]).unwrap();
    let read =
        decode::disparity(&written("a.png", |path| write_image(path, &image)).unwrap()).unwrap();
    assert!((read.get(0, 0).unwrap() - 69.816).abs() < 1e-3);
    assert_eq!(read.get(0, 1), None);
    for value in [300.0, 256.0, -0.5] {
        assert_refused(through("a.png", &map(array![[1.0, value]])), "row 0, column 1");
    }
    let ends = through("a.png", &map(array![[0.0, 255.996]])).unwrap();
    assert_eq!(ends.values(), array![[1.0, 65535.0]] / 256.0);
}

#[test]
fn huge_or_cut_off_headers_fail_before_allocating() {
    for (bytes, cause) in [
        (b"Pf\n4294967296 4294967296\n-1\n".to_vec(), "limit"),
        (b"Pf\n99999999999999999999999 1\n-1\n".to_vec(), "width"),
        (b"Pf\n-2 3\n-1\n".to_vec(), "width"),
        (b"Pf\n16000 16000\n-1\n1234".to_vec(), "1024000000 bytes are needed"),
        (b"Pf\n1 1\n-1\n12345678".to_vec(), "takes 4 bytes"),
        (b"Pf\n1 1\n0\n1234".to_vec(), "byte order"),
        (b"Pf\n1".to_vec(), "height"),
        (b"PF\n1 1\n-1\n123412341234".to_vec(), "three floats"),
        (npy("'<f4'", "False", "(4294967296, 4294967296)", &[]), "limit"),
        (npy("'<f8'", "False", "(16000, 16000)", &[0; 8]), "2048000000 bytes are needed"),
        (npy("'<f4'", "False", "(2, 2, 3)", &[0; 48]), "shape"),
        (npy("'<i4'", "False", "(1, 1)", &[0; 4]), "float32"),
        (npy(&"[".repeat(900), "False", "(1, 1)", &[0; 4]), "plain array"),
        (npy("'<f8'", "False", "(1, 1)", &1e300_f64.to_le_bytes()), "beyond the limit"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "4294967295 bytes are needed"),
    ] {
        assert_refused(decode::disparity(&bytes), cause);
    }
}

#[test]
fn npy_comes_in_either_width_byte_order_and_layout() {
    let expected = map(array![[1.0, 2.0, 3.0], [4.0, 5.0, HOLE]]);
    let by_rows = [1.0, 2.0, 3.0, 4.0, 5.0, HOLE].map(f32::to_be_bytes);
    let by_columns = [1.0, 4.0, 2.0, 5.0, 3.0, f64::INFINITY].map(f64::to_le_bytes);
    for shape in ["(2, 3)", "(2, 3, 1)", "(1, 2, 3)", "(1, 1, 2, 3)"] {
        let c = npy("'>f4'", "False", shape, by_rows.as_flattened());
        let fortran = npy("'<f8'", "True", shape, by_columns.as_flattened());
        assert_eq!(decode::disparity(&c).unwrap(), expected);
        assert_eq!(decode::disparity(&fortran).unwrap(), expected);
    }
}

#[test]
fn float_maps_take_any_values_in_any_layout() {
    let values = array![[1e9, -2.5], [0.0, 7.0], [3.0, 4.0]];
    for name in ["a.pfm", "a.npy"] {
        let bytes = written(name, |path| write_float_map(path, values.t())).unwrap();
        assert_eq!(decode::float_map(&bytes).unwrap(), values.t());
    }
}

#[test]
fn scaled_truth_keeps_the_stored_integers() {
    let expected = map(array![[HOLE, 0.25, 25.0]]);
    let rgb = RgbImage::from_fn(3, 1, |x, _| [[0, 1, 100][x as usize]; 3].into());
    let png = written("a.png", |path| write_image(path, &rgb)).unwrap();
    for bytes in [&png[..], b"P2 3 1 100 0 1 100\n", b"P5 3 1 4095\n\0\0\0\x01\0\x64"] {
        assert_eq!(decode::scaled_disparity(bytes, 4.0).unwrap(), expected);
    }
    assert_refused(decode::disparity(&png), "scale");
    assert_refused(decode::scaled_disparity(&png, 0.0), "positive");
    assert_refused(decode::scaled_disparity(b"P3 1 1 255 9 0 0\n", 1.0), "grey");
}

#[test]
fn masks_are_true_above_mid_grey() {
    for levels in [vec![0, 128, 255], vec![0, 0, 1]] {
        let image = GrayImage::from_raw(3, 1, levels).unwrap();
        let bytes = written("a.png", |path| write_image(path, &image)).unwrap();
        assert_eq!(decode::mask(&bytes).unwrap(), array![[false, false, true]]);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn maps_round_trip(
        rows in 1_usize..7,
        columns in 1_usize..7,
        values in prop::collection::vec(prop_oneof![Just(HOLE), Just(0.0), 0.0_f32..255.9], 36),
    ) {
        let original = map(Array2::from_shape_fn((rows, columns), |(y, x)| values[y * 6 + x]));
        assert_eq!(through("a.pfm", &original).unwrap(), original);
        assert_eq!(through("a.npy", &original).unwrap(), original);
        let rounded = original.values().mapv(|v| if v.is_nan() { v } else { (v * 256.0).round().max(1.0) / 256.0 });
        assert_eq!(through("a.png", &original).unwrap(), map(rounded));
    }
}
