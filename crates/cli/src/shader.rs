//! A shader file: reads it with its includes, and reports diagnostics against it.

use crate::arguments::Source;
use crate::sources::Sources;
use crate::{Failure, files};
use shaderlens_core::Reading;
use shaderlens_core::data::Text;
use shaderlens_core::run::Passage;
use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Diagnostic, Language, Severity, Span, Stage, pasted};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Shader {
    /// The path as it was given.
    pub name: String,
    pub text: String,
    pub options: ReadOptions,
    pub sources: Sources,
    include_folders: Vec<PathBuf>,
    /// Whether only the file's extension chose the language.
    is_named_language: bool,
    /// Every file that has been read for it.
    paths: RefCell<BTreeSet<PathBuf>>,
    /// Warnings of bytes that are not text, in any of those.
    remarks: RefCell<Vec<Diagnostic>>,
}

impl Shader {
    pub fn open(source: &Source) -> Result<Self, Failure> {
        let name = name_of(&source.file);
        let Text { text, invalid_as } = files::read_text(&source.file)
            .map_err(|error| Failure::file("read", &source.file, &error))?;
        let named = Language::from_path(&name);
        let language = source.language.or(named).or_else(|| pasted::clean(&text).language());
        let language = language.ok_or_else(|| {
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
        let mut sources = Sources::default();
        sources.add(&name, &text);
        let remark = invalid_as.map(|encoding| not_text(&name, encoding, first_replaced(&text, 0)));
        Ok(Self {
            name,
            text,
            options,
            sources,
            include_folders: source.include_folders.clone(),
            is_named_language: source.language.is_none() && named.is_some(),
            paths: RefCell::new([source.file.clone()].into()),
            remarks: RefCell::new(remark.into_iter().collect()),
        })
    }

    /// Reads a run script that is a file of its own.
    pub fn add_script(&mut self, path: &Path) -> Result<Passage, Failure> {
        let Text { text, invalid_as } =
            files::read_text(path).map_err(|error| Failure::file("read", path, &error))?;
        if text.len() > shaderlens_model::limits::SOURCE_BYTES {
            let limit = shaderlens_model::limits::SOURCE_BYTES >> 20;
            return Err(Failure::file(
                "read",
                path,
                &format!("it is past the limit of {limit} MiB"),
            ));
        }
        let (name, paths) = (name_of(path), self.paths.get_mut());
        paths.insert(path.to_owned());
        let passage = self.sources.add(&name, &text);
        let place = first_replaced(&text, passage.start);
        self.remarks.get_mut().extend(invalid_as.map(|encoding| not_text(&name, encoding, place)));
        Ok(passage)
    }

    pub fn read(&self) -> Reading {
        let includes = |name: &str, from: Option<&str>| self.include(name, from);
        let mut reading = shaderlens_core::read(&self.text, &self.options, Some(&includes));
        reading.diagnostics.splice(0..0, self.remarks.take());
        if reading.program.is_none() {
            reading.diagnostics.extend(self.language_hint());
        }
        reading
    }

    /// For a file that did not compile, and whose text is not in the language of its name.
    fn language_hint(&self) -> Option<Diagnostic> {
        let named = self.options.language;
        let found = pasted::clean(&self.text).language().filter(|_| self.is_named_language)?;
        if found == named || (named, found) == (Language::Slang, Language::Hlsl) {
            return None;
        }
        let message = format!(
            "its name says {}, but this file looks like {}; pass --language {}",
            named.title(),
            found.title(),
            found.id()
        );
        Some(Diagnostic::new(Severity::Note, message, None))
    }

    /// Looks beside the including file, then in each `-I` folder.
    fn include(&self, name: &str, from: Option<&str>) -> Result<(String, String), String> {
        let beside = Path::new(from.unwrap_or(&self.name)).parent();
        let folders = beside.into_iter().chain(self.include_folders.iter().map(PathBuf::as_path));
        // Shaders from Windows separate folders with backslashes.
        let relative = name.replace('\\', "/");
        let found = folders.map(|folder| folder.join(&relative)).find(|path| path.is_file());
        let path = found.ok_or_else(|| {
            format!("`{name}` is not beside this file or in a folder given with -I")
        })?;
        // One file has one name, however it is reached, so that `#pragma once` holds.
        let path = path.canonicalize().unwrap_or(path);
        let Text { text, invalid_as } =
            files::read_text(&path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        if self.paths.borrow_mut().insert(path.clone()) {
            self.remarks
                .borrow_mut()
                .extend(invalid_as.map(|encoding| not_text(name, encoding, None)));
        }
        let folder = Path::new(".").canonicalize().unwrap_or_default();
        let name = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
        self.sources.include(&name, &text);
        Ok((name, text))
    }

    /// Refuses to write over a file that has been read, or over one of `inputs`. Includes are known
    /// only after `read`.
    pub fn check_outputs(&self, outputs: &[&Path], inputs: &[&Path]) -> Result<(), Failure> {
        let paths = self.paths.borrow();
        let own = paths.iter().map(PathBuf::as_path);
        files::check_outputs(outputs, &own.chain(inputs.iter().copied()).collect::<Vec<_>>())
    }

    /// Writes them to standard error.
    pub fn report(&self, diagnostics: &[Diagnostic]) {
        self.sources.report(diagnostics);
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

fn first_replaced(text: &str, start: usize) -> Option<Span> {
    let at = start + text.find(char::REPLACEMENT_CHARACTER)?;
    Some((at..at + char::REPLACEMENT_CHARACTER.len_utf8()).into())
}

/// Only a warning, as such bytes are mostly a name in a comment. In code they are errors too.
fn not_text(name: &str, encoding: &str, span: Option<Span>) -> Diagnostic {
    let message = format!(
        "{name} has bytes that are not valid {encoding}, which were replaced; save it as UTF-8"
    );
    Diagnostic::warning(message, span)
}
