//! Refuses what no SPIR-V module may hold, since naga panics on an instruction of over 65,535 words.

use naga::{AddressSpace, ArraySize, Expression, Module, Span, Statement, TypeInner, VectorSize};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::visit;
use shaderlens_model::Diagnostic;

/// These three are among the specification's universal limits.
const MEMBERS: usize = 16_383;
const CASES: usize = 16_383;
const PARAMETERS: usize = 255;
/// What fits in an instruction beside its opcode, type and result.
const OPERANDS: usize = 65_532;
/// Leaves room for an entry point's name, where the globals are listed, and for a `printf`'s opcode.
const LISTED: usize = 32_768;

pub fn check(module: &Module) -> Result<(), Diagnostic> {
    let mut first = None;
    let mut at_most = |limit: usize, count: usize, what: &str, span: Span| {
        if count > limit && first.is_none() {
            let message = format!("{count} {what} are past the limit of {limit} for SPIR-V");
            first = Some(Diagnostic::error(message, from_naga_span(span)));
        }
    };

    // By type, the longest array in it that has matrices of two rows. naga converts each element.
    let mut converted: Vec<Option<usize>> = Vec::with_capacity(module.types.len());
    for (handle, ty) in module.types.iter() {
        converted.push(match ty.inner {
            TypeInner::Matrix { rows: VectorSize::Bi, .. } => Some(0),
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                converted[base.index()].map(|inner| inner.max(length.get() as usize))
            }
            TypeInner::Struct { ref members, .. } => {
                // Only WGSL gives its types a span.
                let what = format!("members of `{}`", ty.name.as_deref().unwrap_or_default());
                at_most(MEMBERS, members.len(), &what, module.types.get_span(handle));
                members.iter().filter_map(|member| converted[member.ty.index()]).max()
            }
            _ => None,
        });
    }
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        at_most(LISTED, handle.index() + 1, "global variables", span);
        if let (AddressSpace::Uniform, Some(length)) = (global.space, converted[global.ty.index()])
        {
            at_most(OPERANDS, length, "matrices of two rows in a uniform array", span);
        }
    }
    for (handle, function) in module.functions.iter() {
        at_most(
            PARAMETERS,
            function.arguments.len(),
            "parameters",
            module.functions.get_span(handle),
        );
    }
    let arenas = visit::functions(module).map(|function| &function.expressions);
    for arena in arenas.chain([&module.global_expressions]) {
        for (handle, expression) in arena.iter() {
            if let Expression::Compose { components, .. } = expression {
                at_most(
                    OPERANDS,
                    components.len(),
                    "elements in one value",
                    arena.get_span(handle),
                );
            }
        }
    }
    for function in visit::functions(module) {
        visit::statements(&function.body, &mut |statement, span| match statement {
            Statement::Switch { cases, .. } => {
                at_most(CASES, cases.len().saturating_sub(1), "cases", span)
            }
            Statement::DebugPrintf { format, arguments } => {
                at_most(
                    LISTED,
                    format.len().max(arguments.len()),
                    "bytes or values to print",
                    span,
                );
            }
            _ => {}
        });
    }
    first.map_or(Ok(()), Err)
}
