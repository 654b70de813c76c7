//! WGSL's types. The tree has no abstract numbers and no pointers, so each type here also knows the
//! one that stands for it there.

mod element;
mod space;

pub use element::Element;
pub use space::Space;

use crate::report::shortened;
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Language, Scalar, Span};
use shaderlens_tree::{self as tree, Length, Program, TextureType, TypeId};
use std::ops::Index;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);

impl Ty {
    /// Of something already reported.
    pub const ERROR: Self = Self(0);
    pub const VOID: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const I32: Self = Self(3);
    pub const U32: Self = Self(4);
    pub const F32: Self = Self(5);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Error,
    Void,
    Scalar(Element),
    Vector(Element, u8),
    /// Columns, then rows.
    Matrix(Element, u8, u8),
    Atomic(Ty),
    Array(Ty, Length),
    Struct(tree::StructId),
    /// The struct that a built-in function gives for operands of this type.
    Result(ResultOf, Ty),
    Pointer(Space, Ty, Access),
    Sampler {
        comparison: bool,
    },
    Texture(TextureType),
    /// Untyped memory, with its length in bytes.
    Buffer(Length),
    BindingArray(Ty, Length),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResultOf {
    Modf,
    Frexp,
    CompareExchange,
}

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub struct Holds {
    pub bool: bool,
    pub atomic: bool,
    pub array: bool,
    /// An array or a buffer that is sized at run time.
    pub runtime_length: bool,
    pub override_length: bool,
    /// Levels of types inside types.
    pub depth: u32,
    /// Members of structs, counting each array's element once.
    pub members: u64,
    pub scalars: u64,
    pub longest_array: u32,
}

impl Holds {
    /// With one more part.
    pub fn with(self, part: Self) -> Self {
        Self {
            bool: self.bool || part.bool,
            atomic: self.atomic || part.atomic,
            array: self.array || part.array,
            runtime_length: self.runtime_length || part.runtime_length,
            override_length: self.override_length || part.override_length,
            depth: self.depth.max(part.depth + 1),
            members: self.members.saturating_add(part.members).saturating_add(1),
            scalars: self.scalars.saturating_add(part.scalars),
            longest_array: self.longest_array.max(part.longest_array),
        }
    }
}

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    /// For a pointer, that of what it points to.
    pub tree: TypeId,
    /// What is sized at run time counts as one element.
    pub size: u64,
    pub align: u64,
    pub holds: Holds,
    /// The scalar at the bottom of a vector, matrix, array or result.
    pub element: Option<Element>,
    /// Their names are in the tree.
    pub members: Rc<[Member]>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Ty,
    pub offset: u64,
}

impl Type {
    /// What can be in a struct or an array.
    pub fn is_plain(&self) -> bool {
        use Kind::*;
        !matches!(self.kind, Void | Pointer(..) | Buffer(_)) && !self.is_handle()
    }

    pub fn is_handle(&self) -> bool {
        matches!(self.kind, Kind::Sampler { .. } | Kind::Texture(_) | Kind::BindingArray(..))
    }

    /// Whether it can be made, copied and returned.
    pub fn is_constructible(&self) -> bool {
        let Holds { atomic, runtime_length, override_length, .. } = self.holds;
        self.is_plain() && !(atomic || runtime_length || override_length)
    }

    pub fn is_abstract(&self) -> bool {
        self.element.is_some_and(Element::is_abstract)
    }

    /// The scalar and the length of a vector, or a scalar and 1.
    pub fn flat(&self) -> Option<(Element, u8)> {
        match self.kind {
            Kind::Scalar(element) => Some((element, 1)),
            Kind::Vector(element, length) => Some((element, length)),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Scalar(element) if element.scalar().is_integer())
    }

    pub fn stride(&self) -> u64 {
        self.size.next_multiple_of(self.align)
    }
}

/// The types, and the tree whose types stand for them.
pub struct Types {
    list: Vec<Type>,
    ids: FxHashMap<Kind, Ty>,
    pub program: Program,
}

impl Index<Ty> for Types {
    type Output = Type;
    fn index(&self, ty: Ty) -> &Type {
        &self.list[ty.0 as usize]
    }
}

impl Types {
    pub fn new(program: Program) -> Self {
        let mut types = Self { list: Vec::new(), ids: FxHashMap::default(), program };
        types.intern(Kind::Error);
        types.intern(Kind::Void);
        for scalar in [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32] {
            types.flat(Element::Of(scalar), 1);
        }
        types
    }

    pub fn intern(&mut self, kind: Kind) -> Ty {
        match self.ids.get(&kind) {
            Some(&ty) => ty,
            None => {
                let ty = self.describe(kind);
                self.add(ty)
            }
        }
    }

    pub fn add(&mut self, ty: Type) -> Ty {
        let id = Ty(self.list.len() as u32);
        self.ids.insert(ty.kind, id);
        self.list.push(ty);
        id
    }

    /// A scalar when `length` is 1.
    pub fn flat(&mut self, element: Element, length: u8) -> Ty {
        self.intern(if length == 1 { Kind::Scalar(element) } else { Kind::Vector(element, length) })
    }

    fn describe(&mut self, kind: Kind) -> Type {
        let (tree, holds, members) = (TypeId::ERROR, Holds::default(), Rc::default());
        let bare = Type { kind, tree, size: 0, align: 1, holds, element: None, members };
        let numbers = |tree, element: Element, columns: u8, rows: u8| {
            let (width, scalars) = (u64::from(element.scalar().size()), (columns * rows).into());
            let align = width * u64::from(rows.next_power_of_two());
            let size = if columns > 1 { align * u64::from(columns) } else { width * scalars };
            let holds = Holds { bool: element == Element::BOOL, scalars, ..holds };
            Type { tree, size, align, holds, element: Some(element), ..bare.clone() }
        };
        let trees = &mut self.program.types;
        match kind {
            Kind::Error | Kind::Struct(_) => bare,
            Kind::Void => Type { tree: TypeId::VOID, ..bare },
            Kind::Scalar(of) => numbers(trees.scalar(of.scalar()), of, 1, 1),
            Kind::Vector(of, length) => numbers(trees.vector(of.scalar(), length), of, 1, length),
            Kind::Matrix(of, columns, rows) => {
                numbers(trees.matrix(of.scalar(), columns, rows), of, columns, rows)
            }
            Kind::Atomic(of) => {
                let Type { size, align, element, .. } = self.list[of.0 as usize];
                let scalar = element.filter(|it| u64::from(it.scalar().size()) == size);
                let tree = tree::Type::Atomic(scalar.map_or(Scalar::U64, Element::scalar));
                let holds = Holds { atomic: true, scalars: 1, ..holds };
                Type { tree: trees.intern(tree), size, align, holds, ..bare }
            }
            Kind::Array(of, length) | Kind::BindingArray(of, length) => {
                let part = &self.list[of.0 as usize];
                let count = if let Length::Fixed(count) = length { count } else { 1 };
                let mut holds = with_length(holds, length).with(part.holds);
                (holds.array, holds.scalars) = (true, holds.scalars.saturating_mul(count.into()));
                holds.longest_array = holds.longest_array.max(count);
                let size = part.stride().saturating_mul(count.into()).min(1 << 48);
                let (tree, align) = (trees.array(part.tree, length), part.align);
                Type { tree, size, align, holds, element: part.element, ..bare }
            }
            Kind::Result(which, of) => self.describe_result(which, of, bare),
            Kind::Pointer(_, store, _) => Type { tree: self[store].tree, ..bare },
            Kind::Sampler { comparison } => {
                Type { tree: trees.intern(tree::Type::Sampler { comparison }), ..bare }
            }
            Kind::Texture(texture) => {
                Type { tree: trees.intern(tree::Type::Texture(texture)), ..bare }
            }
            Kind::Buffer(bytes) => {
                let tree = self.words(bytes);
                Type { tree, holds: with_length(holds, bytes), ..bare }
            }
        }
    }

    /// The array of `u32` that holds this many bytes.
    fn words(&mut self, bytes: Length) -> TypeId {
        use tree::{BinaryOp, Expr, ExprKind, Global, Storage};
        let words = match bytes {
            Length::Fixed(bytes) => Length::Fixed(bytes.div_ceil(4)),
            Length::Runtime => Length::Runtime,
            Length::Override(id) => {
                let Global { ty, span, .. } = self.program[id];
                let bytes = Expr::new(ExprKind::Global(id), ty, span).convert(TypeId::U32);
                let bytes = Expr::binary(BinaryOp::Add, bytes, Expr::uint(3, span), TypeId::U32);
                let words = Expr::binary(BinaryOp::Divide, bytes, Expr::uint(4, span), TypeId::U32);
                let storage = Storage::Override { id: None, derived: true };
                let global = Global::new("words", TypeId::U32, storage, span);
                Length::Override(self.program.add_global(Global { init: Some(words), ..global }))
            }
        };
        self.program.types.array(TypeId::U32, words)
    }

    fn describe_result(&mut self, which: ResultOf, of: Ty, bare: Type) -> Type {
        let (element, length) = self[of].flat().unwrap_or((Element::BOOL, 1));
        let exponent =
            if element.is_abstract() { Element::AbstractInt } else { Element::Of(Scalar::I32) };
        let (name, members) = match which {
            ResultOf::Modf => ("modf_result", [("fract", of), ("whole", of)]),
            ResultOf::Frexp => {
                ("frexp_result", [("fract", of), ("exp", self.flat(exponent, length))])
            }
            ResultOf::CompareExchange => {
                ("atomic_compare_exchange_result", [("old_value", of), ("exchanged", Ty::BOOL)])
            }
        };
        let shape = if length > 1 { format!("_vec{length}") } else { String::new() };
        let scalar = if element.is_abstract() { "abstract" } else { element.name() };
        let span = Span::default();
        let tree = tree::Struct {
            name: format!("{name}{shape}_{scalar}"),
            members: members.map(|(name, ty)| tree::Member::new(name, self[ty].tree, span)).into(),
            span,
        };
        Type {
            tree: self.program.types.structure(tree),
            size: 2 * self[of].stride(),
            align: self[of].align,
            holds: members.iter().fold(bare.holds, |holds, &(_, ty)| holds.with(self[ty].holds)),
            element: Some(element),
            members: members.map(|(_, ty)| Member { ty, offset: 0 }).into(),
            ..bare
        }
    }

    /// The same shape over another scalar.
    pub fn with_element(&mut self, ty: Ty, element: Element) -> Ty {
        let kind = match self[ty].kind {
            Kind::Scalar(_) => Kind::Scalar(element),
            Kind::Vector(_, length) => Kind::Vector(element, length),
            Kind::Matrix(_, columns, rows) => Kind::Matrix(element, columns, rows),
            Kind::Array(of, length) => Kind::Array(self.with_element(of, element), length),
            Kind::Result(which, of) => Kind::Result(which, self.with_element(of, element)),
            _ => return ty,
        };
        self.intern(kind)
    }

    /// What an abstract type becomes when nothing asks for another.
    pub fn concrete(&mut self, ty: Ty) -> Ty {
        match self[ty].element.filter(|element| element.is_abstract()) {
            Some(element) => self.with_element(ty, element.concrete()),
            None => ty,
        }
    }

    /// Without being asked.
    pub fn converts(&mut self, from: Ty, to: Ty) -> bool {
        let elements = self[from].element.zip(self[to].element);
        from == to
            || elements.is_some_and(|(a, b)| a.converts_to(b) && self.with_element(from, b) == to)
    }

    pub fn common(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        if self.converts(a, b) { Some(b) } else { self.converts(b, a).then_some(a) }
    }

    /// The type of `x[i]`, and how many there are.
    pub fn indexed(&mut self, ty: Ty) -> Option<(Ty, Length)> {
        Some(match self[ty].kind {
            Kind::Vector(of, length) => (self.flat(of, 1), Length::Fixed(length.into())),
            Kind::Matrix(of, columns, rows) => (self.flat(of, rows), Length::Fixed(columns.into())),
            Kind::Array(of, length) | Kind::BindingArray(of, length) => (of, length),
            _ => return None,
        })
    }

    /// The type of a member or an element.
    pub fn part(&mut self, ty: Ty, index: usize) -> Ty {
        let member = self[ty].members.get(index).map(|member| member.ty);
        member.or_else(|| Some(self.indexed(ty)?.0)).unwrap_or(Ty::ERROR)
    }

    pub fn name(&self, ty: Ty) -> String {
        let count = |length| match length {
            Length::Fixed(count) => Some(count.to_string()),
            Length::Override(id) => Some(self.program[id].name.clone()),
            Length::Runtime => None,
        };
        let list = |name: &str, of: Ty, length| {
            let count = count(length).map(|count| format!(", {count}")).unwrap_or_default();
            format!("{name}<{}{count}>", self.name(of))
        };
        match self[ty].kind {
            Kind::Scalar(of) => of.name().into(),
            Kind::Vector(of, length) => format!("vec{length}<{}>", of.name()),
            Kind::Matrix(of, columns, rows) => format!("mat{columns}x{rows}<{}>", of.name()),
            Kind::Atomic(of) => format!("atomic<{}>", self.name(of)),
            Kind::Array(of, length) => list("array", of, length),
            Kind::BindingArray(of, length) => list("binding_array", of, length),
            Kind::Pointer(Space::Storage, store, access) => {
                format!("ptr<storage, {}, {}>", self.name(store), access.name())
            }
            Kind::Pointer(space, store, _) => {
                format!("ptr<{}, {}>", space.name(), self.name(store))
            }
            Kind::Buffer(bytes) => count(bytes).map_or("buffer".into(), |n| format!("buffer<{n}>")),
            _ => shortened(&self.program.types.name(self[ty].tree, Language::Wgsl)),
        }
    }
}

fn with_length(holds: Holds, length: Length) -> Holds {
    let override_length = matches!(length, Length::Override(_));
    Holds { runtime_length: length == Length::Runtime, override_length, ..holds }
}
