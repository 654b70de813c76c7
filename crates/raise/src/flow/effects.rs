//! What expressions and functions read and write, so that a pass can tell when order matters.

use crate::Reach;
use naga::MathFunction;
use shaderlens_model::Language;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{
    AtomicOp, BufferKind, Expr, ExprKind, FunctionId, Level, LocalId, Mode, Op, Program, Stmt,
    StmtKind, Storage, Type, visit_exprs, visit_stmts,
};
use std::ops::{BitOr, BitOrAssign, Range};

/// A bit for each variable that can change. When there are too many, some share a bit, which can
/// only make a pass more careful than it need be.
pub(crate) type Set = u128;

/// Printing, discarding and whatever involves other invocations keep their order.
pub(crate) const ORDER: Set = 1;
const DEVICE_BITS: Range<u32> = 1..24;
const WORKGROUP_BITS: Range<u32> = 24..36;
const PRIVATE_BITS: Range<u32> = 36..72;
const LOCAL_BITS: Range<u32> = 72..128;

const DEVICE: Set = (1 << DEVICE_BITS.end) - (1 << DEVICE_BITS.start);
/// What other invocations may change too.
pub(crate) const SHARED: Set = (1 << WORKGROUP_BITS.end) - 1;
const GLOBAL: Set = (1 << LOCAL_BITS.start) - 1;

#[derive(Clone, Copy, Default)]
pub(crate) struct Effects {
    pub reads: Set,
    pub writes: Set,
    /// The writes that an operator makes. Unlike those of a call, C does not finish them before the
    /// value is used.
    pub assigns: Set,
}

impl Effects {
    pub const ANY: Self = Self { reads: Set::MAX, writes: Set::MAX, assigns: 0 };

    pub fn reading(reads: Set) -> Self {
        Self { reads, ..Self::default() }
    }

    pub fn writing(writes: Set) -> Self {
        Self { reads: writes, writes, assigns: 0 }
    }

    /// Whether it matters which comes first.
    pub fn conflicts(self, other: Self) -> bool {
        self.writes & other.reads != 0 || other.writes & self.reads != 0
    }
}

impl BitOr for Effects {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            assigns: self.assigns | other.assigns,
        }
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// What an expression does with an operand. For all but `Value` it is a place, whose indices are
/// evaluated in their turn, and which is itself reached only after every operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Value,
    /// Selects from it or measures it.
    Name,
    Read,
    Write,
    Atomic,
}

pub(crate) fn is_place(expr: &Expr) -> bool {
    use ExprKind::*;
    expr.base().is_some()
        || matches!(expr.kind, Local(_) | Global(_) | Contents(_) | At { .. } | Texel { .. })
        || matches!(expr.kind, Op(shaderlens_tree::Op::View, _))
}

/// The variable, buffer or texel that a place is part of, or else the value.
pub(crate) fn origin(mut place: &Expr) -> &Expr {
    while let ExprKind::Convert(inner) = &place.kind {
        place = inner;
    }
    loop {
        place = place.root();
        match &place.kind {
            ExprKind::Sequence(_, inner) => place = inner,
            ExprKind::Op(Op::View, arguments) => place = &arguments[0],
            _ => return place,
        }
    }
}

#[derive(Clone, Default)]
struct Summary {
    /// On everything but its own locals.
    effects: Effects,
    /// For each local, the strongest use of it after its declaration: `Name` when it is not changed.
    locals: Vec<Use>,
}

pub(crate) struct Analysis {
    /// Of a `Storage::Uniform` global, the memory behind it.
    globals: Vec<Set>,
    functions: Vec<Summary>,
    /// Of the function that was last entered.
    locals: Vec<Set>,
    /// What each `ExprKind::Operand` reads, while a pass uses those as marks.
    pub marks: Vec<Set>,
}

fn bit(bits: Range<u32>, count: &mut u32) -> Set {
    *count += 1;
    1 << (bits.start + (*count - 1) % bits.len() as u32)
}

impl Analysis {
    pub fn of(program: &Program) -> Self {
        let [mut device, mut workgroup, mut private] = [0; 3];
        let globals = program.globals.iter().map(|global| match global.storage {
            // GLSL's blocks may share a binding.
            Storage::Uniform if program.language == Language::Glsl => DEVICE,
            Storage::Uniform => bit(DEVICE_BITS, &mut device),
            Storage::Workgroup => bit(WORKGROUP_BITS, &mut workgroup),
            Storage::Private | Storage::Output => bit(PRIVATE_BITS, &mut private),
            _ => 0,
        });
        let functions = vec![Summary::default(); program.functions.len()];
        let mut analysis =
            Self { globals: globals.collect(), functions, locals: Vec::new(), marks: Vec::new() };
        let mut reach = Reach::default();
        (0..program.functions.len() as u32)
            .for_each(|id| reach.add_function(program, FunctionId(id)));
        for id in reach.functions {
            let body = program[id].body.as_deref().unwrap_or_default();
            analysis.functions[id.index()].locals = analysis.uses_of_locals(program, id, body);
            analysis.number_locals(program, id, body, 0);
            let Effects { reads, writes, .. } = analysis.inside(program, body, 0);
            analysis.functions[id.index()].effects =
                Effects { reads: reads & GLOBAL, writes: writes & GLOBAL, assigns: 0 };
        }
        analysis
    }

    fn uses_of_locals(&self, program: &Program, id: FunctionId, body: &[Stmt]) -> Vec<Use> {
        let mut uses = vec![Use::Name; program[id].locals.len()];
        let mut owners: Vec<_> = (0..uses.len()).map(Some).collect();
        let owner = |place: &Expr, owners: &[Option<usize>]| match origin(place).kind {
            ExprKind::Local(local) => owners[local.index()],
            _ => None,
        };
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Alias(local, place) = &stmt.kind {
                owners[local.index()] = owner(place, &owners);
            }
        });
        visit_exprs(body, &mut |expr| {
            self.for_each_use(program, expr, &mut |operand, how| {
                if matches!(how, Use::Write | Use::Atomic)
                    && let Some(local) = owner(operand, &owners)
                    && uses[local] != Use::Atomic
                {
                    uses[local] = how;
                }
            })
        });
        uses
    }

    /// From now on, expressions are those of this function.
    pub fn enter(&mut self, program: &Program, id: FunctionId, body: &[Stmt]) {
        // WGSL forbids a pointer to share with anything that is written.
        let aliased = if program.language == Language::Wgsl { 0 } else { GLOBAL };
        self.number_locals(program, id, body, aliased);
    }

    fn number_locals(&mut self, program: &Program, id: FunctionId, body: &[Stmt], aliased: Set) {
        let mut count = 0;
        let uses = self.functions[id.index()].locals.iter();
        self.locals = uses
            .map(|&how| if how == Use::Name { 0 } else { bit(LOCAL_BITS, &mut count) })
            .collect();
        for parameter in program[id].parameters.iter().filter(|it| it.mode == Mode::Ref) {
            use naga::AddressSpace::{Storage, WorkGroup};
            let is_shared = matches!(parameter.space, Some(Storage { .. } | WorkGroup));
            self.locals[parameter.local.index()] |= aliased | if is_shared { ORDER } else { 0 };
        }
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Alias(local, place) = &stmt.kind {
                self.locals[local.index()] = self.storage(program, place);
            }
        });
    }

    /// `Name` if the function never changes this local of its own, or else `Write` or `Atomic`.
    pub fn use_of_local(&self, function: FunctionId, local: LocalId) -> Use {
        let known =
            self.functions.get(function.index()).and_then(|it| it.locals.get(local.index()));
        known.copied().unwrap_or(Use::Write)
    }

    /// What a call does beside its arguments.
    pub fn call(&self, function: FunctionId) -> Effects {
        self.functions.get(function.index()).map_or(Effects::default(), |it| it.effects)
    }

    pub fn use_of_operand(&self, program: &Program, expr: &Expr, index: usize) -> Use {
        use MathFunction::{Frexp, Modf};
        match (&expr.kind, index) {
            (ExprKind::Call(function, _), _) => {
                let parameter = &program[*function].parameters[index];
                match (parameter.mode, self.use_of_local(*function, parameter.local)) {
                    (Mode::In, _) => Use::Value,
                    (Mode::Ref, Use::Name) => Use::Read,
                    (_, Use::Atomic) => Use::Atomic,
                    _ => Use::Write,
                }
            }
            (ExprKind::Op(Op::Defined(definition), _), _)
                if definition.parameters[index] != Mode::In =>
            {
                Use::Write
            }
            (ExprKind::Assign { .. }, 0) | (ExprKind::Op(Op::Math(Modf | Frexp), _), 1) => {
                Use::Write
            }
            (ExprKind::Op(Op::Atomic(_), _), 0) => Use::Atomic,
            (ExprKind::Op(Op::UniformLoad, _), 0) => Use::Read,
            (ExprKind::Op(Op::ArrayLength | Op::View, _), 0) => Use::Name,
            (_, 0) if expr.base().is_some() => Use::Name,
            _ => Use::Value,
        }
    }

    pub fn for_each_use<'e>(
        &self,
        program: &Program,
        expr: &'e Expr,
        visit: &mut dyn FnMut(&'e Expr, Use),
    ) {
        let mut index = 0;
        expr.for_each_operand(&mut |operand| {
            visit(operand, self.use_of_operand(program, expr, index));
            index += 1;
        });
    }

    /// The variable that a place is in. None for what never changes.
    pub fn storage(&self, program: &Program, place: &Expr) -> Set {
        match &origin(place).kind {
            ExprKind::Local(id) => self.locals.get(id.index()).copied().unwrap_or(0),
            ExprKind::Global(id) if program[*id].storage != Storage::Uniform => {
                self.globals.get(id.index()).copied().unwrap_or(GLOBAL)
            }
            ExprKind::Contents(resource)
            | ExprKind::At { buffer: resource, .. }
            | ExprKind::Texel { texture: resource, .. } => self.memory(program, resource),
            _ => 0,
        }
    }

    /// What is behind a resource.
    fn memory(&self, program: &Program, resource: &Expr) -> Set {
        let access = match program.types[resource.ty] {
            Type::Buffer(buffer) if buffer.kind == BufferKind::Block => {
                // Another block of the same binding may write it.
                if program.language == Language::Glsl { Access::ReadWrite } else { buffer.access }
            }
            Type::Buffer(buffer) => buffer.access,
            Type::Texture(texture) => texture.storage.unwrap_or(Access::Read),
            Type::Tensor { access, .. } => access,
            _ => Access::Read,
        };
        match origin(resource).kind {
            _ if access == Access::Read => 0,
            ExprKind::Global(id) if program[id].storage == Storage::Uniform => {
                self.globals.get(id.index()).copied().unwrap_or(DEVICE)
            }
            _ => DEVICE,
        }
    }

    /// What an expression does once its operands are evaluated. A place counts as read.
    pub fn own(&self, program: &Program, expr: &Expr) -> Effects {
        let mut own = match &expr.kind {
            _ if is_place(expr) => return Effects::reading(self.storage(program, expr)),
            ExprKind::Operand(mark) => {
                Effects::reading(self.marks.get(*mark as usize).copied().unwrap_or(0))
            }
            ExprKind::Call(function, _) => self.call(*function),
            ExprKind::Assign { place, .. } => {
                Effects { assigns: self.storage(program, place), ..Effects::default() }
            }
            ExprKind::Op(op, arguments) => self.operation(program, op, arguments),
            _ => return Effects::default(),
        };
        let loads = matches!(expr.kind, ExprKind::Op(Op::Atomic(AtomicOp::Load), _));
        self.for_each_use(program, expr, &mut |operand, how| match how {
            Use::Value | Use::Name => {}
            _ if loads || how == Use::Read => own.reads |= self.storage(program, operand),
            _ => own |= Effects::writing(self.storage(program, operand)),
        });
        own
    }

    fn operation(&self, program: &Program, op: &Op, arguments: &[Expr]) -> Effects {
        let memory = arguments.first().map_or(0, |first| self.memory(program, first));
        match op {
            Op::Counter(_) | Op::TensorWrite { .. } => Effects::writing(memory),
            Op::Printf(_) => Effects::writing(ORDER),
            Op::ControlBarrier(_) | Op::MemoryBarrier(_) | Op::UniformLoad => {
                Effects::writing(SHARED)
            }
            Op::TextureLoad | Op::TensorRead { .. } => Effects::reading(memory),
            Op::Defined(definition) => {
                let mut reads = memory;
                for part in definition.steps.iter().chain(&definition.result) {
                    part.visit(&mut |inner| {
                        if let ExprKind::Op(op, _) = &inner.kind {
                            reads |= self.operation(program, op, &[]).reads;
                        }
                    });
                }
                Effects::reading(reads)
            }
            Op::Subgroup(..) | Op::Ballot | Op::Elect | Op::BroadcastFirst | Op::Broadcast => {
                Effects::reading(ORDER)
            }
            Op::Shuffle | Op::ShuffleDown | Op::ShuffleUp | Op::ShuffleXor => {
                Effects::reading(ORDER)
            }
            Op::QuadBroadcast | Op::QuadSwap(_) | Op::Derivative(..) => Effects::reading(ORDER),
            Op::Sample(sample) if matches!(sample.level, Level::Auto | Level::Bias) => {
                Effects::reading(ORDER)
            }
            _ => Effects::default(),
        }
    }

    pub fn value(&self, program: &Program, expr: &Expr) -> Effects {
        self.evaluating(program, expr, Use::Value)
    }

    /// Of a place, only what its indices do.
    pub fn evaluating(&self, program: &Program, expr: &Expr, how: Use) -> Effects {
        match &expr.kind {
            // What came before must be done by the time that a jump in it is taken.
            ExprKind::Sequence(block, last) => {
                return self.inside(program, block, Set::MAX) | self.evaluating(program, last, how);
            }
            ExprKind::Convert(inner) if !matches!(how, Use::Value | Use::Name) => {
                return self.evaluating(program, inner, how);
            }
            _ => {}
        }
        let is_named = how != Use::Value && is_place(expr);
        let mut all = if is_named { Effects::default() } else { self.own(program, expr) };
        self.for_each_use(program, expr, &mut |operand, how| {
            all |= self.evaluating(program, operand, how)
        });
        all
    }

    pub fn block(&self, program: &Program, block: &[Stmt]) -> Effects {
        self.inside(program, block, Set::MAX)
    }

    /// `jump` is what a jump counts as reading.
    fn inside(&self, program: &Program, block: &[Stmt], jump: Set) -> Effects {
        let mut all = Effects::default();
        for stmt in block {
            let how = if matches!(stmt.kind, StmtKind::Alias(..)) { Use::Name } else { Use::Value };
            all |= Self::jumping(stmt, jump);
            stmt.for_each_expr(&mut |expr| all |= self.evaluating(program, expr, how));
            stmt.for_each_block(&mut |inner| all |= self.inside(program, inner, jump));
        }
        all
    }

    /// What a statement does beside its expressions and blocks.
    pub fn jumping(stmt: &Stmt, jump: Set) -> Effects {
        match stmt.kind {
            StmtKind::Discard => Effects { reads: SHARED, writes: ORDER, assigns: 0 },
            StmtKind::Return(_) | StmtKind::Leave(_) | StmtKind::Break | StmtKind::Continue => {
                Effects::reading(jump)
            }
            _ => Effects::default(),
        }
    }
}
