//! Messages of the compile worker.
