//! Statements.

use super::declaration::Place;
use super::{Failed, Parse, Parser};
use crate::ast::{
    Attribute, Block, Branch, Case, CaseLabel, Catch, Condition, Decl, DeclKind, Expr, Modifiers,
    Stmt, StmtKind,
};
use crate::token::{Kind, sym};
use shaderlens_model::limits::BRANCHES;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parse<Block> {
        let open = self.expect(sym::OPEN_BRACE)?;
        let (scope, mut statements) = (self.names.enter(), Vec::new());
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            statements.push(self.statement());
        }
        self.names.leave(scope);
        // The statements of a block that is never closed are still worth checking.
        self.close(sym::CLOSE_BRACE, open).ok();
        Ok(Block { statements, span: self.since(open.span) })
    }

    pub(super) fn statement(&mut self) -> Stmt {
        let (position, start) = (self.position, self.peek().span);
        let mut attributes = Vec::new();
        let siblings = std::mem::take(&mut self.height);
        let kind = self.nested(false, &mut |parser| parser.statement_kind(&mut attributes));
        self.height = self.height.max(siblings);
        let kind = kind.unwrap_or_else(|Failed| {
            self.recover(position);
            StmtKind::Error
        });
        Stmt { kind, attributes, span: self.since(start) }
    }

    fn body(&mut self) -> Box<Stmt> {
        Box::new(self.statement())
    }

    fn statement_kind(&mut self, attributes: &mut Vec<Attribute>) -> Parse<StmtKind> {
        self.attributes(attributes)?;
        let token = self.peek();
        let kind = match token.symbol {
            sym::OPEN_BRACE => return Ok(StmtKind::Block(self.block()?)),
            sym::IF => return self.if_chain(),
            sym::SWITCH => return self.switch(),
            sym::FOR => return self.for_loop(),
            sym::DO => return self.do_loop(),
            sym::WHILE => {
                self.bump();
                return Ok(StmtKind::While {
                    condition: self.bracketed_condition()?,
                    body: self.body(),
                });
            }
            sym::CASE | sym::DEFAULT => {
                let message = format!("`{}` must be directly inside a `switch`", self.text(token));
                self.fail(message, token.span);
                return self.case_label().map(|_| StmtKind::Error);
            }
            sym::ELSE => return Err(self.fail("this `else` has no `if` before it", token.span)),
            sym::SEMICOLON => StmtKind::Empty,
            sym::BREAK | sym::CONTINUE | sym::DISCARD | sym::RETURN => match self.bump().symbol {
                sym::BREAK
                    if self.slang && Self::is_name(self.peek()) && !self.peek().starts_line =>
                {
                    StmtKind::Break(Some(self.name()?))
                }
                sym::BREAK => StmtKind::Break(None),
                sym::CONTINUE => StmtKind::Continue,
                sym::DISCARD => StmtKind::Discard,
                _ if self.at(sym::SEMICOLON) => StmtKind::Return(None),
                _ => StmtKind::Return(Some(self.expression()?)),
            },
            _ if self.glsl && self.eat_word("terminateInvocation") => StmtKind::Discard,
            _ if matches!(
                self.text(token),
                "$for" | "__target_switch" | "__stage_switch" | "__intrinsic_asm" | "spirv_asm"
            ) =>
            {
                return Err(
                    self.fail(format!("`{}` is not supported", self.text(token)), token.span)
                );
            }
            _ if self.slang && self.eat_word("defer") => return Ok(StmtKind::Defer(self.body())),
            _ if self.slang && self.eat_word("throw") => StmtKind::Throw(self.expression()?),
            _ if self.slang && token.kind == Kind::Word && self.ahead(1).symbol == sym::COLON => {
                let label = self.name()?;
                self.bump();
                return Ok(StmtKind::Labeled { label, body: self.body() });
            }
            _ if self.at_declaration() => {
                let modifiers =
                    Modifiers { attributes: std::mem::take(attributes), ..Modifiers::default() };
                let (position, mut declarations) = (self.position, Vec::new());
                if self.declaration(Place::Function, modifiers, &mut declarations).is_err() {
                    self.recover(position);
                }
                return Ok(StmtKind::Declare(declarations));
            }
            _ => StmtKind::Expr(self.expression()?),
        };
        self.semicolon()?;
        Ok(kind)
    }

    fn at_declaration(&self) -> bool {
        match self.peek().symbol {
            sym::STRUCT => true,
            sym::ENUM | sym::CLASS if !self.glsl => true,
            _ if self.at_prefix_keyword() && !self.is_modifier(self.position) => false,
            _ if !self.glsl && self.at_static_assert() => true,
            _ => self.is_modifier(self.position) || self.at_layout() || self.at_typed_name(),
        }
    }

    fn condition(&mut self) -> Parse<Condition> {
        if !self.at_declaration() {
            return self.expression().map(Condition::Expr);
        }
        let declaration: Decl = self.single_variable()?;
        match &declaration.kind {
            DeclKind::Variable(variable) if variable.init.is_some() => {
                Ok(Condition::Declare(Box::new(declaration)))
            }
            _ => Err(self.expected("`=`")),
        }
    }

    fn bracketed_condition(&mut self) -> Parse<Condition> {
        let open = self.expect(sym::OPEN_PAREN)?;
        let condition = self.condition()?;
        self.close(sym::CLOSE_PAREN, open).map(|()| condition)
    }

    fn bracketed_expression(&mut self) -> Parse<Expr> {
        let open = self.expect(sym::OPEN_PAREN)?;
        let value = self.expression()?;
        self.close(sym::CLOSE_PAREN, open).map(|()| value)
    }

    fn if_chain(&mut self) -> Parse<StmtKind> {
        let mut branches = Vec::new();
        while self.eat(sym::IF) {
            if branches.len() == BRANCHES {
                let message = format!("this `else if` chain has more than {BRANCHES} branches");
                self.report.stop(message, self.previous().span);
                return Err(Failed);
            }
            let scope = self.names.enter();
            branches
                .push(Branch { condition: self.bracketed_condition()?, body: self.statement() });
            self.names.leave(scope);
            if !self.eat(sym::ELSE) {
                return Ok(StmtKind::If { branches, otherwise: None });
            }
        }
        Ok(StmtKind::If { branches, otherwise: Some(self.body()) })
    }

    fn switch(&mut self) -> Parse<StmtKind> {
        self.bump();
        let selector = self.bracketed_expression()?;
        let open = self.expect(sym::OPEN_BRACE)?;
        let (scope, mut cases, mut leading) = (self.names.enter(), Vec::<Case>::new(), Vec::new());
        while !self.at(sym::CLOSE_BRACE) && !self.at_end() {
            if self.at(sym::CASE) || self.at(sym::DEFAULT) {
                let label = self.case_label()?;
                match cases.last_mut() {
                    Some(case) if case.body.is_empty() => case.labels.push(label),
                    _ => cases.push(Case { labels: vec![label], body: Vec::new() }),
                }
                continue;
            }
            let statement = self.statement();
            match cases.last_mut() {
                Some(case) => case.body.push(statement),
                None if matches!(statement.kind, StmtKind::Error | StmtKind::Empty) => {}
                // Control never comes here, but the cases may use what is declared.
                None if !self.glsl && only_declares(&statement) => leading.push(statement),
                None => {
                    self.fail("a `switch` must start with `case` or `default`", statement.span);
                }
            }
        }
        self.names.leave(scope);
        self.close(sym::CLOSE_BRACE, open)?;
        if let Some(first) = cases.first_mut() {
            first.body.splice(..0, leading);
        }
        Ok(StmtKind::Switch { selector, cases })
    }

    fn case_label(&mut self) -> Parse<CaseLabel> {
        let keyword = self.bump();
        let value = if keyword.symbol == sym::CASE { Some(self.conditional()?) } else { None };
        let span = self.since(keyword.span);
        self.expect(sym::COLON)?;
        Ok(CaseLabel { value, span })
    }

    fn for_loop(&mut self) -> Parse<StmtKind> {
        self.bump();
        let open = self.expect(sym::OPEN_PAREN)?;
        let (scope, start) = (self.names.enter(), self.peek().span);
        let init = if self.eat(sym::SEMICOLON) {
            None
        } else if self.at_declaration() {
            let mut declarations = Vec::new();
            self.declaration(Place::Function, Modifiers::default(), &mut declarations)?;
            Some(StmtKind::Declare(declarations))
        } else {
            let value = self.expression()?;
            self.expect(sym::SEMICOLON)?;
            Some(StmtKind::Expr(value))
        };
        let span = self.since(start);
        let init = init.map(|kind| Box::new(Stmt { kind, attributes: Vec::new(), span }));
        let condition = if self.at(sym::SEMICOLON) { None } else { Some(self.condition()?) };
        self.expect(sym::SEMICOLON)?;
        let step = if self.at(sym::CLOSE_PAREN) { None } else { Some(self.expression()?) };
        self.close(sym::CLOSE_PAREN, open)?;
        let body = self.body();
        self.names.leave(scope);
        Ok(StmtKind::For { init, condition, step, body })
    }

    fn do_loop(&mut self) -> Parse<StmtKind> {
        self.bump();
        let (body, mut catches) = (self.body(), Vec::new());
        while self.slang && self.eat_word("catch") {
            let error = if self.at(sym::OPEN_PAREN) { self.parameters()?.pop() } else { None };
            catches.push(Catch { error, body: self.statement() });
        }
        if !catches.is_empty() {
            return Ok(StmtKind::DoCatch { body, catches });
        }
        self.expect(sym::WHILE)?;
        let condition = self.bracketed_expression()?;
        self.semicolon()?;
        Ok(StmtKind::DoWhile { body, condition })
    }
}

fn only_declares(statement: &Stmt) -> bool {
    let has_value =
        |decl: &Decl| matches!(&decl.kind, DeclKind::Variable(variable) if variable.init.is_some());
    matches!(&statement.kind, StmtKind::Declare(list) if !list.iter().any(has_value))
}
