//! The text at the start of a PLY file, which declares its elements and their properties.

use std::borrow::Cow;

use crate::FileProblem;
use crate::error::quoted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

pub(super) struct Property {
    name: String,
    /// The type of its value or, for a list, of its length.
    pub(super) scalar: Scalar,
    /// The type of a list's items.
    pub(super) items: Option<Scalar>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

impl Element {
    /// The places of three scalar properties, under the first of their spellings that it has.
    pub(super) fn find(&self, spellings: &[[&str; 3]]) -> Option<[usize; 3]> {
        let place = |name| self.properties.iter().position(|p| p.name == name && p.items.is_none());
        spellings.iter().find_map(|&[a, b, c]| Some([place(a)?, place(b)?, place(c)?]))
    }
}

/// The lines of a file that hold anything, and what follows the last one taken.
pub(super) struct Lines<'a> {
    pub(super) rest: &'a [u8],
    number: usize,
    /// Only one byte ends lines, since binary data may start with the other.
    line_end: u8,
}

impl<'a> Lines<'a> {
    pub(super) fn next_line(&mut self) -> Option<Cow<'a, str>> {
        loop {
            let line = self.rest.split_inclusive(|&byte| byte == self.line_end).next()?;
            (self.rest, self.number) = (&self.rest[line.len()..], self.number + 1);
            if !matches!(line.trim_ascii(), [] | [b'#', ..]) {
                return Some(String::from_utf8_lossy(line.trim_ascii()));
            }
        }
    }

    /// A problem with the last line taken.
    pub(super) fn problem(&self, reason: String) -> FileProblem {
        FileProblem::Line { line: self.number, reason }
    }
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
}

impl Header {
    /// The header, and the lines after it.
    pub(super) fn parse(bytes: &[u8]) -> Result<(Self, Lines<'_>), FileProblem> {
        const MAX_BYTES: usize = 1 << 20;
        let head = &bytes[..bytes.len().min(MAX_BYTES)];
        let line_end =
            if matches!(head, [_, _, _, b'\r', b'a'..=b'z', ..]) { b'\r' } else { b'\n' };
        let mut lines = Lines { rest: head, number: 0, line_end };
        if !lines.next_line().is_some_and(|line| line.eq_ignore_ascii_case("ply")) {
            return Err(FileProblem::UnknownFormat {
                expected: "a PLY file, whose first line is \"ply\"",
            });
        }
        let (mut encoding, mut elements) = (None, Vec::new());
        while let Some(line) = lines.next_line() {
            let lower = line.to_ascii_lowercase().replace('\0', " ");
            match lower.split_whitespace().collect::<Vec<_>>()[..] {
                ["comment" | "obj_info", ..] => {}
                ["format", "ascii", _] => encoding = Some(Encoding::Ascii),
                ["format", "binary_little_endian", _] => encoding = Some(Encoding::LittleEndian),
                ["format", "binary_big_endian", _] => encoding = Some(Encoding::BigEndian),
                ["end_header"] => {
                    let encoding = encoding.ok_or_else(|| FileProblem::missing("format line"))?;
                    lines.rest = &bytes[head.len() - lines.rest.len()..];
                    return Ok((Self { encoding, elements }, lines));
                }
                ref words => declare(words, &mut elements).ok_or_else(|| {
                    lines.problem(format!("{} is not valid in a PLY header", quoted(&line)))
                })?,
            }
        }
        Err(FileProblem::missing("end_header line"))
    }
}

fn declare(words: &[&str], elements: &mut Vec<Element>) -> Option<()> {
    let (scalar, items, name) = match *words {
        ["element", name, count] => {
            elements.push(Element {
                name: name.into(),
                count: count.parse().ok()?,
                properties: vec![],
            });
            return Some(());
        }
        ["property", "list", length, items, name] => (length, Some(Scalar::named(items)?), name),
        ["property", scalar, name] => (scalar, None, name),
        _ => return None,
    };
    let property = Property { name: name.into(), scalar: Scalar::named(scalar)?, items };
    elements.last_mut()?.properties.push(property);
    Some(())
}
