//! The expressions that the languages spell alike.

use crate::{Code, Precedence, Syntax};
use shaderlens_model::Language;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, Type, UnaryOp};

/// Names, members, indices, swizzles, operators, assignments and calls. `Contents` is its buffer, and a
/// member of an exposed struct is its name alone. Anything else is an error.
pub fn common<'a>(syntax: &mut dyn Syntax<'a>, expr: &'a Expr) -> Code {
    let printer = syntax.printer();
    match &expr.kind {
        ExprKind::Local(id) => Code::atom(printer.names.local(*id)),
        ExprKind::Global(id) => Code::atom(printer.names.global(*id)),
        ExprKind::Contents(buffer) => syntax.expr(buffer),
        ExprKind::Member(base, index) => {
            let Type::Struct(id) = printer.program.types[base.ty] else {
                return printer.lacks("this member", expr.span);
            };
            let name = printer.names.member(id, *index).to_owned();
            match printer.names.structure(id).is_empty() {
                true => Code::atom(name),
                false => syntax.expr(base).suffix(&format!(".{name}")),
            }
        }
        ExprKind::Index(base, index) => {
            let base = syntax.expr(base);
            base.suffix(&format!("[{}]", syntax.expr(index)))
        }
        ExprKind::Swizzle(base, components) => {
            let text = printer.program.sources.text(expr.span).unwrap_or_default();
            let own = text.rsplit_once('.').map_or("", |(_, own)| own);
            let spell = |set: &[u8; 4]| -> String {
                components.iter().map(|&it| char::from(set[usize::from(it) % 4])).collect()
            };
            let colours = spell(b"rgba");
            let letters = if own == colours { colours } else { spell(b"xyzw") };
            syntax.expr(base).suffix(&format!(".{letters}"))
        }
        ExprKind::Unary(op, operand) => unary(*op, syntax.expr(operand)),
        ExprKind::Binary(op, left, right) => {
            let left = syntax.expr(left);
            binary(*op, left, syntax.expr(right))
        }
        ExprKind::And(left, right) => {
            syntax.expr(left).infix("&&", syntax.expr(right), Precedence::And)
        }
        ExprKind::Or(left, right) => {
            syntax.expr(left).infix("||", syntax.expr(right), Precedence::Or)
        }
        ExprKind::Conditional(condition, accept, reject) if printer.language != Language::Wgsl => {
            conditional(syntax, condition, accept, reject)
        }
        ExprKind::Assign { place, value, gives_old } => {
            assignment(syntax, place, value, *gives_old)
        }
        ExprKind::Current => match printer.assigned.pop() {
            Some(place) if !place.has_effects() => {
                let code = syntax.expr(place);
                syntax.printer().assigned.push(place);
                code
            }
            _ => printer.lacks("this assignment to a place with side effects", expr.span),
        },
        ExprKind::Call(id, list) => {
            let name = printer.names.function(*id).to_owned();
            call(syntax, &name, list)
        }
        _ => printer.lacks("this expression", expr.span),
    }
}

pub fn arguments<'a>(syntax: &mut dyn Syntax<'a>, list: &'a [Expr]) -> Vec<Code> {
    let is_wgsl = syntax.printer().language == Language::Wgsl;
    let written = list.iter().enumerate().map(|(index, argument)| {
        let code = syntax.expr(argument);
        // WGSL reads `a < b, c > d` as a template.
        let may_open = is_wgsl && index + 1 < list.len() && code.has_less_than();
        if may_open { code.parenthesised() } else { code }
    });
    written.collect()
}

pub fn call<'a>(syntax: &mut dyn Syntax<'a>, name: &str, list: &'a [Expr]) -> Code {
    Code::call(name, &arguments(syntax, list))
}

pub fn conditional<'a>(
    syntax: &mut dyn Syntax<'a>,
    condition: &'a Expr,
    accept: &'a Expr,
    reject: &'a Expr,
) -> Code {
    syntax.expr(condition).choose(syntax.expr(accept), syntax.expr(reject))
}

pub fn unary(op: UnaryOp, operand: Code) -> Code {
    let operator = match op {
        UnaryOp::Negate => "-",
        UnaryOp::Not => "!",
        UnaryOp::BitNot => "~",
    };
    Code::prefix(operator, operand)
}

pub fn binary(op: BinaryOp, left: Code, right: Code) -> Code {
    let (operator, precedence) = operator(op);
    left.infix(operator, right, precedence)
}

fn operator(op: BinaryOp) -> (&'static str, Precedence) {
    match op {
        BinaryOp::Add => ("+", Precedence::Sum),
        BinaryOp::Subtract => ("-", Precedence::Sum),
        BinaryOp::Multiply => ("*", Precedence::Product),
        BinaryOp::Divide => ("/", Precedence::Product),
        BinaryOp::Remainder => ("%", Precedence::Product),
        BinaryOp::And => ("&", Precedence::BitAnd),
        BinaryOp::Or => ("|", Precedence::BitOr),
        BinaryOp::Xor => ("^", Precedence::BitXor),
        BinaryOp::ShiftLeft => ("<<", Precedence::Shift),
        BinaryOp::ShiftRight => (">>", Precedence::Shift),
        BinaryOp::Equal => ("==", Precedence::Equality),
        BinaryOp::NotEqual => ("!=", Precedence::Equality),
        BinaryOp::Less => ("<", Precedence::Comparison),
        BinaryOp::LessEqual => ("<=", Precedence::Comparison),
        BinaryOp::Greater => (">", Precedence::Comparison),
        BinaryOp::GreaterEqual => (">=", Precedence::Comparison),
    }
}

fn assignment<'a>(
    syntax: &mut dyn Syntax<'a>,
    place: &'a Expr,
    value: &'a Expr,
    gives_old: bool,
) -> Code {
    let target = syntax.expr(place);
    let (operator, operand) = match &value.kind {
        ExprKind::Binary(op, left, right)
            if left.kind == ExprKind::Current
                && !op.is_comparison()
                && syntax.has_compound(*op, left.ty, right.ty) =>
        {
            (operator(*op).0, &**right)
        }
        _ => ("", value),
    };
    let printer = syntax.printer();
    let (is_wgsl, types) = (printer.language == Language::Wgsl, &printer.program.types);
    let can_step = !is_wgsl || matches!(types[place.ty], Type::Scalar(it) if it.is_integer());
    // The 1 of `+= 1` is written; that of `++` is not.
    let is_one = matches!(operand.kind, ExprKind::Literal(Literal::Int(1) | Literal::Float(1.0)));
    if matches!(operator, "+" | "-")
        && is_one
        && can_step
        && (gives_old || operand.written.is_none())
    {
        let step = operator.repeat(2);
        // A WGSL step is a statement, whose value nothing reads.
        return match gives_old || is_wgsl || printer.program.language == Language::Wgsl {
            true => target.suffix(&step),
            false => Code::prefix(&step, target),
        };
    }
    if gives_old && !is_wgsl {
        return printer.lacks("this increment", place.span);
    }
    let around = printer.assigned.len();
    printer.assigned.push(place);
    let operand = syntax.expr(operand);
    syntax.printer().assigned.truncate(around);
    Code::new(format!("{target} {operator}= {operand}"), Precedence::Assignment)
}
