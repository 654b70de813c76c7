//! The primitive operations.

use crate::atomics::Cell;
use crate::memory::SiteKind;
use crate::place::{Place, Step};
use crate::{Fact, Lowerer, Value};
use naga::{Barrier, Expression, MathFunction, Statement};
use shaderlens_model::{Scalar, Stage};
use shaderlens_tree::{AtomicOp, Expr, Op, Type, TypeId};

impl Lowerer<'_> {
    /// The result may still need converting to `ty`.
    pub(crate) fn op(&mut self, op: &Op, arguments: &[Expr], ty: TypeId, is_used: bool) -> Value {
        match (op, arguments) {
            (Op::Atomic(op), [place, values @ ..]) => {
                let (place, values) = (self.place(place), self.values(values));
                match self.types[place.ty] {
                    Type::Atomic(_) => self.declared_atomic(*op, &place, &values, ty, is_used),
                    _ => self.atomic(*op, &place, &values, is_used),
                }
            }
            (Op::Math(fun @ (MathFunction::Modf | MathFunction::Frexp)), [value, place]) => {
                let (value, place) = (self.value(value), self.written_place(place));
                let (fraction, other) = self.split(*fun, value);
                let other = self.convert(other, place.ty);
                self.store(&place, other);
                fraction
            }
            (Op::Defined(definition), _) => self.expand(definition, arguments),
            (Op::NonUniform, [value]) => self.value(value),
            (Op::Sample(sample), [rest @ .., offset]) if sample.offset => {
                let mut values = self.values(rest);
                values.push(self.folded(offset));
                self.op_on_values(op, &values, ty)
            }
            (Op::View, _) => {
                let place = self.view(arguments, ty);
                if is_used { self.load(&place) } else { self.void() }
            }
            (Op::UniformLoad, [place]) => {
                let place = self.place(place);
                self.uniform_load(&place, ty)
            }
            (Op::ArrayLength, [array]) => {
                let array = self.place(array);
                self.array_length(&array)
            }
            _ => {
                let values = self.values(arguments);
                self.op_on_values(op, &values, ty)
            }
        }
    }

    fn op_on_values(&mut self, op: &Op, values: &[Value], ty: TypeId) -> Value {
        match (op, values) {
            (Op::Math(fun @ (MathFunction::Modf | MathFunction::Frexp)), &[value]) => {
                let (fraction, other) = self.split(*fun, value);
                let parts = [(0, fraction), (1, other)].map(|(index, part)| {
                    let wanted = self.part_type(ty, Step::Fixed(index));
                    self.convert(part, wanted)
                });
                self.compose(ty, &parts)
            }
            (Op::Math(fun), _) => self.math(*fun, values),
            (Op::Multiply, &[left, right]) => self.multiply(left, right),
            (Op::Select, &[condition, accept, reject])
            | (Op::SelectReversed, &[reject, accept, condition]) => {
                self.select(condition, accept, reject)
            }
            (Op::All | Op::Any, &[value]) => self.reduce(value, *op == Op::All),
            (Op::Equal, &[left, right]) => self.equal(left, right),
            (Op::IsNan | Op::IsInf, &[value]) => self.classify(value, *op == Op::IsNan),
            (Op::Bitcast, &[value]) => self.bitcast(value, ty),
            (Op::SaturatingConvert, &[value]) => self.encode(value, self.scalar(ty), true),
            (Op::FloatToHalfBits, &[value]) => self.half_bits(value, true),
            (Op::HalfBitsToFloat, &[value]) => self.half_bits(value, false),
            (&Op::Derivative(axis, control), &[value]) => self.derivative(axis, control, value),
            (Op::Input(builtin), []) => self.builtin(*builtin),
            (Op::WorkgroupSize, []) => self.workgroup_size(),
            (&Op::ControlBarrier(barrier), []) => self.barrier(barrier, true),
            (&Op::MemoryBarrier(barrier), []) => self.barrier(barrier, false),
            (Op::BufferStride, &[buffer]) => {
                let Type::Buffer(buffer) = self.types[buffer.ty] else { return self.zero(ty) };
                let stride = self.lay_out(buffer.contents, buffer.layout, buffer.major).stride();
                self.uint(stride)
            }
            (&Op::Counter(change), &[buffer]) => self.count(buffer, change),
            (Op::Printf(format), _) => self.printf(format, values),
            (Op::Sample(sample), &[texture, ref rest @ ..]) => {
                self.sample(*sample, texture, rest, ty)
            }
            (Op::TextureLoad, &[texture, coordinate, ref rest @ ..]) => {
                self.load_texel(texture, coordinate, rest.first().copied(), ty)
            }
            (
                Op::TextureSize | Op::TextureLevels | Op::TextureSamples,
                &[texture, ref rest @ ..],
            ) => self.query(op, texture, rest.first().copied(), ty),
            (Op::TensorRead { .. } | Op::TensorWrite { .. } | Op::TensorSize, _) => {
                self.facts.insert(Fact::AccessesTensors);
                self.zero(ty)
            }
            _ => self.subgroup_op(op, values, ty),
        }
    }

    /// Whether the code is for this stage, where it does something that only this stage has. In WGSL
    /// it could not be for another.
    pub(crate) fn is_in(&mut self, stage: Stage) -> bool {
        self.frame.depends_on_entry |= !self.is_wgsl();
        self.is_wgsl() || self.entry.is_some_and(|entry| entry.stage == stage)
    }

    fn uniform_load(&mut self, place: &Place, ty: TypeId) -> Value {
        if let SiteKind::Plain(pointer) = self.site(place).kind {
            let loaded = Expression::WorkGroupUniformLoadResult { ty: self.value_type(ty) };
            let result = self.emit(loaded, ty);
            self.push(Statement::WorkGroupUniformLoad { pointer, result: result.handle });
            return result;
        }
        self.barrier(Barrier::WORK_GROUP, true);
        let value = self.load(place);
        self.barrier(Barrier::WORK_GROUP, true);
        value
    }

    fn derivative(
        &mut self,
        axis: naga::DerivativeAxis,
        ctrl: naga::DerivativeControl,
        value: Value,
    ) -> Value {
        if self.is_matrix(value.ty) {
            return self
                .by_rows(value.ty, &[value], &mut |this, row| this.derivative(axis, ctrl, row[0]));
        }
        let value = self.cast(value, Scalar::F32);
        if self.is_in(Stage::Fragment) {
            self.emit(Expression::Derivative { axis, ctrl, expr: value.handle }, value.ty)
        } else if self.is_in(Stage::Compute) {
            self.quad_derivative(axis, ctrl, value)
        } else {
            self.fail("a vertex shader cannot take derivatives", value.ty)
        }
    }

    fn barrier(&mut self, barrier: Barrier, waits: bool) -> Value {
        if !self.is_in(Stage::Compute) {
            // naga has no fence there. No engine runs those stages, and MSL refuses the shader.
            if !waits && barrier.intersects(Barrier::STORAGE | Barrier::TEXTURE) {
                return self.zero(TypeId::VOID);
            }
            return self
                .fail("only a compute shader has a workgroup for this barrier", TypeId::VOID);
        }
        // An empty set would be written as no instruction at all.
        let barrier = if barrier.is_empty() { Barrier::WORK_GROUP } else { barrier };
        self.push(if waits {
            Statement::ControlBarrier(barrier)
        } else {
            Statement::MemoryBarrier(barrier)
        });
        self.void()
    }

    fn count(&mut self, buffer: Value, change: i32) -> Value {
        let Some((resource, index)) = self.resolve(buffer) else { return self.uint(0) };
        let Some(counter) = self.resources[resource].companion else {
            self.facts.insert(Fact::Counted(resource));
            return self.uint(0);
        };
        let mut pointer = self.global_pointer(counter, index);
        if index.is_some() {
            pointer = self.access(pointer, Step::Fixed(0));
        }
        let op = if change < 0 { AtomicOp::Subtract } else { AtomicOp::Add };
        let amount = self.uint(change.unsigned_abs());
        self.atomic_in_cell(
            Cell { pointer, ty: TypeId::U32, shift: None },
            op,
            &[amount],
            TypeId::U32,
        )
    }
}
