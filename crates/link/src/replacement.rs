//! What becomes of a document when one edit replaces most of its text.

use crate::document::Document;
use shaderlens_model::options::{ReadOptions, WriteOptions};
use shaderlens_model::{Language, pasted};

/// How many of the old lines are looked for in the new text.
const SAMPLED_LINES: usize = 24;
/// A shorter line, such as a brace, is in every shader.
const TELLING_BYTES: usize = 8;

/// An edit that replaces most of the text.
#[derive(Clone, Copy)]
pub struct Rewrite<'a> {
    /// The last text that was not blank.
    pub old: &'a str,
    pub new: &'a str,
    pub is_pasted: bool,
    /// Whether the user picked the language since the old text came.
    pub language_is_chosen: bool,
    /// Whether the title is the user's own, and not that of an example or someone's link.
    pub title_is_own: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub document: Document,
    /// Whether the text is another shader, and not a new version of the old one.
    pub is_another_shader: bool,
}

impl Document {
    /// Pasted text brings its language along. Another shader also leaves behind what was set up for
    /// the old one.
    pub fn rewritten(&self, rewrite: Rewrite) -> Replacement {
        let is_another_shader = is_another_shader(rewrite.old, rewrite.new);
        let mut document = if is_another_shader { self.without_setup() } else { self.clone() };
        document.source = rewrite.new.into();
        let pasted = pasted::clean(rewrite.new);
        if is_another_shader && !rewrite.title_is_own {
            let path = pasted.path.unwrap_or_default();
            document.title = path.rsplit(['/', '\\']).next().unwrap_or_default().into();
        }
        if let Some(guess) = pasted.language().filter(|_| rewrite.is_pasted) {
            // Most HLSL is also Slang, so a guess does not overrule someone's choice of Slang.
            let was_chosen = rewrite.language_is_chosen
                || !is_another_shader
                    && pasted::clean(rewrite.old).language() != Some(Language::Slang);
            let is_also_slang = guess == Language::Hlsl && pasted.path.is_none();
            if !(is_also_slang && was_chosen && self.read.language == Language::Slang) {
                document.read.language = guess;
            }
            let read = &mut document.read;
            read.stage = read.stage.map(|old| pasted.stage().unwrap_or(old));
        }
        Replacement { document, is_another_shader }
    }

    /// What holds for any shader: the title, the language, the versions, the engine and the panes.
    fn without_setup(&self) -> Self {
        Self {
            title: self.title.clone(),
            read: ReadOptions { language: self.read.language, ..ReadOptions::default() },
            write: WriteOptions { entry: None, ..self.write.clone() },
            run: self.run.clone(),
            view: self.view.clone(),
            ..Self::default()
        }
    }
}

/// Neither a part of the old text, nor more around it, is another shader. Blank text is not yet
/// one: the old one may be pasted back.
fn is_another_shader(old: &str, new: &str) -> bool {
    !new.trim().is_empty()
        && is_mostly_in(old, new) == Some(false)
        && is_mostly_in(new, old) != Some(true)
}

/// `None` for a text with no line to tell by.
fn is_mostly_in(text: &str, other: &str) -> Option<bool> {
    let telling = || text.lines().map(str::trim).filter(|line| line.len() >= TELLING_BYTES);
    let stride = telling().count().div_ceil(SAMPLED_LINES).max(1);
    let sample: Vec<_> = telling().step_by(stride).collect();
    let found = sample.iter().filter(|line| other.contains(**line)).count();
    (!sample.is_empty()).then_some(found * 2 >= sample.len())
}
