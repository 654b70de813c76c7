//! Finding the entry points, and their stages.

use super::declarations;
use crate::check::Checker;
use shaderlens_model::{Diagnostic, Stage};
use shaderlens_syntax::ast;
use shaderlens_tree::semantics;
use shaderlens_tree::{
    EntryPoint, ExprKind, FunctionId, Global, GlobalId, Io, Mode, Storage, Type, TypeId,
};

/// D3D's limits, which are also the most that WebGPU's adapters offer.
const MAX_THREADS: u64 = 1024;

/// The attributes of an entry point that say how it runs, and take no argument.
const MODES: &str = "WaveOpsIncludeHelperLanes vk::early_and_late_tests vk::post_depth_coverage \
    vk::depth_unchanged MaximallyReconverges QuadDerivatives RequireFullQuads DerivativeGroupQuad \
    DerivativeGroupLinear";

/// A function that may turn out to be an entry point.
pub(super) struct Candidate {
    entry: EntryPoint,
    /// From `[shader]` or `[numthreads]`.
    stated: Option<Stage>,
    /// The parameters that are uniforms, by position.
    uniforms: Vec<(usize, Global)>,
}

pub(super) fn consider(
    cx: &mut Checker,
    id: FunctionId,
    modifiers: &ast::Modifiers,
    function: &ast::Function,
) {
    if cx.in_prelude() {
        return;
    }
    cx.program[id].result_io = declarations::io(cx, modifiers);
    let mut uniforms = Vec::new();
    for (index, param) in function.params.iter().enumerate() {
        let io = declarations::io(cx, &param.modifiers);
        let Some(parameter) = cx.program[id].parameters.get_mut(index) else { break };
        parameter.io = io;
        let local = parameter.local;
        let local = &cx.program[id][local];
        if param.modifiers.has("uniform") || cx.program.types.is_resource(local.ty) {
            let mut global = Global::new(&local.name, local.ty, Storage::Uniform, local.span);
            let ty = global.ty;
            global.qualifiers = cx.qualifiers(&param.modifiers, Some(&param.ty), ty);
            declarations::global(cx, &param.modifiers, &mut global);
            uniforms.push((index, Global { ty, ..global }));
        }
    }
    let mut entry = EntryPoint::new(&*function.name.name, Stage::Compute, id, function.name.span);
    entry.attributes = declarations::reflected(cx, modifiers);
    entry.early_depth_test =
        modifiers.attribute("earlydepthstencil").map(|_| naga::EarlyDepthTest::Force);
    entry.root_signature =
        modifiers.attribute("RootSignature").and_then(declarations::text).map(String::from);
    entry.modes = MODES.split(' ').filter(|mode| modifiers.attribute(mode).is_some()).collect();
    let threads = modifiers.attribute("numthreads");
    if let Some(attribute) = threads {
        workgroup_size(cx, attribute, &mut entry);
    }
    let stated = stated_stage(cx, modifiers).or(threads.map(|_| Stage::Compute));
    cx.hlsl.candidates.push(Candidate { entry, stated, uniforms });
}

fn stated_stage(cx: &mut Checker, modifiers: &ast::Modifiers) -> Option<Stage> {
    let implied = [
        ("maxvertexcount", "geometry"),
        ("patchconstantfunc", "hull"),
        ("domain", "domain"),
        ("outputtopology", "mesh"),
    ];
    let (attribute, stage) = match modifiers.attribute("shader") {
        Some(attribute) => (attribute, declarations::text(attribute).unwrap_or_default()),
        None => {
            implied.iter().find_map(|&(name, stage)| Some((modifiers.attribute(name)?, stage)))?
        }
    };
    match &*stage.to_ascii_lowercase() {
        "compute" => return Some(Stage::Compute),
        "vertex" => return Some(Stage::Vertex),
        "pixel" | "fragment" => return Some(Stage::Fragment),
        _ => {}
    }
    let message =
        format!("{stage} shaders are not supported; only compute, vertex and pixel shaders are");
    cx.error(message.trim_start(), attribute.span);
    None
}

fn workgroup_size(cx: &mut Checker, attribute: &ast::Attribute, entry: &mut EntryPoint) {
    if !(1..=3).contains(&attribute.args.len()) {
        cx.error("'numthreads' takes three sizes", attribute.span);
    }
    for (axis, argument) in attribute.args.iter().enumerate().take(3) {
        let value = cx.expression(argument);
        match value.kind {
            ExprKind::Global(id) if matches!(cx.program[id].storage, Storage::Override { .. }) => {
                entry.workgroup_overrides[axis] = Some(id);
            }
            _ if value.ty == TypeId::ERROR => {}
            _ => entry.workgroup_size[axis] = cx.constant_u32(argument).unwrap_or(1),
        }
        entry.written_size[axis] = Some(value);
    }
    let threads =
        entry.workgroup_size.iter().fold(1u64, |all, &size| all.saturating_mul(size.into()));
    if !(1..=MAX_THREADS).contains(&threads) {
        cx.error(
            format!("a thread group must have from 1 to {MAX_THREADS} threads, not {threads}"),
            attribute.span,
        );
    }
}

/// Those that are marked, the one that the options name, and `main`. Others count when their
/// semantics show a stage and they are named like an entry point, or there is nothing else.
pub(super) fn choose(cx: &mut Checker) {
    let candidates = std::mem::take(&mut cx.hlsl.candidates);
    let wanted = cx.options.entry.clone();
    let is_named = |candidate: &Candidate| {
        let name = &candidate.entry.name;
        name == "main" || wanted.as_ref() == Some(name)
    };
    let has_certain =
        candidates.iter().any(|candidate| candidate.stated.is_some() || is_named(candidate));
    let (mut uniforms, mut names) = (Vec::new(), rustc_hash::FxHashSet::default());
    for candidate in candidates {
        let inferred = inferred_stage(cx, candidate.entry.function);
        let stage = match candidate.stated {
            Some(stage) => stage,
            None if is_named(&candidate) => {
                match cx.options.stage.or(inferred).or(cx.hlsl.flavour.default_stage) {
                    Some(stage) => stage,

                    None => {
                        let message = format!(
                            "'{}' has no stage: give it [numthreads(x, y, z)], or an SV_Position or SV_Target result",
                            candidate.entry.name
                        );
                        cx.error(message, candidate.entry.span);
                        continue;
                    }
                }
            }
            None if has_certain && !candidate.entry.name.to_ascii_lowercase().contains("main") => {
                continue;
            }
            None => match inferred {
                Some(stage) => stage,
                None => continue,
            },
        };
        let EntryPoint { name, span, .. } = &candidate.entry;
        if names.insert(name.clone()) {
            add(cx, candidate, stage, &mut uniforms);
        } else {
            cx.error(format!("there are two entry points named '{name}'"), *span);
        }
    }
    if cx.program.entry_points.is_empty() && !cx.reports.has_errors() {
        let message = "there is no entry point: name a function 'main', or mark one with [numthreads(x, y, z)] or [shader(\"...\")]";
        cx.report(Diagnostic::error(message, None));
    }
}

fn add(cx: &mut Checker, candidate: Candidate, stage: Stage, uniforms: &mut Vec<GlobalId>) {
    let entry = EntryPoint { stage, ..candidate.entry };
    for (index, global) in candidate.uniforms {
        // Entry points share a parameter that they declare alike.
        let is_same =
            |&&id: &&GlobalId| cx.program[id].name == global.name && cx.program[id].ty == global.ty;
        let id =
            uniforms.iter().find(is_same).copied().unwrap_or_else(|| cx.program.add_global(global));
        uniforms.push(id);
        cx.program[entry.function].parameters[index].uniform = Some(id);
    }
    cx.program.entry_points.push(entry);
}

fn inferred_stage(cx: &Checker, id: FunctionId) -> Option<Stage> {
    let function = &cx.program[id];
    let has = |is_output: bool, names: &[&str]| {
        let parameters = function
            .parameters
            .iter()
            .filter(|parameter| (parameter.mode != Mode::In) == is_output);
        let mut variables =
            parameters.map(|parameter| (function[parameter.local].ty, &parameter.io));
        is_output && has_semantic(cx, function.result, &function.result_io, names, 0)
            || variables.any(|(ty, io)| has_semantic(cx, ty, io, names, 0))
    };
    if has(true, &["sv_target", "sv_depth"]) {
        Some(Stage::Fragment)
    } else if has(true, &["sv_position"]) {
        Some(Stage::Vertex)
    } else if has(
        false,
        &["sv_dispatchthreadid", "sv_groupthreadid", "sv_groupid", "sv_groupindex"],
    ) {
        cx.hlsl.flavour.default_stage
    } else {
        (function.result == TypeId::VOID && has(false, &["sv_position"])).then_some(Stage::Fragment)
    }
}

fn has_semantic(cx: &Checker, ty: TypeId, io: &Io, names: &[&str], depth: u32) -> bool {
    if io.semantic.as_ref().is_some_and(|semantic| names.contains(&&*semantics::parts(semantic).0))
    {
        return true;
    }
    let Type::Struct(id) = cx.program.types[ty] else { return false };
    depth < 3
        && cx.program.types[id]
            .members
            .iter()
            .any(|m| has_semantic(cx, m.ty, &m.io, names, depth + 1))
}
