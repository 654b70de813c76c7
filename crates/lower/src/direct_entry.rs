//! Signatures that naga can take as they are, which WGSL's are. The structs keep their names, and
//! the entry point needs no wrapper.

use crate::{Lowerer, Value};
use naga::{Binding, BuiltIn, Interpolation, Sampling};
use shaderlens_tree::{EntryPoint, Io, TypeId};

impl Lowerer<'_> {
    pub(crate) fn direct_body(&mut self, entry: &EntryPoint) {
        let source = &self.tree[entry.function];
        self.begin_function(entry.function);
        for parameter in &source.parameters {
            let local = &source[parameter.local];
            let (ty, binding) = (self.value_type(local.ty), self.binding(&parameter.io, local.ty));
            let handle = self.at(local.span, |this| this.argument(&local.name, ty, binding));
            self.define(
                parameter.local,
                Value { handle, ty: local.ty, held: Default::default() },
                true,
            );
        }
        if source.result != TypeId::VOID {
            let (ty, binding) =
                (self.value_type(source.result), self.binding(&source.result_io, source.result));
            self.frame.function.result = Some(naga::FunctionResult { ty, binding });
        }
        self.function_body(entry.function);
    }

    pub(crate) fn binding(&self, io: &Io, ty: TypeId) -> Option<Binding> {
        match io.builtin {
            Some(_) if io.linear => return None,
            Some(BuiltIn::Position { .. }) => {
                return Some(Binding::BuiltIn(BuiltIn::Position { invariant: io.invariant }));
            }
            Some(builtin) => return Some(Binding::BuiltIn(builtin)),
            None => {}
        }
        let (interpolation, sampling) = match io.interpolation {
            None if self.scalar(ty).is_float() => {
                (Some(Interpolation::Perspective), Some(Sampling::Center))
            }
            given => (given, io.sampling),
        };
        let (location, blend_src) = (io.location?, io.blend_source);
        Some(Binding::Location {
            location,
            interpolation,
            sampling,
            blend_src,
            per_primitive: false,
        })
    }
}
