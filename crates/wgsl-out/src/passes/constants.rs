//! WGSL works out an operation on constants while it compiles, and refuses what overflows, divides by
//! zero or is not finite. In the tree all of those have a value. So such an operation is folded, or one
//! of its operands goes through a `let`.

use super::faults::{is_finite, is_finite_number, is_refused, numbers, refused_operand};
use crate::Consumer;
use crate::print::is_predeclared;
use naga::MathFunction as M;
use rustc_hash::FxHashMap;
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_print::spelled;
use shaderlens_raise::{Builder, Reach, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Constant, Constants, Evaluator, Expr, ExprKind, FunctionId, GlobalId, Known, Literal,
    LocalId, Op, Program, Stmt, StmtKind, Storage, Type, TypeId, Types, UnaryOp, Written, fold,
    rewrite_exprs,
};

/// Afterwards a local is `constant` exactly when it is to be a `const`. naga's evaluator has gaps, so
/// for it everything is folded.
pub fn settle_constants(program: &mut Program, consumer: Consumer) {
    let mut folder = Folder::new(consumer);
    folder.spells = consumer == Consumer::Browser;
    for id in Reach::of(program).globals {
        if let Some(mut init) = program[id].init.take() {
            folder.initialiser(program, id, &mut init);
            program[id].init = Some(init);
        }
    }
    rewrite_functions(program, &mut |builder, body| {
        folder.function = Some(builder.function);
        folder.locals.clear();
        for local in &mut builder.program[builder.function].locals {
            let qualifiers = &mut local.qualifiers;
            qualifiers.memory.read_only = std::mem::take(&mut qualifiers.constant);
        }
        rewrite_exprs(body, &mut |expr| fold_infinities(builder.program, expr));
        folder.block(builder.program, body);
    });
}

/// What WGSL knows of an expression before the shader runs.
#[derive(Clone)]
struct Early {
    /// With every override at its default. `None` if one has none.
    value: Option<Constant>,
    is_const: bool,
}

pub struct Folder {
    consumer: Consumer,
    /// Literals get back the operators that they were written with.
    spells: bool,
    function: Option<FunctionId>,
    globals: FxHashMap<GlobalId, Early>,
    locals: FxHashMap<LocalId, Early>,
    /// The functions that give infinity and NaN, as a float and as a half.
    helpers: [[Option<FunctionId>; 2]; 2],
    /// Something outside a function would have needed a `let`.
    is_stuck: bool,
}

impl Folder {
    pub fn new(consumer: Consumer) -> Self {
        Self {
            consumer,
            spells: false,
            function: None,
            globals: FxHashMap::default(),
            locals: FxHashMap::default(),
            helpers: Default::default(),
            is_stuck: false,
        }
    }

    /// Whether WGSL takes it. Each global must come after those that it names.
    pub fn initialiser(&mut self, program: &mut Program, id: GlobalId, init: &mut Expr) -> bool {
        self.is_stuck = false;
        let early = self.expr(program, init).filter(|_| !self.is_stuck);
        let is_known = early.is_some();
        self.globals.extend(early.map(|early| (id, early)));
        is_known
    }

    fn block(&mut self, program: &mut Program, block: &mut [Stmt]) {
        for stmt in block {
            let (StmtKind::Declare(id, Some(init)), Some(function)) =
                (&mut stmt.kind, self.function)
            else {
                // A `continuing` block may name the constants of its loop's body.
                stmt.for_each_block_mut(&mut |inner| self.block(program, inner));
                stmt.for_each_expr_mut(&mut |expr| drop(self.expr(program, expr)));
                continue;
            };
            let early = self.expr(program, init).filter(|it| it.is_const);
            let is_let = program.language == Language::Wgsl
                && !program.sources.text(stmt.span).is_some_and(|it| it.starts_with("const"));
            let qualifiers = &mut program[function][*id].qualifiers;
            if let Some(early) = early.filter(|_| qualifiers.memory.read_only && !is_let) {
                qualifiers.constant = true;
                self.locals.insert(*id, early);
            }
        }
    }

    fn expr(&mut self, program: &mut Program, expr: &mut Expr) -> Option<Early> {
        match &mut expr.kind {
            ExprKind::Literal(_) => return self.literal(program, expr),
            ExprKind::Local(id) => return self.locals.get(id).cloned(),
            ExprKind::Global(id) => {
                let early = self.globals.get(id).cloned();
                return match program[*id].storage {
                    Storage::Constant => early,
                    Storage::Override { .. } => {
                        Some(Early { value: early.and_then(|it| it.value), is_const: false })
                    }
                    _ => None,
                };
            }
            ExprKind::Sequence(block, _) => self.block(program, block),
            _ => {}
        }
        let mut operands = Vec::new();
        expr.for_each_operand_mut(&mut |operand| operands.push(self.expr(program, operand)));
        self.fix_operand(program, expr, &mut operands);
        let is_const = operands.iter().flatten().all(|it| it.is_const);
        let operands: Vec<_> =
            operands.into_iter().collect::<Option<_>>().filter(|_| is_evaluated(expr))?;
        let Some(values) = operands.iter().map(|it| it.value.clone()).collect::<Option<Vec<_>>>()
        else {
            return Some(Early { value: None, is_const });
        };
        let value = evaluate(program, expr, &values);
        let types = &mut program.types;
        let is_refused = value.as_ref().is_none_or(|it| is_refused(types, expr, &values, it));
        let mut has_wide_operand = false;
        expr.for_each_operand(&mut |it| {
            has_wide_operand |= types.scalar_of(it.ty).is_some_and(|it| it.size() == 8)
        });
        let is_folded = is_refused || has_wide_operand || self.consumer == Consumer::Naga;
        match &value {
            Some(value) if is_const && is_folded && types.components(expr.ty).is_some() => {
                *expr = value.to_expr(types, expr.ty, expr.span);
                expr.rewrite(&mut |part| drop(self.literal(program, part)));
                if !is_finite(value) {
                    return None;
                }
            }
            Some(value) if is_const && !is_refused => spell_result(types, expr, value),
            _ if is_refused => {
                self.hide(program, expr, operands.len().checked_sub(1)?, operands.last());
                return None;
            }
            _ => {}
        }
        Some(Early { value, is_const })
    }

    fn literal(&mut self, program: &mut Program, expr: &mut Expr) -> Option<Early> {
        let literal = shaderlens_print::value_of(&program.types, expr)?;
        let (Literal::Float(number), false) = (literal, is_finite_number(&literal)) else {
            if let Some(operators) = spelled(&program.types, expr).filter(|_| self.spells) {
                *expr = operators;
            }
            return Some(Early {
                value: Some(Constant::Numbers([literal].into())),
                is_const: true,
            });
        };
        self.is_stuck = true;
        let mut builder = Builder { program, function: self.function? };
        let is_half = builder.program.types.scalar_of(expr.ty) == Some(Scalar::F16);
        let helper = &mut self.helpers[usize::from(is_half)][usize::from(number.is_nan())];
        let helper =
            *helper.get_or_insert_with(|| from_bits(&mut builder, is_half, number.is_nan()));
        let mut value = builder.call(helper, Vec::new(), expr.span);
        if number < 0.0 {
            let ty = value.ty;
            value = Expr::new(ExprKind::Unary(UnaryOp::Negate, value.into()), ty, expr.span);
        }
        *expr = value.convert(expr.ty);
        None
    }

    /// Deals with an operand that WGSL would refuse whatever the others are.
    fn fix_operand(
        &mut self,
        program: &mut Program,
        expr: &mut Expr,
        operands: &mut [Option<Early>],
    ) {
        let types = &mut program.types;
        if let ExprKind::Op(Op::Sample(how), list) = &mut expr.kind
            && let (Some(offset), Some(Some(early))) = (list.last_mut(), operands.last())
            && let Some(value) = early.value.as_ref().filter(|_| how.offset && early.is_const)
        {
            *offset = value.to_expr(types, offset.ty, offset.span);
        }
        let known = |index: usize| Some(numbers(operands.get(index)?.as_ref()?.value.as_ref()?));
        let Some(index) = refused_operand(types, expr, &known, self.consumer) else { return };
        if let ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _, count) =
            &mut expr.kind
            && let Some(Early { value: Some(value), is_const: true }) = &mut operands[index]
        {
            let width = Literal::Int((8 * types.scalar_of(expr.ty).map_or(4, Scalar::size)).into());
            let within = |&it: &Literal| {
                fold::binary(BinaryOp::Remainder, it, width, Scalar::U32).unwrap_or(it)
            };
            *value = Constant::Numbers(numbers(value).iter().map(within).collect());
            **count = value.to_expr(types, count.ty, count.span);
            return;
        }
        let early = operands[index].take();
        self.hide(program, expr, index, early.as_ref());
    }

    fn hide(
        &mut self,
        program: &mut Program,
        expr: &mut Expr,
        index: usize,
        early: Option<&Early>,
    ) {
        let Some(function) = self.function else {
            self.is_stuck = true;
            return;
        };
        let name = match expr.kind {
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => "divisor",
            ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => "count",
            ExprKind::Index(..) => "index",
            ExprKind::Op(Op::Bitcast, _) => "bits",
            _ => "operand",
        };
        let (mut builder, mut at) = (Builder { program, function }, 0);
        expr.for_each_operand_mut(&mut |operand| {
            if at == index {
                // A copy of a local would be taken out again.
                if let (ExprKind::Local(_), Some(value)) =
                    (&operand.kind, early.and_then(|it| it.value.as_ref()))
                {
                    *operand = value.to_expr(&mut builder.program.types, operand.ty, operand.span);
                }
                let mut block = Vec::new();
                let hidden = builder.declare(&mut block, name, operand.ty, Some(operand.take()));
                *operand = builder.after(block, hidden);
            }
            at += 1;
        });
    }
}

/// A GPU need not know of infinity or NaN, so an operation on such literals is not left to it.
fn fold_infinities(program: &mut Program, expr: &mut Expr) {
    let (mut are_literals, mut are_finite) = (true, true);
    expr.for_each_operand(&mut |operand| match &operand.kind {
        ExprKind::Literal(literal) => are_finite &= is_finite_number(literal),
        _ => are_literals = false,
    });
    if are_literals
        && !are_finite
        && let Some(value) = Evaluator::new(program, &Constants::default()).literal(expr)
    {
        *expr = Expr::literal(value, expr.ty, expr.span);
    }
}

/// A function that gives infinity or NaN.
fn from_bits(builder: &mut Builder, is_half: bool, is_nan: bool) -> FunctionId {
    let (name, bits) = match (is_half, is_nan) {
        (false, false) => ("infinity", 0x7f80_0000),
        (false, true) => ("nan", 0x7fc0_0000),
        (true, false) => ("half_infinity", 0x7c00),
        (true, true) => ("half_nan", 0x7e00),
    };
    let types = &mut builder.program.types;
    let (half, pair) = (types.scalar(Scalar::F16), types.vector(Scalar::F16, 2));
    builder.helper(name, &[], if is_half { half } else { TypeId::F32 }, &mut |builder, _| {
        let (mut body, nowhere) = (Vec::new(), Span::default());
        let bits = Expr::uint(bits, nowhere).written_as(Written::Number(format!("{bits:#x}")));
        let bits = builder.declare(&mut body, "bits", TypeId::U32, Some(bits));
        let value = match is_half {
            true => builder.part(Expr::op(Op::Bitcast, vec![bits], pair, nowhere), 0),
            false => builder.bitcast(bits, Scalar::F32),
        };
        body.push(Stmt::new(StmtKind::Return(Some(value)), nowhere));
        body
    })
}

fn is_evaluated(expr: &Expr) -> bool {
    use ExprKind::*;
    match &expr.kind {
        Op(op, _) => {
            use shaderlens_tree::Op::*;
            matches!(op, Math(_) | Multiply | Select | SelectReversed | All | Any | Bitcast)
        }
        Zero => expr.ty != TypeId::VOID,
        Member(..) | Index(..) | Swizzle(..) | Construct(_) | Convert(_) => true,
        Unary(..) | Binary(..) | And(..) | Or(..) | Conditional(..) => true,
        _ => false,
    }
}

/// One operation, on operands with these values.
fn evaluate(program: &Program, expr: &mut Expr, values: &[Constant]) -> Option<Constant> {
    let known = |value: &Constant| Known { value: value.clone(), overrides: Vec::new() };
    let locals = (0..).map(LocalId).zip(values.iter().map(known)).collect();
    let mut kinds = Vec::new();
    expr.for_each_operand_mut(&mut |operand| {
        let stand_in = ExprKind::Local(LocalId(kinds.len() as u32));
        kinds.push(std::mem::replace(&mut operand.kind, stand_in));
    });
    let value = Evaluator::new(program, &Constants::default()).with_locals(&locals).evaluate(expr);
    let mut kinds = kinds.into_iter();
    expr.for_each_operand_mut(&mut |operand| operand.kind = kinds.next().unwrap_or(ExprKind::Zero));
    value
}

/// WGSL has no constructor for the result of `modf` or `frexp`, only the function.
fn spell_result(types: &mut Types, expr: &mut Expr, value: &Constant) {
    let (Type::Struct(id), ExprKind::Construct(_), Constant::Parts(parts)) =
        (types[expr.ty], &expr.kind, value)
    else {
        return;
    };
    let ([fraction, other], true) = (&parts[..], is_predeclared(&types[id])) else { return };
    let is_modf = types[id].name.starts_with("modf");
    let (fractions, others) = (numbers(fraction), numbers(other));
    let whole = fractions.iter().zip(&*others).map(|pair| match pair {
        (Literal::Float(fraction), Literal::Float(whole)) => Literal::Float(whole + fraction),
        (&fraction, &exponent) => {
            fold::math(M::Ldexp, &[fraction, exponent], Scalar::F64).unwrap_or(fraction)
        }
    });
    let whole =
        Constant::Numbers(whole.collect()).to_expr(types, types[id].members[0].ty, expr.span);
    expr.kind = ExprKind::Op(Op::Math(if is_modf { M::Modf } else { M::Frexp }), vec![whole]);
}
