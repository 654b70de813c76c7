//! A type as a table of fields and as rows of 16 bytes.

use super::{as_stored, is_by_outer};
use shaderlens_model::Type;
use shaderlens_model::types::Shape;

/// Past this many fields or runs of bytes, the rest of a type is left out.
const LIMIT: usize = 512;
const ROW: u64 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    /// The members at every depth. Those of an array's elements appear once, for the first.
    pub fields: Vec<Field>,
    pub rows: Vec<Row>,
    /// Whether there was too much to show.
    pub cut_short: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub type_name: String,
    pub depth: u32,
    pub offset: u64,
    /// `None` when it is set at run time.
    pub size: Option<u32>,
    pub align: u32,
    pub stride: Option<u32>,
    /// Unused bytes before the next member, or the end of the struct.
    pub padding_after: u32,
    /// Unused bytes between the vectors of a matrix or the elements of an array, or in each element
    /// when their number is set at run time. Those inside a struct are on its members.
    pub padding_inside: u32,
}

impl Field {
    /// Its padding in words, for a table. Empty when it has none.
    pub fn padding(&self) -> String {
        let inside = if self.size.is_some() { "inside" } else { "per element" };
        match (self.padding_inside, self.padding_after) {
            (0, 0) => String::new(),
            (0, after) => after.to_string(),
            (bytes, 0) => format!("{bytes} {inside}"),
            (bytes, after) => format!("{bytes} {inside}, {after} after"),
        }
    }
}

fn padding_inside(ty: &Type) -> u32 {
    let Shape::Array { element, length, stride } = as_stored(ty).shape else { return 0 };
    let filled = element.size.saturating_sub(padding_inside(&element));
    match length {
        Some(length) => ty.size.saturating_sub(filled.saturating_mul(length)),
        None => stride.saturating_sub(filled),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub offset: u64,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// How many of the row's 16 columns it takes. Cells follow one another.
    pub width: u32,
    pub label: String,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Scalars of `scalar_size` bytes that belong to `Diagram::fields[field]`.
    Data {
        field: usize,
        scalar_size: u32,
    },
    Padding,
    /// The later elements of an array.
    More,
}

struct Run {
    bytes: std::ops::Range<u64>,
    label: String,
    content: Content,
}

impl Diagram {
    pub fn new(name: &str, ty: &Type) -> Self {
        let mut builder = Builder::default();
        let is_struct = matches!(ty.shape, Shape::Struct(_));
        if !is_struct {
            builder.field(name, ty, 0, 0, 0);
        }
        let place = Place { offset: 0, depth: u32::from(!is_struct), field: 0 };
        builder.walk(ty, if is_struct { "" } else { name }, place);
        let Builder { mut diagram, runs, .. } = builder;
        let mut end = 0;
        for run in runs {
            diagram.add(&Run {
                bytes: end..run.bytes.start,
                label: String::new(),
                content: Content::Padding,
            });
            diagram.add(&run);
            end = run.bytes.end;
        }
        if !diagram.cut_short {
            diagram.add(&Run {
                bytes: end..ty.size.into(),
                label: String::new(),
                content: Content::Padding,
            });
        }
        diagram
    }

    /// Of the whole rows in a long run, only the first is drawn.
    fn add(&mut self, run: &Run) {
        let (mut at, mut labelled) = (run.bytes.start, false);
        while at < run.bytes.end {
            let width = (ROW - at % ROW).min(run.bytes.end - at);
            if self.rows.last().is_none_or(|row| row.offset != at - at % ROW) {
                self.rows.push(Row { offset: at - at % ROW, cells: Vec::new() });
            }
            let rest = run.bytes.end - at;
            let skips =
                width == ROW && rest >= 2 * ROW && !matches!(run.content, Content::Data { .. });
            let label = match run.content {
                Content::Padding => (if skips { rest - rest % ROW } else { width }).to_string(),
                Content::More if labelled || width < ROW && rest >= width + ROW => "…".into(),
                _ => run.label.clone(),
            };
            labelled |= label == run.label;
            if let Some(row) = self.rows.last_mut() {
                row.cells.push(Cell { width: width as u32, label, content: run.content });
            }
            at += if skips { rest - rest % ROW } else { width };
        }
    }
}

#[derive(Default)]
struct Builder {
    diagram: Diagram,
    runs: Vec<Run>,
}

#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    depth: u32,
    /// The latest field. Members are numbered on from it, so every element finds the same ones.
    field: usize,
}

impl Builder {
    fn field(&mut self, name: &str, ty: &Type, offset: u64, depth: u32, padding_after: u32) {
        let stride = match as_stored(ty).shape {
            Shape::Array { stride, .. } => Some(stride),
            _ => None,
        };
        let size = ty.runtime_array().is_none().then_some(ty.size);
        let (name, type_name, align) = (name.into(), ty.name.clone(), ty.align);
        let padding_inside = padding_inside(ty);
        let field = Field {
            name,
            type_name,
            depth,
            offset,
            size,
            align,
            stride,
            padding_after,
            padding_inside,
        };
        self.diagram.fields.push(field);
    }

    /// Returns the number of the next field.
    fn walk(&mut self, ty: &Type, path: &str, place: Place) -> usize {
        let mut next = if path.is_empty() { 0 } else { place.field + 1 };
        if self.runs.len().max(self.diagram.fields.len()) >= LIMIT {
            self.diagram.cut_short = true;
            return next;
        }
        match &ty.shape {
            Shape::Scalar(scalar) | Shape::Vector { scalar, .. } => {
                let length = if let Shape::Vector { length, .. } = ty.shape { length } else { 1 };
                self.runs.push(Run {
                    bytes: place.offset..place.offset + u64::from(length * scalar.size()),
                    label: path.into(),
                    content: Content::Data { field: place.field, scalar_size: scalar.size() },
                });
            }
            &Shape::Matrix { inner, outer_stride, inner_stride, .. } => {
                let rows = if is_by_outer(inner, outer_stride, inner_stride) { "" } else { "[:]" };
                self.walk(&as_stored(ty), &format!("{path}{rows}"), place);
            }
            &Shape::Array { ref element, length, stride } => {
                let wanted = (32 / stride.max(1)).clamp(2, 8);
                let shown = length
                    .map_or(wanted, |length| if length <= 4 { length } else { length.min(wanted) });
                let at = |index: u32| place.offset + u64::from(index) * u64::from(stride);
                for index in 0..shown {
                    next = self.walk(
                        element,
                        &format!("{path}[{index}]"),
                        Place { offset: at(index), ..place },
                    );
                }
                let (end, label) = match length {
                    Some(length) => {
                        (place.offset + u64::from(ty.size), format!("… {} more", length - shown))
                    }
                    None => ((at(shown) + 1).next_multiple_of(ROW), "… and so on".into()),
                };
                if length != Some(shown) && !self.diagram.cut_short {
                    self.runs.push(Run { bytes: at(shown)..end, label, content: Content::More });
                }
            }
            Shape::Struct(members) => {
                // An explicit offset may put a member before one that was declared earlier.
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|member| member.offset);
                for (index, member) in members.iter().enumerate() {
                    if self.diagram.cut_short {
                        break;
                    }
                    let offset = place.offset + u64::from(member.offset);
                    if next == self.diagram.fields.len() {
                        let following = members.get(index + 1).map_or(ty.size, |it| it.offset);
                        let open = member.ty.runtime_array().is_some();
                        let unused =
                            following.saturating_sub(member.offset).saturating_sub(member.ty.size);
                        self.field(
                            &member.name,
                            &member.ty,
                            offset,
                            place.depth,
                            if open { 0 } else { unused },
                        );
                    }
                    let dot = if path.is_empty() { "" } else { "." };
                    let inner = Place { offset, depth: place.depth + 1, field: next };
                    next = self.walk(&member.ty, &format!("{path}{dot}{}", member.name), inner);
                }
            }
        }
        next
    }
}
