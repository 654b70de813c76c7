//! Combined samplers, for targets that bind textures and samplers apart.

use super::companions::{Companions, add_companions, companion};
use super::with_innermost;
use crate::{Builder, rewrite_functions};
use rustc_hash::FxHashMap;
use shaderlens_interface::resources::innermost;
use shaderlens_interface::{Bindings, Role};
use shaderlens_tree::{
    Block, Expr, ExprKind, FunctionId, GlobalId, Local, LocalId, Op, Parameter, Program, Type,
    TypeId, Types, rewrite_exprs,
};

/// Gives each combined texture a sampler of its own: a global after it, or a parameter after it.
/// Definitions must be expanded, and [`resolve_resources`](super::resolve_resources) must come first.
pub fn split_samplers(program: &mut Program, bindings: &mut Bindings) {
    let companions = add_companions(program, bindings, "sampler", &mut |program, id| {
        let ty = program[id].ty;
        let (texture, sampler) = halves(&mut program.types, ty)?;
        program[id].ty = texture;
        Some((sampler, Role::Sampler(id)))
    });
    let mut parameters = FxHashMap::default();
    for id in (0..program.functions.len() as u32).map(FunctionId) {
        for parameter in std::mem::take(&mut program[id].parameters) {
            let Local { ty, span, ref name, .. } = program[id][parameter.local];
            let name = format!("{name}_sampler");
            let sampler = halves(&mut program.types, ty).map(|(texture, sampler)| {
                program[id][parameter.local].ty = texture;
                let local = program[id].add_local(Local::new(name, sampler, span));
                parameters.insert((id, parameter.local), local);
                Parameter { local, ..parameter.clone() }
            });
            program[id].parameters.push(parameter);
            program[id].parameters.extend(sampler);
        }
    }
    let splitter = Splitter { companions, parameters };
    rewrite_functions(program, &mut |build, body| {
        rewrite_exprs(body, &mut |expr| splitter.split(build, expr, true));
    });
    for id in (0..program.globals.len() as u32).map(GlobalId) {
        let mut init = program[id].init.take();
        let build = &mut Builder { program, function: FunctionId(0) };
        init.iter_mut().for_each(|it| it.rewrite(&mut |expr| splitter.split(build, expr, false)));
        program[id].init = init;
    }
}

/// The texture and the sampler of a combined texture, or of an array of them.
fn halves(types: &mut Types, ty: TypeId) -> Option<(TypeId, TypeId)> {
    let Type::Texture(mut texture) = types[innermost(types, ty)] else { return None };
    std::mem::take(&mut texture.combined).then(|| {
        let halves = [Type::Texture(texture), Type::Sampler { comparison: texture.shadow }];
        let [texture, sampler] = halves.map(|half| {
            let half = types.intern(half);
            with_innermost(types, ty, half)
        });
        (texture, sampler)
    })
}

struct Splitter {
    companions: Companions,
    /// The sampler of each combined parameter.
    parameters: FxHashMap<(FunctionId, LocalId), LocalId>,
}

impl Splitter {
    fn split(&self, build: &mut Builder, expr: &mut Expr, has_locals: bool) {
        let mut before = Block::new();
        let mut separate = |combined: &mut Expr, wants_sampler: bool| {
            let (texture, sampler) = halves(&mut build.program.types, combined.ty)?;
            if let ExprKind::Construct(pair) = &mut combined.kind {
                let (sampler, texture) = (pair.pop()?, pair.pop()?);
                *combined = texture;
                return Some(sampler).filter(|_| wants_sampler);
            }
            if wants_sampler && has_locals && combined.has_effects() {
                build.pin(&mut before, combined);
            }
            let sampler = self.sampler(build, combined, sampler).filter(|_| wants_sampler);
            combined.ty = texture;
            if let ExprKind::Index(array, _) = &mut combined.kind {
                array.ty = halves(&mut build.program.types, array.ty)?.0;
            }
            sampler
        };
        let wants_sampler =
            matches!(expr.kind, ExprKind::Call(..) | ExprKind::Op(Op::Sample(_), _));
        match &mut expr.kind {
            ExprKind::Call(_, operands) | ExprKind::Op(_, operands) => {
                for mut operand in std::mem::take(operands) {
                    let sampler = separate(&mut operand, wants_sampler);
                    operands.push(operand);
                    operands.extend(sampler);
                }
            }
            ExprKind::Texel { texture, .. } => drop(separate(texture, false)),
            _ => {}
        }
        if !before.is_empty() {
            *expr = build.after(before, expr.take());
        }
    }

    fn sampler(&self, build: &Builder, combined: &Expr, ty: TypeId) -> Option<Expr> {
        let ExprKind::Local(local) = combined.root().kind else {
            return companion(combined, &self.companions, ty);
        };
        let local = *self.parameters.get(&(build.function, local))?;
        let whole = build.program[build.function][local].ty;
        let whole = Expr::new(ExprKind::Local(local), whole, combined.span);
        Some(match &combined.kind {
            ExprKind::Index(_, index) => whole.index((**index).clone(), ty),
            _ => whole,
        })
    }
}
