//! Operations for which naga writes invalid GLSL, or none.

use crate::passes::stand_ins::StandIns;
use crate::targets::Translation;
use crate::text::{Listing, scan};
use naga::{Block, ImageClass, MathFunction, SampleLevel, SwitchCase, SwitchValue};
use naga::{Expression, Handle, Literal, Scalar, Statement, Type, TypeInner};
use shaderlens_ir::passes::{Builder, Rewrite, Value, retype, rewrite, visit};

pub fn adapt(translation: &mut Translation) {
    let has_halves = translation.find_scalar(|it| it == Scalar::F16).is_some();
    let module = &mut translation.module;
    // naga declares every depth texture as a shadow sampler, which can only be compared with.
    let compares =
        |it: &Expression| matches!(it, Expression::ImageSample { depth_ref: Some(_), .. });
    let mut depth_types = Vec::new();
    if !visit::functions(module).any(|function| visit::any_expression(function, compares)) {
        retype(module, &mut |types, ty| {
            if let TypeInner::Image { class, .. } = &mut ty.inner
                && let ImageClass::Depth { multi } = *class
            {
                *class = ImageClass::Sampled { kind: naga::ScalarKind::Float, multi };
                ty.name = Some("depth".into());
                depth_types.push(types.insert(ty.clone(), naga::Span::UNDEFINED));
            }
        });
    }
    rewrite(
        module,
        &mut Operations { stand_ins: &mut translation.stand_ins, depth_types, has_halves },
    );
}

/// For the number of layers, naga asks a storage texture for the size of a level, which it lacks.
pub fn drop_image_levels(listing: &mut Listing) {
    for line in listing.lines.iter_mut().filter(|line| line.text.contains("imageSize(")) {
        line.text =
            scan::replace_calls(&line.text, &mut |name, arguments| match (name, arguments) {
                ("imageSize", [image, _]) => Some(format!("imageSize({image})")),
                _ => None,
            });
    }
}

struct Operations<'a> {
    stand_ins: &'a mut StandIns,
    /// The float textures that were depth textures.
    depth_types: Vec<Handle<Type>>,
    has_halves: bool,
}

impl Rewrite for Operations<'_> {
    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        let mut reads_depth = false;
        if let Expression::ImageSample { image, gather: None, .. }
        | Expression::ImageLoad { image, .. } = expression
        {
            reads_depth = self.depth_types.contains(&builder.type_handle(image));
        }
        if let Expression::ImageSample { offset, level, .. } = &mut expression {
            if let SampleLevel::Exact(level) = level
                && reads_depth
            {
                *level = builder.convert(*level, Scalar::F32);
            }
            // naga looks a splat's type up in the wrong table here.
            if let Some(offset) = offset
                && let Expression::Splat { size, value } = builder.function.expressions[*offset]
            {
                let ty = builder.type_handle(*offset);
                *offset = builder.compose(ty, vec![value; size as usize]);
            }
        }
        let replaced = match expression {
            Expression::Math { fun, arg, arg1, arg2, .. }
                if builder.ty(arg).scalar() == Some(Scalar::F16) =>
            {
                half_function(fun).map(|template| {
                    let ty = builder.type_handle(arg);
                    self.stand_ins.value(
                        builder,
                        template,
                        [Some(arg), arg1, arg2].into_iter().flatten().collect(),
                        ty,
                    )
                })
            }
            // A bare `0.0` is going to be taken for the zero of a half.
            Expression::Literal(Literal::F32(value)) if self.has_halves && value.to_bits() == 0 => {
                let zero = builder.literal(Literal::I32(0));
                Some(builder.convert(zero, Scalar::F32))
            }
            Expression::Bitcast { expr, ty } => self.half_bitcast(builder, expr, ty),
            _ => None,
        };
        let value = replaced.unwrap_or_else(|| builder.add(expression));
        if reads_depth { builder.member(value, 0) } else { value }
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        match statement {
            Statement::DebugPrintf { format, arguments } => {
                self.stand_ins.print(builder, "debugPrintfEXT", &format, arguments)
            }
            // naga writes a switch with one body as a loop, and then loses a `continue` that
            // starts in a switch inside it. A second body keeps it a switch.
            Statement::Switch { mut cases, .. } if hides_continue(&cases) => {
                let body = cases.pop().map(|case| case.body).unwrap_or_default();
                let cases = [(SwitchValue::U32(1), Block::new()), (SwitchValue::Default, body)]
                    .map(|(value, body)| SwitchCase { value, body, fall_through: false });
                let selector = builder.uint(0);
                builder.push(Statement::Switch { selector, cases: cases.into() })
            }
            _ => builder.push(statement),
        }
        None
    }
}

fn hides_continue(cases: &[SwitchCase]) -> bool {
    let Some((last, others)) = cases.split_last() else { return false };
    others.iter().all(|case| case.fall_through && case.body.is_empty())
        && visit::any_statement(&last.body, |it| matches!(it, Statement::Switch { .. }))
        && visit::any_statement(&last.body, |it| matches!(it, Statement::Continue))
}

/// The functions that doubles lack, and one that naga writes with 32-bit literals.
fn half_function(function: MathFunction) -> Option<&'static str> {
    use MathFunction::*;
    Some(match function {
        Saturate => "clamp($0, 0.0hf, 1.0hf)",
        Cos => "cos($0)",
        Cosh => "cosh($0)",
        Sin => "sin($0)",
        Sinh => "sinh($0)",
        Tan => "tan($0)",
        Tanh => "tanh($0)",
        Acos => "acos($0)",
        Asin => "asin($0)",
        Atan => "atan($0)",
        Atan2 => "atan($0, $1)",
        Asinh => "asinh($0)",
        Acosh => "acosh($0)",
        Atanh => "atanh($0)",
        Radians => "radians($0)",
        Degrees => "degrees($0)",
        Exp => "exp($0)",
        Exp2 => "exp2($0)",
        Log => "log($0)",
        Log2 => "log2($0)",
        Pow => "pow($0, $1)",
        _ => return None,
    })
}

impl Operations<'_> {
    /// Halves are about to be disguised as doubles, whose bits naga would get at differently.
    fn half_bitcast(
        &mut self,
        builder: &mut Builder,
        value: Value,
        ty: Handle<Type>,
    ) -> Option<Value> {
        let (from_size, from) = builder.ty(value).vector_size_and_scalar()?;
        let (to_size, to) = builder.module.types[ty].inner.vector_size_and_scalar()?;
        if from == to {
            return Some(value);
        }
        let unsigned = |scalar: Scalar| Scalar { kind: naga::ScalarKind::Uint, ..scalar };
        if to == Scalar::F16 && from.width <= 4 {
            let template = match (from.width, from_size) {
                (2, _) => "uint16BitsToFloat16($0)",
                (_, None) => "unpackFloat2x16($0)",
                _ => "f16vec4(unpackFloat2x16($0.x), unpackFloat2x16($0.y))",
            };
            let bits = builder.bitcast(value, unsigned(from));
            return Some(self.stand_ins.value(builder, template, vec![bits], ty));
        }
        if from != Scalar::F16 || to.width > 4 {
            return None;
        }
        let template = match (to.width, to_size) {
            (2, _) => "float16BitsToUint16($0)",
            (_, None) => "packFloat2x16($0)",
            _ => "uvec2(packFloat2x16($0.xy), packFloat2x16($0.zw))",
        };
        let scalar = unsigned(to);
        let bits_type = builder.intern(
            to_size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar }),
        );
        let bits = self.stand_ins.value(builder, template, vec![value], bits_type);
        Some(builder.bitcast(bits, to))
    }
}
