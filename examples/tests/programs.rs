//! Runs the examples as a user would.

use std::path::Path;
use std::process::Command;

use stereomotion::prelude::*;
use tempfile::TempDir;

const EXAMPLES: [&str; 5] = ["quickstart", "disparity", "custom_cost", "evaluate", "render"];

/// Runs a command line in `folder`, and gives what it printed, or its complaint if it failed.
fn run(folder: &TempDir, line: &str) -> Result<String, String> {
    // `cargo test` builds the examples beside the folder that holds this test.
    let test = std::env::current_exe().unwrap();
    let examples = test.ancestors().nth(2).unwrap().join("examples");
    let mut words = line.split_whitespace();
    let mut command = Command::new(examples.join(words.next().unwrap()));
    let output = command.args(words).current_dir(folder).output().expect("the examples are built");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn with_scene() -> TempDir {
    let folder = TempDir::new().unwrap();
    run(&folder, "render --width 200 --height 150 --out set/scene").unwrap();
    folder
}

/// The figures in the last row of a table.
fn means(table: &str) -> Vec<f64> {
    table
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .skip(1)
        .map(|cell| cell.parse().unwrap())
        .collect()
}

#[test]
fn every_example_has_help_and_rejects_nonsense_in_one_line() {
    let folder = TempDir::new().unwrap();
    for example in EXAMPLES {
        assert!(run(&folder, &format!("{example} --help")).unwrap().len() > 100);
        let complaint = run(&folder, &format!("{example} --nonsense")).unwrap_err();
        assert!(complaint.contains("--nonsense") && complaint.lines().count() == 1, "{complaint}");
    }
}

#[test]
fn examples_run_on_a_rendered_scene_when_given_no_files() {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("out");
    run(&folder, "quickstart").unwrap();
    assert!(read_image(out.join("quickstart.png")).unwrap().width() > 1900);
    assert!(read_ply(out.join("quickstart.ply")).unwrap().len() > 450_000);
    run(&folder, "disparity").unwrap();
    assert!(read_disparity(out.join("disparity.pfm")).unwrap().density() > 0.9);
    let printed = run(&folder, "custom_cost").unwrap();
    assert!(printed.split(' ').next().unwrap().parse::<f64>().unwrap() > 80.0, "{printed}");
    assert!(means(&run(&folder, "evaluate").unwrap())[0] < 3.0);
}

#[test]
fn disparity_writes_a_true_map_and_a_metric_cloud() {
    let folder = with_scene();
    let line = "disparity set/scene/im0.png set/scene/im1.png --calib set/scene/calib.txt \
                --min-disparity -3 --max-disparity 24 --repeat 1 --out new/map.pfm";
    assert!(run(&folder, line).unwrap().starts_with("time_ms: "));

    let path = |name: &str| folder.path().join(name);
    let (map, truth) =
        (read_disparity(path("new/map.pfm")), read_disparity(path("set/scene/disp0GT.pfm")));
    let (map, truth) = (map.unwrap(), truth.unwrap());
    assert!(DisparityErrors::new(&map, &truth, None, Holes::Skip).unwrap().bad(1.0) < 0.1);

    let rig = StereoFrame::courtyard(Size::new(200, 150)).unwrap().rig;
    let (cloud, expected) =
        (read_ply(path("new/map.ply")).unwrap(), rig.point_cloud(&map).unwrap());
    assert_eq!(cloud.len(), expected.len());
    assert!(cloud.points().iter().zip(expected.points()).all(|(a, b)| (a - b).norm() < 1e-3));
}

#[test]
fn failures_name_their_cause_in_one_line() {
    let folder = with_scene();
    run(&folder, "render --width 64 --height 48 --out small").unwrap();
    let camera = |x: i32| format!("50 0 32 {x} 0 50 24 0 0 0 1 0");
    let grey = format!("P0: {}\nP1: {}\n", camera(0), camera(-5));
    std::fs::write(folder.path().join("cut-off.txt"), format!("{grey}P2: {}\n", camera(0)))
        .unwrap();
    std::fs::write(folder.path().join("grey.txt"), grey).unwrap();
    run(&folder, "disparity small/im0.png small/im1.png --calib grey.txt --out kitti.png").unwrap();
    for (line, cause) in [
        ("disparity missing.png set/scene/im1.png", "missing.png"),
        ("disparity set/scene/im0.png small/im1.png", "64x48"),
        ("disparity small/im0.png small/im1.png --min-disparity 9 --max-disparity 3", "9..=3"),
        ("disparity small/im0.png small/im1.png --calib set/scene/calib.txt", "200x150"),
        ("disparity small/im0.png small/im1.png --simd mmx", "mmx"),
        ("disparity small/im0.png small/im1.png --out small/../small/im0.png", "named twice"),
        ("disparity small/im0.png small/im1.png --out a.png --picture ./a.png", "named twice"),
        ("disparity small/im0.png small/im1.png --calib cut-off.txt", "P3"),
        ("evaluate set/missing", "missing"),
    ] {
        let complaint = run(&folder, line).unwrap_err();
        assert!(complaint.contains(cause) && complaint.lines().count() == 1, "{line}: {complaint}");
    }
}

#[test]
fn evaluate_reads_the_middlebury_and_kitti_layouts() {
    let folder = with_scene();
    let middlebury = means(&run(&folder, "evaluate set").unwrap());
    assert!(middlebury[0] < 8.0 && middlebury[4] > 95.0, "{middlebury:?}");

    let scene = folder.path().join("set/scene");
    let kitti = |name: &str| {
        let path = folder.path().join("training").join(name);
        std::fs::create_dir_all(&path).unwrap();
        path.join("000000_10.png")
    };
    let copy = |from: &str, to: &Path| std::fs::copy(scene.join(from), to).unwrap();
    copy("im0.png", &kitti("image_2"));
    copy("im1.png", &kitti("image_3"));
    write_disparity(kitti("disp_noc_0"), &read_disparity(scene.join("disp0GT.pfm")).unwrap())
        .unwrap();
    let table = run(&folder, "evaluate training --preset fast").unwrap();
    assert!(table.contains("000000_10") && means(&table)[2] < 8.0, "{table}");
}
