//! The typed tree: a checked shader with every generic instantiated, every overload chosen and
//! every conversion spelled out. It knows no language's syntax and no target.
//!
//! Lowering starts from the entry points and takes only what they reach, so the tree may hold
//! functions and globals that nothing uses. It reports recursion, and whatever it cannot translate.
//! A span of zero length marks code that is not in the user's text, such as a prelude's: faults
//! inside it are reported at the call.

mod evaluate;
mod expr;
pub mod fold;
mod functions;
mod names;
mod ops;
mod packing;
pub mod semantics;
mod stmt;
mod types;
mod walk;
mod wgsl_names;
mod written;

pub use evaluate::{Constant, Constants, Evaluator, Known, SPELLED_SCALARS};
pub use expr::{BinaryOp, Expr, ExprKind, Literal, UnaryOp};
pub use names::scalar_name;
pub use ops::{AtomicOp, Definition, Level, Op, Sample};
pub use stmt::{Block, Case, Stmt, StmtKind};
pub use types::{
    BufferKind, BufferType, Layout, Length, Major, Member, Struct, StructId, TextureType, Type,
    TypeId, Types,
};
pub use walk::{rewrite_blocks, rewrite_exprs, visit_exprs, visit_stmts};
pub use written::{
    Enum, EnumCase, Hint, Memory, Normalized, Precision, Qualifiers, Written, WrittenLengths,
};

use shaderlens_model::reflection::{Attribute, AttributeArgument};
use shaderlens_model::{Language, SourceMap, Span, Stage, TexelFormat};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub language: Language,
    /// Where every span leads.
    pub sources: SourceMap,
    /// In order. They belong to no node, and find their places by their spans.
    pub comments: Vec<Span>,
    pub types: Types,
    pub enums: Vec<Enum>,
    /// GLSL's `precision` statements outside functions, in order. Every declaration has taken them
    /// up in its own qualifiers.
    pub default_precisions: Vec<(TypeId, Precision)>,
    /// In source order, which is the order of bindings, locations and initialisers.
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint>,
}

/// Declares an index into one of a struct's lists, with `Index` and a method that appends.
macro_rules! id {
    ($id:ident, $owner:ident.$list:ident: $item:ident, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl $owner {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$list.push(item);
                $id(self.$list.len() as u32 - 1)
            }
        }

        impl Index<$id> for $owner {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    };
}
use id;

id!(GlobalId, Program.globals: Global, add_global);
id!(FunctionId, Program.functions: Function, add_function);
id!(LocalId, Function.locals: Local, add_local);

#[derive(Clone, Debug)]
pub struct Global {
    /// For a `cbuffer` or a block without an instance name, the block's name.
    pub name: String,
    /// A GLSL block's own name, where it also has an instance name.
    pub block_name: Option<String>,
    /// A `cbuffer`, a `tbuffer` or a block without an instance name: its members are named alone.
    pub anonymous: bool,
    /// A plain struct that `vk::push_constant` has made a buffer. To Direct3D it is a loose uniform.
    pub loose: bool,
    pub ty: TypeId,
    pub storage: Storage,
    /// As written: lowering folds it. That of a loose uniform is its value until the host gives one.
    pub init: Option<Expr>,
    pub lengths: WrittenLengths,
    pub qualifiers: Qualifiers,
    pub binding: BindingRequest,
    /// Of the hidden counter of a structured buffer, from `vk::counter_binding`.
    pub counter_binding: Option<u32>,
    pub register: Option<Register>,
    /// Of a loose uniform, in bytes into the buffer that gathers them, from `register(cN)`.
    pub offset: Option<u32>,
    /// `vk::combinedImageSampler`: a texture and a sampler with one binding are one descriptor.
    pub combined_sampler: bool,
    /// The `input_attachment_index` of a subpass input.
    pub input_attachment: Option<u32>,
    /// For `Input` and `Output`, and the `location` of a loose uniform of GLSL.
    pub io: Io,
    /// Of a storage texture or an image buffer. When `None`, it follows from the texel type.
    pub format: Option<TexelFormat>,
    /// The source does not state `format`, which is the usual one for `unorm` or `snorm` texels.
    pub format_inferred: bool,
    /// Of the matrices in a loose uniform, if the source says. When `None`, the language's default.
    pub major: Option<Major>,
    /// These two are set when any member has the qualifier too. `qualifiers` says where it stands.
    pub coherent: bool,
    pub volatile: bool,
    /// Passed on to reflection.
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

impl Global {
    pub fn new(name: impl Into<String>, ty: TypeId, storage: Storage, span: Span) -> Self {
        Self {
            name: name.into(),
            block_name: None,
            anonymous: false,
            loose: false,
            ty,
            storage,
            init: None,
            lengths: Vec::new(),
            qualifiers: Qualifiers::default(),
            binding: BindingRequest::default(),
            counter_binding: None,
            register: None,
            offset: None,
            combined_sampler: false,
            input_attachment: None,
            io: Io::default(),
            format: None,
            format_inferred: false,
            major: None,
            coherent: false,
            volatile: false,
            attributes: Vec::new(),
            span,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Never written. `init` is required; one that is not made of literals alone runs at entry.
    Constant,
    /// A scalar specialisation constant. With `derived`, a constant computed from others (as for
    /// the length `N * 2`), which a run cannot set. `init` uses only literals, constants, other
    /// overrides and operations on numbers. Without it, a run must give the value.
    Override {
        id: Option<u16>,
        derived: bool,
    },
    /// One for each invocation. `init` may be any expression without locals.
    Private,
    Workgroup,
    /// Supplied from outside: a resource, plain data, or arrays and structs of either. Lowering
    /// binds each resource, and gathers the plain data of all such globals into one buffer.
    Uniform,
    /// GLSL's stage variables, built-in ones too. Structs, arrays and matrices are split up. A
    /// built-in may have any type that converts from its own, and costs nothing until it is used.
    Input,
    Output,
}

/// Where the source binds a resource for Vulkan, OpenGL or WebGPU. Lowering fills in the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BindingRequest {
    /// `set`, `@group` or the second argument of `vk::binding`.
    pub group: Option<u32>,
    pub binding: Option<u32>,
}

/// Where the source binds a resource for Direct3D.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Register {
    /// One of `b`, `t`, `u` and `s`, and its number.
    pub slot: Option<(char, u32)>,
    pub space: Option<u32>,
}

/// How a variable, parameter, result or member crosses a stage's boundary.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Io {
    /// An HLSL semantic as written. Lowering knows the `SV_` names.
    pub semantic: Option<String>,
    pub builtin: Option<naga::BuiltIn>,
    /// The built-in, an id in the grid of invocations or of workgroups, is made one index.
    pub linear: bool,
    /// How a fragment shader's depth compares with the one that it was given.
    pub depth_mode: Option<naga::ConservativeDepth>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    /// The index for dual-source blending.
    pub blend_source: Option<u32>,
    pub interpolation: Option<naga::Interpolation>,
    pub sampling: Option<naga::Sampling>,
    pub invariant: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Need not be unique, nor an identifier.
    pub name: String,
    /// A method's `this` is an ordinary first parameter.
    pub parameters: Vec<Parameter>,
    pub result: TypeId,
    pub result_io: Io,
    pub result_qualifiers: Qualifiers,
    /// Parameters and variables alike.
    pub locals: Vec<Local>,
    /// `None` for a function that is declared and never defined; a call to it is then reported.
    /// Control may reach the end of any body, and zero is returned there.
    pub body: Option<Block>,
    /// The name of the built-in function of the source language that this one stands for, with the
    /// same arguments. A target that has that function calls it, and leaves this one out.
    pub built_in: Option<String>,
    /// Of its name.
    pub span: Span,
    /// Of its body, braces included.
    pub body_span: Span,
}

impl Function {
    pub fn new(name: impl Into<String>, result: TypeId, span: Span) -> Self {
        Self {
            name: name.into(),
            parameters: Vec::new(),
            result,
            result_io: Io::default(),
            result_qualifiers: Qualifiers::default(),
            locals: Vec::new(),
            body: None,
            built_in: None,
            body_span: Span::default(),
            span,
        }
    }

    pub fn add_parameter(&mut self, local: Local, mode: Mode) -> LocalId {
        let local = self.add_local(local);
        self.parameters.push(Parameter {
            local,
            mode,
            space: None,
            io: Io::default(),
            uniform: None,
        });
        local
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub local: LocalId,
    pub mode: Mode,
    /// Where a `Mode::Ref` argument is, in a language that says.
    pub space: Option<naga::AddressSpace>,
    /// Read only when the function is an entry point.
    pub io: Io,
    /// For an entry point's `uniform` parameter, the `Storage::Uniform` global that supplies it.
    pub uniform: Option<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// A copy, which the body may change.
    In,
    Out,
    /// Copied in and out, unless the body uses it atomically: it is then `Ref`.
    InOut,
    /// The argument's place itself, in any memory.
    Ref,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary.
    pub name: String,
    pub ty: TypeId,
    pub lengths: WrittenLengths,
    pub qualifiers: Qualifiers,
    pub span: Span,
}

impl Local {
    pub fn new(name: impl Into<String>, ty: TypeId, span: Span) -> Self {
        Self { name: name.into(), ty, lengths: Vec::new(), qualifiers: Qualifiers::default(), span }
    }
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    pub function: FunctionId,
    pub workgroup_size: [u32; 3],
    /// `Storage::Override` globals that replace parts of `workgroup_size`.
    pub workgroup_overrides: [Option<GlobalId>; 3],
    /// The constant expressions that gave `workgroup_size`, where a reader keeps them.
    pub written_size: [Option<Expr>; 3],
    pub root_signature: Option<String>,
    /// Its other attributes that take no argument, by the names that DXC, slangc or glslang know:
    /// `WaveOpsIncludeHelperLanes`, `vk::early_and_late_tests`, `maximally_reconverges`.
    pub modes: Vec<&'static str>,
    pub early_depth_test: Option<naga::EarlyDepthTest>,
    /// Resources that count as used even if nothing comes of them: in WGSL, all that it names.
    pub resources: Vec<GlobalId>,
    /// Passed on to reflection.
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

impl EntryPoint {
    /// The arguments of `[WaveSize]`: one size, or the least, the most and perhaps the preferred.
    pub fn wave_size(&self) -> Vec<u32> {
        let stated = self.attributes.iter().filter(|it| it.name.eq_ignore_ascii_case("WaveSize"));
        let number = |argument: &AttributeArgument| match *argument {
            AttributeArgument::Number(size) => Some(size as u32),
            _ => None,
        };
        stated.flat_map(|it| &it.arguments).filter_map(number).collect()
    }

    pub fn new(name: impl Into<String>, stage: Stage, function: FunctionId, span: Span) -> Self {
        Self {
            name: name.into(),
            stage,
            function,
            workgroup_size: [1; 3],
            workgroup_overrides: [None; 3],
            written_size: Default::default(),
            root_signature: None,
            modes: Vec::new(),
            early_depth_test: None,
            resources: Vec::new(),
            attributes: Vec::new(),
            span,
        }
    }
}
