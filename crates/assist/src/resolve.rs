//! What a word stands for, where it is declared, and where else it is used.

use crate::Analysis;
use crate::naming::{STATEMENTS, enclosing, is_new_name, is_one_of, open_angle};
use shaderlens_model::Span;
use shaderlens_model::symbols::{Kind, Members, Symbol};

/// How many words that the checker passed over are looked up in one search for uses.
const LOOKUPS: usize = 1000;

/// The overloads of a name, with the one that is meant first.
#[derive(Default)]
pub(crate) struct Meaning {
    pub symbols: Vec<Symbol>,
    /// For a member, the type that has it.
    pub owner: Option<String>,
}

impl Analysis {
    pub fn definition(&mut self, offset: usize) -> Option<Span> {
        self.meaning_at(offset)?.1.symbols.first()?.declared
    }

    /// The declaration and the uses of the name at `offset`, in source order.
    pub fn uses(&mut self, offset: usize) -> Vec<Span> {
        let Some((word, meaning)) = self.meaning_at(offset) else { return Vec::new() };
        let Some(declared) = meaning.symbols.first().map(|it| it.declared) else {
            return Vec::new();
        };
        let (name, mut lookups) = (self.text()[word.range()].to_owned(), 0);
        let mut found = Vec::from_iter(declared);
        if self.definitions_of(word).next() == declared {
            found.extend(self.definitions_of(word));
        }
        for at in 0..self.tokens.len() {
            if self.tokens.get(at) != name {
                continue;
            }
            let target = self.recorded(at).or_else(|| {
                lookups += 1;
                let meaning = (lookups <= LOOKUPS).then(|| self.meaning(at))?;
                Some(meaning.symbols.first()?.declared)
            });
            let is_alike = self.is_member(at) == meaning.owner.is_some();
            if target == Some(declared) && (declared.is_some() || is_alike) {
                found.push(self.tokens.span(at));
            }
        }
        found.sort_by_cached_key(|span| span.start);
        found.dedup();
        found
    }

    /// The word that holds or ends at `offset`, and its meaning.
    pub(crate) fn meaning_at(&mut self, offset: usize) -> Option<(Span, Meaning)> {
        let holds = |name: &Span| (name.start..=name.end).contains(&(offset as u32));
        if let Some(name) = self.tokens.macros.iter().map(|it| it.0).find(holds) {
            return Some((name, self.macro_meaning(name)));
        }
        let at = self.tokens.word_at(offset)?;
        Some((self.tokens.span(at), self.meaning(at)))
    }

    pub(crate) fn meaning(&mut self, at: usize) -> Meaning {
        let (span, name) = (self.tokens.span(at), self.tokens.get(at).to_owned());
        if let Some(name) = self.macro_for(at) {
            return self.macro_meaning(name);
        }
        let mut meaning = self.look_up(at);
        // As in `uniform Block {`, whose name GLSL puts in no scope.
        let names_block =
            meaning.symbols.is_empty() && self.tokens.get(at.wrapping_sub(1)) == "uniform";
        let is_new = || {
            names_block && self.tokens.get(at + 1) == "{"
                || is_new_name(&self.tokens, at, span.start as usize, self.language)
        };
        match self.recorded(at).or_else(|| is_new().then_some(Some(span))) {
            Some(Some(declared)) => {
                let unknown =
                    || Symbol { declared: Some(declared), ..Symbol::new(&name, Kind::Variable) };
                let found = meaning.symbols.iter().find(|it| it.declared == Some(declared));
                let meant =
                    self.declarations.get(&declared).or(found).cloned().unwrap_or_else(unknown);
                let is_overload =
                    |it: &Symbol| it.kind.is_callable() && it.declared != meant.declared;
                meaning.symbols.retain(|it| meant.kind.is_callable() && is_overload(it));
                meaning.symbols.insert(0, meant);
            }
            Some(None) if meaning.symbols.first().is_some_and(|it| it.declared.is_some()) => {
                meaning.symbols.retain(|it| it.declared.is_none());
                meaning.symbols.extend(self.built_in(&name).filter(|_| meaning.symbols.is_empty()));
            }
            _ => {}
        }
        meaning
    }

    /// The declaration that the checker found for a word, or `Some(None)` for a built-in.
    fn recorded(&self, at: usize) -> Option<Option<Span>> {
        let span = self.tokens.span(at);
        let declares = || self.declarations.contains_key(&span).then_some(Some(span));
        self.macro_for(at).map(Some).or_else(|| self.uses.get(&span).copied()).or_else(declares)
    }

    fn is_member(&self, at: usize) -> bool {
        matches!(self.tokens.get(at.wrapping_sub(1)), "." | "::")
    }

    /// Asks the checker about a word, whether or not its statement could be read.
    fn look_up(&mut self, at: usize) -> Meaning {
        let (name, before) = (self.tokens.get(at).to_owned(), self.tokens.get(at.wrapping_sub(1)));
        let is_vulkan = before == "::" && self.tokens.get(at.wrapping_sub(2)) == "vk";
        if self.is_member(at) && !is_vulkan {
            let members = self.members_before(at - 1);
            let swizzle = swizzle(&members, &name);
            let named = members.symbols.into_iter().filter(|it| it.name == name);
            return Meaning {
                symbols: overloads(swizzle.into_iter().chain(named)),
                owner: Some(members.owner),
            };
        }
        if before == "@" {
            return Meaning {
                symbols: Vec::from_iter(self.built_in(&format!("@{name}"))),
                owner: None,
            };
        }
        let is_fixed_word = is_vulkan
            || matches!(before, "(" | ",")
                && is_one_of("builtin interpolate layout register", self.owner_of_bracket(at));
        let end = self.tokens.span(at).end as usize;
        let own = if is_fixed_word { Vec::new() } else { self.visible(end, Some(&name)) };
        // A name in a prelude is found both ways.
        let built_in = self.built_in(&name);
        Meaning { symbols: overloads(own.into_iter().chain(built_in)), owner: None }
    }

    fn owner_of_bracket(&self, at: usize) -> &str {
        enclosing(&self.tokens, at).map_or("", |open| self.tokens.get(open.wrapping_sub(1)))
    }

    /// A keyword, or something that the checker knows.
    pub(crate) fn built_in(&mut self, name: &str) -> Option<Symbol> {
        let found = self.checker.built_in(name);
        let is_keyword = self.descriptions.of(name, None).iter().any(|it| it.is_keyword);
        let is_function = found.as_ref().is_some_and(|it| it.kind.is_callable());
        if is_keyword && !is_function { Some(Symbol::new(name, Kind::Keyword)) } else { found }
    }

    pub(crate) fn visible(&mut self, offset: usize, name: Option<&str>) -> Vec<Symbol> {
        let symbols = self.checker.visible(self.mending.shift(offset), name);
        symbols.into_iter().map(|it| self.mending.restore_symbol(it)).collect()
    }

    /// Those of what stands before the `.` or `::` at `dot`.
    pub(crate) fn members_before(&mut self, dot: usize) -> Members {
        let Some(start) = self.operand_before(dot) else { return Members::default() };
        let (tokens, mut macros) = (&self.tokens, self.defines.clone());
        let end = tokens.span(dot - 1).end;
        for (_, line) in tokens.macros.iter().filter(|(name, _)| name.start < end) {
            macros.extend([&tokens.text[line.range()], "\n"]);
        }
        // What an index holds seldom matters, and may be half-typed too.
        let (mut plain, mut at) = (String::new(), start);
        while at < dot {
            let is_index = tokens.get(at) == "[";
            plain += if is_index { "[0]" } else { tokens.get(at) };
            at = if is_index { tokens.after(at) } else { at + 1 };
        }
        let offset = self.mending.shift(end as usize);
        let mut members = self.checker.members(offset, &macros, &tokens.spell(start..dot));
        if members.owner.is_empty() && members.symbols.is_empty() && plain.contains("[0]") {
            members = self.checker.members(offset, &macros, &plain);
        }
        members.symbols =
            members.symbols.into_iter().map(|it| self.mending.restore_symbol(it)).collect();
        members
    }

    /// The first token of the chain of names, calls and subscripts that ends before `end`.
    fn operand_before(&self, end: usize) -> Option<usize> {
        let (tokens, mut start) = (&self.tokens, end);
        loop {
            start = start.checked_sub(1)?;
            if tokens.is_word(start) {
                if !self.is_member(start) {
                    return Some(start);
                }
                start -= 1;
            } else if tokens.get(start) == ">" {
                start = open_angle(tokens, start)?;
            } else if matches!(tokens.get(start), ")" | "]") && tokens.partner(start) < start {
                start = tokens.partner(start);
                let before = start.wrapping_sub(1);
                let goes_on = match tokens.get(before) {
                    ">" => open_angle(tokens, before).is_some(),
                    "]" => true,
                    ")" => tokens.get(start) == "[",
                    word => tokens.is_word(before) && !is_one_of(STATEMENTS, word),
                };
                if !goes_on || tokens.starts_line(start) {
                    return Some(start);
                }
            } else {
                return None;
            }
        }
    }

    /// The name in the first `#define` of this word, if that comes before it.
    fn macro_for(&self, at: usize) -> Option<Span> {
        let (tokens, word) = (&self.tokens, self.tokens.get(at));
        let defines =
            |name: &Span| name.start < tokens.span(at).start && tokens.text[name.range()] == *word;
        let name = tokens.macros.iter().map(|it| it.0).find(defines)?;
        let needs_call = tokens.text[name.end as usize..].starts_with('(');
        (!needs_call || tokens.get(at + 1) == "(").then_some(name)
    }

    /// Every definition, whichever branch of an `#if` it is in.
    fn macro_meaning(&self, name: Span) -> Meaning {
        let all = self.definitions_of(name).map(|it| self.macro_symbol(it));
        Meaning { symbols: all.collect(), owner: None }
    }

    fn definitions_of(&self, name: Span) -> impl Iterator<Item = Span> {
        let names = self.tokens.macros.iter().map(|it| it.0);
        names.filter(move |it| self.text()[it.range()] == self.text()[name.range()])
    }

    pub(crate) fn macro_symbol(&self, name: Span) -> Symbol {
        let is_function = self.text()[name.end as usize..].starts_with('(');
        let kind = if is_function { Kind::Function } else { Kind::Constant };
        Symbol { declared: Some(name), ..Symbol::new(&self.text()[name.range()], kind) }
    }
}

/// The first symbol, and if that is a function, the other functions.
fn overloads(mut symbols: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let Some(first) = symbols.next() else { return Vec::new() };
    let is_function = first.kind.is_callable();
    [first].into_iter().chain(symbols.filter(|it| is_function && it.kind.is_callable())).collect()
}

pub(crate) fn swizzle(members: &Members, word: &str) -> Option<Symbol> {
    members.letters.iter().find(|set| word.chars().all(|letter| set.contains(letter)))?;
    let ty = members.swizzles.get(word.len().checked_sub(1)?)?.clone();
    Some(Symbol { ty, ..Symbol::new(word, Kind::Property) })
}
