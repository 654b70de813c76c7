//! Data files. Their formats are a download of their own, which raw bytes do without.

use crate::parts;
use js_sys::Uint8Array;
use shaderlens_core::data::Exported;
use shaderlens_core::run::{Contents, EngineError, Input, Part, Pending, Session};
use shaderlens_model::FileFormat;
use shaderlens_model::messages::run::{ExportFormat, ExportRequest, InputFile, RunResponse};
use std::rc::Rc;
use wasm_bindgen::JsValue;

type Read = fn(FileFormat, &str, Rc<Vec<u8>>) -> Result<Contents, String>;
type Export = for<'a> fn(&'a mut Session, &'a Part, &'a ExportRequest) -> Pending<'a, Exported>;

/// The only way into `shaderlens-data`, so that none of it lands in another part.
#[derive(Clone, Copy)]
pub struct Formats {
    read: Read,
    export: Export,
}

impl Formats {
    pub fn new() -> Self {
        Self {
            read: shaderlens_core::data::read,
            export: |session, part, request| {
                Box::pin(shaderlens_core::data::export(session, part, request))
            },
        }
    }
}

/// The last run's files, so that a photograph is decoded once and not at each edit.
#[derive(Default)]
pub struct Files(Vec<Decoded>);

struct Decoded {
    file: InputFile,
    bytes: Rc<Vec<u8>>,
    contents: Contents,
}

impl Files {
    pub async fn inputs(&mut self, files: Vec<InputFile>, blobs: &[JsValue]) -> Vec<Input> {
        let mut earlier = std::mem::take(&mut self.0);
        earlier.retain(|known| files.contains(&known.file));
        let mut inputs = Vec::new();
        for (file, blob) in files.into_iter().zip(blobs) {
            let bytes = Rc::new(Uint8Array::new(blob).to_vec());
            let known = earlier.iter().position(|known| known.file == file);
            let decoded =
                match known.map(|at| earlier.swap_remove(at)).filter(|it| it.bytes == bytes) {
                    Some(decoded) => decoded,
                    None => Decoded { contents: decode(&file, bytes.clone()).await, file, bytes },
                };
            let InputFile { name, file_name, .. } = decoded.file.clone();
            inputs.push(Input { name, file_name, contents: decoded.contents.clone() });
            self.0.push(decoded);
        }
        inputs
    }
}

async fn decode(file: &InputFile, bytes: Rc<Vec<u8>>) -> Contents {
    if file.format == FileFormat::Raw {
        return Contents::Raw(bytes);
    }
    (parts::data().await.read)(file.format, &file.name, bytes).unwrap_or_else(Contents::Unreadable)
}

/// The response, and the file that goes with it.
pub async fn export(
    session: &mut Session,
    request: &ExportRequest,
) -> Result<(RunResponse, Vec<u8>), EngineError> {
    let part = session.part(request.memory)?;
    let Exported { bytes, remarks } = match request.format {
        ExportFormat::Raw => {
            Exported { bytes: session.read(part.memory, part.bytes()).await?, remarks: Vec::new() }
        }
        _ => (parts::data().await.export)(session, &part, request).await?,
    };
    let extension = match request.format {
        ExportFormat::Csv => "csv",
        ExportFormat::Json => "json",
        ExportFormat::Png => "png",
        ExportFormat::Npy => "npy",
        ExportFormat::Raw => "bin",
    };
    let file_name = format!("{}.{extension}", part.described.name);
    Ok((RunResponse::Exported { file_name, remarks }, bytes))
}
