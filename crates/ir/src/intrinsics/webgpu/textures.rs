//! Turns storage textures into buffers, converting texels exactly as `TexelFormat` does.

use super::binding_of;
use crate::intrinsics::tensor::word_buffer;
use crate::intrinsics::words::{Words, store_bytes};
use crate::intrinsics::{Importer, small_float, wgsl_name};
use crate::passes::{Builder, Rewrite, Value, rewrite};
use naga::{
    AtomicFunction, Barrier, Expression, GlobalVariable, Handle, ImageClass, ImageDimension,
};
use naga::{ImageQuery, Module, Statement, SwizzleComponent, TypeInner, VectorSize};
use rustc_hash::FxHashMap;
use shaderlens_model::reflection::{Access, Binding};
use shaderlens_model::texel::ChannelKind;
use shaderlens_model::{Diagnostic, Scalar, TexelFormat};

/// Tightly packed texels follow the header, and the buffer is padded to a whole word.
pub const TEXTURE_HEADER_BYTES: usize = 16;

/// `extent` is the width, the height, and the depth or number of layers.
pub fn texture_header([width, height, layers]: [u32; 3]) -> Vec<u8> {
    [width, height, layers, 0].map(u32::to_le_bytes).concat()
}

/// Makes a storage buffer of each storage texture in `textures`, which gives its binding, format and
/// access. No function may take one as a parameter. Reads out of bounds give zero.
pub fn textures_to_buffers(
    module: &mut Module,
    textures: &[(Binding, TexelFormat, Access)],
) -> Result<(), Diagnostic> {
    let mut pass = ToBuffers::default();
    for (handle, global) in module.global_variables.clone().iter() {
        let wanted = textures.iter().find(|texture| Some(texture.0) == binding_of(global));
        let Some(&(binding, format, access)) = wanted else { continue };
        let TypeInner::Image { dim, class: ImageClass::Storage { access: uses, .. }, .. } =
            module.types[global.ty].inner
        else {
            continue;
        };
        if format == TexelFormat::R64Uint {
            let span = crate::from_naga_span(module.global_variables.get_span(handle));
            return Err(Diagnostic::error("WebGPU has no 64-bit texels", span));
        }
        let writable = access != Access::Read;
        let atomic = writable && (format.size() < 4 || uses.contains(naga::StorageAccess::ATOMIC));
        let name = global.name.as_deref().unwrap_or("texture");
        module.global_variables[handle] = word_buffer(module, name, binding, writable, atomic);
        pass.textures.insert(handle, Texture { handle, format, dim, words: Words { atomic } });
    }
    if !pass.textures.is_empty() {
        rewrite(module, &mut pass);
    }
    pass.error.map_or(Ok(()), Err)
}

#[derive(Default)]
struct ToBuffers {
    textures: FxHashMap<Handle<GlobalVariable>, Texture>,
    importer: Importer,
    error: Option<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Texture {
    handle: Handle<GlobalVariable>,
    format: TexelFormat,
    dim: ImageDimension,
    words: Words,
}

impl ToBuffers {
    fn texture(&self, builder: &Builder, image: Value) -> Option<Texture> {
        match builder.function.expressions[image] {
            Expression::GlobalVariable(global) => self.textures.get(&global).copied(),
            _ => None,
        }
    }

    fn call(
        &mut self,
        builder: &mut Builder,
        texture: Texture,
        source: String,
        arguments: Vec<Value>,
    ) -> Option<Value> {
        let source = texture.preamble() + &source;
        let function = self.importer.import(builder.module, &source, Some(texture.handle));
        let function = function.map_err(|error| self.error = Some(error)).ok()?;
        if builder.module.functions[function].result.is_some() {
            return Some(builder.call(function, arguments));
        }
        builder.push(Statement::Call { function, arguments, result: None });
        None
    }
}

/// The `x`, `y` and layer of a texel, as `u32`.
fn position(builder: &mut Builder, coordinate: Value, layer: Option<Value>) -> Vec<Value> {
    let coordinate = builder.convert(coordinate, naga::Scalar::U32);
    let mut parts = match *builder.ty(coordinate) {
        TypeInner::Vector { size, .. } => {
            (0..size as u32).map(|axis| builder.member(coordinate, axis)).collect()
        }
        _ => vec![coordinate, builder.uint(0)],
    };
    if parts.len() == 2 {
        let layer = layer.unwrap_or_else(|| builder.uint(0));
        parts.push(builder.convert(layer, naga::Scalar::U32));
    }
    parts
}

impl Rewrite for ToBuffers {
    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        let replaced = match expression {
            Expression::ImageLoad { image, coordinate, array_index, .. } => {
                self.texture(builder, image).and_then(|texture| {
                    let at = position(builder, coordinate, array_index);
                    self.call(builder, texture, texture.loader(), at)
                })
            }
            Expression::ImageQuery { image, query } => {
                self.texture(builder, image).and_then(|texture| {
                    let source = format!(
                        "fn texture_extent_OF_GLOBAL() -> vec3u {{ return vec3({}, {}, {}); }}",
                        texture.words.load("0"),
                        texture.words.load("1"),
                        texture.words.load("2")
                    );
                    let vector = self.call(builder, texture, source, Vec::new())?;
                    use SwizzleComponent::{X, Y};
                    Some(match (query, texture.dim) {
                        (ImageQuery::NumLayers, _) => builder.member(vector, 2),
                        (_, ImageDimension::D1) => builder.member(vector, 0),
                        (_, ImageDimension::D3) => vector,
                        _ => builder.add(Expression::Swizzle {
                            size: VectorSize::Bi,
                            vector,
                            pattern: [X, Y, X, X],
                        }),
                    })
                })
            }
            _ => None,
        };
        replaced.unwrap_or_else(|| builder.add(expression))
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        match statement {
            Statement::ImageStore { image, coordinate, array_index, value }
            | Statement::ImageAtomic { image, coordinate, array_index, value, .. } => {
                if let Some(texture) = self.texture(builder, image) {
                    let source = match statement {
                        Statement::ImageAtomic { fun, .. } => texture.atomic(fun),
                        _ => texture.storer(),
                    };
                    let mut arguments = position(builder, coordinate, array_index);
                    arguments.push(value);
                    return self.call(builder, texture, source, arguments);
                }
            }
            Statement::ControlBarrier(ref mut memory)
            | Statement::MemoryBarrier(ref mut memory)
                if memory.contains(Barrier::TEXTURE) =>
            {
                *memory |= Barrier::STORAGE;
            }
            _ => {}
        }
        builder.push(statement);
        None
    }
}

/// `count / largest`, correctly rounded, which a GPU's division need not be.
const EXACT_RATIO: &str = "
    fn ratio_OF_f32(count: u32, largest: u32) -> f32 {
        if count == 0u { return 0.0; }
        var shift = countLeadingZeros(count) - countLeadingZeros(largest);
        if (count << shift) < largest { shift += 1u; }
        let high = (count << shift) << 12u;
        let quotient = ((high / largest) << 12u) | (((high % largest) << 12u) / largest);
        return f32((quotient + 1u) >> 1u) * bitcast<f32>((104u - shift) << 23u);
    }";

const NAN_TO_ZERO: &str = "
    fn number_OF_f32(value: f32) -> f32 {
        return select(value, 0.0, (bitcast<u32>(value) & 0x7fffffffu) > 0x7f800000u);
    }";

impl Texture {
    /// Declares the buffer, and a function that gives a texel's byte offset, or 0 out of bounds.
    fn preamble(self) -> String {
        let [width, height, layers] = ["0", "1", "2"].map(|word| self.words.load(word));
        format!(
            "{} fn texel_offset_OF_GLOBAL(x: u32, y: u32, z: u32) -> u32 {{
                 let extent = vec3({width}, {height}, {layers});
                 if any(vec3(x, y, z) >= extent) {{ return 0u; }}
                 return {TEXTURE_HEADER_BYTES}u + ((z * extent.y + y) * extent.x + x) * {}u;
             }}",
            self.words.declaration(),
            self.format.size()
        )
    }

    /// Each stored channel's component in a shader, first bit and width.
    fn channels(self) -> impl Iterator<Item = (usize, u32, u32)> {
        let mut first = 0;
        self.format.channel_bits().iter().enumerate().map(move |(index, &bits)| {
            first += bits;
            let swapped = self.format == TexelFormat::Bgra8Unorm && index < 3;
            (if swapped { 2 - index } else { index }, first - bits, bits)
        })
    }

    fn loader(self) -> String {
        let (kind, ty) = (self.format.kind(), wgsl_name(self.format.scalar()));
        let mut channels = String::new();
        for (component, first, bits) in self.channels() {
            let word = self.words.load(&format!("offset / 4u + {}u", first / 32));
            let field = format!("(offset & 3u) * 8u + {}u, {bits}u", first % 32);
            let stored = format!("extractBits({word}, {field})");
            let signed = format!("extractBits(bitcast<i32>({word}), {field})");
            let largest = u32::MAX >> (32 - bits);
            let value = match kind {
                ChannelKind::Uint => stored,
                ChannelKind::Sint => signed,
                ChannelKind::Float if bits == 32 => format!("bitcast<f32>({word})"),
                ChannelKind::Float => format!("decode_half_OF_f32({stored})"),
                ChannelKind::Ufloat => format!("decode_half_OF_f32({stored} << {}u)", 15 - bits),
                ChannelKind::Unorm => format!("ratio_OF_f32({stored}, {largest}u)"),
                ChannelKind::Snorm => format!(
                    "ratio_OF_f32(min(u32(abs({signed})), {0}u), {0}u) * f32(sign({signed}))",
                    largest / 2
                ),
            };
            channels += &format!("texel[{component}] = {value};");
        }
        format!(
            "{EXACT_RATIO} {} fn texel_load_OF_GLOBAL(x: u32, y: u32, z: u32) -> vec4<{ty}> {{
                 let offset = texel_offset_OF_GLOBAL(x, y, z);
                 if offset == 0u {{ return vec4<{ty}>(); }}
                 var texel = vec4<{ty}>(0, 0, 0, 1); {channels} return texel;
             }}",
            small_float::decoder(Scalar::F16, 1)
        )
    }

    fn storer(self) -> String {
        let (kind, size) = (self.format.kind(), self.format.size());
        let mut words = vec![String::from("0u"); size.div_ceil(4) as usize];
        for (component, first, bits) in self.channels() {
            let (value, largest) = (format!("texel[{component}]"), u32::MAX >> (32 - bits));
            let half = largest / 2;
            let stored = match kind {
                _ if bits == 32 => format!("bitcast<u32>({value})"),
                ChannelKind::Uint => format!("min({value}, {largest}u)"),
                ChannelKind::Sint => format!("u32(clamp({value}, -{half} - 1, {half}))"),
                ChannelKind::Float => format!("encode_half_OF_f32({value})"),
                ChannelKind::Ufloat => format!("encode_uf{bits}_OF_f32({value})"),
                ChannelKind::Unorm => {
                    format!("u32(round(saturate(number_OF_f32({value})) * {largest}.0))")
                }
                ChannelKind::Snorm => {
                    format!("u32(i32(round(clamp(number_OF_f32({value}), -1.0, 1.0) * {half}.0)))")
                }
            };
            words[first as usize / 32] +=
                &format!(" | (({stored} & {largest}u) << {}u)", first % 32);
        }
        let stores: String = match size {
            1 | 2 => store_bytes("words[offset / 4u]", "offset", size, &words[0]),
            _ => (words.iter().enumerate())
                .map(|(index, word)| self.words.store(&format!("offset / 4u + {index}u"), word))
                .collect(),
        };
        let helpers = match kind {
            ChannelKind::Float => small_float::encoder(Scalar::F32, Scalar::F16, 1, false),
            ChannelKind::Ufloat => unsigned_float_encoder(11) + &unsigned_float_encoder(10),
            _ => NAN_TO_ZERO.into(),
        };
        format!(
            "{helpers} fn texel_store_OF_GLOBAL(x: u32, y: u32, z: u32, texel: vec4<{}>) {{
                 let offset = texel_offset_OF_GLOBAL(x, y, z);
                 if offset != 0u {{ {stores} }}
             }}",
            wgsl_name(self.format.scalar())
        )
    }

    fn atomic(self, function: AtomicFunction) -> String {
        let ty = wgsl_name(self.format.scalar());
        let name = match function {
            AtomicFunction::Add => "Add",
            AtomicFunction::Subtract => "Sub",
            AtomicFunction::And => "And",
            AtomicFunction::ExclusiveOr => "Xor",
            AtomicFunction::InclusiveOr => "Or",
            AtomicFunction::Min => "Min",
            AtomicFunction::Max => "Max",
            AtomicFunction::Exchange { .. } => "Exchange",
        };
        let update = match (name, self.format) {
            // The words are unsigned, so a signed comparison needs a loop.
            ("Min" | "Max", TexelFormat::R32Sint) => format!(
                "loop {{
                     let old = atomicLoad(&words[offset / 4u]);
                     let next = u32({}(i32(old), value));
                     if atomicCompareExchangeWeak(&words[offset / 4u], old, next).exchanged {{ break; }}
                 }}",
                name.to_lowercase()
            ),
            _ => format!("atomic{name}(&words[offset / 4u], u32(value));"),
        };
        format!(
            "fn texel_atomic{name}_OF_GLOBAL(x: u32, y: u32, z: u32, value: {ty}) {{
                 let offset = texel_offset_OF_GLOBAL(x, y, z);
                 if offset != 0u {{ {update} }}
             }}"
        )
    }
}

/// Infinity and NaN stay what they are, and negative values become 0.
fn unsigned_float_encoder(bits: u32) -> String {
    format!(
        "{} fn encode_uf{bits}_OF_f32(value: f32) -> u32 {{
             let wide = bitcast<u32>(value);
             if wide >= 0x80000000u && wide <= 0xff800000u {{ return 0u; }}
             return encode_uf{bits}_saturated_OF_f32(value) + u32(wide == 0x7f800000u);
         }}",
        small_float::unsigned_encoder(bits)
    )
}
