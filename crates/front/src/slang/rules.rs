//! Slang's rules, where they are not HLSL's.

use crate::check::convert::cost;
use crate::check::types::Shape;
use crate::check::{Checker, Dialect, Rules};
use crate::hlsl::{Flavour, Hlsl};
use shaderlens_model::{Scalar, Stage};
use shaderlens_syntax::ast::{Modifiers, Variable};
use shaderlens_tree::{Layout, Major, Storage};

pub(super) const RULES: Rules = Rules {
    declares_in_any_order: true,
    overloads_across_scopes: true,
    locals_hide_parameters: true,
    locals_hide_loop_variables: true,
    loop_variables_linger: false,
    has_auto: true,
    has_statics: true,
    constants_need_values: false,
    allows_empty_arrays: true,
    sizes_parameters_by_argument: true,
    has_methods: true,
    methods_are_const: true,
    has_constructors: true,
    has_interfaces: true,
    constrains_generics: true,
    enums_are_scoped_numbers: true,
    subscript: "__subscript",
    untyped_literals: false,
    widens_literals: true,
    literals_keep_digits: false,
    negates_least_integer: true,
    loose_scalars: true,
    operators_by_component: true,
    float_remainder: true,
    remainder_follows_divisor: false,
    complement_of_bool_is_not: true,
    compound_converts_first: true,
    overloads_any_operator: true,
    marks_postfix_operators: false,
    out_arguments_reshape: false,
    flattens_arguments: false,
    drops_last_components: false,
    swizzle_sets: &["xyzw", "rgba"],
    swizzles_matrices: true,
    length_member: Some("Length"),
    length_method: "getCount",
    signed_sizes: true,
    padded_sizes: false,
    resources_are_values: true,
    resources_drop_qualifiers: false,
    widens_built_in_arguments: false,
    transposes_any_matrix: true,
    declares_double_transcendentals: true,
};

pub(super) const FLAVOUR: Flavour = Flavour {
    major: Major::Outer,
    constant_layout: Layout::Std140,
    block_layout: Layout::Std430,
    structured_layout: Layout::Std430,
    texture_prefixes: &["Texture", "RWTexture", "WTexture", "Sampler", "DepthTexture"],
    has_parameter_blocks: true,
    takes_layout_arguments: true,
    takes_alignment_arguments: true,
    has_signed_byte_atomics: false,
    samples_by_quads: false,
    more_scalars: &[
        ("int8_t", Scalar::I8),
        ("uint8_t", Scalar::U8),
        ("intptr_t", Scalar::I64),
        ("uintptr_t", Scalar::U64),
        ("size_t", Scalar::U64),
        ("FloatE4M3", Scalar::E4M3),
        ("FloatE5M2", Scalar::E5M2),
        ("BFloat16", Scalar::BF16),
    ],
    default_stage: Some(Stage::Compute),
};

/// A scalar spreads cheaply, and only a matrix is cut down.
pub(super) fn shape_cost(from: Shape, to: Shape) -> Option<u32> {
    match (from, to) {
        _ if from.components() == 1 && to.components() == 1 => Some(cost::TRIVIAL),
        _ if from.components() == 1 => Some(2 * cost::TRIVIAL + u32::from(to.components())),
        (Shape::Matrix(..), Shape::Matrix(..)) => Hlsl.shape_cost(from, to),
        _ => None,
    }
}

pub(super) fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    [(a, b), (b, a)].into_iter().find_map(|(one, other)| (one.components() == 1).then_some(other))
}

/// A constant with a value needs no `static`.
pub(super) fn storage(cx: &Checker, variable: &Variable, modifiers: &Modifiers) -> Storage {
    let has_value = variable.is_constant(modifiers) && variable.init.is_some();
    match Hlsl.storage(cx, variable, modifiers) {
        Storage::Uniform if has_value && !modifiers.has("uniform") => Storage::Constant,
        storage => storage,
    }
}
