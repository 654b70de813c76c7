//! Calls to the texture functions.

use super::filters::Rule;
use super::{Checker, Operand, Phase};
use crate::builtins::textures::{self, Action, Form, Parameter};
use crate::syntax::ast::Name;
use crate::types::{Element, Kind, Ty};
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Scalar, Span};
use shaderlens_tree::{Expr, ExprKind, Level, Op, Sample, TextureType, TypeId};

/// A texture's type, with what follows from it.
#[derive(Clone, Copy)]
struct Image {
    ty: Ty,
    texture: TextureType,
    scalar: Scalar,
    /// How many coordinates it takes, without the layer.
    dimensions: u8,
}

impl Image {
    fn takes(&self, form: &Form) -> bool {
        let texel = if self.scalar == Scalar::F32 { TypeId::F32 } else { TypeId::U32 };
        (form.takes)(&TextureType { texel, ..self.texture })
    }

    fn parameters(&self, form: &Form) -> Vec<Parameter> {
        let applies = |parameter: &Parameter| match parameter {
            Parameter::Layer => self.texture.arrayed,
            Parameter::Offset => matches!(self.texture.dimension, Dimension::D2 | Dimension::D3),
            _ => true,
        };
        form.parameters.iter().copied().filter(applies).collect()
    }
}

impl Checker<'_, '_> {
    fn image(&self, ty: Ty) -> Option<Image> {
        let Kind::Texture(texture) = self.types[ty].kind else { return None };
        let dimensions = match texture.dimension {
            Dimension::D1 => 1,
            Dimension::D2 => 2,
            Dimension::D3 | Dimension::Cube => 3,
        };
        Some(Image {
            ty,
            texture,
            scalar: self.types.program.types.scalar_of(texture.texel)?,
            dimensions,
        })
    }

    /// A parameter's name, and its type for an argument of type `given`.
    fn texture_parameter(
        &mut self,
        parameter: Parameter,
        image: Image,
        given: Ty,
    ) -> (&'static str, Ty) {
        let is_unsigned = self.types[given].element == Some(Element::Of(Scalar::U32));
        let integer = if is_unsigned { Scalar::U32 } else { Scalar::I32 };
        let (name, scalar, length) = match parameter {
            Parameter::Texture => return ("texture", image.ty),
            Parameter::Sampler | Parameter::Comparer => {
                let comparison = parameter == Parameter::Comparer;
                return ("sampler", self.types.intern(Kind::Sampler { comparison }));
            }
            Parameter::Coordinates => ("coordinates", Scalar::F32, image.dimensions),
            Parameter::Position => ("coordinates", integer, image.dimensions),
            Parameter::Layer => ("layer", integer, 1),
            Parameter::Gradient => ("gradient", Scalar::F32, image.dimensions),
            Parameter::Float(name) => (name, Scalar::F32, 1),
            Parameter::Integer(name) => (name, integer, 1),
            Parameter::Component => ("component", integer, 1),
            Parameter::Offset => ("offset", Scalar::I32, image.dimensions),
            Parameter::Texel => ("value", image.scalar, 4),
            Parameter::Channel => ("value", image.scalar, 1),
        };
        (name, self.types.flat(Element::Of(scalar), length))
    }

    fn fits_form(&mut self, form: &Form, image: Image, arguments: &[Operand]) -> bool {
        let parameters = image.parameters(form);
        let optional = parameters.iter().filter(|&&it| it == Parameter::Offset).count();
        (parameters.len() - optional..=parameters.len()).contains(&arguments.len())
            && parameters.into_iter().zip(arguments).all(|(parameter, argument)| {
                let (_, ty) = self.texture_parameter(parameter, image, argument.ty);
                self.types.converts(argument.ty, ty)
            })
    }

    fn describe_form(&mut self, form: &Form, image: Image) -> String {
        let describe = |parameter| {
            let (name, ty) = self.texture_parameter(parameter, image, Ty::I32);
            let optional = if parameter == Parameter::Offset { "?" } else { "" };
            format!("{name}{optional}: {}", self.types.name(ty))
        };
        let parameters: Vec<_> = image.parameters(form).into_iter().map(describe).collect();
        format!("there is `{}({})`", form.name, parameters.join(", "))
    }

    pub(super) fn texture_call(
        &mut self,
        name: Name,
        arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let Some(image) = arguments.iter().take(2).find_map(|argument| self.image(argument.ty))
        else {
            self.no_overload(name, &arguments, vec!["it takes a texture".into()], span);
            return None;
        };
        let forms: Vec<_> = textures::forms(name.text).filter(|form| image.takes(form)).collect();
        if forms.is_empty() {
            self.error(
                format!("`{}` does not take a `{}`", name.text, self.types.name(image.ty)),
                span,
            );
            return None;
        }
        let Some(form) = forms.iter().find(|form| self.fits_form(form, image, &arguments)) else {
            let notes = forms.iter().map(|form| self.describe_form(form, image)).collect();
            self.no_overload(name, &arguments, notes, span);
            return None;
        };
        let (mut parts, mut how) = (Vec::new(), Sample::default());
        for (parameter, argument) in image.parameters(form).into_iter().zip(arguments) {
            let (role, ty) = self.texture_parameter(parameter, image, argument.ty);
            let argument = Some(self.coerce(argument, ty)).filter(|it| !it.is_error())?;
            match parameter {
                Parameter::Component => {
                    how.gather = Some(self.constant_within(&argument, role, 0, 3)? as u8);
                    continue;
                }
                Parameter::Offset => {
                    how.offset = self.constant_within(&argument, role, -8, 7).map(|_| true)?
                }
                Parameter::Comparer => how.compare = true,
                _ => {}
            }
            let mut part = self.spell(argument);
            if parameter == Parameter::Layer {
                part = self.with_layer(parts.pop()?, part, image)?;
            }
            parts.push(part);
        }
        self.texture_operation(name, form.action, image, how, parts, span)
    }

    /// The first component of an argument that must be a constant in a range.
    fn constant_within(
        &mut self,
        argument: &Operand,
        role: &str,
        least: i128,
        most: i128,
    ) -> Option<i128> {
        let values = self.integers(argument).filter(|_| argument.phase == Phase::Const);
        let values = values.filter(|all| all.iter().all(|it| (least..=most).contains(it)));
        if values.is_none() {
            self.error(
                format!("the {role} must be a constant from {least} to {most}"),
                argument.span(),
            );
        }
        Some(values?[0])
    }

    /// The tree has the layer as the last coordinate.
    fn with_layer(&mut self, coordinates: Expr, layer: Expr, image: Image) -> Option<Expr> {
        let trees = &mut self.types.program.types;
        let (scalar, span) = (trees.scalar_of(coordinates.ty)?, coordinates.span.to(layer.span));
        let parts = vec![coordinates, layer.convert(trees.scalar(scalar))];
        Some(Expr::new(
            ExprKind::Construct(parts),
            trees.vector(scalar, image.dimensions + 1),
            span,
        ))
    }

    fn texture_operation(
        &mut self,
        name: Name,
        action: Action,
        image: Image,
        how: Sample,
        mut parts: Vec<Expr>,
        span: Span,
    ) -> Option<Operand> {
        let four = self.types.flat(Element::Of(image.scalar), 4);
        let texel = if image.texture.shadow { Ty::F32 } else { four };
        let (op, ty) = match action {
            Action::Dimensions | Action::Layers => {
                return Some(self.texture_size(action, image, parts, span));
            }
            Action::Levels => (Op::TextureLevels, Ty::U32),
            Action::Samples => (Op::TextureSamples, Ty::U32),
            Action::Load => (Op::TextureLoad, texel),
            Action::Sample(level) => {
                if matches!(level, Level::Auto | Level::Bias) {
                    self.collective(name, Some(Rule::Derivatives), span);
                }
                (Op::Sample(Sample { level, ..how }), texel)
            }
            Action::ClampToEdge => {
                (Op::Sample(Sample { level: Level::Zero, clamp_to_edge: true, ..how }), texel)
            }
            Action::Gather => (
                Op::Sample(Sample { level: Level::Zero, gather: how.gather.or(Some(0)), ..how }),
                four,
            ),
            Action::Store | Action::Atomic(_) => {
                let (value, coordinate, texture) =
                    (parts.pop()?, parts.pop()?.into(), parts.pop()?.into());
                let place = Expr::new(ExprKind::Texel { texture, coordinate }, value.ty, span);
                let Action::Atomic(op) = action else {
                    return Some(Operand::runtime(Ty::VOID, Expr::assign(place, value, span)));
                };
                parts = vec![place, value];
                (Op::Atomic(op), Ty::VOID)
            }
        };
        Some(self.operation(op, parts, ty, span))
    }

    /// The tree gives the size and the layers together.
    fn texture_size(
        &mut self,
        action: Action,
        image: Image,
        parts: Vec<Expr>,
        span: Span,
    ) -> Operand {
        let (unsigned, is_cube) =
            (Element::Of(Scalar::U32), image.texture.dimension == Dimension::Cube);
        let sides = if is_cube { 2 } else { image.dimensions };
        if !image.texture.arrayed {
            let ty = self.types.flat(unsigned, sides);
            return self.operation(Op::TextureSize, parts, ty, span);
        }
        let picks: Vec<_> =
            if action == Action::Layers { vec![sides] } else { (0..sides).collect() };
        let (whole, ty) =
            (self.types.flat(unsigned, sides + 1), self.types.flat(unsigned, picks.len() as u8));
        let size = self.operation(Op::TextureSize, parts, whole, span).expr;
        Operand::runtime(ty, size.swizzle(picks, self.types[ty].tree))
    }
}
