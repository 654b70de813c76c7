//! Operations for which naga writes invalid or wrong HLSL, or none.

use crate::passes::stand_ins::StandIns;
use crate::targets::Translation;
use crate::text::{Line, Listing};
use naga::{
    AddressSpace, AtomicFunction, DerivativeAxis, Expression, Function, Literal,
    MathFunction as Math,
};
use naga::{Module, SampleLevel, Scalar, ScalarKind, Statement, TypeInner};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, visit};
use shaderlens_model::options::Version;

const DOUBLE_BITS: &str = "naga_doubleBits";

pub fn adapt(translation: &mut Translation, model: Version) {
    let has_wide_types = translation.find_scalar(|it| it.width == 8).is_some();
    let mut pass = Operations {
        stand_ins: &mut translation.stand_ins,
        model,
        has_wide_types,
        prints: Vec::new(),
    };
    rewrite(&mut translation.module, &mut pass);
    for span in pass.prints {
        translation.note("dxc has `printf` only when it compiles to SPIR-V", from_naga_span(span));
    }
}

/// HLSL takes a double apart only through `out` parameters.
pub fn define_helpers(listing: &mut Listing) {
    if listing.lines.iter().any(|line| line.text.contains(DOUBLE_BITS)) {
        let body = ["uint low, high;", "asuint(value, low, high);", "return uint2(low, high);"];
        let body = body.map(|text| Line { depth: 1, ..Line::generated(text) });
        let head = Line::generated(format!("uint2 {DOUBLE_BITS}(double value) {{"));
        listing
            .lines
            .splice(0..0, [head].into_iter().chain(body).chain(["}", ""].map(Line::generated)));
    }
}

struct Operations<'a> {
    stand_ins: &'a mut StandIns,
    model: Version,
    has_wide_types: bool,
    prints: Vec<naga::Span>,
}

/// naga writes these without parentheses around them, so they must be named.
fn lacks_parentheses(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Math { fun: Math::Atanh | Math::Pack4xU8 | Math::Pack4xU8Clamp, .. }
            | Expression::Derivative { axis: DerivativeAxis::Width, .. }
    )
}

impl Rewrite for Operations<'_> {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        let is_affected = |it: &Expression| {
            lacks_parentheses(it)
                || matches!(
                    it,
                    Expression::Select { .. }
                        | Expression::ImageSample { level: SampleLevel::Zero, .. }
                )
        };
        let is_affected_statement = |it: &Statement| {
            matches!(
                it,
                Statement::DebugPrintf { .. } | Statement::ImageStore { array_index: Some(_), .. }
            )
        };
        self.has_wide_types
            || visit::any_expression(function, is_affected)
            || visit::any_statement(&function.body, is_affected_statement)
    }

    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        match &mut expression {
            // Since HLSL 2021, `?:` takes only a scalar condition. fxc has nothing else.
            &mut Expression::Select { condition, accept, reject }
                if self.model.0 >= 6
                    && matches!(builder.ty(condition), TypeInner::Vector { .. }) =>
            {
                let ty = builder.type_handle(accept);
                return self.stand_ins.value(
                    builder,
                    "select($0, $1, $2)",
                    vec![condition, accept, reject],
                    ty,
                );
            }
            // `SampleLevelZero` exists only for comparisons.
            Expression::ImageSample {
                image,
                level: level @ SampleLevel::Zero,
                gather: None,
                depth_ref: None,
                clamp_to_edge: false,
                ..
            } => {
                let is_depth = matches!(builder.ty(*image), TypeInner::Image { class, .. } if class.is_depth());
                *level = SampleLevel::Exact(builder.literal(if is_depth {
                    Literal::I32(0)
                } else {
                    Literal::F32(0.0)
                }));
            }
            &mut Expression::Bitcast { expr, ty } => {
                let (from, to) =
                    (builder.ty(expr).scalar(), builder.module.types[ty].inner.scalar());
                if from != to && [from, to].contains(&Some(Scalar::F64)) {
                    return self.double_bitcast(builder, expr, ty);
                }
            }
            // naga reads an atomic with the 32-bit method whatever its width.
            &mut Expression::Load { pointer } => {
                if let TypeInner::Pointer { base, space: AddressSpace::Storage { .. } } =
                    *builder.ty(pointer)
                    && let TypeInner::Atomic(scalar @ Scalar { width: 8, .. }) =
                        builder.module.types[base].inner
                {
                    let ty = builder.intern(TypeInner::Scalar(scalar));
                    let value = builder.add(Expression::ZeroValue(ty));
                    return atomic(builder, pointer, AtomicFunction::InclusiveOr, value);
                }
            }
            _ => {}
        }
        let must_be_named = lacks_parentheses(&expression);
        let value = builder.add(expression);
        if must_be_named {
            builder.function.named_expressions.insert(value, "value".into());
        }
        value
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        match statement {
            Statement::DebugPrintf { format, arguments } => {
                self.prints.push(builder.span);
                self.stand_ins.print(builder, "printf", &format, arguments);
            }
            // naga takes every arrayed texture for a 2D one.
            Statement::ImageStore { image, coordinate, array_index: Some(layer), value }
                if matches!(builder.ty(coordinate), TypeInner::Scalar(_)) =>
            {
                self.stand_ins.statement(
                    builder,
                    "$0[int2($1, $2)] = $3",
                    vec![image, coordinate, layer, value],
                );
            }
            Statement::Store { pointer, value }
                if builder.ty(pointer).is_atomic_pointer(&builder.module.types)
                    && builder.ty(value).scalar_width() == Some(8) =>
            {
                atomic(builder, pointer, AtomicFunction::Exchange { compare: None }, value);
            }
            _ => builder.push(statement),
        }
        None
    }
}

fn atomic(builder: &mut Builder, pointer: Value, fun: AtomicFunction, value: Value) -> Value {
    let ty = builder.type_handle(value);
    let result = builder.add(Expression::AtomicResult { ty, comparison: false });
    builder.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
    result
}

impl Operations<'_> {
    /// Goes through pairs of words, one for each 64 bits.
    fn double_bitcast(
        &mut self,
        builder: &mut Builder,
        value: Value,
        ty: naga::Handle<naga::Type>,
    ) -> Value {
        let pair =
            builder.intern(TypeInner::Vector { size: naga::VectorSize::Bi, scalar: Scalar::U32 });
        let from = builder.ty(value).vector_size_and_scalar().unwrap_or((None, Scalar::F64));
        let to =
            builder.module.types[ty].inner.vector_size_and_scalar().unwrap_or((None, Scalar::F64));
        let count = u32::from(from.1.width) * from.0.map_or(1, u32::from) / 8;
        let per_pair = |scalar: Scalar| 8 / u32::from(scalar.width);
        let piece_type = |builder: &mut Builder, scalar: Scalar| {
            let size = naga::proc::vector_sizes().find(|&size| size as u32 == per_pair(scalar));
            builder.intern(
                size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar }),
            )
        };
        let recast = |builder: &mut Builder, expr: Value, ty| {
            if builder.type_handle(expr) == ty {
                expr
            } else {
                builder.add(Expression::Bitcast { expr, ty })
            }
        };
        let mut pieces = Vec::new();
        for index in 0..count {
            let piece = if count == 1 {
                value
            } else if from.1.width == 8 {
                builder.member(value, index)
            } else {
                let parts = (0..2).map(|part| builder.member(value, 2 * index + part)).collect();
                let ty = piece_type(builder, from.1);
                builder.compose(ty, parts)
            };
            let target = piece_type(builder, to.1);
            pieces.push(if from.1.kind == ScalarKind::Float && from.1.width == 8 {
                let words =
                    self.stand_ins.value(builder, &format!("{DOUBLE_BITS}($0)"), vec![piece], pair);
                recast(builder, words, target)
            } else {
                let words = recast(builder, piece, pair);
                let halves = vec![builder.member(words, 0), builder.member(words, 1)];
                self.stand_ins.value(builder, "asdouble($0, $1)", halves, target)
            });
        }
        if count == 1 { pieces[0] } else { builder.compose(ty, pieces) }
    }
}
