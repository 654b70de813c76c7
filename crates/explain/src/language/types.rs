//! Types are kept as the source spells them. This reads and writes those spellings.

use shaderlens_model::{Language, Scalar};

/// A scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    pub scalar: Scalar,
    /// Of a vector, or of what indexing a matrix gives.
    pub length: u32,
    /// How many vectors a matrix has: its rows, in HLSL.
    pub columns: u32,
}

/// Each scalar's name in WGSL, HLSL and GLSL, and the prefix of its GLSL vectors.
const SCALARS: [(Scalar, [&str; 4]); 15] = [
    (Scalar::F32, ["f32", "float", "float", ""]),
    (Scalar::I32, ["i32", "int", "int", "i"]),
    (Scalar::U32, ["u32", "uint", "uint", "u"]),
    (Scalar::Bool, ["bool", "bool", "bool", "b"]),
    (Scalar::F16, ["f16", "half", "float16_t", "f16"]),
    (Scalar::F64, ["f64", "double", "double", "d"]),
    (Scalar::I64, ["i64", "int64_t", "int64_t", "i64"]),
    (Scalar::U64, ["u64", "uint64_t", "uint64_t", "u64"]),
    (Scalar::I16, ["i16", "int16_t", "int16_t", "i16"]),
    (Scalar::U16, ["u16", "uint16_t", "uint16_t", "u16"]),
    (Scalar::I8, ["", "int8_t", "int8_t", "i8"]),
    (Scalar::U8, ["", "uint8_t", "uint8_t", "u8"]),
    (Scalar::BF16, ["", "", "bfloat16_t", "bf16"]),
    (Scalar::E5M2, ["", "", "floate5m2_t", "fe5m2"]),
    (Scalar::E4M3, ["", "", "floate4m3_t", "fe4m3"]),
];

fn column(language: Language) -> usize {
    match language {
        Language::Wgsl => 0,
        Language::Glsl => 2,
        _ => 1,
    }
}

fn scalar_spelt(name: &str, column: usize) -> Option<Scalar> {
    let name = match name {
        "float16_t" if column == 1 => "half",
        "float32_t" => "float",
        "float64_t" => "double",
        "int32_t" => "int",
        "uint32_t" => "uint",
        "" if column != 3 => return None,
        _ => name,
    };
    SCALARS.iter().find(|(_, names)| names[column] == name).map(|row| row.0)
}

/// Splits `3x4rest` or `3rest`.
fn dimensions(text: &str) -> Option<(u32, Option<u32>, &str)> {
    match *text.as_bytes() {
        [first @ b'1'..=b'4', b'x', second @ b'1'..=b'4', ..] => {
            Some(((first - b'0').into(), Some((second - b'0').into()), &text[3..]))
        }
        [first @ b'1'..=b'4', ..] => Some(((first - b'0').into(), None, &text[1..])),
        _ => None,
    }
}

impl Numeric {
    pub fn scalar(scalar: Scalar) -> Self {
        Self { scalar, length: 1, columns: 1 }
    }

    pub fn parse(name: &str, language: Language) -> Option<Self> {
        let column = column(language);
        if let Some(scalar) = scalar_spelt(name, column) {
            return Some(Self::scalar(scalar));
        }
        if column == 1 {
            return Self::parse_hlsl(name);
        }
        let at = name.find("vec").or(name.find("mat"))?;
        let (first, second, suffix) = dimensions(&name[at + 3..])?;
        let scalar = match (column, &name[..at], suffix) {
            (2, prefix, "") => scalar_spelt(prefix, 3)?,
            (0, "", "f" | "i" | "u") => scalar_spelt(&format!("{suffix}32"), 0)?,
            (0, "", "h") => Scalar::F16,
            (0, "", _) => scalar_spelt(suffix.strip_prefix('<')?.strip_suffix('>')?.trim(), 0)?,
            _ => return None,
        };
        let columns = if name[at..].starts_with("mat") { first } else { 1 };
        Some(Self { scalar, length: second.unwrap_or(first), columns })
    }

    fn parse_hlsl(name: &str) -> Option<Self> {
        let (scalar, first, second) = match split(name) {
            ("vector", arguments) if arguments.len() == 2 => {
                (arguments[0], arguments[1].parse().ok()?, None)
            }
            ("matrix", arguments) if arguments.len() == 3 => {
                (arguments[0], arguments[1].parse().ok()?, Some(arguments[2].parse().ok()?))
            }
            _ => {
                let scalar = name.trim_end_matches(['1', '2', '3', '4', 'x']);
                let (first, second, "") = dimensions(&name[scalar.len()..])? else { return None };
                (scalar, first, second)
            }
        };
        let (length, columns) = second.map_or((first, 1), |second| (second, first));
        (length <= 4).then_some(Self { scalar: scalar_spelt(scalar, 1)?, length, columns })
    }

    pub fn name(self, language: Language) -> String {
        let Self { scalar, length, columns } = self;
        let names = SCALARS.iter().find(|row| row.0 == scalar).map_or([""; 4], |row| row.1);
        let (scalar, prefix) = (names[column(language)], names[3]);
        match (column(language), length, columns) {
            (_, 1, 1) => scalar.into(),
            (0, _, 1) => format!("vec{length}<{scalar}>"),
            (0, ..) => format!("mat{columns}x{length}<{scalar}>"),
            (1, _, 1) => format!("{scalar}{length}"),
            (1, ..) => format!("{scalar}{columns}x{length}"),
            (_, _, 1) => format!("{prefix}vec{length}"),
            _ if length == columns => format!("{prefix}mat{length}"),
            _ => format!("{prefix}mat{columns}x{length}"),
        }
    }

    /// The scalars, and the vectors and matrices that people write most.
    pub fn common_names(language: Language) -> Vec<String> {
        let mut names = Vec::new();
        for (index, &(scalar, _)) in
            SCALARS.iter().enumerate().take(if language == Language::Wgsl { 5 } else { 15 })
        {
            let columns = if scalar == Scalar::F32 { 4 } else { 1 };
            for (columns, length) in
                (1..=columns).flat_map(|it| (1..=4).map(move |length| (it, length)))
            {
                let name = Self { scalar, length, columns }.name(language);
                if (length > 1 || columns == 1) && (length == 1 || index < 6) && !name.is_empty() {
                    let short = [
                        ("<f32>", "f"),
                        ("<i32>", "i"),
                        ("<u32>", "u"),
                        ("<f16>", "h"),
                        ("<bool>", ""),
                    ];
                    names.push(
                        short.iter().fold(name, |name, (long, short)| name.replace(long, short)),
                    );
                }
            }
        }
        names
    }

    pub fn swizzle(self, letters: &str, language: Language) -> Option<Self> {
        let fits =
            |set: &&str| letters.chars().all(|letter| set[..self.length as usize].contains(letter));
        let allowed = self.columns == 1 && (self.length > 1 || language != Language::Wgsl);
        (allowed && (1..=4).contains(&letters.len()) && swizzle_sets(language).iter().any(fits))
            .then_some(Self { length: letters.len() as u32, ..self })
    }

    /// What `mul` gives.
    pub fn hlsl_product(self, right: Self) -> Option<Self> {
        let (length, columns) = match ((self.length, self.columns), (right.length, right.columns)) {
            ((1, 1), shape) | (shape, (1, 1)) => shape,
            ((_, 1), (_, 1)) => (1, 1),
            ((_, rows), (_, 1)) => (rows, 1),
            ((_, rows), (length, _)) => (length, rows),
        };
        (self.scalar == right.scalar).then_some(Self { length, columns, ..self })
    }

    pub fn describe(self, language: Language) -> String {
        let bits = self.scalar.size() * 8;
        let scalar = match self.scalar {
            Scalar::Bool => "Boolean".into(),
            Scalar::BF16 => "bfloat16 (8 exponent and 7 mantissa bits)".into(),
            Scalar::E5M2 => "8-bit float (5 exponent and 2 mantissa bits)".into(),
            Scalar::E4M3 => "8-bit float (4 exponent and 3 mantissa bits)".into(),
            scalar if scalar.is_float() => format!("{bits}-bit float"),
            scalar if scalar.is_signed_integer() => format!("{bits}-bit signed integer"),
            _ => format!("{bits}-bit unsigned integer"),
        };
        let (outer, inner) =
            if column(language) == 1 { ("rows", "columns") } else { ("columns", "rows") };
        match (self.length, self.columns) {
            (1, 1) => format!("One {scalar}."),
            (length, 1) => format!("A vector of {length} × {scalar}."),
            (length, columns) => {
                format!("A matrix of {scalar}, with {columns} {outer} and {length} {inner}.")
            }
        }
    }
}

pub fn swizzle_sets(language: Language) -> &'static [&'static str] {
    if language == Language::Glsl { &["xyzw", "rgba", "stpq"] } else { &["xyzw", "rgba"] }
}

/// A type's name and its arguments.
pub fn split(ty: &str) -> (&str, Vec<&str>) {
    let Some((name, arguments)) = ty.strip_suffix('>').and_then(|ty| ty.split_once('<')) else {
        return (ty, Vec::new());
    };
    let mut depth = 0;
    let is_comma = |letter: char| {
        depth += i32::from("<(".contains(letter)) - i32::from(">)".contains(letter));
        letter == ',' && depth == 0
    };
    (name.trim(), arguments.split(is_comma).map(str::trim).collect())
}

/// Slang's combined samplers, such as `Sampler2D`, have the methods of textures.
pub fn texture_of(name: &str) -> &str {
    let shape = name.strip_prefix("Sampler");
    if shape.is_some_and(|it| it.starts_with(['1', '2', '3']) || it.starts_with("Cube")) {
        "Texture"
    } else {
        name
    }
}

/// What indexing gives.
pub fn element(ty: &str, language: Language) -> Option<String> {
    if ty.ends_with(']') {
        let from = ty.rfind('>').unwrap_or(0);
        let (open, close) = (from + ty[from..].find('[')?, from + ty[from..].find(']')?);
        return Some(format!("{}{}", &ty[..open], &ty[close + 1..]));
    }
    if let Some(numeric) = Numeric::parse(ty, language) {
        let length = if numeric.columns > 1 { numeric.length } else { 1 };
        return Some(Numeric { length, columns: 1, ..numeric }.name(language));
    }
    let (name, arguments) = split(ty);
    let name = texture_of(name);
    let holds = name.ends_with("rray") && !name.starts_with("texture")
        || name.contains("Buffer")
        || name.contains("Texture");
    let default = (name.contains("Texture") || name == "Buffer").then_some("float4");
    let first =
        arguments.first().map(|it| it.trim_start_matches("unorm ").trim_start_matches("snorm "));
    first.or(default).filter(|_| holds).map(String::from)
}

pub fn declare(name: &str, ty: &str, language: Language) -> String {
    if language == Language::Wgsl { format!("{name}: {ty}") } else { format!("{ty} {name}") }
}
