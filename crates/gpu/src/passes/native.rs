//! Steers clear of what naga's writers get wrong when wgpu translates for a native driver.

use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, GlobalVariable, MathFunction, Module,
    Scalar, ScalarKind, Statement, TypeInner, UnaryOperator,
};
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite};
use shaderlens_model::Language;

pub fn run(module: &mut Module, language: Language) {
    rewrite(module, &mut Native { language });
}

struct Native {
    language: Language,
}

impl Rewrite for Native {
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let is_integer =
            |scalar: Scalar| matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint);
        let expression = match expression {
            // naga's `!=` is false for NaN.
            Expression::Binary { op: BinaryOperator::NotEqual, left, right }
                if builder.ty(left).scalar_kind() == Some(ScalarKind::Float) =>
            {
                Expression::Unary {
                    op: UnaryOperator::LogicalNot,
                    expr: builder.binary(BinaryOperator::Equal, left, right),
                }
            }
            // It widens an integer by the signedness of the result, not of the value.
            Expression::As { expr, target } => match builder.ty(expr).scalar() {
                Some(own)
                    if is_integer(own)
                        && is_integer(target)
                        && own.kind != target.kind
                        && own.width < target.width =>
                {
                    Expression::As {
                        expr: builder.convert(expr, Scalar { width: target.width, ..own }),
                        target,
                    }
                }
                _ => expression,
            },
            // wgpu leaves indices into buffers to the driver, where a browser clamps them.
            Expression::Access { base, index } => match last_index(builder, base, self.language) {
                Some(last) => {
                    let index = builder.convert(index, Scalar::U32);
                    Expression::Access {
                        base,
                        index: builder.math(MathFunction::Min, index, &[last]),
                    }
                }
                None => expression,
            },
            _ => expression,
        };
        builder.add(expression)
    }

    /// naga panics on a pointer to part of a variable as an argument, so the part is copied in and out.
    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        let mut copies = Vec::new();
        if let Statement::Call { arguments, .. } = &mut statement {
            for argument in arguments {
                let is_part = matches!(
                    builder.function.expressions[*argument],
                    Expression::Access { .. } | Expression::AccessIndex { .. }
                );
                if let Some(space) = builder.ty(*argument).pointer_space().filter(|_| is_part) {
                    let whole = copy_of(builder, *argument, space);
                    copies.push((std::mem::replace(argument, whole), whole));
                }
            }
        }
        builder.push(statement);
        for (part, whole) in copies {
            let value = builder.load(whole);
            builder.store(part, value);
        }
        None
    }
}

/// The last index of what a pointer into a buffer points at.
fn last_index(builder: &mut Builder, pointer: Value, language: Language) -> Option<Value> {
    let ty = builder.ty(pointer);
    ty.pointer_space()
        .filter(|space| matches!(space, AddressSpace::Uniform | AddressSpace::Storage { .. }))?;
    let length = match *ty.pointer_base_type()?.inner_with(&builder.module.types) {
        TypeInner::Vector { size: length, .. } | TypeInner::Matrix { columns: length, .. } => {
            length as u32
        }
        TypeInner::Array { size: ArraySize::Constant(length), .. } => length.get(),
        // The other languages get a guard later, which must see the index as it is.
        TypeInner::Array { size: ArraySize::Dynamic, .. } if language == Language::Wgsl => {
            let (length, one) = (builder.add(Expression::ArrayLength(pointer)), builder.uint(1));
            return Some(builder.binary(BinaryOperator::Subtract, length, one));
        }
        _ => return None,
    };
    Some(builder.uint(length - 1))
}

/// A new variable in the same address space, holding what `part` points at.
fn copy_of(builder: &mut Builder, part: Value, space: AddressSpace) -> Value {
    let value = builder.load(part);
    let ty = builder.type_handle(value);
    let whole = if space == AddressSpace::Function {
        builder.local("argument", ty)
    } else {
        let global = GlobalVariable {
            name: Some("argument".into()),
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: Default::default(),
        };
        let global = builder.module.global_variables.append(global, builder.span);
        builder.add(Expression::GlobalVariable(global))
    };
    builder.store(whole, value);
    whole
}
