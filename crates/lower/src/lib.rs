//! Lowers the typed tree to naga's IR.
//!
//! Functions are lowered when they are first called, once for each set of resources that they are
//! given. After a fault, lowering goes on with a stand-in value, and its module is thrown away.

mod arithmetic;
mod atomics;
mod bits;
mod builder;
mod call;
mod convert;
mod direct_entry;
mod entry;
mod expand;
mod expr;
mod globals;
mod interface;
mod intrinsics;
mod literals;
mod math;
mod matrix;
mod memory;
mod ops;
mod place;
mod printf;
mod reflect;
mod resources;
mod stmt;
mod stored;
mod subgroup;
mod texture;
mod usage;
mod values;
mod views;
mod words;

use builder::Frame;
use intrinsics::{Conversion, Helpers, Intrinsic};
use naga::Handle;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::Layouts;
use shaderlens_interface::held::{HeldId, Holdings};
use shaderlens_ir::Lowered;
use shaderlens_ir::variables::SourceVariables;
use shaderlens_model::reflection::Sizes;
use shaderlens_model::{Diagnostic, Reflection, Span};
use shaderlens_tree::{self as tree, Constants, FunctionId, TypeId, Types};
use std::rc::Rc;

/// The most operations that one shader may become.
const MAX_OPERATIONS: usize = 2_000_000;
const MAX_ERRORS: usize = 20;

/// What lowering gave. There is a module exactly when no diagnostic is an error.
#[derive(Debug, Default)]
pub struct Lowering {
    pub lowered: Option<Lowered>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Diagnostics are traced to the user's text.
pub fn lower(program: &tree::Program) -> Lowering {
    let constants = Constants::of(program);

    let mut facts = Facts::default();
    loop {
        let (extended, helpers) = Helpers::add(program, &facts).unzip();
        let program = extended.as_ref().unwrap_or(program);
        let (known, mut types) = (facts.len(), program.types.clone());
        let mut lowerer = Lowerer::new(program, &mut types, &mut facts, &constants);
        lowerer.helpers = helpers.unwrap_or_default();
        lowerer.globals.sizing = Sizes::Resources;
        lowerer.declare_resources();
        lowerer.globals.sizing = Sizes::Variables;
        if lowerer.diagnostics.iter().any(Diagnostic::is_error) {
            return lowerer.finish();
        }
        lowerer.declare_overrides();
        for entry in &program.entry_points {
            lowerer.entry_point(entry);
        }
        if program.entry_points.is_empty() {
            lowerer.reflect_lone_structs();
        }
        if program.entry_points.is_empty() && lowerer.is_wgsl() {
            lowerer.library();
        }
        let stale = lowerer.facts.len() > known && !lowerer.exhausted();
        if !stale {
            return lowerer.finish();
        }
    }
}

/// How memory is used, which decides how it is declared, and which helpers are needed. Uses are
/// found only while lowering function bodies, so lowering starts over when it finds a new one.
type Facts = FxHashSet<Fact>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Fact {
    /// Scalars at or under this path of members are used atomically.
    Atomic(memory::MemoryKey, Vec<u32>),
    /// A buffer of words has 64-bit atomics.
    WideAtomic(memory::MemoryKey),
    /// This texture or sampler is used for comparison.
    Compared(usize),
    /// The counter of this structured buffer is used.
    Counted(usize),
    Converts(Conversion),
    AccessesTensors,
}

/// A value in the function being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Value {
    handle: Handle<naga::Expression>,
    ty: TypeId,
    held: HeldId,
}

struct Lowerer<'a> {
    tree: &'a tree::Program,
    types: &'a mut Types,
    facts: &'a mut Facts,
    constants: &'a Constants,
    module: naga::Module,
    reflection: Reflection,
    variables: SourceVariables,
    diagnostics: Vec<Diagnostic>,
    intrinsics: Vec<(Intrinsic, Handle<naga::Function>)>,
    helpers: Helpers,
    frame: Frame,
    /// The innermost construct of the user's that is being lowered.
    span: Span,
    operations: usize,
    entry: Option<&'a tree::EntryPoint>,
    value_types: FxHashMap<TypeId, values::ValueType>,
    shown_types: FxHashMap<TypeId, usize>,
    layouts: Layouts,
    holdings: Holdings,
    resources: Vec<resources::Resource>,
    memories: Vec<memory::Memory>,
    globals: globals::Globals,
    usages: FxHashMap<FunctionId, Rc<usage::Usage>>,
    instances: FxHashMap<call::Key, call::Instance>,
    call_stack: Vec<FunctionId>,
}

impl<'a> Lowerer<'a> {
    fn new(
        tree: &'a tree::Program,
        types: &'a mut Types,
        facts: &'a mut Facts,
        constants: &'a Constants,
    ) -> Self {
        Self {
            tree,
            types,
            facts,
            constants,
            module: naga::Module::default(),
            reflection: Reflection { language: tree.language, ..Reflection::default() },
            variables: SourceVariables::default(),
            diagnostics: Vec::new(),
            intrinsics: Vec::new(),
            helpers: Helpers::default(),
            frame: Frame::default(),
            span: Span::default(),
            operations: 0,
            entry: None,
            value_types: FxHashMap::default(),
            shown_types: FxHashMap::default(),
            layouts: Layouts::new(tree),
            holdings: Holdings::default(),
            resources: Vec::new(),
            memories: Vec::new(),
            globals: globals::Globals::default(),
            usages: FxHashMap::default(),
            instances: FxHashMap::default(),
            call_stack: Vec::new(),
        }
    }

    fn finish(mut self) -> Lowering {
        self.narrow_texture_access();
        self.reflect_sizes();
        let Self { tree, module, reflection, variables, diagnostics, .. } = self;
        let succeeded = !diagnostics.iter().any(Diagnostic::is_error);
        Lowering {
            lowered: succeeded.then_some(Lowered {
                program: None,
                module,
                sources: tree.sources.clone(),
                reflection,
                variables,
            }),
            diagnostics: diagnostics.into_iter().map(|found| tree.sources.trace(found)).collect(),
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_ERRORS && !self.diagnostics.contains(&diagnostic)
            || diagnostic.is_error() && !self.diagnostics.iter().any(Diagnostic::is_error)
        {
            self.diagnostics.push(diagnostic);
        }
    }

    fn error(&mut self, message: impl Into<String>) {
        self.report(Diagnostic::error(message, self.span));
    }

    /// Reports an error, and gives a stand-in for the value that was wanted.
    fn fail(&mut self, message: impl Into<String>, ty: TypeId) -> Value {
        self.error(message);
        self.zero(ty)
    }

    /// Whether the limit on work is passed. Whatever multiplies work asks before it goes deeper.
    fn exhausted(&mut self) -> bool {
        self.operations += 1;
        let exhausted = self.operations > MAX_OPERATIONS;
        if exhausted && !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.error(format!(
                "the shader grows past the limit of {MAX_OPERATIONS} operations here"
            ));
        }
        exhausted
    }

    /// Lowers something that stands at `span`.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span;
        if span.end > span.start {
            self.span = span;
        }
        let result = lower(self);
        self.span = outer;
        result
    }

    fn naga_span(&self, span: Span) -> naga::Span {
        match span.end > span.start {
            true => shaderlens_ir::to_naga_span(span),
            false => naga::Span::UNDEFINED,
        }
    }

    /// WGSL states what lowering works out for the other languages: layouts, bindings, the stages
    /// that may do a thing, and signatures that naga can take as they are.
    fn is_wgsl(&self) -> bool {
        self.tree.language == shaderlens_model::Language::Wgsl
    }

    fn type_name(&self, ty: TypeId) -> String {
        self.types.name(ty, self.tree.language)
    }
}

/// A name with nothing in it that marks an intrinsic, or that a target would spell out in code
/// points.
fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
    words.collect::<Vec<_>>().join("_")
}
