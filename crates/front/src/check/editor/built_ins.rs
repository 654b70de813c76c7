//! The built-in names and their signatures, from the tables that the checker reads.

use super::names;
use crate::builtins::{self, How, Overload, Row};
use crate::check::body::zero;
use crate::check::meaning::Meaning;
use crate::check::{Call, Checker, Signature};
use crate::slang::intrinsics;
use crate::{attributes, glsl, hlsl};
use shaderlens_model::symbols::{Form, Kind, Shape, Symbol};
use shaderlens_model::{Language, Scalar, Span, Stage};
use shaderlens_syntax::ast::{self, ExprKind as Syntax, Ident};
use shaderlens_tree::{Expr, Mode, Type, TypeId, semantics};

pub fn names(cx: &mut Checker) -> Vec<String> {
    use Scalar::*;
    let mut listed = builtins::names(cx);
    listed.extend(cx.dialect().names(cx));
    listed.extend(intrinsics::INTRINSICS.iter().filter(|name| cx.dialect().has_intrinsic(name)));
    let mut names: Vec<String> = listed.into_iter().map(String::from).collect();
    let mut types = Vec::from([I8, U8, I16, U16, I64, U64, BF16, E4M3, E5M2].map(Type::Scalar));
    for scalar in [Bool, I32, U32, F16, F32, F64] {
        types.push(Type::Scalar(scalar));
        types.extend((2..=4).map(|length| Type::Vector(scalar, length)));
    }
    for outer in 2..=4 {
        types.extend((2..=4).map(|inner| Type::Matrix { scalar: F32, outer, inner }));
    }
    for ty in types {
        let ty = cx.program.types.intern(ty);
        names.push(cx.type_name(ty));
    }
    names
}

pub fn named(cx: &mut Checker, name: &str) -> Option<Symbol> {
    let is_glsl = cx.program.language == Language::Glsl;
    let rows = cx.dialect().functions().get(name);
    if rows.is_some() || cx.dialect().has_intrinsic(name) {
        let mut forms = Vec::new();
        for (_, row) in rows.into_iter().flatten() {
            match row.2 {
                How::Custom(overloads, _) => forms.extend(sampled_forms(cx, name, overloads)),
                _ => forms.extend(row_form(cx, row)),
            }
        }
        return Some(Symbol { forms, ..Symbol::new(name, Kind::Function) });
    }
    if is_glsl && let Some(ty) = glsl::variable_type(name) {
        return Some(Symbol { ty: ty.into(), ..Symbol::new(name, Kind::Variable) });
    }
    if is_glsl && crate::formats::format_named(name).is_some() {
        return Some(Symbol::new(name, Kind::Keyword));
    }
    if !is_glsl && is_system_value(name) {
        return Some(Symbol::new(name, Kind::Variable));
    }
    if let Some(ty) = cx.built_in_type(name, None, Span::default()) {
        let shape = match cx.program.types[ty] {
            Type::Scalar(scalar) => Some(Shape { scalar, outer: 1, inner: 1 }),
            Type::Vector(scalar, inner) => Some(Shape { scalar, outer: 1, inner }),
            Type::Matrix { scalar, outer, inner } => Some(Shape { scalar, outer, inner }),
            _ => None,
        };
        let shape = shape.filter(|_| !matches!(name, "vector" | "matrix"));
        return Some(Symbol { shape, ..Symbol::new(name, Kind::Type) });
    }
    let ident = Ident { name: name.into(), span: Span::default() };
    if let Some(prelude) = cx.dialect().outer_scope(cx)
        && let Some(symbol) = names::symbols_in(cx, prelude, Some(name)).pop()
    {
        return Some(symbol);
    }
    match cx.dialect().named(cx, &ident) {
        Some(Meaning::Value(value)) => {
            let ty = names::type_name(cx, cx.scopes.current, value.ty);
            Some(Symbol { ty, ..Symbol::new(name, Kind::Constant) })
        }
        Some(_) => Some(Symbol::new(name, Kind::Type)),
        None => attributes::unknown(&[ident], cx.program.language)
            .is_empty()
            .then(|| Symbol::new(name, Kind::Keyword)),
    }
}

fn is_system_value(name: &str) -> bool {
    let is_known =
        |stage| [false, true].iter().any(|&out| semantics::meaning(name, stage, out).is_ok());
    name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sv_"))
        && [Stage::Compute, Stage::Vertex, Stage::Fragment].into_iter().any(is_known)
}

/// A signature in the notation of `builtins::pattern`, with its types as the language writes them.
fn row_form(cx: &mut Checker, Row(_, signature, how): &Row) -> Option<Form> {
    if matches!(how, How::Unsupported(_)) {
        return None;
    }
    let rest = signature.split_once(':').map_or(*signature, |(_, rest)| rest);
    let (parameters, result) = rest.split_once("->").unwrap_or((rest, "void"));
    let mut spell = |word: &str| {
        let (mode, word) = match word.split_at(1) {
            (">", word) => (Mode::Out, word),
            ("&", word) => (Mode::Ref, word),
            _ => (Mode::In, word),
        };
        let ty = match word {
            "T" | "A" => "T".into(),
            _ if word.starts_with(['S', 'I', 'U']) => {
                let scalar = [("S", "Scalar"), ("I", "Int"), ("U", "Uint"), ("*", "N"), ("/", "")];
                scalar.iter().fold(word.into(), |word: String, (from, to)| word.replace(from, to))
            }
            _ => {
                let ty = builtins::named_type(&mut cx.program.types, word, TypeId::F32);
                let length = if word.ends_with('*') { "N" } else { "" };
                ty.map_or(word.into(), |ty| cx.type_name(ty) + length)
            }
        };
        with_mode(mode, ty)
    };
    let parameters = parameters.split_ascii_whitespace().map(|it| (String::new(), spell(it)));
    Some(Form { parameters: parameters.collect(), result: spell(result.trim()) })
}

/// Of a function whose overloads follow from its arguments: those for the usual ones.
fn sampled_forms(
    cx: &mut Checker,
    name: &str,
    overloads: fn(&mut Checker, &Call) -> Vec<Overload>,
) -> Vec<Form> {
    let samples = match name {
        "mul" => "float4x4+float4 float4+float4x4 float4x4+float4x4 float4+float4",
        "transpose" if cx.program.language == Language::Glsl => "mat4 mat2x3",
        "transpose" => "float4x4 float2x3",
        "outerProduct" => "vec4+vec4 vec3+vec2",
        "subpassLoad" => "subpassInput subpassInputMS",
        "textureSamples" => "sampler2DMS",
        _ if name.starts_with("imageAtomic") => "uimage2D iimage2D uimage3D",
        _ if name.starts_with("image") => "image2D image3D image2DArray uimage2D iimage2D",
        _ if name.starts_with("tex") => {
            "sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow"
        }
        _ => return Vec::new(),
    };
    let (mut forms, span) = (Vec::new(), Span::default());
    for sample in samples.split(' ') {
        let types = sample.split('+').filter_map(|ty| cx.built_in_type(ty, None, span));
        let args = types.map(|ty| zero(ty, span)).collect();
        let call =
            Call { name: Ident { name: name.into(), span }, generics: Vec::new(), args, span };
        for (params, result) in overloads(cx, &call) {
            forms.push(offered_form(cx, &Signature { params, result, row: 0 }));
        }
    }
    forms
}

fn with_mode(mode: Mode, ty: String) -> String {
    match mode {
        Mode::In => ty,
        Mode::Out => format!("out {ty}"),
        _ => format!("inout {ty}"),
    }
}

/// Of a function in a prelude.
pub fn declared_form(decl: &ast::Function) -> Form {
    fn spell(ty: &ast::Expr) -> String {
        match &ty.kind {
            Syntax::Name(name) => name.to_string(),
            Syntax::Int(_, text) => text.to_string(),
            Syntax::Generic { base, args } => {
                let args: Vec<_> = args.iter().map(spell).collect();
                format!("{}<{}>", spell(base), args.join(", "))
            }
            _ => "…".into(),
        }
    }
    let parameter = |param: &ast::Param| {
        let name = param.name.as_ref().map(|name| name.name.to_string());
        let mode = ["inout", "out"].into_iter().find(|mode| param.modifiers.has(mode));
        let mode = mode.map(|mode| format!("{mode} ")).unwrap_or_default();
        (name.unwrap_or_default(), mode + &spell(&param.ty))
    };
    let result = decl.result.as_ref().map_or("void".into(), spell);
    Form { parameters: decl.params.iter().map(parameter).collect(), result }
}

/// Those that the checker takes for this receiver, each with the overloads that it offers a call.
pub fn methods(cx: &mut Checker, receiver: &Expr) -> Vec<Symbol> {
    let (mut symbols, span) = (Vec::new(), Span::default());
    for name in hlsl::method_names().chain(intrinsics::ATOMIC_METHODS.split(' ')) {
        let name = Ident { name: name.into(), span };
        let call = Call { name, generics: Vec::new(), args: Vec::new(), span };
        cx.record.offered.clear();
        let is_known = cx.program.language != Language::Glsl
            && (hlsl::has_method(cx, receiver, &call)
                || intrinsics::method(cx, receiver, &call).is_some());
        if is_known && symbols.iter().all(|it: &Symbol| *it.name != *call.name.name) {
            let forms = cx.record.offered.iter().map(|it| offered_form(cx, it)).collect();
            symbols.push(Symbol { forms, ..Symbol::new(&call.name.name, Kind::Method) });
        }
    }
    let (length, is_array) =
        (cx.rules().length_method, matches!(cx.program.types[receiver.ty], Type::Array(..)));
    if is_array && !length.is_empty() {
        let forms = vec![Form { parameters: Vec::new(), result: cx.type_name(TypeId::I32) }];
        symbols.push(Symbol { forms, ..Symbol::new(length, Kind::Method) });
    }
    symbols
}

fn offered_form(cx: &Checker, signature: &Signature) -> Form {
    let parameter =
        |&(ty, mode): &(TypeId, Mode)| (String::new(), with_mode(mode, cx.type_name(ty)));
    let parameters = signature.params.iter().map(parameter).collect();
    Form { parameters, result: cx.type_name(signature.result) }
}
