//! A SPIR-V module, as lists of instructions.

use crate::grammar::{self, Op, read_string, string_words};
use shaderlens_model::output::LineOrigin;
use shaderlens_model::{Diagnostic, SourceMap, Span};

/// 0 stands for none.
pub type Id = u32;

/// Few instructions have over four operands, so few need memory of their own.
pub type Words = smallvec::SmallVec<[u32; 4]>;

/// The offset in the source map of what an instruction comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin(pub u32);

impl Origin {
    pub const NONE: Self = Self(u32::MAX);
    pub const GENERATED: Self = Self(u32::MAX - 1);

    pub fn of(span: Span) -> Self {
        if span.end > span.start { Self(span.start) } else { Self::GENERATED }
    }

    pub fn offset(self) -> Option<u32> {
        (self.0 < Self::GENERATED.0).then_some(self.0)
    }

    pub fn line(self, sources: &SourceMap) -> LineOrigin {
        match self {
            Self::NONE => LineOrigin::None,
            Self::GENERATED => LineOrigin::Generated,
            Self(at) => LineOrigin::Source(sources.own_line(Span::new(at, at))),
        }
    }
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
    /// The words after the result.
    pub words: Words,
    pub origin: Origin,
}

impl Instruction {
    pub fn new(op: Op, ty: Id, id: Id, words: &[u32], origin: Origin) -> Self {
        Self { op, ty, id, words: Words::from_slice(words), origin }
    }

    /// One whose last operand so far is a string.
    pub fn with_text(op: Op, id: Id, words: &[u32], text: &str, origin: Origin) -> Self {
        let mut instruction = Self::new(op, 0, id, words, origin);
        instruction.words.extend(string_words(text));
        instruction
    }

    /// 0 past the end.
    pub fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// Visits the ids among its operands, but not its type or the labels of a switch's cases.
    pub fn for_each_operand(&self, visit: &mut dyn FnMut(Id)) {
        match self.op.leading_ids() {
            Some(count) => self.words.iter().take(count).for_each(|&id| visit(id)),
            None => grammar::operands(self.op, &self.words)
                .filter(|(kind, _)| *kind == b'i')
                .for_each(|(_, at)| visit(self.words[at.start])),
        }
    }
}

/// From `OpFunction` to `OpFunctionEnd`.
pub type Function = Vec<Instruction>;

#[derive(Default)]
pub struct Module {
    pub minor_version: u8,
    pub generator: u32,
    pub bound: Id,
    pub capabilities: Vec<Instruction>,
    pub extensions: Vec<Instruction>,
    /// Imports, the memory model, entry points and execution modes.
    pub preamble: Vec<Instruction>,
    /// Strings and sources, and then names.
    pub debug: Vec<Instruction>,
    pub annotations: Vec<Instruction>,
    pub globals: Globals,
    pub functions: Vec<Function>,
}

/// Types, constants and variables, in order and by id.
#[derive(Default)]
pub struct Globals {
    list: Vec<Instruction>,
    /// By id. Past the end of the list for an id that is not in it.
    positions: Vec<u32>,
}

impl Globals {
    pub fn push(&mut self, instruction: Instruction) {
        let id = instruction.id as usize;
        if id >= self.positions.len() {
            self.positions.resize(2 * id + 1, u32::MAX);
        }
        self.positions[id] = self.list.len() as u32;
        self.list.push(instruction);
    }

    pub fn get(&self, id: Id) -> Option<&Instruction> {
        self.list.get(*self.positions.get(id as usize)? as usize)
    }

    /// Gives one an origin, unless it has one.
    pub fn attribute(&mut self, id: Id, origin: Origin) {
        let global = &mut self.list[self.positions[id as usize] as usize];
        if global.origin == Origin::NONE {
            global.origin = origin;
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Instruction> {
        self.list.iter()
    }

    pub fn retain(&mut self, keeps: &dyn Fn(&Instruction) -> bool) {
        std::mem::take(self).list.into_iter().filter(keeps).for_each(|it| self.push(it));
    }
}

impl Module {
    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let version = 1 << 16 | u32::from(self.minor_version) << 8;
        let mut words = vec![0x0723_0203, version, self.generator, self.bound, 0];
        words.reserve(5 * self.sections().map(Vec::len).sum::<usize>());
        for instruction in self.sections().flatten() {
            let both = [instruction.ty, instruction.id];
            let results = match &both {
                [0, 0] => &[][..],
                [0, id] => std::slice::from_ref(id),
                both => both,
            };
            let length = 1 + results.len() + instruction.words.len();
            if length > 0xffff {
                let message = format!(
                    "Op{} would need {length} words, and SPIR-V allows 65535",
                    instruction.op.name()
                );
                let span = instruction.origin.offset().map(|at| Span::new(at, at));
                return Err(Diagnostic::error(message, span));
            }
            words.push((length as u32) << 16 | instruction.op as u32);
            results.iter().chain(&instruction.words).for_each(|&word| words.push(word));
        }
        Ok(words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened())
    }

    /// All instructions in order. Each function is a section.
    pub fn sections(&self) -> impl Iterator<Item = &Vec<Instruction>> {
        let Self { capabilities, extensions, preamble, debug, annotations, .. } = self;
        let sections = [capabilities, extensions, preamble, debug, annotations, &self.globals.list];
        sections.into_iter().chain(&self.functions)
    }

    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.iter().flatten()
    }

    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    pub fn has(&self, capability: u32) -> bool {
        self.capabilities.iter().any(|known| known.word(0) == capability)
    }

    /// Keeps them in order of their numbers.
    pub fn require(&mut self, capability: u32) {
        if let Err(at) = self.capabilities.binary_search_by_key(&capability, |it| it.word(0)) {
            let instruction = Instruction::new(Op::Capability, 0, 0, &[capability], Origin::NONE);
            self.capabilities.insert(at, instruction);
        }
    }

    pub fn extend(&mut self, extension: &str) {
        let instruction = Instruction::with_text(Op::Extension, 0, &[], extension, Origin::NONE);
        if !self.extensions.iter().any(|known| known.words == instruction.words) {
            self.extensions.push(instruction);
        }
    }

    /// `words` are the decoration and its operands.
    pub fn decorate(&mut self, id: Id, words: &[u32], origin: Origin) {
        let mut instruction = Instruction::new(Op::Decorate, 0, 0, &[id], origin);
        instruction.words.extend_from_slice(words);
        self.annotations.push(instruction);
    }

    pub fn names(&self) -> impl Iterator<Item = (Id, String)> {
        let names = self.debug.iter().filter(|it| it.op == Op::Name);
        names.map(|it| (it.word(0), read_string(&it.words[1..])))
    }

    /// The type of every id, indexed by id.
    pub fn types(&self) -> Vec<Id> {
        let mut types = vec![0; self.bound as usize];
        for section in self.sections() {
            section.iter().for_each(|it| types[it.id as usize] = it.ty);
        }
        types
    }
}
