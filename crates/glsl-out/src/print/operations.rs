//! The built-in functions, apart from those of textures.

use super::Glsl;
use super::types::when;
use naga::{Barrier, BuiltIn, DerivativeAxis, DerivativeControl, Direction, MathFunction as M};
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_print::{self as print, Code, Syntax};
use shaderlens_tree::{AtomicOp, BinaryOp, Expr, ExprKind, Op, Type, TypeId, Types, Written};

/// Those from `Fma` on are not in ES 3.00, and those from `Transpose` on are not constant expressions
/// to glslang.
#[rustfmt::skip]
pub const MATH: &[(M, &str)] = &[
    (M::Abs, "abs"), (M::Min, "min"), (M::Max, "max"), (M::Clamp, "clamp"), (M::Sign, "sign"),
    (M::Cos, "cos"), (M::Cosh, "cosh"), (M::Acos, "acos"), (M::Acosh, "acosh"),
    (M::Sin, "sin"), (M::Sinh, "sinh"), (M::Asin, "asin"), (M::Asinh, "asinh"),
    (M::Tan, "tan"), (M::Tanh, "tanh"), (M::Atan, "atan"), (M::Atanh, "atanh"), (M::Atan2, "atan"),
    (M::Radians, "radians"), (M::Degrees, "degrees"),
    (M::Ceil, "ceil"), (M::Floor, "floor"), (M::Round, "roundEven"), (M::Fract, "fract"), (M::Trunc, "trunc"),
    (M::Exp, "exp"), (M::Exp2, "exp2"), (M::Log, "log"), (M::Log2, "log2"), (M::Pow, "pow"),
    (M::Sqrt, "sqrt"), (M::InverseSqrt, "inversesqrt"),
    (M::Dot, "dot"), (M::Outer, "outerProduct"), (M::Cross, "cross"), (M::Distance, "distance"),
    (M::Length, "length"), (M::Normalize, "normalize"), (M::FaceForward, "faceforward"),
    (M::Reflect, "reflect"), (M::Refract, "refract"),
    (M::Mix, "mix"), (M::Step, "step"), (M::SmoothStep, "smoothstep"),

    (M::Transpose, "transpose"), (M::Determinant, "determinant"), (M::Inverse, "inverse"), (M::Modf, "modf"),
    (M::Pack2x16snorm, "packSnorm2x16"), (M::Unpack2x16snorm, "unpackSnorm2x16"),
    (M::Pack2x16unorm, "packUnorm2x16"), (M::Unpack2x16unorm, "unpackUnorm2x16"),
    (M::Pack2x16float, "packHalf2x16"), (M::Unpack2x16float, "unpackHalf2x16"),

    (M::Fma, "fma"), (M::Frexp, "frexp"), (M::Ldexp, "ldexp"),
    (M::CountOneBits, "bitCount"), (M::ReverseBits, "bitfieldReverse"),
    (M::ExtractBits, "bitfieldExtract"), (M::InsertBits, "bitfieldInsert"),
    (M::FirstTrailingBit, "findLSB"), (M::FirstLeadingBit, "findMSB"),
    (M::Pack4x8snorm, "packSnorm4x8"), (M::Unpack4x8snorm, "unpackSnorm4x8"),
    (M::Pack4x8unorm, "packUnorm4x8"), (M::Unpack4x8unorm, "unpackUnorm4x8"),
];

/// Of a function that comes before `end` in [`MATH`], or anywhere in it.
pub fn math_name(function: M, end: Option<M>) -> Option<&'static str> {
    let mut rows = MATH.iter().take_while(|row| Some(row.0) != end);
    rows.find(|row| row.0 == function).map(|row| row.1)
}

/// The function that gives the same bits in another type, where there is one.
pub fn bitcast_name(types: &Types, from: TypeId, to: TypeId) -> Option<String> {
    let side = |ty| Some((types.scalar_of(ty)?, types.components(ty)?));
    let ((from, count), (to, wanted)) = (side(from)?, side(to)?);
    if count != wanted {
        return match (count, wanted) {
            (_, 1) => packing(from, count, to, to),
            (1, _) => Some(format!("un{}", packing(to, wanted, from, to)?)),
            _ => None,
        };
    }
    let (float, integer) = if from.is_float() { (from, to) } else { (to, from) };
    let (float, bits, vendor) = match float {
        _ if !integer.is_integer() => return None,
        Scalar::F16 => ("Float16", "16", ""),
        Scalar::F32 => ("Float", "", ""),
        Scalar::F64 => ("Double", "64", ""),
        Scalar::BF16 => ("BFloat16", "", "EXT"),
        Scalar::E4M3 => ("Floate4m3", "", "EXT"),
        Scalar::E5M2 => ("Floate5m2", "", "EXT"),
        _ => return None,
    };
    let integer = format!("{}{bits}", if integer.is_signed_integer() { "Int" } else { "Uint" });
    let (from, to) = if from.is_float() { (float, &*integer) } else { (&*integer, float) };
    Some(format!("{}BitsTo{to}{vendor}", from.to_ascii_lowercase()))
}

/// `count` of `part` as one `whole`. Some are named for their `result`.
fn packing(part: Scalar, count: u32, whole: Scalar, result: Scalar) -> Option<String> {
    let is_alike = part.is_integer()
        && whole.is_integer()
        && part.is_signed_integer() == whole.is_signed_integer();
    let kind = match (part, whole) {
        (Scalar::F16, Scalar::U32) => "Float",
        (Scalar::U32, Scalar::F64) => "Double",
        _ if !is_alike => return None,
        (Scalar::I8 | Scalar::U8, _) => return Some(format!("pack{}", result.size() * 8)),
        _ if part.is_signed_integer() => "Int",
        _ => "Uint",
    };
    Some(format!("pack{kind}{count}x{}", part.size() * 8))
}

fn derivative(axis: DerivativeAxis, control: DerivativeControl) -> String {
    let axis = match axis {
        DerivativeAxis::X => "dFdx",
        DerivativeAxis::Y => "dFdy",
        DerivativeAxis::Width => "fwidth",
    };
    let (coarse, fine) = (control == DerivativeControl::Coarse, control == DerivativeControl::Fine);
    [axis, when(coarse, "Coarse"), when(fine, "Fine")].concat()
}

fn fence(memory: Barrier) -> &'static str {
    match memory {
        Barrier::STORAGE => "memoryBarrierBuffer",
        Barrier::TEXTURE => "memoryBarrierImage",
        Barrier::WORK_GROUP => "memoryBarrierShared",
        _ => "memoryBarrier",
    }
}

impl<'a> Glsl<'a> {
    pub(super) fn operation(&mut self, op: &'a Op, arguments: &'a [Expr], whole: &'a Expr) -> Code {
        let (types, is_glsl) = (&self.program.types, self.program.language == Language::Glsl);
        let text = self.program.sources.text(whole.span).unwrap_or_default();
        let name: &str = match (op, arguments, whole.written.as_deref()) {
            (Op::MemoryBarrier(_), _, Some(Written::Name(name))) if is_glsl => name,
            (Op::Math(M::Round), ..) if is_glsl && text.starts_with("round(") => "round",
            (Op::Defined(definition), [a, b], _) if definition.name == "%" => {
                return print::binary(BinaryOp::Remainder, self.expr(a), self.expr(b));
            }
            (Op::Defined(definition), [], _) if definition.name.starts_with("gl_") => {
                self.need_for_name(&definition.name);
                return Code::atom(&definition.name);
            }
            (Op::Defined(definition), ..) => {
                let parts = definition.steps.iter().chain(&definition.result);
                parts.for_each(|part| {
                    part.visit(&mut |inner| {
                        if let ExprKind::Op(Op::Sample(how), list) = &inner.kind
                            && let Type::Texture(texture) = types[list[0].ty]
                        {
                            self.need_for_sample(texture, how.level);
                        }
                    })
                });
                &definition.name
            }
            (Op::Math(function), ..) if let Some(name) = math_name(*function, None) => name,
            (Op::Multiply, [a, b], _) => {
                return print::binary(BinaryOp::Multiply, self.expr(a), self.expr(b));
            }
            (Op::Select, [condition, accept, reject], _) => {
                return Code::call("mix", &[reject, accept, condition].map(|it| self.expr(it)));
            }
            (Op::Equal, ..) => return self.equality(BinaryOp::Equal, whole),
            (Op::All, ..) => "all",
            (Op::Any, ..) => "any",
            (Op::IsNan, ..) => "isnan",
            (Op::IsInf, ..) => "isinf",
            (Op::NonUniform, ..) => "nonuniformEXT",
            (Op::Bitcast, [value], _)
                if let Some(name) = bitcast_name(types, value.ty, whole.ty) =>
            {
                return self.call(&name, arguments, whole);
            }
            (&Op::Derivative(axis, control), ..) => {
                self.takes_derivatives |= self.stage == Some(Stage::Compute);
                &derivative(axis, control)
            }
            (Op::Input(built_in), ..) => {
                return Code::atom(self.built_in(*built_in, false, whole.span));
            }
            (Op::WorkgroupSize, ..) => {
                return Code::atom(self.built_in(BuiltIn::WorkGroupSize, false, whole.span));
            }
            (Op::Atomic(op), [place, values @ ..], _) => return self.atomic(*op, place, values),
            (Op::ControlBarrier(memory), ..) if memory.contains(Barrier::SUB_GROUP) => {
                "subgroupBarrier"
            }
            (Op::ControlBarrier(_), ..) => "barrier",
            (Op::MemoryBarrier(memory), ..) => fence(*memory),
            (&Op::Subgroup(op, scan), ..) => &shaderlens_print::collective_name(op, scan),
            (Op::Ballot, ..) => "subgroupBallot",
            (Op::Elect, ..) => "subgroupElect",
            (Op::BroadcastFirst, ..) => "subgroupBroadcastFirst",
            (Op::Broadcast, ..) => "subgroupBroadcast",
            (Op::Shuffle, ..) => "subgroupShuffle",
            (Op::ShuffleDown, ..) => "subgroupShuffleDown",
            (Op::ShuffleUp, ..) => "subgroupShuffleUp",
            (Op::ShuffleXor, ..) => "subgroupShuffleXor",
            (Op::QuadBroadcast, ..) => "subgroupQuadBroadcast",
            (Op::QuadSwap(Direction::X), ..) => "subgroupQuadSwapHorizontal",
            (Op::QuadSwap(Direction::Y), ..) => "subgroupQuadSwapVertical",
            (Op::QuadSwap(Direction::Diagonal), ..) => "subgroupQuadSwapDiagonal",
            (Op::ArrayLength, [array], _) => return self.expr(array).method("length", &[]),
            (Op::Printf(format), ..) => {
                self.need_for_name("debugPrintfEXT");
                let mut list = print::arguments(self, arguments);
                list.insert(0, Code::atom(print::quoted(format)));
                return Code::call("debugPrintfEXT", &list);
            }
            (Op::TensorSize, ..) => "tensorSizeARM",
            (&Op::TensorWrite { operands }, ..) => {
                let list = print::arguments(self, arguments);
                return tensor_access("tensorWriteARM", list, operands);
            }
            (&Op::Sample(how), ..) => return self.sample(how, arguments, whole),
            (Op::TextureLoad | Op::TextureSize | Op::TextureLevels | Op::TextureSamples, ..) => {
                return self.texture_operation(op, arguments);
            }
            _ => return self.printer.lacks("this operation", whole.span),
        };
        self.call(name, arguments, whole)
    }

    fn call(&mut self, name: &str, arguments: &'a [Expr], whole: &Expr) -> Code {
        let types = &self.program.types;
        self.need_for_name(name);
        types.scalar_of(whole.ty).into_iter().for_each(|scalar| self.need_for_scalar(scalar));
        let scalar = arguments.first().and_then(|first| types.scalar_of(first.ty));
        if let Some(scalar) = scalar.filter(|_| name.starts_with("subgroup")) {
            self.need_in_subgroups(scalar);
        }
        print::call(self, name, arguments)
    }

    /// What GLSL writes as a call with the place among its arguments.
    pub(super) fn call_into(&mut self, place: &'a Expr, value: &'a Expr) -> Option<Code> {
        let ExprKind::Op(op, arguments) = &value.kind else { return None };
        let at = match op {
            Op::TensorRead { .. } => 2,
            Op::SaturatingConvert => 0,
            _ => return None,
        };
        let mut list = print::arguments(self, arguments);
        list.insert(at, self.expr(place));
        Some(match *op {
            Op::TensorRead { operands } => tensor_access("tensorReadARM", list, operands),
            _ => Code::call("saturatedConvertEXT", &list),
        })
    }

    fn atomic(&mut self, op: AtomicOp, place: &'a Expr, values: &'a [Expr]) -> Code {
        let name = match op {
            AtomicOp::Add => "Add",
            AtomicOp::And => "And",
            AtomicOp::Or => "Or",
            AtomicOp::Xor => "Xor",
            AtomicOp::Min => "Min",
            AtomicOp::Max => "Max",
            AtomicOp::Exchange => "Exchange",
            AtomicOp::CompareExchange => "CompSwap",
            _ => return self.printer.lacks("this atomic operation", place.span),
        };
        let scalar = self.program.types.scalar_of(place.ty).unwrap_or(Scalar::U32);
        match (scalar, op) {
            (Scalar::I32 | Scalar::U32, _) => {}
            (Scalar::I64 | Scalar::U64, _) => self.need("EXT_shader_atomic_int64"),
            (Scalar::F32 | Scalar::F64, AtomicOp::Add | AtomicOp::Exchange) => {
                self.need("EXT_shader_atomic_float")
            }
            _ if scalar.is_float() && op != AtomicOp::CompareExchange => {
                self.need("EXT_shader_atomic_float2")
            }
            _ => return self.printer.lacks("this atomic operation on this type", place.span),
        }
        let (start, mut list) = match &place.kind {
            ExprKind::Texel { texture, coordinate } => {
                ("imageAtomic", vec![self.expr(texture), self.expr(coordinate)])
            }
            _ => ("atomic", vec![self.expr(place)]),
        };
        list.extend(print::arguments(self, values));
        Code::call(&format!("{start}{name}"), &list)
    }
}

/// The operands go after the tensor, its coordinates and its data.
fn tensor_access(name: &str, mut list: Vec<Code>, operands: u32) -> Code {
    let flags =
        [(1, "gl_TensorOperandsNonTemporalARM"), (2, "gl_TensorOperandsOutOfBoundsValueARM")];
    let flags = flags.into_iter().filter(|flag| operands & flag.0 != 0).map(|it| Code::atom(it.1));
    if let Some(flags) = flags.reduce(|a, b| print::binary(BinaryOp::Or, a, b)) {
        list.insert(3, flags);
    }
    Code::call(name, &list)
}
