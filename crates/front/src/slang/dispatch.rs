//! Run-time dispatch through interfaces.
//!
//! A value whose type is an interface is a struct of a tag and a slot for each type that is ever
//! converted to that interface. Its methods switch on the tag. The slots are known only once
//! everything is checked, so until [`finish_dispatch`] the struct looks empty.

use super::{InterfaceId, interfaces, optional};
use crate::check::Checker;
use crate::check::body::{Facts, Returns, sequence, zero};
use crate::check::callables::{CallableId, InstanceId};
use crate::check::generics::Arg;
use crate::check::meaning::{Meaning, Role};
use crate::check::scope::{Entity, Want};
use rustc_hash::FxHashMap;
use shaderlens_model::{Span, limits};
use shaderlens_syntax::ast::{self, DeclKind, FunctionKind, Ident};
use shaderlens_tree::{
    Block, Case, Expr, ExprKind, Function, FunctionId, Local, LocalId, Member, Mode, Stmt,
    StmtKind, Type, TypeId,
};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Dispatch {
    /// Whether variables and results that are declared with an interface may change their type.
    pub enabled: bool,
    /// Whether there are any such, and whether one was seen to change.
    pub possible: bool,
    pub needed: bool,
    types: Vec<Dynamic>,
    /// The name that each stand-in for a requirement calls, and whether it is a setter.
    requirements: Vec<(CallableId, Ident, bool)>,
    switches: Vec<Switch>,
}

struct Dynamic {
    ty: TypeId,
    /// The interface's own entry in `types`. Its associated types share its tags.
    root: usize,
    origin: Origin,
    slots: Vec<TypeId>,
}

#[derive(Clone, PartialEq)]
enum Origin {
    Interface(InterfaceId),
    Associated(usize, ast::Name),
}

/// A function that has a case for each slot of its first parameter.
struct Switch {
    function: FunctionId,
    action: Action,
    cases: Vec<Case>,
}

#[derive(Clone, PartialEq)]
enum Action {
    Call(InstanceId, Ident, bool),
    /// Gives the value where it is one of these, and zero elsewhere. As a `bool`, that is the test.
    Cast(Arg),
}

fn dynamic_index(cx: &Checker, ty: TypeId) -> Option<usize> {
    let is_tagged = cx.program.types.is_tagged(ty);
    is_tagged.then(|| cx.slang.dispatch.types.iter().position(|one| one.ty == ty))?
}

/// The type of the values that are known only to conform to an interface.
pub(crate) fn dynamic_type(cx: &mut Checker, interface: InterfaceId, span: Span) -> TypeId {
    if interfaces::is_built_in_interface(cx, interface) {
        return interfaces::refuse_dispatch(cx, interface, span);
    }
    let origin = Origin::Interface(interface);
    match cx.slang.dispatch.types.iter().find(|one| one.origin == origin) {
        Some(known) => known.ty,
        None => add_dynamic(
            cx,
            interfaces::interface_name(cx, interface),
            origin,
            vec![interface],
            span,
        ),
    }
}

fn add_dynamic(
    cx: &mut Checker,
    name: String,
    origin: Origin,
    interfaces: Vec<InterfaceId>,
    span: Span,
) -> TypeId {
    let ty = cx.new_struct(name, span);
    cx.complete_struct(ty, span);
    cx.structs.update(ty, |info| info.interfaces = interfaces);
    cx.program.types.mark_tagged(ty);
    let types = &mut cx.slang.dispatch.types;
    let root = if let Origin::Associated(of, _) = origin { types[of].root } else { types.len() };
    types.push(Dynamic { ty, root, origin, slots: Vec::new() });
    cx.spend(cx.slang.dispatch.types.len(), span);
    ty
}

/// What a variable, result or cast that is written with this type or interface has.
pub(crate) fn declared_type(cx: &mut Checker, ty: &ast::TypeExpr) -> Meaning {
    let meaning = cx.type_or_interface(ty);
    changeable(cx, meaning, ty.span)
}

pub(crate) fn changeable(cx: &mut Checker, meaning: Meaning, span: Span) -> Meaning {
    if let Meaning::Interface(interface) = meaning
        && !interfaces::is_built_in_interface(cx, interface)
    {
        cx.slang.dispatch.possible = true;
        if cx.slang.dispatch.enabled {
            return Meaning::Type(dynamic_type(cx, interface, span));
        }
    }
    meaning
}

/// Gives a dynamic type, whose member scope is the current one, a stand-in for a requirement.
pub(super) fn declare_requirement(cx: &mut Checker, ty: TypeId, member: &ast::Decl) {
    let mut member = member.clone();
    // A value can say whose static member is meant.
    member.modifiers.keywords.retain(|keyword| &*keyword.name != "static");
    let name = match &mut member.kind {
        DeclKind::Function(function) if function.kind != FunctionKind::Constructor => {
            Rc::make_mut(function).body = None;
            function.name.clone()
        }
        DeclKind::Property(property) => {
            let property = Rc::make_mut(property);
            for accessor in &mut property.accessors {
                accessor.body = None;
            }
            property.name.clone()
        }
        DeclKind::AssociatedType { name, bounds, .. } => {
            let Some(of) = dynamic_index(cx, ty) else { return };
            let bounds =
                cx.tentatively(|cx| interfaces::interfaces_in(cx, bounds)).unwrap_or_default();
            let title = format!("{}.{}", cx.type_name(ty), name.name);
            let origin = Origin::Associated(of, name.name.clone());
            let associated = add_dynamic(cx, title, origin, bounds, name.span);
            return cx.define(name, Entity::Type(associated));
        }
        _ => return,
    };
    let first = cx.functions.count();
    cx.declare(&member);
    for id in first..cx.functions.count() {
        cx.slang.dispatch.requirements.push((CallableId(id), name.clone(), id > first));
    }
}

/// Notes that a function is called, in case it stands in for a requirement.
pub(crate) fn dispatch_later(cx: &mut Checker, instance: InstanceId, function: FunctionId) {
    let (callable, dispatch) = (cx.functions[instance].callable, &mut cx.slang.dispatch);
    if let Ok(at) = dispatch.requirements.binary_search_by_key(&callable.0, |one| one.0.0) {
        let (_, name, sets) = dispatch.requirements[at].clone();
        let action = Action::Call(instance, name, sets);
        dispatch.switches.push(Switch { function, action, cases: Vec::new() });
    }
}

/// The interface that a value must conform to, if this is the type of one.
pub(crate) fn dynamic_interface(cx: &Checker, ty: TypeId) -> Option<InterfaceId> {
    match cx.slang.dispatch.types[dynamic_index(cx, ty)?].origin {
        Origin::Interface(interface) => Some(interface),
        Origin::Associated(..) => None,
    }
}

/// Converts a value that conforms to `interface` to that interface's type.
pub(crate) fn erase(cx: &mut Checker, value: Expr, interface: InterfaceId, ty: TypeId) -> Expr {
    let Some(index) = dynamic_index(cx, ty).filter(|_| dynamic_index(cx, value.ty).is_none())
    else {
        return dynamic_cast(cx, value, Arg::Interface(interface), ty);
    };
    let slots = &mut cx.slang.dispatch.types[index].slots;
    let tag = slots.iter().position(|slot| *slot == value.ty).unwrap_or(slots.len());
    if tag == slots.len() {
        slots.push(value.ty);
        cx.spend(tag, value.span);
    }
    let value = cx.settled(value);
    tagged(cx, value, tag, ty)
}

fn tagged(cx: &mut Checker, value: Expr, tag: usize, ty: TypeId) -> Expr {
    let (span, tag, mut before) = (value.span, tag as u32, Vec::new());
    let whole = cx.body.variable(zero(ty, span), &mut before);
    for (index, part) in [(0, Expr::uint(tag, span)), (tag + 1, value)] {
        before.push(Stmt::expr(Expr::assign(whole.clone().member(index, part.ty), part, span)));
    }
    // The variable must not be taken for a place.
    let copy = Expr::new(ExprKind::Convert(whole.into()), ty, span);
    sequence(before, copy)
}

/// `is`, `as` and conversions, on a value of a dynamic type.
pub(super) fn dynamic_cast(cx: &mut Checker, value: Expr, wanted: Arg, result: TypeId) -> Expr {
    let span = value.span;
    let verb = if result == TypeId::BOOL { "is" } else { "as" };
    let name = cx.instance_name(verb, std::slice::from_ref(&wanted));
    let mut function = Function::new(name, result, span);
    function.add_parameter(Local::new("this", value.ty, span), Mode::In);
    let function = cx.program.add_function(function);
    let action = Action::Cast(wanted);
    cx.slang.dispatch.switches.push(Switch { function, action, cases: Vec::new() });
    Expr::new(ExprKind::Call(function, vec![value]), result, span)
}

fn slot(cx: &mut Checker, index: usize, tag: usize) -> TypeId {
    let Dynamic { origin, slots, .. } = &cx.slang.dispatch.types[index];
    let Origin::Associated(of, name) = origin.clone() else { return slots[tag] };
    let owner = slot(cx, of, tag);
    match cx.find_member(owner, &name, Want::Type) {
        Some(Entity::Type(ty)) => cx.storable(ty, cx.scopes.setting().site),
        _ => TypeId::ERROR,
    }
}

fn tags(cx: &Checker, index: usize) -> usize {
    let types = &cx.slang.dispatch.types;
    types[types[index].root].slots.len()
}

/// Writes the cases, which may convert more types and so need more, and then the slots.
pub(crate) fn finish_dispatch(cx: &mut Checker) {
    let mut grew = true;
    while std::mem::take(&mut grew) && !cx.budget.exhausted {
        for at in 0..cx.slang.dispatch.switches.len() {
            grew |= extend_switch(cx, at);
        }
        cx.check_queued();
    }
    for index in 0..cx.slang.dispatch.types.len() {
        let ty = cx.slang.dispatch.types[index].ty;
        let Type::Struct(id) = cx.program.types[ty] else { continue };
        let mut members = vec![Member::new("tag", TypeId::U32, cx.program.types[id].span)];
        for tag in 0..tags(cx, index) {
            let slot = slot(cx, index, tag);
            members.push(Member::new(format!("held{tag}"), slot, members[0].span));
        }
        cx.program.types[id].members = members;
    }
    let mut depths = FxHashMap::default();
    let mut all = cx.slang.dispatch.types.iter().map(|one| one.ty);
    if let Some(ty) = all.find(|ty| depth_of(cx, *ty, limits::NESTING, &mut depths).is_none()) {
        let (name, span) = (cx.type_name(ty), cx.program.types.members(ty)[0].span);
        cx.error(format!("`{name}` would contain itself, or types nested too deep"), span);
    }
}

fn depth_of(
    cx: &Checker,
    ty: TypeId,
    room: usize,
    known: &mut FxHashMap<TypeId, usize>,
) -> Option<usize> {
    if let Some(&depth) = known.get(&ty) {
        return (depth <= room).then_some(depth);
    }
    let (types, mut depth) = (&cx.program.types, 0);
    let inner = match types[ty] {
        Type::Array(inner, _) => Some(inner),
        Type::Buffer(buffer) => Some(buffer.contents),
        _ => None,
    };
    for part in types.members(ty).iter().map(|member| member.ty).chain(inner) {
        depth = depth.max(1 + depth_of(cx, part, room.checked_sub(1)?, known)?);
    }
    known.insert(ty, depth);
    Some(depth)
}

/// Whether there was anything to add.
fn extend_switch(cx: &mut Checker, at: usize) -> bool {
    let Switch { function, action, cases } = &cx.slang.dispatch.switches[at];
    let (id, action, done) = (*function, action.clone(), cases.len());
    let Function { locals, result, span, body, .. } = &cx.program[id];
    let (ty, result, span, is_new) = (locals[0].ty, *result, *span, body.is_none());
    let Some(index) = dynamic_index(cx, ty).filter(|index| is_new || done < tags(cx, *index))
    else {
        return false;
    };
    let this = Expr::new(ExprKind::Local(LocalId(0)), ty, span);
    let mut cases = std::mem::take(&mut cx.slang.dispatch.switches[at].cases);
    let scope = cx.bind(cx.scopes.file, &ast::Generics::default(), &[], span);
    cx.scopes[scope].setting.depth = 0;
    cx.detached(scope, |cx| {
        cx.body.locals = std::mem::take(&mut cx.program[id].locals);
        cx.body.facts.resize(cx.body.locals.len(), Facts::default());
        for tag in done..tags(cx, index) {
            let held = this.clone().member(tag as u32 + 1, slot(cx, index, tag));
            let mut body = Vec::new();
            let value = match &action {
                _ if held.ty == TypeId::ERROR || !cx.spend(8, span) => None,
                Action::Cast(wanted) if !optional::is_a(cx, held.ty, wanted) => None,
                Action::Cast(_) if result == TypeId::BOOL => Some(Expr::bool(true, span)),
                Action::Cast(_) => Some(cx.coerce(held, result)),
                Action::Call(instance, name, sets) => {
                    forward(cx, held, (index, tag), *instance, name, *sets, &mut body)
                }
            };
            let leave = if value.is_some() { StmtKind::Return(value) } else { StmtKind::Break };
            body.push(Stmt::new(leave, span));
            cases.push(Case::new(Some(tag as i64), body));
        }
        cx.program[id].locals = std::mem::take(&mut cx.body.locals);
    });
    let selector = this.member(0, TypeId::U32);
    let switch = StmtKind::Switch { selector, cases: cases.clone() };
    let otherwise = StmtKind::Return((result != TypeId::VOID).then(|| zero(result, span)));
    cx.program[id].body = Some(vec![Stmt::new(switch, span), Stmt::new(otherwise, span)]);
    cx.spend(cases.len(), span);
    cx.slang.dispatch.switches[at].cases = cases;
    true
}

/// Passes a call on to what one slot holds, and gives the result if there is one.
fn forward(
    cx: &mut Checker,
    held: Expr,
    (index, tag): (usize, usize),
    instance: InstanceId,
    name: &Ident,
    sets: bool,
    out: &mut Block,
) -> Option<Expr> {
    let function = cx.function_of(instance);
    let (span, instance) = (held.span, cx.functions[instance].clone());
    let decl = cx.functions[instance.callable].decl.clone();
    let root = cx.slang.dispatch.types[index].root;
    // What has one of the receiver's associated types has the receiver's tag.
    let associated = |cx: &mut Checker, ty, written: Option<&ast::Expr>| {
        let own = dynamic_index(cx, ty).filter(|own| cx.slang.dispatch.types[*own].root == root)?;
        let is_generic =
            |one: &ast::GenericParam| written.and_then(ast::Expr::as_name) == Some(&one.name.name);
        (own != root && !decl.generics.params.iter().any(is_generic)).then(|| slot(cx, own, tag))
    };
    let mut args = Vec::new();
    for (local, param) in (1..).zip(&instance.params) {
        let written = &decl.params[param.declared].ty;
        let arg = Expr::new(ExprKind::Local(LocalId(local)), param.ty, span);
        let slot = associated(cx, param.ty, Some(written)).filter(|_| param.interface.is_none());
        // Nothing says that such an argument has the type that this object holds.
        let taken = match slot {
            None => (written.as_name() == Some("This")).then_some("`This`"),
            Some(_) => (param.mode != Mode::Out).then_some("an associated type"),
        };
        if let Some(taken) = taken {
            let message =
                format!("a method that takes {taken} needs the type of its object to be known");
            return Some(cx.error(message, span));
        }
        if slot.is_some() {
            let own_tag = arg.clone().member(0, TypeId::U32);
            out.push(Stmt::expr(Expr::assign(own_tag, Expr::uint(tag as u32, span), span)));
        }
        args.push(slot.map_or(arg.clone(), |slot| arg.member(tag as u32 + 1, slot)));
    }
    if decl.throws.is_some()
        && let [.., threw, thrown] = &cx.program[function].parameters[..]
    {
        let [threw, thrown] =
            [threw.local, thrown.local].map(|it| cx.local_value(cx.body.id, it, span));
        out.push(Stmt::expr(Expr::assign(threw.clone(), Expr::bool(false, span), span)));
        (cx.body.throws, cx.body.trying) = (Some((threw, thrown)), true);
        cx.body.result = instance.result.map(Returns::Type);
    }
    let new_value = if sets { args.pop() } else { None };
    let mut value = if &*name.name == "__subscript" {
        cx.subscript(held, args, span)
    } else {
        match cx.member(Meaning::Value(held), name, Role::Callee, span) {
            Meaning::Overloads(mut overloads) => {
                overloads.generics = Arg::flatten(&instance.args);
                cx.call_overloads(overloads, args, span)
            }
            property => cx.as_value(property, span),
        }
    };
    if let Some(new_value) = new_value {
        value = cx.assignment(None, span, value, new_value, span);
    }
    let Some(result) = instance.result.filter(|result| *result != TypeId::VOID) else {
        out.push(Stmt::expr(value));
        return None;
    };
    Some(match associated(cx, result, decl.result.as_ref()) {
        Some(slot) => {
            let value = cx.coerce(value, slot);
            tagged(cx, value, tag, result)
        }
        None => cx.coerce(value, result),
    })
}
