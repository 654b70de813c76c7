//! The uses of a resource that decide its type or its bindings.

use super::resolve_resources;
use crate::Reach;
use rustc_hash::FxHashSet;
use shaderlens_interface::resources::is_bindable;
use shaderlens_model::Diagnostic;
use shaderlens_tree::{Expr, ExprKind, GlobalId, Op, Program, Storage, Type, visit_exprs};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Counted,
    Compared,
    /// These two are of storage textures.
    Read,
    Atomic,
}

#[derive(Default)]
pub(super) struct Uses {
    found: FxHashSet<(GlobalId, Use)>,
    /// Some use is of a resource that is not named directly.
    is_partial: bool,
    wants_access: bool,
}

impl Uses {
    pub fn of(program: &Program, wants_access: bool) -> Result<Self, Diagnostic> {
        let uses = Self::scan(program, wants_access);
        if !uses.is_partial {
            return Ok(uses);
        }
        let mut resolved = program.clone();
        resolve_resources(&mut resolved, &|_, _| false)?;
        Ok(Self::scan(&resolved, wants_access))
    }

    pub fn has(&self, id: GlobalId, kind: Use) -> bool {
        self.found.contains(&(id, kind))
    }

    fn scan(program: &Program, wants_access: bool) -> Self {
        let (reach, mut uses) = (Reach::of(program), Self { wants_access, ..Self::default() });
        let mut stored: Option<&Expr> = None;
        let mut visit = |expr| uses.visit(program, expr, &mut stored);
        for &id in &reach.functions {
            visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut visit);
        }
        let initialisers = reach.globals.iter().filter_map(|&id| program[id].init.as_ref());
        initialisers.for_each(|init| init.visit(&mut visit));
        uses
    }

    /// `stored` is the place of the last plain assignment, which is visited next.
    fn visit<'a>(&mut self, program: &Program, expr: &'a Expr, stored: &mut Option<&'a Expr>) {
        match &expr.kind {
            ExprKind::Assign { place, value, gives_old: false }
                if matches!(place.kind, ExprKind::Texel { .. })
                    && !value.contains(&|it| it.kind == ExprKind::Current) =>
            {
                *stored = Some(place);
            }
            ExprKind::Texel { texture, .. } if !stored.is_some_and(|it| std::ptr::eq(it, expr)) => {
                self.note(program, texture, Use::Read);
            }
            ExprKind::Op(op, arguments) => self.operation(program, op, arguments, &[]),
            _ => {}
        }
    }

    /// `operands` are the arguments of the definition that the operation is part of.
    fn operation(&mut self, program: &Program, op: &Op, arguments: &[Expr], operands: &[Expr]) {
        let outer = |argument: &Expr| match argument.kind {
            ExprKind::Operand(index) => operands.get(index as usize),
            _ => None,
        };
        let kind = match (op, arguments.first().map(|first| &first.root().kind)) {
            (Op::Counter(_), _) => Use::Counted,
            (Op::Sample(sample), _) if sample.compare => Use::Compared,
            (Op::TextureLoad, _) => Use::Read,
            (Op::Atomic(_), Some(ExprKind::Texel { texture, .. })) => {
                return self.note(program, texture, Use::Atomic);
            }
            (Op::Defined(definition), _) if operands.is_empty() => {
                let parts = definition.steps.iter().chain(&definition.outputs);
                return parts.chain(&definition.result).for_each(|part| {
                    part.visit(&mut |inner| {
                        if let ExprKind::Op(op, own) = &inner.kind {
                            self.operation(program, op, own, arguments);
                        }
                    })
                });
            }
            _ => return,
        };
        for argument in arguments.iter().filter(|it| program.types.is_resource(it.ty)) {
            self.note(program, outer(argument).unwrap_or(argument), kind);
        }
    }

    fn note(&mut self, program: &Program, resource: &Expr, kind: Use) {
        let is_storage =
            matches!(program.types[resource.ty], Type::Texture(it) if it.storage.is_some());
        if matches!(kind, Use::Read | Use::Atomic) && !(self.wants_access && is_storage) {
            return;
        }
        match &resource.root().kind {
            &ExprKind::Global(id)
                if program[id].storage == Storage::Uniform
                    && is_bindable(&program.types, program[id].ty) =>
            {
                self.found.insert((id, kind));
            }
            ExprKind::Construct(pair) if resource.base().is_none() => {
                pair.iter().for_each(|half| self.note(program, half, kind));
            }
            _ => self.is_partial = true,
        }
    }
}
