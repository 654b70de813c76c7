//! The passes that leave a tree with nothing but what HLSL can say.
//!
//! An HLSL source keeps its own resources and stage variables, so it skips the passes that make them.

mod atomics;
mod bitcasts;
mod buffers;
mod constants;
mod counters;
mod dispatch;
mod effects;
mod enums;
mod initialisers;
mod intrinsics;
mod lacks;
mod loops;
mod math;
mod members;
mod padding;
mod registers;
mod relax;
mod resources;
mod semantics;
mod stage_inputs;
mod stage_outputs;
mod system_values;
mod textures;
mod waves;

pub use relax::relax;

use crate::model::Asked;
use shaderlens_interface::Api;
use shaderlens_model::options::{Safety, Target, WriteOptions};
use shaderlens_model::output::OutputBinding;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_raise::flow::{self, Grammar, Outputs, Pointers};
use shaderlens_raise::{Reach, boundary, guards, memory, select, values};
use shaderlens_tree::Program;

pub struct Raised {
    pub program: Program,
    /// What is printed.
    pub reach: Reach,
    pub bindings: Vec<OutputBinding>,
    pub remarks: Remarks,
}

#[derive(Default)]
pub struct Remarks {
    pub host_changes: Vec<String>,
    pub notes: Vec<Diagnostic>,
}

impl Remarks {
    pub fn change(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.host_changes.contains(&sentence) {
            self.host_changes.push(sentence);
        }
    }
}

pub fn raise(source: &Program, options: &WriteOptions, asked: Asked) -> Result<Raised, Diagnostic> {
    let mut selected = select(source, options.entry.as_deref())?;
    let (program, mut remarks) = (&mut selected, Remarks::default());
    let is_hlsl = source.language == Language::Hlsl;

    constants::settle_overrides(program, &options.constants, &mut remarks)?;
    counters::name_methods(program);
    flow::expand_definitions(program, &|program, expr| {
        lacks::keeps_definition(program, expr, asked)
    });
    flow::remove_aliases(program);
    flow::remove_references(program, Pointers::None)?;
    dispatch::clamp_indices(program);
    loops::keep_possible_unrolling(program);
    let bound_loops = options.safety.bound_loops || loops::has_endless(program);
    let safety = Safety { bound_loops, ..options.safety };
    remarks.host_changes.extend(guards::guard(program, Target::Hlsl, safety));

    guards::wrap_signed_arithmetic(program);

    let reads_w = system_values::reads_position_w(program);

    let mut bindings = None;
    if !is_hlsl {
        let bound = bindings.insert(boundary::bind_resources(program, Api::Direct3D, &[])?);
        resources::resolve(program)?;
        boundary::split_samplers(program, bound);
        boundary::to_stage_parameters(program, Api::Direct3D, &system_values::is_global)?;
        remarks.host_changes.extend(memory::tensors_to_buffers(program)?);
        buffers::declare(program, &mut remarks)?;
        resources::adapt_textures(program, &mut remarks);
    } else if asked.is_for_fxc() {
        memory::to_byte_addresses(program, &|_, _| false)?;
    }
    if !is_hlsl || asked.is_for_fxc() {
        memory::to_words(program, lacks::byte_address_scalars(asked))?;
        values::remove_empty_types(program);
    }
    if asked.is_for_fxc() {
        values::simplify_types(program);
    }
    system_values::fix_workgroup_size(program)?;
    values::split_aggregates(program, &lacks::keeps_aggregate);
    math::name_dot_products(program);
    values::widen(program, &lacks::SCALARS)?;
    values::polyfill(program, &|program, expr| lacks::operation(program, expr, asked));
    // What follows gives no initialiser a statement.
    flow::run_initialisers(program, &|program, init| initialisers::is_plain(program, init));

    enums::compute_as_numbers(program);
    textures::call_methods(program)?;
    waves::call_intrinsics(program);
    bitcasts::call_intrinsics(program);
    math::call_intrinsics(program);
    atomics::simplify(program)?;
    flow::remove_aliases(program);
    flow::copy_arguments(program, Outputs::Pointed, &|_, _, place| lacks::takes_output(place));
    if !is_hlsl {
        values::whole_texels(program, true);
    }
    initialisers::declare_aggregates(program);
    flow::remove_labels(program);
    if asked.is_for_fxc() {
        flow::remove_fall_through(program);
    }
    flow::add_returns(program);
    flow::hoist(program, Grammar::C, &|program, expr, position| {
        lacks::needs_statement(program, expr, position, asked)
    });

    // From here on, no order of evaluation is left to keep.
    effects::drop_idle_statements(program);
    if !is_hlsl {
        initialisers::zero_unset_locals(program);
    }
    if let Some(bindings) = &mut bindings {
        let offered = stage_outputs::arrange(program, source, &mut remarks)?;
        stage_inputs::arrange(program, &offered, reads_w, asked, &mut remarks)?;
        system_values::read_constant_buffers(program, bindings, &mut remarks);
    }
    system_values::ask_the_wave(program);
    atomics::call_intrinsics(program);
    counters::call_methods(program);
    effects::call_intrinsics(program, asked, &mut remarks);
    enums::name_zeros(program);
    constants::check_spellings(program);
    loops::confine_variables(program);

    let mut reach = Reach::of(program);
    let bindings = registers::assign(program, source, bindings, &reach, &mut remarks)?;
    constants::keep_declared(program, &mut reach, options.entry.is_none());
    Ok(Raised { program: selected, reach, bindings, remarks })
}
