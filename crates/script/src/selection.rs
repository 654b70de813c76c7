//! The scalars of a memory that a line names.

use crate::formula::{Number, Operator, Position};
use shaderlens_model::results::{Layout, Memory, MemoryId, TextureLayout};
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, TexelFormat, Type};
use std::ops::Range;

/// The same element at each index along some axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub memory: MemoryId,
    pub offset: usize,
    /// Outermost first.
    pub axes: Vec<Axis>,
    pub element: Element,
    /// The path from the memory's name, with `[]` for each axis.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub chosen: Range<usize>,
    pub length: usize,
    pub stride: usize,
    /// Whether an index or a range has been given for it.
    pub indexed: bool,
}

impl Axis {
    pub fn new(length: u32, stride: usize) -> Self {
        Self { chosen: 0..length as usize, length: length as usize, stride, indexed: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Typed(Type),
    Texel { format: TexelFormat, samples: u32, channels: Range<usize> },
}

/// One scalar of a selection.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Of the scalar, or of the texel that it is a channel of.
    offset: usize,
    pub scalar: Scalar,
    texel: Option<(TexelFormat, usize, u32)>,
}

impl Slot {
    /// `bytes` start at byte `base` of the memory.
    pub fn read(self, bytes: &[u8], base: usize) -> Option<Value> {
        let offset = self.offset - base;
        let Some((format, channel, _)) = self.texel else {
            return Value::read(self.scalar, bytes, offset);
        };
        let texel = bytes.get(offset..offset + format.size() as usize)?;
        Some(Value { scalar: self.scalar, bits: format.decode(texel)[channel] })
    }

    pub fn write(self, number: Number, bytes: &mut [u8], base: usize) {
        let (offset, value) = (self.offset - base, number.stored_as(self.scalar));
        let Some((format, channel, samples)) = self.texel else {
            return value.write(bytes, offset);
        };
        for texel in bytes[offset..].chunks_exact_mut(format.size() as usize).take(samples as usize)
        {
            let mut channels = format.decode(texel);
            channels[channel] = value.bits;
            format.encode(channels, texel);
        }
    }

    /// What would be read back after writing `number`.
    pub fn rounded(self, number: Number) -> Value {
        let (alone, mut bytes) = (Self { offset: 0, ..self }, [0; 16]);
        alone.write(number, &mut bytes, 0);
        alone.read(&bytes, 0).unwrap_or(number.stored_as(self.scalar))
    }
}

impl Selection {
    pub fn whole(id: MemoryId, memory: &Memory) -> Self {
        let typed = |ty: Type, axes: Vec<Axis>| Self {
            memory: id,
            offset: 0,
            path: "[]".repeat(axes.len()),
            axes,
            element: Element::Typed(ty),
        };
        match &memory.layout {
            Layout::Buffer { ty, .. } => typed(ty.clone(), Vec::new()),
            Layout::Texture(texture) => Self::mip(id, texture, 0),
            Layout::Tensor { element, shape } => {
                let stride =
                    |axis: usize| shape[axis + 1..].iter().product::<u32>() * element.size();
                let axes =
                    (0..shape.len()).map(|axis| Axis::new(shape[axis], stride(axis) as usize));
                typed(Type::scalar("element", *element), axes.collect())
            }
        }
    }

    pub fn mip(id: MemoryId, texture: &TextureLayout, mip: u32) -> Self {
        let [width, height, layers] = texture.extent(mip);
        let texel = (texture.texel_bytes * texture.samples) as usize;
        let row = texel * width as usize;
        let mut axes = vec![
            Axis::new(layers, row * height as usize),
            Axis::new(height, row),
            Axis::new(width, texel),
        ];
        if texture.dimension == shaderlens_model::reflection::Dimension::D1 {
            axes.remove(1);
        }
        if texture.layers == 1 {
            axes.remove(0);
        }
        let channels = 0..texture.format.channels() as usize;
        let element = Element::Texel { format: texture.format, samples: texture.samples, channels };
        Self {
            memory: id,
            offset: texture.mip_range(mip).start,
            path: "[]".repeat(axes.len()),
            axes,
            element,
        }
    }

    /// Turns the element's outermost array, vector or matrix into an axis.
    pub fn open_axis(&mut self) -> bool {
        let Element::Typed(ty) = &self.element else { return false };
        let component = |scalar| Type::scalar("component", scalar);
        let (length, stride, inner) = match ty.shape {
            Shape::Array { ref element, length, stride } => {
                (length.unwrap_or(0), stride, (**element).clone())
            }
            Shape::Vector { scalar, length } => (length, scalar.size(), component(scalar)),
            Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
                (outer, outer_stride, Type::array(component(scalar), Some(inner), inner_stride))
            }
            _ => return false,
        };
        self.axes.push(Axis::new(length, stride as usize));
        self.path += "[]";
        self.element = Element::Typed(inner);
        true
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Element::Typed(ty) = &self.element { Some(&ty.shape) } else { None }
    }

    pub fn open_arrays(&mut self) {
        while matches!(self.shape(), Some(Shape::Array { .. })) && self.open_axis() {}
    }

    /// Steps into a member, or a component of a vector or texel.
    pub fn enter(&mut self, name: &str) -> bool {
        let component = ["xr", "yg", "zb", "wa"]
            .iter()
            .position(|names| name.len() == 1 && names.contains(name));
        match (&mut self.element, component) {
            (Element::Texel { channels, .. }, Some(channel)) if channels.contains(&channel) => {
                *channels = channel..channel + 1
            }
            (Element::Texel { .. }, _) => return false,
            (Element::Typed(ty), _) => {
                let (offset, inner) = match (&ty.shape, component) {
                    (Shape::Struct(members), _) => {
                        match members.iter().find(|member| member.name == name) {
                            Some(member) => (member.offset, member.ty.clone()),
                            None => return false,
                        }
                    }
                    (&Shape::Vector { scalar, length }, Some(n)) if n < length as usize => {
                        (n as u32 * scalar.size(), Type::scalar("component", scalar))
                    }
                    _ => return false,
                };
                self.offset += offset as usize;
                *ty = inner;
            }
        }
        self.path = format!("{}.{name}", self.path);
        true
    }

    /// Steps into a struct that only wraps one member, as a GLSL block often does.
    pub fn unwrap(&mut self) -> bool {
        let Some(Shape::Struct(members)) = self.shape() else { return false };
        let [only] = &members[..] else { return false };
        self.enter(&only.name.clone())
    }

    /// Makes the elements as small as is natural: what `i` counts.
    pub fn finished(mut self) -> Self {
        while self.axes.is_empty() && self.unwrap() {}
        self.open_arrays();
        self
    }

    /// Scalars in one element.
    pub fn width(&self) -> usize {
        match &self.element {
            Element::Typed(ty) => ty.scalar_count() as usize,
            Element::Texel { channels, .. } => channels.len(),
        }
    }

    pub fn elements(&self) -> usize {
        self.axes.iter().map(|axis| axis.chosen.len()).product()
    }

    pub fn scalars(&self) -> usize {
        self.elements() * self.width()
    }

    /// From its first byte to its last.
    pub fn bytes(&self) -> Range<usize> {
        let (mut start, mut end) = (usize::MAX, 0);
        self.each_slot(0, &mut |slot| {
            let size = slot
                .texel
                .map_or(slot.scalar.size(), |(format, _, samples)| format.size() * samples);
            (start, end) = (start.min(slot.offset), end.max(slot.offset + size as usize));
        });
        let reach = |index: fn(&Axis) -> usize| {
            self.offset + self.axes.iter().map(|axis| index(axis) * axis.stride).sum::<usize>()
        };
        if end == 0 || self.elements() == 0 {
            return 0..0;
        }
        reach(|axis| axis.chosen.start) + start..reach(|axis| axis.chosen.end - 1) + end
    }

    /// Whether writing all of it replaces every byte of `bytes()`.
    pub fn is_dense(&self) -> bool {
        let mut size = 0;
        self.each_slot(0, &mut |slot| size += slot.scalar.size() as usize);
        self.shape().is_some() && size * self.elements() == self.bytes().len()
    }

    /// Visits the scalars of the first `elements` elements, in the order of their declaration.
    pub fn each(&self, elements: usize, visit: &mut dyn FnMut(&Position, Slot)) {
        let width = self.width() as u64;
        let mut indices: Vec<usize> = self.axes.iter().map(|axis| axis.chosen.start).collect();
        for _ in 0..elements.min(self.elements()) {
            let (mut offset, mut at) = (self.offset, Position::default());
            for (axis, &index) in self.axes.iter().zip(&indices) {
                offset += index * axis.stride;
                let [flat, _, x, y, _] = at.indices;
                at.indices = [flat * axis.length + index, 0, index, x, y];
            }
            at.ordinal = at.indices[0] as u64 * width;
            self.each_slot(offset, &mut |slot| {
                visit(&at, slot);
                at.indices[1] += 1;
                at.ordinal += 1;
            });
            for (axis, index) in self.axes.iter().zip(&mut indices).rev() {
                *index += 1;
                if *index < axis.chosen.end {
                    break;
                }
                *index = axis.chosen.start;
            }
        }
    }

    fn each_slot(&self, offset: usize, visit: &mut dyn FnMut(Slot)) {
        match &self.element {
            Element::Typed(ty) => each_scalar(ty, offset, visit),
            Element::Texel { format, samples, channels } => channels.clone().for_each(|channel| {
                visit(Slot {
                    offset,
                    scalar: format.scalar(),
                    texel: Some((*format, channel, *samples)),
                });
            }),
        }
    }

    /// The type of the element's `n`-th scalar.
    pub fn scalar(&self, n: usize) -> Option<Scalar> {
        let (mut found, mut seen) = (None, 0);
        self.each_slot(0, &mut |slot| {
            found = found.or((seen == n).then_some(slot.scalar));
            seen += 1;
        });
        found
    }

    /// The scalar at these indices, one for each axis.
    pub fn load(&self, indices: impl Iterator<Item = i128>, bytes: &[u8]) -> Option<Value> {
        let mut offset = self.offset;
        for (axis, index) in self.axes.iter().zip(indices) {
            offset +=
                usize::try_from(index).ok().filter(|&index| index < axis.length)? * axis.stride;
        }
        let mut value = None;
        self.each_slot(offset, &mut |slot| value = slot.read(bytes, 0));
        value
    }

    pub fn sum(&self, bytes: &[u8]) -> Number {
        let mut sum = Number::Integer(0);
        self.each(usize::MAX, &mut |_, slot| {
            sum = slot.read(bytes, 0).map_or(sum, |value| Operator::Add.apply(sum, value.into()));
        });
        sum
    }

    /// The path of the scalar at a position, such as `[3].pos.x`.
    pub fn describe(&self, at: &Position) -> String {
        let (mut path, mut flat) = (self.path.clone(), at.indices[0]);
        for axis in self.axes.iter().rev() {
            if let Some(gap) = path.rfind("[]") {
                path.insert_str(gap + 1, &(flat % axis.length).to_string());
            }
            flat /= axis.length;
        }
        match &self.element {
            _ if self.width() == 1 => path,
            Element::Texel { .. } => path + [".r", ".g", ".b", ".a"][at.indices[1]],
            Element::Typed(ty) if self.width() <= 4096 => path + &ty.leaves()[at.indices[1]].path,
            Element::Typed(_) => format!("{path} (scalar {})", at.indices[1]),
        }
    }
}

fn each_scalar(ty: &Type, offset: usize, visit: &mut dyn FnMut(Slot)) {
    let mut slot =
        |at: u32, scalar| visit(Slot { offset: offset + at as usize, scalar, texel: None });
    match ty.shape {
        Shape::Scalar(scalar) => slot(0, scalar),
        Shape::Vector { scalar, length } => {
            (0..length).for_each(|n| slot(n * scalar.size(), scalar))
        }
        Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride } => {
            (0..outer * inner)
                .for_each(|n| slot(n / inner * outer_stride + n % inner * inner_stride, scalar));
        }
        Shape::Array { ref element, length, stride } => {
            (0..length.unwrap_or(0) as usize)
                .for_each(|n| each_scalar(element, offset + n * stride as usize, visit));
        }
        Shape::Struct(ref members) => {
            members
                .iter()
                .for_each(|member| each_scalar(&member.ty, offset + member.offset as usize, visit));
        }
    }
}
