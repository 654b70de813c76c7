//! The stage, the entry point and the workgroup size.

use super::qualifiers::{self, Layouts, Subject};
use super::require;
use crate::check::Checker;
use crate::check::scope::Want;
use naga::EarlyDepthTest;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_syntax::ast;
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, Global, GlobalId, StmtKind, Storage, TypeId,
};

pub struct StageState {
    pub stage: Stage,
    pub early_depth_test: Option<EarlyDepthTest>,
    /// From `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
    /// By `constant_id`.
    pub overrides: FxHashMap<u16, GlobalId>,
    size: [Option<u32>; 3],
    written_size: [Option<Expr>; 3],
    size_overrides: [Option<GlobalId>; 3],
    /// Where `gl_WorkGroupSize` was first read.
    size_read: Option<Span>,
    entry: Option<FunctionId>,
    pub modes: Vec<&'static str>,
}

impl Default for StageState {
    fn default() -> Self {
        Self {
            stage: Stage::Compute,
            early_depth_test: None,
            all_invariant: false,
            overrides: FxHashMap::default(),
            size: [None; 3],
            written_size: Default::default(),
            size_overrides: [None; 3],
            size_read: None,
            entry: None,
            modes: Vec::new(),
        }
    }
}

const MODES: [&str; 2] = ["maximally_reconverges", "subgroup_uniform_control_flow"];
const SIZES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

pub fn begin(cx: &mut Checker, module: &ast::Module) {
    let has_variables = module.declarations.iter().any(|decl| {
        matches!(decl.kind, ast::DeclKind::Variable(_) | ast::DeclKind::Block(_))
            && ["in", "out", "varying"].iter().any(|keyword| decl.modifiers.has(keyword))
    });
    let guess = if has_variables { Stage::Fragment } else { Stage::Compute };
    cx.glsl.stage.stage = cx.options.stage.unwrap_or(guess);
    cx.glsl.stage.all_invariant = module.pragmas.iter().any(|pragma| {
        pragma.words.iter().map(|word| &**word).eq(["STDGL", "invariant", "(", "all", ")"])
    });
}

/// `layout(...) in;`
pub fn layout(cx: &mut Checker, modifiers: &ast::Modifiers, span: Span) {
    let layouts = Layouts::read(cx, modifiers, Subject::Stage);
    if layouts.has("early_fragment_tests") {
        expect(cx, Stage::Fragment, "early_fragment_tests", span);
        cx.glsl.stage.early_depth_test = Some(EarlyDepthTest::Force);
    }
    let groups = [
        ("derivative_group_linearnv", "DerivativeGroupLinear"),
        ("derivative_group_quadsnv", "DerivativeGroupQuad"),
    ];
    for (_, mode) in groups.into_iter().filter(|(name, _)| layouts.has(name)) {
        require(cx, "GL_NV_compute_shader_derivatives", "derivative_group", span);
        cx.glsl.stage.modes.push(mode);
    }
    let mut sizes = modifiers.layout.iter().filter(|item| item.name.name.starts_with("local_size"));
    if let Some(ast::LayoutItem { name, .. }) = sizes.next() {
        expect(cx, Stage::Compute, &name.name, name.span);
        if let Some(read) = cx.glsl.stage.size_read.take() {
            let error =
                Diagnostic::error("`gl_WorkGroupSize` is read before the size is declared", read);
            cx.report(error.with_note("declared here", name.span));
        }
        require(cx, "420 310es GL_ARB_compute_shader", &name.name, name.span);
    }
    for (axis, name) in SIZES.into_iter().enumerate() {
        match (layouts.number(name), cx.glsl.stage.size[axis]) {
            (Some(0), _) => drop(cx.error(format!("`{name}` must be at least 1"), span)),
            (Some(size), Some(earlier)) if size != earlier => {
                cx.error(format!("`{name}` is already {earlier}"), span);
            }
            (size, earlier) => cx.glsl.stage.size[axis] = size.or(earlier),
        }
        let item = modifiers.layout.iter().rfind(|item| &*item.name.name == name);
        if let Some(value) = item.and_then(|item| item.value.as_ref()) {
            cx.glsl.stage.written_size[axis] = Some(cx.expression(value));
        }
        let id = layouts.number(&format!("{name}_id")).and_then(|id| constant_id(cx, id, span));
        if let Some(id) = id {
            let global = override_with_id(cx, id).unwrap_or_else(|| {
                let storage = Storage::Override { id: Some(id), derived: false };
                cx.program.add_global(Global::new(name, TypeId::U32, storage, span))
            });
            cx.glsl.stage.overrides.insert(id, global);
            cx.glsl.stage.size_overrides[axis] = Some(global);
        }
        // The plain size is the default of the constant, whichever of the two comes first.
        if let Some(global) = cx.glsl.stage.size_overrides[axis]
            && cx.program[global].name == name
        {
            cx.program[global].init = Some(Expr::uint(cx.glsl.stage.size[axis].unwrap_or(1), span));
        }
    }
}

/// `demote;` is a discard after which the invocation goes on as a helper. That does for `discard`
/// too, so the entry point says it of them all.
pub fn demote(cx: &mut Checker, expr: &ast::Expr) -> Option<StmtKind> {
    expr.as_name().filter(|&name| name == "demote")?;
    if cx.find("demote", Want::Anything).is_some() {
        return None;
    }
    require(cx, "GL_EXT_demote_to_helper_invocation", "demote", expr.span);
    if !cx.glsl.stage.modes.contains(&"demote") {
        cx.glsl.stage.modes.push("demote");
    }
    Some(StmtKind::Discard)
}

/// Reports `what` in a shader of another stage.
pub fn expect(cx: &mut Checker, stage: Stage, what: &str, span: Span) {
    let actual = cx.glsl.stage.stage;
    if actual != stage {
        let (stage, actual) = (stage.name(), actual.name());
        cx.error(
            format!("`{what}` belongs to {stage} shaders, but this is a {actual} shader"),
            span,
        );
    }
}

pub fn constant_id(cx: &mut Checker, id: u32, span: Span) -> Option<u16> {
    let narrow = u16::try_from(id).ok();
    if narrow.is_none() {
        cx.error(format!("the id of a specialisation constant is at most {}", u16::MAX), span);
    }
    narrow
}

pub fn override_with_id(cx: &Checker, id: u16) -> Option<GlobalId> {
    cx.glsl.stage.overrides.get(&id).copied()
}

/// Declares a specialisation constant whose id a `local_size_x_id` already has, as the same constant.
pub fn name_workgroup_size(
    cx: &mut Checker,
    modifiers: &ast::Modifiers,
    variable: &ast::Variable,
) -> bool {
    let item = modifiers.layout.iter().rfind(|item| &*item.name.name == "constant_id");
    let (Some(value), Some(ty), Some(init)) =
        (item.and_then(|item| item.value.as_ref()), &variable.ty, &variable.init)
    else {
        return false;
    };
    let ast::ExprKind::Int(id, _) = value.kind else { return false };
    let global = u16::try_from(id.value).ok().and_then(|id| override_with_id(cx, id));
    let Some(global) = global.filter(|&global| SIZES.contains(&&*cx.program[global].name)) else {
        return false;
    };
    let (ty, init) = (cx.resolve_type(ty), cx.constant_u32(init).unwrap_or(1));
    cx.program[global].name = variable.name.name.to_string();
    cx.program[global].init = Some(Expr::uint(init, variable.name.span));
    let value = Expr::new(ExprKind::Global(global), TypeId::U32, variable.name.span);
    cx.define_value(&variable.name, value.convert(ty));
    true
}

/// `gl_WorkGroupSize`
pub fn workgroup_size(cx: &mut Checker, span: Span) -> Expr {
    cx.glsl.stage.size_read.get_or_insert(span);
    let StageState { size, size_overrides, .. } = cx.glsl.stage;
    let parts = size.into_iter().zip(size_overrides).map(|(size, global)| match global {
        Some(id) => Expr::new(ExprKind::Global(id), cx.program[id].ty, span).convert(TypeId::U32),
        None => Expr::uint(size.unwrap_or(1), span),
    });
    Expr::new(ExprKind::Construct(parts.collect()), cx.program.types.vector(Scalar::U32, 3), span)
}

pub fn function(
    cx: &mut Checker,
    id: FunctionId,
    modifiers: &ast::Modifiers,
    function: &ast::Function,
) {
    qualifiers::refuse_unsupported(cx, modifiers);
    let name = &*function.name.name;
    let is_chosen = cx.options.entry.as_deref() == Some(name);
    if name != "main" && !is_chosen {
        return;
    }
    if !function.params.is_empty()
        || ![TypeId::VOID, TypeId::ERROR].contains(&cx.program[id].result)
    {
        cx.error(format!("an entry point must be declared `void {name}()`"), function.name.span);
    }
    if is_chosen || cx.glsl.stage.entry.is_none() {
        cx.glsl.stage.entry = Some(id);
        let modes = MODES.into_iter().filter(|mode| modifiers.attribute(mode).is_some());
        cx.glsl.stage.modes.extend(modes);
    }
}

pub fn finish(cx: &mut Checker) {
    let state = &cx.glsl.stage;
    let Some(id) = state.entry else {
        if !cx.reports.has_errors() {
            cx.report(Diagnostic::error("a GLSL shader needs a function `void main()`", None));
        }
        return;
    };
    let entry = EntryPoint {
        workgroup_size: state.size.map(|size| size.unwrap_or(1)),
        workgroup_overrides: state.size_overrides,
        written_size: state.written_size.clone(),
        modes: state.modes.clone(),
        early_depth_test: state.early_depth_test,
        ..EntryPoint::new(&cx.program[id].name, state.stage, id, cx.program[id].span)
    };
    cx.program.entry_points.push(entry);
}
