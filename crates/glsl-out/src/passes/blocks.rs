//! Makes each buffer a block: a struct of its own, in one of GLSL's layouts.

use super::fit::{Fit, Fitter, Pads};
use super::{rewrite_all, visit_all};
use crate::types::{innermost, resource_global, with_innermost};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::{Layouts, Parts, opengl};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Diagnostic, Language, Scalar, Span};
use shaderlens_raise::{Reach, rewrite_functions};
use shaderlens_tree::{
    BufferKind, BufferType, Expr, ExprKind, GlobalId, Layout, Length, Major, Member, Mode, Program,
    StmtKind, Struct, StructId, Type, TypeId, rewrite_blocks,
};

struct Plan {
    global: GlobalId,
    buffer: BufferType,
    /// The contents are the block's one member, and not all its members.
    wraps: bool,
    /// `None` if no layout serves.
    fit: Option<Fit>,
}

/// The buffers that only words can describe. Those that `is_chosen` are to be words already.
pub fn unfit(
    program: &Program,
    flavour: GlslFlavour,
    is_chosen: &dyn Fn(GlobalId) -> bool,
) -> FxHashSet<GlobalId> {
    let plans = plan(program, flavour, is_chosen).0.into_iter();
    plans.filter(|plan| plan.fit.is_none()).map(|plan| plan.global).collect()
}

fn plan(
    program: &Program,
    flavour: GlslFlavour,
    is_chosen: &dyn Fn(GlobalId) -> bool,
) -> (Vec<Plan>, FxHashMap<StructId, Pads>) {
    let (types, reach) = (&program.types, Reach::of(program));
    let (mut layouts, whole_uses) = (Layouts::new(program), whole_uses(program));
    let stored = stored_types(program);
    let (mut plans, mut settled) = (Vec::new(), FxHashMap::default());
    for global in (0..program.globals.len() as u32).map(GlobalId).filter(|&id| reach.has_global(id))
    {
        let Type::Buffer(buffer) = types[innermost(types, program[global].ty)] else { continue };
        if opengl::is_texel_buffer(types, buffer) {
            continue;
        }
        let laid = layouts.of_buffer(types, buffer);
        let alone = ([Member::new("", buffer.contents, Span::default())], [(0, laid.clone())]);
        let (wraps, members, placed) = match &laid.parts {
            Parts::Members(placed) if whole_uses[global.index()] == 0 => {
                (false, types.members(buffer.contents), &placed[..])
            }
            _ => (true, &alone.0[..], &alone.1[..]),
        };
        let mut fitter = Fitter {
            types,
            layouts: &mut layouts,
            language: program.language,
            flavour,
            settled: &settled,
        };
        let mut choices =
            choices(program, buffer, flavour).into_iter().filter(|_| !is_chosen(global));
        let mut fit = choices.find_map(|layout| fitter.fit(members, placed, layout));
        // A store of a whole struct would write its padding, which the source leaves alone.
        fit.take_if(|fit| {
            let mut padded = fit.pads.iter().filter(|(_, pads)| !pads.is_empty());
            let stored = stored.get(&global).map_or(&[][..], |reach| &reach.structs);
            padded.any(|(id, _)| stored.contains(id))
        });
        settled.extend(fit.iter_mut().flat_map(|fit| std::mem::take(&mut fit.pads)));
        plans.push(Plan { global, buffer, wraps, fit });
    }
    (plans, settled)
}

/// For each buffer, the types that are stored in it whole, and those inside them.
fn stored_types(program: &Program) -> FxHashMap<GlobalId, Reach> {
    let mut stored = FxHashMap::<_, Reach>::default();
    visit_all(program, &mut |expr| {
        let places = match &expr.kind {
            ExprKind::Assign { place, .. } => vec![&**place],
            ExprKind::Call(id, arguments) => {
                let all = arguments.iter().zip(&program[*id].parameters);
                all.filter(|it| it.1.mode != Mode::In).map(|it| it.0).collect()
            }
            _ => return,
        };
        for place in places {
            if let ExprKind::Contents(buffer) = &place.root().kind
                && let Some(id) = resource_global(buffer)
            {
                stored.entry(id).or_default().add_type(program, place.ty);
            }
        }
    });
    stored
}

/// Removes the statements that only name a resource or a part of one, which a block may have no name for.
pub fn drop_mentions(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        let is_mention = |expr: &Expr| {
            let root = expr.root();
            let is_in_resource = matches!(root.kind, ExprKind::Contents(_))
                || builder.program.types.is_resource(innermost(&builder.program.types, root.ty));
            is_in_resource && !expr.has_effects()
        };
        rewrite_blocks(body, &mut |block| {
            block.retain(|stmt| !matches!(&stmt.kind, StmtKind::Expr(expr) if is_mention(expr)))
        })
    });
}

/// For each global, how often its contents are used other than through a member.
pub fn whole_uses(program: &Program) -> Vec<i32> {
    let mut counts = vec![0; program.globals.len()];
    visit_all(program, &mut |expr| {
        let (contents, change) = match &expr.kind {
            ExprKind::Member(base, _) => (&**base, -1),
            _ => (expr, 1),
        };
        if let ExprKind::Contents(buffer) = &contents.kind
            && let Some(id) = resource_global(buffer)
        {
            counts[id.index()] += change;
        }
    });
    counts
}

fn kind(buffer: BufferType, flavour: GlslFlavour) -> BufferKind {
    match buffer.kind {
        BufferKind::PushConstant if flavour == GlslFlavour::Vulkan => BufferKind::PushConstant,
        _ if opengl::is_uniform_block(buffer) => BufferKind::Constant,
        _ => BufferKind::Block,
    }
}

/// The layouts to try. Those that need no feature of the device come first, after a source's own.
fn choices(program: &Program, buffer: BufferType, flavour: GlslFlavour) -> Vec<Layout> {
    let mut choices = match (kind(buffer, flavour), flavour) {
        (BufferKind::Constant, GlslFlavour::Vulkan) => {
            vec![Layout::Std140, Layout::Std430, Layout::Unpadded]
        }
        (_, GlslFlavour::Vulkan) => vec![Layout::Std430, Layout::Std140, Layout::Unpadded],
        (BufferKind::Constant, _) => vec![Layout::Std140],
        _ => vec![Layout::Std430, Layout::Std140],
    };
    if program.language == Language::Glsl && choices.contains(&buffer.layout) {
        choices.insert(0, buffer.layout);
    }
    choices
}

/// Afterwards a buffer is a `Constant`, a `PushConstant`, a `Block` or a texel buffer. The members of
/// a block have an offset and an order of matrices exactly where those must be written. What is
/// [`unfit`] must be words by now.
pub fn run(program: &mut Program, flavour: GlslFlavour) -> Result<(), Diagnostic> {
    let (plans, mut pads) = plan(program, flavour, &|_| false);
    let (mut wrapped, mut named_after) = (vec![None; program.globals.len()], Vec::new());
    for Plan { global, buffer, wraps, fit } in plans {
        let Some(fit) = fit else {
            let message = "the layout of this buffer cannot be translated to GLSL";
            return Err(Diagnostic::error(message, program[global].span));
        };
        let mut block = block(program, global, buffer.contents, wraps);
        let major = place(&mut block, &fit, program.language == Language::Glsl);
        let id = program.types.add_struct(block);
        let contents = program.types.intern(Type::Struct(id));
        let (kind, layout) = (kind(buffer, flavour), fit.layout);
        let ty = Type::Buffer(BufferType { kind, contents, layout, major, ..buffer });
        let (ty, whole) = (program.types.intern(ty), program[global].ty);
        program[global].ty = with_innermost(&mut program.types, whole, ty);
        wrapped[global.index()] = Some((wraps, contents));
        pads.insert(id, fit.own_pads);
        if let (Type::Struct(source), false) = (program.types[buffer.contents], wraps) {
            named_after.extend(program[global].block_name.is_none().then_some((id, source)));
        }
    }
    rewrite_all(program, &mut |builder, expr| retype(builder.program, &wrapped, expr));
    insert_pads(program, &pads);

    // A block has the name of its struct, unless that is declared too.
    let mut declared: FxHashSet<u32> = Reach::of(program).structs.iter().map(|id| id.0).collect();
    for (block, source) in named_after.into_iter().filter(|it| declared.insert(it.1.0)) {
        program.types[block].name = program.types[source].name.clone();
    }
    Ok(())
}

/// The members of a block. Without an instance name, it is the global that has the block's name.
fn block(program: &mut Program, id: GlobalId, contents: TypeId, wraps: bool) -> Struct {
    let is_array = matches!(program.types[program[id].ty], Type::Array(..));
    let members = program.types.members(contents).to_vec();
    let own = match program.types[contents] {
        Type::Struct(id) if program.language == Language::Glsl => program.types[id].span,
        _ => Span::default(),
    };
    let global = &mut program[id];
    let name = global.block_name.clone().unwrap_or_else(|| format!("{}_block", global.name));
    if !wraps {
        if global.anonymous && members.iter().any(|member| member.name == global.name) {
            global.name.clone_from(&name);
        }
        return Struct { name, members, span: own };
    }
    let member = match (is_array, global.anonymous) {
        (true, _) => "data".into(),
        (false, true) => format!("{}_data", global.name),
        (false, false) => std::mem::replace(&mut global.name, name.clone()),
    };
    global.anonymous = !is_array;
    // A store of less than a word reads it.
    global.qualifiers.memory.write_only = false;
    Struct { name, members: vec![Member::new(member, contents, global.span)], span: own }
}

/// Gives the order of matrices that the block as a whole states.
fn place(block: &mut Struct, fit: &Fit, keeps_stated: bool) -> Major {
    let mut majors = fit.members.iter().filter_map(|member| member.1).peekable();
    let is_by_rows = majors.peek().is_some() && majors.all(|major| major == Major::Inner);
    let major = if is_by_rows { Major::Inner } else { Major::Outer };
    for (member, &(offset, own)) in block.members.iter_mut().zip(&fit.members) {
        let is_stated = keeps_stated && member.major.is_some();
        (member.offset, member.major) = (offset, own.filter(|&own| own != major || is_stated));
    }
    major
}

fn retype(program: &Program, blocks: &[Option<(bool, TypeId)>], expr: &mut Expr) {
    let of = |resource: &Expr| {
        Some(resource_global(resource)?).filter(|id| blocks[id.index()].is_some())
    };
    match &expr.kind {
        ExprKind::Contents(buffer)
            if let Some((wraps, block)) = of(buffer).and_then(|id| blocks[id.index()]) =>
        {
            let contents = std::mem::replace(&mut expr.ty, block);
            if wraps {
                *expr = expr.take().member(0, contents);
            }
        }
        ExprKind::Global(id) if of(expr).is_some() => expr.ty = program[*id].ty,
        _ if let Some(id) = of(expr) => expr.ty = innermost(&program.types, program[id].ty),
        _ => {}
    }
}

fn insert_pads(program: &mut Program, all: &FxHashMap<StructId, Pads>) {
    let types = &mut program.types;
    let (half, register) = (types.scalar(Scalar::F16), types.vector(Scalar::U32, 4));
    for id in (0..types.structs.len() as u32).map(StructId) {
        for (count, &(before, size)) in all.get(&id).into_iter().flatten().enumerate() {
            let ty = match size {
                2 => half,
                4 => TypeId::U32,
                16 => register,
                _ => types.array(register, Length::Fixed(size / 16)),
            };
            let pad = Member::new(format!("pad{count}"), ty, Span::default());
            types[id].members.insert(before as usize + count, pad);
        }
    }
    rewrite_all(program, &mut |builder, expr| {
        let types = &builder.program.types;
        let pads = |ty| match types[ty] {
            Type::Struct(id) => all.get(&id).map_or(&[][..], Vec::as_slice),
            _ => &[],
        };
        match &mut expr.kind {
            ExprKind::Member(base, index) => {
                *index += pads(base.ty).partition_point(|pad| pad.0 <= *index) as u32
            }
            ExprKind::Construct(parts) => {
                for (count, &(before, _)) in pads(expr.ty).iter().enumerate() {
                    let at = before as usize + count;
                    let ty = types.members(expr.ty)[at].ty;
                    parts.insert(at, Expr::new(ExprKind::Zero, ty, Span::default()));
                }
            }
            _ => {}
        }
    });
}
