//! Times each stage, and the whole job at several sizes. Throughput is in pixel-levels for costs,
//! optimisers and presets, and in pixels for the rest.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Criterion, Throughput};
use stereomotion::cost::{CostRow, CostVolume, Search};
use stereomotion::eval::{RandomDots, Relief};
use stereomotion::geometry::NormalFit;
use stereomotion::image::DynamicImage;
use stereomotion::io::anaglyph;
use stereomotion::ndarray::Array2;
use stereomotion::opt::estimate_range;
use stereomotion::prelude::refine::*;
use stereomotion::prelude::*;
use stereomotion::{Channels, Workspace};

/// The size of KITTI's images, and the levels that they are usually searched at.
const SIZE: Size = Size::new(1242, 375);
const MAX_DISPARITY: i32 = 127;

fn cells(size: Size, range: DisparityRange) -> Throughput {
    Throughput::Elements((size.pixels() * range.levels()) as u64)
}

/// On one thread, as costs are read by one thread at a time.
fn costs(criterion: &mut Criterion, search: Search) {
    fn read_all<C: MatchingCost>(bencher: &mut criterion::Bencher, cost: C, search: Search) {
        let (volume, mut row) =
            (CostVolume::new(&cost, search).unwrap(), CostRow::<C::Value>::default());
        bencher.iter(|| {
            let mut reader = volume.reader();
            (0..SIZE.height).for_each(|y| reader.read(y, black_box(&mut row)));
        });
    }
    let mut group = criterion.benchmark_group("cost");
    group.throughput(cells(SIZE, search.range));
    group.bench_function("census-gradient", |b| read_all(b, CensusGradient::default(), search));
    for window in [CensusWindow::Full5x5, CensusWindow::CentreSymmetric9x7, CensusWindow::Full9x7] {
        group.bench_function(format!("census/{window:?}"), |b| {
            read_all(b, Census { window }, search)
        });
    }
    for channels in [Channels::Grey, Channels::Colour] {
        let cost = AbsoluteDifference { channels, ..Default::default() };
        group.bench_function(format!("absolute-difference/{channels:?}"), |b| {
            read_all(b, cost, search)
        });
    }
    for side in [5, 21] {
        let cost = Census::default().aggregated(BoxWindow::square(side));
        group.bench_function(format!("census-box/{side}"), |b| read_all(b, cost, search));
    }
}

/// Each includes the presets' cost.
fn optimizers(criterion: &mut Criterion, search: Search) {
    let cost = CensusGradient::default();
    let (volume, mut map) = (CostVolume::new(&cost, search).unwrap(), DisparityMap::default());
    map.prepare(SIZE, search.range).unwrap();
    let mut group = criterion.benchmark_group("optimizer");
    group.throughput(cells(SIZE, search.range));
    let mut bench = |name: &str, optimizer: &dyn Optimizer| {
        group.bench_function(name, |b| b.iter(|| optimizer.optimize(&volume, &mut map)));
    };
    bench("winner-take-all", &WinnerTakeAll::default());
    for paths in [Paths::Three, Paths::Five, Paths::Four, Paths::Eight, Paths::Sixteen] {
        bench(&format!("sgm/{paths:?}"), &Sgm { paths, ..Sgm::default() });
    }
}

/// Each is given what the steps before it leave.
fn refinement(criterion: &mut Criterion, search: Search) {
    let steps: [(&str, &dyn Refinement); 9] = [
        ("uniqueness", &UniquenessCheck::default()),
        ("left-right", &LeftRightCheck::default()),
        ("median", &Median),
        ("texture", &TextureCheck::default()),
        ("speckle", &SpeckleFilter::default()),
        ("border-filling", &BorderFilling),
        ("hole-filling", &HoleFilling::default()),
        ("weighted-median", &WeightedMedian::default()),
        ("sub-pixel", &SubPixelFit::default()),
    ];
    let mut map =
        Matcher::balanced(search.range).unwrap().without_refinement().compute(search.pair).unwrap();
    let mut group = criterion.benchmark_group("refine");
    group.throughput(Throughput::Elements(SIZE.pixels() as u64));
    for (name, step) in steps {
        group.bench_function(name, |b| {
            b.iter_batched_ref(
                || map.clone(),
                |map| step.refine(search, map),
                BatchSize::PerIteration,
            );
        });
        step.refine(search, &mut map);
    }
}

fn presets(criterion: &mut Criterion, name: &str, pair: &StereoPair, range: DisparityRange) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(cells(pair.size(), range));
    for (preset, matcher) in
        [("fast", Matcher::fast(range)), ("balanced", Matcher::balanced(range))]
    {
        let (mut matcher, mut map) = (matcher.unwrap(), DisparityMap::default());
        group.bench_function(preset, |b| b.iter(|| matcher.compute_into(pair, &mut map)));
    }
}

/// The same scene in each kind of buffer that users have.
fn inputs(criterion: &mut Criterion, frame: &StereoFrame, range: DisparityRange) {
    let colour = [&frame.left, &frame.right].map(|image| DynamicImage::from(image.clone()));
    let grey = colour.each_ref().map(DynamicImage::grayscale);
    let kinds = [
        ("grey-u8", grey.clone()),
        ("grey-u16", grey.each_ref().map(|image| image.to_luma16().into())),
        ("rgb-u8", colour.clone()),
        ("rgba-u8", colour.each_ref().map(|image| image.to_rgba8().into())),
        ("rgb-f32", colour.each_ref().map(|image| image.to_rgb32f().into())),
    ];
    for (name, [left, right]) in &kinds {
        presets(criterion, &format!("input/{name}"), &StereoPair::new(left, right).unwrap(), range);
    }
    let [left, right] =
        colour.each_ref().map(|image| Image::new(image).unwrap().swap_red_and_blue());
    presets(criterion, "input/bgr-u8", &StereoPair::new(left, right).unwrap(), range);
    let mask = Array2::from_shape_fn(SIZE.shape(), |(_, x)| (8..SIZE.width - 8).contains(&x));
    let [left, right] =
        grey.each_ref().map(|image| Image::new(image).unwrap().with_mask(&mask).unwrap());
    presets(criterion, "input/masked", &StereoPair::new(left, right).unwrap(), range);
}

fn sizes(criterion: &mut Criterion) {
    for (width, height, levels) in [(640, 480, 64), (1920, 1080, 128), (4096, 3072, 256)] {
        let size = Size::new(width, height);
        let relief = Relief::Square { background: levels / 4, square: levels / 2 };
        let dots = RandomDots::default().generate(size, relief).unwrap();
        let range = DisparityRange::new(0, levels - 1).unwrap();
        presets(criterion, &format!("size/{size}x{levels}"), &dots.pair().unwrap(), range);
    }
}

fn around_matching(criterion: &mut Criterion, frame: &StereoFrame) {
    let StereoFrame { rig, truth, left, .. } = frame;
    let (folder, mut cloud) = (tempfile::tempdir().unwrap(), PointCloud::default());
    let mut group = criterion.benchmark_group("around");
    group.throughput(Throughput::Elements(SIZE.pixels() as u64));
    group.bench_function("estimate-range", |b| b.iter(|| estimate_range(&frame.pair().unwrap())));
    group.bench_function("depth-map", |b| b.iter(|| rig.depth_map(truth)));
    group.bench_function("depth-sigma-map", |b| b.iter(|| rig.depth_sigma_map(truth, 0.2)));
    group.bench_function("points", |b| b.iter(|| rig.point_cloud_into(truth, &mut cloud)));
    group.bench_function("points-colours-normals", |b| {
        b.iter(|| rig.coloured_point_cloud_into(truth, left, NormalFit::default(), &mut cloud));
    });
    rig.coloured_point_cloud_into(truth, left, NormalFit::default(), &mut cloud).unwrap();
    group.bench_function("picture", |b| b.iter(|| disparity_picture(truth)));
    group.bench_function("write-ply", |b| {
        b.iter(|| write_ply(folder.path().join("cloud.ply"), &cloud))
    });
    let (pair, cloud_file) = (frame.pair().unwrap(), folder.path().join("saved.ply"));
    write_ply(&cloud_file, &cloud).unwrap();
    group.bench_function("read-ply", |b| b.iter(|| read_ply(&cloud_file)));
    group.bench_function("anaglyph", |b| b.iter(|| anaglyph(&pair, 0)));
    group.bench_function("errors", |b| {
        b.iter(|| DisparityErrors::new(truth, truth, None, Holes::Fill).map(|errors| errors.d1()));
    });
    group.bench_function("render-160x120", |b| {
        b.iter(|| StereoFrame::courtyard(Size::new(160, 120)))
    });
    for extension in ["pfm", "npy", "png"] {
        let path = folder.path().join("map").with_extension(extension);
        write_disparity(&path, truth).unwrap();
        group.bench_function(format!("write-{extension}"), |b| {
            b.iter(|| write_disparity(&path, truth))
        });
        group.bench_function(format!("read-{extension}"), |b| b.iter(|| read_disparity(&path)));
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let criterion = &mut criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    let (frame, workspace) = (StereoFrame::courtyard(SIZE).unwrap(), Workspace::default());
    let (pair, range) = (frame.pair().unwrap(), DisparityRange::new(0, MAX_DISPARITY).unwrap());
    let search = Search::new(&pair, range, &workspace);

    costs(criterion, search);
    optimizers(criterion, search);
    refinement(criterion, search);
    inputs(criterion, &frame, range);
    sizes(criterion);
    around_matching(criterion, &frame);
    criterion.final_summary();
}
