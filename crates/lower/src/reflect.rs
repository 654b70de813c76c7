//! Types and entry points as the views and the debugger see them.

use crate::Lowerer;
use naga::{Block, Expression, Function, GlobalVariable, Handle, Statement};
use rustc_hash::FxHashSet;
use shaderlens_interface::{Api, Laid, Parts, buffer_for};
use shaderlens_ir::variables::{Home, SourceVariable};
use shaderlens_model::packing::REGISTER;
use shaderlens_model::reflection::OtherLayout;
use shaderlens_model::types::{self, Shape};
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_tree::{BufferType, Layout, Length, Major, Member, Struct, StructId, Type, TypeId};

impl Lowerer<'_> {
    pub(crate) fn reflect_type(&mut self, laid: &Laid) -> shaderlens_model::Type {
        let whole = self.types.intern(laid.ty);
        let scalar = self.scalar(whole);
        self.operations += 8;
        let shape = match (laid.ty, &laid.parts) {
            _ if self.exhausted() => Shape::Scalar(Scalar::U32),
            (Type::Vector(_, length @ 2..), _) => Shape::Vector { scalar, length: length.into() },
            (Type::Matrix { outer, inner, .. }, Parts::Elements { element, stride }) => {
                let (outer, inner) = (outer.into(), inner.into());
                let (outer_stride, inner_stride) = (*stride, element.stride());
                Shape::Matrix { scalar, outer, inner, outer_stride, inner_stride }
            }
            (Type::Array(_, length), Parts::Elements { element, stride }) => {
                let element = self.reflect_type(element).into();
                Shape::Array { element, length: self.length(length), stride: *stride }
            }
            (_, Parts::Members(placed)) => {
                let mut members = Vec::new();
                for (index, (offset, member)) in placed.iter().enumerate() {
                    if !member.is_empty() {
                        let mut ty = self.reflect_type(member);
                        let declared = &self.types.members(whole)[index];
                        if self.is_wgsl() {
                            ty.align = declared.align.unwrap_or(ty.align);
                        }
                        let name = declared.name.clone();
                        members.push(types::Member { name, offset: *offset, ty });
                    }
                }
                Shape::Struct(members)
            }
            _ => Shape::Scalar(scalar),
        };
        let name = self.type_name(whole);
        shaderlens_model::Type { name, size: laid.size, align: laid.align, shape }
    }

    /// A buffer's type, and what it is for each API whose compiler lays it out otherwise. With
    /// `is_padded`, it fills its last register.
    pub(crate) fn reflect_buffer(
        &mut self,
        buffer: BufferType,
        stated: Option<Major>,
        is_padded: bool,
    ) -> (shaderlens_model::Type, Vec<OtherLayout>) {
        let reflect = |this: &mut Self, laid: &Laid| {
            let ty = this.reflect_type(laid);
            let size = ty.size.next_multiple_of(if is_padded { REGISTER } else { 1 });
            shaderlens_model::Type { size, ..ty }
        };
        let (own, mut others) =
            (self.lay_out(buffer.contents, buffer.layout, buffer.major), Vec::new());
        for (api, name) in [(Api::Direct3D, "Direct3D"), (Api::Vulkan, "Vulkan")] {
            let laid = self
                .layouts
                .of_buffer(self.types, buffer_for(api, self.tree.language, buffer, stated));
            // The target reports what it cannot lay out.
            if self.layouts.check(self.span).is_ok() && !laid.same_bytes(&own) {
                others.push(OtherLayout { api: name.into(), ty: reflect(self, &laid) });
            }
        }
        (reflect(self, &own), others)
    }

    /// Lays out the user's structs that no buffer has, as the language's storage buffers would.
    pub(crate) fn reflect_lone_structs(&mut self) {
        let (layout, major) = match self.tree.language {
            Language::Wgsl => (Layout::Wgsl, Major::Outer),
            Language::Glsl | Language::Slang => (Layout::Std430, Major::Outer),
            Language::Hlsl => (Layout::Scalar, Major::Inner),
        };
        let in_buffers: FxHashSet<_> = self.layouts.types().collect();
        let (reported, operations) = (self.diagnostics.len(), self.operations);
        for (index, declared) in self.tree.types.structs.iter().enumerate() {
            let ty = self.types.intern(Type::Struct(StructId(index as u32)));
            if declared.span.end > declared.span.start && !in_buffers.contains(&ty) {
                let laid = self.lay_out(ty, layout, major);
                let shown = self.reflect_type(&laid);
                // One that could not be in a buffer is no fault of the source's.
                if self.diagnostics.drain(reported..).count() == 0 && !laid.is_empty() {
                    self.reflection.structs.push(shown);
                }
            }
        }
        self.operations = operations;
    }

    /// The type with the scalars that its values really have, and no offsets of the source's.
    fn as_held(&mut self, ty: TypeId) -> TypeId {
        if self.exhausted() || self.types.is_resource(ty) {
            return TypeId::U32;
        }
        match self.types[ty] {
            Type::Array(element, length) => {
                let length = if length == Length::Fixed(0) { Length::Fixed(1) } else { length };
                let element = self.as_held(element);
                self.types.array(element, length)
            }
            Type::Struct(id) => {
                let Struct { name, members, span } = self.types[id].clone();
                let held = |member: Member| Member::new(member.name, self.as_held(member.ty), span);
                let mut members: Vec<_> = members.into_iter().map(held).collect();
                if members.is_empty() {
                    members.push(Member::new("unused", TypeId::U32, span));
                }
                self.types.structure(Struct { name, members, span })
            }
            _ => ty,
        }
    }

    /// `None` for what the user did not write, or what has nothing to show.
    pub(crate) fn source_variable(
        &mut self,
        name: &str,
        ty: TypeId,
        home: Home,
        scope: Span,
    ) -> Option<SourceVariable> {
        // Where the length turns out to differ, the debugger names the type as WGSL would.
        let ty = match self.types[ty] {
            Type::Array(element, Length::Override(_)) if self.is_wgsl() => {
                self.types.array(element, Length::Fixed(1))
            }
            _ => ty,
        };
        let is_resizable = matches!(self.types[ty], Type::Array(_, Length::Override(_)));
        if name.is_empty() || scope.end <= scope.start || self.is_bindable(ty) || is_resizable {
            return None;
        }
        if !self.shown_types.contains_key(&ty) {
            let held = self.as_held(ty);
            let laid = self.lay_out(held, Layout::Scalar, Major::Outer);
            let shown = self.reflect_type(&laid);
            self.shown_types.insert(ty, self.variables.types.len());
            self.variables.types.push(shown);
        }
        let ty = self.shown_types[&ty];
        Some(SourceVariable { name: name.into(), ty, home, scope })
    }

    /// Adds the globals that a function and all that it calls refer to.
    pub(crate) fn collect_globals(&self, function: &Function, reach: &mut Reach) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::GlobalVariable(global) = expression {
                reach.globals.insert(*global);
            }
        }
        self.collect_calls(&function.body, reach);
    }

    fn collect_calls(&self, block: &Block, reach: &mut Reach) {
        for statement in block {
            match statement {
                Statement::Call { function, .. } if reach.functions.insert(*function) => {
                    self.collect_globals(&self.module.functions[*function], reach);
                }
                Statement::Block(inner) => self.collect_calls(inner, reach),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.collect_calls(first, reach);
                    self.collect_calls(second, reach);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter().for_each(|case| self.collect_calls(&case.body, reach));
                }
                _ => {}
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Reach {
    pub globals: FxHashSet<Handle<GlobalVariable>>,
    functions: FxHashSet<Handle<Function>>,
}
