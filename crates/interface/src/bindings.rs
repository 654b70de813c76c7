//! The resources of a program, each with a global of its own.

use shaderlens_model::output::OutputBinding;
use shaderlens_tree::GlobalId;

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Used or not, in the order of their declarations.
    pub resources: Vec<Bound>,
    /// What a host must do otherwise than it would for the source, a sentence each.
    pub host_changes: Vec<String>,
}

/// A resource, or an array of them.
#[derive(Clone, Debug)]
pub struct Bound {
    pub global: GlobalId,
    /// As reflection shows it, such as `material.albedo` or `$Globals`.
    pub name: String,
    pub type_name: String,
    /// Where the source binds it, in the source's terms.
    pub source_slot: String,
    pub role: Role,
    /// The declared global that it was found in, or its own.
    pub origin: GlobalId,
    /// The `ParameterBlock` that it is, or is inside.
    pub block: Option<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Own,
    /// The other half of this combined texture.
    Sampler(GlobalId),
    /// The counter of this structured buffer.
    Counter(GlobalId),
}

impl Bindings {
    /// The binding table. `slot` says where the output has a resource, if it has it at all.
    pub fn rows(&self, slot: &dyn Fn(&Bound) -> Option<String>) -> Vec<OutputBinding> {
        let row = |bound: &Bound| {
            Some(OutputBinding {
                output_slot: slot(bound)?,
                name: bound.name.clone(),
                type_name: bound.type_name.clone(),
                source_slot: bound.source_slot.clone(),
            })
        };
        self.resources.iter().filter_map(row).collect()
    }
}
