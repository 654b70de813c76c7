//! Types as they are written: the shader's own, and WGSL's with their template arguments.

use super::names::Declared;
use super::{Checker, Phase};
use crate::report::counted;
use crate::syntax::ast::{Expr, ExprKind, Templated};
use crate::types::{Element, Kind, Space, Ty};
use shaderlens_model::reflection::{Access, Dimension};
use shaderlens_model::{Scalar, Span, TexelFormat, limits};
use shaderlens_tree::{self as tree, Length, TextureType, TypeId};

/// Members of one struct, counting those of the structs in it.
const MEMBERS: u64 = 1 << 16;
const SCALARS: [Scalar; 10] = {
    use Scalar::*;
    [Bool, I32, U32, F32, F16, F64, I16, U16, I64, U64]
};
const OTHERS: [&str; 7] =
    ["array", "atomic", "binding_array", "buffer", "ptr", "sampler", "sampler_comparison"];
const TEXTURES: [&str; 17] = [
    "texture_1d",
    "texture_2d",
    "texture_2d_array",
    "texture_3d",
    "texture_cube",
    "texture_cube_array",
    "texture_depth_2d",
    "texture_depth_2d_array",
    "texture_depth_cube",
    "texture_depth_cube_array",
    "texture_depth_multisampled_2d",
    "texture_external",
    "texture_multisampled_2d",
    "texture_storage_1d",
    "texture_storage_2d",
    "texture_storage_2d_array",
    "texture_storage_3d",
];
pub(super) const ACCESSES: [(&str, Access); 3] =
    [("read", Access::Read), ("write", Access::Write), ("read_write", Access::ReadWrite)];

/// A vector's or a matrix's name: its columns (1 for a vector), its rows, and the scalar that its
/// last letter gives.
pub(super) fn numeric(name: &str) -> Option<(u8, u8, Option<Scalar>)> {
    let (columns, rows, suffix) = match name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (b'1', *rows, suffix),
        [b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4', suffix @ ..] => (*c, *r, suffix),
        _ => return None,
    };
    let scalar = match suffix {
        [] => None,
        b"f" => Some(Scalar::F32),
        b"h" => Some(Scalar::F16),
        b"i" if columns == b'1' => Some(Scalar::I32),
        b"u" if columns == b'1' => Some(Scalar::U32),
        _ => return None,
    };
    Some((columns - b'0', rows - b'0', scalar))
}

pub(super) fn scalar_named(name: &str) -> Option<Scalar> {
    SCALARS.into_iter().find(|&scalar| Element::Of(scalar).name() == name)
}

pub(super) fn is_type(name: &str) -> bool {
    numeric(name).is_some()
        || scalar_named(name).is_some()
        || OTHERS.contains(&name)
        || TEXTURES.contains(&name)
}

pub(super) fn type_names() -> Vec<String> {
    let scalars = SCALARS[..5].iter().map(|&scalar| Element::Of(scalar).name());
    let mut names: Vec<_> = scalars.chain(OTHERS).chain(TEXTURES).map(String::from).collect();
    for rows in 2..=4 {
        names.extend(["", "f", "h", "i", "u"].map(|suffix| format!("vec{rows}{suffix}")));
        names.extend((2..=4).map(|columns| format!("mat{columns}x{rows}f")));
    }
    names
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn resolve_type(&mut self, expr: &Expr<'a>) -> Ty {
        match &expr.kind {
            ExprKind::Name(name) => return self.named_type(name),
            ExprKind::Error => {}
            _ => self.error("expected a type", expr.span),
        }
        Ty::ERROR
    }

    pub(super) fn named_type(&mut self, written: &Templated<'a>) -> Ty {
        self.observe(super::Event::Name(written.name));
        let ty = match self.lookup(written.name.text) {
            Some((&Declared::Type(ty), _)) => self.template(written, 0, 0).map(|_| ty),
            None if is_type(written.name.text) => self.predeclared(written),
            _ => {
                self.misused(written.name, "type");
                None
            }
        };
        ty.unwrap_or(Ty::ERROR)
    }

    /// The template arguments, if there are as many as there should be.
    pub(super) fn template<'t>(
        &mut self,
        written: &'t Templated<'a>,
        least: usize,
        most: usize,
    ) -> Option<&'t [Expr<'a>]> {
        if (least..=most).contains(&written.arguments.len()) {
            return Some(&written.arguments);
        }
        let wanted = match most {
            0 => "no template arguments".into(),
            _ if least == most => counted(most, "template argument") + " between `<` and `>`",
            _ => format!("{least} or {most} template arguments between `<` and `>`"),
        };
        self.error(format!("`{}` takes {wanted}", written.name.text), written.span);
        None
    }

    fn known_type(&mut self, expr: &Expr<'a>) -> Option<Ty> {
        Some(self.resolve_type(expr)).filter(|&ty| ty != Ty::ERROR)
    }

    /// Reports a template argument of the wrong kind.
    fn unfit<T>(&mut self, rule: &str, ty: Ty, span: Span) -> Option<T> {
        self.error(format!("{rule}, not `{}`", self.types.name(ty)), span);
        None
    }

    /// Checks that the extension for a scalar is enabled.
    pub(super) fn use_scalar(&mut self, scalar: Scalar, span: Span) {
        let name = Element::Of(scalar).name();
        match scalar {
            Scalar::F16 => self.need("f16", name, span),
            Scalar::F64 => self.need("wgpu_f64", name, span),
            Scalar::I16 | Scalar::U16 => self.need("wgpu_int16", name, span),
            Scalar::I64 | Scalar::U64 => self.note_wgpu(name, span),
            _ => {}
        }
    }

    fn predeclared(&mut self, written: &Templated<'a>) -> Option<Ty> {
        let (name, span) = (written.name.text, written.span);
        let numbers = numeric(name).or_else(|| Some((1, 1, Some(scalar_named(name)?))));
        if let Some((columns, rows, scalar)) = numbers {
            let element = self.component(written, scalar, columns > 1)?;
            return Some(match columns {
                1 => self.types.flat(element, rows),
                _ => self.types.intern(Kind::Matrix(element, columns, rows)),
            });
        }
        let kind = match name {
            "array" | "binding_array" => {
                let arguments = self.template(written, 1, 2)?;
                let of = self.known_type(&arguments[0]);
                let length = arguments.get(1).map_or(Some(Length::Runtime), |it| self.length(it));
                if name == "array" {
                    return self.array_of(of?, length?, arguments[0].span, span);
                }
                self.need("wgpu_binding_array", name, span);
                Kind::BindingArray(of?, length?)
            }
            "atomic" => {
                Kind::Atomic(self.template(written, 1, 1).and_then(|it| self.atomic(&it[0]))?)
            }
            "ptr" => self.template(written, 2, 3).and_then(|it| self.pointer(it))?,
            "buffer" => self.template(written, 0, 1).and_then(|it| self.buffer(it.first()))?,
            "sampler" | "sampler_comparison" => {
                self.template(written, 0, 0)?;
                Kind::Sampler { comparison: name != "sampler" }
            }
            _ => Kind::Texture(self.texture(written)?),
        };
        Some(self.types.intern(kind))
    }

    fn component(
        &mut self,
        written: &Templated<'a>,
        named: Option<Scalar>,
        is_matrix: bool,
    ) -> Option<Element> {
        if let Some(scalar) = named {
            self.use_scalar(scalar, written.span);
            return self.template(written, 0, 0).map(|_| Element::Of(scalar));
        }
        let argument = &self.template(written, 1, 1)?[0];
        let ty = self.known_type(argument)?;
        match self.types[ty].kind {
            Kind::Scalar(element) if !is_matrix || element.scalar().is_float() => Some(element),
            _ if is_matrix => self.unfit("a matrix holds `f32` or `f16`", ty, argument.span),
            _ => self.unfit("a vector holds scalars", ty, argument.span),
        }
    }

    pub(super) fn array_of(
        &mut self,
        of: Ty,
        length: Length,
        place: Span,
        span: Span,
    ) -> Option<Ty> {
        let element = &self.types[of];
        if !element.is_plain() || element.holds.runtime_length || element.holds.override_length {
            return self.unfit("an array holds plain data of a fixed size", of, place);
        }
        let ty = self.types.intern(Kind::Array(of, length));
        self.within_limits(ty, span)
    }

    pub(super) fn within_limits(&mut self, ty: Ty, span: Span) -> Option<Ty> {
        let (described, levels) = (&self.types[ty], limits::NESTING - 1);
        let limit = if described.holds.depth as usize > levels || described.holds.members > MEMBERS
        {
            format!("{levels} levels or {MEMBERS} members")
        } else if described.size > u32::MAX.into() {
            "4 GiB".into()
        } else {
            return Some(ty);
        };
        self.error(format!("this type is past the limit of {limit}"), span);
        None
    }

    fn length(&mut self, expr: &Expr<'a>) -> Option<Length> {
        let count = self.value(expr);
        let count = self.concretize(count);
        match count.phase {
            _ if count.is_error() => return None,
            _ if !self.types[count.ty].is_integer() => {
                return self.unfit("a length must be an integer", count.ty, expr.span);
            }
            Phase::Const => match self.integer(&count)?.try_into() {
                Ok(length @ 1..) => {
                    self.constants.lengths.push((length, count));
                    return Some(Length::Fixed(length));
                }
                _ => self.error("a length must be greater than 0", expr.span),
            },
            Phase::Override => return Some(Length::Override(self.as_override(count))),
            Phase::Runtime => {
                self.error("a length must be a constant or an override expression", expr.span);
            }
        }
        None
    }

    /// An override that has the value of an override expression.
    pub(super) fn as_override(&mut self, value: super::Operand) -> tree::GlobalId {
        if let tree::ExprKind::Global(id) = value.expr.kind {
            return id;
        }
        let (ty, span) = (value.expr.ty, value.span());
        let storage = tree::Storage::Override { id: None, derived: true };
        let name = crate::report::shortened(&self.text[span.range()]);
        let global = tree::Global::new(name, ty, storage, span);
        self.types.program.add_global(tree::Global { init: Some(value.expr), ..global })
    }

    fn atomic(&mut self, argument: &Expr<'a>) -> Option<Ty> {
        let of = self.known_type(argument)?;
        match self.types[of].flat().map(|(element, length)| (element.scalar(), length)) {
            Some((Scalar::I32 | Scalar::U32, 1)) => {}
            Some((Scalar::I64 | Scalar::U64 | Scalar::F32, 1)) => {
                self.note_wgpu(&format!("atomic<{}>", self.types.name(of)), argument.span);
            }
            Some((Scalar::U32, 2)) => {
                self.need("atomic_vec2u_min_max", "atomic<vec2<u32>>", argument.span);
            }
            _ => return self.unfit("an atomic holds `i32` or `u32`", of, argument.span),
        }
        Some(of)
    }

    fn pointer(&mut self, arguments: &[Expr<'a>]) -> Option<Kind> {
        let space = self.enumerant(&arguments[0], "address space", &Space::NAMED);
        let (store, space) = (self.known_type(&arguments[1])?, space?);
        let access = self.access_mode(space, arguments.get(2))?;
        if !self.types[store].is_plain() && !matches!(self.types[store].kind, Kind::Buffer(_)) {
            return self.unfit("a pointer leads to plain data", store, arguments[1].span);
        }
        self.fits_space(store, space, access, arguments[1].span)
            .then_some(Kind::Pointer(space, store, access))
    }

    fn buffer(&mut self, size: Option<&Expr<'a>>) -> Option<Kind> {
        let Some(size) = size else { return Some(Kind::Buffer(Length::Runtime)) };
        let (bytes, unit) = (self.length(size)?, if self.extensions.has("f16") { 2 } else { 4 });
        if matches!(bytes, Length::Fixed(bytes) if bytes % unit != 0) {
            self.error(format!("the size of a buffer must be a multiple of {unit}"), size.span);
        }
        Some(Kind::Buffer(bytes))
    }

    fn texture(&mut self, written: &Templated<'a>) -> Option<TextureType> {
        let has = |part: &str| written.name.text.contains(part);
        let dimensions = [("1d", Dimension::D1), ("3d", Dimension::D3), ("cube", Dimension::Cube)];
        let dimension =
            dimensions.iter().find(|(part, _)| has(part)).map_or(Dimension::D2, |it| it.1);
        let mut texture = TextureType {
            arrayed: has("array"),
            multisampled: has("multisampled"),
            shadow: has("depth"),
            external: has("external"),
            ..TextureType::new(dimension, TypeId::F32)
        };
        let scalar = if texture.shadow || texture.external {
            self.template(written, 0, 0).map(|_| Scalar::F32)?
        } else if has("storage") {
            let arguments = self.template(written, 2, 2)?;
            let formats: Vec<_> = TexelFormat::ALL.iter().map(|&it| (it.name(), it)).collect();
            let format = self.enumerant(&arguments[0], "texel format", &formats)?;
            texture.atomic = arguments[1].word() == Some("atomic");
            texture.storage = Some(match texture.atomic {
                true => Access::ReadWrite,
                false => self.enumerant(&arguments[1], "access mode", &ACCESSES)?,
            });
            if texture.atomic {
                self.note_wgpu("texture_storage<_, atomic>", arguments[1].span);
            }
            texture.format = Some(format);
            self.use_scalar(format.scalar(), arguments[0].span);
            format.scalar()
        } else {
            let argument = &self.template(written, 1, 1)?[0];
            match self.known_type(argument)? {
                ty @ (Ty::F32 | Ty::I32 | Ty::U32) => self.types[ty].element?.scalar(),
                ty => {
                    return self.unfit("a texture holds `f32`, `i32` or `u32`", ty, argument.span);
                }
            }
        };
        let channels = if texture.shadow { 1 } else { 4 };
        texture.texel = self.types.program.types.scalar_or_vector(scalar, channels);
        Some(texture)
    }
}
