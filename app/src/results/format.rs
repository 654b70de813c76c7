//! Counts, sizes and times in words.

/// Such as `1,048,576`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

pub fn size(bytes: usize) -> String {
    let (unit, name) = match bytes {
        0..1024 => return counted(bytes as u64, "byte", "bytes"),
        1024..0x10_0000 => (1024.0, "KiB"),
        _ => (1_048_576.0, "MiB"),
    };
    format!("{} {name}", (bytes as f64 / unit * 10.0).round() / 10.0)
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..1.0 => format!("{milliseconds:.2} ms"),
        ..100.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.2} s", milliseconds / 1000.0),
    }
}

/// A number for an axis or a legend, to five digits.
pub fn brief(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e10 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.4e}").parse().unwrap_or(number);
    if (1e-4..1e10).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
