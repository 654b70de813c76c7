//! Scopes, and what a name stands for.

use super::{Checker, Operand, predeclared};
use crate::builtins;
use crate::order::declared_twice;
use crate::report::{one_of, shortened};
use crate::syntax::ast::{self, Keyword, Name};
use crate::types::Ty;
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Span, suggest};
use shaderlens_tree::FunctionId;

#[derive(Clone)]
pub(super) enum Declared {
    /// Its declaration has an error.
    Error,
    /// The keyword is `None` for a parameter.
    Value(Operand, Option<Keyword>),
    Type(Ty),
    Function(FunctionId),
}

/// The locals in scope.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    locals: Vec<Local<'a>>,
    innermost: FxHashMap<&'a str, usize>,
    /// The first local of the innermost block.
    start: usize,
}

struct Local<'a> {
    name: Name<'a>,
    declared: Declared,
    hides: Option<usize>,
}

/// What other shading languages call WGSL's types and functions.
const FOREIGN: [(&str, &str); 18] = [
    ("float", "f32"),
    ("float2", "vec2f"),
    ("float3", "vec3f"),
    ("float4", "vec4f"),
    ("int", "i32"),
    ("uint", "u32"),
    ("half", "f16"),
    ("mat2", "mat2x2f"),
    ("mat3", "mat3x3f"),
    ("mat4", "mat4x4f"),
    ("lerp", "mix"),
    ("frac", "fract"),
    ("rsqrt", "inverseSqrt"),
    ("ddx", "dpdx"),
    ("ddy", "dpdy"),
    ("dFdx", "dpdx"),
    ("dFdy", "dpdy"),
    ("barrier", "workgroupBarrier"),
];

impl<'a> Checker<'_, 'a> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let scopes = &mut self.body.scopes;
        let outer = std::mem::replace(&mut scopes.start, scopes.locals.len());
        let result = check(self);
        let scopes = &mut self.body.scopes;
        for local in scopes.locals.drain(scopes.start..).rev() {
            match local.hides {
                Some(hidden) => scopes.innermost.insert(local.name.text, hidden),
                None => scopes.innermost.remove(local.name.text),
            };
        }
        scopes.start = outer;
        result
    }

    pub(super) fn declare(&mut self, name: Name<'a>, declared: Declared) {
        self.observe(super::Event::Local(name, &declared));
        let scopes = &mut self.body.scopes;
        let hides = scopes.innermost.insert(name.text, scopes.locals.len());
        if let Some(first) = hides.filter(|&hidden| hidden >= scopes.start) {
            self.report.add(declared_twice(name, scopes.locals[first].name.span));
        }
        scopes.locals.push(Local { name, declared, hides });
    }

    /// What the shader has declared by this name, and where.
    pub(super) fn lookup(&self, name: &str) -> Option<(&Declared, Span)> {
        if let Some(&index) = self.body.scopes.innermost.get(name) {
            let local = &self.body.scopes.locals[index];
            return Some((&local.declared, local.name.span));
        }
        let index = *self.order.by_name.get(name)?;
        Some((&self.declared[index], self.declarations[index].name()?.span))
    }

    /// Reports a name that is not the `wanted` kind of thing, or is nothing at all.
    pub(super) fn misused(&mut self, name: Name, wanted: &str) {
        let Name { text, span } = name;
        if text.starts_with("texel_buffer") && self.lookup(text).is_none() {
            return self.untranslatable("the WGSL feature `texel_buffers`", span);
        }
        let (kind, place) = match self.lookup(text) {
            Some((Declared::Error, _)) => return,
            Some((Declared::Value(_, keyword), place)) => (describe(*keyword), Some(place)),
            Some((Declared::Type(_), place)) => ("a type", Some(place)),
            Some((Declared::Function(_), place)) => ("a function", Some(place)),
            None if builtins::exists(text) => ("a built-in function", None),
            None if predeclared::is_type(text) => ("a type", None),
            None => return self.unknown(name, wanted),
        };
        let article = if wanted.starts_with('a') { "an" } else { "a" };
        let mut error =
            Diagnostic::error(format!("`{text}` is {kind}, not {article} {wanted}"), span);
        if let Some(place) = place {
            error = error.with_note("it is declared here", place);
        }
        self.report.add(error);
    }

    fn unknown(&mut self, Name { text, span }: Name, wanted: &str) {
        if self.body.unread.contains(text) {
            return;
        }
        let advice = match FOREIGN.iter().find(|(foreign, _)| *foreign == text) {
            Some((_, own)) if wanted != "value" => format!("; in WGSL it is `{own}`"),
            _ if !self.report.has_room() => String::new(),
            _ => {
                let own = self.body.scopes.innermost.keys().chain(self.order.by_name.keys());
                let types = (wanted != "value").then(predeclared::type_names).unwrap_or_default();
                let functions = builtins::names().filter(|_| wanted == "function");
                let others = types.iter().map(String::as_str).chain(functions.map(|it| it as &str));
                suggest(text, own.copied().chain(others))
            }
        };
        let wanted = if wanted == "value" { "name" } else { wanted };
        self.error(format!("unknown {wanted} `{}`{advice}", shortened(text)), span);
    }

    /// One of a set of words that the shader's own names do not hide.
    pub(super) fn word<T: Copy>(
        &mut self,
        expr: &ast::Expr,
        what: &str,
        options: &[(&str, T)],
    ) -> Option<T> {
        let word = expr.word().unwrap_or_default();
        if let Some(&(_, value)) = options.iter().find(|(name, _)| *name == word) {
            return Some(value);
        }
        let names = options.iter().map(|&(name, _)| name);
        let advice = match options.len() {
            ..8 => format!(": {}", one_of(names)),
            _ => suggest(word, names),
        };
        let article = if what.starts_with(['a', 'i']) { "an" } else { "a" };
        self.error(format!("expected {article} {what}{advice}"), expr.span);
        None
    }

    /// One of a set of predeclared words.
    pub(super) fn enumerant<T: Copy>(
        &mut self,
        expr: &ast::Expr,
        what: &str,
        options: &[(&str, T)],
    ) -> Option<T> {
        match expr.word().filter(|word| self.lookup(word).is_some()) {
            Some(text) => self.misused(Name { text, span: expr.span }, what),
            None => return self.word(expr, what, options),
        }
        None
    }
}

pub(super) fn describe(keyword: Option<Keyword>) -> &'static str {
    match keyword {
        Some(Keyword::Var) => "a variable",
        Some(Keyword::Let) => "a `let`",
        Some(Keyword::Const) => "a `const`",
        Some(Keyword::Override) => "an `override`",
        None => "a parameter",
    }
}
