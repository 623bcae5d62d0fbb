//! Renders a stereo pair, matches it, and writes a picture and a point cloud.

use std::error::Error;
use std::process::ExitCode;

use stereomotion::io::{captioned, side_by_side};
use stereomotion::prelude::*;

const HELP: &str =
    "Matches a rendered stereo pair, and writes out/quickstart.png and out/quickstart.ply.
It takes no arguments; to match images of your own, see the example `disparity`.";

fn quickstart() -> Result<(), Box<dyn Error>> {
    // Your own would be `read_image(..)` twice, and `read_rectified_rig(..)`.
    let StereoFrame { left, right, rig, truth, visible, .. } =
        StereoFrame::courtyard(Size::new(960, 540))?;

    let disparity = Matcher::balanced(16..=87)?.compute(&StereoPair::new(&left, &right)?)?;
    let cloud = rig.coloured_point_cloud(&disparity, &left)?;

    std::fs::create_dir_all("out")
        .map_err(|error| format!("cannot create the folder out: {error}"))?;
    let (view, colours) =
        (captioned(&left, "left image"), captioned(&disparity_picture(&disparity), "disparity"));
    let picture = side_by_side([&view, &colours]);
    write_image("out/quickstart.png", &picture)?;
    write_ply("out/quickstart.ply", &cloud)?;

    let errors = DisparityErrors::new(&disparity, &truth, Some(visible.view()), Holes::Bad)?;
    let (right_share, points) = (100.0 * (1.0 - errors.bad(1.0)), cloud.len());
    println!(
        "{right_share:.1} % of visible pixels are within 1 px of the truth\n\
         wrote out/quickstart.png, and {points} points to out/quickstart.ply"
    );
    Ok(())
}

fn main() -> ExitCode {
    let result = match std::env::args_os().nth(1) {
        None => quickstart(),
        Some(flag) if flag == "--help" || flag == "-h" => {
            println!("{HELP}");
            Ok(())
        }
        Some(other) => Err(format!("unexpected argument {other:?}; see --help").into()),
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
