//! Works out generic arguments by laying written types over concrete ones.
//!
//! A mismatch is no fault here. The caller resolves the written types with what was found, and
//! compares or converts.

use super::Checker;
use super::generics::{Arg, GenericId, GenericKind};
use super::scope::{Entity, ScopeId, Want};
use super::types::Shape;
use crate::slang::interfaces;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, Constraint, ExprKind as Syntax, GenericParamKind, Generics};
use shaderlens_tree::{BufferKind, Expr, Type, TypeId};

struct Inference<'a> {
    generics: &'a Generics,
    known: Vec<Option<Arg>>,
    /// Written out, or found inside another type, and so not open to widening.
    exact: Vec<bool>,
}

impl<'a> Inference<'a> {
    fn new(generics: &'a Generics, known: Vec<Option<Arg>>) -> Self {
        Self { generics, exact: known.iter().map(Option::is_some).collect(), known }
    }

    fn param(&self, pattern: &ast::Expr) -> Option<usize> {
        let name = pattern.as_name()?;
        self.generics.params.iter().position(|param| &*param.name.name == name)
    }

    /// Whether a pattern stands for any number of types.
    fn repeats(&self, pattern: &ast::Expr) -> bool {
        matches!(pattern.kind, Syntax::Keyword { keyword: ast::PrefixKeyword::Expand, .. })
            || self
                .param(pattern)
                .is_some_and(|index| self.generics.params[index].kind == GenericParamKind::Pack)
    }
}

impl Checker {
    /// The generic arguments of a call.
    pub(super) fn infer_call(
        &mut self,
        decl: &ast::Function,
        scope: ScopeId,
        written: &[Arg],
        args: &[Expr],
        site: Span,
    ) -> Result<Vec<Arg>, String> {
        let mut inference =
            Inference::new(&decl.generics, Self::distribute(&decl.generics, written)?);
        let patterns: Vec<_> = decl.params.iter().map(|param| &param.ty).collect();
        let types: Vec<_> = args.iter().map(|arg| Arg::Type(arg.ty)).collect();
        self.within(scope, |cx| {
            // A literal without a suffix follows the other arguments.
            if args.iter().any(|arg| arg.untyped) {
                let typed = |(pattern, arg): &(&&ast::Expr, &Expr)| {
                    !arg.untyped && !inference.repeats(pattern)
                };
                let typed: Vec<_> = patterns.iter().zip(args).filter(typed).collect();
                typed.into_iter().for_each(|(pattern, arg)| {
                    inference.lay(cx, pattern, &Arg::Type(arg.ty), true)
                });
                inference.exact = inference.known.iter().map(Option::is_some).collect();
            }
            inference.lay_list(cx, &patterns, &types, true);
        });
        inference.conclude(self, scope, site)
    }

    pub(crate) fn infer_from_args(
        &mut self,
        generics: &Generics,
        scope: ScopeId,
        patterns: &[ast::Expr],
        args: &[Arg],
        site: Span,
    ) -> Result<Vec<Arg>, String> {
        let mut inference = Inference::new(generics, vec![None; generics.params.len()]);
        let patterns: Vec<_> = patterns.iter().collect();
        self.within(scope, |cx| inference.lay_list(cx, &patterns, args, false));
        inference.conclude(self, scope, site)
    }
}

impl Inference<'_> {
    /// Learns what the constraints add, as `T : IArray<U>` tells `U`.
    fn conclude(
        mut self,
        cx: &mut Checker,
        scope: ScopeId,
        site: Span,
    ) -> Result<Vec<Arg>, String> {
        let generics = self.generics;
        let unknown = |it: &Inference| it.known.iter().filter(|arg| arg.is_none()).count();
        let mut before = usize::MAX;
        while (1..before).contains(&unknown(&self)) {
            before = unknown(&self);
            for constraint in &generics.constraints {
                let (subject, pattern) = match constraint {
                    Constraint::Conforms { ty, interface, .. } => (ty, interface),
                    Constraint::Equals { left, right } => (left, right),
                    _ => continue,
                };
                if let Some(actual) = cx.within(scope, |cx| self.known_type(cx, subject)) {
                    cx.within(scope, |cx| self.lay(cx, pattern, &Arg::Type(actual), false));
                }
            }
        }
        cx.complete_args(generics, scope, self.known, site)
    }

    /// `T` or `T.Member`, once `T` is known.
    fn known_type(&self, cx: &mut Checker, subject: &ast::Expr) -> Option<TypeId> {
        let (Syntax::Member { base, member } | Syntax::Scope { base, member }) = &subject.kind
        else {
            return self.known[self.param(subject)?].as_ref()?.ty();
        };
        let base = self.known_type(cx, base)?;
        match cx.find_member(base, &member.name, Want::Type)? {
            Entity::Type(ty) => Some(ty),
            _ => None,
        }
    }

    fn lay_list(&mut self, cx: &mut Checker, patterns: &[&ast::Expr], args: &[Arg], loose: bool) {
        let args = Arg::flatten(args);
        let mut rest = &args[..];
        let packs = patterns.iter().filter(|pattern| self.repeats(pattern)).count();
        for pattern in patterns {
            let repeats = self.repeats(pattern);
            let count = if repeats {
                (args.len() + packs).saturating_sub(patterns.len()) / packs
            } else {
                1
            };
            let Some(taken) = rest.split_off(..count) else { return };
            let settled = self.exact.clone();
            taken.iter().for_each(|arg| self.lay(cx, pattern, arg, loose));
            for (index, param) in self.generics.params.iter().enumerate() {
                if repeats && param.kind == GenericParamKind::Pack {
                    self.exact[index] = settled[index] || self.known[index].is_some();
                }
            }
        }
    }

    /// `loose` where the argument may still be converted to the pattern.
    fn lay(&mut self, cx: &mut Checker, pattern: &ast::Expr, actual: &Arg, loose: bool) {
        if let Some(index) = self.param(pattern) {
            return self.learn(cx, index, actual, loose);
        }
        let Some(ty) = actual.ty() else { return };
        match &pattern.kind {
            Syntax::Keyword { operand: inner, .. } | Syntax::Modified { ty: inner, .. } => {
                self.lay(cx, inner, actual, loose);
            }
            Syntax::Array { element, size } => {
                let patterns: Vec<_> = std::iter::once(&**element).chain(size.as_deref()).collect();
                let parts = built_in_parts(cx, "Array", ty, false);
                self.lay_list(cx, &patterns, &parts, false);
            }
            Syntax::Index { base, indices } => {
                let patterns: Vec<_> = std::iter::once(&**base).chain(indices).collect();
                let parts = built_in_parts(cx, "Array", ty, false);
                self.lay_list(cx, &patterns, &parts, false);
            }
            Syntax::Binary { left, right, .. } => {
                [left, right].into_iter().for_each(|side| self.lay(cx, side, actual, loose));
            }
            Syntax::Generic { base, args } => {
                let name = base.as_name();
                let (parts, loose) = match name.filter(|name| cx.find(name, Want::Type).is_none()) {
                    Some(name) => {
                        (built_in_parts(cx, name, ty, loose), loose && cx.numeric(ty).is_some())
                    }
                    None => {
                        match cx.tentatively(|cx| cx.meaning_as(base, super::meaning::Role::Type)) {
                            Some(super::meaning::Meaning::Generic(id)) => (
                                cx.nested(pattern.span, |cx| args_as(cx, id, ty))
                                    .flatten()
                                    .unwrap_or_default(),
                                false,
                            ),
                            _ => return,
                        }
                    }
                };
                self.lay_list(cx, &args.iter().collect::<Vec<_>>(), &parts, loose);
            }
            _ => {}
        }
    }

    fn learn(&mut self, cx: &mut Checker, index: usize, actual: &Arg, loose: bool) {
        if self.exact[index] || *actual == Arg::Type(cx.list_type) {
            return;
        }
        let known = &mut self.known[index];
        if self.generics.params[index].kind == GenericParamKind::Pack {
            if let Arg::Pack(items) = known.get_or_insert(Arg::Pack(Vec::new())) {
                items.push(actual.clone());
            }
            return;
        }
        self.exact[index] = !loose;
        *known = Some(match (known.take(), actual) {
            (Some(Arg::Type(old)), &Arg::Type(new)) if loose => {
                let [a, b] = [old, new].map(|ty| super::body::zero(ty, Span::default()));
                let base = [old, new]
                    .into_iter()
                    .find(|base| cx.structs.derives(old, *base) && cx.structs.derives(new, *base));
                Arg::Type(base.or_else(|| cx.common_type(&a, &b)).unwrap_or(old))
            }
            (Some(Arg::Value(old, ty)), &Arg::Value(new, _)) if loose => {
                Arg::Value(old.max(new), ty)
            }
            _ => actual.clone(),
        });
    }
}

/// The arguments with which a built-in generic would make this type.
fn built_in_parts(cx: &mut Checker, name: &str, ty: TypeId, loose: bool) -> Vec<Arg> {
    let size = |size: u32| Arg::Value(size.into(), TypeId::I32);
    if let Some((scalar, shape)) = cx.numeric(ty) {
        let scalar = Arg::Type(cx.program.types.scalar(scalar));
        return match (name, shape) {
            ("vector", Shape::Vector(length)) => vec![scalar, size(length.into())],
            ("vector", Shape::Scalar) if loose => vec![scalar, size(1)],
            ("matrix", Shape::Matrix(outer, inner)) => {
                vec![scalar, size(outer.into()), size(inner.into())]
            }
            _ => Vec::new(),
        };
    }
    match cx.program.types[ty] {
        Type::Array(element, _) if name == "Array" => {
            std::iter::once(Arg::Type(element)).chain(cx.required_length(ty).map(size)).collect()
        }
        Type::Texture(texture) if name.contains("Texture") || name.contains("Sampler") => {
            vec![Arg::Type(texture.texel)]
        }
        Type::Buffer(buffer) if name.ends_with("Buffer") || name == "ParameterBlock" => {
            let is_list = !matches!(
                buffer.kind,
                BufferKind::Constant | BufferKind::ParameterBlock | BufferKind::Block
            );
            let element = cx.program.types.element(buffer.contents).filter(|_| is_list);
            vec![Arg::Type(element.unwrap_or(buffer.contents))]
        }
        _ => Vec::new(),
    }
}

/// The arguments with which a generic gives this type, a base of it, or one of its interfaces.
fn args_as(cx: &mut Checker, id: GenericId, ty: TypeId) -> Option<Vec<Arg>> {
    match cx.generics[id.0].kind.clone() {
        GenericKind::Aggregate(aggregate) if aggregate.kind == ast::AggregateKind::Interface => {
            interfaces::interface_args(cx, ty, id)
        }
        GenericKind::Aggregate(_) => std::iter::successors(Some(ty), |ty| cx.structs.base_of(*ty))
            .find_map(|ty| {
                let (origin, args) = cx.structs.get(ty)?.origin.as_ref()?;
                (*origin == id).then(|| args.clone())
            }),
        GenericKind::Alias(alias) => {
            let (pattern, scope) = (std::slice::from_ref(&alias.ty), cx.generics[id.0].scope);
            cx.infer_from_args(&alias.generics, scope, pattern, &[Arg::Type(ty)], alias.name.span)
                .ok()
        }
        GenericKind::Variable(_) => None,
    }
}
