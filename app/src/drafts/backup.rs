//! Exports all drafts and lesson progress to one file, and imports such a file.

use crate::browser::transfer::download;
use crate::documents::{drafts, progress};
use crate::ui::counted;
use gloo_file::futures::read_as_bytes;
use gloo_file::{Blob, File};
use shaderlens_link::Draft;
use shaderlens_link::backup::Header;

/// Read at a time, so that the page answers in between.
const CHUNK_BYTES: u64 = 4 << 20;
/// Above the largest draft: its source, and its loaded files in base64.
const LINE_BYTES: usize = 400 << 20;

/// Each gives a sentence on how it went.
pub async fn export() -> Result<String, String> {
    let mut lines = Vec::new();
    let listing = drafts::list().await;
    if !listing.is_whole {
        return Err("Nothing was exported: the saved drafts could not be read.".into());
    }
    for listed in listing.drafts {
        let unreadable =
            || format!("Nothing was exported: “{}” could not be read.", listed.document.title);
        lines.push(Blob::new(
            drafts::load(&listed.id).await.ok_or_else(unreadable)?.to_line().as_str(),
        ));
    }
    let header = Blob::new(Header::new(lines.len(), progress::solved()).to_line().as_str());
    let parts: js_sys::Array =
        [&header].into_iter().chain(&lines).map(AsRef::<web_sys::Blob>::as_ref).collect();
    let whole = web_sys::Blob::new_with_blob_sequence(&parts)
        .map_err(|_| "Nothing was exported: the browser has no room for the file.")?;
    download("shaderlens-drafts.jsonl", Blob::from(whole));
    Ok(format!("{} exported.", counted(lines.len() as u64, "draft")))
}

pub async fn import(file: File) -> Result<String, String> {
    let mut import = Import::default();
    let outcome = import.read(&file).await;
    let known = match import.known {
        0 => String::new(),
        1 => "; 1 was here already".into(),
        known => format!("; {known} were here already"),
    };
    let done = format!("{} imported{known}.", counted(import.added, "draft"));
    outcome.map(|()| done.clone()).map_err(|reason| format!("{}: {reason}. {done}", file.name()))
}

#[derive(Default)]
struct Import {
    header: Option<Header>,
    added: u32,
    known: u32,
    damaged: u32,
}

impl Import {
    async fn read(&mut self, file: &File) -> Result<(), String> {
        let mut line = Vec::new();
        for start in (0..file.size()).step_by(CHUNK_BYTES as usize) {
            let chunk = file.slice(start, (start + CHUNK_BYTES).min(file.size()));
            let bytes = read_as_bytes(&chunk).await.map_err(|error| error.to_string())?;
            for part in bytes.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(part);
                if part.ends_with(b"\n") {
                    self.take(&std::mem::take(&mut line)).await?;
                }
            }
            // A header is short, so any other large file is turned away at once.
            if self.header.is_none() {
                break;
            }
            if line.len() > LINE_BYTES {
                return Err(format!("a draft in it is past the limit of {} MiB", LINE_BYTES >> 20));
            }
        }
        self.take(&line).await?;
        let promised = self.header.as_ref().ok_or("it is empty")?.drafts as u32;
        match promised.saturating_sub(self.added + self.known).max(self.damaged) {
            0 => Ok(()),
            lost => Err(format!(
                "it is cut off or damaged, so {} could not be read",
                counted(lost, "draft")
            )),
        }
    }

    async fn take(&mut self, line: &[u8]) -> Result<(), String> {
        let line = String::from_utf8_lossy(line);
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
        } else if self.header.is_none() {
            let header = Header::from_line(line)?;
            header.solved.iter().for_each(|lesson| progress::mark_solved(lesson));
            self.header = Some(header);
        } else if let Some(draft) = Draft::from_line(line) {
            let is_new = drafts::import(draft)
                .await
                .map_err(|_| "this browser's storage is full or blocked")?;
            *(if is_new { &mut self.added } else { &mut self.known }) += 1;
        } else {
            self.damaged += 1;
        }
        Ok(())
    }
}
