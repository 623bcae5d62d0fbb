use image::{DynamicImage, ImageBuffer, Rgb, RgbImage};
use stereo_io::{decode, write_image};

use crate::{assert_refused, written};

pub(crate) fn ramp() -> DynamicImage {
    ImageBuffer::from_fn(24, 16, |x, y| Rgb([x as u16 * 2001, y as u16 * 3001, 20000])).into()
}

#[test]
fn lossless_formats_keep_channels_and_depth() {
    let grey: [DynamicImage; 2] = [ramp().to_luma8().into(), ramp().to_luma16().into()];
    let colour = [ramp().to_rgb8().into(), ramp()];
    for (images, name) in [(grey, "a.pgm"), (colour, "a.ppm")] {
        for (image, name) in images.iter().flat_map(|i| [(i, name), (i, "a.pnm"), (i, "a.png")]) {
            let bytes = written(name, |path| write_image(path, image)).unwrap();
            assert_eq!(&decode::image(&bytes).unwrap(), image, "{name}");
        }
    }
}

#[test]
fn jpeg_is_close_and_refused_when_cut_off() {
    let image = ramp().to_rgb8();
    let bytes = written("a.jpg", |path| write_image(path, &image)).unwrap();
    let read = decode::image(&bytes).unwrap();
    assert!(read.as_bytes().iter().zip(image.iter()).all(|(a, b)| a.abs_diff(*b) < 8));
    assert_refused(decode::image(&bytes[..bytes.len() - 20]), "cut off");
}

#[test]
fn lying_image_headers_fail_before_allocating() {
    assert_refused(decode::image(b"P5 40000 2 255\n"), "limit");
    assert_refused(decode::image(b"P6 16000 16000 255\n123"), "768000000 bytes are needed");
    let mut jpeg = written("a.jpg", |path| write_image(path, &ramp().to_rgb8())).unwrap();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0x3f);
    assert_refused(decode::image(&jpeg), "bytes are needed");
}

#[test]
fn images_that_a_format_cannot_hold_are_refused() {
    assert_refused(written("a.pgm", |path| write_image(path, &ramp())), "grey");
    assert_refused(written("a.png", |path| write_image(path, &ramp().to_rgb32f())), "Rgb32F");
    assert_refused(written("a.png", |path| write_image(path, &RgbImage::new(0, 3))), "no pixels");
    assert_refused(written("a.gif", |path| write_image(path, &ramp())), ".png");
}
