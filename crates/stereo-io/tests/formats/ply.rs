use nalgebra::{Point3, Vector3};
use proptest::prelude::*;
use stereo_geometry::PointCloud;
use stereo_io::{decode, write_ply};

use crate::{assert_refused, seeded, written};

const ELEMENTS: &str = "comment a note
element face 1
property list uchar int vertex_indices
element vertex 2
property double z
property list uchar short tags
property float x
property short y
property float red
property float green
property float blue
element edge 1
property uchar weight
end_header
";

pub(crate) fn text_file() -> String {
    format!("ply\nformat ascii 1.0\n{ELEMENTS}1 7\n3 2 8 8 .5 -2 1 0 0.2\nnan 0 0 0 0 0 0\n9\n")
}

fn binary_file(order: &str) -> Vec<u8> {
    let [half, one, fifth, zero] = [0.5, 1.0, 0.2, 0.0].map(f32::to_le_bytes);
    let (z, nan, y) = (3_f64.to_le_bytes(), f64::NAN.to_le_bytes(), (-2_i16).to_le_bytes());
    let face: [&[u8]; 2] = [&[1], &[7, 0, 0, 0]];
    let vertex: [&[u8]; 9] = [&z, &[2], &[8, 0], &[8, 0], &half, &y, &one, &zero, &fifth];
    let mut bytes = format!("ply\nformat binary_{order}_endian 1.0\n{ELEMENTS}").into_bytes();
    for value in face.into_iter().chain(vertex).chain([&nan[..], &[0; 19], &[9]]) {
        match order {
            "big" => bytes.extend(value.iter().rev()),
            _ => bytes.extend(value),
        }
    }
    bytes
}

#[test]
fn every_encoding_gives_the_vertices_and_skips_the_rest() {
    let expected =
        PointCloud::new(vec![Point3::new(0.5, -2.0, 3.0)]).with_colours(vec![[255, 0, 51]]);
    let untidy = format!("\u{feff}{}", text_file().to_uppercase().replace('\n', " \r\n\r\n"));
    let texts = [text_file(), untidy, text_file().replace('\n', "\r").replace("red", "red\0")];
    for bytes in texts.map(String::into_bytes).into_iter().chain(["little", "big"].map(binary_file))
    {
        assert_eq!(Ok(decode::ply(&bytes).unwrap()), expected);
    }
}

#[test]
fn faults_are_named() {
    let file = |format: &str, count: &str, body: &str| {
        let xyz = "property double x\nproperty double y\nproperty double z";
        let empty = "element empty 18446744073709551615";
        let text = format!(
            "ply\nformat {format} 1.0\n{empty}\nelement vertex {count}\n{xyz}\nend_header\n{body}"
        );
        decode::ply(text.as_bytes())
    };
    assert_eq!(file("ascii", "1", "1 2 3").unwrap().len(), 1);
    assert_refused(file("binary_big_endian", "4000000000", ""), "96000000000 bytes are needed");
    assert_refused(file("ascii", "2", "1.0 2.0 3.0\n"), "after 1 of 2");
    assert_refused(file("ascii", "1", "1 2 3\n4 5 6\n"), "more data");
    assert_refused(file("ascii", "1", "1,5 2,5 3,5\n"), "line 9: \"1,5 2,5 3,5\" has too many");
    assert_refused(file("ascii", "1", "1 2 three\n"), "\"three\"");
    assert_refused(file("ascii", "1", "5412345.678 2 3\n"), "recentre");
    assert_refused(file("ascii", "-1", ""), "line 4");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn clouds_round_trip(
        records in prop::collection::vec((prop::array::uniform3(-1e6_f32..1e6), any::<[u8; 3]>()), 0..40),
        (has_colours, has_normals) in any::<(bool, bool)>(),
        repeats in prop_oneof![5 => Just(1), 1 => Just(999)],
    ) {
        let (points, colours): (Vec<_>, Vec<_>) = records.repeat(repeats).into_iter().unzip();
        let mut cloud = PointCloud::new(points.iter().map(|&point| point.into()).collect());
        if has_colours {
            cloud = cloud.with_colours(colours).unwrap();
        }
        if has_normals {
            cloud = cloud.with_normals(points.iter().map(|&p| Vector3::from(p).zxy()).collect()).unwrap();
        }
        assert!(decode::ply(&written("a.ply", |path| write_ply(path, &cloud)).unwrap()).unwrap() == cloud);
    }
}
