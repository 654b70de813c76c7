//! Reads naga's words back, for the listing.

use crate::grammar::Op;
use crate::module::{Function, Instruction, Module, Origin};
use shaderlens_model::{Diagnostic, SourceMap};

/// Each `OpLine` becomes the origin of what follows, and stays only with `keeps_debug_info`.
pub fn read(
    words: &[u32],
    sources: &SourceMap,
    keeps_debug_info: bool,
) -> Result<Module, Diagnostic> {
    let fault = || Diagnostic::error("internal error: unknown SPIR-V instruction", None);
    let [_, version, generator, bound, _, ref rest @ ..] = *words else { return Err(fault()) };
    let mut module =
        Module { minor_version: (version >> 8) as u8, generator, bound, ..Module::default() };
    let (mut rest, mut open, mut origin, mut file) = (rest, Function::new(), Origin::NONE, 0);
    let lines = sources.files()[0].lines();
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
        match (op, operands) {
            (Op::Line, &[_, line, _]) => {
                origin = Origin(lines.start(line.clamp(1, lines.count())) as u32)
            }
            (Op::Function, _) => origin = Origin::NONE,
            (Op::Source, &[_, _, named, ..]) => file = named,
            _ => {}
        }
        let instruction = Instruction::new(op, ty, id, operands, origin);
        match op {
            Op::Line | Op::Source | Op::SourceContinued if !keeps_debug_info => {}
            Op::Capability => module.capabilities.push(instruction),
            Op::Extension => module.extensions.push(instruction),
            Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint | Op::ExecutionMode => {
                module.preamble.push(instruction);
            }
            Op::String | Op::Source | Op::SourceContinued | Op::Name | Op::MemberName => {
                module.debug.push(instruction)
            }
            Op::Decorate | Op::MemberDecorate => module.annotations.push(instruction),
            Op::FunctionEnd => {
                open.push(instruction);
                module.functions.push(open.split_off(0));
            }
            _ if op == Op::Function || !open.is_empty() => open.push(instruction),
            _ => module.globals.push(instruction),
        }
    }
    module.debug.retain(|it| keeps_debug_info || it.op != Op::String || it.id != file);
    Ok(module)
}
