//! Makes a function for each set of resources that it is given.

use super::carriers::Form;
use super::statements::nothing;
use super::values::{Origin, Value, discard, non_uniform};
use super::{Frame, Resolver};
use crate::flow::Use;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::held::HeldId;
use shaderlens_interface::resources::is_bindable;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, GlobalId, LocalId, Mode, Stmt, Type, TypeId, visit_exprs,
};
use std::rc::Rc;

/// How an argument reaches a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Passing {
    /// Its carrier, if it has one.
    Carried(HeldId),
    /// The function names this global itself, and may be given an index into it.
    Named(GlobalId, bool),
    /// The parameter stays a resource, of this type.
    Kept(TypeId),
}

#[derive(Clone)]
pub(super) struct Instance {
    function: FunctionId,
    /// What its result holds, and then each parameter that it gives back.
    returned: Vec<HeldId>,
    error: Option<Diagnostic>,
}

/// How a function uses its locals.
#[derive(Default)]
pub(super) struct Usage {
    changed: FxHashSet<LocalId>,
    /// The parameters that are only operated on, and so can stay resources.
    keepable: FxHashSet<LocalId>,
    size: usize,
}

impl Usage {
    pub fn changes(&self, local: LocalId) -> bool {
        self.changed.contains(&local)
    }
}

/// The local that an operand is, or is an element of.
fn local_under(operand: &Expr) -> Option<LocalId> {
    match &operand.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Convert(inner) | ExprKind::Index(inner, _) => local_under(inner),
        _ => None,
    }
}

impl Resolver<'_> {
    /// Rewrites the entry points and all that they call. With none, it rewrites every function
    /// whose parameters can stay. Any other loses its body.
    pub(super) fn roots(&mut self) {
        let count = self.program.functions.len() as u32;
        let mut roots: Vec<_> = self.program.entry_points.iter().map(|it| it.function).collect();
        if roots.is_empty() {
            let is_left = |id: &FunctionId| !self.originals.contains_key(id);
            roots.extend((0..count).map(FunctionId).filter(is_left));
        }
        for id in roots {
            let usage = self.usage(id);
            let source =
                self.originals.get(&id).and_then(Option::as_ref).unwrap_or(&self.program[id]);
            let locals: Vec<_> =
                source.parameters.iter().map(|it| (it.local, source[it.local].ty)).collect();
            let passing = locals.into_iter().map(|(local, ty)| {
                if !self.holds(ty) {
                    return Some(Passing::Carried(HeldId::NOTHING));
                }
                let argument = Expr::new(ExprKind::Local(local), ty, Span::default());
                let is_kept =
                    usage.keepable.contains(&local) && (self.passes)(self.program, &argument);
                is_kept.then_some(Passing::Kept(ty))
            });
            if let Some(passing) = passing.collect() {
                self.instance(id, passing, Span::default());
            }
        }
        for id in (0..count).map(FunctionId).filter(|id| !self.originals.contains_key(id)) {
            self.program[id].body = None;
        }
        let mut counts = FxHashMap::<_, u32>::default();
        self.copies.iter().for_each(|(_, original, _)| *counts.entry(*original).or_default() += 1);
        for (id, original, names) in &self.copies {
            if counts[original] > 1 {
                self.program[*id].name += names;
            }
        }
    }

    /// Of a function as it was written.
    fn usage(&mut self, id: FunctionId) -> Rc<Usage> {
        if let Some(known) = self.usages.get(&id) {
            return known.clone();
        }
        self.usages.insert(id, Rc::default());
        let function = &self.program[id];
        let locals = (0..function.locals.len() as u32).map(LocalId);
        let changed =
            locals.filter(|&it| self.analysis.use_of_local(id, it) != Use::Name).collect();
        let mut others: FxHashMap<LocalId, i32> = FxHashMap::default();
        let inputs = function.parameters.iter().filter(|it| it.mode == Mode::In);
        others.extend(inputs.map(|it| (it.local, 0)));
        others.retain(|&local, _| is_bindable(&self.program.types, function[local].ty));
        let (mut size, mut handed_on) = (0, Vec::new());
        visit_exprs(function.body.as_deref().unwrap_or_default(), &mut |expr| {
            size += 1;
            let mut count = |operand: &Expr, by| {
                local_under(operand)
                    .and_then(|local| others.get_mut(&local))
                    .map(|uses| *uses += by)
            };
            match &expr.kind {
                ExprKind::Local(_) => drop(count(expr, 1)),
                ExprKind::Contents(resource)
                | ExprKind::At { buffer: resource, .. }
                | ExprKind::Texel { texture: resource, .. } => drop(count(resource, -1)),
                ExprKind::Op(_, operands) if !is_bindable(&self.program.types, expr.ty) => {
                    for operand in operands {
                        match &operand.kind {
                            ExprKind::Construct(pair)
                                if self.program.types.is_resource(operand.ty) =>
                            {
                                pair.iter().for_each(|half| _ = count(half, -1));
                            }
                            _ => drop(count(operand, -1)),
                        }
                    }
                }
                ExprKind::Call(callee, arguments) => {
                    for (parameter, argument) in
                        self.program[*callee].parameters.iter().zip(arguments)
                    {
                        let local = local_under(argument).filter(|it| others.contains_key(it));
                        handed_on.extend(local.map(|local| (local, *callee, parameter.local)));
                    }
                }
                _ => {}
            }
        });
        for (local, callee, parameter) in handed_on {
            if self.usage(callee).keepable.contains(&parameter) {
                others.entry(local).and_modify(|uses| *uses -= 1);
            }
        }
        let keepable = others.into_iter().filter(|&(_, uses)| uses == 0).map(|it| it.0).collect();
        let usage = Rc::new(Usage { changed, keepable, size });
        self.usages.insert(id, usage.clone());
        usage
    }

    pub(super) fn call(
        &mut self,
        id: FunctionId,
        mut arguments: Vec<Expr>,
        span: Span,
        before: &mut Block,
    ) -> Value {
        let usage = self.usage(id);
        let source = self.originals.get(&id).and_then(Option::as_ref).unwrap_or(&self.program[id]);
        let parameters: Vec<_> = source.parameters.iter().map(|it| (it.local, it.mode)).collect();
        let (mut passing, mut outputs) = (Vec::new(), Vec::new());
        self.in_order(&mut arguments, before, &mut |this, at, argument, before| {
            let (ty, (local, mode)) = (argument.ty, parameters[at]);
            if !this.holds(ty) {
                this.plain(argument, before);
                passing.push(Passing::Carried(HeldId::NOTHING));
                return mode != Mode::In;
            }
            let value = this.value(argument.take(), before);
            let is_fixed = mode == Mode::In && !usage.changes(local);
            let how = is_fixed.then(|| {
                this.pass_resource(&value, ty, usage.keepable.contains(&local), argument, before)
            });
            if let Some(how) = how.flatten() {
                passing.push(how);
                return matches!(how, Passing::Kept(_));
            }
            let origin = value.origin.clone();
            let (held, mut data) = this.load(value, ty, argument.span, before);
            if mode != Mode::In {
                if !matches!(origin, Origin::Carried(_, Some(_))) {
                    data = data
                        .map(|data| this.build().declare(before, "argument", data.ty, Some(data)));
                }
                outputs.push(origin);
            }
            passing.push(Passing::Carried(if mode == Mode::Out { HeldId::NOTHING } else { held }));
            *argument = data.unwrap_or_else(nothing);
            mode != Mode::In
        });
        let Instance { function, returned, .. } = self.instance(id, passing, span);
        for (origin, &held) in outputs.iter().zip(returned.iter().skip(1)) {
            self.hold(origin, held, span);
        }
        let (call, held) =
            (self.build().call(function, arguments, span), returned.first().copied());
        let source = self.originals.get(&id).and_then(Option::as_ref);
        if call.ty == TypeId::VOID && source.is_some_and(|it| it.result != TypeId::VOID) {
            before.push(Stmt::expr(call));
            return Value::carried(held.unwrap_or_default(), None);
        }
        Value::carried(held.unwrap_or_default(), Some(call))
    }

    /// For a parameter that is never changed. It sets `argument`, unless it gives `None`.
    fn pass_resource(
        &mut self,
        value: &Value,
        ty: TypeId,
        is_keepable: bool,
        argument: &mut Expr,
        before: &mut Block,
    ) -> Option<Passing> {
        if let (Origin::Kept, Some(resource)) = (&value.origin, &value.data) {
            *argument = resource.clone();
            return Some(Passing::Kept(resource.ty));
        }
        let is_one = self.program.types.is_resource(ty);
        let is_range =
            is_bindable(&self.program.types, ty) && matches!(value.origin, Origin::Bound(..));
        let (id, mut index) = self.single(value).filter(|_| is_one || is_range)?;
        let is_flat = matches!(self.program.types[ty], Type::Array(it, _) if self.program.types.is_resource(it));
        if is_keepable && !self.shapes.contains_key(&id) && (is_one || is_flat && index.is_none()) {
            let mut effects = Block::new();
            let resource = self.direct(value.clone(), ty, argument.span, &mut effects);
            if (self.passes)(self.program, &resource) {
                before.append(&mut effects);
                *argument = resource;
                return Some(Passing::Kept(argument.ty));
            }
        }
        if !matches!(self.program.types[self.program[id].ty], Type::Array(..)) {
            discard(index.take(), before);
        }
        let how = Passing::Named(id, index.is_some());
        *argument = index.map_or_else(nothing, |index| index.convert(TypeId::U32));
        Some(how)
    }

    fn instance(&mut self, id: FunctionId, passing: Vec<Passing>, span: Span) -> Instance {
        let key = (id, passing);
        if !self.instances.contains_key(&key) {
            // Recursion was refused when the shader was read.
            let stand_in = Instance { function: id, returned: Vec::new(), error: None };
            self.instances.insert(key.clone(), stand_in.clone());
            let earlier = self.error.take();
            let instance = self.copy(id, span).map(|copy| self.rewrite(id, copy, &key.1));
            let error = std::mem::replace(&mut self.error, earlier);
            self.instances.insert(key.clone(), Instance { error, ..instance.unwrap_or(stand_in) });
        }
        let instance = self.instances[&key].clone();
        if let (None, Some(error)) = (&self.error, &instance.error) {
            let span = error.span.or(Some(span).filter(|span| span.end > span.start));
            self.error = Some(Diagnostic { span, ..error.clone() });
        }
        instance
    }

    /// The function itself the first time, and then a copy of what it was.
    fn copy(&mut self, id: FunctionId, span: Span) -> Option<FunctionId> {
        let size = self.usage(id).size;
        if self.originals.contains_key(&id) {
            self.spend(size + 1, span).then_some(())?;
            let copy = self.program.add_function(self.originals[&id].clone()?);
            self.originals.insert(copy, None);
            return Some(copy);
        }
        let function = &self.program[id];
        let types = function.parameters.iter().map(|it| function[it.local].ty);
        let types: Vec<_> = types.chain([function.result]).collect();
        let may_vary = types.into_iter().any(|ty| self.holds(ty));
        self.originals.insert(id, may_vary.then(|| self.program[id].clone()));
        Some(id)
    }

    fn rewrite(&mut self, original: FunctionId, id: FunctionId, passing: &[Passing]) -> Instance {
        let frame = Frame { usage: self.usage(original), ..Frame::new(id) };
        let (outer, mut names) = (std::mem::replace(&mut self.frame, frame), String::new());
        let mut parameters = std::mem::take(&mut self.program[id].parameters);
        let mut passing = passing.iter();
        parameters.retain(|parameter| {
            let how = passing.next().copied().unwrap_or(Passing::Carried(HeldId::NOTHING));
            if let Passing::Named(global, _) = how {
                names = format!("{names}_{}", self.program[global].name);
            }
            self.receive(parameter.local, parameter.mode, how)
        });
        self.program[id].parameters = parameters;
        self.copies.push((id, original, names));
        let result = self.carrier(self.program[id].result, Form::Carried);
        self.program[id].result = result.unwrap_or(TypeId::VOID);
        if let Some(mut body) = self.program[id].body.take() {
            self.block(&mut body);
            self.give_back(HeldId::NOTHING);
            self.program[id].body = Some(body);
        }
        let frame = std::mem::replace(&mut self.frame, outer);
        for local in (0..self.program[id].locals.len() as u32).map(LocalId) {
            let ty = self.program[id][local].ty;
            if !matches!(frame.names.get(&local), Some(Value { origin: Origin::Kept, .. })) {
                self.program[id][local].ty = self.carrier(ty, Form::Carried).unwrap_or(TypeId::U32);
            }
        }
        Instance { function: id, returned: frame.returned, error: None }
    }

    /// Whether the parameter stays.
    fn receive(&mut self, local: LocalId, mode: Mode, how: Passing) -> bool {
        let function = self.frame.function;
        let declared = &mut self.program[function][local];
        let place = |ty| Expr::new(ExprKind::Local(local), ty, Span::default());
        match how {
            Passing::Carried(held) => {
                let ty = declared.ty;
                if mode != Mode::In && self.holds(ty) {
                    self.frame.outputs.push(local);
                }
                self.frame.held.is_outer(local, 0);
                self.frame.held.set(local, held);
                self.carrier(ty, Form::Carried).is_some()
            }
            Passing::Named(id, has_index) => {
                (declared.ty, declared.lengths) = (TypeId::U32, Vec::new());
                declared.name += "_index";
                let index = has_index.then(|| place(TypeId::U32));
                let index = index.map(|it| if self.non_uniform { non_uniform(it) } else { it });
                self.frame.names.insert(local, Value::bound(id, index));
                has_index
            }
            Passing::Kept(ty) => {
                declared.ty = ty;
                self.frame
                    .names
                    .insert(local, Value { data: Some(place(ty)), origin: Origin::Kept });
                true
            }
        }
    }
}
