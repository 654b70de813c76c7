//! Members, swizzles and subscripts.

use super::Checker;
use super::body::{any_error, sequence};
use super::meaning::{Meaning, Overloads, Role};
use super::scope::{Entity, Want};
use super::suggest;
use super::types::Shape;
use crate::slang::tuples;
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{self, Ident};
use shaderlens_tree::{BufferKind, Expr, ExprKind, Length, Literal, Op, Type, TypeId};

impl Checker {
    pub(crate) fn member(
        &mut self,
        base: Meaning,
        name: &Ident,
        role: Role,
        span: Span,
    ) -> Meaning {
        self.observe(super::Event::Member(&base, name));
        let found = match base {
            _ if base.is_error() => return Meaning::error(),
            Meaning::Value(value) => {
                return match self.value_member(value, name, role) {
                    Meaning::Value(value) => Meaning::Value(Expr { span, ..value }),
                    other => other,
                };
            }
            Meaning::Type(ty) => match self.find_member(ty, &name.name, Want::Anything) {
                None => return Meaning::Value(self.report_no_member(ty, name)),
                found => {
                    self.check_visible(ty, name);
                    found
                }
            },
            Meaning::Namespace(scope) => {
                let found = self.find_in(scope, &name.name, Want::Anything);
                if found.is_none() {
                    let hint =
                        suggest(&name.name, self.scopes[scope].names.keys().map(|name| &**name));
                    self.error(format!("this namespace has no `{}`{hint}", name.name), name.span);
                }
                found
            }
            other => {
                let found = self.describe(&other);
                return Meaning::Value(
                    self.error(format!("{found} has no member `{}`", name.name), name.span),
                );
            }
        };
        found.map_or(Meaning::error(), |entity| {
            self.refer(entity, &Ident { name: name.name.clone(), span }, None)
        })
    }

    /// The data behind a block or constant buffer, which stands in for it.
    pub(super) fn seen_through(&self, ty: TypeId) -> Option<TypeId> {
        use BufferKind::{Block, Constant, ParameterBlock, PushConstant};
        match self.program.types[ty] {
            Type::Buffer(buffer)
                if matches!(buffer.kind, Constant | ParameterBlock | Block | PushConstant) =>
            {
                Some(buffer.contents)
            }
            _ => None,
        }
    }

    pub(crate) fn see_through(&self, value: Expr) -> Expr {
        match self.seen_through(value.ty) {
            Some(contents) => value.contents(contents),
            None => value,
        }
    }

    fn value_member(&mut self, value: Expr, name: &Ident, role: Role) -> Meaning {
        let value = self.see_through(value);
        let value = self.settled(value);
        let ty = value.ty;
        if role != Role::Callee {
            if let Some(swizzle) = self.swizzle(&value, &name.name) {
                return Meaning::Value(Expr::new((swizzle.1)(value.into()), swizzle.0, name.span));
            }
            if let Some(indices) = tuples::tuple_swizzle(self, ty, &name.name) {
                return Meaning::Value(tuples::pick_from_tuple(self, value, &indices, name.span));
            }
        }
        self.check_visible(ty, name);
        match self.find_member(ty, &name.name, Want::Anything) {
            Some(Entity::Callables(found)) => {
                let built_in = !self.structs.is_declared(ty);
                return Meaning::Overloads(Overloads {
                    built_in,
                    ..Overloads::new(name.clone(), found, Some(value))
                });
            }
            Some(entity) => return self.refer(entity, name, Some(value)),
            None => {}
        }
        // A dialect's blocks have members but no scope.
        let members =
            if self.structs.is_declared(ty) { &[] } else { self.program.types.members(ty) };
        if let Some(index) = members.iter().position(|member| *member.name == *name.name) {
            return Meaning::Value(value.member(index as u32, members[index].ty));
        }
        if role == Role::Callee {
            return Meaning::Overloads(Overloads {
                built_in: true,
                ..Overloads::new(name.clone(), Vec::new(), Some(value))
            });
        }
        let is_length = self.rules().length_member == Some(&name.name);
        let length = if is_length { self.length_of(&value, name.span) } else { None };
        Meaning::Value(length.unwrap_or_else(|| self.report_no_member(ty, name)))
    }

    pub(super) fn report_no_member(&mut self, ty: TypeId, name: &Ident) -> Expr {
        let (word, type_name) = (&*name.name, self.type_name(ty));
        let is_swizzle =
            word.len() <= 8 && word.chars().all(|letter| "xyzwrgbastpq".contains(letter));
        if self
            .numeric(ty)
            .is_some_and(|(_, shape)| is_swizzle || word.starts_with('_') && shape != Shape::Scalar)
        {
            return self.error(format!("`.{word}` is not a swizzle of `{type_name}`"), name.span);
        }
        let scope = self.structs.get(ty).map(|info| &self.scopes[info.scope]);
        let declared = scope.into_iter().flat_map(|scope| scope.names.keys().map(|name| &**name));
        let hint = suggest(
            word,
            declared.chain(self.program.types.members(ty).iter().map(|member| &*member.name)),
        );
        self.error(format!("`{type_name}` has no member `{word}`{hint}"), name.span)
    }

    fn swizzle(&mut self, value: &Expr, name: &str) -> Option<(TypeId, Selection)> {
        let (scalar, shape) = self.numeric(value.ty)?;
        let (count, selection): (usize, Selection) = if let Shape::Matrix(outer, inner) = shape {
            let picks = matrix_swizzle(name).filter(|_| self.rules().swizzles_matrices)?;
            picks.iter().all(|&(row, column)| row < outer && column < inner).then_some(())?;
            (picks.len(), Box::new(|base| ExprKind::MatrixSwizzle(base, picks)))
        } else {
            let sets = self.rules().swizzle_sets;
            let pick = |set: &&str| {
                name.chars().map(|letter| set.find(letter).map(|at| at as u8)).collect()
            };
            let picks: Vec<u8> = sets.iter().find_map(pick)?;
            picks.iter().all(|&pick| pick < shape.components()).then_some(())?;
            (picks.len(), Box::new(|base| ExprKind::Swizzle(base, picks)))
        };
        (1..=4)
            .contains(&count)
            .then(|| (self.program.types.scalar_or_vector(scalar, count as u8), selection))
    }

    /// The number of elements, as an `int`.
    pub(super) fn length_of(&mut self, value: &Expr, span: Span) -> Option<Expr> {
        let fixed = match self.program.types[value.ty] {
            Type::Vector(_, length) | Type::Matrix { outer: length, .. } => length.into(),
            Type::Array(_, Length::Fixed(length)) => length,
            Type::Array(_, Length::Override(id)) => {
                return Some(
                    Expr::new(ExprKind::Global(id), self.program[id].ty, span).convert(TypeId::I32),
                );
            }
            Type::Array(..) => {
                return Some(Expr::op(Op::ArrayLength, vec![value.clone()], TypeId::I32, span));
            }
            _ => {
                return self
                    .elements_of(value.clone())
                    .ok()
                    .and_then(|list| self.length_of(&list, span));
            }
        };
        let before = value.has_effects().then(|| self.effect(value.clone()));
        Some(sequence(before.into_iter().collect(), Expr::int(fixed as i32, span)))
    }

    /// The array in a structured or typed buffer.
    fn elements_of(&self, value: Expr) -> Result<Expr, Expr> {
        match self.program.types[value.ty] {
            Type::Buffer(buffer)
                if matches!(buffer.kind, BufferKind::Structured | BufferKind::Typed)
                    && self.rules().resources_are_values =>
            {
                Ok(value.contents(buffer.contents))
            }
            _ => Err(value),
        }
    }

    pub(super) fn index(
        &mut self,
        base: &ast::Expr,
        indices: &[ast::Expr],
        role: Role,
        span: Span,
    ) -> Meaning {
        let role = if role == Role::Type { role } else { Role::Value };
        let value = match (self.meaning_as(base, role), indices) {
            (Meaning::Type(element), [] | [_]) if element != TypeId::ERROR => {
                // In `T[2][3]`, the later length is that of the inner arrays.
                let is_nested = matches!(base.kind, ast::ExprKind::Index { .. });
                return Meaning::Type(self.innermost_array(
                    element,
                    is_nested.then_some(base),
                    indices.first(),
                ));
            }
            (meaning, _) => self.as_value(meaning, base.span),
        };
        let indices = self.arguments(indices);
        if value.ty == TypeId::ERROR || any_error(&indices) {
            return Meaning::error();
        }
        Meaning::Value(Expr { span, ..self.subscript(value, indices, span) })
    }

    fn innermost_array(
        &mut self,
        ty: TypeId,
        written: Option<&ast::Expr>,
        size: Option<&ast::Expr>,
    ) -> TypeId {
        match (written.map(|written| &written.kind), self.program.types[ty]) {
            (Some(ast::ExprKind::Index { base, .. }), Type::Array(element, length)) => {
                let inner = self.innermost_array(element, Some(base), size);
                self.array_of(inner, length, base.span)
            }
            _ => self.array_type(ty, size),
        }
    }

    pub(crate) fn subscript(&mut self, value: Expr, indices: Vec<Expr>, span: Span) -> Expr {
        let value = self.see_through(value);
        let is_integer = |index: &Expr| self.program.types.components(index.ty) == Some(1);
        let is_plain = matches!(&indices[..], [index] if is_integer(index))
            && !self.structs.is_declared(value.ty);
        let name = self.rules().subscript;
        let value = match if is_plain { Err(value) } else { self.methods(value, name, span) } {
            Ok(overloads) => return self.call_overloads(overloads, indices, span),
            Err(value) => self.elements_of(value).unwrap_or_else(|value| value),
        };
        let Ok([index]) = <[Expr; 1]>::try_from(indices) else {
            return self.error("this subscript takes one index", span);
        };
        let Some(element) = self.program.types.element(value.ty) else {
            let is_resource = self.program.types.is_resource(value.ty);
            let texel =
                if is_resource { self.dialect().index(self, &value, &index, span) } else { None };
            return texel.unwrap_or_else(|| {
                self.error(format!("a `{}` cannot be indexed", self.type_name(value.ty)), span)
            });
        };
        let index = self.integer_index(index);
        if index.ty == TypeId::ERROR {
            return index;
        }
        let length = match self.program.types[value.ty] {
            Type::Vector(_, length) | Type::Matrix { outer: length, .. } => Some(i64::from(length)),
            Type::Array(_, Length::Fixed(length)) if length > 0 => Some(length.into()),
            _ => None,
        };
        if let Some(Literal::Int(at)) = self.literal(&index)
            && let Some(length) = length.filter(|length| !(0..*length).contains(&at))
        {
            let message = format!(
                "index {at} is outside `{}`, which has {length} elements",
                self.type_name(value.ty)
            );
            return self.error(message, index.span);
        }
        value.index(index, element)
    }

    fn integer_index(&mut self, index: Expr) -> Expr {
        let scalar = self
            .program
            .types
            .scalar_of(index.ty)
            .filter(|_| self.program.types.components(index.ty) == Some(1));
        match scalar {
            Some(scalar) if scalar.is_integer() => {
                let ty = self.program.types.scalar(scalar);
                self.convert_number(index, ty)
            }
            Some(scalar) if self.rules().loose_scalars => self.convert_number(
                index,
                if scalar == Scalar::Bool { TypeId::U32 } else { TypeId::I32 },
            ),
            _ => self.error(
                format!("an index must be an integer, not `{}`", self.type_name(index.ty)),
                index.span,
            ),
        }
    }
}

type Selection = Box<dyn FnOnce(Box<Expr>) -> ExprKind>;

/// Reads `_m00_m11` and `_11_22`.
fn matrix_swizzle(name: &str) -> Option<Vec<(u8, u8)>> {
    let element = |part: &str| match *part.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    name.strip_prefix('_')?.split('_').map(element).collect()
}
