//! The built-in names and their signatures, from the tables that the checker reads.

use crate::builtins;
use crate::builtins::textures::{self, Action, Parameter};
use crate::check::{attributes, interface, memory_calls, predeclared};
use crate::types::Space;
use shaderlens_model::TexelFormat;
use shaderlens_model::symbols::{Form, Kind, Shape, Symbol};

pub fn names() -> Vec<String> {
    let functions = builtins::names().filter(|name| name.starts_with(char::is_alphabetic));
    let values = interface::BUILT_INS.iter().map(|value| value.name);
    let mut names = predeclared::type_names();
    names.extend(functions.chain(values).chain(enumerants()).map(String::from));
    names.extend(attributes::KNOWN.iter().map(|(name, ..)| format!("@{name}")));
    names
}

fn enumerants() -> impl Iterator<Item = &'static str> {
    let spaces = Space::NAMED.iter().map(|(name, _)| *name);
    let accesses = predeclared::ACCESSES.iter().map(|(name, _)| *name);
    spaces.chain(accesses).chain(TexelFormat::ALL.iter().map(|format| format.name()))
}

pub fn named(name: &str) -> Option<Symbol> {
    let is_attribute = |name| attributes::KNOWN.iter().any(|(known, ..)| *known == name);
    if builtins::exists(name) {
        let numeric = builtins::overloads(name).iter().map(|overload| form(overload.signature));
        let forms = numeric.chain(textures::forms(name).flat_map(texture_forms));
        let forms = forms.chain(memory_calls::signature(name).map(form)).collect();
        Some(Symbol { forms, ..Symbol::new(name, Kind::Function) })
    } else if predeclared::is_type(name) {
        let (outer, inner, scalar) =
            predeclared::numeric(name).unwrap_or((1, 1, predeclared::scalar_named(name)));
        let shape = scalar.map(|scalar| Shape { scalar, outer, inner });
        Some(Symbol { shape, ..Symbol::new(name, Kind::Type) })
    } else if let Some(value) = interface::BUILT_INS.iter().find(|value| value.name == name) {
        Some(Symbol { ty: shortened(value.ty), ..Symbol::new(name, Kind::Variable) })
    } else {
        let is_known = name.strip_prefix('@').is_some_and(is_attribute);
        (is_known || enumerants().any(|it| it == name)).then(|| Symbol::new(name, Kind::Keyword))
    }
}

/// `vec3f` for each `vec3<f32>`.
pub fn shortened(ty: &str) -> String {
    let mut short = String::new();
    for part in ty.split_inclusive('>') {
        let suffixes = [("<f32>", "f"), ("<f16>", "h"), ("<i32>", "i"), ("<u32>", "u")];
        let fits = |(long, suffix): (&str, &str)| {
            let start = part.strip_suffix(long)?;
            predeclared::numeric(start.rsplit(['<', ' ']).next()?)?;
            Some(format!("{start}{suffix}"))
        };
        short += &suffixes.into_iter().find_map(fits).unwrap_or_else(|| part.into());
    }
    short
}

fn form(signature: &str) -> Form {
    let (parameters, result) = signature.split_once("->").unwrap_or((signature, ""));
    let parameters = parameters.split(',').map(str::trim).filter(|it| !it.is_empty());
    let parameters =
        parameters.map(|ty| (String::new(), shortened(&ty.replace(';', ",")))).collect();
    Form { parameters, result: shortened(result.trim()) }
}

/// Without and with the layer and the offset, which only some textures take.
fn texture_forms(form: &textures::Form) -> Vec<Form> {
    let describe = |parameter: &Parameter| match *parameter {
        Parameter::Texture => ("texture", ""),
        Parameter::Sampler => ("sampler", "sampler"),
        Parameter::Comparer => ("sampler", "sampler_comparison"),
        Parameter::Coordinates => ("coordinates", "vecN<f32>"),
        Parameter::Position => ("coordinates", "vecN<I>"),
        Parameter::Layer => ("layer", "I"),
        Parameter::Gradient => ("gradient", "vecN<f32>"),
        Parameter::Float(name) => (name, "f32"),
        Parameter::Integer(name) => (name, "I"),
        Parameter::Component => ("component", "I"),
        Parameter::Offset => ("offset", "vecN<i32>"),
        Parameter::Texel => ("value", "vec4<S>"),
        Parameter::Channel => ("value", "S"),
    };
    let result = match form.action {
        Action::Dimensions => "vecN<u32>",
        Action::Layers | Action::Levels | Action::Samples => "u32",
        Action::Store | Action::Atomic(_) => "",
        Action::Gather => "vec4<S>",
        Action::ClampToEdge => "vec4f",
        Action::Sample(_) if form.parameters.contains(&Parameter::Comparer) => "f32",
        Action::Load | Action::Sample(_) => "Texel",
    };
    let without = |left_out: &[Parameter]| {
        let kept = form.parameters.iter().filter(|it| !left_out.contains(it)).map(describe);
        let parameters = kept.map(|(name, ty)| (name.into(), ty.into())).collect();
        Form { parameters, result: result.into() }
    };
    let (layer, offset) = (Parameter::Layer, Parameter::Offset);
    vec![without(&[layer, offset]), without(&[layer]), without(&[offset]), without(&[])]
}
