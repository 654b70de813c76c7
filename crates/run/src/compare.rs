//! Finds where two engines disagree.

use crate::EngineError;
use crate::lane::{Lane, PIECE_BYTES, bytes_of, pieces};
use shaderlens_model::results::{Comparison, Difference, Layout, Memory, MemoryId, TextureLayout};
use shaderlens_model::texel::ChannelKind;
use shaderlens_model::values::Value;
use shaderlens_model::{Scalar, TexelFormat};

pub async fn compare(
    gpu: &mut Lane,
    cpu: &mut Lane,
    memories: &[Memory],
) -> Result<Comparison, EngineError> {
    let mut differences = Vec::new();
    for (id, memory) in memories.iter().enumerate().filter(|(_, memory)| memory.writable) {
        let mut found = Difference {
            memory: id,
            values: 0,
            integers: 0,
            max_error: 0.0,
            max_ulps: None,
            first_offset: 0,
            first: String::new(),
        };
        match &memory.layout {
            Layout::Texture(texture) => {
                compare_texels([gpu, cpu], memory, texture, &mut found).await?
            }
            _ => compare_values([gpu, cpu], memory, &mut found).await?,
        }
        differences.extend((found.values > 0).then_some(found));
    }
    Ok(Comparison { other: cpu.engine.info(), other_milliseconds: cpu.milliseconds, differences })
}

async fn read_both(
    lanes: &mut [&mut Lane; 2],
    memory: MemoryId,
    range: std::ops::Range<usize>,
) -> Result<[Vec<u8>; 2], EngineError> {
    Ok([
        lanes[0].engine.read(memory, range.clone()).await?,
        lanes[1].engine.read(memory, range).await?,
    ])
}

async fn compare_values(
    mut lanes: [&mut Lane; 2],
    memory: &Memory,
    found: &mut Difference,
) -> Result<(), EngineError> {
    for section in memory.sections(None) {
        for rows in pieces(&section, 0..section.rows()) {
            let range = bytes_of(&section, &rows);
            let [gpu, cpu] = read_both(&mut lanes, found.memory, range.clone()).await?;
            for row in rows.take(if gpu == cpu { 0 } else { usize::MAX }) {
                for column in &section.columns {
                    let offset = section.row_offset(row) + column.offset;
                    let read = |bytes| Value::read(column.scalar, bytes, offset - range.start);
                    if let Some((first, second)) = read(&gpu).zip(read(&cpu)) {
                        let place =
                            || format!("{}{}{}", memory.name, section.row_path(row), column.path);
                        note(found, [first, second], first.ulps_from(second), offset, &place);
                    }
                }
            }
        }
    }
    Ok(())
}

async fn compare_texels(
    mut lanes: [&mut Lane; 2],
    memory: &Memory,
    texture: &TextureLayout,
    found: &mut Difference,
) -> Result<(), EngineError> {
    let (format, size) = (texture.format, texture.texel_bytes as usize);
    for start in (0..memory.size).step_by(PIECE_BYTES) {
        let [gpu, cpu] =
            read_both(&mut lanes, found.memory, start..memory.size.min(start + PIECE_BYTES))
                .await?;
        let texels = gpu.chunks_exact(size).zip(cpu.chunks_exact(size)).enumerate();
        for (index, (first, second)) in texels.filter(|(_, (first, second))| first != second) {
            let texel = (start / size + index) as u32;
            let (x, y, layer) = (
                texel % texture.width,
                texel / texture.width % texture.height,
                texel / texture.width / texture.height,
            );
            for channel in 0..format.channels() as usize {
                let values = [first, second].map(|bytes| Value {
                    scalar: format.scalar(),
                    bits: format.decode(bytes)[channel],
                });
                let layer = if texture.layers > 1 { format!("[{layer}]") } else { String::new() };
                let place = || {
                    format!("{}{layer}[{y}][{x}].{}", memory.name, ["r", "g", "b", "a"][channel])
                };
                note(
                    found,
                    values,
                    texel_ulps(format, channel, values),
                    start + index * size,
                    &place,
                );
            }
        }
    }
    Ok(())
}

/// The distance in the steps of the stored format, not of the `f32` that a shader sees.
fn texel_ulps(format: TexelFormat, channel: usize, values: [Value; 2]) -> Option<u64> {
    let bits = format.channel_bits()[channel];
    let distance = (values[0].to_f64() - values[1].to_f64()).abs();
    match format.kind() {
        ChannelKind::Unorm => Some((distance * f64::from((1 << bits) - 1)).round() as u64),
        ChannelKind::Snorm => Some((distance * f64::from((1 << (bits - 1)) - 1)).round() as u64),
        _ if bits == 16 && format.scalar().is_float() => {
            let [first, second] = values.map(|value| Value::from_f64(Scalar::F16, value.to_f64()));
            first.ulps_from(second)
        }
        _ => values[0].ulps_from(values[1]),
    }
}

fn note(
    found: &mut Difference,
    [gpu, cpu]: [Value; 2],
    ulps: Option<u64>,
    offset: usize,
    place: &dyn Fn() -> String,
) {
    if gpu.agrees_with(cpu) {
        return;
    }
    if found.values == 0 {
        found.first_offset = offset;
        found.first = format!("{} is {gpu} on WebGPU and {cpu} on the CPU", place());
    }
    found.values += 1;
    found.max_ulps = found.max_ulps.max(ulps);
    let (first, second) = (gpu.to_f64(), cpu.to_f64());
    if !gpu.scalar.is_float() {
        found.integers += 1;
    } else if !(first.is_finite() && second.is_finite()) {
        found.max_error = f64::MAX;
    } else if ulps.is_none_or(|ulps| ulps > 1) {
        let scale = first.abs().max(second.abs()).max(1.0);
        found.max_error = found.max_error.max((first / scale - second / scale).abs());
    }
}
