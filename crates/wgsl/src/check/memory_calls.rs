//! The built-in functions that take a pointer.

use super::{Checker, Memory, Operand};
use crate::syntax::ast::Name;
use crate::types::{Kind, ResultOf, Space, Ty};
use shaderlens_model::Span;
use shaderlens_tree::{AtomicOp, BinaryOp, Expr, Length, Op, TypeId};

const ATOMICS: [(&str, AtomicOp); 13] = [
    ("atomicAdd", AtomicOp::Add),
    ("atomicAnd", AtomicOp::And),
    ("atomicCompareExchangeWeak", AtomicOp::CompareExchangeWeak),
    ("atomicExchange", AtomicOp::Exchange),
    ("atomicLoad", AtomicOp::Load),
    ("atomicMax", AtomicOp::Max),
    ("atomicMin", AtomicOp::Min),
    ("atomicOr", AtomicOp::Or),
    ("atomicStore", AtomicOp::Store),
    ("atomicStoreMax", AtomicOp::Max),
    ("atomicStoreMin", AtomicOp::Min),
    ("atomicSub", AtomicOp::Subtract),
    ("atomicXor", AtomicOp::Xor),
];

pub(super) fn takes_pointer(name: &str) -> bool {
    crate::builtins::SPECIAL.contains(&name) && !matches!(name, "bitcast" | "debugPrintf")
}

/// For the editor. `;` stands for a comma inside a type.
pub(super) fn signature(name: &str) -> Option<&'static str> {
    Some(match name {
        "arrayLength" => "ptr<storage; array<T>> -> u32",
        "bufferLength" => "ptr<AS; buffer> -> u32",
        "workgroupUniformLoad" => "ptr<workgroup; T> -> T",
        "atomicLoad" => "ptr<AS; atomic<T>> -> T",
        "atomicStore" => "ptr<AS; atomic<T>>, T",
        "atomicStoreMax" | "atomicStoreMin" => "ptr<storage; atomic<vec2u>>, vec2u",
        "atomicCompareExchangeWeak" => "ptr<AS; atomic<T>>, T, T -> ExchangeResult<T>",
        _ if name.starts_with("atomic") => "ptr<AS; atomic<T>>, T -> T",
        _ => return None,
    })
}

impl Checker<'_, '_> {
    /// What the first argument points to, if it is what `test` wants. Reports why not.
    pub(super) fn pointee(
        &mut self,
        name: Name,
        pointer: &Operand,
        wanted: &str,
        test: &dyn Fn(&Self, Ty, Space) -> bool,
    ) -> Option<(Ty, Memory)> {
        if let (Kind::Pointer(space, store, _), Some(memory)) =
            (self.types[pointer.ty].kind, pointer.memory)
            && test(self, store, space)
        {
            return Some((store, memory));
        }
        let mut message = format!("`{}` takes a pointer to {wanted}", name.text);
        message += &match pointer
            .memory
            .filter(|it| pointer.is_reference && test(self, pointer.ty, it.space))
        {
            Some(_) => format!(
                ": write `&{}`",
                crate::report::shortened(&self.text[pointer.span().range()])
            ),
            None => format!(", not `{}`", self.types.name(pointer.ty)),
        };
        self.error(message, pointer.span());
        None
    }

    pub(super) fn memory_call(
        &mut self,
        name: Name,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        if let Some(&(_, op)) = ATOMICS.iter().find(|(known, _)| *known == name.text) {
            return self.atomic_call(name, op, arguments, span);
        }
        self.arity(name, &arguments, 1, span)?;
        let pointer = arguments.remove(0);
        match name.text {
            "arrayLength" => {
                let test = |this: &Self, ty: Ty, _| {
                    matches!(this.types[ty].kind, Kind::Array(_, Length::Runtime))
                };
                self.pointee(name, &pointer, "an array without a length", &test)?;
                Some(self.operation(Op::ArrayLength, vec![pointer.expr], Ty::U32, span))
            }
            "bufferLength" => {
                let length = match self.buffer_size(name, &pointer)?.0 {
                    Length::Fixed(bytes) => Expr::uint(bytes, span),
                    Length::Override(id) => {
                        let ty = self.types.program[id].ty;
                        Expr::new(shaderlens_tree::ExprKind::Global(id), ty, span)
                            .convert(TypeId::U32)
                    }
                    Length::Runtime => {
                        let words =
                            Expr::op(Op::ArrayLength, vec![pointer.expr], TypeId::U32, span);
                        Expr::binary(BinaryOp::Multiply, words, Expr::uint(4, span), TypeId::U32)
                    }
                };
                Some(Operand::runtime(Ty::U32, length))
            }
            _ => {
                let test = |this: &Self, ty: Ty, space| {
                    let described = &this.types[ty];
                    space == Space::Workgroup
                        && (described.is_constructible()
                            || matches!(described.kind, Kind::Atomic(_)))
                };
                let (store, memory) =
                    self.pointee(name, &pointer, "data of a fixed size in `workgroup`", &test)?;
                self.uses.read(memory.root, span);
                self.collective(name, None, span);
                let ty = if let Kind::Atomic(of) = self.types[store].kind { of } else { store };
                Some(self.operation(Op::UniformLoad, vec![pointer.expr], ty, span))
            }
        }
    }

    fn atomic_call(
        &mut self,
        name: Name,
        op: AtomicOp,
        arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let count = match op {
            AtomicOp::Load => 1,
            AtomicOp::CompareExchangeWeak => 3,
            _ => 2,
        };
        self.arity(name, &arguments, count, span)?;
        let is_wide = matches!(name.text, "atomicStoreMax" | "atomicStoreMin");
        let test = |this: &Self, ty: Ty, _| matches!(this.types[ty].kind, Kind::Atomic(of) if matches!(this.types[of].kind, Kind::Vector(..)) == is_wide);
        let wanted = if is_wide { "an `atomic<vec2<u32>>`" } else { "an atomic integer" };
        let (store, memory) = self.pointee(name, &arguments[0], wanted, &test)?;
        let Kind::Atomic(of) = self.types[store].kind else { return None };
        if op != AtomicOp::Store {
            self.uses.read(memory.root, span);
        }
        if op != AtomicOp::Load {
            self.uses.write(memory.root, span);
        }
        let mut parts = Vec::new();
        for (index, mut argument) in arguments.into_iter().enumerate() {
            if index > 0 {
                let purpose = || format!("for argument {} of `{}`", index + 1, name.text);
                argument = self.convert(argument, of, &purpose, None);
            }
            parts.push(self.spell(argument));
        }
        if is_wide {
            self.untranslatable("the WGSL feature `atomic_vec2u_min_max`", span);
        } else if of == Ty::F32
            && !matches!(
                op,
                AtomicOp::Add
                    | AtomicOp::Subtract
                    | AtomicOp::Exchange
                    | AtomicOp::Load
                    | AtomicOp::Store
            )
        {
            self.error(format!("`{}` needs an atomic integer", name.text), span);
        }
        let ty = match op {
            _ if is_wide => Ty::VOID,
            AtomicOp::Store => Ty::VOID,
            AtomicOp::CompareExchangeWeak => {
                self.types.intern(Kind::Result(ResultOf::CompareExchange, of))
            }
            _ => of,
        };
        Some(self.operation(Op::Atomic(op), parts, ty, span))
    }
}
