//! Puts what replaces an operation in place where that is short, and in a helper otherwise.
//!
//! A helper's name may end in `#` and whatever else tells it from others of that name and type.

use super::cost::{is_cheap, is_pure, is_small};
use super::maker::{Maker, NOWHERE, assign, stmt, uint};
use shaderlens_model::Language;
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, Function, Length, Local, Mode, Stmt, StmtKind, Type, TypeId,
};

/// The most nodes that are put in place of one.
const SHORT: u32 = 24;
/// An array with more elements is taken apart in a loop.
const UNROLLED: u32 = 4;

pub(crate) type Build<'b, T> = &'b dyn Fn(&mut Maker, &[Expr]) -> T;

pub(crate) fn returning(value: Expr) -> Stmt {
    stmt(if value.ty == TypeId::VOID {
        StmtKind::Expr(value)
    } else {
        StmtKind::Return(Some(value))
    })
}

/// What stands for each argument in a template.
pub(crate) fn holes(arguments: &[Expr]) -> Vec<Expr> {
    (0..).zip(arguments).map(|(at, it)| Expr::new(ExprKind::Operand(at), it.ty, NOWHERE)).collect()
}

fn key(name: &str, arguments: &[Expr], result: TypeId) -> (String, Vec<TypeId>) {
    (name.into(), arguments.iter().map(|it| it.ty).chain([result]).collect())
}

fn uses(template: &Expr) -> Vec<usize> {
    let mut uses = Vec::new();
    template.visit(&mut |node| {
        if let ExprKind::Operand(index) = node.kind {
            uses.push(index as usize);
        }
    });
    uses
}

impl Maker<'_> {
    /// A type as part of a helper's name.
    pub fn type_name(&self, ty: TypeId) -> String {
        match self.kind(ty) {
            Type::Array(element, _) => self.type_name(element) + "_array",
            _ => self.program.types.name(ty, Language::Hlsl),
        }
    }

    /// Calls a helper, which `body` makes the first time from its parameters. `names` has theirs,
    /// with `>` before one that is `Out`. A name that ends in `_` gets the first argument's type.
    pub fn call(
        &mut self,
        name: &str,
        names: &str,
        arguments: Vec<Expr>,
        result: TypeId,
        body: Build<Block>,
    ) -> Expr {
        let key = key(name, &arguments, result);
        let known = self.helpers.get(&key).copied();
        let function = known.unwrap_or_else(|| {
            let mut name = name.split('#').next().unwrap_or_default().to_owned();
            if let Some(first) = arguments.first().filter(|_| name.ends_with('_')) {
                name += &self.type_name(first.ty);
            }
            let mut helper = Function::new(name, result, NOWHERE);
            let names = names.split(' ').chain(["value"].into_iter().cycle());
            let places = names.zip(&arguments).map(|(name, argument)| {
                let mode = if name.starts_with('>') { Mode::Out } else { Mode::In };
                let local = Local::new(name.trim_start_matches('>'), argument.ty, NOWHERE);
                Expr::new(ExprKind::Local(helper.add_parameter(local, mode)), argument.ty, NOWHERE)
            });
            let places: Vec<_> = places.collect();
            let function = self.program.add_function(helper);
            let caller = std::mem::replace(&mut self.function, function);
            self.program[function].body = Some(body(self, &places));
            self.function = caller;
            self.helpers.insert(key, function);
            function
        });
        let arguments = arguments.into_iter().map(|it| Expr { untyped: false, ..it }).collect();
        Expr::new(ExprKind::Call(function, arguments), result, NOWHERE)
    }

    /// What `build` makes of the arguments, with each evaluated once and in order. It may copy them
    /// freely, and declares nothing.
    pub fn apply(
        &mut self,
        name: &str,
        names: &str,
        arguments: Vec<Expr>,
        ty: TypeId,
        build: Build<Expr>,
    ) -> Expr {
        // Without this, structs that share the types of their members would take exponential time.
        if self.is_aggregate(arguments[0].ty)
            && self.helpers.contains_key(&key(name, &arguments, ty))
        {
            return self.call(name, names, arguments, ty, &|_, _| Vec::new());
        }
        let template = build(self, &holes(&arguments));
        let template = self.to(template, ty);
        if self.fits_in_place(&template, &arguments) {
            return self.substitute(template, arguments);
        }
        self.call(name, names, arguments, ty, &|maker, parameters| {
            vec![returning(maker.substitute(template.clone(), parameters.to_vec()))]
        })
    }

    pub fn fits_in_place(&self, template: &Expr, arguments: &[Expr]) -> bool {
        if self.in_override && arguments.iter().all(is_pure) {
            return true;
        }
        let uses = uses(template);
        let count = |index: usize| uses.iter().filter(|&&it| it == index).count();
        let is_sound = if arguments.iter().all(is_pure) {
            (0..).zip(arguments).all(|(index, it)| count(index) < 2 || is_cheap(self.program, it))
        } else {
            let varies = |index: &usize| !matches!(arguments[*index].kind, ExprKind::Literal(_));
            let may_skip = template.contains(&|node| {
                matches!(
                    node.kind,
                    ExprKind::Conditional(..) | ExprKind::And(..) | ExprKind::Or(..)
                )
            });
            !may_skip && uses.iter().copied().filter(varies).eq((0..arguments.len()).filter(varies))
        };
        is_sound && is_small(template, SHORT, &|_| true)
    }

    pub fn substitute(&mut self, mut template: Expr, mut arguments: Vec<Expr>) -> Expr {
        let mut left = vec![0; arguments.len()];
        uses(&template).into_iter().for_each(|index| left[index] += 1);
        template.rewrite(&mut |node| match &mut node.kind {
            &mut ExprKind::Operand(index) => {
                let (left, argument) = (&mut left[index as usize], &mut arguments[index as usize]);
                *left -= 1;
                *node = if *left == 0 { argument.take() } else { argument.clone() };
            }
            ExprKind::Convert(inner) if matches!(inner.kind, ExprKind::Literal(_)) => {
                *node = self.to(inner.take(), node.ty);
            }
            ExprKind::Swizzle(base, picks) if matches!(base.kind, ExprKind::Swizzle(..)) => {
                *node = self.swizzle(base.take(), picks).convert(node.ty);
            }
            _ => {}
        });
        template
    }

    /// Makes each part of a `ty` from that part of each argument, or from all of a scalar.
    pub fn each_part(
        &mut self,
        name: &str,
        arguments: Vec<Expr>,
        ty: TypeId,
        build: &dyn Fn(&mut Maker, Vec<Expr>, TypeId) -> Expr,
    ) -> Expr {
        let names = if arguments.len() == 1 { "value" } else { "a b c d" };
        if self.is_scalar(ty) {
            return build(self, arguments, ty);
        }
        match self.part_count(ty) {
            Some(count) if count <= UNROLLED || matches!(self.kind(ty), Type::Struct(_)) => self
                .apply(name, names, arguments, ty, &|maker, wholes| {
                    let parts = (0..count).map(|index| {
                        let parts = wholes.iter().map(|it| maker.part(it.clone(), index)).collect();
                        let part = maker.part_type(ty, index);
                        build(maker, parts, part)
                    });
                    let parts = parts.collect();
                    maker.construct(ty, parts)
                }),
            _ => self.call(name, names, arguments, ty, &|maker, wholes| {
                maker.each_element(ty, &|maker, index, element| {
                    let parts = wholes.iter().map(|whole| match maker.is_scalar(whole.ty) {
                        true => whole.clone(),
                        false => maker.builder().index(whole.clone(), index.clone()),
                    });
                    let parts = parts.collect();
                    build(maker, parts, element)
                })
            }),
        }
    }

    /// The body of a function that gives an array, from the value for each index.
    pub fn each_element(
        &mut self,
        ty: TypeId,
        element: &dyn Fn(&mut Maker, &Expr, TypeId) -> Expr,
    ) -> Block {
        let mut block = Vec::new();
        let result = self.builder().declare(&mut block, "result", ty, None);
        let length = self.length(ty);
        block.push(self.repeat("i", length, &mut |maker, index| {
            let place = maker.builder().index(result.clone(), index.clone());
            let value = element(maker, &index, place.ty);
            vec![Stmt::expr(assign(place, value))]
        }));
        block.push(returning(result));
        block
    }

    /// Of an array that is not sized at run time.
    pub fn length(&mut self, ty: TypeId) -> Expr {
        match self.kind(ty) {
            Type::Array(_, Length::Override(id)) => {
                Expr::new(ExprKind::Global(id), self.program[id].ty, NOWHERE).convert(TypeId::U32)
            }
            _ => uint(self.part_count(ty).unwrap_or(0)),
        }
    }

    /// `for (uint name = 0; name < count; name++)`.
    pub fn repeat(
        &mut self,
        name: &str,
        count: Expr,
        body: &mut dyn FnMut(&mut Maker, Expr) -> Block,
    ) -> Stmt {
        let mut block = Vec::new();
        let index = self.declare(&mut block, name, uint(0));
        let condition = Some(self.binary(BinaryOp::Less, index.clone(), count));
        let current = Expr::new(ExprKind::Current, TypeId::U32, NOWHERE);
        let value = self.binary_with(BinaryOp::Add, current, 1).into();
        let step = ExprKind::Assign { place: index.clone().into(), value, gives_old: true };
        let step = Some(Expr::new(step, TypeId::U32, NOWHERE));
        let body = body(self, index);
        block.push(stmt(StmtKind::Loop { condition, test_first: true, body, step }));
        stmt(StmtKind::Block(block))
    }
}
