//! What the printers share.
