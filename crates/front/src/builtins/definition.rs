//! Builds an `Op::Defined`, for a call that keeps its name while other operations say what it does.

use crate::check::Checker;
use shaderlens_model::Span;
use shaderlens_tree::{Definition, Expr, ExprKind, Mode, Op, TypeId};

/// A definition is not in the user's text.
pub const NOWHERE: Span = Span::new(0, 0);

pub struct Defining {
    definition: Definition,
    args: Vec<Expr>,
    span: Span,
}

impl Defining {
    pub fn function(name: &str, args: Vec<Expr>, span: Span) -> Self {
        let definition = Definition {
            name: name.into(),
            method: false,
            parameters: vec![Mode::In; args.len()],
            steps: Vec::new(),
            outputs: Vec::new(),
            result: None,
        };
        Self { definition, args, span }
    }

    /// The receiver is the first of `args`.
    pub fn method(name: &str, args: Vec<Expr>, span: Span) -> Self {
        let mut defining = Self::function(name, args, span);
        defining.definition.method = true;
        defining
    }

    /// What stands for an argument.
    pub fn operand(&self, index: usize) -> Expr {
        Expr::new(ExprKind::Operand(index as u32), self.args[index].ty, NOWHERE)
    }

    pub fn operands(&self) -> Vec<Expr> {
        (0..self.args.len()).map(|index| self.operand(index)).collect()
    }

    /// An argument's own value if it is constant, as a texel offset must be wherever it goes.
    pub fn constant(&self, cx: &mut Checker, index: usize) -> Expr {
        let Some(mut constant) = cx.constant(&self.args[index]) else { return self.operand(index) };
        constant.rewrite(&mut |part| part.span = NOWHERE);
        constant
    }

    /// What stands for a value that is worked out once.
    pub fn step(&mut self, value: Expr) -> Expr {
        let index = self.args.len() + self.definition.steps.len();
        let operand = Expr::new(ExprKind::Operand(index as u32), value.ty, NOWHERE);
        self.definition.steps.push(value);
        operand
    }

    pub fn giving(mut self, result: Expr) -> Expr {
        let ty = result.ty;
        self.definition.result = Some(result);
        Expr::op(Op::Defined(self.definition.into()), self.args, ty, self.span)
    }

    /// The last arguments are places of any numeric type, which take these values.
    pub fn storing(mut self, cx: &mut Checker, values: Vec<Expr>) -> Expr {
        let first = self.args.len() - values.len();
        for (place, value) in self.args[first..].iter().zip(values) {
            let checked =
                |cx: &mut Checker| cx.coerce(Expr { span: place.span, ..value.clone() }, place.ty);
            if !cx.writable(place) || checked(cx).ty == TypeId::ERROR {
                return Expr::error(self.span);
            }
            self.definition.outputs.push(value.convert(place.ty));
        }
        self.definition.parameters[first..].fill(Mode::Out);
        Expr::op(Op::Defined(self.definition.into()), self.args, TypeId::VOID, self.span)
    }
}

/// The first part, of type `rest`, and the last scalar of a vector that is written `T(rest, last)`.
pub fn split_last(cx: &Checker, vector: &Expr, rest: TypeId) -> Option<(Expr, Expr)> {
    let ExprKind::Construct(parts) = &vector.kind else { return None };
    let (last, others) = parts.split_last()?;
    let (types, whole) = (&cx.program.types, cx.program.types.components(vector.ty)?);
    if types.components(rest)? + 1 != whole
        || !matches!(types[last.ty], shaderlens_tree::Type::Scalar(_))
    {
        return None;
    }
    let first = match others {
        [only] => only.clone().convert(rest),
        _ => Expr::new(ExprKind::Construct(others.to_vec()), rest, vector.span),
    };
    Some((first, last.clone()))
}
