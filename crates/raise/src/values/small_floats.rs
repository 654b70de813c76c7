//! Floats narrower than 32 bits, to and from their bits. The code works on integers, so it does not
//! depend on how a GPU rounds.

use super::helpers::returning;
use super::maker::{Maker, is_small_float, zero};
use shaderlens_model::Scalar;
use shaderlens_tree::{Expr, ExprKind, FunctionId, TypeId};

/// A sign, an exponent and a fraction, from the highest bit down.
#[derive(Clone, Copy)]
pub struct FloatFormat {
    /// For its helpers.
    pub name: &'static str,
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    /// Without it, the top exponent is for numbers too, and only the last pattern is NaN.
    pub has_infinity: bool,
}

impl FloatFormat {
    /// Of `F16`, `BF16`, `E4M3` or `E5M2`.
    pub fn of(scalar: Scalar) -> Self {
        let (name, exponent_bits, fraction_bits) = match scalar {
            Scalar::E4M3 => ("e4m3", 4, 3),
            Scalar::E5M2 => ("e5m2", 5, 2),
            Scalar::BF16 => ("bfloat16", 8, 7),
            _ => ("half", 5, 10),
        };
        Self { name, exponent_bits, fraction_bits, has_infinity: scalar != Scalar::E4M3 }
    }

    fn sign(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    /// What a `float`'s exponent has more than this one's.
    fn rebias(self) -> u32 {
        128 - (1 << (self.exponent_bits - 1))
    }

    /// The first pattern past the finite numbers.
    fn overflow(self) -> u32 {
        (1 << self.sign()) - if self.has_infinity { 1 << self.fraction_bits } else { 1 }
    }
}

impl Maker<'_> {
    /// The exact `float` for each `uint`, which has nothing above the format's bits.
    pub fn decode(&mut self, format: FloatFormat, bits: Expr) -> Expr {
        let (fraction, sign, overflow) = (format.fraction_bits, format.sign(), format.overflow());
        let text = match format.rebias() {
            0 => "bits: as_f32(bits << 16)".into(),
            rebias => format!(
                "bits: let magnitude = bits & {mask:#x};
                 let wide = select(magnitude < {normal:#x}, as_u32(f32(magnitude) / {steps}),
                     (magnitude << {shift}) + {rebias:#x});
                 wide = select(magnitude >= {overflow:#x}, 0x7fc00000, wide);
                 {infinity}
                 as_f32(wide | bits >> {sign} << 31)",
                mask = (1u32 << sign) - 1,
                normal = 1u32 << fraction,
                steps = 1u32 << (126 - rebias + fraction),
                shift = 23 - fraction,
                rebias = rebias << 23,
                infinity = match format.has_infinity {
                    true => format!("wide = select(magnitude == {overflow:#x}, 0x7f800000, wide);"),
                    false => String::new(),
                },
            ),
        };
        let ty = self.with_scalar(bits.ty, Scalar::F32);
        self.by_vectors(&format!("decode_{}", format.name), &text, bits, ty)
    }

    /// The bits nearest to each number, rounded once and with ties to even. Too large a value
    /// becomes infinity, or NaN where there is none, or with `saturates` the largest finite value.
    pub fn encode(&mut self, format: FloatFormat, value: Expr, saturates: bool) -> Expr {
        // A subnormal result drops more of the significand's bits. A carry runs into the exponent.
        let text = format!(
            "value: let magnitude = as_u32(value) & 0x7fffffff;
             let exponent = max(magnitude >> 23, 1);
             let significand = magnitude - (exponent - 1 << 23);
             let normal = max(exponent, {least});
             let dropped = min({shift} + normal - exponent, 25);
             let bias = (1 << dropped - 1) - 1 + (significand >> dropped & 1);
             let steps = significand + bias >> dropped;
             let rounded = min((normal - {least} << {fraction}) + steps, {limit:#x});
             select(magnitude > 0x7f800000, {nan:#x}, rounded) | as_u32(value) >> 31 << {sign}",
            least = format.rebias() + 1,
            shift = 23 - format.fraction_bits,
            fraction = format.fraction_bits,
            limit = format.overflow() - u32::from(saturates),
            nan = format.overflow() | 1 << (format.fraction_bits - 1),
            sign = format.sign(),
        );
        let name = format!("encode_{}{}", format.name, if saturates { "_saturated" } else { "" });
        let (ty, value) = (self.with_scalar(value.ty, Scalar::U32), self.round_to_odd(value));
        self.by_vectors(&name, &text, value, ty)
    }

    /// A function from the bits of a small float to `float`, or from any number to such bits, on a
    /// scalar or on a vector of `width`.
    pub fn conversion(
        &mut self,
        from: Scalar,
        to: Scalar,
        width: u32,
        saturates: bool,
    ) -> FunctionId {
        let convert = |maker: &mut Maker, value: Expr| match is_small_float(from) {
            true => maker.decode(FloatFormat::of(from), value),
            false => maker.encode(FloatFormat::of(to), value, saturates),
        };
        let value = zero(self.flat(if is_small_float(from) { Scalar::U32 } else { from }, width));
        let mut made = convert(self, value.clone());
        if !matches!(&made.kind, ExprKind::Call(_, list) if list[0] == value) {
            let (verb, small) =
                if is_small_float(from) { ("decode", from) } else { ("encode", to) };
            let name = format!("{verb}_{}_#{}", FloatFormat::of(small).name, u32::from(saturates));
            made = self.call(&name, "value", vec![value], made.ty, &|maker, value| {
                vec![returning(convert(maker, value[0].clone()))]
            });
        }
        if let ExprKind::Call(function, _) = made.kind { function } else { self.function }
    }

    /// As a `float` whose last bit records any loss, so that only the next step rounds.
    fn round_to_odd(&mut self, value: Expr) -> Expr {
        let text = match self.scalar(value.ty) {
            Scalar::F64 => {
                "value: let near = f64(f32(value));
                 as_f32(as_u32(f32(value)) - u32(abs(near) > abs(value)) | u32(near != value))"
            }
            scalar if scalar.is_integer() && scalar.size() >= 4 => {
                "value: let odd = select(value < 0, 0 - U(value), U(value));
                 let scale = select(value < 0, -1.0, 1.0);
                 while odd > 0xffffff { odd = odd >> 1 | odd & 1; scale = scale * 2; }
                 f32(u32(odd)) * scale"
            }
            _ => return self.cast(value, Scalar::F32),
        };
        let ty = self.with_scalar(value.ty, Scalar::F32);
        self.by_components("round_to_odd_", text, vec![value], ty)
    }

    /// A formula for scalars and vectors, on a matrix too.
    fn by_vectors(&mut self, stem: &str, text: &str, value: Expr, ty: TypeId) -> Expr {
        let name = if self.is_scalar(ty) { stem.into() } else { format!("{stem}_") };
        if !self.is_matrix(ty) {
            return self.formula(&name, text, vec![value], ty);
        }
        self.each_part(&name, vec![value], ty, &|maker, row, ty| {
            maker.formula(&name, text, row, ty)
        })
    }

    /// A formula for scalars, on each component.
    pub fn by_components(&mut self, name: &str, text: &str, values: Vec<Expr>, ty: TypeId) -> Expr {
        if self.is_scalar(ty) {
            return self.formula(name, text, values, ty);
        }
        self.each_part(name, values, ty, &|maker, parts, ty| {
            maker.by_components(name, text, parts, ty)
        })
    }
}
