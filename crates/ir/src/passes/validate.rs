//! naga's validator, with its errors as diagnostics.

use crate::from_naga_span;
use naga::common::wgsl::TypeContext;
use naga::valid::{Capabilities, EntryPointError, ExpressionError, FunctionError, ModuleInfo};
use naga::valid::{ValidationError, ValidationFlags, Validator};
use naga::{Module, TypeInner, WithSpan};
use shaderlens_model::Diagnostic;
use std::error::Error;

/// Checks a module with every capability allowed, and works out its expressions' types.
pub fn validate(module: &Module) -> Result<ModuleInfo, Diagnostic> {
    validate_with(module, Capabilities::all())
}

pub fn validate_with(
    module: &Module,
    capabilities: Capabilities,
) -> Result<ModuleInfo, Diagnostic> {
    // naga's uniformity analysis refuses shaders that WGSL, HLSL and GLSL all allow.
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let mut validator = Validator::new(flags, capabilities);
    validator.validate(module).map_err(|error| describe(module, &error))
}

/// Works out the types of a module that is known to be valid, in half the time of [`validate`].
pub fn analyze(module: &Module) -> Result<ModuleInfo, Diagnostic> {
    let mut validator = Validator::new(ValidationFlags::empty(), Capabilities::all());
    validator.validate(module).map_err(|error| describe(module, &error))
}

/// The innermost cause, at the narrowest place.
pub(super) fn describe(module: &Module, error: &WithSpan<ValidationError>) -> Diagnostic {
    let in_function = match error.as_inner() {
        ValidationError::Function { source, .. }
        | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => {
            Some(source)
        }
        _ => None,
    };
    let message = in_function.and_then(|error| reword(module, error)).unwrap_or_else(|| {
        let mut cause: &dyn Error = error.as_inner();
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        sentence(&without_handles(&cause.to_string()))
    });
    let spans = error.spans().filter_map(|(span, _)| from_naga_span(*span));
    let mut diagnostic = Diagnostic::error(message, spans.last());
    if let ValidationError::EntryPoint { name, .. } = error.as_inner()
        && diagnostic.span.is_none()
    {
        diagnostic.message += &format!(", in the entry point `{name}`");
    }
    diagnostic
}

/// Plain words for the commonest mistakes, which naga describes in terms of its own data.
fn reword(module: &Module, error: &FunctionError) -> Option<String> {
    let name = |ty: &TypeInner| {
        let mut name = String::new();
        let _ = module.to_ctx().write_type_inner(ty, &mut name);
        name
    };
    let is_struct = |ty: &TypeInner| matches!(ty, TypeInner::Struct { .. });
    Some(match error {
        FunctionError::InvalidIfType(_) => "a condition must be a `bool`".into(),
        FunctionError::InvalidStorePointer(_) => {
            "this cannot be assigned to: it is read-only".into()
        }
        FunctionError::InvalidStoreTypes { .. } => {
            "the value's type differs from that of the place it is assigned to".into()
        }
        FunctionError::InvalidReturnType { expected_ty: None, .. } => {
            "this function has no return type, so it cannot return a value".into()
        }
        FunctionError::InvalidReturnType { expected_ty: Some(ty), .. } => {
            format!("this function must return a `{}`", module.to_ctx().type_to_string(*ty))
        }
        FunctionError::Expression { source, .. } => match source {
            ExpressionError::IndexOutOfBounds(_, index) => {
                format!("index {index} is out of bounds")
            }
            ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. } => {
                let op = naga::back::binary_operation_str(*op);
                if is_struct(lhs_type) || is_struct(rhs_type) {
                    return Some(format!("there is no operator `{op}` for a struct"));
                }
                format!(
                    "there is no operator `{op}` for `{}` and `{}`",
                    name(lhs_type),
                    name(rhs_type)
                )
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Drops the likes of ` [12]`, which mean nothing to a reader.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let number = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}

/// One of naga's messages in the style of ours: lowercase, without a full stop.
pub fn sentence(message: &str) -> String {
    let message = message.trim().trim_end_matches('.');
    let mut characters = message.chars();
    match (characters.next(), characters.clone().next()) {
        (Some(first), Some(second)) if !second.is_uppercase() => {
            first.to_lowercase().chain(characters).collect()
        }
        _ => message.to_owned(),
    }
}
