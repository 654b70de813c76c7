//! Calls, and the built-in functions that take numbers alone.

use super::filters::Rule;
use super::functions::Site;
use super::names::Declared;
use super::{Checker, Operand, predeclared};
use crate::builtins::{self, textures};
use crate::report::counted;
use crate::syntax::ast::{self, Name, Templated};
use crate::types::Ty;
use naga::Barrier;
use shaderlens_model::{Diagnostic, Severity, Span, Stage};
use shaderlens_tree::{Expr, ExprKind, Op};

impl<'a> Checker<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &Templated<'a>,
        written: &[ast::Expr<'a>],
        span: Span,
    ) -> Operand {
        let name = callee.name;
        self.observe(super::Event::Name(name));
        let declared = self.lookup(name.text).map(|(declared, _)| declared.clone());
        if declared.is_none() && name.text == "debugPrintf" {
            return self.printf(written, span);
        }
        // These want a pointer, and can say so better than that the value cannot be loaded.
        let takes_pointer = declared.is_none() && super::memory_calls::takes_pointer(name.text);
        let check = |(index, argument)| match index {
            0 if takes_pointer => self.expression(argument),
            _ => self.value(argument),
        };
        let arguments: Vec<_> = written.iter().enumerate().map(check).collect();
        self.apply(callee, declared, arguments, span).unwrap_or_else(|| Operand::error(span))
    }

    fn apply(
        &mut self,
        callee: &Templated<'a>,
        declared: Option<Declared>,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let (name, is_bare) = (callee.name, callee.arguments.is_empty());
        let is_type = match declared {
            Some(Declared::Function(id)) => {
                self.template(callee, 0, 0)?;
                return Some(self.call_function(id, name, arguments, span));
            }
            Some(Declared::Type(_)) => true,
            None if predeclared::is_type(name.text) => true,
            None if builtins::exists(name.text) => false,
            _ => {
                self.misused(name, "function");
                return None;
            }
        };
        if arguments.iter().any(Operand::is_error) {
            return None;
        }
        let infers = declared.is_none() && is_bare;
        Some(match (name.text, predeclared::numeric(name.text)) {
            ("array", _) if infers => self.infer_array(arguments, span),
            (_, Some((columns, rows, None))) if infers => {
                self.infer_numeric(name.text, (columns, rows), arguments, span)
            }
            _ if is_type => {
                let ty = self.named_type(callee);
                self.construct(ty, arguments, span)
            }
            ("bitcast" | "bufferView" | "bufferArrayView", _) => {
                let ty = self.template(callee, 1, 1).map(|it| self.resolve_type(&it[0]));
                let ty = ty.filter(|&ty| ty != Ty::ERROR)?;
                if name.text != "bitcast" {
                    return self.view(name, ty, arguments, span);
                }
                self.arity(name, &arguments, 1, span)?;
                self.bitcast(ty, arguments.remove(0), span)
            }
            _ => {
                self.template(callee, 0, 0)?;
                if super::memory_calls::takes_pointer(name.text) {
                    self.memory_call(name, arguments, span)?
                } else if textures::forms(name.text).next().is_some() {
                    self.texture_call(name, arguments, span)?
                } else {
                    self.numeric_call(name, arguments, span)?
                }
            }
        })
    }

    pub(super) fn arity(
        &mut self,
        name: Name,
        arguments: &[Operand],
        count: usize,
        span: Span,
    ) -> Option<()> {
        if arguments.len() != count {
            let (wanted, found) = (counted(count, "argument"), arguments.len());
            self.error(format!("`{}` takes {wanted}, not {found}", name.text), span);
        }
        (arguments.len() == count).then_some(())
    }

    /// Reports a call that matches no overload, with a note on each.
    pub(super) fn no_overload(
        &mut self,
        name: Name,
        arguments: &[Operand],
        notes: Vec<String>,
        span: Span,
    ) {
        let message = format!("there is no `{}({})`", name.text, self.list_types(arguments));
        let error = Diagnostic::error(message, span);
        self.report.add(notes.into_iter().fold(error, |error, note| error.with_note(note, None)));
    }

    fn numeric_call(
        &mut self,
        name: Name,
        mut arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let Some((overload, ty)) = self.overload(name.text, &mut arguments) else {
            let notes = builtins::overloads(name.text).iter().map(|it| it.describe(name.text));
            self.no_overload(name, &arguments, notes.collect(), span);
            return None;
        };
        let op = overload.op?;
        if arguments.iter().any(Operand::is_error)
            || !self.arguments_are_allowed(op, &arguments, span)
        {
            return None;
        }
        match op {
            Op::Math(_) | Op::All | Op::Any | Op::SelectReversed => {
                return Some(
                    self.compute(ty, arguments, span, &|parts| ExprKind::Op(op.clone(), parts)),
                );
            }
            Op::Derivative(..) => self.collective(name, Some(Rule::Derivatives), span),
            &Op::ControlBarrier(Barrier::SUB_GROUP) => {
                self.note_wgpu(name.text, name.span);
                self.only_in(&[Stage::Compute], name.span, span);
            }
            Op::ControlBarrier(_) => self.collective(name, None, span),
            _ => {
                self.need("subgroups", name.text, name.span);
                self.collective(name, Some(Rule::Subgroups), span);
            }
        }
        let mut parts: Vec<_> =
            arguments.into_iter().map(|argument| self.spell(argument)).collect();
        if *op == Op::Ballot && parts.is_empty() {
            self.note_wgpu("subgroupBallot()", span);
            parts.push(Expr::bool(true, span));
        }
        Some(self.operation(op.clone(), parts, ty, span))
    }

    /// One that is only ever done at run time.
    pub(super) fn operation(&self, op: Op, arguments: Vec<Expr>, ty: Ty, span: Span) -> Operand {
        Operand::runtime(ty, Expr::op(op, arguments, self.types[ty].tree, span))
    }

    /// Notes a call that invocations must make together. No rule can excuse a barrier.
    pub(super) fn collective(&mut self, name: Name, rule: Option<Rule>, span: Span) {
        let stages: &[Stage] = match rule {
            None => &[Stage::Compute],
            Some(Rule::Subgroups) => &[Stage::Compute, Stage::Fragment],
            Some(_) => &[Stage::Fragment],
        };
        self.only_in(stages, name.span, span);
        let severity = rule.map_or(Some(Severity::Error), |rule| self.filters.severity(rule));
        self.body.facts.sites.insert(span, Site { name: name.span, severity, rule });
    }

    /// wgpu's own.
    fn printf(&mut self, written: &[ast::Expr<'a>], span: Span) -> Operand {
        self.need("wgpu_debug_printf", "debugPrintf", span);
        let [ast::Expr { kind: ast::ExprKind::String(format), .. }, rest @ ..] = written else {
            return self.fail("`debugPrintf` takes a string first", span);
        };
        let mut arguments = Vec::new();
        for argument in rest {
            let value = self.value(argument);
            let value = self.concretize(value);
            if self.types[value.ty].flat().is_none() && !value.is_error() {
                self.error("only scalars and vectors can be printed", argument.span);
            }
            arguments.push(self.spell(value));
        }
        self.operation(Op::Printf((*format).into()), arguments, Ty::VOID, span)
    }
}
