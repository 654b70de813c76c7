//! OpenGL's binding points: a list for each kind of resource, which the stages of a program share.

use crate::Bindings;
use crate::resources::innermost;
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Scalar, Stage};
use shaderlens_tree::{
    BindingRequest, BufferKind, BufferType, Global, GlobalId, Length, Program, Type, TypeId, Types,
};

/// The length that an array of resources gets when it has none.
const OPEN_LENGTH: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    UniformBlock,
    StorageBlock,
    TextureUnit,
    ImageUnit,
}

impl Point {
    /// Of a resource or an array of them. A sampler has none of its own.
    pub fn of(types: &Types, ty: TypeId) -> Option<Self> {
        Some(match types[innermost(types, ty)] {
            Type::Buffer(buffer) if is_uniform_block(buffer) => Self::UniformBlock,
            Type::Buffer(buffer) if !is_texel_buffer(types, buffer) => Self::StorageBlock,
            Type::Buffer(buffer) if buffer.access == Access::Read => Self::TextureUnit,
            Type::Texture(texture) if texture.storage.is_none() => Self::TextureUnit,
            Type::Buffer(_) | Type::Texture(_) => Self::ImageUnit,
            Type::Tensor { .. } => Self::StorageBlock,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::UniformBlock => "uniform block",
            Self::StorageBlock => "storage block",
            Self::TextureUnit => "texture unit",
            Self::ImageUnit => "image unit",
        }
    }

    /// How many every driver has.
    fn least(self) -> u32 {
        match self {
            Self::UniformBlock => 72,
            Self::TextureUnit => 80,
            Self::StorageBlock | Self::ImageUnit => 8,
        }
    }
}

pub fn is_uniform_block(buffer: BufferType) -> bool {
    use BufferKind::{Constant, ParameterBlock, PushConstant};
    matches!(buffer.kind, Constant | ParameterBlock | PushConstant)
}

/// Whether it is a typed buffer whose elements some format holds. No image has three channels.
pub fn is_texel_buffer(types: &Types, buffer: BufferType) -> bool {
    let (scalar, length) = match types[innermost(types, buffer.contents)] {
        Type::Scalar(scalar) => (scalar, 1),
        Type::Vector(scalar, length) => (scalar, length),
        _ => return false,
    };
    let is_held = scalar.is_integer() || matches!(scalar, Scalar::F16 | Scalar::F32);
    buffer.kind == BufferKind::Typed
        && is_held
        && scalar.size() <= 4
        && (length != 3 || buffer.access == Access::Read)
}

/// The group and the number that the source gives a resource.
fn request(global: &Global) -> Option<(u32, u32)> {
    let register = global.register.and_then(|it| Some((it.space.unwrap_or(0), it.slot?.1)));
    register.or(global.binding.binding.map(|number| (global.binding.group.unwrap_or(0), number)))
}

/// Gives each resource its number in `Global::binding`, whether it is used or not. It keeps the
/// source's, if that is in the first group and free, and otherwise takes the lowest. Blocks that share
/// a binding in the source share one here.
///
/// `source` is the program before its resources were bound. What a GLSL stage leaves unbound stays so,
/// for the host to bind by name, and so does a texture past the last unit.
pub fn assign(program: &mut Program, source: &Program, bindings: &mut Bindings) {
    let is_glsl = program.language == Language::Glsl;
    let is_linked = is_glsl && program.entry_points.iter().any(|it| it.stage != Stage::Compute);
    let (mut lists, mut waiting) = (<[List; 4]>::default(), Vec::new());
    for bound in &bindings.resources {
        let (id, ty) = (bound.global, program[bound.global].ty);
        let Some(point) = Point::of(&program.types, ty) else { continue };
        let count = match program.types[ty] {
            Type::Array(_, Length::Fixed(length)) => length,
            Type::Array(element, Length::Runtime) => {
                program[id].ty = program.types.array(element, Length::Fixed(OPEN_LENGTH));
                let change = format!(
                    "`{}` has {OPEN_LENGTH} elements, since OpenGL needs a length",
                    bound.name
                );
                bindings.host_changes.push(change);
                OPEN_LENGTH
            }
            Type::Array(..) => OPEN_LENGTH,
            _ => 1,
        };
        let asked = source.globals.get(bound.origin.index()).and_then(request);
        let room = if is_glsl && point != Point::TextureUnit { u32::MAX } else { point.least() };
        let list = &mut lists[point as usize];
        let kept = asked.filter(|&(group, number)| {
            group == 0 && number.saturating_add(count) <= room && list.is_free(number, count)
        });
        let shares = (is_glsl || program.language == Language::Wgsl) && count == 1;
        let sharer = asked.and_then(|asked| list.askers.get(&asked).copied());
        let sharer = sharer.filter(|&(_, origin)| shares && origin != bound.origin);
        if let Some(asked) = asked {
            list.askers.entry(asked).or_insert((id, bound.origin));
        }
        let binding = kept.map(|(_, number)| list.take(number, count));
        program[id].binding = BindingRequest { group: None, binding };
        let is_pushed =
            matches!(program.types[ty], Type::Buffer(it) if it.kind == BufferKind::PushConstant);
        if kept.is_none() && (asked.is_some() || !is_linked || is_pushed) {
            waiting.push((id, point, count, sharer.map(|(first, _)| first)));
        }
    }
    for (id, point, count, sharer) in waiting {
        let list = &mut lists[point as usize];
        let number = list.lowest(count);
        let fits = point != Point::TextureUnit || number.saturating_add(count) <= point.least();
        program[id].binding.binding = match sharer {
            Some(first) => program[first].binding.binding,
            None => fits.then(|| list.take(number, count)),
        };
    }
}

/// The points of one kind.
#[derive(Default)]
struct List {
    /// Starts and ends, in order.
    taken: Vec<(u32, u32)>,
    /// The first resource to ask for each group and number, and the global that it was found in.
    askers: FxHashMap<(u32, u32), (GlobalId, GlobalId)>,
}

impl List {
    fn is_free(&self, first: u32, count: u32) -> bool {
        let next = self.taken.get(self.taken.partition_point(|run| run.1 <= first));
        next.is_none_or(|run| run.0 >= first.saturating_add(count))
    }

    fn lowest(&self, count: u32) -> u32 {
        let mut first = 0u32;
        for &(start, end) in &self.taken {
            if start >= first.saturating_add(count) {
                break;
            }
            first = end;
        }
        first
    }

    fn take(&mut self, first: u32, count: u32) -> u32 {
        let at = self.taken.partition_point(|run| run.0 < first);
        self.taken.insert(at, (first, first.saturating_add(count)));
        first
    }
}
