//! GLSL samples through one object that is both a texture and a sampler.

use super::rewrite_all;
use crate::types::{innermost, resource_global};
use rustc_hash::FxHashMap;
use shaderlens_interface::{Bindings, Bound};
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{
    Expr, ExprKind, Global, GlobalId, Literal, Op, Program, TextureType, Type, TypeId,
};

/// Gives each sample a combined sampler, as `sampler2D(texture, sampler)`.
pub fn combine(program: &mut Program, flavour: GlslFlavour) {
    rewrite_all(program, &mut |builder, expr| {
        let types = &mut builder.program.types;
        if let ExprKind::Op(Op::Sample(how), arguments) = &mut expr.kind
            && let Type::Texture(texture) = types[arguments[0].ty]
            && !texture.combined
        {
            let combined = TextureType { combined: true, shadow: how.compare, ..texture };
            let (ty, span) = (types.intern(Type::Texture(combined)), arguments[0].span);
            let mut both = Expr::new(ExprKind::Construct(arguments.drain(..2).collect()), ty, span);
            let varies = both.contains(&|it| matches!(it.kind, ExprKind::Op(Op::NonUniform, _)));
            if varies && flavour == GlslFlavour::Vulkan {
                both = Expr::op(Op::NonUniform, vec![both], ty, span);
            }
            arguments.insert(0, both);
        }
    });
}

/// A uniform that stands for a texture and a sampler.
pub struct Pair {
    pub global: GlobalId,
    pub texture: GlobalId,
    /// `None` for a texture that is only fetched from or measured.
    pub sampler: Option<GlobalId>,
    /// Of an array of samplers.
    element: Element,
    shadow: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Whole,
    Fixed(i64),
    /// The pair is an array, with an element for each sampler.
    Each,
}

/// For OpenGL, which has no separate samplers: makes a uniform of each pair that is used. It follows
/// [`combine`].
pub fn pair(program: &mut Program, bindings: &mut Bindings) -> Result<Vec<Pair>, Diagnostic> {
    let (mut pairs, mut fault) = (Pairs::default(), None);
    rewrite_all(program, &mut |builder, expr| {
        if let (ExprKind::Construct(both), Type::Texture(combined)) =
            (&mut expr.kind, builder.program.types[expr.ty])
        {
            match pairs.sampled(builder.program, both, combined.shadow) {
                Some(pair) => *expr = Expr { span: expr.span, ..pair },
                None => fault = fault.or(Some(expr.span)),
            }
        }
    });
    rewrite_all(program, &mut |builder, expr| match &mut expr.kind {
        ExprKind::Texel { texture, .. } => pairs.alone(builder.program, texture, true),
        ExprKind::Op(Op::NonUniform, _) => {}
        ExprKind::Op(op, arguments) if !arguments.is_empty() => {
            let reads = !matches!(op, Op::TextureSize | Op::TextureLevels | Op::TextureSamples);
            pairs.alone(builder.program, &mut arguments[0], reads)
        }
        _ => {}
    });
    if let Some(span) = fault {
        let message =
            "OpenGL joins each texture to a sampler, so they cannot both be chosen at run time";
        return Err(Diagnostic::error(message, span));
    }
    pairs.replace_rows(program, bindings);
    Ok(pairs.list)
}

#[derive(Default)]
struct Pairs {
    list: Vec<Pair>,
    /// Places in the list.
    of_texture: FxHashMap<GlobalId, Vec<usize>>,
}

/// The index into an array of resources.
fn take_index(resource: &mut Expr) -> Option<Expr> {
    match &mut resource.kind {
        ExprKind::Index(_, index) => Some(index.take()),
        ExprKind::Convert(inner) => take_index(inner),
        ExprKind::Op(_, list) => {
            let index = take_index(list.first_mut()?)?;
            let (ty, span) = (index.ty, index.span);
            Some(Expr::op(Op::NonUniform, vec![index], ty, span))
        }
        _ => None,
    }
}

fn element(program: &Program, id: GlobalId, index: Option<Expr>) -> Expr {
    let whole = Expr::new(ExprKind::Global(id), program[id].ty, Span::default());
    match index {
        Some(index) => whole.index(index, innermost(&program.types, program[id].ty)),
        None => whole,
    }
}

impl Pairs {
    fn sampled(&mut self, program: &mut Program, both: &mut [Expr], shadow: bool) -> Option<Expr> {
        let (texture, sampler) = (resource_global(&both[0])?, resource_global(&both[1])?);
        let (index, chosen) = match (take_index(&mut both[0]), take_index(&mut both[1])) {
            (index, None) => (index, Element::Whole),
            (index, Some(Expr { kind: ExprKind::Literal(Literal::Int(at)), .. })) => {
                (index, Element::Fixed(at))
            }
            (None, index) => (index, Element::Each),
            _ => return None,
        };
        let is_same =
            |it: &Pair| (it.sampler, it.element, it.shadow) == (Some(sampler), chosen, shadow);
        let global = self.find(texture, &is_same).unwrap_or_else(|| {
            let (global, sampler) = (texture, Some(sampler));
            self.add(program, Pair { global, texture, sampler, element: chosen, shadow })
        });
        Some(element(program, global, index))
    }

    /// A texture without a sampler takes any pair that it is in. A shadow sampler cannot be read.
    fn alone(&mut self, program: &mut Program, resource: &mut Expr, reads: bool) {
        let Type::Texture(TextureType { combined: false, storage: None, .. }) =
            program.types[resource.ty]
        else {
            return;
        };
        let Some(texture) = resource_global(resource) else { return };
        let serves = |it: &Pair| it.element != Element::Each && !(reads && it.shadow);
        let global = self.find(texture, &serves).unwrap_or_else(|| {
            let (global, element) = (texture, Element::Whole);
            self.add(program, Pair { global, texture, sampler: None, element, shadow: false })
        });
        *resource = Expr { span: resource.span, ..element(program, global, take_index(resource)) };
    }

    fn find(&self, texture: GlobalId, test: &dyn Fn(&Pair) -> bool) -> Option<GlobalId> {
        let mut own = self.of_texture.get(&texture)?.iter().map(|&at| &self.list[at]);
        own.find(|pair| test(pair)).map(|pair| pair.global)
    }

    fn add(&mut self, program: &mut Program, mut pair: Pair) -> GlobalId {
        let shape = pair.sampler.filter(|_| pair.element == Element::Each).unwrap_or(pair.texture);
        let (shape, lengths) = (program[shape].ty, program[shape].lengths.clone());
        let texture = program[pair.texture].clone();
        let combined = match program.types[innermost(&program.types, texture.ty)] {
            Type::Texture(it) => program.types.intern(Type::Texture(TextureType {
                combined: true,
                shadow: pair.shadow,
                subpass: false,
                ..it
            })),
            _ => TypeId::ERROR,
        };
        let ty = crate::types::with_innermost(&mut program.types, shape, combined);
        pair.global = program.add_global(Global { ty, lengths, ..texture });
        self.of_texture.entry(pair.texture).or_default().push(self.list.len());
        self.list.push(pair);
        self.list[self.list.len() - 1].global
    }

    /// A texture with several samplers lends its name to each pair, with the sampler's after it.
    fn replace_rows(&self, program: &mut Program, bindings: &mut Bindings) {
        for bound in std::mem::take(&mut bindings.resources) {
            let Some(own) = self.of_texture.get(&bound.global) else {
                bindings.resources.push(bound);
                continue;
            };
            for pair in own.iter().map(|&at| &self.list[at]) {
                let mut name = bound.name.clone();
                if let Some(sampler) = pair.sampler.filter(|_| own.len() > 1) {
                    let mut suffix = format!("_{}", program[sampler].name);
                    if let Element::Fixed(at) = pair.element {
                        suffix += &at.to_string();
                    }
                    program[pair.global].name += &suffix;
                    name += &suffix;
                }
                bindings.resources.push(Bound { global: pair.global, name, ..bound.clone() });
            }
        }
    }
}
