//! Before-and-after tests of passes, written in WGSL.

use naga::Module;
use naga::back::wgsl::{WriterFlags, write_string};

/// Panics on a syntax error.
pub fn parse(source: &str) -> Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// `source` after `pass`, as WGSL on one line. Panics unless the result is valid.
pub fn after(source: &str, pass: impl FnOnce(&mut Module)) -> String {
    let mut module = parse(source);
    pass(&mut module);
    let info = super::validate(&module).expect("the pass gives a valid module");
    let text = write_string(&module, &info, WriterFlags::empty()).expect("naga writes it");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
