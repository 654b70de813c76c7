//! What a name means, and the type of an expression.

use super::builtins::{Builtins, Entry};
use super::declarations::Symbol;
use super::tokens::is_word_letter;
use super::types::{self, Numeric};
use super::{Analysis, Item, Kind};
use shaderlens_model::{Language, Scalar};
use std::cell::Cell;
use std::ops::Range;

/// Operands that one question may look at, and how deep it may follow them.
const FUEL: u32 = 20_000;
const DEPTH: u32 = 48;

pub(super) enum Meaning<'a> {
    /// One symbol, or a function's overloads.
    Declared(Vec<&'a Symbol>),
    Builtin(Vec<&'a Entry>),
    Swizzle(String),
    Numeric(Numeric),
}

pub(super) struct Resolver<'a> {
    analysis: &'a Analysis,
    builtins: &'a Builtins,
    language: Language,
    fuel: Cell<u32>,
    depth: Cell<u32>,
}

/// A type, and whether it is only a literal's, which gives way to the other operand's.
#[derive(Clone)]
struct Typed {
    ty: String,
    is_literal: bool,
}

impl From<String> for Typed {
    fn from(ty: String) -> Self {
        Self { ty, is_literal: false }
    }
}

impl Analysis {
    pub(super) fn resolver<'a>(&'a self, builtins: &'a Builtins) -> Resolver<'a> {
        Resolver {
            analysis: self,
            builtins,
            language: self.language,
            fuel: FUEL.into(),
            depth: 0.into(),
        }
    }
}

impl<'a> Resolver<'a> {
    /// Gives `None` once the question has cost too much.
    fn nested<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let depth = Some(self.depth.get()).filter(|&depth| depth < DEPTH)?;
        self.depth.set(depth + 1);
        let result = work();
        self.depth.set(depth);
        result
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        let symbols = &self.analysis.symbols;
        self.analysis.by_name.get(name).into_iter().flatten().map(move |&index| &symbols[index])
    }

    pub fn meaning(&self, at: usize) -> Option<Meaning<'a>> {
        let tokens = &self.analysis.tokens;
        let (word, span) = (tokens.get(at), tokens.span(at));
        if let Some(declared) = self.named(word).find(|symbol| symbol.name == span) {
            return Some(Meaning::Declared(vec![declared]));
        }
        match tokens.get(at.wrapping_sub(1)) {
            "." | "::" => self.member(&self.type_before(at - 1)?, word),
            "@" => builtin(self.builtins.attributes(), word),
            _ => self.name(at),
        }
    }

    fn name(&self, at: usize) -> Option<Meaning<'a>> {
        let tokens = &self.analysis.tokens;
        let (word, offset) = (tokens.get(at), tokens.span(at).start as usize);
        let mut visible: Vec<&Symbol> =
            self.named(word).filter(|symbol| symbol.is_visible_at(offset)).collect();
        // A name that is declared thousands of times is that much dearer to look up.
        self.fuel.set(self.fuel.get().saturating_sub(self.named(word).count() as u32 / 64));
        // In WGSL a member is never in scope.
        visible.retain(|symbol| self.language != Language::Wgsl || symbol.owner.is_none());
        if let Some(innermost) = visible.iter().map(|symbol| symbol.scope.len()).min() {
            visible.retain(|symbol| symbol.scope.len() == innermost);
            return Some(Meaning::Declared(visible));
        }
        let whole = tokens.spell(at..tokens.after_angles(at + 1).unwrap_or(at + 1));
        let numeric =
            Numeric::parse(word, self.language).or_else(|| Numeric::parse(&whole, self.language));
        numeric.map(Meaning::Numeric).or_else(|| builtin(self.builtins.globals(), word))
    }

    fn member(&self, owner: &str, name: &str) -> Option<Meaning<'a>> {
        if let Some(swizzled) =
            Numeric::parse(owner, self.language).and_then(|it| it.swizzle(name, self.language))
        {
            return Some(Meaning::Swizzle(swizzled.name(self.language)));
        }
        let owners = self.owners(owner);
        let members: Vec<&Symbol> =
            self.named(name).filter(|symbol| self.is_owned(symbol, &owners)).collect();
        if members.is_empty() {
            builtin(self.builtins.methods(owner), name)
        } else {
            Some(Meaning::Declared(members))
        }
    }

    pub fn members(&self, owner: &str) -> Vec<&'a Symbol> {
        let owners = self.owners(owner);
        self.analysis.symbols.iter().filter(|symbol| self.is_owned(symbol, &owners)).collect()
    }

    fn is_owned(&self, symbol: &Symbol, owners: &[String]) -> bool {
        symbol.owner.is_some_and(|owner| {
            owners.iter().any(|it| *it == self.analysis.tokens.text[owner.range()])
        })
    }

    /// The name of a type, and of those that it inherits from.
    fn owners(&self, ty: &str) -> Vec<String> {
        let mut owners: Vec<String> =
            types::split(ty).0.rsplit([':', '.']).take(1).map(String::from).collect();
        for next in 0..16 {
            let Some(name) = owners.get(next) else { break };
            let bases = self.named(name).flat_map(|symbol| &symbol.bases).take(16);
            owners.extend(
                bases
                    .map(|base| self.analysis.tokens.text[base.range()].to_owned())
                    .collect::<Vec<_>>(),
            );
        }
        owners
    }

    /// Looks through aliases, pointers and constant buffers.
    fn plain(&self, mut ty: String) -> String {
        for _ in 0..16 {
            let alias = self
                .named(&ty)
                .find(|symbol| symbol.kind == Kind::Type)
                .and_then(|it| it.ty.clone());
            let (name, arguments) = types::split(&ty);
            ty = match (alias, name, &arguments[..]) {
                (Some(target), ..) => target,
                (_, "ptr", [_, inner, ..])
                | (_, "ConstantBuffer" | "ParameterBlock", [inner, ..]) => (*inner).into(),
                _ => break,
            };
        }
        ty
    }

    fn type_of(&self, symbol: &Symbol) -> Option<Typed> {
        if let Some(ty) = &symbol.ty {
            return Some(ty.clone().into());
        }
        let value = self.expression(symbol.value.clone())?;
        Some(Typed { is_literal: value.is_literal && symbol.code.starts_with("const"), ..value })
    }

    /// With the type that was inferred for it, and a constant's value.
    pub fn declaration(&self, symbol: &Symbol) -> String {
        let mut code = symbol.code.clone();
        if let Some(typed) = self.type_of(symbol).filter(|it| symbol.ty.is_none() && !it.is_literal)
        {
            code = if code.contains("auto ") {
                code.replace("auto", &typed.ty)
            } else {
                format!("{code}: {}", typed.ty)
            };
        }
        if symbol.kind == Kind::Constant && (1..24).contains(&symbol.value.len()) {
            code = format!("{code} = {}", self.analysis.tokens.spell(symbol.value.clone()));
        }
        code
    }

    pub fn item(&self, symbol: &Symbol) -> Item {
        let detail = match symbol.kind {
            Kind::Function | Kind::Method => {
                symbol.code.find('(').map(|at| symbol.code[at..].to_owned())
            }
            _ => self.type_of(symbol).filter(|it| !it.is_literal).map(|it| it.ty),
        };
        let label = self.analysis.name(symbol).into();
        Item { label, kind: symbol.kind, detail: detail.unwrap_or_default(), info: String::new() }
    }

    /// The type of what stands before the `.` or `::` at `dot`.
    pub fn type_before(&self, dot: usize) -> Option<String> {
        let (tokens, mut start) = (&self.analysis.tokens, dot);
        loop {
            start = start.checked_sub(1)?;
            let before = |at: usize| at.wrapping_sub(1);
            if tokens.is_word(start) {
                if !matches!(tokens.get(before(start)), "." | "::") {
                    break;
                }
                start -= 1;
            } else if matches!(tokens.get(start), ")" | "]") {
                start = tokens.partner(start);
                let angles = (start.saturating_sub(24)..start)
                    .find(|&at| tokens.after_angles(at) == Some(start));
                start = angles.unwrap_or(start);
                let is_keyword =
                    matches!(tokens.get(before(start)), "return" | "else" | "if" | "while");
                if is_keyword
                    || !(tokens.is_word(before(start))
                        || matches!(tokens.get(before(start)), ")" | "]"))
                {
                    break;
                }
            } else {
                return None;
            }
        }
        let mut rest = start..dot;
        Some(self.plain(self.operand(&mut rest)?.ty))
    }

    fn expression(&self, mut rest: Range<usize>) -> Option<Typed> {
        let tokens = &self.analysis.tokens;
        // Products come first, since those of matrices change shape.
        let (mut sum, mut product) = (None, self.operand(&mut rest)?);
        let (mut compares, mut is_shift_count) = (false, false);
        while let Some(at) = rest.next() {
            let (operator, next) = (tokens.get(at), tokens.get(at + 1));
            let shifts = matches!(operator, "<" | ">") && next == operator;
            rest.start += usize::from(shifts || operator == ">" && next == "=");
            match operator {
                "?" => {
                    let colon = std::iter::successors(Some(at), |&at| Some(tokens.after(at)))
                        .take_while(|&at| at < rest.end)
                        .find(|&at| tokens.get(at) == ":")?;
                    let [yes, no] = [at + 1..colon, colon + 1..rest.end]
                        .map(|it| self.nested(|| self.expression(it)));
                    return self.combine(yes?, no?, false);
                }
                "&&" | "||"
                    if !matches!(self.language, Language::Hlsl | Language::Slang)
                        && !rest.clone().any(|at| tokens.get(at) == "?") =>
                {
                    return Some("bool".to_owned().into());
                }
                _ if shifts => is_shift_count = true,
                "<" | ">" | "<=" | "==" | "!=" | "&&" | "||" => {
                    (compares, is_shift_count) = (true, false)
                }
                "&" | "|" | "^" => is_shift_count = false,
                "+" | "-" | "*" | "/" | "%" => {}
                _ => return None,
            }
            let right = self.operand(&mut rest)?;
            if is_shift_count {
                continue;
            } else if matches!(operator, "*" | "/" | "%") {
                product = self.combine(product, right, operator == "*")?;
            } else {
                let left = std::mem::replace(&mut product, right);
                sum = Some(sum.map_or(Some(left.clone()), |sum| self.combine(sum, left, false))?);
            }
        }
        let whole = sum.map_or(Some(product.clone()), |sum| self.combine(sum, product, false))?;
        if !compares {
            return Some(whole);
        }
        let length = if self.language == Language::Glsl { 1 } else { self.numeric(&whole)?.length };
        Some(Numeric { length, ..Numeric::scalar(Scalar::Bool) }.name(self.language).into())
    }

    fn numeric(&self, typed: &Typed) -> Option<Numeric> {
        Numeric::parse(&self.plain(typed.ty.clone()), self.language)
    }

    fn combine(&self, left: Typed, right: Typed, multiplies: bool) -> Option<Typed> {
        let (first, second) = (self.numeric(&left)?, self.numeric(&right)?);
        let is_literal = left.is_literal && right.is_literal;
        let rank = |numeric: Numeric, typed: &Typed| {
            (numeric.scalar.is_float(), !typed.is_literal, numeric.scalar)
        };
        let scalar = rank(first, &left).max(rank(second, &right)).2;
        let is_algebra = multiplies && matches!(self.language, Language::Wgsl | Language::Glsl);
        let (length, columns) =
            match ((first.length, first.columns), (second.length, second.columns)) {
                ((1, 1), shape) | (shape, (1, 1)) => shape,
                ((_, 1), (_, columns @ 2..)) if is_algebra => (columns, 1),
                ((length, 2..), (_, columns)) if is_algebra => (length, columns),
                (first, second) => Some(first).filter(|_| first == second)?,
            };
        Some(Typed { ty: Numeric { scalar, length, columns }.name(self.language), is_literal })
    }

    /// Takes prefix operators, a primary expression, and the members and indices after it.
    fn operand(&self, rest: &mut Range<usize>) -> Option<Typed> {
        let tokens = &self.analysis.tokens;
        self.nested(|| {
            let at = rest.next()?;
            let mut typed = match tokens.get(at) {
                "-" | "+" | "~" | "!" => return self.operand(rest),
                "*" => return Some(self.plain(self.operand(rest)?.ty).into()),
                "&" => return Some(format!("ptr<_, {}>", self.operand(rest)?.ty).into()),
                "(" => {
                    rest.start = tokens.after(at);
                    let inner = self.expression(at + 1..tokens.partner(at))?;
                    let starts_operand = |it| is_word_letter(it) || it == '(';
                    // Only a cast has an operand straight after it.
                    if rest.start < rest.end && tokens.get(rest.start).starts_with(starts_operand) {
                        self.operand(rest);
                        return Some(inner);
                    }
                    inner
                }
                "true" | "false" => "bool".to_owned().into(),
                "this" => self.own_type(at)?.into(),
                _ if tokens.is_word(at) => self.applied(self.name(at), at, rest, "")?,
                word => self.literal(word)?,
            };
            while rest.start < rest.end && matches!(tokens.get(rest.start), "." | "::" | "[") {
                let (at, owner) = (rest.start, self.plain(typed.ty));
                rest.start = tokens.after(at) + usize::from(tokens.get(at) != "[");
                typed = match tokens.get(at) {
                    "[" => types::element(&owner, self.language)?.into(),
                    _ => {
                        self.applied(self.member(&owner, tokens.get(at + 1)), at + 1, rest, &owner)?
                    }
                };
            }
            Some(typed)
        })
    }

    fn own_type(&self, at: usize) -> Option<String> {
        let offset = self.analysis.tokens.span(at).start as usize;
        let methods = self
            .analysis
            .symbols
            .iter()
            .filter(|it| it.kind != Kind::Variable && it.is_visible_at(offset));
        let owner = methods.filter_map(|symbol| symbol.owner).next_back()?;
        Some(self.analysis.tokens.text[owner.range()].into())
    }

    /// The name at `at`, with any type arguments and call after it.
    fn applied(
        &self,
        meaning: Option<Meaning>,
        at: usize,
        rest: &mut Range<usize>,
        owner: &str,
    ) -> Option<Typed> {
        let (tokens, word) = (&self.analysis.tokens, self.analysis.tokens.get(at));
        let open =
            tokens.after_angles(at + 1).filter(|&open| tokens.get(open) == "(").unwrap_or(at + 1);
        let (mut arguments, spelt) = (Vec::new(), tokens.spell(at..open));
        if open < rest.end && tokens.get(open) == "(" {
            let (mut first, mut next) = (open + 1, open + 1);
            while next <= tokens.partner(open) && arguments.len() < 16 {
                if matches!(tokens.get(next), "," | ")") {
                    arguments.push(std::mem::replace(&mut first, next + 1)..next);
                }
                next = tokens.after_angles(next).unwrap_or(tokens.after(next));
            }
            rest.start = tokens.after(open);
        }
        if self.language == Language::Wgsl
            && open == at + 1
            && let Some(length @ ("2" | "3" | "4")) = word.strip_prefix("vec")
        {
            let part = |range: &Range<usize>| {
                let typed = self.expression(range.clone())?;
                Some(Typed {
                    ty: Numeric::scalar(self.numeric(&typed)?.scalar).name(self.language),
                    ..typed
                })
            };
            let scalar = arguments
                .iter()
                .map(part)
                .reduce(|left, right| self.combine(left?, right?, false))??;
            return Some(Typed { ty: format!("vec{length}<{}>", scalar.ty), ..scalar });
        }
        match meaning? {
            Meaning::Numeric(_) => Some(spelt.into()),
            Meaning::Swizzle(ty) => Some(ty.into()),
            Meaning::Declared(symbols) if symbols[0].kind == Kind::Type => Some(spelt.into()),
            Meaning::Declared(symbols) => {
                // Overloads that disagree, and types that depend on a parameter, are left unknown.
                let typed = self
                    .type_of(symbols[0])
                    .filter(|_| symbols.iter().all(|it| it.ty == symbols[0].ty))?;
                Some(typed).filter(|it| symbols[0].kind != Kind::Function || self.is_known(&it.ty))
            }
            Meaning::Builtin(entries) => match types::split(&spelt).1[..] {
                [ty] if matches!(word, "bitcast" | "bit_cast" | "reinterpret" | "Load") => {
                    Some(ty.to_owned().into())
                }
                [_, ..] if word == "array" => Some(spelt.clone().into()),
                _ => {
                    let fitting =
                        entries.iter().find(|entry| entry.parameters.len() == arguments.len());
                    self.result(fitting.unwrap_or(&entries[0]), &arguments, owner)
                }
            },
        }
    }

    fn is_known(&self, ty: &str) -> bool {
        ty.contains(['<', '['])
            || Numeric::parse(ty, self.language).is_some()
            || self.named(ty).any(|symbol| !symbol.is_parameter)
    }

    fn result(&self, entry: &Entry, arguments: &[Range<usize>], owner: &str) -> Option<Typed> {
        if let Some(numeric) = Numeric::parse(&entry.result, Language::Wgsl) {
            return Some(numeric.name(self.language).into());
        }
        if entry.result == "Element" {
            return types::element(owner, self.language).map(Typed::from);
        }
        if let ("Product", [left, right]) = (entry.result.as_str(), arguments) {
            let [left, right] = [left, right].map(|it| self.numeric(&self.expression(it.clone())?));
            return Some(left?.hlsl_product(right?)?.name(self.language).into());
        }
        if entry.result == "Texel" {
            let texture = self.plain(self.expression(arguments.first()?.clone())?.ty);
            return Some(texel(&texture)?.name(self.language).into());
        }
        let generic = entry.parameters.iter().zip(arguments).filter(|(ty, _)| *ty == "T");
        let typed = generic.map(|(_, range)| self.expression(range.clone()));
        let typed = typed.reduce(|left, right| self.combine(left?, right?, false))??;
        let numeric = self.numeric(&typed)?;
        let result = match entry.result.as_str() {
            "T" => return Some(typed),
            "Scalar" => Numeric::scalar(numeric.scalar),
            shaped => Numeric {
                scalar: Numeric::parse(shaped.strip_suffix('N')?, Language::Wgsl)?.scalar,
                ..numeric
            },
        };
        Some(result.name(self.language).into())
    }

    fn literal(&self, text: &str) -> Option<Typed> {
        let text = text.to_ascii_lowercase();
        text.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit()).then_some(())?;
        let is_hex = text.starts_with("0x") && !text.contains('p');
        let suffix = text.trim_start_matches(|it: char| {
            it.is_ascii_digit() || ".+-epx".contains(it) || is_hex && it.is_ascii_hexdigit()
        });
        let scalar = match suffix {
            "" if !is_hex && text.contains(['.', 'e', 'p']) => Scalar::F32,
            "" | "i" => Scalar::I32,
            "u" => Scalar::U32,
            "f" => Scalar::F32,
            "h" | "hf" => Scalar::F16,
            _ => return None,
        };
        Some(Typed {
            ty: Numeric::scalar(scalar).name(self.language),
            is_literal: suffix.is_empty(),
        })
    }
}

fn builtin<'a>(entries: impl Iterator<Item = &'a Entry>, name: &str) -> Option<Meaning<'a>> {
    let entries: Vec<&Entry> = entries.filter(|entry| entry.label() == name).collect();
    (!entries.is_empty()).then_some(Meaning::Builtin(entries))
}

/// What reading a WGSL or GLSL texture gives.
fn texel(texture: &str) -> Option<Numeric> {
    let has = |parts: &[&str]| parts.iter().any(|part| texture.contains(part));
    let scalar = match texture {
        _ if has(&["depth", "Shadow"]) => return Some(Numeric::scalar(Scalar::F32)),
        _ if has(&["u32>", "uint", "usampler", "uimage"]) => Scalar::U32,
        _ if has(&["i32>", "sint", "isampler", "iimage"]) => Scalar::I32,
        _ if has(&["texture", "sampler", "image"]) => Scalar::F32,
        _ => return None,
    };
    Some(Numeric { scalar, length: 4, columns: 1 })
}
