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
                    cx.lay(&mut inference, pattern, &Arg::Type(arg.ty), true)
                });
                inference.exact = inference.known.iter().map(Option::is_some).collect();
            }
            cx.lay_list(&mut inference, &patterns, &types, true);
        });
        self.conclude(inference, scope, site)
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
        self.within(scope, |cx| cx.lay_list(&mut inference, &patterns, args, false));
        self.conclude(inference, scope, site)
    }

    /// Learns what the constraints add, as `T : IArray<U>` tells `U`.
    fn conclude(
        &mut self,
        mut inference: Inference,
        scope: ScopeId,
        site: Span,
    ) -> Result<Vec<Arg>, String> {
        let generics = inference.generics;
        let unknown =
            |inference: &Inference| inference.known.iter().filter(|arg| arg.is_none()).count();
        let mut before = usize::MAX;
        while (1..before).contains(&unknown(&inference)) {
            before = unknown(&inference);
            for constraint in &generics.constraints {
                let (subject, pattern) = match constraint {
                    Constraint::Conforms { ty, interface, .. } => (ty, interface),
                    Constraint::Equals { left, right } => (left, right),
                    _ => continue,
                };
                if let Some(actual) = self.within(scope, |cx| cx.known_type(&inference, subject)) {
                    self.within(scope, |cx| {
                        cx.lay(&mut inference, pattern, &Arg::Type(actual), false)
                    });
                }
            }
        }
        self.complete_args(generics, scope, inference.known, site)
    }

    /// `T` or `T.Member`, once `T` is known.
    fn known_type(&mut self, inference: &Inference, subject: &ast::Expr) -> Option<TypeId> {
        let (Syntax::Member { base, member } | Syntax::Scope { base, member }) = &subject.kind
        else {
            return inference.known[inference.param(subject)?].as_ref()?.ty();
        };
        let base = self.known_type(inference, base)?;
        match self.find_member(base, &member.name, Want::Type)? {
            Entity::Type(ty) => Some(ty),
            _ => None,
        }
    }

    fn lay_list(
        &mut self,
        inference: &mut Inference,
        patterns: &[&ast::Expr],
        args: &[Arg],
        loose: bool,
    ) {
        let args = Arg::flatten(args);
        let mut rest = &args[..];
        let packs = patterns.iter().filter(|pattern| inference.repeats(pattern)).count();
        for pattern in patterns {
            let repeats = inference.repeats(pattern);
            let count = if repeats {
                (args.len() + packs).saturating_sub(patterns.len()) / packs
            } else {
                1
            };
            let Some(taken) = rest.split_off(..count) else { return };
            let settled = inference.exact.clone();
            taken.iter().for_each(|arg| self.lay(inference, pattern, arg, loose));
            for (index, param) in inference.generics.params.iter().enumerate() {
                if repeats && param.kind == GenericParamKind::Pack {
                    inference.exact[index] = settled[index] || inference.known[index].is_some();
                }
            }
        }
    }

    /// `loose` where the argument may still be converted to the pattern.
    fn lay(&mut self, inference: &mut Inference, pattern: &ast::Expr, actual: &Arg, loose: bool) {
        if let Some(index) = inference.param(pattern) {
            return self.learn(inference, index, actual, loose);
        }
        let Some(ty) = actual.ty() else { return };
        match &pattern.kind {
            Syntax::Keyword { operand: inner, .. } | Syntax::Modified { ty: inner, .. } => {
                self.lay(inference, inner, actual, loose);
            }
            Syntax::Array { element, size } => {
                let patterns: Vec<_> = std::iter::once(&**element).chain(size.as_deref()).collect();
                let parts = self.built_in_parts("Array", ty, false);
                self.lay_list(inference, &patterns, &parts, false);
            }
            Syntax::Index { base, indices } => {
                let patterns: Vec<_> = std::iter::once(&**base).chain(indices).collect();
                let parts = self.built_in_parts("Array", ty, false);
                self.lay_list(inference, &patterns, &parts, false);
            }
            Syntax::Binary { left, right, .. } => {
                [left, right].into_iter().for_each(|side| self.lay(inference, side, actual, loose));
            }
            Syntax::Generic { base, args } => {
                let name = base.as_name();
                let (parts, loose) = match name.filter(|name| self.find(name, Want::Type).is_none())
                {
                    Some(name) => {
                        (self.built_in_parts(name, ty, loose), loose && self.numeric(ty).is_some())
                    }
                    None => match self
                        .tentatively(|cx| cx.meaning_as(base, super::meaning::Role::Type))
                    {
                        Some(super::meaning::Meaning::Generic(id)) => (
                            self.nested(pattern.span, |cx| cx.args_as(id, ty))
                                .flatten()
                                .unwrap_or_default(),
                            false,
                        ),
                        _ => return,
                    },
                };
                self.lay_list(inference, &args.iter().collect::<Vec<_>>(), &parts, loose);
            }
            _ => {}
        }
    }

    fn learn(&mut self, inference: &mut Inference, index: usize, actual: &Arg, loose: bool) {
        if inference.exact[index] || *actual == Arg::Type(self.list_type) {
            return;
        }
        let known = &mut inference.known[index];
        if inference.generics.params[index].kind == GenericParamKind::Pack {
            if let Arg::Pack(items) = known.get_or_insert(Arg::Pack(Vec::new())) {
                items.push(actual.clone());
            }
            return;
        }
        inference.exact[index] = !loose;
        *known = Some(match (known.take(), actual) {
            (Some(Arg::Type(old)), &Arg::Type(new)) if loose => {
                let [a, b] = [old, new].map(|ty| super::body::zero(ty, Span::default()));
                let base = [old, new].into_iter().find(|base| {
                    self.structs.derives(old, *base) && self.structs.derives(new, *base)
                });
                Arg::Type(base.or_else(|| self.common_type(&a, &b)).unwrap_or(old))
            }
            (Some(Arg::Value(old, ty)), &Arg::Value(new, _)) if loose => {
                Arg::Value(old.max(new), ty)
            }
            _ => actual.clone(),
        });
    }

    /// The arguments with which a built-in generic would make this type.
    fn built_in_parts(&mut self, name: &str, ty: TypeId, loose: bool) -> Vec<Arg> {
        let size = |size: u32| Arg::Value(size.into(), TypeId::I32);
        if let Some((scalar, shape)) = self.numeric(ty) {
            let scalar = Arg::Type(self.program.types.scalar(scalar));
            return match (name, shape) {
                ("vector", Shape::Vector(length)) => vec![scalar, size(length.into())],
                ("vector", Shape::Scalar) if loose => vec![scalar, size(1)],
                ("matrix", Shape::Matrix(outer, inner)) => {
                    vec![scalar, size(outer.into()), size(inner.into())]
                }
                _ => Vec::new(),
            };
        }
        match self.program.types[ty] {
            Type::Array(element, _) if name == "Array" => std::iter::once(Arg::Type(element))
                .chain(self.required_length(ty).map(size))
                .collect(),
            Type::Texture(texture) if name.contains("Texture") || name.contains("Sampler") => {
                vec![Arg::Type(texture.texel)]
            }
            Type::Buffer(buffer) if name.ends_with("Buffer") || name == "ParameterBlock" => {
                let is_list = !matches!(
                    buffer.kind,
                    BufferKind::Constant | BufferKind::ParameterBlock | BufferKind::Block
                );
                let element = self.program.types.element(buffer.contents).filter(|_| is_list);
                vec![Arg::Type(element.unwrap_or(buffer.contents))]
            }
            _ => Vec::new(),
        }
    }

    /// The arguments with which a generic gives this type, a base of it, or one of its interfaces.
    fn args_as(&mut self, id: GenericId, ty: TypeId) -> Option<Vec<Arg>> {
        match self.generics[id.0].kind.clone() {
            GenericKind::Aggregate(aggregate)
                if aggregate.kind == ast::AggregateKind::Interface =>
            {
                interfaces::interface_args(self, ty, id)
            }
            GenericKind::Aggregate(_) => {
                std::iter::successors(Some(ty), |ty| self.structs.base_of(*ty)).find_map(|ty| {
                    let (origin, args) = self.structs.get(ty)?.origin.as_ref()?;
                    (*origin == id).then(|| args.clone())
                })
            }
            GenericKind::Alias(alias) => {
                let (pattern, scope) = (std::slice::from_ref(&alias.ty), self.generics[id.0].scope);
                self.infer_from_args(
                    &alias.generics,
                    scope,
                    pattern,
                    &[Arg::Type(ty)],
                    alias.name.span,
                )
                .ok()
            }
            GenericKind::Variable(_) => None,
        }
    }
}
