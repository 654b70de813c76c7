//! What naga has no instruction for, as calls of functions that the CPU engine knows by their
//! names.
//!
//! Conversions of small floats and accesses to tensors are the helpers that raising makes. They are
//! added to a copy of the tree once lowering has found that it needs them.

use crate::call::Arguments;
use crate::words::Address;
use crate::{Fact, Facts, Lowerer, Value};
use naga::{AtomicFunction, Expression, GlobalVariable, Handle, Statement};
use shaderlens_ir::intrinsics::texel::TexelAtomic;
use shaderlens_ir::intrinsics::{BYTE_LENGTH, name};
use shaderlens_model::Scalar;
use shaderlens_raise::memory::tensor_accesses_to_calls;
use shaderlens_raise::values::Maker;
use shaderlens_tree::{BinaryOp, FunctionId, Program, TypeId, UnaryOp};

/// From a small float to `float`, or from a scalar of 32 or 64 bits to a small float.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Conversion {
    pub from: Scalar,
    pub to: Scalar,
    pub width: u32,
    pub saturates: bool,
}

/// The functions that were added to the tree.
#[derive(Default)]
pub(crate) struct Helpers {
    /// The index of the first, if there are any.
    first: Option<usize>,
    conversions: Vec<(Conversion, FunctionId)>,
}

impl Helpers {
    /// `None` when the program needs none.
    pub fn add(program: &Program, facts: &Facts) -> Option<(Program, Self)> {
        facts.iter().find(|fact| matches!(fact, Fact::Converts(_) | Fact::AccessesTensors))?;
        let (mut tree, mut conversions) = (program.clone(), Vec::new());
        if facts.contains(&Fact::AccessesTensors) {
            tensor_accesses_to_calls(&mut tree);
        }
        let mut maker = Maker::new(&mut tree);
        for fact in facts {
            if let &Fact::Converts(it) = fact {
                conversions.push((it, maker.conversion(it.from, it.to, it.width, it.saturates)));
            }
        }
        Some((tree, Self { first: Some(program.functions.len()), conversions }))
    }

    pub fn has(&self, function: FunctionId) -> bool {
        self.first.is_some_and(|first| function.index() >= first)
    }
}

/// A function that is built in naga's IR, once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// Of this many bytes.
    NarrowStore(Handle<GlobalVariable>, u32),
    ByteLength,
    TexelAtomic(TexelAtomic),
}

impl Lowerer<'_> {
    pub(crate) fn convert_small(&mut self, value: Value, to: Scalar, saturates: bool) -> Value {
        let (from, width) = (self.scalar(value.ty), self.width(value.ty));
        let (wanted, ty) =
            (Conversion { from, to, width, saturates }, self.types.with_scalar(value.ty, to));
        let Some(&(_, function)) = self.helpers.conversions.iter().find(|it| it.0 == wanted) else {
            self.facts.insert(Fact::Converts(wanted));
            // It is no constant, so that whatever depends on it is lowered as it will be.
            let stand_in = self.zero(ty);
            return self.opaque(stand_in);
        };
        let mut arguments = Arguments::default();
        self.pass_value(value, &mut arguments);
        Value { ty, ..self.finish_call(function, arguments) }
    }

    /// Stores the low bytes of a word. Two atomics that touch only those bytes cannot undo a
    /// neighbour's store, as a load and a store could.
    pub(crate) fn store_narrow(&mut self, address: Address, word: Value, bytes: u32) {
        let offset = self.byte_offset(address);
        let arguments: Vec<_> = address.index.into_iter().chain([offset, word]).collect();
        let store = |this: &mut Self| {
            let index = address.index.map(|_| this.word_argument("which"));
            let [offset, word] = ["offset", "value"].map(|name| this.word_argument(name));
            let start = Address::new(address.key, address.global, address.kind, index);
            let address = this.advance_bytes(start, offset, 1);
            let (pointer, _, shift) = this.cell(address);
            let mask = this.uint(u32::MAX >> (32 - 8 * bytes));
            let bits = this.binary(BinaryOp::And, word, mask);
            let [mask, bits] = [mask, bits].map(|it| {
                this.naga_binary(naga::BinaryOperator::ShiftLeft, it, shift, TypeId::U32)
            });
            let kept = this.unary(UnaryOp::BitNot, mask);
            for (fun, value) in [(AtomicFunction::And, kept), (AtomicFunction::InclusiveOr, bits)] {
                let old = Expression::AtomicResult {
                    ty: this.value_type(TypeId::U32),
                    comparison: false,
                };
                let result = Some(this.append(old));
                this.push(Statement::Atomic { pointer, fun, value: value.handle, result });
            }
            this.push(Statement::Return { value: None });
        };
        let function = self.intrinsic(Intrinsic::NarrowStore(address.global, bytes), &|this| {
            let buffer = this.module.global_variables[address.global].name.as_deref();
            let name = name(&format!("store{}", 8 * bytes), buffer.unwrap_or_default());
            this.generate(name, &store)
        });
        self.call_with(function, &arguments, TypeId::VOID);
    }

    /// The bytes in a buffer of so many words. An engine that knows of bytes after the last whole
    /// word counts those too.
    pub(crate) fn byte_length(&mut self, words: Value) -> Value {
        let function = self.intrinsic(Intrinsic::ByteLength, &|this| {
            this.generate(BYTE_LENGTH.into(), &|this| {
                let (words, ty) = (this.word_argument("words"), this.value_type(TypeId::U32));
                let value = Some(this.binary_with(BinaryOp::Multiply, words, 4).handle);
                this.frame.function.result = Some(naga::FunctionResult { ty, binding: None });
                this.push(Statement::Return { value });
            })
        });
        self.call_with(function, &[words], TypeId::U32)
    }

    pub(crate) fn call_texel_atomic(
        &mut self,
        atomic: TexelAtomic,
        arguments: &[Value],
        ty: TypeId,
    ) -> Value {
        let function = self
            .intrinsic(Intrinsic::TexelAtomic(atomic), &|this| atomic.declare(&mut this.module));
        self.call_with(function, arguments, ty)
    }

    fn intrinsic(
        &mut self,
        which: Intrinsic,
        make: &dyn Fn(&mut Self) -> Handle<naga::Function>,
    ) -> Handle<naga::Function> {
        if let Some(&(_, function)) = self.intrinsics.iter().find(|it| it.0 == which) {
            return function;
        }
        let function = make(self);
        self.intrinsics.push((which, function));
        function
    }

    fn generate(&mut self, name: String, body: &dyn Fn(&mut Self)) -> Handle<naga::Function> {
        let (mut frame, ()) = self.in_new_frame(|this| {
            this.frame.generated = true;
            body(this);
        });
        frame.function.name = Some(name);
        self.module.functions.append(frame.function, naga::Span::UNDEFINED)
    }

    fn word_argument(&mut self, name: &str) -> Value {
        let ty = self.value_type(TypeId::U32);
        Value { handle: self.argument(name, ty, None), ty: TypeId::U32, held: Default::default() }
    }

    fn call_with(
        &mut self,
        function: Handle<naga::Function>,
        arguments: &[Value],
        ty: TypeId,
    ) -> Value {
        self.call_function(function, arguments.iter().map(|it| it.handle).collect(), ty)
    }
}
