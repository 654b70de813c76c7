//! Says which built-in functions GLSL has, and gives their calls its types.

use super::{give_scalar, give_type, rewrite_all};
use crate::print::math_name;
use naga::{CollectiveOperation, DerivativeControl, MathFunction as M, SubgroupOperation as S};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::Builder;
use shaderlens_tree::{
    BinaryOp, Constants, Definition, Evaluator, Expr, ExprKind, Literal, Op, Program, Stmt, Type,
    TypeId,
};
use std::cell::OnceCell;

/// Of the functions that the tree defines by others.
const IN_ES: &str = "% equal greaterThan greaterThanEqual lessThan lessThanEqual matrixCompMult mix \
    mod not notEqual texelFetchOffset texture textureGrad textureGradOffset textureProj textureProjGrad textureProjGradOffset \
    textureProjLod textureProjLodOffset textureProjOffset";

/// Whether a function that the source calls by this name can be called by it again.
fn has_name(program: &Program, name: &str, ty: TypeId, flavour: GlslFlavour) -> bool {
    let is_float = program.types.scalar_of(ty) == Some(Scalar::F32);
    program.language == Language::Glsl
        && match flavour {
            GlslFlavour::Vulkan => true,
            GlslFlavour::OpenGl => !name.ends_with("EXT") && !name.ends_with("ARM"),
            GlslFlavour::Es if name.starts_with("mat") => true,
            GlslFlavour::Es => IN_ES.split(' ').any(|it| it == name) && (name != "mix" || is_float),
        }
}

/// What `flow::expand_definitions` may leave.
pub fn has_definition(
    program: &Program,
    expr: &Expr,
    flavour: GlslFlavour,
    lacked: &[Scalar],
) -> bool {
    let ExprKind::Op(Op::Defined(definition), arguments) = &expr.kind else { return false };
    let is_lacked =
        |it: &Expr| program.types.scalar_of(it.ty).is_some_and(|it| lacked.contains(&it));
    let is_of_words = program.types.scalar_of(expr.ty).is_some_and(|scalar| scalar.size() == 4);
    has_name(program, &definition.name, expr.ty, flavour)
        && (is_of_words || !definition.name.starts_with("bitfield"))
        && !arguments.iter().chain([expr]).any(is_lacked)
}

/// Calls by its name each function of GLSL that the tree has a body for.
pub fn call_by_name(program: &mut Program, flavour: GlslFlavour) {
    rewrite_all(program, &mut |Builder { program, .. }, expr| {
        if let ExprKind::Call(id, arguments) = &mut expr.kind
            && let Some(name) = program[*id].built_in.clone()
            && has_name(program, &name, expr.ty, flavour)
        {
            let parameters = program[*id].parameters.iter().map(|it| it.mode).collect();
            let (steps, outputs) = (Vec::new(), Vec::new());
            let named =
                Definition { name, method: false, parameters, steps, outputs, result: None };
            expr.kind = ExprKind::Op(Op::Defined(named.into()), std::mem::take(arguments));
        }
    });
}

/// Whether the call mixes vectors and scalars in a way that GLSL has an overload for.
pub fn has_signature(program: &Program, function: M, arguments: &[Expr], result: TypeId) -> bool {
    let Type::Vector(scalar, _) = program.types[result] else { return function == M::Outer };
    let is_scalar = |it: &Expr| program.types[it.ty] == Type::Scalar(scalar);
    let is_whole = |it: &Expr| it.ty == result;
    match (function, arguments) {
        (M::Min | M::Max | M::Clamp, [x, bounds @ ..])
        | (M::Step | M::SmoothStep, [bounds @ .., x]) => {
            is_whole(x) && bounds.iter().all(is_scalar)
        }
        (M::Mix, [a, b, t]) => is_whole(a) && is_whole(b) && is_scalar(t),
        _ => false,
    }
}

/// What `values::polyfill` must replace.
pub fn lacks(program: &Program, expr: &Expr, flavour: GlslFlavour) -> bool {
    let scalar = |it: &Expr| program.types.scalar_of(it.ty).unwrap_or(Scalar::U32);
    let is_glsl = program.language == Language::Glsl;
    let (op, arguments) = match &expr.kind {
        // GLSL leaves the remainder of a negative number open.
        ExprKind::Binary(BinaryOp::Remainder, ..) => {
            return scalar(expr).is_float() || scalar(expr).is_signed_integer() && !is_glsl;
        }
        ExprKind::Op(op, arguments) => (op, &arguments[..]),
        _ => return false,
    };
    match (op, arguments) {
        (Op::Math(M::Clamp), [x, low, high]) if scalar(x).is_integer() && !is_glsl => {
            // GLSL leaves bounds that are the wrong way round open.
            match (whole_number(low), whole_number(high), scalar(x).is_signed_integer()) {
                (Some(0), _, false) => false,
                (Some(low), Some(high), is_signed) => low > high || low < 0 && !is_signed,
                _ => true,
            }
        }
        (Op::Math(M::Modf | M::Frexp), [_]) => true,
        (&Op::Math(function), [first, ..]) => lacks_math(function, scalar(first), flavour),
        (Op::Select, [condition, ..]) => {
            flavour == GlslFlavour::Es
                && condition.ty != TypeId::BOOL
                && scalar(expr) != Scalar::F32
        }
        (Op::Broadcast | Op::QuadBroadcast, [_, lane]) => whole_number(lane).is_none(),
        (Op::Subgroup(S::Add | S::Mul | S::Min | S::Max, _), [value]) => {
            scalar(value) == Scalar::Bool
        }
        (Op::Atomic(_), [place, ..]) => !super::atomics::is_shared(program, place),
        (Op::Sample(how), _) => how.clamp_to_edge,
        _ => matches!(
            op,
            Op::FloatToHalfBits | Op::HalfBitsToFloat | Op::SelectReversed | Op::UniformLoad
        ),
    }
}

/// The value of every component, if it is written out.
fn whole_number(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Literal(Literal::Int(value)) => Some(*value),
        ExprKind::Zero => Some(0),
        ExprKind::Convert(inner) => whole_number(inner).filter(|value| (0..128).contains(value)),
        _ => None,
    }
}

fn lacks_math(function: M, scalar: Scalar, flavour: GlslFlavour) -> bool {
    use M::*;
    let end = (flavour == GlslFlavour::Es).then_some(Fma);
    let suits = match function {
        Saturate => return false,
        Abs | Min | Max | Clamp => scalar != Scalar::Bool,
        Sign => scalar.is_float() || scalar.is_signed_integer(),
        CountOneBits | ReverseBits | ExtractBits | InsertBits | FirstTrailingBit
        | FirstLeadingBit | Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float
        | Unpack4x8snorm | Unpack4x8unorm => scalar.size() == 4,
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh
        | Atanh | Radians | Degrees | Exp | Exp2 | Log | Log2 | Pow => {
            matches!(scalar, Scalar::F16 | Scalar::F32)
        }
        _ => matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64),
    };
    !suits || math_name(function, end).is_none()
}

/// HLSL's `fma` on doubles rounds once, but NVIDIA rounds twice where it can fold the call.
fn fold_fused(program: &mut Program) {
    let constants = OnceCell::new();
    rewrite_all(program, &mut |Builder { program, .. }, expr| {
        if matches!(expr.kind, ExprKind::Op(Op::Math(M::Fma), _))
            && program.types.scalar_of(expr.ty) == Some(Scalar::F64)
            && let constants = constants.get_or_init(|| Constants::of(program))
            && let Some(known) = Evaluator::new(program, constants).known(expr)
            && known.overrides.is_empty()
        {
            *expr = known.value.to_expr(&mut program.types, expr.ty, expr.span);
        }
    });
}

pub fn run(program: &mut Program, flavour: GlslFlavour) {
    if program.language == Language::Hlsl {
        fold_fused(program);
    }
    rewrite_all(program, &mut |builder, expr| {
        let ExprKind::Op(op, arguments) = &mut expr.kind else { return };
        let types = &mut builder.program.types;
        match (op, &mut arguments[..]) {
            (Op::Math(_), _) => math(builder, expr),
            (Op::ArrayLength, _) => give_type(expr, TypeId::I32),
            (Op::WorkgroupSize, _) => give_type(expr, types.vector(Scalar::U32, 3)),
            (Op::Derivative(_, control), [value]) => {
                // A fine derivative may always stand for a coarse one.
                if flavour == GlslFlavour::Es && *control == DerivativeControl::Coarse {
                    *control = DerivativeControl::None;
                }
                give_scalar(builder, value, Scalar::F32);
                let ty = value.ty;
                give_type(expr, ty);
            }
            (Op::Subgroup(op @ (S::All | S::Any), scan), [value])
                if *scan != CollectiveOperation::Reduce || value.ty != TypeId::BOOL =>
            {
                *op = if *op == S::All { S::And } else { S::Or };
            }
            (
                Op::Broadcast
                | Op::QuadBroadcast
                | Op::Shuffle
                | Op::ShuffleDown
                | Op::ShuffleUp
                | Op::ShuffleXor,
                [_, lane],
            ) => give_scalar(builder, lane, Scalar::U32),
            _ => {}
        }
    });
}

fn math(builder: &mut Builder, expr: &mut Expr) {
    let ExprKind::Op(Op::Math(function), arguments) = &mut expr.kind else { return };
    let types = &mut builder.program.types;
    let Some((own, Some(scalar))) = arguments.first().map(|it| (it.ty, types.scalar_of(it.ty)))
    else {
        return;
    };
    let (single, signed) = (types.scalar(scalar), types.with_scalar(own, Scalar::I32));
    match (*function, &mut arguments[..]) {
        (M::Abs, [value]) if scalar.is_unsigned_integer() => *expr = value.take().convert(expr.ty),
        (M::Saturate, _) => {
            *function = M::Clamp;
            arguments.extend([0, 1].map(|bound| builder.number(bound, single)));
        }
        (M::CountOneBits | M::FirstLeadingBit | M::FirstTrailingBit, _) => give_type(expr, signed),
        (M::Sign, _) => give_type(expr, own),
        (M::ExtractBits | M::InsertBits, [.., offset, count]) => {
            [offset, count].into_iter().for_each(|it| give_scalar(builder, it, Scalar::I32))
        }
        (M::Ldexp, [_, exponent]) => *exponent = exponent.take().convert(signed),
        (M::Modf | M::Frexp, [_, place]) => {
            let (name, ty) =
                if *function == M::Modf { ("whole", own) } else { ("exponent", signed) };
            if place.ty == ty && super::textures::is_plain_place(builder.program, place) {
                return;
            }
            let mut block = Vec::new();
            let part = builder.declare(&mut block, name, ty, None);
            let place = std::mem::replace(place, part.clone());
            let (part, span) = (part.convert(place.ty), place.span);
            let fraction = builder.save(&mut block, "fraction", expr.take());
            block.push(Stmt::expr(Expr::assign(place, part, span)));
            *expr = builder.after(block, fraction);
        }
        _ => {}
    }
}
