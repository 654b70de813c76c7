//! WGSL's untyped buffers, which naga lacks. Each becomes an array of words.
//!
//! For the parser, every buffer has one placeholder type and each view is a call to a function that
//! returns a pointer. Afterwards what is read and written through those pointers goes to the words.

use super::patched::Edit;
use super::tokens::Tokens;
use crate::passes::place::Place;
use naga::BinaryOperator::{And, Divide, Multiply, Subtract};
use naga::proc::Layouter;
use naga::{
    ArraySize, Expression, Function, GlobalVariable, Handle, MathFunction, Module, Scalar, Span,
    Statement, Type, TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, drop_functions, rewrite};
use shaderlens_model::Diagnostic;
use std::num::NonZeroU32;

/// The placeholder type, and the start of the name of everything else that is made up.
const NAME: &str = "untyped_buffer";
/// Stands for the size of a view that reaches to the end of its buffer.
const TO_THE_END: u32 = u32::MAX;

/// Empty unless the source has such a buffer.
pub fn disguise(tokens: &Tokens) -> Vec<Edit> {
    let is_type = |at: usize| tokens.text(at) == "buffer" && tokens.is_free_name(at);
    let has_buffer = tokens.indices().any(|at| is_type(at) && tokens.before(at) == ":");
    if !has_buffer
        || tokens
            .indices()
            .any(|at| is_type(at) && (tokens.is_declared_name(at) || tokens.before(at) == "="))
    {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let mut added = format!(
        "\nstruct {NAME} {{ word: u32 }} fn {NAME}_length(word: u32) -> u32 {{ return word; }}"
    );
    let (mut has_sized_parameter, mut asks_length) = (false, false);
    for at in tokens.indices().filter(|&at| tokens.is_free_name(at)) {
        let template_end = template_end(tokens, at);
        let template = || tokens.joined(at + 2..template_end - 1);
        let (name, close) = (tokens.span_of(at..template_end), tokens.partner(template_end));
        match tokens.text(at) {
            "buffer" => {
                edits.push(Edit::replace(name, NAME));
                if template_end > at + 1 && tokens.before(at) == ":" {
                    added += &format!(
                        "var<private> {NAME}_size_{}: array<u32, {}>;",
                        tokens.text(at - 2),
                        template()
                    );
                }
                has_sized_parameter |= template_end > at + 1 && tokens.before(at) != ":";
            }
            "bufferLength" => {
                let end = tokens.find(template_end + 1, &[","]);
                edits.push(Edit::replace(
                    tokens.span_of(at..template_end + 1),
                    format!("{NAME}_length(("),
                ));
                edits.push(Edit::insert(tokens.span(end).start, ").word"));
                asks_length = true;
            }
            "bufferView" | "bufferArrayView" if template_end > at + 1 => {
                let view = format!("{NAME}_view{at}");
                added += &format!(
                    "fn {view}(a: u32, b: u32, c: u32) -> ptr<storage, {}, read_write> {{ loop {{}} }}",
                    template()
                );
                let first_end = tokens.find(template_end + 1, &[","]);
                edits
                    .push(Edit::replace(tokens.span_of(at..template_end + 1), format!("{view}((")));
                edits.push(Edit::replace(tokens.span(first_end), ").word, u32("));
                if tokens.text(at) == "bufferView" {
                    edits.push(Edit::replace(tokens.span(close), format!("), {TO_THE_END}u)")));
                } else {
                    edits.push(Edit::replace(
                        tokens.span(tokens.find(first_end + 1, &[","])),
                        "), u32(",
                    ));
                    edits.push(Edit::replace(tokens.span(close), "))"));
                }
            }
            "arrayLength" => asks_length = true,
            _ => {}
        }
    }
    edits.push(Edit::insert(tokens.source.len() as u32, added));
    // A parameter can make a buffer shorter, which the placeholder would hide.
    if has_sized_parameter && asks_length { Vec::new() } else { edits }
}

/// The token after a name and its template list, if it has one.
fn template_end(tokens: &Tokens, name: usize) -> usize {
    if !tokens.text(name).starts_with("buffer") || tokens.text(name + 1) != "<" {
        return name + 1;
    }
    let (mut at, mut depth) = (name + 1, 0);
    loop {
        at = tokens.find(at, &["<", ">", ";"]);
        depth += if tokens.text(at) == "<" { 1 } else { -1 };
        at += 1;
        if depth == 0 {
            return at;
        }
    }
}

/// Pointer parameters must have been bound to their globals.
pub fn resolve(module: &mut Module) -> Result<(), Diagnostic> {
    let word = module
        .types
        .insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    let declared_size = |(_, global): (_, &GlobalVariable)| {
        let buffer = global.name.as_ref()?.strip_prefix(NAME)?.strip_prefix("_size_")?;
        Some((buffer.to_owned(), module.types[global.ty].inner.components()?))
    };
    let declared: FxHashMap<_, _> =
        module.global_variables.iter().filter_map(declared_size).collect();
    let mut sizes = FxHashMap::default();
    for (handle, global) in module.global_variables.iter_mut() {
        if module.types[global.ty].name.as_deref() == Some(NAME) {
            let bytes = global.name.as_ref().and_then(|name| declared.get(name)).copied();
            let size = bytes
                .and_then(|it| NonZeroU32::new(it.div_ceil(4)))
                .map_or(ArraySize::Dynamic, ArraySize::Constant);
            global.ty = module.types.insert(
                Type { name: None, inner: TypeInner::Array { base: word, size, stride: 4 } },
                Span::UNDEFINED,
            );
            sizes.insert(handle, bytes);
        }
    }
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).map_err(|error| Diagnostic::error(error.to_string(), None))?;
    let mut views = Views { sizes, layouter, views: FxHashMap::default(), error: None };
    rewrite(module, &mut views);
    drop_functions(module, &|function| {
        function.name.as_ref().is_some_and(|name| name.starts_with(NAME))
    });
    views.error.map_or(Ok(()), Err)
}

struct Views {
    /// Each buffer's size in bytes, where it is declared.
    sizes: FxHashMap<Handle<GlobalVariable>, Option<u32>>,
    layouter: Layouter,
    /// What each pointer into a view stands for, and the size of that view.
    views: FxHashMap<Value, (Place, Value)>,
    error: Option<Diagnostic>,
}

impl Views {
    fn pointer(&mut self, builder: &mut Builder, place: Place, size: Value) -> Value {
        let placeholder = builder.uint(0);
        self.views.insert(placeholder, (place, size));
        placeholder
    }

    /// The buffer that a made-up function's first argument was read from, and its size in bytes.
    fn buffer(&self, builder: &mut Builder, word: Value) -> Option<(Value, Value)> {
        let Expression::GlobalVariable(global) = builder.function.expressions[word] else {
            return None;
        };
        let size = match *self.sizes.get(&global)? {
            Some(bytes) => builder.uint(bytes),
            None => {
                let (words, four) = (builder.add(Expression::ArrayLength(word)), builder.uint(4));
                builder.binary(Multiply, words, four)
            }
        };
        Some((word, size))
    }

    fn call(
        &mut self,
        builder: &mut Builder,
        function: Handle<Function>,
        arguments: &[Value],
    ) -> Option<Value> {
        let (buffer, buffer_size) = self.buffer(builder, *arguments.first()?)?;
        let &[_, offset, size] = arguments else { return Some(buffer_size) };
        let result = builder.module.functions[function].result.as_ref()?;
        let TypeInner::Pointer { base, .. } = builder.module.types[result.ty].inner else {
            return None;
        };
        let mask = builder.uint(!(self.layouter[base].alignment * 1u32 - 1));
        let address = builder.binary(And, offset, mask);
        let rest = builder.binary(Subtract, buffer_size, address);
        let size = builder.math(MathFunction::Min, size, &[rest]);
        Some(self.pointer(builder, Place::in_words(buffer, address, base), size))
    }

    fn refuse(&mut self, builder: &Builder, what: &str) {
        let message = format!("{what} cannot be translated; only a browser can run this");
        self.error.get_or_insert(Diagnostic::error(message, from_naga_span(builder.span)));
    }
}

impl Rewrite for Views {
    fn begin(&mut self, _: &mut Builder, _: &Function) {
        self.views.clear();
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let (Expression::AccessIndex { base, .. }
        | Expression::Access { base, .. }
        | Expression::Load { pointer: base }
        | Expression::ArrayLength(base)) = expression
        else {
            return builder.add(expression);
        };
        // The placeholder's word stands for the whole buffer.
        if matches!(builder.function.expressions[base], Expression::GlobalVariable(it) if self.sizes.contains_key(&it))
        {
            return base;
        }
        let Some(&(place, size)) = self.views.get(&base) else { return builder.add(expression) };
        let part = match (expression, &builder.module.types[place.ty].inner) {
            (Expression::AccessIndex { index, .. }, _) => place.part(builder, index),
            (Expression::Access { index, .. }, _) => place.element(builder, index),
            (Expression::ArrayLength(_), &TypeInner::Array { stride, .. }) => {
                let [start, stride] = [place.offset, stride].map(|number| builder.uint(number));
                let bytes = builder.binary(Subtract, size, start);
                return builder.binary(Divide, bytes, stride);
            }
            _ => return place.load(builder),
        };
        self.pointer(builder, part, size)
    }

    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        match statement {
            Statement::Store { pointer, value } if self.views.contains_key(&pointer) => {
                if !self.views[&pointer].0.store(builder, value) {
                    self.refuse(builder, "storing an `f16` through a buffer view");
                }
            }
            Statement::Call { function, ref arguments, result }
                if builder.module.functions[function]
                    .name
                    .as_ref()
                    .is_some_and(|name| name.starts_with(NAME)) =>
            {
                builder.redefine(result?, Expression::Literal(naga::Literal::U32(0)));
                let value = self.call(builder, function, arguments);
                if value.is_none() {
                    self.refuse(builder, "a view of this buffer");
                }
                return value;
            }
            _ => builder.push(statement),
        }
        None
    }
}
