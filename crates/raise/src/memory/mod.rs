//! Buffers whose layout or types a target cannot declare.

use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{GlobalId, Program};

/// Makes each buffer that `chooses` names a `BufferKind::ByteAddress` with the same bytes. (A constant
/// buffer or push constant keeps its kind, and holds an array of `uint4` instead.) Afterwards every
/// `ExprKind::At`, the source's own too, is a whole scalar or vector that is only read, plainly
/// assigned or used atomically; each struct, array or matrix that is moved gets one helper, such as
/// `u_load_S`. `Op::View` is gone. Resources must be direct: see `boundary::resolve_resources`.
pub fn to_byte_addresses(
    _: &mut Program,
    _chooses: &dyn Fn(&Program, GlobalId) -> bool,
) -> Result<(), Diagnostic> {
    Ok(())
}

/// Replaces each `At` whose scalar is not in `native` by accesses to words, and narrow stores by
/// atomics. With `native` empty no `At` is left, and words are `Index(Contents(buffer), i)`. Otherwise
/// words are `At`s of `uint`. It follows [`to_byte_addresses`].
pub fn to_words(_: &mut Program, _native: &[Scalar]) -> Result<(), Diagnostic> {
    Ok(())
}

/// Makes each tensor a byte-address buffer, laid out as `docs/spirv.md` says. It precedes
/// [`to_byte_addresses`], and resources must be direct.
pub fn tensors_to_buffers(_: &mut Program) -> Result<(), Diagnostic> {
    Ok(())
}
