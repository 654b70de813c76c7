//! The `//!` lines as the form sees them. A line that does not parse is still found, by its words.

use super::FieldKey;
use crate::syntax::{Command, Comment, Expression, Kind, Statement, comments, parse_line};
use shaderlens_model::{Reflection, Span};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Declare(Kind),
    Set,
    Run,
    /// `let` or `sampler`.
    Preamble,
    /// Any other command.
    Step,
}

pub struct Line {
    pub role: Role,
    pub parses: bool,
    /// Without the comment mark, or a comment after it.
    pub span: Span,
    /// The memory, target or entry point.
    pub name: String,
    pub name_end: u32,
    /// Sizes or workgroups.
    pub arguments: Option<Span>,
    /// What follows `=`. It is empty where nothing does.
    pub values: Option<Span>,
}

pub struct Script {
    pub lines: Vec<Line>,
}

impl Script {
    pub fn read(source: &str, reflection: &Reflection) -> Self {
        let comments = comments(source, reflection.language);
        let marked = comments.iter().filter(|it| it.alone).filter_map(|it| it.after("!"));
        let read = |line: Comment| match parse_line(line.trimmed()) {
            Ok(statement) => Some(Line::parsed(&statement)),
            Err(_) => Line::broken(line.trimmed()),
        };
        Self { lines: marked.take(crate::limits::LINES).filter_map(read).collect() }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.role == Role::Run)
    }

    /// Every line that speaks of a field. A `set` line may name a member without its block.
    pub fn lines_for(&self, key: &FieldKey) -> Vec<&Line> {
        let speaks = |line: &&Line| match (key, line.role) {
            (FieldKey::Size(name) | FieldKey::Fill(name), Role::Declare(_)) => line.name == *name,
            (FieldKey::Value(path), Role::Set) => {
                line.name == *path || path.split_once('.').is_some_and(|(_, it)| it == line.name)
            }
            _ => false,
        };
        match key {
            FieldKey::Groups(index) => self.runs().nth(*index).into_iter().collect(),
            _ => self.lines.iter().filter(speaks).collect(),
        }
    }

    /// The one that the form shows and edits: the first that parses, or else the first.
    pub fn line_for(&self, key: &FieldKey) -> Option<&Line> {
        self.lines_for(key).into_iter().min_by_key(|line| !line.parses)
    }

    pub fn span_of(&self, key: &FieldKey) -> Option<Span> {
        let line = self.line_for(key)?;
        match key {
            FieldKey::Size(_) | FieldKey::Groups(_) => line.arguments,
            FieldKey::Fill(_) | FieldKey::Value(_) => line.values,
        }
    }
}

impl Line {
    fn new(role: Role, span: Span) -> Self {
        let name = String::new();
        Self { role, parses: true, span, name, name_end: span.end, arguments: None, values: None }
    }

    fn parsed(Statement { command, span }: &Statement) -> Self {
        let covering = |items: &[Expression]| Some(items.first()?.span.to(items.last()?.span));
        let (role, name, name_span, arguments, values) = match command {
            Command::Declare(it) => (
                Role::Declare(it.kind),
                &it.name.text,
                it.name.span,
                covering(&it.sizes),
                it.fill.as_ref(),
            ),
            Command::Set { target, values } => {
                (Role::Set, &target.text, target.span, None, Some(values))
            }
            Command::Run(run) => {
                (Role::Run, &run.entry.text, run.entry.span, covering(&run.groups), None)
            }
            Command::Let { .. } | Command::Sampler { .. } => {
                return Self::new(Role::Preamble, *span);
            }
            _ => return Self::new(Role::Step, *span),
        };
        let (name, values) = (name.clone(), values.map(|values| values.span));
        Self { name, name_end: name_span.end, arguments, values, ..Self::new(role, *span) }
    }

    /// Takes the line as `COMMAND NAME ARGUMENTS = VALUES`. `None` for prose.
    fn broken(line: Comment) -> Option<Self> {
        let text = line.text.split("//").next()?.trim_end();
        let span_of = |part: &str| {
            let start = line.start + part.as_ptr().addr() - text.as_ptr().addr();
            Span::from(start..start + part.len())
        };
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        let role = match word {
            "buffer" => Role::Declare(Kind::Buffer),
            "texture" => Role::Declare(Kind::Texture),
            "tensor" => Role::Declare(Kind::Tensor),
            "set" => Role::Set,
            "run" => Role::Run,
            "end" => return Some(Self::new(Role::Step, span_of(text))),
            _ => return None,
        };
        let rest = rest.trim_start();
        let name_length = rest.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(rest.len());
        let (name, rest) = rest.split_at(name_length);
        let (arguments, values) = match (rest.split_once('='), role) {
            (None, Role::Set) => (&rest[..0], Some(rest)),
            (None, _) => (rest, None),
            // The word before the sign starts `BINDING=MEMORY`.
            (Some((before, _)), Role::Run) => {
                (before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()), None)
            }
            (Some((before, after)), _) => (before, Some(after)),
        };
        (!name.is_empty()).then(|| Self {
            parses: false,
            name: name.to_owned(),
            name_end: span_of(name).end,
            arguments: Some(arguments.trim()).filter(|it| !it.is_empty()).map(span_of),
            values: values.map(|values| span_of(values.trim_start())),
            ..Self::new(role, span_of(text))
        })
    }
}
