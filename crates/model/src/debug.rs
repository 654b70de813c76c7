//! What the debugger and the checks ask for and report.
