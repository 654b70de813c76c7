//! Finds declarations by their shapes, starting afresh at every statement and line.

use super::Kind;
use super::tokens::Tokens;
use shaderlens_model::{Language, Span};
use std::ops::Range;

pub struct Symbol {
    pub name: Span,
    pub kind: Kind,
    /// As written: a value's type, a function's result, or what an alias stands for.
    pub ty: Option<String>,
    /// The tokens of its initialiser.
    pub value: Range<usize>,
    /// The declaration, as a hover shows it.
    pub code: String,
    /// The bytes where its bare name means it.
    pub scope: Range<usize>,
    /// The type or namespace that it is a member of.
    pub owner: Option<Span>,
    /// For a type, the types that it inherits members from.
    pub bases: Vec<Span>,
    pub is_parameter: bool,
}

impl Symbol {
    pub fn is_visible_at(&self, offset: usize) -> bool {
        self.scope.contains(&offset)
    }
}

pub const QUALIFIERS: &str = "const static uniform in out inout groupshared shared buffer readonly writeonly \
    coherent globallycoherent volatile restrict highp mediump lowp flat smooth noperspective nointerpolation \
    linear centroid sample invariant precise row_major column_major extern inline export public private \
    internal override no_diff unsigned unorm snorm property";
pub const STATEMENTS: &str = "return else case default do break continue discard if for while switch defer \
    import precision is as enable requires diagnostic loop continuing const_assert where using";

pub fn is_one_of(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

#[derive(Clone)]
struct Scope {
    /// The token that ends it.
    last: usize,
    bytes: Range<usize>,
    owner: Option<Span>,
    /// Whether a name is known only after its declaration.
    in_order: bool,
    /// Whether a name declared here is a member even though it is visible outside.
    is_block: bool,
}

struct Finder<'a> {
    tokens: &'a Tokens,
    language: Language,
    symbols: Vec<Symbol>,
    scopes: Vec<Scope>,
}

pub fn find(tokens: &Tokens, language: Language) -> Vec<Symbol> {
    let file = Scope {
        last: usize::MAX,
        bytes: 0..usize::MAX,
        owner: None,
        in_order: false,
        is_block: false,
    };
    let mut finder = Finder { tokens, language, symbols: Vec::new(), scopes: vec![file] };
    for &(name, line) in &tokens.macros {
        let code = tokens.text[line.range()].lines().take(8).collect::<Vec<_>>().join("\n");
        finder.add(name, Kind::Constant, None, code);
    }
    let mut at = 0;
    while at < tokens.len() {
        while finder.scopes.pop_if(|scope| scope.last < at).is_some() {}
        let before = tokens.get(at.wrapping_sub(1));
        let in_header = before == "(" && matches!(tokens.get(at.wrapping_sub(2)), "for" | "if");
        let next_member =
            before == "," && language == Language::Wgsl && finder.scope().owner.is_some();
        let may_start =
            tokens.starts_line(at) || matches!(before, ";" | "{" | "}") || in_header || next_member;
        if let Some(next) = may_start.then(|| finder.declaration(at)).flatten() {
            at = next.max(at + 1);
            continue;
        }
        match tokens.get(at) {
            "{" => finder.enter(at, tokens.partner(at), None),
            "for" => finder.enter(at, finder.statement_end(tokens.after(at + 1)), None),
            _ => {}
        }
        at += 1;
    }
    finder.symbols
}

impl Finder<'_> {
    fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    fn enter(&mut self, first: usize, last: usize, owner: Option<Span>) {
        let bytes = self.tokens.span(first).end as usize..self.tokens.span(last).start as usize + 1;
        self.scopes.push(Scope { last, bytes, owner, in_order: owner.is_none(), is_block: false });
    }

    fn add(&mut self, name: Span, kind: Kind, ty: Option<String>, code: String) -> &mut Symbol {
        let Scope { mut bytes, owner, in_order, is_block, .. } = self.scope().clone();
        if in_order {
            bytes.start = name.end as usize;
        }
        let kind = match kind {
            Kind::Variable if owner.is_some() && !is_block => Kind::Property,
            Kind::Function if owner.is_some() => Kind::Method,
            _ => kind,
        };
        let (bases, is_parameter) = (Vec::new(), false);
        self.symbols.push(Symbol {
            name,
            kind,
            ty,
            value: 0..0,
            code,
            scope: bytes,
            owner,
            bases,
            is_parameter,
        });
        let last = self.symbols.len() - 1;
        &mut self.symbols[last]
    }

    /// The first of `ends` from here that is outside brackets, or where the statement must have ended.
    fn until(&self, mut at: usize, ends: &[&str]) -> usize {
        let (tokens, limit) = (self.tokens, at + 2000);
        while at < limit
            && !ends.contains(&tokens.get(at))
            && !matches!(tokens.get(at), "" | ";" | "}" | ")")
        {
            // A word at the start of a line that follows a value begins a new statement.
            let ends_value = tokens.is_word(at.wrapping_sub(1))
                || matches!(tokens.get(at.wrapping_sub(1)), "." | ")" | "]");
            if !ends.contains(&"{")
                && tokens.starts_line(at)
                && ends_value
                && tokens.is_word(at)
                && tokens.is_word(at + 1)
            {
                break;
            }
            at = tokens.after_angles(at).unwrap_or(tokens.after(at));
        }
        at
    }

    fn statement_end(&self, start: usize) -> usize {
        let end = self.until(start, &["{"]);
        self.tokens.partner(end).max(end)
    }

    /// Skips attributes and qualifiers, and returns where those worth showing begin too.
    fn prefix(&self, mut at: usize) -> (usize, usize) {
        let (tokens, mut shown) = (self.tokens, None);
        for _ in 0..32 {
            at = match (tokens.get(at), tokens.get(at + 1)) {
                ("@", _) if tokens.get(at + 2) == "(" => tokens.after(at + 2),
                ("@", _) => at + 2,
                ("[", _) => tokens.after(at),
                ("layout", "(") => tokens.after(at + 1),
                ("template" | "__generic", "<") => tokens.after_angles(at + 1).unwrap_or(at + 1),
                (word, _)
                    if self.language != Language::Wgsl
                        && tokens.is_word(at + 1)
                        && is_one_of(QUALIFIERS, word) =>
                {
                    shown.get_or_insert(at);
                    at + 1
                }
                _ => break,
            };
        }
        (shown.unwrap_or(at), at)
    }

    /// The token after the type that starts here.
    fn after_type(&self, mut at: usize) -> Option<usize> {
        let tokens = self.tokens;
        for _ in 0..8 {
            if !tokens.is_word(at) || is_one_of(STATEMENTS, tokens.get(at)) {
                return None;
            }
            at = tokens.after_angles(at + 1).unwrap_or(at + 1);
            let nests =
                tokens.get(at) == "::" || tokens.get(at) == "." && self.language == Language::Slang;
            if !nests || tokens.starts_line(at + 1) {
                break;
            }
            at += 1;
        }
        Some(self.after_brackets(at))
    }

    fn after_brackets(&self, mut at: usize) -> usize {
        while self.tokens.get(at) == "[" {
            at = self.tokens.after(at);
        }
        at
    }

    /// Returns the token to go on from.
    fn declaration(&mut self, start: usize) -> Option<usize> {
        let (tokens, (shown, at)) = (self.tokens, self.prefix(start));
        let (is_wgsl, is_slang) =
            (self.language == Language::Wgsl, self.language == Language::Slang);
        match tokens.get(at) {
            "struct" | "class" | "interface" | "enum" | "namespace" | "extension" | "cbuffer"
            | "tbuffer" => self.aggregate(at, at + 1 + usize::from(tokens.get(at + 1) == "class")),
            "__init" | "__subscript" if is_slang => Some(self.function(shown, at, None)),
            "fn" | "func" if tokens.is_word(at + 1) => Some(self.function(shown, at + 1, None)),
            "alias" | "typealias" | "using" if tokens.get(at + 2) == "=" => {
                let end = self.after_type(at + 3)?;
                self.add(
                    tokens.span(at + 1),
                    Kind::Type,
                    Some(tokens.spell(at + 3..end)),
                    tokens.spell(at..end),
                );
                Some(end)
            }
            "typedef" => {
                let name = self.after_type(at + 1).filter(|&name| tokens.is_word(name))?;
                let end = self.after_brackets(name + 1);
                let ty = tokens.spell(at + 1..name) + &tokens.spell(name + 1..end);
                self.add(tokens.span(name), Kind::Type, Some(ty), tokens.spell(at..end));
                Some(end)
            }
            "var" | "let" | "const" | "override" if is_wgsl || is_slang => {
                let name = tokens.after_angles(at + 1).unwrap_or(at + 1);
                let is_constant = is_wgsl && matches!(tokens.get(at), "const" | "override");
                self.name_first(
                    if is_wgsl { start } else { shown },
                    name,
                    if is_constant { Kind::Constant } else { Kind::Variable },
                )
            }
            _ if tokens.get(at + 1) == ":"
                && self.scope().owner.is_some()
                && (is_wgsl || is_slang) =>
            {
                self.name_first(start, at, Kind::Variable)
            }
            _ if is_wgsl => None,
            _ if tokens.get(at + 1) == "{" && shown < at => self.aggregate(shown, at),
            _ => {
                let name = self.after_type(at).filter(|&name| {
                    tokens.is_word(name) && !is_one_of(STATEMENTS, tokens.get(name))
                })?;
                // A half-typed word is not the type of the statement on the next line.
                if tokens.starts_line(name) && self.scope().in_order {
                    return None;
                }
                let ty = tokens.spell(at..name);
                if matches!(tokens.get(name + 1), "(" | "<") {
                    return Some(self.function(shown, name, Some(ty)));
                }
                Some(self.variables(&tokens.spell(shown..name), &ty, name))
            }
        }
    }

    /// `name: type = value`, where both parts may be missing.
    fn name_first(&mut self, shown: usize, name: usize, kind: Kind) -> Option<usize> {
        let tokens = self.tokens;
        tokens.is_word(name).then_some(())?;
        let typed = (tokens.get(name + 1) == ":").then(|| self.after_type(name + 2)).flatten();
        let end = typed.unwrap_or(name + 1);
        let value =
            if tokens.get(end) == "=" { end + 1..self.until(end + 1, &[","]) } else { end..end };
        let in_order = self.scope().in_order;
        let symbol = self.add(
            tokens.span(name),
            kind,
            typed.map(|end| tokens.spell(name + 2..end)),
            tokens.spell(shown..end),
        );
        if in_order {
            symbol.scope.start = tokens.span(value.end).start as usize + 1;
        }
        symbol.value = value;
        Some(end)
    }

    /// `a[2] = value, b : SEMANTIC`, after the type.
    fn variables(&mut self, prefix: &str, ty: &str, mut name: usize) -> usize {
        let tokens = self.tokens;
        let is_constant = prefix.contains("const ") && !self.scope().in_order;
        loop {
            let end = self.after_brackets(name + 1);
            let (brackets, last) = (tokens.spell(name + 1..end), self.until(end, &[","]));
            let code = format!("{prefix} {}{brackets}", tokens.get(name));
            let kind = if is_constant { Kind::Constant } else { Kind::Variable };
            let symbol = self.add(
                tokens.span(name),
                kind,
                (ty != "auto").then(|| format!("{ty}{brackets}")),
                code,
            );
            symbol.value = if tokens.get(end) == "=" { end + 1..last } else { 0..0 };
            if tokens.get(last) != "," || !tokens.is_word(last + 1) {
                return end;
            }
            name = last + 1;
        }
    }

    fn function(&mut self, shown: usize, name: usize, mut result: Option<String>) -> usize {
        let tokens = self.tokens;
        let open = tokens.after_angles(name + 1).unwrap_or(name + 1);
        let (close, mut end) = (tokens.partner(open), tokens.after(open));
        if tokens.get(end) == "->" {
            let ty = self.prefix(end + 1).1;
            end = self.after_type(ty).unwrap_or(ty);
            result = Some(tokens.spell(ty..end));
        }
        let code =
            tokens.spell(shown..end).replace("( ", "(").replace(", )", ")").replace(" )", ")");
        self.add(tokens.span(name), Kind::Function, result, code);
        let body = self.until(end, &["{"]);
        self.enter(open, tokens.partner(body).max(body), None);
        self.generics(shown, name);
        let (first_parameter, mut at) = (self.symbols.len(), open + 1);
        while at < close {
            let (shown, first) = self.prefix(at);
            if tokens.get(first + 1) == ":" {
                self.name_first(at.min(shown), first, Kind::Variable);
            } else if let Some(name) = self.after_type(first).filter(|&name| tokens.is_word(name)) {
                let end = self.after_brackets(name + 1);
                let ty = tokens.spell(first..name) + &tokens.spell(name + 1..end);
                self.add(tokens.span(name), Kind::Variable, Some(ty), tokens.spell(shown..end));
            }
            at = self.until(first, &[",", "{"]) + 1;
        }
        self.symbols[first_parameter..].iter_mut().for_each(|symbol| symbol.is_parameter = true);
        body + 1
    }

    /// Declares, in the scope just entered, the parameters in `name<...>` or a `template<...>` before it.
    fn generics(&mut self, first: usize, name: usize) {
        let tokens = self.tokens;
        let is_template = |&at: &usize| {
            matches!(tokens.get(at.wrapping_sub(1)), "template" | "__generic")
                && tokens.after_angles(at) == Some(first)
        };
        let open = (first.saturating_sub(32)..first).find(is_template).unwrap_or(name + 1);
        let Some(end) = tokens.after_angles(open) else { return };
        let (mut start, mut at) = (open + 1, open + 1);
        while at < end {
            if tokens.get(at) == "," || at == end - 1 {
                let name =
                    (start..at).find(|&it| it + 1 == at || matches!(tokens.get(it + 1), ":" | "="));
                if let Some(name) = name.filter(|&name| tokens.is_word(name)) {
                    let is_type =
                        name == start || matches!(tokens.get(start), "typename" | "class" | "each");
                    let kind = if is_type { Kind::Type } else { Kind::Constant };
                    let symbol = self.add(tokens.span(name), kind, None, tokens.spell(start..at));
                    (symbol.owner, symbol.is_parameter) = (None, true);
                    symbol.scope.start = tokens.span(open.min(first)).start as usize;
                }
                start = at + 1;
            }
            at = tokens.after_angles(at).unwrap_or(tokens.after(at));
        }
    }

    /// A struct, enum, namespace, `cbuffer` or GLSL block, and any variables after its body.
    fn aggregate(&mut self, shown: usize, name: usize) -> Option<usize> {
        let tokens = self.tokens;
        let open = Some(self.until(name + 1, &["{", "="]))
            .filter(|&at| tokens.get(at) == "{" && tokens.is_word(name))?;
        let (keyword, close, owner) = (tokens.get(shown), tokens.partner(open), tokens.span(name));
        if !matches!(keyword, "extension" | "cbuffer" | "tbuffer") {
            let body =
                &tokens.text[tokens.span(shown).start as usize..tokens.span(close).end as usize];
            let code = match body.len() < 800 && body.lines().count() <= 16 {
                true => body.into(),
                false => tokens.spell(shown..open) + " { … }",
            };
            let bases = (name + 2..open).filter(|&at| {
                matches!(tokens.get(at - 1), ":" | ",") && tokens.get(name + 1) == ":"
            });
            self.add(owner, Kind::Type, None, code).bases =
                bases.map(|at| tokens.span(at)).collect();
        }
        let has_instance =
            tokens.is_word(close + 1) && matches!(tokens.get(close + 2), ";" | "[" | "," | "=");
        if has_instance {
            self.variables(&tokens.spell(shown..name + 1), tokens.get(name), close + 1);
        }
        let outer = self.scope().bytes.clone();
        let is_block = keyword.ends_with("buffer") || is_one_of(QUALIFIERS, keyword);
        let is_open = is_block && !has_instance
            || keyword == "enum" && self.language == Language::Hlsl && name == shown + 1;
        self.enter(open, close, Some(owner));
        if let Some(scope) = self.scopes.last_mut().filter(|_| is_open) {
            (scope.bytes, scope.is_block) = (outer, true);
        }
        self.generics(shown, name);
        if keyword != "enum" {
            return Some(open + 1);
        }
        let mut at = open + 1;
        while at < close {
            let end = self.until(at, &[","]);
            if tokens.is_word(at) {
                self.add(
                    tokens.span(at),
                    Kind::Constant,
                    Some(tokens.get(name).into()),
                    tokens.spell(at..end),
                );
            }
            at = end + 1;
        }
        Some(close)
    }
}
