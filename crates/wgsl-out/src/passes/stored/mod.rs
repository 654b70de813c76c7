//! Declares buffers and workgroup memory with types that WGSL allows there and that keep every byte in
//! its place: atomics, numbers for `bool`s, transposed matrices, padded elements and `@size`.

mod access;
mod forms;
mod transposes;

pub use forms::{Path, Planner, Space};

use super::{global_under, lacks, visit_bodies};
use access::{Access, Site};
use forms::{Form, Stored};

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::Layouts;
use shaderlens_model::{Diagnostic, Language, Span};
use shaderlens_raise::{Helpers, Reach, rewrite_functions};
use shaderlens_tree::{
    BufferType, Expr, ExprKind, GlobalId, Layout, Length, Member, Op, Program, Stmt, Storage,
    Struct, Type, TypeId,
};
use std::rc::Rc;

/// The buffer that a global is, or is an array of.
pub fn buffer_of(program: &Program, id: GlobalId) -> Option<BufferType> {
    let one = match program.types[program[id].ty] {
        Type::Array(one, _) => program.types[one],
        whole => whole,
    };
    if let Type::Buffer(buffer) = one { Some(buffer) } else { None }
}

/// Every step on the way to each scalar that is used atomically and is not declared so.
pub fn atomic_paths(program: &Program) -> FxHashSet<Path> {
    let mut paths = FxHashSet::default();
    visit_bodies(program, &mut |expr| {
        if let ExprKind::Op(Op::Atomic(_), operands) = &expr.kind
            && let Some(place) =
                operands.first().filter(|it| !matches!(program.types[it.ty], Type::Atomic(_)))
            && let Some(id) = global_under(place)
        {
            let steps = std::iter::successors(Some(place), |place| place.base());
            let member = |step: &Expr| {
                if let ExprKind::Member(_, index) = step.kind { Some(index) } else { None }
            };
            let mut members: Vec<_> = steps.filter_map(member).collect();
            members.reverse();
            paths.extend((0..=members.len()).map(|end| (id, members[..end].to_vec())));
        }
    });
    paths
}

/// Whether a buffer from WGSL can be declared as it was, for a reader with the old rules for uniforms.
pub fn is_as_written(program: &Program, buffer: BufferType, layouts: &mut Layouts) -> bool {
    program.language == Language::Wgsl
        && buffer.layout == Layout::Wgsl
        && (Space::of(buffer) != Space::Uniform
            || layouts.of_buffer(&program.types, buffer).suits_uniform())
}

struct Memory {
    stored: Rc<Stored>,
    /// The struct around it, since each of an array of buffers must be one.
    wrapper: Option<TypeId>,
}

/// It follows `hoist` and the splitting of stores to swizzles. No part of such memory may be an
/// argument by reference.
pub fn declare_memory(program: &mut Program) -> Result<(), Diagnostic> {
    let (mut layouts, atomics) = (Layouts::new(program), atomic_paths(program));
    let mut wanted = Vec::new();
    for id in Reach::of(program).globals {
        let has_atomics = atomics.contains(&(id, Vec::new()));
        match buffer_of(program, id) {
            Some(buffer) if has_atomics || !is_as_written(program, buffer, &mut layouts) => {
                wanted.push((id, Some((buffer, layouts.of_buffer(&program.types, buffer)))));
            }
            None if has_atomics && program[id].storage == Storage::Workgroup => {
                wanted.push((id, None))
            }
            _ => {}
        }
    }
    let is_wgsl = program.language == Language::Wgsl;
    for member in
        program.types.structs.iter_mut().flat_map(|it| &mut it.members).filter(|_| !is_wgsl)
    {
        (member.offset, member.align, member.size, member.major) = (None, None, None, None);
    }

    let (mut planner, mut memories) =
        (Planner::new(&mut program.types, &atomics, !is_wgsl), FxHashMap::default());
    for (id, laid) in &wanted {
        let global = &mut program.globals[id.index()];
        let Some((buffer, laid)) = laid else {
            let stored = planner.workgroup(*id, global.ty);
            global.ty = stored.ty;
            memories.insert(*id, Memory { stored, wrapper: None });
            continue;
        };
        let stored = planner.buffer(*id, buffer.contents, laid, Space::of(*buffer));
        let stored = stored.ok_or_else(|| lacks("the layout of this buffer", global.span))?;
        let types = &mut *planner.types;
        let count = if let Type::Array(_, count) = types[global.ty] { Some(count) } else { None };
        let wrapper = count.filter(|_| !matches!(types[stored.ty], Type::Struct(_))).map(|_| {
            let members = vec![Member::new("contents", stored.ty, Span::default())];
            types.structure(Struct {
                name: format!("{}_block", global.name),
                members,
                span: Span::default(),
            })
        });
        let contents = wrapper.unwrap_or(stored.ty);
        global.ty =
            types.intern(Type::Buffer(BufferType { contents, layout: Layout::Wgsl, ..*buffer }));
        global.ty = count.map_or(global.ty, |count: Length| types.array(global.ty, count));
        if wrapper.is_some() || !matches!(stored.form, Form::Same) {
            memories.insert(*id, Memory { stored, wrapper });
        }
    }
    let twins = planner.twins;
    if memories.is_empty() {
        return Ok(());
    }

    let mut helpers = Helpers::default();
    rewrite_functions(program, &mut |builder, body| {
        Rewrite { access: Access { builder, helpers: &mut helpers }, memories: &memories }
            .block(body);
    });
    let declared: FxHashSet<_> = Reach::of(program).structs.into_iter().collect();
    for ((original, _), twin) in twins {
        if let (Type::Struct(twin), true) = (program.types[twin], declared.contains(&original)) {
            program.types[twin].name += "_stored";
        }
    }
    Ok(())
}

struct Rewrite<'a, 'b> {
    access: Access<'a, 'b>,
    memories: &'a FxHashMap<GlobalId, Memory>,
}

impl<'a> Rewrite<'a, '_> {
    fn block(&mut self, block: &mut [Stmt]) {
        for stmt in block {
            stmt.for_each_expr_mut(&mut |expr| self.expr(expr));
            stmt.for_each_block_mut(&mut |inner| self.block(inner));
        }
    }

    fn memory(&self, place: &Expr) -> Option<&'a Memory> {
        let id = global_under(place)?;
        let is_data = matches!(place.root().kind, ExprKind::Contents(_))
            || self.access.builder.program[id].storage == Storage::Workgroup;
        self.memories
            .get(&id)
            .filter(|_| is_data && !matches!(place.root().kind, ExprKind::Sequence(..)))
    }

    fn expr(&mut self, expr: &mut Expr) {
        let span = expr.span;
        if let Some(memory) = self.memory(expr) {
            let site = self.site(expr.take(), memory);
            *expr = self.access.load(site);
            return;
        }
        match &mut expr.kind {
            ExprKind::Assign { place, value, .. } if let Some(memory) = self.memory(place) => {
                let (mut site, mut block) = (self.site(place.take(), memory), Vec::new());
                self.expr(value);
                if let ExprKind::Binary(_, current, _) = &mut value.kind
                    && current.kind == ExprKind::Current
                    && !site.is_plain()
                {
                    self.access.pin(&mut block, &mut site);
                    **current = self.access.load(site.clone());
                }
                let store = self.access.store(site, value.take(), span);
                *expr = self.access.builder.after(block, store);
            }
            ExprKind::Op(Op::Atomic(_) | Op::ArrayLength, operands)
                if let Some(memory) = operands.first().and_then(|place| self.memory(place)) =>
            {
                operands[0] = self.site(operands[0].take(), memory).place;
                operands[1..].iter_mut().for_each(|operand| self.expr(operand));
            }
            ExprKind::Sequence(block, value) => {
                self.block(block);
                self.expr(value);
            }
            _ => {
                expr.for_each_operand_mut(&mut |operand| self.expr(operand));
                transposes::cancel(&mut self.access.builder.program.types, expr);
            }
        }
    }

    fn site(&mut self, mut place: Expr, memory: &Memory) -> Site {
        let span = place.span;
        let mut site = match place.kind {
            ExprKind::Member(base, index) => {
                let base = self.site(*base, memory);
                self.access.member(base, index)
            }
            ExprKind::Index(base, mut index) => {
                let base = self.site(*base, memory);
                self.expr(&mut index);
                self.access.element(base, *index)
            }
            ExprKind::Swizzle(base, picks) => {
                let base = self.site(*base, memory);
                match picks[..] {
                    [pick] if !base.is_plain() => {
                        self.access.element(base, Expr::int(pick.into(), Span::default()))
                    }
                    _ => Site::plain(self.access.load(base).swizzle(picks, place.ty)),
                }
            }
            _ => {
                if let ExprKind::Contents(buffer) = &mut place.kind {
                    self.retype_handle(buffer);
                }
                place.ty = memory.wrapper.unwrap_or(memory.stored.ty);
                let place = if memory.wrapper.is_some() {
                    place.member(0, memory.stored.ty)
                } else {
                    place
                };
                Site::new(place, &memory.stored)
            }
        };
        site.place.span = span;
        site
    }

    fn retype_handle(&mut self, buffer: &mut Expr) {
        match &mut buffer.kind {
            ExprKind::Index(array, index) => {
                self.retype_handle(array);
                self.expr(index);
                buffer.ty =
                    self.access.builder.program.types.element(array.ty).unwrap_or(buffer.ty);
            }
            ExprKind::Global(id) => buffer.ty = self.access.builder.program[*id].ty,
            _ => {}
        }
    }
}
