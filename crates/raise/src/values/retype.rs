//! Replaces types throughout a program.

use rustc_hash::FxHashMap;
use shaderlens_model::Scalar;
use shaderlens_tree::{
    BufferType, Expr, Program, Stmt, StmtKind, TextureType, Type, TypeId, Types, Written,
    rewrite_blocks, rewrite_exprs,
};

/// Whether `test` holds of a type or of any inside it, through arrays, members and buffers.
fn any_inside(types: &Types, ty: TypeId, test: &dyn Fn(TypeId) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match types[ty] {
            _ if test(ty) => return true,
            Type::Array(inner, _) | Type::Buffer(BufferType { contents: inner, .. }) => {
                pending.push(inner)
            }
            Type::Struct(id) if seen.insert(ty) => {
                pending.extend(types[id].members.iter().map(|it| it.ty))
            }
            _ => {}
        }
    }
    false
}

/// Whether a type, or the contents of a buffer, has any of these scalars in it.
pub fn holds(program: &Program, ty: TypeId, scalars: &[Scalar]) -> bool {
    let is_listed = |ty| program.types.scalar_of(ty).is_some_and(|it| scalars.contains(&it));
    match program.types.scalar_of(ty) {
        Some(_) => is_listed(ty),
        None => any_inside(&program.types, ty, &is_listed),
    }
}

/// `change` sees each type after those inside it. A struct keeps its id. What the source wrote for
/// a length, a label or a literal is forgotten where it has a type that changes.
pub(crate) fn retype(program: &mut Program, change: &dyn Fn(&mut Types, Type) -> Type) {
    let Program { types, globals, functions, entry_points, .. } = program;
    let mut structs = std::mem::take(&mut types.structs);
    let mut map = Map { types, change, known: FxHashMap::default() };
    for member in structs.iter_mut().flat_map(|it| &mut it.members) {
        map.declaration(&mut member.ty, &mut member.lengths);
    }
    for global in globals {
        map.declaration(&mut global.ty, &mut global.lengths);
        global.init.iter_mut().for_each(|init| init.rewrite(&mut |it| map.expression(it)));
    }
    for function in functions {
        function.result = map.of(function.result);
        for local in &mut function.locals {
            map.declaration(&mut local.ty, &mut local.lengths);
        }
        let Some(body) = &mut function.body else { continue };
        rewrite_exprs(body, &mut |expr| map.expression(expr));
        rewrite_blocks(body, &mut |block| block.iter_mut().for_each(|stmt| map.labels(stmt)));
    }
    entry_points.iter_mut().flat_map(|it| &mut it.written_size).for_each(|it| map.written(it));
    types.structs = structs;
}

struct Map<'a> {
    types: &'a mut Types,
    change: &'a dyn Fn(&mut Types, Type) -> Type,
    known: FxHashMap<TypeId, TypeId>,
}

impl Map<'_> {
    fn of(&mut self, ty: TypeId) -> TypeId {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let old = self.types[ty];
        let new = match old {
            Type::Array(element, length) => Type::Array(self.of(element), length),
            Type::Buffer(it) => Type::Buffer(BufferType { contents: self.of(it.contents), ..it }),
            Type::Texture(it) => Type::Texture(TextureType { texel: self.of(it.texel), ..it }),
            other => other,
        };
        let new = (self.change)(self.types, new);
        let new = if new == old { ty } else { self.types.intern(new) };
        self.known.insert(ty, new);
        new
    }

    fn declaration(&mut self, ty: &mut TypeId, lengths: &mut [Option<Expr>]) {
        *ty = self.of(*ty);
        lengths.iter_mut().for_each(|length| self.written(length));
    }

    fn written(&mut self, written: &mut Option<Expr>) {
        written.take_if(|it| self.changes(it));
    }

    fn changes(&mut self, expr: &Expr) -> bool {
        let mut changes = false;
        expr.visit(&mut |node| {
            changes |= self.of(node.ty) != node.ty;
            if let Some(Written::Folded(spelling)) = node.written.as_deref() {
                changes |= self.changes(spelling);
            }
        });
        changes
    }

    fn labels(&mut self, stmt: &mut Stmt) {
        if let StmtKind::Switch { cases, .. } = &mut stmt.kind {
            cases.iter_mut().for_each(|case| self.written(&mut case.written));
        }
    }

    fn expression(&mut self, expr: &mut Expr) {
        let ty = self.of(expr.ty);
        let is_stale = match expr.written.as_deref() {
            Some(Written::Folded(spelling)) => ty != expr.ty || self.changes(spelling),
            Some(Written::Name(_)) => ty != expr.ty && !matches!(self.types[ty], Type::Enum(..)),
            _ => false,
        };
        expr.written.take_if(|_| is_stale);
        expr.ty = ty;
    }
}
