//! Turns what naga wrote into a module that Vulkan accepts and people can read.

mod capabilities;
mod division;
mod instructions;
mod interface;
mod layout;
mod tidy;

use crate::module::Module;
use shaderlens_model::Diagnostic;

pub fn repair(module: &mut Module, one_entry_point: bool) -> Result<(), Diagnostic> {
    instructions::match_constants_to_their_vectors(module);
    tidy::merge_equal_globals(module);
    // Equal defaults do not make two of these the same, so they come after merging.
    crate::overrides::declare_constants(module);
    instructions::give_barriers_memory_to_order(module);
    instructions::compare_and_convert_as_sources_do(module);
    instructions::elect_natively(module);
    instructions::query_images_without_levels(module);
    instructions::give_frexp_32_bit_exponents(module);
    division::divide_directly_by_constants(module);
    interface::make_sample_masks_arrays(module);
    interface::pass_handles_by_pointer(module);
    interface::decorate_resource_arrays(module);
    // Layouts and capabilities follow from what is used, so what is not goes first.
    tidy::remove_unused(module, one_entry_point);
    layout::separate_layouts(module)?;
    capabilities::declare(module)?;
    tidy::join_blocks(module);
    tidy::renumber(module);
    Ok(())
}
