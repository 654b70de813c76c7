//! Puts the source text in the module, and the line that each instruction comes from.

use crate::grammar::Op;
use crate::module::{Id, Instruction, Module, Origin};
use rustc_hash::FxHashMap;
use shaderlens_model::{Language, SourceMap};

/// Of the text in one instruction.
const BYTES: usize = 260_000;

/// `own_name` is for the user's own text, which has none.
pub fn add_debug_info(
    module: &mut Module,
    sources: &SourceMap,
    language: Language,
    own_name: &str,
) {
    let number = match language {
        Language::Glsl => [2, 460],
        Language::Hlsl => [5, 600],
        Language::Wgsl => [10, 0],
        Language::Slang => [11, 1],
    };
    let (mut files, mut header) = (FxHashMap::<&str, Id>::default(), Vec::new());
    let mut add = |op, id, words: &[u32], text: &str| {
        header.push(Instruction::with_text(op, id, words, text, Origin::NONE))
    };
    for file in sources.files() {
        let name = file.name.as_deref().unwrap_or(own_name);
        if files.contains_key(name) {
            continue;
        }
        let (id, text) = (module.new_id(), file.text.replace('\0', " "));
        files.insert(name, id);
        add(Op::String, id, &[], name);
        let (first, mut rest) = text.split_at(text.floor_char_boundary(BYTES));
        add(Op::Source, 0, &[number[0], number[1], id], first);
        while !rest.is_empty() {
            let (next, after) = rest.split_at(rest.floor_char_boundary(BYTES));
            add(Op::SourceContinued, 0, &[], next);
            rest = after;
        }
    }
    module.debug.splice(0..0, header);

    for function in &mut module.functions {
        let (mut current, mut previous) = (None, Op::FunctionEnd);
        for instruction in std::mem::take(function) {
            let line = instruction.origin.offset().map(|offset| {
                let file = sources.file_at(offset);
                [files[file.name.as_deref().unwrap_or(own_name)], file.line(offset), 0]
            });
            // A merge must stand right before its branch.
            let has_room = !matches!(previous, Op::SelectionMerge | Op::LoopMerge)
                && !matches!(instruction.op, Op::Label | Op::FunctionParameter | Op::FunctionEnd);
            if has_room && line != current {
                function.push(match &line {
                    Some(words) => Instruction::new(Op::Line, 0, 0, words, instruction.origin),
                    None => Instruction::new(Op::NoLine, 0, 0, &[], instruction.origin),
                });
                current = line;
            }
            // A line lasts to the end of its block.
            if instruction.op == Op::Label {
                current = None;
            }
            previous = instruction.op;
            function.push(instruction);
        }
    }
}
