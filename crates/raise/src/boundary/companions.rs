//! Resources that a target binds apart from the one that the source declares.

use rustc_hash::FxHashMap;
use shaderlens_interface::{Bindings, Bound, Role};
use shaderlens_tree::{BindingRequest, Expr, ExprKind, Global, GlobalId, Program, Storage, TypeId};

/// The companion of each global that has one, with its type.
pub(super) type Companions = FxHashMap<GlobalId, (GlobalId, TypeId)>;

type Wanted<'a> = &'a mut dyn FnMut(&mut Program, GlobalId) -> Option<(TypeId, Role)>;

/// Adds a companion after each resource for which `wanted` gives its type and role.
pub(super) fn add_companions(
    program: &mut Program,
    bindings: &mut Bindings,
    noun: &str,
    wanted: Wanted,
) -> Companions {
    let mut companions = Companions::default();
    for bound in std::mem::take(&mut bindings.resources) {
        let companion = wanted(program, bound.global).map(|(ty, role)| {
            let owner = &mut program[bound.global];
            let binding = owner.counter_binding.take().or(owner.binding.binding);
            let name = format!("{}_{noun}", owner.name);
            let global = Global {
                binding: BindingRequest { binding, ..owner.binding },
                lengths: owner.lengths.clone(),
                ..Global::new(name, ty, Storage::Uniform, owner.span)
            };
            let global = program.add_global(global);
            companions.insert(bound.global, (global, ty));
            let name = format!("{}_{noun}", bound.name);
            let type_name = format!("the {noun} of `{}`", bound.name);
            Bound { global, name, type_name, role, ..bound.clone() }
        });
        bindings.resources.push(bound);
        bindings.resources.extend(companion);
    }
    companions
}

/// The companion of a global or of an element of one, whose index is evaluated again. `ty` is that
/// of one element.
pub(super) fn companion(resource: &Expr, companions: &Companions, ty: TypeId) -> Option<Expr> {
    let ExprKind::Global(id) = resource.root().kind else { return None };
    let &(id, whole) = companions.get(&id)?;
    let whole = Expr::new(ExprKind::Global(id), whole, resource.span);
    Some(match &resource.kind {
        ExprKind::Index(_, index) => whole.index((**index).clone(), ty),
        _ => whole,
    })
}
