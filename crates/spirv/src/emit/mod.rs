//! Turns a raised program into instructions.
//!
//! Types, constants, variables and functions are declared when they are first needed. After a fault
//! the emitter goes on with stand-in ids, and its module is thrown away.

mod arithmetic;
mod atomics;
mod barriers;
mod built_ins;
mod constants;
mod convert;
mod entry;
mod expr;
mod function;
mod globals;
mod images;
mod math;
mod memory;
mod ops;
mod place;
mod precision;
mod sampling;
mod stage;
mod stmt;
mod subgroups;
mod types;
mod usage;

pub use built_ins::has_instruction;

use crate::finish::Marks;
use crate::grammar::{Op, word};
use crate::module::{Id, Instruction, Module, Origin, Words};
use function::{Frame, Functions};
use place::Place;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::Layouts;
use shaderlens_model::{Diagnostic, Language, Scalar, Span, Stage};
use shaderlens_tree::{FunctionId, GlobalId, Literal, Memory, Program, TypeId, Types};
use types::Form;

/// The specification's limit on ids.
const IDS: u32 = 4_194_303;
/// Of a name. Those of generic types and functions hold their arguments, and can be far longer.
const NAME_BYTES: usize = 1024;

pub struct Emitted {
    pub module: Module,
    pub marks: Marks,
    /// The globals that the module declares.
    pub globals: FxHashSet<GlobalId>,
}

/// `owners` has an entry point for each function whose code depends on which one calls it.
pub fn emit(
    program: &Program,
    owners: &[(FunctionId, usize)],
    minor_version: u8,
    keeps_overrides: bool,
) -> Result<Emitted, Diagnostic> {
    let mut emitter = Emitter {
        program,
        types: &program.types,
        layouts: Layouts::new(program),
        module: Module { minor_version, bound: 1, ..Module::default() },
        marks: Marks::default(),
        frame: Frame::default(),
        functions: Functions::new(program, owners),
        span: Span::default(),
        origin: Origin::NONE,
        error: None,
        interned: FxHashMap::default(),
        numeric_types: Default::default(),
        type_ids: FxHashMap::default(),
        has_bools: FxHashMap::default(),
        known: FxHashMap::default(),
        named: FxHashSet::default(),
        tables: FxHashMap::default(),
        globals: FxHashMap::default(),
        imports: [0; 2],
        precision: None,
        orders_device_memory: false,
        stage: Stage::Compute,
        variable_count: 0,
        shared: Vec::new(),
        depths: FxHashMap::default(),
        strings: Vec::new(),
        modes: Vec::new(),
    };
    emitter.module.require(word!(CAPABILITY, Shader));
    emitter.entry_points(keeps_overrides);
    emitter.decorate_shared_memory();
    let Emitter { module, marks, globals, error, .. } = emitter;
    error.map_or_else(
        || Ok(Emitted { module, marks, globals: globals.into_keys().map(|(id, _)| id).collect() }),
        Err,
    )
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    scalar: Scalar,
    count: u8,
}

/// A value of a [`Shape`].
#[derive(Clone, Copy)]
struct Number {
    id: Id,
    scalar: Scalar,
    count: u8,
}

impl Shape {
    const fn single(scalar: Scalar) -> Self {
        Self { scalar, count: 1 }
    }

    fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    fn holding(self, id: Id) -> Number {
        Number { id, scalar: self.scalar, count: self.count }
    }
}

impl Number {
    fn shape(self) -> Shape {
        Shape { scalar: self.scalar, count: self.count }
    }
}

struct Emitter<'a> {
    program: &'a Program,
    types: &'a Types,
    layouts: Layouts,
    module: Module,
    marks: Marks,
    frame: Frame,
    functions: Functions,
    /// The innermost construct of the user's that is being written.
    span: Span,
    origin: Origin,
    error: Option<Diagnostic>,
    interned: FxHashMap<(Op, Id, Words), Id>,
    /// By scalar and by the count of components.
    numeric_types: [[Id; 4]; 15],
    type_ids: FxHashMap<(TypeId, Form), Id>,
    has_bools: FxHashMap<TypeId, bool>,
    /// The values of scalar constants.
    known: FxHashMap<Id, Literal>,
    named: FxHashSet<Id>,
    /// The variable that holds a constant which is indexed at run time.
    tables: FxHashMap<Id, Id>,
    /// A fragment shader has inputs of its own, since it decorates them otherwise.
    globals: FxHashMap<(GlobalId, bool), Place>,
    /// Of GLSL.std.450 and NonSemantic.DebugPrintf.
    imports: [Id; 2],
    /// Whether the operands so far of the innermost expression are all of reduced precision.
    precision: Option<bool>,
    /// A barrier orders accesses to buffers or images.
    orders_device_memory: bool,
    /// Of the entry point whose functions are being written.
    stage: Stage,
    variable_count: usize,
    /// The storage buffers, storage images and tensors, with their sets and bindings.
    shared: Vec<(Id, Option<u32>, Option<u32>, Memory)>,
    /// The variables that replace a fragment's depth, and what each promises.
    depths: FxHashMap<Id, Option<naga::ConservativeDepth>>,
    strings: Vec<Instruction>,
    modes: Vec<Instruction>,
}

impl Emitter<'_> {
    fn is_from(&self, language: Language) -> bool {
        self.program.language == language
    }

    fn has_version(&self, minor: u8) -> bool {
        self.module.minor_version >= minor
    }

    /// Reports the first fault, and gives a stand-in.
    fn fail(&mut self, message: impl Into<String>) -> Id {
        let span = Some(self.span).filter(|span| span.end > span.start);
        self.error.get_or_insert_with(|| Diagnostic::error(message, span));
        0
    }

    /// For what the passes should have removed.
    fn unexpected(&mut self, what: &str) -> Id {
        self.fail(format!("{what} cannot be translated to SPIR-V"))
    }

    fn at_most(&mut self, limit: usize, count: usize, what: &str) {
        if count > limit {
            self.fail(format!("{count} {what} are past the limit of {limit} for SPIR-V"));
        }
    }

    /// Whatever multiplies work asks this before it goes deeper.
    fn has_failed(&mut self) -> bool {
        self.at_most(IDS as usize, self.module.bound as usize, "ids");
        self.error.is_some()
    }

    /// Moves to `span` unless it is empty, and gives what [`leave`](Self::leave) needs to move back.
    fn enter(&mut self, span: Span) -> (Span, Origin) {
        let outer = (self.span, self.origin);
        if span.end > span.start {
            (self.span, self.origin) = (span, Origin(span.start));
        }
        outer
    }

    fn leave(&mut self, outer: (Span, Origin)) {
        (self.span, self.origin) = outer;
    }

    /// Adds an instruction with a result to the function, or to a specialisation constant's formula.
    fn emit(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        if self.frame.is_constant {
            return self.specialised(op, ty, words);
        }
        let id = self.module.new_id();
        self.push(op, ty, id, words);
        id
    }

    fn compute(&mut self, op: Op, shape: Shape, words: &[u32]) -> Number {
        let ty = self.numeric(shape);
        shape.holding(self.emit(op, ty, words))
    }

    /// Adds an instruction without a result.
    fn command(&mut self, op: Op, words: &[u32]) {
        self.push(op, 0, 0, words);
    }

    fn push(&mut self, op: Op, ty: Id, id: Id, words: &[u32]) {
        if self.frame.is_constant {
            self.unexpected("this constant");
        } else if self.frame.block == 0 {
            // What is left of an expression in which control has left.
            let label = self.module.new_id();
            self.open(label);
        }
        self.frame.code.push(Instruction::new(op, ty, id, words, self.origin));
    }

    /// Adds a type, constant or variable of its own.
    fn declare(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        let id = self.module.new_id();
        self.module.globals.push(Instruction::new(op, ty, id, words, self.origin));
        id
    }

    /// Finds a type or constant that any line may share, or adds it.
    fn intern(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        let module = &mut self.module;
        *self.interned.entry((op, ty, Words::from_slice(words))).or_insert_with(|| {
            let id = module.new_id();
            module.globals.push(Instruction::new(op, ty, id, words, Origin::NONE));
            id
        })
    }

    fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() && self.named.insert(id) {
            self.label(Op::Name, &[id], name);
        }
    }

    fn label(&mut self, op: Op, target: &[u32], name: &str) {
        let name = &name[..name.floor_char_boundary(NAME_BYTES)];
        self.module.debug.push(Instruction::with_text(op, 0, target, name, self.origin));
    }

    /// `target` is an id, or a struct and the number of a member.
    fn decorate(&mut self, target: &[u32], words: &[u32]) {
        let op = if target.len() == 1 { Op::Decorate } else { Op::MemberDecorate };
        let mut instruction = Instruction::new(op, 0, 0, target, self.origin);
        instruction.words.extend_from_slice(words);
        self.module.annotations.push(instruction);
    }

    /// `which` is a position in `imports`.
    fn import(&mut self, which: usize) -> Id {
        if self.imports[which] == 0 {
            let (id, name) = (self.module.new_id(), ["GLSL.std.450", "NonSemantic.DebugPrintf"]);
            let import =
                Instruction::with_text(Op::ExtInstImport, id, &[], name[which], Origin::NONE);
            self.module.preamble.insert(0, import);
            self.imports[which] = id;
        }
        self.imports[which]
    }
}
