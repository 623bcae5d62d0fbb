use approx::assert_relative_eq;
use stereo_core::Size;
use stereo_io::KittiCameras::{self, Colour, Grey, Usual};
use stereo_io::{FileProblem, RectifiedCalibration, decode};

use crate::assert_refused;

pub(crate) const MIDDLEBURY: &str = "cam0=[500 0 300; 0 500 200; 0 0 1]
cam1=[500 0 350; 0 500 200; 0 0 1]
doffs=50
baseline=120.5
width=640
height=400
ndisp=64
";

/// Grey cameras 0.5 m apart and colour ones 0.6 m apart, each named by `label` and its number.
pub(crate) fn kitti(label: Option<&str>) -> String {
    let rows = [0, -350, 70, -350].into_iter().enumerate().map(|(camera, tx)| {
        let name = label.map_or(String::new(), |label| format!("{label}{camera}: "));
        format!("{name}7.0e+02 0 600 {tx} 0 7.0e+02 180 0 0 0 1 0\n")
    });
    rows.collect()
}

fn read(text: &str, cameras: KittiCameras) -> Result<RectifiedCalibration, FileProblem> {
    decode::rectified_calibration(text.as_bytes(), cameras)
}

#[test]
fn middlebury_is_in_metres_with_its_offset_applied_once() {
    let calibration = read(MIDDLEBURY, Usual).unwrap();
    assert_relative_eq!(calibration.rig.depth(10.0).unwrap(), 0.1205 * 500.0 / 60.0);
    assert_eq!(calibration.rig.parameters().size, Some(Size::new(640, 400)));
    assert_eq!(calibration.range.unwrap().to_string(), "0..=63");
    for redundant in ["cam1", "doffs"] {
        assert_eq!(read(&MIDDLEBURY.replace(redundant, "#"), Usual).unwrap(), calibration);
    }
}

#[test]
fn kitti_gives_the_usual_or_the_chosen_pair() {
    let raw =
        kitti(Some("P_rect_0")) + "calib_time: 01-Jan-2000 10:00:00\nS_rect_02: 1.2e+03 370\n";
    let object = kitti(Some("P")) + "R0_rect: 1 0 0 0 1 0 0 0 1";
    for (text, usual) in
        [(&raw, 0.6), (&object, 0.6), (&kitti(Some("P")), 0.5), (&kitti(None), 0.5)]
    {
        for (cameras, baseline) in [(Usual, usual), (Grey, 0.5), (Colour, 0.6)] {
            assert_relative_eq!(read(text, cameras).unwrap().rig.baseline(), baseline);
        }
    }
    let rig = read(&raw, Usual).unwrap().rig.parameters();
    assert_eq!(
        (rig.fx, rig.left_cx, rig.cy, rig.size),
        (700.0, 600.0, 180.0, Some(Size::new(1200, 370)))
    );
    let colour_only = kitti(Some("P")).replace("P0", "#").replace("P1", "#");
    assert_relative_eq!(read(&colour_only, Usual).unwrap().rig.baseline(), 0.6);
    assert_refused(read(&colour_only, Grey), "no cameras 0 and 1");
}

#[test]
fn untidy_files_give_the_same_rig() {
    for clean in [MIDDLEBURY.into(), kitti(Some("P_rect_0")), kitti(None)] {
        for untidy in [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")),
            clean.replace('\n', "\r"),
            clean.replace('\n', "  # note\n\n// another\n\t"),
            format!("2020 rig calibration\n{clean}"),
            clean.to_uppercase(),
            clean.replace(' ', ",").replace('=', " : "),
            clean.replace([' ', '='], "\t"),
        ] {
            assert_eq!(read(&untidy, Usual).unwrap(), read(&clean, Usual).unwrap(), "{untidy}");
        }
    }
}

#[test]
fn faults_are_named() {
    for (from, to, cause) in [
        ("120.5", "120,5", "line 4: baseline has 2 numbers"),
        ("120.5", "0", "baseline is 0.0"),
        ("120.5", "nan", "\"nan\""),
        ("baseline", "#", "no baseline"),
        ("height", "#", "no height"),
        ("doffs=50", "doffs=12.5", "differ by 50"),
        ("350; 0 500 200", "350; 0 500 203", "cam1 is not rectified"),
        ("ndisp=64", "width=320", "differs from that on line 5"),
        ("ndisp=64", "ndisp=1e30", "too large"),
    ] {
        assert_refused(read(&MIDDLEBURY.replace(from, to), Usual), cause);
    }
    assert_refused(read(&kitti(Some("P")).replace("-350", "350"), Usual), "to the right");
    assert_refused(read(&kitti(Some("P_rect_0")).replace("P_rect_03", "#"), Usual), "P_rect_03");
    assert_refused(read("", Usual), "not a Middlebury");
}
