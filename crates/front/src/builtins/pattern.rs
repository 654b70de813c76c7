//! The notation of signatures, such as `float svm: T T S -> bool*`.
//!
//! Before the colon stand the scalars that `S` may be, joined by `+`, and the shapes that `T` may
//! have: `s`calar, `v`ector, `m`atrix, s`q`uare matrix, or a vector length. A signature that uses
//! neither has no colon. After it stand the parameters, and the result unless it is void:
//!
//! | Written | Means |
//! |---|---|
//! | `T` | `S` in the shape |
//! | `S`, `I`, `U` | that scalar, and the signed and unsigned integers of its width |
//! | `bool`, `i8` to `u64`, `f16` to `f64`, `bf16`, `e4m3`, `e5m2` | a fixed scalar |
//! | `u32*`, `S/3` | in the shape, and as a vector of a fixed length |
//! | `A` | the type of the first argument, whatever it is |
//! | `>T`, `&T` | an `out` parameter, and a place in memory |

use super::Overload;
use crate::check::{Checker, GenericArg, Rules};
use shaderlens_model::Scalar;
use shaderlens_tree::{Expr, ExprKind, Mode, Type, TypeId, Types};

/// The types of `signature` that suit these arguments best. They may still not convert.
pub fn fit(
    cx: &mut Checker,
    signature: &str,
    args: &[Expr],
    generics: &[GenericArg],
    rules: &Rules,
) -> Overload {
    let (constraint, rest) = signature.split_once(':').unwrap_or(("", signature));
    let (params, result) = rest.split_once("->").unwrap_or((rest, "void"));
    let mut generic = TypeId::F32;
    if let Some((class, shapes)) = constraint.split_once(' ') {
        let pairs = || params.split_ascii_whitespace().zip(args);
        let types = &cx.program.types;
        let fixed = match generics.first() {
            Some(&GenericArg::Type(ty)) => types.scalar_of(ty),
            _ => {
                pairs().find(|(word, _)| *word == "&T").and_then(|(_, arg)| types.scalar_of(arg.ty))
            }
        };
        let generic_args =
            pairs().filter(|(word, _)| word.starts_with(['T', 'S'])).map(|pair| pair.1);
        let common =
            fixed.or(common_scalar(types, &mut generic_args.clone())).unwrap_or(Scalar::F32);
        let scalar = match () {
            _ if fixed.is_some() && in_class(class, common) => common,
            _ if rules.widens_built_in_arguments => {
                widen(cx, class, common, &generic_args.collect::<Vec<_>>())
            }
            _ => nearest(class, common),
        };
        let shaped =
            pairs().filter(|(word, _)| word.ends_with(['T', '*']) && !word.starts_with('>'));
        let shape = common_shape(&cx.program.types, &mut shaped.map(|(_, arg)| arg.ty));
        generic = cx.program.types.intern(allowed_shape(shapes, shape, scalar));
    }
    let types = &mut cx.program.types;
    let mut resolve = |word: &str| match (word, args.first()) {
        ("A", Some(first)) => first.ty,
        _ => named_type(types, word, generic).unwrap_or(TypeId::VOID),
    };
    let params = params.split_ascii_whitespace().map(|word| match word.split_at(1) {
        (">", word) => (resolve(word), Mode::Out),
        ("&", word) => (resolve(word), Mode::Ref),
        _ => (resolve(word), Mode::In),
    });
    (params.collect(), resolve(result.trim()))
}

/// One word of a signature, where `T` is `generic`.
pub fn named_type(types: &mut Types, word: &str, generic: TypeId) -> Option<TypeId> {
    let scalar = types.scalar_of(generic).unwrap_or(Scalar::F32);
    Some(match word.as_bytes() {
        b"T" | b"A" => generic,
        [.., b'*'] => types.with_scalar(generic, named_scalar(&word[..word.len() - 1], scalar)?),
        [.., b'/', length] => {
            types.vector(named_scalar(&word[..word.len() - 2], scalar)?, length - b'0')
        }
        _ => types.scalar(named_scalar(word, scalar)?),
    })
}

/// From the lowest rank in arithmetic to the highest.
const SCALARS: [(&str, Scalar); 15] = [
    ("bool", Scalar::Bool),
    ("i8", Scalar::I8),
    ("u8", Scalar::U8),
    ("i16", Scalar::I16),
    ("u16", Scalar::U16),
    ("i32", Scalar::I32),
    ("u32", Scalar::U32),
    ("i64", Scalar::I64),
    ("u64", Scalar::U64),
    ("e4m3", Scalar::E4M3),
    ("e5m2", Scalar::E5M2),
    ("bf16", Scalar::BF16),
    ("f16", Scalar::F16),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
];

pub fn named_scalar(word: &str, generic: Scalar) -> Option<Scalar> {
    let integer = |offset: usize| SCALARS[offset + 2 * generic.size().ilog2() as usize].1;
    match word {
        "S" => Some(generic),
        "I" => Some(integer(1)),
        "U" => Some(integer(2)),
        _ => SCALARS.iter().find(|(name, _)| *name == word).map(|&(_, scalar)| scalar),
    }
}

fn in_class(class: &str, scalar: Scalar) -> bool {
    let is_float = matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64);
    class.split('+').any(|word| match word {
        "any" => true,
        "number" => is_float || scalar.is_integer(),
        "float" => is_float,
        // SPIR-V has no transcendental functions of doubles.
        "real" => matches!(scalar, Scalar::F16 | Scalar::F32),
        "integer" => scalar.is_integer(),
        "signed" => scalar.is_signed_integer(),
        "unsigned" => scalar.is_unsigned_integer(),
        _ => named_scalar(word, scalar) == Some(scalar),
    })
}

/// The scalar of highest rank, where a literal without a suffix gives way to its own kind.
pub fn common_scalar(types: &Types, args: &mut dyn Iterator<Item = &Expr>) -> Option<Scalar> {
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.is_integer());
    let scalars = args.filter_map(|arg| Some((types.scalar_of(arg.ty)?, !arg.untyped)));
    scalars.max_by_key(|&(scalar, typed)| (kind(scalar), typed, scalar)).map(|(scalar, _)| scalar)
}

/// The member of the class that HLSL converts `scalar` to.
fn nearest(class: &str, scalar: Scalar) -> Scalar {
    let (integers, floats) = ([Scalar::I32, Scalar::U32], [Scalar::F32, Scalar::F64]);
    let order = if scalar.is_float() { [floats, integers] } else { [integers, floats] };
    let mut choices = [scalar].into_iter().chain(order.concat()).chain(SCALARS.map(|pair| pair.1));
    choices.find(|&choice| in_class(class, choice)).unwrap_or(scalar)
}

/// The lowest member of the class that all the arguments convert to, as GLSL wants it.
fn widen(cx: &mut Checker, class: &str, lowest: Scalar, args: &[&Expr]) -> Scalar {
    let fits = |cx: &mut Checker, choice: Scalar, arg: &Expr| {
        let ty = cx.program.types.with_scalar(arg.ty, choice);
        ty == arg.ty || cx.converts(&Expr::new(ExprKind::Zero, arg.ty, arg.span), ty)
    };
    let choices = SCALARS.iter().map(|pair| pair.1).filter(|&choice| choice >= lowest);
    choices
        .filter(|&choice| in_class(class, choice))
        .find(|&choice| args.iter().all(|arg| fits(cx, choice, arg)))
        .unwrap_or_else(|| nearest(class, lowest))
}

/// The smallest shape that is not a single component, as the others are cut down to it.
fn common_shape(types: &Types, args: &mut dyn Iterator<Item = TypeId>) -> Type {
    let shapes = args.filter_map(|ty| Some((types.components(ty)?, types[ty])));
    let key = |&(count, ty): &(u32, Type)| (count == 1, count, matches!(ty, Type::Scalar(_)));
    shapes.min_by_key(key).map_or(Type::Void, |(_, shape)| shape)
}

fn allowed_shape(shapes: &str, shape: Type, scalar: Scalar) -> Type {
    match (shape, shapes.as_bytes()[0]) {
        (_, length @ b'2'..=b'4') => Type::Vector(scalar, length - b'0'),
        (Type::Vector(_, length), _) if shapes.contains('v') => Type::Vector(scalar, length),
        (Type::Matrix { outer, inner, .. }, _) if shapes.contains('m') => {
            Type::Matrix { scalar, outer, inner }
        }
        (Type::Matrix { outer, inner, .. }, b'q') => {
            Type::Matrix { scalar, outer: outer.min(inner), inner: outer.min(inner) }
        }
        (Type::Matrix { outer, inner, .. }, _) if shapes.contains('v') && outer.min(inner) == 1 => {
            Type::Vector(scalar, outer * inner)
        }
        (Type::Matrix { .. }, _) if shapes.contains('v') => Type::Vector(scalar, 4),
        (_, b's') => Type::Scalar(scalar),
        (_, b'v') => Type::Vector(scalar, 2),
        _ => Type::Matrix { scalar, outer: 2, inner: 2 },
    }
}
