use crate::{accepts, kernel, refuses, said};

#[test]
fn constants_have_their_values() {
    for truth in [
        "9007199254740993 - 9007199254740992 == 1",
        "2147483647i + 1 == -2147483647 - 1",
        "(1 << 40) >> 64 == 0 && -1 >> 64 == -1",
        "0x1.8p1 == 3 && 0x.8p0f == 0.5 && 1e-2 == 0.01 && 1f == 1.",
        "i32(1e20) == 2147483647 && i32(1e20f) == 2147483520 && u32(-1.5) == 0",
        "bitcast<u32>(1.0) == 0x3f800000 && bitcast<u32>(vec2(1h, 2h)) == 0x40003c00",
        "all(mat2x2(1, 2, 3, 4) * vec2(1, 1) == vec2(4, 6))",
        "determinant(transpose(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 2))) == 6",
        "frexp(8.0).exp == 4 && modf(vec2(-1.5)).whole.y == -1 && ldexp(1.0, 1000) > 1e300",
        "pack4x8unorm(vec4(0, 1, 0.5, 2)) == 0xff80ff00 && unpack4xI8(0x80u).x == -128",
        "extractBits(-16, 3, 4) == -2 && insertBits(0u, 7u, 30, 2) == 0xc0000000",
        "firstLeadingBit(-1) == -1 && firstTrailingBit(0u) == 0xffffffff",
        "vec4(vec2f(), 5, 6).z == 5 && array(vec2(1, 2), vec2(3, 4.5))[1].y == 4.5",
        "4f % 0.2f == 0 && -5.5 % 2 == -1.5",
        "true || 1 / 0 == 1",
    ] {
        accepts(&format!("enable f16; const_assert {truth};"));
        refuses(&format!("enable f16; const_assert !({truth});"), "!(");
    }
}

#[test]
fn what_is_undefined_at_run_time_is_an_error_among_constants() {
    for (expression, fault) in [
        ("9223372036854775807 + 1", "cannot be represented as `abstract-int`"),
        ("1i << 31", "cannot be represented as `i32`"),
        ("(-2147483647i - 1) / -1", "cannot be represented as `i32`"),
        ("u32(-1)", "-1 cannot be represented as `u32`"),
        ("3e38f * 2", "not a finite `f32`"),
        ("sqrt(-1.0)", "not a finite"),
        ("normalize(vec2f())", "not a finite"),
        ("pack2x16float(vec2(1e10))", "cannot be represented as `f16`"),
        ("vec2(r) / vec2(1, 0)", "divides an integer by zero"),
        ("r << 32", "less than 32"),
        ("extractBits(r, 30, 3)", "more than 32 bits"),
        ("smoothstep(1, 1, f32(r))", "edges"),
        ("ldexp(f32(r), 129)", "at most 128"),
        ("array(r, r)[2]", "out of bounds"),
        ("2147483648i", "too large"),
    ] {
        let said = said(&kernel("", &format!("_ = {expression};")));
        assert!(matches!(&said[..], [only] if only.contains(fault)), "{expression}: {said:?}");
    }
}

#[test]
fn an_abstract_number_is_concrete_beside_a_run_time_value() {
    accepts(&kernel("", "let a: u32 = 1 << 2u; let b: u32 = select(1, 2, true);"));
    refuses(&kernel("", "let a: u32 = 1 << lane;"), "1 << lane: expected `u32`");
    refuses(&kernel("", "let a: u32 = array(1, 2)[r];"), "array(1, 2)[r]: expected `u32`");
}

#[test]
fn a_fault_at_the_overrides_defaults_is_a_warning() {
    assert_eq!(
        said(&kernel("override n = 1; override m: i32;", "r /= n - 1; r /= m;")),
        ["r /= n - 1;: with the overrides at their defaults, this divides an integer by zero"]
    );
    refuses("override n = 1; const c = n;", "n: `c` needs a constant expression");
}
