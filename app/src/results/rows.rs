//! Lays the sections of a memory end to end, as the rows of one table.

use shaderlens_model::Scalar;
use shaderlens_model::results::{Layout, Memory};
use shaderlens_model::values::{Leaf, Section};

/// A tensor's last dimension runs across the table when it is no longer than this.
const TENSOR_COLUMNS: usize = 64;

pub struct Rows {
    sections: Vec<Section>,
    /// The number of rows up to the end of each section.
    ends: Vec<usize>,
}

pub struct Row<'a> {
    /// Such as `[3]` or `.cells[3]`.
    pub path: String,
    pub offset: usize,
    pub section: &'a Section,
}

impl Rows {
    pub fn new(memory: &Memory, view_as: Option<Scalar>) -> Self {
        let mut sections = memory.sections(view_as);
        if matches!(memory.layout, Layout::Tensor { .. }) {
            sections.iter_mut().for_each(spread_last_axis);
        }
        let running_total = |total: &mut usize, section: &Section| {
            *total += section.rows();
            Some(*total)
        };
        Self { ends: sections.iter().scan(0, running_total).collect(), sections }
    }

    pub fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The section, where there is only one and its columns can have headings.
    pub fn only_section(&self) -> Option<&Section> {
        self.sections.first().filter(|_| self.sections.len() == 1)
    }

    pub fn most_columns(&self) -> usize {
        self.sections.iter().map(|section| section.columns.len()).max().unwrap_or(1)
    }

    pub fn get(&self, row: usize) -> Option<Row<'_>> {
        let index = self.ends.partition_point(|end| *end <= row);
        let section = self.sections.get(index)?;
        let row = row + section.rows() - self.ends[index];
        Some(Row { path: section.row_path(row), offset: section.row_offset(row), section })
    }
}

fn spread_last_axis(section: &mut Section) {
    let ([_, .., last], [only]) = (section.axes.as_slice(), section.columns.as_slice()) else {
        return;
    };
    if last.length <= TENSOR_COLUMNS {
        let column = |n: usize| Leaf {
            path: format!("[{n}]"),
            offset: n * last.stride,
            scalar: only.scalar,
        };
        section.columns = (0..last.length).map(column).collect();
        section.axes.pop();
        section.path.truncate(section.path.len() - "[]".len());
    }
}
