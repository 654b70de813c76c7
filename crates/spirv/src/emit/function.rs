//! Functions and their locals.

use super::place::{Place, Root};
use super::stmt::Exit;
use super::{Emitter, usage};
use crate::grammar::{Op, class};
use crate::module::{Function, Id, Instruction, Origin, Words};
use rustc_hash::FxHashMap;
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, LocalId, Mode, Program, Qualifiers, TypeId,
};

const PARAMETERS: usize = 255;

/// The function that is being written.
#[derive(Default)]
pub(super) struct Frame {
    pub source: Option<FunctionId>,
    /// A global's initialiser is being written instead.
    pub is_constant: bool,
    pub code: Function,
    pub variables: Vec<Instruction>,
    /// The label of the open block, or 0 where control cannot be.
    pub block: Id,
    /// The one that was closed last.
    pub previous_block: Id,
    pub depth: usize,
    pub exits: Vec<Exit>,
    pub locals: Vec<Option<Place>>,
    pub needs_variable: Vec<bool>,
    /// The places of the assignments that are being evaluated.
    pub targets: Vec<Place>,
    /// The global variables and the functions that it names, with repeats.
    pub uses: Vec<Id>,
    pub last_relaxed: Id,
}

pub(super) struct Functions {
    /// By function, its id or 0.
    ids: Vec<Id>,
    /// By function, an entry point that calls it.
    owners: Vec<usize>,
    waiting: Vec<FunctionId>,
    /// The global variables and the functions that each names.
    pub uses: FxHashMap<Id, Vec<Id>>,
    /// Each with its place in the source.
    pub done: Vec<(u32, Function)>,
}

impl Functions {
    pub fn new(program: &Program, owned: &[(FunctionId, usize)]) -> Self {
        let count = program.functions.len();
        let mut owners = vec![0; count];
        owned.iter().for_each(|(function, entry)| owners[function.index()] = *entry);
        let (waiting, uses, done) = Default::default();
        Self { ids: vec![0; count], owners, waiting, uses, done }
    }
}

impl<'a> Emitter<'a> {
    /// For what differs between entry points, the one that the function is written for.
    pub(super) fn entry(&self) -> Option<&'a EntryPoint> {
        let owner = self.frame.source.map_or(0, |it| self.functions.owners[it.index()]);
        self.program.entry_points.get(owner)
    }

    /// The id of a function, which [`write_called`](Self::write_called) then writes.
    pub(super) fn function_id(&mut self, function: FunctionId) -> Id {
        let id = &mut self.functions.ids[function.index()];
        if *id == 0 {
            *id = self.module.new_id();
            self.functions.waiting.push(function);
        }
        self.frame.uses.push(*id);
        *id
    }

    /// Each argument for an output is a whole local.
    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[Expr]) -> Id {
        let function = &self.program[callee];
        let mut words = Words::from_slice(&[self.function_id(callee)]);
        for (argument, parameter) in arguments.iter().zip(&function.parameters) {
            words.push(match (parameter.mode, &argument.kind) {
                (Mode::In, _) => {
                    let value = self.value(argument);
                    self.convert(value, argument.ty, function[parameter.local].ty)
                }
                (_, ExprKind::Local(local)) => {
                    let place = self.local(*local);
                    self.pointer(&place, 0)
                }
                _ => self.unexpected("this argument"),
            });
        }
        let ty = self.ty(function.result);
        self.emit(Op::FunctionCall, ty, &words)
    }

    pub(super) fn write_called(&mut self) {
        while let Some(function) = self.functions.waiting.pop() {
            self.function(function, self.functions.ids[function.index()]);
        }
    }

    pub(super) fn function(&mut self, source: FunctionId, id: Id) {
        let function = &self.program[source];
        (self.span, self.origin) = (function.span, Origin::of(function.span));
        self.frame = Frame {
            source: Some(source),
            locals: vec![None; function.locals.len()],
            needs_variable: usage::variables(self.program, function),
            ..Frame::default()
        };
        self.at_most(PARAMETERS, function.parameters.len(), "parameters");
        let mut signature = Words::from_slice(&[self.ty(function.result)]);
        for parameter in &function.parameters {
            let ty = self.ty(function[parameter.local].ty);
            let is_pointer = parameter.mode != Mode::In;
            signature.push(if is_pointer { self.pointer_type(class::FUNCTION, ty) } else { ty });
        }
        let ty = self.intern(Op::TypeFunction, 0, &signature);
        self.frame.code.push(Instruction::new(
            Op::Function,
            signature[0],
            id,
            &[0, ty],
            self.origin,
        ));
        self.name(id, &function.name);
        self.qualify(id, function.result, function.result_qualifiers);

        let mut copies = Vec::new();
        for (parameter, &ty) in function.parameters.iter().zip(&signature[1..]) {
            let (local, id) = (&function[parameter.local], self.module.new_id());
            let outer = self.enter(local.span);
            self.frame.code.push(Instruction::new(Op::FunctionParameter, ty, id, &[], self.origin));
            self.name(id, &local.name);
            self.qualify(id, local.ty, local.qualifiers);
            self.leave(outer);
            self.frame.locals[parameter.local.index()] = match parameter.mode {
                Mode::In if self.frame.needs_variable[parameter.local.index()] => {
                    copies.push((parameter.local, id));
                    None
                }
                Mode::In => Some(Place::value(id, local.ty)),
                _ => Some(Place::local(id, local.ty)),
            };
        }
        let [label] = self.labels();
        self.open(label);
        let start = self.frame.code.len();
        for (local, value) in copies {
            self.define(local, value, function[local].ty);
        }
        match &function.body {
            Some(body) => self.statements(body),
            None => drop(self.fail(format!("`{}` is declared and never defined", function.name))),
        }
        if let Some(brace) = function.body_span.end.checked_sub(1)
            && function.body_span.end > function.body_span.start
        {
            self.origin = Origin(brace);
        }
        if self.frame.block != 0 {
            self.give_back(None);
        }
        let Frame { mut code, variables, uses, .. } = std::mem::take(&mut self.frame);
        code.push(Instruction::new(Op::FunctionEnd, 0, 0, &[], self.origin));
        code.splice(start..start, variables);
        self.functions.uses.insert(id, uses);
        self.functions.done.push((source.0, code));
    }

    /// Records what the qualifiers of a declaration say about its id.
    pub(super) fn qualify(&mut self, id: Id, ty: TypeId, qualifiers: Qualifiers) {
        self.relax(&[id], ty, qualifiers);
        self.mark(id, ty, qualifiers);
    }

    fn mark(&mut self, id: Id, ty: TypeId, qualifiers: Qualifiers) {
        let members = self.types.members(self.innermost(ty).0);
        if qualifiers.precise || members.iter().any(|it| it.qualifiers.precise) {
            self.marks.precise.push(id);
        }
        if qualifiers.non_uniform || members.iter().any(|it| it.qualifiers.non_uniform) {
            self.marks.non_uniform.push(id);
        }
    }

    /// Returns this value of this type, or else zero.
    pub(super) fn give_back(&mut self, value: Option<(Id, TypeId)>) {
        let result = self.frame.source.map_or(TypeId::VOID, |it| self.program[it].result);
        let value = match value {
            _ if result == TypeId::VOID => return self.close(Op::Return, &[]),
            Some((value, ty)) => self.convert(value, ty, result),
            None => self.zero(result),
        };
        self.close(Op::ReturnValue, &[value]);
    }

    fn variable(&mut self, name: &str, ty: TypeId) -> Id {
        let pointee = self.ty(ty);
        let (pointer, id) = (self.pointer_type(class::FUNCTION, pointee), self.module.new_id());
        let variable = Instruction::new(Op::Variable, pointer, id, &[class::FUNCTION], self.origin);
        self.frame.variables.push(variable);
        self.name(id, name);
        id
    }

    pub(super) fn temporary(&mut self, name: &str, ty: TypeId) -> Place {
        Place::local(self.variable(name, ty), ty)
    }

    /// The place of a local, which becomes a variable if it has none yet.
    pub(super) fn local(&mut self, local: LocalId) -> Place {
        let (Some(function), Some(known)) =
            (self.frame.source, self.frame.locals.get(local.index()))
        else {
            return Place::value(self.unexpected("this constant"), TypeId::U32);
        };
        if let Some(place) = known {
            return place.clone();
        }
        let declared = &self.program[function][local];
        let outer = self.enter(declared.span);
        let id = self.variable(&declared.name, declared.ty);
        self.qualify(id, declared.ty, declared.qualifiers);
        self.leave(outer);
        self.frame.locals[local.index()].insert(Place::local(id, declared.ty)).clone()
    }

    /// Gives a local its first value, which has the type `ty`.
    pub(super) fn define(&mut self, local: LocalId, value: Id, ty: TypeId) {
        let Some(function) = self.frame.source else { return };
        let declared = &self.program[function][local];
        let mut value = self.convert(value, ty, declared.ty);
        // A pass may declare one local in several places.
        let known = self.frame.locals[local.index()].as_ref().map(|place| place.root);
        if self.frame.needs_variable[local.index()] || matches!(known, Some(Root::Variable { .. }))
        {
            let place = self.local(local);
            return self.store(&place, value);
        }
        let outer = self.enter(declared.span);
        if declared.span.end > declared.span.start {
            value = self.named(declared.ty, value, &declared.name);
        } else if self.module.globals.get(value).is_none() && value != 0 {
            self.name(value, &declared.name);
        }
        self.leave(outer);
        self.mark(value, declared.ty, declared.qualifiers);
        self.frame.locals[local.index()] = Some(Place::value(value, declared.ty));
    }
}
