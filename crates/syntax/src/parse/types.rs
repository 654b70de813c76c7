//! Types, in the places where nothing else can stand.

use super::names::is_numeric_type;
use super::{Parse, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, Modifiers, TypeExpr};
use crate::token::sym;
use shaderlens_model::Span;
use shaderlens_model::limits::NESTING;

impl Parser<'_> {
    /// A type with the qualifiers before it, as in a cast or an alias.
    pub(super) fn modified_type(&mut self) -> Parse<TypeExpr> {
        let (start, mut modifiers) = (self.peek().span, Modifiers::default());
        self.modifiers(&mut modifiers)?;
        let ty = self.type_expr()?;
        if modifiers.is_empty() {
            return Ok(ty);
        }
        Ok(self
            .node(ExprKind::Modified { modifiers: Box::new(modifiers), ty: Box::new(ty) }, start))
    }

    pub(super) fn type_expr(&mut self) -> Parse<TypeExpr> {
        self.chain(|parser| {
            let start = parser.peek().span;
            let mut ty = parser.plain_type()?;
            while !parser.glsl {
                let wrap = match parser.peek().symbol {
                    sym::STAR => ExprKind::Pointer,
                    sym::AMPERSAND if !parser.slang => ExprKind::Reference,
                    sym::AMPERSAND if Self::is_name(parser.ahead(1)) => {
                        let op_span = parser.bump().span;
                        let (left, right) = (Box::new(ty), Box::new(parser.plain_type()?));
                        let op = BinaryOp::BitAnd;
                        parser.link()?;
                        ty = parser.node(ExprKind::Binary { op, op_span, left, right }, start);
                        continue;
                    }
                    _ => break,
                };
                parser.bump();
                parser.link()?;
                ty = parser.node(wrap(Box::new(ty)), start);
            }
            Ok(ty)
        })
    }

    /// A type that is not a pointer, so that an operator may follow it.
    pub(super) fn plain_type(&mut self) -> Parse<TypeExpr> {
        let ty = self.chain(Self::type_path)?;
        let mut sizes = self.dimensions()?;
        // Slang's `T[2][3]` is three of `T[2]`.
        if self.slang {
            sizes.reverse();
        }
        Ok(self.array_of(ty, sizes))
    }

    fn type_path(&mut self) -> Parse<TypeExpr> {
        let first = self.peek();
        let start = first.span;
        if self.slang {
            if matches!(first.symbol, sym::EXPAND | sym::EACH) && Self::is_name(self.ahead(1)) {
                return self.prefix_keyword(Self::type_expr);
            }
            if self.text(first) == "functype" {
                return self.function_type();
            }
            if self.at(sym::OPEN_PAREN) {
                let mut args = self.list(sym::CLOSE_PAREN, Self::modified_type)?;
                return Ok(match args.len() {
                    1 => args.remove(0),
                    _ => self.named_generic("Tuple", args, start),
                });
            }
        }
        if !self.glsl {
            self.eat(sym::TYPENAME);
            if self.at(sym::UNSIGNED) {
                return Ok(self.unsigned());
            }
            if self.text(first) == "decltype" && self.ahead(1).symbol == sym::OPEN_PAREN {
                return self.postfix();
            }
        }
        let kind = if self.eat(sym::SCOPE) {
            ExprKind::Global(self.name()?)
        } else if Self::is_name(self.peek()) {
            ExprKind::Name(self.name()?.name)
        } else {
            return Err(self.expected("a type"));
        };
        let mut ty = self.node(kind, start);
        loop {
            let kind = match self.peek().symbol {
                sym::LESS => {
                    ExprKind::Generic { args: self.generic_arguments()?, base: Box::new(ty) }
                }
                sym::SCOPE => {
                    self.bump();
                    self.eat(sym::TEMPLATE);
                    ExprKind::Scope { member: self.name()?, base: Box::new(ty) }
                }
                sym::DOT if self.slang => {
                    self.bump();
                    ExprKind::Member { member: self.name()?, base: Box::new(ty) }
                }
                _ => return Ok(ty),
            };
            self.link()?;
            ty = self.node(kind, start);
        }
    }

    /// `unsigned`, `unsigned int` or `unsigned int3`.
    pub(super) fn unsigned(&mut self) -> TypeExpr {
        let start = self.bump().span;
        let next = self.text(self.peek());
        let name = if is_numeric_type(next) && next.contains("int") && !next.contains("uint") {
            let name = next.replacen("int", "uint", 1);
            self.bump();
            name
        } else {
            "uint".into()
        };
        self.node(ExprKind::Name(name.into()), start)
    }

    /// `functype(A, B) -> R`, which is read as `IFunc<R, A, B>`.
    fn function_type(&mut self) -> Parse<TypeExpr> {
        let start = self.bump().span;
        if !self.at(sym::OPEN_PAREN) {
            return Err(self.expected("`(`"));
        }
        let mut args = self.list(sym::CLOSE_PAREN, Self::modified_type)?;
        self.expect(sym::ARROW)?;
        args.insert(0, self.nested(self.in_angles, &mut Self::type_expr)?);
        Ok(self.named_generic("IFunc", args, start))
    }

    fn named_generic(&self, name: &str, args: Vec<Expr>, start: Span) -> TypeExpr {
        let base = Box::new(Expr::new(ExprKind::Name(name.into()), start));
        self.node(ExprKind::Generic { base, args }, start)
    }

    pub(super) fn generic_arguments(&mut self) -> Parse<Vec<Expr>> {
        self.list(sym::GREATER, Self::type_or_value)
    }

    pub(super) fn type_or_value(&mut self) -> Parse<Expr> {
        let is_pointer = self.ahead(1).symbol == sym::STAR
            && matches!(self.ahead(2).symbol, sym::GREATER | sym::COMMA | sym::CLOSE_PAREN);
        let is_array = !self.slang
            && self.ahead(1).symbol == sym::OPEN_BRACKET
            && (is_numeric_type(self.text(self.peek()))
                || self.names.get(self.peek().symbol).meaning == super::names::Meaning::Type);
        if is_pointer
            || is_array
            || self.is_modifier(self.position)
            || self.at(sym::TYPENAME)
            || self.text(self.peek()) == "functype"
        {
            return self.modified_type();
        }
        self.conditional()
    }

    /// Any number of `[size]` and `[]`.
    pub(super) fn dimensions(&mut self) -> Parse<Vec<Option<Expr>>> {
        let mut sizes = Vec::new();
        while self.at(sym::OPEN_BRACKET) && self.ahead(1).symbol != sym::OPEN_BRACKET {
            let open = self.bump();
            if sizes.len() == NESTING {
                return Err(self.fail(format!("arrays nest more than {NESTING} deep"), open.span));
            }
            sizes.push(match self.at(sym::CLOSE_BRACKET) {
                true => None,
                false => Some(self.nested(false, &mut Self::conditional)?),
            });
            self.close(sym::CLOSE_BRACKET, open)?;
        }
        Ok(sizes)
    }

    /// `sizes` has the outermost first.
    pub(super) fn array_of(&self, element: TypeExpr, sizes: Vec<Option<Expr>>) -> TypeExpr {
        sizes.into_iter().rfold(element, |element, size| {
            let start = element.span;
            self.node(
                ExprKind::Array { element: Box::new(element), size: size.map(Box::new) },
                start,
            )
        })
    }
}
