//! What a module needs beyond the WGSL and the WebGPU that everyone has.

use crate::Consumer;
use crate::passes::lacks;
use naga::{Barrier, BuiltIn};
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_raise::Reach;
use shaderlens_tree::{
    BufferKind, Expr, ExprKind, Io, Length, Op, Parameter, Program, Storage, Type, TypeId,
    visit_exprs,
};
use shaderlens_wgsl::Collective;

/// The longest array outside a storage buffer, in Chrome.
const MAX_ELEMENTS: u32 = 65_535;
const MAX_PARAMETERS: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    F16,
    Subgroups,
    ClipDistances,
    DualSourceBlending,
    PrimitiveIndex,
    Immediates,
    /// Browsers lack this one and all that follow.
    Float64,
    Int64,
    Int64Atomics,
    FloatAtomics,
    TextureAtomics,
    BindingArrays,
    SubgroupBarrier,
    DrawIndex,
    ViewIndex,
    Barycentrics,
    MultisampledArrays,
    /// naga lacks these too.
    Arrays1D,
    Depth1D,
}

impl Feature {
    /// The extension that enables it, and what to call it if browsers lack it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::F16 => ("f16", ""),
            Self::Subgroups => ("subgroups", ""),
            Self::ClipDistances => ("clip_distances", ""),
            Self::DualSourceBlending => ("dual_source_blending", ""),
            Self::PrimitiveIndex => ("primitive_index", ""),
            Self::Immediates => ("", ""),
            Self::Float64 => ("wgpu_f64", "a 64-bit float"),
            Self::Int64 => ("", "a 64-bit integer"),
            Self::Int64Atomics => ("", "a 64-bit atomic"),
            Self::FloatAtomics => ("", "an atomic float"),
            Self::TextureAtomics => ("", "a texture with atomics"),
            Self::BindingArrays => ("wgpu_binding_array", "an array of resources"),
            Self::SubgroupBarrier => ("", "a subgroup's barrier"),
            Self::DrawIndex => ("draw_index", "a parameter of the draw"),
            Self::ViewIndex => ("", "the view index"),
            Self::Barycentrics => ("", "a barycentric input"),
            Self::MultisampledArrays => ("", "an array of multisampled textures"),
            Self::Depth1D => ("", "a comparison with a 1D or 3D texture"),
            Self::Arrays1D => ("", "an array of 1D textures"),
        }
    }

    /// The name that `enable` takes.
    pub(crate) fn extension(self, consumer: Consumer) -> Option<&'static str> {
        let is_implied = self == Self::Subgroups && consumer == Consumer::Naga;
        Some(self.words().0).filter(|name| !name.is_empty() && !is_implied)
    }
}

/// Each feature once, with its first use. The span is empty if that is in generated code alone.
#[derive(Clone, Debug, Default)]
pub struct Needs(pub Vec<(Feature, Span)>);

impl Needs {
    pub fn find(&self, feature: Feature) -> Option<Span> {
        self.0.iter().find(|(own, _)| *own == feature).map(|&(_, span)| span)
    }

    /// Refuses what the consumer lacks.
    pub(crate) fn of(
        program: &Program,
        reach: &Reach,
        consumer: Consumer,
    ) -> Result<Self, Diagnostic> {
        let mut scan = Scan { program, needs: Self::default(), seen: FxHashMap::default() };
        for &id in &reach.globals {
            let global = &program[id];
            scan.ty(global.ty, global.span);
            global.init.iter().for_each(|init| init.visit(&mut |expr| scan.expr(expr)));
        }
        for function in reach.functions.iter().map(|&id| &program[id]) {
            scan.io(&function.result_io, function.span);
            for parameter in &function.parameters {
                scan.io(&parameter.io, function[parameter.local].span);
            }
            visit_exprs(function.body.as_deref().unwrap_or_default(), &mut |expr| scan.expr(expr));
        }
        for member in reach.structs.iter().flat_map(|&id| &program.types[id].members) {
            scan.io(&member.io, member.span);
            scan.ty(member.ty, member.span);
        }
        // That of a texel is not what is declared.
        let texel =
            |ty| if let Type::Texture(it) = program.types[ty] { Some(it.texel) } else { None };
        let texels: Vec<_> = reach.types().filter_map(texel).collect();
        reach.types().filter(|ty| !texels.contains(ty)).for_each(|ty| scan.ty(ty, Span::default()));
        let mut needs = scan.needs;
        needs.0.sort_by_cached_key(|(feature, _)| *feature as usize);
        for &(feature, span) in &needs.0 {
            let what = feature.words().1;
            if matches!(feature, Feature::Arrays1D | Feature::Depth1D)
                || consumer == Consumer::Browser && !what.is_empty()
            {
                return Err(lacks(what, span));
            }
        }
        if consumer == Consumer::Browser {
            check_lengths(program, reach)?;
            if let Some(&id) =
                reach.functions.iter().find(|&&id| program[id].parameters.len() > MAX_PARAMETERS)
            {
                return Err(lacks("a function that needs over 255 parameters", program[id].span));
            }
            if needs.find(Feature::Subgroups).is_some() {
                check_subgroups(program)?;
            }
        }
        Ok(needs)
    }
}

struct Scan<'a> {
    program: &'a Program,
    needs: Needs,
    /// Whether a type was met at a place in the source.
    seen: FxHashMap<TypeId, bool>,
}

impl Scan<'_> {
    fn add(&mut self, feature: Feature, span: Span) {
        match self.needs.0.iter_mut().find(|(own, _)| *own == feature) {
            Some((_, first)) if first.end <= first.start => *first = span,
            Some(_) => {}
            None => self.needs.0.push((feature, span)),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.ty(expr.ty, expr.span);
        match &expr.kind {
            ExprKind::Op(Op::ControlBarrier(Barrier::SUB_GROUP), _) => {
                self.add(Feature::SubgroupBarrier, expr.span)
            }
            ExprKind::Op(op, _) if Collective::of(op) == Some(Collective::Subgroup) => {
                self.add(Feature::Subgroups, expr.span);
            }
            _ => {}
        }
    }

    fn io(&mut self, io: &Io, span: Span) {
        use BuiltIn::*;
        let feature = match io.builtin {
            Some(SubgroupSize | SubgroupInvocationId | SubgroupId | NumSubgroups) => {
                Feature::Subgroups
            }
            Some(ClipDistances) => Feature::ClipDistances,
            Some(PrimitiveIndex) => Feature::PrimitiveIndex,
            Some(DrawIndex) => Feature::DrawIndex,
            Some(ViewIndex) => Feature::ViewIndex,
            Some(Barycentric { .. }) => Feature::Barycentrics,
            None if io.blend_source.is_some() => Feature::DualSourceBlending,
            _ => return,
        };
        self.add(feature, span);
    }

    fn ty(&mut self, ty: TypeId, span: Span) {
        let is_placed = span.end > span.start;
        if self.seen.get(&ty).is_some_and(|&was_placed| was_placed || !is_placed) {
            return;
        }
        self.seen.insert(ty, is_placed);
        let types = &self.program.types;
        let feature = match types[ty] {
            Type::Array(element, _) => {
                self.ty(element, span);
                types.is_resource(element).then_some(Feature::BindingArrays)
            }
            Type::Buffer(buffer) => {
                self.ty(buffer.contents, span);
                (buffer.kind == BufferKind::PushConstant).then_some(Feature::Immediates)
            }
            Type::Texture(it) if it.arrayed && it.dimension == Dimension::D1 => {
                Some(Feature::Arrays1D)
            }
            Type::Texture(it)
                if it.shadow && matches!(it.dimension, Dimension::D1 | Dimension::D3) =>
            {
                Some(Feature::Depth1D)
            }
            Type::Texture(it) if it.arrayed && it.multisampled => Some(Feature::MultisampledArrays),
            Type::Texture(it) => it.atomic.then_some(Feature::TextureAtomics),
            Type::Atomic(scalar) if scalar.size() == 8 => {
                self.add(Feature::Int64, span);
                Some(Feature::Int64Atomics)
            }
            Type::Atomic(scalar) => scalar.is_float().then_some(Feature::FloatAtomics),
            _ => match types.scalar_of(ty) {
                Some(Scalar::F16) => Some(Feature::F16),
                Some(Scalar::F64) => Some(Feature::Float64),
                Some(Scalar::I64 | Scalar::U64) => Some(Feature::Int64),
                _ => None,
            },
        };
        feature.into_iter().for_each(|feature| self.add(feature, span));
    }
}

/// A vertex shader has no subgroups, and a fragment shader does not count them.
fn check_subgroups(program: &Program) -> Result<(), Diagnostic> {
    let (mut vertices, mut first) = (Reach::default(), None);
    for entry in program.entry_points.iter().filter(|entry| entry.stage != Stage::Compute) {
        let is_lacked = |parameter: &Parameter| match parameter.io.builtin {
            Some(BuiltIn::SubgroupSize | BuiltIn::SubgroupInvocationId) => {
                entry.stage == Stage::Vertex
            }
            builtin => matches!(builtin, Some(BuiltIn::SubgroupId | BuiltIn::NumSubgroups)),
        };
        first = first.or(program[entry.function]
            .parameters
            .iter()
            .any(is_lacked)
            .then_some(entry.span));
        if entry.stage == Stage::Vertex {
            vertices.add_entry(program, entry);
        }
    }
    for body in vertices.functions.iter().flat_map(|&id| &program[id].body) {
        visit_exprs(body, &mut |expr| {
            let is_one = matches!(&expr.kind, ExprKind::Op(op, _) if Collective::of(op) == Some(Collective::Subgroup));
            first = first.or(is_one.then_some(expr.span));
        });
    }
    first.map_or(Ok(()), |span| Err(lacks("this use of subgroups in this stage", span)))
}

fn check_lengths(program: &Program, reach: &Reach) -> Result<(), Diagnostic> {
    let types = &program.types;
    let is_long =
        |ty| matches!(types[ty], Type::Array(_, Length::Fixed(length)) if length > MAX_ELEMENTS);
    if !reach.types().any(is_long) {
        return Ok(());
    }
    let is_storage = |ty| matches!(types[ty], Type::Buffer(it) if !matches!(it.kind, BufferKind::Constant | BufferKind::ParameterBlock));
    let globals = reach.globals.iter().map(|&id| &program[id]).filter(|it| !is_storage(it.ty));
    let globals = globals.filter(|it| it.storage != Storage::Constant).map(|it| (it.ty, it.span));
    let locals = reach
        .functions
        .iter()
        .flat_map(|&id| &program[id].locals)
        .filter(|it| !it.qualifiers.memory.read_only);
    let mut held = Reach::default();
    for (ty, span) in globals.chain(locals.map(|it| (it.ty, it.span))) {
        held.add_type(program, ty);
        if matches!(types[ty], Type::Array(..) | Type::Struct(_) | Type::Buffer(_))
            && held.types().any(is_long)
        {
            return Err(lacks("an array of over 65,535 elements outside a storage buffer", span));
        }
    }
    Ok(())
}
