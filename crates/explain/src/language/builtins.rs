//! One language's keywords and built-ins, from `public/reference/builtins.txt`.

use super::types::{Numeric, declare, split, texture_of};
use super::{Item, Kind};
use shaderlens_model::Language;

#[derive(Default)]
pub struct Builtins(Vec<Entry>);

pub(super) struct Entry {
    /// An attribute's starts with `@`.
    name: String,
    /// For a method, part of the name of the types that have it.
    receiver: String,
    kind: Kind,
    pub code: String,
    pub sentence: String,
    /// In the file's notation.
    pub parameters: Vec<String>,
    pub result: String,
}

impl Builtins {
    /// The file describes its own format.
    pub fn parse(text: &str, language: Language) -> Self {
        let letter = language.id().chars().next().unwrap_or(' ');
        let (mut entries, mut kind) = (Vec::new(), Kind::Keyword);
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            kind = match line {
                "[keywords]" => Kind::Keyword,
                "[types]" => Kind::Type,
                "[values]" => Kind::Variable,
                "[functions]" => Kind::Function,
                _ => kind,
            };
            let [names, signature, sentence] =
                line.split(" |").map(str::trim).collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let mut applies = true;
            for word in names.split(' ') {
                match word.strip_suffix(':') {
                    Some(letters) => {
                        applies = letters.contains(letter) || letter == 's' && letters.contains('h')
                    }
                    None if applies => {
                        entries.push(Entry::new(word, kind, signature, sentence, language))
                    }
                    None => {}
                }
            }
        }
        Self(entries)
    }

    pub(super) fn globals(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| entry.receiver.is_empty() && !entry.name.starts_with('@'))
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| entry.name.starts_with('@'))
    }

    pub(super) fn methods<'a>(&'a self, owner: &str) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let owner = if owner.ends_with(']') {
            "[]".to_owned()
        } else {
            texture_of(split(owner).0).to_owned()
        };
        self.0
            .iter()
            .filter(move |entry| !entry.receiver.is_empty() && owner.contains(&entry.receiver))
    }
}

impl Entry {
    fn new(word: &str, kind: Kind, signature: &str, sentence: &str, language: Language) -> Self {
        let (receiver, name) = word.split_once('.').unwrap_or(("", word));
        let (parameters, result) =
            match signature.strip_prefix('(').and_then(|it| it.rsplit_once(')')) {
                Some((parameters, result)) => (Some(parameters), result.trim_start_matches(" -> ")),
                None => (None, signature),
            };
        let parameters = parameters.map(|all| {
            let all = all.split(", ").filter(|it| !it.is_empty());
            all.map(|it| it.split_once(": ").unwrap_or((it, ""))).collect::<Vec<_>>()
        });
        let (is_wgsl, returns) = (language == Language::Wgsl, spell(result, language));
        let code = match &parameters {
            Some(parameters) => {
                let parameter = |&(name, ty): &(&str, &str)| match ty {
                    "" => name.to_owned(),
                    _ => declare(name, &spell(ty, language), language),
                };
                let call = format!(
                    "{name}({})",
                    parameters.iter().map(parameter).collect::<Vec<_>>().join(", ")
                );
                match (kind, is_wgsl, returns.as_str()) {
                    (Kind::Keyword, ..) => call,
                    (_, true, "") => format!("fn {call}"),
                    (_, true, _) => format!("fn {call} -> {returns}"),
                    (_, false, "") => format!("void {call}"),
                    _ => format!("{returns} {call}"),
                }
            }
            None if kind == Kind::Variable && !result.is_empty() => {
                declare(name, &returns, language)
            }
            None => format!("{name}{signature}"),
        };
        Self {
            name: name.into(),
            receiver: receiver.into(),
            kind: if receiver.is_empty() { kind } else { Kind::Method },
            code,
            sentence: sentence.into(),
            parameters: parameters.unwrap_or_default().iter().map(|(_, ty)| (*ty).into()).collect(),
            result: result.into(),
        }
    }

    pub fn label(&self) -> &str {
        self.name.trim_start_matches('@')
    }

    pub fn item(&self) -> Item {
        let detail = match self.kind {
            Kind::Function | Kind::Method => {
                self.code.find('(').map_or("", |at| &self.code[at..]).to_owned()
            }
            _ => String::new(),
        };
        Item { label: self.label().into(), kind: self.kind, detail, info: self.sentence.clone() }
    }
}

/// A type of the file, as this language writes it.
fn spell(ty: &str, language: Language) -> String {
    if let Some((mode @ ("out" | "inout"), ty)) = ty.split_once(' ') {
        return format!("{mode} {}", spell(ty, language));
    }
    match (Numeric::parse(ty, Language::Wgsl), ty.strip_suffix('N')) {
        (Some(numeric), _) => numeric.name(language),
        (None, Some(scalar)) => spell(scalar, language) + "N",
        _ => ty.into(),
    }
}
