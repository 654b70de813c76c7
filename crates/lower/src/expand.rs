//! What the tree keeps as it was written and naga cannot hold: constants are folded, and built-in
//! functions are replaced by their definitions.

use crate::{Lowerer, Value};
use shaderlens_tree::{Constant, Definition, Evaluator, Expr, Mode, SPELLED_SCALARS};

impl Lowerer<'_> {
    pub(crate) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.tree, self.constants)
    }

    /// The value, made of literals alone if it is constant and not too large.
    pub(crate) fn folded(&mut self, expr: &Expr) -> Value {
        match self.evaluator().evaluate(expr) {
            Some(constant)
                if matches!(constant, Constant::Zero)
                    || u64::from(self.describe(expr.ty).scalars) <= SPELLED_SCALARS =>
            {
                let spelled = constant.to_expr(self.types, expr.ty, expr.span);
                self.value(&spelled)
            }
            _ => self.value(expr),
        }
    }

    pub(crate) fn expand(&mut self, definition: &Definition, arguments: &[Expr]) -> Value {
        let (mut operands, mut places) = (Vec::new(), Vec::new());
        for (mode, argument) in definition.parameters.iter().zip(arguments) {
            if *mode == Mode::In {
                operands.push(self.value(argument));
            } else {
                places.push(self.written_place(argument));
                operands.push(self.void());
            }
        }
        let outer = std::mem::replace(&mut self.frame.operands, operands);
        for step in &definition.steps {
            let value = self.value(step);
            self.frame.operands.push(value);
        }
        let result = definition.result.as_ref().map(|result| self.value(result));
        for (place, output) in places.iter().zip(&definition.outputs) {
            let value = self.value(output);
            let value = self.convert(value, place.ty);
            self.store(place, value);
        }
        self.frame.operands = outer;
        result.unwrap_or_else(|| self.void())
    }
}
