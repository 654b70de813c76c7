//! What the passes that reshape an entry point's signature share.

use super::{global, placed, rewrite_all};
use crate::Builder;
use crate::flow::ends;
use naga::{BuiltIn, Interpolation};
use rustc_hash::FxHashMap;
use shaderlens_interface::Layouts;
use shaderlens_interface::stage::{Direction, Leaf, Side, builtin_type};
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Function, FunctionId, Global, GlobalId, Io, Length, LocalId,
    Op, Program, Stmt, StmtKind, Storage, Type, TypeId, rewrite_blocks, rewrite_exprs, semantics,
    visit_exprs, visit_stmts,
};

/// Given what was returned and the block before the return, what to return instead.
type Leave<'a> = &'a mut dyn FnMut(&mut Builder, Option<Expr>, &mut Block) -> Option<Expr>;

/// Past this many copies of outputs, an entry point gets a wrapper with one `return`.
const MAX_COPIES: usize = 48;

pub(super) fn declaration(local: LocalId, value: Option<Expr>) -> Stmt {
    Stmt::new(StmtKind::Declare(local, value), Span::default())
}

pub(super) fn local(function: &Function, id: LocalId) -> Expr {
    Expr::new(ExprKind::Local(id), function[id].ty, Span::default())
}

/// Rewrites a function's expressions, and then puts statements at its start.
pub(super) fn edit_body(
    program: &mut Program,
    function: FunctionId,
    prologue: Block,
    rewrite: &mut dyn FnMut(&mut Expr),
) {
    let body = program[function].body.get_or_insert_default();
    rewrite_exprs(body, rewrite);
    body.splice(0..0, prologue);
}

/// The parts that cross, each as a target declares it.
pub(super) fn split(
    program: &mut Program,
    layouts: &mut Layouts,
    variables: Vec<Leaf>,
    (stage, direction): (Stage, Direction),
    keeps_arrays: bool,
) -> Result<Vec<Leaf>, Diagnostic> {
    let (types, language) = (&mut program.types, program.language);
    let mut side = Side { types, layouts, language, stage, direction, keeps_arrays };
    let mut leaves = side.leaves(variables)?;
    let is_interpolated = (stage == Stage::Vertex) == (direction == Direction::Out);
    let blends = leaves.iter().any(|leaf| leaf.io.blend_source == Some(1));
    for Leaf { io, ty, span, .. } in &mut leaves {
        let inner = shaderlens_interface::resources::innermost(&program.types, *ty);
        match &mut io.builtin {
            Some(BuiltIn::ClipDistances | BuiltIn::CullDistance) if direction == Direction::In => {
                let message = "clip and cull distances cannot be read as inputs";
                return Err(Diagnostic::error(message, *span));
            }
            Some(BuiltIn::Position { invariant }) => io.invariant |= std::mem::take(invariant),
            Some(_) => {}
            None if !is_interpolated => (io.interpolation, io.sampling) = (None, None),
            None if matches!(program.types.scalar_of(inner), Some(Scalar::F16 | Scalar::F32)) => {}
            None if io.interpolation == Some(Interpolation::Flat) => {}
            None => (io.interpolation, io.sampling) = (Some(Interpolation::Flat), None),
        }
        if blends && io.builtin.is_none() {
            io.blend_source.get_or_insert(0);
        }
    }
    Ok(leaves)
}

/// The type at a location, where there is no `bool`.
pub(super) fn located_type(program: &mut Program, ty: TypeId) -> TypeId {
    let inner = shaderlens_interface::resources::innermost(&program.types, ty);
    if program.types.scalar_of(inner) != Some(Scalar::Bool) {
        return ty;
    }
    let words = program.types.with_scalar(inner, Scalar::U32);
    super::with_innermost(&mut program.types, ty, words)
}

/// Replaces each `Op::Input` by what `read` gives for it, if anything.
pub(super) fn replace_inputs(
    program: &mut Program,
    read: &mut dyn FnMut(&mut Program, BuiltIn) -> Option<GlobalId>,
) {
    let mut wanted = Vec::new();
    rewrite_all(program, &mut |expr| match expr.kind {
        ExprKind::Op(Op::Input(builtin), _) if !wanted.contains(&builtin) => wanted.push(builtin),
        _ => {}
    });
    wanted.retain(|&builtin| builtin != BuiltIn::WorkGroupSize);
    let places = wanted.into_iter().filter_map(|builtin| {
        let id = read(program, builtin)?;
        Some((builtin, global(program, id, Span::default())))
    });
    let places: Vec<_> = places.collect();
    let sizes = program.globals.iter().map(|it| it.io.builtin == Some(BuiltIn::WorkGroupSize));
    let (sizes, size) = (sizes.collect::<Vec<_>>(), program.types.vector(Scalar::U32, 3));
    rewrite_all(program, &mut |expr| {
        let value = match expr.kind {
            ExprKind::Op(Op::Input(BuiltIn::WorkGroupSize), _) => None,
            ExprKind::Global(id) if sizes[id.index()] => None,
            ExprKind::Op(Op::Input(builtin), _) => match places.iter().find(|it| it.0 == builtin) {
                Some((_, place)) => Some(placed(place, expr.span)),
                None => return,
            },
            _ => return,
        };
        let value = value.unwrap_or(Expr::op(Op::WorkgroupSize, Vec::new(), size, expr.span));
        *expr = value.convert(expr.ty);
    });
}

/// The variable of a built-in input. It is declared if there is none yet.
pub(super) fn input_global(
    program: &mut Program,
    builtin: BuiltIn,
    name: &str,
    ty: TypeId,
) -> GlobalId {
    let mut globals = program.globals.iter();
    let known =
        globals.position(|it| (it.storage, it.io.builtin) == (Storage::Input, Some(builtin)));
    known.map(|at| GlobalId(at as u32)).unwrap_or_else(|| {
        let io = Io { builtin: Some(builtin), ..Io::default() };
        program.add_global(Global { io, ..Global::new(name, ty, Storage::Input, Span::default()) })
    })
}

/// Makes the entry point a function that only calls the one that it was, if copying its outputs
/// at every `return` would be long. It gives the entry point's function.
pub(super) fn wrap_if_long(program: &mut Program, entry: usize, outputs: usize) -> FunctionId {
    let inner = program.entry_points[entry].function;
    let returns = count_returns(program[inner].body.as_deref().unwrap_or_default());
    if returns < 2 || returns * outputs <= MAX_COPIES {
        return inner;
    }
    let body = program[inner].body.take();
    let (mut outer, nowhere) = (program[inner].clone(), Span::default());
    let arguments = outer.parameters.iter().map(|it| local(&outer, it.local)).collect();
    let call = Expr::new(ExprKind::Call(inner, arguments), outer.result, nowhere);
    let kind =
        if call.ty == TypeId::VOID { StmtKind::Expr(call) } else { StmtKind::Return(Some(call)) };
    (outer.body, outer.span, outer.body_span) =
        (Some(vec![Stmt::new(kind, nowhere)]), nowhere, nowhere);
    let function = &mut program[inner];
    (function.body, function.result_io) = (body, Io::default());
    function.parameters.iter_mut().for_each(|parameter| parameter.io = Io::default());
    function.name += "_body";
    program.entry_points[entry].function = program.add_function(outer);
    program.entry_points[entry].function
}

fn count_returns(body: &[Stmt]) -> usize {
    let mut returns = 0;
    visit_stmts(body, &mut |stmt| returns += usize::from(matches!(stmt.kind, StmtKind::Return(_))));
    returns
}

/// One value that leaves a stage.
pub(super) struct Output {
    pub leaf: Leaf,
    pub value: Expr,
}

impl Builder<'_> {
    /// The scalars of a value that can be named many times.
    fn scalars_of(&mut self, value: Expr, found: &mut Vec<Expr>) {
        let Some(count) = self.parts_of(value.ty) else { return found.push(value) };
        for index in 0..count {
            let part = self.part(value.clone(), index);
            self.scalars_of(part, found);
        }
    }

    fn parts_of(&self, ty: TypeId) -> Option<u32> {
        match self.program.types[ty] {
            Type::Vector(_, count) | Type::Matrix { outer: count, .. } => Some(count.into()),
            Type::Array(_, Length::Fixed(count)) => Some(count.min(1024)),
            Type::Array(..) => Some(1),
            Type::Struct(id) => Some(self.program.types[id].members.len() as u32),
            _ => None,
        }
    }

    fn part_type(&mut self, ty: TypeId, index: u32) -> TypeId {
        self.part(Expr::new(ExprKind::Zero, ty, Span::default()), index).ty
    }

    fn filled(&mut self, ty: TypeId, scalars: &mut dyn Iterator<Item = Expr>) -> Expr {
        let Some(count) = self.parts_of(ty) else {
            return scalars.next().map_or_else(|| self.number(0, ty), |scalar| scalar.convert(ty));
        };
        let parts = (0..count).map(|index| {
            let part = self.part_type(ty, index);
            self.filled(part, scalars)
        });
        Expr::new(ExprKind::Construct(parts.collect()), ty, Span::default())
    }

    /// A stage variable as another type: cut down, or filled up with zeros.
    pub(super) fn reshaped(&mut self, value: Expr, ty: TypeId) -> Expr {
        let types = &self.program.types;
        let converts = match (types[value.ty], types[ty]) {
            (Type::Array(_, from), Type::Array(_, to)) => from == to,
            _ => types.components(ty).is_some_and(|to| Some(to) <= types.components(value.ty)),
        };
        if converts || value.ty == ty {
            return value.convert(ty);
        }
        let mut scalars = Vec::new();
        self.scalars_of(value, &mut scalars);
        self.filled(ty, &mut scalars.into_iter())
    }

    /// An id in the grid of invocations or of workgroups, as one number.
    pub(super) fn linear_index(&mut self, builtin: BuiltIn, id: Expr, mut extent: Expr) -> Expr {
        if builtin == BuiltIn::GlobalInvocationId {
            let size = Expr::op(Op::WorkgroupSize, Vec::new(), extent.ty, Span::default());
            extent = self.binary(BinaryOp::Multiply, extent, size);
        }
        let mut index = self.part(id.clone(), 2);
        for axis in [1, 0] {
            let (extent, offset) = (self.part(extent.clone(), axis), self.part(id.clone(), axis));
            let scaled = self.binary(BinaryOp::Multiply, index, extent);
            index = self.binary(BinaryOp::Add, scaled, offset);
        }
        index
    }

    /// Puts a variable together from its leaves, which come in order.
    fn assembled(&mut self, ty: TypeId, depth: usize, mut leaves: &[(&[u32], Expr)]) -> Expr {
        match leaves {
            [] => return Expr::new(ExprKind::Zero, ty, Span::default()),
            [(steps, value)] if steps.len() == depth => return value.clone(),
            _ => {}
        }
        let last = leaves.last().map_or(0, |(steps, _)| steps[depth] + 1);
        let parts = (0..self.parts_of(ty).unwrap_or(0).max(last)).map(|index| {
            let own;
            (own, leaves) = leaves.split_at(leaves.partition_point(|it| it.0[depth] == index));
            let part = self.part_type(ty, index);
            self.assembled(part, depth + 1, own)
        });
        Expr::new(ExprKind::Construct(parts.collect()), ty, Span::default())
    }

    /// Gives a local that was a parameter its value. If it is only read, a member at a time or as
    /// another variable of its own name, those take its place, and it needs no declaration.
    pub(super) fn supply(
        &mut self,
        id: LocalId,
        leaves: &[(&[u32], Expr)],
        is_changed: bool,
    ) -> Option<Stmt> {
        let function = &self.program[self.function];
        let keeps_name = |(steps, value): &&(&[u32], Expr)| match value.kind {
            ExprKind::Global(global) if steps.is_empty() => {
                self.program[global].name == function[id].name
            }
            _ => !steps.is_empty(),
        };
        let values: FxHashMap<_, _> =
            leaves.iter().filter(keeps_name).map(|(at, it)| (*at, it)).collect();
        let value_of = |mut expr: &Expr| {
            let mut steps = Vec::new();
            while let ExprKind::Member(base, member) = &expr.kind {
                steps.insert(0, *member);
                expr = base;
            }
            values.get(&steps[..]).filter(|_| expr.kind == ExprKind::Local(id))
        };
        let (mut uses, mut replaceable) = (0, 0);
        visit_exprs(function.body.as_deref().unwrap_or_default(), &mut |expr| {
            uses += usize::from(expr.kind == ExprKind::Local(id));
            replaceable += usize::from(value_of(expr).is_some());
        });
        if is_changed || uses > replaceable {
            let value = self.assembled(function[id].ty, 0, leaves);
            return Some(declaration(id, Some(value)));
        }
        edit_body(self.program, self.function, Block::new(), &mut |expr| {
            if let Some(value) = value_of(expr) {
                *expr = placed(value, expr.span);
            }
        });
        None
    }

    /// The values of the leaves of these places, with all clip distances as one array, and all cull
    /// distances. A variable without a place is left out.
    pub(super) fn outputs(&mut self, leaves: &[Leaf], places: &[Option<Expr>]) -> Vec<Output> {
        let mut outputs = Vec::new();
        for leaf in leaves {
            if let Some(whole) = places[leaf.variable].clone() {
                let value = leaf.steps.iter().fold(whole, |value, &step| self.part(value, step));
                outputs.push(Output { leaf: leaf.clone(), value });
            }
        }
        for builtin in [BuiltIn::ClipDistances, BuiltIn::CullDistance] {
            let mut parts: Vec<_> =
                outputs.extract_if(.., |it| it.leaf.io.builtin == Some(builtin)).collect();
            let number = |io: &Io| io.semantic.as_deref().map_or(0, |it| semantics::parts(it).1);
            parts.sort_by_cached_key(|part| number(&part.leaf.io));
            let mut scalars = Vec::new();
            parts.iter().for_each(|part| self.scalars_of(part.value.clone(), &mut scalars));
            let ty = self.program.types.array(TypeId::F32, Length::Fixed(scalars.len() as u32));
            if let Some(Output { leaf, mut value }) = parts.into_iter().next() {
                if value.ty != ty {
                    value = self.filled(ty, &mut scalars.into_iter());
                }
                outputs.push(Output { leaf: Leaf { ty, ..leaf }, value });
            }
        }
        outputs
    }

    /// Whether a built-in output is taken apart to be given its own type.
    fn spreads(&mut self, leaf: &Leaf) -> bool {
        leaf.io.builtin.is_some_and(|builtin| {
            let types = &mut self.program.types;
            let own = builtin_type(types, builtin).0;
            matches!(types[leaf.ty], Type::Vector(..)) && own != leaf.ty
        })
    }

    /// Replaces each way out of the function. `leave` gets its result, which it may name many
    /// times unless that crosses as it is, adds statements, and gives the new
    /// result.
    pub(super) fn replace_returns(&mut self, leaves: &[Leaf], leave: Leave) {
        let (function, nowhere) = (&mut self.program[self.function], Span::default());
        let (mut body, result) = (function.body.take().unwrap_or_default(), function.result);
        let is_single = matches!(self.program.types[result], Type::Scalar(_) | Type::Vector(..));
        let is_repeated = !is_single || leaves.first().is_some_and(|leaf| self.spreads(leaf));
        // A function that never ends has outputs all the same.
        if !ends(&body) || count_returns(&body) == 0 {
            let zero = (result != TypeId::VOID).then(|| Expr::new(ExprKind::Zero, result, nowhere));
            body.push(Stmt::new(StmtKind::Return(zero), nowhere));
        }
        rewrite_blocks(&mut body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                if let StmtKind::Return(value) = &mut stmt.kind {
                    let mut result = value.take();
                    block.extend(result.take_if(|it| it.ty == TypeId::VOID).map(Stmt::expr));
                    if is_repeated && !matches!(result, Some(Expr { kind: ExprKind::Local(_), .. }))
                    {
                        result = result.map(|result| self.save(block, "result", result));
                    }
                    let first = block.len();
                    *value = leave(self, result, block);
                    block[first..].iter_mut().for_each(|added| added.span = stmt.span);
                }
                block.push(stmt);
            }
        });
        body.pop_if(|last| last.kind == StmtKind::Return(None));
        self.program[self.function].body = Some(body);
    }
}

/// The leaves of one variable, each with the value that `read` gives it.
pub(super) fn read_leaves<'l>(
    leaves: &'l [Leaf],
    variable: usize,
    read: &mut dyn FnMut(&Leaf) -> Expr,
) -> Vec<(&'l [u32], Expr)> {
    let own = leaves.iter().filter(|leaf| leaf.variable == variable);
    own.map(|leaf| (&leaf.steps[..], read(leaf))).collect()
}
