//! An identifier for everything that is declared: the source's own, unless it is reserved or taken.

use crate::locals;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_raise::{Item, Reach};
use shaderlens_tree::{Function, FunctionId, GlobalId, LocalId, Program, StructId, Type};

/// The longest name. WebGL allows 256 characters, and a suffix may follow.
const MAX_LENGTH: usize = 240;
/// More functions than this never share a name.
const MAX_OVERLOADS: usize = 16;

/// What a language allows in a name.
#[derive(Clone, Copy)]
pub struct Spelling {
    /// Keywords, types, and the built-in functions that the printer may call.
    pub is_reserved: fn(&str) -> bool,
    /// For a member, which hides no function.
    pub is_reserved_member: fn(&str) -> bool,
    pub has_unicode: bool,
    /// Functions may share a name. See [`Names::is_overloaded`].
    pub has_overloads: bool,
}

pub struct Names {
    pub(crate) spelling: Spelling,
    structs: Vec<String>,
    members: Vec<Vec<String>>,
    globals: Vec<String>,
    functions: Vec<String>,
    locals: Vec<String>,
    /// Every name outside a function.
    pub(crate) taken: Taken,
    /// The names that a local may hide, where its function does not use them.
    pub(crate) hideable: FxHashSet<String>,
    /// The names that the source gives to locals, which no new name may be.
    of_locals: FxHashSet<String>,
    overloads: FxHashMap<String, Vec<FunctionId>>,
}

impl Names {
    /// `exposed` are the structs whose members stand outside any struct, as those of a `cbuffer` do.
    /// Such a struct is not itself declared, so it takes no name.
    pub fn new(program: &Program, reach: &Reach, exposed: &[StructId], spelling: Spelling) -> Self {
        let empty = |count| vec![String::new(); count];
        let mut names = Self {
            spelling,
            structs: empty(program.types.structs.len()),
            members: vec![Vec::new(); program.types.structs.len()],
            globals: empty(program.globals.len()),
            functions: empty(program.functions.len()),
            locals: Vec::new(),
            taken: Taken::default(),
            hideable: FxHashSet::default(),
            of_locals: FxHashSet::default(),
            overloads: FxHashMap::default(),
        };
        let locals = reach.functions.iter().flat_map(|&id| &program[id].locals);
        names.of_locals.extend(locals.map(|local| local.name.clone()));

        // A host knows entry points and resources by name, so those choose first.
        for entry in &program.entry_points {
            if names.functions[entry.function.index()].is_empty() {
                names.functions[entry.function.index()] = names.claim(&entry.name);
            }
        }
        for &id in exposed {
            let members = program.types[id].members.iter();
            names.members[id.index()] = members.map(|it| names.claim_hideable(&it.name)).collect();
        }
        let exposed: FxHashSet<u32> = exposed.iter().map(|id| id.0).collect();
        for generated in [false, true] {
            let globals = reach.globals.iter().map(|&id| Item::Global(id));
            let rest = reach.items.iter().copied().filter(|it| !matches!(it, Item::Global(_)));
            for item in globals.chain(rest) {
                match item {
                    Item::Struct(id) if exposed.contains(&id.0) => {}
                    _ => names.name(program, item, generated),
                }
            }
        }
        names
    }

    fn name(&mut self, program: &Program, item: Item, generated: bool) {
        let (wanted, span) = match item {
            Item::Struct(id) => (&program.types[id].name, program.types[id].span),
            Item::Global(id) => (&program[id].name, program[id].span),
            Item::Function(id) => (&program[id].name, program[id].span),
        };
        if generated != (span.end <= span.start) {
            return;
        }
        match item {
            Item::Struct(id) => {
                self.structs[id.index()] = self.claim(wanted);
                let (mut taken, spelling) = (Taken::default(), self.spelling);
                let members = program.types[id].members.iter().map(|member| {
                    let name =
                        legal(&member.name, spelling.has_unicode, spelling.is_reserved_member);
                    taken.claim(name, &|_| false)
                });
                self.members[id.index()] = members.collect();
            }
            Item::Global(id) => self.globals[id.index()] = self.claim_hideable(wanted),
            Item::Function(id) if self.functions[id.index()].is_empty() => {
                self.functions[id.index()] = self.name_function(program, id, wanted);
            }
            Item::Function(_) => {}
        }
    }

    fn name_function(&mut self, program: &Program, id: FunctionId, wanted: &str) -> String {
        let name = self.legal(wanted);
        if let Some(others) = self.overloads.get_mut(&name).filter(|it| it.len() < MAX_OVERLOADS)
            && others.iter().all(|&other| can_overload(program, &program[id], &program[other]))
        {
            others.push(id);
            return name;
        }
        let name = self.claim_hideable(wanted);
        if self.spelling.has_overloads {
            self.overloads.insert(name.clone(), vec![id]);
        }
        name
    }

    fn claim(&mut self, wanted: &str) -> String {
        self.taken.claim(self.legal(wanted), &|_| false)
    }

    fn claim_hideable(&mut self, wanted: &str) -> String {
        let name = self.claim(wanted);
        self.hideable.insert(name.clone());
        name
    }

    pub(crate) fn legal(&self, wanted: &str) -> String {
        legal(wanted, self.spelling.has_unicode, self.spelling.is_reserved)
    }

    pub(crate) fn enter(&mut self, program: &Program, id: FunctionId) {
        self.locals = locals::name(self, program, &program[id]);
    }

    /// A name for something that a printer declares by itself, which nothing hides.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let (name, of_locals, locals) = (self.legal(wanted), &self.of_locals, &self.locals);
        self.taken.claim(name, &|it| of_locals.contains(it) || locals.iter().any(|own| own == it))
    }

    pub fn structure(&self, id: StructId) -> &str {
        &self.structs[id.index()]
    }

    pub fn member(&self, id: StructId, index: u32) -> &str {
        self.members[id.index()].get(index as usize).map_or("", String::as_str)
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.globals[id.index()]
    }

    /// Gives a global a name that the language fixes, such as a built-in's.
    pub fn fix_global(&mut self, id: GlobalId, name: &str) {
        self.globals[id.index()] = name.into();
    }

    pub fn function(&self, id: FunctionId) -> &str {
        &self.functions[id.index()]
    }

    /// Gives a function a name that the language fixes, such as `main`.
    pub fn fix_function(&mut self, id: FunctionId, name: &str) {
        self.functions[id.index()] = name.into();
    }

    /// Whether another function has its name, so that each argument must have exactly its type.
    pub fn is_overloaded(&self, id: FunctionId) -> bool {
        self.overloads.get(self.function(id)).is_some_and(|all| all.len() > 1)
    }

    /// Of the function that was entered last.
    pub fn local(&self, id: LocalId) -> &str {
        &self.locals[id.index()]
    }
}

/// Whether their parameters differ in a way that every language sees.
fn can_overload(program: &Program, a: &Function, b: &Function) -> bool {
    let is_plain =
        |ty| matches!(program.types[ty], Type::Scalar(_) | Type::Vector(_, 2..) | Type::Struct(_));
    a.parameters.len() != b.parameters.len()
        || a.parameters.iter().zip(&b.parameters).any(|(one, other)| {
            let (one, other) = (a[one.local].ty, b[other.local].ty);
            program.types[one] != program.types[other] && is_plain(one) && is_plain(other)
        })
}

/// The names in one scope.
#[derive(Default)]
pub(crate) struct Taken {
    /// Each with the last number that was put after it.
    names: FxHashMap<String, u32>,
}

impl Taken {
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The name, or else the first with a number after it that is neither taken nor `refused`.
    fn claim(&mut self, wanted: String, refused: &dyn Fn(&str) -> bool) -> String {
        let (mut name, mut number) =
            (wanted.clone(), self.names.get(&wanted).copied().unwrap_or(0));
        while self.contains(&name) || refused(&name) {
            number += 1;
            name = numbered(&wanted, number);
        }
        self.names.entry(wanted).and_modify(|last| *last = number);
        self.names.insert(name.clone(), 0);
        name
    }
}

pub(crate) fn numbered(name: &str, number: u32) -> String {
    format!("{}_{number}", name.trim_end_matches('_'))
}

/// An identifier as near as can be to any text, such as `Stack<float>.push`.
fn legal(wanted: &str, has_unicode: bool, is_reserved: fn(&str) -> bool) -> String {
    let (mut name, mut is_apart) = (String::new(), false);
    for c in wanted.chars().take(MAX_LENGTH) {
        if !unicode_ident::is_xid_continue(c) {
            is_apart = !name.is_empty() && !name.ends_with('_');
            continue;
        }
        name.extend(std::mem::take(&mut is_apart).then_some('_'));
        match c.is_ascii() || has_unicode {
            true => name.push(c),
            false => name.push_str(&format!("u{:04x}", u32::from(c))),
        }
    }
    if !has_unicode {
        name.truncate(MAX_LENGTH);
    }
    if name.trim_matches('_').is_empty() {
        name = "value".into();
    } else if !name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        name.insert(0, '_');
    }
    if !is_reserved(&name) {
        return name;
    }
    // What is reserved is a word, a double underscore, or a start such as `gl_`.
    while name.contains("__") {
        name = name.replace("__", "_");
    }
    let ways = [name.clone(), format!("{name}_"), format!("_{name}")];
    ways.into_iter().find(|it| !is_reserved(it)).unwrap_or(format!("x{name}"))
}
