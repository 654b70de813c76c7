//! Whether an array of plain numbers has the shape of a type.

use crate::Result;
use shaderlens_model::Type;
use shaderlens_model::types::Shape;

/// Steps into structs that only wrap one member, as a GLSL block often does.
pub fn unwrapped(mut ty: &Type) -> &Type {
    while let Shape::Struct(members) = &ty.shape
        && let [only] = &members[..]
    {
        ty = &only.ty;
    }
    ty
}

/// Tightly packed arrays of `element`, outermost first.
pub fn nested(element: Type, shape: &[u32]) -> Type {
    shape.iter().rev().fold(element, |inner, &length| {
        let stride = inner.size;
        Type::array(inner, Some(length), stride)
    })
}

/// As NumPy writes a shape.
pub fn describe(shape: &[usize]) -> String {
    list(shape.iter().map(usize::to_string).collect())
}

fn list(lengths: Vec<String>) -> String {
    format!("({}{})", lengths.join(", "), if lengths.len() == 1 { "," } else { "" })
}

/// The type's axes, with 0 for an array sized at run time. A struct is one axis of its scalars.
pub fn outline(ty: &Type) -> Vec<usize> {
    let ty = unwrapped(ty);
    match ty.shape {
        Shape::Scalar(_) => Vec::new(),
        Shape::Vector { length, .. } => vec![length as usize],
        Shape::Matrix { outer, inner, .. } => vec![outer as usize, inner as usize],
        Shape::Array { ref element, length, .. } => {
            [vec![length.unwrap_or(0) as usize], outline(element)].concat()
        }
        Shape::Struct(_) => vec![ty.scalar_count() as usize],
    }
}

/// The length that `count` scalars in the order of declaration give to the array that ends `ty`.
pub fn length_for(count: usize, ty: &Type) -> Result<usize> {
    let scalars = |length| ty.with_runtime_length(length).scalar_count() as usize;
    let (head, each) = (scalars(0), (scalars(1) - scalars(0)).max(1));
    let rest = count.checked_sub(head).filter(|rest| *rest > 0 && rest.is_multiple_of(each));
    rest.map(|rest| rest / each).ok_or_else(|| {
        format!(
            "it has {count} values, where `{}` takes {head} and then {each} for each element",
            ty.name
        )
    })
}

/// Checks a shape, and gives the length of the type's outermost axis.
///
/// The inner axes must match, and the file's other axes together make the outermost. Axes of length
/// 1 do not count. With `takes_flat`, one axis of all the scalars will do.
pub fn fit(shape: &[usize], ty: &Type, takes_flat: bool) -> Result<usize> {
    let count: usize = shape.iter().product();
    if count == 0 {
        return Err("it holds no values".into());
    }
    let squeezed = |axes: &[usize]| axes.iter().copied().filter(|&it| it != 1).collect::<Vec<_>>();
    let (found, wanted) = (squeezed(shape), outline(ty));
    if matches!(unwrapped(ty).shape, Shape::Struct(_)) && ty.runtime_array().is_some() {
        return length_for(count, ty);
    }
    let (&outermost, inner) = wanted.split_first().unwrap_or((&1, &[]));
    let each = inner.iter().product::<usize>().max(1);
    let is_flat = takes_flat && found.len() <= 1 && count.is_multiple_of(each);
    if (found.ends_with(&squeezed(inner)) || is_flat)
        && (outermost == 0 || outermost == count / each)
    {
        return Ok(count / each);
    }
    let axis = |&length: &usize| if length == 0 { "n".into() } else { length.to_string() };
    Err(format!(
        "it has the shape {}, but `{}` takes {}",
        describe(shape),
        ty.name,
        list(wanted.iter().map(axis).collect())
    ))
}
