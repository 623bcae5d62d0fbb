//! The portable float map: `Pf`, width, height and scale as text, then rows from the bottom up.
//! A negative scale means little-endian.

use std::io::Write;
use std::str::FromStr;

use ndarray::{Array2, ArrayView2};
use stereo_core::Size;

use crate::FileProblem;
use crate::error::quoted;
use crate::file::require_bytes;

pub(super) fn encode(out: &mut dyn Write, values: ArrayView2<f32>) -> Result<(), FileProblem> {
    write!(out, "Pf\n{} {}\n-1.0\n", values.ncols(), values.nrows())?;
    let mut bytes = vec![[0; 4]; values.ncols()];
    for row in values.outer_iter().rev() {
        ndarray::Zip::from(&mut bytes).and(row).for_each(|bytes, &value| {
            *bytes = if value.is_nan() { f32::INFINITY } else { value }.to_le_bytes();
        });
        out.write_all(bytes.as_flattened())?;
    }
    Ok(())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Array2<f32>, FileProblem> {
    let Some(mut rest) = bytes.strip_prefix(b"Pf") else {
        let actual = "three floats each (PF)".into();
        return Err(FileProblem::PixelType { expected: "one float each (Pf)", actual });
    };
    let size = Size::new(field(&mut rest, "width")?, field(&mut rest, "height")?).checked()?;
    let scale: f64 = field(&mut rest, "scale")?;
    if !scale.is_normal() {
        return Err(malformed(format!("a scale of {scale} gives no byte order")));
    }
    // The data starts on the next line or, failing that, after one separator.
    let blanks = rest.iter().take_while(|byte| b" \t\r".contains(byte)).count();
    let gap = if rest.get(blanks) == Some(&b'\n') { blanks + 1 } else { 1 };
    let data = rest.get(gap..).unwrap_or_default();
    let expected = size.pixels() * size_of::<f32>();
    require_bytes(expected as u64, data)?;
    if data.len() > expected {
        return Err(malformed(format!("{size} takes {expected} bytes, but it has {}", data.len())));
    }

    let mut values = Vec::with_capacity(size.pixels());
    for row in data.as_chunks().0.chunks_exact(size.width).rev() {
        values.extend(row.iter().map(|&bytes| match scale < 0.0 {
            true => f32::from_le_bytes(bytes),
            false => f32::from_be_bytes(bytes),
        }));
    }
    Array2::from_shape_vec(size.shape(), values).map_err(malformed)
}

/// Takes the header's next word, past any blanks and comments.
fn field<T: FromStr>(rest: &mut &[u8], name: &str) -> Result<T, FileProblem> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        let comment = rest.iter().take_while(|&&byte| byte != b'\n').count();
        *rest = rest[comment..].trim_ascii_start();
    }
    let word;
    (word, *rest) =
        rest.split_at(rest.iter().take(64).take_while(|b| !b.is_ascii_whitespace()).count());
    let word = String::from_utf8_lossy(word);
    word.parse().map_err(|_| malformed(format!("its {name} is {}", quoted(&word))))
}

fn malformed(reason: impl std::fmt::Display) -> FileProblem {
    FileProblem::malformed("PFM", reason)
}
