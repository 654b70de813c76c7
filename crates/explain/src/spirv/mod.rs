//! An index of a SPIR-V listing: its instructions, and where each id is defined and used.

mod graph;
mod placement;
mod reference;

pub use graph::{Block, Edge, EdgeKind, Graph};
pub use placement::{Drawing, MAX_BLOCKS, NODE_HEADER, NODE_LINE, Rectangle};
pub use reference::{Explanation, Reference};

use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use std::sync::Arc;

pub struct Listing {
    text: Arc<str>,
    instructions: Vec<Instruction>,
    definitions: FxHashMap<Box<str>, usize>,
}

#[derive(Clone, Copy)]
struct Instruction {
    /// Counted from 1.
    line: u32,
    span: Span,
}

/// The words of an instruction.
struct Parts<'a> {
    result: Option<&'a str>,
    opcode: &'a str,
    ty: Option<&'a str>,
    operands: Vec<&'a str>,
}

/// Splits at spaces outside strings.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let is_gap = move |letter: char| {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        letter == ' ' && !quoted
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

impl Listing {
    pub fn new(text: Arc<str>) -> Self {
        let (mut instructions, mut definitions, mut start) = (Vec::new(), FxHashMap::default(), 0);
        for (line, whole) in (1..).zip(text.split('\n')) {
            let code = whole.trim_start();
            if code.starts_with('%') {
                definitions.insert(words(code).next().unwrap_or(code).into(), instructions.len());
            }
            if code.starts_with('%') || code.starts_with("Op") {
                let span = Span::from(start + whole.len() - code.len()..start + whole.len());
                instructions.push(Instruction { line, span });
            }
            start += whole.len() + 1;
        }
        Self { text, instructions, definitions }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    fn code(&self, index: usize) -> &str {
        &self.text[self.instructions[index].span.range()]
    }

    /// `word` is a slice of the text.
    fn span_of(&self, word: &str) -> Span {
        let start = word.as_ptr() as usize - self.text.as_ptr() as usize;
        Span::from(start..start + word.len())
    }

    fn parts(&self, index: usize) -> Parts<'_> {
        let mut rest = words(self.code(index)).filter(|word| *word != "=").peekable();
        let result = rest.next_if(|word| word.starts_with('%'));
        let opcode = rest.next().unwrap_or("");
        let untyped = opcode.starts_with("OpType")
            || matches!(opcode, "OpLabel" | "OpString" | "OpExtInstImport");
        let ty = rest.next_if(|_| result.is_some() && !untyped);
        Parts { result, opcode, ty, operands: rest.collect() }
    }

    /// The last instruction that starts at or before the offset.
    fn instruction_at(&self, offset: usize) -> Option<usize> {
        self.instructions.partition_point(|it| it.span.start as usize <= offset).checked_sub(1)
    }

    fn word_at(&self, offset: usize) -> Option<(usize, &str)> {
        let index = self.instruction_at(offset)?;
        let covers = |word: &&str| offset <= self.span_of(word).end as usize;
        Some((index, words(self.code(index)).find(covers)?))
    }

    /// Where the id at this offset is defined.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let index = *self.definitions.get(self.word_at(offset)?.1)?;
        Some(self.span_of(self.parts(index).result?))
    }

    /// Every place where the id at this offset appears, its definition included.
    pub fn occurrences(&self, offset: usize) -> Vec<Span> {
        let id = self.word_at(offset).map(|(_, word)| word).filter(|word| word.starts_with('%'));
        id.map_or(Vec::new(), |id| {
            self.appearances(id).map(|(_, word)| self.span_of(word)).collect()
        })
    }

    fn appearances(&self, id: &str) -> impl Iterator<Item = (usize, &str)> {
        let candidates =
            (0..self.instructions.len()).filter(move |&index| self.code(index).contains(id));
        candidates.flat_map(move |index| {
            words(self.code(index)).filter(move |word| *word == id).map(move |word| (index, word))
        })
    }

    /// A type in words, such as `pointer to a vector of 3 32-bit floats in Function`.
    fn describe_type(&self, id: &str, depth: u32) -> String {
        let Some(parts) =
            self.definitions.get(id).filter(|_| depth < 8).map(|&index| self.parts(index))
        else {
            return id.into();
        };
        let inner = |id| self.describe_type(id, depth + 1);
        match (parts.opcode, &parts.operands[..]) {
            ("OpTypeVoid", _) => "void".into(),
            ("OpTypeBool", _) => "Boolean".into(),
            ("OpTypeInt", [bits, "0"]) => format!("{bits}-bit unsigned integer"),
            ("OpTypeInt", [bits, _]) => format!("{bits}-bit signed integer"),
            ("OpTypeFloat", [bits]) => format!("{bits}-bit float"),
            ("OpTypeFloat", [_, encoding]) => {
                encoding.trim_end_matches("KHR").trim_end_matches("EXT").into()
            }
            ("OpTypeVector", [part, count]) => format!("vector of {count} × {}", inner(part)),
            ("OpTypeMatrix", [column, count]) => {
                format!("matrix of {count} columns, each a {}", inner(column))
            }
            ("OpTypeArray", [part, count]) => {
                format!("array of {} × {}", inner(count), inner(part))
            }
            ("OpTypeRuntimeArray", [part]) => format!("run-time array of {}", inner(part)),
            ("OpTypeStruct", _) => format!("struct {id}"),
            ("OpTypePointer", [class, pointee]) => {
                format!("pointer into {class} to {}", inner(pointee))
            }
            ("OpTypeImage", [_, dimension, ..]) => format!("{dimension} image"),
            ("OpTypeSampler", _) => "sampler".into(),
            ("OpTypeSampledImage", [image]) => format!("{} with a sampler", inner(image)),
            ("OpTypeTensorARM", [part, rank]) => {
                format!("rank {} tensor of {}", inner(rank), inner(part))
            }
            ("OpTypeFunction", [result, ..]) => format!("function that returns {}", inner(result)),
            ("OpConstant", [value]) => (*value).into(),
            _ => id.into(),
        }
    }
}

/// The first and last line of each section and function, each of which follows a comment.
pub fn sections(text: &str) -> Vec<[u32; 2]> {
    let (mut sections, mut first) = (Vec::new(), Some(1));
    for (line, code) in (1..).zip(text.lines().chain([""])) {
        if code.is_empty() {
            sections.extend(
                first.take().filter(|first| first + 1 < line).map(|first| [first, line - 1]),
            );
        } else if first.is_none() {
            first = Some(line);
        }
    }
    sections
}
