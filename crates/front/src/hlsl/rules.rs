//! HLSL's rules, and the conversions of scalars that Slang shares.

use crate::check::convert::cost;
use crate::check::types::Shape;
use crate::check::{Checker, Rules};
use shaderlens_model::{Scalar, Span};
use shaderlens_syntax::ast::{Modifiers, Variable};
use shaderlens_tree::{Expr, ExprKind, Literal, Storage, TypeId, fold};

pub(super) const RULES: Rules = Rules {
    declares_in_any_order: false,
    overloads_across_scopes: false,
    locals_hide_parameters: false,
    locals_hide_loop_variables: true,
    loop_variables_linger: true,
    has_auto: true,
    has_statics: true,
    constants_need_values: true,
    allows_empty_arrays: false,
    sizes_parameters_by_argument: false,
    has_methods: true,
    methods_are_const: false,
    has_constructors: false,
    has_interfaces: false,
    constrains_generics: false,
    enums_are_scoped_numbers: false,
    subscript: "operator[]",
    untyped_literals: true,
    widens_literals: true,
    literals_keep_digits: false,
    negates_least_integer: false,
    loose_scalars: true,
    operators_by_component: true,
    float_remainder: true,
    remainder_follows_divisor: false,
    complement_of_bool_is_not: false,
    compound_converts_first: false,
    overloads_any_operator: false,
    marks_postfix_operators: true,
    out_arguments_reshape: true,
    flattens_arguments: true,
    drops_last_components: false,
    swizzle_sets: &["xyzw", "rgba"],
    swizzles_matrices: true,
    length_member: Some("Length"),
    length_method: "getCount",
    signed_sizes: false,
    padded_sizes: true,
    resources_are_values: true,
    resources_drop_qualifiers: false,
    widens_built_in_arguments: false,
    transposes_any_matrix: true,
    declares_double_transcendentals: false,
};

pub(super) fn scalar_cost(value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
    let gap = from.size().abs_diff(to.size());
    let is_exotic = |scalar| matches!(scalar, Scalar::E4M3 | Scalar::E5M2 | Scalar::BF16);
    let in_range = matches!(value.kind, ExprKind::Literal(Literal::Int(n)) if fold::wrap(n, to) == n && (n >= 0 || to.is_signed_integer()));
    let kind = match () {
        _ if is_exotic(to) => 2 * cost::NARROW,
        _ if value.untyped && from.is_float() && to.is_float() => {
            cost::LITERAL + u32::from(to == Scalar::F16) * 8
        }
        _ if value.untyped && from.is_integer() && to.is_integer() => cost::LITERAL,
        _ if from == Scalar::I32 && to.is_integer() && in_range => {
            cost::LITERAL + u32::from(to.size() < 4) * cost::BASE
        }
        _ if from == Scalar::Bool && to.is_integer() => {
            cost::FROM_BOOL + u32::from(to != Scalar::I32)
        }
        _ if !from.is_float() && to.is_float() => {
            return Some(cost::TO_FLOAT + [100, 0, 10][(to.size() / 4).min(2) as usize]);
        }
        _ if to == Scalar::Bool || from.is_float() != to.is_float() => {
            cost::NARROW + 20 + u32::from(to != Scalar::I32)
        }
        _ if to.size() < from.size() => {
            cost::NARROW + u32::from(from.is_signed_integer() != to.is_signed_integer())
        }
        _ if from.is_signed_integer() == to.is_signed_integer() => cost::WIDEN,
        _ if from.is_signed_integer() => cost::TO_UNSIGNED,
        _ if gap > 0 => cost::TO_WIDER_SIGNED,
        _ => cost::TO_SIGNED,
    };
    Some(kind + gap)
}

pub(super) fn shape_cost(from: Shape, to: Shape) -> Option<u32> {
    let is_line = |shape| !matches!(shape, Shape::Matrix(2.., 2..));
    let (have, want) = (from.components(), to.components());
    match (from, to) {
        _ if have == 1 && want == 1 => Some(cost::TRIVIAL),
        _ if have == 1 => Some(cost::HLSL_SPLAT + u32::from(want)),
        (Shape::Matrix(outer, inner), Shape::Matrix(to_outer, to_inner)) => (to_outer <= outer
            && to_inner <= inner)
            .then(|| cost::TRUNCATE + u32::from(have - want)),
        _ if have == want => Some(cost::HLSL_SPLAT),
        _ if have > want && (want == 1 || is_line(from) && is_line(to)) => {
            Some(cost::TRUNCATE + u32::from(have - want))
        }
        _ => None,
    }
}

pub(super) fn common_scalar(
    (left, a): (&Expr, Scalar),
    (right, b): (&Expr, Scalar),
) -> Option<Scalar> {
    let follows = |literal: &Expr, own: Scalar, other: Scalar| {
        literal.untyped
            && (other.is_float()
                || own.is_integer() && other.is_integer() && own.size() <= other.size().max(4))
    };
    Some(match () {
        _ if !right.untyped && follows(left, a, b) => b,
        _ if !left.untyped && follows(right, b, a) => a,
        _ => std::cmp::max_by_key(a, b, |scalar| {
            (scalar.is_float(), *scalar != Scalar::Bool, scalar.size(), !scalar.is_signed_integer())
        }),
    })
}

pub(super) fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    match (a, b) {
        _ if a.components() == 1 => Some(b),
        _ if b.components() == 1 => Some(a),
        (Shape::Matrix(outer, inner), Shape::Matrix(other_outer, other_inner)) => {
            Some(Shape::Matrix(outer.min(other_outer), inner.min(other_inner)))
        }
        _ => [(a, b), (b, a)].into_iter().find_map(|(from, to)| shape_cost(from, to).map(|_| to)),
    }
}

/// `hint` ends the message when there is no such constructor.
pub(crate) fn construct(
    cx: &mut Checker,
    ty: TypeId,
    mut args: Vec<Expr>,
    hint: &str,
    span: Span,
) -> Expr {
    match (args.len(), cx.numeric(ty)) {
        (0, _) if !cx.program.types.is_resource(ty) => cx.default_value(ty, span),
        (1, _) => cx.cast(args.remove(0), ty, span),
        (_, Some((scalar, shape))) => cx.construct_number(scalar, shape, args, span),
        _ => cx.report_no_constructor(ty, hint, span),
    }
}

pub(super) fn storage(cx: &Checker, variable: &Variable, modifiers: &Modifiers) -> Storage {
    let is_own = modifiers.has("static") || !cx.body.is_detached();
    match () {
        _ if modifiers.has("groupshared") => Storage::Workgroup,
        _ if modifiers.has("uniform") || !is_own => Storage::Uniform,
        _ if variable.is_constant(modifiers) => Storage::Constant,
        _ => Storage::Private,
    }
}
