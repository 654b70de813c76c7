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
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::Tensor;
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, GlobalId, Major, Op, Program, Stmt, StmtKind, Type, TypeId,
};
use std::cell::RefCell;

/// Makes each tensor, and each array of them, one byte-address buffer. It precedes
/// [`super::to_byte_addresses`], and resources must be direct.
pub fn tensors_to_buffers(program: &mut Program) -> Result<(), Diagnostic> {
    let mut tensors = FxHashMap::default();
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let (types, global) = (&mut program.types, &mut program.globals[id.index()]);
        let mut ty = global.ty;
        while let Type::Array(element, _) = types[ty] {
            ty = element;
        }
        let Some(tensor) = types.tensor(ty) else { continue };
        let bytes = byte_address_buffer(types, tensor.access, Major::Outer);
        global.ty = types.intern(bytes);
        global.lengths.clear();
        global.qualifiers.memory.write_only = false;
        tensors.insert(id.0, tensor);
    }
    if tensors.is_empty() {
        return Ok(());
    }
    let error = RefCell::new(None);
    rewrite(program, &|maker, expr, _| {
        let ExprKind::Op(
            op @ (Op::TensorRead { .. } | Op::TensorWrite { .. } | Op::TensorSize),
            list,
        ) = &mut expr.kind
        else {
            return false;
        };
        let Some((id, which)) =
            choose(maker, list.remove(0)).filter(|it| tensors.contains_key(&it.0.0))
        else {
            error.replace(Some(Diagnostic::error(
                "which tensor this is depends on the run",
                expr.span,
            )));
            return false;
        };
        let buffer = Buffer { id, tensor: tensors[&id.0].clone(), is_array: which.is_some() };
        let mut arguments: Vec<_> = which.into_iter().chain(list.drain(..)).collect();
        *expr = match op {
            Op::TensorSize => {
                let dimension = arguments.pop().unwrap_or_else(|| uint(0));
                let index = maker.binary_with(BinaryOp::Add, dimension, 1);
                let size = buffer.header(maker, &arguments, index);
                maker.to(size, expr.ty)
            }
            Op::TensorRead { .. } => buffer.read(maker, arguments, expr.ty),
            _ => buffer.write(maker, arguments),
        };
        false
    });
    error.into_inner().map_or(Ok(()), Err)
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
            let first =
                outer.map_or(uint(0), |outer| maker.binary(BinaryOp::Multiply, outer, count));
            Some((id, Some(maker.binary(BinaryOp::Add, first, index))))
        }
        _ => None,
    }
}

/// Its helpers take which tensor of an array is meant, then the coordinates, and then any value.
struct Buffer {
    id: GlobalId,
    tensor: Tensor,
    is_array: bool,
}

impl Buffer {
    fn place(&self, maker: &Maker, offset: Expr, ty: TypeId) -> Expr {
        at(Expr::new(ExprKind::Global(self.id), maker.program[self.id].ty, NOWHERE), offset, ty)
    }

    fn header(&self, maker: &mut Maker, arguments: &[Expr], index: Expr) -> Expr {
        let which = if self.is_array { arguments[0].clone() } else { uint(0) };
        let operands = [which, uint(4 * (1 + self.tensor.rank)), index];
        let offset = maker.evaluate("which size index: size * which + 4 * index", &operands);
        self.place(maker, offset, TypeId::U32)
    }

    fn call(
        &self,
        maker: &mut Maker,
        verb: &str,
        last: &str,
        arguments: Vec<Expr>,
        ty: TypeId,
        body: Build<Block>,
    ) -> Expr {
        let name = format!("{}_{verb}#{}", maker.program[self.id].name, self.id.0);
        let names = format!("{}at {last}", if self.is_array { "which " } else { "" });
        maker.call(&name, &names, arguments, ty, body)
    }

    /// Declares the byte offset of an element, which is 0 out of bounds. Gives that test and the element.
    fn element(&self, maker: &mut Maker, parameters: &[Expr], block: &mut Block) -> (Expr, Expr) {
        let own = usize::from(self.is_array);
        let offset = self.call(
            maker,
            "offset",
            "",
            parameters[..=own].to_vec(),
            TypeId::U32,
            &|maker, parameters| {
                let mut block = Vec::new();
                let index = maker.declare(&mut block, "index", uint(0));
                for axis in 0..self.tensor.rank {
                    let (size, at) = (
                        self.header(maker, parameters, uint(1 + axis)),
                        maker.part(parameters[own].clone(), axis),
                    );
                    let text =
                        "index size at: if at >= size { return 0; } index = index * size + at;";
                    block.extend(maker.body(text, &[index.clone(), size, at]));
                }
                let operands = [
                    self.header(maker, parameters, uint(0)),
                    uint(self.tensor.element.size()),
                    index,
                ];
                block.extend(maker.body("start size index: 4 * start + size * index", &operands));
                block
            },
        );
        let (offset, ty) =
            (maker.declare(block, "offset", offset), maker.flat(self.tensor.element, 1));
        (maker.binary_with(BinaryOp::NotEqual, offset.clone(), 0), self.place(maker, offset, ty))
    }

    /// A loop along the innermost dimension. `access` gets the index, and the arguments up to the
    /// coordinates. A coordinate that would wrap around stays out of bounds.
    fn along(
        &self,
        maker: &mut Maker,
        parameters: &[Expr],
        array: TypeId,
        block: &mut Block,
        access: &dyn Fn(&mut Maker, Expr, Vec<Expr>) -> Expr,
    ) {
        let own = usize::from(self.is_array);
        let (next, length) =
            (maker.declare(block, "next", parameters[own].clone()), maker.length(array));
        block.push(maker.repeat("i", length, &mut |maker, index| {
            let [moved, first] = [&next, &parameters[own]]
                .map(|it| maker.part(it.clone(), self.tensor.rank.saturating_sub(1)));
            let mut body = maker.body(
                "moved first i: moved = max(first, first + i);",
                &[moved, first, index.clone()],
            );
            body.push(Stmt::expr(access(
                maker,
                index,
                [&parameters[..own], std::slice::from_ref(&next)].concat(),
            )));
            body
        }));
    }

    fn read(&self, maker: &mut Maker, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        let is_several = maker.is_aggregate(ty);
        self.call(
            maker,
            if is_several { "read_array" } else { "read" },
            "fallback",
            arguments,
            ty,
            &|maker, parameters| {
                let (mut block, fallback) =
                    (Vec::new(), parameters.get(1 + usize::from(self.is_array)).cloned());
                let result = if is_several {
                    let result = maker.builder().declare(&mut block, "result", ty, None);
                    self.along(
                        maker,
                        parameters,
                        ty,
                        &mut block,
                        &|maker, index, mut arguments| {
                            let place = maker.builder().index(result.clone(), index);
                            arguments.extend(fallback.clone());
                            assign(place.clone(), self.read(maker, arguments, place.ty))
                        },
                    );
                    result
                } else {
                    let (condition, element) = self.element(maker, parameters, &mut block);
                    block.push(stmt(StmtKind::If {
                        condition,
                        accept: vec![returning(element)],
                        reject: Vec::new(),
                    }));
                    fallback.unwrap_or_else(|| zero(ty))
                };
                block.push(returning(result));
                block
            },
        )
    }

    fn write(&self, maker: &mut Maker, arguments: Vec<Expr>) -> Expr {
        let last = arguments.len() - 1;
        let is_several = maker.is_aggregate(arguments[last].ty);
        self.call(
            maker,
            if is_several { "write_array" } else { "write" },
            "value",
            arguments,
            TypeId::VOID,
            &|maker, parameters| {
                let (mut block, value) = (Vec::new(), &parameters[last]);
                if is_several {
                    self.along(
                        maker,
                        parameters,
                        value.ty,
                        &mut block,
                        &|maker, index, mut arguments| {
                            arguments.push(maker.builder().index(value.clone(), index));
                            self.write(maker, arguments)
                        },
                    );
                } else {
                    let (condition, element) = self.element(maker, parameters, &mut block);
                    let accept = vec![Stmt::expr(assign(element, value.clone()))];
                    block.push(stmt(StmtKind::If { condition, accept, reject: Vec::new() }));
                }
                block
            },
        )
    }
}
