//! Structs, variables and the signatures of functions.

use super::{Writer, is_predeclared};
use crate::Consumer;
use naga::{
    AddressSpace, BuiltIn, ConservativeDepth, EarlyDepthTest, Interpolation, Sampling,
    StorageAccess,
};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Span, Stage};
use shaderlens_print::{self as print, Code, Syntax};
use shaderlens_tree::{
    BufferKind, EntryPoint, Expr, ExprKind, FunctionId, Global, GlobalId, Io, Parameter, Storage,
    StructId, Type, TypeId,
};

impl<'a> Writer<'a> {
    pub(super) fn structure(&mut self, id: StructId) {
        let definition = &self.program.types[id];
        if is_predeclared(definition) {
            return;
        }
        let head = format!("struct {}", self.printer.names.structure(id));
        let page = &mut self.printer.page;
        page.gap();
        page.lead_in(definition.span);
        page.open(&head, definition.span);
        for (index, member) in (0..).zip(&definition.members) {
            let mut line = self.io(&member.io, member.span);
            line.extend(member.align.map(|align| format!("@align({align}) ")));
            line.extend(member.size.map(|size| format!("@size({size}) ")));
            let ty = self.declared_type(member.ty, &member.lengths);
            line += &format!("{}: {ty},", self.printer.names.member(id, index));
            self.printer.page.declaration(&line, member.span);
        }
        self.printer.page.close("", Span::default());
        self.printer.page.gap();
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let global = &self.program[id];
        let keyword = match global.storage {
            // It is written where it is used.
            Storage::Override { derived: true, .. } => return,
            Storage::Override { id: Some(id), .. } => format!("@id({id}) override"),
            Storage::Override { .. } => "override".into(),
            Storage::Constant => "const".into(),
            Storage::Workgroup => "var<workgroup>".into(),
            Storage::Uniform => self.resource(global),
            _ => "var<private>".into(),
        };
        let name = self.printer.names.global(id).to_owned();
        let value = global.init.as_ref().filter(|_| global.storage != Storage::Uniform);
        let line = self.variable(&keyword, &name, global.ty, &global.lengths, value) + ";";
        self.printer.page.declaration(&line, global.span);
    }

    fn resource(&self, global: &Global) -> String {
        let types = &self.program.types;
        let one = if let Type::Array(one, _) = types[global.ty] { one } else { global.ty };
        let (mut decorations, mut space) = (String::new(), "");
        if let Type::Buffer(buffer) = types[one] {
            space = match buffer.kind {
                BufferKind::PushConstant => return "var<immediate>".into(),
                BufferKind::Constant | BufferKind::ParameterBlock => "<uniform>",
                _ if buffer.access == Access::Read => "<storage, read>",
                _ => "<storage, read_write>",
            };
            if self.consumer == Consumer::Naga && space != "<uniform>" {
                decorations.extend(global.coherent.then_some("@coherent "));
                decorations.extend(global.volatile.then_some("@volatile "));
            }
        }
        let [group, binding] =
            [global.binding.group, global.binding.binding].map(Option::unwrap_or_default);
        format!("@group({group}) @binding({binding}) {decorations}var{space}")
    }

    /// Without the semicolon. The type is left out where the value plainly gives it.
    pub(super) fn variable(
        &mut self,
        keyword: &str,
        name: &str,
        ty: TypeId,
        lengths: &'a [Option<Expr>],
        value: Option<&'a Expr>,
    ) -> String {
        let is_zeroed = |value: &&Expr| keyword.starts_with("var") && value.kind == ExprKind::Zero;
        let value = value.filter(|value| !is_zeroed(value));
        let is_inferred = value.is_some_and(|value| {
            matches!(keyword, "let" | "var")
                || matches!(value.kind, ExprKind::Construct(_))
                || matches!(value.kind, ExprKind::Convert(_) | ExprKind::Zero)
                    && !matches!(self.program.types[ty], Type::Scalar(_))
                || self.is_nameless(ty)
        });
        let mut text = format!("{keyword} {name}");
        if !is_inferred {
            text += &format!(": {}", self.declared_type(ty, lengths));
        }
        text.extend(value.map(|value| format!(" = {}", self.expr(value))));
        text
    }

    pub(super) fn function(&mut self, id: FunctionId) {
        self.enter(id);
        let function = &self.program[id];
        let parameters: Vec<_> = function.parameters.iter().map(|it| self.parameter(it)).collect();
        let name = format!("fn {}", self.printer.names.function(id));
        let mut signature = Code::call(&name, &parameters).to_string();
        if function.result != TypeId::VOID {
            let io = self.io(&function.result_io, function.span);
            signature += &format!(" -> {io}{}", self.ty(function.result));
        }
        let entry = self.program.entry_points.iter().find(|entry| entry.function == id);
        let attributes = Vec::from_iter(entry.map(|entry| self.stage(entry)));
        print::function(self, id, &attributes, &signature);
    }

    fn parameter(&mut self, parameter: &Parameter) -> Code {
        let local = &self.program[self.printer.function][parameter.local];
        let ty = self.declared_type(local.ty, &local.lengths);
        let ty = match parameter.space {
            None => ty,
            Some(AddressSpace::Storage { access }) if access.contains(StorageAccess::STORE) => {
                format!("ptr<storage, {ty}, read_write>")
            }
            Some(AddressSpace::Storage { .. }) => format!("ptr<storage, {ty}>"),
            Some(AddressSpace::Uniform) => format!("ptr<uniform, {ty}>"),
            Some(AddressSpace::Immediate) => format!("ptr<immediate, {ty}>"),
            Some(AddressSpace::WorkGroup) => format!("ptr<workgroup, {ty}>"),
            Some(AddressSpace::Private) => format!("ptr<private, {ty}>"),
            Some(_) => format!("ptr<function, {ty}>"),
        };
        let io = self.io(&parameter.io, local.span);
        Code::atom(format!("{io}{}: {ty}", self.printer.names.local(parameter.local)))
    }

    fn stage(&mut self, entry: &'a EntryPoint) -> String {
        match (entry.stage, entry.early_depth_test) {
            (Stage::Vertex, _) => "@vertex".into(),
            (Stage::Fragment, None) => "@fragment".into(),
            (Stage::Fragment, Some(test)) => {
                let test = match test {
                    EarlyDepthTest::Force => "force",
                    EarlyDepthTest::Allow { conservative } => match conservative {
                        ConservativeDepth::GreaterEqual => "greater_equal",
                        ConservativeDepth::LessEqual => "less_equal",
                        ConservativeDepth::Unchanged => "unchanged",
                    },
                };
                format!("@fragment @early_depth_test({test})")
            }
            (Stage::Compute, _) => {
                format!("@compute {}", Code::call("@workgroup_size", &self.workgroup_size(entry)))
            }
        }
    }

    fn workgroup_size(&mut self, entry: &'a EntryPoint) -> Vec<Code> {
        let mut sides = Vec::new();
        for axis in 0..3 {
            sides.push(match (entry.workgroup_overrides[axis], &entry.written_size[axis]) {
                (Some(id), _) => (self.global_name(id), Some(self.program[id].ty)),
                (_, Some(written)) => (self.expr(written), Some(written.ty)),
                _ => (Code::atom(entry.workgroup_size[axis].to_string()), None),
            });
        }
        while sides.len() > 1 && sides.last() == Some(&(Code::atom("1"), None)) {
            sides.pop();
        }
        // They must be of one type.
        let is_unsigned = sides.iter().any(|(_, ty)| *ty == Some(TypeId::U32));
        let side = |(code, ty)| match is_unsigned && ty == Some(TypeId::I32) {
            true => Code::call("u32", &[code]),
            false => code,
        };
        sides.into_iter().map(side).collect()
    }

    /// Attributes, each with a space after it.
    fn io(&mut self, io: &Io, span: Span) -> String {
        if let Some(builtin) = io.builtin {
            let Some(name) = built_in_value(builtin, io.linear) else {
                return self.printer.lacks("this built-in value", span).to_string();
            };
            let mode = match io.depth_mode {
                Some(ConservativeDepth::LessEqual) => ", less",
                Some(ConservativeDepth::GreaterEqual) => ", greater",
                _ => "",
            };
            let invariant = if io.invariant { "@invariant " } else { "" };
            return format!("@builtin({name}{mode}) {invariant}");
        }
        let Some(location) = io.location else { return String::new() };
        let mut text = format!("@location({location}) ");
        text.extend(io.blend_source.map(|index| format!("@blend_src({index}) ")));
        let sampling = match io.sampling {
            None => "",
            Some(Sampling::Center) => ", center",
            Some(Sampling::Centroid) => ", centroid",
            Some(Sampling::Sample) => ", sample",
            Some(Sampling::First) => ", first",
            Some(Sampling::Either) => ", either",
        };
        let interpolation = match io.interpolation {
            None if sampling.is_empty() => return text,
            Some(Interpolation::Flat) => "flat",
            Some(Interpolation::Linear) => "linear",
            _ => "perspective",
        };
        text + &format!("@interpolate({interpolation}{sampling}) ")
    }
}

fn built_in_value(builtin: BuiltIn, is_linear: bool) -> Option<&'static str> {
    use BuiltIn::*;
    Some(match builtin {
        GlobalInvocationId if is_linear => "global_invocation_index",
        WorkGroupId if is_linear => "workgroup_index",
        Position { .. } => "position",
        VertexIndex => "vertex_index",
        InstanceIndex => "instance_index",
        ClipDistances => "clip_distances",
        FrontFacing => "front_facing",
        FragDepth => "frag_depth",
        PrimitiveIndex => "primitive_index",
        SampleIndex => "sample_index",
        SampleMask => "sample_mask",
        LocalInvocationId => "local_invocation_id",
        LocalInvocationIndex => "local_invocation_index",
        GlobalInvocationId => "global_invocation_id",
        WorkGroupId => "workgroup_id",
        NumWorkGroups => "num_workgroups",
        SubgroupInvocationId => "subgroup_invocation_id",
        SubgroupSize => "subgroup_size",
        SubgroupId => "subgroup_id",
        NumSubgroups => "num_subgroups",
        DrawIndex => "draw_index",
        ViewIndex => "view_index",
        Barycentric { perspective: true } => "barycentric",
        Barycentric { perspective: false } => "barycentric_no_perspective",
        _ => return None,
    })
}
