//! Carries source lines and the names of values through naga's writer.
//!
//! naga's own `OpLine` skips returns and loops, and takes time quadratic in the source. So a mark is
//! a `debugPrintf` of its number, and a declaration has its line after its name. Both are taken out
//! again before anything else looks at the module.

use crate::Input;
use crate::grammar::{Op, read_string, string_words};
use crate::module::{Id, Module};
use naga::{Block, Expression, Handle, Span, Statement};
use rustc_hash::FxHashMap;
use shaderlens_ir::to_naga_span;
use shaderlens_model::output::LineOrigin;

/// No source language lets this into a name or a format string.
const TAG: char = '\u{1}';

pub struct Marks {
    line_starts: Vec<usize>,
    marks: Vec<Mark>,
    type_origins: FxHashMap<String, LineOrigin>,
}

struct Mark {
    origin: LineOrigin,
    /// Of the last value before the next mark.
    name: Option<String>,
}

impl Marks {
    pub fn place(module: &mut naga::Module, input: Input<'_>) -> Self {
        let line_starts = input.source.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut marks = Self { line_starts, marks: Vec::new(), type_origins: Default::default() };
        for (handle, ty) in module.types.iter() {
            if let Some((name, line)) =
                ty.name.clone().zip(marks.line(module.types.get_span(handle)))
            {
                marks.type_origins.insert(name, LineOrigin::Source(line));
            }
        }
        for (_, global, &span) in module.global_variables.iter_mut_span() {
            marks.tag(&mut global.name, span);
        }
        for (_, constant, &span) in module.constants.iter_mut_span() {
            marks.tag(&mut constant.name, span);
        }
        for (_, function, &span) in module.functions.iter_mut_span() {
            marks.function(function, span);
        }
        for entry in &mut module.entry_points {
            let reflected = input.reflection.entry_point_named(&entry.name);
            entry.function.name = Some(entry.name.clone());
            let span = reflected.map_or(Span::UNDEFINED, |entry| to_naga_span(entry.span));
            marks.function(&mut entry.function, span);
        }
        marks
    }

    fn line(&self, span: Span) -> Option<u32> {
        let start = span.to_range()?.start;
        Some(self.line_starts.partition_point(|&line| line <= start) as u32 + 1)
    }

    fn origin(&self, span: Span, otherwise: LineOrigin) -> LineOrigin {
        self.line(span).map_or(otherwise, LineOrigin::Source)
    }

    fn tag(&self, name: &mut Option<String>, span: Span) {
        if let Some(line) = self.line(span) {
            *name = Some(format!("{}{TAG}{line}", name.as_deref().unwrap_or("")));
        }
    }

    fn function(&mut self, function: &mut naga::Function, span: Span) {
        self.tag(&mut function.name, span);
        for (_, local, &span) in function.local_variables.iter_mut_span() {
            self.tag(&mut local.name, span);
        }
        let (body, origin) = (std::mem::take(&mut function.body), LineOrigin::Generated);
        let mut marked = Block::new();
        self.block(body, function, self.origin(span, origin), &mut marked);
        function.body = marked;
    }

    /// Also dissolves plain blocks, each of which would cost two branches.
    fn block(&mut self, from: Block, function: &naga::Function, outer: LineOrigin, to: &mut Block) {
        let name = |value: Handle<Expression>| function.named_expressions.get(&value).cloned();
        for (mut statement, span) in from.span_into_iter() {
            let origin = self.origin(span, outer);
            let mut nested = |block: &mut Block| {
                self.block(std::mem::take(block), function, origin, block);
                if !block.is_empty() {
                    self.mark(origin, None, block);
                }
            };
            let mut result = None;
            match statement {
                Statement::Block(inner) => {
                    self.block(inner, function, origin, to);
                    continue;
                }
                Statement::Emit(range) => {
                    let mut open = None;
                    for value in range {
                        let origin = self.origin(function.expressions.get_span(value), origin);
                        let name = name(value);
                        if open != Some(origin) || name.is_some() {
                            open = name.is_none().then_some(origin);
                            self.mark(origin, name, to);
                        }
                        to.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
                    }
                    continue;
                }
                Statement::If { accept: ref mut first, reject: ref mut second, .. }
                | Statement::Loop { body: ref mut first, continuing: ref mut second, .. } => {
                    nested(first);
                    nested(second);
                }
                Statement::Switch { ref mut cases, .. } => {
                    cases.iter_mut().for_each(|case| nested(&mut case.body));
                }
                Statement::Call { result: value, .. } | Statement::Atomic { result: value, .. } => {
                    result = value;
                }
                Statement::SubgroupBallot { result: value, .. }
                | Statement::SubgroupGather { result: value, .. }
                | Statement::SubgroupCollectiveOperation { result: value, .. }
                | Statement::WorkGroupUniformLoad { result: value, .. } => result = Some(value),
                _ => {}
            }
            self.mark(origin, result.and_then(name), to);
            to.push(statement, span);
        }
    }

    fn mark(&mut self, origin: LineOrigin, name: Option<String>, block: &mut Block) {
        let format = format!("{TAG}{}", self.marks.len());
        block.push(Statement::DebugPrintf { format, arguments: Vec::new() }, Span::UNDEFINED);
        self.marks.push(Mark { origin, name });
    }

    /// Takes the marks out, leaving each instruction's origin and each value's name.
    pub fn collect(self, module: &mut Module) {
        let mut marks: FxHashMap<Id, &Mark> = FxHashMap::default();
        let mut declared: FxHashMap<Id, LineOrigin> = FxHashMap::default();
        module.debug.retain_mut(|debug| match debug.op {
            Op::String => {
                let text = read_string(&debug.words);
                let number = text.strip_prefix(TAG).and_then(|number| number.parse::<usize>().ok());
                let mark = number.and_then(|number| self.marks.get(number));
                marks.extend(mark.map(|mark| (debug.id, mark)));
                mark.is_none()
            }
            Op::Name => {
                let (id, text) = (debug.word(0), read_string(&debug.words[1..]));
                let (name, line) = text.split_once(TAG).unwrap_or((&text, ""));
                let origin = line.parse().ok().map(LineOrigin::Source);
                declared.extend(origin.or(self.type_origins.get(name).copied()).map(|it| (id, it)));
                debug.words = [vec![id], string_words(name)].concat();
                !name.is_empty()
            }
            _ => true,
        });

        for mut global in module.globals.take() {
            if global.op != Op::Constant {
                global.origin = declared.get(&global.id).copied().unwrap_or_default();
            }
            module.globals.push(global);
        }
        let mut names = Vec::new();
        for function in &mut module.functions {
            let own = declared.get(&function[0].id).copied().unwrap_or(LineOrigin::Generated);
            let (mut current, mut name, mut last_value) = (own, None, 0);
            function.retain_mut(|instruction| {
                let is_print = instruction.op == Op::ExtInst;
                let mark = marks.get(&instruction.word(2)).filter(|_| is_print);
                if mark.is_some() || instruction.op == Op::FunctionEnd {
                    names.extend(name.filter(|_| last_value != 0).map(|name| (last_value, name)));
                }
                if let Some(mark) = mark {
                    (current, name, last_value) = (mark.origin, mark.name.as_deref(), 0);
                } else if instruction.ty != 0 {
                    last_value = instruction.id;
                }
                instruction.origin = match instruction.op {
                    Op::Label | Op::FunctionEnd if own != LineOrigin::Generated => LineOrigin::None,
                    _ => declared.get(&instruction.id).copied().unwrap_or(current),
                };
                mark.is_none()
            });
        }
        for (id, name) in names {
            module.name(id, name);
        }
    }
}
