//! Statements, in C's syntax and in WGSL's.

use crate::Syntax;
use crate::locals::share_locals;
use shaderlens_model::{Language, Span};
use shaderlens_tree::{Case, Expr, ExprKind, FunctionId, Stmt, StmtKind, UnaryOp};

const NOWHERE: Span = Span { start: 0, end: 0 };

/// Writes a function that has been entered, with its comments. Each attribute gets a line.
pub fn function<'a>(
    syntax: &mut dyn Syntax<'a>,
    id: FunctionId,
    attributes: &[String],
    signature: &str,
) {
    let printer = syntax.printer();
    let (function, page) = (&printer.program[id], &mut printer.page);
    page.gap();
    page.is_helper = function.span.end <= function.span.start;
    page.lead_in(function.span);
    attributes.iter().for_each(|attribute| page.line(attribute, function.span));
    page.open(signature, function.span);
    page.enter_body(function.body_span);
    block(syntax, function.body.as_deref().unwrap_or_default());
    let page = &mut syntax.printer().page;
    page.comments_before(function.body_span.end);
    page.close("", NOWHERE);
    page.is_helper = false;
    page.gap();
}

/// The statements alone, without braces.
pub fn block<'a>(syntax: &mut dyn Syntax<'a>, block: &'a [Stmt]) {
    block.iter().for_each(|stmt| statement(syntax, stmt));
}

pub fn statement<'a>(syntax: &mut dyn Syntax<'a>, stmt: &'a Stmt) {
    let printer = syntax.printer();
    let outer = printer.span;
    if stmt.span.end > stmt.span.start {
        printer.span = stmt.span;
    }
    printer.page.before_statement(stmt.span);
    if syntax.own_statement(stmt) {
        syntax.printer().page.after_statement(stmt.span);
    } else if let Some(text) = simple(syntax, stmt) {
        let page = &mut syntax.printer().page;
        page.comments_before(stmt.span.end.saturating_sub(1));
        page.line(&format!("{text};"), stmt.span);
        page.after_statement(stmt.span);
    } else {
        compound(syntax, stmt);
    }
    syntax.printer().span = outer;
}

/// A statement that ends in a semicolon, without it.
fn simple<'a>(syntax: &mut dyn Syntax<'a>, stmt: &'a Stmt) -> Option<String> {
    Some(match &stmt.kind {
        StmtKind::Expr(expr) => syntax.effect(expr),
        StmtKind::Declare(local, value) => syntax.declaration(*local, value.as_ref()),
        StmtKind::Break => "break".into(),
        StmtKind::Continue => "continue".into(),
        StmtKind::Discard => "discard".into(),
        StmtKind::Return(None) => "return".into(),
        StmtKind::Return(Some(value)) => format!("return {}", syntax.expr(value)),
        _ => return None,
    })
}

fn compound<'a>(syntax: &mut dyn Syntax<'a>, stmt: &'a Stmt) {
    match &stmt.kind {
        StmtKind::Block(inner) => match &inner[..] {
            [first, repeat] if is_for(syntax, repeat) && starts_for(first) => {
                // A loop's attributes may be on the block that holds it.
                for_loop(
                    syntax,
                    Some(first),
                    repeat,
                    if repeat.hints.is_empty() { stmt } else { repeat },
                )
            }
            _ => {
                syntax.printer().page.open("", stmt.span);
                block(syntax, inner);
                close(syntax, stmt);
            }
        },
        StmtKind::If { .. } => branches(syntax, stmt),
        StmtKind::Loop { .. } if is_for(syntax, stmt) => for_loop(syntax, None, stmt, stmt),
        StmtKind::Loop { .. } if is_wgsl(syntax) => wgsl_loop(syntax, stmt),
        StmtKind::Loop { condition, test_first: false, body, step: None } => {
            open(syntax, stmt, "do");
            block(syntax, body);
            let test = condition.as_ref().map_or("true".into(), |it| syntax.expr(it).to_string());
            let span = condition.as_ref().map_or(NOWHERE, |it| it.span);
            let page = &mut syntax.printer().page;
            page.comments_before(span.start);
            page.close(&format!(" while ({test});"), span);
        }
        StmtKind::Switch { selector, cases } => {
            let head = headed(syntax, "switch", selector);
            open(syntax, stmt, &head);
            if is_wgsl(syntax) {
                wgsl_cases(syntax, selector, cases)
            } else {
                c_cases(syntax, selector, cases)
            }
            close(syntax, stmt);
        }
        _ => drop(syntax.printer().lacks("this statement", stmt.span)),
    }
}

fn is_wgsl(syntax: &mut dyn Syntax) -> bool {
    syntax.printer().language == Language::Wgsl
}

fn headed<'a>(syntax: &mut dyn Syntax<'a>, keyword: &str, expr: &'a Expr) -> String {
    let code = syntax.expr(expr);
    if is_wgsl(syntax) { format!("{keyword} {code}") } else { format!("{keyword} ({code})") }
}

fn open<'a>(syntax: &mut dyn Syntax<'a>, stmt: &'a Stmt, head: &str) {
    let hints = syntax.hints(stmt);
    let page = &mut syntax.printer().page;
    if !hints.is_empty() {
        page.line(&hints, stmt.span);
    }
    page.open(head, stmt.span);
}

fn close(syntax: &mut dyn Syntax, stmt: &Stmt) {
    let page = &mut syntax.printer().page;
    page.comments_before(stmt.span.end.saturating_sub(1));
    page.close("", NOWHERE);
}

fn branches<'a>(syntax: &mut dyn Syntax<'a>, whole: &'a Stmt) {
    let mut stmt = whole;
    while let StmtKind::If { condition, accept, reject } = &stmt.kind {
        if std::ptr::eq(stmt, whole) {
            let head = headed(syntax, "if", condition);
            open(syntax, stmt, &head);
        } else {
            let head = headed(syntax, "else if", condition);
            let page = &mut syntax.printer().page;
            page.comments_before(condition.span.start);
            page.reopen(&head, if condition.span == NOWHERE { stmt.span } else { condition.span });
        }
        block(syntax, accept);
        match &reject[..] {
            [next @ Stmt { kind: StmtKind::If { .. }, hints, .. }] if hints.is_empty() => {
                stmt = next
            }
            [] => break,
            _ => {
                syntax.printer().page.reopen("else", NOWHERE);
                block(syntax, reject);
                break;
            }
        }
    }
    close(syntax, whole);
}

/// The expressions of a loop's step, unless it holds other statements.
fn steps(step: Option<&Expr>) -> Option<Vec<&Expr>> {
    let Some(Expr { kind: ExprKind::Sequence(block, last), .. }) = step else {
        return Some(step.into_iter().collect());
    };
    let expression = |stmt| match stmt {
        &Stmt { kind: StmtKind::Expr(ref expr), .. } => steps(Some(expr)),
        _ => None,
    };
    let last = steps(Some(&**last).filter(|it| it.has_effects()));
    Some(block.iter().map(expression).chain([last]).collect::<Option<Vec<_>>>()?.concat())
}

/// Whether a statement is a loop that `for` or `while` can say.
fn is_for(syntax: &mut dyn Syntax, stmt: &Stmt) -> bool {
    let StmtKind::Loop { condition, test_first, step, .. } = &stmt.kind else { return false };
    let Some(steps) = steps(step.as_ref()).filter(|_| *test_first || condition.is_none()) else {
        return false;
    };
    // The step of a `for` cannot see the locals of its body, as `continuing` can.
    let is_continuing = step.as_ref().is_some_and(|it| matches!(it.kind, ExprKind::Sequence(..)));
    !is_wgsl(syntax) || condition.is_some() && steps.len() <= 1 && !is_continuing
}

fn starts_for(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Declare(_, value) => value.is_some(),
        StmtKind::Expr(expr) => matches!(expr.kind, ExprKind::Assign { .. }),
        _ => false,
    }
}

fn for_loop<'a>(
    syntax: &mut dyn Syntax<'a>,
    first: Option<&'a Stmt>,
    stmt: &'a Stmt,
    hinted: &'a Stmt,
) {
    let StmtKind::Loop { condition, body, step, .. } = &stmt.kind else { return };
    let head = match (first, condition, step) {
        (None, Some(condition), None) => headed(syntax, "while", condition),
        _ => {
            let first = first.and_then(|it| simple(syntax, it)).unwrap_or_default();
            let test = condition.as_ref().map(|it| format!(" {}", syntax.expr(it)));
            let steps = steps(step.as_ref()).unwrap_or_default().into_iter();
            let steps: Vec<_> = steps.map(|it| format!(" {}", syntax.effect(it))).collect();
            format!("for ({first};{};{})", test.unwrap_or_default(), steps.join(","))
        }
    };
    open(syntax, hinted, &head);
    block(syntax, body);
    close(syntax, stmt);
}

fn wgsl_loop<'a>(syntax: &mut dyn Syntax<'a>, stmt: &'a Stmt) {
    let StmtKind::Loop { condition, test_first, body, step } = &stmt.kind else { return };
    let stops = condition.as_ref().map(|condition| match &condition.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => (syntax.expr(inner), condition.span),
        _ => (crate::unary(UnaryOp::Not, syntax.expr(condition)), condition.span),
    });
    let (before, after) = if *test_first { (stops, None) } else { (None, stops) };
    open(syntax, stmt, "loop");
    if let Some((stops, span)) = before {
        syntax.printer().page.line(&format!("if {stops} {{ break; }}"), span);
    }
    block(syntax, body);
    if step.is_some() || after.is_some() {
        syntax.printer().page.open("continuing", step.as_ref().map_or(NOWHERE, |it| it.span));
        let mut last = step.as_ref();
        while let Some(Expr { kind: ExprKind::Sequence(statements, value), .. }) = last {
            block(syntax, statements);
            last = Some(value);
        }
        if let Some(last) = last.filter(|it| it.has_effects()) {
            let text = syntax.effect(last);
            syntax.printer().page.line(&format!("{text};"), last.span);
        }
        let page = &mut syntax.printer().page;
        if let Some((stops, span)) = after {
            page.line(&format!("break if {stops};"), span);
        }
        page.close("", NOWHERE);
    }
    close(syntax, stmt);
}

fn label_span(case: &Case) -> Span {
    case.written.as_ref().map_or(NOWHERE, |it| it.span)
}

fn c_cases<'a>(syntax: &mut dyn Syntax<'a>, selector: &Expr, cases: &'a [Case]) {
    let is_one_scope = share_locals(cases);
    for (index, case) in cases.iter().enumerate() {
        let label = match case.label {
            Some(_) => format!("case {}:", syntax.label(case, selector.ty)),
            None => "default:".into(),
        };
        let declares = case.body.iter().any(|it| matches!(it.kind, StmtKind::Declare(..)));
        // glslang wants code after the last label, and a declaration may give none.
        let needs_break = index + 1 == cases.len() && does_nothing(&case.body);
        let page = &mut syntax.printer().page;
        page.before_statement(label_span(case));
        if declares && !is_one_scope {
            page.open(&label, label_span(case));
            block(syntax, &case.body);
            let page = &mut syntax.printer().page;
            if needs_break {
                page.line("break;", NOWHERE);
            }
            page.close("", NOWHERE);
            continue;
        }
        page.line(&label, label_span(case));
        page.indent_more();
        block(syntax, &case.body);
        let page = &mut syntax.printer().page;
        if needs_break {
            page.line("break;", NOWHERE);
        }
        page.indent_less();
    }
}

fn does_nothing(block: &[Stmt]) -> bool {
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::Block(inner) => does_nothing(inner),
        kind => matches!(kind, StmtKind::Declare(..)),
    })
}

/// No case falls into the next, unless it is empty.
fn wgsl_cases<'a>(syntax: &mut dyn Syntax<'a>, selector: &Expr, cases: &'a [Case]) {
    for group in cases.split_inclusive(|case| !case.body.is_empty()) {
        let labels = group.iter().map(|case| match case.label {
            Some(_) => crate::Code::atom(syntax.label(case, selector.ty)),
            None => crate::Code::atom("default"),
        });
        let labels: Vec<_> = labels.collect();
        let keyword = if matches!(group, [Case { label: None, .. }]) { "" } else { "case " };
        let (page, span) = (&mut syntax.printer().page, label_span(&group[0]));
        page.before_statement(span);
        page.open(&crate::Code::list(keyword, &labels, "").to_string(), span);
        match &group[group.len() - 1].body[..] {
            [body @ .., Stmt { kind: StmtKind::Break, .. }] | body => block(syntax, body),
        }
        syntax.printer().page.close("", NOWHERE);
    }
    if cases.iter().all(|case| case.label.is_some()) {
        syntax.printer().page.line("default {}", NOWHERE);
    }
}
