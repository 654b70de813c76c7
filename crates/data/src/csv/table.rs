//! Finds the table among the cells: its headings, its rows, and its decimal mark.

use super::cells::{Cells, Row, is_number, plain};
use crate::scalars::{Sink, quoted};
use crate::{Result, decode_text};
use shaderlens_model::Scalar;

pub struct Table {
    cells: Cells,
    /// The places of its columns among the cells. One that is empty throughout is left out.
    columns: Vec<usize>,
    /// In lower case, one for each column. Empty where there are none.
    pub headings: Vec<String>,
    /// The last line before the numbers.
    pub last_title: Option<usize>,
    first_row: usize,
}

impl Table {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes)?.text;
        let text = text.trim_start_matches('\u{feff}');
        let mut table = Self::of(Cells::split(text)?)?;
        // One heading over numbers that a comma seems to split: it is their decimal mark.
        if table.may_be_one_column()
            && table.title().is_some_and(|row| {
                row.width() == 1 && table.cells.cell(row, 0).eq_ignore_ascii_case("value")
            })
        {
            table = Self::of(Cells::split_at(text, b';', usize::MAX)?)?;
        }
        table.check_widths()?;
        table.check_gaps()?;
        table.check_decimal_mark()?;
        Ok(table)
    }

    fn of(cells: Cells) -> Result<Self> {
        let has_number = |row: &Row| cells.of(row).any(is_number);
        let has_text = |row: &&Row| cells.of(row).any(|cell| !cell.is_empty() && !is_number(cell));
        // pandas heads its index with nothing, and columns that have no names with their numbers.
        let is_numbered = |row: &Row| {
            row.width() > 1
                && cells.cell(row, 0).is_empty()
                && cells.of(row).skip(1).zip(0..).all(|(cell, n)| cell.parse() == Ok(n))
                && cells.rows.get(1).is_some_and(|next| !cells.cell(next, 0).is_empty())
        };
        let last = cells.rows.iter().rposition(has_number).ok_or("it holds no numbers")?;
        let titles = cells.rows[..last].iter().take_while(has_text).count();
        let heading = cells.rows[..titles].iter().rposition(|row| !has_number(row));
        let heading = heading.or(is_numbered(&cells.rows[0]).then_some(0));
        let first_row = heading.map_or(0, |row| row + 1);

        let mut is_used = Vec::new();
        for row in &cells.rows[first_row..] {
            is_used.resize(is_used.len().max(row.width()), false);
            is_used
                .iter_mut()
                .zip(cells.of(row))
                .for_each(|(used, cell)| *used |= !cell.is_empty());
        }
        let columns: Vec<usize> = (0..is_used.len()).filter(|&column| is_used[column]).collect();
        let heading = heading.map(|row| &cells.rows[row]);
        let names = heading.filter(|row| row.width() >= cells.rows[first_row].width()).map(|row| {
            // NumPy starts its headings with `#`, which is a cell of its own between spaces.
            let skipped = usize::from(cells.separator == b' ' && cells.cell(row, 0) == "#");
            let name = |&column: &usize| {
                cells
                    .cell(row, column + skipped)
                    .trim_start_matches(['#', ' ', '\''])
                    .to_lowercase()
            };
            columns.iter().map(name).collect()
        });
        Ok(Self {
            headings: names.unwrap_or_default(),
            last_title: heading.map(|row| row.line),
            columns,
            first_row,
            cells,
        })
    }

    fn title(&self) -> Option<&Row> {
        self.cells.rows.get(self.first_row.checked_sub(1)?)
    }

    pub fn rows(&self) -> &[Row] {
        &self.cells.rows[self.first_row..]
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn cell(&self, row: &Row, column: usize) -> &str {
        self.cells.cell(row, self.columns[column])
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|heading| *heading == name.to_lowercase())
    }

    pub fn store(
        &self,
        row: &Row,
        column: usize,
        scalar: Scalar,
        offset: usize,
        sink: &mut Sink,
    ) -> Result<()> {
        let cell = self.cell(row, column);
        let stored = match cell {
            "" => Err("the cell is empty".into()),
            _ => sink
                .store_text(&plain(cell), scalar, offset)
                .map_err(|fault| fault.replace(&*plain(cell), cell)),
        };
        stored.map_err(|fault| {
            format!("at line {}, column {}, {fault}", row.line, self.columns[column] + 1)
        })
    }

    /// A cell that says where a value belongs.
    pub fn index(&self, row: &Row, column: usize) -> Result<u32> {
        let mut sink = Sink::new(4, false);
        self.store(row, column, Scalar::U32, 0, &mut sink)?;
        Ok(u32::from_le_bytes(std::array::from_fn(|n| sink.bytes[n])))
    }

    /// Whether each row could be one number with a decimal comma, as well as two whole numbers.
    pub fn may_be_one_column(&self) -> bool {
        let is_digits = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
        let could_be = |row: &Row| {
            let fraction = self.cells.cell(row, 1).split(['e', 'E']).next().unwrap_or_default();
            is_digits(self.cells.cell(row, 0).trim_start_matches('-')) && is_digits(fraction)
        };
        (self.cells.separator, self.cells.is_stated, &self.columns[..])
            == (b',', false, &[0, 1][..])
            && self.headings.is_empty()
            && self.rows().iter().all(could_be)
    }

    /// In one column, an empty line may be a missing value. Some programs put one after every line.
    fn check_gaps(&self) -> Result<()> {
        let gaps = || self.rows().windows(2).filter(|pair| pair[1].line > pair[0].line + 1);
        match gaps().next().filter(|_| self.width() == 1 && gaps().count() < self.rows().len() - 1)
        {
            Some(pair) => {
                Err(format!("line {} is empty; give it a value or delete it", pair[0].line + 1))
            }
            None => Ok(()),
        }
    }

    /// Under headings, a short row only has empty cells.
    fn check_widths(&self) -> Result<()> {
        if !self.headings.is_empty()
            && self
                .title()
                .is_some_and(|title| self.rows().iter().all(|row| row.width() <= title.width()))
        {
            return Ok(());
        }
        let first = &self.rows()[0];
        let Some(odd) = self.rows().iter().find(|row| row.width() != first.width()) else {
            return Ok(());
        };
        let hint =
            if self.cells.separator == b',' && self.headings.is_empty() && self.may_be_one_column()
            {
                "; if the commas are decimal marks, start the file with the line `sep=;`"
            } else {
                ""
            };
        Err(format!(
            "line {} has {} cells, but line {} has {}{hint}",
            odd.line,
            odd.width(),
            first.line,
            first.width()
        ))
    }

    /// A mark that groups thousands would be misread as a decimal one, so such numbers are refused.
    fn check_decimal_mark(&self) -> Result<()> {
        let with = |mark: char| {
            let cells = self
                .rows()
                .iter()
                .flat_map(|row| self.cells.of(row).map(move |cell| (row.line, cell)));
            cells.filter(move |(_, cell)| cell.contains(mark) && is_number(cell))
        };
        let could_group = |cell: &str, mark: char| {
            cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(high, low)| {
                (1..=3).contains(&high.len())
                    && !high.starts_with('0')
                    && low.len() == 3
                    && low.bytes().all(|it| it.is_ascii_digit())
            })
        };
        let unusual = if self.cells.separator == b';' { '.' } else { ',' };
        let doubtful = match (with(',').next(), with('.').next()) {
            (Some(_), Some(_)) => with(unusual).next(),
            _ if with(unusual).all(|(_, cell)| could_group(cell, unusual)) => with(unusual).next(),
            _ => None,
        };
        match doubtful {
            Some((line, cell)) => Err(format!(
                "at line {line}, the `{unusual}` in {} could group thousands or start the fraction; save the numbers without grouping, and with one decimal mark",
                quoted(cell)
            )),
            None => Ok(()),
        }
    }
}
