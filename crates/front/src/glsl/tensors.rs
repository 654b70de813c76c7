//! `GL_ARM_tensors`, with its companions for bfloat16 and fp8.

use super::textures::overload;
use super::{interface, require};
use crate::builtins::{How, Overload, Row, as_given, store, void};
use crate::check::{Call, Checker, GenericArg};
use shaderlens_model::reflection::{Access, Tensor};
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Expr, Length, Literal, Mode, Op, Type, TypeId};

pub const ROWS: &[Row] = &[
    Row("tensorReadARM tensorWriteARM", "", How::Custom(access_overloads, access)),
    Row("tensorSizeARM", "", How::Custom(size_overloads, size)),
];

const NON_TEMPORAL: u32 = 1;
const OUT_OF_BOUNDS_VALUE: u32 = 2;
const HIGHEST_RANK: i64 = 16;

pub fn tensor_type(cx: &mut Checker, args: &[GenericArg], span: Span) -> TypeId {
    require(cx, "GL_ARM_tensors", "tensorARM", span);
    let &[GenericArg::Type(element), GenericArg::Value(Literal::Int(rank))] = args else {
        return cx
            .error("a tensor needs an element type and a rank, as in `tensorARM<float, 2>`", span)
            .ty;
    };
    let name = format!("tensorARM<{}, {rank}>", cx.type_name(element));
    let Type::Scalar(element) = cx.program.types[element] else {
        return cx.error("the elements of a tensor must be scalars", span).ty;
    };
    if !(1..=HIGHEST_RANK).contains(&rank) {
        return cx.error(format!("the rank of a tensor must be from 1 to {HIGHEST_RANK}"), span).ty;
    }
    let companion = match element {
        Scalar::BF16 => "GL_ARM_tensors_bfloat16",
        Scalar::E5M2 => "GL_ARM_tensors_float_e5m2",
        Scalar::E4M3 => "GL_ARM_tensors_float_e4m3",
        _ => "",
    };
    require(cx, companion, &name, span);
    cx.program.types.intern(Type::Tensor { element, rank: rank as u32, access: Access::ReadWrite })
}

/// The first argument, or else a tensor whose overloads are shown as the candidates.
fn first_tensor(cx: &mut Checker, call: &Call) -> (TypeId, Tensor) {
    let given = call.args.first().and_then(|arg| cx.program.types.tensor(arg.ty));
    let tensor =
        given.unwrap_or(Tensor { element: Scalar::F32, rank: 1, access: Access::ReadWrite });
    let Tensor { element, rank, access } = tensor;
    (cx.program.types.intern(Type::Tensor { element, rank, access }), tensor)
}

/// Takes the arguments as they come, so that `access` can say exactly what is wrong with them.
fn access_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    let (ty, tensor) = first_tensor(cx, call);
    let mut params = as_given(&call.args);
    if params.len() < 3 || params[0].0 != ty {
        let coordinates = cx.program.types.array(TypeId::U32, Length::Fixed(tensor.rank));
        params =
            overload(&[ty, coordinates, cx.program.types.scalar(tensor.element)], TypeId::VOID).0;
    }
    if &*call.name.name == "tensorReadARM" {
        params[2].1 = Mode::Out;
    }
    vec![(params, TypeId::VOID)]
}

fn access(cx: &mut Checker, call: Call, _: TypeId) -> Expr {
    let (_, Tensor { element, rank, access }) = first_tensor(cx, &call);
    let Call { name, mut args, span, .. } = call;
    let reads = &*name.name == "tensorReadARM";
    let wanted = if reads { Access::Read } else { Access::Write };
    if !interface::permits(cx, &args[0], access, wanted, &name.name) {
        return Expr::error(span);
    }
    let element = cx.program.types.scalar(element);
    if cx.program.types[args[1].ty] != Type::Array(TypeId::U32, Length::Fixed(rank)) {
        let found = cx.type_name(args[1].ty);
        let message = format!(
            "a tensor of rank {rank} takes coordinates of type `uint[{rank}]`, not `{found}`"
        );
        return cx.error(message, args[1].span);
    }
    let data = args[2].ty;
    if data != element
        && !matches!(cx.program.types[data], Type::Array(ty, Length::Fixed(_) | Length::Override(_)) if ty == element)
    {
        let (element, found) = (cx.type_name(element), cx.type_name(data));
        let message = format!("this tensor takes a `{element}` or an array of them, not `{found}`");
        return cx.error(message, args[2].span);
    }
    let rest = args.split_off(3);
    let (operands, fallback) = match operands(cx, &rest, reads, element) {
        Ok(read) => read,
        Err((message, span)) => return cx.error(message, span),
    };
    match args.pop_if(|_| reads) {
        Some(place) => {
            args.extend(fallback);
            void(vec![store(place, Expr::op(Op::TensorRead { operands }, args, data, span))], span)
        }
        None => Expr::op(Op::TensorWrite { operands }, args, TypeId::VOID, span),
    }
}

/// The operand bits, and the value that stands for an element out of bounds.
fn operands(
    cx: &mut Checker,
    args: &[Expr],
    reads: bool,
    element: TypeId,
) -> Result<(u32, Option<Expr>), (String, Span)> {
    let [bits, rest @ ..] = args else { return Ok((0, None)) };
    let Some(Literal::Int(operands)) = cx.literal(bits) else {
        return Err(("the tensor operands must be a constant `uint`".into(), bits.span));
    };
    let operands = operands as u32;
    let (fault, span) = match (operands & OUT_OF_BOUNDS_VALUE != 0, rest) {
        _ if operands & !(NON_TEMPORAL | OUT_OF_BOUNDS_VALUE) != 0 => {
            ("these are not tensor operands".into(), bits.span)
        }
        (false, []) => return Ok((operands, None)),
        (true, _) if !reads => ("a write cannot have an out-of-bounds value".into(), bits.span),
        (true, []) => ("the out-of-bounds value must follow these operands".into(), bits.span),
        (true, [value]) if value.ty != element => {
            (format!("the out-of-bounds value must be a `{}`", cx.type_name(element)), value.span)
        }
        (true, [value]) => match cx.constant(value) {
            Some(constant) => return Ok((operands, Some(constant))),
            None => ("the out-of-bounds value must be a constant".into(), value.span),
        },
        (_, [.., extra]) => ("the tensor operands do not ask for this argument".into(), extra.span),
    };
    Err((fault, span))
}

fn size_overloads(cx: &mut Checker, call: &Call) -> Vec<Overload> {
    vec![overload(&[first_tensor(cx, call).0, TypeId::U32], TypeId::U32)]
}

fn size(cx: &mut Checker, mut call: Call, result: TypeId) -> Expr {
    let (rank, span) = (first_tensor(cx, &call).1.rank, call.args[1].span);
    match cx.literal(&call.args[1]) {
        Some(Literal::Int(dimension)) if (0..rank.into()).contains(&dimension) => {
            call.args[1] = Expr::uint(dimension as u32, span);
            Expr::op(Op::TensorSize, call.args, result, call.span)
        }
        _ => cx.error(format!("the dimension must be a constant below the rank, {rank}"), span),
    }
}
