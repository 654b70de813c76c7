//! A compiled entry point: flat register code, with every call inlined.

use crate::lanes::{Reg, Registers};
use naga::{Handle, ImageDimension, Scalar, TypeInner};
use shaderlens_model::{Span, Type};
use std::rc::Rc;

pub struct Kernel {
    pub module: Rc<naga::Module>,
    pub code: Vec<Instr>,
    /// Register `n` holds constant `n`.
    pub constants: Vec<u32>,
    pub lengths: Vec<RuntimeLength>,
    pub slots: Vec<Slot>,
    pub workgroup_size: [u32; 3],
    /// Workgroups that run side by side.
    pub batch: u32,
    /// `None` when the shader has no subgroup operations.
    pub subgroup_size: Option<u32>,
    pub register_chunks: usize,
    /// Chunks in each register but the constants.
    pub stride: u32,
    /// How deeply labels nest.
    pub depth: usize,
    pub symbols: Symbols,
}

impl Kernel {
    pub fn invocations(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    pub fn entry_name(&self) -> &str {
        self.symbols.frames.first().map_or("", |frame| &frame.function)
    }
}

/// What is compiled in besides the shader. None of it changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instrument {
    /// Marks the start of each statement. The others need it.
    pub statements: bool,
    /// Reports each write to memory.
    pub writes: bool,
    pub checks: bool,
    /// Keeps each variable readable to the end of its scope.
    pub variables: bool,
}

pub struct Instr {
    pub op: Op,
    /// `Reg::ZERO` when there is no result.
    pub out: Reg,
    pub args: [Reg; 3],
    pub more: Option<Box<Operands>>,
    /// An index into `Symbols::sites`.
    pub site: u32,
}

/// For the instructions that need more than three operands or one result.
#[derive(Default)]
pub struct Operands {
    pub inputs: Vec<Reg>,
    pub outputs: Vec<Reg>,
}

impl Instr {
    pub fn inputs(&self) -> &[Reg] {
        self.more.as_ref().map_or(&[], |more| &more.inputs)
    }

    pub fn outputs(&self) -> &[Reg] {
        self.more.as_ref().map_or(&[], |more| &more.outputs)
    }

    /// The high half of a 64-bit `args[index]`.
    pub fn high(&self, index: usize) -> Reg {
        self.inputs().get(index).copied().unwrap_or(Reg::ZERO)
    }

    pub fn reads(&self) -> impl Iterator<Item = Reg> {
        self.args.iter().chain(self.inputs()).copied()
    }

    pub fn writes(&self) -> impl Iterator<Item = Reg> {
        [&self.out].into_iter().chain(self.outputs()).copied().filter(|&reg| reg != Reg::ZERO)
    }

    pub fn rename(&mut self, rename: impl Fn(Reg) -> Reg) {
        let more =
            self.more.iter_mut().flat_map(|more| more.inputs.iter_mut().chain(&mut more.outputs));
        for reg in self.args.iter_mut().chain([&mut self.out]).chain(more) {
            *reg = rename(*reg);
        }
    }
}

/// Computes the given chunks of an instruction's result.
pub type LaneFn = fn(&Registers, &Instr, u64);
pub type ScalarFn = fn(u64, u64, u64) -> u64;

/// A 64-bit operand has its low half in `args` and its high half at the same place in `inputs`, and
/// a 64-bit result its high half in `outputs`.
pub enum Op {
    Lanes(LaneFn),
    /// Runs lane by lane.
    Each(ScalarFn),
    /// Runs lane by lane in double precision, on `f32` values unless `wide`. Where there is a `quick`
    /// form, that runs first, and this only for the lanes in which it gives NaN.
    Real {
        function: fn(f64, f64) -> f64,
        wide: bool,
        quick: Option<LaneFn>,
    },
    /// `args[0] + min(args[1], args[2]) * stride`.
    Index {
        stride: u32,
    },
    Input(Input),

    /// Reads a variable.
    Copy,
    /// Writes a variable. Lanes that wait at a label less deep than `scope` will never read it.
    Assign {
        scope: u32,
    },
    /// Zeroes `words` registers.
    Clear {
        words: u32,
    },
    /// Reads the register that lies `args[1]` after `args[0]`.
    Gather,
    /// Reads the constant that lies `args[1]` after `args[0]`.
    Lookup,
    /// Writes `args[0]` to the register that lies `args[1]` after `out`.
    Scatter {
        scope: u32,
    },

    /// Parks the lanes whose `args[0]` is `when` until `target`. With none left, goes to `skip`,
    /// the next label at which any can be waiting.
    Branch {
        when: bool,
        depth: u32,
        target: u32,
        skip: u32,
    },
    /// A label: wakes the lanes that are parked for it.
    Merge {
        label: u32,
        depth: u32,
        skip: u32,
    },
    LoopStart,
    Repeat {
        target: u32,
    },

    Load(Access),
    Store(Access),
    /// Takes the old value, the operand and the value to compare with, which is in `inputs[2..4]`.
    Atomic(Access, ScalarFn),
    /// The length of the array that ends element `args[2]` of an array of buffers.
    Length {
        slot: u32,
        offset: u32,
        stride: u32,
    },
    Texture(Box<TextureOp>),
    Subgroup(SubgroupOp),
    /// `inputs` has the low and the high half of each component.
    Print(Box<Print>),

    Statement,
    /// Does nothing but keep its operands, which hold this one of `Symbols::variables`, alive.
    Keep(u32),
    /// `paired` when it goes with the load after it, and matters only if that does.
    Observe {
        access: Access,
        role: Role,
        paired: bool,
    },
    Barrier {
        flags: naga::Barrier,
        control: bool,
    },
    /// `args` are an index and a length. `what` is an index into `Symbols::indexed`.
    CheckIndex {
        signed: bool,
        what: u32,
    },
    /// `args[0]` is the word of a result that holds its exponent, and `inputs` those of its operands.
    CheckFinite {
        wide: bool,
        operands_wide: bool,
    },
}

impl Op {
    /// Whether it may be dropped when nothing reads its results.
    pub fn is_pure(&self) -> bool {
        let computes =
            matches!(self, Self::Lanes(_) | Self::Each(_) | Self::Real { .. } | Self::Index { .. });
        let reads = matches!(self, Self::Copy | Self::Gather | Self::Lookup | Self::Load(_));
        computes || reads || matches!(self, Self::Input(_) | Self::Length { .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    LocalIndex,
    LocalId(u8),
    GroupId(u8),
    Groups(u8),
}

/// Memory at byte `args[0] + offset` of a slot. `args[1]` is any value to be written, and `args[2]`
/// picks one of an array of buffers.
#[derive(Clone, Copy)]
pub struct Access {
    pub slot: u32,
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// Reads and writes in one atomic step.
    AtomicUpdate,
    /// A store narrower than a word, to the bytes that are zero in `args[1]`.
    NarrowWrite,
}

impl Role {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite | Self::AtomicUpdate)
    }
}

/// `args` are the element of an array of textures, that of an array of samplers, and the layer.
pub struct TextureOp {
    pub slot: u32,
    pub dimension: ImageDimension,
    pub action: TextureAction,
}

/// Where a texture instruction's operands lie in its `inputs`.
pub mod texture_input {
    pub const COORDINATES: usize = 0;
    /// The mip level, or the sample of a multisampled texture.
    pub const LEVEL: usize = 3;
    /// Four words, or the two halves of one 64-bit channel.
    pub const VALUE: usize = 4;
    /// The two halves of what an atomic compares with.
    pub const EXPECTED: usize = 6;
    pub const REFERENCE: usize = 4;
    pub const OFFSET: usize = 5;
    pub const GRADIENTS: usize = 8;
    pub const COUNT: usize = 14;
}

pub enum TextureAction {
    /// Outside the texture it gives the nearest texel if `clamp`, and otherwise zero.
    Load {
        clamp: bool,
    },
    Store,
    Atomic(ScalarFn),
    Sample(Sampling),
    Size,
    Levels,
    Layers,
    Samples,
}

pub struct Sampling {
    pub sampler: u32,
    pub gather: Option<usize>,
    pub compare: bool,
    pub gradients: bool,
    pub integer_level: bool,
    pub clamp_to_edge: bool,
}

#[derive(Clone, Copy)]
pub enum SubgroupOp {
    /// Four results: `out` and `outputs`.
    Ballot,
    Collective {
        combine: ScalarFn,
        identity: u64,
        kind: naga::CollectiveOperation,
    },
    /// Reads `args[0]` from the lane that `args[1]` picks.
    Shuffle(Shuffle),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    First,
    Index,
    Down,
    Up,
    Xor,
    InQuad,
}

pub struct Print {
    pub format: String,
    /// The scalar and number of components of each argument.
    pub arguments: Vec<(Scalar, usize)>,
}

/// Two constant registers that are filled in for each dispatch.
pub struct RuntimeLength {
    pub slot: u32,
    pub offset: u32,
    pub stride: u32,
    pub length: Reg,
    pub last: Reg,
}

/// A global that is not in registers.
pub struct Slot {
    pub global: Handle<naga::GlobalVariable>,
    /// In bytes, for workgroup memory.
    pub shared_size: Option<u32>,
    pub written: bool,
    /// Whether an atomic exchanges its values, as locks and lock-free loops do.
    pub exchanged: bool,
    /// The size of its narrowest access in bytes.
    pub granule: u32,
}

/// How the code relates to the source.
#[derive(Default)]
pub struct Symbols {
    pub sites: Vec<Site>,
    /// One for each inlined call. The first is the entry point.
    pub frames: Vec<Frame>,
    pub variables: Vec<Symbol>,
    /// The newest of the variables that every function sees.
    pub globals: Option<u32>,
    /// What each checked index is into.
    pub indexed: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Site {
    pub span: Option<Span>,
    pub frame: u32,
    /// The newest variable in scope.
    pub visible: Option<u32>,
}

pub struct Frame {
    pub function: String,
    /// The site of the call.
    pub caller: Option<u32>,
    pub depth: u32,
}

/// A named value.
pub struct Symbol {
    pub name: String,
    /// `None` when the source's type is the module's own.
    pub source_type: Option<Rc<Type>>,
    pub ty: TypeInner,
    pub home: Home,
    /// The variable that was the newest before it.
    pub previous: Option<u32>,
    /// Lanes that wait at a label less deep than this have not declared it.
    pub depth: u32,
    /// The position of its `Keep`.
    pub keep: usize,
}

/// What the operands of a variable's `Keep` mean.
#[derive(Clone, Copy)]
pub enum Home {
    /// `inputs` has the low and the high half of each scalar.
    Value,
    /// Its words begin `args[1]` registers after `args[0]`.
    Registers,
    /// As for an `Access`.
    Memory { slot: u32, offset: u32 },
}
