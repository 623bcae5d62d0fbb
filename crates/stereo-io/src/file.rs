//! The one place that opens files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{FileProblem, IoError};

/// The longest image, map or cloud file: room for a coloured cloud of the largest image.
pub(crate) const MAX_DATA_BYTES: u64 = 8 << 30;

/// Decodes the file at `path`, unless it is longer than `limit` bytes.
pub(crate) fn read<T>(
    path: &Path,
    limit: u64,
    decode: impl FnOnce(&[u8]) -> Result<T, FileProblem>,
) -> Result<T, IoError> {
    let decoded = contents(path, limit).and_then(|bytes| match bytes.is_empty() {
        true => Err(FileProblem::Empty),
        false => decode(&bytes),
    });
    decoded.map_err(|problem| IoError::Read { path: path.into(), problem })
}

fn contents(path: &Path, limit: u64) -> Result<Vec<u8>, FileProblem> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length <= limit {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize).map_err(io::Error::from)?;
        // A pipe does not know its length beforehand.
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(FileProblem::TooLarge { limit })
}

/// Puts all that `encode` writes at `path`, or on any failure leaves `path` as it was.
pub(crate) fn write(
    path: &Path,
    encode: impl FnOnce(&mut dyn Write) -> Result<(), FileProblem>,
) -> Result<(), IoError> {
    let replace = || {
        // Replace what a link points to, and keep the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let refusal = fs::metadata(&target).ok().and_then(|old| match old.is_file() {
            true => old.permissions().readonly().then_some("it is read-only"),
            false if old.is_dir() => Some("it is a folder"),
            false => Some("it is not a regular file"),
        });
        if let Some(reason) = refusal {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason).into());
        }
        let mut out = BufWriter::with_capacity(1 << 18, AtomicWriteFile::open(&target)?);
        encode(&mut out)?;
        Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?)
    };
    replace().map_err(|problem| IoError::Write { path: path.into(), problem })
}

/// The path's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The bytes after a UTF-8 byte-order mark, if they start with one.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Checks that a header's promise of `expected` bytes can be kept by `data`.
pub(crate) fn require_bytes(expected: u64, data: &[u8]) -> Result<(), FileProblem> {
    match data.len() as u64 {
        actual if actual < expected => Err(FileProblem::CutOff { expected, actual }),
        _ => Ok(()),
    }
}
