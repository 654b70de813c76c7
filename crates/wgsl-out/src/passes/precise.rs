//! WGSL has no `precise`, and its compilers fuse and reorder arithmetic. They cannot do so across an
//! operation on bits whose operand they do not know.

use naga::{BuiltIn, MathFunction};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_raise::{Builder, Helpers, Reach, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, FunctionId, GlobalId, LocalId, Mode, Op, Program, Stmt,
    StmtKind, Type, TypeId, rewrite_blocks, rewrite_exprs,
};

/// What holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Local(FunctionId, LocalId),
    Global(GlobalId),
    Result(FunctionId),
    /// Any member that is declared `precise`.
    Member,
}

/// In a compute shader, passes the result of each operation that feeds something `precise` through a
/// helper. Other stages have no input that is sure to be unknown, and get a warning.
pub fn keep_precise(program: &mut Program, output: &mut Output) {
    let (mut pending, first) = declared(program);
    let Some(span) = first else { return };
    if program.entry_points.iter().any(|entry| entry.stage != Stage::Compute) {
        let message = "WGSL has no `precise`, so a GPU may fuse or reorder what computes this";
        return output.notes.push(Diagnostic::warning(message, span));
    }
    let mut sources: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
    rewrite_functions(program, &mut |builder, body| {
        definitions(builder, body, &mut |builder, holder, value| {
            let of_holder = sources.entry(holder).or_default();
            value.visit(&mut |part| of_holder.extend(holder_of(builder.function, part)));
        });
        // What a function leaves in a parameter goes back to the argument.
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Call(callee, arguments) = &expr.kind else { return };
            let pairs = builder.program[*callee].parameters.iter().zip(arguments);
            for (parameter, place) in pairs.filter(|(parameter, _)| parameter.mode != Mode::In) {
                let inside = Holder::Local(*callee, parameter.local);
                destination(builder, place)
                    .into_iter()
                    .for_each(|it| sources.entry(it).or_default().push(inside));
            }
        });
    });
    let mut precise = FxHashSet::default();
    while let Some(holder) = pending.pop() {
        precise.insert(holder);
        pending.extend(sources.remove(&holder).unwrap_or_default());
    }
    let mut helpers = Helpers::default();
    rewrite_functions(program, &mut |builder, body| {
        definitions(builder, body, &mut |builder, holder, value| {
            if precise.contains(&holder) {
                round_each(builder, value, &mut helpers);
            }
        });
    });
}

/// With the place of the first.
fn declared(program: &Program) -> (Vec<Holder>, Option<Span>) {
    let (reach, mut all) = (Reach::of(program), Vec::new());
    for &id in &reach.functions {
        let function = &program[id];
        all.extend(
            function.result_qualifiers.precise.then_some((Holder::Result(id), function.span)),
        );
        let locals =
            (0..).map(LocalId).zip(&function.locals).filter(|(_, it)| it.qualifiers.precise);
        all.extend(locals.map(|(local, it)| (Holder::Local(id, local), it.span)));
    }
    let globals = reach.globals.iter().filter(|&&id| program[id].qualifiers.precise);
    all.extend(globals.map(|&id| (Holder::Global(id), program[id].span)));
    let members = reach.structs.iter().flat_map(|&id| &program.types[id].members);
    all.extend(members.filter(|it| it.qualifiers.precise).map(|it| (Holder::Member, it.span)));
    (all.iter().map(|it| it.0).collect(), all.first().map(|it| it.1))
}

fn holder_of(function: FunctionId, expr: &Expr) -> Option<Holder> {
    match expr.kind {
        ExprKind::Local(id) => Some(Holder::Local(function, id)),
        ExprKind::Global(id) => Some(Holder::Global(id)),
        ExprKind::Call(id, _) => Some(Holder::Result(id)),
        _ => None,
    }
}

/// `None` for a buffer, which values are not followed through.
fn destination(builder: &Builder, place: &Expr) -> Option<Holder> {
    let is_precise = |step: &Expr| match &step.kind {
        ExprKind::Member(base, index) => {
            builder.program.types.members(base.ty)[*index as usize].qualifiers.precise
        }
        _ => false,
    };
    match std::iter::successors(Some(place), |place| place.base()).any(is_precise) {
        true => Some(Holder::Member),
        false => holder_of(builder.function, place.root()),
    }
}

/// Each value that is given to a holder.
fn definitions(
    builder: &mut Builder,
    body: &mut Block,
    each: &mut dyn FnMut(&mut Builder, Holder, &mut Expr),
) {
    let function = builder.function;
    rewrite_blocks(body, &mut |block| {
        for stmt in block {
            match &mut stmt.kind {
                StmtKind::Declare(id, Some(value)) => {
                    each(builder, Holder::Local(function, *id), value)
                }
                StmtKind::Return(Some(value)) => each(builder, Holder::Result(function), value),
                _ => {}
            }
        }
    });
    rewrite_exprs(body, &mut |expr| match &mut expr.kind {
        ExprKind::Assign { place, value, .. } => {
            destination(builder, place).into_iter().for_each(|holder| each(builder, holder, value));
        }
        ExprKind::Call(callee, arguments) => {
            for (index, argument) in arguments.iter_mut().enumerate() {
                let parameter = builder.program[*callee].parameters[index].local;
                each(builder, Holder::Local(*callee, parameter), argument);
            }
        }
        _ => {}
    });
}

/// The operands of calls and assignments are definitions of their own.
fn round_each(builder: &mut Builder, expr: &mut Expr, helpers: &mut Helpers<TypeId>) {
    use BinaryOp::*;
    if matches!(expr.kind, ExprKind::Call(..) | ExprKind::Assign { .. }) {
        return;
    }
    expr.for_each_operand_mut(&mut |operand| round_each(builder, operand, helpers));
    let is_arithmetic = matches!(
        expr.kind,
        ExprKind::Binary(Add | Subtract | Multiply | Divide, ..)
            | ExprKind::Op(Op::Multiply | Op::Math(MathFunction::Dot | MathFunction::Fma), _)
    );
    if let Type::Scalar(scalar) | Type::Vector(scalar, _) = builder.program.types[expr.ty]
        && matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64)
        && is_arithmetic
    {
        let (ty, span) = (expr.ty, expr.span);
        let helper = helpers.get(ty, |_| helper(builder, ty, scalar));
        *expr = builder.call(helper, vec![expr.take()], span);
    }
}

fn helper(builder: &mut Builder, ty: TypeId, scalar: Scalar) -> FunctionId {
    let (float, word) =
        if scalar == Scalar::F64 { (scalar, Scalar::U64) } else { (Scalar::F32, Scalar::U32) };
    builder.helper("rounded", &[("value", ty, Mode::In)], ty, &mut |builder, mut given| {
        let (mut body, three) = (Vec::new(), builder.program.types.vector(Scalar::U32, 3));
        let [id, count] = [BuiltIn::WorkGroupId, BuiltIn::NumWorkGroups].map(|input| {
            builder.part(Expr::op(Op::Input(input), Vec::new(), three, Span::default()), 0)
        });
        let never = builder.binary(BinaryOp::GreaterEqual, id, count);
        let zero = builder.convert(never, word);
        let zero = builder.save(&mut body, "hidden_zero", zero);
        let value = builder.convert(given.remove(0), float);
        let bits = builder.bitcast(value, word);
        let bits = builder.binary(BinaryOp::Xor, bits, zero);
        let value = builder.bitcast(bits, float).convert(ty);
        body.push(Stmt::new(StmtKind::Return(Some(value)), Span::default()));
        body
    })
}
