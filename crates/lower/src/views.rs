//! Typed views of memory that is an array of words.

use crate::memory::{Body, Site, SiteKind};
use crate::place::{Place, Root};
use crate::words::{Address, Words};
use crate::{Lowerer, Value};
use naga::MathFunction;
use shaderlens_tree::{BinaryOp, Expr, Layout, Major, TypeId};

impl Lowerer<'_> {
    pub(crate) fn view(&mut self, arguments: &[Expr], ty: TypeId) -> Place {
        let (words, counts) = (self.place(&arguments[0]), self.values(&arguments[1..]));
        let (Root::Memory { memory, index: None, .. }, &[offset, ref size @ ..]) =
            (words.root, &counts[..])
        else {
            return Place::of_value(
                self.fail("a view of this buffer cannot be translated", TypeId::U32),
            );
        };
        let end = self.lay_out(ty, Layout::Wgsl, Major::Outer).is_unsized.then(|| {
            let length = self.array_length(&words);
            let total = self.binary_with(BinaryOp::Multiply, length, 4);
            size.first().map_or(total, |&size| {
                let end = self.binary(BinaryOp::Add, offset, size);
                self.math(MathFunction::Min, &[end, total])
            })
        });
        Place::new(Root::View { memory, offset, end }, ty)
    }

    pub(crate) fn view_site(&mut self, memory: usize, offset: Value, ty: TypeId) -> Site {
        let key = self.memories[memory].key;
        let (global, words) = match self.memories[memory].body {
            Body::Empty => return Site { ty, kind: SiteKind::Empty },
            Body::Typed(global, _) if self.has_atomics(key, &[]) => (global, Words::Atomic),
            Body::Typed(global, _) => (global, Words::Plain),
            Body::Words(global, words, _) => (global, words),
        };
        let laid = self.lay_out(ty, Layout::Wgsl, Major::Outer);
        let address =
            self.advance_bytes(Address::new(key, global, words, None), offset, laid.align);
        Site { ty, kind: SiteKind::Words(address, laid) }
    }

    /// How many elements fit between an address and the end of its view.
    pub(crate) fn elements_before(&mut self, end: Value, address: Address, stride: u32) -> Value {
        let start = self.byte_offset(address);
        let end = self.math(MathFunction::Max, &[end, start]);
        let bytes = self.binary(BinaryOp::Subtract, end, start);
        self.binary_with(BinaryOp::Divide, bytes, stride.max(1).into())
    }
}
