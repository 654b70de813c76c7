//! The names that `spirv-dis` gives to ids.

use super::literals::literal;
use crate::grammar::{Op, encoding, enumerants, word};
use crate::module::{Id, Instruction, Module};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Names {
    /// Where each id is in `text`, as an operand: a space, a `%` and its name.
    places: Vec<[u32; 2]>,
    text: String,
    /// For each name that is taken, the next suffix to try.
    taken: FxHashMap<String, u32>,
    /// The value of each scalar constant, which is slow to print and is in its name too.
    pub literals: FxHashMap<Id, String>,
}

impl Names {
    pub fn new(module: &Module) -> Self {
        let mut names = Self { places: vec![[0; 2]; module.bound as usize], ..Self::default() };
        names.taken.reserve(module.debug.len() + module.globals.iter().len());
        for (id, name) in module.names() {
            names.assign(id, name);
        }
        for it in module.annotations.iter().filter(|it| it.op == Op::Decorate) {
            if it.word(1) == word!(DECORATION, BuiltIn)
                && let Some(name) = built_in_name(it.word(2))
            {
                names.assign(it.word(0), name);
            }
        }
        for global in module.globals.iter() {
            if global.op.signature() == b"trc" {
                names.literals.insert(global.id, literal(module, global.ty, &global.words));
            }
            names.assign(global.id, names.wish(global));
        }
        for id in 0..module.bound {
            if names.places[id as usize] == [0; 2] {
                names.set(id, itoa::Buffer::new().format(id));
            }
        }
        names
    }

    #[inline]
    pub fn operand(&self, id: Id) -> &str {
        let [start, end] = self.places[id as usize];
        &self.text[start as usize..end as usize]
    }

    pub fn get(&self, id: Id) -> &str {
        self.operand(id).get(" %".len()..).unwrap_or_default()
    }

    fn set(&mut self, id: Id, name: &str) {
        let start = self.text.len();
        self.text.push_str(" %");
        self.text.push_str(name);
        self.places[id as usize] = [start as u32, self.text.len() as u32];
    }

    fn assign(&mut self, id: Id, wish: String) {
        if self.places[id as usize] != [0; 2] || wish.is_empty() {
            return;
        }
        let mut name = wish.into_bytes();
        name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
        let mut name = String::from_utf8(name).unwrap_or_default();
        let base = name.len();
        while self.taken.contains_key(&name) {
            name.truncate(base);
            let Some(suffix) = self.taken.get_mut(&name) else { break };
            name.push('_');
            name.push_str(itoa::Buffer::new().format(*suffix));
            *suffix += 1;
        }
        self.set(id, &name);
        self.taken.insert(name, 0);
    }

    fn wish(&self, global: &Instruction) -> String {
        let (first, second) = (global.word(0), global.word(1));
        let name = |id: Id| self.get(id).to_owned();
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
            Op::Constant => name(global.ty) + "_" + &self.literals[&global.id].replace('-', "n"),
            _ => global.id.to_string(),
        }
    }
}

fn built_in_name(built_in: u32) -> Option<String> {
    let name = enumerants::name(b'B', built_in);
    match built_in {
        36..=41 => Some(name),
        0..=43 | 4425 => Some(format!("gl_{}", name.replace("Id", "ID").replace("group", "Group"))),
        _ => None,
    }
}
