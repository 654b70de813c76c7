//! A byte in a buffer or in workgroup memory, with what is known of its alignment.

use crate::values::helpers::{holes, returning};
use crate::values::maker::{Maker, NOWHERE, integer, op, uint};
use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Block, Expr, ExprKind, GlobalId, Op, Type, TypeId};

/// Alignment beyond a register of a constant buffer changes no code.
const REGISTER: u32 = 16;

#[derive(Clone)]
pub(super) struct Address {
    /// A buffer, or an array of words in workgroup memory.
    pub memory: Expr,
    /// `uint`s in the order of their evaluation, each with the bytes that it counts.
    terms: Vec<(Expr, u32)>,
    pub fixed: u32,
    /// A power of two that divides every term.
    align: u32,
    /// What lies there fills words, so the whole is a multiple of four even if no term is.
    fills_words: bool,
}

/// Makes what stands for an access from its address and its other operands.
pub(super) type Access<'a, T> = &'a dyn Fn(&mut Maker, &Address, &[Expr]) -> T;

/// The global that this is, or is an element of.
pub(super) fn direct_global(memory: &Expr) -> Option<GlobalId> {
    match &memory.kind {
        ExprKind::Global(id) => Some(*id),
        ExprKind::Index(base, _) => direct_global(base),
        _ => None,
    }
}

impl Address {
    pub fn new(memory: Expr) -> Self {
        Self { memory, terms: Vec::new(), fixed: 0, align: REGISTER, fills_words: false }
    }

    pub fn plus(&self, bytes: u32) -> Self {
        Self { fixed: self.fixed.wrapping_add(bytes), fills_words: false, ..self.clone() }
    }

    /// Moves on by `count` times `stride` bytes.
    pub fn advance(&mut self, maker: &mut Maker, count: Expr, stride: u32) {
        let count = maker.cast(count, Scalar::U32);
        match integer(&count) {
            Some(count) => {
                self.fixed = self.fixed.wrapping_add((count as u32).wrapping_mul(stride))
            }
            None => {
                self.align = self.align.min(1 << (stride | REGISTER).trailing_zeros());
                self.terms.push((count, stride));
            }
        }
    }

    /// Finds the sums and products in the offset of a `scalar`, which tell how it is aligned.
    pub fn parse(maker: &mut Maker, memory: Expr, offset: Expr, scalar: Scalar) -> Self {
        let mut address = Self::new(memory);
        address.add_parts(maker, offset, 1, 8);
        // A helper is given the whole offset of a value, which is aligned as its scalars are.
        let function = &maker.program[maker.function];
        let is_given = |it: &Expr| {
            function.parameters.iter().any(|given| it.kind == ExprKind::Local(given.local))
        };
        let is_aligned =
            |(count, stride): &(Expr, u32)| stride % 4 == 0 || *stride == 1 && is_given(count);
        if scalar.size() >= 4
            && function.span == NOWHERE
            && address.fixed.is_multiple_of(4)
            && address.terms.iter().all(is_aligned)
        {
            address.align = address.align.max(4);
        }
        address
    }

    fn add_parts(&mut self, maker: &mut Maker, mut count: Expr, stride: u32, depth: u32) {
        let is_word = |it: &Expr| matches!(it.ty, TypeId::I32 | TypeId::U32);
        let times = |it: &Expr| {
            integer(it)
                .filter(|it| (1..1 << 20).contains(it))
                .and_then(|it| stride.checked_mul(it as u32))
        };
        match &mut count.kind {
            _ if depth == 0 => self.advance(maker, count, stride),
            ExprKind::Convert(inner)
                if is_word(inner) && matches!(inner.kind, ExprKind::Binary(..)) && stride == 1 =>
            {
                self.add_parts(maker, inner.take(), stride, depth - 1)
            }
            ExprKind::Binary(BinaryOp::Add, a, b) if stride == 1 => {
                self.add_parts(maker, a.take(), stride, depth - 1);
                self.add_parts(maker, b.take(), stride, depth - 1);
            }
            ExprKind::Binary(BinaryOp::Multiply, a, b) if let Some(stride) = times(a) => {
                self.advance(maker, b.take(), stride)
            }
            ExprKind::Binary(BinaryOp::Multiply, a, b) if let Some(stride) = times(b) => {
                self.advance(maker, a.take(), stride)
            }
            _ => self.advance(maker, count, stride),
        }
    }

    pub fn aligned_for(&self, scalar: Scalar) -> Self {
        Self { fills_words: scalar.size() >= 4, ..self.clone() }
    }

    /// How many bytes it is past a multiple of `unit`, if that is known.
    pub fn within(&self, unit: u32) -> Option<u32> {
        (self.align >= unit).then_some(self.fixed % unit)
    }

    pub fn is_fixed(&self) -> bool {
        self.terms.is_empty()
    }

    /// The whole units before it.
    pub fn index(&self, maker: &mut Maker, unit: u32) -> Expr {
        // What is negative as an `int` must wrap around before it is divided.
        if unit > 1 && (self.align < unit || self.fixed > i32::MAX as u32) {
            let step = self.step(unit);
            let steps = self.index(maker, step);
            return maker.binary_with(BinaryOp::Divide, steps, unit / step);
        }
        let terms = self.terms.iter().map(|(count, stride)| match stride % unit {
            0 => maker.binary(BinaryOp::Multiply, uint(stride / unit), count.clone()),
            _ => maker.binary_with(BinaryOp::Divide, count.clone(), unit),
        });
        let terms = terms.chain([uint(self.fixed / unit)]).collect();
        maker.fold(BinaryOp::Add, terms)
    }

    /// The bits before it in its word.
    pub fn shift(&self, maker: &mut Maker) -> Expr {
        if let Some(bytes) = self.within(4) {
            return uint(8 * bytes);
        }
        let step = self.step(4);
        let operands = [self.index(maker, step), uint(4 / step), uint(8 * step)];
        maker.evaluate("steps each bits: steps % each * bits", &operands)
    }

    /// The most bytes, below `unit`, that it is known to be a multiple of.
    fn step(&self, unit: u32) -> u32 {
        let bits = self.terms.iter().fold(self.fixed | (unit / 2), |bits, term| bits | term.1);
        if self.fixed > i32::MAX as u32 { 1 } else { 1 << bits.trailing_zeros() }
    }

    /// A constant buffer, which is an array of `uint4`.
    pub fn is_in_registers(&self, maker: &Maker) -> bool {
        let Type::Buffer(buffer) = maker.kind(self.memory.ty) else { return false };
        !matches!(maker.kind(buffer.contents), Type::Array(TypeId::U32, _))
    }

    /// In a constant buffer, at a component that only a run tells.
    pub fn is_searched(&self, maker: &Maker) -> bool {
        self.is_in_registers(maker) && self.within(REGISTER).is_none()
    }

    /// The array of its memory's words or registers.
    pub fn cells(&self, maker: &Maker) -> Expr {
        match maker.kind(self.memory.ty) {
            Type::Buffer(buffer) => self.memory.clone().contents(buffer.contents),
            _ => self.memory.clone(),
        }
    }

    /// What chooses the memory: its indices, or all of it where it is not a global.
    fn choices(memory: &mut Expr) -> Vec<&mut Expr> {
        if direct_global(memory).is_none() {
            return vec![memory];
        }
        let ExprKind::Index(base, index) = &mut memory.kind else { return Vec::new() };
        let mut choices = Self::choices(base);
        choices.push(index);
        choices
    }

    /// The access in place where that is short, and otherwise as [`Self::call`] has it.
    pub fn apply(
        &self,
        maker: &mut Maker,
        name: &str,
        values: Vec<Expr>,
        ty: TypeId,
        access: Access<Expr>,
    ) -> Expr {
        let mut inner = self.clone();
        let mut slots = Self::choices(&mut inner.memory);
        slots.extend(inner.terms.iter_mut().map(|term| &mut term.0));
        let own = slots.len();
        let operands: Vec<_> =
            slots.iter_mut().map(|it| it.take()).chain(values.iter().cloned()).collect();
        let holes = holes(&operands);
        slots.into_iter().zip(&holes).for_each(|(slot, hole)| *slot = hole.clone());
        let template = access(maker, &inner, &holes[own..]);
        if maker.fits_in_place(&template, &operands) {
            return maker.substitute(template, operands);
        }
        let align = if self.is_in_registers(maker) { REGISTER } else { 4 };
        self.call(maker, name, align, values, ty, &|maker, at, values| {
            vec![returning(access(maker, at, values))]
        })
    }

    /// Calls a helper that takes the offset and then `values`. It is named for the memory too, and
    /// there is one for each alignment up to `most_align`.
    pub fn call(
        &self,
        maker: &mut Maker,
        name: &str,
        most_align: u32,
        values: Vec<Expr>,
        ty: TypeId,
        body: Access<Block>,
    ) -> Expr {
        let align = self.align.min(1 << (self.fixed | most_align).trailing_zeros());
        let align = if self.fills_words { align.max(4) } else { align };
        let mut memory = self.memory.clone();
        let varies = memory.contains(&|it| match it.kind {
            ExprKind::Local(id) => maker.program[maker.function][id].qualifiers.non_uniform,
            _ => matches!(it.kind, ExprKind::Op(Op::NonUniform, _)),
        });
        let (stem, id) = match direct_global(&memory) {
            Some(id) => (maker.program[id].name.as_str(), id.0),
            None => ("buffer", u32::MAX),
        };
        let name = format!("{stem}_{name}#{id},{align},{}", u32::from(varies));
        let choices = Self::choices(&mut memory).into_iter().map(|it| match &mut it.kind {
            _ if id == u32::MAX => it.take(),
            ExprKind::Op(Op::NonUniform, index) => maker.cast(index[0].take(), Scalar::U32),
            _ => maker.cast(it.take(), Scalar::U32),
        });
        let mut arguments: Vec<_> = choices.collect();
        let own = arguments.len();
        let names = if id == u32::MAX { "buffer " } else { "which " }.repeat(own) + "offset";
        arguments.push(self.index(maker, 1));
        arguments.extend(values);
        memory.rewrite(&mut |it| it.span = NOWHERE);
        maker.call(&name, &names, arguments, ty, &|maker, parameters| {
            let mut memory = memory.clone();
            for (slot, parameter) in Self::choices(&mut memory).into_iter().zip(parameters) {
                let marks = varies && id != u32::MAX;
                *slot = if marks {
                    op(Op::NonUniform, vec![parameter.clone()], parameter.ty)
                } else {
                    parameter.clone()
                };
            }
            let inner = Self {
                memory,
                terms: vec![(parameters[own].clone(), 1)],
                fixed: 0,
                align,
                fills_words: false,
            };
            body(maker, &inner, &parameters[own + 1..])
        })
    }
}
