//! Controls that every feature shares. Their styles are in `controls.css`.

mod controls;
mod dialog;
pub mod icons;
mod notices;
mod prose;

pub use controls::{Icon, IconButton, Popover, Select, Switch, is_repeat, move_among_tabs};
pub use dialog::Dialog;
pub use notices::{NoticeList, Notices};
pub use prose::{counted, with_code};
