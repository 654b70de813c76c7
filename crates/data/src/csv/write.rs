//! Writes a memory as a table.

use crate::texels::channels;
use shaderlens_model::results::TextureLayout;
use shaderlens_model::values::{Section, Value};
use std::borrow::Cow;

/// A spreadsheet reads a cell that starts with one of these signs as a formula, unless it is a number.
fn cell(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

struct Table(csv::Writer<Vec<u8>>);

impl Table {
    fn new() -> Self {
        Self(csv::Writer::from_writer(Vec::new()))
    }

    fn row(&mut self, cells: &mut dyn Iterator<Item = String>) -> csv::Result<()> {
        for text in cells {
            self.0.write_field(cell(&text).as_bytes())?;
        }
        self.0.write_record(None::<&[u8]>)
    }

    fn finish(self) -> csv::Result<Vec<u8>> {
        self.0.into_inner().map_err(|error| error.into_error().into())
    }
}

/// One section is a table with its columns. Several become one list of names and values.
pub fn sections(name: &str, sections: &[Section], bytes: &[u8]) -> csv::Result<Vec<u8>> {
    let mut table = Table::new();
    let shown = |scalar, offset| {
        Value::read(scalar, bytes, offset).map(|value| value.to_string()).unwrap_or_default()
    };
    if let [section] = sections {
        let axes = (0..section.axes.len()).map(|axis| {
            if section.axes.len() == 1 { "index".into() } else { format!("index{axis}") }
        });
        let columns = section.columns.iter().map(|column| super::heading(column).to_owned());
        table.row(&mut axes.chain(columns))?;
        for row in 0..section.rows() {
            let values = section
                .columns
                .iter()
                .map(|column| shown(column.scalar, section.row_offset(row) + column.offset));
            table.row(&mut section.indices(row).iter().map(usize::to_string).chain(values))?;
        }
        return table.finish();
    }
    table.row(&mut ["name", "offset", "value"].map(String::from).into_iter())?;
    for section in sections {
        for (row, column) in (0..section.rows())
            .flat_map(|row| section.columns.iter().map(move |column| (row, column)))
        {
            let offset = section.row_offset(row) + column.offset;
            let path = format!("{name}{}{}", section.row_path(row), column.path);
            table.row(&mut [path, offset.to_string(), shown(column.scalar, offset)].into_iter())?;
        }
    }
    table.finish()
}

pub fn texels(texture: &TextureLayout, bytes: &[u8]) -> csv::Result<Vec<u8>> {
    let mut table = Table::new();
    let names = ["mip", "layer", "y", "x", "r", "g", "b", "a"].map(String::from);
    table.row(&mut names.into_iter().take(4 + texture.format.channels() as usize))?;
    for mip in 0..texture.mips {
        let [width, height, _] = texture.extent(mip);
        for (n, texel) in (0..).zip(
            bytes[texture.mip_range(mip)]
                .chunks_exact((texture.texel_bytes * texture.samples) as usize),
        ) {
            let place = [mip, n / width / height, n / width % height, n % width]
                .map(|index| index.to_string());
            table.row(
                &mut place
                    .into_iter()
                    .chain(channels(texture, texel).map(|value| value.to_string())),
            )?;
        }
    }
    table.finish()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        let cells = ["=1+1", "-inf", "@name", "+cmd", "-1.5e-9", "pos.x"].map(super::cell);
        assert_eq!(cells, ["'=1+1", "'-inf", "'@name", "'+cmd", "-1.5e-9", "pos.x"]);
    }
}
