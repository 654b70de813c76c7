//! Loads and stores, where memory is declared with another type than its values have.

use super::forms::{Form, Stored, length};
use super::transposes::transposed;
use crate::passes::operators::cast;

use shaderlens_model::{Language, Span};
use shaderlens_raise::{Builder, Helpers};
use shaderlens_tree::{
    AtomicOp, BinaryOp, Block, Expr, ExprKind, Length, Literal, Mode, Op, Stmt, StmtKind, Type,
    TypeId,
};
use std::rc::Rc;

#[derive(Clone)]
pub struct Site {
    pub place: Expr,
    /// Of the value that is there.
    ty: TypeId,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Plain,
    Numbers,
    Stored(Rc<Stored>),
    /// The members of the place from this one on, which have this type.
    Spread(u32, TypeId),
    /// A row of the matrix that is stored like this.
    Row(Rc<Stored>, Expr),
}

impl Site {
    pub fn new(place: Expr, stored: &Rc<Stored>) -> Self {
        let kind = match stored.form {
            Form::Same => Kind::Plain,
            Form::Numbers => Kind::Numbers,
            _ => Kind::Stored(stored.clone()),
        };
        Self { place, ty: stored.of, kind }
    }

    pub fn plain(place: Expr) -> Self {
        Self { ty: place.ty, place, kind: Kind::Plain }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.kind, Kind::Plain)
    }
}

pub struct Access<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    /// By the type of their parameter and of their result, and whether they load.
    pub helpers: &'a mut Helpers<(TypeId, TypeId, bool)>,
}

impl Access<'_, '_> {
    pub fn member(&mut self, site: Site, index: u32) -> Site {
        let Kind::Stored(stored) = &site.kind else {
            return Site::plain(self.builder.part(site.place, index));
        };
        let Form::Members(members) = &stored.form else {
            let whole = self.load(site);
            return Site::plain(self.builder.part(whole, index));
        };
        let (index, member) = &members[index as usize];
        match member.form {
            Form::Spread => Site { ty: member.of, kind: Kind::Spread(*index, member.ty), ..site },
            Form::Absent => Site::new(site.place, member),
            _ => Site::new(site.place.member(*index, member.ty), member),
        }
    }

    pub fn element(&mut self, site: Site, index: Expr) -> Site {
        let ty = self.builder.program.types.element(site.ty).unwrap_or(TypeId::ERROR);
        let fixed = match index.kind {
            ExprKind::Literal(Literal::Int(at @ 0..4)) => Some(at as u32),
            _ => None,
        };
        match (&site.kind, fixed) {
            (Kind::Plain, _) => Site::plain(self.part(site.place, index, fixed)),
            (Kind::Numbers, _) => {
                Site { place: self.part(site.place, index, fixed), ty, kind: Kind::Numbers }
            }
            (Kind::Stored(stored), _) if let Form::Elements(element) = &stored.form => {
                Site::new(site.place.index(index, element.ty), element)
            }
            (Kind::Stored(stored), _) if let Form::Transposed(matrix) = &stored.form => {
                Site { ty, kind: Kind::Row(matrix.clone(), index), ..site }
            }
            (Kind::Row(matrix, row), _) => {
                let column = self.element(Site::new(site.place, matrix), index);
                self.element(column, row.clone())
            }
            (&Kind::Spread(first, number), Some(at))
                if Some(at) < self.builder.program.types.components(site.ty) =>
            {
                Site { place: site.place.member(first + at, number), ty, kind: Kind::Numbers }
            }
            _ => {
                let whole = self.load(site);
                Site::plain(self.builder.index(whole, index))
            }
        }
    }

    /// With a letter for a component that is known.
    fn part(&mut self, base: Expr, index: Expr, fixed: Option<u32>) -> Expr {
        match (self.builder.program.types[base.ty], fixed) {
            (Type::Vector(_, count), Some(at))
                if at < count.into() && index.span == Span::default() =>
            {
                self.builder.part(base, at)
            }
            _ => self.builder.index(base, index),
        }
    }

    /// Evaluates its indices at the end of `block`, so that it can be used twice.
    pub fn pin(&mut self, block: &mut Block, site: &mut Site) {
        self.builder.pin(block, &mut site.place);
        if let Kind::Row(_, row) = &mut site.kind {
            *row = self.builder.save(block, "row", row.take());
        }
    }

    pub fn load(&mut self, mut site: Site) -> Expr {
        let (ty, span) = (site.ty, site.place.span);
        let stored = match site.kind.clone() {
            Kind::Plain => return site.place,
            Kind::Numbers => {
                let types = &mut self.builder.program.types;
                let (count, number) =
                    (types.components(ty).unwrap_or(1), types.scalar_of(site.place.ty));
                if let Some(number) =
                    number.filter(|_| types.components(site.place.ty) > Some(count))
                {
                    let first = types.scalar_or_vector(number, count as u8);
                    site.place = site.place.swizzle((0..count as u8).collect(), first);
                }
                return site.place.convert(ty);
            }
            Kind::Row(matrix, row) => {
                let whole = self.load(Site::new(site.place, &matrix));
                return self.transposed(whole).index(row, ty);
            }
            Kind::Spread(..) => return self.gather(site),
            Kind::Stored(stored) => stored,
        };
        match &stored.form {
            Form::Absent => Expr::new(ExprKind::Zero, ty, span),
            Form::Atomic => Expr::op(Op::Atomic(AtomicOp::Load), vec![site.place], ty, span),
            Form::Transposed(matrix) => {
                let whole = self.load(Site::new(site.place, matrix));
                self.transposed(whole)
            }
            _ if stored.moves_in_place() => self.gather(site),
            _ => self.converted(site.place, &stored, true),
        }
    }

    pub fn store(&mut self, site: Site, value: Expr, span: Span) -> Expr {
        let stored = match &site.kind {
            Kind::Plain => return Expr::assign(site.place, value, span),
            Kind::Numbers => {
                let types = &mut self.builder.program.types;
                let value = match types.scalar_of(site.place.ty) {
                    Some(number) => cast(types, value, number),
                    None => value,
                };
                return Expr::assign(site.place, value, span);
            }
            Kind::Row(..) | Kind::Spread(..) => return self.scatter(site, value, span),
            Kind::Stored(stored) => stored.clone(),
        };
        match &stored.form {
            Form::Absent => value,
            Form::Atomic => {
                Expr::op(Op::Atomic(AtomicOp::Store), vec![site.place, value], TypeId::VOID, span)
            }
            Form::Transposed(matrix) => {
                let value = self.transposed(value);
                self.store(Site::new(site.place, matrix), value, span)
            }
            _ if stored.moves_in_place() => self.scatter(site, value, span),
            _ => Expr::assign(site.place, self.converted(value, &stored, false), span),
        }
    }

    fn transposed(&mut self, matrix: Expr) -> Expr {
        transposed(&mut self.builder.program.types, matrix)
    }

    /// Calls a helper that turns what is stored into its value, or the other way.
    fn converted(&mut self, operand: Expr, stored: &Rc<Stored>, loads: bool) -> Expr {
        let (from, to) = if loads { (stored.ty, stored.of) } else { (stored.of, stored.ty) };
        let builder = &mut *self.builder;
        let helper = self.helpers.get((from, to, loads), |helpers| {
            let what = match builder.program.types[stored.of] {
                Type::Vector(_, count) => format!("vec{count}"),
                Type::Matrix { outer, inner, .. } => format!("mat{outer}x{inner}"),
                Type::Array(..) => "array".into(),
                _ => builder.program.types.name(stored.of, Language::Wgsl),
            };
            let (verb, name) = if loads { ("load", "stored") } else { ("store", "value") };
            let parameters = [(name, from, Mode::In)];
            builder.helper(&format!("{verb}_{what}"), &parameters, to, &mut |builder, mut given| {
                let (mut access, mut body) = (Access { builder, helpers }, Vec::new());
                let result = if loads {
                    access.gather(Site::new(given.remove(0), stored))
                } else {
                    access.encode(&mut body, given.remove(0), stored)
                };
                body.push(Stmt::new(StmtKind::Return(Some(result)), Span::default()));
                body
            })
        });
        let span = operand.span;
        builder.call(helper, vec![operand], span)
    }

    fn encode(&mut self, body: &mut Block, value: Expr, stored: &Rc<Stored>) -> Expr {
        let result = self.builder.declare(body, "stored", stored.ty, None);
        body.push(Stmt::expr(self.scatter(
            Site::new(result.clone(), stored),
            value,
            Span::default(),
        )));
        result
    }

    /// How many parts there are, unless it is an array.
    fn count(&self, ty: TypeId) -> Result<u32, u32> {
        let types = &self.builder.program.types;
        match (types[ty], length(types[ty])) {
            (Type::Struct(id), _) => Ok(types[id].members.len() as u32),
            (Type::Array(..), Length::Fixed(count)) => Err(count),
            (_, Length::Fixed(count)) => Ok(count),
            _ => Err(0),
        }
    }

    fn numbered(&mut self, site: &Site, index: u32) -> Site {
        match self.builder.program.types[site.ty] {
            Type::Struct(_) => self.member(site.clone(), index),
            _ => self.element(site.clone(), Expr::int(index as i32, Span::default())),
        }
    }

    /// Loads it part by part.
    fn gather(&mut self, mut site: Site) -> Expr {
        let (mut block, span) = (Vec::new(), site.place.span);
        if site.place.has_effects() {
            self.pin(&mut block, &mut site);
        }
        let whole = match self.count(site.ty) {
            Ok(count) => {
                let parts = (0..count).map(|index| {
                    let part = self.numbered(&site, index);
                    self.load(part)
                });
                Expr::new(ExprKind::Construct(parts.collect()), site.ty, span)
            }
            Err(count) => {
                let whole = self.builder.declare(&mut block, "elements", site.ty, None);
                self.repeat(&mut block, count, &mut |this, index| {
                    let element = this.element(site.clone(), index.clone());
                    Expr::assign(this.builder.index(whole.clone(), index), this.load(element), span)
                });
                whole
            }
        };
        self.builder.after(block, whole)
    }

    /// Stores it part by part.
    fn scatter(&mut self, mut site: Site, value: Expr, span: Span) -> Expr {
        let mut block = Vec::new();
        self.pin(&mut block, &mut site);
        let value = self.builder.save(&mut block, "value", value);
        match self.count(site.ty) {
            Ok(count) => {
                for index in 0..count {
                    let (part, value) =
                        (self.numbered(&site, index), self.builder.part(value.clone(), index));
                    block.push(Stmt::expr(self.store(part, value, span)));
                }
            }
            Err(count) => self.repeat(&mut block, count, &mut |this, index| {
                let element = this.element(site.clone(), index.clone());
                let value = this.builder.index(value.clone(), index);
                this.store(element, value, span)
            }),
        }
        self.builder.after(block, Expr::new(ExprKind::Zero, TypeId::VOID, span))
    }

    fn repeat(
        &mut self,
        block: &mut Block,
        count: u32,
        body: &mut dyn FnMut(&mut Self, Expr) -> Expr,
    ) {
        let (mut whole, nowhere) = (Vec::new(), Span::default());
        let index =
            self.builder.declare(&mut whole, "i", TypeId::U32, Some(Expr::uint(0, nowhere)));
        let condition =
            Some(self.builder.binary(BinaryOp::Less, index.clone(), Expr::uint(count, nowhere)));
        let current = Expr::new(ExprKind::Current, TypeId::U32, nowhere);
        let next = self.builder.binary(BinaryOp::Add, current, Expr::uint(1, nowhere));
        let step = Some(Expr::assign(index.clone(), next, nowhere));
        let body = vec![Stmt::expr(body(self, index))];
        whole.push(Stmt::new(StmtKind::Loop { condition, test_first: true, body, step }, nowhere));
        block.push(Stmt::new(StmtKind::Block(whole), nowhere));
    }
}
