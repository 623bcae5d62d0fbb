use image::RgbImage;
use image::imageops::interpolate_bilinear;
use nalgebra::{Point2, vector};
use stereo_core::Size;
use stereo_core::simd::InstructionSet;
use stereo_eval::{Sensor, StereoFrame, StereoVideo, Visibility};

use crate::on_one_and_three_threads;
use crate::scenes::{Fisheye, pixel};

const SIZE: Size = Size::new(160, 120);

/// Checks that pixels of `from` are found at their partners in `to`, and less so anywhere nearby.
fn assert_warps(from: &RgbImage, to: &RgbImage, partners: &[((usize, usize), Point2<f64>)]) {
    let error = |dx: f64, dy: f64| {
        let errors = partners.iter().filter_map(|&((y, x), partner)| {
            let warped =
                interpolate_bilinear(to, (partner.x + dx) as f32, (partner.y + dy) as f32)?;
            Some(f64::from(warped[1].abs_diff(from[(x as u32, y as u32)][1])))
        });
        let errors = Vec::from_iter(errors);
        errors.iter().sum::<f64>() / errors.len() as f64
    };
    let exact = error(0.0, 0.0);
    // What remains is the blur of interpolating so small an image, and shadows that move.
    assert!(partners.len() > SIZE.pixels() * 8 / 10 && exact < 7.0, "{exact}");
    for (dx, dy) in [(0.25, 0.0), (-0.25, 0.0), (0.0, 0.25), (0.0, -0.25)] {
        assert!(exact < error(dx, dy) && 1.8 * exact < error(4.0 * dx, 4.0 * dy));
    }
}

#[test]
fn true_disparity_warps_the_right_image_onto_the_left() {
    let frame = StereoFrame::courtyard(SIZE).unwrap();
    let visible = frame.visible.indexed_iter().filter(|(_, visible)| **visible);
    let partner = |at| pixel(at) - vector![f64::from(frame.truth.values()[at]), 0.0];
    assert_warps(
        &frame.left,
        &frame.right,
        &Vec::from_iter(visible.map(|(at, _)| (at, partner(at)))),
    );
}

#[test]
fn true_flow_warps_the_next_frame_onto_this_one() {
    let video = StereoVideo::courtyard(SIZE, 1).unwrap();
    let [[now, _], [next, _]] = [0.0, 0.3].map(|time| video.shots(time).unwrap());
    let partners = Vec::from_iter(now.correspondences(&next).unwrap().indexed_iter().filter_map(
        |(at, found)| {
            Some((at, pixel(at) + found.filter(|c| c.visibility == Visibility::Visible)?.flow?))
        },
    ));
    let [now, next] = [now, next].map(|shot| shot.image(&video.sensor).unwrap());
    assert_warps(&now, &next, &partners);
}

#[test]
fn any_size_has_truth_everywhere_within_a_tenth_of_the_width() {
    for (width, height) in [(1, 1), (1, 40), (90, 1), (67, 33), (64, 48), (30, 70)] {
        let frame = StereoFrame::courtyard(Size::new(width, height)).unwrap();
        assert_eq!(frame.pair().unwrap().size(), Size::new(width, height));
        assert!(frame.truth.values().iter().all(|&d| d > 0.0 && frame.range.contains(d)));
        assert!(frame.range.min() == 0 && frame.range.max() <= width as i32 / 10 + 2);
    }
    assert!(StereoFrame::courtyard(Size::new(0, 9)).is_err());
    assert!(StereoFrame::courtyard(Size::new(usize::MAX, 9)).is_err());
}

#[test]
fn it_is_closed_on_all_sides() {
    let video = StereoVideo::courtyard(SIZE, 0).unwrap();
    for turn in [0.0, std::f64::consts::PI] {
        let pose =
            video.trajectory.at(7.0) * nalgebra::Isometry3::rotation(vector![0.0, turn, 0.0]);
        let shot = video.scene.at(7.0).unwrap().seen_by(Fisheye, pose).unwrap();
        for (at, found) in shot.surfaces().indexed_iter() {
            let near = found.is_some_and(|found| found.position.coords.norm() < 30.0);
            assert_eq!(near, shot.camera().ray(pixel(at)).is_some());
        }
    }
}

#[test]
fn the_seed_alone_decides_a_frame() {
    let render = |seed| {
        let sensor = Sensor { noise: 2.0, ..Sensor::default() };
        let video = StereoVideo::courtyard(Size::new(48, 36), seed).unwrap();
        StereoVideo { sensor, ..video }.frame(0.4).unwrap()
    };
    let [one, three] = on_one_and_three_threads(|| render(5));
    assert!(one == three && one.left != render(6).left);
    for set in InstructionSet::available() {
        assert!(set.run(|| render(5)).unwrap() == one, "{set}");
    }
}
