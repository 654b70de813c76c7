//! Operations for which naga writes invalid GLSL, or none.

use crate::passes::stand_ins::StandIns;
use crate::targets::Translation;
use naga::{Expression, Handle, Scalar, Statement, Type, TypeInner};
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};

pub fn adapt(translation: &mut Translation) {
    rewrite(&mut translation.module, &mut Operations { stand_ins: &mut translation.stand_ins });
}

struct Operations<'a> {
    stand_ins: &'a mut StandIns,
}

impl Rewrite for Operations<'_> {
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let replaced = match expression {
            Expression::Bitcast { expr, ty } => self.half_bitcast(builder, expr, ty),
            _ => None,
        };
        replaced.unwrap_or_else(|| builder.add(expression))
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        match statement {
            Statement::DebugPrintf { format, arguments } => {
                self.stand_ins.print(builder, "debugPrintfEXT", &format, arguments)
            }
            _ => builder.push(statement),
        }
        None
    }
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
