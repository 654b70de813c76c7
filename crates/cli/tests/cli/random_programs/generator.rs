//! The frame of a random program: its types, variables and functions.
//!
//! A program computes only what its language defines, given that operands are evaluated from left to
//! right. Its floats stay small multiples of a half, so no target can round them differently.

use shaderlens_model::Language;

const INVOCATIONS: usize = 4;
/// Each invocation has this many words of the buffer to itself.
pub const OWN_WORDS: usize = 16;
pub const WORDS: usize = INVOCATIONS * OWN_WORDS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ty {
    Int,
    Uint,
    Float,
    Bool,
    /// Three `int`s.
    Vector,
    /// Two by three floats.
    Matrix,
    /// Five `int`s.
    Array,
    Struct,
}

pub const TYPES: [Ty; 8] =
    [Ty::Int, Ty::Uint, Ty::Float, Ty::Bool, Ty::Vector, Ty::Matrix, Ty::Array, Ty::Struct];

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fixed,
    Local,
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<(Ty, Mode)>,
    pub result: Ty,
}

pub struct Generator {
    pub language: Language,
    state: u64,
    names: u32,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Of the function that is being written.
    pub result: Option<Ty>,
    /// The loops around here, each with its label if it has one.
    pub loops: Vec<Option<String>>,
}

impl Generator {
    pub fn new(language: Language, seed: u64) -> Self {
        let (variables, functions, loops) = Default::default();
        Self { language, state: seed, names: 0, variables, functions, result: None, loops }
    }

    /// SplitMix64.
    pub fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % count as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn word(&mut self) -> i32 {
        let (small, any) = (self.below(12) as i32 - 3, self.below(1 << 32) as i32);
        self.pick(&[small, small, small, any, 0, -1, i32::MIN, 33])
    }

    pub fn is_wgsl(&self) -> bool {
        self.language == Language::Wgsl
    }

    /// The first for WGSL, the second for GLSL and the third for the others.
    pub fn spell<T>(&self, [wgsl, glsl, hlsl]: [T; 3]) -> T {
        match self.language {
            Language::Wgsl => wgsl,
            Language::Glsl => glsl,
            _ => hlsl,
        }
    }

    /// Of an array in C, its element's.
    pub fn type_name(&self, ty: Ty) -> &'static str {
        self.spell(match ty {
            Ty::Int => ["i32", "int", "int"],
            Ty::Uint => ["u32", "uint", "uint"],
            Ty::Float => ["f32", "float", "float"],
            Ty::Bool => ["bool"; 3],
            Ty::Vector => ["vec3i", "ivec3", "int3"],
            Ty::Matrix => ["mat2x3f", "mat2x3", "float2x3"],
            Ty::Array => ["array<i32, 5>", "int", "int"],
            Ty::Struct => ["S"; 3],
        })
    }

    pub fn declarator(&self, name: &str, ty: Ty) -> String {
        let (written, length) = (self.type_name(ty), if ty == Ty::Array { "[5]" } else { "" });
        if self.is_wgsl() {
            format!("{name}: {written}")
        } else {
            format!("{written} {name}{length}")
        }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    pub fn add(&mut self, name: &str, ty: Ty, kind: Kind) {
        self.variables.retain(|other| other.name != name);
        self.variables.push(Variable { name: name.into(), ty, kind });
    }

    pub fn program(&mut self) -> String {
        let members = [
            ("a", Ty::Int),
            ("b", Ty::Array),
            ("v", Ty::Vector),
            ("m", Ty::Matrix),
            ("u", Ty::Uint),
        ];
        let end = if self.is_wgsl() { "," } else { ";" };
        let members = members.map(|(name, ty)| self.declarator(name, ty) + end).join(" ");
        let mut text = self.spell([
            "@group(0) @binding(0) var<storage, read_write> o: array<i32>;\nvar<workgroup> w: array<i32, 4>;\n\
             var<workgroup> total: atomic<i32>;\nvar<private> id: u32;\nvar<private> sum: i32;\nvar<private> fuel: i32 = 40;\n\
             fn note(x: i32) -> i32 { sum = sum * 31 + x; return x; }\n",
            "#version 460\nlayout(local_size_x = 4) in;\nlayout(binding = 0) buffer O { int data[]; } o;\n\
             shared int w[4];\nshared int total;\nuint id = 0u;\nint sum = 0;\nint fuel = 40;\n\
             int note(int x) { sum = sum * 31 + x; return x; }\n",
            "RWStructuredBuffer<int> o;\ngroupshared int w[4];\ngroupshared int total;\nstatic uint id = 0u;\n\
             static int sum = 0;\nstatic int fuel = 40;\nint note(int x) { sum = sum * 31 + x; return x; }\n",
        ]).to_owned();
        text += &format!("struct S {{ {members} }};\n");
        for ty in TYPES {
            let name = self.fresh("g");
            let (prefix, declarator) =
                (self.spell(["var<private> ", "", "static "]), self.declarator(&name, ty));
            let value =
                if self.is_wgsl() { String::new() } else { format!(" = {}", self.constant(ty)) };
            text += &format!("{prefix}{declarator}{value};\n");
            self.add(&name, ty, Kind::Global);
        }
        self.add("sum", Ty::Int, Kind::Global);
        self.add("id", Ty::Uint, Kind::Fixed);
        for _ in 0..2 + self.below(3) {
            text += &self.function();
        }
        text + &self.main()
    }

    /// For an initialiser in C.
    fn constant(&mut self, ty: Ty) -> String {
        let (name, number) = (self.type_name(ty), self.below(9));
        match ty {
            Ty::Int => format!("{number}"),
            Ty::Uint => format!("{number}u"),
            Ty::Float => format!("{number}.5"),
            Ty::Bool => format!("{}", number > 4),
            Ty::Vector => format!("{name}(1, {number}, -3)"),
            Ty::Matrix => format!("{name}(1.0, {number}.0, -3.0, 0.5, 2.0, 0.0)"),
            Ty::Array => format!("{{ 4, {number}, 2, -1, 0 }}"),
            Ty::Struct => {
                let parts = [Ty::Int, Ty::Array, Ty::Vector, Ty::Matrix, Ty::Uint]
                    .map(|ty| self.constant(ty));
                format!("{{ {} }}", parts.join(", "))
            }
        }
    }

    fn function(&mut self) -> String {
        let (outer, name) = (self.variables.clone(), self.fresh("f"));
        let result = self.pick(&[Ty::Int, Ty::Int, Ty::Uint, Ty::Bool, Ty::Vector, Ty::Struct]);
        let (mut parameters, mut declared, mut start) = (Vec::new(), Vec::new(), String::new());
        for _ in 0..self.below(4) {
            let ty = if self.one_in(2) { Ty::Int } else { self.pick(&TYPES) };
            let (mode, name) = (
                self.pick(&[Mode::In, Mode::In, Mode::InOut, Mode::InOut, Mode::Out]),
                self.fresh("p"),
            );
            let declarator = self.declarator(&name, ty);
            let (declarator, name, kind) = match (mode, self.is_wgsl()) {
                (Mode::In, true) => (declarator, name, Kind::Fixed),
                (_, true) => (
                    format!("{name}: ptr<function, {}>", self.type_name(ty)),
                    format!("(*{name})"),
                    Kind::Local,
                ),
                (Mode::In, _) => (declarator, name, Kind::Local),
                (Mode::Out, _) => (format!("out {declarator}"), name, Kind::Local),
                (Mode::InOut, _) => (format!("inout {declarator}"), name, Kind::Local),
            };
            if mode == Mode::Out {
                start += &format!("{name} = {};\n", self.variable(ty));
            }
            self.add(&name, ty, kind);
            parameters.push((ty, mode));
            declared.push(declarator);
        }
        self.result = Some(result);
        let (early, body) = (self.variable(result), self.statements(2, 4));
        let (last, declared, ty) =
            (self.value(result, 2), declared.join(", "), self.type_name(result));
        let head = if self.is_wgsl() {
            format!("fn {name}({declared}) -> {ty}")
        } else {
            format!("{ty} {name}({declared})")
        };
        self.variables = outer;
        self.functions.push(Function { name, parameters, result });
        format!(
            "{head} {{\n{start}fuel--;\nif (fuel < 0) {{ return {early}; }}\n{body}return {last};\n}}\n"
        )
    }

    fn main(&mut self) -> String {
        self.result = None;
        let mut text = self.spell([
            "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {\nid = index;\n",
            "void main() {\nid = gl_LocalInvocationIndex;\nw[id] = 0;\nif (id == 0u) { total = 0; }\nbarrier();\n",
            "[numthreads(4, 1, 1)] void main(uint index : SV_GroupIndex) {\nid = index;\nw[id] = 0;\n\
             if (id == 0u) { total = 0; }\nGroupMemoryBarrierWithGroupSync();\n",
        ]).to_owned();
        for ty in TYPES.into_iter().chain([Ty::Int, Ty::Int]) {
            text += &self.declaration(ty, true);
        }
        text += &self.statements(3, 9);
        for variable in self.variables.clone() {
            text += &self.notes(&variable.name, variable.ty);
        }
        text += self.spell([
            "atomicAdd(&total, sum);\nworkgroupBarrier();\nnote(atomicLoad(&total));\n",
            "atomicAdd(total, sum);\nbarrier();\nnote(total);\n",
            "InterlockedAdd(total, sum);\nGroupMemoryBarrierWithGroupSync();\nnote(total);\n",
        ]);
        let buffer = self.spell(["o", "o.data", "o"]);
        text + &format!("note(w[(id + 1u) % 4u]);\n{buffer}[id * {OWN_WORDS}u + 15u] = sum;\n}}\n")
    }

    /// Statements that add every part of a variable to the sum.
    pub fn notes(&mut self, name: &str, ty: Ty) -> String {
        let parts = match ty {
            Ty::Vector => (0..3).map(|at| (format!("[{at}]"), Ty::Int)).collect(),
            Ty::Array => (0..5).map(|at| (format!("[{at}]"), Ty::Int)).collect(),
            Ty::Matrix => {
                (0..6).map(|at| (format!("[{}][{}]", at / 3, at % 3), Ty::Float)).collect()
            }
            Ty::Struct => [
                ("a", Ty::Int),
                ("b", Ty::Array),
                ("v", Ty::Vector),
                ("m", Ty::Matrix),
                ("u", Ty::Uint),
            ]
            .map(|(member, ty)| (format!(".{member}"), ty))
            .to_vec(),
            Ty::Float => return format!("note({}({name} * 2.0));\n", self.type_name(Ty::Int)),
            _ => return format!("note({}({name}));\n", self.type_name(Ty::Int)),
        };
        parts.iter().map(|(path, ty)| self.notes(&format!("{name}{path}"), *ty)).collect()
    }
}
