//! Decides which constants are worked out now, when the pipeline is made, or when the shader runs.

use naga::MathFunction as M;
use rustc_hash::FxHashSet;
use shaderlens_model::Scalar;
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Constant, Constants, Evaluator, Expr, ExprKind, GlobalId, Length, Literal, Op, Program,
    SPELLED_SCALARS, Storage, Type, fold,
};

/// Folds initialisers as far as they go. Afterwards an override that the host can set has a literal
/// for its default, any other is a formula that SPIR-V can hold, and what is neither is a
/// `Storage::Constant` that must run. Gives what the host must be told.
pub fn settle(program: &mut Program) -> Vec<String> {
    let (mut changes, used) = (Vec::new(), Reach::of(program));
    let mut order = Reach::default();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if used.has_global(id) || matches!(global.storage, Storage::Override { .. }) {
            order.add_global(program, id);
        }
    }
    let mut tell =
        |id: GlobalId, sentence: String| changes.extend(used.has_global(id).then_some(sentence));
    for &id in &order.globals {
        let global = &mut program[id];
        if matches!(global.storage, Storage::Override { .. }) && global.init.is_none() {
            let scalar = program.types.scalar_of(program[id].ty).unwrap_or(Scalar::U32);
            let one =
                fold::convert(Literal::Int(1), Scalar::I32, scalar).unwrap_or(Literal::Float(1.0));
            program[id].init = Some(Expr::literal(one, program[id].ty, program[id].span));
            let name = &program[id].name;
            tell(
                id,
                format!(
                    "specialise `{name}`, which has no default in the source and is 1 until then"
                ),
            );
        }
    }

    let (constants, sizes) = (Constants::of(program), sizes(program, &used));
    let mut running = FxHashSet::default();
    for &id in &order.globals {
        let (name, storage) = (program[id].name.clone(), program[id].storage);
        let Some(mut init) = program[id].init.clone().filter(|_| storage != Storage::Uniform)
        else {
            continue;
        };
        fold_parts(program, &constants, &mut init);
        let runs = !is_formula(program, &init)
            || init
                .contains(&|it| matches!(it.kind, ExprKind::Global(id) if running.contains(&id)));
        if let Storage::Override { id: number, derived } = storage {
            let default = Evaluator::new(program, &constants).default_literal(&init);
            match default {
                Some((value, bases)) if bases.is_empty() => {
                    init = Expr::literal(value, init.ty, init.span)
                }
                Some((value, _)) if !derived && number.is_some() => {
                    init = Expr::literal(value, init.ty, init.span);
                    tell(
                        id,
                        format!(
                            "specialise `{name}` too when you specialise what its default is worked out from"
                        ),
                    );
                }
                Some((value, bases)) if runs && sizes.contains(&id) => {
                    init = Expr::literal(value, init.ty, init.span);
                    for base in bases.into_iter().chain([id]) {
                        if let Storage::Override { derived: derived @ false, .. } =
                            &mut program[base].storage
                        {
                            *derived = true;
                            let name = &program[base].name;
                            tell(
                                id,
                                format!(
                                    "`{name}` cannot be specialised, since SPIR-V cannot work out a size from it; set it when you compile"
                                ),
                            );
                        }
                    }
                }
                _ => {
                    if !derived {
                        tell(
                            id,
                            format!(
                                "`{name}` follows the constants that it is worked out from, and has no id of its own"
                            ),
                        );
                    }
                    program[id].storage = Storage::Override { id: None, derived: true };
                    if runs {
                        program[id].storage = Storage::Constant;
                    }
                }
            }
        }
        if runs && program[id].storage == Storage::Constant {
            running.insert(id);
        }
        program[id].init = Some(init);
    }
    changes
}

/// The overrides that size an array or a workgroup.
fn sizes(program: &Program, used: &Reach) -> FxHashSet<GlobalId> {
    let lengths = used.types().filter_map(|ty| match program.types[ty] {
        Type::Array(_, Length::Override(id)) => Some(id),
        _ => None,
    });
    lengths
        .chain(program.entry_points.iter().flat_map(|it| it.workgroup_overrides).flatten())
        .collect()
}

/// Spells out each part whose value is known. Constants that are only listed keep their names.
fn fold_parts(program: &mut Program, constants: &Constants, expr: &mut Expr) {
    let is_aggregate = program.types.components(expr.ty).is_none();
    match expr.kind {
        ExprKind::Literal(_) | ExprKind::Zero | ExprKind::Global(_) => return,
        ExprKind::Construct(_) if is_aggregate => {}
        _ => {
            let value = Evaluator::new(program, constants).evaluate(expr);
            if let Some(value) = value.filter(|it| is_small(it, &mut { SPELLED_SCALARS })) {
                *expr = value.to_expr(&mut program.types, expr.ty, expr.span);
                return;
            }
        }
    }
    expr.for_each_operand_mut(&mut |operand| fold_parts(program, constants, operand));
}

fn is_small(constant: &Constant, budget: &mut u64) -> bool {
    *budget = budget.saturating_sub(1);
    match constant {
        Constant::Parts(parts) => parts.iter().all(|part| *budget > 0 && is_small(part, budget)),
        _ => true,
    }
}

/// Whether it can be written among the module's constants, as far as the globals that it names can.
pub fn is_formula(program: &Program, expr: &Expr) -> bool {
    let types = &program.types;
    let is_flat =
        |it: &Expr| matches!(types[it.ty], Type::Scalar(_) | Type::Vector(_, 2..) | Type::Enum(..));
    let is_whole =
        |it: &Expr| is_flat(it) && types.scalar_of(it.ty).is_some_and(|it| !it.is_float());
    let mut has_whole_operands = true;
    expr.for_each_operand(&mut |operand| has_whole_operands &= is_whole(operand));
    let mut is_formula = match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Zero => !types.is_resource(expr.ty),
        ExprKind::Global(id) => {
            matches!(program[*id].storage, Storage::Constant | Storage::Override { .. })
        }
        ExprKind::Construct(parts) if matches!(types[expr.ty], Type::Matrix { .. }) => {
            parts.iter().all(|part| matches!(part.kind, ExprKind::Literal(_)))
        }
        ExprKind::Construct(_) => !types.is_resource(expr.ty),
        ExprKind::Member(..) => true,
        ExprKind::Swizzle(base, _) => is_flat(base),
        ExprKind::Convert(inner) if types.scalar_of(inner.ty) == types.scalar_of(expr.ty) => {
            is_flat(inner) && is_flat(expr)
        }
        ExprKind::Conditional(..) | ExprKind::Op(Op::Select | Op::SelectReversed, _) => {
            is_flat(expr)
        }
        ExprKind::Op(Op::WorkgroupSize, _) => program.entry_points.len() == 1,
        ExprKind::Op(Op::Defined(definition), _) => definition.name == "%",
        ExprKind::Convert(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Op(Op::Math(M::Min | M::Max | M::Clamp | M::Abs), _) => {
            has_whole_operands && is_whole(expr)
        }
        _ => false,
    };
    expr.for_each_operand(&mut |operand| {
        is_formula = is_formula && self::is_formula(program, operand)
    });
    is_formula
}
