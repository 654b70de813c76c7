//! What changes no value, and is kept for whoever writes the program out again.

use super::Checker;
use shaderlens_syntax::ast::{Attribute, Modifiers};
use shaderlens_tree::{
    Expr, Hint, Literal, Qualifiers, Stmt, StmtKind, Type, TypeId, Written, WrittenLengths,
};

pub(crate) fn qualifiers(modifiers: &Modifiers) -> Qualifiers {
    Qualifiers {
        constant: modifiers.has("const") || modifiers.has("constexpr"),
        precise: modifiers.has("precise"),
        non_uniform: modifiers.has("nonuniformEXT"),
        ..Qualifiers::default()
    }
}

impl Checker {
    /// The lengths that the declaration being checked gave this type.
    pub(super) fn written_lengths(
        &mut self,
        mut ty: TypeId,
        allows_locals: bool,
    ) -> WrittenLengths {
        let is_worth_keeping = |length: &&Expr| {
            !matches!(length.written.as_deref(), Some(Written::Number(_)))
                && (allows_locals || !length.needs_locals())
        };
        let mut lengths = Vec::new();
        while let Type::Array(element, _) = self.program.types[ty] {
            let given = self.body.lengths.iter().find(|(array, _)| *array == ty);
            lengths.push(given.map(|(_, length)| length).filter(is_worth_keeping).cloned());
            ty = element;
        }
        if lengths.iter().any(Option::is_some) { lengths } else { Vec::new() }
    }

    /// Gives a loop, an `if` or a `switch` its attributes.
    pub(super) fn add_hints(&mut self, attributes: &[Attribute], statement: &mut Stmt) {
        let hints = attributes.iter().filter_map(|attribute| self.hint(attribute)).collect();
        match &mut statement.kind {
            StmtKind::Loop { .. } | StmtKind::If { .. } | StmtKind::Switch { .. } => {
                statement.hints = hints
            }
            // The block around a `for` and its first clause.
            StmtKind::Block(block) => {
                if let Some(inner) = block.last_mut().filter(|inner| inner.span == statement.span) {
                    inner.hints = hints;
                }
            }
            _ => {}
        }
    }

    fn hint(&mut self, attribute: &Attribute) -> Option<Hint> {
        Some(match &*attribute.name.name.to_ascii_lowercase() {
            "unroll" | "forceunroll" => {
                let count = attribute
                    .args
                    .first()
                    .and_then(|count| self.tentatively(|cx| cx.expression(count)));
                Hint::Unroll(match count.and_then(|count| self.literal(&count)) {
                    Some(Literal::Int(count)) => count.try_into().ok(),
                    _ => None,
                })
            }
            "loop" | "dont_unroll" => Hint::DontUnroll,
            "flatten" => Hint::Flatten,
            "branch" | "dont_flatten" => Hint::DontFlatten,
            "fastopt" => Hint::FastOpt,
            "allow_uav_condition" => Hint::AllowUavCondition,
            "forcecase" => Hint::ForceCase,
            "call" => Hint::Call,
            _ => return None,
        })
    }
}
