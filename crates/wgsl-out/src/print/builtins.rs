//! The names of the built-in functions.

use naga::{Barrier, DerivativeAxis, DerivativeControl, Direction, MathFunction};
use shaderlens_tree::{AtomicOp, Expr, ExprKind, Level, Op, Sample, Type, TypeId, Types};

/// In the order of `MathFunction`, with a dash for one that WGSL lacks.
const MATH: &str = "abs min max clamp saturate cos cosh sin sinh tan tanh acos asin atan atan2 \
    asinh acosh atanh radians degrees ceil floor round fract trunc modf frexp ldexp exp exp2 log \
    log2 pow dot dot4I8Packed dot4U8Packed - cross distance length normalize faceForward reflect \
    refract sign fma mix step smoothstep sqrt inverseSqrt - transpose determinant quantizeToF16 \
    countTrailingZeros countLeadingZeros countOneBits reverseBits extractBits insertBits \
    firstTrailingBit firstLeadingBit pack4x8snorm pack4x8unorm pack2x16snorm pack2x16unorm \
    pack2x16float pack4xI8 pack4xU8 pack4xI8Clamp pack4xU8Clamp unpack4x8snorm unpack4x8unorm \
    unpack2x16snorm unpack2x16unorm unpack2x16float unpack4xI8 unpack4xU8";

/// The function that an expression of a raised tree is written as, if it is one.
pub fn built_in_name(types: &Types, expr: &Expr) -> Option<String> {
    let is_texel = |place: &Expr| matches!(place.kind, ExprKind::Texel { .. });
    let (op, first) = match &expr.kind {
        ExprKind::Op(op, operands) => (op, operands.first()),
        ExprKind::Assign { place, .. } if is_texel(place) => return Some("textureStore".into()),
        _ => return None,
    };
    let is_arrayed =
        first.is_some_and(|it| matches!(types[it.ty], Type::Texture(texture) if texture.arrayed));
    let parts: &[&str] = match *op {
        Op::Math(function) => &[math(function)?],
        Op::Select | Op::SelectReversed => &["select"],
        Op::All => &["all"],
        Op::Any => &["any"],
        Op::Bitcast => &["bitcast"],
        Op::Derivative(axis, control) => &derivative(axis, control),
        Op::Atomic(op) if first.is_some_and(is_texel) => &["textureAtomic", atomic(op)?],
        Op::Atomic(op) => &["atomic", atomic(op)?],
        Op::ControlBarrier(Barrier::WORK_GROUP) => &["workgroupBarrier"],
        Op::ControlBarrier(Barrier::STORAGE) => &["storageBarrier"],
        Op::ControlBarrier(Barrier::TEXTURE) => &["textureBarrier"],
        Op::ControlBarrier(Barrier::SUB_GROUP) => &["subgroupBarrier"],
        Op::UniformLoad => &["workgroupUniformLoad"],
        Op::Subgroup(op, scan) => return Some(shaderlens_print::collective_name(op, scan)),
        Op::Ballot => &["subgroupBallot"],
        Op::Elect => &["subgroupElect"],
        Op::BroadcastFirst => &["subgroupBroadcastFirst"],
        Op::Broadcast => &["subgroupBroadcast"],
        Op::Shuffle => &["subgroupShuffle"],
        Op::ShuffleDown => &["subgroupShuffleDown"],
        Op::ShuffleUp => &["subgroupShuffleUp"],
        Op::ShuffleXor => &["subgroupShuffleXor"],
        Op::QuadBroadcast => &["quadBroadcast"],
        Op::QuadSwap(Direction::X) => &["quadSwapX"],
        Op::QuadSwap(Direction::Y) => &["quadSwapY"],
        Op::QuadSwap(Direction::Diagonal) => &["quadSwapDiagonal"],
        Op::ArrayLength => &["arrayLength"],
        Op::Sample(how) => &["texture", sample(how)],
        Op::TextureLoad => &["textureLoad"],
        Op::TextureSize if is_arrayed && expr.ty == TypeId::U32 => &["textureNumLayers"],
        Op::TextureSize => &["textureDimensions"],
        Op::TextureLevels => &["textureNumLevels"],
        Op::TextureSamples => &["textureNumSamples"],
        _ => return None,
    };
    Some(parts.concat())
}

fn math(function: MathFunction) -> Option<&'static str> {
    MATH.split(' ').nth(function as usize).filter(|name| *name != "-")
}

fn derivative(axis: DerivativeAxis, control: DerivativeControl) -> [&'static str; 2] {
    let axis = match axis {
        DerivativeAxis::X => "dpdx",
        DerivativeAxis::Y => "dpdy",
        DerivativeAxis::Width => "fwidth",
    };
    let control = match control {
        DerivativeControl::None => "",
        DerivativeControl::Coarse => "Coarse",
        DerivativeControl::Fine => "Fine",
    };
    [axis, control]
}

fn atomic(op: AtomicOp) -> Option<&'static str> {
    Some(match op {
        AtomicOp::Load => "Load",
        AtomicOp::Store => "Store",
        AtomicOp::Add => "Add",
        AtomicOp::Subtract => "Sub",
        AtomicOp::And => "And",
        AtomicOp::Or => "Or",
        AtomicOp::Xor => "Xor",
        AtomicOp::Min => "Min",
        AtomicOp::Max => "Max",
        AtomicOp::Exchange => "Exchange",
        AtomicOp::CompareExchangeWeak => "CompareExchangeWeak",
        AtomicOp::CompareExchange => return None,
    })
}

fn sample(how: Sample) -> &'static str {
    match (how.gather.is_some(), how.compare, how.level) {
        _ if how.clamp_to_edge => "SampleBaseClampToEdge",
        (true, true, _) => "GatherCompare",
        (true, false, _) => "Gather",
        (_, true, Level::Auto) => "SampleCompare",
        (_, true, _) => "SampleCompareLevel",
        (.., Level::Auto) => "Sample",
        (.., Level::Zero | Level::Exact) => "SampleLevel",
        (.., Level::Bias) => "SampleBias",
        (.., Level::Gradient) => "SampleGrad",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_are_in_the_order_of_the_functions() {
        use MathFunction::*;
        let names = [Abs, Ldexp, Outer, Step, Inverse, ReverseBits, Unpack4xU8].map(math);
        let expected = "abs ldexp - step - reverseBits unpack4xU8";
        assert_eq!(names.map(|name| name.unwrap_or("-")).join(" "), expected);
    }
}
