//! Run scripts: parses, edits and expands them to a plan.
