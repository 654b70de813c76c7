//! Passes places to functions in targets that have no pointers, or only some.

use super::effects::{Analysis, Effects, Use, is_place, origin};
use super::saving::placed;
use crate::{Builder, Reach};
use naga::AddressSpace;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_tree::{
    Block, Expr, ExprKind, Function, FunctionId, Length, Local, LocalId, Mode, Op, Parameter,
    Program, Storage, Type, TypeId, rewrite_exprs,
};

/// The most nodes in all the copies of functions together.
const MAX_COPIED_NODES: usize = 2_000_000;

/// What a target can point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointers {
    None,
    /// Locals and private globals, but no part of one.
    WholeVariables,
    /// Whatever WGSL can.
    Any,
}

/// Removes each `Mode::Ref` that `pointers` does not cover, and gives the rest their `space`. It
/// becomes `InOut` or `In` where copying cannot be told from sharing. Otherwise the function is copied
/// for each root place, and takes the indices. So is one that uses an `InOut` parameter atomically.
/// With `Pointers::Any` a WGSL source is left as it is; any other follows [`super::remove_aliases`].
pub fn remove_references(program: &mut Program, pointers: Pointers) -> Result<(), Diagnostic> {
    if pointers == Pointers::Any && program.language == Language::Wgsl {
        return Ok(());
    }
    let analysis = Analysis::of(program);
    let originals = (0..).map(FunctionId).zip(&program.functions).filter(|(id, function)| {
        function.body.is_some()
            && function.parameters.iter().any(|it| is_reference(&analysis, *id, it))
    });
    let originals: FxHashMap<_, _> = originals.map(|(id, it)| (id, (it.clone(), false))).collect();
    if originals.is_empty() {
        return Ok(());
    }
    // The analysis speaks of the functions as they were.
    let mut before = program.clone();
    before.functions.iter_mut().for_each(|function| function.body = None);
    let (mut callers, reach) = (Vec::new(), Reach::of(program));
    for id in (0..program.functions.len() as u32).map(FunctionId) {
        match originals.contains_key(&id) {
            true => program[id].body = None,
            false => callers.push(Job { id, original: id, places: Vec::new() }),
        }
    }
    let (copies, nodes) = (FxHashMap::default(), 0);
    let mut pass = References {
        pointers,
        analysis,
        before,
        originals,
        copies,
        jobs: callers,
        known_locals: 0,
        nodes,
    };
    pass.finish(program)?;
    // With no entry point, a function that nothing calls is still shown.
    for &id in reach
        .functions
        .iter()
        .rev()
        .filter(|_| pass.before.entry_points.is_empty())
        .collect::<Vec<_>>()
    {
        pass.keep_uncalled(program, id);
        pass.finish(program)?;
    }
    Ok(())
}

fn is_reference(analysis: &Analysis, function: FunctionId, parameter: &Parameter) -> bool {
    parameter.mode == Mode::Ref
        || parameter.mode != Mode::In
            && analysis.use_of_local(function, parameter.local) == Use::Atomic
}

/// A function whose calls are still to be rewritten.
struct Job {
    id: FunctionId,
    original: FunctionId,
    /// What stands for each parameter that is gone.
    places: Vec<(LocalId, Expr)>,
}

/// How one copy of a function is called.
#[derive(Default)]
struct Signature {
    /// The parameter that each argument comes from, and how it is passed.
    slots: Vec<Slot>,
    /// For each parameter that is gone, its place, with an `Operand` for each slot.
    places: Vec<(usize, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    parameter: usize,
    /// Empty for the parameter itself, and otherwise what part of its place this is.
    role: &'static str,
    ty: TypeId,
    mode: Mode,
    space: Option<AddressSpace>,
}

type Key = (FunctionId, Vec<Slot>, Vec<(u32, u32, TypeId)>);

struct References {
    pointers: Pointers,
    analysis: Analysis,
    before: Program,
    /// Each function that takes a reference, and whether a copy has taken its id.
    originals: FxHashMap<FunctionId, (Function, bool)>,
    copies: FxHashMap<Key, FunctionId>,
    jobs: Vec<Job>,
    /// How many locals the function that is being rewritten had, before it was copied.
    known_locals: usize,
    nodes: usize,
}

impl References {
    fn finish(&mut self, program: &mut Program) -> Result<(), Diagnostic> {
        while let Some(Job { id, original, places }) = self.jobs.pop() {
            let Some(mut body) = program[id].body.take() else { continue };
            self.analysis.enter(&self.before, original, &body);
            self.known_locals = self.before[original].locals.len();
            rewrite_exprs(&mut body, &mut |expr| {
                self.nodes += usize::from(id != original);
                substitute(program, expr, &places);
            });
            if self.nodes > MAX_COPIED_NODES {
                let message = format!(
                    "copying `{}` for each variable that it is passed takes the shader past the limit of {MAX_COPIED_NODES} operations",
                    program[id].name
                );
                return Err(Diagnostic::error(message, program[id].span));
            }
            self.calls(&mut Builder { program, function: id }, &mut body);
            program[id].body = Some(body);
        }
        Ok(())
    }

    /// Outer calls come first, so that the analysis sees their arguments as they were.
    fn calls(&mut self, builder: &mut Builder, block: &mut Block) {
        for stmt in block {
            stmt.for_each_expr_mut(&mut |expr| self.expr(builder, expr));
            stmt.for_each_block_mut(&mut |inner| self.calls(builder, inner));
        }
    }

    fn expr(&mut self, builder: &mut Builder, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Sequence(block, _) => self.calls(builder, block),
            ExprKind::Call(callee, arguments) if self.originals.contains_key(callee) => {
                let signature = self.pass(builder, *callee, arguments);
                *callee = self.copy(builder.program, *callee, signature);
            }
            _ => {}
        }
        expr.for_each_operand_mut(&mut |operand| self.expr(builder, operand));
    }

    /// Rewrites the arguments of a call.
    fn pass(&self, builder: &Builder, callee: FunctionId, arguments: &mut Vec<Expr>) -> Signature {
        let parameters = &self.before[callee].parameters;
        let shared: Vec<_> =
            (0..arguments.len()).map(|at| self.is_shared(callee, arguments, at)).collect();
        let mut signature = Signature::default();
        for (index, mut argument) in std::mem::take(arguments).into_iter().enumerate() {
            let parameter = &parameters[index];
            let ty = self.before[callee][parameter.local].ty;
            let own = Slot {
                parameter: index,
                role: "",
                ty,
                mode: parameter.mode,
                space: parameter.space,
            };
            let space = space_of(builder, &argument);
            let is_variable = matches!(space, Some(AddressSpace::Function | AddressSpace::Private));
            let is_converted = matches!(argument.kind, ExprKind::Convert(_));
            let slot = if !is_reference(&self.analysis, callee, parameter)
                || parameter.mode != Mode::Ref && (is_variable || is_converted)
            {
                Some(own)
            } else if self.can_point(builder.program, &argument, space)
                && (!shared[index] || self.pointers != Pointers::Any)
            {
                Some(Slot { mode: Mode::Ref, space, ..own })
            } else if is_variable && !shared[index] && self.pointers != Pointers::WholeVariables {
                Some(Slot { mode: self.copying(callee, parameter), space: None, ..own })
            } else {
                None
            };
            if let Some(slot) = slot {
                signature.slots.push(slot);
                arguments.push(argument);
                continue;
            }
            let mut parts =
                Parts { signature: &mut signature, arguments, own, space, pointers: self.pointers };
            parts.take(builder.program, &mut argument);
            signature.places.push((index, argument));
        }
        signature
    }

    fn copying(&self, callee: FunctionId, parameter: &Parameter) -> Mode {
        if self.analysis.use_of_local(callee, parameter.local) == Use::Name {
            Mode::In
        } else {
            Mode::InOut
        }
    }

    /// Whether a copy of this argument could be told from the place itself.
    fn is_shared(&self, callee: FunctionId, arguments: &[Expr], index: usize) -> bool {
        let (program, analysis) = (&self.before, &self.analysis);
        let parameters = &program[callee].parameters;
        if !is_reference(analysis, callee, &parameters[index]) {
            return false;
        }
        let writes = |at: usize| self.copying(callee, &parameters[at]) == Mode::InOut;
        let (root, storage) =
            (&origin(&arguments[index]).kind, analysis.storage(program, &arguments[index]));
        let own = if writes(index) { Effects::writing(storage) } else { Effects::reading(storage) };
        matches!(root, ExprKind::Local(local) if local.index() >= self.known_locals)
            || own.conflicts(analysis.call(callee))
            || arguments.iter().enumerate().any(|(at, other)| {
                let is_pointer = at != index && parameters[at].mode == Mode::Ref;
                is_pointer && origin(other).kind == *root && (writes(at) || writes(index))
                    || at > index && analysis.value(program, other).writes & storage != 0
            })
    }

    fn can_point(&self, program: &Program, place: &Expr, space: Option<AddressSpace>) -> bool {
        let is_whole = matches!(place.kind, ExprKind::Local(_) | ExprKind::Global(_));
        let is_component = place.base().is_some_and(|base| {
            matches!(place.kind, ExprKind::MatrixSwizzle(..))
                || matches!(program.types[base.ty], Type::Vector(..) | Type::Scalar(_))
        });
        // Another language's buffers and workgroup memory may be declared as other types.
        matches!(space, Some(AddressSpace::Function | AddressSpace::Private))
            && match self.pointers {
                Pointers::None => false,
                Pointers::WholeVariables => is_whole,
                Pointers::Any => !is_component,
            }
    }

    fn keep_uncalled(&mut self, program: &mut Program, id: FunctionId) {
        let Some((function, false)) = self.originals.get(&id) else { return };
        let slots = function.parameters.iter().enumerate().map(|(parameter, declared)| {
            let ty = function[declared.local].ty;
            let own = Slot { parameter, role: "", ty, mode: declared.mode, space: None };
            match declared.space {
                _ if declared.mode != Mode::Ref => Some(own),
                None | Some(AddressSpace::Function | AddressSpace::Private) => {
                    Some(Slot { mode: self.copying(id, declared), ..own })
                }
                _ => None,
            }
        });
        if let Some(slots) = slots.collect() {
            self.copy(program, id, Signature { slots, places: Vec::new() });
        }
    }

    fn copy(
        &mut self,
        program: &mut Program,
        callee: FunctionId,
        signature: Signature,
    ) -> FunctionId {
        let key = (callee, signature.slots.clone(), shape(&signature.places));
        if let Some(&known) = self.copies.get(&key) {
            return known;
        }
        let Some((original, is_taken)) = self.originals.get_mut(&callee) else { return callee };
        let mut copy = Function { parameters: Vec::new(), ..original.clone() };
        for slot in &signature.slots {
            let mut parameter = original.parameters[slot.parameter].clone();
            if !slot.role.is_empty() {
                let name = format!("{}_{}", copy[parameter.local].name, slot.role);
                parameter.local = copy.add_local(Local::new(name, slot.ty, Span::default()));
            }
            copy[parameter.local].qualifiers.constant &= parameter.mode == Mode::In;
            copy.parameters.push(Parameter { mode: slot.mode, space: slot.space, ..parameter });
        }
        let mut places = Vec::new();
        for (parameter, mut place) in signature.places {
            place.rewrite(&mut |part| match part.kind {
                ExprKind::Operand(slot) => {
                    part.kind = ExprKind::Local(copy.parameters[slot as usize].local)
                }
                ExprKind::Global(id)
                    if *is_taken && !copy.name.ends_with(&format!("_{}", program[id].name)) =>
                {
                    copy.name = format!("{}_{}", copy.name, program[id].name)
                }
                _ => {}
            });
            places.push((original.parameters[parameter].local, place));
        }
        let id = match std::mem::replace(is_taken, true) {
            true => program.add_function(copy),
            false => {
                program[callee] = copy;
                callee
            }
        };
        self.copies.insert(key, id);
        self.jobs.push(Job { id, original: callee, places });
        id
    }
}

/// Takes a place apart into what the callee can name, and what it must be given.
struct Parts<'a> {
    signature: &'a mut Signature,
    arguments: &'a mut Vec<Expr>,
    own: Slot,
    space: Option<AddressSpace>,
    pointers: Pointers,
}

impl Parts<'_> {
    fn take(&mut self, program: &Program, place: &mut Expr) {
        let has_parts = is_place(place) && !matches!(place.kind, ExprKind::Local(_));
        match &mut place.kind {
            ExprKind::Global(_) => {}
            ExprKind::Local(_) if !program.types.is_resource(place.ty) => {
                let slots = self.signature.slots.iter().zip(&*self.arguments);
                let mut known =
                    slots.map(|(slot, it)| slot.role == "whole" && it.kind == place.kind);
                match (known.position(|is_same| is_same), self.pointers) {
                    (Some(slot), _) => place.kind = ExprKind::Operand(slot as u32),
                    (None, Pointers::None) => self.give(place, "whole", Mode::InOut, None),
                    (None, _) => self.give(place, "whole", Mode::Ref, self.space),
                }
            }
            // Its statements run before the call, with whatever is passed next.
            ExprKind::Sequence(before, last) => {
                let (before, first) = (std::mem::take(before), self.arguments.len());
                *place = last.take();
                self.take(program, place);
                if self.arguments.len() == first {
                    self.give(&mut Expr::uint(0, place.span), "unused", Mode::In, None);
                }
                let argument = &mut self.arguments[first];
                let (ty, span) = (argument.ty, argument.span);
                *argument = Expr::new(ExprKind::Sequence(before, argument.take().into()), ty, span);
            }
            ExprKind::Convert(inner) => self.take(program, inner),
            _ if has_parts => {
                let role =
                    if matches!(place.kind, ExprKind::Index(..)) { "index" } else { "offset" };
                let mut is_base = true;
                place.for_each_operand_mut(&mut |operand| match std::mem::take(&mut is_base) {
                    true => self.take(program, operand),
                    false => self.give(operand, role, Mode::In, None),
                });
            }
            _ => self.give(place, "whole", Mode::In, None),
        }
    }

    fn give(
        &mut self,
        part: &mut Expr,
        role: &'static str,
        mode: Mode,
        space: Option<AddressSpace>,
    ) {
        let mark = Expr::new(ExprKind::Operand(self.arguments.len() as u32), part.ty, part.span);
        self.signature.slots.push(Slot { role, ty: part.ty, mode, space, ..self.own });
        self.arguments.push(std::mem::replace(part, mark));
    }
}

fn space_of(builder: &Builder, place: &Expr) -> Option<AddressSpace> {
    let program = &*builder.program;
    match origin(place).kind {
        ExprKind::Local(local) => {
            let parameter =
                program[builder.function].parameters.iter().find(|it| it.local == local);
            parameter.and_then(|it| it.space).or(Some(AddressSpace::Function))
        }
        ExprKind::Global(id) if program[id].storage == Storage::Private => {
            Some(AddressSpace::Private)
        }
        _ => None,
    }
}

/// Numbers that are equal for equal places, wherever they were written.
fn shape(places: &[(usize, Expr)]) -> Vec<(u32, u32, TypeId)> {
    let mut shape = Vec::new();
    for (_, place) in places {
        place.visit(&mut |part| {
            let digits = |all: u32, next: u8| all * 17 + u32::from(next) + 1;
            let (kind, detail) = match &part.kind {
                ExprKind::Global(id) => (0, id.0),
                ExprKind::Operand(slot) => (1, *slot),
                ExprKind::Member(_, index) => (2, *index),
                ExprKind::Swizzle(_, picks) => (3, picks.iter().copied().fold(0, digits)),
                ExprKind::MatrixSwizzle(_, picks) => {
                    (4, picks.iter().map(|(i, j)| i * 4 + j).fold(0, digits))
                }
                ExprKind::Op(_, arguments) => (5, arguments.len() as u32),
                ExprKind::Index(..) => (6, 0),
                ExprKind::Contents(_) => (7, 0),
                _ => (8, 0),
            };
            shape.push((kind, detail, part.ty));
        });
    }
    shape
}

fn substitute(program: &Program, expr: &mut Expr, places: &[(LocalId, Expr)]) {
    match &expr.kind {
        ExprKind::Local(local) => {
            let Some((_, place)) = places.iter().find(|(gone, _)| gone == local) else { return };
            // An untyped buffer may be passed as a shorter one.
            let is_shortened = matches!(program.types[expr.ty], Type::Array(_, Length::Fixed(_)));
            *expr =
                Expr { ty: if is_shortened { expr.ty } else { place.ty }, ..placed(place, expr) };
        }
        ExprKind::Op(Op::ArrayLength, arguments) if !places.is_empty() => {
            if let Type::Array(_, Length::Fixed(length)) = program.types[arguments[0].ty] {
                *expr = Expr::uint(length, expr.span).convert(expr.ty);
            }
        }
        _ => {}
    }
}
