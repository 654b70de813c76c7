//! Arrays declared without a size, which take it from the highest index that the shader uses.

use crate::check::Checker;
use crate::tree::{Length, Type, TypeId};
use rustc_hash::FxHashMap;
use shaderlens_syntax::ast::{self, ExprKind};

/// By the name of a variable or member. `None` when some index is not a literal.
#[derive(Default)]
pub struct ImplicitSizes(FxHashMap<ast::Name, Option<u32>>);

impl ImplicitSizes {
    pub fn gather(module: &ast::Module) -> Self {
        let mut sizes = FxHashMap::<ast::Name, Option<u32>>::default();
        for decl in &module.declarations {
            decl.walk(&mut |node| {
                let ast::Node::Expression(ast::Expr {
                    kind: ExprKind::Index { base, indices },
                    ..
                }) = node
                else {
                    return;
                };
                let (ExprKind::Name(name)
                | ExprKind::Member { member: ast::Ident { name, .. }, .. }) = &base.kind
                else {
                    return;
                };
                let needed = match indices[0].kind {
                    ExprKind::Int(index) => {
                        u16::try_from(index.value).ok().map(|index| u32::from(index) + 1)
                    }
                    _ => None,
                };
                let size = sizes.entry(name.clone()).or_insert(needed);
                *size = size.zip(needed).map(|(size, needed)| size.max(needed));
            });
        }
        Self(sizes)
    }

    pub fn of(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied().unwrap_or(Some(1))
    }
}

/// The type with its size filled in, if it lacks one and the uses of `name` give one.
pub fn complete(cx: &mut Checker, name: &str, ty: TypeId) -> TypeId {
    match (cx.module.types[ty], cx.glsl.implicit_sizes.of(name)) {
        (Type::Array(element, Length::Runtime), Some(size)) => {
            cx.module.types.array(element, Length::Fixed(size))
        }
        _ => ty,
    }
}
