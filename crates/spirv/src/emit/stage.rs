//! The inputs and outputs of stages.

use super::Emitter;
use super::place::{Place, Root};
use super::types::Form;
use crate::grammar::{class, word};
use naga::{BuiltIn, Interpolation, Sampling};
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_tree::{Global, Io, Type, TypeId};

/// Its number, and the capability that it needs.
fn built_in(built_in: BuiltIn, class: u32) -> Option<(u32, u32)> {
    macro_rules! table {
        ($($pattern:pat $(if $guard:expr)? => $name:ident $capability:ident,)*) => {
            match built_in {
                $($pattern $(if $guard)? => (word!(BUILT_IN, $name), word!(CAPABILITY, $capability)),)*
                _ => return None,
            }
        };
    }
    Some(table!(
        BuiltIn::Position { .. } if class == class::INPUT => FragCoord Shader,
        BuiltIn::Position { .. } => Position Shader,
        BuiltIn::PrimitiveIndex => PrimitiveId Geometry,
        BuiltIn::ViewIndex => ViewIndex MultiView,
        BuiltIn::BaseInstance => BaseInstance DrawParameters,
        BuiltIn::BaseVertex => BaseVertex DrawParameters,
        BuiltIn::DrawIndex => DrawIndex DrawParameters,
        BuiltIn::ClipDistances => ClipDistance ClipDistance,
        BuiltIn::CullDistance => CullDistance CullDistance,
        BuiltIn::InstanceIndex => InstanceIndex Shader,
        BuiltIn::VertexIndex => VertexIndex Shader,
        BuiltIn::PointSize => PointSize Shader,
        BuiltIn::PointCoord => PointCoord Shader,
        BuiltIn::FragDepth => FragDepth Shader,
        BuiltIn::FrontFacing => FrontFacing Shader,
        BuiltIn::Barycentric { perspective: true } => BaryCoordKHR FragmentBarycentricKHR,
        BuiltIn::Barycentric { perspective: false } => BaryCoordNoPerspKHR FragmentBarycentricKHR,
        BuiltIn::SampleIndex => SampleId SampleRateShading,
        BuiltIn::SampleMask => SampleMask Shader,
        BuiltIn::GlobalInvocationId => GlobalInvocationId Shader,
        BuiltIn::LocalInvocationId => LocalInvocationId Shader,
        BuiltIn::LocalInvocationIndex => LocalInvocationIndex Shader,
        BuiltIn::WorkGroupId => WorkgroupId Shader,
        BuiltIn::NumWorkGroups => NumWorkgroups Shader,
        BuiltIn::NumSubgroups => NumSubgroups GroupNonUniform,
        BuiltIn::SubgroupId => SubgroupId GroupNonUniform,
        BuiltIn::SubgroupSize => SubgroupSize GroupNonUniform,
        BuiltIn::SubgroupInvocationId => SubgroupLocalInvocationId GroupNonUniform,
    ))
}

impl Emitter<'_> {
    pub(super) fn stage_variable(&mut self, global: &Global, class: u32) -> Place {
        let (innermost, _) = self.innermost(global.ty);
        let is_block = matches!(self.types[innermost], Type::Struct(_))
            && self.is_from(Language::Glsl)
            && (global.anonymous || global.block_name.is_some());
        let form = if is_block { Form::Varying(class) } else { Form::Plain };
        let ty = self.type_in(global.ty, form);
        let id = self.global_variable(global, class, ty, None);
        let ty = if is_block { TypeId::F32 } else { global.ty };
        self.decorate_io(&[id], &global.io, ty, class);
        if class == class::OUTPUT && global.io.builtin == Some(BuiltIn::FragDepth) {
            self.depths.insert(id, global.io.depth_mode);
        }
        Place { form, ..Place::new(Root::Variable { id, class }, global.ty) }
    }

    pub(super) fn decorate_io(&mut self, target: &[u32], io: &Io, ty: TypeId, class: u32) {
        if let Some(which) = io.builtin {
            let Some((number, capability)) = built_in(which, class) else {
                self.unexpected("this built-in variable");
                return;
            };
            if capability == word!(CAPABILITY, GroupNonUniform) {
                self.use_subgroups();
            }
            self.module.require(capability);
            self.decorate(target, &[word!(DECORATION, BuiltIn), number]);
        } else {
            let numbered = [
                (word!(DECORATION, Location), io.location),
                (word!(DECORATION, Component), io.component),
                (word!(DECORATION, Index), io.blend_source),
            ];
            for (decoration, number) in numbered {
                number.into_iter().for_each(|number| self.decorate(target, &[decoration, number]));
            }
        }
        let is_invariant =
            io.invariant || io.builtin == Some(BuiltIn::Position { invariant: true });
        if is_invariant && class == class::OUTPUT {
            self.decorate(target, &[word!(DECORATION, Invariant)]);
        }
        match (self.stage, class) {
            (Stage::Fragment, class::INPUT) => self.decorate_interpolation(target, io, ty, true),
            (Stage::Vertex, class::OUTPUT) => self.decorate_interpolation(target, io, ty, false),
            _ => {}
        }
    }

    fn decorate_interpolation(&mut self, target: &[u32], io: &Io, ty: TypeId, is_input: bool) {
        let mut interpolation = io.interpolation.filter(|_| io.builtin.is_none());
        if is_input && interpolation != Some(Interpolation::PerVertex) && self.needs_flat(ty) {
            interpolation = Some(Interpolation::Flat);
        }
        match interpolation {
            Some(Interpolation::Flat) => return self.decorate(target, &[word!(DECORATION, Flat)]),
            Some(Interpolation::PerVertex) if is_input => {
                self.module.require(word!(CAPABILITY, FragmentBarycentricKHR));
                return self.decorate(target, &[word!(DECORATION, PerVertexKHR)]);
            }
            Some(Interpolation::Linear) => {
                self.decorate(target, &[word!(DECORATION, NoPerspective)])
            }
            _ => {}
        }
        match io.sampling {
            Some(Sampling::Centroid) => self.decorate(target, &[word!(DECORATION, Centroid)]),
            Some(Sampling::Sample) => {
                self.module.require(word!(CAPABILITY, SampleRateShading));
                self.decorate(target, &[word!(DECORATION, Sample)]);
            }
            _ => {}
        }
    }

    /// Vulkan interpolates neither integers nor doubles.
    fn needs_flat(&self, ty: TypeId) -> bool {
        let (ty, _) = self.innermost(ty);
        self.types.scalar_of(ty).is_some_and(|it| it.is_integer() || it == Scalar::F64)
            || self.types.members(ty).iter().any(|member| self.needs_flat(member.ty))
    }
}
