//! The text of a module, with the names and number formats of `spirv-dis`.

use crate::grammar::{self, Op, decoration, encoding, enumerants, read_string};
use crate::module::{Id, Instruction, Module};
use rustc_hash::FxHashMap;
use shaderlens_model::output::LineOrigin;

pub struct Listing {
    pub text: String,
    pub lines: Vec<LineOrigin>,
}

/// The column of opcodes, as spaces.
const MARGIN: &str = "               ";

struct Printer<'a> {
    module: &'a Module,
    names: &'a [String],
    types: Vec<Id>,
    /// By kind and value. Their tables are slow to search.
    enumerants: FxHashMap<(u8, u32), String>,
    listing: Listing,
}

pub fn disassemble(module: &Module) -> Listing {
    let names = friendly_names(module);
    let mut text = format!(
        "; SPIR-V\n; Version: 1.{}\n; Generator: Shaderlens\n; Bound: {}\n; Schema: 0\n",
        module.minor_version(),
        module.bound
    );
    text.reserve(48 * module.sections().map(Vec::len).sum::<usize>());
    let listing = Listing { lines: vec![LineOrigin::None; text.lines().count()], text };
    let mut printer = Printer {
        module,
        names: &names,
        types: module.types(),
        enumerants: FxHashMap::default(),
        listing,
    };
    for instructions in [&module.capabilities, &module.extensions, &module.preamble] {
        printer.section("", instructions);
    }
    printer.section("Debug Information", &module.debug);
    printer.section("Annotations", &module.annotations);
    printer.section("Types, variables and constants", module.globals.iter().as_slice());
    for function in &module.functions {
        printer.section(&format!("Function {}", names[function[0].id as usize]), function);
    }
    printer.listing
}

impl Printer<'_> {
    fn section(&mut self, title: &str, instructions: &[Instruction]) {
        if !title.is_empty() && !instructions.is_empty() {
            let generated = Some(instructions[0].origin).filter(|it| *it == LineOrigin::Generated);
            self.listing.text.extend(["\n", MARGIN, "; ", title, "\n"]);
            self.listing.lines.extend([LineOrigin::None, generated.unwrap_or_default()]);
        }
        instructions.iter().for_each(|instruction| self.instruction(instruction));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Self { module, names, types, enumerants, listing: Listing { text, lines } } = self;
        let is_signed =
            |id: Id| module.globals.get(types[id as usize]).is_some_and(|ty| ty.word(1) == 1);
        let push_id = |text: &mut String, id: Id| {
            text.push('%');
            text.push_str(&names[id as usize]);
        };
        let Instruction { op, ty, id, ref words, origin } = *instruction;
        if id == 0 {
            text.push_str(MARGIN);
        } else {
            text.push_str(MARGIN.get("% = ".len() + names[id as usize].len()..).unwrap_or(""));
            push_id(text, id);
            text.push_str(" = ");
        }
        text.push_str("Op");
        text.push_str(op.name());
        if ty != 0 {
            text.push(' ');
            push_id(text, ty);
        }
        let mut previous = (0, 0);
        for (kind, at) in grammar::operands(op, words) {
            let word = words[at.start];
            text.push(' ');
            match kind {
                b'i' => push_id(text, word),
                b's' => {
                    text.push('"');
                    for character in read_string(&words[at]).chars() {
                        match character {
                            '\\' | '"' => text.push('\\'),
                            '\n' => lines.push(origin),
                            _ => {}
                        }
                        text.push(character);
                    }
                    text.push('"');
                }
                b'c' => text.push_str(&literal(module, instruction)),
                b'x' if !imports_glsl(module, previous.1) => text.push_str("DebugPrintf"),
                b'n' if op == Op::Switch && is_signed(words[0]) => {
                    text.push_str(&(word as i32).to_string());
                }
                _ => {
                    let is_built_in = kind == b'n' && previous == (b'D', decoration::BUILT_IN);
                    let kind = if is_built_in { b'B' } else { kind };
                    let known = enumerants.entry((kind, word));
                    text.push_str(known.or_insert_with(|| enumerants::name(kind, word)));
                }
            }
            previous = (kind, word);
        }
        text.push('\n');
        lines.push(origin);
    }
}

fn imports_glsl(module: &Module, id: Id) -> bool {
    module.preamble.iter().any(|it| it.id == id && it.word(0).to_le_bytes() == *b"GLSL")
}

fn friendly_names(module: &Module) -> Vec<String> {
    let mut names = vec![String::new(); module.bound as usize];
    // For each name that is taken, the next suffix to try.
    let mut taken: FxHashMap<String, u32> = FxHashMap::default();
    let mut assign = |names: &mut [String], id: Id, wish: &str| {
        if !names[id as usize].is_empty() {
            return;
        }
        let clean = |byte: u8| if byte.is_ascii_alphanumeric() { byte as char } else { '_' };
        let base: String = wish.bytes().map(clean).collect();
        let mut name = base.clone();
        while taken.contains_key(&name) {
            let Some(suffix) = taken.get_mut(&base) else { break };
            name = format!("{base}_{suffix}");
            *suffix += 1;
        }
        taken.insert(name.clone(), 0);
        names[id as usize] = name;
    };
    for (id, name) in module.names() {
        assign(&mut names, id, &name);
    }
    for it in module.annotations.iter().filter(|it| it.op == Op::Decorate) {
        if it.word(1) == decoration::BUILT_IN
            && let Some(name) = built_in_name(it.word(2))
        {
            assign(&mut names, it.word(0), &name);
        }
    }
    for global in module.globals.iter() {
        let wish = global_name(module, &names, global);
        assign(&mut names, global.id, &wish);
    }
    for (id, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = id.to_string();
    }
    names
}

fn built_in_name(built_in: u32) -> Option<String> {
    let name = enumerants::name(b'B', built_in);
    match built_in {
        36..=41 => Some(name),
        0..=43 | 4425 => Some(format!("gl_{}", name.replace("Id", "ID").replace("group", "Group"))),
        _ => None,
    }
}

fn global_name(module: &Module, names: &[String], global: &Instruction) -> String {
    let (first, second) = (global.word(0), global.word(1));
    let name = |id: Id| &names[id as usize];
    match global.op {
        Op::TypeVoid => "void".into(),
        Op::TypeBool => "bool".into(),
        Op::TypeInt => {
            let root = ["char", "short", "int", "long"][(first / 8).ilog2() as usize];
            format!("{}{root}", if second == 0 { "u" } else { "" })
        }
        Op::TypeFloat => match global.words[..] {
            [_, encoding::BFLOAT16] => "bfloat16",
            [_, encoding::E4M3] => "fp8e4m3",
            [_, encoding::E5M2] => "fp8e5m2",
            [16] => "half",
            [64] => "double",
            _ => "float",
        }
        .into(),
        Op::TypeVector => format!("v{second}{}", name(first)),
        Op::TypeMatrix => format!("mat{second}{}", name(first)),
        Op::TypeArray => format!("_arr_{}_{}", name(first), name(second)),
        Op::TypeRuntimeArray => format!("_runtimearr_{}", name(first)),
        Op::TypePointer => format!("_ptr_{}_{}", enumerants::name(b'S', first), name(second)),
        Op::TypeStruct => format!("_struct_{}", global.id),
        Op::ConstantTrue => "true".into(),
        Op::ConstantFalse => "false".into(),
        Op::Constant => {
            format!("{}_{}", name(global.ty), literal(module, global).replace('-', "n"))
        }
        _ => global.id.to_string(),
    }
}

fn literal(module: &Module, constant: &Instruction) -> String {
    let bits = u64::from(constant.word(0)) | u64::from(constant.word(1)) << 32;
    let Some(ty) = module.globals.get(constant.ty) else { return bits.to_string() };
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match (ty.op, ty.word(0)) {
        (Op::TypeFloat, 16) => hex_float(bits, 5, 10),
        (Op::TypeFloat, 32) if single.is_normal() || single == 0.0 => decimal(single.into(), 9),
        (Op::TypeFloat, 32) => hex_float(bits, 8, 23),
        (Op::TypeFloat, _) if double.is_normal() || double == 0.0 => decimal(double, 17),
        (Op::TypeFloat, _) => hex_float(bits, 11, 52),
        (_, width) if ty.word(1) == 1 => {
            ((bits << (64 - width)) as i64 >> (64 - width)).to_string()
        }
        _ => bits.to_string(),
    }
}

/// C's `%.*g`.
fn decimal(value: f64, digits: usize) -> String {
    let trim = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    let scientific = format!("{value:.0$e}", digits - 1);
    let (significand, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent if (-4..digits as i32).contains(&exponent) => {
            trim(&format!("{value:.0$}", (digits as i32 - 1 - exponent) as usize))
        }
        exponent => format!("{}e{exponent:+03}", trim(significand)),
    }
}

fn hex_float(bits: u64, exponent_bits: u32, mantissa_bits: u32) -> String {
    let sign = if bits >> (exponent_bits + mantissa_bits) & 1 == 1 { "-" } else { "" };
    let mask = (1u64 << mantissa_bits) - 1;
    let field = (bits >> mantissa_bits) as i32 & ((1 << exponent_bits) - 1);
    let (mut mantissa, mut exponent) = (bits & mask, field + 1 - (1 << (exponent_bits - 1)));
    if field == 0 {
        if mantissa == 0 {
            return format!("{sign}0x0p+0");
        }
        let shift = mantissa_bits - mantissa.ilog2();
        (mantissa, exponent) = (mantissa << shift & mask, exponent + 1 - shift as i32);
    }
    let digits = mantissa_bits.div_ceil(4);
    let fraction = format!(".{:01$x}", mantissa << (digits * 4 - mantissa_bits), digits as usize);
    format!("{sign}0x1{}p{exponent:+}", fraction.trim_end_matches('0').trim_end_matches('.'))
}
