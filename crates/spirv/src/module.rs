//! A SPIR-V module in a form that is easy to edit.

use crate::grammar::{self, Op, read_string, string_words};
use rustc_hash::FxHashMap;
use shaderlens_model::Diagnostic;
use shaderlens_model::output::LineOrigin;

/// 0 stands for none.
pub type Id = u32;

/// Few instructions have over four operands, so few need memory of their own.
pub type Words = smallvec::SmallVec<[u32; 4]>;

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
    /// The words after the result.
    pub words: Words,
    pub origin: LineOrigin,
}

impl Instruction {
    pub fn new(op: Op, ty: Id, id: Id, words: &[u32]) -> Self {
        Self { op, ty, id, words: Words::from_slice(words), origin: LineOrigin::None }
    }

    /// 0 past the end.
    pub fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// Visits the ids that it refers to, its type included.
    pub fn for_each_use(&self, mut visit: impl FnMut(Id)) {
        if self.ty != 0 {
            visit(self.ty);
        }
        match self.op.leading_ids() {
            Some(count) => self.words.iter().take(count).for_each(|&id| visit(id)),
            None => self.id_places().into_iter().for_each(|at| visit(self.words[at as usize])),
        }
    }

    pub fn replace_uses(&mut self, replace: &mut dyn FnMut(Id) -> Id) {
        if self.ty != 0 {
            self.ty = replace(self.ty);
        }
        match self.op.leading_ids() {
            Some(count) => self.words.iter_mut().take(count).for_each(|id| *id = replace(*id)),
            None => {
                for at in self.id_places() {
                    self.words[at as usize] = replace(self.words[at as usize]);
                }
            }
        }
    }

    fn id_places(&self) -> Words {
        let ids = grammar::operands(self.op, &self.words).filter(|(kind, _)| *kind == b'i');
        ids.map(|(_, at)| at.start as u32).collect()
    }
}

/// From `OpFunction` to `OpFunctionEnd`.
pub type Function = Vec<Instruction>;

#[derive(Default)]
pub struct Module {
    pub version: u32,
    pub generator: u32,
    pub bound: Id,
    pub capabilities: Vec<Instruction>,
    pub extensions: Vec<Instruction>,
    /// Imports, the memory model, entry points and execution modes.
    pub preamble: Vec<Instruction>,
    /// Strings and names.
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
    /// Holds the first `indexed` of the list. Most shaders never look anything up this way.
    by_contents: FxHashMap<(Op, Id, Words), Id>,
    indexed: usize,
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

    fn find(&mut self, op: Op, ty: Id, words: &[u32]) -> Option<Id> {
        for global in &self.list[self.indexed..] {
            let contents = (global.op, global.ty, global.words.clone());
            self.by_contents.entry(contents).or_insert(global.id);
        }
        self.indexed = self.list.len();
        self.by_contents.get(&(op, ty, Words::from_slice(words))).copied()
    }

    pub fn get_if(&self, op: Op, id: Id) -> Option<&Instruction> {
        self.get(id).filter(|instruction| instruction.op == op)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Instruction> {
        self.list.iter()
    }

    /// Empties the section, to be filled again with [`push`](Self::push).
    pub fn take(&mut self) -> Vec<Instruction> {
        let room = Self { list: Vec::with_capacity(self.list.len()), ..Self::default() };
        let Self { list, mut positions, .. } = std::mem::replace(self, room);
        list.iter().for_each(|global| positions[global.id as usize] = u32::MAX);
        self.positions = positions;
        list
    }

    /// The storage class and pointee of a pointer type.
    pub fn pointer(&self, ty: Id) -> Option<(u32, Id)> {
        self.get_if(Op::TypePointer, ty).map(|pointer| (pointer.word(0), pointer.word(1)))
    }

    /// The element type and length of a fixed array.
    pub fn array(&self, ty: Id) -> Option<(Id, u32)> {
        let array = self.get_if(Op::TypeArray, ty)?;
        Some((array.word(0), self.get(array.word(1))?.word(0)))
    }
}

impl Module {
    pub fn read(words: &[u32]) -> Result<Self, Diagnostic> {
        let fault = || Diagnostic::error("internal error: unknown SPIR-V instruction", None);
        let [_, version, generator, bound, _, ref rest @ ..] = *words else { return Err(fault()) };
        let mut module = Self { version, generator, bound, ..Self::default() };
        let (mut rest, mut open) = (rest, Function::new());
        while let Some(first) = rest.first() {
            let (whole, after) = rest.split_at_checked((first >> 16) as usize).ok_or_else(fault)?;
            rest = after;
            let op = Op::from_number(first & 0xffff).ok_or_else(fault)?;
            let (ty, id, operands) = match (op.signature(), whole) {
                ([b't', ..], [_, ty, id, operands @ ..]) => (*ty, *id, operands),
                ([b'r', ..], [_, id, operands @ ..]) => (0, *id, operands),
                (_, [_, operands @ ..]) => (0, 0, operands),
                _ => return Err(fault()),
            };
            module.add(Instruction::new(op, ty, id, operands), &mut open);
        }
        Ok(module)
    }

    /// `open` is the function that is being read.
    fn add(&mut self, instruction: Instruction, open: &mut Function) {
        match instruction.op {
            Op::Capability => self.require(instruction.word(0)),
            Op::Extension => self.extend(&read_string(&instruction.words)),
            Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint | Op::ExecutionMode => {
                self.preamble.push(instruction);
            }
            Op::String | Op::Name | Op::MemberName => self.debug.push(instruction),
            Op::Decorate | Op::MemberDecorate => self.annotations.push(instruction),
            Op::FunctionEnd => {
                open.push(instruction);
                self.functions.push(open.split_off(0));
            }
            op if op == Op::Function || !open.is_empty() => open.push(instruction),
            _ => self.globals.push(instruction),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let mut words = vec![0x0723_0203, self.version, self.generator, self.bound, 0];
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
                return Err(Diagnostic::error(message, None));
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

    pub fn minor_version(&self) -> u32 {
        self.version >> 8 & 0xff
    }

    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Finds a type or constant, or adds it at the end of the section.
    pub fn intern(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        if let Some(id) = self.globals.find(op, ty, words) {
            return id;
        }
        let id = self.new_id();
        self.globals.push(Instruction::new(op, ty, id, words));
        id
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.intern(Op::TypeInt, 0, &[32, 0]);
        self.intern(Op::Constant, ty, &[value])
    }

    pub fn require(&mut self, capability: u32) {
        if !self.capabilities.iter().any(|known| known.word(0) == capability) {
            self.capabilities.push(Instruction::new(Op::Capability, 0, 0, &[capability]));
        }
    }

    pub fn extend(&mut self, extension: &str) {
        let words: Vec<u32> = string_words(extension).collect();
        if !self.extensions.iter().any(|known| known.words[..] == words) {
            self.extensions.push(Instruction::new(Op::Extension, 0, 0, &words));
        }
    }

    pub fn remove_extension(&mut self, extension: &str) {
        self.extensions.retain(|known| read_string(&known.words) != extension);
    }

    pub fn decorate(&mut self, id: Id, decoration: u32) {
        self.annotations.push(Instruction::new(Op::Decorate, 0, 0, &[id, decoration]));
    }

    /// Each id that has this decoration, with its first operand.
    pub fn decorated(&self, decoration: u32) -> FxHashMap<Id, u32> {
        let all = self.annotations.iter();
        all.filter(|it| it.op == Op::Decorate && it.word(1) == decoration)
            .map(|it| (it.word(0), it.word(2)))
            .collect()
    }

    pub fn name(&mut self, id: Id, name: &str) {
        let mut instruction = Instruction::new(Op::Name, 0, 0, &[id]);
        instruction.words.extend(string_words(name));
        self.debug.push(instruction);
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

    /// How often each id is referred to by the instructions of functions that pass `test`, by id.
    pub fn use_counts(&self, test: fn(&Instruction) -> bool) -> Vec<u32> {
        let mut counts = vec![0; self.bound as usize];
        for instruction in self.functions.iter().flatten().filter(|it| test(it)) {
            instruction.for_each_use(|id| counts[id as usize] += 1);
        }
        counts
    }

    /// Whether any function has an instruction for which `test` holds.
    pub fn has_code(&self, test: impl Fn(&Instruction) -> bool) -> bool {
        self.functions.iter().flatten().any(test)
    }

    /// Replaces each instruction of each function with what `rewrite` pushes.
    pub fn rewrite_code(&mut self, rewrite: &mut dyn FnMut(&mut Code<'_>, Instruction)) {
        for function in std::mem::take(&mut self.functions) {
            let out = Vec::with_capacity(function.len());
            let mut code = Code { module: self, out, origin: LineOrigin::None };
            for instruction in function {
                code.origin = instruction.origin;
                rewrite(&mut code, instruction);
            }
            let out = code.out;
            self.functions.push(out);
        }
    }
}

/// A function that is being rewritten.
pub struct Code<'a> {
    pub module: &'a mut Module,
    pub out: Vec<Instruction>,
    origin: LineOrigin,
}

impl Code<'_> {
    pub fn push(&mut self, instruction: Instruction) {
        self.out.push(Instruction { origin: self.origin, ..instruction });
    }

    pub fn value(&mut self, op: Op, ty: Id, words: &[u32]) -> Id {
        let id = self.module.new_id();
        self.push(Instruction::new(op, ty, id, words));
        id
    }

    /// Gives the latest instruction the id of the one that it replaces.
    pub fn finish_as(&mut self, id: Id) {
        if let Some(last) = self.out.last_mut() {
            last.id = id;
        }
    }
}
