//! GLSL's rules for conversions, constructors and storage.

use super::{require, textures};
use crate::check::body::zero;
use crate::check::convert::cost;
use crate::check::{Checker, Rules};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{Modifiers, Variable};
use shaderlens_tree::{Expr, Storage, Type, TypeId};

pub(super) const RULES: Rules = Rules {
    declares_in_any_order: false,
    overloads_across_scopes: false,
    locals_hide_parameters: false,
    locals_hide_loop_variables: false,
    loop_variables_linger: false,
    has_auto: false,
    has_statics: false,
    constants_need_values: true,
    allows_empty_arrays: false,
    sizes_parameters_by_argument: false,
    has_methods: false,
    methods_are_const: false,
    has_constructors: false,
    has_interfaces: false,
    constrains_generics: false,
    enums_are_scoped_numbers: false,
    subscript: "operator[]",
    untyped_literals: false,
    widens_literals: false,
    literals_keep_digits: true,
    negates_least_integer: false,
    loose_scalars: false,
    operators_by_component: false,
    float_remainder: false,
    remainder_follows_divisor: true,
    complement_of_bool_is_not: false,
    compound_converts_first: false,
    overloads_any_operator: false,
    marks_postfix_operators: true,
    out_arguments_reshape: true,
    flattens_arguments: false,
    drops_last_components: true,
    swizzle_sets: &["xyzw", "rgba", "stpq"],
    swizzles_matrices: false,
    length_member: None,
    length_method: "length",
    signed_sizes: false,
    padded_sizes: true,
    resources_are_values: false,
    resources_drop_qualifiers: true,
    widens_built_in_arguments: true,
    transposes_any_matrix: false,
    declares_double_transcendentals: false,
};

pub(super) fn scalar_cost(cx: &Checker, from: Scalar, to: Scalar) -> Option<u32> {
    let kind = match () {
        _ if !from.is_float() && to.is_float() => cost::TO_FLOAT,
        _ if from.is_signed_integer() != to.is_signed_integer() => cost::TO_UNSIGNED,
        _ => cost::WIDEN,
    };
    (cx.glsl.features.converts && converts(from, to))
        .then_some(kind + from.size().abs_diff(to.size()))
}

pub(super) fn common_scalar(cx: &Checker, a: Scalar, b: Scalar) -> Option<Scalar> {
    let reaches = |to: &Scalar| [a, b].iter().all(|from| from == to || converts(*from, *to));
    [a, b, Scalar::F32, Scalar::F64].into_iter().find(reaches).filter(|_| cx.glsl.features.converts)
}

/// The implicit conversions of GLSL and its explicit arithmetic types.
fn converts(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        (Scalar::Bool, _) | (_, Scalar::Bool | Scalar::E4M3 | Scalar::E5M2) => false,
        _ if from.is_float() => to.is_float() && to.size() > from.size(),
        (_, Scalar::BF16) => false,
        _ if to.is_float() => to.size() >= from.size(),
        _ => to.size() > from.size() || to.size() == from.size() && from.is_signed_integer(),
    }
}

pub(super) fn construct(cx: &mut Checker, ty: TypeId, args: Vec<Expr>, span: Span) -> Expr {
    match (cx.program.types[ty], cx.numeric(ty)) {
        _ if cx.program.types.is_resource(ty) => textures::combine(cx, ty, &args, span),
        (Type::Array(..) | Type::Struct(_), _) => cx.construct_by_parts(ty, args, span),
        (_, Some((scalar, shape))) => cx.construct_number(scalar, shape, args, span),
        _ => cx.report_no_constructor(ty, "", span),
    }
}

/// `%` on signed integers as glslang compiles it. The language leaves negative operands open.
pub(crate) fn remainder(cx: &mut Checker, operands: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    let formula = "t = a % b, select((t != 0) & ((t ^ b) < 0), t + b, t)";
    crate::builtins::by_formula(cx, "%", formula, operands, ty, span)
}

/// A list mirrors its type.
pub(super) fn initialise(cx: &mut Checker, ty: TypeId, items: Vec<Expr>, span: Span) -> Expr {
    if items.is_empty() {
        require(cx, "GL_EXT_null_initializer", "{}", span);
        return zero(ty, span);
    }
    if cx.part_count(ty) == 0 {
        return cx.error(format!("`{}` cannot take an initialiser list", cx.type_name(ty)), span);
    }
    cx.construct_by_parts(ty, items, span)
}

pub(super) fn storage(variable: &Variable, modifiers: &Modifiers) -> Storage {
    match () {
        _ if modifiers.has("shared") => Storage::Workgroup,
        _ if modifiers.has("uniform") => Storage::Uniform,
        _ if modifiers.has("in") => Storage::Input,
        _ if modifiers.has("out") => Storage::Output,
        _ if variable.is_constant(modifiers) => Storage::Constant,
        _ => Storage::Private,
    }
}
