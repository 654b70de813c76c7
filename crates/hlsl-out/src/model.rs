//! Which shader model a raised program needs, and why.

use rustc_hash::FxHashMap;
use shaderlens_model::options::Version;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_raise::Reach;
use shaderlens_tree::semantics;
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, Io, Op, Program, Type, TypeId, visit_exprs,
};

/// The starts of intrinsics' names, with the minor version of the model that brought them. The
/// first that fits counts.
const INTRINSICS: [(&str, u8, &str); 17] = [
    ("WaveMatch", 5, "`WaveMatch`"),
    ("WaveMultiPrefix", 5, "a wave operation on a partition"),
    ("Wave", 0, "a wave operation"),
    ("Quad", 0, "a wave operation"),
    ("AddUint64", 0, "`AddUint64`"),
    ("GetAttributeAtVertex", 1, "an input for each vertex"),
    ("dot2add", 4, "`dot2add`"),
    ("dot4add", 4, "a dot product of packed bytes"),
    ("pack_", 6, "packing bytes"),
    ("unpack_", 6, "unpacking bytes"),
    ("InterlockedCompareExchangeFloat", 6, "an atomic comparison of floats"),
    ("InterlockedCompareStoreFloat", 6, "an atomic comparison of floats"),
    ("InterlockedExchangeFloat", 6, "an atomic exchange of floats"),
    ("SampleCmpLevelZero", u8::MAX, ""),
    ("SampleCmpLevel", 7, "a comparison at a chosen level"),
    ("SampleCmpBias", 8, "a comparison with a bias"),
    ("SampleCmpGrad", 8, "a comparison with gradients"),
];

const SEMANTICS: [(&str, u8, &str); 4] = [
    ("sv_viewid", 1, "the view index"),
    ("sv_barycentrics", 1, "a barycentric input"),
    ("sv_startvertexlocation", 8, "a draw's first vertex"),
    ("sv_startinstancelocation", 8, "a draw's first instance"),
];

/// The model that the user picked, if any.
#[derive(Clone, Copy)]
pub struct Asked(Option<Version>);

impl Asked {
    pub fn new(version: Option<Version>) -> Result<Self, Diagnostic> {
        match version.filter(|it| !Version::SHADER_MODELS.contains(it)) {
            Some(Version(major, minor)) => Err(Diagnostic::error(
                format!("there is no shader model {major}.{minor}: pick 5.1, or 6.0 to 6.9"),
                None,
            )),
            None => Ok(Self(version)),
        }
    }

    pub fn is_for_fxc(self) -> bool {
        !self.allows(0)
    }

    /// Whether the output may need this minor version of model 6.
    pub fn allows(self, minor: u8) -> bool {
        self.0.is_none_or(|it| it >= Version(6, minor))
    }

    /// Whether the output will have it, whatever it needs.
    pub fn promises(self, minor: u8) -> bool {
        self.0.is_some() && self.allows(minor)
    }

    pub fn has_intrinsic(self, name: &str) -> bool {
        intrinsic_need(name).is_none_or(|(minor, _)| self.allows(minor))
    }
}

#[derive(Clone, Copy)]
pub struct Model {
    pub version: Version,
    pub has_16_bit_types: bool,
}

impl Model {
    pub fn is_for_fxc(self) -> bool {
        self.version.0 < 6
    }
}

#[derive(Clone, Copy)]
struct Need {
    minor: u8,
    what: &'static str,
    span: Span,
}

/// The highest need so far, at the first place of the user's that has it.
#[derive(Clone, Copy, Default)]
struct Highest(Option<Need>);

impl Highest {
    fn add(&mut self, need: Option<(u8, &'static str)>, span: Span) {
        let Some((minor, what)) = need else { return };
        let is_better =
            |it: Need| it.minor < minor || it.minor == minor && it.span.range().is_empty();
        if self.0.is_none_or(is_better) {
            self.0 = Some(Need { minor, what, span });
        }
    }

    /// One that is inside a helper is reported at `span`.
    fn include(&mut self, other: Self, span: Span) {
        if let Some(need) = other.0 {
            let span = if need.span.range().is_empty() { span } else { need.span };
            self.add(Some((need.minor, need.what)), span);
        }
    }
}

/// The one that was asked for, if it is enough, or else the lowest from 6.0 up that is.
pub fn choose(program: &Program, reach: &Reach, asked: Asked) -> Result<Model, Diagnostic> {
    // For each function, what it needs anywhere, and what it needs in a compute shader.
    let mut needs: FxHashMap<FunctionId, [Highest; 2]> = FxHashMap::default();
    let mut highest = Highest::default();
    for &id in &reach.functions {
        let mut own = [Highest::default(); 2];
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            own[0].add(type_need(program, expr.ty), expr.span);
            own[0].add(operation_need(program, expr), expr.span);
            let derivative = (6, "a derivative in a compute shader");
            own[1].add(takes_derivatives(expr).then_some(derivative), expr.span);
            if let ExprKind::Call(callee, _) = expr.kind {
                let theirs = needs.get(&callee).copied().unwrap_or_default();
                own.iter_mut().zip(theirs).for_each(|(own, it)| own.include(it, expr.span));
            }
        });
        highest.include(own[0], program[id].span);
        needs.insert(id, own);
    }
    for entry in &program.entry_points {
        if entry.stage == Stage::Compute {
            highest.include(needs[&entry.function][1], entry.span);
        }
        entry_needs(program, entry, &mut highest);
    }
    for member in reach.structs.iter().flat_map(|&id| &program.types[id].members) {
        highest.add(type_need(program, member.ty), member.span);
    }
    for &id in &reach.globals {
        highest.add(type_need(program, program[id].ty), program[id].span);
    }
    let is_narrow = |ty| program.types.scalar_of(ty).is_some_and(|it| it.size() == 2);
    let has_16_bit_types = reach.types().any(is_narrow);
    highest.add(has_16_bit_types.then_some((2, "a 16-bit type")), Span::default());

    let version = match (asked.0, highest.0) {
        (Some(Version(major, own)), Some(Need { minor, what, span })) if !asked.allows(minor) => {
            let message = format!(
                "{what} needs shader model 6.{minor} or later, and {major}.{own} is selected"
            );
            return Err(Diagnostic::error(message, Some(span).filter(|it| it.end > it.start)));
        }
        (Some(version), _) => version,
        (None, need) => Version(6, need.map_or(0, |it| it.minor)),
    };
    Ok(Model { version, has_16_bit_types })
}

fn intrinsic_need(name: &str) -> Option<(u8, &'static str)> {
    let &(_, minor, what) = INTRINSICS.iter().find(|it| name.starts_with(it.0))?;
    (minor != u8::MAX).then_some((minor, what))
}

fn type_need(program: &Program, ty: TypeId) -> Option<(u8, &'static str)> {
    match program.types[ty] {
        Type::Array(element, _) => type_need(program, element),
        Type::Buffer(buffer) => type_need(program, buffer.contents),
        Type::Texture(texture) if texture.multisampled && texture.storage.is_some() => {
            Some((7, "a multisampled storage texture"))
        }
        Type::Texture(texture) => type_need(program, texture.texel),
        _ => match program.types.scalar_of(ty)? {
            Scalar::F16 => Some((2, "a 16-bit float")),
            Scalar::I16 | Scalar::U16 => Some((2, "a 16-bit integer")),
            Scalar::I64 | Scalar::U64 => Some((0, "a 64-bit integer")),
            _ => None,
        },
    }
}

fn operation_need(program: &Program, expr: &Expr) -> Option<(u8, &'static str)> {
    let ExprKind::Op(Op::Defined(intrinsic), arguments) = &expr.kind else { return None };
    let scalar = |expr: &Expr| program.types.scalar_of(expr.ty);
    let is_wide = |value| scalar(value).is_some_and(|it| it.size() == 8);
    if intrinsic.name.starts_with("Interlocked") && arguments.iter().any(is_wide) {
        return Some((6, "an atomic on 64 bits"));
    }
    if intrinsic.name.starts_with("Sample") && scalar(expr).is_some_and(Scalar::is_integer) {
        return Some((7, "sampling a texture of integers"));
    }
    intrinsic_need(&intrinsic.name)
}

fn takes_derivatives(expr: &Expr) -> bool {
    let ExprKind::Op(Op::Defined(intrinsic), _) = &expr.kind else { return false };
    let name = intrinsic.name.as_str();
    ["ddx", "ddy", "fwidth", "CalculateLevelOfDetail"].iter().any(|it| name.starts_with(it))
        || matches!(name, "Sample" | "SampleBias" | "SampleCmp" | "SampleCmpBias")
}

fn entry_needs(program: &Program, entry: &EntryPoint, highest: &mut Highest) {
    let sizes = match entry.wave_size().len() {
        0 => None,
        1 => Some((6, "`WaveSize`")),
        _ => Some((8, "a range of wave sizes")),
    };
    highest.add(sizes, entry.span);
    let helps = entry.modes.contains(&"WaveOpsIncludeHelperLanes");
    highest.add(helps.then_some((7, "`WaveOpsIncludeHelperLanes`")), entry.span);
    let function = &program[entry.function];
    let mut add = |io: &Io, span| {
        let name = semantics::parts(io.semantic.as_deref().unwrap_or_default()).0;
        highest.add(SEMANTICS.iter().find(|it| it.0 == name).map(|it| (it.1, it.2)), span);
    };
    for parameter in &function.parameters {
        let local = &function[parameter.local];
        add(&parameter.io, if local.span.range().is_empty() { entry.span } else { local.span });
        program.types.members(local.ty).iter().for_each(|member| add(&member.io, member.span));
    }
}
