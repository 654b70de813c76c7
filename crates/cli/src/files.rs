//! Reads files within their limits, and keeps a command from writing over one that it read.

use crate::Failure;
use same_file::Handle;
use shaderlens_core::data::{Text, decode_text};
use shaderlens_model::limits::SOURCE_BYTES;
use std::io::Read;
use std::path::Path;

/// Standard input for `-`. One byte past `limit` is enough for whoever takes them to refuse.
pub fn read_bytes(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(path)?),
    };
    let mut bytes = Vec::with_capacity(64 << 10);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A shader, an included file or a script.
pub fn read_text(path: &Path) -> Result<Text, String> {
    // UTF-16 takes two bytes where UTF-8 takes one.
    let bytes = read_bytes(path, 2 * SOURCE_BYTES as u64 + 4).map_err(|error| error.to_string())?;
    let Text { text, invalid_as } = decode_text(&bytes)?;
    // Lines are counted by their line feeds. No offset moves.
    let text =
        text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    Ok(Text { text, invalid_as })
}

/// Refuses an output that is one of the inputs under any name, or another of the outputs.
pub fn check_outputs(outputs: &[&Path], inputs: &[&Path]) -> Result<(), Failure> {
    let is_stream = |path: &Path| path == Path::new("-") || path.exists() && !path.is_file();
    let handle = |path: &Path| match path == Path::new("-") {
        true => Handle::stdin().ok(),
        false => path.is_file().then(|| Handle::from_path(path).ok())?,
    };
    let is_same =
        |output: &Path, other: &Path| handle(output).is_some_and(|it| Some(it) == handle(other));
    let place = |path: &Path| {
        let whole = std::path::absolute(path).ok()?;
        Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?))
    };
    for (n, &output) in outputs.iter().enumerate().filter(|(_, path)| !is_stream(path)) {
        let name = output.display();
        if inputs.iter().any(|input| is_same(output, input)) {
            return Err(Failure::Usage(format!(
                "{name} is an input, and would be overwritten; choose another name for the output"
            )));
        }
        if outputs[..n].iter().any(|other| {
            is_same(output, other) || place(output).is_some_and(|it| Some(it) == place(other))
        }) {
            return Err(Failure::Usage(format!("two outputs would be written to {name}")));
        }
    }
    Ok(())
}
