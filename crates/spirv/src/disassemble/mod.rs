//! The text of a module, with the names and number formats of `spirv-dis`.

mod literals;
mod names;

use crate::grammar::{self, Op, enumerants, read_string, word};
use crate::module::{Id, Instruction, Module, Origin};
use names::Names;
use rustc_hash::FxHashMap;
use shaderlens_model::SourceMap;
use shaderlens_model::output::LineOrigin;

pub struct Listing {
    pub text: String,
    pub lines: Vec<LineOrigin>,
}

struct Printer<'a> {
    module: &'a Module,
    names: &'a Names,
    sources: Option<&'a SourceMap>,
    types: Vec<Id>,
    /// By kind and value. Their tables are slow to search.
    enumerants: FxHashMap<(u8, u32), String>,
    listing: Listing,
}

/// Its lines mean something only with `sources`.
pub fn disassemble(module: &Module, sources: Option<&SourceMap>) -> Listing {
    let names = Names::new(module);
    let mut text = format!(
        "; SPIR-V\n; Version: 1.{}\n; Generator: Shaderlens\n; Bound: {}\n; Schema: 0\n",
        module.minor_version, module.bound
    );
    text.reserve(48 * module.sections().map(Vec::len).sum::<usize>());
    let listing = Listing { lines: vec![LineOrigin::None; text.lines().count()], text };
    let mut printer = Printer {
        module,
        names: &names,
        sources,
        types: module.types(),
        enumerants: FxHashMap::default(),
        listing,
    };
    for instructions in [&module.capabilities, &module.extensions, &module.preamble] {
        printer.section("", instructions);
    }
    printer.section("Debug Information", &module.debug);
    printer.section("Annotations", &module.annotations);
    printer.section("Types, variables and constants", module.globals.iter().as_slice());
    for function in &module.functions {
        let id = function.iter().find(|it| it.op == Op::Function).map_or(0, |it| it.id);
        let title = ["Function ", names.get(id)].concat();
        printer.section(&title, function);
    }
    printer.listing
}

impl Printer<'_> {
    fn section(&mut self, title: &str, instructions: &[Instruction]) {
        if !title.is_empty() && !instructions.is_empty() {
            let first = &instructions[0];
            let is_helper = first.op == Op::Function && first.origin == Origin::GENERATED;
            let generated = is_helper.then_some(LineOrigin::Generated);
            self.listing.text.extend(["\n; ", title, "\n"]);
            self.listing.lines.extend([LineOrigin::None, generated.unwrap_or_default()]);
        }
        let mut in_block = false;
        for instruction in instructions {
            if in_block && !matches!(instruction.op, Op::Label | Op::FunctionEnd) {
                self.listing.text.push_str("  ");
            }
            in_block |= instruction.op == Op::Label;
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Self { module, names, sources, types, enumerants, listing: Listing { text, lines } } =
            self;
        let Instruction { op, ty, id, ref words, origin } = *instruction;
        let origin = sources.map_or(LineOrigin::None, |sources| origin.line(sources));
        if id != 0 {
            text.extend([&names.operand(id)[1..], " = "]);
        }
        text.extend(["Op", op.name()]);
        if ty != 0 {
            text.push_str(names.operand(ty));
        }
        let mut previous = (0, 0);
        for (kind, at) in grammar::operands(op, words) {
            let word = words[at.start];
            if kind != b'i' {
                text.push(' ');
            }
            match kind {
                b'i' => text.push_str(names.operand(word)),
                b's' => {
                    text.push('"');
                    for character in read_string(&words[at]).chars() {
                        match character {
                            '\\' | '"' => text.push('\\'),
                            '\n' => lines.push(origin),
                            _ => {}
                        }
                        text.push(character);
                    }
                    text.push('"');
                }
                b'c' => text.push_str(&names.literals[&id]),
                b'x' if !imports_glsl(module, previous.1) => text.push_str("DebugPrintf"),
                b'o' => text.extend(Op::from_number(word).map(Op::name)),
                b'w' => {
                    text.pop();
                    let ty = types[words[0] as usize];
                    let is_wide = module.globals.get(ty).is_some_and(|ty| ty.word(0) == 64);
                    for case in words[at].chunks(2 + usize::from(is_wide)) {
                        let [value @ .., label] = case else { continue };
                        let value = literals::literal(module, ty, value);
                        text.extend([" ", &value, names.operand(*label)]);
                    }
                }
                _ => {
                    let is_built_in =
                        kind == b'n' && previous == (b'D', word!(DECORATION, BuiltIn));
                    let kind = if is_built_in { b'B' } else { kind };
                    let known = enumerants.entry((kind, word));
                    text.push_str(known.or_insert_with(|| enumerants::name(kind, word)));
                }
            }
            previous = (kind, word);
        }
        text.push('\n');
        lines.push(origin);
    }
}

fn imports_glsl(module: &Module, id: Id) -> bool {
    module.preamble.iter().any(|it| it.id == id && it.word(0).to_le_bytes() == *b"GLSL")
}
