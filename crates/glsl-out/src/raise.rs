//! The passes, in order.

use crate::passes::samplers::Pair;
use crate::passes::{
    atomics, bitcasts, blocks, constants, discards, es, functions, half_words, names, operators,
    overrides, samplers, split_vectors, stage, switches, textures, zeros,
};
use crate::types::innermost;
use shaderlens_interface::{Api, Bindings, opengl};
use shaderlens_model::options::{GlslFlavour, Target, WriteOptions};
use shaderlens_model::{Diagnostic, Language, Scalar};
use shaderlens_raise::flow::{self, Grammar, Outputs, Pointers};
use shaderlens_raise::{boundary, guards, memory, select, values};
use shaderlens_tree::{Expr, ExprKind, GlobalId, Op, Program, Type, TypeId};

pub struct Raised {
    pub program: Program,
    pub flavour: GlslFlavour,
    pub bindings: Bindings,
    pub pairs: Vec<Pair>,
    /// `Discard` is written as `demote`.
    pub demotes: bool,
    pub unnamed_lengths: Vec<bool>,
}

pub fn api(flavour: GlslFlavour) -> Api {
    if flavour == GlslFlavour::Vulkan { Api::Vulkan } else { Api::OpenGl }
}

/// Whether tensors and the smallest floats stay. GLSL can only move and convert those, which is all
/// that a source in GLSL does.
fn has_tensors(program: &Program, flavour: GlslFlavour) -> bool {
    flavour == GlslFlavour::Vulkan && program.language == Language::Glsl
}

fn lacked_scalars(program: &Program, flavour: GlslFlavour) -> &'static [Scalar] {
    use Scalar::*;
    match flavour {
        GlslFlavour::Es => &[BF16, E4M3, E5M2, F16, I8, U8, I16, U16],
        _ if has_tensors(program, flavour) => &[],
        _ => &[BF16, E4M3, E5M2],
    }
}

pub fn raise(source: &Program, options: &WriteOptions) -> Result<Raised, Diagnostic> {
    let flavour = options.glsl;
    // Every entry point is there until the slots are given, so that stages agree on them.
    let mut program = select(source, None)?;
    flow::set_overrides(&mut program, &options.constants)?;
    let (mut bindings, pairs) = bind(&mut program, source, options)?;
    let mut program = select(&program, options.entry.as_deref())?;
    let (tree, changes) = (&mut program, &mut bindings.host_changes);
    if flavour == GlslFlavour::Es {
        es::check_stages(tree)?;
    }

    changes.extend(overrides::run(tree, flavour)?);
    constants::fold(tree, &|program, expr| functions::lacks(program, expr, flavour));
    flow::run_initialisers(tree, &|_, init| operators::is_inert(init));
    let guard = if flavour == GlslFlavour::Es { guards::guard_but_texels } else { guards::guard };
    changes.extend(guard(tree, Target::Glsl, options.safety));
    stage::run(tree, flavour)?;
    let demotes = discards::run(tree, flavour);
    raise_memory(tree, flavour)?;
    guards::guard_buffers(tree, Target::Glsl, options.safety);
    raise_values(tree, flavour)?;
    raise_statements(tree, flavour);
    if flavour == GlslFlavour::Es {
        es::check(tree)?;
    }
    let unnamed_lengths = overrides::unnamed_lengths(tree);
    Ok(Raised { program, flavour, bindings, pairs, demotes, unnamed_lengths })
}

fn bind(
    tree: &mut Program,
    source: &Program,
    options: &WriteOptions,
) -> Result<(Bindings, Vec<Pair>), Diagnostic> {
    let (flavour, lacked) = (options.glsl, lacked_scalars(tree, options.glsl));
    functions::call_by_name(tree, flavour);
    flow::expand_definitions(tree, &|program, expr| {
        functions::has_definition(program, expr, flavour, lacked)
    });
    flow::remove_aliases(tree);
    flow::remove_references(tree, Pointers::None)?;
    values::polyfill(
        tree,
        &|_, expr| matches!(expr.kind, ExprKind::Op(Op::Sample(how), _) if how.clamp_to_edge),
    );
    let mut bindings = boundary::bind_resources(tree, api(flavour), &options.shifts)?;
    boundary::resolve_resources(tree, &|program, resource| can_pass(program, resource, flavour))?;
    boundary::split_counters(tree, &mut bindings);
    tree.entry_points.iter_mut().for_each(|entry| entry.resources.clear());
    samplers::combine(tree, flavour);
    if flavour == GlslFlavour::Vulkan {
        return Ok((bindings, Vec::new()));
    }
    let pairs = samplers::pair(tree, &mut bindings)?;
    opengl::assign(tree, source, &mut bindings);
    Ok((bindings, pairs))
}

/// Whether a resource may be an argument. An image would have to bring its format along.
fn can_pass(program: &Program, resource: &Expr, flavour: GlslFlavour) -> bool {
    let is_vulkan = flavour == GlslFlavour::Vulkan;
    match program.types[resource.ty] {
        _ if matches!(resource.kind, ExprKind::Construct(_)) => false,
        Type::Texture(texture) => texture.storage.is_none() && (texture.combined || is_vulkan),
        Type::Sampler { .. } => is_vulkan,
        _ => false,
    }
}

fn raise_memory(tree: &mut Program, flavour: GlslFlavour) -> Result<(), Diagnostic> {
    blocks::drop_mentions(tree);
    if flavour != GlslFlavour::Vulkan {
        split_vectors::run(tree);
    }
    if !has_tensors(tree, flavour) {
        memory::tensors_to_buffers(tree)?;
    }
    let (lacked, emulated) = (lacked_scalars(tree, flavour), atomics::emulated(tree, flavour));
    let is_odd = |id: GlobalId| match tree.types[innermost(&tree.types, tree[id].ty)] {
        Type::Buffer(buffer) => {
            emulated.contains(&id)
                || values::changes_layout(tree, buffer)
                || values::holds(tree, buffer.contents, lacked)
        }
        _ => false,
    };
    let mut chosen = blocks::unfit(tree, flavour, &is_odd);
    chosen.extend(
        emulated.iter().filter(|&&id| !tree.types.is_resource(innermost(&tree.types, tree[id].ty))),
    );
    memory::to_byte_addresses(tree, &|_, id| chosen.contains(&id))?;
    if flavour != GlslFlavour::Es {
        half_words::run(tree);
    }
    memory::to_words(tree, &[])
}

fn raise_values(tree: &mut Program, flavour: GlslFlavour) -> Result<(), Diagnostic> {
    let (is_glsl, lacked) = (tree.language == Language::Glsl, lacked_scalars(tree, flavour));
    values::simplify_types(tree);
    values::split_aggregates(tree, &|program, expr| {
        bitcasts::is_direct(program, expr)
            && (flavour != GlslFlavour::Es || !changes_shape(program, expr))
            || is_glsl && matches!(expr.kind, ExprKind::Op(Op::Equal, _))
    });
    values::simplify_shapes(tree, &|program, expr| operators::has_shape(program, expr, flavour));
    values::widen(tree, lacked)?;
    values::polyfill(tree, &|program, expr| functions::lacks(program, expr, flavour));
    blocks::run(tree, flavour)?;
    functions::run(tree, flavour);
    flow::copy_arguments(tree, Outputs::Copied, &|program, _, place| {
        textures::is_plain_place(program, place)
    });
    values::whole_texels(tree, true);
    atomics::run(tree);
    textures::run(tree, flavour)?;
    bitcasts::run(tree);
    operators::run(tree);
    Ok(())
}

fn changes_shape(program: &Program, cast: &Expr) -> bool {
    let mut changes = false;
    let count = |expr: &Expr| program.types.components(expr.ty);
    cast.for_each_operand(&mut |value| changes = count(value) != count(cast));
    changes
}

fn raise_statements(tree: &mut Program, flavour: GlslFlavour) {
    constants::settle_globals(tree, flavour);
    flow::remove_labels(tree);
    flow::add_returns(tree);
    zeros::run(tree);
    switches::run(tree);
    flow::hoist(tree, Grammar::C, &|program, expr, _| {
        // WebGL has no `?:` on what holds an array.
        let is_lacked = flavour == GlslFlavour::Es && program.types.scalar_of(expr.ty).is_none();
        matches!(expr.kind, ExprKind::Conditional(..)) && (expr.ty == TypeId::VOID || is_lacked)
    });
    constants::settle_locals(tree, flavour);
    names::run(tree, flavour);
}
