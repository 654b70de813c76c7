//! Functions, and calls to them.

use super::entry_points::STAGES;
use super::filters::Rule;
use super::interface::IO_ATTRIBUTES;
use super::loops::Enclosing;
use super::names::{Declared, Scopes};
use super::{Checker, Memory, Operand, Root};
use crate::behaviour::Behaviour;
use crate::report::counted;
use crate::syntax::ast::{self, Name};
use crate::types::{Kind, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Diagnostic, Severity, Span, Stage};
use shaderlens_tree::{Expr, ExprKind, Function, FunctionId, Io, Length, Local, Mode, TypeId};

/// Of one function, which is WGSL's own limit.
const PARAMETERS: usize = 255;
const ATTRIBUTES: [&str; 8] = [
    "compute",
    "diagnostic",
    "early_depth_test",
    "fragment",
    "must_use",
    "subgroup_size",
    "vertex",
    "workgroup_size",
];

/// What the analysis of uniformity needs to know of a function, beyond the tree.
#[derive(Default)]
pub struct Facts {
    pub stage: Option<Stage>,
    /// The calls to built-in functions that have a part in uniformity, by their spans.
    pub sites: FxHashMap<Span, Site>,
}

#[derive(Clone, Copy)]
pub struct Site {
    pub name: Span,
    /// Of a call in control flow that is not uniform. `None` when that is allowed.
    pub severity: Option<Severity>,
    pub rule: Option<Rule>,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub parameters: Vec<Ty>,
    pub result: Ty,
    must_use: bool,
    /// For each stage, the name and the span of the first thing in it or in what it calls that the
    /// stage lacks.
    pub restrictions: [Option<(Span, Span)>; 3],
}

/// The function that is being checked.
pub(super) struct Body<'a> {
    pub is_open: bool,
    pub function: Function,
    pub result: Ty,
    pub facts: Facts,
    pub scopes: Scopes<'a>,
    pub enclosing: Vec<Enclosing>,
    /// The names in statements that could not be read, which those may have declared.
    pub unread: FxHashSet<&'a str>,
    restrictions: [Option<(Span, Span)>; 3],
}

impl Default for Body<'_> {
    fn default() -> Self {
        Self {
            is_open: false,
            function: Function::new("", TypeId::VOID, Span::default()),
            result: Ty::VOID,
            facts: Facts::default(),
            scopes: Scopes::default(),
            enclosing: Vec::new(),
            unread: FxHashSet::default(),
            restrictions: [None; 3],
        }
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn function(&mut self, written: &ast::Function<'a>) -> Declared {
        let (id, outer) = (FunctionId(self.signatures.len() as u32), self.filters);
        let attributes = self.attributes(&written.attributes, &ATTRIBUTES, "a function");
        self.apply_filters(&attributes.0, false);
        let stage = self.stage_of(&attributes);
        if written.parameters.len() > PARAMETERS {
            let message = format!("a function is past the limit of {PARAMETERS} parameters");
            self.error(message, written.name.span);
        }
        let parameters: Vec<_> =
            written.parameters.iter().map(|it| self.parameter(it, stage.is_some())).collect();
        let result = self.result(written, stage.is_some());
        let must_use = attributes.get("must_use");
        if let Some(attribute) = must_use.filter(|_| result == Ty::VOID) {
            self.error("`@must_use` is for a function that returns a value", attribute.span);
        }
        let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
        self.has_interface &= stage.is_none() || result != Ty::ERROR && !types.contains(&Ty::ERROR);
        let (must_use, restrictions) = (must_use.is_some(), [None; 3]);
        self.signatures.push(Signature { parameters: types, result, must_use, restrictions });
        if let Some(stage) = stage {
            self.entry_point(written, &attributes, stage, id);
        }
        self.function_body(written, parameters);
        let Body { mut function, facts, restrictions, .. } = std::mem::take(&mut self.body);
        (function.name, function.span) = (written.name.text.into(), written.name.span);
        self.signatures[id.index()].restrictions = restrictions;
        self.functions.push(Facts { stage, ..facts });
        self.uses.finish_function();
        self.filters = outer;
        Declared::Function(self.types.program.add_function(function))
    }

    fn signature_io(&mut self, attributes: &[ast::Attribute<'a>], ty: Ty, is_entry: bool) -> Io {
        let attributes = match is_entry {
            true => self.attributes(attributes, &IO_ATTRIBUTES[1..], "a parameter or a result"),
            false => self.attributes(attributes, &[], "a function that is not an entry point"),
        };
        self.io(&attributes, ty)
    }

    fn parameter(&mut self, written: &ast::Typed<'a>, is_entry: bool) -> Operand {
        let (mut ty, span) = (self.resolve_type(&written.ty), written.name.span);
        let pointer = match self.types[ty].kind {
            Kind::Pointer(space, _, access) => Some((space, access)),
            _ if self.types[ty].is_handle() => None,
            _ => {
                if !self.is_constructible(ty, "a parameter", written.ty.span) {
                    ty = Ty::ERROR;
                }
                None
            }
        };
        let (io, tree) =
            (self.signature_io(&written.attributes, ty, is_entry), self.types[ty].tree);
        let mode = if pointer.is_some() { Mode::Ref } else { Mode::In };
        let mut local = Local::new(written.name.text, tree, span);
        local.qualifiers.constant = true;
        let local = self.body.function.add_parameter(local, mode);
        let parameter = &mut self.body.function.parameters[local.index()];
        (parameter.io, parameter.space) =
            (io, pointer.map(|(space, access)| space.in_tree(access)));
        let memory =
            pointer.map(|(space, access)| Memory { space, access, root: Root::Local(local) });
        Operand { memory, ..Operand::runtime(ty, Expr::new(ExprKind::Local(local), tree, span)) }
    }

    fn result(&mut self, function: &ast::Function<'a>, is_entry: bool) -> Ty {
        let Some(written) = &function.result else { return Ty::VOID };
        let ty = self.resolve_type(written);
        let ty = if self.is_constructible(ty, "a result", written.span) { ty } else { Ty::ERROR };
        self.body.function.result_io = self.signature_io(&function.result_attributes, ty, is_entry);
        (self.body.result, self.body.function.result) = (ty, self.types[ty].tree);
        ty
    }

    fn function_body(&mut self, written: &ast::Function<'a>, parameters: Vec<Operand>) {
        let (errors, span) = (self.report.errors, written.body.span);
        self.body.is_open = true;
        let (block, behaviour) = self.scoped(|this| {
            for (parameter, operand) in written.parameters.iter().zip(parameters) {
                this.declare(parameter.name, Declared::Value(operand, None));
            }
            this.filtered(&written.body.attributes, |this| {
                this.statements(&written.body.statements)
            })
        });
        let is_whole = !written.is_broken && self.report.errors == errors;
        if is_whole && behaviour.has(Behaviour::NEXT) && written.result.is_some() {
            let message = format!("`{}` must return a value here", written.name.text);
            let error = Diagnostic::error(message, Span::new(span.end - 1, span.end));
            self.report.add(error.with_note("it is declared to return one", written.name.span));
        }
        (self.body.function.body, self.body.function.body_span) = (Some(block), span);
    }

    /// Notes that the function uses something that only these stages have.
    pub(super) fn only_in(&mut self, stages: &[Stage], name: Span, span: Span) {
        for (_, stage) in STAGES.iter().filter(|(_, stage)| !stages.contains(stage)) {
            self.body.restrictions[*stage as usize].get_or_insert((name, span));
        }
    }

    pub(super) fn must_use(&self, id: FunctionId) -> bool {
        self.signatures[id.index()].must_use
    }

    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        name: Name,
        arguments: Vec<Operand>,
        span: Span,
    ) -> Operand {
        let Signature { parameters, result, restrictions, .. } =
            self.signatures[id.index()].clone();
        if !self.body.is_open {
            return self.fail("a function of the shader's can only be called inside another", span);
        }
        if self.functions[id.index()].stage.is_some() {
            return self
                .fail(format!("`{}` is an entry point, and cannot be called", name.text), span);
        }
        if arguments.len() != parameters.len() {
            let wanted = counted(parameters.len(), "argument");
            let message = format!("`{}` takes {wanted}, not {}", name.text, arguments.len());
            let declared = self.types.program[id].span;
            self.report
                .add(Diagnostic::error(message, span).with_note("it is declared here", declared));
            return Operand::error(span);
        }
        for (own, inner) in self.body.restrictions.iter_mut().zip(restrictions) {
            *own = own.or(inner);
        }
        self.check_aliases(id, &arguments, span);
        let mut exprs = Vec::new();
        for (index, (argument, ty)) in arguments.into_iter().zip(parameters).enumerate() {
            let purpose = || format!("for argument {} of `{}`", index + 1, name.text);
            let argument = match self.shortens_buffer(&argument, ty) {
                true => argument,
                false => self.convert(argument, ty, &purpose, None),
            };
            exprs.push(self.spell(argument));
        }
        Operand::runtime(
            result,
            Expr::new(ExprKind::Call(id, exprs), self.types[result].tree, span),
        )
    }

    /// A pointer to a buffer can be passed as one to a shorter buffer, or to one of no stated size.
    fn shortens_buffer(&mut self, argument: &Operand, parameter: Ty) -> bool {
        let buffer = |ty: Ty| match self.types[ty].kind {
            Kind::Pointer(space, store, access)
                if let Kind::Buffer(size) = self.types[store].kind =>
            {
                Some(((space, access), size))
            }
            _ => None,
        };
        match (buffer(argument.ty), buffer(parameter)) {
            (Some((from, _)), Some((to, _))) if from != to => false,
            (Some((_, Length::Fixed(given))), Some((_, Length::Fixed(wanted)))) => given >= wanted,
            (Some((_, given)), Some((_, Length::Runtime))) => {
                if matches!(given, Length::Fixed(bytes) if bytes % 4 != 0) {
                    self.untranslatable(
                        "passing a buffer that ends inside a word",
                        argument.span(),
                    );
                }
                true
            }
            _ => false,
        }
    }
}
