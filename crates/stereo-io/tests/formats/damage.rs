//! Cut-off and mutated files give a result or a one-line error, never a panic.

use std::sync::LazyLock;

use nalgebra::Point3;
use ndarray::array;
use proptest::prelude::*;
use proptest::sample::Index;
use stereo_core::DisparityMap;
use stereo_geometry::PointCloud;
use stereo_io::{FileProblem, KittiCameras, decode, write_disparity, write_image, write_ply};

use crate::{calibration, images, ply, seeded, written};

static BINARY: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let map = DisparityMap::from_values(array![[1.0, f32::NAN], [3.5, 4.0]]).unwrap();
    let cloud = PointCloud::new(vec![Point3::new(1.0, 2.0, 3.0); 3]);
    let maps = ["a.pfm", "a.npy"].map(|name| written(name, |path| write_disparity(path, &map)));
    let images = ["a.pgm", "a.jpg"]
        .map(|name| written(name, |path| write_image(path, &images::ramp().to_luma8())));
    let cloud = written("a.ply", |path| write_ply(path, &cloud));
    maps.into_iter().chain(images).chain([cloud]).map(Result::unwrap).collect()
});

/// These may lose their end and still be whole in what is read of them.
static OTHERS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let png = written("a.png", |path| write_image(path, &images::ramp().to_luma16())).unwrap();
    let kitti = [calibration::kitti(None), calibration::kitti(Some("P_rect_0"))];
    let texts = kitti.into_iter().chain([calibration::MIDDLEBURY.into(), ply::text_file()]);
    texts.map(String::into_bytes).chain([png]).collect()
});

/// How many readers accept the bytes.
fn readers_accepting(bytes: &[u8]) -> usize {
    let problems: [Option<FileProblem>; 7] = [
        decode::disparity(bytes).err(),
        decode::float_map(bytes).err(),
        decode::scaled_disparity(bytes, 4.0).err(),
        decode::mask(bytes).err(),
        decode::image(bytes).err(),
        decode::ply(bytes).err(),
        decode::rectified_calibration(bytes, KittiCameras::Usual).err(),
    ];
    for problem in problems.iter().flatten() {
        assert_eq!(problem.to_string().lines().count(), 1, "{problem}");
    }
    problems.iter().filter(|problem| problem.is_none()).count()
}

#[test]
fn a_cut_off_binary_file_is_always_refused() {
    for bytes in BINARY.iter() {
        assert!(readers_accepting(bytes) > 0);
        assert!((0..bytes.len()).all(|length| readers_accepting(&bytes[..length]) == 0));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn damaged_files_give_a_result_or_one_line(
        file in any::<Index>(),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b' '..=b'9'], any::<bool>()), 0..4),
        cut in prop::option::weighted(0.3, any::<Index>()),
    ) {
        let files: Vec<_> = BINARY.iter().chain(OTHERS.iter()).collect();
        let mut bytes = file.get(&files).to_vec();
        for (place, byte, is_insertion) in edits {
            let place = place.index(bytes.len());
            bytes.splice(place..place + usize::from(!is_insertion), [byte]);
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        readers_accepting(&bytes);
    }
}
