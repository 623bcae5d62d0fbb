//! Scores a matcher on a benchmark folder.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use common::{Choice, median_ms, say};
use stereomotion::image::DynamicImage;
use stereomotion::io::{KittiCameras, read_mask, read_rectified_calibration};
use stereomotion::ndarray::Array2;
use stereomotion::prelude::*;

/// Scores a matcher against true disparities, after filling holes by KITTI's rule. Occluded pixels
/// are left out, except in scenes marked "(all)", which have no mask0nocc.png. With no folder it
/// uses a rendered scene.
#[derive(Parser)]
#[command(name = "evaluate")]
struct Arguments {
    /// KITTI's stereo 2012 or 2015 `training` folder, or a Middlebury 2014 or ETH3D scene, or a
    /// folder of scenes such as MiddEval3/trainingQ
    folder: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    /// The largest disparity to try [default: from calib.txt, or 127 for KITTI]
    #[arg(long, value_name = "N")]
    max_disparity: Option<i32>,
}

/// The left images, right images and truth of KITTI 2015, and of 2012 in colour and in grey.
const KITTI: [[&str; 3]; 3] = [
    ["image_2", "image_3", "disp_noc_0"],
    ["colored_0", "colored_1", "disp_noc"],
    ["image_0", "image_1", "disp_noc"],
];
const KITTI_MAX_DISPARITY: i32 = 127;

/// Where a scene's files are. Only Middlebury's layout has a folder of extras for each scene.
struct Files {
    name: String,
    left_right_truth: [PathBuf; 3],
    extras: Option<PathBuf>,
}

struct Scene {
    images: [DynamicImage; 2],
    truth: DisparityMap,
    mask: Option<Array2<bool>>,
    range: Option<DisparityRange>,
}

fn find_scenes(folder: &Path) -> Result<Vec<Files>> {
    let name =
        |path: &Path| path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    for names in KITTI {
        let folders = names.map(|name| folder.join(name));
        if folders.iter().all(|folder| folder.is_dir()) {
            let truths = entries(&folders[2])?
                .into_iter()
                .filter(|path| path.extension() == Some("png".as_ref()));
            let files = |truth: PathBuf| Files {
                name: name(&truth),
                left_right_truth: folders
                    .each_ref()
                    .map(|folder| folder.join(truth.file_name().unwrap_or_default())),
                extras: None,
            };
            return Ok(truths.map(files).collect());
        }
    }
    let scene = |scene: PathBuf| {
        let middlebury = |truth| {
            (["im0.png", "im1.png", truth].map(|file| scene.join(file)), Some(scene.clone()))
        };
        let kitti =
            KITTI.map(|names| (names.map(|name| scene.join(name).with_extension("png")), None));
        let mut layouts =
            [middlebury("disp0GT.pfm"), middlebury("disp0.pfm")].into_iter().chain(kitti);
        let (left_right_truth, extras) = layouts.find(|([_, _, truth], _)| truth.is_file())?;
        Some(Files { name: name(&scene), left_right_truth, extras })
    };
    Ok(std::iter::once(folder.to_owned()).chain(entries(folder)?).filter_map(scene).collect())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = listing.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

impl Scene {
    fn rendered() -> Result<Self> {
        let frame = StereoFrame::courtyard(Size::new(640, 480))?;
        let images = [frame.left.into(), frame.right.into()];
        Ok(Self { images, truth: frame.truth, mask: Some(frame.visible), range: Some(frame.range) })
    }

    fn read(Files { left_right_truth: [left, right, truth], extras, .. }: &Files) -> Result<Self> {
        let extra =
            |file| extras.as_ref().map(|folder| folder.join(file)).filter(|path| path.is_file());
        let range = match extra("calib.txt") {
            Some(path) => read_rectified_calibration(path, KittiCameras::Usual)?.range,
            None if extras.is_none() => Some(DisparityRange::new(0, KITTI_MAX_DISPARITY)?),
            None => None,
        };
        let mask = extra("mask0nocc.png").map(read_mask).transpose()?;
        Ok(Self {
            images: [read_image(left)?, read_image(right)?],
            truth: read_disparity(truth)?,
            mask,
            range,
        })
    }

    /// The figures under [`COLUMNS`].
    fn score(&self, choice: &Choice, range: Option<DisparityRange>) -> Result<[f64; 6]> {
        let [left, right] = self.images.each_ref().map(|image| choice.input(image));
        let (mut matcher, mut map) =
            (choice.matcher(range.or(self.range))?, DisparityMap::default());
        let ms =
            median_ms(1, || Ok(matcher.compute_into(&StereoPair::new(&left, &right)?, &mut map)?))?;
        let errors = DisparityErrors::new(
            &map,
            &self.truth,
            self.mask.as_ref().map(|mask| mask.view()),
            Holes::Fill,
        )?;
        let [bad_1, bad_2, d1, density] =
            [errors.bad(1.0), errors.bad(2.0), errors.d1(), errors.density()]
                .map(|share| 100.0 * share);
        Ok([bad_1, bad_2, d1, errors.rms().unwrap_or(f64::NAN), density, ms])
    }
}

const COLUMNS: [&str; 6] = ["bad-1 %", "bad-2 %", "D1 %", "RMS px", "density %", "ms"];

fn print_row(name: &str, cells: [impl std::fmt::Display; 6], precision: usize) {
    say!("{name:24}{}", cells.map(|cell| format!("{cell:>11.precision$}")).concat());
}

fn evaluate(Arguments { folder, choice, max_disparity }: Arguments) -> Result<()> {
    let range = max_disparity.map(|max| DisparityRange::new(0, max)).transpose()?;
    let scenes = match &folder {
        Some(folder) => find_scenes(folder)?.into_iter().map(Some).collect(),
        None => vec![None],
    };
    ensure!(
        !scenes.is_empty(),
        "no scene with truth in {}: expected image_2, image_3 and disp_noc_0, or im0.png, im1.png and disp0GT.pfm",
        folder.unwrap_or_default().display()
    );

    print_row("scene", COLUMNS, 11);
    let mut means = [0.0; 6];
    for files in &scenes {
        let name = files.as_ref().map_or("courtyard", |files| &files.name);
        let scene = files.as_ref().map_or_else(Scene::rendered, Scene::read)?;
        let figures = scene.score(&choice, range).with_context(|| name.to_owned())?;
        let unmasked =
            scene.mask.is_none() && files.as_ref().is_some_and(|files| files.extras.is_some());
        print_row(&format!("{name}{}", if unmasked { " (all)" } else { "" }), figures, 2);
        means
            .iter_mut()
            .zip(figures)
            .for_each(|(mean, figure)| *mean += figure / scenes.len() as f64);
    }
    print_row("mean", means, 2);
    Ok(())
}

fn main() -> ExitCode {
    common::run(evaluate)
}
