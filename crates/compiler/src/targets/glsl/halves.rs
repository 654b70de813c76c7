//! naga's GLSL has no 16-bit floats. They are written as doubles, and renamed in the text.

use crate::targets::Translation;
use crate::text::{Listing, scan};
use naga::{Expression, Literal, PredeclaredType, Scalar, TypeInner};
use shaderlens_ir::passes::{retype, visit};
use shaderlens_model::Diagnostic;

/// Whether there were any. Afterwards the module's offsets and strides mean nothing.
pub fn widen(translation: &mut Translation) -> Result<bool, Diagnostic> {
    if translation.find_scalar(|it| it == Scalar::F16).is_none() {
        return Ok(false);
    }
    if let Some((_, span)) = translation.find_scalar(|it| it == Scalar::F64) {
        return Err(translation.lacks("a shader with both 16-bit and 64-bit floats", span));
    }
    let module = &mut translation.module;
    let widen =
        |scalar: &mut Scalar| *scalar = if *scalar == Scalar::F16 { Scalar::F64 } else { *scalar };
    // Four times the room keeps every member aligned and apart.
    retype(module, &mut |_, ty| match &mut ty.inner {
        TypeInner::Scalar(scalar)
        | TypeInner::Vector { scalar, .. }
        | TypeInner::Matrix { scalar, .. } => widen(scalar),
        TypeInner::Array { stride, .. } => *stride = stride.saturating_mul(4),
        TypeInner::Struct { members, span } => {
            members.iter_mut().for_each(|member| member.offset = member.offset.saturating_mul(4));
            *span = span.saturating_mul(4);
        }
        _ => {}
    });
    let results = std::mem::take(&mut module.special_types.predeclared_types);
    for (mut key, ty) in results {
        if let PredeclaredType::ModfResult { scalar, .. }
        | PredeclaredType::FrexpResult { scalar, .. } = &mut key
        {
            widen(scalar);
        }
        module.special_types.predeclared_types.insert(key, ty);
    }
    let widen_expression = |(_, expression): (_, &mut Expression)| match expression {
        Expression::Literal(Literal::F16(value)) => {
            *expression = Expression::Literal(Literal::F64(value.to_f64()))
        }
        Expression::As { target, .. } => widen(target),
        _ => {}
    };
    module.global_expressions.iter_mut().for_each(widen_expression);
    visit::functions_mut(module)
        .flat_map(|it| it.expressions.iter_mut())
        .for_each(widen_expression);
    Ok(true)
}

pub fn narrow(listing: &mut Listing) {
    for line in &mut listing.lines {
        // A literal's suffix follows its decimal point, where a name is taken for a member.
        let ends: Vec<_> = scan::word_ranges(&line.text)
            .filter(|it| {
                line.text[it.clone()].ends_with("LF")
                    && line.text.as_bytes()[it.start].is_ascii_digit()
            })
            .collect();
        ends.into_iter().for_each(|it| line.text.replace_range(it.end - 2..it.end, "hf"));
        line.text = narrow_zeros(&line.text);
        line.text = scan::replace_words(&line.text, &mut |word| {
            let is_type =
                ["dvec", "dmat"].iter().any(|it| word.strip_prefix(it).is_some_and(is_shape));
            if word == "double" {
                Some("float16_t".into())
            } else {
                is_type.then(|| format!("f16{}", &word[1..]))
            }
        });
    }
}

/// naga zeroes any float with `0.0`. A half converts to a float by itself, but not the reverse.
fn narrow_zeros(text: &str) -> String {
    let mut result = String::new();
    let mut pieces = text.split("0.0").peekable();
    while let Some(before) = pieces.next() {
        result.push_str(before);
        let Some(after) = pieces.peek() else { break };
        let callee = before.strip_suffix('(').and_then(|it| scan::words(it).last());
        let is_converted = callee.is_some_and(|it| it.contains("vec") || it.contains("mat"));
        let is_whole = before.ends_with([' ', '(']) && after.starts_with([',', ')', ';']);
        result.push_str(if is_whole && !is_converted { "0.0hf" } else { "0.0" });
    }
    result
}

fn is_shape(text: &str) -> bool {
    matches!(text.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4'])
}
