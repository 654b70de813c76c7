//! Checks a module and builds the typed tree, one declaration at a time.
//!
//! After an error, an expression has the error type, about which nothing more is reported.

mod access;
mod aliasing;
mod assignments;
mod attributes;
mod calls;
mod constants;
mod constructors;
mod conversions;
mod editor;
mod entry_points;
mod expressions;
mod faults;
mod filters;
mod functions;
mod globals;
mod interface;
mod locals;
mod loops;
mod memory_calls;
mod names;
mod predeclared;
mod spaces;
mod spelling;
mod statements;
mod structs;
mod texture_calls;
mod views;

pub use editor::index;
pub use filters::Rule;
pub use functions::{Facts, Site};

use crate::extensions::{self, Extensions};
use crate::order::Order;
use crate::report::Report;
use crate::syntax::ast::{self, Declaration, Directive, Keyword};
use crate::types::{Space, Ty, Types};
use editor::Event;
use names::Declared;
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, SourceMap, Span};
use shaderlens_tree::{Constant, Expr, GlobalId, LocalId, Program, Storage, TypeId};

/// Functions that call one another, and overrides that are made from one another.
const CALL_DEPTH: u32 = 1024;
const OVERRIDE_DEPTH: u32 = 256;

pub struct Checked {
    pub program: Program,
    /// For each of its functions. One comes after those that it calls.
    pub functions: Vec<Facts>,
    /// Whether its resources, overrides and entry points' signatures are whole.
    pub has_interface: bool,
}

/// When a value is first known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Const,
    Override,
    Runtime,
}

/// A checked expression.
#[derive(Clone)]
struct Operand {
    /// For a reference, the type of what it refers to.
    ty: Ty,
    /// For a reference or a pointer, the place. A constant has only its span and spelling here.
    expr: Expr,
    phase: Phase,
    /// Of a constant, or of an override expression where every override has a default.
    value: Option<Constant>,
    /// The `const` that it is the whole of.
    name: Option<usize>,
    /// The operation that gave a constant.
    recipe: Option<std::rc::Rc<spelling::Recipe>>,
    /// Where a reference or a pointer leads.
    memory: Option<Memory>,
    is_reference: bool,
}

#[derive(Clone, Copy)]
struct Memory {
    space: Space,
    access: Access,
    root: Root,
}

/// The variable or pointer parameter that a reference starts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Local(LocalId),
    Global(GlobalId),
}

impl Operand {
    fn runtime(ty: Ty, expr: Expr) -> Self {
        let (value, name, recipe, memory) = (None, None, None, None);
        Self { ty, expr, phase: Phase::Runtime, value, name, recipe, memory, is_reference: false }
    }

    fn constant(ty: Ty, value: Constant, span: Span) -> Self {
        Self { phase: Phase::Const, value: Some(value), ..Self::runtime(ty, Expr::error(span)) }
    }

    fn reference(ty: Ty, place: Expr, memory: Memory) -> Self {
        Self { memory: Some(memory), is_reference: true, ..Self::runtime(ty, place) }
    }

    fn error(span: Span) -> Self {
        Self::runtime(Ty::ERROR, Expr::error(span))
    }

    fn is_error(&self) -> bool {
        self.ty == Ty::ERROR
    }

    fn span(&self) -> Span {
        self.expr.span
    }
}

struct Checker<'m, 'a> {
    text: &'a str,
    declarations: &'m [Declaration<'a>],
    order: &'m Order<'a>,
    report: &'m mut Report,
    types: Types,
    extensions: Extensions,
    /// For each declaration. It is an error until it has been checked.
    declared: Vec<Declared>,
    constants: spelling::Named<'a>,
    member_indices: FxHashMap<(Ty, &'a str), u32>,
    override_ids: FxHashMap<u16, Span>,
    signatures: Vec<functions::Signature>,
    functions: Vec<Facts>,
    uses: aliasing::Uses,
    filters: filters::Filters,
    body: functions::Body<'a>,
    /// Inside the operand that a constant `&&` or `||` skips.
    is_skipped: bool,
    has_interface: bool,
    record: editor::Record,
}

pub fn check<'a>(text: &'a str, module: &ast::Module<'a>, report: &mut Report) -> Checked {
    let order = Order::new(&module.declarations, report);
    let mut checker = Checker::new(text, module, &order, report);
    checker.directives(&module.directives);
    checker.declare_all();
    checker.entry_points();
    let has_interface = checker.has_interface && !checker.report.is_exhausted();
    Checked { program: checker.types.program, functions: checker.functions, has_interface }
}

impl<'m, 'a> Checker<'m, 'a> {
    fn new(
        text: &'a str,
        module: &'m ast::Module<'a>,
        order: &'m Order<'a>,
        report: &'m mut Report,
    ) -> Self {
        let declarations = &module.declarations[..];
        let (sources, comments) = (SourceMap::new(text), module.comments.clone());
        let program = Program { language: Language::Wgsl, sources, comments, ..Program::default() };
        Self {
            text,
            declarations,
            order,
            report,
            types: Types::new(program),
            extensions: Extensions::default(),
            declared: vec![Declared::Error; declarations.len()],
            constants: Default::default(),
            member_indices: FxHashMap::default(),
            override_ids: FxHashMap::default(),
            signatures: Vec::new(),
            functions: Vec::new(),
            uses: Default::default(),
            filters: Default::default(),
            body: Default::default(),
            is_skipped: false,
            has_interface: true,
            record: Default::default(),
        }
    }

    fn directives(&mut self, directives: &[Directive<'a>]) {
        let mut controls = Vec::new();
        for directive in directives {
            match directive {
                Directive::Enable(names, _) => {
                    names.iter().for_each(|&name| self.extensions.enable(name, self.report));
                }
                Directive::Requires(names) => {
                    names.iter().for_each(|&name| extensions::require(name, self.report));
                }
                Directive::Diagnostic(control) => controls.push(control),
            }
        }
        self.apply_filters(&controls, true);
    }

    fn declare_all(&mut self) {
        // The tree wants its globals in source order, so each gets its place first.
        let reserve = |declaration: &Declaration| match declaration {
            Declaration::Variable(ast::Variable {
                keyword: Keyword::Var | Keyword::Override,
                name,
                ..
            }) => {
                let blank = shaderlens_tree::Global::new(
                    name.text,
                    TypeId::U32,
                    Storage::Private,
                    name.span,
                );
                Some(self.types.program.add_global(blank))
            }
            _ => None,
        };
        let ids: Vec<_> = self.declarations.iter().map(reserve).collect();
        let mut depths = vec![0; ids.len()];
        for &index in &self.order.sorted {
            if self.report.is_exhausted() {
                return;
            }
            self.limit_depth(index, &mut depths);
            self.declared[index] = match &self.declarations[index] {
                Declaration::Variable(variable) => self.global(variable, ids[index]),
                Declaration::Alias(_, ty) => Declared::Type(self.resolve_type(ty)),
                Declaration::Struct(name, members) => {
                    Declared::Type(self.structure(*name, members))
                }
                Declaration::Function(function) => self.function(function),
                Declaration::Assert(condition) => {
                    self.assertion(condition);
                    Declared::Error
                }
                Declaration::Broken(_) => {
                    self.has_interface = false;
                    Declared::Error
                }
            };
        }
    }

    /// Lowering follows calls, and the uses of overrides, by recursion.
    fn limit_depth(&mut self, index: usize, depths: &mut [u32]) {
        let kind = |index: usize| match &self.declarations[index] {
            Declaration::Function(it) => Some(("calls nest", CALL_DEPTH, it.name.span)),
            Declaration::Variable(it) if it.keyword == Keyword::Override => {
                Some(("overrides depend on one another", OVERRIDE_DEPTH, it.name.span))
            }
            _ => None,
        };
        let Some((what, limit, span)) = kind(index) else { return };
        let used = self.order.uses[index].iter().map(|&(used, _)| used);
        let alike = used.filter(|&used| kind(used).is_some_and(|(other, ..)| other == what));
        depths[index] = 1 + alike.map(|used| depths[used]).max().unwrap_or(0);
        if depths[index] == limit + 1 {
            self.has_interface = false;
            self.error(format!("{what} past the limit of {limit}"), span);
        }
    }

    fn error(&mut self, message: impl Into<String>, span: Span) {
        self.report.error(message, span);
    }

    fn fail(&mut self, message: impl Into<String>, span: Span) -> Operand {
        self.error(message, span);
        Operand::error(span)
    }

    /// For what Chrome runs and the tree cannot say.
    fn untranslatable(&mut self, what: &str, span: Span) {
        self.error(format!("{what} cannot be translated; only a browser can run this"), span);
    }

    fn need(&mut self, extension: &'static str, user: &str, span: Span) {
        self.extensions.need(extension, user, span, self.report);
    }

    fn note_wgpu(&mut self, what: &str, span: Span) {
        self.extensions.note_wgpu(what, span, self.report);
    }
}
