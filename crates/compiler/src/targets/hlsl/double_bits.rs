//! Bitcasts between doubles and 64-bit integers, which HLSL has only by way of two words.

use crate::passes::stand_ins::StandIns;
use crate::text::{Line, Listing};
use naga::{Handle, Scalar, Type, TypeInner};
use shaderlens_ir::passes::{Builder, Value};

const DOUBLE_BITS: &str = "naga_doubleBits";

/// `None` for any other bitcast.
pub fn bitcast(
    builder: &mut Builder,
    stand_ins: &mut StandIns,
    value: Value,
    ty: Handle<Type>,
) -> Option<Value> {
    let (size, from) = builder.ty(value).vector_size_and_scalar()?;
    let to = builder.module.types[ty].inner.scalar()?;
    let template = match (from, to) {
        (Scalar::F64, Scalar::U64) => format!("{DOUBLE_BITS}($0)"),
        (Scalar::F64, Scalar::I64) => format!("int64_t({DOUBLE_BITS}($0))"),
        (Scalar::U64 | Scalar::I64, Scalar::F64) => "asdouble(uint($0), uint($0 >> 32))".into(),
        _ => return None,
    };
    let scalar = builder.intern(TypeInner::Scalar(to));
    let Some(size) = size else {
        return Some(stand_ins.value(builder, &template, vec![value], scalar));
    };
    let components = (0..size as u32).map(|index| {
        let component = builder.member(value, index);
        stand_ins.value(builder, &template, vec![component], scalar)
    });
    let components = components.collect();
    Some(builder.compose(ty, components))
}

/// HLSL takes a double apart only through `out` parameters.
pub fn define_helper(listing: &mut Listing, stand_ins: &StandIns) {
    if !stand_ins.is_empty() && listing.lines.iter().any(|line| line.text.contains(DOUBLE_BITS)) {
        let body = [
            "uint low, high;",
            "asuint(value, low, high);",
            "return (uint64_t(high) << 32) | low;",
        ];
        let body = body.map(|text| Line { depth: 1, ..Line::generated(text) });
        let head = Line::generated(format!("uint64_t {DOUBLE_BITS}(double value) {{"));
        listing
            .lines
            .splice(0..0, [head].into_iter().chain(body).chain(["}", ""].map(Line::generated)));
    }
}
