//! Saves a memory, or a member of a block, as a file.

use crate::picture::png;
use crate::{TEXT_VALUES, csv, json, npy};
use shaderlens_model::messages::run::{ExportFormat, ExportRequest, ImageRequest, ImageSource};
use shaderlens_model::results::{Layout, Memory, TextureLayout, View};
use shaderlens_model::{FileFormat, Scalar};
use shaderlens_run::{EngineError, Picture, Session};
use shaderlens_script::Part;

pub struct Exported {
    pub bytes: Vec<u8>,
    /// What the format could not keep.
    pub remarks: Vec<String>,
}

/// The format that a file's name asks for. The error says why that one is not written.
pub fn export_format(file_name: &str) -> Result<ExportFormat, &'static str> {
    match FileFormat::of_name(file_name) {
        FileFormat::Raw => Ok(ExportFormat::Raw),
        FileFormat::Png => Ok(ExportFormat::Png),
        FileFormat::Npy => Ok(ExportFormat::Npy),
        FileFormat::Json => Ok(ExportFormat::Json),
        FileFormat::Csv if file_name.to_ascii_lowercase().ends_with(".csv") => {
            Ok(ExportFormat::Csv)
        }
        format if format.is_picture() => Err("pictures are saved only as .png"),
        _ => Err("tables are saved only as .csv, .json or .npy"),
    }
}

/// `part` is all of `request.memory`, or a member of it.
pub async fn export(
    session: &mut Session,
    part: &Part,
    request: &ExportRequest,
) -> Result<Exported, EngineError> {
    let (described, view_as) = (&part.described, request.view_as);
    let mut remarks = Vec::new();
    if let Some(texture) = as_texture(described, view_as)
        && texture.mips > 1
        && matches!(request.format, ExportFormat::Json | ExportFormat::Npy)
    {
        remarks.push(format!("only the first of its {} mip levels is saved", texture.mips));
    }
    let bytes = match request.format {
        ExportFormat::Png => return export_png(session, part, request.image.clone()).await,
        ExportFormat::Json => export_json(session, part, view_as).await?,
        ExportFormat::Raw => session.read(part.memory, part.bytes()).await?,
        ExportFormat::Npy => {
            let bytes = session.read(part.memory, part.bytes()).await?;
            npy::write(described, view_as, &bytes).map_err(EngineError::new)?
        }
        ExportFormat::Csv => {
            let bytes = read_for_text(session, part, view_as).await?;
            let written = match as_texture(described, view_as) {
                Some(texture) => csv::write::texels(texture, &bytes),
                None => csv::write::sections(&described.name, &described.sections(view_as), &bytes),
            };
            written.map_err(|error| EngineError::new(error.to_string()))?
        }
    };
    Ok(Exported { bytes, remarks })
}

/// Apart from `export`, so that a program that needs only this links no other format.
pub async fn export_json(
    session: &mut Session,
    part: &Part,
    view_as: Option<Scalar>,
) -> Result<Vec<u8>, EngineError> {
    let bytes = read_for_text(session, part, view_as).await?;
    Ok(json::write(&part.described, view_as, &bytes).into_bytes())
}

fn as_texture(memory: &Memory, view_as: Option<Scalar>) -> Option<&TextureLayout> {
    if let (Layout::Texture(texture), None) = (&memory.layout, view_as) {
        Some(texture)
    } else {
        None
    }
}

async fn read_for_text(
    session: &mut Session,
    part: &Part,
    view_as: Option<Scalar>,
) -> Result<Vec<u8>, EngineError> {
    let described = &part.described;
    let values = match as_texture(described, view_as) {
        Some(texture) => {
            described.size / texture.texel_bytes as usize * texture.format.channels() as usize
        }
        None => described.sections(view_as).iter().map(|it| it.rows() * it.columns.len()).sum(),
    };
    if values > TEXT_VALUES {
        let name = &described.name;
        return Err(EngineError::new(format!(
            "`{name}` is past the limit of {TEXT_VALUES} values for text; save it as .npy or as raw bytes"
        )));
    }
    session.read(part.memory, part.bytes()).await
}

async fn export_png(
    session: &mut Session,
    part: &Part,
    source: Option<ImageSource>,
) -> Result<Exported, EngineError> {
    let (memory, name) = (part.memory, &part.described.name);
    let refusal =
        |fault: String| EngineError::new(format!("`{name}` cannot be saved as PNG: {fault}"));
    let is_chosen = source.is_some();
    let Some(source) = source.or_else(|| shown_as(session, part)) else {
        let bytes = session.read(memory, part.bytes()).await?;
        let saved = match (&part.described.layout, session.summary().picture) {
            (Layout::Buffer { ty, .. }, Some(size)) => png::of_buffer(ty, size, &bytes),
            _ => None,
        };
        let no_width =
            || Err(format!("it has no width; give it one with `//! show {name} grid WIDTH`"));
        return saved.unwrap_or_else(no_width).map_err(refusal);
    };
    let request = ImageRequest { memory, source };
    let picture = session.picture(&request)?;
    let Picture::Texture { texture, mip, layer, .. } = picture else {
        let (_, pixels) = session.image(&request).await?;
        return png::of_rgba8(picture.size(), &pixels).map_err(refusal);
    };
    let [start, end] = [layer, layer + 1].map(|layer| texture.texel_offset(mip, [0, 0, layer]));
    let bytes = session.read(memory, start..end).await?;
    let mut saved = png::of_texels(&texture, picture.size(), &bytes).map_err(refusal)?;
    if texture.layers > 1 && !is_chosen {
        saved.remarks.push(format!("only the first of its {} layers is saved", texture.layers));
    }
    Ok(saved)
}

/// A texture's first level and layer, or else the grid that the script shows.
fn shown_as(session: &Session, part: &Part) -> Option<ImageSource> {
    if let Layout::Texture(_) = part.described.layout {
        return Some(ImageSource::Texture { mip: 0, layer: 0 });
    }
    let sections = session.summary().memories[part.memory].sections(None);
    let mut shows = session.summary().shows.iter().filter(|show| show.memory == part.memory);
    shows.find_map(|show| {
        let View::Grid { width } = show.view else { return None };
        let field = show
            .field
            .clone()
            .or_else(|| shaderlens_model::results::Field::default_for(&sections))?;
        let is_inside = part.bytes().contains(&sections.get(field.section)?.offset);
        is_inside.then_some(ImageSource::Grid { width, field: Some(field), view_as: None })
    })
}
