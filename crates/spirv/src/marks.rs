//! Carries source lines and the names of values through naga's writer.
//!
//! naga's own `OpLine` skips returns and loops, and takes time quadratic in the source. So a mark is
//! a `debugPrintf` of its number, and a declaration has its line after its name. Both are taken out
//! again before anything else looks at the module.

use crate::Input;
use crate::grammar::{Op, read_string, string_words};
use crate::module::Module;
use naga::{Block, Expression, Handle, Span, Statement};
use rustc_hash::FxHashMap;
use shaderlens_ir::{SourceLines, to_naga_span};
use shaderlens_model::output::LineOrigin;

/// No source language lets this into a name or a format string.
const TAG: char = '\u{1}';

pub struct Marks {
    lines: SourceLines,
    marks: Vec<Mark>,
    type_origins: FxHashMap<String, LineOrigin>,
    /// Without a map, a statement counts as its function's line, which saves most marks.
    line_map: bool,
}

/// A block that is being filled.
struct Marked {
    block: Block,
    /// The origin of the last mark, if more may go under it.
    open: Option<LineOrigin>,
}

struct Mark {
    origin: LineOrigin,
    /// Of the last value before the next mark.
    name: Option<String>,
}

impl Marks {
    pub fn place(module: &mut naga::Module, input: Input<'_>, line_map: bool) -> Self {
        let lines = SourceLines(input.sources.clone());
        let mut marks =
            Self { lines, marks: Vec::new(), type_origins: Default::default(), line_map };
        for (handle, ty) in module.types.iter() {
            if let Some((name, line)) =
                ty.name.clone().zip(marks.lines.number(module.types.get_span(handle)))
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
        for (index, entry) in module.entry_points.iter_mut().enumerate() {
            let reflected = shaderlens_ir::entry_point_span(input.reflection, index, &entry.name);
            entry.function.name = Some(entry.name.clone());
            let span = reflected.map_or(Span::UNDEFINED, to_naga_span);
            marks.function(&mut entry.function, span);
        }
        marks
    }

    fn origin(&self, span: Span, otherwise: LineOrigin) -> LineOrigin {
        match self.line_map {
            true => self.lines.number(span).map_or(otherwise, LineOrigin::Source),
            false => otherwise,
        }
    }

    fn tag(&self, name: &mut Option<String>, span: Span) {
        if let Some(line) = self.lines.number(span) {
            let name = name.get_or_insert_default();
            name.push(TAG);
            name.push_str(itoa::Buffer::new().format(line));
        }
    }

    fn function(&mut self, function: &mut naga::Function, span: Span) {
        self.tag(&mut function.name, span);
        for (_, local, &span) in function.local_variables.iter_mut_span() {
            self.tag(&mut local.name, span);
        }
        let origin = self.lines.origin(span);
        function.body = self.block(std::mem::take(&mut function.body), function, origin).block;
    }

    fn block(&mut self, from: Block, function: &naga::Function, outer: LineOrigin) -> Marked {
        let mut to = Marked { block: Block::with_capacity(2 * from.len() + 1), open: None };
        self.statements(from, function, outer, &mut to);
        to
    }

    /// Also dissolves plain blocks, each of which would cost two branches.
    fn statements(
        &mut self,
        from: Block,
        function: &naga::Function,
        outer: LineOrigin,
        to: &mut Marked,
    ) {
        let name = |value: Handle<Expression>| function.named_expressions.get(&value).cloned();
        for (mut statement, span) in from.span_into_iter() {
            let origin = self.origin(span, outer);
            let mut is_compound = false;
            let mut nested = |block: &mut Block| {
                is_compound = true;
                let mut inner = self.block(std::mem::take(block), function, origin);
                if !inner.block.is_empty() {
                    inner.open = None;
                    self.mark(origin, None, &mut inner);
                }
                *block = inner.block;
            };
            let mut result = None;
            match statement {
                Statement::Block(inner) => {
                    self.statements(inner, function, origin, to);
                    continue;
                }
                Statement::Emit(range) => {
                    for value in range {
                        let origin = self.origin(function.expressions.get_span(value), origin);
                        self.mark(origin, name(value), to);
                        to.emit(value, span);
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
            to.block.push(statement, span);
            to.open = to.open.filter(|_| !is_compound);
        }
    }

    fn mark(&mut self, origin: LineOrigin, name: Option<String>, to: &mut Marked) {
        if name.is_none() && to.open == Some(origin) {
            return;
        }
        to.open = name.is_none().then_some(origin);
        let format = spell(self.marks.len());
        to.block.push(Statement::DebugPrintf { format, arguments: Vec::new() }, Span::UNDEFINED);
        self.marks.push(Mark { origin, name });
    }

    /// Takes the marks out, leaving each instruction's origin and each value's name.
    pub fn collect(self, module: &mut Module) {
        // Both are by id.
        let mut marks: Vec<Option<&Mark>> = vec![None; module.bound as usize];
        let mut declared: Vec<Option<LineOrigin>> = vec![None; module.bound as usize];
        module.debug.retain_mut(|debug| match debug.op {
            Op::String => {
                let mark = number(&debug.words).and_then(|number| self.marks.get(number));
                marks[debug.id as usize] = mark;
                mark.is_none()
            }
            Op::Name => {
                let (id, text) = (debug.word(0), read_string(&debug.words[1..]));
                let (name, line) = text.split_once(TAG).unwrap_or((&text, ""));
                let origin = line.parse().ok().map(LineOrigin::Source);
                let origin = origin.or_else(|| self.type_origins.get(name).copied());
                declared[id as usize] = origin.or(declared[id as usize]);
                if !line.is_empty() {
                    debug.words.truncate(1);
                    debug.words.extend(string_words(name));
                }
                !name.is_empty()
            }
            _ => true,
        });

        for mut global in module.globals.take() {
            if global.op != Op::Constant {
                global.origin = declared[global.id as usize].unwrap_or_default();
            }
            module.globals.push(global);
        }
        let mut names = Vec::new();
        for function in &mut module.functions {
            let own = declared[function[0].id as usize].unwrap_or(LineOrigin::Generated);
            let (mut current, mut name, mut last_value) = (own, None, 0);
            function.retain_mut(|instruction| {
                let is_print = instruction.op == Op::ExtInst;
                let mark = if is_print { marks[instruction.word(2) as usize] } else { None };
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
                    _ => declared[instruction.id as usize].unwrap_or(current),
                };
                mark.is_none()
            });
        }
        for (id, name) in names {
            module.name(id, name);
        }
    }
}

impl Marked {
    fn emit(&mut self, value: Handle<Expression>, span: Span) {
        if let Some(Statement::Emit(range)) = self.block.last_mut()
            && let Some((first, last)) = range.first_and_last()
            && last.index() + 1 == value.index()
        {
            *range = naga::Range::new_from_bounds(first, value);
        } else {
            self.block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
        }
    }
}

/// The tag, then a character for each six bits, lowest first.
fn spell(number: usize) -> String {
    let digit = |place: u32| b'@' | (number >> (6 * place) & 63) as u8;
    String::from_utf8(vec![TAG as u8, digit(0), digit(1), digit(2), digit(3), digit(4)])
        .unwrap_or_default()
}

/// What [`spell`] was given, if it made this string.
fn number(words: &[u32]) -> Option<usize> {
    let &[low, high] = words else { return None };
    let [tag, digits @ .., _, _] = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    let number = digits.iter().rev().fold(0, |number, digit| number << 6 | usize::from(digit & 63));
    (char::from(tag) == TAG).then_some(number)
}
