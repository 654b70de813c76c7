//! The names of texel formats, which GLSL and Slang share.

use shaderlens_model::TexelFormat;

/// A format as GLSL's `layout` and Slang's `[format]` spell it: `rgba16f`, `r8_snorm`, `rg32ui`.
pub fn format_named(name: &str) -> Option<TexelFormat> {
    let (size, kind) = match name {
        "r11f_g11f_b10f" | "r11g11b10f" => ("rg11b10", "ufloat"),
        _ => [
            ("_snorm", "snorm"),
            ("snorm", "snorm"),
            ("ui", "uint"),
            ("i", "sint"),
            ("f", "float"),
            ("", "unorm"),
        ]
        .into_iter()
        .find_map(|(suffix, kind)| Some((name.strip_suffix(suffix)?, kind)))?,
    };
    TexelFormat::from_name(&(size.replace('_', "") + kind))
}
