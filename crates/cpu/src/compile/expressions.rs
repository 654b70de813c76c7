//! Expressions.

use super::functions::Call;
use super::pointers::Pointer;
use super::{Builder, Num, Result, Value};
use crate::code::{Op, Operands};
use crate::lanes::{Bits, Reg};
use naga::{
    BinaryOperator, Expression, Handle, Literal, MathFunction, RelationalFunction, Scalar,
    ScalarKind, TypeInner,
};
use std::rc::Rc;

impl<'a> Builder<'a> {
    pub(super) fn type_of(&self, call: &Call<'a>, handle: Handle<Expression>) -> &'a TypeInner {
        call.info[handle].ty.inner_with(&self.module.types)
    }

    /// What has not been emitted is a constant or a variable's address, and is made on demand.
    pub(super) fn value(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Value> {
        match &call.values[handle.index()] {
            Some(value) => Ok(value.clone()),
            None => self.expression(call, handle),
        }
    }

    pub(super) fn data(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Rc<[Num]>> {
        match self.value(call, handle)? {
            Value::Data(data) => Ok(data),
            Value::Pointer(_) => Err(self.unsupported("a pointer that is used as a value")),
        }
    }

    pub(super) fn scalar(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Num> {
        self.data(call, handle)?.first().copied().ok_or_else(|| self.unsupported("an empty value"))
    }

    pub(super) fn pointer(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Pointer> {
        match self.value(call, handle)? {
            Value::Pointer(pointer) => Ok(pointer),
            Value::Data(_) => Err(self.unsupported("a value that is used as a pointer")),
        }
    }

    pub(super) fn expression(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Value> {
        let data = match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => {
                return Ok(call.arguments[index as usize].clone());
            }
            Expression::GlobalVariable(global) => {
                return Ok(Value::Pointer(self.globals[global.index()]));
            }
            Expression::LocalVariable(local) => {
                let variable = call.locals[local.index()].map(Value::Pointer);
                return variable.ok_or_else(|| self.unsupported("this use of a variable"));
            }
            Expression::Access { base, index } => {
                let index = self.scalar(call, index)?;
                return self.access(call, base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.unsigned(index);
                return self.access(call, base, index);
            }
            Expression::Load { pointer } => return self.load_expression(call, handle, pointer),
            Expression::Constant(constant) => {
                return self.named_constant(constant).map(Value::Data);
            }
            Expression::Literal(literal) => vec![self.literal(literal)],
            Expression::ZeroValue(ty) => self.zero(&self.module.types[ty].inner)?,
            Expression::Compose { ref components, .. } => {
                let mut data = Vec::new();
                for &component in components {
                    let component = self.data(call, component)?;
                    self.spend(component.len() / 4)?;
                    data.extend_from_slice(&component);
                }
                data
            }
            Expression::Splat { size, value } => vec![self.scalar(call, value)?; size as usize],
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.data(call, vector)?;
                pattern[..size as usize]
                    .iter()
                    .map(|&component| vector[component as usize])
                    .collect()
            }
            Expression::Unary { op, expr } => {
                self.data(call, expr)?.iter().map(|&num| self.unary(op, num)).collect()
            }
            Expression::Binary { op, left, right } => {
                self.binary_expression(call, op, left, right)?
            }
            Expression::Select { condition, accept, reject } => {
                let operands = [
                    self.data(call, condition)?,
                    self.data(call, accept)?,
                    self.data(call, reject)?,
                ];
                self.zip(&operands, |builder, nums| builder.select(nums[0], nums[1], nums[2]))
            }
            Expression::Relational { fun, argument } => {
                let argument = self.data(call, argument)?;
                match fun {
                    RelationalFunction::All => vec![self.reduce(BinaryOperator::And, &argument)],
                    RelationalFunction::Any => {
                        vec![self.reduce(BinaryOperator::InclusiveOr, &argument)]
                    }
                    _ => argument.iter().map(|&num| self.classify(fun, num)).collect(),
                }
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let operands =
                    handles.map(|handle| self.data(call, handle)).collect::<Result<Vec<_>>>()?;
                if fun == MathFunction::ExtractBits {
                    self.observe_narrow_read(call, arg, operands[1][0])?;
                }
                let result = self.math(fun, &operands, self.type_of(call, arg));
                self.check_finite(call, &result, &operands);
                result
            }
            Expression::As { expr, target } => {
                let value = self.data(call, expr)?;
                let result: Vec<Num> = value.iter().map(|&num| self.convert(num, target)).collect();
                self.check_finite(call, &result, &[value]);
                result
            }
            Expression::Bitcast { expr, ty } => {
                let value = self.data(call, expr)?;
                self.bitcast(&value, self.module.types[ty].inner.scalar().unwrap_or(Scalar::U32))
            }
            Expression::ArrayLength(array) => vec![self.array_length(call, array)?],
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => self.image_read(call, handle)?,
            Expression::Derivative { .. } => return Err(self.unsupported("derivatives")),
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. } => {
                return Err(self.unsupported("cooperative matrices"));
            }
            Expression::RayQueryVertexPositions { .. }
            | Expression::RayQueryProceedResult
            | Expression::RayQueryGetIntersection { .. }
            | Expression::HitObjectQuery { .. } => return Err(self.unsupported("ray tracing")),
            _ => return Err(self.unsupported("a value that is used before it is made")),
        };
        Ok(Value::Data(data.into()))
    }

    fn binary_expression(
        &mut self,
        call: &mut Call<'a>,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        let operands = [self.data(call, left)?, self.data(call, right)?];
        if op == BinaryOperator::ShiftRight {
            self.observe_narrow_read(call, left, operands[1][0])?;
        }
        let shared_side = match (op, self.type_of(call, left), self.type_of(call, right)) {
            (
                BinaryOperator::Multiply,
                &TypeInner::Matrix { columns, .. },
                TypeInner::Matrix { .. } | TypeInner::Vector { .. },
            ) => Some(columns),
            (
                BinaryOperator::Multiply,
                &TypeInner::Vector { size, .. },
                TypeInner::Matrix { .. },
            ) => Some(size),
            _ => None,
        };
        let result = match shared_side {
            Some(side) => self.matrix_product(&operands[0], &operands[1], side as usize),
            None => self.zip(&operands, |builder, nums| builder.binary(op, nums[0], nums[1])),
        };
        self.check_finite(call, &result, &operands);
        Ok(result)
    }

    /// Applies a function to each component. A scalar operand stands for all of them.
    pub(super) fn zip(
        &mut self,
        operands: &[Rc<[Num]>],
        function: impl Fn(&mut Self, &[Num]) -> Num,
    ) -> Vec<Num> {
        let length = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let component = |index: usize| {
            let nums: Vec<Num> =
                operands.iter().map(|operand| operand[index.min(operand.len() - 1)]).collect();
            function(self, &nums)
        };
        (0..length).map(component).collect()
    }

    /// `nums` is not empty.
    pub(super) fn reduce(&mut self, op: BinaryOperator, nums: &[Num]) -> Num {
        nums[1..].iter().fold(nums[0], |total, &num| self.binary(op, total, num))
    }

    fn check_finite(&mut self, call: &Call, result: &[Num], operands: &[Rc<[Num]>]) {
        if !self.instrument.checks || call.intrinsic {
            return;
        }
        let is_float = |num: &&Num| num.scalar.kind == ScalarKind::Float;
        let exponent = |num: &Num| if num.is_wide() { num.high } else { num.low };
        let floats = || operands.iter().flat_map(|operand| operand.iter()).filter(is_float);
        for num in result.iter().filter(is_float) {
            let op = Op::CheckFinite {
                wide: num.is_wide(),
                operands_wide: floats().any(|num| num.is_wide()),
            };
            let more = Operands { inputs: floats().map(exponent).collect(), outputs: Vec::new() };
            self.emit_with(op, Reg::ZERO, &[exponent(num)], more);
        }
    }

    fn literal(&mut self, literal: Literal) -> Num {
        let (raw, scalar) = match literal {
            Literal::F64(value) | Literal::AbstractFloat(value) => (value.raw(), Scalar::F64),
            Literal::F32(value) => (value.raw(), Scalar::F32),
            Literal::F16(value) => {
                (crate::halves::from_bits(value.to_bits().into()).raw(), Scalar::F16)
            }
            Literal::U16(value) => (value.into(), Scalar::U16),
            Literal::I16(value) => (i32::from(value).raw(), Scalar::I16),
            Literal::U32(value) => (value.raw(), Scalar::U32),
            Literal::I32(value) => (value.raw(), Scalar::I32),
            Literal::U64(value) => (value, Scalar::U64),
            Literal::I64(value) | Literal::AbstractInt(value) => (value.raw(), Scalar::I64),
            Literal::Bool(value) => (value.raw(), Scalar::BOOL),
        };
        self.number(raw, scalar)
    }

    fn zero(&mut self, ty: &TypeInner) -> Result<Vec<Num>> {
        Ok(self.leaves(ty)?.into_iter().map(|(_, scalar)| Num::new(Reg::ZERO, scalar)).collect())
    }

    fn named_constant(&mut self, constant: Handle<naga::Constant>) -> Result<Rc<[Num]>> {
        if let Some(data) = self.named_constants.get(&constant) {
            return Ok(data.clone());
        }
        let data = self.global_constant(self.module.constants[constant].init)?;
        self.named_constants.insert(constant, data.clone());
        Ok(data)
    }

    pub(super) fn global_constant(&mut self, handle: Handle<Expression>) -> Result<Rc<[Num]>> {
        let data = match self.module.global_expressions[handle] {
            Expression::Constant(constant) => return self.named_constant(constant),
            Expression::Literal(literal) => vec![self.literal(literal)],
            Expression::ZeroValue(ty) => self.zero(&self.module.types[ty].inner)?,
            Expression::Splat { size, value } => self.global_constant(value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => {
                let mut data = Vec::new();
                for &component in components {
                    let component = self.global_constant(component)?;
                    self.spend(component.len())?;
                    data.extend_from_slice(&component);
                }
                data
            }
            _ => return Err(self.unsupported("a constant that has not been evaluated")),
        };
        Ok(data.into())
    }
}
