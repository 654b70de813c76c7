//! Drafts, and the rule that keeps tabs from saving over one another.

use crate::document::Document;
use crate::files::Contents;
use crate::fragment::files_that_fit;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub id: String,
    /// When the work last changed, in milliseconds since 1970.
    pub saved: u64,
    pub revision: Revision,
    /// The stored revision that this was made from. It is `revision` itself when only the view has
    /// changed.
    pub base: Option<Revision>,
    pub document: Document,
}

/// One state of a draft's work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    /// Stands for one load of the page.
    pub writer: String,
    /// Counts that writer's changes.
    pub number: u32,
}

/// A draft without the bytes of its files, which are stored apart so that typing does not rewrite
/// them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub draft: Draft,
    /// Of each file's bytes.
    digests: Vec<u64>,
}

/// What to do with a draft, given what is stored under its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    Write,
    /// It has nothing that is not saved already.
    Skip,
    /// Each has work that the other lacks, so both must be kept.
    Conflict,
}

impl Draft {
    pub fn record(&self) -> Record {
        let mut draft = self.clone();
        let files = draft.document.files.iter_mut();
        let digests = files.map(|file| std::mem::take(&mut file.bytes).digest).collect();
        Record { draft, digests }
    }

    /// A record that keeps the bytes of the files that would fit in a link, and whether that is all.
    pub fn record_with_small_files(&self) -> (Record, bool) {
        let (mut record, fits) = (self.record(), files_that_fit(&self.document.files));
        let pairs = record.draft.document.files.iter_mut().zip(&self.document.files);
        for ((kept, whole), _) in pairs.zip(&fits).filter(|(_, fits)| **fits) {
            kept.bytes = whole.bytes.clone();
        }
        (record, !fits.contains(&false))
    }

    /// The same work as a draft of its own. Copying one revision twice gives one draft.
    pub fn copy(self, remark: &str) -> Self {
        let title = format!("{} ({remark})", self.document.title).trim_start().into();
        let document = Document { title, ..self.document };
        Self { id: self.revision.to_string(), base: None, document, ..self }
    }
}

impl Record {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a draft has only string keys")
    }

    pub fn from_json(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    /// Where the bytes of each file are stored.
    pub fn file_keys(&self) -> Vec<String> {
        self.digests.iter().map(|digest| format!("{}/{digest:x}", self.draft.id)).collect()
    }

    /// `found` has what is stored under each of [`Self::file_keys`].
    pub fn restore(self, found: Vec<Option<Vec<u8>>>) -> Draft {
        let mut draft = self.draft;
        let mut found = self.digests.into_iter().zip(found);
        draft.document.keep_files(|file| {
            let Some((digest, Some(bytes))) = found.next() else { return !file.bytes.is_empty() };
            file.bytes = Contents { digest, bytes: bytes.into() };
            true
        });
        draft
    }

    pub fn is_same_work(&self, other: &Self) -> bool {
        self.digests == other.digests && self.draft.document.is_same_work(&other.draft.document)
    }

    pub fn over(&self, stored: Option<&Self>) -> Saving {
        let Draft { revision, base, .. } = &self.draft;
        let only_looked = base.as_ref() == Some(revision);
        let Some(stored) = stored else {
            return if only_looked { Saving::Skip } else { Saving::Write };
        };
        let theirs = &stored.draft.revision;
        if theirs == revision || base.as_ref() == Some(theirs) {
            Saving::Write
        } else if only_looked {
            Saving::Skip
        } else if theirs.writer == revision.writer {
            if theirs.number < revision.number { Saving::Write } else { Saving::Skip }
        } else if self.is_same_work(stored) {
            Saving::Write
        } else {
            Saving::Conflict
        }
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.writer, self.number)
    }
}
