//! The browser's services: the address, storage, workers, files and the clipboard.

pub mod address;
pub mod guard;
pub mod mode;
pub mod site;
pub mod storage;
pub mod transfer;
pub mod worker;
