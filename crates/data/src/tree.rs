//! Matches nested records and lists, as JSON and NumPy have them, with a type.

use crate::scalars::{Sink, quoted};
use crate::{Result, shape};
use shaderlens_model::Type;
use shaderlens_model::types::{Member, Shape};

pub enum Branch<T> {
    /// Numbers in a shape, with no record among them.
    Plain,
    List(Vec<T>),
    Record(Vec<(String, T)>),
}

pub trait Tree: Sized {
    fn branch(&self) -> Result<Branch<Self>>;

    /// For a plain branch: checks it against the type, and gives the type's outermost length.
    fn fit_plain(&self, ty: &Type) -> Result<usize>;

    fn write_plain(&self, ty: &Type, offset: usize, sink: &mut Sink) -> Result<()>;
}

/// The length that a tree gives to the run-time array that ends `ty`.
pub fn length(tree: &impl Tree, ty: &Type) -> Result<usize> {
    match (tree.branch()?, &ty.shape) {
        (Branch::Plain, _) => tree.fit_plain(ty),
        (Branch::List(items), _) => Ok(items.len()),
        (Branch::Record(fields), Shape::Struct(members)) => {
            match paired(&fields, members, ty)?.pop() {
                Some((field, member)) => length(field, &member.ty),
                None => Ok(0),
            }
        }
        (Branch::Record(fields), _) => Err(no_struct(&fields, ty)),
    }
}

pub fn write(tree: &impl Tree, ty: &Type, offset: usize, sink: &mut Sink) -> Result<()> {
    match (tree.branch()?, &ty.shape) {
        (Branch::Plain, _) => tree.write_plain(ty, offset, sink),
        (Branch::Record(fields), Shape::Struct(members)) => {
            paired(&fields, members, ty)?.into_iter().try_for_each(|(field, member)| {
                write(field, &member.ty, offset + member.offset as usize, sink)
                    .map_err(|fault| inside(&format!(".{}", member.name), &fault))
            })
        }
        (Branch::Record(fields), _) => Err(no_struct(&fields, ty)),
        (Branch::List(items), _) => match shape::unwrapped(ty).shape {
            Shape::Array { ref element, length, stride } if length == Some(items.len() as u32) => {
                items.iter().enumerate().try_for_each(|(n, item)| {
                    write(item, element, offset + n * stride as usize, sink)
                        .map_err(|fault| inside(&format!("[{n}]"), &fault))
                })
            }
            Shape::Struct(_) if items.len() == 1 => write(&items[0], ty, offset, sink),
            _ => Err(format!(
                "it has a list of {} records, which `{}` cannot hold",
                items.len(),
                ty.name
            )),
        },
    }
}

/// Puts one more step before the place of a fault.
fn inside(step: &str, fault: &str) -> String {
    match fault.strip_prefix("at ") {
        Some(rest) => format!("at {step}{rest}"),
        None => format!("at {step}, {fault}"),
    }
}

fn no_struct<T>(fields: &[(String, T)], ty: &Type) -> String {
    let first = fields.first().map_or("", |(name, _)| name);
    format!("it has a record with the field {}, but `{}` is no struct", quoted(first), ty.name)
}

fn paired<'a, T>(
    fields: &'a [(String, T)],
    members: &'a [Member],
    ty: &Type,
) -> Result<Vec<(&'a T, &'a Member)>> {
    let mut by_name: std::collections::BTreeMap<_, _> =
        fields.iter().map(|(name, field)| (name, field)).collect();
    let pair = |member: &'a Member| match by_name.remove(&member.name) {
        Some(field) => Ok((field, member)),
        None => Err(format!("it lacks the field `{}` of `{}`", member.name, ty.name)),
    };
    let pairs = members.iter().map(pair).collect::<Result<_>>()?;
    match by_name.into_keys().next() {
        Some(name) => Err(format!("it has a field {}, which `{}` lacks", quoted(name), ty.name)),
        None => Ok(pairs),
    }
}
