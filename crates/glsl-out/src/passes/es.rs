//! Reports the first thing that ES 3.00 lacks.

use super::constants::{Constness, Known};
use crate::print::built_in_name;
use crate::types::innermost;
use naga::{BuiltIn, DerivativeControl, EarlyDepthTest, Interpolation, Sampling};
use shaderlens_interface::opengl;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::reflection::Dimension;
use shaderlens_model::{Diagnostic, Scalar, Span, Stage};
use shaderlens_raise::Reach;
use shaderlens_tree::{
    Expr, ExprKind, Global, Level, Op, Program, Sample, StmtKind, Storage, Type, TypeId,
    visit_exprs, visit_stmts,
};

pub fn lacks(what: &str, span: Span) -> Diagnostic {
    let span = Some(span).filter(|span| span.end > span.start);
    Diagnostic::error(format!("{what} cannot be translated to GLSL ES 3.00"), span)
}

/// It comes before the rest is raised.
pub fn check_stages(program: &Program) -> Result<(), Diagnostic> {
    for entry in &program.entry_points {
        if entry.stage == Stage::Compute {
            return Err(lacks("a compute shader", entry.span));
        }
        if entry.early_depth_test == Some(EarlyDepthTest::Force) {
            return Err(lacks("an early depth test", entry.span));
        }
    }
    Ok(())
}

/// It comes last.
pub fn check(program: &Program) -> Result<(), Diagnostic> {
    let (reach, constness) = (Reach::of(program), Constness::of(program));
    let mut first = None;
    let mut note = |what: Option<String>, span: Span, otherwise: Span| {
        let span = if span.end > span.start { span } else { otherwise };
        if let Some(what) = what {
            first.get_or_insert_with(|| lacks(&what, span));
        }
    };
    let main = program.entry_points.first().map_or(Span::default(), |entry| entry.span);
    for global in reach.globals.iter().map(|&id| &program[id]) {
        note(in_global(program, global), global.span, main);
    }
    for member in reach.structs.iter().flat_map(|&id| &program.types[id].members) {
        note(in_type(program, member.ty), member.span, main);
    }
    // What a helper lacks is reported at its call.
    let mut calls = vec![main; program.functions.len()];
    for &id in reach.functions.iter().rev() {
        let (function, call) = (&program[id], calls[id.index()]);
        let body = function.body.as_deref().unwrap_or_default();
        let mut declared: Vec<_> = function.parameters.iter().map(|it| it.local).collect();
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Declare(local, _) = stmt.kind {
                declared.push(local);
            }
        });
        for local in declared.into_iter().map(|id| &function[id]) {
            let precise = local.qualifiers.precise.then(|| "`precise`".into());
            note(in_type(program, local.ty).or(precise), local.span, call);
        }
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Call(callee, _) = expr.kind {
                calls[callee.index()] =
                    if expr.span.end > expr.span.start { expr.span } else { call };
            }
            let what = in_expr(program, &constness, expr).map(String::from);
            note(what.or_else(|| in_type(program, expr.ty)), expr.span, call);
        });
    }
    first.map_or(Ok(()), Err)
}

fn in_type(program: &Program, ty: TypeId) -> Option<String> {
    let types = &program.types;
    let what = match (types[ty], types[innermost(types, ty)]) {
        (Type::Array(element, _), _) if matches!(types[element], Type::Array(..)) => {
            "an array of arrays"
        }
        (_, Type::Buffer(buffer)) if opengl::is_texel_buffer(types, buffer) => "a texel buffer",
        (_, Type::Buffer(buffer)) if !opengl::is_uniform_block(buffer) => "a storage buffer",
        (_, Type::Texture(texture)) => match texture.dimension {
            _ if texture.storage.is_some() => "a storage texture",
            _ if texture.multisampled => "a multisampled texture",
            Dimension::D1 => "a texture of one dimension",
            Dimension::Cube if texture.arrayed => "an array of cube textures",
            _ => return None,
        },
        _ => match types.scalar_of(innermost(types, ty))? {
            Scalar::F64 => "a 64-bit float",
            Scalar::I64 | Scalar::U64 => "a 64-bit integer",
            _ => return None,
        },
    };
    Some(what.into())
}

fn in_global(program: &Program, global: &Global) -> Option<String> {
    use BuiltIn::*;
    let io = &global.io;
    let what = match io.builtin {
        Some(Position { .. } | VertexIndex | InstanceIndex | PointSize | PointCoord) => {
            return None;
        }
        Some(FragDepth | FrontFacing) => return None,
        Some(other) => {
            let name = built_in_name(other, global.storage == Storage::Output, GlslFlavour::Es);
            return Some(format!("`{}`", name.unwrap_or(&global.name)));
        }
        None if global.qualifiers.precise => "`precise`",
        None if io.component.is_some() => "the qualifier `component`",
        None if io.sampling == Some(Sampling::Sample) => "interpolation at each sample",
        None if io.interpolation == Some(Interpolation::Linear) => {
            "interpolation without perspective"
        }
        None if io.interpolation == Some(Interpolation::PerVertex) => "an input for each vertex",
        None => match (global.storage, io.location, program.types[global.ty]) {
            // Only the inputs of a vertex shader still have locations.
            (Storage::Input, Some(_), Type::Array(..)) => "an array of vertex attributes",
            _ => return in_type(program, global.ty),
        },
    };
    Some(what.into())
}

fn in_expr(program: &Program, constness: &Constness, expr: &Expr) -> Option<&'static str> {
    let types = &program.types;
    let (op, arguments) = match &expr.kind {
        ExprKind::Op(op, arguments) => (op, arguments),
        ExprKind::Index(base, index) if matches!(types[base.ty], Type::Array(..)) => {
            let is_output = matches!(base.kind, ExprKind::Global(id)
                if program[id].storage == Storage::Output && program[id].io.location.is_some());
            let is_checked = is_output || types.is_resource(expr.ty);
            return (is_checked && constness.known(program, index) != Known::AtOnce).then_some(
                if is_output {
                    "choosing an output at run time"
                } else {
                    "choosing a resource at run time"
                },
            );
        }
        _ => return None,
    };
    Some(match op {
        Op::Sample(Sample { gather: Some(_), .. }) => "a gather",
        Op::Sample(Sample { compare: true, level, offset, .. }) => {
            let Type::Texture(texture) = types[arguments[0].ty] else { return None };
            let is_lacked = match level {
                Level::Exact => texture.arrayed || texture.dimension == Dimension::Cube,
                Level::Gradient => false,
                _ => texture.arrayed && (*offset || *level == Level::Bias),
            };
            return is_lacked.then_some("this way of comparing with a texture");
        }
        Op::TextureLevels => "the number of a texture's levels",
        Op::Derivative(_, DerivativeControl::Fine) => "a fine derivative",
        Op::Printf(_) => "printing",
        Op::NonUniform => "choosing a resource at run time",
        Op::Atomic(_) => "an atomic operation",
        Op::MemoryBarrier(_) | Op::ControlBarrier(_) => "a barrier",
        Op::Input(_)
        | Op::Subgroup(..)
        | Op::Ballot
        | Op::Elect
        | Op::BroadcastFirst
        | Op::Broadcast
        | Op::Shuffle
        | Op::ShuffleDown
        | Op::ShuffleUp
        | Op::ShuffleXor
        | Op::QuadBroadcast
        | Op::QuadSwap(_) => "a subgroup operation",
        _ => return None,
    })
}
