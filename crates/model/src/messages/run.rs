//! Messages of the run worker.
