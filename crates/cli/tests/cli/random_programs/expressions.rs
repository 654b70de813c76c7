//! Random values and places. None is a constant expression, for which WGSL has stricter rules.

use super::generator::{Generator, Kind, Mode, OWN_WORDS, Ty, Variable};
use shaderlens_model::Language;

impl Generator {
    pub fn variable(&mut self, ty: Ty) -> String {
        let fitting: Vec<_> = self.variables.iter().filter(|it| it.ty == ty).cloned().collect();
        self.pick(&fitting).name
    }

    /// Inside its bounds, unless the language clamps it.
    fn index(&mut self, length: usize, depth: u32) -> String {
        match self.below(if self.is_wgsl() { 5 } else { 3 }) {
            0 => format!("{}", self.below(length)),
            1 => format!("{} % {length}u", self.value(Ty::Uint, depth)),
            2 => format!("{} & {}", self.value(Ty::Int, depth), if length > 3 { 3 } else { 1 }),
            3 => self.value(Ty::Int, depth),
            _ => self.value(Ty::Uint, depth),
        }
    }

    /// A part of a variable that `accepts`, and that variable's name.
    fn part(
        &mut self,
        ty: Ty,
        depth: u32,
        components: bool,
        accepts: &dyn Fn(&Variable) -> bool,
    ) -> Option<(String, String)> {
        let holds = |outer: Ty| match (outer, ty) {
            (Ty::Vector, Ty::Int) | (Ty::Matrix, Ty::Float) => components,
            (Ty::Struct, Ty::Float) => components,
            (Ty::Array, Ty::Int) => true,
            _ => outer == ty || outer == Ty::Struct && ty != Ty::Bool,
        };
        let fitting: Vec<_> =
            self.variables.iter().filter(|it| holds(it.ty) && accepts(it)).cloned().collect();
        let root = (!fitting.is_empty()).then(|| self.pick(&fitting))?;
        let (mut text, mut now) = (root.name.clone(), root.ty);
        while now != ty {
            let (step, next) = match (now, ty) {
                (Ty::Struct, Ty::Int) => {
                    let choices = [(".a", Ty::Int), (".b", Ty::Array), (".v", Ty::Vector)];
                    let (member, next) = self.pick(&choices[..2 + usize::from(components)]);
                    (member.into(), next)
                }
                (Ty::Struct, Ty::Uint) => (".u".into(), ty),
                (Ty::Struct, Ty::Array) => (".b".into(), ty),
                (Ty::Struct, Ty::Vector) => (".v".into(), ty),
                (Ty::Struct, _) => (".m".into(), Ty::Matrix),
                (Ty::Vector, _) if self.one_in(2) => (self.pick(&[".x", ".y", ".z"]).into(), ty),
                (Ty::Vector, _) => (format!("[{}]", self.index(3, depth)), ty),
                (Ty::Array, _) => (format!("[{}]", self.index(5, depth)), ty),
                _ => (format!("[{}][{}]", self.index(2, depth), self.index(3, depth)), ty),
            };
            (text, now) = (text + &step, next);
        }
        Some((text, root.name))
    }

    /// A word of the buffer or of workgroup memory that is this invocation's own.
    fn shared_word(&mut self, depth: u32) -> (String, String) {
        if self.one_in(4) {
            return ("w[id]".into(), "w".into());
        }
        let (buffer, word) = (self.spell(["o", "o.data", "o"]), self.value(Ty::Uint, depth));
        (format!("{buffer}[id * {OWN_WORDS}u + {word} % 15u]"), "o".into())
    }

    pub fn place(&mut self, ty: Ty, depth: u32) -> String {
        if ty == Ty::Int && self.one_in(5) {
            return self.shared_word(depth).0;
        }
        let (place, _) = self.part(ty, depth, true, &|it| it.kind != Kind::Fixed).unwrap();
        let swizzles = ty == Ty::Vector && !self.is_wgsl() && self.one_in(3);
        place + if swizzles { self.pick(&[".zxy", ".yxz"]) } else { "" }
    }

    pub fn call(&mut self, result: Option<Ty>, depth: u32) -> Option<String> {
        let fitting: Vec<_> = self
            .functions
            .iter()
            .filter(|it| result.is_none_or(|ty| it.result == ty))
            .cloned()
            .collect();
        let function = (!fitting.is_empty()).then(|| self.pick(&fitting))?;
        let (mut arguments, mut roots, is_wgsl) = (Vec::new(), Vec::new(), self.is_wgsl());
        for (ty, mode) in function.parameters {
            if mode == Mode::In {
                arguments.push(self.value(ty, depth));
                continue;
            }
            // No language says which of two outputs to one variable is stored last.
            let accepts = |it: &Variable| {
                (it.kind == Kind::Local || it.kind == Kind::Global && !is_wgsl)
                    && !roots.contains(&it.name)
            };
            let is_shared = ty == Ty::Int && !is_wgsl && roots.is_empty() && self.one_in(6);
            let (place, root) = if is_shared {
                self.shared_word(depth)
            } else {
                self.part(ty, depth, !is_wgsl, &accepts)?
            };
            arguments.push(if is_wgsl { format!("&{place}") } else { place });
            roots.push(root);
        }
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    /// It can be an operand as it is.
    pub fn value(&mut self, ty: Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.variable(ty) };
        let is_plain = !matches!(ty, Ty::Array | Ty::Struct);
        match self.below(16) {
            0 => self.variable(ty),
            1 | 2 => self.part(ty, depth, true, &|_| true).unwrap().0,
            3 | 4 => self.call(Some(ty), depth).unwrap_or_else(|| self.computed(ty, depth)),
            5 if !self.is_wgsl() && is_plain => {
                format!(
                    "({} ? {} : {})",
                    self.value(Ty::Bool, depth),
                    self.value(ty, depth),
                    self.value(ty, depth)
                )
            }
            5 if is_plain && ty != Ty::Matrix => {
                format!(
                    "select({}, {}, {})",
                    self.value(ty, depth),
                    self.value(ty, depth),
                    self.value(Ty::Bool, depth)
                )
            }
            6 | 7 if !self.is_wgsl() && is_plain => format!("({})", self.assignment(ty, depth)),
            8 if matches!(self.language, Language::Hlsl | Language::Glsl) && is_plain => {
                format!("({}, {})", self.assignment(Ty::Int, depth), self.value(ty, depth))
            }
            _ => self.computed(ty, depth),
        }
    }

    /// With `operator`, the right operand for it.
    fn arithmetic(&mut self, ty: Ty, depth: u32) -> (&'static str, String) {
        let operator = self.pick(&["+", "-", "*", "^", "&", "|", "/", "%", "<<", ">>"]);
        let (suffix, is_shift) = (if ty == Ty::Uint { "u" } else { "" }, operator.len() == 2);
        // GLSL leaves the remainder of a negative number open.
        let operator = if operator == "%" && ty != Ty::Uint && self.language == Language::Glsl {
            "/"
        } else {
            operator
        };
        let own = if ty == Ty::Vector
            && self.one_in(2)
            && (!self.is_wgsl() || "+-*/%".contains(operator))
        {
            Ty::Int
        } else {
            ty
        };
        let right = match operator {
            _ if is_shift && ty == Ty::Vector && self.is_wgsl() => {
                format!("vec3u({})", self.value(ty, depth))
            }
            _ if is_shift && self.one_in(3) => format!("{}u", self.below(32)),
            _ if is_shift && matches!(self.language, Language::Glsl | Language::Slang) => {
                format!("({} & 31u)", self.value(Ty::Uint, depth))
            }
            _ if is_shift => self.value(Ty::Uint, depth),
            _ if own != Ty::Vector && self.one_in(3) => format!("{}{suffix}", 1 + self.below(9)),
            "/" | "%" if !self.is_wgsl() => {
                format!("(({} & 7{suffix}) + 1{suffix})", self.value(own, depth))
            }
            _ => self.value(own, depth),
        };
        (operator, right)
    }

    pub fn assignment(&mut self, ty: Ty, depth: u32) -> String {
        let place = self.place(ty, depth);
        let is_integer = matches!(ty, Ty::Int | Ty::Uint | Ty::Vector);
        match self.below(4) {
            0 if is_integer && (ty != Ty::Vector || !self.is_wgsl()) => {
                match self.pick(&["++", "--"]) {
                    step if self.is_wgsl() || self.one_in(2) => format!("{place}{step}"),
                    step => format!("{step}{place}"),
                }
            }
            1 | 2 if is_integer => {
                let (operator, right) = self.arithmetic(ty, depth);
                format!("{place} {operator}= {right}")
            }
            _ => format!("{place} = {}", self.value(ty, depth)),
        }
    }

    fn computed(&mut self, ty: Ty, depth: u32) -> String {
        let name = self.type_name(ty);
        let (int, float) = (self.type_name(Ty::Int), self.type_name(Ty::Float));
        match (ty, self.below(12)) {
            (Ty::Int, 0) => format!("note({})", self.value(ty, depth)),
            (Ty::Int, 1) => self.shared_word(depth).0,
            (Ty::Int, 2) => format!("{int}({})", self.value(Ty::Uint, depth)),
            (Ty::Int, 3) => format!("{int}({})", self.sum_of_floats(depth)),
            (Ty::Int | Ty::Uint, 4) if self.is_wgsl() => match self.below(3) {
                0 => format!("{name}({} * 536870912.0)", self.value(Ty::Float, depth)),
                1 => format!(
                    "extractBits({}, {}, {})",
                    self.value(ty, depth),
                    self.value(Ty::Uint, depth),
                    self.value(Ty::Uint, depth)
                ),
                _ => format!(
                    "insertBits({}, {}, {} % 40u, 9u)",
                    self.value(ty, depth),
                    self.value(ty, depth),
                    self.value(Ty::Uint, depth)
                ),
            },
            (Ty::Int, 4) => format!("{int}({})", self.value(Ty::Bool, depth)),
            (Ty::Uint, 0..=2) => format!("{name}({})", self.value(Ty::Int, depth)),
            (Ty::Vector, 0 | 1) => {
                format!(
                    "{name}({}, {}, {})",
                    self.value(Ty::Int, depth),
                    self.value(Ty::Int, depth),
                    self.value(Ty::Int, depth)
                )
            }
            (Ty::Vector, 2) => self.value(ty, depth) + self.pick(&[".zyx", ".xxy"]),
            (Ty::Int | Ty::Uint | Ty::Vector, 5) => {
                format!(
                    "{}({}, {})",
                    self.pick(&["min", "max"]),
                    self.value(ty, depth),
                    self.value(ty, depth)
                )
            }
            (Ty::Int | Ty::Vector, 6) => {
                format!("({}{})", self.pick(&["- ", "~"]), self.value(ty, depth))
            }
            (Ty::Int | Ty::Uint | Ty::Vector, _) => {
                let (left, (operator, right)) = (self.value(ty, depth), self.arithmetic(ty, depth));
                format!("({left} {operator} {right})")
            }
            (Ty::Float, 0..4) => format!("clamp({}, -8.0, 8.0)", self.whole(depth)),
            (Ty::Float, _) => format!("({float}({} & 15) * 0.5 - 3.0)", self.value(Ty::Int, depth)),
            (Ty::Bool, 0..4) => format!(
                "({} {} {})",
                self.value(ty, depth),
                self.pick(&["&&", "||"]),
                self.value(ty, depth)
            ),
            (Ty::Bool, 4) => format!("(!{})", self.value(ty, depth)),
            (Ty::Bool, _) => {
                let (of, operator) = (
                    self.pick(&[Ty::Int, Ty::Uint, Ty::Float]),
                    self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                );
                let left = self.value(of, depth);
                let right = if of == Ty::Int && self.one_in(2) {
                    format!("{}", self.below(7))
                } else {
                    self.value(of, depth)
                };
                format!("({left} {operator} {right})")
            }
            (Ty::Matrix, 0..6) => {
                let parts: Vec<_> = (0..6).map(|_| self.value(Ty::Float, depth.min(1))).collect();
                format!("{name}({})", parts.join(", "))
            }
            (Ty::Array, 0..6) if matches!(self.language, Language::Wgsl | Language::Glsl) => {
                let parts: Vec<_> = (0..5).map(|_| self.value(Ty::Int, depth.min(1))).collect();
                format!("{}({})", self.spell([name, "int[5]", ""]), parts.join(", "))
            }
            _ => self.part(ty, depth, true, &|_| true).unwrap().0,
        }
    }

    fn whole(&mut self, depth: u32) -> String {
        format!("floor({})", self.sum_of_floats(depth))
    }

    /// A product or two, which may be finer and larger than a variable should hold.
    fn sum_of_floats(&mut self, depth: u32) -> String {
        let [one, other, third] = [(); 3].map(|()| self.value(Ty::Float, depth.min(1)));
        if self.one_in(2) {
            return format!("{one} * {other} - {third}");
        }
        let (matrix, vector) = (self.value(Ty::Matrix, depth), self.spell(["vec", "vec", "float"]));
        match (self.spell([true, true, false]), self.one_in(2)) {
            (true, true) => format!("({matrix} * {vector}2({one}, {other})).z"),
            (true, false) => format!("({vector}3({one}, {other}, {third}) * {matrix}).y"),
            (false, true) => format!("mul({vector}2({one}, {other}), {matrix}).z"),
            (false, false) => format!("mul({matrix}, {vector}3({one}, {other}, {third})).y"),
        }
    }
}
