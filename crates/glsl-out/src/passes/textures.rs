//! Gives the functions of textures, images and texel buffers GLSL's types: signed coordinates, and
//! texels of four 32-bit numbers.

use super::constants::{Constness, Known};
use super::{give_scalar, rewrite_all};
use crate::types::{innermost, is_image, resource_global, texel_scalar};
use rustc_hash::FxHashSet;
use shaderlens_interface::fitting_format;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Diagnostic, Language, Scalar, Span, Stage, TexelFormat};
use shaderlens_raise::Builder;
use shaderlens_tree::{
    BinaryOp, BufferKind, Constants, Evaluator, Expr, ExprKind, GlobalId, Level, Op, Program, Type,
    TypeId,
};

/// Whether a place is memory that can be passed for an `out` parameter.
pub fn is_plain_place(program: &Program, place: &Expr) -> bool {
    match &place.root().kind {
        ExprKind::Contents(buffer) => !is_texel_buffer(program, buffer),
        kind => matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)),
    }
}

fn is_texel_buffer(program: &Program, buffer: &Expr) -> bool {
    matches!(program.types[buffer.ty], Type::Buffer(buffer) if buffer.kind == BufferKind::Typed)
}

/// Afterwards a `Texel` is only the place of a store or an atomic, and its texture may be a buffer.
/// It follows `values::whole_texels`.
pub fn run(program: &mut Program, flavour: GlslFlavour) -> Result<(), Diagnostic> {
    // A place that is written has no type until its turn comes, which tells it from one that is read.
    rewrite_all(program, &mut |builder, expr| {
        buffer_as_texture(builder.program, expr);
        if let Some(place) = written_texel(expr) {
            place.ty = TypeId::VOID;
        }
    });
    let mut pass = Textures {
        constness: Constness::of(program),
        constants: Constants::of(program),
        has_fragments: program.entry_points.iter().any(|it| it.stage == Stage::Fragment),
        read: FxHashSet::default(),
        atomic: FxHashSet::default(),
        fault: None,
    };
    rewrite_all(program, &mut |builder, expr| match &expr.kind {
        ExprKind::Texel { .. } if expr.ty == TypeId::VOID => {}
        ExprKind::Texel { .. } | ExprKind::Op(Op::TextureLoad, _) => pass.load(builder, expr),
        ExprKind::Op(Op::Sample(_), _) => pass.sample(builder, expr),
        ExprKind::Op(Op::TextureSize | Op::TextureLevels | Op::TextureSamples, _) => {
            query(builder, expr)
        }
        _ => pass.store(builder, expr),
    });
    (0..program.globals.len() as u32).for_each(|id| pass.declare(program, GlobalId(id), flavour));
    let message = "the offset of a sample must be a constant";
    pass.fault.map_or(Ok(()), |span| Err(Diagnostic::error(message, span)))
}

fn buffer_as_texture(program: &Program, expr: &mut Expr) {
    let buffer = |contents: &mut Expr| match &mut contents.kind {
        ExprKind::Contents(buffer) if is_texel_buffer(program, buffer) => Some(buffer.take()),
        _ => None,
    };
    let replaced = match &mut expr.kind {
        ExprKind::Index(contents, index) => buffer(contents)
            .map(|it| ExprKind::Texel { texture: it.into(), coordinate: index.take().into() }),
        ExprKind::Op(Op::ArrayLength, list) => {
            buffer(&mut list[0]).map(|it| ExprKind::Op(Op::TextureSize, vec![it]))
        }
        _ => None,
    };
    if let Some(kind) = replaced {
        expr.kind = kind;
    }
}

fn written_texel(expr: &mut Expr) -> Option<&mut Expr> {
    let place = match &mut expr.kind {
        ExprKind::Assign { place, .. } => &mut **place,
        ExprKind::Op(Op::Atomic(_), list) => &mut list[0],
        _ => return None,
    };
    // An atomic works on the first channel.
    if let ExprKind::Swizzle(texel, _) | ExprKind::Index(texel, _) = &mut place.kind
        && matches!(texel.kind, ExprKind::Texel { .. })
    {
        *place = texel.take();
    }
    matches!(place.kind, ExprKind::Texel { .. }).then_some(place)
}

/// Gives an operation GLSL's type, and takes from its result as much as is wanted.
fn give_result(builder: &mut Builder, expr: &mut Expr, scalar: Scalar, length: u8) {
    let types = &mut builder.program.types;
    let wanted = std::mem::replace(&mut expr.ty, types.scalar_or_vector(scalar, length));
    let count = types.components(wanted).unwrap_or(4) as u8;
    if count < length {
        *expr = expr.take().swizzle((0..count).collect(), types.scalar_or_vector(scalar, count));
    }
    *expr = expr.take().convert(wanted);
}

/// Whether the functions of this resource take a level or a sample.
fn has_levels(ty: Type) -> bool {
    matches!(ty, Type::Texture(texture) if texture.storage.is_none())
}

fn query(builder: &mut Builder, expr: &mut Expr) {
    let ExprKind::Op(op, arguments) = &mut expr.kind else { return };
    let Type::Texture(texture) = builder.program.types[arguments[0].ty] else {
        return give_result(builder, expr, Scalar::I32, 1);
    };
    let has_mips = texture.storage.is_none() && !texture.multisampled;
    let length = match (op, texture.dimension) {
        (Op::TextureLevels, _) if has_mips => 1,
        (Op::TextureSamples, _) if texture.multisampled => 1,
        (Op::TextureSize, dimension) => {
            arguments.resize_with(1 + usize::from(has_mips), || Expr::int(0, Span::default()));
            arguments[1..].iter_mut().for_each(|level| give_scalar(builder, level, Scalar::I32));
            let axes =
                1 + u8::from(dimension != Dimension::D1) + u8::from(dimension == Dimension::D3);
            axes + u8::from(texture.arrayed)
        }
        _ => return *expr = builder.number(1, expr.ty),
    };
    give_result(builder, expr, Scalar::I32, length);
}

struct Textures {
    constness: Constness,
    constants: Constants,
    has_fragments: bool,
    read: FxHashSet<GlobalId>,
    atomic: FxHashSet<GlobalId>,
    fault: Option<Span>,
}

impl Textures {
    fn load(&mut self, builder: &mut Builder, expr: &mut Expr) {
        if let ExprKind::Texel { texture, coordinate } = &mut expr.kind {
            expr.kind = ExprKind::Op(Op::TextureLoad, vec![texture.take(), coordinate.take()]);
        }
        let ExprKind::Op(_, arguments) = &mut expr.kind else { return };
        let (types, ty) = (&builder.program.types, arguments[0].ty);
        let (scalar, count) = (texel_scalar(types, ty), 2 + usize::from(has_levels(types[ty])));
        self.read.extend(resource_global(&arguments[0]));
        arguments.resize_with(count, || Expr::int(0, Span::default()));
        arguments[1..].iter_mut().for_each(|it| give_scalar(builder, it, Scalar::I32));
        give_result(builder, expr, scalar, 4);
    }

    fn store(&mut self, builder: &mut Builder, expr: &mut Expr) {
        let is_atomic = matches!(expr.kind, ExprKind::Op(..));
        let Some(Expr { kind: ExprKind::Texel { texture, coordinate }, ty, .. }) =
            written_texel(expr)
        else {
            return;
        };
        give_scalar(builder, coordinate, Scalar::I32);
        let types = &mut builder.program.types;
        let scalar = texel_scalar(types, texture.ty);
        let (single, four) = (types.scalar(scalar), types.vector(scalar, 4));
        *ty = if is_atomic { single } else { four };
        self.atomic.extend(resource_global(texture).filter(|_| is_atomic));
        let ExprKind::Assign { value, .. } = &mut expr.kind else { return };
        let count = types.components(value.ty).unwrap_or(4);
        **value = match count {
            2 | 3 => {
                let mut parts = vec![builder.convert(value.take(), scalar)];
                parts.extend((count..4).map(|_| builder.number(0, single)));
                Expr::new(ExprKind::Construct(parts), four, expr.span)
            }
            _ => value.take().convert(four),
        };
    }

    fn sample(&mut self, builder: &mut Builder, expr: &mut Expr) {
        let ExprKind::Op(Op::Sample(how), arguments) = &mut expr.kind else { return };
        let Type::Texture(texture) = builder.program.types[arguments[0].ty] else { return };
        let offset = arguments.pop_if(|_| how.offset);
        arguments[1..].iter_mut().for_each(|it| give_scalar(builder, it, Scalar::F32));
        let offset = offset.map(|mut offset| {
            give_scalar(builder, &mut offset, Scalar::I32);
            offset
        });
        let (offset, shift) = match offset {
            Some(offset) if how.gather.is_none() => match self.constant(builder.program, offset) {
                Ok(offset) => (Some(offset), None),
                Err(offset) => (None, Some(offset)),
            },
            offset => (offset, None),
        };
        if let Some(shift) = shift {
            let is_base = how.level == Level::Zero
                || how.level == Level::Exact && arguments.last().is_some_and(is_zero);
            self.fault = self.fault.or((!is_base || texture.arrayed).then_some(shift.span));
            let level = Expr::int(0, Span::default());
            let size =
                Expr::op(Op::TextureSize, vec![arguments[0].clone(), level], shift.ty, shift.span);
            let [shift, size] = [shift, size].map(|it| builder.convert(it, Scalar::F32));
            let distance = builder.binary(BinaryOp::Divide, shift, size);
            arguments[1] = builder.binary(BinaryOp::Add, arguments[1].take(), distance);
            how.offset = false;
        }

        // These two have gradients in every version, but a level only by an extension.
        let is_cube = texture.dimension == Dimension::Cube;
        let lacks_level =
            how.compare && (is_cube != texture.arrayed) && texture.dimension != Dimension::D1;
        match how.level {
            _ if how.gather.is_some() => {}
            Level::Zero if lacks_level => {
                let ty = builder.program.types.vector(Scalar::F32, 2 + u8::from(is_cube));
                arguments.extend([(); 2].map(|()| builder.number(0, ty)));
                how.level = Level::Gradient;
            }
            Level::Zero => {
                arguments.push(builder.number(0, TypeId::F32));
                how.level = Level::Exact;
            }
            Level::Bias if !self.has_fragments => how.level = Level::Exact,
            _ => {}
        }
        arguments.extend(offset);
        let scalar = texel_scalar(&builder.program.types, arguments[0].ty);
        let length = if how.compare && how.gather.is_none() { 1 } else { 4 };
        give_result(builder, expr, scalar, length);
    }

    /// The offset as a constant expression, or else as it was.
    fn constant(&self, program: &mut Program, offset: Expr) -> Result<Expr, Expr> {
        // What the source had as a constant, GLSL does too.
        if program.language == Language::Glsl
            || self.constness.known(program, &offset) == Known::AtOnce
        {
            return Ok(offset);
        }
        match Evaluator::new(program, &self.constants).evaluate(&offset) {
            Some(value) => Ok(value.to_expr(&mut program.types, offset.ty, offset.span)),
            None => Err(offset),
        }
    }

    /// An image states its format only where the source does or an atomic needs one, since a guess
    /// would be wrong for some textures. The elements of a typed buffer say what it holds.
    fn declare(&self, program: &mut Program, id: GlobalId, flavour: GlslFlavour) {
        let (global, types) = (&program[id], &program.types);
        let ty = innermost(types, global.ty);
        if !is_image(types, ty) {
            return;
        }
        let stated = global.format.filter(|_| !global.format_inferred);
        let (stated, elements) = match types[ty] {
            Type::Buffer(buffer) if program.language != Language::Glsl => {
                (global.format, Some(innermost(types, buffer.contents)))
            }
            Type::Texture(texture) => (texture.format.or(stated), None),
            _ => (stated, None),
        };
        let fitting = match elements {
            Some(ty) => types.scalar_of(ty).zip(types.components(ty)),
            None => self.atomic.contains(&id).then(|| (texel_scalar(types, ty), 1)),
        };
        let is_unnamed =
            |it: &TexelFormat| *it == TexelFormat::Bgra8Unorm && flavour == GlslFlavour::Vulkan;
        let format = stated.or(fitting.map(|(scalar, count)| fitting_format(scalar, count)));
        let global = &mut program[id];
        global.format = format.filter(|it| !is_unnamed(it));
        global.qualifiers.memory.write_only |= global.format.is_none() && !self.read.contains(&id);
    }
}

fn is_zero(level: &Expr) -> bool {
    use shaderlens_tree::Literal::{Float, Int};
    matches!(level.kind, ExprKind::Zero | ExprKind::Literal(Float(0.0) | Int(0)))
}
