//! Writes a rendered stereo pair with its truth.

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use stereomotion::image::{GrayImage, Luma};
use stereomotion::prelude::*;

/// Renders the test scene, and writes it as a Middlebury scene folder: im0.png, im1.png,
/// disp0GT.pfm, mask0nocc.png and calib.txt.
#[derive(Parser)]
#[command(name = "render")]
struct Arguments {
    /// The images' width
    #[arg(long, default_value_t = 640)]
    width: usize,
    /// The images' height
    #[arg(long, default_value_t = 480)]
    height: usize,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "out/courtyard")]
    out: PathBuf,
}

fn main() -> std::process::ExitCode {
    common::run(|Arguments { width, height, out }| {
        let frame = StereoFrame::courtyard(Size::new(width, height))?;
        let visible = GrayImage::from_fn(width as u32, height as u32, |x, y| {
            Luma([if frame.visible[(y as usize, x as usize)] { 255 } else { 128 }])
        });
        let rig = frame.rig.parameters();
        let camera = |cx: f64| format!("[{} 0 {cx}; 0 {} {}; 0 0 1]", rig.fx, rig.fy, rig.cy);
        let calibration = format!(
            "cam0={}\ncam1={}\ndoffs={}\nbaseline={}\nwidth={width}\nheight={height}\nndisp={}\n",
            camera(rig.left_cx),
            camera(rig.right_cx),
            rig.right_cx - rig.left_cx,
            1000.0 * rig.baseline,
            frame.range.max() + 1,
        );

        common::create_folder(&out)?;
        write_image(out.join("im0.png"), &frame.left)?;
        write_image(out.join("im1.png"), &frame.right)?;
        write_image(out.join("mask0nocc.png"), &visible)?;
        write_disparity(out.join("disp0GT.pfm"), &frame.truth)?;
        std::fs::write(out.join("calib.txt"), calibration).context("cannot write calib.txt")?;
        common::say!("wrote {}", out.display());
        Ok(())
    })
}
