//! Declarations, at file scope, in types and in functions alike.

use super::{Block, Expr, Ident, Name, TypeExpr};
use shaderlens_model::Span;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Decl {
    pub kind: DeclKind,
    pub modifiers: Modifiers,
    pub span: Span,
}

/// A struct or enum defined inside another declaration (`struct S { } s;`) arrives as its own
/// declaration just before. One without a name is given one that starts with `__anonymous`.
///
/// Bodies are behind `Rc` so that a generic can be kept and instantiated later.
#[derive(Clone, Debug, PartialEq)]
pub enum DeclKind {
    Variable(Rc<Variable>),
    Function(Rc<Function>),
    /// A struct, class, interface or extension.
    Aggregate(Rc<Aggregate>),
    Enum(Rc<Enum>),
    /// `typedef`, `typealias`, or `using Name = T`.
    Alias(Rc<Alias>),
    /// A `cbuffer`, a `tbuffer` or a GLSL interface block.
    Block(Rc<InterfaceBlock>),
    /// `namespace A::B { }` arrives as one inside the other.
    Namespace {
        name: Ident,
        declarations: Vec<Decl>,
    },
    /// `using namespace A::B;`, or `using A::b;`.
    Using {
        path: Expr,
        namespace: bool,
    },
    /// Slang's `import a.b;` and `__include`. The parts are joined by dots.
    Import(Ident),
    /// A Slang property or subscript.
    Property(Rc<Property>),
    AssociatedType {
        name: Ident,
        bounds: Vec<TypeExpr>,
        constraints: Vec<Constraint>,
    },
    /// GLSL's `precision highp float;`. The precision is in the modifiers.
    Precision(TypeExpr),
    /// GLSL's `layout(local_size_x = 1) in;`, or with names, `invariant gl_Position;`
    /// and the empty declaration `float;`.
    Qualifiers(Vec<Ident>),
    StaticAssert {
        condition: Expr,
        message: Option<Name>,
    },
}

/// Everything that qualifies a declaration, before or after its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Modifiers {
    /// `static`, `const`, `inout`, `row_major`, `highp`, `public` and so on, in source order.
    pub keywords: Vec<Ident>,
    pub attributes: Vec<Attribute>,
    /// The items of every `layout(...)`, in source order.
    pub layout: Vec<LayoutItem>,
    /// `: SV_Position`, `: register(u0, space1)`, `: packoffset(c1.y)`.
    pub semantics: Vec<Semantic>,
}

impl Modifiers {
    pub fn has(&self, keyword: &str) -> bool {
        self.keyword(keyword).is_some()
    }

    pub fn keyword(&self, keyword: &str) -> Option<&Ident> {
        self.keywords.iter().find(|word| &*word.name == keyword)
    }

    /// Attribute names ignore case, as in HLSL.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.name.eq_ignore_ascii_case(name))
    }

    pub fn is_empty(&self) -> bool {
        self.keywords.is_empty()
            && self.attributes.is_empty()
            && self.layout.is_empty()
            && self.semantics.is_empty()
    }
}

/// `[numthreads(1, 1, 1)]` or `[[vk::binding(0)]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// With its namespace: `vk::binding`.
    pub name: Ident,
    pub args: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LayoutItem {
    pub name: Ident,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Semantic {
    Name(Ident),
    /// `register(u0, space1)` has the slot `u0` and the space `space1`.
    Register {
        slot: Option<Ident>,
        space: Option<Ident>,
        span: Span,
    },
    /// `packoffset(c1.y)` has the register `c1` and the component `y`.
    PackOffset {
        register: Ident,
        component: Option<Ident>,
        span: Span,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Ident,
    /// The `S` of `int S::count = 0;`.
    pub owner: Option<TypeExpr>,
    /// `None` for a `let` or `var` without a type.
    pub ty: Option<TypeExpr>,
    pub init: Option<Expr>,
    /// Declared with Slang's `let`.
    pub immutable: bool,
    /// The width of a bit field.
    pub bits: Option<Expr>,
    pub generics: Generics,
}

impl Variable {
    pub fn is_constant(&self, modifiers: &Modifiers) -> bool {
        self.immutable || modifiers.has("const") || modifiers.has("constexpr")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// An operator is named like `operator+`, `operator()` and `operator[]`, a conversion
    /// `operator`, and a constructor `__init`.
    pub name: Ident,
    pub kind: FunctionKind,
    /// The `S` of a definition outside its type: `void S::f() { }`.
    pub owner: Option<TypeExpr>,
    pub generics: Generics,
    /// The arguments of an explicit specialisation: `template<> int f<int>()`.
    pub specialization: Option<Vec<Expr>>,
    /// `f(void)` has none.
    pub params: Vec<Param>,
    /// `None` for a constructor, and for a `func` without an arrow.
    pub result: Option<TypeExpr>,
    pub throws: Option<TypeExpr>,
    /// Has `const` after its parameters.
    pub is_const: bool,
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Plain,
    Constructor,
    Operator,
    /// `operator float()`. The target is the result type.
    Conversion,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub modifiers: Modifiers,
    pub name: Option<Ident>,
    pub ty: TypeExpr,
    pub default: Option<Expr>,
    pub span: Span,
}

/// From `template<...>`, `__generic<...>`, `name<...>` and `where`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    /// `<T : IFoo>` arrives here too, as if written in a `where` clause.
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GenericParam {
    pub name: Ident,
    pub kind: GenericParamKind,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GenericParamKind {
    Type,
    /// `let N : int` or `int N`. The type is `None` for a bare `let N`.
    Value(Option<TypeExpr>),
    /// `each T`
    Pack,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    /// `T : IFoo`. `T : IFoo & IBar` and `T : IFoo, IBar` each give two.
    Conforms { ty: TypeExpr, interface: TypeExpr, optional: bool },
    /// `T == int`
    Equals { left: TypeExpr, right: TypeExpr },
    /// `where int(T)`: `from` converts to `to`.
    Converts { to: TypeExpr, from: TypeExpr },
    /// `where nonempty(T)`
    NonEmpty(TypeExpr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub kind: AggregateKind,
    /// For an extension, the keyword.
    pub name: Ident,
    pub generics: Generics,
    /// The arguments of a specialisation: `template<> struct S<int>`.
    pub specialization: Option<Vec<Expr>>,
    pub bases: Vec<TypeExpr>,
    /// `None` for a forward declaration.
    pub members: Option<Vec<Decl>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AggregateKind {
    Struct,
    Class,
    Interface,
    /// Holds the type that it extends.
    Extension(TypeExpr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Ident,
    /// Written `enum class`.
    pub scoped: bool,
    /// The underlying type and, in Slang, interfaces.
    pub bases: Vec<TypeExpr>,
    pub cases: Vec<EnumCase>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EnumCase {
    pub name: Ident,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub name: Ident,
    pub generics: Generics,
    pub ty: TypeExpr,
}

/// The keyword (`cbuffer`, `tbuffer`, `uniform`, `buffer`, `in`, `out`) is among the modifiers.
#[derive(Clone, Debug, PartialEq)]
pub struct InterfaceBlock {
    pub name: Ident,
    pub members: Vec<Decl>,
    pub instance: Option<Ident>,
    /// The sizes of an array of instances, outermost first.
    pub dimensions: Vec<Option<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// `__subscript` for a subscript.
    pub name: Ident,
    pub generics: Generics,
    /// `None` for a property.
    pub params: Option<Vec<Param>>,
    pub ty: TypeExpr,
    pub accessors: Vec<Accessor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Accessor {
    pub kind: AccessorKind,
    pub modifiers: Modifiers,
    /// The name in `set(name)`; otherwise the new value is `newValue`.
    pub value: Option<Ident>,
    pub body: Option<Block>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessorKind {
    Get,
    Set,
    Ref,
}
