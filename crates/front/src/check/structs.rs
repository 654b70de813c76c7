//! Structs and enums: their definition, and finding their members.

use super::struct_info::{Measure, StructInfo};
use crate::slang::extensions;

use super::Checker;
use super::bit_fields::Packer;
use super::limits::TYPE_SCALARS;
use super::meaning::Meaning;
use super::scope::{Entity, Want, merge};

use rustc_hash::FxHashMap;
use shaderlens_model::{Scalar, Span, limits};
use shaderlens_syntax::ast::{self, DeclKind};
use shaderlens_tree::{Enum, EnumCase, Expr, Literal, Member, Struct, Type, TypeId, Written};
use std::rc::Rc;

/// How much worse a base's overload ranks than any of the type itself.
const BASE_RANK: u32 = 100;

impl Checker {
    pub(crate) fn new_struct(&mut self, name: String, span: Span) -> TypeId {
        let ty = self.program.types.structure(Struct { name, span, ..Struct::default() });
        self.add_info(ty);
        ty
    }

    fn add_info(&mut self, ty: TypeId) {
        let scope = self.scopes.for_members(self.scopes.current, ty);
        self.structs.add(ty, scope);
    }

    pub(crate) fn define_struct(&mut self, ty: TypeId, aggregate: &ast::Aggregate) {
        let members = aggregate.members.as_deref().unwrap_or_default();
        let field = |decl: &ast::Decl| match &decl.kind {
            DeclKind::Variable(field) if !decl.modifiers.has("static") => Some(field.clone()),
            _ => None,
        };
        self.structs.update(ty, |info| info.private = private_names(members));
        let scope = self.structs[ty].scope;
        self.within(scope, |cx| {
            members.iter().filter(|decl| field(decl).is_none()).for_each(|decl| cx.declare(decl));
        });
        for base in &aggregate.bases {
            self.inherit(ty, base);
        }
        // No member is more visible than its struct, so one that is public shows that this is.
        let is_public = members.iter().any(|decl| decl.modifiers.has("public"));
        self.within(scope, |cx| {
            let mut packer = Packer::new(ty);
            for decl in members {
                let Some(field) = field(decl) else { continue };
                let member = cx.member_of(&field, &decl.modifiers);
                if let Some(width) = &field.bits {
                    packer.add(cx, member, &field, width);
                    continue;
                }
                packer = Packer::new(ty);
                cx.warn_of_named_width(&member);
                if field.init.is_some() && !cx.rules().has_constructors {
                    cx.error("a member cannot have an initialiser", field.name.span);
                }
                let index = cx.add_member(ty, member, Some(field.clone()));
                let has = |keyword| decl.modifiers.has(keyword);
                if field.init.is_some() && (has("private") || is_public && !has("public")) {
                    cx.structs.update(ty, |info| info.unlisted.push(index as usize));
                }
                cx.define(&field.name, Entity::Field { owner: ty, index });
            }
        });
        let is_default_constructor = |decl: &ast::Decl| {
            matches!(&decl.kind, DeclKind::Function(function)
                if function.kind == ast::FunctionKind::Constructor
                    && function.params.iter().all(|param| param.default.is_some()))
        };
        let constructs = members.iter().any(is_default_constructor);
        self.structs.update(ty, |info| info.initialises |= constructs);
        self.complete_struct(ty, aggregate.name.span);
        if self.rules().has_interfaces && self.scopes.setting().depth == 0 && !self.in_prelude() {
            self.agenda.check_later(super::agenda::Job::Struct(ty, aggregate.name.span));
        }
    }

    fn inherit(&mut self, ty: TypeId, base: &ast::TypeExpr) {
        match self.type_or_interface(base) {
            Meaning::Interface(interface) => {
                self.structs.update(ty, |info| info.interfaces.push(interface));
            }
            Meaning::Type(TypeId::ERROR) => {}
            Meaning::Type(parent) if !matches!(self.program.types[parent], Type::Struct(_)) => {
                let name = self.type_name(parent);
                self.error(format!("a struct cannot inherit from `{name}`"), base.span);
            }
            Meaning::Type(_) if self.structs[ty].base.is_some() => {
                self.error("a struct can inherit from only one struct", base.span);
            }
            Meaning::Type(parent) => {
                self.add_member(ty, Member::new("base", parent, base.span), None);
                if self.program.types.members(ty)[0].ty == parent {
                    self.structs.update(ty, |info| info.base = Some(parent));
                }
            }
            _ => {}
        }
    }

    pub(crate) fn add_member(
        &mut self,
        ty: TypeId,
        mut member: Member,
        field: Option<Rc<ast::Variable>>,
    ) -> u32 {
        let Type::Struct(id) = self.program.types[ty] else { return 0 };
        match self.measure(member.ty) {
            Some(measure) if measure.depth < limits::NESTING => {}
            Some(_) => {
                let message = format!("types are nested more than {} deep", limits::NESTING);
                member.ty = self.error(message, member.span).ty;
            }
            None => {
                let name = self.type_name(ty);
                member.ty = self.error(format!("`{name}` would contain itself"), member.span).ty;
            }
        }
        let initialises = field.as_ref().is_some_and(|field| field.init.is_some())
            || self.structs.initialises(&self.program.types, member.ty);
        let holds_bit_fields = self.structs.holds_bit_fields(&self.program.types, member.ty);
        self.structs.update(ty, |info| {
            info.initialises |= initialises;
            info.holds_bit_fields |= holds_bit_fields;
            info.fields.push(field);
        });
        self.program.types[id].members.push(member);
        self.program.types[id].members.len() as u32 - 1
    }

    pub(crate) fn complete_struct(&mut self, ty: TypeId, span: Span) {
        let mut measure = self.measure_members(ty);
        if measure.scalars > TYPE_SCALARS {
            self.give_up(format!("a type cannot hold more than {TYPE_SCALARS} scalars"), span);
            measure.scalars = TYPE_SCALARS;
        }
        self.structs.update(ty, |info| info.measure = Some(measure));
    }

    fn measure_members(&self, ty: TypeId) -> Measure {
        let mut total = Measure { depth: 1, scalars: 0 };
        for member in self.program.types.members(ty) {
            let part = self.measure(member.ty).unwrap_or_default();
            total.depth = total.depth.max(part.depth + 1);
            // An empty member counts too, since each one is still work.
            total.scalars = total.scalars.saturating_add(part.scalars.max(1));
        }
        total
    }

    /// `None` for a type that holds a struct which is still being defined.
    pub(crate) fn measure(&self, ty: TypeId) -> Option<Measure> {
        let around = |inner: TypeId, count: u32| {
            let inner = self.measure(inner)?;
            let scalars = inner.scalars.max(1).saturating_mul(count.into());
            Some(Measure { depth: inner.depth + 1, scalars })
        };
        match self.program.types[ty] {
            Type::Array(element, length) => {
                around(element, self.default_length(length).unwrap_or(1))
            }
            Type::Buffer(buffer) => around(buffer.contents, 0),
            Type::Struct(_) => match self.structs.get(ty) {
                Some(info) => info.measure,
                None => Some(self.measure_members(ty)),
            },
            _ => {
                let scalars = self.program.types.components(ty).unwrap_or(1).into();
                Some(Measure { depth: 0, scalars })
            }
        }
    }

    /// The variables among the declarations of a block, each through [`super::Dialect::member`].
    pub fn block_members(&mut self, declarations: &[ast::Decl]) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::new();
        let mut seen = FxHashMap::default();
        for decl in declarations {
            match &decl.kind {
                DeclKind::Variable(variable) if !decl.modifiers.has("static") => {
                    if let Some(first) = seen.insert(&variable.name.name, variable.name.span) {
                        self.report_redefinition(&variable.name, first);
                    }
                    if variable.init.is_some() && !self.rules().has_statics {
                        self.error("a member cannot have an initialiser", variable.name.span);
                    }
                    if let Some(bits) = &variable.bits {
                        self.error("a bit field must be in a struct", bits.span);
                    }
                    members.push(self.member_of(variable, &decl.modifiers));
                }
                _ => self.declare_now(decl),
            }
        }
        members
    }

    fn member_of(&mut self, field: &ast::Variable, modifiers: &ast::Modifiers) -> Member {
        let span = field.name.span;
        self.body.lengths.clear();
        let ty = match (&field.ty, &field.init) {
            (Some(ty), None) => self.resolve_type(ty),
            (_, Some(_)) => self.detached(self.scopes.current, |cx| cx.typed_value(field).0),
            (None, None) => self.error("a member needs a type", span).ty,
        };
        let mut member = Member::new(&*field.name.name, self.storable(ty, span), span);
        member.lengths = self.written_lengths(member.ty, false);
        member.qualifiers = self.qualifiers(modifiers, field.ty.as_ref(), member.ty);
        if member.ty != TypeId::ERROR {
            self.dialect().member(self, modifiers, &mut member);
        }
        member
    }

    /// A member of the type itself, of its extensions and interfaces, or of its base.
    pub(crate) fn find_member(&mut self, ty: TypeId, name: &str, want: Want) -> Option<Entity> {
        let (scope, base) = self.structs.get(ty).map(|info| (info.scope, info.base)).unzip();
        let mut found = scope.and_then(|scope| self.find_own(scope, name, want));
        let is_open = |found: &Option<Entity>| matches!(found, None | Some(Entity::Callables(_)));
        let extends = self.file_rules().has_interfaces;
        if extends && is_open(&found) {
            for (scope, rank) in extensions::added_scopes(self, ty) {
                let more = self.find_own(scope, name, want);
                merge(&mut found, more, rank);
            }
        }
        if let Some(base) = base.flatten()
            && name != "__init"
            && (found.is_none() || extends && is_open(&found))
        {
            let more = self.find_member(base, name, want);
            merge(&mut found, more, BASE_RANK);
        }
        found
    }

    /// Reports a use of a private member from outside its type and that type's extensions.
    pub(super) fn check_visible(&mut self, ty: TypeId, name: &ast::Ident) {
        let Some(info) = self.structs.get(ty).filter(|info| info.private.contains(&name.name))
        else {
            return;
        };
        let generic = |info: &StructInfo| info.origin.as_ref().map(|(generic, _)| *generic);
        let is_own = |owner: TypeId| {
            owner == ty
                || generic(info).is_some()
                    && self.structs.get(owner).and_then(generic) == generic(info)
        };
        if !self
            .scopes
            .outward(self.scopes.current)
            .filter_map(|scope| self.scopes[scope].owner)
            .any(is_own)
        {
            self.error(
                format!("`{}` is private to `{}`", name.name, self.type_name(ty)),
                name.span,
            );
        }
    }

    pub(super) fn is_unscoped(&self, enumeration: &ast::Enum, modifiers: &ast::Modifiers) -> bool {
        let marked = modifiers.attribute("UnscopedEnum").is_some()
            || enumeration.name.name.starts_with("__anonymous");
        !enumeration.scoped && (marked || !self.rules().enums_are_scoped_numbers)
    }

    pub(super) fn new_enum(&mut self, enumeration: &ast::Enum) -> TypeId {
        let (mut scalar, mut interfaces) = (Scalar::I32, Vec::new());
        for base in &enumeration.bases {
            match self.type_or_interface(base) {
                Meaning::Interface(interface) => interfaces.push(interface),
                Meaning::Type(ty) if ty != TypeId::ERROR => match self.program.types[ty] {
                    Type::Scalar(given) if !given.is_float() => scalar = given,
                    _ => drop(self.error("an enum must be based on an integer type", base.span)),
                },
                _ => {}
            }
        }
        let (name, span) = (enumeration.name.name.to_string(), enumeration.name.span);
        let id = self.program.types.add_struct(Struct { name, span, ..Struct::default() });
        let ty = self.program.types.intern(Type::Enum(id, scalar));
        self.add_info(ty);
        // Within the definition, even the cases of an `enum class` are numbers.
        self.structs.update(ty, |info| (info.converts, info.interfaces) = (true, interfaces));
        ty
    }

    pub(super) fn define_enum(
        &mut self,
        ty: TypeId,
        enumeration: &ast::Enum,
        modifiers: &ast::Modifiers,
    ) {
        let Type::Enum(_, scalar) = self.program.types[ty] else { return };
        let flags = modifiers.attribute("Flags").is_some();
        let (mut next, mut cases) = (i64::from(flags), Vec::new());
        self.within(self.structs[ty].scope, |cx| {
            for case in &enumeration.cases {
                let written = case.value.as_ref().map(|value| cx.expression(value));
                let value = written.as_ref().and_then(|it| cx.required_int(it)).unwrap_or(next);
                cases.push(EnumCase {
                    name: case.name.name.to_string(),
                    value: shaderlens_tree::fold::wrap(value, scalar),
                    written: written.filter(|it| !it.needs_locals()),
                    span: case.name.span,
                });
                next =
                    if flags && value != 0 { value.wrapping_shl(1) } else { value.wrapping_add(1) };
                let value =
                    shaderlens_tree::fold::convert(Literal::Int(value), Scalar::I64, scalar);
                let value = value.unwrap_or(Literal::Int(0));
                let name = Written::Name(case.name.name.to_string());
                cx.define_value(
                    &case.name,
                    Expr::literal(value, ty, case.name.span).written_as(name),
                );
            }
        });
        let scoped = !self.is_unscoped(enumeration, modifiers);
        self.program.enums.push(Enum { ty, scoped, cases });
        let converts = self.rules().enums_are_scoped_numbers || !scoped;
        self.structs.update(ty, |info| info.converts = converts);
    }
}

fn private_names(members: &[ast::Decl]) -> Vec<ast::Name> {
    let name = |decl: &ast::Decl| match &decl.kind {
        DeclKind::Variable(variable) => Some(variable.name.name.clone()),
        DeclKind::Function(function) => Some(function.name.name.clone()),
        DeclKind::Property(property) => Some(property.name.name.clone()),
        _ => None,
    };
    let named = |private| {
        members.iter().filter(move |decl| decl.modifiers.has("private") == private).filter_map(name)
    };
    let open: rustc_hash::FxHashSet<_> = named(false).collect();
    named(true).filter(|name| !open.contains(name)).collect()
}
