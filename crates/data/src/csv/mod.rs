//! Tables of text, as we write them and as spreadsheets save them.

mod cells;
mod fit;
mod table;
mod texels;
pub mod write;

pub use table::Table;

use shaderlens_model::values::Leaf;

/// The name of a column.
fn heading(column: &Leaf) -> &str {
    if column.path.is_empty() { "value" } else { column.path.trim_start_matches('.') }
}
