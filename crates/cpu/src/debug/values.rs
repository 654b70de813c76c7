//! Typed views of variables and buffers, and their text.

use super::scope::Stored;
use crate::describe::component_name;
use shaderlens_model::debug::Variable;
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, Type};
use std::ops::Range;

/// A value's text stops taking more parts at this length.
const TEXT_LENGTH: usize = 96;

#[derive(Clone, Copy)]
pub enum Scalars<'a> {
    /// Positions count bytes.
    Bytes(&'a [u8]),
    /// Positions count scalars.
    Variable(Stored<'a>),
}

/// A value, or a part of one.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    scalars: Scalars<'a>,
    position: usize,
    part: Part<'a>,
    type_name: &'a str,
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Scalar(Scalar),
    /// `swizzle` replaces the first four indices.
    Vector {
        scalar: Scalar,
        length: u32,
        stride: u32,
        swizzle: [u32; 4],
    },
    Composite(&'a Type),
}

impl<'a> Item<'a> {
    pub fn new(ty: &'a Type, scalars: Scalars<'a>) -> Self {
        Self { scalars, position: 0, part: Part::Composite(ty), type_name: "" }.at(0, ty)
    }

    /// The distance that a part of this many bytes and scalars covers.
    fn distance(&self, bytes: u32, scalars: impl FnOnce() -> u64) -> u32 {
        match self.scalars {
            Scalars::Bytes(_) => bytes,
            Scalars::Variable(_) => scalars() as u32,
        }
    }

    fn at(&self, offset: usize, ty: &'a Type) -> Self {
        let part = match ty.shape {
            Shape::Scalar(scalar) => Part::Scalar(scalar),
            Shape::Vector { scalar, length } => self.vector(scalar, length, scalar.size()),
            _ => Part::Composite(ty),
        };
        Self { type_name: &ty.name, ..self.inner(offset, part) }
    }

    fn vector(&self, scalar: Scalar, length: u32, stride: u32) -> Part<'a> {
        Part::Vector { scalar, length, stride: self.distance(stride, || 1), swizzle: [0, 1, 2, 3] }
    }

    fn inner(&self, offset: usize, part: Part<'a>) -> Self {
        Self { scalars: self.scalars, position: self.position + offset, part, type_name: "" }
    }

    pub fn len(&self) -> u32 {
        match self.part {
            Part::Scalar(_) => 0,
            Part::Vector { length, .. } => length,
            Part::Composite(ty) => match &ty.shape {
                Shape::Matrix { outer, .. } => *outer,
                Shape::Array { length, .. } => length.unwrap_or(0),
                Shape::Struct(members) => members.len() as u32,
                _ => 0,
            },
        }
    }

    /// An element, a component or a member, by its position.
    pub fn child(&self, index: u32) -> Option<Self> {
        let at = |index: u32, stride: u32| index as usize * stride as usize;
        Some(match self.part {
            _ if index >= self.len() => return None,
            Part::Scalar(_) => return None,
            Part::Vector { scalar, stride, swizzle, .. } => self.inner(
                at(swizzle.get(index as usize).copied().unwrap_or(index), stride),
                Part::Scalar(scalar),
            ),
            Part::Composite(ty) => match &ty.shape {
                &Shape::Matrix { scalar, inner, outer_stride, inner_stride, .. } => self.inner(
                    at(index, self.distance(outer_stride, || inner.into())),
                    self.vector(scalar, inner, inner_stride),
                ),
                Shape::Array { element, stride, .. } => {
                    self.at(at(index, self.distance(*stride, || element.scalar_count())), element)
                }
                Shape::Struct(members) => {
                    let (before, member) = (&members[..index as usize], &members[index as usize]);
                    let offset = self.distance(member.offset, || {
                        before.iter().map(|member| member.ty.scalar_count()).sum()
                    });
                    self.at(offset as usize, &member.ty)
                }
                _ => return None,
            },
        })
    }

    fn members(&self) -> Option<&'a [shaderlens_model::types::Member]> {
        match self.part {
            Part::Composite(Type { shape: Shape::Struct(members), .. }) => Some(members),
            _ => None,
        }
    }

    /// A member of a struct, or a swizzle of a vector.
    pub fn member(&self, name: &str) -> Option<Self> {
        let Part::Vector { scalar, length, stride, swizzle: old } = self.part else {
            return self
                .child(self.members()?.iter().position(|member| member.name == name)? as u32);
        };
        let mut swizzle = [0; 4];
        for (at, letter) in name.chars().enumerate() {
            let index = "xyzwrgba"
                .find(letter)
                .map(|index| index % 4)
                .filter(|&index| index < length as usize)?;
            *swizzle.get_mut(at)? = old[index];
        }
        let picked =
            self.inner(0, Part::Vector { scalar, length: name.len() as u32, stride, swizzle });
        if name.len() == 1 { picked.child(0) } else { Some(picked) }
    }

    /// `None` for anything but a scalar, and for one past the end of its buffer.
    pub fn value(&self) -> Option<Value> {
        let Part::Scalar(scalar) = self.part else { return None };
        match self.scalars {
            Scalars::Bytes(bytes) => Value::read(scalar, bytes, self.position),
            Scalars::Variable(stored) => {
                let carried = stored.read(self.position)?.bits;
                Some(Value { scalar, bits: carried & u64::MAX >> (64 - 8 * scalar.size()) })
            }
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    fn write(&self, text: &mut String) {
        let (open, close) = match (self.part, self.members()) {
            (Part::Scalar(_), _) => {
                return *text += &self.value().map_or("?".into(), |value| value.to_string());
            }
            (Part::Vector { .. }, _) => ("(", ")"),
            (_, Some(_)) => ("{ ", " }"),
            _ => ("[", "]"),
        };
        *text += open;
        for index in 0..self.len() {
            *text += if index > 0 { ", " } else { "" };
            if text.len() > TEXT_LENGTH {
                text.push('…');
                break;
            }
            if let Some(members) = self.members() {
                *text += &format!("{}: ", members[index as usize].name);
            }
            self.child(index).inspect(|child| child.write(text));
        }
        *text += close;
    }

    pub fn describe(&self, name: &str, expression: &str) -> Variable {
        Variable {
            name: name.into(),
            expression: expression.into(),
            type_name: self.type_name.into(),
            text: self.text(),
            children: self.len(),
        }
    }

    pub fn describe_children(&self, parent: &str, wanted: Range<u32>) -> Vec<Variable> {
        let describe = |index: u32| {
            let child = self.child(index)?;
            let name = match (self.part, self.members()) {
                (_, Some(members)) => members[index as usize].name.clone(),
                (Part::Vector { length: length @ ..=4, .. }, _) => component_name(index, length),
                _ => {
                    return Some(
                        child.describe(&format!("[{index}]"), &format!("{parent}[{index}]")),
                    );
                }
            };
            Some(child.describe(&name, &format!("{parent}.{name}")))
        };
        wanted.map_while(describe).collect()
    }
}
