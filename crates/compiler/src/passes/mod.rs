//! Rewrites that get a module ready for one of naga's text writers.

pub mod buffer_arrays;
pub mod clamp_indices;
pub mod continuing;
pub mod deep_expressions;
pub mod fall_through;
pub mod flatten;
pub mod guard_buffers;
pub mod layout;
pub mod long_chains;
pub mod matrix_columns;
pub mod place;
pub mod polyfills;
pub mod reshaping_bitcasts;
pub mod result_structs;
pub mod run_time_constants;
pub mod stand_ins;
pub mod storage_loops;
pub mod uniform_words;
pub mod zero_loops;

use naga::{Block, Function, Handle, Statement, Type};
use shaderlens_ir::passes::Rewrite;

/// Changes nothing, but puts expressions that were appended out of order back in order.
struct Renumber;

impl Rewrite for Renumber {}

/// Turns the initializers of variables of the chosen types into stores, which a rewrite can see.
/// The function must be rewritten afterwards.
fn initialize_by_stores(function: &mut Function, chosen: &dyn Fn(Handle<Type>) -> bool) {
    let mut stores = Block::new();
    for (variable, local, span) in function.local_variables.iter_mut_span() {
        if let Some(value) = local.init.take_if(|_| chosen(local.ty)) {
            let pointer =
                function.expressions.append(naga::Expression::LocalVariable(variable), *span);
            stores.push(Statement::Store { pointer, value }, *span);
        }
    }
    function.body.splice(0..0, stores);
}
