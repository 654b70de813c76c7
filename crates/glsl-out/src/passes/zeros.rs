//! Spells out the zeros of structs and arrays, which GLSL has no short way to write.

use super::rewrite_all;
use shaderlens_model::{Language, Span};
use shaderlens_raise::{Builder, Helpers, rewrite_functions};
use shaderlens_tree::{
    BinaryOp, Expr, ExprKind, Length, Program, Stmt, StmtKind, Type, TypeId, Types, rewrite_blocks,
};

/// A zero with more scalars, vectors and matrices than this gets a loop or a helper.
const SPELLED_PARTS: u32 = 16;
const NOWHERE: Span = Span::new(0, 0);

/// Whether a zero of this type is written as a constructor.
pub fn is_small(types: &Types, ty: TypeId) -> bool {
    fn fits(types: &Types, ty: TypeId, room: &mut u32) -> bool {
        match types[ty] {
            Type::Array(element, Length::Fixed(length)) => {
                (0..length).all(|_| fits(types, element, room))
            }
            Type::Array(..) => false,
            Type::Struct(id) => types[id].members.iter().all(|it| fits(types, it.ty, room)),
            _ => room.checked_sub(1).map(|left| *room = left).is_some(),
        }
    }
    fits(types, ty, &mut { SPELLED_PARTS })
}

fn is_long(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(..)) && !is_small(types, ty)
}

pub fn run(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_blocks(body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                let types = &builder.program.types;
                let is_cleared = |it: &Expr| it.kind == ExprKind::Zero && is_long(types, it.ty);
                let (span, place) = match &mut stmt.kind {
                    StmtKind::Declare(local, value) if value.as_ref().is_some_and(is_cleared) => {
                        let ty = value.take().map_or(TypeId::ERROR, |zero| zero.ty);
                        let found = (stmt.span, Expr::new(ExprKind::Local(*local), ty, NOWHERE));
                        block.push(stmt);
                        found
                    }
                    StmtKind::Expr(Expr {
                        kind: ExprKind::Assign { place, value, .. }, ..
                    }) if is_cleared(value) => {
                        builder.pin(block, place);
                        (stmt.span, place.take())
                    }
                    _ => {
                        block.push(stmt);
                        continue;
                    }
                };
                block.push(Stmt { span, ..clear(builder, place) });
            }
        })
    });
    let mut helpers = Helpers::default();
    rewrite_all(program, &mut |builder, expr| spell(builder, &mut helpers, expr));
}

/// Stores zeros, in a loop for each long dimension.
fn clear(builder: &mut Builder, place: Expr) -> Stmt {
    let (types, ty) = (&builder.program.types, place.ty);
    let length = match types[ty] {
        Type::Array(_, Length::Fixed(length)) if is_long(types, ty) => {
            Expr::int(length as i32, NOWHERE)
        }
        Type::Array(_, Length::Override(id)) => {
            Expr::new(ExprKind::Global(id), builder.program[id].ty, NOWHERE).convert(TypeId::I32)
        }
        _ => {
            return Stmt::expr(Expr::assign(
                place,
                Expr::new(ExprKind::Zero, ty, NOWHERE),
                NOWHERE,
            ));
        }
    };
    let mut block = Vec::new();
    let index = builder.declare(&mut block, "i", TypeId::I32, Some(Expr::int(0, NOWHERE)));
    let current = Expr::new(ExprKind::Current, TypeId::I32, NOWHERE);
    let next = builder.binary(BinaryOp::Add, current, Expr::int(1, NOWHERE));
    let step = Some(Expr::assign(index.clone(), next, NOWHERE));
    let condition = Some(builder.binary(BinaryOp::Less, index.clone(), length));
    let element = builder.index(place, index);
    let body = vec![clear(builder, element)];
    block.push(Stmt::new(StmtKind::Loop { condition, test_first: true, body, step }, NOWHERE));
    Stmt::new(StmtKind::Block(block), NOWHERE)
}

fn spell(builder: &mut Builder, helpers: &mut Helpers<TypeId>, expr: &mut Expr) {
    let (types, ty) = (&builder.program.types, expr.ty);
    if expr.kind != ExprKind::Zero || !matches!(types[ty], Type::Array(..) | Type::Struct(_)) {
        return;
    }
    if is_small(types, ty) {
        return expr.kind = constructor(builder, helpers, ty).kind;
    }
    let name = format!("zero_{}", types.name(ty, Language::Glsl));
    let helper = helpers.get(ty, |helpers| {
        builder.helper(&name, &[], ty, &mut |builder, _| {
            let mut body = Vec::new();
            let value = if is_long(&builder.program.types, ty) {
                let array = builder.declare(&mut body, "zeros", ty, None);
                body.push(clear(builder, array.clone()));
                shaderlens_tree::rewrite_exprs(&mut body, &mut |it| spell(builder, helpers, it));
                array
            } else {
                constructor(builder, helpers, ty)
            };
            body.push(Stmt::new(StmtKind::Return(Some(value)), NOWHERE));
            body
        })
    });
    *expr = builder.call(helper, Vec::new(), expr.span);
}

fn constructor(builder: &mut Builder, helpers: &mut Helpers<TypeId>, ty: TypeId) -> Expr {
    let types = &builder.program.types;
    let parts: Vec<TypeId> = match types[ty] {
        Type::Array(element, Length::Fixed(length)) => vec![element; length as usize],
        _ => types.members(ty).iter().map(|member| member.ty).collect(),
    };
    let mut parts: Vec<_> =
        parts.iter().map(|&ty| Expr::new(ExprKind::Zero, ty, NOWHERE)).collect();
    parts.iter_mut().for_each(|part| spell(builder, helpers, part));
    Expr::new(ExprKind::Construct(parts), ty, NOWHERE)
}
