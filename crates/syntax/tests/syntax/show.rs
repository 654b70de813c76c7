//! Writes trees compactly, so that tests can state their shape.

use shaderlens_syntax::ast::*;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

pub fn declarations(list: &[Decl]) -> String {
    join(list, "; ", declaration)
}

fn declaration(decl: &Decl) -> String {
    let Modifiers { keywords, attributes, layout, .. } = &decl.modifiers;
    let prefix = join(attributes, "", |attribute| format!("@{} ", attribute.name.name))
        + &join(layout, "", |item| format!("#{} ", item.name.name))
        + &join(keywords, "", |keyword| format!("{} ", keyword.name));
    let body = match &decl.kind {
        DeclKind::Variable(variable) => {
            let init = variable.init.as_ref().map(|init| format!(" = {}", expression(init)));
            let ty = variable.ty.as_ref().map_or("_".into(), expression);
            format!("{}: {ty}{}", variable.name.name, init.unwrap_or_default())
        }
        DeclKind::Function(function) => format!(
            "fn {}{}({}){}",
            function.name.name,
            generics(&function.generics),
            join(&function.params, ", ", |param| expression(&param.ty)),
            function.body.as_ref().map(block).unwrap_or_default(),
        ),
        DeclKind::Aggregate(aggregate) => format!(
            "type {}{}{{{}}}",
            aggregate.name.name,
            generics(&aggregate.generics),
            declarations(aggregate.members.as_deref().unwrap_or_default()),
        ),
        DeclKind::Block(block) => {
            let instance = block.instance.as_ref().map_or("", |instance| &instance.name);
            format!("block {}{{{}}}{instance}", block.name.name, declarations(&block.members))
        }
        DeclKind::Alias(alias) => format!("alias {} = {}", alias.name.name, expression(&alias.ty)),
        DeclKind::Namespace { name, declarations: inner } => {
            format!("namespace {}{{{}}}", name.name, declarations(inner))
        }
        DeclKind::Enum(enumeration) => {
            join(&enumeration.cases, "|", |case| case.name.name.to_string())
        }
        DeclKind::Property(property) => {
            format!("property {}/{}", property.name.name, property.accessors.len())
        }
        DeclKind::Qualifiers(names) => {
            format!("[{}]", join(names, ", ", |name| name.name.to_string()))
        }
        _ => "other".into(),
    };
    prefix + &body
}

fn generics(generics: &Generics) -> String {
    let params = join(&generics.params, ", ", |param| param.name.name.to_string());
    if params.is_empty() { params } else { format!("<{params}; {}>", generics.constraints.len()) }
}

fn block(block: &Block) -> String {
    format!("{{{}}}", join(&block.statements, "; ", statement))
}

fn statement(stmt: &Stmt) -> String {
    match &stmt.kind {
        StmtKind::Error => "error".into(),
        StmtKind::Block(inner) => block(inner),
        StmtKind::Declare(list) => declarations(list),
        StmtKind::Expr(value) => expression(value),
        StmtKind::Return(Some(value)) => format!("return {}", expression(value)),
        StmtKind::If { branches, otherwise } => format!(
            "if {} else {}",
            join(branches, " | ", |branch| statement(&branch.body)),
            otherwise.as_deref().map_or("-".into(), statement),
        ),
        StmtKind::Switch { cases, .. } => {
            join(cases, " ", |case| format!("{}:{}", case.labels.len(), case.body.len()))
        }
        _ => "other".into(),
    }
}

pub fn expression(expr: &Expr) -> String {
    let (show, list) = (expression, |items: &[Expr]| join(items, ", ", expression));
    match &expr.kind {
        ExprKind::Error => "error".into(),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Int(int, _) => format!("{}{}", int.value, if int.unsigned { "u" } else { "" }),
        ExprKind::Float(value, _, _) => format!("{value:?}"),
        ExprKind::Member { base, member } => format!("{}.{}", show(base), member.name),
        ExprKind::Scope { base, member } => format!("{}::{}", show(base), member.name),
        ExprKind::Generic { base, args } => format!("{}‹{}›", show(base), list(args)),
        ExprKind::Index { base, indices } => format!("{}[{}]", show(base), list(indices)),
        ExprKind::Array { element, size } => {
            format!("[{}; {}]", show(element), size.as_deref().map_or("_".into(), show))
        }
        ExprKind::Call { callee, args } => format!("{}({})", show(callee), list(args)),
        ExprKind::Cast { ty, value } => format!("({} to {})", show(value), show(ty)),
        ExprKind::Unary { op, operand } => format!("({}{})", op.symbol(), show(operand)),
        ExprKind::Binary { op, left, right, .. } => {
            format!("({} {} {})", show(left), op.symbol(), show(right))
        }
        ExprKind::Assign { op, target, value, .. } => {
            format!("({} {}= {})", show(target), op.map_or("", BinaryOp::symbol), show(value))
        }
        ExprKind::Conditional { condition, accept, reject } => {
            format!("({} ? {} : {})", show(condition), show(accept), show(reject))
        }
        ExprKind::List(items) => format!("{{{}}}", list(items)),
        ExprKind::Is { value, ty } => format!("({} is {})", show(value), show(ty)),
        ExprKind::Lambda { params, body } => format!("({} => {})", params.len(), statement(body)),
        _ => "other".into(),
    }
}
