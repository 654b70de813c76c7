//! Keeps two-row matrices in structs as arrays of their columns, which have the same layout.
//!
//! naga's HLSL takes such members apart and reaches them through helpers that lose stores.

use super::initialize_by_stores;
use naga::{AddressSpace, GlobalVariable, MemoryDecorations, UniqueArena, VectorSize};
use naga::{Arena, ArraySize, Expression, Handle, Module, Span, Statement, Type, TypeInner};
use shaderlens_ir::passes::{Builder, Rewrite, Value, retype, rewrite, visit};
use std::num::NonZeroU32;

/// Tells these arrays from the user's, which have no name.
const NAME: &str = "matrix columns";

pub fn run(module: &mut Module) {
    // Only naga's own helpers read this one, and they expect it as naga declares it.
    let external = module.special_types.external_texture_params;
    let external = external.and_then(|it| module.types[it].name.clone());
    let is_external = |ty: &Type| external.is_some() && ty.name == external;
    let is_affected = |ty: &Type| match &ty.inner {
        TypeInner::Struct { members, .. } if !is_external(ty) => {
            members.iter().any(|it| holds_matrix(&module.types, it.ty))
        }
        _ => false,
    };
    if !module.types.iter().any(|(_, ty)| is_affected(ty)) {
        return;
    }
    retype(module, &mut |types, ty| match (is_external(ty), &mut ty.inner) {
        (_, TypeInner::Array { base, .. }) => replace_matrix(types, base),
        (false, TypeInner::Struct { members, .. }) => {
            members.iter_mut().for_each(|member| replace_matrix(types, &mut member.ty));
        }
        _ => {}
    });
    convert_constants(module);
    let types = module.types.clone();
    for function in visit::functions_mut(module) {
        initialize_by_stores(function, &|ty| types[ty].inner.scalar().is_none());
    }
    rewrite(module, &mut Columns);
}

fn holds_matrix(types: &UniqueArena<Type>, ty: Handle<Type>) -> bool {
    match types[ty].inner {
        TypeInner::Array { base, .. } => holds_matrix(types, base),
        TypeInner::Matrix { rows, .. } => rows == VectorSize::Bi,
        _ => false,
    }
}

fn replace_matrix(types: &mut UniqueArena<Type>, ty: &mut Handle<Type>) {
    if let TypeInner::Matrix { columns, rows: size @ VectorSize::Bi, scalar } = types[*ty].inner {
        let base = types.insert(
            Type { name: None, inner: TypeInner::Vector { size, scalar } },
            Span::UNDEFINED,
        );
        let size = ArraySize::Constant(NonZeroU32::new(columns as u32).unwrap_or(NonZeroU32::MIN));
        let inner = TypeInner::Array { base, size, stride: 2 * u32::from(scalar.width) };
        *ty = types.insert(Type { name: Some(NAME.into()), inner }, Span::UNDEFINED);
    }
}

fn is_columns(types: &UniqueArena<Type>, ty: Handle<Type>) -> bool {
    types[ty].name.as_deref() == Some(NAME)
}

/// The type of a struct's or array's part, if that is an array of columns.
fn columns_at(
    types: &UniqueArena<Type>,
    whole: Handle<Type>,
    index: usize,
) -> Option<Handle<Type>> {
    let part = match &types[whole].inner {
        TypeInner::Array { base, .. } => *base,
        TypeInner::Struct { members, .. } => members.get(index)?.ty,
        _ => return None,
    };
    is_columns(types, part).then_some(part)
}

fn convert_constants(module: &mut Module) {
    let mut new = Arena::new();
    let mut moved: Vec<Value> = Vec::new();
    for (_, mut expression, span) in module.global_expressions.drain() {
        visit::operands_mut(&mut expression, &mut |operand| *operand = moved[operand.index()]);
        if let Expression::Compose { ty: whole, components } = &mut expression {
            for (index, component) in components.iter_mut().enumerate() {
                let Some(ty) = columns_at(&module.types, *whole, index) else { continue };
                while let Expression::Constant(constant) = new[*component] {
                    *component = moved[module.constants[constant].init.index()];
                }
                let columns = match &new[*component] {
                    Expression::Compose { components, .. } => {
                        Expression::Compose { ty, components: components.clone() }
                    }
                    _ => Expression::ZeroValue(ty),
                };
                *component = new.append(columns, span);
            }
        }
        moved.push(new.append(expression, span));
    }
    module.global_expressions = new;
    let constants = module.constants.iter_mut().map(|(_, constant)| &mut constant.init);
    let globals = module.global_variables.iter_mut().filter_map(|(_, global)| global.init.as_mut());
    constants.chain(globals).for_each(|init| *init = moved[init.index()]);
}

/// Values stay matrices: they are converted on their way into and out of structs and arrays.
struct Columns;

impl Rewrite for Columns {
    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        if let Expression::Compose { ty, components } = &mut expression {
            for (index, component) in components.iter_mut().enumerate() {
                if let Some(columns) = columns_at(&builder.module.types, *ty, index) {
                    *component = recompose(builder, *component, columns);
                }
            }
        }
        let value = builder.add(expression);
        to_matrix(builder, value)
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        let mut copies = Vec::new();
        match &mut statement {
            Statement::Store { pointer, value } => {
                if let Some(columns) = pointed_columns(builder, *pointer) {
                    *value = recompose(builder, *value, columns);
                }
            }
            &mut Statement::WorkGroupUniformLoad { pointer, result } => {
                if let Some(ty) = pointed_columns(builder, pointer) {
                    builder.redefine(result, Expression::WorkGroupUniformLoadResult { ty });
                    builder.push(statement);
                    return Some(to_matrix(builder, result));
                }
            }
            Statement::Call { arguments, .. } => {
                for argument in arguments {
                    let Some(columns) = pointed_columns(builder, *argument) else { continue };
                    let value = self.expression(builder, Expression::Load { pointer: *argument });
                    let matrix = builder.type_handle(value);
                    let copy = variable_beside(builder, *argument, matrix);
                    builder.store(copy, value);
                    copies.push((std::mem::replace(argument, copy), copy, columns));
                }
            }
            _ => {}
        }
        builder.push(statement);
        for (original, copy, columns) in copies {
            let matrix = builder.load(copy);
            let value = recompose(builder, matrix, columns);
            builder.store(original, value);
        }
        None
    }
}

/// A new variable in the address space of `pointer`, since a parameter's type names one.
fn variable_beside(builder: &mut Builder, pointer: Value, ty: Handle<Type>) -> Value {
    let space = AddressSpace::Private;
    if builder.ty(pointer).pointer_space() != Some(space) {
        return builder.local("matrix_copy", ty);
    }
    let name = Some("matrix_copy".into());
    let memory_decorations = MemoryDecorations::empty();
    let global = GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations };
    let global = builder.module.global_variables.append(global, Span::UNDEFINED);
    builder.add(Expression::GlobalVariable(global))
}

fn pointed_columns(builder: &Builder, pointer: Value) -> Option<Handle<Type>> {
    match *builder.ty(pointer) {
        TypeInner::Pointer { base, .. } => is_columns(&builder.module.types, base).then_some(base),
        _ => None,
    }
}

fn to_matrix(builder: &mut Builder, value: Value) -> Value {
    let TypeInner::Array { base, size: ArraySize::Constant(length), .. } = *builder.ty(value)
    else {
        return value;
    };
    let ty = builder.type_handle(value);
    let columns = naga::proc::vector_sizes().find(|&size| size as u32 == length.get());
    match (columns, builder.module.types[base].inner.scalar()) {
        (Some(columns), Some(scalar)) if is_columns(&builder.module.types, ty) => {
            let matrix =
                builder.intern(TypeInner::Matrix { columns, rows: VectorSize::Bi, scalar });
            recompose(builder, value, matrix)
        }
        _ => value,
    }
}

/// Makes a matrix of an array of columns, or the reverse.
fn recompose(builder: &mut Builder, value: Value, ty: Handle<Type>) -> Value {
    let columns = match &builder.function.expressions[value] {
        Expression::Compose { components, .. } => components.clone(),
        _ => {
            let count = builder.module.types[ty].inner.components().unwrap_or(0);
            (0..count).map(|index| builder.member(value, index)).collect()
        }
    };
    builder.compose(ty, columns)
}

#[cfg(test)]
mod tests {
    use shaderlens_ir::passes::testing::after;

    #[test]
    fn members_become_arrays_and_values_stay_matrices() {
        let source = "
            struct S { m: mat2x2f, all: array<mat3x2f, 2> }
            var<private> s = S(mat2x2f(1, 2, 3, 4), array(mat3x2f(), mat3x2f()));
            fn clear(p: ptr<private, mat2x2f>) { *p = mat2x2f(); }
            fn f(i: i32) -> vec2f { s.m[i][i] = 7; clear(&s.m); return s.m * s.all[i][0]; }";
        let text = after(source, super::run);
        assert!(text.contains("m: array<vec2<f32>, 2>"), "{text}");
        assert!(text.contains("clear((&matrix_copy));"), "{text}");
    }

    #[test]
    fn matrices_outside_structs_stay() {
        let source = "var<private> m: array<mat2x2f, 2>; fn f() { m[0][1].x = 1; }";
        assert_eq!(after(source, super::run), after(source, |_| {}));
    }
}
