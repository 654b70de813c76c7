//! How the value of an expression depends on others, and what calls require.

use super::graph::{Node, Why};
use super::{Analysis, Cause, Dependencies, Input, Scope};
use naga::CollectiveOperation;
use shaderlens_model::Span;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{Expr, ExprKind, FunctionId, GlobalId, LocalId, Mode, Op, Storage, Type};

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub root: Root,
    /// Depends on which part of the root it is.
    pub address: Node,
    /// It is all of the root.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    Local(LocalId),
    Global(GlobalId),
    /// Behind a pointer parameter, and outside any function.
    Writable,
    /// Likewise, or a value.
    ReadOnly,
}

impl Analysis<'_> {
    /// A new node that depends on control flow, as every value does.
    pub(super) fn dependent(&mut self, why: Why, span: Span) -> Node {
        let node = self.graph.told(why, span);
        self.graph.edge(node, self.control);
        node
    }

    fn blank(&mut self) -> Node {
        let node = self.graph.node();
        self.graph.edge(node, self.control);
        node
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Node {
        let node = self.blank();
        self.read(expr, node);
        node
    }

    /// Makes `user` depend on the value of an expression.
    pub(super) fn read(&mut self, expr: &Expr, user: Node) {
        match &expr.kind {
            ExprKind::Local(local) if self.pointers[local.index()].is_none() => {
                self.variables
                    .get(*local)
                    .into_iter()
                    .for_each(|value| self.graph.edge(user, value));
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Contents(_)
            | ExprKind::Member(..)
            | ExprKind::Index(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Op(Op::View, _) => {
                let place = self.place(expr);
                self.load(place, user, expr.span);
            }
            ExprKind::Current => {
                self.targets
                    .last()
                    .copied()
                    .into_iter()
                    .for_each(|it| self.load(it, user, expr.span));
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let before = self.control;
                self.branch_on(left);
                self.graph.edge(user, self.control);
                let mut join = self.variables.join(self.variables.declared);
                self.variables.arrive(&mut join, &mut self.graph);
                self.read(right, user);
                self.variables.arrive(&mut join, &mut self.graph);
                self.variables.resume(join);
                self.control = before;
            }
            ExprKind::Assign { place, value, .. } => self.assign(place, value, expr.span),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, user, expr.span),
            ExprKind::Op(op, arguments) => self.operation(op, arguments, user, expr.span),
            _ => expr.for_each_operand(&mut |operand| self.read(operand, user)),
        }
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let address = self.blank();
        let (root, is_whole) = self.locate(expr, address);
        Place { root, address, is_whole }
    }

    fn locate(&mut self, expr: &Expr, address: Node) -> (Root, bool) {
        match &expr.kind {
            ExprKind::Local(local) => match self.pointers[local.index()] {
                Some(pointer) => {
                    self.graph.edge(address, pointer.address);
                    (pointer.root, pointer.is_whole)
                }
                None => (Root::Local(*local), true),
            },
            ExprKind::Global(global) => (Root::Global(*global), true),
            ExprKind::Swizzle(base, _) if base.ty == expr.ty => self.locate(base, address),
            ExprKind::Contents(base) | ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => {
                (self.locate(base, address).0, false)
            }
            ExprKind::Index(base, index) => {
                let (root, _) = self.locate(base, address);
                self.read(index, address);
                (root, false)
            }
            ExprKind::Op(Op::View, arguments) => {
                let (root, _) = self.locate(&arguments[0], address);
                arguments[1..].iter().for_each(|count| self.read(count, address));
                (root, false)
            }
            _ => {
                self.read(expr, address);
                (Root::ReadOnly, false)
            }
        }
    }

    fn load(&mut self, place: Place, user: Node, span: Span) {
        self.graph.edge(user, place.address);
        let contents = match place.root {
            Root::Local(local) => self.variables.get(local),
            Root::Global(global) if self.is_mutable(global) => {
                Some(self.graph.source(Scope::Subgroup, Why::Mutable(Some(global)), span))
            }
            Root::Global(_) | Root::ReadOnly => None,
            Root::Writable => Some(self.graph.source(Scope::Subgroup, Why::Mutable(None), span)),
        };
        contents.into_iter().for_each(|contents| self.graph.edge(user, contents));
    }

    fn is_mutable(&self, id: GlobalId) -> bool {
        let (global, types) = (&self.program[id], &self.program.types);
        let one = if let Type::Array(one, _) = types[global.ty] { one } else { global.ty };
        matches!(global.storage, Storage::Private | Storage::Workgroup)
            || matches!(types[one], Type::Buffer(buffer) if buffer.access != Access::Read)
    }

    fn assign(&mut self, place: &Expr, value: &Expr, span: Span) {
        let place = self.place(place);
        let node = match place.root {
            Root::Local(local) => self.dependent(Why::Assigned(local), span),
            _ => self.blank(),
        };
        self.targets.push(place);
        self.read(value, node);
        self.targets.pop();
        self.store(place, node);
    }

    fn store(&mut self, place: Place, value: Node) {
        let Root::Local(local) = place.root else { return };
        self.graph.edge(value, place.address);
        if let Some(rest) = self.variables.get(local).filter(|_| !place.is_whole) {
            self.graph.edge(value, rest);
        }
        self.variables.set(local, value);
    }

    fn require(&mut self, node: Node, cause: Cause) {
        self.causes.push(cause);
        self.requirements.push((node, self.causes.len() - 1));
    }

    fn operation(&mut self, op: &Op, arguments: &[Expr], user: Node, span: Span) {
        let site = (self.site)(op, span);
        let cause = |input| site.map(|site| Cause { site, call: span, input, inner: None });
        let mut uniform = None;
        for (index, argument) in arguments.iter().enumerate() {
            match (op, index) {
                (Op::UniformLoad, _) => uniform = Some((index, self.place(argument).address)),
                (Op::ArrayLength | Op::Atomic(_), 0) => {
                    let address = self.place(argument).address;
                    self.graph.edge(user, address);
                }
                (Op::ShuffleDown | Op::ShuffleUp | Op::ShuffleXor, 1) => {
                    uniform = Some((index, self.value(argument)));
                }
                _ => self.read(argument, user),
            }
        }
        let needs = uniform.map(|(index, node)| (node, Input::Argument(index)));
        for (node, input) in [(self.control, Input::Control)].into_iter().chain(needs) {
            cause(input).into_iter().for_each(|it| self.require(node, it));
        }
        let is_writable = |texture: &Expr| matches!(self.program.types[texture.ty], Type::Texture(it) if it.storage == Some(Access::ReadWrite));
        let scope = match op {
            Op::UniformLoad | Op::ControlBarrier(_) => return,
            Op::Subgroup(_, CollectiveOperation::Reduce)
            | Op::Ballot
            | Op::Broadcast
            | Op::BroadcastFirst => Scope::Workgroup,
            Op::Atomic(_) => Scope::Subgroup,
            Op::TextureLoad if is_writable(&arguments[0]) => Scope::Subgroup,
            _ if site.is_some() => Scope::Subgroup,
            _ => return,
        };
        let source = self.graph.source(scope, Why::BuiltIn, span);
        self.graph.edge(user, source);
    }

    fn call(&mut self, function: FunctionId, arguments: &[Expr], user: Node, span: Span) {
        let mut given = Vec::new();
        for (parameter, argument) in self.program[function].parameters.iter().zip(arguments) {
            given.push(match parameter.mode {
                Mode::Ref => self.place(argument),
                _ => Place { root: Root::ReadOnly, address: self.value(argument), is_whole: false },
            });
        }
        let mut inputs = Vec::new();
        for (&place, argument) in given.iter().zip(arguments) {
            let contents = self.graph.node();
            self.load(place, contents, argument.span);
            inputs.push((place.address, contents));
        }
        let control = self.control;
        let supplied = |input| match input {
            Input::Control => control,
            Input::Argument(index) => inputs[index].0,
            Input::Contents(index) => inputs[index].1,
        };
        let summary = &self.summaries[function.index()];
        for &(input, inner) in &summary.needs {
            let cause =
                Cause { call: span, input, inner: Some((function, inner)), ..self.causes[inner] };
            self.require(supplied(input), cause);
        }
        let result = self.produced(&summary.result, &supplied, Why::Returned(function), span);
        self.graph.edge(user, result);
        for (index, dependencies) in &summary.outputs {
            let left = self.produced(
                dependencies,
                &supplied,
                Why::Written(function),
                arguments[*index].span,
            );
            self.store(given[*index], left);
        }
    }

    /// The node for something that a call gives.
    fn produced(
        &mut self,
        dependencies: &Dependencies,
        supplied: &dyn Fn(Input) -> Node,
        why: Why,
        span: Span,
    ) -> Node {
        let node = self.dependent(why, span);
        self.variables.steps += dependencies.inputs.len();
        dependencies.inputs.iter().for_each(|&input| self.graph.edge(node, supplied(input)));
        if let Some((scope, why, span)) = dependencies.differs {
            let source = self.graph.source(scope, why, span);
            self.graph.edge(node, source);
        }
        node
    }
}
