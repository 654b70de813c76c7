//! Stage variables as parameters and results, as HLSL and WGSL have them.

use super::entry::{self, declaration, located_type, read_leaves, split};
use super::{global, rewrite_all};
use crate::flow::{Analysis, Use, own_entry_functions, run_initialisers};
use crate::{Builder, Reach};
use naga::BuiltIn;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::stage::{Direction, Leaf, builtin_type, signature};
use shaderlens_interface::{Api, Layouts};
use shaderlens_model::{Diagnostic, Language, Span, Stage};
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, GlobalId, Io, Local, Member, Mode, Op, Parameter, Program,
    Qualifiers, Stmt, Storage, Struct, Type, TypeId, visit_exprs,
};

/// For HLSL and WGSL. No `Input` or `Output` global is left, and no `Op::Input` that `keeps` refuses.
/// Each entry point takes scalars, vectors and flat structs of them, and gives one such, each with
/// `io.builtin` or `io.location`. One that is so already is left as it is. A stage global becomes
/// a private one only if another function uses it.
pub fn to_stage_parameters(
    program: &mut Program,
    api: Api,
    keeps: &dyn Fn(BuiltIn) -> bool,
) -> Result<(), Diagnostic> {
    entry::replace_inputs(program, &mut |program, builtin| {
        let (ty, name) = builtin_type(&mut program.types, builtin);
        (!keeps(builtin)).then(|| entry::input_global(program, builtin, name, ty))
    });
    read_kept_inputs(program, keeps);
    own_entry_functions(program);
    let shared = shared_globals(program);
    if shared.iter().any(|&id| program[id].storage == Storage::Input) {
        // They must follow the copies of the inputs.
        run_initialisers(program, &|program, init| {
            !init.contains(&|part| match part.kind {
                ExprKind::Global(id) => program[id].storage == Storage::Input,
                _ => matches!(part.kind, ExprKind::Call(..)),
            })
        });
    }
    let (analysis, layouts) = (Analysis::of(program), Layouts::new(program));
    let shared = shared_globals(program);
    let mut pass = Pass { api, shared, analysis, layouts, structs: FxHashMap::default() };
    for index in 0..program.entry_points.len() {
        pass.entry_point(program, index)?;
    }
    // Only now, so that each entry point has read them as they were written.
    for (ty, given) in pass.structs {
        let Type::Struct(id) = program.types[ty] else { continue };
        program.types[id].members.iter_mut().zip(given).for_each(|(member, io)| member.io = io);
    }
    for global in program.globals.iter_mut().filter(|global| is_stage(global.storage)) {
        (global.storage, global.io, global.anonymous) = (Storage::Private, Io::default(), false);
        global.qualifiers.constant = false;
    }
    Ok(())
}

fn is_stage(storage: Storage) -> bool {
    matches!(storage, Storage::Input | Storage::Output)
}

/// What the target reads from anywhere needs no variable.
fn read_kept_inputs(program: &mut Program, keeps: &dyn Fn(BuiltIn) -> bool) {
    let mut kept = FxHashMap::default();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if let (Storage::Input, Some(builtin)) = (global.storage, global.io.builtin)
            && keeps(builtin)
            && program.types.scalar_of(global.ty).is_some()
        {
            kept.insert(id, (builtin, builtin_type(&mut program.types, builtin).0));
        }
    }
    rewrite_all(program, &mut |expr| {
        if let ExprKind::Global(id) = expr.kind
            && let Some(&(builtin, ty)) = kept.get(&id)
        {
            *expr = Expr::op(Op::Input(builtin), Vec::new(), ty, expr.span).convert(expr.ty);
        }
    });
}

/// The stage globals that anything but an entry point's own function uses.
fn shared_globals(program: &Program) -> FxHashSet<GlobalId> {
    let (reach, mut shared) = (Reach::of(program), FxHashSet::default());
    let mut note = |expr: &Expr| match expr.kind {
        ExprKind::Global(id) if is_stage(program[id].storage) => drop(shared.insert(id)),
        _ => {}
    };
    let entries: FxHashSet<_> = program.entry_points.iter().map(|entry| entry.function).collect();
    for &id in reach.functions.iter().filter(|id| !entries.contains(id)) {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut note);
    }
    let initialisers = reach.globals.iter().filter_map(|&id| program[id].init.as_ref());
    initialisers.for_each(|init| init.visit(&mut note));
    let has_value =
        |id: &GlobalId| program[*id].storage == Storage::Output && program[*id].init.is_some();
    shared.extend(reach.globals.iter().copied().filter(has_value));
    shared
}

struct Pass {
    api: Api,
    shared: FxHashSet<GlobalId>,
    analysis: Analysis,
    layouts: Layouts,
    /// The structs that stay in a signature, with what their members were given.
    structs: FxHashMap<TypeId, Vec<Io>>,
}

/// A variable that leaves the stage. The result has no place, nor has one that is left out.
type Leaving = (Leaf, Option<Expr>);

impl Pass {
    fn entry_point(&mut self, program: &mut Program, index: usize) -> Result<(), Diagnostic> {
        let (original, stage) =
            (program.entry_points[index].function, program.entry_points[index].stage);
        let reach = Reach::of_entry(program, &program.entry_points[index]);
        let own = signature(&program[original], Direction::Out);
        let gives_all = own.len() == 1 && own[0].0.is_none();
        let globals = reach.globals.iter().filter(|&&id| program[id].storage == Storage::Output);
        let count = if gives_all { 0 } else { own.len() + globals.count() };
        let function = entry::wrap_if_long(program, index, count);
        let adopted = reach
            .globals
            .iter()
            .copied()
            .filter(|&id| is_stage(program[id].storage))
            .collect::<FxHashSet<_>>();
        if function != original {
            self.shared.extend(&adopted);
        }
        let parameters = program[function].parameters.clone();
        let leaving = own.into_iter().map(|(at, variable)| {
            (variable, at.map(|at| entry::local(&program[function], parameters[at].local)))
        });
        let mut leaving: Vec<_> = leaving.collect();
        let given = parameters.iter().filter(|parameter| parameter.mode == Mode::Out);
        let mut prologue: Block = given.map(|it| zeroed(program, function, it.local)).collect();
        let unused = self.adopt_globals(program, function, &adopted, &mut leaving, &mut prologue);

        let build = &mut Builder { program, function };
        let is_changed = |parameter: &Parameter| {
            let is_own = parameters.iter().any(|it| it.local == parameter.local);
            is_own && self.analysis.use_of_local(original, parameter.local) != Use::Name
                || parameter.mode != Mode::In
        };
        let changed = build.program[function].parameters.iter().map(is_changed).collect::<Vec<_>>();
        self.outputs(build, stage, leaving)?;
        entry::edit_body(build.program, function, prologue, &mut |_| {});
        self.inputs(build, stage, &changed, &unused)
    }

    /// Gives each `Input` global a parameter and adds each `Output` to `leaving`. It gives the
    /// parameters that only hold a location.
    fn adopt_globals(
        &self,
        program: &mut Program,
        function: FunctionId,
        used: &FxHashSet<GlobalId>,
        leaving: &mut Vec<Leaving>,
        prologue: &mut Block,
    ) -> Vec<usize> {
        let (mut locals, mut unused) = (FxHashMap::default(), Vec::new());
        for id in (0..program.globals.len() as u32).map(GlobalId) {
            let (source, place) = (program[id].clone(), global(program, id, Span::default()));
            if !is_stage(source.storage) || !used.contains(&id) && source.io.builtin.is_some() {
                continue;
            }
            let (is_shared, owner) = (self.shared.contains(&id), &mut program[function]);
            let qualifiers = Qualifiers { constant: false, ..source.qualifiers };
            let mut local =
                Local { qualifiers, ..Local::new(&source.name, source.ty, source.span) };
            if source.storage == Storage::Output {
                let variable =
                    Leaf::new(&source.name, source.ty, &source.io, qualifiers, source.span);
                let is_wanted = used.contains(&id) || source.io.location.is_some();
                if is_shared || !is_wanted {
                    leaving.push((variable, is_wanted.then_some(place)));
                    continue;
                }
                let local = owner.add_local(local);
                leaving.push((variable, Some(entry::local(owner, local))));
                prologue.push(zeroed(program, function, local));
                locals.insert(id, local);
                continue;
            }
            if !used.contains(&id) && self.api == Api::WebGpu {
                unused.push(owner.parameters.len());
            }
            local.name += if is_shared { "_in" } else { "" };
            let local = owner.add_parameter(local, Mode::In);
            owner.parameters.last_mut().into_iter().for_each(|last| last.io = source.io.clone());
            if is_shared {
                let copy = Expr::assign(place, entry::local(owner, local), Span::default());
                prologue.push(Stmt::expr(copy));
            } else {
                locals.insert(id, local);
            }
        }
        entry::edit_body(program, function, Block::new(), &mut |expr| {
            if let ExprKind::Global(id) = expr.kind
                && let Some(&local) = locals.get(&id)
            {
                expr.kind = ExprKind::Local(local);
            }
        });
        unused
    }

    /// The type with which a leaf crosses.
    fn crossing_type(&self, program: &mut Program, leaf: &Leaf) -> TypeId {
        let is_hlsl = self.api == Api::Direct3D
            && matches!(program.language, Language::Hlsl | Language::Slang);
        match leaf.io.builtin {
            None => located_type(program, leaf.ty),
            Some(BuiltIn::ClipDistances | BuiltIn::CullDistance) => leaf.ty,
            Some(_) if is_hlsl && program.types.scalar_of(leaf.ty).is_some() => leaf.ty,
            Some(builtin) => builtin_type(&mut program.types, builtin).0,
        }
    }

    /// If a variable can cross as it is, notes the `Io` of a struct's members, and gives its own.
    fn keep(&mut self, program: &mut Program, ty: TypeId, leaves: &[Leaf]) -> Option<Io> {
        let is_array = |leaf: &Leaf| matches!(program.types[leaf.ty], Type::Array(..));
        let mut distances = leaves.iter().filter(|leaf| {
            matches!(leaf.io.builtin, Some(BuiltIn::ClipDistances | BuiltIn::CullDistance))
        });
        if program.language != Language::Wgsl
            && distances.any(|leaf| !is_array(leaf) || leaf.io.semantic.is_some())
        {
            return None;
        }
        if leaves.iter().any(|leaf| leaf.io.linear || self.crossing_type(program, leaf) != leaf.ty)
        {
            return None;
        }
        let Type::Struct(id) = program.types[ty] else {
            return leaves.first().filter(|leaf| leaf.steps.is_empty()).map(|leaf| leaf.io.clone());
        };
        let is_flat = leaves.iter().all(|leaf| leaf.steps.len() == 1);
        if leaves.is_empty() || !is_flat || leaves.len() != program.types[id].members.len() {
            return None;
        }
        let wanted: Vec<_> = leaves.iter().map(|leaf| leaf.io.clone()).collect();
        if program.language != Language::Wgsl
            && *self.structs.entry(ty).or_insert_with(|| wanted.clone()) != wanted
        {
            return None;
        }
        Some(Io::default())
    }

    fn inputs(
        &mut self,
        build: &mut Builder,
        stage: Stage,
        changed: &[bool],
        unused: &[usize],
    ) -> Result<(), Diagnostic> {
        let (positions, variables): (Vec<_>, _) =
            signature(&build.program[build.function], Direction::In).into_iter().unzip();
        let leaves =
            split(build.program, &mut self.layouts, variables, (stage, Direction::In), false)?;
        let parameters = std::mem::take(&mut build.program[build.function].parameters);
        let positions =
            positions.into_iter().flatten().enumerate().filter(|(_, at)| !unused.contains(at));
        let (mut builtins, mut ready) = (Vec::<(BuiltIn, Expr)>::new(), Vec::new());
        for (variable, at) in positions {
            let own: Vec<_> = leaves.iter().filter(|it| it.variable == variable).cloned().collect();
            let whole = entry::local(&build.program[build.function], parameters[at].local);
            let repeats = |leaf: &Leaf| builtins.iter().any(|it| Some(it.0) == leaf.io.builtin);
            let io = (!own.iter().any(repeats))
                .then(|| self.keep(build.program, whole.ty, &own))
                .flatten();
            for leaf in own.iter().filter(|_| io.is_some()) {
                let value =
                    leaf.steps.iter().fold(whole.clone(), |value, &step| build.part(value, step));
                builtins.extend(leaf.io.builtin.map(|builtin| (builtin, value)));
            }
            ready.push((variable, at, io));
        }
        let mut prologue = Block::new();
        for (variable, at, io) in ready {
            let parameter = &parameters[at];
            if let Some(io) = io {
                let kept = Parameter { mode: Mode::In, io, ..parameter.clone() };
                build.program[build.function].parameters.push(kept);
                continue;
            }
            let mut read = |leaf: &Leaf| self.read(build, leaf, &mut builtins);
            let values = read_leaves(&leaves, variable, &mut read);
            // A built-in that two parameters name may be changed through the other.
            prologue.extend(build.supply(parameter.local, &values, changed.contains(&true)));
        }
        entry::edit_body(build.program, build.function, prologue, &mut |_| {});
        Ok(())
    }

    /// Adds the parameter for a leaf, unless its built-in has one, and gives the leaf's value.
    fn read(&self, build: &mut Builder, leaf: &Leaf, builtins: &mut Vec<(BuiltIn, Expr)>) -> Expr {
        let add = |build: &mut Builder, name: &str, ty, io: &Io| {
            let function = &mut build.program[build.function];
            let qualifiers = Qualifiers { constant: false, ..leaf.qualifiers };
            let local = Local { qualifiers, ..Local::new(name, ty, leaf.span) };
            let local = function.add_parameter(local, Mode::In);
            function.parameters.last_mut().into_iter().for_each(|last| last.io = io.clone());
            entry::local(function, local)
        };
        let Some(builtin) = leaf.io.builtin else {
            let name = format!("{}{}", leaf.name, if leaf.steps.is_empty() { "_in" } else { "" });
            let ty = located_type(build.program, leaf.ty);
            return add(build, &name, ty, &leaf.io).convert(leaf.ty);
        };
        let mut input = |build: &mut Builder, builtin, io: &Io| {
            if let Some((_, known)) = builtins.iter().find(|it| it.0 == builtin) {
                return known.clone();
            }
            let (ty, usual) = builtin_type(&mut build.program.types, builtin);
            let name = if leaf.steps.is_empty() || leaf.io.linear { usual } else { &leaf.name };
            let value =
                add(build, name, ty, &Io { builtin: Some(builtin), linear: false, ..io.clone() });
            builtins.push((builtin, value.clone()));
            value
        };
        let mut value = input(build, builtin, &leaf.io);
        if leaf.io.linear {
            let extent = input(build, BuiltIn::NumWorkGroups, &Io::default());
            value = build.linear_index(builtin, value, extent);
        }
        build.reshaped(value, leaf.ty)
    }

    fn outputs(
        &mut self,
        build: &mut Builder,
        stage: Stage,
        leaving: Vec<Leaving>,
    ) -> Result<(), Diagnostic> {
        let (variables, mut places): (_, Vec<_>) = leaving.into_iter().unzip();
        let mut leaves =
            split(build.program, &mut self.layouts, variables, (stage, Direction::Out), false)?;
        let position = BuiltIn::Position { invariant: false };
        let has_position = leaves.iter().any(|leaf| leaf.io.builtin == Some(position));
        if stage == Stage::Vertex && self.api == Api::WebGpu && !has_position {
            let (ty, name) = builtin_type(&mut build.program.types, position);
            let io = Io { builtin: Some(position), ..Io::default() };
            let leaf = Leaf::new(name, ty, &io, Qualifiers::default(), Span::default());
            leaves.push(Leaf { variable: places.len(), ..leaf });
            places.push(Some(Expr::new(ExprKind::Zero, ty, Span::default())));
        }
        let result = build.program[build.function].result;
        if places.is_empty() {
            return Ok(());
        }
        if let (1, true) = (places.len(), result != TypeId::VOID)
            && let Some(io) = self.keep(build.program, result, &leaves)
        {
            build.program[build.function].result_io = io;
            return Ok(());
        }
        let mut gathered = None;
        build.replace_returns(&leaves, &mut |build, result, _| {
            if result.is_some() {
                places[0] = result;
            }
            let (mut members, mut values) = (Vec::new(), Vec::new());
            for entry::Output { leaf, value } in build.outputs(&leaves, &places) {
                let ty = self.crossing_type(build.program, &leaf);
                values.push(build.reshaped(value, ty));
                let qualifiers = Qualifiers { constant: false, ..leaf.qualifiers };
                members.push(Member {
                    io: leaf.io,
                    qualifiers,
                    ..Member::new(leaf.name, ty, Span::default())
                });
            }
            let (ty, _) = gathered.get_or_insert_with(|| gather(build.program, stage, members));
            match build.program.types[*ty] {
                Type::Struct(_) => {
                    Some(Expr::new(ExprKind::Construct(values), *ty, Span::default()))
                }
                _ => values.pop(),
            }
        });
        let function = &mut build.program[build.function];
        (function.result, function.result_io) = gathered.unwrap_or((TypeId::VOID, Io::default()));
        Ok(())
    }
}

fn zeroed(program: &Program, function: FunctionId, local: shaderlens_tree::LocalId) -> Stmt {
    let zero = Expr::new(ExprKind::Zero, program[function][local].ty, Span::default());
    declaration(local, Some(zero))
}

/// The result that gives these outputs.
fn gather(program: &mut Program, stage: Stage, mut members: Vec<Member>) -> (TypeId, Io) {
    let is_single = |member: &mut Member| !matches!(program.types[member.ty], Type::Array(..));
    if members.len() < 2 {
        match members.pop_if(is_single) {
            Some(only) => return (only.ty, only.io),
            None if members.is_empty() => return (TypeId::VOID, Io::default()),
            None => {}
        }
    }
    let name = if stage == Stage::Vertex { "VertexOutput" } else { "FragmentOutput" }.into();
    (program.types.structure(Struct { name, members, span: Span::default() }), Io::default())
}
