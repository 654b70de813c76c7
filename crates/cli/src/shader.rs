//! A shader file: reads it, and reports diagnostics against it.

use crate::Failure;
use crate::arguments::Source;
use codespan_reporting::diagnostic::{self as report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;
use shaderlens_compiler::Reading;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Diagnostic, Language, Severity, Span, Stage, limits, pasted};
use std::io::Read;
use std::path::{Path, PathBuf};

/// A longer line, such as generated code has, is named but not quoted.
const QUOTED_LINE_BYTES: usize = 1000;

pub struct Shader {
    /// The path as it was given.
    pub name: String,
    pub text: String,
    pub options: ReadOptions,
    include_folders: Vec<PathBuf>,
}

impl Shader {
    pub fn open(source: &Source) -> Result<Self, Failure> {
        let from_stdin = source.file == Path::new("-");
        let name = if from_stdin { "<stdin>".into() } else { source.file.display().to_string() };
        let text = if from_stdin { read_text(std::io::stdin()) } else { read_file(&source.file) };
        let text = text.map_err(|error| Failure::file("read", &source.file, &error))?;
        let language = source.language.or(Language::from_path(&name));
        let language = language.or_else(|| pasted::clean(&text).language()).ok_or_else(|| {
            Failure::Usage(format!("the name {name} does not tell its language; pass --language"))
        })?;
        let define = |text: &String| {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            (name.to_owned(), value.to_owned())
        };
        let options = ReadOptions {
            language,
            stage: source.stage.or(Stage::from_path(&name)),
            entry: source.entry.clone(),
            defines: source.defines.iter().map(define).collect(),
        };
        Ok(Self { name, text, options, include_folders: source.include_folders.clone() })
    }

    pub fn read(&self) -> Reading {
        let includes = |name: &str, from: Option<&str>| self.include(name, from);
        shaderlens_compiler::read(&self.text, &self.options, Some(&includes))
    }

    /// Looks beside the including file, then in each `-I` folder.
    fn include(&self, name: &str, from: Option<&str>) -> Result<(String, String), String> {
        let beside = Path::new(from.unwrap_or(&self.name)).parent();
        let folders = beside.into_iter().chain(self.include_folders.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        let path = found.ok_or_else(|| {
            format!("`{name}` is not beside this file or in a folder given with -I")
        })?;
        // One file has one name, however it is reached, so that `#pragma once` holds.
        let path = path.canonicalize().unwrap_or(path);
        let text = read_file(&path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        Ok((path.display().to_string(), text))
    }

    /// `FILE:LINE`.
    pub fn place(&self, span: Span) -> String {
        let before = &self.text.as_bytes()[..self.text.len().min(span.start as usize)];
        format!("{}:{}", self.name, 1 + before.iter().filter(|&&byte| byte == b'\n').count())
    }

    /// Writes them to standard error.
    pub fn report(&self, diagnostics: &[Diagnostic]) {
        if diagnostics.is_empty() {
            return;
        }
        let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        let skipped = self.text.len() - text.len();
        let file = SimpleFile::new(&self.name, text);
        let inside =
            |offset: u32| text.floor_char_boundary((offset as usize).saturating_sub(skipped));
        let range = |span: Span| inside(span.start)..inside(span.end.max(span.start));
        let mut config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        if text.lines().any(|line| line.len() > QUOTED_LINE_BYTES) {
            config.display_style = term::DisplayStyle::Medium;
        }
        for diagnostic in diagnostics {
            let mut shown = report::Diagnostic::new(match diagnostic.severity {
                Severity::Error => report::Severity::Error,
                Severity::Warning => report::Severity::Warning,
                Severity::Note => report::Severity::Note,
            });
            shown.message.clone_from(&diagnostic.message);
            match diagnostic.span {
                Some(span) => shown.labels.push(Label::primary((), range(span))),
                None => shown.notes.push(format!("in {}", self.name)),
            }
            if let Some(place) = &diagnostic.included {
                shown.notes.push(format!("at {}:{}:{}", place.file, place.line, place.column));
            }
            for note in &diagnostic.notes {
                if let Some(place) = &note.included {
                    shown.notes.push(format!(
                        "{}, at {}:{}:{}",
                        note.message, place.file, place.line, place.column
                    ));
                    continue;
                }
                match note.span {
                    Some(span) => shown
                        .labels
                        .push(Label::secondary((), range(span)).with_message(&note.message)),
                    None => shown.notes.push(note.message.clone()),
                }
            }
            let rendered = term::emit_into_string(&config, &file, &shown);
            eprint!(
                "{}",
                rendered.unwrap_or_else(|_| format!("{}: {}\n", self.name, diagnostic.message))
            );
        }
    }
}

fn read_file(path: &Path) -> std::io::Result<String> {
    read_text(std::fs::File::open(path)?)
}

/// Reads no more than is needed for the compiler to refuse a source that is too long.
fn read_text(reader: impl Read) -> std::io::Result<String> {
    let mut bytes = Vec::with_capacity(64 << 10);
    reader.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    // Lines are counted by their line feeds. No offset moves.
    for at in 0..bytes.len() {
        if bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
            bytes[at] = b'\n';
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
