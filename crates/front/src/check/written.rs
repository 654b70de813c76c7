//! What changes no value, and is kept for whoever writes the program out again.

use super::Checker;
use crate::slang::views;
use shaderlens_model::Span;
use shaderlens_syntax::ast::{Attribute, Modifiers, TypeExpr};
use shaderlens_tree::{
    Expr, ExprKind, Hint, Literal, Precision, Qualifiers, Stmt, StmtKind, Type, TypeId, Written,
    WrittenLengths,
};

impl Checker {
    /// Of a declaration with this type, as it is written and as it is resolved.
    pub(crate) fn qualifiers(
        &self,
        modifiers: &Modifiers,
        written: Option<&TypeExpr>,
        ty: TypeId,
    ) -> Qualifiers {
        Qualifiers {
            constant: modifiers.has("const") || modifiers.has("constexpr"),
            precise: modifiers.has("precise"),
            non_uniform: modifiers.has("nonuniformEXT"),
            ..self.dialect().qualifiers(self, modifiers, written, ty)
        }
    }

    /// Notes what the name of the type in `T(x)` or `(T)x` says, which its `TypeId` does not.
    pub(super) fn note_named_type(&mut self, written: &TypeExpr, span: Span) {
        let view = views::view_of_type(self, self.scopes.current, written);
        let precision = self.dialect().precision_named(self, written);
        if view.is_some() || precision.is_some() {
            self.body.conversions.insert(span, (view, precision));
        }
    }

    /// The precision of a value, as far as the names of types give it one.
    pub(super) fn precision_of(&self, value: &Expr) -> Option<Precision> {
        if let Some(&(_, precision)) = self.body.conversions.get(&value.span) {
            return precision;
        }
        match &value.kind {
            ExprKind::Local(local) => self.body.locals[local.index()].qualifiers.precision,
            ExprKind::Global(id) => self.program[*id].qualifiers.precision,
            ExprKind::Call(id, _) => self.program[*id].result_qualifiers.precision,
            ExprKind::Member(base, index) => {
                self.program.types.members(base.ty).get(*index as usize)?.qualifiers.precision
            }
            ExprKind::Index(base, _) | ExprKind::Texel { texture: base, .. } => {
                self.precision_of(base)
            }
            ExprKind::Construct(_) => None,
            _ => {
                // Any operand of full precision gives that to the result.
                let (mut found, mut is_full) = (None, false);
                value.for_each_operand(&mut |operand| {
                    if !is_full && !is_unsuffixed(operand) && operand.ty != TypeId::BOOL {
                        let own = self.precision_of(operand);
                        is_full = own.is_none();
                        found = if found == Some(Precision::Medium) { found } else { own };
                    }
                });
                found.filter(|_| !is_full)
            }
        }
    }

    /// The lengths that the declaration being checked gave this type.
    pub(crate) fn written_lengths(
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

fn is_unsuffixed(value: &Expr) -> bool {
    match value.written.as_deref() {
        Some(Written::Number(text)) => !text.ends_with(char::is_alphabetic),
        written => written.is_some(),
    }
}
