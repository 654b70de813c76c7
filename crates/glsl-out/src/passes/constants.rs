//! Keeps `const`, and names in lengths and labels, where GLSL takes the expression for a constant.

use super::zeros;
use crate::print::math_name;
use naga::MathFunction;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Language, Scalar};
use shaderlens_raise::{flow, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Constants, Evaluator, Expr, ExprKind, GlobalId, LocalId, Mode, Op, Program, StmtKind,
    Storage, Type, visit_stmts,
};

/// Of the functions that the tree defines by others, those that glslang folds.
const FOLDED: &str =
    "% equal greaterThan greaterThanEqual lessThan lessThanEqual mix mod not notEqual";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    AtOnce,
    WhenSpecialised,
    AtRunTime,
}

#[derive(Default)]
pub struct Constness {
    /// The constants that rest on specialisation constants.
    specialised: FxHashSet<GlobalId>,
    locals: FxHashMap<LocalId, Known>,
}

impl Constness {
    pub fn of(program: &Program) -> Self {
        let mut this = Self::default();
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            if let (Storage::Constant, Some(init)) = (global.storage, &global.init)
                && this.known(program, init) == Known::WhenSpecialised
            {
                this.specialised.insert(id);
            }
        }
        this
    }

    pub fn known(&self, program: &Program, expr: &Expr) -> Known {
        let (types, mut known) = (&program.types, Known::AtOnce);
        let mut has_floats = types.scalar_of(expr.ty).is_none_or(Scalar::is_float);
        expr.for_each_operand(&mut |operand| {
            known = known.max(self.known(program, operand));
            has_floats |= types.scalar_of(operand.ty).is_none_or(Scalar::is_float);
        });
        let (folds, specialises) = match &expr.kind {
            ExprKind::Local(id) => return self.locals.get(id).copied().unwrap_or(Known::AtRunTime),
            ExprKind::Global(id) => {
                return match program[*id].storage {
                    Storage::Constant if !self.specialised.contains(id) => Known::AtOnce,
                    Storage::Constant | Storage::Override { .. } => Known::WhenSpecialised,
                    _ => Known::AtRunTime,
                };
            }
            ExprKind::Zero => (zeros::is_small(types, expr.ty), false),
            ExprKind::Literal(_) | ExprKind::Member(..) | ExprKind::Index(..) => (true, false),
            ExprKind::Construct(_) => (true, matches!(types[expr.ty], Type::Vector(..))),
            ExprKind::Binary(op, left, _) if op.is_comparison() => {
                (true, !has_floats && types.components(left.ty) == Some(1))
            }
            ExprKind::Swizzle(..)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Conditional(..) => (true, !has_floats),
            ExprKind::Op(Op::Math(function), _) => {
                (math_name(*function, Some(MathFunction::Transpose)).is_some(), false)
            }
            ExprKind::Op(Op::Defined(definition), _) => {
                let name = &*definition.name;
                if name == "gl_WorkGroupSize" {
                    let sized = program.entry_points.iter().flat_map(|it| it.workgroup_overrides);
                    let is_specialised = sized.flatten().next().is_some();
                    return if is_specialised { Known::WhenSpecialised } else { Known::AtOnce };
                }
                let constructs = matches!(types[expr.ty], Type::Matrix { .. });
                (constructs || FOLDED.split(' ').any(|it| it == name), name == "%")
            }
            ExprKind::Op(Op::Bitcast, list) => {
                let is_word = |it: &Expr| types.scalar_of(it.ty).map(Scalar::size) == Some(4);
                (is_word(expr) && is_word(&list[0]), false)
            }
            ExprKind::Op(op, _) => {
                (matches!(op, Op::Multiply | Op::Select | Op::All | Op::Any | Op::Equal), false)
            }
            _ => (false, false),
        };
        if folds && (known == Known::AtOnce || specialises) { known } else { Known::AtRunTime }
    }
}

/// Works out each constant that GLSL could not, or that other passes would have to rewrite.
pub fn fold(program: &mut Program, lacks: &dyn Fn(&Program, &Expr) -> bool) {
    let (constness, constants) = (Constness::of(program), Constants::of(program));
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let global = &program[id];
        let is_constant = matches!(global.storage, Storage::Constant | Storage::Uniform);
        if let Some(init) = global.init.as_ref().filter(|_| is_constant)
            && zeros::is_small(&program.types, init.ty)
            && (constness.known(program, init) == Known::AtRunTime
                || init.contains(&|it| lacks(program, it)))
            && let Some(value) = Evaluator::new(program, &constants).evaluate(init)
        {
            let (ty, span) = (init.ty, init.span);
            program[id].init = Some(value.to_expr(&mut program.types, ty, span));
        }
    }
}

/// Runs at entry the initialisers that are not constant. Desktop GLSL takes more than that, which
/// a source in GLSL keeps.
pub fn settle_globals(program: &mut Program, flavour: GlslFlavour) {
    let constness = Constness::of(program);
    let takes_more = program.language == Language::Glsl && flavour != GlslFlavour::Es;
    flow::run_initialisers(program, &|program, init| {
        let is_long =
            |it: &Expr| it.kind == ExprKind::Zero && !zeros::is_small(&program.types, it.ty);
        takes_more && !init.has_effects() && !init.contains(&is_long)
            || constness.known(program, init) != Known::AtRunTime
    });
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        if let (Storage::Constant, Some(init)) = (program[id].storage, &program[id].init)
            && constness.known(program, init) == Known::AtRunTime
        {
            program[id].storage = Storage::Private;
        }
    }
}

/// It comes after `flow::hoist`, which may part a local from its value.
pub fn settle_locals(program: &mut Program, flavour: GlslFlavour) {
    let mut constness = Constness::of(program);
    // Since 4.20, `const` may also just mean that a local is not written.
    let takes_more = program.language != Language::Wgsl && flavour != GlslFlavour::Es;
    let mut doubtful = FxHashSet::default();
    rewrite_functions(program, &mut |builder, body| {
        let (program, function) = (&mut *builder.program, builder.function);
        constness.locals.clear();
        for parameter in program[function].parameters.clone() {
            let is_kept = program.language != Language::Wgsl && parameter.mode == Mode::In;
            program[function][parameter.local].qualifiers.constant &= is_kept;
        }
        visit_stmts(body, &mut |stmt| {
            let StmtKind::Declare(id, value) = &stmt.kind else { return };
            if program[function][*id].qualifiers.constant {
                let known = value.as_ref().map(|value| constness.known(program, value));
                let is_kept = known.is_some_and(|known| takes_more || known != Known::AtRunTime);
                program[function][*id].qualifiers.constant = is_kept;
                constness.locals.extend(known.map(|known| (*id, known)));
            }
        });
        // A spelling does not say which function it is in, but its span does.
        let mut note = |written: &Expr| {
            written.visit(&mut |part| {
                if let ExprKind::Local(id) = part.kind
                    && constness.locals.get(&id) != Some(&Known::AtOnce)
                {
                    doubtful.insert(part.span);
                }
            })
        };
        program[function].locals.iter().flat_map(|it| &it.lengths).flatten().for_each(&mut note);
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Switch { cases, .. } = &stmt.kind {
                cases.iter().flat_map(|case| &case.written).for_each(&mut note);
            }
        });
    });
    program.entry_points.iter_mut().for_each(|entry| entry.written_size = Default::default());
    flow::forget_written(program, &|program, part| !is_spelled(program, part, &doubtful));
}

/// No pass rewrites a spelling, so it is kept only if it is plain arithmetic on whole numbers.
fn is_spelled(
    program: &Program,
    part: &Expr,
    doubtful: &FxHashSet<shaderlens_model::Span>,
) -> bool {
    let is_whole = matches!(
        program.types[part.ty],
        Type::Scalar(Scalar::I32 | Scalar::U32) | Type::Vector(Scalar::I32 | Scalar::U32, 2..)
    );
    is_whole
        && match &part.kind {
            ExprKind::Global(id) => program[*id].storage == Storage::Constant,
            ExprKind::Local(_) => !doubtful.contains(&part.span),
            ExprKind::Binary(op, ..) => *op != BinaryOp::Remainder,
            ExprKind::Swizzle(base, _) => matches!(program.types[base.ty], Type::Vector(..)),
            ExprKind::Op(Op::Defined(definition), _) => definition.name == "gl_WorkGroupSize",
            ExprKind::Op(op, _) => matches!(op, Op::Math(MathFunction::Min | MathFunction::Max)),
            kind => {
                matches!(kind, ExprKind::Literal(_) | ExprKind::Convert(_) | ExprKind::Unary(..))
            }
        }
}
