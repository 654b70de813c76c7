//! An expression with its names resolved, ready to be evaluated for each element.

use crate::selection::Selection;
use shaderlens_model::Scalar;
use shaderlens_model::results::MemoryId;
use shaderlens_model::values::Value;
use std::cmp::Ordering;
use std::fmt;

/// Whole numbers stay exact, so that every 64-bit integer can be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            // The narrow conversion is one instruction, and the wide one a call.
            Self::Integer(integer) => {
                i64::try_from(integer).map_or_else(|_| integer as f64, |narrow| narrow as f64)
            }
            Self::Float(float) => float,
        }
    }

    /// `None` when it has a fraction.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => (float.fract() == 0.0).then_some(float as i128),
        }
    }

    fn floored(self) -> i128 {
        self.whole().unwrap_or_else(|| self.float().floor() as i128)
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    pub fn stored_as(self, scalar: Scalar) -> Value {
        match self {
            Self::Integer(integer) if scalar.is_integer() => Value::from_integer(scalar, integer),
            _ => Value::from_f64(scalar, self.float()),
        }
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => Some(left.cmp(&right)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        value.to_integer().map_or_else(|| Self::Float(value.to_f64()), Self::Integer)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(_) => self.stored_as(Scalar::F64).fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    And,
    Xor,
    Or,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Both,
    Either,
}

impl Operator {
    /// With its precedence, which is C's.
    pub fn from_symbol(symbol: &str) -> Option<(Self, u8)> {
        Some(match symbol {
            "*" => (Self::Multiply, 10),
            "/" => (Self::Divide, 10),
            "%" => (Self::Remainder, 10),
            "+" => (Self::Add, 9),
            "-" => (Self::Subtract, 9),
            "<<" => (Self::ShiftLeft, 8),
            ">>" => (Self::ShiftRight, 8),
            "<" => (Self::Less, 7),
            "<=" => (Self::LessEqual, 7),
            ">" => (Self::Greater, 7),
            ">=" => (Self::GreaterEqual, 7),
            "==" => (Self::Equal, 6),
            "!=" => (Self::NotEqual, 6),
            "&" => (Self::And, 5),
            "^" => (Self::Xor, 4),
            "|" => (Self::Or, 3),
            "&&" => (Self::Both, 2),
            "||" => (Self::Either, 1),
            _ => return None,
        })
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Less
                | Self::LessEqual
                | Self::Greater
                | Self::GreaterEqual
                | Self::Equal
                | Self::NotEqual
        )
    }

    pub fn apply(self, left: Number, right: Number) -> Number {
        let arithmetic = |exact: fn(i128, i128) -> Option<i128>, rounded: fn(f64, f64) -> f64| {
            let whole = if let (Number::Integer(left), Number::Integer(right)) = (left, right) {
                exact(left, right)
            } else {
                None
            };
            whole.map_or_else(
                || Number::Float(rounded(left.float(), right.float())),
                Number::Integer,
            )
        };
        let truth = |holds: bool| Number::Integer(holds.into());
        let ordered = |holds: fn(Ordering) -> bool| truth(left.compare(right).is_some_and(holds));
        let shift = || right.floored().clamp(0, 126) as u32;
        match self {
            Self::Multiply => arithmetic(i128::checked_mul, |a, b| a * b),
            Self::Divide => {
                arithmetic(|a, b| (a.checked_rem(b)? == 0).then(|| a / b), |a, b| a / b)
            }
            Self::Remainder => arithmetic(i128::checked_rem, |a, b| a % b),
            Self::Add => arithmetic(i128::checked_add, |a, b| a + b),
            Self::Subtract => arithmetic(i128::checked_sub, |a, b| a - b),
            Self::ShiftLeft => {
                Self::Multiply.apply(Number::Integer(left.floored()), Number::Integer(1 << shift()))
            }
            Self::ShiftRight => Number::Integer(left.floored() >> shift()),
            Self::And => Number::Integer(left.floored() & right.floored()),
            Self::Xor => Number::Integer(left.floored() ^ right.floored()),
            Self::Or => Number::Integer(left.floored() | right.floored()),
            Self::Less => ordered(Ordering::is_lt),
            Self::LessEqual => ordered(Ordering::is_le),
            Self::Greater => ordered(Ordering::is_gt),
            Self::GreaterEqual => ordered(Ordering::is_ge),
            Self::Equal => ordered(Ordering::is_eq),
            Self::NotEqual => truth(left.compare(right) != Some(Ordering::Equal)),
            Self::Both => truth(left.is_true() && right.is_true()),
            Self::Either => truth(left.is_true() || right.is_true()),
        }
    }
}

type Evaluator = fn(&[Number; 3], &Position) -> Number;

/// A function, by its place in `FUNCTIONS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function(usize);

fn real(number: Number, function: fn(f64) -> f64) -> Number {
    Number::Float(function(number.float()))
}

fn rounded(number: Number, function: fn(f64) -> f64) -> Number {
    let result = if let Number::Float(_) = number { real(number, function) } else { number };
    result.whole().filter(|whole| whole.unsigned_abs() < 1 << 100).map_or(result, Number::Integer)
}

fn least(a: Number, b: Number) -> Number {
    if b.compare(a) == Some(Ordering::Less) { b } else { a }
}

fn greatest(a: Number, b: Number) -> Number {
    if b.compare(a) == Some(Ordering::Greater) { b } else { a }
}

/// Names, argument counts and bodies. `libm` gives the same bits on every platform.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, usize, Evaluator)] = &[
    ("rand", 1, |[seed, ..], at| Number::Float(uniform(*seed, at.ordinal))),
    ("rand", 3, |[seed, low, high], at| Number::Float(low.float() + (high.float() - low.float()) * uniform(*seed, at.ordinal))),
    ("randn", 1, |[seed, ..], at| Number::Float(normal(*seed, at.ordinal))),
    ("floor", 1, |[x, ..], _| rounded(*x, f64::floor)),
    ("ceil", 1, |[x, ..], _| rounded(*x, f64::ceil)),
    ("round", 1, |[x, ..], _| rounded(*x, f64::round)),
    ("fract", 1, |[x, ..], _| real(*x, |x| x - x.floor())),
    ("abs", 1, |[x, ..], _| greatest(*x, Operator::Multiply.apply(Number::Integer(-1), *x))),
    ("min", 2, |[a, b, _], _| least(*a, *b)),
    ("max", 2, |[a, b, _], _| greatest(*a, *b)),
    ("clamp", 3, |[x, low, high], _| least(greatest(*x, *low), *high)),
    ("sqrt", 1, |[x, ..], _| real(*x, f64::sqrt)),
    ("pow", 2, |[x, y, _], _| Number::Float(libm::pow(x.float(), y.float()))),
    ("exp", 1, |[x, ..], _| real(*x, libm::exp)),
    ("log", 1, |[x, ..], _| real(*x, libm::log)),
    ("log2", 1, |[x, ..], _| real(*x, libm::log2)),
    ("sin", 1, |[x, ..], _| real(*x, libm::sin)),
    ("cos", 1, |[x, ..], _| real(*x, libm::cos)),
    ("tan", 1, |[x, ..], _| real(*x, libm::tan)),
    ("tanh", 1, |[x, ..], _| real(*x, libm::tanh)),
    ("atan2", 2, |[y, x, _], _| Number::Float(libm::atan2(y.float(), x.float()))),
];

impl Function {
    pub fn find(name: &str, arguments: usize) -> Option<Self> {
        FUNCTIONS
            .iter()
            .position(|&(known, count, _)| known == name && count == arguments)
            .map(Self)
    }

    pub fn is_random(self) -> bool {
        FUNCTIONS[self.0].0.starts_with("rand")
    }
}

/// SplitMix64's output for the `ordinal`-th scalar of a seed. Saved scripts depend on these bits.
fn random_bits(seed: Number, ordinal: u64) -> u64 {
    let mix = |mut bits: u64| {
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let seed = seed.whole().map_or_else(|| seed.float().to_bits(), |whole| whole as u64);
    mix(mix(seed).wrapping_add((ordinal + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}

/// It has 24 bits, so that it is still below 1 as an `f32`.
fn uniform(seed: Number, ordinal: u64) -> f64 {
    (random_bits(seed, ordinal) >> 40) as f64 / f64::from(1 << 24)
}

fn normal(seed: Number, ordinal: u64) -> f64 {
    let bits = random_bits(seed, ordinal);
    let [radius, angle] =
        [bits >> 32, bits & 0xffff_ffff].map(|half| (half + 1) as f64 / 4_294_967_296.0);
    (-2.0 * libm::log(radius)).sqrt() * libm::cos(std::f64::consts::TAU * angle)
}

/// Where in a memory a formula is being evaluated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    /// `i`, `c`, `x`, `y` and `z`.
    pub indices: [usize; 5],
    /// Counts scalars from the start of the array.
    pub ordinal: u64,
}

impl Position {
    pub const NAMES: [&str; 5] = ["i", "c", "x", "y", "z"];
}

/// Gives the bytes of each memory that a formula reads.
pub type Contents<'a> = &'a dyn Fn(MemoryId) -> &'a [u8];

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(Number),
    /// One of `Position::indices`.
    Index(usize),
    Binary(Operator, Box<[Formula; 2]>),
    Conditional(Box<[Formula; 3]>),
    Call(Function, Vec<Formula>),
    /// One scalar of a memory, with an index for each of the selection's axes. NaN out of bounds.
    Load(Box<Selection>, Vec<Formula>),
    /// Replaced by a constant before evaluation.
    Sum(Box<Selection>),
}

impl Formula {
    pub fn evaluate(&self, at: &Position, contents: Contents) -> Number {
        match self {
            Self::Constant(number) => *number,
            Self::Index(which) => Number::Integer(at.indices[*which] as i128),
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].evaluate(at, contents), sides[1].evaluate(at, contents))
            }
            Self::Conditional(parts) => parts
                [if parts[0].evaluate(at, contents).is_true() { 1 } else { 2 }]
            .evaluate(at, contents),
            Self::Call(function, arguments) => {
                let argument = |n: usize| {
                    arguments
                        .get(n)
                        .map_or(Number::Integer(0), |argument| argument.evaluate(at, contents))
                };
                FUNCTIONS[function.0].2(&[argument(0), argument(1), argument(2)], at)
            }
            Self::Load(selection, indices) => {
                let indices = indices.iter().map(|index| index.evaluate(at, contents).floored());
                let value = selection.load(indices, contents(selection.memory));
                value.map_or(Number::Float(f64::NAN), Number::from)
            }
            Self::Sum(selection) => selection.sum(contents(selection.memory)),
        }
    }

    pub fn constant(&self) -> Option<Number> {
        if let Self::Constant(number) = self { Some(*number) } else { None }
    }

    /// A constant, where every operand is one.
    pub fn folded(mut self) -> Self {
        let varies = match &self {
            Self::Binary(..) | Self::Conditional(_) => false,
            Self::Call(function, _) => function.is_random(),
            _ => true,
        };
        if varies || self.operands().iter().any(|operand| operand.constant().is_none()) {
            return self;
        }
        Self::Constant(self.evaluate(&Position::default(), &|_| &[]))
    }

    fn operands(&mut self) -> &mut [Self] {
        match self {
            Self::Binary(_, sides) => &mut sides[..],
            Self::Conditional(parts) => &mut parts[..],
            Self::Call(_, operands) | Self::Load(_, operands) => operands,
            _ => &mut [],
        }
    }

    /// Calls `visit` on every node, outermost first.
    pub fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        self.operands().iter_mut().for_each(|operand| operand.visit(visit));
    }
}
