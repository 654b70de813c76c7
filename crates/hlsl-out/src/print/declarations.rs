//! Structs, globals and the heads of functions, with their attributes, registers and semantics.

use super::Hlsl;
use naga::{BuiltIn, EarlyDepthTest, Interpolation, Sampling};
use shaderlens_model::{Language, Span, Stage};
use shaderlens_print::{Code, format_name, quoted};
use shaderlens_tree::{
    BufferKind, EntryPoint, Enum, FunctionId, Global, GlobalId, Io, Mode, Qualifiers, Storage,
    StructId, Type,
};

/// Those of an entry point's attributes without arguments that DXC takes.
const MODES: [&str; 2] = ["WaveOpsIncludeHelperLanes", "vk::"];

impl<'a> Hlsl<'a> {
    /// Only an HLSL source says what `dxc -spirv` is to make of it.
    fn is_for_vulkan_too(&self) -> bool {
        self.program.language == Language::Hlsl && !self.model.is_for_fxc()
    }

    pub(super) fn structure(&mut self, id: StructId) {
        let (name, span) = (self.printer.names.structure(id), self.program.types[id].span);
        let is_own =
            |it: &&Enum| matches!(self.program.types[it.ty], Type::Enum(own, _) if own == id);
        match self.program.enums.iter().find(is_own) {
            _ if name.is_empty() => {}
            Some(declared) => self.enumeration(declared, span),
            None => self.members(id, &format!("struct {name}"), span, false),
        }
    }

    fn enumeration(&mut self, declared: &Enum, span: Span) {
        let scalar = self.program.types.scalar_of(declared.ty);
        let base = scalar.map_or("int", |it| shaderlens_tree::scalar_name(it, Language::Hlsl));
        let head = format!("enum class {} : {base}", self.type_name(declared.ty));
        let page = &mut self.printer.page;
        page.gap();
        page.lead_in(span);
        page.open(&head, span);
        let mut next = 0;
        for case in &declared.cases {
            let is_implied = case.value == next && case.written.is_none();
            let value = if is_implied { String::new() } else { format!(" = {}", case.value) };
            page.declaration(&format!("{}{value},", case.name), case.span);
            next = case.value.wrapping_add(1);
        }
        page.close(";", Span::default());
        page.gap();
    }

    fn members(&mut self, id: StructId, head: &str, span: Span, is_block: bool) {
        self.printer.page.gap();
        self.printer.page.lead_in(span);
        self.printer.page.open(head, span);
        for (index, member) in (0..).zip(&self.program.types[id].members) {
            let name = self.printer.names.member(id, index).to_owned();
            let precise = member.qualifiers.precise || member.io.invariant;
            let qualifiers = Qualifiers { precise, ..member.qualifiers };
            let declared = self.declarator(member.ty, &name, &member.lengths, qualifiers);
            let mut text = String::new();
            let offset = member.offset.filter(|_| member.offset != member.pack_offset);
            if let Some(offset) = offset.filter(|_| self.is_for_vulkan_too()) {
                text += &format!("[[vk::offset({offset})]] ");
            }
            text += &self.modifiers(&member.io);
            text += &format!(
                "{}{declared}{}",
                self.major(member.ty, member.major),
                semantic(&member.io)
            );
            if let Some(offset) = member.pack_offset.filter(|_| is_block) {
                let component = ["", ".y", ".z", ".w"][offset as usize % 16 / 4];
                text += &format!(" : packoffset(c{}{component})", offset / 16);
            }
            self.printer.page.declaration(&(text + ";"), member.span);
        }
        self.printer.page.close(";", Span::default());
        self.printer.page.gap();
    }

    /// What stands before a stage variable.
    fn modifiers(&self, io: &Io) -> String {
        let mut text = String::new();
        if self.is_for_vulkan_too() {
            for (name, number) in [("location", io.location), ("index", io.blend_source)] {
                text.extend(number.map(|number| format!("[[vk::{name}({number})]] ")));
            }
        }
        let builtin = match io.builtin {
            _ if self.model.is_for_fxc() => None,
            Some(BuiltIn::PointSize) => Some("PointSize"),
            _ if !self.is_for_vulkan_too() => None,
            Some(BuiltIn::BaseVertex) => Some("BaseVertex"),
            Some(BuiltIn::BaseInstance) => Some("BaseInstance"),
            Some(BuiltIn::DrawIndex) => Some("DrawIndex"),
            _ => None,
        };
        text.extend(builtin.map(|name| format!("[[vk::builtin(\"{name}\")]] ")));
        text += match io.interpolation {
            Some(Interpolation::Flat) => return text + "nointerpolation ",
            Some(Interpolation::Linear) => "noperspective ",
            _ => "",
        };
        text + match io.sampling {
            Some(Sampling::Centroid) => "centroid ",
            Some(Sampling::Sample) => "sample ",
            _ => "",
        }
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let (global, name) = (&self.program[id], self.printer.names.global(id).to_owned());
        let is_supplied = |entry: &EntryPoint| {
            self.program[entry.function].parameters.iter().any(|it| it.uniform == Some(id))
        };
        if global.storage == Storage::Uniform && self.program.entry_points.iter().any(is_supplied) {
            return;
        }
        let attributes =
            if self.is_for_vulkan_too() { self.attributes(global) } else { String::new() };
        if let Type::Buffer(buffer) = self.program.types[global.ty]
            && let Type::Struct(block) = self.program.types[buffer.contents]
            && global.anonymous
        {
            let keyword = if buffer.kind == BufferKind::Block { "tbuffer" } else { "cbuffer" };
            let head = format!("{attributes}{keyword} {name}{}", register(global));
            return self.members(block, &head, global.span, true);
        }
        let storage = match global.storage {
            Storage::Constant => "static const ",
            Storage::Private => "static ",
            Storage::Workgroup => "groupshared ",
            Storage::Override { .. } => "const ",
            Storage::Uniform => "",
            Storage::Input | Storage::Output => {
                return drop(self.printer.lacks("this stage variable", global.span));
            }
        };
        let mut qualifiers = global.qualifiers;
        qualifiers.memory.coherent |= global.coherent || global.volatile;
        let ty = match self.program.types[global.ty] {
            Type::Buffer(buffer) if global.loose && self.program.language == Language::Hlsl => {
                buffer.contents
            }
            _ => global.ty,
        };
        let declared = self.declarator(ty, &name, &global.lengths, qualifiers);
        let (major, value) =
            (self.major(global.ty, global.major), self.initialiser(global.init.as_ref()));
        let text = format!("{attributes}{storage}{major}{declared}{}{value};", register(global));
        self.printer.page.declaration(&text, global.span);
    }

    /// Those for Vulkan.
    fn attributes(&self, global: &Global) -> String {
        let mut list = Vec::new();
        if let Storage::Override { id: Some(id), .. } = global.storage {
            list.push(format!("constant_id({id})"));
        }
        if matches!(self.program.types[global.ty], Type::Buffer(it) if it.kind == BufferKind::PushConstant)
        {
            list.push("push_constant".into());
        }
        list.extend(global.combined_sampler.then(|| "combinedImageSampler".into()));
        list.extend(global.binding.binding.map(|binding| match global.binding.group {
            Some(set) => format!("binding({binding}, {set})"),
            None => format!("binding({binding})"),
        }));
        list.extend(global.counter_binding.map(|it| format!("counter_binding({it})")));
        let format = global.format.filter(|_| !global.format_inferred);
        list.extend(format.map(|it| format!("image_format(\"{}\")", format_name(it))));
        list.iter().map(|attribute| format!("[[vk::{attribute}]] ")).collect()
    }

    pub(super) fn function(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let entry = self.program.entry_points.iter().find(|it| it.function == id);
        self.printer.enter(id);
        if function.body.is_none() {
            let message = format!("`{}` is declared but never defined", function.name);
            self.printer.fail(message, function.span);
        }
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            let (local, name) =
                (&function[parameter.local], self.printer.names.local(parameter.local).to_owned());
            let io = entry.map(|_| &parameter.io);
            let supplier =
                parameter.uniform.filter(|_| entry.is_some()).map(|id| &self.program[id]);
            let mode = match parameter.mode {
                _ if supplier.is_some() => "uniform ",
                Mode::In if local.qualifiers.constant => "const ",
                Mode::In => "",
                Mode::Out => "out ",
                Mode::InOut | Mode::Ref => "inout ",
            };
            let precise = local.qualifiers.precise
                || parameter.mode != Mode::In && io.is_some_and(|it| it.invariant);
            let declared = self.declarator(
                local.ty,
                &name,
                &local.lengths,
                Qualifiers { precise, ..local.qualifiers },
            );
            let before = io.map(|io| self.modifiers(io)).unwrap_or_default();
            let after = supplier.map(register).or(io.map(semantic)).unwrap_or_default();
            parameters.push(Code::atom(format!("{before}{mode}{declared}{after}")));
        }
        let io = entry.map(|_| &function.result_io);
        let precise = function.result_qualifiers.precise || io.is_some_and(|it| it.invariant);
        let head = format!(
            "{}{}{} {}{}",
            io.map(|io| self.modifiers(io)).unwrap_or_default(),
            if precise { "precise " } else { "" },
            self.qualified(function.result, function.result_qualifiers),
            Code::call(self.printer.names.function(id), &parameters),
            io.map(semantic).unwrap_or_default(),
        );
        let attributes = entry.map(|entry| self.entry_attributes(entry)).unwrap_or_default();
        shaderlens_print::function(self, id, &attributes, &head);
    }

    fn entry_attributes(&mut self, entry: &'a EntryPoint) -> Vec<String> {
        let mut list = Vec::new();
        list.extend(
            entry.root_signature.as_ref().map(|it| format!("[RootSignature({})]", quoted(it))),
        );
        let is_plain = self.program.entry_points.len() == 1 && entry.name == "main";
        match entry.stage {
            Stage::Compute => {
                let size = |(written, size): (&'a Option<_>, u32)| match written {
                    Some(written) => self.expression(written),
                    None => Code::atom(size.to_string()),
                };
                let sizes: Vec<_> =
                    entry.written_size.iter().zip(entry.workgroup_size).map(size).collect();
                list.push(format!("[{}]", Code::call("numthreads", &sizes)));
            }
            _ if is_plain || self.model.is_for_fxc() => {}
            Stage::Vertex => list.push("[shader(\"vertex\")]".into()),
            Stage::Fragment => list.push("[shader(\"pixel\")]".into()),
        }
        let sizes: Vec<_> = entry.wave_size().iter().map(u32::to_string).collect();
        list.extend((!sizes.is_empty()).then(|| format!("[WaveSize({})]", sizes.join(", "))));
        if entry.early_depth_test == Some(EarlyDepthTest::Force) {
            list.push("[earlydepthstencil]".into());
        }
        for mode in entry.modes.iter().filter(|it| MODES.iter().any(|known| it.starts_with(known)))
        {
            match mode.starts_with("vk::") {
                true => list.extend(self.is_for_vulkan_too().then(|| format!("[[{mode}]]"))),
                false => list.push(format!("[{mode}]")),
            }
        }
        list
    }
}

fn semantic(io: &Io) -> String {
    io.semantic.as_ref().map(|name| format!(" : {name}")).unwrap_or_default()
}

fn register(global: &Global) -> String {
    let register = global.register.unwrap_or_default();
    let slot = register.slot.or(global.offset.map(|offset| ('c', offset / 16)));
    let slot = slot.map(|(class, number)| format!("{class}{number}"));
    let parts: Vec<_> =
        slot.into_iter().chain(register.space.map(|it| format!("space{it}"))).collect();
    if parts.is_empty() { String::new() } else { format!(" : register({})", parts.join(", ")) }
}
