//! The drafts: those in the database, and in front of them those that are on their way there.
//!
//! The database cannot be written to by a tab that is closing, but local storage can. So what is
//! still on its way goes there when the tab is hidden, and the next page to load takes it from there.

use super::database::{self, Refused};
use crate::browser::storage;
use gloo_timers::future::TimeoutFuture;
use leptos::task::spawn_local;
use shaderlens_link::{Draft, Record, Revision};
use std::cell::RefCell;
use std::rc::Rc;

const EXERCISE_PREFIX: &str = "lesson-";
const UNSAVED_PREFIX: &str = "unsaved:";
const VERSION_1_PREFIX: &str = "draft:";
/// The rest between two writes. A long source adds to it, since writing holds up typing.
const REST_MS: u32 = 200;
const BYTES_PER_MS: usize = 2000;
const POLL_MS: u32 = 10;
const FILE_WAIT_MS: u32 = 5000;
const RETRY_FILES_MS: f64 = 20_000.0;

pub enum Event {
    /// Another tab had changed the draft, so this work is now a draft of its own.
    Copied { from: String, copy: Box<Draft> },
    /// Another tab had changed an exercise, and its answer is now a draft with this title.
    SetAside { title: String },
    /// Sent once, until a write succeeds again.
    Refused,
}

pub struct Listing {
    /// The newest first, exercises included, without the bytes of their files.
    pub drafts: Vec<Draft>,
    /// Whether the database could be read.
    pub is_whole: bool,
}

#[derive(Default)]
struct Queue {
    /// The oldest first.
    waiting: Vec<Waiting>,
    is_writing: bool,
    is_refused: bool,
    is_recovering: bool,
    listener: Option<Rc<dyn Fn(Event)>>,
    writer: String,
    revisions: u32,
}

#[derive(Clone)]
struct Waiting {
    draft: Draft,
    /// The entries of local storage that it makes needless.
    replaces: Vec<String>,
    /// Whether the database may lack one of its files.
    has_new_files: bool,
    /// Until then it is not tried again, since trying copies its files.
    refused_until: f64,
}

thread_local! {
    static QUEUE: RefCell<Queue> = RefCell::new(Queue { writer: new_id(), ..Queue::default() });
}

pub fn new_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}

pub fn new_revision() -> Revision {
    QUEUE.with_borrow_mut(|queue| {
        queue.revisions += 1;
        Revision { writer: queue.writer.clone(), number: queue.revisions }
    })
}

/// The draft that holds the work on a lesson's exercise.
pub fn exercise_id(lesson: &str) -> String {
    format!("{EXERCISE_PREFIX}{lesson}")
}

/// Work on an exercise is reached through its lesson instead.
pub fn is_listed(id: &str) -> bool {
    !id.starts_with(EXERCISE_PREFIX)
}

pub(super) fn listen(listener: impl Fn(Event) + 'static) {
    QUEUE.with_borrow_mut(|queue| queue.listener = Some(Rc::new(listener)));
}

pub async fn load(id: &str) -> Option<Draft> {
    recover().await;
    match waiting(id) {
        Some(draft) => Some(draft),
        None => database::with_files(database::record(id).await.ok()??).await.ok(),
    }
}

/// The stored revision of a draft that this tab has nothing to add to.
pub(super) async fn stored_revision(id: &str) -> Option<Revision> {
    recover().await;
    let record = database::record(id).await.ok()??;
    waiting(id).is_none().then_some(record.draft.revision)
}

pub async fn list() -> Listing {
    recover().await;
    // Before the database is asked, so that one which moves there meanwhile is seen in either.
    let waiting: Vec<_> =
        QUEUE.with_borrow(|it| it.waiting.iter().map(|it| it.draft.record()).collect());
    let stored = database::list().await;
    let is_whole = stored.is_ok();
    let mut drafts: Vec<Draft> = Vec::new();
    for Record { draft, .. } in waiting.into_iter().rev().chain(stored.unwrap_or_default()) {
        if drafts.iter().all(|other| other.id != draft.id) {
            drafts.insert(drafts.partition_point(|other| other.saved > draft.saved), draft);
        }
    }
    Listing { drafts, is_whole }
}

pub(super) fn save(mut draft: Draft, mut has_new_files: bool) {
    QUEUE.with_borrow_mut(|queue| {
        let (mut replaces, mut refused_until) = (Vec::new(), 0.0);
        if let Some(at) = queue.waiting.iter().rposition(|it| it.draft.id == draft.id) {
            let earlier = queue.waiting.remove(at);
            (draft.base, replaces) = (earlier.draft.base, earlier.replaces);
            has_new_files |= earlier.has_new_files;
            if earlier.draft.document.files == draft.document.files {
                refused_until = earlier.refused_until;
            }
        }
        queue.waiting.push(Waiting { draft, replaces, has_new_files, refused_until });
    });
    spawn_local(write_all(true));
}

/// Adds a draft from elsewhere, as a copy if its id is taken by other work. Says if it was new.
pub async fn import(mut draft: Draft) -> Result<bool, Refused> {
    for _ in 0..2 {
        match database::record(&draft.id).await? {
            Some(stored) if stored.is_same_work(&draft.record()) => return Ok(false),
            Some(_) => draft = draft.copy("imported"),
            None => return database::write(&draft).await.map(|_| true),
        }
    }
    database::write(&Draft { id: new_id(), ..draft }).await.map(|_| true)
}

pub(super) async fn delete(id: &str) {
    let gone: Vec<_> = QUEUE.with_borrow_mut(|queue| {
        queue.waiting.extract_if(.., |it| it.draft.id == id).flat_map(|it| it.replaces).collect()
    });
    gone.iter().for_each(|key| storage::remove(key));
    _ = database::delete(id).await;
}

/// Waits, though not for long, until the database has the files that were just loaded.
pub async fn files_stored() {
    let is_on_its_way = |it: &Waiting| it.has_new_files && it.refused_until == 0.0;
    for _ in 0..FILE_WAIT_MS / POLL_MS {
        TimeoutFuture::new(POLL_MS).await;
        if !QUEUE.with_borrow(|queue| queue.waiting.iter().any(is_on_its_way)) {
            return;
        }
    }
}

/// For a tab that may be about to close. Says whether all its work would outlast it.
pub(super) fn keep_for_next_load() -> bool {
    QUEUE.with_borrow_mut(|queue| {
        let mut is_safe = true;
        for Waiting { draft, replaces, has_new_files, .. } in &mut queue.waiting {
            let key = format!("{UNSAVED_PREFIX}{}", draft.revision);
            let (record, is_whole) = draft.record_with_small_files();
            let is_kept = storage::set(&key, &record.to_json()) && (is_whole || !*has_new_files);
            if is_kept {
                replaces.drain(..).filter(|old| *old != key).for_each(|old| storage::remove(&old));
            }
            replaces.push(key);
            is_safe &= is_kept;
        }
        is_safe
    })
}

fn waiting(id: &str) -> Option<Draft> {
    QUEUE.with_borrow(|it| Some(it.waiting.iter().rfind(|it| it.draft.id == id)?.draft.clone()))
}

/// Moves what other tabs and format version 1 left in local storage into the database.
async fn recover() {
    while QUEUE.with_borrow_mut(|queue| std::mem::replace(&mut queue.is_recovering, true)) {
        TimeoutFuture::new(POLL_MS).await;
    }
    let unknown = |prefix: &str| {
        let mut names = storage::keys(prefix);
        QUEUE.with_borrow(|queue| {
            let known = || queue.waiting.iter().flat_map(|it| &it.replaces);
            names.retain(|name| known().all(|key| key.strip_prefix(prefix) != Some(name)));
        });
        names
    };
    let mut found: Vec<Waiting> = Vec::new();
    let mut add = |draft: Draft, key, has_new_files| {
        let at = found.partition_point(|other| other.draft.saved <= draft.saved);
        found.insert(at, Waiting { draft, replaces: vec![key], has_new_files, refused_until: 0.0 });
    };
    for id in unknown(VERSION_1_PREFIX) {
        let key = format!("{VERSION_1_PREFIX}{id}");
        if let Some(draft) = storage::get(&key).and_then(|it| Draft::from_version_1(&id, &it)) {
            let has_files = !draft.document.files.is_empty();
            add(draft, key, has_files);
        }
    }
    for name in unknown(UNSAVED_PREFIX) {
        let key = format!("{UNSAVED_PREFIX}{name}");
        if let Some(record) = storage::get(&key).and_then(|it| Record::from_json(&it)) {
            let whole = database::with_files(record.clone()).await;
            add(whole.unwrap_or_else(|Refused| without_stored_files(record)), key, false);
        }
    }
    if !found.is_empty() {
        QUEUE.with_borrow_mut(|queue| _ = queue.waiting.splice(..0, found));
        write_all(false).await;
    }
    QUEUE.with_borrow_mut(|queue| queue.is_recovering = false);
}

/// A copy if it lacks any, since saving it under its own id would delete them.
fn without_stored_files(record: Record) -> Draft {
    let count = record.draft.document.files.len();
    let draft = record.restore(Vec::new());
    if draft.document.files.len() < count { draft.copy("recovered") } else { draft }
}

/// A draft that is refused stays in the queue. The next change tries it again.
async fn write_all(rests: bool) {
    if QUEUE.with_borrow_mut(|queue| std::mem::replace(&mut queue.is_writing, true)) {
        return;
    }
    let mut refused: Vec<String> = Vec::new();
    let next = |refused: &[String]| {
        QUEUE
            .with_borrow(|it| it.waiting.iter().find(|it| !refused.contains(&it.draft.id)).cloned())
    };
    while let Some(Waiting { draft, has_new_files, refused_until, .. }) = next(&refused) {
        // One photograph too many must not keep the other drafts out.
        if js_sys::Date::now() < refused_until {
            refused.push(draft.id);
        } else if write(&draft).await.is_err() {
            if has_new_files {
                change_waiting(&draft.id, |it| {
                    it.refused_until = js_sys::Date::now() + RETRY_FILES_MS
                });
            }
            refused.push(draft.id);
        } else if rests {
            TimeoutFuture::new(REST_MS + (draft.document.source.len() / BYTES_PER_MS) as u32).await;
        }
    }
    let was_refused = QUEUE.with_borrow_mut(|queue| {
        queue.is_writing = false;
        std::mem::replace(&mut queue.is_refused, !refused.is_empty())
    });
    if !refused.is_empty() && !was_refused {
        tell(Event::Refused);
    }
}

async fn write(draft: &Draft) -> Result<(), Refused> {
    let Some(theirs) = database::write(draft).await? else {
        forget_written(draft);
        return Ok(());
    };
    if is_listed(&draft.id) {
        let copy = change_waiting(&draft.id, |waiting| {
            waiting.draft = waiting.draft.clone().copy("copy");
            // It was such a copy already, and that has been changed since.
            if waiting.draft.id == draft.id {
                waiting.draft.id = new_id();
            }
            waiting.has_new_files = !waiting.draft.document.files.is_empty();
            waiting.draft.clone()
        });
        copy.into_iter()
            .for_each(|copy| tell(Event::Copied { from: draft.id.clone(), copy: copy.into() }));
    } else {
        // The lesson goes on with the later answer.
        let base = Some(theirs.draft.revision.clone());
        let earlier = database::with_files(theirs).await?.copy("earlier answer");
        database::write(&earlier).await?;
        change_waiting(&draft.id, |waiting| waiting.draft.base = base);
        tell(Event::SetAside { title: earlier.document.title });
    }
    Ok(())
}

/// A later change may have taken the draft's place in the queue while it was being written.
fn forget_written(written: &Draft) {
    QUEUE.with_borrow_mut(|queue| {
        let Some(at) = queue.waiting.iter().position(|it| it.draft.id == written.id) else {
            return;
        };
        let waiting = &mut queue.waiting[at];
        if waiting.draft == *written {
            queue.waiting.remove(at).replaces.iter().for_each(|key| storage::remove(key));
        } else {
            waiting.draft.base = Some(written.revision.clone());
            waiting.has_new_files = waiting.draft.document.files != written.document.files;
        }
    });
}

fn change_waiting<R>(id: &str, change: impl FnOnce(&mut Waiting) -> R) -> Option<R> {
    QUEUE.with_borrow_mut(|queue| queue.waiting.iter_mut().find(|it| it.draft.id == id).map(change))
}

fn tell(event: Event) {
    if let Some(listener) = QUEUE.with_borrow(|queue| queue.listener.clone()) {
        listener(event);
    }
}
