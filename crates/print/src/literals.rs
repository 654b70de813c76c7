//! Literals, spelled as in the source wherever that gives the same value in every language.

use shaderlens_model::Scalar;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Literal, TypeId, Types, UnaryOp, Written, fold};

/// The value of a literal, wrapped or rounded to its type.
pub fn value_of(types: &Types, expr: &Expr) -> Option<Literal> {
    let ExprKind::Literal(literal) = expr.kind else { return None };
    let scalar = types.scalar_of(expr.ty)?;
    let from = if scalar == Scalar::U64 { scalar } else { Scalar::I64 };
    // Folding leaves alone what is not finite.
    Some(fold::convert(literal, from, scalar).unwrap_or(literal))
}

/// A literal without a suffix: `true`, `0xFF`, `-3` or `1.0`. A float has a point or an exponent.
/// `None` for anything else, and for a float that is not finite.
pub fn number(types: &Types, expr: &Expr) -> Option<String> {
    let scalar = types.scalar_of(expr.ty)?;
    let written = match expr.written.as_deref() {
        Some(Written::Number(text)) => text.as_str(),
        _ => "",
    };
    match value_of(types, expr)? {
        Literal::Bool(value) => Some(value.to_string()),
        Literal::Int(bits) => Some(integer(bits, scalar, written)),
        Literal::Float(value) => float(value, scalar, written),
    }
}

fn integer(bits: i64, scalar: Scalar, written: &str) -> String {
    if bits < 0 && scalar != Scalar::U64 {
        return bits.to_string();
    }
    let hex = written.strip_prefix("0x").or(written.strip_prefix("0X")).unwrap_or_default();
    let digits = &hex[..hex.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(hex.len())];
    match u64::from_str_radix(digits, 16) {
        Ok(value) if value == bits as u64 => format!("0x{digits}"),
        _ => (bits as u64).to_string(),
    }
}

fn float(value: f64, scalar: Scalar, written: &str) -> Option<String> {
    let largest = match scalar {
        Scalar::F64 => f64::MAX,
        Scalar::F16 => 65504.0,
        _ => f32::MAX.into(),
    };
    if value.is_nan() || value.abs() > largest {
        return None;
    }
    // WGSL refuses a number above the largest, even one that would round to it.
    let gives_value = |text: &&str| {
        let read = text.parse::<f64>().ok().filter(|read| read.abs() <= largest);
        let rounded = read.and_then(|it| fold::convert(Literal::Float(it), Scalar::F64, scalar));
        matches!(rounded, Some(Literal::Float(it)) if it.to_bits() == value.to_bits())
    };
    let written = written.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_octal = written.len() > 1 && written.starts_with('0') && !written.contains('.');
    let mut text = match Some(written).filter(|it| !is_octal && gives_value(it)) {
        Some(written) => written.to_owned(),
        None => {
            let mut shortest = (0..17).map(|digits| format!("{value:.digits$e}"));
            let near: f64 = shortest.find(|it| gives_value(&it.as_str()))?.parse().ok()?;
            let is_plain = near == 0.0 || (1e-5..1e10).contains(&near.abs());
            // A whole number reads better in full than in the fewest digits.
            let near = if is_plain && value.fract() == 0.0 { value } else { near };
            if is_plain { near.to_string() } else { format!("{near:e}") }
        }
    };
    if !text.contains(['.', 'e', 'E']) {
        text.push_str(".0");
    }
    Some(text)
}

/// The operators on literals that gave a literal, such as `1.0 / 3.0`, with every operand of its
/// type. `None` unless working them out in that type gives the same value and overflows nowhere.
pub fn spelled(types: &Types, expr: &Expr) -> Option<Expr> {
    let Written::Folded(inner) = expr.written.as_deref()? else { return None };
    let scalar = types.scalar_of(expr.ty).filter(|it| it.size() >= 4 && *it != Scalar::Bool)?;
    let (whole, value) = retyped(inner, expr.ty, scalar)?;
    (Some(value) == value_of(types, expr)).then_some(whole)
}

fn retyped(expr: &Expr, ty: TypeId, scalar: Scalar) -> Option<(Expr, Literal)> {
    let fits = |value: Literal| match (value, fold::convert(value, Scalar::I64, scalar)?) {
        (Literal::Int(wide), Literal::Int(own))
            if wide != own || own < 0 && scalar == Scalar::U64 =>
        {
            None
        }
        (Literal::Float(_), Literal::Int(_)) => None,
        (_, Literal::Float(own)) if !own.is_finite() => None,
        (_, own) => Some(own),
    };
    let wide = if scalar.is_float() { scalar } else { Scalar::I64 };
    let (kind, value) = match (&expr.kind, expr.written.as_deref()) {
        (_, Some(Written::Folded(inner))) => return retyped(inner, ty, scalar),
        (ExprKind::Convert(inner), _) => return retyped(inner, ty, scalar),
        (ExprKind::Literal(literal), _) => {
            let value = fits(*literal)?;
            return Some((Expr { kind: ExprKind::Literal(value), ty, ..expr.clone() }, value));
        }
        (ExprKind::Unary(op @ (UnaryOp::Negate | UnaryOp::BitNot), operand), _) => {
            let (operand, value) = retyped(operand, ty, scalar)?;
            let within = if *op == UnaryOp::BitNot { scalar } else { wide };
            (ExprKind::Unary(*op, operand.into()), fold::unary(*op, value, within)?)
        }
        (ExprKind::Binary(op, left, right), _) => {
            let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
            let (count_ty, count) =
                if is_shift { (TypeId::U32, Scalar::U32) } else { (ty, scalar) };
            let ((left, a), (right, b)) =
                (retyped(left, ty, scalar)?, retyped(right, count_ty, count)?);
            // Languages differ on these.
            let is_unsure = match (op, a, b) {
                (BinaryOp::Remainder, Literal::Int(0..), Literal::Int(1..)) => false,
                (BinaryOp::Remainder, ..) => true,
                (_, _, Literal::Int(32..)) => is_shift,
                _ => op.is_comparison(),
            };
            let value = fold::binary(*op, a, b, wide).filter(|_| !is_unsure)?;
            (ExprKind::Binary(*op, left.into(), right.into()), value)
        }
        _ => return None,
    };
    Some((Expr::new(kind, ty, expr.span), fits(value)?))
}

/// A string literal, as C has them.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if c.is_ascii_control() => quoted.push_str(&format!("\\{:03o}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
