//! Expressions whose types hold resources.

use super::Resolver;
use super::carriers::Form;
use crate::boundary::global;
use shaderlens_interface::held::{Held, HeldId};
use shaderlens_interface::resources::is_bindable;
use shaderlens_model::Span;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, GlobalId, Literal, LocalId, Op, Stmt, Storage, Type, TypeId,
};
use std::rc::Rc;

type Steps = Vec<(Option<u32>, u32)>;

/// The resources in a part of a uniform.
pub(super) enum Shape {
    Nothing,
    Mixed,
    /// For an array, its elements.
    Resource(GlobalId),
    Parts(Vec<Rc<Shape>>),
    /// Each element of an array of structs, whose index goes on to the resources.
    Each(Rc<Shape>),
}

impl Shape {
    /// From what `bind_resources` left as a uniform's initialiser.
    pub fn of(expr: &Expr) -> Rc<Self> {
        Rc::new(match &expr.kind {
            ExprKind::Global(id) => Self::Resource(*id),
            ExprKind::Construct(parts) => Self::Parts(parts.iter().map(Self::of).collect()),
            ExprKind::Convert(element) => Self::Each(Self::of(element)),
            _ => Self::Nothing,
        })
    }
}

#[derive(Clone)]
pub(super) struct Value {
    /// The carrier, if anything is left to carry.
    pub data: Option<Expr>,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// Part of a uniform, with the index so far into its arrays of resources.
    Bound(Rc<Shape>, Option<Expr>),
    /// With the variable that it is part of, and each step into that among how many.
    Carried(HeldId, Option<(Variable, Steps)>),
    /// A parameter that stays a resource, or an element of one. `data` is that itself.
    Kept,
}

#[derive(Clone, Copy)]
pub(super) enum Variable {
    Local(LocalId),
    Static(GlobalId),
}

impl Value {
    pub fn carried(held: HeldId, data: Option<Expr>) -> Self {
        Self { data, origin: Origin::Carried(held, None) }
    }

    pub fn bound(id: GlobalId, index: Option<Expr>) -> Self {
        Self { data: None, origin: Origin::Bound(Shape::Resource(id).into(), index) }
    }
}

/// Keeps the effects of what is not needed.
pub(super) fn discard(mut expr: Option<Expr>, before: &mut Block) {
    while let Some(Expr { kind: ExprKind::Member(whole, _), .. }) = &mut expr {
        expr = Some(whole.take());
    }
    before.extend(expr.filter(Expr::has_effects).map(Stmt::expr));
}

pub(super) fn non_uniform(index: Expr) -> Expr {
    let (ty, span) = (index.ty, index.span);
    match index.kind {
        ExprKind::Literal(_) | ExprKind::Op(Op::NonUniform, _) => index,
        _ => Expr::op(Op::NonUniform, vec![index], ty, span),
    }
}

impl Resolver<'_> {
    /// Of an expression that holds resources, or that selects from one that does. Statements that
    /// must run first go in `before`.
    pub(super) fn value(&mut self, mut expr: Expr, before: &mut Block) -> Value {
        let (ty, span) = (expr.ty, expr.span);
        let is_part = matches!(expr.kind, ExprKind::Contents(_))
            || expr.base().is_some_and(|base| self.holds(base.ty));
        if !is_part && !self.holds(ty) {
            self.plain(&mut expr, before);
            return Value::carried(HeldId::NOTHING, Some(expr));
        }
        match expr.kind {
            ExprKind::Local(local) => self.local(local, ty, span),
            ExprKind::Global(id) => self.global(id, ty, span),
            ExprKind::Zero => {
                let zero = |ty| Expr::new(ExprKind::Zero, ty, span);
                Value::carried(HeldId::NOTHING, self.carrier(ty, Form::Carried).map(zero))
            }
            ExprKind::Contents(buffer) => self.contents(*buffer, ty, span, before),
            ExprKind::Member(base, member) => {
                let (whole, value) = (base.ty, self.value(*base, before));
                let mut value = self.member(value, whole, member, before);
                value.data.iter_mut().for_each(|data| data.span = span);
                value
            }
            ExprKind::Index(base, mut index) => {
                let (whole, mut value) = (base.ty, self.value(*base, before));
                self.expr(&mut index);
                value = self.element(value, whole, *index, before);
                value.data.iter_mut().for_each(|data| data.span = span);
                value
            }
            ExprKind::Sequence(mut block, last) => {
                self.block(&mut block);
                before.append(&mut block);
                self.value(*last, before)
            }
            ExprKind::Convert(inner) if is_bindable(&self.program.types, ty) => {
                self.value(*inner, before)
            }
            ExprKind::Convert(mut inner) => {
                let held = self.carry(&mut inner, before);
                Value::carried(held, self.carrier(ty, Form::Carried).map(|ty| inner.convert(ty)))
            }
            ExprKind::Op(Op::NonUniform, mut operands) if operands.len() == 1 => {
                let mut value = self.value(operands.remove(0), before);
                if let Origin::Bound(_, index) = &mut value.origin {
                    *index = index.take().map(non_uniform);
                }
                value
            }
            ExprKind::Construct(parts) => self.construct(parts, ty, span, before),
            ExprKind::Conditional(condition, accept, reject) => {
                self.choose(*condition, [*accept, *reject], before)
            }
            ExprKind::Op(Op::Select, mut operands) if operands.len() == 3 => {
                let condition = operands.remove(0);
                self.choose(condition, [operands.remove(0), operands.remove(0)], before)
            }
            ExprKind::Assign { place, value, .. } => self.assign(*place, *value, span, before),
            ExprKind::Call(function, arguments) => self.call(function, arguments, span, before),
            _ => {
                self.fail("this cannot give a resource", span);
                Value::carried(HeldId::NOTHING, None)
            }
        }
    }

    fn local(&mut self, local: LocalId, ty: TypeId, span: Span) -> Value {
        if let Some(mut value) = self.frame.names.get(&local).cloned() {
            value.data.iter_mut().for_each(|data| data.span = span);
            if let Origin::Carried(held, Some((variable, path))) = &mut value.origin {
                let whole = self.held_by(*variable);
                *held = path.iter().fold(whole, |held, &(step, _)| self.holdings.part(held, step));
            }
            return value;
        }
        let place = |ty| Expr::new(ExprKind::Local(local), ty, span);
        let variable = Some((Variable::Local(local), Vec::new()));
        let origin = Origin::Carried(self.frame.held.get(local), variable);
        Value { data: self.carrier(ty, Form::Carried).map(place), origin }
    }

    fn global(&mut self, id: GlobalId, ty: TypeId, span: Span) -> Value {
        let place = global(self.program, id, span);
        if self.program[id].storage != Storage::Uniform {
            let variable = Variable::Static(id);
            let origin = Origin::Carried(self.held_by(variable), Some((variable, Vec::new())));
            return Value { data: self.carrier(ty, Form::Carried).map(|_| place), origin };
        }
        match self.shapes.get(&id).filter(|_| !is_bindable(&self.program.types, ty)) {
            Some(shape) => Value {
                data: Some(place).filter(|_| !self.empty.contains(&id)),
                origin: Origin::Bound(shape.clone(), None),
            },
            None => Value::bound(id, None),
        }
    }

    fn held_by(&self, variable: Variable) -> HeldId {
        match variable {
            Variable::Local(local) => self.frame.held.get(local),
            Variable::Static(id) => self.statics.get(&id).copied().unwrap_or_default(),
        }
    }

    /// Notes that a place now holds these resources.
    pub(super) fn hold(&mut self, place: &Origin, held: HeldId, span: Span) {
        let Origin::Carried(_, Some((variable, path))) = place else { return };
        let before = self.held_by(*variable);
        let after = self.holdings.replace(before, path, held);
        let both = self.holdings.either(before, after);
        let fault = match *variable {
            Variable::Local(local) => {
                self.frame.held.set(local, after);
                let message = "a variable cannot change to another resource in a loop or a switch";
                self.frame.held.is_outer(local, self.frame.depth).then_some(message)
            }
            Variable::Static(id) => {
                self.statics.insert(id, both);
                Some("a static variable can only ever hold one resource")
            }
        };
        if let Some(fault) = fault.filter(|_| self.holdings.is_mixed(both)) {
            self.fail(fault, span);
        }
    }

    fn contents(&mut self, buffer: Expr, ty: TypeId, span: Span, before: &mut Block) -> Value {
        let buffer = self.resource(buffer, before);
        let id = if let ExprKind::Global(id) = buffer.root().kind { Some(id) } else { None };
        let shape = id.and_then(|id| self.shapes.get(&id)).cloned();
        let origin = Origin::Bound(shape.unwrap_or_else(|| Shape::Nothing.into()), None);
        let stored = self.carrier(ty, Form::Stored);
        let stored = stored.filter(|_| !id.is_some_and(|id| self.empty.contains(&id)));
        Value { data: stored.map(|ty| Expr { span, ..buffer.contents(ty) }), origin }
    }

    fn member(&mut self, value: Value, whole: TypeId, member: u32, before: &mut Block) -> Value {
        let count = self.program.types.members(whole).len() as u32;
        let (origin, form) = self.step(value.origin, Some(member), count);
        let position = self.carriers.position(&mut self.program.types, whole, form, member);
        let data = match (value.data, position) {
            (Some(data), Some(position)) => Some(self.build().part(data, position)),
            (data, _) => {
                discard(data, before);
                None
            }
        };
        Value { data, origin }
    }

    fn element(
        &mut self,
        value: Value,
        whole: TypeId,
        mut index: Expr,
        before: &mut Block,
    ) -> Value {
        let count = self.length(whole).unwrap_or(0);
        let origin = match value.origin {
            Origin::Bound(shape, outer)
                if matches!(*shape, Shape::Resource(_) | Shape::Each(_)) =>
            {
                if value.data.is_some() && index.has_effects() {
                    index = self.build().save(before, "index", index);
                }
                let flat = self.flat_index(outer, count, index.clone());
                let shape =
                    if let Shape::Each(element) = &*shape { element.clone() } else { shape };
                let data = value.data.map(|data| self.build().index(data, index));
                return Value { data, origin: Origin::Bound(shape, Some(flat)) };
            }
            origin => {
                let known = match self.evaluator().literal(&index) {
                    Some(Literal::Int(known)) => u32::try_from(known).ok().filter(|&it| it < count),
                    _ => None,
                };
                self.step(origin, known, count).0
            }
        };
        let Some(data) = value.data else {
            discard(Some(index), before);
            return Value { data: None, origin };
        };
        Value { data: Some(self.build().index(data, index)), origin }
    }

    fn length(&mut self, ty: TypeId) -> Option<u32> {
        match self.program.types[ty] {
            Type::Array(_, length) => self.layouts.length(length),
            _ => Some(self.program.types.members(ty).len() as u32),
        }
    }

    fn step(&mut self, origin: Origin, step: Option<u32>, count: u32) -> (Origin, Form) {
        match origin {
            Origin::Bound(shape, index) => {
                let part = match (&*shape, step) {
                    (Shape::Parts(parts), Some(step)) => parts.get(step as usize).cloned(),
                    (Shape::Parts(_), None) => None,
                    _ => Some(shape),
                };
                (Origin::Bound(part.unwrap_or_else(|| Shape::Mixed.into()), index), Form::Stored)
            }
            Origin::Carried(held, mut variable) => {
                variable.iter_mut().for_each(|(_, path)| path.push((step, count)));
                (Origin::Carried(self.holdings.part(held, step), variable), Form::Carried)
            }
            Origin::Kept => (Origin::Kept, Form::Carried),
        }
    }

    fn flat_index(&mut self, outer: Option<Expr>, count: u32, index: Expr) -> Expr {
        let Some(outer) = outer else { return index };
        let (span, mut build) = (index.span, self.build());
        let first =
            build.binary(BinaryOp::Multiply, outer.convert(TypeId::U32), Expr::uint(count, span));
        let flat = build.binary(BinaryOp::Add, first, index.convert(TypeId::U32));
        match self.evaluator().literal(&flat) {
            Some(known) => Expr::literal(known, TypeId::U32, span),
            None if self.non_uniform => non_uniform(flat),
            None => flat,
        }
    }

    /// A value as a variable would hold it.
    pub(super) fn load(
        &mut self,
        value: Value,
        ty: TypeId,
        span: Span,
        before: &mut Block,
    ) -> (HeldId, Option<Expr>) {
        let (carrier, holds) = (self.carrier(ty, Form::Carried), self.holds(ty));
        let zero = |ty| Expr::new(ExprKind::Zero, ty, span);
        let (shape, mut index) = match value.origin {
            Origin::Bound(shape, index) => (shape, index),
            Origin::Carried(held, _) => return (held, value.data.or(carrier.map(zero))),
            Origin::Kept => return (HeldId::MIXED, carrier.map(zero)),
        };
        if !holds {
            return (HeldId::NOTHING, value.data.or(carrier.map(zero)));
        }
        if self.program.types.is_resource(ty) {
            let held = match *shape {
                Shape::Resource(id) => self.holdings.intern(Held::One(id.index())),
                Shape::Nothing => HeldId::NOTHING,
                _ => HeldId::MIXED,
            };
            return (
                held,
                carrier.map(|ty| index.map_or(Expr::uint(0, span), |it| it.convert(ty))),
            );
        }
        let count = self.length(ty).filter(|&count| self.spend(count as usize, span));
        let Some(count) = count else {
            self.fail("an array of resources without a length cannot be copied", span);
            return (HeldId::NOTHING, carrier.map(zero));
        };
        if let Some(index) = index.as_mut().filter(|index| index.has_effects()) {
            *index = self.build().save(before, "index", index.take());
        }
        let mut whole = Value { data: value.data, origin: Origin::Bound(shape, index) };
        if let Some(data) = whole.data.as_mut().filter(|data| data.has_effects()) {
            self.build().pin(before, data);
        }
        let (mut held, mut parts) = (Vec::new(), Vec::new());
        for at in 0..count {
            let (part, ty) = match self.program.types[ty] {
                Type::Array(element, _) => {
                    (self.element(whole.clone(), ty, Expr::uint(at, span), before), element)
                }
                _ => {
                    let member = self.program.types.members(ty)[at as usize].ty;
                    (self.member(whole.clone(), ty, at, before), member)
                }
            };
            let (part_held, part) = self.load(part, ty, span, before);
            held.push(part_held);
            parts.extend(part);
        }
        let data = match carrier == self.carrier(ty, Form::Stored) {
            true => whole.data.or(carrier.map(zero)),
            false => carrier.map(|ty| Expr::new(ExprKind::Construct(parts), ty, span)),
        };
        (self.holdings.of_parts(held), data)
    }

    /// A resource as the operand of an operation.
    pub(super) fn resource(&mut self, expr: Expr, before: &mut Block) -> Expr {
        let (ty, span) = (expr.ty, expr.span);
        match expr.kind {
            ExprKind::Construct(mut pair) if self.program.types.is_resource(ty) => {
                self.operands(&mut pair, before);
                self.pair(pair, ty, span)
            }
            ExprKind::Op(Op::NonUniform, mut operands) if operands.len() == 1 => {
                let mut resource = self.resource(operands.remove(0), before);
                let mark = |part: &mut Expr| {
                    if let ExprKind::Index(_, index) = &mut part.kind {
                        **index = non_uniform(index.take());
                    }
                };
                match &mut resource.kind {
                    ExprKind::Construct(pair) => pair.iter_mut().for_each(mark),
                    _ => mark(&mut resource),
                }
                resource
            }
            _ => {
                let value = self.value(expr, before);
                self.direct(value, ty, span, before)
            }
        }
    }

    fn pair(&mut self, pair: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
        let mut combined = self.program.types[ty];
        let texture = pair.first().map(|texture| self.program.types[texture.ty]);
        if let (Type::Texture(combined), Some(Type::Texture(texture))) = (&mut combined, texture) {
            combined.shadow |= texture.shadow && !self.is_plain_sampler(pair.last());
        }
        Expr::new(ExprKind::Construct(pair), self.program.types.intern(combined), span)
    }

    fn is_plain_sampler(&self, sampler: Option<&Expr>) -> bool {
        sampler.is_some_and(|it| self.program.types[it.ty] == Type::Sampler { comparison: false })
    }

    /// The global that a value is in, and its index there.
    pub(super) fn single(&self, value: &Value) -> Option<(GlobalId, Option<Expr>)> {
        match &value.origin {
            Origin::Bound(shape, index) => match **shape {
                Shape::Resource(id) => Some((id, index.clone())),
                _ => None,
            },
            Origin::Carried(held, _) => match *self.holdings.get(*held) {
                Held::One(id) => Some((GlobalId(id as u32), value.data.clone())),
                _ => None,
            },
            Origin::Kept => None,
        }
    }

    pub(super) fn direct(
        &mut self,
        value: Value,
        ty: TypeId,
        span: Span,
        before: &mut Block,
    ) -> Expr {
        let is_carried = matches!(value.origin, Origin::Carried(..)) && self.non_uniform;
        if let Some((id, index)) = self.single(&value) {
            let index = index.map(|index| if is_carried { non_uniform(index) } else { index });
            return self.element_of(id, index, span, before);
        }
        let held = match (value.origin, &value.data) {
            (Origin::Kept, Some(resource)) => return resource.clone(),
            (Origin::Carried(held, _), _) => self.holdings.get(held).clone(),
            _ => Held::Mixed,
        };
        let Held::Pair(texture, sampler) = held else {
            let fault = match held {
                Held::Nothing => "this resource is used before it is set",
                _ => {
                    "which resource this is depends on the run, and no target can choose between \
                     bindings; put them in an array of resources and choose the index"
                }
            };
            self.fail(fault, span);
            return Expr::new(ExprKind::Zero, ty, span);
        };
        let both = value.data.map(|both| self.build().save(before, "indices", both));
        let halves = [(texture, BinaryOp::And, 0xffff), (sampler, BinaryOp::ShiftRight, 16)];
        let halves = halves.map(|(id, op, by)| {
            let index =
                both.clone().map(|both| self.build().binary(op, both, Expr::uint(by, span)));
            let index = index.map(|index| if is_carried { non_uniform(index) } else { index });
            self.element_of(GlobalId(id as u32), index, span, before)
        });
        self.pair(halves.into(), ty, span)
    }

    fn element_of(
        &mut self,
        id: GlobalId,
        index: Option<Expr>,
        span: Span,
        before: &mut Block,
    ) -> Expr {
        let whole = global(self.program, id, span);
        match (self.program.types[whole.ty], index) {
            (Type::Array(element, _), Some(index)) => whole.index(index, element),
            (_, index) => {
                discard(index, before);
                whole
            }
        }
    }
}
