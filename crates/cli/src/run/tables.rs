//! Prints memories as tables in their declared types.

use crate::arguments::Run;
use shaderlens_core::run::{EngineError, Session};
use shaderlens_model::results::{Layout, Memory, TextureLayout};
use shaderlens_model::values::{Section, Value};

pub async fn shown(session: &mut Session, arguments: &Run) -> Result<String, EngineError> {
    let style = Style {
        hex: arguments.hex,
        rows: if arguments.rows == 0 { usize::MAX } else { arguments.rows },
    };
    let mut text = String::new();
    for id in session.summary().shown_memories() {
        let memory = session.summary().memories[id].clone();
        text += &format!("{}: {} ({})\n", memory.name, memory.type_name, extent(&memory));
        let mut rows = Vec::new();
        if let Layout::Texture(texture) = &memory.layout {
            let length =
                style.rows.saturating_mul((texture.texel_bytes * texture.samples) as usize);
            style.texels(
                texture,
                &session.read(id, 0..length.min(texture.mip_range(0).end)).await?,
                &mut rows,
            );
        }
        for section in memory.sections(None).iter().filter(|section| section.rows() > 0) {
            let last = section.rows().min(style.rows) - 1;
            let bytes = session
                .read(id, section.offset..section.row_offset(last) + section.row_size())
                .await?;
            style.section(section, &bytes, &mut rows);
        }
        text += &aligned(&rows);
    }
    Ok(text)
}

fn extent(memory: &Memory) -> String {
    let product =
        |lengths: &[u32]| lengths.iter().map(u32::to_string).collect::<Vec<_>>().join(" × ");
    match &memory.layout {
        Layout::Buffer { .. } => format!("{} bytes", memory.size),
        Layout::Tensor { shape, .. } => product(shape),
        Layout::Texture(texture) => {
            format!(
                "{}, {}",
                product(&texture.extent(0)[..2 + usize::from(texture.layers > 1)]),
                texture.format.name()
            )
        }
    }
}

struct Style {
    hex: bool,
    rows: usize,
}

impl Style {
    fn value(&self, value: Value) -> String {
        if self.hex { value.hex() } else { value.to_string() }
    }

    fn cut(&self, total: usize, rows: &mut Vec<Vec<String>>) {
        if total > self.rows {
            rows.push(vec![format!("… {} more", total - self.rows)]);
        }
    }

    /// `bytes` start at the section's first row.
    fn section(&self, section: &Section, bytes: &[u8], rows: &mut Vec<Vec<String>>) {
        if !section.axes.is_empty() && section.columns.iter().any(|column| !column.path.is_empty())
        {
            let names =
                section.columns.iter().map(|column| column.path.trim_start_matches('.').to_owned());
            rows.push([String::new()].into_iter().chain(names).collect());
        }
        for row in 0..section.rows().min(self.rows) {
            let start = section.row_offset(row) - section.offset;
            let values = section
                .columns
                .iter()
                .filter_map(|column| Value::read(column.scalar, bytes, start + column.offset));
            rows.push(
                [section.row_path(row)]
                    .into_iter()
                    .chain(values.map(|value| self.value(value)))
                    .collect(),
            );
        }
        self.cut(section.rows(), rows);
    }

    fn texels(&self, texture: &TextureLayout, bytes: &[u8], rows: &mut Vec<Vec<String>>) {
        let (format, channels) = (texture.format, texture.format.channels() as usize);
        rows.push(
            ["", "r", "g", "b", "a"][..=channels].iter().map(|name| name.to_string()).collect(),
        );
        for (n, texel) in
            (0..).zip(bytes.chunks_exact((texture.texel_bytes * texture.samples) as usize))
        {
            let layer = if texture.layers > 1 {
                format!("[{}]", n / texture.width / texture.height)
            } else {
                String::new()
            };
            let place =
                format!("{layer}[{}][{}]", n / texture.width % texture.height, n % texture.width);
            let values = format
                .decode(texel)
                .map(|bits| self.value(Value { scalar: format.scalar(), bits }));
            rows.push([place].into_iter().chain(values.into_iter().take(channels)).collect());
        }
        self.cut(texture.extent(0).iter().map(|&length| length as usize).product(), rows);
    }
}

/// Names to the left, and values to the right. A row of one cell takes no part.
fn aligned(rows: &[Vec<String>]) -> String {
    let mut widths = Vec::new();
    for row in rows.iter().filter(|row| row.len() > 1) {
        widths.resize(widths.len().max(row.len()), 0);
        widths
            .iter_mut()
            .zip(row)
            .for_each(|(width, cell)| *width = cell.chars().count().clamp(*width, 200));
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate();
        let cells = cells.map(|(n, (cell, width))| {
            if n == 0 { format!("  {cell:width$}") } else { format!("  {cell:>width$}") }
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
