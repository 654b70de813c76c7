//! Where each language puts data in a buffer.

use crate::Api;
use rustc_hash::FxHashMap;
use shaderlens_model::packing::{Packing, REGISTER};
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_tree::{
    BufferKind, BufferType, Constants, Evaluator, GlobalId, Layout, Length, Major, Program,
    Storage, StructId, Type, TypeId, Types,
};
use std::rc::Rc;

/// The largest type, in a language whose types may have to be padded or widened.
pub const MAX_TYPE_BYTES: u32 = 1 << 30;

/// A buffer's type with the rules that the language's own compiler applies for `api`. The tree has
/// those of runs and reflection. `stated` is the order that the source gives a buffer of matrices.
pub fn buffer_for(
    api: Api,
    language: Language,
    buffer: BufferType,
    stated: Option<Major>,
) -> BufferType {
    use BufferKind::{Block, Constant, ParameterBlock, PushConstant};
    let layout = match (api, language, buffer.kind) {
        (Api::Direct3D, Language::Hlsl | Language::Slang, kind) => match kind {
            Constant | ParameterBlock | PushConstant | Block => Layout::Registers,
            _ => Layout::Scalar,
        },
        (Api::Vulkan, Language::Hlsl, PushConstant) => Layout::Scalar,
        _ => buffer.layout,
    };
    let is_slangc = language == Language::Slang && matches!(api, Api::Direct3D | Api::Vulkan);
    BufferType {
        layout,
        major: if is_slangc { stated.unwrap_or(Major::Inner) } else { buffer.major },
        ..buffer
    }
}

/// A type with its offsets and strides, in bytes.
#[derive(Debug)]
pub struct Laid {
    pub ty: Type,
    /// An array sized at run time counts as empty, and so does a resource.
    pub size: u32,
    pub align: u32,
    /// The size of its largest scalar.
    pub scalar_align: u32,
    pub parts: Parts,
    pub is_unsized: bool,
}

#[derive(Debug)]
pub enum Parts {
    None,
    /// Of a vector, matrix or array. Where matrices are stored the other way round, the components
    /// of an `m[i]` are further apart than the `m[i]` are.
    Elements {
        element: Rc<Laid>,
        stride: u32,
    },
    Members(Vec<(u32, Rc<Laid>)>),
}

impl Laid {
    /// How far each step of an index moves, or where this member is, and the part there.
    pub fn part(self: &Rc<Self>, member: u32) -> (u32, Rc<Self>) {
        match &self.parts {
            Parts::Elements { element, stride } => (*stride, element.clone()),
            Parts::Members(members) if (member as usize) < members.len() => {
                members[member as usize].clone()
            }
            _ => (0, self.clone()),
        }
    }

    pub fn stride(&self) -> u32 {
        if let Parts::Elements { stride, .. } = self.parts { stride } else { 0 }
    }

    /// From one contiguous vector to the next, in a matrix or in arrays of matrices.
    pub fn matrix_stride(&self) -> Option<u32> {
        match (self.ty, &self.parts) {
            (Type::Matrix { .. }, Parts::Elements { element, stride }) => {
                Some(element.stride().max(*stride))
            }
            (_, Parts::Elements { element, .. }) => element.matrix_stride(),
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0 && !self.is_unsized
    }

    /// Whether it keeps the rules that WGSL first had for uniform buffers, which naga still has.
    pub fn suits_uniform(&self) -> bool {
        let is_array = |laid: &Self| matches!(laid.ty, Type::Array(..));
        match &self.parts {
            Parts::Elements { element, stride } if is_array(self) => {
                stride % REGISTER == 0 && element.suits_uniform()
            }
            Parts::Members(members) => {
                members.iter().enumerate().all(|(index, (offset, member))| {
                    let next = members.get(index + 1);
                    let room = next.map_or(u32::MAX, |(next, _)| next.saturating_sub(*offset));
                    let is_placed = match member.parts {
                        Parts::Members(_) => {
                            offset % REGISTER == 0 && room >= member.size.next_multiple_of(REGISTER)
                        }
                        _ => offset % REGISTER == 0 || !is_array(member),
                    };
                    is_placed && member.suits_uniform()
                })
            }
            _ => true,
        }
    }

    /// Whether another layout of the same type puts every scalar in the same place.
    pub fn same_bytes(&self, other: &Self) -> bool {
        match (&self.parts, &other.parts) {
            _ if std::ptr::eq(self, other) => true,
            (Parts::Elements { element, stride }, Parts::Elements { element: their, .. }) => {
                let is_single = matches!(
                    self.ty,
                    Type::Vector(_, 1)
                        | Type::Matrix { outer: 1, .. }
                        | Type::Array(_, Length::Fixed(1))
                );
                (is_single || *stride == other.stride()) && element.same_bytes(their)
            }
            (Parts::Members(ours), Parts::Members(theirs)) => (ours.iter().zip(theirs))
                .all(|(a, b)| a.1.is_empty() || a.0 == b.0 && a.1.same_bytes(&b.1)),
            _ => true,
        }
    }

    fn leaf(ty: Type, size: u32, align: u32, scalar_align: u32) -> Self {
        Self { ty, size, align, scalar_align, parts: Parts::None, is_unsized: false }
    }

    fn scalar(ty: Type, scalar: Scalar) -> Self {
        Self::leaf(ty, scalar.size(), scalar.size(), scalar.size())
    }

    fn vector(scalar: Scalar, length: u8, packing: Packing) -> Self {
        let stride = scalar.size();
        let align = packing.vector_align(scalar, length.into());
        let element = Self::scalar(Type::Scalar(scalar), scalar).into();
        let whole = Self::leaf(Type::Vector(scalar, length), 0, align, stride);
        Self {
            size: stride * u32::from(length),
            parts: Parts::Elements { element, stride },
            ..whole
        }
    }
}

/// The layouts of one program's types, each worked out once. An array that an override sizes has
/// the length of its default.
pub struct Layouts {
    known: FxHashMap<(TypeId, Layout, Major), Rc<Laid>>,
    default_lengths: FxHashMap<GlobalId, u32>,
    language: Language,
    /// Of the member that is being laid out.
    span: Option<Span>,
    /// What could not be laid out. One that is inside no member has no span.
    pub errors: Vec<Diagnostic>,
    /// The overrides whose defaults were taken.
    pub overrides: Vec<GlobalId>,
}

impl Layouts {
    pub fn new(program: &Program) -> Self {
        let (mut default_lengths, mut constants) = (FxHashMap::default(), None);
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            if matches!(global.storage, Storage::Override { .. }) {
                let constants = constants.get_or_insert_with(|| Constants::of(program));
                if let Some((length, _)) = Evaluator::new(program, constants).default_length(id) {
                    default_lengths.insert(id, length);
                }
            }
        }
        Self {
            known: FxHashMap::default(),
            default_lengths,
            language: program.language,
            span: None,
            errors: Vec::new(),
            overrides: Vec::new(),
        }
    }

    pub fn of_buffer(&mut self, types: &Types, buffer: BufferType) -> Rc<Laid> {
        self.of(types, buffer.contents, buffer.layout, buffer.major)
    }

    pub fn of(&mut self, types: &Types, ty: TypeId, layout: Layout, major: Major) -> Rc<Laid> {
        if let Some(laid) = self.known.get(&(ty, layout, major)) {
            return laid.clone();
        }
        let (whole, packing) = (types[ty], packing(layout));
        let laid = Rc::new(match whole {
            Type::Scalar(scalar) | Type::Enum(_, scalar) | Type::Atomic(scalar) => {
                Laid::scalar(whole, scalar)
            }
            Type::Vector(scalar, length) => Laid::vector(scalar, length, packing),
            Type::Matrix { scalar, outer, inner } => {
                let (count, length) =
                    if major == Major::Outer { (outer, inner) } else { (inner, outer) };
                let vector = Rc::new(Laid::vector(scalar, length, packing));
                let mut laid = self.array(whole, vector.clone(), Some(count.into()), packing);
                laid.align = packing.matrix_align(vector.align, count.into());
                if major == Major::Inner {
                    let (size, element) = (scalar.size(), vector.part(0).1);
                    let parts = Parts::Elements { element, stride: laid.stride() };
                    let row = Laid::leaf(Type::Vector(scalar, inner), laid.size, size, size);
                    let element = Rc::new(Laid { parts, ..row });
                    laid.parts = Parts::Elements { element, stride: size };
                }
                laid
            }
            Type::Array(element, length) => {
                let (element, length) =
                    (self.of(types, element, layout, major), self.length(length));
                self.array(whole, element, length, packing)
            }
            Type::Struct(id) => self.structure(types, ty, id, layout, major),
            _ => Laid::leaf(whole, 0, 1, 1),
        });
        self.known.insert((ty, layout, major), laid.clone());
        laid
    }

    /// `None` for an array sized at run time.
    pub fn length(&mut self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(length) => Some(length),
            Length::Runtime => None,
            Length::Override(id) => {
                self.overrides.push(id);
                self.default_lengths.get(&id).copied().or_else(|| {
                    self.error("the length of this array cannot be worked out from its defaults");
                    Some(1)
                })
            }
        }
    }

    /// The first error since the last call, at `span` if it is inside no member.
    pub fn check(&mut self, span: Span) -> Result<(), Diagnostic> {
        match self.errors.drain(..).next() {
            Some(error) => Err(Diagnostic { span: error.span.or(Some(span)), ..error }),
            None => Ok(()),
        }
    }

    /// Every type that has been laid out, in no order.
    pub fn types(&self) -> impl Iterator<Item = TypeId> {
        self.known.keys().map(|(ty, ..)| *ty)
    }

    /// Reports a size that is over the limit, and gives a small one in its place.
    pub fn checked_size(&mut self, size: u64) -> u32 {
        // Nothing is padded or widened in WGSL, so it can have all that naga allows.
        let (limit, gibibytes) = match self.language {
            Language::Wgsl => (i32::MAX as u32, 2),
            _ => (MAX_TYPE_BYTES, 1),
        };
        if size > limit.into() {
            self.error(format!("this type is larger than the limit of {gibibytes} GiB"));
            return 16;
        }
        size as u32
    }

    fn error(&mut self, message: impl Into<String>) {
        self.errors.push(Diagnostic::error(message, self.span));
    }

    fn array(
        &mut self,
        ty: Type,
        element: Rc<Laid>,
        length: Option<u32>,
        packing: Packing,
    ) -> Laid {
        if element.is_unsized {
            self.error("an array cannot hold arrays without a length");
        }
        let align = if element.is_empty() { 1 } else { packing.aggregate_align(element.align) };
        let stride = element.size.next_multiple_of(align);
        let size = self.checked_size(packing.array_size(element.size, stride, length.unwrap_or(0)));
        let is_unsized = length.is_none() && stride > 0;
        let scalar_align = element.scalar_align;
        Laid {
            ty,
            size,
            align,
            scalar_align,
            parts: Parts::Elements { element, stride },
            is_unsized,
        }
    }

    fn structure(
        &mut self,
        types: &Types,
        ty: TypeId,
        id: StructId,
        layout: Layout,
        major: Major,
    ) -> Laid {
        if types.is_tagged(ty) {
            let name = &types[id].name;
            self.error(format!("a buffer cannot hold `{name}`, since an interface has no layout"));
        }
        let (members, packing) = (&types[id].members, packing(layout));
        let (mut next, mut size, mut align, mut is_unsized) = (0u32, 0, 1, false);
        let (mut placed, mut scalar_align) = (Vec::new(), 1);
        for member in members {
            let major = member.major.unwrap_or(major);
            let outer = self.span;
            self.span = Some(member.span).filter(|span| span.end > span.start).or(outer);
            let laid = self.of(types, member.ty, layout, major);
            self.span = outer;
            if is_unsized && !laid.is_empty() {
                let message = "nothing can follow an array without a length in a buffer";
                self.errors.push(Diagnostic::error(message, member.span));
            }
            let wanted = laid.align.max(member.align.unwrap_or(1).min(MAX_TYPE_BYTES));
            let start = self.checked_size(member.offset.unwrap_or(next).into());
            let is_stated = member.offset.is_some() && member.align.is_none();
            let offset = if is_stated { start } else { packing.place(start, laid.size, wanted) };
            let least = laid.scalar_align;
            scalar_align = scalar_align.max(least);
            if offset % least != 0 {
                let message =
                    format!("the offset of '{}' must be a multiple of {least}", member.name);
                self.errors.push(Diagnostic::error(message, member.span));
            }
            next =
                self.checked_size(u64::from(offset) + u64::from(member.size.unwrap_or(laid.size)));
            (size, align) = (size.max(next), align.max(wanted));
            is_unsized |= laid.is_unsized;
            placed.push((offset, laid));
            if layout == Layout::Registers {
                // After `packoffset`, other members go past everything placed so far.
                next = size;
            }
        }
        let mut order: Vec<_> = (0..placed.len()).filter(|&i| !placed[i].1.is_empty()).collect();
        order.sort_by_cached_key(|&index| placed[index].0);
        for pair in order.windows(2) {
            let (first, second) = (&placed[pair[0]], &placed[pair[1]]);
            if first.0 + first.1.size > second.0 {
                let (first, second) = (&members[pair[0]], &members[pair[1]]);
                let message = format!("'{}' overlaps '{}'", second.name, first.name);
                self.errors.push(Diagnostic::error(message, second.span));
            }
        }
        let align = if order.is_empty() { 1 } else { packing.aggregate_align(align) };
        if !is_unsized {
            size = packing.struct_size(size, align);
        }
        Laid { ty: types[ty], size, align, scalar_align, parts: Parts::Members(placed), is_unsized }
    }
}

fn packing(layout: Layout) -> Packing {
    match layout {
        Layout::Std140 => Packing::Std140,
        Layout::Std430 | Layout::Wgsl => Packing::Std430,
        Layout::Unpadded => Packing::Scalar,
        Layout::Scalar => Packing::Structured,
        Layout::Registers => Packing::Registers,
    }
}
