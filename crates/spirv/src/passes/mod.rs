//! Raises a program to what the emitter takes.

mod blocks;
mod buffers;
mod constants;
mod formats;
mod layout_rules;

pub use buffers::buffer_of;
pub use layout_rules::Rules;

use crate::emit::has_instruction;
use naga::MathFunction as M;
use shaderlens_interface::{Api, Bindings};
use shaderlens_model::options::{Target, WriteOptions};
use shaderlens_model::{Diagnostic, Language, Scalar};
use shaderlens_raise::flow::{self, Outputs, Pointers};
use shaderlens_raise::{Reach, boundary, guards, memory, select, values};
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, Level, Op, Program, Storage, Type, TypeId, Types,
};

pub struct Raised {
    pub program: Program,
    pub bindings: Bindings,
    /// An entry point for each function whose code depends on which one calls it.
    pub owners: Vec<(FunctionId, usize)>,
}

pub fn raise(
    program: &Program,
    options: &WriteOptions,
    minor_version: u8,
) -> Result<Raised, Diagnostic> {
    let mut raised = select(program, options.entry.as_deref())?;
    let program = &mut raised;
    flow::set_overrides(program, &options.constants)?;
    let mut changes = constants::settle(program);
    flow::expand_definitions(program, &has_instruction);
    flow::run_initialisers(program, &constants::is_formula);
    flow::remove_aliases(program);
    flow::remove_references(program, Pointers::None)?;
    changes.extend(guards::guard(program, Target::Spirv, options.safety));

    let mut bindings = boundary::bind_resources(program, Api::Vulkan, &options.shifts)?;
    boundary::resolve_resources(program, &|_, _| false)?;
    boundary::split_counters(program, &mut bindings);
    boundary::to_stage_globals(program, Api::Vulkan)?;
    blocks::locate_members(program)?;

    let (atomics, used) = (buffers::Atomics::of(program), Reach::of(program).globals);
    let untyped = buffers::untyped(program, &used, &atomics, &mut changes);
    formats::choose(program, &used, &atomics, &mut changes);
    memory::to_byte_addresses(program, &|_, id| untyped.contains(&id))?;
    memory::to_words(program, &[])?;
    guards::guard_buffers(program, Target::Spirv, options.safety);
    values::simplify_types(program);
    values::split_aggregates(program, &is_flat_bitcast);
    values::simplify_shapes(program, &is_outer_product);
    values::polyfill(program, &|program, expr| lacks(program, expr, minor_version));

    flow::copy_arguments(program, Outputs::Pointed, &|_, _, _| false);
    // No texel is an output argument by now.
    values::whole_texels(program, true);
    flow::remove_labels(program);
    let owners = split_by_stage(program)?;
    bindings.host_changes.extend(changes);
    Ok(Raised { program: raised, bindings, owners })
}

fn split_by_stage(program: &mut Program) -> Result<Vec<(FunctionId, usize)>, Diagnostic> {
    if program.entry_points.len() < 2 {
        return Ok(Vec::new());
    }
    let is_input: Vec<_> = program.globals.iter().map(|it| it.storage == Storage::Input).collect();
    let depends = |expr: &Expr| match &expr.kind {
        ExprKind::Global(id) => is_input[id.index()],
        ExprKind::Op(Op::Sample(how), _) => matches!(how.level, Level::Auto | Level::Bias),
        ExprKind::Op(Op::Derivative(..) | Op::MemoryBarrier(_) | Op::WorkgroupSize, _) => true,
        _ => false,
    };
    let kind = |it: &EntryPoint| (it.stage, it.workgroup_size, it.workgroup_overrides);
    flow::split_by_stage(program, &depends, &|a, b| kind(a) == kind(b))
}

/// One between scalars and vectors, where the larger count of components is a multiple of the other.
fn is_flat_bitcast(program: &Program, expr: &Expr) -> bool {
    let ExprKind::Op(Op::Bitcast, arguments) = &expr.kind else { return false };
    let size = |ty| match program.types[ty] {
        Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => None,
        Type::Scalar(scalar) => Some((scalar.size(), 1)),
        Type::Vector(scalar, count) => Some((scalar.size(), u32::from(count))),
        _ => None,
    };
    let sizes = size(expr.ty).zip(size(arguments[0].ty));
    sizes.is_some_and(|((a, m), (b, n))| a * m == b * n && m.max(n) % m.min(n) == 0)
}

fn is_outer_product(_: &Program, expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Op(Op::Math(M::Outer), _))
}

fn lacks(program: &Program, expr: &Expr, minor_version: u8) -> bool {
    let ExprKind::Op(op, arguments) = &expr.kind else { return false };
    let Some(first) = arguments.first() else { return false };
    let scalar = program.types.scalar_of(first.ty).unwrap_or(Scalar::F32);
    match op {
        Op::FloatToHalfBits | Op::HalfBitsToFloat | Op::UniformLoad => true,
        Op::Sample(how) => how.clamp_to_edge,
        // No other invocation can see these.
        Op::Atomic(_) => match first.root().kind {
            ExprKind::Local(_) => true,
            ExprKind::Global(id) => program[id].storage != Storage::Workgroup,
            _ => false,
        },
        Op::Math(_)
            if matches!(scalar, Scalar::Bool | Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2) =>
        {
            true
        }
        Op::Math(function) => match function {
            M::Modf | M::Frexp => arguments.len() > 1,
            M::Fma => scalar.is_integer(),
            M::Sign => scalar.is_unsigned_integer(),
            // WGSL defines it for edges in either order.
            M::SmoothStep => program.language == Language::Wgsl && !are_ordered(arguments),
            M::Dot4I8Packed | M::Dot4U8Packed => {
                minor_version < 6 && program.language != Language::Glsl
            }
            M::Pack4xI8 | M::Pack4xU8 | M::Pack4xI8Clamp | M::Pack4xU8Clamp => true,
            M::Unpack4xI8 | M::Unpack4xU8 => true,
            M::CountLeadingZeros | M::CountTrailingZeros | M::CountOneBits | M::ReverseBits => {
                scalar.size() != 4
            }
            M::ExtractBits | M::InsertBits | M::FirstLeadingBit | M::FirstTrailingBit => {
                scalar.size() != 4
            }
            M::QuantizeToF16 => scalar != Scalar::F32,
            M::Sin
            | M::Cos
            | M::Tan
            | M::Asin
            | M::Acos
            | M::Atan
            | M::Atan2
            | M::Sinh
            | M::Cosh
            | M::Tanh
            | M::Asinh
            | M::Acosh
            | M::Atanh
            | M::Radians
            | M::Degrees
            | M::Exp
            | M::Exp2
            | M::Log
            | M::Log2
            | M::Pow => scalar == Scalar::F64,
            _ => false,
        },
        _ => false,
    }
}

fn are_ordered(edges: &[Expr]) -> bool {
    let number = |mut edge: &Expr| loop {
        match &edge.kind {
            ExprKind::Convert(inner) => edge = inner,
            ExprKind::Literal(shaderlens_tree::Literal::Float(value)) => break Some(*value),
            _ => break None,
        }
    };
    matches!(edges, [low, high, _] if number(low).zip(number(high)).is_some_and(|(a, b)| a < b))
}

/// A type without the arrays around it.
pub fn innermost(types: &Types, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = types[ty] {
        ty = element;
    }
    ty
}
