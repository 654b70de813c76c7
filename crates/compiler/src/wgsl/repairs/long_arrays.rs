//! naga refuses an array constructor with more elements than WGSL's least limit, and Chrome takes
//! far more. Such a table becomes a private variable, whose initializer is read in pieces.

use super::{Edit, Tokens};
use naga::{Expression, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const PIECE: usize = 2047;
/// naga's time is quadratic in the number of constant vectors.
const ELEMENTS: usize = 1 << 15;
/// Between the name of a table and the number of a piece.
const MARK: &str = "_shaderlens_piece_";

pub fn split(tokens: &Tokens) -> Vec<Edit> {
    let bodies: Vec<_> = tokens.functions().collect();
    let end = tokens.span(tokens.indices().end).start;
    let mut edits = Vec::new();
    for keyword in tokens.indices().filter(|&at| tokens.text(at) == "array") {
        let Some(table) = Table::at(tokens, keyword) else { continue };
        let statement = tokens.statement(keyword);
        let equals = tokens.find(statement.start, &["="]);
        let is_whole = equals + 1 == keyword && table.tokens.end == statement.end;
        let colon = tokens.find(statement.start, &[":", "="]);
        let declared = (is_whole && colon < equals).then_some(colon + 1);
        let Some(element) = table.element_type(tokens, declared) else { continue };
        let function = bodies.iter().find(|(_, body)| body.contains(&keyword));
        let introducer = tokens.text(statement.start);
        if let Some((name, _)) = function {
            if table.names_a_local(tokens, *name) {
                continue;
            }
            let name = format!("table_shaderlens_{keyword}");
            edits.push(Edit::insert(end, table.declarations(tokens, &name, &element) + ";"));
            edits.push(Edit::replace(tokens.span_of(table.tokens), name));
            if introducer == "const" {
                edits.push(Edit::replace(tokens.span(statement.start), "let"));
            }
        } else if is_whole && matches!(introducer, "const" | "var") {
            let text = table.declarations(tokens, tokens.text(colon - 1), &element);
            edits.push(Edit::replace(tokens.span_of(statement), text));
        }
    }
    edits
}

struct Table {
    tokens: Range<usize>,
    elements: Vec<Range<usize>>,
}

impl Table {
    /// The constructor that starts here, if it is too long.
    fn at(tokens: &Tokens, keyword: usize) -> Option<Self> {
        let open = match tokens.text(keyword + 1) {
            "<" => past_template_item(tokens, keyword + 2, false) + 1,
            _ => keyword + 1,
        };
        let close = tokens.partner(open);
        if tokens.text(open) != "(" || close < open + PIECE {
            return None;
        }
        let (mut elements, mut start) = (Vec::new(), open + 1);
        while start < close {
            let is_typed = tokens.text(start + 1) == "<" && is_template(tokens.text(start));
            let from = if is_typed { past_template_item(tokens, start + 2, false) } else { start };
            let end = tokens.find(from, &[","]);
            elements.push(start..end);
            start = end + 1;
        }
        (PIECE + 1..=ELEMENTS)
            .contains(&elements.len())
            .then_some(Self { tokens: keyword..close + 1, elements })
    }

    /// As the constructor or the declaration's type states it, or else as the elements show it.
    fn element_type(&self, tokens: &Tokens, declared: Option<usize>) -> Option<String> {
        let is_array = |&at: &usize| tokens.text(at) == "array" && tokens.text(at + 1) == "<";
        if let Some(at) = [self.tokens.start].into_iter().chain(declared).find(is_array) {
            let comma = past_template_item(tokens, at + 2, true);
            let length = tokens.text(comma + 1).trim_end_matches(['u', 'i']).parse::<usize>();
            let fits = tokens.text(comma + 2) != ">"
                || length.ok().is_none_or(|length| length == self.elements.len());
            return fits.then(|| tokens.joined(at + 2..comma));
        }
        if declared.is_some() {
            return None;
        }
        let first = self.elements[0].start;
        if tokens.text(first).starts_with("vec") || tokens.text(first).starts_with("mat") {
            let name = tokens.joined(first..tokens.find(first, &["("]));
            return name.ends_with(['>', 'f', 'h', 'i', 'u']).then_some(name);
        }
        let mut found = "i32";
        for element in &self.elements {
            let text = tokens.joined(element.clone());
            let number = text.trim_start_matches('-');
            let is_hex = number.starts_with("0x");
            match number.as_bytes() {
                [b'0'..=b'9', .., b'u'] => return Some("u32".into()),
                [b'0'..=b'9', .., b'h'] => return Some("f16".into()),
                [b'0'..=b'9' | b'.', ..] if !is_hex && number.contains(['.', 'e', 'E', 'f']) => {
                    found = "f32";
                }
                [b'0'..=b'9', ..] => {}
                _ => return None,
            }
        }
        Some(found.into())
    }

    /// Outside its function, such a name would mean nothing or something else.
    fn names_a_local(&self, tokens: &Tokens, function: usize) -> bool {
        let declared = (function..self.tokens.start).filter(|&at| tokens.is_declared_name(at));
        let declared: FxHashSet<_> = declared.map(|at| tokens.text(at)).collect();
        self.tokens.clone().any(|at| tokens.is_free_name(at) && declared.contains(tokens.text(at)))
    }

    /// Without the last semicolon.
    fn declarations(&self, tokens: &Tokens, name: &str, element: &str) -> String {
        let mut text = format!("\nvar<private> {name}: array<{element}, {}>", self.elements.len());
        for (number, piece) in self.elements.chunks(PIECE).enumerate() {
            let list = tokens.joined(piece[0].start..piece[piece.len() - 1].end);
            let length = piece.len();
            text += &format!(
                "; var<private> {name}{MARK}{number} = array<{element}, {length}>({list})"
            );
        }
        text
    }
}

fn is_template(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"array" | b"bitcast" | [b'v', b'e', b'c', _] | [b'm', b'a', b't', _, b'x', _]
    )
}

/// The `>` that closes the template list which `start` is in, or if asked a comma of that list.
fn past_template_item(tokens: &Tokens, start: usize, stop_at_comma: bool) -> usize {
    let (mut at, mut depth) = (start, 0);
    loop {
        at = tokens.find(at, &["<", ">", ",", ";"]);
        match tokens.text(at) {
            "<" => depth += 1,
            ">" if depth > 0 => depth -= 1,
            "," if depth > 0 || !stop_at_comma => {}
            _ => return at,
        }
        at += 1;
    }
}

/// Makes the pieces of each table its initializer.
pub fn join(module: &mut Module) {
    let mut tables = FxHashMap::<String, Vec<_>>::default();
    for (_, global) in module.global_variables.iter_mut() {
        let piece = global.name.as_deref().and_then(|name| name.rsplit_once(MARK));
        if let Some((table, Ok(number))) = piece.map(|(it, number)| (it, number.parse::<u32>()))
            && let Some(Expression::Compose { components, .. }) =
                global.init.map(|init| &module.global_expressions[init])
        {
            tables.entry(table.into()).or_default().push((number, components.clone()));
            (global.name, global.init) = (None, None);
        }
    }
    for (_, global, span) in module.global_variables.iter_mut_span() {
        let Some(mut pieces) = global.name.as_ref().and_then(|name| tables.remove(name)) else {
            continue;
        };
        pieces.sort_by_cached_key(|(number, _)| *number);
        let components = pieces.into_iter().flat_map(|(_, components)| components).collect();
        let whole = Expression::Compose { ty: global.ty, components };
        global.init = Some(module.global_expressions.append(whole, *span));
    }
}
