//! Reaches typed memory through byte offsets.

use super::address::Address;
use super::atomics;
use super::globals::{buffer_in, declare_as_words, retarget};
use super::moves::{has_byte_addresses, load, store};
use super::site::{Site, length};
use super::words::{Words, at};
use crate::values::helpers::returning;
use crate::values::maker::{Maker, after, op, uint};
use crate::values::places::{flatten, is_scattered, isolate, origin, plain_store};
use crate::values::polyfill::uniform_load;
use crate::values::walk::{Role, rewrite, visit_program};
use rustc_hash::FxHashMap;
use shaderlens_interface::{Laid, Layouts};
use shaderlens_model::{Diagnostic, Scalar, Span};
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, Global, GlobalId, Layout, Major, Op, Program, Stmt,
    Storage, Type, TypeId,
};
use std::cell::RefCell;
use std::rc::Rc;

/// Makes each buffer that `chooses` names, and each that an `Op::View` sees, a
/// `BufferKind::ByteAddress` with the same bytes. A constant buffer or push constant keeps its kind
/// and holds an array of `uint4`, a workgroup variable becomes an array of `uint`, and those are
/// indexed as [`super::to_words`] would.
///
/// Afterwards every `ExprKind::At`, the source's own too, is a whole scalar or vector of numbers
/// that is only read, plainly assigned or used atomically; each struct, array or matrix that is
/// moved gets one helper, such as `u_load_S`. Resources must be direct: see
/// `boundary::resolve_resources`.
pub fn to_byte_addresses(
    program: &mut Program,
    chooses: &dyn Fn(&Program, GlobalId) -> bool,
) -> Result<(), Diagnostic> {
    let is_memory = |global: &Global| {
        global.storage == Storage::Workgroup
            || global.storage == Storage::Uniform && buffer_in(program, global.ty).is_some()
    };
    let ids = (0..).map(GlobalId).zip(&program.globals);
    let mut chosen: Vec<_> = ids.map(|(id, it)| is_memory(it) && chooses(program, id)).collect();
    let is_raw = |expr: &Expr| matches!(expr.kind, ExprKind::At { .. } | ExprKind::Op(Op::View, _));
    let (mut has_raw, mut has_views) = (false, false);
    visit_program(program, &mut |expr| {
        has_raw |= is_raw(expr);
        has_views |= matches!(expr.kind, ExprKind::Op(Op::View, _));
    });
    if !has_raw && !chosen.contains(&true) {
        return Ok(());
    }
    if has_views {
        // A view of what a pointer names can be traced only once the pointer is gone.
        isolate(program, &|program, place| {
            matches!(program.types[place.ty], Type::Array(TypeId::U32, _)) || is_raw(origin(place))
        })?;
        visit_program(program, &mut |expr| {
            if let ExprKind::Op(Op::View, list) = &expr.kind
                && let Some(id) = global_under(program, &list[0])
            {
                chosen[id.index()] = true;
            }
        });
    }
    let is_addressed = |program: &Program, place: &Expr| {
        is_raw(origin(place))
            || global_under(program, place).is_some_and(|id| chosen.get(id.index()) == Some(&true))
    };
    isolate(program, &is_addressed)?;
    rewrite(program, &|maker, expr, role| {
        match &mut expr.kind {
            ExprKind::Assign { place, .. } if is_addressed(maker.program, place) => {
                plain_store(maker, expr, role)
            }
            ExprKind::Op(Op::UniformLoad, list) if is_addressed(maker.program, &list[0]) => {
                *expr = uniform_load(maker, list[0].take(), expr.ty);
            }
            _ => {}
        }
        false
    });
    let mut pass = Pass {
        layouts: Layouts::new(program).into(),
        laid: FxHashMap::default(),
        words: Words::default(),
    };
    for id in (0..chosen.len() as u32).map(GlobalId).filter(|id| chosen[id.index()]) {
        pass.laid.insert(id, declare_as_words(program, pass.layouts.get_mut(), id)?);
    }
    rewrite(program, &|maker, expr, role| {
        pass.visit(maker, expr, role, &is_addressed);
        false
    });
    pass.words.error.into_inner().map_or(Ok(()), Err)
}

/// The global that a buffer is, or is an element of.
fn global_of(buffer: &Expr) -> Option<GlobalId> {
    match &origin(buffer).kind {
        ExprKind::Global(id) => Some(*id),
        ExprKind::Op(Op::NonUniform, inner) => global_of(&inner[0]),
        _ => None,
    }
}

/// The buffer or the workgroup variable that a place is in.
fn global_under(program: &Program, place: &Expr) -> Option<GlobalId> {
    match &origin(place).kind {
        ExprKind::Contents(buffer) => global_of(buffer),
        &ExprKind::Global(id) => (program[id].storage == Storage::Workgroup).then_some(id),
        _ => None,
    }
}

struct Pass {
    layouts: RefCell<Layouts>,
    /// What each chosen global held.
    laid: FxHashMap<GlobalId, Rc<Laid>>,
    words: Words,
}

impl Pass {
    fn visit(
        &self,
        maker: &mut Maker,
        expr: &mut Expr,
        role: Role,
        is_addressed: &dyn Fn(&Program, &Expr) -> bool,
    ) {
        let (ty, span) = (expr.ty, expr.span);
        let place = match &mut expr.kind {
            ExprKind::Assign { place, .. } => place,
            ExprKind::Op(Op::Atomic(_) | Op::ArrayLength, list) => &mut list[0],
            ExprKind::Op(Op::BufferStride, list) => {
                if let Some(laid) = global_of(&list[0]).and_then(|id| self.laid.get(&id)) {
                    *expr = maker.to(uint(laid.stride()), ty);
                }
                return;
            }
            ExprKind::Op(Op::Counter(_), list) => {
                let id = global_of(&list[0]).filter(|id| self.laid.contains_key(id));
                return id.into_iter().for_each(|id| retarget(maker, &mut list[0], id));
            }
            ExprKind::Convert(_) | ExprKind::Sequence(..) => return,
            _ if matches!(role, Role::Value | Role::Unused) => {
                return self.read(maker, expr, role, is_addressed);
            }
            _ => return,
        };
        if !is_addressed(maker.program, place) {
            return;
        }
        flatten(maker, place);
        let mut block = Vec::new();
        if let ExprKind::Sequence(first, last) = &mut place.kind {
            block.append(first);
            *place = last.take();
        }
        let place = place.take();
        let (place_type, scalar) = (place.ty, maker.scalar(place.ty));
        let Some(site) = self.locate(maker, place) else { return };
        let access = match &mut expr.kind {
            ExprKind::Assign { value, .. } => {
                store(maker, &self.words, &site.address, &site.laid, value.take())
            }
            ExprKind::Op(Op::Atomic(op), list) => {
                self.atomic(maker, &site.address, *op, scalar, list.split_off(1), (ty, span))
            }
            _ => {
                let length = length(maker, site, place_type);
                maker.to(length, ty)
            }
        };
        *expr = after(block, Expr { span, ..access });
    }

    /// The outermost node of a chain that is read.
    fn read(
        &self,
        maker: &mut Maker,
        expr: &mut Expr,
        role: Role,
        is_addressed: &dyn Fn(&Program, &Expr) -> bool,
    ) {
        let mut root = expr.root();
        while let ExprKind::Sequence(_, last) = &root.kind {
            root = last.root();
        }
        if matches!(root.kind, ExprKind::Convert(_)) || !is_addressed(maker.program, root) {
            return;
        }
        flatten(maker, expr);
        let (ty, span) = (expr.ty, expr.span);
        let is_picked = is_scattered(expr);
        match &mut expr.kind {
            ExprKind::Sequence(_, inner) => return self.read(maker, inner, role, is_addressed),
            ExprKind::Swizzle(inner, _) | ExprKind::MatrixSwizzle(inner, _) if is_picked => {
                return self.read(maker, inner, Role::Value, is_addressed);
            }
            ExprKind::Index(inner, _) if is_scattered(inner) => {
                return self.read(maker, inner, Role::Value, is_addressed);
            }
            _ => {}
        }
        let Some(Site { address, laid, .. }) = self.locate(maker, expr.take()) else { return };
        let value = if role == Role::Unused && !maker.is_flat(ty) {
            // It may be too large to load. Naming a word keeps the memory in use.
            let offset = address.index(maker, 1);
            let start = Address::new(address.memory);
            let word = self.lay_out(maker, TypeId::U32, Layout::Scalar, Major::Outer, span);
            let effects = offset.has_effects().then(|| Stmt::expr(offset));
            after(
                effects.into_iter().collect(),
                load(maker, &self.words, &start, &word, TypeId::U32),
            )
        } else {
            load(maker, &self.words, &address, &laid, ty)
        };
        *expr = Expr { span, ..value };
    }

    fn lay_out(
        &self,
        maker: &Maker,
        ty: TypeId,
        layout: Layout,
        major: Major,
        span: Span,
    ) -> Rc<Laid> {
        let mut layouts = self.layouts.borrow_mut();
        let laid = layouts.of(&maker.program.types, ty, layout, major);
        if let Err(error) = layouts.check(span) {
            self.words.error.replace(Some(error));
        }
        laid
    }

    fn whole(&self, maker: &mut Maker, mut memory: Expr) -> Address {
        if let Some(id) = global_of(&memory).filter(|id| self.laid.contains_key(id)) {
            retarget(maker, &mut memory, id);
        }
        Address::new(memory)
    }

    /// Of a flattened place. `None` after an error.
    fn locate(&self, maker: &mut Maker, place: Expr) -> Option<Site> {
        let (ty, span) = (place.ty, place.span);
        let site = |address, laid| Some(Site { address, laid, bounds: None, word_count: None });
        let (base, index) = match place.kind {
            ExprKind::Member(base, member) => {
                let mut site = self.locate(maker, *base)?;
                let (offset, laid) = site.laid.part(member);
                (site.address, site.laid) = (site.address.plus(offset), laid);
                return Some(site);
            }
            ExprKind::Index(base, index) => (base, *index),
            ExprKind::Swizzle(base, picks) => (base, uint(picks[0].into())),
            ExprKind::Global(id) => {
                return site(self.whole(maker, place), self.laid.get(&id)?.clone());
            }
            ExprKind::Contents(buffer) => {
                let laid = self.laid.get(&global_of(&buffer)?)?.clone();
                return site(self.whole(maker, *buffer), laid);
            }
            ExprKind::At { buffer, offset } => {
                let major = buffer_in(maker.program, buffer.ty).map_or(Major::Outer, |it| it.major);
                let mut address = self.whole(maker, *buffer);
                address.advance(maker, *offset, 1);
                return site(address, self.lay_out(maker, ty, Layout::Scalar, major, span));
            }
            ExprKind::Op(Op::View, mut list) if global_under(maker.program, &list[0]).is_some() => {
                let (size, offset) = (list.split_off(2).pop(), list.remove(1));
                let word_count = maker.part_count(list[0].ty);
                let mut address = self.locate(maker, list.remove(0))?.address;
                address.advance(maker, offset.clone(), 1);
                if let Some(size) = size.clone().filter(Expr::has_effects) {
                    address.advance(maker, size, 0);
                }
                let laid = self.lay_out(maker, ty, Layout::Wgsl, Major::Outer, span);
                return Some(Site {
                    address,
                    laid,
                    bounds: size.map(|size| [offset, size]),
                    word_count,
                });
            }
            _ => {
                let message = "this access to a buffer cannot be translated";
                self.words.error.replace(Some(Diagnostic::error(message, span)));
                return None;
            }
        };
        let mut site = self.locate(maker, *base)?;
        let (stride, laid) = site.laid.part(0);
        site.address.advance(maker, index, stride);
        Some(Site { laid, ..site })
    }

    fn atomic(
        &self,
        maker: &mut Maker,
        address: &Address,
        operation: AtomicOp,
        scalar: Scalar,
        values: Vec<Expr>,
        (ty, span): (TypeId, Span),
    ) -> Expr {
        let single = maker.flat(scalar, 1);
        if operation == AtomicOp::CompareExchangeWeak {
            let name = format!("compare_exchange_{}", maker.type_name(single));
            return address.call(maker, &name, 1, values, ty, &|maker, address, values| {
                let (mut block, strong) = (Vec::new(), AtomicOp::CompareExchange);
                let old =
                    self.atomic(maker, address, strong, scalar, values.to_vec(), (single, span));
                let old = maker.declare(&mut block, "old", old);
                let exchanged = maker.binary(BinaryOp::Equal, old.clone(), values[0].clone());
                block.push(returning(maker.construct(ty, vec![old, exchanged])));
                block
            });
        }
        if !has_byte_addresses(maker, address) {
            return atomics::on_words(
                maker,
                &self.words,
                address,
                operation,
                scalar,
                values,
                ty,
                span,
            );
        }
        let place = at(address.memory.clone(), address.index(maker, 1), single);
        op(Op::Atomic(operation), [place].into_iter().chain(values).collect(), ty)
    }
}
