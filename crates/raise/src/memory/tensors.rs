//! Tensors as buffers of words.
//!
//! One buffer holds a tensor, or a whole array of them. It begins with a header of `1 + rank` words
//! for each: the index of the word where its elements start, then its dimensions, outermost first.
//! Elements are tightly packed in row-major order, a `bool` taking four bytes.

use super::globals::byte_address_buffer;
use super::words::at;
use crate::values::helpers::{Build, returning};
use crate::values::maker::{Maker, NOWHERE, assign, stmt, uint, zero};
use crate::values::walk::rewrite;
use shaderlens_model::reflection::Tensor;
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, GlobalId, Major, Op, Program, Stmt, StmtKind, Type, TypeId,
};
use std::cell::Cell;

/// Makes each tensor, and each array of them, one byte-address buffer. It precedes
/// [`super::to_byte_addresses`], and resources must be direct. It gives what the host must be told.
pub fn tensors_to_buffers(program: &mut Program) -> Result<Option<String>, Diagnostic> {
    let (types, mut found) = (&mut program.types, false);
    for global in &mut program.globals {
        let mut ty = global.ty;
        while let Type::Array(element, _) = types[ty] {
            ty = element;
        }
        let Some(tensor) = types.tensor(ty) else { continue };
        let bytes = byte_address_buffer(types, tensor.access, Major::Outer);
        (global.ty, global.qualifiers.memory.write_only, found) =
            (types.intern(bytes), false, true);
        global.lengths.clear();
    }
    let indirect = Cell::new(None);
    if found {
        replace_accesses(program, &|maker, tensor| {
            let span = tensor.span;
            let chosen = choose(maker, tensor).map(|(id, which)| (Some(id), which));
            indirect.set(indirect.get().or(chosen.is_none().then_some(span)));
            chosen.unwrap_or_default()
        });
    }
    let message = "which tensor this is depends on the run";
    let change = "bind each tensor as a buffer of words that holds its shape and then its elements";
    indirect
        .get()
        .map_or(Ok(found.then(|| change.into())), |span| Err(Diagnostic::error(message, span)))
}

/// For lowering, where a tensor stays a resource that can be passed. Each access becomes a call
/// that takes the tensor, reaches its buffer by `At`, and converts it to `uint` for its place in
/// its array.
pub fn tensor_accesses_to_calls(program: &mut Program) {
    replace_accesses(program, &|_, tensor| (None, Some(tensor)));
}

/// The buffer if it is a global, and any first argument for its helpers.
type Choice = (Option<GlobalId>, Option<Expr>);

fn replace_accesses(program: &mut Program, choose: &dyn Fn(&mut Maker, Expr) -> Choice) {
    rewrite(program, &|maker, expr, _| {
        let ExprKind::Op(op, list) = &mut expr.kind else { return false };
        let is_access =
            matches!(op, Op::TensorRead { .. } | Op::TensorWrite { .. } | Op::TensorSize);
        let tensor =
            list.first().filter(|_| is_access).and_then(|it| maker.program.types.tensor(it.ty));
        let Some(tensor) = tensor else { return false };
        let (global, first) = choose(maker, list.remove(0));
        if global.is_none() && first.is_none() {
            return false;
        }
        let buffer = Buffer { global, tensor, leading: usize::from(first.is_some()) };
        let arguments = first.into_iter().chain(list.drain(..)).collect();
        *expr = match op {
            Op::TensorSize => buffer.size(maker, arguments).convert(expr.ty),
            Op::TensorRead { .. } => buffer.read(maker, arguments, expr.ty),
            _ => buffer.write(maker, arguments),
        };
        false
    });
}

/// The global, and for an array the place of the tensor among all of them.
fn choose(maker: &mut Maker, tensor: Expr) -> Option<(GlobalId, Option<Expr>)> {
    match tensor.kind {
        ExprKind::Global(id) => Some((id, None)),
        ExprKind::Convert(inner) => choose(maker, *inner),
        ExprKind::Op(Op::NonUniform, mut inner) => choose(maker, inner.remove(0)),
        ExprKind::Index(base, index) => {
            let (count, index) = (maker.length(base.ty), maker.cast(*index, Scalar::U32));
            let (id, outer) = choose(maker, *base)?;
            let first = outer.map_or(uint(0), |it| maker.binary(BinaryOp::Multiply, it, count));
            Some((id, Some(maker.binary(BinaryOp::Add, first, index))))
        }
        _ => None,
    }
}

/// Its helpers take which tensor is meant, then the coordinates, and then any value.
struct Buffer {
    global: Option<GlobalId>,
    tensor: Tensor,
    /// 0 for a global that holds just one tensor, and otherwise 1.
    leading: usize,
}

impl Buffer {
    fn place(&self, maker: &Maker, arguments: &[Expr], offset: Expr, ty: TypeId) -> Expr {
        let global = |id| Expr::new(ExprKind::Global(id), maker.program[id].ty, NOWHERE);
        at(self.global.map_or_else(|| arguments[0].clone(), global), offset, ty)
    }

    fn header(&self, maker: &mut Maker, arguments: &[Expr], index: Expr) -> Expr {
        let which = arguments[..self.leading].first().map_or(uint(0), Expr::clone);
        let operands = [which.convert(TypeId::U32), uint(4 * (1 + self.tensor.rank)), index];
        let offset = maker.evaluate("which size index: size * which + 4 * index", &operands);
        self.place(maker, arguments, offset, TypeId::U32)
    }

    /// `name` is followed by the names of the parameters after the leading one.
    fn call(
        &self,
        maker: &mut Maker,
        name: &str,
        arguments: Vec<Expr>,
        ty: TypeId,
        body: Build<Block>,
    ) -> Expr {
        let (verb, names) = name.split_once(' ').unwrap_or_default();
        let name = match self.global {
            Some(id) => format!("{}_{verb}#{}", maker.program[id].name, id.0),
            None => format!("tensor_{verb}"),
        };
        maker.call(&name, &("which ".repeat(self.leading) + names), arguments, ty, body)
    }

    fn size(&self, maker: &mut Maker, arguments: Vec<Expr>) -> Expr {
        let size = |maker: &mut Maker, arguments: &[Expr]| {
            let index = maker.binary_with(BinaryOp::Add, arguments[self.leading].clone(), 1);
            self.header(maker, arguments, index)
        };
        if self.global.is_some() {
            return size(maker, &arguments);
        }
        let body: Build<Block> = &|maker, parameters| vec![returning(size(maker, parameters))];
        self.call(maker, "size dimension", arguments, TypeId::U32, body)
    }

    /// The body of a helper that gives the byte offset of an element, or 0 out of bounds.
    fn offset(&self, maker: &mut Maker, parameters: &[Expr]) -> Block {
        let mut block = Vec::new();
        let index = maker.declare(&mut block, "index", uint(0));
        for axis in 0..self.tensor.rank {
            let size = self.header(maker, parameters, uint(1 + axis));
            let at = maker.part(parameters[self.leading].clone(), axis);
            let text = "index header at: let size = header;
                if at >= size { return 0; } index = index * size + at;";
            block.extend(maker.body(text, &[index.clone(), size, at]));
        }
        let start = self.header(maker, parameters, uint(0));
        let operands = [start, uint(self.tensor.element.size()), index];
        block.extend(maker.body("start size index: 4 * start + size * index", &operands));
        block
    }

    /// Does what `access` makes of an element, if that is in bounds.
    fn with_element(
        &self,
        maker: &mut Maker,
        parameters: &[Expr],
        access: &dyn Fn(Expr) -> Stmt,
    ) -> Block {
        let (mut block, arguments) = (Vec::new(), parameters[..=self.leading].to_vec());
        let offset = self
            .call(maker, "offset at", arguments, TypeId::U32, &|maker, it| self.offset(maker, it));
        let offset = maker.declare(&mut block, "offset", offset);
        let condition = maker.binary_with(BinaryOp::NotEqual, offset.clone(), 0);
        let ty = maker.flat(self.tensor.element, 1);
        let accept = vec![access(self.place(maker, parameters, offset, ty))];
        block.push(stmt(StmtKind::If { condition, accept, reject: Vec::new() }));
        block
    }

    /// A loop along the innermost dimension. `access` gets an element of `array`, and the arguments
    /// up to the coordinates. A coordinate that would wrap around stays out of bounds.
    fn along(
        &self,
        maker: &mut Maker,
        parameters: &[Expr],
        array: &Expr,
        access: &dyn Fn(&mut Maker, Expr, Vec<Expr>) -> Expr,
    ) -> Block {
        let (mut block, first, length) =
            (Vec::new(), &parameters[self.leading], maker.length(array.ty));
        let next = maker.declare(&mut block, "next", first.clone());
        let innermost = self.tensor.rank.saturating_sub(1);
        let [moved, first] = [&next, first].map(|it| maker.part(it.clone(), innermost));
        let arguments = [&parameters[..self.leading], &[next]].concat();
        block.push(maker.repeat("i", length, &mut |maker, index| {
            let operands = [moved.clone(), first.clone(), index.clone()];
            let mut body = maker.body("moved first i: moved = max(first, first + i);", &operands);
            let element = maker.builder().index(array.clone(), index);
            body.push(Stmt::expr(access(maker, element, arguments.clone())));
            body
        }));
        block
    }

    fn read(&self, maker: &mut Maker, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        let is_several = maker.is_aggregate(ty);
        let body = |maker: &mut Maker, parameters: &[Expr]| {
            let (mut block, fallback) = (Vec::new(), parameters.get(self.leading + 1).cloned());
            let result = if is_several {
                let result = maker.builder().declare(&mut block, "result", ty, None);
                let read = |maker: &mut Maker, place: Expr, mut arguments: Vec<Expr>| {
                    arguments.extend(fallback.clone());
                    assign(place.clone(), self.read(maker, arguments, place.ty))
                };
                block.extend(self.along(maker, parameters, &result, &read));
                result
            } else {
                block = self.with_element(maker, parameters, &returning);
                fallback.unwrap_or_else(|| zero(ty))
            };
            block.push(returning(result));
            block
        };
        let name = if is_several { "read_array at fallback" } else { "read at fallback" };
        self.call(maker, name, arguments, ty, &body)
    }

    fn write(&self, maker: &mut Maker, arguments: Vec<Expr>) -> Expr {
        let is_several = maker.is_aggregate(arguments[self.leading + 1].ty);
        let body = |maker: &mut Maker, parameters: &[Expr]| {
            let value = &parameters[self.leading + 1];
            let write = |maker: &mut Maker, element, arguments: Vec<Expr>| {
                self.write(maker, [arguments, vec![element]].concat())
            };
            match is_several {
                true => self.along(maker, parameters, value, &write),
                false => self
                    .with_element(maker, parameters, &|it| Stmt::expr(assign(it, value.clone()))),
            }
        };
        let name = if is_several { "write_array at value" } else { "write at value" };
        self.call(maker, name, arguments, TypeId::VOID, &body)
    }
}
