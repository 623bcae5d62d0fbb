//! Matches a rectified pair of image files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use common::{Choice, create_folder, median_ms, say};
use stereomotion::image::DynamicImage;
use stereomotion::io::{FileProblem, IoError, KittiCameras, read_rectified_calibration};
use stereomotion::opt::estimate_range;
use stereomotion::prelude::*;
use stereomotion::simd::InstructionSet;

/// Computes the disparity of a rectified pair and, with a calibration, its point cloud.
/// With no images it uses a rendered scene.
#[derive(Parser)]
#[command(name = "disparity", allow_negative_numbers = true)]
struct Arguments {
    /// The left image: PNG, PNM or JPEG
    #[arg(requires = "right")]
    left: Option<PathBuf>,
    /// The right image
    right: Option<PathBuf>,
    /// The smallest disparity to try [default: 0]
    #[arg(long, value_name = "N", requires = "max_disparity")]
    min_disparity: Option<i32>,
    /// The largest disparity to try, inclusive [default: from the calibration, or estimated]
    #[arg(long, value_name = "N")]
    max_disparity: Option<i32>,
    #[command(flatten)]
    choice: Choice,
    /// Where to write the disparity: .pfm, .npy or KITTI's 16-bit .png
    #[arg(long, value_name = "FILE", default_value = "out/disparity.pfm")]
    out: PathBuf,
    /// Where to write a colour picture of the disparity
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// A Middlebury or KITTI calibration; the cloud is written beside --out, as .ply.
    /// Of KITTI's cameras, grey images take 0 and 1, and colour images 2 and 3
    #[arg(long, value_name = "FILE", requires = "left")]
    calib: Option<PathBuf>,
    /// Report the median time of N calls after a warm-up, not that of one cold call
    #[arg(long, value_name = "N", default_value_t = 0)]
    repeat: u16,
    /// Use these vector instructions, such as avx2, and not the processor's best
    #[arg(long, value_name = "NAME")]
    simd: Option<String>,
}

struct Input {
    images: [DynamicImage; 2],
    rig: Option<RectifiedRig>,
    range: Option<DisparityRange>,
}

impl Input {
    fn rendered() -> Result<Self> {
        let frame = StereoFrame::courtyard(Size::new(640, 480))?;
        Ok(Self {
            images: [frame.left.into(), frame.right.into()],
            rig: Some(frame.rig),
            range: Some(frame.range),
        })
    }

    fn read(left: &Path, right: &Path, calib: Option<&Path>) -> Result<Self> {
        let images = [read_image(left)?, read_image(right)?];
        let size = StereoPair::new(&images[0], &images[1])?.size();
        let Some(path) = calib else { return Ok(Self { images, rig: None, range: None }) };

        let cameras =
            if images[0].color().has_color() { KittiCameras::Colour } else { KittiCameras::Grey };
        let calibration = match read_rectified_calibration(path, cameras) {
            // A file with only one pair of cameras leaves no choice.
            Err(IoError::Read { problem: FileProblem::NoSuchCameras { .. }, .. }) => {
                read_rectified_calibration(path, KittiCameras::Usual)
            }
            result => result,
        }?;
        calibration.rig.check_size(size).with_context(|| path.display().to_string())?;
        Ok(Self { images, rig: Some(calibration.rig), range: calibration.range })
    }
}

impl Arguments {
    fn cloud(&self) -> PathBuf {
        self.out.with_extension("ply")
    }

    /// Refuses to write over an input, or one result over another.
    fn check_outputs(&self) -> Result<()> {
        let inputs = [&self.left, &self.right, &self.calib].into_iter().flatten();
        let mut taken: Vec<_> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
        let cloud = self.calib.as_ref().map(|_| self.cloud());
        for output in [Some(&self.out), self.picture.as_ref(), cloud.as_ref()].into_iter().flatten()
        {
            let path = output.canonicalize().or_else(|_| std::path::absolute(output))?;
            ensure!(
                !taken.contains(&path),
                "{} is named twice, so it would be overwritten",
                output.display()
            );
            taken.push(path);
        }
        Ok(())
    }
}

fn disparity(arguments: &Arguments) -> Result<()> {
    let Arguments { choice, out, picture, .. } = arguments;
    arguments.check_outputs()?;
    let input = match arguments.left.as_ref().zip(arguments.right.as_ref()) {
        Some((left, right)) => Input::read(left, right, arguments.calib.as_deref())?,
        None => Input::rendered()?,
    };
    let range = arguments
        .max_disparity
        .map(|max| DisparityRange::new(arguments.min_disparity.unwrap_or(0), max));
    let mut range = range.transpose()?.or(input.range);
    let [left, right] = input.images.each_ref().map(|image| choice.input(image));

    let mut ms = 0.0;
    if range.is_none() && out.extension().is_some_and(|format| format.eq_ignore_ascii_case("png")) {
        // An estimate's margin may reach below 0, which KITTI's format cannot hold.
        ms += median_ms(arguments.repeat, || {
            let estimate = estimate_range(&StereoPair::new(&left, &right)?)?;
            let mostly_positive = estimate.max() >= -3 * estimate.min();
            let min = if mostly_positive { estimate.min().max(0) } else { estimate.min() };
            range = Some(DisparityRange::new(min, estimate.max())?);
            Ok(())
        })?;
    }
    let (mut matcher, mut map) = (choice.matcher(range)?, DisparityMap::default());
    ms += median_ms(arguments.repeat, || {
        Ok(matcher.compute_into(&StereoPair::new(&left, &right)?, &mut map)?)
    })?;
    say!("time_ms: {ms:.3}");
    say!(
        "{}, disparities {}, {:.1} % of pixels have a value",
        map.size(),
        map.range(),
        100.0 * map.density()
    );

    save(out, |path| Ok(write_disparity(path, &map)?))?;
    if let Some(path) = picture {
        save(path, |path| Ok(write_image(path, &disparity_picture(&map))?))?;
    }
    if let Some(rig) = input.rig {
        let cloud = rig.coloured_point_cloud(&map, &input.images[0])?;
        save(&arguments.cloud(), |path| Ok(write_ply(path, &cloud)?))?;
    }
    Ok(())
}

fn save(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    path.parent().map(create_folder).transpose()?;
    write(path)?;
    say!("wrote {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    common::run(|arguments: Arguments| {
        let Some(name) = &arguments.simd else { return disparity(&arguments) };
        let sets = InstructionSet::available();
        let names: Vec<_> = sets.iter().map(|set| set.name()).collect();
        let set = sets.iter().find(|set| set.name().eq_ignore_ascii_case(name));
        set.with_context(|| format!("this processor has {}, not {name}", names.join(", ")))?
            .run(|| disparity(&arguments))?
    })
}
