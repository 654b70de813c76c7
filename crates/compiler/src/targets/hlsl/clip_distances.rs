//! D3D has two registers for clip and cull distances, and an array takes one for each element. So a
//! vertex shader's array goes out as one or two vectors.

use crate::text::{Line, Listing, scan};
use naga::{Binding, BuiltIn, Module, ShaderStage, TypeInner};

const DISTANCES: [(BuiltIn, &str); 2] =
    [(BuiltIn::ClipDistances, "SV_ClipDistance"), (BuiltIn::CullDistance, "SV_CullDistance")];

/// naga declares an output struct for each vertex entry point that returns a struct, in order, and
/// declares an array in it as a single number.
pub fn pack(listing: &mut Listing, module: &Module) {
    let vertex_results =
        module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Vertex);
    let vertex_results = vertex_results.filter_map(|entry| {
        match &module.types[entry.function.result.as_ref()?.ty].inner {
            TypeInner::Struct { members, .. } => Some(members),
            _ => None,
        }
    });
    let mut lengths = vertex_results.map(|members| {
        DISTANCES.map(|(built_in, _)| {
            let member =
                members.iter().find(|it| it.binding == Some(Binding::BuiltIn(built_in)))?;
            module.types[member.ty].inner.components().map(|length| length as usize)
        })
    });
    if lengths.clone().flatten().all(|length| length.is_none()) {
        return;
    }
    // The struct that each array is in, its position there, and its length.
    let mut arrays: Vec<(String, usize, usize)> = Vec::new();
    let (mut owner, mut position) = (None, 0);
    for mut line in std::mem::take(&mut listing.lines) {
        position += 1;
        if line.depth == 0 {
            let name = scan::declared_name(&line.text)
                .filter(|_| line.text.starts_with("struct VertexOutput_"));
            (owner, position) = (name.and_then(|name| Some((name.to_owned(), lengths.next()?))), 0);
        } else if let Some((owner, lengths)) = &owner
            && let Some((&(_, semantic), &Some(length))) = DISTANCES
                .iter()
                .zip(lengths)
                .find(|((_, semantic), _)| line.text.contains(semantic))
        {
            arrays.push((owner.clone(), position - 1, length));
            let name = scan::declared_name(&line.text).unwrap_or_default();
            for (register, size) in vector_sizes(length) {
                let text =
                    format!("{} {name}_part{register} : {semantic}{register};", vector_type(size));
                listing.lines.push(Line { text, ..line.clone() });
            }
            continue;
        }
        split_in_initializer(&mut line, &arrays);
        listing.lines.push(line);
    }
}

fn vector_sizes(length: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..length.div_ceil(4)).map(move |register| (register, (length - 4 * register).min(4)))
}

fn vector_type(size: usize) -> String {
    if size == 1 { "float".into() } else { format!("float{size}") }
}

/// naga fills the struct with `const Output name = { a.x, a.y };`.
fn split_in_initializer(line: &mut Line, arrays: &[(String, usize, usize)]) -> Option<()> {
    let (head, list) = line.text.strip_suffix(" };")?.split_once(" = { ")?;
    let ty = scan::words(head).nth(1)?;
    let mut members: Vec<_> = list.split(", ").map(str::to_owned).collect();
    for &(_, position, length) in arrays.iter().filter(|(owner, ..)| owner == ty) {
        let array = members.get_mut(position)?;
        let vectors = vector_sizes(length).map(|(register, size)| {
            let elements: Vec<_> =
                (0..size).map(|at| format!("{array}[{}]", 4 * register + at)).collect();
            format!("{}({})", vector_type(size), elements.join(", "))
        });
        *array = vectors.collect::<Vec<_>>().join(", ");
    }
    line.text = format!("{head} = {{ {} }};", members.join(", "));
    Some(())
}
