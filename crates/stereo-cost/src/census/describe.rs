//! Turns a row of pixels into planes of descriptor bytes.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::RowWindow;
use stereo_core::simd::level;

/// Two `(dy, dx)` offsets. The bit is set if the first pixel is darker than the second.
pub(super) type Comparison = [(isize, isize); 2];

/// Writes eight comparisons to each plane. A plane that is left over gets the gradient.
pub(super) fn describe(
    pixels: &RowWindow<i16>,
    comparisons: &[Comparison],
    planes: &mut [Vec<u8>],
) {
    let mut bytes = comparisons.chunks(8);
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
    comparisons: &[Comparison],
    plane: &mut [u8],
) {
    // A short last byte is made up with the centre against itself, which sets no bit.
    let rows: [[&[i16]; 2]; 8] = std::array::from_fn(|bit| {
        comparisons.get(bit).unwrap_or(&[(0, 0); 2]).map(|(dy, dx)| pixels.at(0, dy, dx))
    });
    let (lanes, len) = (S::i16s::LEN, plane.len());
    assert!(rows.as_flattened().iter().all(|row| row.len() == len));
    for x in (0..len / (2 * lanes)).map(|vector| vector * 2 * lanes) {
        let mut halves = [S::i16s::splat(simd, 0); 2];
        for [first, second] in rows {
            let (first, second) = (&first[x..][..2 * lanes], &second[x..][..2 * lanes]);
            for (half, bits) in halves.iter_mut().enumerate() {
                let first = S::i16s::from_slice(simd, &first[half * lanes..][..lanes]);
                let second = S::i16s::from_slice(simd, &second[half * lanes..][..lanes]);
                *bits = *bits + *bits - first.simd_lt(second).to_vector();
            }
        }
        let bytes = halves[0].cast_unsigned().narrow(halves[1].cast_unsigned());
        bytes.store_slice(&mut plane[x..][..2 * lanes]);
    }
}

/// The horizontal Sobel response over 4, in grey levels, plus 128.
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
        *byte = (((above + 2 * here + below + 8) >> 4) + 128).clamp(0, 255) as u8;
    }
}
