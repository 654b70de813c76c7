//! Where a place lies in memory that is reached by bytes.

use super::address::Address;
use crate::values::maker::{Maker, integer, op, uint};
use shaderlens_interface::Laid;
use shaderlens_model::Language;
use shaderlens_tree::{BinaryOp, Expr, Length, Op, Type, TypeId};
use std::rc::Rc;

pub(super) struct Site {
    pub address: Address,
    pub laid: Rc<Laid>,
    /// In a view that says: its offset and its size, in bytes.
    pub bounds: Option<[Expr; 2]>,
    /// In a view of a fixed count of words, which may be fewer than the memory has.
    pub word_count: Option<u32>,
}

/// Of an array: how many elements fit between its start and the end of its buffer or view.
pub(super) fn length(
    maker: &mut Maker,
    Site { address, laid, bounds, word_count }: Site,
    ty: TypeId,
) -> Expr {
    if !matches!(laid.ty, Type::Array(_, Length::Runtime)) {
        return maker.length(ty);
    }
    let cells = address.cells(maker);
    let words = match maker.kind(cells.ty) {
        _ if let Some(count) = word_count => uint(count),
        Type::Array(_, Length::Runtime) => op(Op::ArrayLength, vec![cells], TypeId::U32),
        _ => {
            let (count, each) =
                (maker.length(cells.ty), if address.is_in_registers(maker) { 4 } else { 1 });
            maker.binary_with(BinaryOp::Multiply, count, each)
        }
    };
    let (stride, start) = (uint(laid.stride().max(1)), address.fixed);
    if let Some([offset, size]) = bounds {
        let header = start.wrapping_sub(integer(&offset).unwrap_or(0) as u32);
        let text = "words offset size header stride: let start = offset + header;
            (max(min(offset + size, words * 4), start) - start) / stride";
        return maker.formula(
            "view_length",
            text,
            vec![words, offset, size, uint(header), stride],
            TypeId::U32,
        );
    }
    if !address.is_fixed() {
        let (text, start) = (
            "words start stride: (max(words * 4, start) - start) / stride",
            address.index(maker, 1),
        );
        return maker.formula("length_after", text, vec![words, start, stride], TypeId::U32);
    }
    let unit = if (start | laid.stride()) % 4 == 0 { 4 } else { 1 };
    // WebGPU binds no buffer that is too short for one element.
    let is_bounded = start == 0 || maker.program.language == Language::Wgsl;
    let end = if is_bounded { "words * each" } else { "max(words * each, start)" };
    let operands = [words, uint(4 / unit), uint(start / unit), uint((laid.stride() / unit).max(1))];
    maker.evaluate(&format!("words each start stride: ({end} - start) / stride"), &operands)
}
