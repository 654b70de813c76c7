//! Declares each buffer of WGSL, GLSL or Slang as one of HLSL's with the same bytes: a constant or a
//! structured buffer where padding gives its offsets, and otherwise bytes.

use super::intrinsics::{NOWHERE, innermost, is_aggregate, rewrite, scalar_of};
use super::padding::Padding;
use super::{Remarks, lacks, resources};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::Layouts;
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_raise::{Builder, Reach, memory, values};
use shaderlens_tree::{
    BufferKind, BufferType, Expr, ExprKind, GlobalId, Layout, Length, Local, Major, Member, Mode,
    Op, Program, Stmt, StmtKind, Storage, Struct, Type, TypeId, visit_exprs,
};

/// Direct3D's limit on the stride of a structured buffer.
const LONGEST_ELEMENT: u32 = 2048;
/// A padded struct with more members than this is not stored one by one.
const MOST_STORES: usize = 12;

/// What the elements of a structured buffer are.
#[derive(Clone, Copy, PartialEq)]
enum Elements {
    /// Those of the array that it holds.
    OfContents,
    /// Those of the array that is the only member of its struct.
    OfMember,
    /// There is one, which is all that it holds.
    Single,
}

/// The types of the places in a buffer that are read or written whole.
#[derive(Default)]
struct Uses {
    read: FxHashSet<TypeId>,
    written: FxHashSet<TypeId>,
    /// It has an atomic that HLSL has only as a loop on words.
    needs_words: bool,
}

/// Whether a buffer of Slang is written with the type that it has.
pub fn stays_as_declared(program: &Program, buffer: BufferType) -> bool {
    use BufferKind::*;
    let is_matrix =
        matches!(program.types[innermost(program, buffer.contents)], Type::Matrix { .. });
    matches!(buffer.kind, Structured | Append | Consume | Typed | ByteAddress)
        && !(is_matrix && buffer.major == Major::Outer)
        && (program.types.scalar_of(innermost(program, buffer.contents)).is_some()
            || Layouts::new(program).of_buffer(&program.types, buffer).stride() <= LONGEST_ELEMENT)
        && !values::holds(program, buffer.contents, &lacks::SCALARS)
}

pub fn declare(program: &mut Program, remarks: &mut Remarks) -> Result<(), Diagnostic> {
    let reach = Reach::of(program);
    let mut uses = uses(program, &reach);
    let mut buffers: Vec<_> =
        reach.globals.iter().filter_map(|&id| Some((id, buffer_of(program, id)?))).collect();
    // A struct that is padded for a structured buffer usually suits a constant buffer too.
    buffers.sort_by_cached_key(|(_, buffer)| u64::from(is_constant(*buffer)));
    let (mut layouts, mut padding) = (Layouts::new(program), Padding::new(program));
    let (mut structured, mut bytes) = (FxHashMap::default(), FxHashSet::default());
    bytes.extend(uses.iter().filter(|it| it.1.needs_words).map(|it| *it.0));
    let shared = memory::shared_bindings(program);
    bytes.extend(shared.iter().map(|it| it.0));
    for &(id, buffer) in &buffers {
        let (laid, uses) = (layouts.of_buffer(&program.types, buffer), uses.entry(id).or_default());
        layouts.check(program[id].span)?;
        let is_tbuffer = program.language == Language::Slang
            && buffer.kind == BufferKind::Block
            && buffer.access == Access::Read;
        let fits = match () {
            () if bytes.contains(&id) => false,
            () if stays_as_declared(program, buffer) && program.language == Language::Slang => true,
            () if matches!(buffer.kind, BufferKind::Typed | BufferKind::ByteAddress) => true,
            () if values::holds(program, buffer.contents, &lacks::SCALARS) => false,
            () if is_constant(buffer) || is_tbuffer => padding.fits(
                program,
                (buffer.contents, &laid, buffer.major),
                Layout::Registers,
                None,
            ),
            () => {
                let (elements, array) = elements(program, buffer.contents);
                let is_whole = |ty| uses.read.contains(&ty) || uses.written.contains(&ty);
                let (ty, (stride, part)) = match (elements, program.types[array]) {
                    (Elements::OfContents, Type::Array(ty, _)) => (ty, laid.part(0)),
                    (Elements::OfMember, Type::Array(ty, _)) => (ty, laid.part(0).1.part(0)),
                    _ => (buffer.contents, (laid.size, laid.clone())),
                };
                let major = match elements {
                    Elements::OfMember => program.types.members(buffer.contents)[0].major,
                    _ => None,
                };
                let major = major.unwrap_or(buffer.major);
                let fits = (elements == Elements::Single
                    || !is_whole(buffer.contents) && !is_whole(array))
                    && (elements != Elements::OfMember || laid.part(0).0 == 0)
                    && (1..=LONGEST_ELEMENT).contains(&stride)
                    && !matches!(program.types[ty], Type::Array(..) | Type::Matrix { .. })
                    && padding.fits(program, (ty, &part, major), Layout::Scalar, Some(stride));
                structured.insert(id, (elements, ty));
                fits && uses.written.iter().all(|&ty| can_store(program, &padding, ty))
            }
        };
        if !fits {
            bytes.insert(id);
            if program.language == Language::Slang
                && !is_constant(buffer)
                && buffer.kind != BufferKind::ByteAddress
            {
                remarks.change(format!(
                    "bind `{}` as a raw buffer, since HLSL cannot declare its elements",
                    program[id].name
                ));
            }
        }
    }
    structured.retain(|id, _| !bytes.contains(id));
    memory::to_byte_addresses(program, &|_, id| bytes.contains(&id))?;
    memory::merge_shared_bindings(program, &shared);
    store_members(program, &padding, &structured);
    padding.apply(program);
    retype(program, &structured);
    Ok(())
}

fn buffer_of(program: &Program, id: GlobalId) -> Option<BufferType> {
    match program.types[innermost(program, program[id].ty)] {
        Type::Buffer(buffer) if program[id].storage == Storage::Uniform => Some(buffer),
        _ => None,
    }
}

fn is_constant(buffer: BufferType) -> bool {
    use BufferKind::*;
    matches!(buffer.kind, Constant | ParameterBlock | PushConstant)
}

/// With the type of the array, or of the single element.
fn elements(program: &Program, contents: TypeId) -> (Elements, TypeId) {
    let is_array = |ty| matches!(program.types[ty], Type::Array(..));
    match program.types.members(contents) {
        [only] if is_array(only.ty) => (Elements::OfMember, only.ty),
        _ if is_array(contents) => (Elements::OfContents, contents),
        _ => (Elements::Single, contents),
    }
}

/// The global that a place is in.
fn owner(place: &Expr) -> Option<GlobalId> {
    match &place.root().kind {
        ExprKind::Contents(buffer) => owner(buffer),
        ExprKind::Global(id) => Some(*id),
        _ => None,
    }
}

fn uses(program: &Program, reach: &Reach) -> FxHashMap<GlobalId, Uses> {
    let mut uses: FxHashMap<GlobalId, Uses> = FxHashMap::default();
    // The places that are only selected from, measured or written.
    let mut unread: FxHashSet<*const Expr> = FxHashSet::default();
    let mut visit = |expr: &Expr| {
        let mut write = |place: &Expr| {
            if let Some(id) = owner(place) {
                uses.entry(id).or_default().written.insert(place.ty);
            }
        };
        match &expr.kind {
            ExprKind::Assign { place, .. } => write(place),
            ExprKind::Call(id, arguments) => {
                let pairs = program[*id].parameters.iter().zip(arguments);
                pairs.filter(|it| it.0.mode != Mode::In).for_each(|it| write(it.1));
            }
            ExprKind::Op(Op::ArrayLength, arguments) => drop(unread.insert(&arguments[0])),
            ExprKind::Op(Op::Atomic(_), arguments) => {
                let scalar = scalar_of(program, &arguments[0]);
                if let Some(id) =
                    owner(&arguments[0]).filter(|_| scalar.is_float() || scalar.size() < 4)
                {
                    uses.entry(id).or_default().needs_words = true;
                }
            }
            _ => {}
        }
        unread.extend(expr.base().map(std::ptr::from_ref));
        if !unread.remove(&std::ptr::from_ref(expr))
            && is_aggregate(program, expr.ty)
            && let Some(id) = owner(expr)
        {
            uses.entry(id).or_default().read.insert(expr.ty);
        }
    };
    for &id in &reach.functions {
        visit_exprs(program[id].body.as_deref().unwrap_or_default(), &mut visit);
    }
    reach.globals.iter().flat_map(|&id| &program[id].init).for_each(|init| init.visit(&mut visit));
    uses
}

/// A store must leave padding as it is, which it can for a small struct by going member by member.
fn can_store(program: &Program, padding: &Padding, ty: TypeId) -> bool {
    let members = program.types.members(ty);
    !padding.pads(program, ty)
        || (1..=MOST_STORES).contains(&members.len())
            && members.iter().all(|member| !padding.pads(program, member.ty))
}

fn store_members(
    program: &mut Program,
    padding: &Padding,
    structured: &FxHashMap<GlobalId, (Elements, TypeId)>,
) {
    let is_padded = |program: &Program, place: &Expr| {
        owner(place).is_some_and(|id| structured.contains_key(&id))
            && padding.pads(program, place.ty)
    };
    shaderlens_raise::flow::copy_arguments(
        program,
        shaderlens_raise::flow::Outputs::Copied,
        &|program, _, place| !is_padded(program, place),
    );
    rewrite(program, &mut |builder, expr| {
        let ExprKind::Assign { place, value, .. } = &mut expr.kind else { return };
        if is_padded(builder.program, place) {
            *expr = each_member(builder, place.take(), value.take(), expr.span);
        }
    });
}

fn each_member(
    builder: &mut Builder,
    place: Expr,
    value: Expr,
    span: shaderlens_model::Span,
) -> Expr {
    let ty = place.ty;
    let alias = builder.program[builder.function].add_local(Local::new("", ty, NOWHERE));
    let mut block = vec![Stmt::new(StmtKind::Alias(alias, place), span)];
    let value = match value.kind {
        ExprKind::Local(_) => value,
        _ => builder.declare(&mut block, "value", ty, Some(value)),
    };
    for index in 0..builder.program.types.members(ty).len() as u32 {
        let member = builder.part(Expr::new(ExprKind::Local(alias), ty, span), index);
        block.push(Stmt::expr(Expr::assign(member, builder.part(value.clone(), index), span)));
    }
    Expr { span, ..builder.after(block, value) }
}

/// Gives the buffers their kinds. A constant buffer holds a struct, so any other type gets one.
fn retype(program: &mut Program, structured: &FxHashMap<GlobalId, (Elements, TypeId)>) {
    let mut retyped = FxHashMap::default();
    for id in Reach::of(program).globals {
        let Some(mut buffer) = buffer_of(program, id) else { continue };
        if let Some(&(elements, ty)) = structured.get(&id) {
            if elements == Elements::OfMember && program[id].anonymous {
                program[id].name = program.types.members(buffer.contents)[0].name.clone();
            }
            let contents = program.types.array(ty, Length::Runtime);
            buffer = BufferType {
                kind: BufferKind::Structured,
                contents,
                layout: Layout::Scalar,
                ..buffer
            };
            program[id].anonymous = false;
        } else if is_constant(buffer) && !matches!(program.types[buffer.contents], Type::Struct(_))
        {
            let is_alone = program.types.is_resource(program[id].ty);
            let (name, span) = (program[id].name.clone(), program[id].span);
            let own = if is_alone { name.as_str() } else { "value" };
            let member =
                Member { major: Some(buffer.major), ..Member::new(own, buffer.contents, NOWHERE) };
            let wrapper = Struct { name: format!("{name}_block"), members: vec![member], span };
            buffer.contents = program.types.structure(wrapper);
            program[id].anonymous = is_alone;
        } else {
            program[id].anonymous &= buffer.kind != BufferKind::ByteAddress;
            continue;
        }
        retyped.insert(id, program.types.intern(Type::Buffer(buffer)));
    }
    resources::retype(program, &retyped, &mut |builder, expr| {
        let (ty, span) = (expr.ty, expr.span);
        match &mut expr.kind {
            ExprKind::Contents(handle) => {
                let Some(id) = owner(handle).filter(|id| retyped.contains_key(id)) else { return };
                let Type::Buffer(buffer) = builder.program.types[handle.ty] else { return };
                let contents = Expr { span, ..handle.take().contents(buffer.contents) };
                *expr = match structured.get(&id) {
                    Some((Elements::Single, _)) => contents.index(Expr::int(0, NOWHERE), ty),
                    Some(_) => contents,
                    None => contents.member(0, ty),
                };
            }
            ExprKind::Member(base, _)
                if matches!(base.kind, ExprKind::Contents(_))
                    && owner(base).is_some_and(|id| structured.contains_key(&id)) =>
            {
                *expr = base.take()
            }
            _ => {}
        }
    });
}
