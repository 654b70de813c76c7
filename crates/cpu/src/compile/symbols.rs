//! Marks statements, and records which variables each can see.

use super::functions::Call;
use super::pointers::Root;
use super::{Builder, Request, Result, Value};
use crate::code::{Home, Op, Operands, Site, Symbol};
use crate::lanes::Reg;
use naga::{AddressSpace, Expression, Function, Handle, LocalVariable, Statement, TypeInner};
use shaderlens_ir::variables::{self, SourceVariable};
use shaderlens_ir::{Lowered, from_naga_span};
use shaderlens_model::Span;

/// A function's variables that have yet to come into scope, the last to be declared first.
#[derive(Default)]
pub struct Names {
    waiting: Vec<Name>,
}

struct Name {
    text: String,
    source_type: usize,
    declared: Span,
    what: Named,
}

#[derive(Clone, Copy)]
enum Named {
    Local(Handle<LocalVariable>),
    Expression(Handle<Expression>),
}

/// Specialising renumbers handles but keeps names, so each source variable travels in the name of
/// its home: a line of `start end type name` for each.
pub fn tagged(request: &Request) -> Option<Lowered> {
    if !request.instrument.variables {
        return None;
    }
    let mut lowered = request.lowered.clone();
    let Lowered { module, variables, .. } = &mut lowered;
    let tag = |name: &mut Option<String>, variable: &SourceVariable| {
        let SourceVariable { name: text, ty, scope, .. } = variable;
        *name.get_or_insert_default() += &format!("\n{} {} {ty} {text}", scope.start, scope.end);
    };
    let tag_all = |function: &mut Function, variables: &[SourceVariable]| {
        for variable in variables {
            match variable.home {
                variables::Home::Argument(index) => {
                    if let Some(argument) = function.arguments.get_mut(index as usize) {
                        tag(&mut argument.name, variable);
                    }
                }
                variables::Home::Local(local) if local.index() < function.local_variables.len() => {
                    tag(&mut function.local_variables[local].name, variable);
                }
                variables::Home::Expression(expression)
                    if expression.index() < function.expressions.len() =>
                {
                    let mut name = function.named_expressions.get(&expression).cloned();
                    tag(&mut name, variable);
                    function.named_expressions.insert(expression, name.unwrap_or_default());
                }
                _ => {}
            }
        }
    };
    for (handle, list) in variables
        .functions
        .iter()
        .filter(|(handle, _)| handle.index() < request.lowered.module.functions.len())
    {
        tag_all(&mut module.functions[*handle], list);
    }
    for (entry, list) in module.entry_points.iter_mut().zip(&variables.entry_points) {
        tag_all(&mut entry.function, list);
    }
    for variable in &variables.globals {
        if let variables::Home::Global(global) = variable.home
            && global.index() < module.global_variables.len()
        {
            tag(&mut module.global_variables[global].name, variable);
        }
    }
    Some(lowered)
}

impl<'a> Builder<'a> {
    /// The source's variables that a name stands for: their names, types and declarations.
    fn untag(&self, name: Option<&str>) -> Vec<(String, usize, Span)> {
        let Some(name) = name.filter(|_| self.instrument.variables) else { return Vec::new() };
        let parse = |line: &str| {
            let mut fields = line.splitn(4, ' ');
            let mut number = || fields.next()?.parse::<u32>().ok();
            let (start, _end, ty) = (number()?, number()?, number()?);
            Some((fields.next()?.into(), ty as usize, Span::new(start, start)))
        };
        name.lines().skip(1).filter_map(parse).collect()
    }

    pub(super) fn names_in(&self, function: &Function) -> Names {
        let mut waiting = Vec::new();
        let mut add = |name: Option<&str>, what| {
            let names = self.untag(name).into_iter();
            waiting.extend(names.map(|(text, source_type, declared)| Name {
                text,
                source_type,
                declared,
                what,
            }));
        };
        for (handle, local) in function.local_variables.iter() {
            add(local.name.as_deref(), Named::Local(handle));
        }
        for (&handle, name) in &function.named_expressions {
            let is_own_name = matches!(function.expressions[handle], Expression::FunctionArgument(index)
                if function.arguments[index as usize].name.as_ref() == Some(name));
            if !is_own_name {
                add(Some(name), Named::Expression(handle));
            }
        }
        waiting.sort_by_key(|name| std::cmp::Reverse(name.declared.start));
        Names { waiting }
    }

    pub(super) fn name_globals(&mut self) {
        for (handle, global) in self.module.global_variables.iter() {
            if matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup) {
                for (name, source_type, _) in self.untag(global.name.as_deref()) {
                    let value = Value::Pointer(self.globals[handle.index()]);
                    self.declare(
                        name,
                        source_type,
                        self.module.types[global.ty].inner.clone(),
                        value,
                    );
                }
            }
        }
        self.symbols.globals = self.visible.take();
    }

    pub(super) fn name_arguments(&mut self, call: &Call<'a>) {
        for (argument, value) in call.function.arguments.iter().zip(&call.arguments) {
            let ty = match self.module.types[argument.ty].inner {
                TypeInner::Pointer { base, .. } => base,
                _ => argument.ty,
            };
            for (name, source_type, _) in self.untag(argument.name.as_deref()) {
                self.declare(name, source_type, self.module.types[ty].inner.clone(), value.clone());
            }
        }
    }

    fn declare(&mut self, name: String, source_type: usize, ty: TypeInner, value: Value) {
        if self.layouts.extent(&ty).scalars == 0 {
            return;
        }
        let home = match value {
            Value::Data(_) => Home::Value,
            Value::Pointer(pointer) => match pointer.root {
                Root::Variable { .. } => Home::Registers,
                Root::Slot { slot, .. } => Home::Memory { slot, offset: pointer.offset },
            },
        };
        let source_type = self.source_types.get(source_type).cloned();
        let previous = self.visible.replace(self.symbols.variables.len() as u32);
        let depth = self.label_depth();
        self.symbols.variables.push(Symbol {
            name,
            source_type,
            ty,
            home,
            previous,
            depth,
            keep: 0,
        });
        self.named_values.push(value);
    }

    /// Ends the scope of every variable that was declared after `outer`.
    pub(super) fn end_scope(&mut self, outer: Option<u32>) {
        while let Some(symbol) = self.visible.filter(|_| self.visible != outer) {
            let mut more = Operands::default();
            let args = match &self.named_values[symbol as usize] {
                Value::Data(data) => {
                    more.inputs = data.iter().flat_map(|num| [num.low, num.high]).collect();
                    [Reg::ZERO; 3]
                }
                Value::Pointer(pointer) => match pointer.root {
                    Root::Variable { first, .. } => {
                        [first.plus(pointer.offset), pointer.dynamic, Reg::ZERO]
                    }
                    Root::Slot { element, .. } => [pointer.dynamic, Reg::ZERO, element],
                },
            };
            self.emit_with(Op::Keep(symbol), Reg::ZERO, &args, more);
            self.visible = self.symbols.variables[symbol as usize].previous;
        }
    }

    /// Code without a span of its own counts as part of what it was made for.
    pub(super) fn move_to(&mut self, span: naga::Span) -> bool {
        let Some(span) = from_naga_span(span) else { return false };
        self.site = self.symbols.sites.len() as u32;
        self.symbols.sites.push(Site {
            span: Some(span),
            frame: self.frame,
            visible: self.visible,
        });
        true
    }

    pub(super) fn begin_statement(
        &mut self,
        call: &mut Call<'a>,
        statement: &Statement,
        span: naga::Span,
    ) -> Result<()> {
        if let Some(span) = from_naga_span(span) {
            self.declare_up_to(call, span.start)?;
        }

        let only_holds_others = matches!(statement, Statement::Block(_) | Statement::Loop { .. });
        if self.move_to(span) && self.instrument.statements && !only_holds_others {
            self.emit(Op::Statement, Reg::ZERO, &[]);
        }
        Ok(())
    }

    /// The counter of a `for` belongs also to the lanes that have left the loop.
    pub(super) fn declare_counter(
        &mut self,
        call: &mut Call<'a>,
        body: &naga::Block,
    ) -> Result<()> {
        let first = body.span_iter().find_map(|(_, &span)| from_naga_span(span));
        first.map_or(Ok(()), |first| self.declare_up_to(call, first.start))
    }

    /// Forgets the variables that were declared inside a statement and never came into scope.
    pub(super) fn end_statement(
        &mut self,
        call: &mut Call<'a>,
        statement: &Statement,
        span: naga::Span,
    ) {
        use Statement::{Block, If, Loop, Switch};
        if let (Block(_) | If { .. } | Loop { .. } | Switch { .. }, Some(span)) =
            (statement, from_naga_span(span))
        {
            let waiting = &mut call.names.waiting;
            let end = waiting.partition_point(|name| name.declared.start > span.start);
            let start = waiting.partition_point(|name| name.declared.start >= span.end).min(end);
            let inside = waiting.drain(start..end);
            // The statements that `a && b` becomes lie inside the value that they help to make.
            let unfinished: Vec<Name> =
                inside.filter(|name| name.declared.end > span.end).collect();
            waiting.splice(start..start, unfinished);
        }
    }

    /// Brings into scope what is declared before `position` and has its value.
    fn declare_up_to(&mut self, call: &mut Call<'a>, position: u32) -> Result<()> {
        let mut index = call.names.waiting.len();
        while index > 0 && call.names.waiting[index - 1].declared.start < position {
            index -= 1;
            self.spend(1)?;
            let Name { declared, what, .. } = call.names.waiting[index];
            let (ty, value) = match what {
                Named::Local(_)
                    if self.on_one_line(declared.start, position) && declared.end >= position =>
                {
                    continue;
                }
                Named::Local(local) => {
                    let ty =
                        self.module.types[call.function.local_variables[local].ty].inner.clone();
                    (ty, call.locals[local.index()].map(Value::Pointer))
                }
                Named::Expression(handle) => {
                    let ready = call.function.expressions[handle].needs_pre_emit()
                        || call.values[handle.index()].is_some();
                    let value = if ready { Some(self.value(call, handle)?) } else { None };
                    (self.pointee(call, handle).into_owned(), value)
                }
            };
            if let Some(value) = value {
                let name = call.names.waiting.remove(index);
                self.declare(name.text, name.source_type, ty, value);
            }
        }
        Ok(())
    }

    fn on_one_line(&self, start: u32, end: u32) -> bool {
        self.request
            .lowered
            .sources
            .text(Span::new(start, end))
            .is_some_and(|text| !text.contains('\n'))
    }

    /// The name of the variable that an expression is, or is a part of.
    pub(super) fn source_text(&self, call: &Call<'a>, mut handle: Handle<Expression>) -> String {
        let function = call.function;
        let name = loop {
            if let Some(name) = function.named_expressions.get(&handle) {
                break Some(name);
            }
            match function.expressions[handle] {
                Expression::Access { base, .. }
                | Expression::AccessIndex { base, .. }
                | Expression::Load { pointer: base } => {
                    handle = base;
                }
                Expression::GlobalVariable(global) => {
                    break self.module.global_variables[global].name.as_ref();
                }
                Expression::LocalVariable(local) => {
                    break function.local_variables[local].name.as_ref();
                }
                Expression::Constant(constant) => {
                    break self.module.constants[constant].name.as_ref();
                }
                Expression::FunctionArgument(index) => {
                    break function.arguments[index as usize].name.as_ref();
                }
                _ => break None,
            }
        };
        name.cloned().unwrap_or_default()
    }
}
