//! Works out which resource each operation uses, since no target can choose between bindings at
//! run time.
//!
//! A value that holds resources is split in two: which resources those are, known here, and a
//! *carrier* for the rest, which is its plain data and its indices into arrays of resources.

mod calls;
mod carriers;
mod statements;
mod values;

use super::with_innermost;
use crate::flow::Analysis;
use crate::{Builder, Reach};
use calls::{Instance, Passing, Usage};
use carriers::{Carriers, Form};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::Layouts;
use shaderlens_interface::held::{HeldByLocals, HeldId, Holdings};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{
    Block, Constants, Evaluator, Expr, ExprKind, Function, FunctionId, GlobalId, Known, Literal,
    LocalId, Op, Program, Stmt, StmtKind, Storage, Type, TypeId, visit_exprs,
};
use std::rc::Rc;
use values::Value;

/// Leaves a resource only as a `Global`, an `Index` of one, or a `Construct` of a texture and a
/// sampler, in the operation that uses it. No local, member or result holds one, nor a parameter
/// unless `passes` allows its argument and the function only uses it: functions are copied for each
/// set of resources that they are given. It follows [`bind_resources`](super::bind_resources).
pub fn resolve_resources(
    program: &mut Program,
    passes: &dyn Fn(&Program, &Expr) -> bool,
) -> Result<(), Diagnostic> {
    let reach = Reach::of(program);
    let mut resolver = Resolver {
        analysis: Analysis::of(program),
        carriers: Carriers::new(program),
        constants: Constants::of(program),
        layouts: Layouts::new(program),
        non_uniform: has_non_uniform(program),
        program,
        passes,
        holdings: Holdings::default(),
        shapes: FxHashMap::default(),
        empty: FxHashSet::default(),
        statics: FxHashMap::default(),
        usages: FxHashMap::default(),
        originals: FxHashMap::default(),
        instances: FxHashMap::default(),
        copies: Vec::new(),
        frame: Frame::new(FunctionId(0)),
        work: 0,
        error: None,
    };
    let globals = (0..resolver.program.globals.len() as u32).map(GlobalId);
    globals.clone().for_each(|id| resolver.strip_uniform(id));
    for id in globals {
        resolver.initialiser(id);
        if let Some(error) = resolver.error.take().filter(|_| reach.has_global(id)) {
            return Err(error);
        }
    }
    resolver.roots();
    resolver.error.map_or(Ok(()), Err)
}

fn has_non_uniform(program: &Program) -> bool {
    program.functions.iter().any(|function| {
        let mut found = function.locals.iter().any(|local| local.qualifiers.non_uniform);
        visit_exprs(function.body.as_deref().unwrap_or_default(), &mut |expr| {
            found |= matches!(expr.kind, ExprKind::Op(Op::NonUniform, _));
        });
        found
    })
}

struct Resolver<'a> {
    program: &'a mut Program,
    passes: &'a dyn Fn(&Program, &Expr) -> bool,
    /// Of the functions as they were written.
    analysis: Analysis,
    carriers: Carriers,
    constants: Constants,
    layouts: Layouts,
    /// Some index may differ between invocations, so any that is carried may.
    non_uniform: bool,
    holdings: Holdings,
    /// The resources inside each uniform that has any.
    shapes: FxHashMap<GlobalId, Rc<values::Shape>>,
    /// The uniforms that hold no data.
    empty: FxHashSet<GlobalId>,
    statics: FxHashMap<GlobalId, HeldId>,
    usages: FxHashMap<FunctionId, Rc<Usage>>,
    /// Each function that has been rewritten, as it was, if it may be copied.
    originals: FxHashMap<FunctionId, Option<Function>>,
    instances: FxHashMap<(FunctionId, Vec<Passing>), Instance>,
    /// Each function that is made for some resources, its original, and their names.
    copies: Vec<(FunctionId, FunctionId, String)>,
    frame: Frame,
    /// How many expressions copying has added.
    work: usize,
    error: Option<Diagnostic>,
}

/// The function that is being rewritten.
struct Frame {
    function: FunctionId,
    usage: Rc<Usage>,
    held: HeldByLocals,
    /// How many loops and switches are open.
    depth: usize,
    /// The locals that are only another name for something.
    names: FxHashMap<LocalId, Value>,
    /// The scalars that keep a constant value.
    known: FxHashMap<LocalId, Known>,
    /// The parameters that the function gives back.
    outputs: Vec<LocalId>,
    /// What its result holds, and then each of those.
    returned: Vec<HeldId>,
}

impl Frame {
    fn new(function: FunctionId) -> Self {
        Self {
            function,
            usage: Rc::default(),
            held: HeldByLocals::default(),
            depth: 0,
            names: FxHashMap::default(),
            known: FxHashMap::default(),
            outputs: Vec::new(),
            returned: Vec::new(),
        }
    }
}

impl Resolver<'_> {
    fn build(&mut self) -> Builder<'_> {
        Builder { program: self.program, function: self.frame.function }
    }

    fn fail(&mut self, message: &str, span: Span) {
        let span = Some(span).filter(|span| span.end > span.start);
        self.error.get_or_insert(Diagnostic::error(message, span));
    }

    /// Counts what copying adds, and tells whether to go on.
    fn spend(&mut self, work: usize, span: Span) -> bool {
        const LIMIT: usize = 2_000_000;
        self.work += work;
        if self.work > LIMIT {
            self.fail(&format!("the shader grows past the limit of {LIMIT} operations here"), span);
        }
        self.work <= LIMIT
    }

    fn holds(&mut self, ty: TypeId) -> bool {
        self.carriers.holders.holds(&self.program.types, ty)
    }

    fn carrier(&mut self, ty: TypeId, form: Form) -> Option<TypeId> {
        self.carriers.of(&mut self.program.types, ty, form)
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.program, &self.constants).with_locals(&self.frame.known)
    }

    fn known_bool(&self, condition: &Expr) -> Option<bool> {
        Some(self.evaluator().literal(condition)? == Literal::Bool(true))
    }

    /// Takes the resources out of a uniform's data.
    fn strip_uniform(&mut self, id: GlobalId) {
        let (ty, storage) = (self.program[id].ty, self.program[id].storage);
        if storage != Storage::Uniform || self.program[id].init.is_none() || !self.holds(ty) {
            return;
        }
        let shape = self.program[id].init.take().map(|shape| values::Shape::of(&shape));
        self.shapes.extend(shape.map(|shape| (id, shape)));
        let inner = shaderlens_interface::resources::innermost(&self.program.types, ty);
        let stored = match self.program.types[inner] {
            Type::Buffer(buffer)
                if self.layouts.of_buffer(&self.program.types, buffer).is_empty() =>
            {
                None
            }
            Type::Buffer(mut buffer) => {
                self.carrier(buffer.contents, Form::Stored).map(|contents| {
                    buffer.contents = contents;
                    let inner = self.program.types.intern(Type::Buffer(buffer));
                    with_innermost(&mut self.program.types, ty, inner)
                })
            }
            _ => self.carrier(ty, Form::Stored),
        };
        match stored {
            Some(stored) => self.program[id].ty = stored,
            None => drop(self.empty.insert(id)),
        }
    }

    /// One that needs statements becomes a function.
    fn initialiser(&mut self, id: GlobalId) {
        let (ty, span) = (self.program[id].ty, self.program[id].span);
        if self.program[id].storage == Storage::Uniform {
            return;
        }
        let carrier = self.carrier(ty, Form::Carried);
        self.program[id].ty = carrier.unwrap_or(TypeId::U32);
        let Some(mut init) = self.program[id].init.take() else { return };
        let (mut involves_resources, mut before) = (false, Block::new());
        init.visit(&mut |expr| involves_resources |= self.holds(expr.ty));
        if involves_resources {
            let name = format!("initial_{}", self.program[id].name);
            let helper = Function::new(name, self.program[id].ty, Span::default());
            self.frame = Frame::new(self.program.add_function(helper));
        }
        let held = self.carry(&mut init, &mut before);
        self.statics.insert(id, held);
        if carrier.is_none() {
            init = Expr::uint(0, span);
        }
        if involves_resources && (!before.is_empty() || init.needs_locals()) {
            let helper = self.frame.function;
            before.push(Stmt::new(StmtKind::Return(Some(init)), span));
            self.program[helper].body = Some(before);
            self.originals.insert(helper, None);
            init = self.build().call(helper, Vec::new(), span);
        }
        self.program[id].init = Some(init);
    }
}
