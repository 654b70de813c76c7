//! Signatures with variables in them, and matching arguments against one.

use crate::report::one_of;
use crate::types::{Element, Kind, ResultOf, Ty, Types};
use naga::MathFunction;
use shaderlens_model::Scalar;
use shaderlens_tree::Op;

/// In a signature, `S` is a scalar and `T` is `S` or `vecN<S>`. `T<u32>` has the shape of `T` and
/// another scalar. `I` is `i32` or `u32`, and `C`, `K`, `N` and `R` are 2, 3 or 4.
pub struct Overload {
    pub signature: &'static str,
    /// What `S` can be: `b`ool, signed `i`ntegers, `u`nsigned ones, `f`loats, and `a`bstract numbers
    /// of those kinds.
    scalars: &'static str,
    parameters: Vec<Pattern>,
    result: Option<Pattern>,
    pub op: Option<&'static Op>,
}

/// The types of an overload, for the arguments that it matched.
pub struct Choice {
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

#[derive(Clone, Copy)]
struct Pattern {
    shape: Shape,
    component: Component,
}

/// Each length is a digit or a letter.
#[derive(Clone, Copy)]
enum Shape {
    Scalar,
    ScalarOrVector,
    Vector(u8),
    Matrix(u8, u8),
}

#[derive(Clone, Copy)]
enum Component {
    Variable,
    AnyInteger,
    Fixed(Scalar),
}

impl Pattern {
    fn new(text: &str) -> Self {
        let (head, inner) = text.trim_end_matches('>').split_once('<').unwrap_or((text, text));
        let shape = match *head.as_bytes() {
            [b'T'] | [b'r', ..] => Shape::ScalarOrVector,
            [b'v', _, _, length] => Shape::Vector(length),
            [b'm', _, _, columns, _, rows] => Shape::Matrix(columns, rows),
            _ => Shape::Scalar,
        };
        let component = match inner {
            "I" => Component::AnyInteger,
            "bool" => Component::Fixed(Scalar::Bool),
            "i32" => Component::Fixed(Scalar::I32),
            "u32" => Component::Fixed(Scalar::U32),
            "f32" => Component::Fixed(Scalar::F32),
            _ => Component::Variable,
        };
        Self { shape, component }
    }
}

/// The value of each letter, or 0.
#[derive(Default)]
struct Lengths([u8; 26]);

impl Lengths {
    fn get(&self, name: u8) -> u8 {
        if name.is_ascii_digit() { name - b'0' } else { self.0[usize::from(name - b'A')] }
    }

    fn bind(&mut self, name: u8, length: u8) -> bool {
        if self.get(name) == 0 {
            self.0[usize::from(name - b'A')] = length;
        }
        self.get(name) == length
    }
}

impl Overload {
    pub fn new(signature: &'static str, scalars: &'static str, op: Option<&'static Op>) -> Self {
        let (parameters, result) = signature.split_once("->").unwrap_or((signature, ""));
        let patterns = |text: &'static str| {
            text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Pattern::new)
        };
        let (parameters, result) = (patterns(parameters).collect(), patterns(result).next());
        Self { signature, scalars, parameters, result, op }
    }

    pub fn arity(&self) -> usize {
        self.parameters.len()
    }

    /// Abstract numbers stay so only where every argument is constant.
    pub fn choose(&self, given: &[Ty], are_constant: bool, types: &mut Types) -> Option<Choice> {
        if given.len() != self.arity() {
            return None;
        }
        let (mut lengths, mut variable) = (Lengths::default(), None::<Element>);
        for (pattern, &ty) in self.parameters.iter().zip(given) {
            let (fits, element) = match (pattern.shape, types[ty].kind) {
                (Shape::Scalar, Kind::Scalar(of)) => (true, of),
                (Shape::ScalarOrVector, Kind::Scalar(of)) => (lengths.bind(b'N', 1), of),
                (Shape::ScalarOrVector, Kind::Vector(of, n)) => (lengths.bind(b'N', n), of),
                (Shape::Vector(name), Kind::Vector(of, n)) => (lengths.bind(name, n), of),
                (Shape::Matrix(c, r), Kind::Matrix(of, columns, rows)) => {
                    (lengths.bind(c, columns) && lengths.bind(r, rows), of)
                }
                _ => return None,
            };
            let converts = match pattern.component {
                Component::Fixed(scalar) => element.converts_to(Element::Of(scalar)),
                Component::AnyInteger => {
                    matches!(element.concrete().scalar(), Scalar::I32 | Scalar::U32)
                }
                Component::Variable => {
                    variable = variable.map_or(Some(element), |known| known.common(element));
                    variable.is_some()
                }
            };
            if !(fits && converts) {
                return None;
            }
        }
        let variable = match variable {
            Some(element) => self.settle(element, are_constant)?,
            None => Element::BOOL,
        };
        let mut build = |pattern: Pattern, given: Ty| {
            let element = match pattern.component {
                Component::Variable => variable,
                Component::Fixed(scalar) => Element::Of(scalar),
                Component::AnyInteger => return types.concrete(given),
            };
            match pattern.shape {
                Shape::Scalar => types.flat(element, 1),
                Shape::ScalarOrVector => types.flat(element, lengths.get(b'N')),
                Shape::Vector(name) => types.flat(element, lengths.get(name)),
                Shape::Matrix(c, r) => {
                    types.intern(Kind::Matrix(element, lengths.get(c), lengths.get(r)))
                }
            }
        };
        let parameters =
            self.parameters.iter().zip(given).map(|(&it, &ty)| build(it, ty)).collect();
        let result = self.result.map_or(Ty::VOID, |pattern| build(pattern, Ty::VOID));
        let result = match self.op {
            Some(Op::Math(MathFunction::Modf)) => {
                types.intern(Kind::Result(ResultOf::Modf, result))
            }
            Some(Op::Math(MathFunction::Frexp)) => {
                types.intern(Kind::Result(ResultOf::Frexp, result))
            }
            _ => result,
        };
        Some(Choice { parameters, result })
    }

    /// What `S` is, for arguments of this scalar: the first that it can be, in WGSL's order.
    fn settle(&self, given: Element, are_constant: bool) -> Option<Element> {
        use {Element::*, Scalar::*};
        let allows = |element: &Element| {
            let kind = match element.scalar() {
                Bool => 'b',
                scalar if scalar.is_float() => 'f',
                scalar if scalar.is_signed_integer() => 'i',
                _ => 'u',
            };
            self.scalars.contains(kind)
                && (!element.is_abstract() || are_constant && self.scalars.contains('a'))
        };
        let candidates = [given, Of(I32), Of(U32), AbstractFloat, Of(F32)].into_iter();
        candidates.filter(|&element| given.converts_to(element)).find(allows)
    }

    /// For a note on a call that matches nothing.
    pub fn describe(&self, name: &str) -> String {
        let (parameters, result) = self.signature.split_once("->").unwrap_or((self.signature, ""));
        let arrow = if result.is_empty() { "" } else { " ->" };
        let mut text = format!("there is `{name}({}){arrow}{result}`", parameters.trim());
        let kinds = [('b', "bool"), ('i', "i32"), ('u', "u32"), ('f', "f32"), ('f', "f16")];
        let scalars = kinds.into_iter().filter(|(kind, _)| self.scalars.contains(*kind));
        let scalars = one_of(scalars.map(|(_, name)| name));
        let rules = [
            (self.signature.contains('T') && !scalars.is_empty(), "T is S or a vector of S".into()),
            (
                self.signature.contains('T') && scalars.is_empty(),
                "T is a scalar or a vector".into(),
            ),
            (!scalars.is_empty(), format!("S is {scalars}")),
            (self.signature.contains('I'), "I is `i32` or `u32`".into()),
        ];
        for (index, (_, rule)) in rules.into_iter().filter(|(applies, _)| *applies).enumerate() {
            text += if index == 0 { ", where " } else { " and " };
            text += &rule;
        }
        text
    }
}
