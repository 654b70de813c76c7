//! Blocks, textures, images and loose uniforms.

use super::Glsl;
use super::types::{layout, numbered, when};
use crate::types::{block_struct, innermost};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::Access;
use shaderlens_print::format_name;
use shaderlens_tree::{
    BufferKind, BufferType, Global, GlobalId, Layout, Length, Major, Member, Memory, Storage,
    StructId, Type,
};

fn memory(memory: Memory) -> String {
    [
        when(memory.coherent, "coherent "),
        when(memory.volatile, "volatile "),
        when(memory.restrict, "restrict "),
        when(memory.read_only, "readonly "),
        when(memory.write_only, "writeonly "),
    ]
    .concat()
}

/// Those of a resource itself, which leave out what only its members have.
fn own_memory(global: &Global, access: Access, members: &[Member]) -> String {
    let own = global.qualifiers.memory;
    let in_member = |has: fn(Memory) -> bool| members.iter().any(|it| has(it.qualifiers.memory));
    memory(Memory {
        coherent: own.coherent || global.coherent && !in_member(|it| it.coherent),
        volatile: own.volatile || global.volatile && !in_member(|it| it.volatile),
        read_only: own.read_only || access == Access::Read && !in_member(|it| it.read_only),
        write_only: own.write_only || access == Access::Write,
        ..own
    })
}

fn major_name(major: Major) -> String {
    if major == Major::Inner { "row_major" } else { "column_major" }.into()
}

impl Glsl<'_> {
    pub(super) fn resource(&mut self, id: GlobalId) {
        let (global, types) = (&self.program[id], &self.program.types);
        if matches!(types[global.ty], Type::Array(_, Length::Runtime)) {
            self.need_for_name("nonuniformEXT");
        }
        let mut items = Vec::new();
        if self.flavour == GlslFlavour::Vulkan {
            items.extend(numbered("input_attachment_index", global.input_attachment));
            items.extend(numbered("set", global.binding.group));
        }
        if self.flavour != GlslFlavour::Es {
            items.extend(numbered("binding", global.binding.binding));
            items.extend(numbered("location", global.io.location));
        }
        let ty = types[innermost(types, global.ty)];
        let access = match (ty, block_struct(self.program, id)) {
            (Type::Buffer(buffer), Some(members)) => return self.block(id, buffer, members, items),
            (Type::Buffer(buffer), _) => Some(buffer.access).filter(|it| *it != Access::Read),
            (Type::Texture(texture), _) => texture.storage,
            (Type::Tensor { access, .. }, _) => Some(access),
            _ => None,
        };
        let is_image = access.is_some() && !matches!(ty, Type::Tensor { .. });
        match global.format.filter(|_| is_image) {
            Some(format) => items.push(format_name(format)),
            None if is_image && access != Some(Access::Write) => {
                let is_written_only = global.qualifiers.memory.write_only;
                if !is_written_only {
                    self.need("EXT_shader_image_load_formatted");
                }
            }
            None => {}
        }
        let memory = access.map(|access| own_memory(global, access, &[])).unwrap_or_default();
        self.variable(&format!("{}uniform {memory}", layout(&items)), id);
    }

    fn block(&mut self, id: GlobalId, buffer: BufferType, members: StructId, slot: Vec<String>) {
        let (global, is_storage) = (&self.program[id], buffer.kind == BufferKind::Block);
        let packing = match buffer.layout {
            Layout::Std140 => "std140",
            Layout::Std430 => "std430",
            _ => "scalar",
        };
        if packing == "scalar" || packing == "std430" && buffer.kind == BufferKind::Constant {
            self.need("EXT_scalar_block_layout");
        }
        let mut items = vec![packing.to_owned()];
        items.extend((buffer.major == Major::Inner).then(|| major_name(buffer.major)));
        match buffer.kind {
            BufferKind::PushConstant => items.insert(0, "push_constant".into()),
            _ => items.extend(slot),
        }
        if items[0] == "push_constant" && packing == "std430" {
            items.remove(1);
        }
        let kind = match is_storage {
            true => {
                own_memory(global, buffer.access, &self.program.types[members].members) + "buffer"
            }
            false => "uniform".into(),
        };
        self.interface_block(&(layout(&items) + &kind), id, members, &|_, member| {
            let mut items = Vec::from_iter(numbered("offset", member.offset));
            items.extend(member.major.map(major_name));
            layout(&items) + when(is_storage, &memory(member.qualifiers.memory))
        });
    }

    pub(super) fn interface_block(
        &mut self,
        before: &str,
        id: GlobalId,
        members: StructId,
        qualify: &dyn Fn(&mut Self, &Member) -> String,
    ) {
        let global = &self.program[id];
        let head = format!("{before} {}", self.block_name(id, members));
        let instance =
            format!(" {}{}", self.global_name(id), self.lengths(global.ty, &global.lengths));
        let own = self.program.types[members].span;
        let span = if own.end > own.start { own } else { global.span };
        self.braces(&head, members, when(!global.anonymous, &instance), span, qualify);
    }

    fn block_name(&self, id: GlobalId, members: StructId) -> &str {
        match self.program[id].anonymous {
            true => self.printer.names.global(id),
            false => self.printer.names.structure(members),
        }
    }

    /// What a host asks OpenGL for.
    pub(super) fn host_name(&self, id: GlobalId) -> Option<String> {
        (self.program[id].storage == Storage::Uniform).then(|| {
            match block_struct(self.program, id) {
                Some(members) => self.block_name(id, members).into(),
                None => self.printer.names.global(id).into(),
            }
        })
    }
}
