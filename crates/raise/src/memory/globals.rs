//! Changes the types of the globals that become bytes or words.

use crate::values::maker::{Maker, NOWHERE, op, uint};
use shaderlens_interface::{Laid, Layouts};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    BinaryOp, BufferKind, BufferType, Expr, ExprKind, Global, GlobalId, Layout, Length, Major, Op,
    Program, Storage, Type, TypeId, Types,
};
use std::rc::Rc;

/// The buffer that a type is, or is an array of.
pub(super) fn buffer_in(program: &Program, ty: TypeId) -> Option<BufferType> {
    match program.types[ty] {
        Type::Array(element, _) => buffer_in(program, element),
        Type::Buffer(buffer) => Some(buffer),
        _ => None,
    }
}

pub(super) fn byte_address_buffer(types: &mut Types, access: Access, major: Major) -> Type {
    let (kind, contents) = (BufferKind::ByteAddress, types.array(TypeId::U32, Length::Runtime));
    // A narrow store reads its word.
    let access = if access == Access::Read { access } else { Access::ReadWrite };
    Type::Buffer(BufferType { kind, contents, access, layout: Layout::Scalar, major })
}

/// Makes a buffer or a workgroup variable hold words, and gives the layout of what it held.
pub(super) fn declare_as_words(
    program: &mut Program,
    layouts: &mut Layouts,
    id: GlobalId,
) -> Result<Rc<Laid>, Diagnostic> {
    use BufferKind::{Constant, ParameterBlock, PushConstant};
    let (ty, buffer) = (program[id].ty, buffer_in(program, program[id].ty));
    let laid = match buffer {
        Some(buffer) => layouts.of_buffer(&program.types, buffer),
        None => layouts.of(&program.types, ty, Layout::Scalar, Major::Outer),
    };
    layouts.check(program[id].span)?;
    let (types, count) =
        (&mut program.types, |size| Length::Fixed(laid.size.div_ceil(size).max(1)));
    if buffer.is_none() || types.is_resource(ty) {
        program.globals[id.index()].lengths.clear();
    }
    program[id].ty = match (buffer, types[ty]) {
        (Some(buffer @ BufferType { kind: Constant | ParameterBlock | PushConstant, .. }), _) => {
            let register = types.vector(Scalar::U32, 4);
            let contents = types.array(register, count(16));
            with_element(types, ty, Type::Buffer(BufferType { contents, ..buffer }))
        }
        (Some(buffer), _) => {
            let bytes = byte_address_buffer(types, buffer.access, buffer.major);
            with_element(types, ty, bytes)
        }
        (None, Type::Array(TypeId::U32, _)) => ty,
        (None, Type::Array(_, Length::Override(length))) => {
            let words = word_count(program, id, length, laid.stride());
            program.types.array(TypeId::U32, Length::Override(words))
        }
        _ => types.array(TypeId::U32, count(4)),
    };
    let Global { anonymous, format, qualifiers, .. } = &mut program[id];
    (*anonymous, *format, qualifiers.memory.write_only) = (false, None, false);
    (qualifiers.precision, qualifiers.normalized) = (None, None);
    Ok(laid)
}

/// An override for the words that hold `length` elements.
fn word_count(program: &mut Program, memory: GlobalId, length: GlobalId, stride: u32) -> GlobalId {
    let mut value =
        Expr::new(ExprKind::Global(length), program[length].ty, NOWHERE).convert(TypeId::U32);
    for (op, number) in [(BinaryOp::Multiply, stride), (BinaryOp::Add, 3), (BinaryOp::Divide, 4)] {
        value = Expr::new(
            ExprKind::Binary(op, value.into(), uint(number).into()),
            TypeId::U32,
            NOWHERE,
        );
    }
    let (name, storage) =
        (format!("{}_words", program[memory].name), Storage::Override { id: None, derived: true });
    program.add_global(Global {
        init: Some(value),
        ..Global::new(name, TypeId::U32, storage, NOWHERE)
    })
}

/// The same arrays, if any, of another type.
pub(super) fn with_element(types: &mut Types, ty: TypeId, new: Type) -> TypeId {
    let Type::Array(element, length) = types[ty] else { return types.intern(new) };
    let element = with_element(types, element, new);
    types.array(element, length)
}

/// Points a global, or an element of one, at a global whose type is not the one it had.
pub(super) fn retarget(maker: &mut Maker, memory: &mut Expr, id: GlobalId) {
    match &mut memory.kind {
        ExprKind::Index(base, _) => {
            retarget(maker, base, id);
            memory.ty = maker.part_type(base.ty, 0);
        }
        ExprKind::Convert(inner) => {
            retarget(maker, inner, id);
            *memory = inner.take();
        }
        ExprKind::Op(Op::NonUniform, inner) => {
            retarget(maker, &mut inner[0], id);
            *memory = inner[0].take();
            if let ExprKind::Index(_, index) = &mut memory.kind {
                let ty = index.ty;
                **index = op(Op::NonUniform, vec![index.take()], ty);
            }
        }
        _ => (memory.kind, memory.ty) = (ExprKind::Global(id), maker.program[id].ty),
    }
}
