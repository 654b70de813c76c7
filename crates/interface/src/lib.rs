//! Layouts, bindings and stage variables, for each graphics API.
