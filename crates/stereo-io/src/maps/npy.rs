//! NumPy's array file. `ndarray-npy` allocates whatever a header asks for, so each of the header's
//! claims is checked here first.

use std::io::Write;

use ndarray::{Array2, ArrayView2, ShapeBuilder};
use ndarray_npy::npy::header::Header;
use ndarray_npy::{ReadableElement, WriteNpyError, WriteNpyExt};
use stereo_core::Size;

use crate::FileProblem;
use crate::error::quoted;
use crate::file::require_bytes;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn encode(out: &mut dyn Write, values: ArrayView2<f32>) -> Result<(), FileProblem> {
    values.as_standard_layout().write_npy(out).map_err(|error| match error {
        WriteNpyError::Io(error) => error.into(),
        other => malformed(other),
    })
}

pub(super) fn decode(mut bytes: &[u8]) -> Result<Array2<f32>, FileProblem> {
    check_header_text(bytes)?;
    let header = Header::from_reader(&mut bytes).map_err(malformed)?;
    let size = match header.shape[..] {
        // Networks leave a channel or batch axis of length one.
        [rows, columns] | [rows, columns, 1] | [1, rows, columns] | [1, 1, rows, columns] => {
            Size::new(columns, rows).checked()?
        }
        _ => return Err(malformed(format!("its shape {:?} is not that of a map", header.shape))),
    };
    let values = match header.type_descriptor.as_string().map(String::as_str) {
        Some("<f4" | ">f4") => elements(bytes, &header, size)?,
        Some("<f8" | ">f8") => elements(bytes, &header, size)?.into_iter().map(narrow).collect(),
        other => {
            let actual = other.map_or("records".into(), quoted);
            return Err(FileProblem::PixelType { expected: "float32 or float64", actual });
        }
    };
    Array2::from_shape_vec(size.shape().set_f(header.layout.is_fortran()), values)
        .map_err(malformed)
}

/// Bounds the header's length and its nesting, on which the parser's time and stack depend.
fn check_header_text(bytes: &[u8]) -> Result<(), FileProblem> {
    const MAX_LENGTH: usize = 4096;
    const MAX_BRACKETS: usize = 2;
    let (length, rest) = match bytes[MAGIC.len()..] {
        [1, _, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]).into(), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(malformed("it is cut off in its header")),
    };
    require_bytes(length.into(), rest)?;
    let text = &rest[..length as usize];
    let brackets = text.iter().filter(|byte| b"{[(".contains(byte)).count();
    match text.len() <= MAX_LENGTH && brackets <= MAX_BRACKETS {
        true => Ok(()),
        false => Err(malformed("its header is not that of a plain array of numbers")),
    }
}

fn elements<T: ReadableElement>(
    data: &[u8],
    header: &Header,
    size: Size,
) -> Result<Vec<T>, FileProblem> {
    require_bytes(size.pixels() as u64 * size_of::<T>() as u64, data)?;
    T::read_to_end_exact_vec(data, &header.type_descriptor, size.pixels()).map_err(malformed)
}

/// A finite value stays finite, so that it cannot turn into a hole.
fn narrow(value: f64) -> f32 {
    if value.is_finite() { (value as f32).clamp(f32::MIN, f32::MAX) } else { f32::NAN }
}

fn malformed(reason: impl std::fmt::Display) -> FileProblem {
    FileProblem::malformed("NPY", reason)
}
