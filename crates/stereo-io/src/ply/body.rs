//! The records that follow a PLY header.

use super::header::{Element, Encoding, Lines, Scalar};
use super::malformed;
use crate::FileProblem;
use crate::error::quoted;
use crate::file::require_bytes;

pub(super) struct Body<'a> {
    encoding: Encoding,
    lines: Lines<'a>,
}

impl<'a> Body<'a> {
    pub(super) fn new(encoding: Encoding, lines: Lines<'a>) -> Self {
        Self { encoding, lines }
    }

    /// Hands `visit` each record of the next element as a value for each property. A list's value
    /// is its length.
    pub(super) fn read(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&[f64]) -> Result<(), FileProblem>,
    ) -> Result<(), FileProblem> {
        let is_text = self.encoding == Encoding::Ascii;
        let least = element.properties.iter().map(|p| if is_text { 1 } else { p.scalar.bytes() });
        let least_bytes = element.count.saturating_mul(least.sum::<usize>() as u64);
        require_bytes(least_bytes, self.lines.rest)?;
        let mut values = vec![0.0; element.properties.len()];
        // Records without properties take no room, so nothing has bounded their count.
        for index in 0..element.count.min(least_bytes) {
            let is_whole = match is_text {
                true => self.text_record(element, &mut values)?,
                false => self.binary_record(element, &mut values).is_some(),
            };
            if !is_whole {
                let (count, name) = (element.count, quoted(&element.name));
                return Err(malformed(format!(
                    "it is cut off after {index} of {count} {name} records"
                )));
            }
            visit(&values)?;
        }
        Ok(())
    }

    pub(super) fn is_finished(&mut self) -> bool {
        match self.encoding {
            Encoding::Ascii => self.lines.next_line().is_none(),
            _ => self.lines.rest.trim_ascii().is_empty(),
        }
    }

    /// `false` at the end of the file.
    fn text_record(&mut self, element: &Element, values: &mut [f64]) -> Result<bool, FileProblem> {
        let Some(line) = self.lines.next_line() else { return Ok(false) };
        let problem = |reason| self.lines.problem(format!("{} has {reason}", quoted(&line)));
        let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
        let mut words = line.split(is_separator).filter(|word| !word.is_empty());
        let mut number = || {
            let word = words.next().ok_or_else(|| problem("too few values".into()))?;
            word.parse::<f64>().map_err(|_| problem(format!("{} for a number", quoted(word))))
        };
        for (value, property) in values.iter_mut().zip(&element.properties) {
            *value = number()?;
            if property.scalar == Scalar::F32 {
                *value = f64::from(*value as f32);
            }
            if property.items.is_some() {
                (0..*value as usize).try_for_each(|_| number().map(drop))?;
            }
        }
        match words.next() {
            Some(word) if !word.starts_with('#') => Err(problem("too many values".into())),
            _ => Ok(true),
        }
    }

    /// `None` at the end of the file.
    fn binary_record(&mut self, element: &Element, values: &mut [f64]) -> Option<()> {
        for (value, property) in values.iter_mut().zip(&element.properties) {
            *value = match property.scalar {
                Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
                Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
                Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
                Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
                Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
                Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
                Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
                Scalar::F64 => f64::from_le_bytes(self.take()?),
            };
            if let Some(items) = property.items {
                self.lines.rest.split_off(..(*value as usize).checked_mul(items.bytes())?)?;
            }
        }
        Some(())
    }

    /// The next value's bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.lines.rest.split_first_chunk()?;
        self.lines.rest = rest;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Some(bytes)
    }
}
