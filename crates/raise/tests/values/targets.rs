//! Lists of passes that stand for targets, from one that lacks only layouts to one that lacks all.

use shaderlens_interface::Api;
use shaderlens_model::{Diagnostic, Scalar, options};
use shaderlens_raise::{boundary, flow, guards, memory, values};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, Program, Storage};

pub const NARROW: [Scalar; 8] = {
    use Scalar::*;
    [I8, U8, I16, U16, F16, BF16, E4M3, E5M2]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Byte addresses, with 16-bit types but none of 8 bits.
    Bytes,
    /// Words everywhere, plain shapes, and `half` as its one narrow type.
    Words,
    /// Words in buffers, and nothing that has a formula.
    Bare,
}

pub const TARGETS: [Target; 3] = [Target::Bytes, Target::Words, Target::Bare];

pub fn raise(program: &mut Program, target: Target) -> Result<(), Diagnostic> {
    use Scalar::*;
    flow::expand_definitions(program, &|_, _| false);
    flow::remove_aliases(program);
    flow::remove_references(program, flow::Pointers::None)?;
    guards::guard(program, options::Target::Spirv, Default::default());
    boundary::bind_resources(program, Api::WebGpu, &[])?;
    boundary::resolve_resources(program, &|_, _| false)?;
    memory::tensors_to_buffers(program)?;
    memory::to_byte_addresses(program, &|program, id| {
        program[id].storage != Storage::Workgroup || target == Target::Words
    })?;
    if target == Target::Bytes {
        memory::to_words(program, &[I16, U16, F16, I32, U32, F32, I64, U64, F64])?;
        values::remove_empty_types(program);
        values::split_aggregates(program, &|_, _| false);
        return values::widen(program, &[I8, U8, BF16, E4M3, E5M2]);
    }
    memory::to_words(program, &[])?;
    values::simplify_types(program);
    values::split_aggregates(program, &|program, expr| {
        let ExprKind::Op(Op::Bitcast, value) = &expr.kind else { return false };
        let is_pair = |ty| program.types[ty] == shaderlens_tree::Type::Vector(F16, 2);
        let is_word = |ty| ty == shaderlens_tree::TypeId::U32;
        is_pair(expr.ty) && is_word(value[0].ty) || is_word(expr.ty) && is_pair(value[0].ty)
    });
    values::simplify_shapes(program, &|_, _| false);
    values::split_swizzle_stores(program);
    let lacked: Vec<_> =
        NARROW.into_iter().filter(|&it| it != F16 || target == Target::Bare).collect();
    values::widen(program, &lacked)?;
    if target == Target::Bare {
        values::polyfill(program, &has_formula);
    }
    Ok(())
}

/// All but what the formulas rest on.
fn has_formula(program: &Program, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Remainder, ..) => {
            program.types.scalar_of(expr.ty) == Some(Scalar::F32)
        }
        ExprKind::Op(Op::Select, list) => list[0].ty != shaderlens_tree::TypeId::BOOL,
        ExprKind::Op(
            Op::Shuffle
            | Op::Subgroup(naga::SubgroupOperation::All | naga::SubgroupOperation::Any, _),
            _,
        ) => false,
        kind => matches!(kind, ExprKind::Op(..)),
    }
}

/// Panics if anything is left that the target lacks.
pub fn check_lacks(program: &Program, target: Target) {
    use shaderlens_tree::{Type, visit_exprs};
    let (reach, types) = (shaderlens_raise::Reach::of(program), &program.types);
    let is_plain = target != Target::Bytes;
    for ty in reach.types() {
        let is_lacked = match (types[ty], types.scalar_of(ty)) {
            (_, Some(Scalar::F16)) if target == Target::Bare => true,
            (_, Some(Scalar::I16 | Scalar::U16)) if is_plain => true,
            (_, Some(Scalar::I8 | Scalar::U8 | Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2)) => true,
            (Type::Vector(_, 1) | Type::Enum(..), _) => is_plain,
            (Type::Matrix { scalar, outer, inner }, _) => {
                is_plain && (outer.min(inner) == 1 || !scalar.is_float())
            }
            (Type::Struct(id), _) => types[id].members.is_empty(),
            (Type::Tensor { .. }, _) => true,
            _ => false,
        };
        assert!(!is_lacked, "{target:?} is left with {:?}", types[ty]);
    }
    for &id in &reach.functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            let is_matrix = matches!(types[expr.ty], Type::Matrix { .. });
            let is_lacked = match &expr.kind {
                ExprKind::At { .. } => is_plain || is_matrix || types.scalar_of(expr.ty).is_none(),
                ExprKind::MatrixSwizzle(..) => is_plain,
                ExprKind::Convert(_) | ExprKind::Unary(..) => is_plain && is_matrix,
                ExprKind::Op(Op::View, _) => true,
                _ => false,
            };
            assert!(!is_lacked, "{target:?} is left with {expr:?}");
        });
    }
}
