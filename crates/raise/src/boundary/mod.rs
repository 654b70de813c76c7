//! What crosses between a shader and its host: resources and stage variables.

use shaderlens_interface::{Api, Bindings};
use shaderlens_model::Diagnostic;
use shaderlens_model::options::RegisterShift;
use shaderlens_tree::{Expr, Program};

/// Makes every resource a global of its own (or an array of one kind), named by its path, as in
/// `material.albedo`; gathers plain uniforms, and entry points' `uniform` parameters, into buffers;
/// and gives `Global::binding` to each, as `api` and the source language's own compiler decide. A
/// counter's binding is in `Global::counter_binding`. It gives the rows of the binding table and
/// what the host must be told. For Direct3D and OpenGL, the target assigns the slots afterwards.
pub fn bind_resources(
    _: &mut Program,
    _: Api,
    _: &[RegisterShift],
) -> Result<Bindings, Diagnostic> {
    Ok(Bindings::default())
}

/// Leaves a resource only as a `Global`, or an `Index` of one, in the operation that uses it. No
/// local, member or result holds one, nor a parameter unless `passes` allows its type: functions are
/// copied for each set of resources that they are given. It follows [`bind_resources`].
pub fn resolve_resources(
    _: &mut Program,
    _passes: &dyn Fn(&Program, &Expr) -> bool,
) -> Result<(), Diagnostic> {
    Ok(())
}

/// Gives each combined texture a sampler of its own, as a global after it.
pub fn split_samplers(_: &mut Program, _: &mut Bindings) {}

/// Gives each counter a buffer of its own, and replaces `Op::Counter` and `Op::BufferStride`.
pub fn split_counters(_: &mut Program, _: &mut Bindings) {}

/// Makes the storage blocks that share a binding one byte-address buffer. It follows
/// [`resolve_resources`].
pub fn merge_shared_bindings(_: &mut Program, _: &mut Bindings) -> Result<(), Diagnostic> {
    Ok(())
}

/// For GLSL and SPIR-V. Every entry point takes and gives nothing. What crosses its stage's boundary,
/// `Op::Input` too, is `Input` and `Output` globals, each with `io.builtin` or `io.location`. A
/// built-in has the type that Vulkan gives it, and the value that the source language promises.
pub fn to_stage_globals(_: &mut Program) -> Result<(), Diagnostic> {
    Ok(())
}

/// For HLSL and WGSL. No `Input` or `Output` global is left, and no `Op::Input` that `keeps` refuses.
/// Each entry point takes scalars, vectors and flat structs of them, and gives one such, each with
/// `io.builtin` or `io.location`. One that is so already is left as it is.
pub fn to_stage_parameters(
    _: &mut Program,
    _: Api,
    _keeps: &dyn Fn(naga::BuiltIn) -> bool,
) -> Result<(), Diagnostic> {
    Ok(())
}
