//! Lines, cells and numbers: the one place where the ways of saving a table are known.

use super::Text;
use super::units::without_unit;
use crate::FileError;
use crate::error::excerpt;

/// Data files may be this large.
pub(crate) const MOST_MEBIBYTES: u64 = 512;
/// A header, or the first data, must come within this many lines that are not blank or comments.
pub(super) const MOST_TITLE_LINES: usize = 10;

/// A line that has something in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub content: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    Byte(u8),
    Spaces,
}

/// What a spreadsheet writes for a formula that failed.
fn is_spreadsheet_error(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"].iter().any(|error| text.starts_with(error))
}

fn starts_comment(text: &str) -> bool {
    text.starts_with('#') && !is_spreadsheet_error(text)
}

/// Whether the `#` at `place` is part of a name that has more cells after it, as in `C#.exe` and `GPU #`.
fn is_in_name(line: &str, place: usize) -> bool {
    const SEPARATORS: [char; 3] = [',', ';', '\t'];
    const LONGEST_NAME: usize = 256;
    let (before, after) = (&line[..place], &line[place + 1..]);
    let mut cell = before.chars().rev().take(LONGEST_NAME).take_while(|letter| !SEPARATORS.contains(letter));
    let is_set_apart = before.ends_with(' ') && !after.starts_with(SEPARATORS);
    !is_set_apart && cell.any(char::is_alphabetic) && after.contains(SEPARATORS)
}

/// Leaves out blank lines, empty spreadsheet rows and comments.
pub(super) fn lines(text: &Text) -> impl Iterator<Item = Line<'_>> + Clone {
    text.content.lines().zip(1..).filter_map(|(line, number)| {
        let mut quoted = false;
        let comment = line.match_indices(['"', '#']).find(|&(place, mark)| {
            quoted ^= mark == "\"";
            !quoted && starts_comment(&line[place..]) && !is_in_name(line, place)
        });
        let content = &line[..comment.map_or(line.len(), |(place, _)| place)];
        let bare = content.trim_matches(|letter: char| letter.is_whitespace() || ",;|\"".contains(letter));
        (!bare.is_empty() && !bare.starts_with("//") && !starts_comment(bare)).then_some(Line { number, content })
    })
}

impl Line<'_> {
    /// Commas come last, since beside any other separator they are decimal commas.
    pub fn separator(&self) -> Separator {
        let content = self.content.trim();
        let spaced_decimals = content.contains(' ')
            && content.split_whitespace().all(|cell| !cell.starts_with(',') && !cell.ends_with(','));
        let numeric = !content.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter));
        match [b';', b'\t', b'|', b','].into_iter().find(|&byte| content.contains(char::from(byte))) {
            Some(b'\t') if numeric && !content.contains(",\t") => Separator::Spaces,
            Some(b'\t') if content.contains(",\t") => Separator::Byte(b','),
            Some(b',') if spaced_decimals && numeric => Separator::Spaces,
            Some(byte) => Separator::Byte(byte),
            None => Separator::Spaces,
        }
    }

    /// Trimmed and unquoted, without empty ones at the end.
    pub fn cells(&self, separator: Separator) -> Vec<String> {
        let clean = |cell: &str| cell.trim().trim_matches('"').trim().to_owned();
        let mut cells: Vec<_> = match separator {
            Separator::Spaces => self.content.split_whitespace().map(clean).collect(),
            Separator::Byte(byte) if !self.content.contains('"') => {
                self.content.split(char::from(byte)).map(clean).collect()
            }
            Separator::Byte(byte) => {
                let mut reader = csv::ReaderBuilder::new()
                    .has_headers(false)
                    .delimiter(byte)
                    .buffer_capacity(256)
                    .from_reader(self.content.as_bytes());
                reader.records().flatten().next().map_or(Vec::new(), |record| record.iter().map(clean).collect())
            }
        };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells
    }

    /// Whether it is words, and not data that may be wrong.
    pub fn is_title(&self) -> bool {
        let first = self.cells(self.separator()).into_iter().find(|cell| !cell.is_empty()).unwrap_or_default();
        let starts_as_number = first.starts_with(|letter: char| letter.is_numeric() || "+-.−".contains(letter));
        let words = self.content.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2).count();
        let is_missing = ["na", "null", "none"].contains(&heading(&first).as_str());
        // On the first line, a word and a number are more likely a program and its version.
        let is_decimal = |word: &str| word.contains(['.', ',']) && parse(word).is_some();
        let has_decimal = self.number > 1 && self.content.split_whitespace().any(is_decimal);
        let is_value = parse(&first).is_some() || starts_as_number || is_missing || has_decimal;
        !is_spreadsheet_error(&first) && (!is_value || words > 1)
    }
}

/// A column's name, without its case, spaces, underscores or unit.
pub(super) fn heading(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A header's columns.
#[derive(Debug)]
pub(super) struct Header {
    pub line: usize,
    pub separator: Separator,
    pub cells: Vec<String>,
}

impl Header {
    /// The first line that has a column of one of these names.
    pub fn find(text: &Text, names: &[&str]) -> Option<Self> {
        lines(text).take(MOST_TITLE_LINES).find_map(|line| {
            let header = Self { line: line.number, separator: line.separator(), cells: line.cells(line.separator()) };
            // A title may use the word too, but the line after a header is not one.
            let next = lines(text).find(|next| next.number > line.number);
            let heads = header.separator != Separator::Spaces || next.is_none_or(|next| !next.is_title());
            (heads && header.column(names).is_some()).then_some(header)
        })
    }

    /// The column of the first of these names that there is.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let is_called = |cell: &str, name: &str| heading(cell) == name || heading(without_unit(cell)) == name;
        names.iter().find_map(|name| self.cells.iter().position(|cell| is_called(cell, name)))
    }

    /// The rows below it. A header that is repeated, as in joined files, is left out.
    pub fn rows<'a>(&'a self, text: &'a Text) -> impl Iterator<Item = Result<(usize, Vec<String>), FileError>> {
        self.rows_of_any_width(text).map(|(line, cells)| {
            let (found, wanted) = (cells.len(), self.cells.len());
            let cause = || format!("the row has {found} cells and the header {wanted}. Write decimals with a point, or separate with semicolons.");
            if found > wanted { Err(text.error(line, cause())) } else { Ok((line, cells)) }
        })
    }

    pub fn rows_of_any_width<'a>(&'a self, text: &'a Text) -> impl Iterator<Item = (usize, Vec<String>)> {
        let below = lines(text).filter(|line| line.number > self.line);
        below.map(|line| (line.number, line.cells(self.separator))).filter(|(_, cells)| *cells != self.cells)
    }
}

pub(super) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replace('−', "-").replacen(',', ".", 1).parse().ok())
}

/// A finite number, with a decimal point or a decimal comma.
pub(super) fn number(text: &Text, line: usize, what: &str, cell: Option<&String>) -> Result<f64, FileError> {
    let cell = cell
        .filter(|cell| !cell.is_empty())
        .ok_or_else(|| text.error(line, format!("{what} is missing. It must be a number.")))?;
    let cause = || format!("{what} is {}. It must be a finite number, with no unit or digit grouping.", excerpt(cell));
    parse(cell).filter(|value| value.is_finite()).ok_or_else(|| text.error(line, cause()))
}
