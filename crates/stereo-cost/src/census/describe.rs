//! Turns a row of pixels into planes of descriptor bytes.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::RowWindow;
use stereo_core::simd::{Aligned, MAX_VECTOR_BYTES, level};

use super::PLANE_BITS;

/// Two `(dy, dx)` offsets. The bit is set if the first pixel is darker than the second.
pub(super) type Comparison = [(isize, isize); 2];

/// Writes the mean of each pixel and the next if `smooth`, and else the pixel itself.
pub(super) fn pair_means(pixels: &RowWindow<i16>, smooth: bool, means: &mut [i16]) {
    let pairs = pixels.at(0, 0, 0).iter().zip(pixels.at(0, 0, smooth.into()));
    dispatch!(level(), _ => {
        means.iter_mut().zip(pairs).for_each(|(mean, (a, b))| *mean = (a + b) >> 1);
    });
}

/// Writes eight comparisons to each plane. A plane that is left over gets the gradient.
pub(super) fn describe(
    pixels: &RowWindow<i16>,
    comparisons: &[Comparison],
    planes: &mut [Aligned<u8>],
) {
    let mut bytes = comparisons.as_chunks::<PLANE_BITS>().0.iter();
    for plane in planes {
        match bytes.next() {
            Some(byte) => dispatch!(level(), simd => census_byte(simd, pixels, byte, plane)),
            None => dispatch!(level(), simd => gradient_byte(simd, pixels, plane)),
        }
    }
}

#[simd]
fn census_byte<S: Simd>(
    simd: S,
    pixels: &RowWindow<i16>,
    comparisons: &[Comparison; PLANE_BITS],
    plane: &mut [u8],
) {
    const CHUNK: usize = MAX_VECTOR_BYTES;
    let (lanes, plane) = (S::i16s::LEN, plane.as_chunks_mut::<CHUNK>().0);
    let rows = comparisons.map(|offsets| {
        offsets.map(|(dy, dx)| &pixels.at(0, dy, dx).as_chunks::<CHUNK>().0[..plane.len()])
    });
    for (chunk, bytes) in plane.iter_mut().enumerate() {
        for (vector, bytes) in bytes.chunks_exact_mut(2 * lanes).enumerate() {
            let mut halves = [S::i16s::splat(simd, 0); 2];
            for (half, bits) in halves.iter_mut().enumerate() {
                let x = (2 * vector + half) * lanes;
                for [first, second] in &rows {
                    let first = S::i16s::from_slice(simd, &first[chunk][x..x + lanes]);
                    let second = S::i16s::from_slice(simd, &second[chunk][x..x + lanes]);
                    *bits = *bits + *bits - first.simd_lt(second).to_vector();
                }
            }
            halves[0].cast_unsigned().relaxed_narrow(halves[1].cast_unsigned()).store_slice(bytes);
        }
    }
}

/// The horizontal Sobel response over 4, in grey levels, as a signed byte.
#[simd]
fn gradient_byte<S: Simd>(_: S, pixels: &RowWindow<i16>, plane: &mut [u8]) {
    // Each step is quartered first, so that the weighted sum fits in 16 bits.
    let steps = |dy| {
        pixels
            .at(0, dy, 1)
            .iter()
            .zip(pixels.at(0, dy, -1))
            .map(|(right, left)| (right - left) >> 2)
    };
    for (byte, ((above, here), below)) in
        plane.iter_mut().zip(steps(-1).zip(steps(0)).zip(steps(1)))
    {
        *byte = ((above + 2 * here + below + 8) >> 4).clamp(-128, 127) as u8;
    }
}
