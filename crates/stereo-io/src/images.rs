//! PNG, PNM and JPEG images.

use std::io::{Cursor, Write};
use std::path::Path;

use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::codecs::png::{PngDecoder, PngEncoder};
use image::codecs::pnm::PnmDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, Limits};
use stereo_core::Size;

use crate::file::{self, MAX_DATA_BYTES, require_bytes};
use crate::{FileProblem, IoError};

/// Reads a PNG, PNM (PBM, PGM, PPM, PAM) or JPEG image, keeping its channels and bit depth.
///
/// Pixels stay as stored: an orientation tag is not applied, since calibration is of the sensor.
///
/// # Errors
/// If the file is unreadable, of another format, damaged, or past [`Size::checked`].
pub fn read_image(path: impl AsRef<Path>) -> Result<DynamicImage, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, decode_image)
}

/// Writes a `DynamicImage` or any of its buffers as `.png`, `.pgm`, `.ppm`, `.pnm` or `.jpg`.
///
/// # Errors
/// If the format cannot hold the pixel type, or the file cannot be written.
pub fn write_image(
    path: impl AsRef<Path>,
    image: &(impl Clone + Into<DynamicImage>),
) -> Result<(), IoError> {
    let (path, image) = (path.as_ref(), image.clone().into());
    file::write(path, |out| match file::extension(path).as_str() {
        "png" => encode(PngEncoder::new(out), "PNG", &image),
        "jpg" | "jpeg" => encode(JpegEncoder::new_with_quality(out, 95), "JPEG", &image),
        "pgm" => encode_pnm(out, &image, false),
        "ppm" => encode_pnm(out, &image, true),
        "pnm" => encode_pnm(out, &image, image.color().has_color()),
        _ => Err(FileProblem::Extension { expected: ".png, .pgm, .ppm, .pnm or .jpg" }),
    })
}

pub(crate) fn encode(
    encoder: impl ImageEncoder,
    format: &'static str,
    image: &DynamicImage,
) -> Result<(), FileProblem> {
    checked_size((image.width(), image.height()))?;
    let written =
        encoder.write_image(image.as_bytes(), image.width(), image.height(), image.color().into());
    written.map_err(|error| match error {
        image::ImageError::IoError(error) => error.into(),
        other => FileProblem::malformed(format, other),
    })
}

/// The `image` crate's encoder has no 16-bit PPM.
fn encode_pnm(out: &mut dyn Write, image: &DynamicImage, rgb: bool) -> Result<(), FileProblem> {
    let Size { width, height } = checked_size((image.width(), image.height()))?;
    let white = match (image.color(), rgb) {
        (ColorType::L8, false) | (ColorType::Rgb8, true) => 255,
        (ColorType::L16, false) | (ColorType::Rgb16, true) => 65535,
        (actual, _) => {
            let expected = "grey for .pgm or RGB for .ppm, of 8 or 16 bits";
            return Err(FileProblem::PixelType { expected, actual: format!("{actual:?}") });
        }
    };
    writeln!(out, "{}\n{width} {height}\n{white}", if rgb { "P6" } else { "P5" })?;
    Ok(match image.as_flat_samples_u16() {
        Some(flat) => {
            let bytes: Vec<_> = flat.samples.iter().map(|sample| sample.to_be_bytes()).collect();
            out.write_all(bytes.as_flattened())
        }
        None => out.write_all(image.as_bytes()),
    }?)
}

/// Decodes what [`read_image`] reads.
///
/// # Errors
/// As [`read_image`].
pub fn decode_image(bytes: &[u8]) -> Result<DynamicImage, FileProblem> {
    Ok(decode_stored(bytes)?.image)
}

/// An image, whose samples the decoder has stretched to fill 8 or 16 bits.
pub(crate) struct Stored {
    pub(crate) image: DynamicImage,
    /// What white was before that.
    pub(crate) white: u32,
}

pub(crate) fn decode_stored(bytes: &[u8]) -> Result<Stored, FileProblem> {
    let bad = |format| move |error| FileProblem::malformed(format, error);
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => {
            const BEST_DEFLATE_RATIO: u64 = 1032;
            let decoder = PngDecoder::with_limits(Cursor::new(bytes), Limits::default());
            let decoder = decoder.map_err(bad("PNG"))?;
            // The header chunk, which has been read, comes first.
            let (bits, has_palette) = (bytes[24], bytes[25] == 3);
            let least = |pixels| pixels * u64::from(bits) / 8 / BEST_DEFLATE_RATIO;
            let image = decode_pixels(decoder, "PNG", bytes, least)?;
            Ok(Stored { image, white: if has_palette { 255 } else { (1 << bits) - 1 } })
        }
        Ok(ImageFormat::Pnm) => {
            let decoder = PnmDecoder::new(bytes).map_err(bad("PNM"))?;
            let white = decoder.header().maximal_sample();
            let bits = if white == 1 { 1 } else { decoder.color_type().bits_per_pixel().into() };
            let image = decode_pixels(decoder, "PNM", bytes, |pixels| pixels * bits / 8)?;
            Ok(Stored { image, white })
        }
        Ok(ImageFormat::Jpeg) => {
            let decoder = JpegDecoder::new(Cursor::new(bytes)).map_err(bad("JPEG"))?;
            if !jpeg_is_whole(bytes) {
                return Err(FileProblem::malformed("JPEG", "it is cut off before its end marker"));
            }
            // Each 8x8 block takes at least a bit.
            let image = decode_pixels(decoder, "JPEG", bytes, |pixels| pixels / 64 / 8)?;
            Ok(Stored { image, white: 255 })
        }
        _ => Err(FileProblem::UnknownFormat { expected: "a PNG, PNM or JPEG image" }),
    }
}

/// `least_bytes` is the shortest file that could hold a number of pixels.
fn decode_pixels(
    decoder: impl ImageDecoder,
    format: &'static str,
    bytes: &[u8],
    least_bytes: impl FnOnce(u64) -> u64,
) -> Result<DynamicImage, FileProblem> {
    require_bytes(least_bytes(checked_size(decoder.dimensions())?.pixels() as u64), bytes)?;
    DynamicImage::from_decoder(decoder).map_err(|error| FileProblem::malformed(format, error))
}

fn checked_size((width, height): (u32, u32)) -> Result<Size, FileProblem> {
    Ok(Size::new(width as usize, height as usize).checked()?)
}

/// The decoder would paint the missing part of a cut-off JPEG grey and report success.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Step over the segments before the scan, as a thumbnail there has an end marker of its own.
    let mut rest = &bytes[2..];
    while let &[0xff, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let step =
            if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(step..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
