//! The values that differ between two copies of a memory.

use shaderlens_model::results::{Layout, Memory, TextureLayout};
use shaderlens_model::values::{Section, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueDiff {
    /// Scalars, or texels.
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

/// Compares what lies within both copies, of a texture only its first level. Padding is ignored, and
/// any NaN equals any other. `None` if the same bytes do not mean the same values in both.
pub fn diff_memories(
    (before, old): (&Memory, &[u8]),
    (after, new): (&Memory, &[u8]),
    examples: usize,
) -> Option<ValueDiff> {
    let mut diff = ValueDiff::default();
    if let Layout::Texture(texture) = &after.layout {
        (before.layout == after.layout).then(|| diff.texels(texture, old, new, examples))?;
        return Some(diff);
    }
    // The outermost length may differ.
    let unsized_sections = |memory: &Memory| {
        let mut sections = memory.sections(None);
        sections.iter_mut().filter_map(|it| it.axes.first_mut()).for_each(|axis| axis.length = 0);
        sections
    };
    (unsized_sections(before) == unsized_sections(after)).then_some(())?;
    after.sections(None).iter().for_each(|section| diff.scalars(section, old, new, examples));
    Some(diff)
}

impl ValueDiff {
    fn count(&mut self, same: bool, examples: usize, describe: impl FnOnce() -> [String; 3]) {
        self.compared += 1;
        self.changed += usize::from(!same);
        if !same && self.examples.len() < examples {
            let [path, old, new] = describe();
            self.examples.push(ChangedValue { path, old, new });
        }
    }

    fn scalars(&mut self, section: &Section, old: &[u8], new: &[u8], examples: usize) {
        let rows = (0..section.rows()).map(|row| (row, section.row_offset(row)));
        for (row, offset) in rows.take_while(|&(_, offset)| offset < old.len().min(new.len())) {
            for column in &section.columns {
                let read = |bytes| Value::read(column.scalar, bytes, offset + column.offset);
                let (Some(old), Some(new)) = (read(old), read(new)) else { continue };
                let same = old == new || old.to_f64().is_nan() && new.to_f64().is_nan();
                self.count(same, examples, || {
                    [section.row_path(row) + &column.path, old.to_string(), new.to_string()]
                });
            }
        }
    }

    fn texels(&mut self, texture: &TextureLayout, old: &[u8], new: &[u8], examples: usize) {
        let (format, size) =
            (texture.format, (texture.texel_bytes * texture.samples).max(1) as usize);
        let show = |bytes: &[u8]| {
            let channels =
                format.decode_numbers(bytes).into_iter().take(format.channels() as usize);
            channels
                .map(|it| Value::from_f64(format.scalar(), it).to_string())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let texels = old
            .chunks_exact(size)
            .zip(new.chunks_exact(size))
            .take(texture.mip_range(0).len() / size);
        for (index, (old, new)) in (0u32..).zip(texels) {
            let (x, row) = (index % texture.width, index / texture.width);
            self.count(old == new, examples, || {
                let layer = if texture.layers > 1 {
                    format!(", {}", row / texture.height)
                } else {
                    String::new()
                };
                [format!("({x}, {}{layer})", row % texture.height), show(old), show(new)]
            });
        }
    }
}
