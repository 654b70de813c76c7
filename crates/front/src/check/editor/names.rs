//! The scopes that a lookup goes through, and their names as symbols.

use super::{built_ins, trials, written};
use crate::check::Checker;
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, ScopeId, Want};
use crate::slang::extensions;
use shaderlens_model::Span;
use shaderlens_model::symbols::{Kind, Symbol};
use shaderlens_tree::{ExprKind, Storage, TypeId};

/// Those that a bare name is looked for in, nearest first.
pub fn searched(cx: &mut Checker, from: ScopeId) -> Vec<ScopeId> {
    let mut all = Vec::new();
    let mut next = Some(from);
    while let Some(scope) = next {
        add_with_usings(cx, scope, &mut all);
        if let Some(owner) = cx.scopes[scope].owner {
            all.extend(of_type(cx, owner).into_iter().filter(|other| *other != scope));
        }
        next = cx.scopes[scope].parent;
    }
    all
}

fn add_with_usings(cx: &Checker, scope: ScopeId, all: &mut Vec<ScopeId>) {
    let (first, mut next) = (all.len(), all.len());
    all.push(scope);
    while let Some(&scope) = all.get(next) {
        next += 1;
        for used in &cx.scopes[scope].usings {
            if !all[first..].contains(used) {
                all.push(*used);
            }
        }
    }
}

fn of_type(cx: &mut Checker, ty: TypeId) -> Vec<ScopeId> {
    let (mut all, mut next) = (Vec::new(), Some(ty));
    while let Some(ty) = next {
        all.extend(cx.structs.get(ty).map(|info| info.scope));
        all.extend(extensions::added_scopes(cx, ty).into_iter().map(|(scope, _)| scope));
        next = cx.structs.base_of(ty);
    }
    all
}

/// The type whose members follow something, and the scopes that hold them.
pub fn inside(cx: &mut Checker, base: &Meaning) -> (Option<TypeId>, Vec<ScopeId>) {
    let ty = match *base {
        Meaning::Value(ref value) => cx.seen_through(value.ty).unwrap_or(value.ty),
        Meaning::Type(ty) => ty,
        Meaning::Namespace(scope) => {
            let mut all = Vec::new();
            add_with_usings(cx, scope, &mut all);
            return (None, all);
        }
        _ => return (None, Vec::new()),
    };
    (Some(ty), of_type(cx, ty))
}

pub fn declaration(cx: &mut Checker, scopes: &[ScopeId], name: &str, want: Want) -> Option<Span> {
    let &home = scopes.iter().find(|&&scope| cx.find_own(scope, name, want).is_some())?;
    cx.scopes[home].names.get(name).map(|(_, span)| *span)
}

pub fn member_declaration(cx: &mut Checker, base: &Meaning, name: &str) -> Option<Span> {
    let (ty, scopes) = inside(cx, base);
    declaration(cx, &scopes, name, Want::Anything).or_else(|| {
        let members = cx.program.types.members(ty?);
        members.iter().find(|member| *member.name == *name).map(|member| member.span)
    })
}

/// One for each overload, in source order.
pub fn symbols_in(cx: &mut Checker, scope: ScopeId, only: Option<&str>) -> Vec<Symbol> {
    let names = &cx.scopes[scope].names;
    let entries: Vec<_> = match only {
        Some(name) => names.get_key_value(name).into_iter().collect(),
        None => names.iter().collect(),
    };
    let entries: Vec<_> =
        entries.into_iter().map(|(name, it)| (name.clone(), it.clone())).collect();
    let mut symbols = Vec::new();
    for (name, (entity, span)) in entries {
        let declared = written(span).filter(|_| &*name != "this");
        let symbol = Symbol { declared, ..Symbol::new(&name, Kind::Type) };
        describe(cx, scope, symbol, entity, &mut symbols);
    }
    symbols.sort_by_cached_key(|symbol| symbol.declared.map_or(0, |span| span.start));
    symbols
}

fn describe(
    cx: &mut Checker,
    scope: ScopeId,
    symbol: Symbol,
    entity: Entity,
    out: &mut Vec<Symbol>,
) {
    let (kind, ty) = match entity {
        // A prelude is resolved only as far as it is used.
        Entity::Pending(index) if symbol.declared.is_some() || cx.agenda.is_variable(index) => {
            let entity = cx.resolve_pending(index);
            let is_lost = cx.agenda.is_variable(index) && matches!(entity, Entity::Type(_));
            if !is_lost {
                return describe(cx, scope, symbol, entity, out);
            }
            (Kind::Variable, None)
        }
        Entity::Callables(all) => {
            let kind = if cx.scopes[scope].owner.is_some() { Kind::Method } else { Kind::Function };
            for decl in all.iter().map(|ranked| &cx.functions[ranked.callable].decl) {
                let declared = written(decl.name.span);
                let forms = declared.is_none().then(|| built_ins::declared_form(decl));
                out.push(Symbol { kind, declared, forms: Vec::from_iter(forms), ..symbol.clone() });
            }
            return;
        }
        Entity::Value(value) => match value.kind {
            ExprKind::Literal(_) => (Kind::Constant, Some(value.ty)),
            ExprKind::Global(id) if cx.program[id].storage == Storage::Constant => {
                (Kind::Constant, Some(value.ty))
            }
            _ => (Kind::Variable, Some(value.ty)),
        },
        Entity::Local { body, local } => {
            (Kind::Variable, cx.record.locals.get(&(body, local)).copied())
        }
        Entity::Field { owner, index } => {
            (Kind::Property, cx.program.types.members(owner).get(index as usize).map(|it| it.ty))
        }
        Entity::BitField { .. } | Entity::Property(_) => (Kind::Property, None),
        Entity::Pack(_) => (Kind::Variable, None),
        _ => (Kind::Type, None),
    };
    let ty = ty.map(|ty| type_name(cx, scope, ty)).unwrap_or_default();
    out.push(Symbol { kind, ty, ..symbol });
}

/// Empty where the type is at fault, or may hold a number that only a trial gave it.
pub fn type_name(cx: &Checker, scope: ScopeId, ty: TypeId) -> String {
    let name = if ty == TypeId::ERROR { String::new() } else { cx.type_name(ty) };
    let is_guess = name.contains(&trials::STAND_IN.to_string())
        && cx.scopes.outward(scope).any(|scope| cx.record.guesses.contains(&scope));
    if is_guess { String::new() } else { name }
}
