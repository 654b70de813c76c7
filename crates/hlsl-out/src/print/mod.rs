//! Spells a raised program.

mod declarations;
mod expressions;
mod names;
mod types;

pub use names::names;

use crate::model::Model;
use rustc_hash::FxHashMap;
use shaderlens_model::output::LineOrigin;
use shaderlens_model::{Language, Span};
use shaderlens_print::{Code, Names, Printer, Syntax, declarations};
use shaderlens_raise::{Item, Reach};
use shaderlens_tree::{
    Case, Expr, ExprKind, Hint, Literal, LocalId, Op, Program, Stmt, StmtKind, TypeId,
};

struct Hlsl<'a> {
    printer: Printer<'a>,
    program: &'a Program,
    model: Model,
    /// The names of the array types that cannot be spelled where they are needed.
    typedefs: FxHashMap<TypeId, String>,
    /// The declarations of those that the item being written is the first to need.
    new_typedefs: String,
}

pub fn print<'a>(program: &'a Program, reach: &Reach, names: Names, model: Model) -> Printer<'a> {
    let printer = Printer::new(program, Language::Hlsl, names);
    let (typedefs, new_typedefs) = Default::default();
    let mut hlsl = Hlsl { printer, program, model, typedefs, new_typedefs };
    hlsl.printer.page.header();
    for item in declarations(program, reach) {
        let start = hlsl.printer.page.position();
        match item {
            Item::Struct(id) => hlsl.structure(id),
            Item::Global(id) => hlsl.global(id),
            Item::Function(id) => hlsl.function(id),
        }
        hlsl.printer.page.insert(start, &std::mem::take(&mut hlsl.new_typedefs), LineOrigin::None);
    }
    hlsl.printer
}

impl<'a> Syntax<'a> for Hlsl<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }

    fn expr(&mut self, expr: &'a Expr) -> Code {
        self.expression(expr)
    }

    fn declaration(&mut self, id: LocalId, value: Option<&'a Expr>) -> String {
        let local = &self.program[self.printer.function][id];
        let name = self.printer.names.local(id).to_owned();
        let is_constant = local.qualifiers.constant && value.is_some();
        let declared = self.declarator(local.ty, &name, &local.lengths, local.qualifiers);
        format!("{}{declared}{}", if is_constant { "const " } else { "" }, self.initialiser(value))
    }

    fn label(&mut self, case: &'a Case, selector: TypeId) -> String {
        match &case.written {
            Some(written) if written.ty == selector => self.expression(written).to_string(),
            _ => {
                let value = Literal::Int(case.label.unwrap_or(0));
                self.literal(&Expr::literal(value, selector, Span::default())).to_string()
            }
        }
    }

    fn hints(&mut self, stmt: &'a Stmt) -> String {
        let attribute = |hint: &Hint| {
            let name = match hint {
                Hint::Unroll(Some(count)) => return format!("[unroll({count})]"),
                Hint::Unroll(None) => "unroll",
                Hint::DontUnroll => "loop",
                Hint::Flatten => "flatten",
                Hint::DontFlatten => "branch",
                Hint::FastOpt => "fastopt",
                Hint::AllowUavCondition => "allow_uav_condition",
                Hint::ForceCase => "forcecase",
                Hint::Call => "call",
            };
            format!("[{name}]")
        };
        stmt.hints.iter().map(attribute).collect::<Vec<_>>().join(" ")
    }

    fn own_statement(&mut self, stmt: &'a Stmt) -> bool {
        let StmtKind::Expr(expr @ Expr { kind: ExprKind::Op(Op::Printf(_), _), .. }) = &stmt.kind
        else {
            return false;
        };
        let (call, page) = (self.expression(expr), &mut self.printer.page);
        page.line("#if defined(__spirv__) || !defined(__hlsl_dx_compiler)", Span::default());
        page.line(&format!("{call};"), stmt.span);
        page.line("#endif", Span::default());
        true
    }
}
