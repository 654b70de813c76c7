//! Splits text into cells, at the separator that it uses.

use crate::scalars::Number;
use crate::{Result, TEXT_VALUES};
use shaderlens_model::Scalar;
use std::borrow::Cow;
use std::ops::Range;

/// A comma comes after those that leave it free to be the decimal mark.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The rows that decide which it is.
const SAMPLED_ROWS: usize = 200;
/// A texture's table has up to four cells of place for each value.
const CELLS: usize = 5 * TEXT_VALUES + 8;

pub struct Row {
    /// Counted from 1.
    pub line: usize,
    /// Empty cells at its end are left out.
    cells: Range<usize>,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }
}

/// The rows that are not empty, with each cell trimmed.
pub struct Cells {
    pub rows: Vec<Row>,
    pub separator: u8,
    /// Whether a `sep=` line gave the separator.
    pub is_stated: bool,
    text: String,
    /// Where each cell starts in `text`, and where the last one ends.
    bounds: Vec<u32>,
}

impl Cells {
    pub fn split(text: &str) -> Result<Self> {
        let (first, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] =
            *first.trim_start_matches('"').as_bytes()
        {
            return Ok(Self { is_stated: true, ..Self::split_at(rest, separator, usize::MAX)? });
        }
        let mut best = (0, b',');
        for separator in SEPARATORS {
            let sample = Self::split_at(text, separator, SAMPLED_ROWS)?;
            let ends_in_number =
                |row: &&Row| row.width() > 1 && is_number(sample.cell(row, row.width() - 1));
            let score = sample.rows.iter().filter(ends_in_number).count();
            if score > best.0 {
                best = (score, separator);
            }
        }
        Self::split_at(text, best.1, usize::MAX)
    }

    pub fn split_at(text: &str, separator: u8, most_rows: usize) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let mut cells = Self {
            rows: Vec::new(),
            separator,
            is_stated: false,
            text: String::new(),
            bounds: vec![0],
        };
        let (mut record, mut lines) =
            (csv::StringRecord::new(), LineCounter { text: text.as_bytes(), at: 0, line: 1 });
        while cells.rows.len() < most_rows
            && reader.read_record(&mut record).map_err(|error| error.to_string())?
        {
            let first = cells.bounds.len() - 1;
            let mut end = first;
            // Spaces line columns up, so several count as one.
            for cell in
                record.iter().map(str::trim).filter(|cell| separator != b' ' || !cell.is_empty())
            {
                cells.text += cell;
                cells.bounds.push(cells.text.len() as u32);
                if !cell.is_empty() {
                    end = cells.bounds.len() - 1;
                }
            }
            cells.bounds.truncate(end + 1);
            if end > CELLS {
                return Err(format!("it is past the limit of {CELLS} cells"));
            }
            if end > first {
                let line = lines.of_record(record.position().map_or(0, |it| it.byte() as usize));
                cells.rows.push(Row { line, cells: first..end });
            }
        }
        Ok(cells)
    }

    /// Empty past the row's end.
    pub fn cell(&self, row: &Row, column: usize) -> &str {
        match row.cells.clone().nth(column) {
            Some(cell) => &self.text[self.bounds[cell] as usize..self.bounds[cell + 1] as usize],
            None => "",
        }
    }

    pub fn of(&self, row: &Row) -> impl Iterator<Item = &str> {
        (0..row.width()).map(move |column| self.cell(row, column))
    }
}

/// The reader's own count is of line feeds alone, and is taken before it skips empty lines.
struct LineCounter<'a> {
    text: &'a [u8],
    at: usize,
    line: usize,
}

impl LineCounter<'_> {
    fn of_record(&mut self, start: usize) -> usize {
        while let Some(&byte) =
            self.text.get(self.at).filter(|byte| self.at < start || b"\r\n".contains(byte))
        {
            self.at += 1;
            if byte == b'\n' || byte == b'\r' && self.text.get(self.at) != Some(&b'\n') {
                self.line += 1;
            }
        }
        self.line
    }
}

/// A number as Rust spells it, from a spreadsheet's spelling. The apostrophe is our own guard
/// against formulas.
pub fn plain(cell: &str) -> Cow<'_, str> {
    let cell = cell.strip_prefix('\'').unwrap_or(cell);
    match cell.contains([',', '−']) {
        true => cell.replace(',', ".").replace('−', "-").into(),
        false => cell.into(),
    }
}

/// Whether a cell is a number, or stands where one should. A heading is neither.
pub fn is_number(cell: &str) -> bool {
    let is_figure = |c: char| c.is_numeric() || ".,+-'%()．－\u{a0}\u{202f}".contains(c);
    let is_missing =
        ["n/a", "na", "null", "none", "-", "#n/a"].iter().any(|it| cell.eq_ignore_ascii_case(it));
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    Number::parse(&plain(cell), Scalar::F64).is_some()
        || cell.chars().all(is_figure) && cell.contains(char::is_numeric)
        || is_missing
        || is_spreadsheet_error
}
