//! Reflection of WGSL whose function bodies naga cannot take, so that a browser can still run it.

use super::patched::{Edit, Patched};
use super::tokens::Tokens;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::Reflection;

/// Reads the declarations alone. An entry point is taken to use every resource that is named in it
/// or in a function that it names.
pub fn reflect(tokens: &Tokens) -> Option<Reflection> {
    let mut patched = Patched::new(tokens.source);
    let mut edits = Vec::new();
    let mut previous_end = 0;
    for (name, body) in tokens.functions() {
        // Only an entry point's stage and workgroup size matter.
        let attributes = tokens.statement(name).start.max(previous_end)..name - 1;
        for at in
            attributes.filter(|&at| tokens.text(at) == "subgroup_size" && tokens.before(at) == "@")
        {
            edits.push(Edit::blank(
                tokens.source,
                tokens.span_of(at - 1..tokens.partner(at + 1) + 1),
            ));
        }
        previous_end = body.end;
        edits.push(Edit::replace(tokens.span_of(name + 1..body.end), "() {}"));
    }
    for at in tokens.indices().filter(|&at| tokens.text(at) == "buffer" && tokens.before(at) == ":")
    {
        // Untyped memory is shown as words.
        edits.push(if tokens.text(at + 1) == "<" {
            let close = tokens.find(at, &[">"]);
            let words = format!("array<u32, ({} + 3) / 4>", tokens.joined(at + 2..close));
            Edit::replace(tokens.span_of(at..close + 1), words)
        } else {
            Edit::replace(tokens.span(at), "array<u32>")
        });
    }
    edits.extend(super::extensions::Extensions::find(tokens).edits);
    patched.apply(edits);
    let alignments = super::alignments::Alignments::spell_out(&mut patched);
    let mut module = naga::front::wgsl::parse_str(&patched.text).ok()?;
    super::limits::check_types(&module).ok()?;
    patched.restore_spans(&mut module);

    let bodies: FxHashMap<_, _> =
        tokens.functions().map(|(name, body)| (tokens.text(name), body)).collect();
    let reached = |entry: &naga::EntryPoint| {
        let mut names = FxHashSet::default();
        let mut pending: Vec<_> = bodies.get(entry.name.as_str()).into_iter().collect();
        while let Some(body) = pending.pop() {
            for name in body.clone().filter(|&at| tokens.is_free_name(at)).map(|at| tokens.text(at))
            {
                if names.insert(name) {
                    pending.extend(bodies.get(name));
                }
            }
        }
        names
    };
    let reached: Vec<_> = module.entry_points.iter().map(reached).collect();
    let types: Vec<_> = module.global_variables.iter().map(|(_, global)| global.ty).collect();
    Some(super::reflect::reflect(&module, &types, &alignments, tokens, &|entry, global| {
        module.global_variables[global]
            .name
            .as_deref()
            .is_some_and(|name| reached[entry].contains(name))
    }))
}
