//! Entry points: their signatures, and what each stage may use.

use super::attributes::Attributes;
use super::interface::BuiltInValue;
use super::names::Declared;
use super::{Checker, Memory, Operand, Phase, Root};
use crate::syntax::ast::{self, Keyword};
use crate::types::{Kind, Space, Ty};
use naga::{BuiltIn, ConservativeDepth, EarlyDepthTest, Interpolation};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Span, Stage};
use shaderlens_tree::{EntryPoint, FunctionId, GlobalId, Io};

pub(super) const STAGES: [(&str, Stage); 3] =
    [("compute", Stage::Compute), ("vertex", Stage::Vertex), ("fragment", Stage::Fragment)];

/// Far more than any device has, and naga's limit.
const WORKGROUP_SIDE: u32 = 1 << 14;

const EARLY_TESTS: [(&str, EarlyDepthTest); 4] = [
    ("force", EarlyDepthTest::Force),
    ("greater_equal", EarlyDepthTest::Allow { conservative: ConservativeDepth::GreaterEqual }),
    ("less_equal", EarlyDepthTest::Allow { conservative: ConservativeDepth::LessEqual }),
    ("unchanged", EarlyDepthTest::Allow { conservative: ConservativeDepth::Unchanged }),
];

/// A parameter, a result or a member of either.
struct Leaf {
    io: Io,
    ty: Ty,
    span: Span,
}

fn stage_name(stage: Stage) -> &'static str {
    STAGES.iter().find(|(_, other)| *other == stage).map_or("", |&(name, _)| name)
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn stage_of(&mut self, attributes: &Attributes<'_, 'a>) -> Option<Stage> {
        let mut given = STAGES.iter().filter_map(|&(name, it)| Some((attributes.get(name)?, it)));
        let stage = given.next().map(|(_, stage)| stage);
        if let Some((second, _)) = given.next() {
            self.error("an entry point has one stage", second.span);
        }
        let owners = [
            ("workgroup_size", Stage::Compute),
            ("subgroup_size", Stage::Compute),
            ("early_depth_test", Stage::Fragment),
        ];
        for (name, owner) in owners {
            if let Some(attribute) = attributes.get(name).filter(|_| stage != Some(owner)) {
                self.error(format!("`@{name}` needs `@{}`", stage_name(owner)), attribute.span);
            }
        }
        stage
    }

    /// The signature of `function` is that of `id`, and its body is yet to be checked.
    pub(super) fn entry_point(
        &mut self,
        function: &ast::Function<'a>,
        attributes: &Attributes<'_, 'a>,
        stage: Stage,
        id: FunctionId,
    ) {
        let (name, errors) = (function.name, self.report.errors);
        let mut entry = EntryPoint::new(name.text, stage, id, name.span);
        match attributes.get("workgroup_size") {
            Some(attribute) => self.workgroup_size(attribute, &mut entry),
            None if stage == Stage::Compute => {
                self.error("a compute shader needs `@workgroup_size`", name.span);
            }
            None => {}
        }
        let (built, signature) = (&self.body.function, &self.signatures[id.index()]);
        let parameters = built.parameters.iter().zip(&signature.parameters);
        let leaf = |io: &Io, ty, span| Leaf { io: io.clone(), ty, span };
        let inputs = parameters.map(|(it, &ty)| leaf(&it.io, ty, built[it.local].span)).collect();
        let result = function.result.as_ref();
        let outputs = result.map(|it| leaf(&built.result_io, signature.result, it.span));
        self.boundary(inputs, stage, false, name);
        let outputs = self.boundary(outputs.into_iter().collect(), stage, true, name);
        let is_position = |it: &Leaf| matches!(it.io.builtin, Some(BuiltIn::Position { .. }));
        let is_known = self.signatures[id.index()].result != Ty::ERROR;
        if stage == Stage::Vertex && is_known && !outputs.iter().any(is_position) {
            self.error("a vertex shader must return `@builtin(position)`", name.span);
        }
        let mode = outputs.iter().find_map(|output| output.io.depth_mode);
        let early = attributes.argument("early_depth_test");
        entry.early_depth_test = early
            .and_then(|it| self.word(it, "depth test", &EARLY_TESTS))
            .or(mode.map(|conservative| EarlyDepthTest::Allow { conservative }));
        self.has_interface &= self.report.errors == errors;
        if entry.workgroup_size.iter().any(|&size| size > WORKGROUP_SIDE) {
            self.error(
                format!("a side of this workgroup is past the limit of {WORKGROUP_SIDE}"),
                name.span,
            );
        }
        if let Some(attribute) = attributes.get("subgroup_size") {
            self.need("subgroup_size_control", "@subgroup_size", attribute.span);
            self.untranslatable("the WGSL feature `subgroup_size_control`", attribute.span);
        }
        self.types.program.entry_points.push(entry);
    }

    fn workgroup_size(&mut self, attribute: &ast::Attribute<'a>, entry: &mut EntryPoint) {
        let sizes: Vec<_> = attribute.arguments().iter().map(|it| self.value(it)).collect();
        if sizes.iter().any(Operand::is_error) {
            self.has_interface = false;
            return;
        }
        let common = sizes.iter().try_fold(sizes[0].ty, |ty, size| self.types.common(ty, size.ty));
        let Some(ty @ (Ty::I32 | Ty::U32)) = common.map(|ty| self.types.concrete(ty)) else {
            let message = "the sizes of a workgroup must be all `i32` or all `u32`";
            return self.error(message, attribute.span);
        };
        for (axis, size) in sizes.into_iter().enumerate() {
            let size = self.coerce(size, ty);
            if size.phase == Phase::Runtime && !size.is_error() {
                let message = "a workgroup's size must be a constant or an override expression";
                self.error(message, size.span());
            }
            match self.integer(&size) {
                Some(count @ 1..) => entry.workgroup_size[axis] = count as u32,
                Some(_) => {
                    self.refuse(size.phase, "a workgroup's size must be at least 1", size.span())
                }
                None => {}
            }
            if size.phase == Phase::Override {
                entry.workgroup_overrides[axis] = Some(self.as_override(size));
            } else {
                entry.written_size[axis] = self.written(size);
            }
        }
        if entry.workgroup_size.into_iter().try_fold(1, u32::checked_mul).is_none() {
            self.error("a workgroup must have fewer than 2^32 invocations", attribute.span);
        }
    }

    /// Checks all that goes in, or all that comes out, and gives it with structs taken apart.
    fn boundary(
        &mut self,
        wholes: Vec<Leaf>,
        stage: Stage,
        is_output: bool,
        entry: ast::Name,
    ) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for whole in wholes.into_iter().filter(|whole| whole.ty != Ty::ERROR) {
            let described = &self.types[whole.ty];
            match described.kind {
                Kind::Struct(id) if whole.io == Io::default() => {
                    let members = self.types.program.types[id].members.iter();
                    leaves.extend(members.zip(&*described.members).map(|(member, placed)| Leaf {
                        io: member.io.clone(),
                        ty: placed.ty,
                        span: member.span,
                    }));
                    if !self.report.spend(described.members.len() as u64 * 16, whole.span) {
                        return Vec::new();
                    }
                }
                _ => leaves.push(whole),
            }
        }
        let mut taken = FxHashMap::default();
        for leaf in &leaves {
            let key = (leaf.io.builtin, leaf.io.linear, leaf.io.location, leaf.io.blend_source);
            if let Some(fault) = self.leaf_fault(leaf, stage, is_output) {
                let note = format!("in the entry point `{}`", entry.text);
                self.report.add(Diagnostic::error(fault, leaf.span).with_note(note, entry.span));
            } else if let Some(first) = taken.insert(key, leaf.span).filter(|_| self.has_interface)
            {
                self.used_twice(&leaf.io, leaf.span, first);
            }
        }
        leaves
    }

    fn leaf_fault(
        &self,
        Leaf { io, ty, .. }: &Leaf,
        stage: Stage,
        is_output: bool,
    ) -> Option<String> {
        let side = if is_output { "output" } else { "input" };
        let is_integer = self.types[*ty].element.is_some_and(|it| it.scalar().is_integer());
        let is_interpolated = is_output == (stage == Stage::Vertex);
        Some(match (BuiltInValue::of(io), io.location) {
            (Some(_), Some(_)) => "this cannot have both `@builtin` and `@location`".into(),
            (Some(value), None) => {
                let fits = if is_output {
                    value.output == Some(stage)
                } else {
                    value.inputs.contains(&stage)
                };
                let (name, stage) = (value.name, stage_name(stage));
                (!fits).then(|| format!("`{name}` is not an {side} of a {stage} shader"))?
            }
            // An attribute with an error gives no location.
            (None, None) if !self.has_interface => return None,
            (None, None) => format!("an entry point's {side} needs `@builtin` or `@location`"),
            _ if stage == Stage::Compute => "a compute shader cannot use `@location`".into(),
            _ if io.blend_source.is_some() && !(is_output && stage == Stage::Fragment) => {
                "`@blend_src` is only for a fragment shader's output".into()
            }
            _ if is_integer && is_interpolated && io.interpolation != Some(Interpolation::Flat) => {
                "integers between stages need `@interpolate(flat)`".into()
            }
            _ => return None,
        })
    }

    /// Checks what each entry point uses, through all that it calls.
    pub(super) fn entry_points(&mut self) {
        let mut entries = std::mem::take(&mut self.types.program.entry_points);
        entries.sort_by_cached_key(|entry| entry.span);
        for entry in &mut entries {
            let restriction =
                self.signatures[entry.function.index()].restrictions[entry.stage as usize];
            if let Some((what, span)) = restriction {
                let what = format!("`{}`", &self.text[what.range()]);
                self.wrong_stage(&what, span, None, entry);
            }
            self.resources(entry);
        }
        self.types.program.entry_points = entries;
    }

    fn wrong_stage(&mut self, what: &str, span: Span, declared: Option<Span>, entry: &EntryPoint) {
        let message = format!("a {} shader cannot use {what}", stage_name(entry.stage));
        let mut error = Diagnostic::error(message, span);
        if let Some(declared) = declared {
            error = error.with_note("it is declared here", declared);
        }
        self.report
            .add(error.with_note(format!("this is reached from `{}`", entry.name), entry.span));
    }

    /// The variables that a declaration reaches, in source order, each with a place that names it.
    fn reached(&mut self, start: usize, span: Span) -> Vec<(GlobalId, Ty, Memory, Span)> {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![start], Vec::new());
        while let Some(uses) = pending.pop().map(|user| &self.order.uses[user])
            && self.report.spend(uses.len() as u64, span)
        {
            for &(used, place) in uses {
                match &self.declared[used] {
                    Declared::Function(_) if seen.insert(used) => pending.push(used),
                    Declared::Value(variable, Some(Keyword::Var)) if seen.insert(used) => {
                        if let Some(memory @ Memory { root: Root::Global(id), .. }) =
                            variable.memory
                        {
                            found.push((id, variable.ty, memory, place));
                        }
                    }
                    _ => {}
                }
            }
        }
        found.sort_by_cached_key(|(id, ..)| id.index());
        found
    }

    fn resources(&mut self, entry: &mut EntryPoint) {
        let Some(&start) = self.order.by_name.get(entry.name.as_str()) else { return };
        let mut bound = FxHashMap::default();
        for (id, ty, Memory { space, access, .. }, place) in self.reached(start, entry.span) {
            let global = &self.types.program[id];
            let (name, span, request) = (global.name.clone(), global.span, global.binding);
            let is_written = match self.types[ty].kind {
                Kind::Texture(texture) => texture.storage.is_some_and(|it| it != Access::Read),
                _ => space == Space::Storage && access != Access::Read,
            };
            if space == Space::Workgroup && entry.stage != Stage::Compute {
                self.wrong_stage(
                    &format!("`{name}`, which is in `workgroup`"),
                    place,
                    Some(span),
                    entry,
                );
            } else if is_written && entry.stage == Stage::Vertex {
                self.wrong_stage(&format!("`{name}`, which is writable"), place, Some(span), entry);
            }
            let slot = match request.group.zip(request.binding) {
                Some((group, binding)) => format!("at `@group({group}) @binding({binding})`"),
                None if space == Space::Immediate => "in `immediate`".into(),
                None => continue,
            };
            entry.resources.push(id);
            if let Some(first) = bound.insert(slot.clone(), span) {
                let message = format!("`{}` uses two variables {slot}", entry.name);
                let error = Diagnostic::error(message, span).with_note("the other is here", first);
                self.report.add(error.with_note("the entry point is here", entry.span));
            }
        }
    }
}
