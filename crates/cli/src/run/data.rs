//! `--input` and `--output`.

use crate::shader::Shader;
use crate::{Failure, files, write_to};
use shaderlens_core::run::{Contents, Input, Part, Session, limits};
use shaderlens_model::messages::run::{ExportFormat, ExportRequest};
use shaderlens_model::{Diagnostic, FileFormat};
use std::path::PathBuf;

pub fn load((name, path): &(String, PathBuf)) -> Result<Input, Failure> {
    let bytes = files::read_bytes(path, limits::MEMORY_BYTES);
    let bytes = bytes.map_err(|error| Failure::file("read", path, &error))?.into();
    let file_name = path.display().to_string();
    let contents = match FileFormat::of_name(&file_name) {
        FileFormat::Raw => Contents::Raw(bytes),
        format => shaderlens_core::data::read(format, name, bytes)
            .map_err(|error| Failure::file("read", path, &error))?,
    };
    Ok(Input { name: name.clone(), file_name, contents })
}

pub struct Output<'a> {
    name: &'a str,
    path: &'a PathBuf,
    format: ExportFormat,
}

impl<'a> Output<'a> {
    pub fn new((name, path): &'a (String, PathBuf)) -> Result<Self, Failure> {
        let format = shaderlens_core::data::export_format(&path.to_string_lossy());
        Ok(Self {
            name,
            path,
            format: format.map_err(|error| Failure::file("write", path, &error))?,
        })
    }

    fn part(&self, session: &Session) -> Result<Part, Failure> {
        let name = self.name;
        let mut part = session.plan().locate(name).ok_or_else(|| {
            Failure::Usage(format!(
                "--output names `{name}`, which the shader and its script do not declare"
            ))
        })?;
        // A file that lacked only the padding at its end comes back as long as it was.
        let input = session.options().inputs.iter().rfind(|input| input.name == name);
        if let (Some(Input { contents: Contents::Raw(bytes), .. }), ExportFormat::Raw) =
            (input, self.format)
            && bytes.len() >= part.described.end_of_values()
        {
            part.described.size = part.described.size.min(bytes.len());
        }
        Ok(part)
    }
}

/// Writes none unless each has a name that is known.
pub async fn save(
    session: &mut Session,
    outputs: &[Output<'_>],
    shader: &Shader,
) -> Result<(), Failure> {
    let parts = outputs.iter().map(|output| output.part(session)).collect::<Result<Vec<_>, _>>()?;
    for (Output { name, path, format }, part) in outputs.iter().zip(parts) {
        let exported = shaderlens_core::data::export(
            session,
            &part,
            &ExportRequest::new(part.memory, *format),
        )
        .await;
        let exported = exported.map_err(|error| Failure::file("write", path, &error.message()))?;
        write_to(path, &exported.bytes)?;
        let remark = |text| {
            Diagnostic::warning(format!("`{name}`, saved as {}: {text}", path.display()), None)
        };
        shader.report(&exported.remarks.iter().map(remark).collect::<Vec<_>>());
    }
    Ok(())
}
