//! Links lines of output to lines of source.
//!
//! naga's text writers ignore spans. So each function gets one more variable, to which the source
//! line is assigned before its statements, and those lines are taken out of the text again. This is
//! always done, so asking for the map cannot change the text.

use super::{Line, Listing, Role, scan};
use naga::{Block, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span};
use naga::{Statement, Type, TypeInner};
use rustc_hash::FxHashMap;
use shaderlens_ir::passes::{Value, is_result, visit};
use shaderlens_ir::{Lowered, SourceLines};

use shaderlens_model::output::LineOrigin;

/// What each mark says besides the line, in its low bits.
const ROLES: [Role; 4] = [Role::Other, Role::Value, Role::Temporary, Role::Call];

pub struct Marks {
    name: String,
    functions: Vec<MarkedFunction>,
    /// The origin of each struct, constant and global, by name.
    declarations: FxHashMap<String, LineOrigin>,
}

struct MarkedFunction {
    origin: LineOrigin,
    variables: Vec<LineOrigin>,
    /// Results that the source names. naga would call them `_e12`, so each has a variable of that
    /// name, after the real ones, just to learn how the writer spells it.
    named_results: Vec<usize>,
}

impl Marks {
    /// Must be the last change to the module.
    pub fn insert(module: &mut Module, lowered: &Lowered) -> Self {
        let (lines, reflection) = (SourceLines(lowered.sources.clone()), &lowered.reflection);
        let mut declarations = FxHashMap::default();
        let mut declare = |name: &Option<String>, span| {
            declarations
                .extend(name.as_ref().map(|name| (stem(name).to_owned(), lines.origin(span))));
        };
        module.types.iter().for_each(|(it, ty)| declare(&ty.name, module.types.get_span(it)));
        module.constants.iter_mut_span().for_each(|(_, it, span)| declare(&it.name, *span));
        module.overrides.iter_mut_span().for_each(|(_, it, span)| declare(&it.name, *span));
        module.global_variables.iter_mut_span().for_each(|(_, it, span)| declare(&it.name, *span));

        let entry_span = |(index, entry): (usize, &naga::EntryPoint)| {
            let reflected = shaderlens_ir::entry_point_span(reflection, index, &entry.name);
            reflected.map_or(Span::new(0, 1), |it| Span::new(it.start, it.end.max(1)))
        };
        let spans = module.functions.iter().map(|(it, _)| module.functions.get_span(it));
        let spans: Vec<_> =
            spans.chain(module.entry_points.iter().enumerate().map(entry_span)).collect();
        let uint = module
            .types
            .insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);

        // No part of any name in the source.
        let after =
            lowered.sources.files().iter().flat_map(|file| file.text.split("shaderlens").skip(1));
        let taken = after.map(|rest| rest.bytes().take_while(|&byte| byte == b'x').count() + 1);
        let name = format!("shaderlens{}Mark", "x".repeat(taken.max().unwrap_or(0)));
        let mut functions = Vec::new();
        for (function, span) in visit::functions_mut(module).zip(spans) {
            let marker = Marker { function, lines: &lines };
            functions.push(marker.mark(functions.len(), span, &name, uint));
        }
        Self { name, functions, declarations }
    }

    /// Takes the marks out of the writer's text.
    pub fn read(&self, text: &str) -> Listing {
        let mut listing = Listing { lines: Vec::with_capacity(text.len() / 64) };
        let mut renamed = FxHashMap::default();
        let (mut origin, mut role) = (LineOrigin::Generated, Role::Other);
        let mut open = Vec::new();
        for text in text.lines() {
            let (depth, text) = Line::split(text);
            if let Some((is_declaration, number)) = self.mark_in(text.trim_ascii_start()) {
                if !is_declaration {
                    role = ROLES[number % ROLES.len()];
                    let number = (number / ROLES.len()) as u32;
                    origin = if number == 0 { origin } else { LineOrigin::Source(number) };
                } else if let Some(function) = self.functions.get(number) {
                    renamed = function.begin(&mut listing.lines);
                    (origin, role, open) = (function.origin, Role::Other, vec![function.origin]);
                }
                continue;
            }
            let mut line = Line { depth, ..Line::generated(text) };
            if line.text.is_empty() && !open.is_empty() {
                continue;
            }
            if !renamed.is_empty() && line.text.contains("_e") {
                line.text = scan::replace_words(&line.text, &mut |word| renamed.get(word).cloned());
            }
            if line.text.starts_with('}') {
                (origin, role) = (open.pop().unwrap_or(origin), Role::Other);
            } else if line.depth == 0 && open.is_empty() {
                let name = scan::declared_name(&line.text).filter(|_| !line.text.ends_with(") {"));
                let declared = name.and_then(|name| self.declarations.get(stem(name)));
                origin = declared.copied().unwrap_or(LineOrigin::Generated);
                renamed.clear();
            }
            if line.text.ends_with('{') {
                role = Role::Other;
                open.push(origin);
            }
            listing.lines.push(Line { origin, role, ..line });
        }
        listing
    }

    /// Whether the line declares the variable, and the number assigned.
    fn mark_in(&self, text: &str) -> Option<(bool, usize)> {
        let assigned = text.strip_suffix("u;")?;
        let digits = assigned.bytes().rev().take_while(u8::is_ascii_digit).count();
        let (head, number) = assigned.split_at(assigned.len() - digits);
        let (target, number) = (head.strip_suffix(" = ")?, number.parse().ok()?);
        let is_store = target.starts_with(&self.name);
        (is_store || target.contains(&self.name)).then_some((!is_store, number))
    }
}

/// A name without the suffix that naga adds to make it unique.
fn stem(name: &str) -> &str {
    let numbered =
        name.rsplit_once('_').filter(|(_, suffix)| suffix.bytes().all(|it| it.is_ascii_digit()));
    numbered.map_or(name, |(stem, _)| stem)
}

impl MarkedFunction {
    /// Labels the lines from the signature to the last variable, and returns the results' names.
    fn begin(&self, lines: &mut Vec<Line>) -> FxHashMap<String, String> {
        let names = lines.split_off(lines.len().saturating_sub(self.named_results.len()));
        let renamed = self.named_results.iter().zip(&names).filter_map(|(result, line)| {
            Some((format!("_e{result}"), scan::declared_name(&line.text)?.to_owned()))
        });
        let mut earlier = lines.iter_mut().rev();
        for (&origin, line) in self.variables.iter().rev().zip(&mut earlier) {
            line.role = Role::Variable;
            line.origin = if origin == LineOrigin::Generated { self.origin } else { origin };
        }
        earlier.take_while(|line| !line.ends_item()).for_each(|line| line.origin = self.origin);
        renamed.collect()
    }
}

struct Marker<'a> {
    function: &'a mut Function,
    lines: &'a SourceLines,
}

impl Marker<'_> {
    fn mark(mut self, number: usize, span: Span, name: &str, uint: Handle<Type>) -> MarkedFunction {
        let Function { local_variables, named_expressions, expressions, .. } = &mut *self.function;
        let variables = local_variables
            .iter()
            .map(|(it, _)| self.lines.origin(local_variables.get_span(it)))
            .collect();
        let results = named_expressions.iter().filter(|(it, _)| is_result(&expressions[**it]));
        let (named_results, names): (_, Vec<_>) =
            results.map(|(it, name)| (it.index(), name.as_str())).unzip();
        let init = Some(
            expressions.append(Expression::Literal(Literal::U32(number as u32)), Span::UNDEFINED),
        );
        let mut declare = |name: &str| {
            local_variables
                .append(LocalVariable { name: Some(name.into()), ty: uint, init }, Span::UNDEFINED)
        };
        names.into_iter().for_each(|name| _ = declare(name));
        let pointer = expressions.append(Expression::LocalVariable(declare(name)), Span::UNDEFINED);
        let mut body = std::mem::take(&mut self.function.body);
        self.block(&mut body, pointer);
        self.function.body = body;
        MarkedFunction { origin: self.lines.origin(span), variables, named_results }
    }

    /// Marks go only before statements, so that an empty block stays empty.
    fn block(&mut self, block: &mut Block, pointer: Value) {
        let mut last_mark = None;
        let old = std::mem::replace(block, Block::with_capacity(2 * block.len()));
        for (mut statement, span) in old.span_into_iter() {
            let mut is_compound = false;
            for inner in visit::blocks_mut(&mut statement) {
                is_compound = true;
                self.block(inner, pointer);
            }
            let (span, role) = self.describe(&statement, span);
            let role = ROLES.iter().position(|&it| it == role).unwrap_or(0);
            let mark = self.lines.number(span).unwrap_or(0) * ROLES.len() as u32 + role as u32;
            if last_mark.replace(mark) != Some(mark) {
                let value = self
                    .function
                    .expressions
                    .append(Expression::Literal(Literal::U32(mark)), Span::UNDEFINED);
                block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
            }
            last_mark = last_mark.filter(|_| !is_compound);
            block.push(statement, span);
        }
    }

    fn describe(&self, statement: &Statement, span: Span) -> (Span, Role) {
        let expressions = &self.function.expressions;
        match *statement {
            Statement::Emit(ref range) => {
                // Where a value is read under a condition matters to derivatives, and naga leaves it
                // to the temporary to convert what a texture gives.
                let stays = |it: Value| {
                    matches!(
                        expressions[it],
                        Expression::ImageSample { .. }
                            | Expression::ImageLoad { .. }
                            | Expression::ImageQuery { .. }
                            | Expression::Derivative { .. }
                    )
                };
                let last = range.first_and_last().map(|(_, last)| expressions.get_span(last));
                let role = if range.clone().any(stays) { Role::Value } else { Role::Temporary };
                (last.filter(Span::is_defined).unwrap_or(span), role)
            }
            Statement::Call { result: Some(_), .. } => (span, Role::Call),
            Statement::If { condition: it, .. } | Statement::Store { value: it, .. }
                if !span.is_defined() =>
            {
                (expressions.get_span(it), Role::Other)
            }
            _ => (span, Role::Other),
        }
    }
}
