//! Turns storage textures that WebGPU lacks into buffers, converting texels exactly as `TexelFormat` does.

use super::{Adapted, at, binding_of};
use crate::slots::Role;
use crate::{Result, formats};
use shaderlens_model::reflection::{Access, Dimension, ResourceKind};
use shaderlens_model::texel::ChannelKind;
use shaderlens_model::{Diagnostic, Reflection, Scalar, Span, TexelFormat};
use shaderlens_raise::values::{self, FloatFormat, Maker};
use shaderlens_raise::{Reach, flow};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, GlobalId, Op, Stmt, StmtKind, TextureType, Type, TypeId,
    visit_exprs,
};
use std::collections::{BTreeMap, BTreeSet};

/// Tightly packed texels follow the header, and the buffer is padded to a whole word.
pub const TEXTURE_HEADER_BYTES: usize = 16;

const NOWHERE: Span = Span { start: 0, end: 0 };

/// `extent` is the width, the height, and the depth or number of layers.
pub fn texture_header([width, height, layers]: [u32; 3]) -> Vec<u8> {
    [width, height, layers, 0].map(u32::to_le_bytes).concat()
}

/// Also takes those past `room`, the adapter's limit. Outside the texture, reads give zero.
pub fn run(adapted: &mut Adapted, reflection: &Reflection, mut room: u32) -> Result<()> {
    let (reach, mut atomic) = (Reach::of(&adapted.program), BTreeSet::new());
    for &id in &reach.functions {
        visit_exprs(adapted.program[id].body.as_deref().unwrap_or_default(), &mut |expr| {
            if let ExprKind::Op(Op::Atomic(_), operands) = &expr.kind
                && let ExprKind::Texel { texture, .. } = &operands[0].root().kind
            {
                atomic.extend(global_of(texture));
            }
        });
    }
    let mut staged = BTreeMap::new();
    for id in reach.globals {
        let global = &adapted.program[id];
        let slot = adapted.slots.iter_mut().find(|slot| Some(slot.binding) == binding_of(global));
        let (Type::Texture(ty), Some(slot)) = (adapted.program.types[global.ty], slot) else {
            continue;
        };
        let Role::Texture(source) = slot.role else { continue };
        let ResourceKind::StorageTexture(texture) = &reflection.resources[source.resource].kind
        else {
            continue;
        };
        if formats::is_native(texture) && !atomic.contains(&id) && room > 0 {
            room -= 1;
            continue;
        }
        if texture.format == TexelFormat::R64Uint {
            return Err(Diagnostic::error("WebGPU has no 64-bit texels", global.span).into());
        }
        let writable = texture.access != Access::Read;
        slot.role = Role::Staged { parts: vec![source], writable };
        let words = adapted.words(if writable { Access::ReadWrite } else { Access::Read });
        let buffer = Expr::new(ExprKind::Global(id), words, NOWHERE);
        staged.insert(id, Texture { id, buffer, ty, format: texture.format });
    }
    if staged.is_empty() {
        return Ok(());
    }
    let program = &mut adapted.program;
    let is_elsewhere =
        |place: &Expr| !place.contains(&|it| matches!(it.kind, ExprKind::Texel { .. }));
    flow::copy_arguments(program, flow::Outputs::Copied, &|_, _, place| is_elsewhere(place));
    values::whole_texels(program, false);
    values::rewrite(program, &|maker, expr, role| {
        if let Some(replacement) = replace(maker, &staged, expr, role) {
            *expr = maker.to(replacement, expr.ty);
        }
        false
    });
    for texture in staged.values() {
        let global = &mut program[texture.id];
        (global.ty, global.format, global.qualifiers) =
            (texture.buffer.ty, None, Default::default());
    }
    Ok(())
}

fn global_of(texture: &Expr) -> Option<GlobalId> {
    match &texture.kind {
        ExprKind::Global(id) => Some(*id),
        ExprKind::Convert(inner) => global_of(inner),
        _ => None,
    }
}

fn replace(
    maker: &mut Maker,
    staged: &BTreeMap<GlobalId, Texture>,
    expr: &mut Expr,
    role: values::Role,
) -> Option<Expr> {
    let find = |texture: &Expr| staged.get(&global_of(texture)?);
    let locate = |maker: &mut Maker, mut place: &Expr| {
        place = place.root();
        let ExprKind::Texel { texture, coordinate } = &place.kind else { return None };
        find(texture).map(|it| (it, it.offset(maker, (**coordinate).clone())))
    };
    match &mut expr.kind {
        ExprKind::Texel { .. } if role != values::Role::Place => {
            let (texture, offset) = locate(maker, expr)?;
            Some(texture.load(maker, offset, expr.ty))
        }
        ExprKind::Assign { place, value, .. } => {
            let (texture, offset) = locate(maker, place)?;
            expr.ty = TypeId::VOID;
            Some(texture.store(maker, offset, value.take()))
        }
        ExprKind::Op(Op::Atomic(op), operands) => {
            let ((texture, offset), ty) = (locate(maker, &operands[0])?, operands[0].ty);
            operands[0] = offset;
            let (op, result, name) = (*op, expr.ty, texture.name(&format!("update{}", *op as u8)));
            Some(maker.call(
                &name,
                "offset value other",
                std::mem::take(operands),
                result,
                &|maker, given| {
                    let place = at(&texture.buffer, given[0].clone(), ty);
                    let update =
                        Expr::op(Op::Atomic(op), [&[place], &given[1..]].concat(), result, NOWHERE);
                    inside(maker, &given[0], vec![], update)
                },
            ))
        }
        ExprKind::Op(Op::TextureLoad, operands) => {
            let texture = find(&operands[0])?;
            let offset = texture.offset(maker, operands[1].take());
            Some(texture.load(maker, offset, expr.ty))
        }
        ExprKind::Op(Op::TextureSize, operands) => Some(find(&operands[0])?.size(maker)),
        ExprKind::Op(Op::ControlBarrier(memory) | Op::MemoryBarrier(memory), _) => {
            memory.set(
                naga::Barrier::STORAGE,
                memory.intersects(naga::Barrier::TEXTURE | naga::Barrier::STORAGE),
            );
            None
        }
        _ => None,
    }
}

/// A body that does its work and gives `last` only for a texel inside the texture.
fn inside(maker: &mut Maker, offset: &Expr, mut work: Block, last: Expr) -> Block {
    let zero = (last.ty != TypeId::VOID).then(|| Expr::new(ExprKind::Zero, last.ty, NOWHERE));
    let last = if zero.is_some() { StmtKind::Return(Some(last)) } else { StmtKind::Expr(last) };
    let condition = maker.evaluate("offset: offset == 0", std::slice::from_ref(offset));
    let accept = vec![Stmt::new(StmtKind::Return(zero), NOWHERE)];
    work.insert(0, Stmt::new(StmtKind::If { condition, accept, reject: Vec::new() }, NOWHERE));
    work.push(Stmt::new(last, NOWHERE));
    work
}

/// `count / largest`, correctly rounded, which a GPU's division need not be.
const EXACT_RATIO: &str = "count largest: if count == 0 { return 0.0; }
    let shift = count_leading_zeros(count) - count_leading_zeros(largest);
    if count << shift < largest { shift = shift + 1; }
    let high = count << shift << 12;
    let quotient = high / largest << 12 | (high % largest << 12) / largest;
    f32(quotient + 1 >> 1) * as_f32(104 - shift << 23)";
const NAN_TO_ZERO: &str = "value: select(as_u32(value) & 0x7fffffff > 0x7f800000, 0.0, value)";

struct Texture {
    id: GlobalId,
    buffer: Expr,
    ty: TextureType,
    format: TexelFormat,
}

fn uint(value: u32) -> Expr {
    Expr::uint(value, NOWHERE)
}

impl Texture {
    fn name(&self, verb: &str) -> String {
        format!("texel_{verb}#{}", self.id.0)
    }

    fn extent(&self, axis: u32) -> Expr {
        at(&self.buffer, uint(4 * axis), TypeId::U32)
    }

    fn size(&self, maker: &mut Maker) -> Expr {
        let (sides, faces) = match self.ty.dimension {
            Dimension::D1 => (1, 1),
            Dimension::D2 => (2, 1),
            Dimension::D3 => (3, 1),
            Dimension::Cube => (2, 6),
        };
        let layers =
            self.ty.arrayed.then(|| maker.binary_with(BinaryOp::Divide, self.extent(2), faces));
        maker.vector((0..sides).map(|axis| self.extent(axis)).chain(layers).collect())
    }

    /// The byte offset of a texel, or 0 outside the texture.
    fn offset(&self, maker: &mut Maker, coordinate: Expr) -> Expr {
        let coordinate = maker.cast(coordinate, Scalar::U32);
        maker.call(&self.name("offset"), "at", vec![coordinate], TypeId::U32, &|maker, given| {
            let mut operands = maker.scalars(&given[0]);
            if self.ty.dimension == Dimension::D1 {
                operands.insert(1, uint(0));
            }
            operands.resize(3, uint(0));
            operands.extend([0, 1, 2].map(|axis| self.extent(axis)));
            operands.extend([uint(TEXTURE_HEADER_BYTES as u32), uint(self.format.size())]);
            let text = "x y z width height layers header size:
                select((x < width) & (y < height) & (z < layers), header + ((z * height + y) * width + x) * size, 0)";
            maker.body(text, &operands)
        })
    }

    /// Each stored channel's component in a shader, first bit and width.
    fn channels(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        let mut first = 0;
        self.format.channel_bits().iter().enumerate().map(move |(index, &bits)| {
            first += bits;
            let swapped = self.format == TexelFormat::Bgra8Unorm && index < 3;
            (if swapped { 2 - index } else { index }, first - bits, bits)
        })
    }

    /// The place of a word of a texel, or of all of one that is smaller.
    fn word(&self, maker: &mut Maker, offset: &Expr, index: u32) -> Expr {
        let scalar = [Scalar::U8, Scalar::U16, Scalar::U32][self.format.size().min(4) as usize / 2];
        at(
            &self.buffer,
            maker.binary_with(BinaryOp::Add, offset.clone(), 4 * index),
            maker.flat(scalar, 1),
        )
    }

    fn load(&self, maker: &mut Maker, offset: Expr, ty: TypeId) -> Expr {
        maker.call(&self.name("load"), "offset", vec![offset], ty, &|maker, given| {
            let (scalar, mut work) = (self.format.scalar(), Vec::new());
            let mut texel: Vec<_> = [0, 0, 0, 1].map(|it| maker.cast(uint(it), scalar)).into();
            for (component, first, bits) in self.channels() {
                let word = self.word(maker, &given[0], first / 32).convert(TypeId::U32);
                let field = [word, uint(32 - bits - first % 32), uint(32 - bits)];
                let text = match self.format.kind() {
                    ChannelKind::Sint | ChannelKind::Snorm => {
                        "word up down: as_i32(word << up) >> down"
                    }
                    _ => "word up down: word << up >> down",
                };
                let stored = maker.evaluate(text, &field);
                let stored = maker.declare(&mut work, "stored", stored);
                texel[component] = self.decode(maker, stored, bits);
            }
            texel.truncate(maker.width(ty) as usize);
            let texel = maker.vector(texel);
            let texel = maker.to(texel, ty);
            inside(maker, &given[0], work, texel)
        })
    }

    fn decode(&self, maker: &mut Maker, stored: Expr, bits: u32) -> Expr {
        let largest = u32::MAX >> (32 - bits);
        let mut ratio = |count, largest| {
            maker.formula("ratio", EXACT_RATIO, vec![count, uint(largest)], TypeId::F32)
        };
        match self.format.kind() {
            ChannelKind::Uint | ChannelKind::Sint => stored,
            ChannelKind::Unorm => ratio(stored, largest),
            ChannelKind::Snorm => {
                let count = maker.evaluate(
                    "n most: min(u32(abs(n)), most)",
                    &[stored.clone(), uint(largest / 2)],
                );
                let size = maker.formula(
                    "ratio",
                    EXACT_RATIO,
                    vec![count, uint(largest / 2)],
                    TypeId::F32,
                );
                maker.evaluate("size n: size * f32(sign(n))", &[size, stored])
            }
            ChannelKind::Float if bits == 32 => maker.bitcast(stored, Scalar::F32),
            ChannelKind::Float | ChannelKind::Ufloat => {
                let half =
                    maker.binary_with(BinaryOp::ShiftLeft, stored, 15u32.saturating_sub(bits));
                maker.decode(FloatFormat::of(Scalar::F16), half)
            }
        }
    }

    fn store(&self, maker: &mut Maker, offset: Expr, texel: Expr) -> Expr {
        let texel = maker.cast(texel, self.format.scalar());
        maker.call(
            &self.name("store"),
            "offset texel",
            vec![offset, texel],
            TypeId::VOID,
            &|maker, given| {
                let mut values = maker.scalars(&given[1]);
                values.resize(4, maker.cast(uint(0), self.format.scalar()));
                let mut words = vec![uint(0); self.format.size().div_ceil(4) as usize];
                for (component, first, bits) in self.channels() {
                    let stored = self.encode(maker, values[component].clone(), bits);
                    let word = &mut words[first as usize / 32];
                    let operands =
                        [word.take(), stored, uint(u32::MAX >> (32 - bits)), uint(first % 32)];
                    *word = maker.evaluate(
                        "word stored mask first: word | (stored & mask) << first",
                        &operands,
                    );
                }
                let stores = (0..).zip(words).map(|(index, word)| {
                    let place = self.word(maker, &given[0], index);
                    Expr::assign(place.clone(), word.convert(place.ty), NOWHERE)
                });
                let work = stores.map(Stmt::expr).collect();
                inside(maker, &given[0], work, Expr::new(ExprKind::Zero, TypeId::VOID, NOWHERE))
            },
        )
    }

    fn encode(&self, maker: &mut Maker, value: Expr, bits: u32) -> Expr {
        let largest = u32::MAX >> (32 - bits);
        let (text, most) = match self.format.kind() {
            _ if bits == 32 => return maker.bitcast(value, Scalar::U32),
            ChannelKind::Uint => ("value most: min(value, most)", largest),
            ChannelKind::Sint => {
                ("value most: u32(clamp(value, -1 - i32(most), i32(most)))", largest / 2)
            }
            ChannelKind::Unorm => ("value most: u32(round(saturate(value) * f32(most)))", largest),
            ChannelKind::Snorm => {
                ("value most: u32(i32(round(clamp(value, -1.0, 1.0) * f32(most))))", largest / 2)
            }
            ChannelKind::Float => return maker.encode(FloatFormat::of(Scalar::F16), value, false),
            ChannelKind::Ufloat => {
                let name = if bits == 11 { "float11" } else { "float10" };
                let format =
                    FloatFormat { name, fraction_bits: bits - 5, ..FloatFormat::of(Scalar::F16) };
                let finite = maker.encode(format, value.clone(), true);
                // Infinity and NaN stay what they are, and negative values become 0.
                let text = "wide finite: select((wide >= 0x80000000) & (wide <= 0xff800000), 0, finite + u32(wide == 0x7f800000))";
                let wide = maker.bitcast(value, Scalar::U32);
                return maker.evaluate(text, &[wide, finite]);
            }
        };
        let is_float = self.format.scalar() == Scalar::F32;
        let value = if is_float { maker.evaluate(NAN_TO_ZERO, &[value]) } else { value };
        maker.evaluate(text, &[value, uint(most)])
    }
}
