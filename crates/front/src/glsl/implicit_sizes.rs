//! Arrays declared without a size, which take it from a later declaration or from the highest index
//! that the shader uses.

use crate::check::Checker;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, ExprKind};
use shaderlens_tree::{Length, Type, TypeId};

#[derive(Default)]
pub struct ImplicitSizes {
    /// By the name of a variable or member. `None` when some index is not a literal.
    sizes: FxHashMap<ast::Name, Option<u32>>,
    /// The names in declarations that only give an earlier array its size.
    pub redeclarations: FxHashSet<Span>,
}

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
                    ExprKind::Int(index, _) => {
                        u16::try_from(index.value).ok().map(|index| u32::from(index) + 1)
                    }
                    _ => None,
                };
                let size = sizes.entry(name.clone()).or_insert(needed);
                *size = size.zip(needed).map(|(size, needed)| size.max(needed));
            });
        }
        let (mut open, mut redeclarations) = (FxHashMap::default(), FxHashSet::default());
        for decl in &module.declarations {
            let ast::DeclKind::Variable(variable) = &decl.kind else { continue };
            let (Some(ExprKind::Array { element, size }), None) =
                (variable.ty.as_ref().map(|ty| &ty.kind), &variable.init)
            else {
                continue;
            };
            let (name, element) = (&variable.name, element.as_name());
            match size.as_ref().map(|size| &size.kind) {
                None => drop(open.insert(&name.name, element)),
                Some(ExprKind::Int(size, _))
                    if element.is_some() && open.remove(&name.name) == Some(element) =>
                {
                    sizes.insert(
                        name.name.clone(),
                        u32::try_from(size.value).ok().filter(|&size| size > 0),
                    );
                    redeclarations.insert(name.span);
                }
                Some(_) => {}
            }
        }
        Self { sizes, redeclarations }
    }

    pub fn of(&self, name: &str) -> Option<u32> {
        self.sizes.get(name).copied().unwrap_or(Some(1))
    }
}

/// The type with its size filled in, if it lacks one and the uses of `name` give one.
pub fn complete(cx: &mut Checker, name: &str, ty: TypeId) -> TypeId {
    match (cx.program.types[ty], cx.glsl.implicit_sizes.of(name)) {
        (Type::Array(element, Length::Runtime), Some(size)) => {
            cx.program.types.array(element, Length::Fixed(size))
        }
        _ => ty,
    }
}
