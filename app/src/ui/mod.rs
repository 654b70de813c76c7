//! Controls and browser chores that every feature shares. Their styles are in `controls.css`.

mod controls;
mod dialog;
pub mod icons;
mod notices;
mod prose;
mod transfer;

pub use controls::{Icon, IconButton, Popover, Select, Switch, move_among_tabs};
pub use dialog::Dialog;
pub use notices::{NoticeList, Notices};
pub use prose::with_code;
pub use transfer::{copy_text, download};
