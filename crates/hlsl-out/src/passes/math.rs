//! Mathematical functions, products, comparisons and derivatives as HLSL's intrinsics.

use super::intrinsics::{
    Library, NOWHERE, Operation, call, intrinsic, replace_operations, returning, scalar_of,
};
use naga::{DerivativeAxis, DerivativeControl, MathFunction as M};
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::Builder;
use shaderlens_tree::{BinaryOp, Expr, Mode, Op, Program, Stmt, Type, TypeId};

pub fn call_intrinsics(program: &mut Program) {
    let library = &mut Library::default();
    replace_operations(program, &mut |builder, it| {
        let ty = it.ty;
        match it.op {
            Op::Math(function) => math(builder, library, function, it),
            Op::Multiply => product(builder, it),
            Op::All => it.named("all", ty),
            Op::Any => it.named("any", ty),
            Op::Equal => equal(builder, it),
            Op::IsNan => it.named("isnan", ty),
            Op::IsInf => it.named("isinf", ty),
            Op::FloatToHalfBits => it.named("f32tof16", ty),
            Op::HalfBitsToFloat => it.named("f16tof32", ty),
            Op::Derivative(axis, control) => derivative(builder, library, axis, control, it),
            _ => it.unchanged(),
        }
    });
}

/// The product of two vectors, which `polyfill` then knows as a `Dot`.
pub fn name_dot_products(program: &mut Program) {
    replace_operations(program, &mut |builder, mut it| {
        let is_vector = |value: &Expr| matches!(builder.program.types[value.ty], Type::Vector(..));
        if it.op == Op::Multiply && it.arguments.iter().all(is_vector) {
            it.op = Op::Math(M::Dot);
        }
        it.unchanged()
    });
}

/// `None` where HLSL has no such function.
pub fn name(function: M) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: [(M, &str); 55] = [
        (M::Abs, "abs"), (M::Min, "min"), (M::Max, "max"), (M::Clamp, "clamp"),
        (M::Saturate, "saturate"), (M::Cos, "cos"), (M::Cosh, "cosh"), (M::Sin, "sin"),
        (M::Sinh, "sinh"), (M::Tan, "tan"), (M::Tanh, "tanh"), (M::Acos, "acos"), (M::Asin, "asin"),
        (M::Atan, "atan"), (M::Atan2, "atan2"), (M::Radians, "radians"), (M::Degrees, "degrees"),
        (M::Ceil, "ceil"), (M::Floor, "floor"), (M::Round, "round"), (M::Fract, "frac"),
        (M::Trunc, "trunc"), (M::Modf, "modf"), (M::Frexp, "frexp"), (M::Ldexp, "ldexp"),
        (M::Exp, "exp"), (M::Exp2, "exp2"), (M::Log, "log"), (M::Log2, "log2"), (M::Pow, "pow"),
        (M::Dot, "dot"), (M::Cross, "cross"), (M::Distance, "distance"), (M::Length, "length"),
        (M::Normalize, "normalize"), (M::FaceForward, "faceforward"), (M::Reflect, "reflect"),
        (M::Refract, "refract"), (M::Sign, "sign"), (M::Fma, "mad"), (M::Mix, "lerp"),
        (M::Step, "step"), (M::SmoothStep, "smoothstep"), (M::Sqrt, "sqrt"),
        (M::InverseSqrt, "rsqrt"), (M::Transpose, "transpose"), (M::Determinant, "determinant"),
        (M::CountOneBits, "countbits"), (M::ReverseBits, "reversebits"),
        (M::FirstTrailingBit, "firstbitlow"), (M::FirstLeadingBit, "firstbithigh"),
        (M::Pack4xU8, "pack_u8"), (M::Pack4xI8, "pack_s8"), (M::Pack4xI8Clamp, "pack_clamp_s8"),
        (M::Unpack4xU8, "unpack_u8u32"),
    ];
    let found = NAMES.iter().find(|it| it.0 == function).map(|it| it.1);
    found.or((function == M::Unpack4xI8).then_some("unpack_s8s32"))
}

fn math(builder: &mut Builder, library: &mut Library, function: M, mut it: Operation) -> Expr {
    let Some(name) = name(function) else { return it.unchanged() };
    let (ty, scalar) = (it.ty, scalar_of(builder.program, &it.arguments[0]));
    let types = &mut builder.program.types;
    match function {
        M::Abs if scalar.is_unsigned_integer() => it.arguments.remove(0),
        M::Sign => it.named(name, types.with_scalar(ty, Scalar::I32)),
        M::Fma if scalar == Scalar::F64 => it.named("fma", ty),
        M::FirstLeadingBit => it.named(name, types.with_scalar(ty, Scalar::U32)),
        M::CountOneBits | M::FirstTrailingBit | M::ReverseBits => {
            let unsigned = types.with_scalar(ty, Scalar::U32);
            it.arguments[0] = it.arguments[0].take().convert(unsigned);
            it.named(name, unsigned)
        }
        M::Ldexp => {
            it.arguments[1] = builder.convert(it.arguments[1].take(), scalar);
            it.named(name, ty)
        }
        M::Modf | M::Frexp => split(builder, library, name, it),
        _ => it.named(name, ty),
    }
}

/// HLSL's `modf` and `frexp` give both parts as floats, and its `frexp` drops the sign.
fn split(builder: &mut Builder, library: &mut Library, name: &str, it: Operation) -> Expr {
    let (float, other) = (it.arguments[0].ty, it.arguments[1].ty);
    let restores_sign = name == "frexp" && builder.program.language != Language::Hlsl;
    if float == other && !restores_sign {
        return call(name, it.arguments, 1, float, it.span);
    }
    let part = if name == "frexp" { "exponent" } else { "whole" };
    let parameters = [("value", float, Mode::In), (part, other, Mode::Out)];
    let helper = if name == "frexp" { "split_exponent" } else { "split_whole" };
    let function = library.function(builder, helper, &parameters, float, &mut |builder, own| {
        let (mut body, value) = (Vec::new(), || own[0].clone());
        let part = builder.declare(&mut body, "part", float, None);
        let operand = match restores_sign {
            true => intrinsic("abs", vec![value()], float, NOWHERE),
            false => value(),
        };
        let fraction = call(name, vec![operand, part.clone()], 1, float, NOWHERE);
        let mut fraction = builder.save(&mut body, "fraction", fraction);
        body.push(Stmt::expr(Expr::assign(own[1].clone(), part.convert(other), NOWHERE)));
        if restores_sign {
            let signs = builder.program.types.with_scalar(float, Scalar::I32);
            let sign = intrinsic("sign", vec![value()], signs, NOWHERE).convert(float);
            fraction = builder.binary(BinaryOp::Multiply, fraction, sign);
        }
        body.push(returning(fraction));
        body
    });
    builder.call(function, it.arguments, it.span)
}

/// Scaling is `*`. `mul` has its operands the other way round, so it waits for `hoist`.
fn product(builder: &mut Builder, mut it: Operation) -> Expr {
    let is_scalar = |value: &Expr| matches!(builder.program.types[value.ty], Type::Scalar(_));
    if it.arguments.iter().any(is_scalar) {
        let (right, left) = (it.arguments.remove(1), it.arguments.remove(0));
        return Expr { span: it.span, ..Expr::binary(BinaryOp::Multiply, left, right, it.ty) };
    }
    it.unchanged()
}

fn equal(builder: &mut Builder, mut it: Operation) -> Expr {
    let (right, left) = (it.arguments.remove(1), it.arguments.remove(0));
    let each = builder.binary(BinaryOp::Equal, left, right);
    match each.ty {
        TypeId::BOOL => each,
        _ => intrinsic("all", vec![each], TypeId::BOOL, it.span),
    }
}

fn derivative(
    builder: &mut Builder,
    library: &mut Library,
    axis: DerivativeAxis,
    control: DerivativeControl,
    it: Operation,
) -> Expr {
    let suffix = match control {
        DerivativeControl::Coarse => "_coarse",
        DerivativeControl::Fine => "_fine",
        DerivativeControl::None => "",
    };
    let ty = it.ty;
    let name = match axis {
        DerivativeAxis::X => format!("ddx{suffix}"),
        DerivativeAxis::Y => format!("ddy{suffix}"),
        DerivativeAxis::Width => format!("fwidth{suffix}"),
    };
    if axis != DerivativeAxis::Width || suffix.is_empty() {
        return it.named(&name, ty);
    }
    let parameters = [("value", ty, Mode::In)];
    let function = library.function(builder, &name, &parameters, ty, &mut |builder, own| {
        let [x, y] = ["ddx", "ddy"].map(|axis| {
            let change = intrinsic(&format!("{axis}{suffix}"), own.clone(), ty, NOWHERE);
            intrinsic("abs", vec![change], ty, NOWHERE)
        });
        vec![returning(builder.binary(BinaryOp::Add, x, y))]
    });
    builder.call(function, it.arguments, it.span)
}
