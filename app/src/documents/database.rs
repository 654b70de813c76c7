//! The drafts in IndexedDB. Each operation is one transaction, so tabs cannot interleave theirs.

use gloo_timers::future::TimeoutFuture;
use idb::{
    Database, DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode,
};
use js_sys::Uint8Array;
use shaderlens_link::{Draft, Record, Saving};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;
use wasm_bindgen::{JsCast, JsValue};

const NAME: &str = "shaderlens";
/// A `Record` as JSON under each draft's id, and the bytes under each of its file keys.
const STORES: [&str; 2] = ["drafts", "files"];
/// Some browsers now and then never answer a request to open a database.
const PATIENCE_MS: u32 = 10_000;

/// The storage is full, blocked or broken.
pub struct Refused;

impl From<idb::Error> for Refused {
    fn from(_: idb::Error) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Refused>;

thread_local! {
    static GAVE_UP_AT: Cell<f64> = const { Cell::new(0.0) };
    static CONNECTION: RefCell<Option<Rc<Database>>> = const { RefCell::new(None) };
}

struct Stores {
    transaction: Transaction,
    drafts: ObjectStore,
    files: ObjectStore,
}

/// Without the bytes of their files.
pub async fn list() -> Result<Vec<Record>> {
    let all = begin(TransactionMode::ReadOnly).await?.drafts.get_all(None, None)?.await?;
    Ok(all.iter().filter_map(parse).collect())
}

pub async fn record(id: &str) -> Result<Option<Record>> {
    begin(TransactionMode::ReadOnly).await?.record(id).await
}

/// Files that are not there are noted in the document as absent.
pub async fn with_files(record: Record) -> Result<Draft> {
    let mut found = Vec::new();
    for key in record.file_keys() {
        let bytes = get(&begin(TransactionMode::ReadOnly).await?.files, &key).await?;
        found.push(bytes.map(|bytes| bytes.unchecked_into::<Uint8Array>().to_vec()));
    }
    Ok(record.restore(found))
}

/// Gives the stored record instead where writing over it would lose work.
pub async fn write(draft: &Draft) -> Result<Option<Record>> {
    let stores = begin(TransactionMode::ReadWrite).await?;
    let (record, stored) = (draft.record(), stores.record(&draft.id).await?);
    match record.over(stored.as_ref()) {
        Saving::Skip => return Ok(None),
        Saving::Conflict => return Ok(stored),
        Saving::Write => {}
    }
    let (keys, old_keys) = (record.file_keys(), stored.map_or(Vec::new(), |it| it.file_keys()));
    // The record goes last: if a request throws, those before it are still committed.
    for (key, file) in keys.iter().zip(&draft.document.files) {
        if !old_keys.contains(key) {
            stores.files.put(&Uint8Array::from(&*file.bytes), Some(&key.into()))?;
        }
    }
    stores.drafts.put(&record.to_json().into(), Some(&draft.id.as_str().into()))?;
    stores.finish(old_keys.iter().filter(|key| !keys.contains(key))).await.map(|()| None)
}

pub async fn delete(id: &str) -> Result<()> {
    let stores = begin(TransactionMode::ReadWrite).await?;
    let keys = stores.record(id).await?.map_or(Vec::new(), |it| it.file_keys());
    stores.drafts.delete(JsValue::from(id))?;
    stores.finish(keys.iter()).await
}

impl Stores {
    async fn record(&self, id: &str) -> Result<Option<Record>> {
        Ok(get(&self.drafts, id).await?.as_ref().and_then(parse))
    }

    async fn finish(self, unused_files: impl Iterator<Item = &String>) -> Result<()> {
        for key in unused_files {
            self.files.delete(JsValue::from(key))?;
        }
        // Told to, the browser finishes it even if the page goes away.
        if self.transaction.commit()?.await?.is_committed() { Ok(()) } else { Err(Refused) }
    }
}

async fn get(store: &ObjectStore, key: &str) -> Result<Option<JsValue>> {
    Ok(store.get(JsValue::from(key))?.await?)
}

fn parse(stored: &JsValue) -> Option<Record> {
    Record::from_json(&stored.as_string()?)
}

async fn begin(mode: TransactionMode) -> Result<Stores> {
    // A browser closes the connection when the site's data is cleared.
    let known = CONNECTION.with_borrow(|known| known.as_ref()?.transaction(&STORES, mode).ok());
    let transaction = match known {
        Some(transaction) => transaction,
        None => connect().await?.transaction(&STORES, mode)?,
    };
    let [drafts, files] = STORES.map(|name| transaction.object_store(name));
    Ok(Stores { transaction, drafts: drafts?, files: files? })
}

async fn connect() -> Result<Rc<Database>> {
    if js_sys::Date::now() - GAVE_UP_AT.get() < f64::from(PATIENCE_MS) {
        return Err(Refused);
    }
    let mut request = Factory::new()?.open(NAME, Some(1))?;
    request.on_upgrade_needed(|event| {
        if let Ok(database) = event.database() {
            for name in STORES {
                _ = database.create_object_store(name, ObjectStoreParams::new());
            }
        }
    });
    let mut opening = Box::pin(request.into_future());
    let mut patience = TimeoutFuture::new(PATIENCE_MS);
    let opened = poll_fn(|context| match opening.as_mut().poll(context) {
        Poll::Pending => Pin::new(&mut patience).poll(context).map(|()| None),
        ready => ready.map(Some),
    });
    let Some(opened) = opened.await else {
        GAVE_UP_AT.set(js_sys::Date::now());
        // Its callbacks must outlive a late answer.
        std::mem::forget(opening);
        return Err(Refused);
    };
    let mut database = opened?;
    // An open tab must not hold up a later release's upgrade.
    database
        .on_version_change(|_| CONNECTION.with_borrow(|it| it.iter().for_each(|it| it.close())));
    database.forget_callbacks();
    let database = Rc::new(database);
    CONNECTION.set(Some(database.clone()));
    Ok(database)
}
