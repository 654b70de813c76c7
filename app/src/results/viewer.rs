//! What the cards share, and what each keeps in the document.

use crate::state::OpenDocument;
use leptos::prelude::*;
use shaderlens_link::Card;
use shaderlens_model::results::{Memory, MemoryId, Show};

/// What the views of all memories share.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub hex: Memo<bool>,
    pub selected: RwSignal<Option<Selection>>,
}

/// The value or texel that was last clicked.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub memory: MemoryId,
    pub offset: usize,
    /// Such as `bodies[3].mass`.
    pub name: String,
    /// Its value, and what else is known of it.
    pub details: String,
}

/// A card stays in place from run to run for as long as these are the same.
#[derive(Clone, PartialEq)]
pub struct Shown {
    /// Its key in `Document::cards`.
    pub key: String,
    pub memory: Memory,
    pub show: Show,
    pub animated: bool,
    /// The names of the files that filled it.
    pub files: Vec<String>,
}

/// One card's part of the document.
#[derive(Clone, Copy)]
pub struct Choices {
    card: Memo<Card>,
    key: StoredValue<String>,
    document: OpenDocument,
}

impl Choices {
    pub fn new(document: OpenDocument, key: String) -> Self {
        let key = StoredValue::new(key);
        let own = move |_: Option<&Card>| {
            document.get().cards.get(&*key.read_value()).cloned().unwrap_or_default()
        };
        Self { card: Memo::new(own), key, document }
    }

    /// Tracked.
    pub fn get(self) -> Card {
        self.card.get()
    }

    pub fn change(self, change: impl FnOnce(&mut Card)) {
        change_card(self.document, self.key.get_value(), change);
    }
}

pub fn change_card(document: OpenDocument, key: String, change: impl FnOnce(&mut Card)) {
    document.change("a card", |document| {
        change(document.cards.entry(key).or_default());
        document.cards.retain(|_, card| *card != Card::default());
    });
}
