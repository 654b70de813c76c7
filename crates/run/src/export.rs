//! Writes a memory as CSV, JSON or raw bytes.

use crate::{EngineError, Session};
use shaderlens_model::messages::run::ExportFormat;
use shaderlens_model::results::{Layout, Memory, MemoryId, TextureLayout};
use shaderlens_model::types::Shape;
use shaderlens_model::values::{Section, Value};
use shaderlens_model::{Scalar, Type};
use std::borrow::Cow;
use std::fmt::Write;

/// The most values that CSV or JSON is made of. Raw bytes have no such limit.
pub const EXPORTED_VALUES: usize = 1 << 24;

impl Session {
    pub async fn export(
        &mut self,
        memory: MemoryId,
        format: ExportFormat,
        view_as: Option<Scalar>,
    ) -> Result<Vec<u8>, EngineError> {
        let described = self.memory(memory)?;
        let sections = described.sections(view_as);
        let texture = if let (Layout::Texture(texture), None) = (&described.layout, view_as) {
            Some(texture)
        } else {
            None
        };
        let values = match texture {
            Some(texture) => {
                described.size / texture.texel_bytes as usize * texture.format.channels() as usize
            }
            None => sections.iter().map(|section| section.rows() * section.columns.len()).sum(),
        };
        if format != ExportFormat::Raw && values > EXPORTED_VALUES {
            let name = &described.name;
            return Err(EngineError::new(format!(
                "`{name}` is past the limit of {EXPORTED_VALUES} values for text; export its raw bytes"
            )));
        }
        let bytes = self.read(memory, 0..described.size).await?;
        let written = match (format, texture) {
            (ExportFormat::Raw, _) => Ok(bytes),
            (ExportFormat::Json, _) => Ok(json(&described, view_as, &bytes).into_bytes()),
            (ExportFormat::Csv, Some(texture)) => texels_as_csv(texture, &bytes),
            (ExportFormat::Csv, None) => sections_as_csv(&described.name, &sections, &bytes),
        };
        written.map_err(|error| EngineError::new(error.to_string()))
    }
}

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
fn sections_as_csv(name: &str, sections: &[Section], bytes: &[u8]) -> csv::Result<Vec<u8>> {
    let mut table = Table::new();
    let shown = |scalar, offset| {
        Value::read(scalar, bytes, offset).map(|value| value.to_string()).unwrap_or_default()
    };
    if let [section] = sections {
        let axes = (0..section.axes.len()).map(|axis| {
            if section.axes.len() == 1 { "index".into() } else { format!("index{axis}") }
        });
        let columns = section.columns.iter().map(|column| {
            if column.path.is_empty() { "value" } else { column.path.trim_start_matches('.') }
                .to_owned()
        });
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

fn channels(texture: &TextureLayout, texel: &[u8]) -> impl Iterator<Item = Value> + use<> {
    let scalar = texture.format.scalar();
    texture
        .format
        .decode(texel)
        .into_iter()
        .take(texture.format.channels() as usize)
        .map(move |bits| Value { scalar, bits })
}

fn texels_as_csv(texture: &TextureLayout, bytes: &[u8]) -> csv::Result<Vec<u8>> {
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

/// Structs are objects and all else is arrays. A texture is the rows of its largest level.
fn json(memory: &Memory, view_as: Option<Scalar>, bytes: &[u8]) -> String {
    let mut json = Json { text: String::new(), bytes };
    match (&memory.layout, view_as) {
        (_, Some(scalar)) => json.packed(
            &[memory.size as u32 / scalar.size()],
            0,
            scalar.size() as usize,
            &|json, at| json.scalar(scalar, at),
        ),
        (Layout::Buffer { ty, .. }, _) => json.typed(ty, 0),
        (&Layout::Tensor { element, ref shape }, _) => {
            json.packed(shape, 0, element.size() as usize, &|json, at| json.scalar(element, at))
        }
        (Layout::Texture(texture), _) => {
            let shape = [texture.layers, texture.height, texture.width];
            json.packed(
                &shape[usize::from(texture.layers == 1)..],
                0,
                (texture.texel_bytes * texture.samples) as usize,
                &|json, at| {
                    let values: Vec<_> = channels(texture, &bytes[at..]).collect();
                    json.list(values.len() as u32, &|json, n| json.value(Some(values[n])));
                },
            );
        }
    }
    json.text
}

/// Written by hand, as numbers keep the shortest digits of their own type and every 64-bit integer.
struct Json<'a> {
    text: String,
    bytes: &'a [u8],
}

impl Json<'_> {
    fn value(&mut self, value: Option<Value>) {
        // Writing to a string cannot fail.
        _ = match value {
            Some(value) if value.to_f64().is_finite() => write!(self.text, "{value}"),
            Some(value) => write!(self.text, "\"{value}\""),
            None => write!(self.text, "null"),
        };
    }

    fn scalar(&mut self, scalar: Scalar, offset: usize) {
        self.value(Value::read(scalar, self.bytes, offset));
    }

    fn list(&mut self, length: u32, item: &dyn Fn(&mut Self, usize)) {
        self.text.push('[');
        for n in 0..length as usize {
            self.text.push_str(if n == 0 { "" } else { "," });
            item(self, n);
        }
        self.text.push(']');
    }

    fn packed(
        &mut self,
        shape: &[u32],
        offset: usize,
        size: usize,
        item: &dyn Fn(&mut Self, usize),
    ) {
        let Some((&length, inner)) = shape.split_first() else { return item(self, offset) };
        let stride = size * inner.iter().product::<u32>() as usize;
        self.list(length, &|json, n| json.packed(inner, offset + n * stride, size, item));
    }

    fn typed(&mut self, ty: &Type, offset: usize) {
        match ty.shape {
            Shape::Scalar(scalar) => self.scalar(scalar, offset),
            Shape::Vector { scalar, length } => self
                .list(length, &|json, n| json.scalar(scalar, offset + n * scalar.size() as usize)),
            Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
                self.list(outer, &|json, i| {
                    json.list(inner, &|json, j| {
                        json.scalar(
                            scalar,
                            offset + i * outer_stride as usize + j * inner_stride as usize,
                        )
                    });
                })
            }
            Shape::Array { ref element, length, stride } => {
                self.list(length.unwrap_or(0), &|json, n| {
                    json.typed(element, offset + n * stride as usize)
                });
            }
            Shape::Struct(ref members) => {
                self.text.push('{');
                for (n, member) in members.iter().enumerate() {
                    self.text += &format!(
                        "{}{}:",
                        if n == 0 { "" } else { "," },
                        serde_json::Value::from(member.name.as_str())
                    );
                    self.typed(&member.ty, offset + member.offset as usize);
                }
                self.text.push('}');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        let cells = ["=1+1", "-inf", "@name", "+cmd", "-1.5e-9", "pos.x"].map(super::cell);
        assert_eq!(cells, ["'=1+1", "'-inf", "'@name", "'+cmd", "-1.5e-9", "pos.x"]);
    }
}
