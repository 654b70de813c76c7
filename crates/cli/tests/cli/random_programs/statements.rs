//! Random statements. Every loop has a counter that only it changes.

use super::generator::{Generator, Kind, TYPES, Ty};
use shaderlens_model::Language;

impl Generator {
    /// What they declare stays in sight.
    pub fn statements(&mut self, depth: u32, most: usize) -> String {
        (0..1 + most / 2 + self.below(1 + most / 2)).map(|_| self.statement(depth)).collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.variables.clone();
        let text =
            self.statements(depth, 2) + &if self.one_in(8) { self.jump() } else { String::new() };
        self.variables = outer;
        format!("{{\n{text}}}\n")
    }

    fn any_type(&mut self) -> Ty {
        if self.one_in(2) { Ty::Int } else { self.pick(&TYPES) }
    }

    pub fn declaration(&mut self, ty: Ty, is_variable: bool) -> String {
        let (value, name) = (self.value(ty, 2), self.fresh("v"));
        self.add(&name, ty, if is_variable { Kind::Local } else { Kind::Fixed });
        let keyword = if is_variable {
            self.spell(["var ", "", ""])
        } else {
            self.spell(["let ", "const ", "const "])
        };
        format!("{keyword}{} = {value};\n", self.declarator(&name, ty))
    }

    fn jump(&mut self) -> String {
        let labels: Vec<_> = self.loops.iter().flatten().cloned().collect();
        match (self.below(5), self.result) {
            (0, Some(ty)) => format!("return {};\n", self.value(ty, 2)),
            (1 | 2, _) if !labels.is_empty() => format!("break {};\n", self.pick(&labels)),
            _ if self.loops.is_empty() => String::new(),
            _ => self.pick(&["break;\n", "continue;\n"]).into(),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        match (self.below(16), depth.checked_sub(1)) {
            (0 | 1, _) => {
                let is_variable = self.one_in(2);
                self.declaration(ty, is_variable)
            }
            (2, _) => format!("note({});\n", self.value(Ty::Int, 3)),
            (3 | 4, _) => self.call(None, 2).map_or(String::new(), |call| call + ";\n"),
            (5, _) => format!("if ({}) {{\n{}}}\n", self.value(Ty::Bool, 2), self.jump()),
            (6, _) if self.is_wgsl() => {
                let (pointer, place) = (self.fresh("r"), self.place(Ty::Array, 2));
                let (between, index) = (self.assignment(Ty::Int, 1), self.value(Ty::Int, 1));
                format!(
                    "let {pointer} = &{place}[{index}];\n{between};\n*{pointer} += {};\n",
                    self.value(Ty::Int, 2)
                )
            }
            (7 | 8, Some(depth)) => {
                let (condition, accept) = (self.value(Ty::Bool, 3), self.block(depth));
                match self.below(3) {
                    0 => format!("if ({condition}) {accept}"),
                    1 => format!("if ({condition}) {accept}else {}", self.block(depth)),
                    _ => format!(
                        "if ({condition}) {accept}else if ({}) {}",
                        self.value(Ty::Bool, 2),
                        self.block(depth)
                    ),
                }
            }
            (9..12, Some(depth)) => self.repeat(depth),
            (12, Some(depth)) => self.switch(depth),
            _ => self.assignment(ty, 3) + ";\n",
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        let (outer, counter, turns) = (self.variables.clone(), self.fresh("i"), 1 + self.below(6));
        let label =
            (self.language == Language::Slang && self.one_in(2)).then(|| self.fresh("outer"));
        let named = label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let declared =
            format!("{}{}", self.spell(["var ", "", ""]), self.declarator(&counter, Ty::Int));
        self.add(&counter, Ty::Int, Kind::Fixed);
        let also = if self.one_in(2) {
            format!(" && ({} || {counter} < 2)", self.value(Ty::Bool, 2))
        } else {
            String::new()
        };
        let (shape, step) = (self.below(5), self.assignment(Ty::Int, 2));
        self.loops.push(label);
        let text = match (shape, self.is_wgsl()) {
            (0, _) => format!(
                "{named}for ({declared} = 0; {counter} < {turns}{also}; {counter}++) {}",
                self.block(depth)
            ),
            (1, _) => format!(
                "{named}for ({declared} = {turns}; {counter} >= -1{also}; {counter} -= 2) {}",
                self.block(depth)
            ),
            (2, true) => format!(
                "{declared} = 0;\nwhile ({counter} < {turns}{also}) {{\n{counter}++;\n{}}}\n",
                self.block(depth)
            ),
            (_, true) => {
                // `continuing` sees what the body declares before its first `continue`.
                let (seen, body) = (self.declaration(Ty::Int, shape == 3), self.block(depth));
                let around = (std::mem::take(&mut self.loops), self.result.take());
                let (continuing, stops) = (self.statements(0, 2), self.value(Ty::Bool, 2));
                (self.loops, self.result) = around;
                format!(
                    "{declared} = 0;\nloop {{\nif ({counter} > 9) {{ break; }}\n{seen}{body}continuing {{\n{counter}++;\n{continuing}\
                     break if {counter} > {turns} || {stops};\n}}\n}}\n"
                )
            }
            (2, _) => format!(
                "{declared} = 0;\n{named}while ({counter}++ < {turns}{also}) {}",
                self.block(depth)
            ),
            (3, _) => format!(
                "{declared} = 0;\n{named}do {}while (++{counter} < {turns}{also});\n",
                self.block(depth)
            ),
            _ => format!(
                "{named}for ({declared} = 0; {counter} < {turns}; {step}, {counter}++) {}",
                self.block(depth)
            ),
        };
        self.loops.pop();
        self.variables = outer;
        text
    }

    fn switch(&mut self, depth: u32) -> String {
        let mut text = format!("switch ({} & 7) {{\n", self.value(Ty::Int, 2));
        let (count, default) = (2 + self.below(4), self.below(6));
        for case in 0..count {
            let label = if case == default { "default".into() } else { format!("case {case}") };
            text += &match (self.is_wgsl(), self.below(5)) {
                (true, 0) if case != default => {
                    format!("{label}, {} {}", case + 5, self.block(depth))
                }
                (true, _) => format!("{label} {}", self.block(depth)),
                (_, 0) if case + 1 < count => format!("{label}:\n"),
                (_, 1) => format!("{label}: {}", self.block(depth)),
                (_, 2) => format!(
                    "{label}: note({case});\nif ({}) {{ break; }}\n",
                    self.value(Ty::Bool, 1)
                ),
                _ => format!("{label}: {}break;\n", self.block(depth)),
            };
        }
        text + if self.is_wgsl() && default >= count { "default {}\n}\n" } else { "}\n" }
    }
}
