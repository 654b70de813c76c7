//! Prints a raised program.

mod builtins;
mod declarations;
mod expressions;
mod types;

pub use builtins::built_in_name;
pub use types::is_predeclared;

use crate::Consumer;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_print::{self as print, Code, Names, Printer, Spelling, Syntax};
use shaderlens_raise::{Item, Reach};
use shaderlens_tree::{
    Case, Expr, ExprKind, FunctionId, LocalId, Op, Program, Stmt, StmtKind, TypeId,
};

pub struct Writer<'a> {
    printer: Printer<'a>,
    program: &'a Program,
    consumer: Consumer,
    /// For each local of the function that is being written.
    is_pointer: Vec<bool>,
    /// The next local is selected from, which needs no `*`.
    is_base: bool,
}

pub fn names(program: &Program, reach: &Reach) -> Names {
    fn is_keyword(name: &str) -> bool {
        name.starts_with("__") || naga::keywords::wgsl::RESERVED_SET.contains(name)
    }
    let spelling = Spelling {
        is_reserved: |name| is_keyword(name) || types::is_type(name),
        is_reserved_member: is_keyword,
        has_unicode: true,
        has_overloads: false,
    };
    Names::new(program, reach, &[], spelling)
}

pub fn module(
    program: &Program,
    reach: &Reach,
    names: Names,
    directives: &[String],
    (consumer, line_map): (Consumer, bool),
) -> Result<Output, Diagnostic> {
    let printer = Printer::new(program, Language::Wgsl, names);
    let mut writer = Writer { printer, program, consumer, is_pointer: Vec::new(), is_base: false };
    let page = &mut writer.printer.page;
    page.header();
    directives.iter().for_each(|directive| page.line(directive, Default::default()));
    page.gap();
    for item in print::declarations(program, reach) {
        match item {
            Item::Struct(id) => writer.structure(id),
            Item::Global(id) => writer.global(id),
            Item::Function(id) => writer.function(id),
        }
    }
    writer.printer.finish(line_map)
}

impl Writer<'_> {
    fn enter(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.printer.enter(id);
        self.is_pointer = vec![false; function.locals.len()];
        for parameter in &function.parameters {
            self.is_pointer[parameter.local.index()] = parameter.space.is_some();
        }
    }
}

impl<'a> Syntax<'a> for Writer<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }

    fn expr(&mut self, expr: &'a Expr) -> Code {
        self.expression(expr)
    }

    fn declaration(&mut self, id: LocalId, value: Option<&'a Expr>) -> String {
        let local = &self.program[self.printer.function][id];
        let name = self.printer.names.local(id).to_owned();
        let keyword = match local.qualifiers {
            it if it.constant => "const",
            it if it.memory.read_only => "let",
            _ => "var",
        };
        self.variable(keyword, &name, local.ty, &local.lengths, value)
    }

    fn label(&mut self, case: &'a Case, selector: TypeId) -> String {
        match (&case.written, case.label.unwrap_or(0)) {
            (Some(written), _) => self.expr(written).to_string(),
            (_, label) if selector == TypeId::U32 => format!("{}u", label as u32),
            (_, label) => (label as i32).to_string(),
        }
    }

    fn effect(&mut self, expr: &'a Expr) -> String {
        match &expr.kind {
            ExprKind::Assign { .. } | ExprKind::Call(..) | ExprKind::Op(Op::Atomic(_), _) => {
                self.expr(expr).to_string()
            }
            _ if expr.ty == TypeId::VOID => self.expr(expr).to_string(),
            _ if self.is_memory(expr) => format!("_ = {}", self.address(expr)),
            _ => format!("_ = {}", self.expr(expr)),
        }
    }

    fn own_statement(&mut self, stmt: &'a Stmt) -> bool {
        let StmtKind::Alias(id, place) = &stmt.kind else { return false };
        let address = self.address(place);
        self.is_pointer[id.index()] = true;
        let line = format!("let {} = {address};", self.printer.names.local(*id));
        self.printer.page.line(&line, stmt.span);
        true
    }
}
