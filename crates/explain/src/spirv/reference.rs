//! What instructions mean, from `public/reference/spirv.txt`, and the hovers made from that.

use super::Listing;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;

/// By kind of operand and name, since `Offset` and `Sample` each mean two things. An instruction
/// has no kind.
#[derive(Default)]
pub struct Reference(FxHashMap<(String, String), Entry>);

struct Entry {
    /// The last repeats if it ends in `…`.
    operands: Vec<String>,
    sentence: String,
    url: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    pub span: Span,
    pub code: String,
    pub text: String,
    pub url: Option<String>,
}

impl Reference {
    /// The file describes its own format.
    pub fn parse(text: &str) -> Self {
        let (mut entries, mut page, mut kind) = (FxHashMap::default(), "", "");
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            if let Some(heading) = line.strip_prefix("@ ") {
                (page, kind) = heading.split_once(' ').unwrap_or((heading, ""));
            }
            if let [name, operands, sentence] =
                line.split('|').map(str::trim).collect::<Vec<_>>()[..]
            {
                let operands =
                    operands.split(", ").filter(|it| !it.is_empty()).map(String::from).collect();
                let url = page.replace("{}", name);
                entries.insert(
                    (kind.into(), name.into()),
                    Entry { operands, sentence: sentence.into(), url },
                );
            }
        }
        Self(entries)
    }

    pub fn knows(&self, kind: &str, name: &str) -> bool {
        self.entry(kind, name).is_some()
    }

    fn entry(&self, kind: &str, name: &str) -> Option<&Entry> {
        self.0.get(&(kind.into(), name.into()))
    }

    fn operand_name(&self, opcode: &str, operands: &[&str], position: usize) -> Option<&str> {
        let (name, position) = match (opcode, operands) {
            ("OpExtInst", [_, extended, ..]) if position >= 2 => (*extended, position - 2),
            _ => (opcode, position),
        };
        let names = &self.entry("", name)?.operands;
        let name = names.get(position).or(names.last().filter(|last| last.ends_with('…')))?;
        Some(name.trim_end_matches('…'))
    }
}

impl Listing {
    pub fn explain(&self, offset: usize, reference: &Reference) -> Option<Explanation> {
        let (index, word) = self.word_at(offset)?;
        let parts = self.parts(index);
        let position = parts.operands.iter().position(|operand| std::ptr::eq(*operand, word));
        let role =
            position.and_then(|at| reference.operand_name(parts.opcode, &parts.operands, at));
        let is_operation =
            word == parts.opcode || parts.opcode == "OpExtInst" && position == Some(1);
        let kind = match position.and_then(|at| parts.operands.get(at.checked_sub(1)?)) {
            _ if is_operation => Some(""),
            Some(&"BuiltIn") => Some("BuiltIn"),
            _ => role,
        };
        let role = role.map(|role| format!("Here: the {role} operand of {}.", parts.opcode));
        let mut explanation = Explanation { span: self.span_of(word), ..Default::default() };
        let mut lines = Vec::new();

        if let Some(&definition) = self.definitions.get(word) {
            self.explain_id(word, definition, &mut explanation.code, &mut lines);
        } else if let Some(entry) = kind.and_then(|kind| reference.entry(kind, word)) {
            explanation.code = word.into();
            explanation.url = Some(entry.url.clone());
            lines.push(entry.sentence.clone());
        }
        if is_operation && !lines.is_empty() {
            let mut named: Vec<(&str, String)> = Vec::new();
            named.extend(parts.ty.map(|ty| ("Result Type", ty.into())));
            for (at, operand) in parts.operands.iter().enumerate().take(32) {
                match (reference.operand_name(parts.opcode, &parts.operands, at), named.last_mut())
                {
                    (Some(name), last) if last.as_ref().is_none_or(|last| last.0 != name) => {
                        named.push((name, (*operand).into()));
                    }
                    (_, Some((_, values))) => *values += &format!(" {operand}"),
                    _ => {}
                }
            }
            lines.extend((!named.is_empty()).then(String::new));
            lines.extend(named.iter().map(|(name, values)| format!("{name}: {values}")));
        } else {
            lines.extend(role);
        }
        explanation.text = lines.join("\n");
        (!lines.is_empty()).then_some(explanation)
    }

    fn explain_id(&self, id: &str, definition: usize, code: &mut String, lines: &mut Vec<String>) {
        let shorten = |text: &str| match text.char_indices().nth(160) {
            Some((end, _)) => format!("{} …", &text[..end]),
            None => text.into(),
        };
        *code = shorten(self.code(definition));
        let mut uses = 0;
        for (index, _) in self.appearances(id).filter(|&(index, _)| index != definition) {
            let line = self.code(index);
            if line.starts_with("OpDecorate") {
                *code += &format!("\n{}", shorten(line));
            }
            let describes =
                ["OpDecorate", "OpName", "OpMember"].iter().any(|it| line.starts_with(it));
            uses += usize::from(!describes);
        }
        let parts = self.parts(definition);
        match parts.ty {
            Some(ty) if parts.opcode == "OpFunction" => {
                lines.push(format!("Returns: {}", self.describe_type(ty, 0)))
            }
            Some(ty) => lines.push(format!("Type: {}", self.describe_type(ty, 0))),
            None if parts.opcode.starts_with("OpType") => {
                lines.push(format!("A type: {}", self.describe_type(id, 0)))
            }
            None => {}
        }
        let times = match uses {
            0 => "never used".into(),
            1 => "used once".into(),
            _ => format!("used {uses} times"),
        };
        lines.push(format!("Defined on line {}, {times}.", self.instructions[definition].line));
    }
}
