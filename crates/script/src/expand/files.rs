//! What loaded files decide: their memories' sizes and contents, and the defaults of a picture.

use super::layout::{self, Defaults, Request};
use super::{PlanOptions, Planner};
use crate::{Bound, Contents, Data, Fill, Fitted, Input, Part, Result, error, limits, warning};
use shaderlens_model::reflection::{Dimension, EntryPoint, Resource, ResourceKind};
use shaderlens_model::results::{Layout, LoadedFile, TextureLayout};
use shaderlens_model::types::Shape;
use shaderlens_model::{Diagnostic, Span, Type};
use std::rc::Rc;

/// The largest loaded picture. What the script gives no size takes this one's.
#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    name: String,
}

fn misfit(input: &Input, fault: &str) -> Box<Diagnostic> {
    error(format!("{} cannot be loaded into `{}`: {fault}", input.file_name, input.name), None)
}

/// Puts the file's size in place of the script's. With `is_member`, the file is for the last member
/// of a block.
pub fn size(
    input: &Input,
    is_member: bool,
    resource: &Resource,
    defaults: Defaults,
    request: &mut Request,
) -> Result<()> {
    let member = match &resource.kind {
        ResourceKind::Buffer(buffer) if is_member => match &buffer.ty.shape {
            Shape::Struct(members) => members.last(),
            _ => None,
        },
        _ => None,
    };
    match &input.contents {
        Contents::Raw(bytes) => {
            request.bytes = Some(bytes.len() as u64 + member.map_or(0, |last| last.offset.into()));
            if layout::has_runtime_array(resource) {
                request.sizes.clear();
            }
            Ok(())
        }
        Contents::Decoded(data) => {
            size_by_values(&**data, member.map(|last| &last.ty), resource, defaults, request)
                .map_err(|fault| misfit(input, &fault))
        }
        Contents::Unreadable(reason) => Err(misfit(input, reason)),
    }
}

fn size_by_values(
    data: &dyn Data,
    member: Option<&Type>,
    resource: &Resource,
    defaults: Defaults,
    request: &mut Request,
) -> std::result::Result<(), String> {
    request.bytes = None;
    match &resource.kind {
        ResourceKind::Buffer(buffer) if layout::has_runtime_array(resource) => {
            let length = data.length(member.unwrap_or(&buffer.ty), buffer.untyped)?;
            request.sizes = vec![u32::try_from(length).unwrap_or(u32::MAX)];
        }
        ResourceKind::Tensor(tensor) => {
            if let Some(shape) = data.tensor_shape(tensor.rank as usize)? {
                request.sizes = shape;
            }
        }
        _ => {
            // A fault of the script's own line is reported at that line.
            let Some(planned) = planned_texture(resource, request, defaults) else { return Ok(()) };
            let texture = data.texture(&planned)?;
            request.sizes = vec![texture.width];
            request.sizes.extend((planned.dimension != Dimension::D1).then_some(texture.height));
            let faces = if planned.dimension == Dimension::Cube { 6 } else { 1 };
            if texture.layers.max(planned.layers) > faces || planned.dimension == Dimension::D3 {
                request.sizes.push(texture.layers.div_ceil(faces));
            }
            request.mips = Some(texture.mips);
            if matches!(resource.kind, ResourceKind::Texture(_)) {
                request.format.get_or_insert(texture.format);
            }
        }
    }
    Ok(())
}

fn planned_texture(
    resource: &Resource,
    request: &Request,
    defaults: Defaults,
) -> Option<TextureLayout> {
    match layout::layout(resource, request, defaults) {
        Ok((Layout::Texture(texture), _)) => Some(texture),
        _ => None,
    }
}

impl Planner {
    /// An array that is loaded into a 2D texture counts as a picture too.
    pub(super) fn loaded_picture(&self, inputs: &[Input], defaults: Defaults) -> Option<Picture> {
        let picture = |input: &Input| {
            let Contents::Decoded(data) = &input.contents else { return None };
            let index =
                self.resource_of(&input.name).or_else(|| self.block_holding(&input.name))?;
            let size = data.picture_size().or_else(|| {
                let resource = &self.reflection.resources[index];
                let planned = planned_texture(resource, &Request::default(), defaults)?;
                let texture = data.texture(&planned).ok()?;
                (texture.dimension == Dimension::D2).then_some([texture.width, texture.height])
            })?;
            Some(Picture { size, name: input.name.clone() })
        };
        inputs.iter().filter_map(picture).max_by_key(|picture| area(picture.size))
    }

    /// While a picture is loaded: the workgroups that cover the largest 2D texture that an entry
    /// point writes, or else the picture if it uses that.
    pub(super) fn groups_for_picture(
        &self,
        entry: &EntryPoint,
        bindings: &[Bound],
        span: Span,
    ) -> Result<Option<[u32; 3]>> {
        let Some(picture) = &self.picture else { return Ok(None) };
        let written = entry
            .resources
            .iter()
            .filter(|&&index| layout::is_writable(&self.reflection.resources[index]));
        let textures = written.flat_map(|&index| &bindings[index].memories).filter_map(|&id| {
            match self.memories[id].layout {
                Layout::Texture(texture) if texture.dimension == Dimension::D2 => {
                    Some([texture.width, texture.height])
                }
                _ => None,
            }
        });
        let used = self.locate(&picture.name).filter(|part| {
            entry.resources.iter().any(|&index| bindings[index].memories.contains(&part.memory))
        });
        let [x, y, _] = entry.workgroup_size.map(|side| u64::from(side.max(1)));
        let extent = match (textures.max_by_key(|&size| area(size)), used) {
            (Some(size), _) => size.map(u64::from),
            (_, Some(part)) if y == 1 && matches!(part.described.layout, Layout::Buffer { .. }) => {
                [area(picture.size), 1]
            }
            (_, Some(_)) => picture.size.map(u64::from),
            _ => return Ok(None),
        };
        let groups = [extent[0].div_ceil(x), extent[1].div_ceil(y), 1];
        if groups[0] > limits::WORKGROUPS.into() {
            let message = format!(
                "the picture needs {} workgroups of `{}`, which is past the limit of {} along one axis",
                groups[0],
                entry.name,
                limits::WORKGROUPS
            );
            return Err(error(message, span));
        }
        Ok(Some(groups.map(|count| count as u32)))
    }

    /// Adds each file's bytes to its memory's fills.
    pub(super) fn load_files(
        &self,
        options: &PlanOptions,
        fills: &mut [Vec<Fill>],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Vec<LoadedFile>> {
        let mut loaded = Vec::new();
        for input in &options.inputs {
            let Input { name, file_name, contents } = input;
            let Some(part) = self.locate(name) else {
                if !options.leaves_out_stale_inputs {
                    return Err(self.unknown_memory(name, None));
                }
                let message = format!(
                    "{file_name} is left out, as the shader and the script declare nothing named `{name}`"
                );
                diagnostics.push(warning(message, None));
                continue;
            };
            let fitted = match contents {
                Contents::Raw(bytes) => Ok(self.fit_raw(bytes, &part)),
                Contents::Decoded(data) => data.fit(&part.described.layout, part.described.size),
                Contents::Unreadable(reason) => Err(reason.clone()),
            };
            let Fitted { bytes, remarks } = fitted.map_err(|fault| misfit(input, &fault))?;
            let remark = |text| warning(format!("{file_name}, loaded into `{name}`: {text}"), None);
            diagnostics.extend(remarks.iter().map(remark));
            if part.described.size == self.memories[part.memory].size {
                fills[part.memory].clear();
            }
            fills[part.memory].push(Fill::Bytes { offset: part.offset, bytes });
            loaded.push(LoadedFile {
                memory: part.memory,
                name: name.clone(),
                file_name: file_name.clone(),
            });
        }
        Ok(loaded)
    }

    /// Raw bytes of any length are taken, but one that suits no number of elements is remarked on.
    fn fit_raw(&self, bytes: &Rc<Vec<u8>>, part: &Part) -> Fitted {
        let (length, room) = (bytes.len(), part.described.size);
        let (least, padded) = match &part.described.layout {
            Layout::Buffer { ty, .. } => {
                let resource = &self.reflection.resources[self.templates[part.memory]];
                // A fixed type is often padded to 16 bytes on the host.
                let unit = if layout::has_runtime_array(resource) { 1 } else { 16 };
                (part.described.end_of_values(), (ty.size as usize).next_multiple_of(unit))
            }
            _ => (room, room),
        };
        let remark = if length < least {
            Some(format!("it has {length} bytes where {least} are needed, so the rest are zeros"))
        } else if length > padded {
            let (spare, ty) = (length - padded, &part.described.type_name);
            Some(format!("the last {spare} of its {length} bytes make no whole element of `{ty}`"))
        } else {
            None
        };
        let bytes = if length > room { bytes[..room].to_vec().into() } else { bytes.clone() };
        Fitted { bytes, remarks: remark.into_iter().collect() }
    }
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
