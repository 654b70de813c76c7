//! What HLSL has and what it lacks, as the shared passes ask it.

use super::intrinsics::{is_aggregate, scalar_of};
use super::math;
use crate::model::Asked;
use naga::CollectiveOperation::{ExclusiveScan, Reduce};
use naga::{MathFunction as M, SubgroupOperation};
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::flow::Position;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, Program, Type};

pub const SCALARS: [Scalar; 5] = [Scalar::I8, Scalar::U8, Scalar::BF16, Scalar::E4M3, Scalar::E5M2];

/// The built-ins with a definition that DXC has under the same name, with the same meaning.
const DEFINED: &str = "AddUint64 D3DCOLORtoUBYTE4 WaveActiveAllEqual WaveActiveCountBits \
    WaveMultiPrefixCountBits WavePrefixCountBits and asdouble asfloat asfloat16 asint asint16 asuint \
    asuint16 countbits dot2add dot4add_i8packed dot4add_u8packed dst firstbithigh firstbitlow fmod \
    isfinite ldexp lit log10 mad or pack_clamp_u8 rcp sincos unpack_s8s16 unpack_u8u16";

/// The built-ins that the reader has as functions.
const FUNCTIONS: &str = "WaveMatch WaveMultiPrefixBitAnd WaveMultiPrefixBitOr WaveMultiPrefixBitXor \
    WaveMultiPrefixProduct WaveMultiPrefixSum clip msad4";

pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == name)
}

pub fn byte_address_scalars(asked: Asked) -> &'static [Scalar] {
    use Scalar::*;
    if asked.is_for_fxc() { &[U32] } else { &[Bool, I16, U16, F16, I32, U32, F32, I64, U64, F64] }
}

pub fn keeps_definition(program: &Program, expr: &Expr, asked: Asked) -> bool {
    let ExprKind::Op(Op::Defined(definition), arguments) = &expr.kind else { return false };
    let name = definition.name.as_str();
    if definition.method {
        return program.language == Language::Hlsl
            || program.language == Language::Slang && is_plain_method(program, name, arguments);
    }
    let has =
        |test: &dyn Fn(Scalar) -> bool| arguments.iter().any(|it| test(scalar_of(program, it)));
    let components = |expr: &Expr| program.types.components(expr.ty);
    let fits = match name {
        // Slang's gives one `bool` for a whole vector.
        "WaveActiveAllEqual" => components(expr) == components(&arguments[0]),
        "and" | "or" => {
            !asked.is_for_fxc() && !matches!(program.types[expr.ty], Type::Matrix { .. })
        }
        // slangc computes these wrongly.
        "mad" => !has(&|it| it.is_integer() && it.size() != 4),
        "fmod" | "isfinite" | "rcp" => !has(&|it| it == Scalar::F64),
        "countbits" | "firstbithigh" | "firstbitlow" => !has(&|it| it.size() < 4),
        _ => true,
    };
    fits && is_listed(DEFINED, name)
        && asked.has_intrinsic(name)
        && !has(&|it| SCALARS.contains(&it))
}

/// Whether the resource of a Slang method stays as it is declared.
fn is_plain_method(program: &Program, name: &str, arguments: &[Expr]) -> bool {
    match program.types[arguments[0].ty] {
        Type::Buffer(buffer) => super::buffers::stays_as_declared(program, buffer),
        _ => matches!(name, "GetDimensions" | "Load"),
    }
}

/// The intrinsic that a call stands for, if the reader has it as a function.
pub fn built_in_function<'a>(program: &'a Program, expr: &Expr, asked: Asked) -> Option<&'a str> {
    let ExprKind::Call(id, _) = expr.kind else { return None };
    let name = program[id].built_in.as_deref().filter(|_| {
        program.language == Language::Hlsl || program[id].built_in.as_deref() == Some("clip")
    })?;
    (is_listed(FUNCTIONS, name) && asked.has_intrinsic(name)).then_some(name)
}

/// HLSL casts a matrix, and only a `double` among the shapes that change.
pub fn keeps_aggregate(program: &Program, expr: &Expr) -> bool {
    let ExprKind::Op(Op::Bitcast, arguments) = &expr.kind else { return false };
    let shape = |expr: &Expr| match program.types[expr.ty] {
        Type::Scalar(scalar) => Some((scalar.size(), 1, 0)),
        Type::Vector(scalar, length) => Some((scalar.size(), length, 0)),
        Type::Matrix { scalar, outer, inner } if scalar.size() < 8 => {
            Some((scalar.size(), outer, inner))
        }
        _ => None,
    };
    shape(expr).is_some() && shape(expr) == shape(&arguments[0])
}

pub fn operation(program: &Program, expr: &Expr, asked: Asked) -> bool {
    let (op, arguments) = match &expr.kind {
        ExprKind::Op(op, arguments) => (op, arguments),
        ExprKind::Binary(BinaryOp::Remainder, left, _) => {
            return scalar_of(program, left) == Scalar::F64;
        }
        ExprKind::Binary(op, left, _) if scalar_of(program, left) == Scalar::Bool => {
            use BinaryOp::*;
            return !matches!(op, And | Or | Xor | Equal | NotEqual);
        }
        _ => return false,
    };
    let scalar = arguments.first().map_or(Scalar::U32, |it| scalar_of(program, it));
    match *op {
        Op::Math(function) => math_function(program, function, scalar, arguments.len(), asked),
        Op::IsNan | Op::IsInf => scalar == Scalar::F64,
        Op::UniformLoad | Op::Atomic(_) => true,
        Op::Derivative(..) => scalar == Scalar::F64,
        Op::Sample(how) => how.clamp_to_edge,
        Op::Subgroup(SubgroupOperation::All | SubgroupOperation::Any, Reduce) => false,
        Op::Subgroup(_, Reduce) => scalar == Scalar::Bool,
        Op::Subgroup(SubgroupOperation::Add | SubgroupOperation::Mul, ExclusiveScan) => false,
        Op::Subgroup(..) => true,

        _ => false,
    }
}

fn math_function(
    program: &Program,
    function: M,
    scalar: Scalar,
    count: usize,
    asked: Asked,
) -> bool {
    let is_own = program.language == Language::Hlsl;
    let Some(name) = math::name(function) else { return true };
    match function {
        M::Pack4xU8 | M::Pack4xI8 | M::Pack4xI8Clamp | M::Unpack4xU8 | M::Unpack4xI8 => {
            !is_own || !asked.has_intrinsic(name)
        }
        M::CountOneBits | M::FirstLeadingBit | M::FirstTrailingBit | M::ReverseBits => {
            scalar.size() != 4
        }
        M::Modf | M::Frexp if count < 2 => true,
        M::Determinant => !scalar.is_float(),
        M::Abs | M::Min | M::Max | M::Clamp | M::Saturate | M::Sign | M::Fma | M::Mix => false,
        M::Transpose | M::Cross => false,
        // DXC computes the rest in single precision, or not at all.
        M::Dot => scalar == Scalar::F64,
        _ => scalar == Scalar::F64 && !is_own,
    }
}

/// Whether a place can be given to an `out` parameter.
pub fn takes_output(place: &Expr) -> bool {
    !matches!(
        place.root().kind,
        ExprKind::At { .. } | ExprKind::Texel { .. } | ExprKind::Convert(_)
    )
}

pub fn needs_statement(program: &Program, expr: &Expr, position: Position, asked: Asked) -> bool {
    let is_memory =
        |place: &Expr| matches!(place.root().kind, ExprKind::At { .. } | ExprKind::Texel { .. });
    match &expr.kind {
        ExprKind::Op(Op::Atomic(_), _) => position == Position::Operand,
        ExprKind::Assign { place, .. } => position != Position::Statement && is_memory(place),
        // fxc evaluates both sides.
        ExprKind::And(_, right) | ExprKind::Or(_, right) => {
            asked.is_for_fxc() && right.has_effects()
        }
        ExprKind::Conditional(_, accept, reject) => {
            // DXC 1.6 crashes on a row of a conditional matrix.
            let is_matrix = matches!(program.types[expr.ty], Type::Matrix { .. });
            is_aggregate(program, expr.ty)
                || is_matrix && position == Position::Operand && program.language != Language::Hlsl
                || expr.ty == shaderlens_tree::TypeId::VOID
                || asked.is_for_fxc() && (accept.has_effects() || reject.has_effects())
        }
        _ => false,
    }
}
