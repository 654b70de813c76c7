//! The values that differ between two copies of a memory.

use shaderlens_model::values::{Section, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueDiff {
    pub compared: usize,
    pub changed: usize,
    /// The first few.
    pub examples: Vec<ChangedValue>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedValue {
    /// Such as `[3].position.x`.
    pub path: String,
    pub old: String,
    pub new: String,
}

/// Compares the values that lie within both copies. Padding is ignored, and any NaN equals any other.
pub fn diff_values(sections: &[Section], old: &[u8], new: &[u8], examples: usize) -> ValueDiff {
    let mut diff = ValueDiff::default();
    for section in sections {
        let rows = (0..section.rows()).map(|row| (row, section.row_offset(row)));
        for (row, offset) in rows.take_while(|&(_, offset)| offset < old.len().min(new.len())) {
            for column in &section.columns {
                let read = |bytes| Value::read(column.scalar, bytes, offset + column.offset);
                let (Some(old), Some(new)) = (read(old), read(new)) else { continue };
                diff.compared += 1;
                if old == new || old.to_f64().is_nan() && new.to_f64().is_nan() {
                    continue;
                }
                diff.changed += 1;
                if diff.examples.len() < examples {
                    let path = section.row_path(row) + &column.path;
                    diff.examples.push(ChangedValue {
                        path,
                        old: old.to_string(),
                        new: new.to_string(),
                    });
                }
            }
        }
    }
    diff
}
