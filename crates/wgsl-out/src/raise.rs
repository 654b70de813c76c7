//! The passes, in their order.

use crate::passes::{
    any_expr, barriers, behaviour, buffers, constants, depth, for_naga, initialisers, operators,
    overrides, precise, results, stage_variables, stages, stored, swizzles, textures, uniformity,
    variables,
};
use crate::support::{keeps_bitcast, keeps_shape, lacks_operation};
use crate::{Consumer, Environment};
use shaderlens_interface::{Api, Bindings};
use shaderlens_model::options::Target;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Scalar, Severity};
use shaderlens_raise::flow::{self, Grammar, Outputs, Pointers, Position};
use shaderlens_raise::{Reach, boundary, guards, memory, rewrite_functions, values};
use shaderlens_tree::{Expr, ExprKind, Mode, Op, Program, Stmt, Type, TypeId, rewrite_exprs};

/// Leaves a tree of the form that the reader of WGSL gives. Remarks go to `output`.
pub fn raise(
    program: &mut Program,
    bindings: &mut Bindings,
    environment: &Environment,
    output: &mut Output,
) -> Result<(), Diagnostic> {
    let consumer = environment.consumer;
    let mut lacked = vec![
        Scalar::I8,
        Scalar::U8,
        Scalar::I16,
        Scalar::U16,
        Scalar::E4M3,
        Scalar::E5M2,
        Scalar::BF16,
    ];
    lacked.extend((!environment.has_f16).then_some(Scalar::F16));
    if let Some(span) = flow::fence_outside_compute(program, None) {
        return Err(crate::passes::lacks("a fence outside a compute shader", span));
    }
    drop_printing(program, output);
    let is_foreign = consumer == Consumer::Naga || !is_chromes(program, &lacked);
    if is_foreign {
        simplify_calls(program, bindings, environment, output)?;
        simplify_globals(program, &lacked, output)?;
        simplify_memory(program, bindings, &lacked, environment, output)?;
        simplify_values(program, &lacked, consumer)?;
    } else {
        output.host_changes.extend(guards::guard(program, Target::Wgsl, environment.safety));
    }
    stage_variables::adapt_stage_variables(program, consumer)?;
    operators::adapt_operators(program, consumer);
    flow::remove_labels(program);
    flow::remove_fall_through(program);
    // The passes between the two take every assignment for a statement.
    flow::hoist(program, Grammar::Wgsl, &needs_statement);
    swizzles::remove_swizzle_stores(program);
    if is_foreign {
        stored::declare_memory(program)?;
        results::retry_exchanges(program);
    }
    depth::limit_expressions(program);
    constants::settle_constants(program, consumer);
    textures::adapt_textures(program)?;
    flow::hoist(program, Grammar::Wgsl, &needs_statement);
    if consumer == Consumer::Browser {
        buffers::protect_from_vertices(program, output)?;
    }
    barriers::gather_barriers(program, consumer);
    depth::limit_statements(program, consumer == Consumer::Browser)?;
    behaviour::complete_paths(program);
    if !is_foreign {
        buffers::name_idle_resources(program);
    }
    variables::point_to_outputs(program);
    uniformity::prove_barriers(program, consumer, output)?;
    barriers::split_barriers(program);
    variables::choose_keywords(program, consumer);
    Ok(())
}

/// Whether it is WGSL whose pointers, handles and types can all stay as they are.
fn is_chromes(program: &Program, lacked: &[Scalar]) -> bool {
    // The tree has no type for WGSL's `buffer`, which a view reads and a call may shorten. The WebGPU
    // engine's passes leave byte addresses and copied arguments.
    let is_foreign = |expr: &Expr| match &expr.kind {
        ExprKind::Op(Op::View, _) | ExprKind::At { .. } => true,
        ExprKind::Call(id, arguments) => {
            let mut pairs = program[*id].parameters.iter().zip(arguments);
            pairs.any(|(parameter, argument)| {
                parameter.mode == Mode::InOut || program[*id][parameter.local].ty != argument.ty
            })
        }
        _ => false,
    };
    let is_lacked = |ty| program.types.scalar_of(ty).is_some_and(|it| lacked.contains(&it));
    program.language == Language::Wgsl
        && !any_expr(program, &is_foreign)
        && !Reach::of(program).types().any(is_lacked)
}

fn drop_printing(program: &mut Program, output: &mut Output) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            if let ExprKind::Op(Op::Printf(_), operands) = &mut expr.kind {
                let effects =
                    operands.drain(..).filter(Expr::has_effects).map(Stmt::expr).collect();
                let message = "WGSL cannot print, so this call is left out";
                output.notes.push(Diagnostic::new(Severity::Note, message, expr.span));
                *expr = builder.after(effects, Expr::new(ExprKind::Zero, expr.ty, expr.span));
            }
        });
    });
}

fn simplify_calls(
    program: &mut Program,
    bindings: &mut Bindings,
    environment: &Environment,
    output: &mut Output,
) -> Result<(), Diagnostic> {
    flow::expand_definitions(program, &|_, _| false);
    flow::remove_aliases(program);
    flow::remove_references(program, Pointers::None)?;
    output.host_changes.extend(guards::guard(program, Target::Wgsl, environment.safety));
    // The format and the kind of a texture follow from its use, so a parameter could not state them.
    let compares =
        any_expr(program, &|it| matches!(it.kind, ExprKind::Op(Op::Sample(how), _) if how.compare));
    boundary::resolve_resources(program, &|program, resource| match program.types[resource.ty] {
        Type::Texture(texture) => !compares && !texture.combined && texture.storage.is_none(),
        Type::Sampler { .. } => !compares,
        _ => false,
    })?;
    boundary::split_samplers(program, bindings);
    boundary::split_counters(program, bindings);
    Ok(())
}

fn simplify_globals(
    program: &mut Program,
    lacked: &[Scalar],
    output: &mut Output,
) -> Result<(), Diagnostic> {
    stages::spell_workgroup_size(program)?;
    overrides::fix_sizing_overrides(program, lacked, output)?;
    initialisers::settle_initialisers(program, lacked);
    if program.language != Language::Wgsl {
        stages::spell_derivatives(program)?;
        precise::keep_precise(program, output);
    }
    boundary::to_stage_parameters(program, Api::WebGpu, &|_| false)
}

fn simplify_memory(
    program: &mut Program,
    bindings: &Bindings,
    lacked: &[Scalar],
    environment: &Environment,
    output: &mut Output,
) -> Result<(), Diagnostic> {
    let mut unstored = lacked.to_vec();
    if environment.consumer == Consumer::Browser {
        unstored.extend([Scalar::I64, Scalar::U64, Scalar::F64]);
    }
    output.host_changes.extend(memory::tensors_to_buffers(program)?);
    buffers::unwrap_blocks(program);
    let mut words = buffers::choose_words(program, &unstored, bindings, output);
    let shared = memory::shared_bindings(program);
    words.extend(shared.iter().map(|&(block, _)| block));
    words.iter().for_each(|&id| program[id].lengths.clear());
    memory::to_byte_addresses(program, &|_, id| words.contains(&id))?;
    memory::merge_shared_bindings(program, &shared);
    memory::to_words(program, &[])?;
    guards::guard_buffers(program, Target::Wgsl, environment.safety);
    Ok(())
}

fn simplify_values(
    program: &mut Program,
    lacked: &[Scalar],
    consumer: Consumer,
) -> Result<(), Diagnostic> {
    values::simplify_types(program);
    values::split_aggregates(program, &keeps_bitcast);
    values::simplify_shapes(program, &keeps_shape);
    values::widen(program, lacked)?;
    match consumer {
        Consumer::Browser => results::split_by_results(program),
        Consumer::Naga => for_naga::declare_results(program),
    }
    values::polyfill(program, &|program, expr| lacks_operation(program, expr, consumer));
    // Some formulas ask for the lane.
    if any_expr(program, &|expr| matches!(expr.kind, ExprKind::Op(Op::Input(_), _))) {
        boundary::to_stage_parameters(program, Api::WebGpu, &|_| false)?;
    }
    flow::copy_arguments(program, Outputs::Pointed, &|program, _, place| {
        variables::has_address(program, place, consumer == Consumer::Browser)
    });
    values::whole_texels(program, false);
    if consumer == Consumer::Naga {
        for_naga::split_doubles(program);
        for_naga::count_lanes(program);
    }
    Ok(())
}

fn needs_statement(_: &Program, expr: &Expr, position: Position) -> bool {
    match expr.kind {
        ExprKind::Conditional(..) => true,
        ExprKind::Assign { .. } => position != Position::Statement && expr.ty != TypeId::VOID,
        _ => false,
    }
}
