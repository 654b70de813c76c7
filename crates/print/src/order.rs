//! The order in which declarations are written.

use shaderlens_model::Span;
use shaderlens_raise::{Item, Reach};
use shaderlens_tree::Program;

/// As in the source, but each after all that it needs. Helper functions stand together, after the
/// structs and globals and before the source's functions.
pub fn declarations(program: &Program, reach: &Reach) -> Vec<Item> {
    let span_of = |item: Item| match item {
        Item::Struct(id) => program.types[id].span,
        Item::Global(id) => program[id].span,
        Item::Function(id) => program[id].span,
    };
    let is_generated = |span: Span| span.end <= span.start;
    let is_function = |item: Item| matches!(item, Item::Function(_));
    let has_helpers = reach.items.iter().any(|&it| is_function(it) && is_generated(span_of(it)));

    let mut items = reach.items.clone();
    items.sort_by_cached_key(|&item| {
        let span = span_of(item);
        let rank = match (is_function(item), is_generated(span)) {
            (false, false) => 0,
            (false, true) => 1,
            (true, true) => 2,
            (true, false) if has_helpers => 3,
            (true, false) => 0,
        };
        let place = if is_generated(span) { 0 } else { program.sources.locate(span).start };
        (rank << 62)
            | u64::from(place) << 32
            | u64::from(if is_generated(span) { 0 } else { span.start })
    });
    let mut ordered = Reach::default();
    for item in items {
        match item {
            Item::Struct(id) => ordered.add_struct(program, id),
            Item::Global(id) => ordered.add_global(program, id),
            Item::Function(id) => ordered.add_function(program, id),
        }
    }
    ordered.items
}
