//! Flattens a type to tables whose rows can be found by arithmetic, however many there are.

use crate::results::{Field, Layout, Memory};
use crate::types::Shape;
use crate::{Scalar, Type};

/// An array whose elements have more scalars than this is split into several sections.
pub const MAX_COLUMNS: usize = 32;

/// One scalar inside a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Such as `.pos.x` or `[1][2]`. Empty when the type is itself a scalar.
    pub path: String,
    pub offset: usize,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub length: usize,
    pub stride: usize,
}

/// A table: the same columns, at each index along the axes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// With `[]` for each axis, such as `.cells[][]`. It follows the memory's name.
    pub path: String,
    /// The type of one row.
    pub type_name: String,
    pub offset: usize,
    /// Outermost first. With none there is one row.
    pub axes: Vec<Axis>,
    /// Their offsets count from the start of the row.
    pub columns: Vec<Leaf>,
}

impl Section {
    /// Tightly packed scalars in this shape.
    pub fn packed(scalar: Scalar, shape: &[usize]) -> Self {
        let stride =
            |axis: usize| scalar.size() as usize * shape[axis + 1..].iter().product::<usize>();
        Self {
            path: "[]".repeat(shape.len()),
            type_name: String::new(),
            offset: 0,
            axes: (0..shape.len()).map(|n| Axis { length: shape[n], stride: stride(n) }).collect(),
            columns: vec![Leaf { path: String::new(), offset: 0, scalar }],
        }
    }

    pub fn rows(&self) -> usize {
        self.axes.iter().map(|axis| axis.length).product()
    }

    /// Grows with `row`.
    #[inline]
    pub fn row_offset(&self, mut row: usize) -> usize {
        let Some((outermost, inner)) = self.axes.split_first() else { return self.offset };
        let mut offset = self.offset;
        for axis in inner.iter().rev() {
            offset += row % axis.length.max(1) * axis.stride;
            row /= axis.length.max(1);
        }
        offset + row * outermost.stride
    }

    /// From the start of a row to the end of its last column.
    pub fn row_size(&self) -> usize {
        self.columns.iter().map(|leaf| leaf.offset + leaf.scalar.size() as usize).max().unwrap_or(0)
    }

    /// The row's index along each axis.
    pub fn indices(&self, mut row: usize) -> Vec<usize> {
        let mut indices = vec![0; self.axes.len()];
        for (index, axis) in indices.iter_mut().zip(&self.axes).rev() {
            *index = row % axis.length.max(1);
            row /= axis.length.max(1);
        }
        indices
    }

    /// Such as `.cells[3][7]`.
    pub fn row_path(&self, row: usize) -> String {
        let indices = self.indices(row);
        indices
            .iter()
            .fold(self.path.clone(), |path, index| path.replacen("[]", &format!("[{index}]"), 1))
    }
}

/// The tables that together hold every scalar of a type once, in the order of declaration.
pub fn sections(ty: &Type) -> Vec<Section> {
    let mut found = Vec::new();
    collect(ty, String::new(), 0, &[], &mut found);
    found
}

fn collect(ty: &Type, path: String, offset: usize, axes: &[Axis], found: &mut Vec<Section>) {
    let fits_a_row = !axes.is_empty() && ty.scalar_count() <= MAX_COLUMNS as u64;
    let along = |length: u32, stride: u32| {
        [axes, &[Axis { length: length as usize, stride: stride as usize }]].concat()
    };
    match &ty.shape {
        Shape::Array { element, length, stride } if !fits_a_row => {
            collect(element, path + "[]", offset, &along(length.unwrap_or(0), *stride), found);
        }
        Shape::Struct(members) if !fits_a_row => {
            for member in members {
                let path = format!("{path}.{}", member.name);
                collect(&member.ty, path, offset + member.offset as usize, axes, found);
            }
        }
        _ => {
            let (type_name, columns) = (ty.name.clone(), ty.leaves());
            if !columns.is_empty() {
                found.push(Section { path, type_name, offset, axes: axes.to_vec(), columns });
            }
        }
    }
}

impl Type {
    /// How many scalars it holds.
    pub fn scalar_count(&self) -> u64 {
        match &self.shape {
            Shape::Scalar(_) => 1,
            Shape::Vector { length, .. } => (*length).into(),
            Shape::Matrix { outer, inner, .. } => (outer * inner).into(),
            Shape::Array { element, length, .. } => {
                element.scalar_count().saturating_mul(length.unwrap_or(0).into())
            }
            Shape::Struct(members) => {
                members.iter().fold(0, |sum, member| sum.saturating_add(member.ty.scalar_count()))
            }
        }
    }

    /// Every scalar, in the order of declaration. For large types use `sections`.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.push_leaves("", 0, &mut leaves);
        leaves
    }

    fn push_leaves(&self, path: &str, offset: usize, leaves: &mut Vec<Leaf>) {
        let mut push = |suffix: &str, at: u32, scalar| {
            leaves.push(Leaf {
                path: format!("{path}{suffix}"),
                offset: offset + at as usize,
                scalar,
            });
        };
        match self.shape {
            Shape::Scalar(scalar) => push("", 0, scalar),
            Shape::Vector { scalar, length } => {
                for n in 0..length {
                    let name = [".x", ".y", ".z", ".w"].get(n as usize).filter(|_| length <= 4);
                    let suffix = name.map_or_else(|| format!("[{n}]"), |name| name.to_string());
                    push(&suffix, n * scalar.size(), scalar);
                }
            }
            Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
                for (i, j) in (0..outer).flat_map(|i| (0..inner).map(move |j| (i, j))) {
                    push(&format!("[{i}][{j}]"), i * outer_stride + j * inner_stride, scalar);
                }
            }
            Shape::Array { ref element, length, stride } => {
                for n in 0..length.unwrap_or(0) as usize {
                    element.push_leaves(
                        &format!("{path}[{n}]"),
                        offset + n * stride as usize,
                        leaves,
                    );
                }
            }
            Shape::Struct(ref members) => {
                for member in members {
                    let path = format!("{path}.{}", member.name);
                    member.ty.push_leaves(&path, offset + member.offset as usize, leaves);
                }
            }
        }
    }
}

impl Memory {
    /// Its tables, or the whole of it as an array of `view_as`. A texture has none of its own.
    pub fn sections(&self, view_as: Option<Scalar>) -> Vec<Section> {
        match (&self.layout, view_as) {
            (_, Some(scalar)) => {
                vec![Section::packed(scalar, &[self.size / scalar.size() as usize])]
            }
            (Layout::Buffer { ty, .. }, None) => sections(ty),
            (Layout::Tensor { element, shape }, None) => {
                let shape: Vec<_> = shape.iter().map(|&length| length as usize).collect();
                vec![Section::packed(*element, &shape)]
            }
            (Layout::Texture(_), None) => Vec::new(),
        }
    }

    /// Where its last value ends. Only padding follows.
    pub fn end_of_values(&self) -> usize {
        let end = |section: &Section| {
            Some(section.row_offset(section.rows().checked_sub(1)?) + section.row_size())
        };
        self.sections(None).iter().filter_map(end).max().unwrap_or(self.size)
    }
}

impl Field {
    /// What a plot or grid shows unless told otherwise: the first columns of the longest section.
    pub fn default_for(sections: &[Section]) -> Option<Self> {
        let (section, longest) =
            sections.iter().enumerate().rev().max_by_key(|(_, section)| section.rows())?;
        let parent =
            |leaf: &Leaf| leaf.path.rfind(['.', '[']).map(|end| leaf.path[..end].to_owned());
        let is_component =
            |leaf: &Leaf| [".x", ".y", ".z", ".w"].iter().any(|name| leaf.path.ends_with(name));
        let first = longest.columns.first()?;
        let siblings = longest
            .columns
            .iter()
            .take_while(|leaf| is_component(leaf) && parent(leaf) == parent(first));
        Some(Self { section, columns: 0..siblings.count().max(1) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_struct_splits_into_its_fields_and_arrays() {
        let float = Type::scalar("f32", Scalar::F32);
        let vector = Type {
            name: "vec3f".into(),
            size: 12,
            align: 16,
            shape: Shape::Vector { scalar: Scalar::F32, length: 3 },
        };
        let member =
            |name: &str, offset, ty| crate::types::Member { name: name.into(), offset, ty };
        let members = vec![
            member("n", 0, float.clone()),
            member("points", 16, Type::array(vector, Some(2), 16)),
            member("cells", 48, Type::array(Type::array(float, Some(100), 4), Some(3), 400)),
        ];
        let found = sections(&Type {
            name: "S".into(),
            size: 1248,
            align: 16,
            shape: Shape::Struct(members),
        });
        let outline: Vec<_> =
            found.iter().map(|s| (s.path.as_str(), s.rows(), s.columns.len())).collect();
        assert_eq!(outline, [(".n", 1, 1), (".points[]", 2, 3), (".cells[][]", 300, 1)]);
        assert_eq!(found[1].row_offset(1) + found[1].columns[2].offset, 40);
        assert_eq!(
            (found[2].row_path(207), found[2].row_offset(207)),
            (".cells[2][7]".into(), 876)
        );
        assert_eq!(Field::default_for(&found[..2]), Some(Field { section: 1, columns: 0..3 }));
    }
}
