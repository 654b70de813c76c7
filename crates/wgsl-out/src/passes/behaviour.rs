//! Makes functions pass WGSL's analysis of behaviour, which looks at no condition.

use shaderlens_model::{Language, Span};
use shaderlens_tree::{
    Block, Case, Expr, ExprKind, Literal, Program, Stmt, StmtKind, TypeId, UnaryOp,
};
use shaderlens_wgsl::Behaviour;

/// Gives every loop a way out, every switch a default, and every path a `return`. It follows
/// `remove_fall_through`.
pub fn complete_paths(program: &mut Program) {
    // GLSL's `discard` ends the invocation, and a loop may count on that.
    let discard_returns = program.language == Language::Glsl;
    for function in &mut program.functions {
        let Some(body) = &mut function.body else { continue };
        let zero = Expr::new(ExprKind::Zero, function.result, Span::default());
        let result = Some(zero).filter(|zero| zero.ty != TypeId::VOID);
        let exit = Stmt::new(StmtKind::Return(result), Span::default());
        let paths = Paths { exit: &exit, discard_returns, is_in_loop: false };
        if paths.block(body).has(Behaviour::NEXT) && function.result != TypeId::VOID {
            body.push(exit);
        }
    }
}

#[derive(Clone, Copy)]
struct Paths<'a> {
    exit: &'a Stmt,
    discard_returns: bool,
    is_in_loop: bool,
}

impl Paths<'_> {
    /// Drops what cannot be reached, which Chrome would warn of.
    fn block(self, block: &mut Block) -> Behaviour {
        let (mut behaviour, mut index) = (Behaviour::NEXT, 0);
        while index < block.len() && behaviour.has(Behaviour::NEXT) {
            if block[index].kind == StmtKind::Discard && self.discard_returns && self.is_in_loop {
                block.insert(index + 1, self.exit.clone());
            }
            behaviour = behaviour.then(self.statement(&mut block[index]));
            index += 1;
        }
        // A loop's `continuing` may still name what is declared there.
        let unreached = block.split_off(index).into_iter();
        block.extend(
            unreached.filter(|it| matches!(it.kind, StmtKind::Declare(..) | StmtKind::Alias(..))),
        );
        behaviour
    }

    fn statement(self, stmt: &mut Stmt) -> Behaviour {
        match &mut stmt.kind {
            StmtKind::Block(inner) => self.block(inner),
            StmtKind::If { accept, reject, .. } => self.block(accept) | self.block(reject),
            StmtKind::Switch { cases, .. } => self.switch(cases),
            StmtKind::Loop { condition, test_first, body, .. } => {
                let inside = Self { is_in_loop: true, ..self }.block(body);
                let is_true = |it: &mut Expr| it.kind == ExprKind::Literal(Literal::Bool(true));
                condition.take_if(is_true);
                // What is written is its opposite, after `break if`.
                if let Some(never) = condition
                    .as_mut()
                    .filter(|it| !*test_first && it.kind == ExprKind::Literal(Literal::Bool(false)))
                {
                    never.kind = ExprKind::Unary(UnaryOp::Not, Expr::bool(true, never.span).into());
                }
                if condition.is_none() && !inside.has(Behaviour::BREAK | Behaviour::RETURN) {
                    (*condition, *test_first) = (Some(Expr::bool(true, stmt.span)), true);
                }
                match (condition, test_first) {
                    (None, _) => inside.after_loop(Behaviour::NEXT),
                    (_, true) => (inside | Behaviour::BREAK).after_loop(Behaviour::NEXT),
                    (_, false) => inside.after_loop(Behaviour::BREAK),
                }
            }
            StmtKind::Break => Behaviour::BREAK,
            StmtKind::Continue => Behaviour::CONTINUE,
            StmtKind::Return(_) => Behaviour::RETURN,
            _ => Behaviour::NEXT,
        }
    }

    fn switch(self, cases: &mut Vec<Case>) -> Behaviour {
        let leave = || Stmt::new(StmtKind::Break, Span::default());
        cases.last_mut().into_iter().for_each(|last| last.body.push(leave()));
        if cases.iter().all(|case| case.label.is_some()) {
            cases.push(Case::new(None, vec![leave()]));
        }
        let mut behaviour = Behaviour::default();
        for case in cases.iter_mut().filter(|case| !case.body.is_empty()) {
            // Each case has braces of its own.
            if let [Stmt { kind: StmtKind::Block(inner), .. }, rest @ ..] = &mut case.body[..]
                && rest.iter().all(|it| it.kind == StmtKind::Break)
                && !matches!(inner[..], [_, Stmt { kind: StmtKind::Loop { .. }, .. }])
            {
                case.body = std::mem::take(inner);
            }
            case.body.push(leave());
            behaviour = behaviour | self.block(&mut case.body);
        }
        behaviour.after_switch()
    }
}
