//! Symbols as code: a declaration as it is written, or a built-in as its language would declare it.

use crate::Analysis;
use crate::naming::{is_one_of, open_angle};
use shaderlens_model::symbols::{Form, Kind, Symbol};
use shaderlens_model::{Language, Span};

/// The longest initialiser that is shown, in tokens.
const VALUE: usize = 24;

impl Analysis {
    /// One line for each overload. `owner` is the type that has a member.
    pub(crate) fn code(&self, symbol: &Symbol, owner: Option<&str>) -> Vec<String> {
        if let Some(name) = symbol.declared {
            return vec![self.declaration(symbol, name)];
        }
        let (name, described) = (&symbol.name, self.descriptions.of(&symbol.name, owner));
        if !symbol.forms.is_empty() {
            let mut lists: Vec<_> = described.iter().map(|it| it.parameter_names()).collect();
            if owner.is_some_and(|owner| owner.starts_with("Sampler")) {
                lists.iter_mut().for_each(|names| names.retain(|name| *name != "sampler"));
            }
            return symbol.forms.iter().map(|form| self.function(name, form, &lists)).collect();
        }
        if !symbol.ty.is_empty() {
            return vec![self.typed(name, &symbol.ty)];
        }
        let keyword =
            if self.language == Language::Wgsl && symbol.kind.is_callable() { "fn " } else { "" };
        let lines = described.iter().map(|it| format!("{keyword}{name}{}", it.parameters));
        if described.is_empty() { vec![format!("{keyword}{name}")] } else { lines.collect() }
    }

    /// `lists` has names for the parameters.
    fn function(&self, name: &str, form: &Form, lists: &[Vec<&str>]) -> String {
        let names = lists.iter().find(|list| list.len() == form.parameters.len()).or(lists.first());
        let parameters = form.parameters.iter().enumerate().map(|(index, (name, ty))| {
            let described = names.and_then(|names| names.get(index)).filter(|_| name.is_empty());
            self.typed(described.map_or(name, |it| it), ty)
        });
        let call = format!("{name}({})", parameters.collect::<Vec<_>>().join(", "));
        match (self.language, form.result.as_str()) {
            (Language::Wgsl, "") => format!("fn {call}"),
            (Language::Wgsl, result) => format!("fn {call} -> {result}"),
            (_, result) => format!("{result} {call}"),
        }
    }

    pub(crate) fn typed(&self, name: &str, ty: &str) -> String {
        match self.language {
            _ if name.is_empty() || ty.is_empty() => format!("{name}{ty}"),
            Language::Wgsl => format!("{name}: {ty}"),
            _ => format!("{ty} {name}"),
        }
    }

    fn declaration(&self, symbol: &Symbol, name: Span) -> String {
        let tokens = &self.tokens;
        if let Ok(index) = tokens.macros.binary_search_by_key(&name.start, |it| it.0.start) {
            return tokens.text[tokens.macros[index].1.range()].trim_end().into();
        }
        let at = tokens.first_from(name.start as usize);
        if tokens.get(at) != symbol.name {
            return self.typed(&symbol.name, &symbol.ty);
        }
        let (start, end) = (self.declaration_start(at), self.declaration_end(at + 1, "= ; , {"));
        let (mut code, ty) = (tokens.spell(start..end), &symbol.ty);
        let before = tokens.get(at.wrapping_sub(1));
        let is_untyped = end == at + 1
            && (self.language == Language::Wgsl || is_one_of("let var const", before));
        if start == at && self.language != Language::Wgsl && !ty.is_empty() {
            code = self.typed(&symbol.name, ty);
        } else if before == "auto" && !ty.is_empty() {
            code = code.replacen("auto", ty, 1);
        } else if is_untyped && !ty.is_empty() {
            code = format!("{code}: {ty}");
        }
        let value = end + 1..self.declaration_end(end + 1, "; ,");
        let is_constant = matches!(symbol.kind, Kind::Constant | Kind::Type)
            || (start..at).any(|at| tokens.get(at) == "const");
        if is_constant && tokens.get(end) == "=" && (1..VALUE).contains(&value.len()) {
            code = format!("{code} = {}", tokens.spell(value));
        }
        code
    }

    /// The first token after the attributes.
    fn declaration_start(&self, name: usize) -> usize {
        let (tokens, mut start) = (&self.tokens, name);
        while let Some(before) =
            start.checked_sub(1).filter(|_| start == name || !tokens.starts_line(start))
        {
            let is_wgsl = self.language == Language::Wgsl;
            let earlier = match tokens.get(before) {
                ">" => open_angle(tokens, before)
                    .filter(|&it| !is_wgsl || tokens.get(it.wrapping_sub(1)) == "var"),
                "]" => Some(tokens.partner(before)).filter(|it| tokens.is_word(it.wrapping_sub(1))),
                "::" | "." => Some(before),
                word if is_wgsl => {
                    is_one_of("let var const override fn struct alias", word).then_some(before)
                }
                _ => tokens.is_word(before).then_some(before),
            };
            let Some(earlier) = earlier else { break };
            start = earlier;
        }
        start
    }

    fn declaration_end(&self, mut at: usize, enders: &str) -> usize {
        let (tokens, first) = (&self.tokens, at);
        while at < tokens.len()
            && !is_one_of(enders, tokens.get(at))
            && !is_one_of(") ] } >", tokens.get(at))
            && (at == first || !tokens.starts_line(at) || is_one_of(": ->", tokens.get(at)))
        {
            at = tokens.after_angles(at).unwrap_or(tokens.after(at));
        }
        // A value may hold a comparison, and is then not cut short.
        let is_cut =
            !enders.contains('=') && at < tokens.len() && !is_one_of("; , ) }", tokens.get(at));
        if is_cut { first } else { at.min(tokens.len()) }
    }

    /// The `//` comment after a declaration on its line, or else those on the lines just above.
    pub(crate) fn comment_on(&self, name: Span) -> String {
        fn comment(line: &str) -> Option<&str> {
            let text = line.trim().strip_prefix("//").filter(|it| !it.starts_with('!'));
            text.map(|it| it.trim_start_matches('/').trim())
        }
        let Some((before, after)) = self.text().split_at_checked(name.start as usize) else {
            return String::new();
        };
        let open = crate::naming::enclosing(&self.tokens, self.tokens.first_from(before.len()));
        if open.is_some_and(|open| self.tokens.get(open) == "(") {
            return String::new();
        }
        let rest = after.lines().next().unwrap_or("");
        if let Some(text) = rest.find("//").and_then(|at| comment(&rest[at..])) {
            return text.into();
        }
        let is_attribute = |line: &&str| {
            let line = line.trim();
            line.starts_with(['@', '[']) && !line.contains(';') && !line.ends_with(',')
        };
        let above = before.rsplit('\n').skip(1).skip_while(is_attribute);
        let mut lines: Vec<&str> = above.map_while(comment).take(12).collect();
        lines.reverse();
        lines.join(" ")
    }
}
