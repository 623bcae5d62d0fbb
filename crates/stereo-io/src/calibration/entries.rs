//! Text in which each line is a name and some numbers.
//!
//! Lines are checked only when asked for, so titles and unknown names do no harm.

use crate::FileProblem;
use crate::error::quoted;

pub(super) struct Entry<'a> {
    line: usize,
    /// `None` if the line starts with a number.
    name: Option<&'a str>,
    words: Vec<&'a str>,
}

impl Entry<'_> {
    pub(super) fn word_count(&self) -> usize {
        self.words.len()
    }

    /// Its numbers, if it has exactly `N` finite ones.
    pub(super) fn numbers<const N: usize>(&self) -> Result<[f64; N], FileProblem> {
        let parse = |word: &&str| {
            let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
            number.ok_or_else(|| self.problem(format!("has {} for a number", quoted(word))))
        };
        let numbers = self.words.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        numbers.try_into().map_err(|numbers: Vec<_>| {
            let hint = if numbers.len() > N { " (a comma separates numbers)" } else { "" };
            self.problem(format!("has {} numbers, but takes {N}{hint}", numbers.len()))
        })
    }

    /// Its numbers, if it has exactly `N` positive whole ones.
    pub(super) fn counts<const N: usize>(&self) -> Result<[usize; N], FileProblem> {
        let numbers = self.numbers::<N>()?;
        match numbers.iter().find(|number| **number < 1.0 || number.fract() != 0.0) {
            Some(number) => {
                Err(self.problem(format!("has {number:?} for a positive whole number")))
            }
            None => Ok(numbers.map(|number| number as usize)),
        }
    }

    pub(super) fn problem(&self, predicate: String) -> FileProblem {
        let reason = format!("{} {predicate}", self.name.unwrap_or("the row"));
        FileProblem::Line { line: self.line, reason }
    }
}

pub(super) struct Entries<'a>(Vec<Entry<'a>>);

impl<'a> Entries<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let is_separator = |c: char| c.is_whitespace() || ":=,;|[]()\"'".contains(c);
        let lines =
            (1..).zip(text.lines()).flat_map(|(n, line)| line.split('\r').map(move |l| (n, l)));
        let entries = lines.filter_map(|(line, text)| {
            let text = text.split(['#', '%']).next()?.split("//").next()?;
            let mut words = text.split(is_separator).filter(|word| !word.is_empty()).peekable();
            words.peek()?;
            let name = words.next_if(|word| word.parse::<f64>().is_err());
            Some(Entry { line, name, words: words.collect() })
        });
        Self(entries.collect())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Entry<'a>> {
        self.0.iter().filter(move |entry| entry.name.is_some_and(|n| n.eq_ignore_ascii_case(name)))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// The entry called `name`, in any letter case, unless it is given twice in different ways.
    pub(super) fn get(&self, name: &str) -> Result<Option<&Entry<'a>>, FileProblem> {
        let mut entries = self.named(name);
        let Some(first) = entries.next() else { return Ok(None) };
        match entries.find(|other| other.words != first.words) {
            Some(other) => Err(other.problem(format!("differs from that on line {}", first.line))),
            None => Ok(Some(first)),
        }
    }

    pub(super) fn require(&self, name: &str) -> Result<&Entry<'a>, FileProblem> {
        self.get(name)?.ok_or_else(|| FileProblem::missing(name))
    }

    /// The rows of numbers that have no name.
    pub(super) fn unnamed(&self) -> Vec<&Entry<'a>> {
        let is_numeric = |entry: &&Entry| {
            let numbers = entry.words.iter().filter(|word| word.parse::<f64>().is_ok()).count();
            // A title may start with a year, and a row may hold a slip of the keyboard.
            entry.name.is_none() && 2 * numbers > entry.words.len() + 2
        };
        self.0.iter().filter(is_numeric).collect()
    }
}
