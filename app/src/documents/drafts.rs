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

pub enum Event {
    /// Another tab had changed the draft, so this work is now a draft of its own.
    Copied { from: String, copy: Box<Draft> },
    /// Another tab had changed an exercise, and its answer is now a draft with this title.
    SetAside { title: String },
    /// Sent once, until a write succeeds again.
    Refused,
}

#[derive(Default)]
struct Queue {
    /// The oldest first.
    waiting: Vec<Waiting>,
    is_writing: bool,
    is_refused: bool,
    /// Local storage's keys are read once, by the first to need the drafts.
    recovery: Recovery,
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
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Recovery {
    #[default]
    NotBegun,
    Begun,
    Done,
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
    let record = database::record(id).await.ok()??;
    waiting(id).is_none().then_some(record.draft.revision)
}

/// The newest first, exercises included, without the bytes of their files.
pub async fn list() -> Vec<Draft> {
    recover().await;
    // Before the database is asked, so that one which moves there meanwhile is seen in either.
    let waiting: Vec<_> =
        QUEUE.with_borrow(|it| it.waiting.iter().map(|it| it.draft.record()).collect());
    let stored = database::list().await.unwrap_or_default();
    let mut drafts: Vec<Draft> = Vec::new();
    for Record { draft, .. } in waiting.into_iter().rev().chain(stored) {
        if drafts.iter().all(|other| other.id != draft.id) {
            drafts.insert(drafts.partition_point(|other| other.saved > draft.saved), draft);
        }
    }
    drafts
}

pub(super) fn save(mut draft: Draft, mut has_new_files: bool) {
    QUEUE.with_borrow_mut(|queue| {
        let mut replaces = Vec::new();
        if let Some(at) = queue.waiting.iter().rposition(|it| it.draft.id == draft.id) {
            let earlier = queue.waiting.remove(at);
            (draft.base, replaces) = (earlier.draft.base, earlier.replaces);
            has_new_files |= earlier.has_new_files;
        }
        queue.waiting.push(Waiting { draft, replaces, has_new_files });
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

/// For a tab that may be about to close. Says whether all its work would outlast it.
pub(super) fn keep_for_next_load() -> bool {
    QUEUE.with_borrow_mut(|queue| {
        let mut is_safe = true;
        for Waiting { draft, replaces, has_new_files } in &mut queue.waiting {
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

/// Moves what closed tabs and format version 1 left in local storage into the database.
async fn recover() {
    let recovery = || QUEUE.with_borrow(|queue| queue.recovery);
    while recovery() == Recovery::Begun {
        TimeoutFuture::new(10).await;
    }
    if recovery() == Recovery::Done {
        return;
    }
    QUEUE.with_borrow_mut(|queue| queue.recovery = Recovery::Begun);
    let mut found: Vec<Waiting> = Vec::new();
    let mut add = |draft: Draft, key, has_new_files| {
        let at = found.partition_point(|other| other.draft.saved <= draft.saved);
        found.insert(at, Waiting { draft, replaces: vec![key], has_new_files });
    };
    for id in storage::keys(VERSION_1_PREFIX) {
        let key = format!("{VERSION_1_PREFIX}{id}");
        if let Some(draft) = storage::get(&key).and_then(|it| Draft::from_version_1(&id, &it)) {
            let has_files = !draft.document.files.is_empty();
            add(draft, key, has_files);
        }
    }
    for name in storage::keys(UNSAVED_PREFIX) {
        let key = format!("{UNSAVED_PREFIX}{name}");
        if let Some(record) = storage::get(&key).and_then(|it| Record::from_json(&it)) {
            let without_files = record.clone().restore(Vec::new());
            add(database::with_files(record).await.unwrap_or(without_files), key, false);
        }
    }
    QUEUE.with_borrow_mut(|queue| _ = queue.waiting.splice(..0, found));
    write_all(false).await;
    QUEUE.with_borrow_mut(|queue| queue.recovery = Recovery::Done);
}

/// Stops at a refusal. The next change tries again.
async fn write_all(rests: bool) {
    if QUEUE.with_borrow_mut(|queue| std::mem::replace(&mut queue.is_writing, true)) {
        return;
    }
    let mut refused: Vec<String> = Vec::new();
    let next = |refused: &[String]| {
        QUEUE
            .with_borrow(|it| it.waiting.iter().find(|it| !refused.contains(&it.draft.id)).cloned())
    };
    while let Some(Waiting { draft, .. }) = next(&refused) {
        // One photograph too many must not keep the other drafts out.
        if write(&draft).await.is_err() {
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
