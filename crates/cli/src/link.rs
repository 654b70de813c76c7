//! `shaderlens link`.

use crate::arguments::Link;
use crate::shader::Shader;
use crate::{Failure, print};
use shaderlens_link::Document;
use shaderlens_model::Diagnostic;

pub fn link(arguments: &Link) -> Result<(), Failure> {
    let shader = Shader::open(&arguments.source)?;
    let mut document = Document::new(shader.text.as_str(), shader.options.language);
    document.read = shader.options.clone();
    document.write.entry.clone_from(&shader.options.entry);
    if let Some(name) = arguments.source.file.file_name().filter(|&name| name != "-") {
        document.title = name.to_string_lossy().into_owned();
    }
    let fragment = shaderlens_link::encode(&document).map_err(|error| {
        shader.report(&[Diagnostic::error(error.to_string(), None)]);
        Failure::Shader
    })?;
    let base = arguments.base.split('#').next().unwrap_or_default();
    print(&format!("{base}#{fragment}\n"))
}
