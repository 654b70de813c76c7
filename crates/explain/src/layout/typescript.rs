//! TypeScript has no structs, so each gets an interface and functions over a `DataView`.

use super::as_stored;
use super::host::Names;
use shaderlens_model::types::Shape;
use shaderlens_model::{Scalar, Type};

pub(super) fn declarations(root: &Type) -> String {
    let mut writer = Writer::default();
    writer.access(root, "", "", 0);
    writer.text.trim_end().to_owned() + "\n"
}

#[derive(Default)]
struct Writer {
    text: String,
    names: Names,
}

struct Access {
    ty: String,
    read: String,
    write: String,
}

impl Writer {
    /// How to move `value` to and from the byte `at`.
    fn access(&mut self, ty: &Type, value: &str, at: &str, depth: u32) -> Access {
        match &ty.shape {
            &Shape::Scalar(scalar) => scalar_access(scalar, value, at),
            &Shape::Vector { scalar, length } => {
                let vector = Type::array(Type::scalar("", scalar), Some(length), scalar.size());
                self.access(&vector, value, at, depth)
            }
            Shape::Matrix { .. } => self.access(&as_stored(ty), value, at, depth),
            Shape::Array { element, length, stride } => {
                let (item, index) = (format!("v{depth}"), format!("i{depth}"));
                let inner =
                    self.access(element, &item, &format!("{at} + {stride} * {index}"), depth + 1);
                let length = length
                    .map_or(format!("(view.byteLength - ({at})) / {stride}"), |it| it.to_string());
                Access {
                    ty: format!("{}[]", inner.ty),
                    read: format!(
                        "Array.from({{ length: {length} }}, (_, {index}) => {})",
                        inner.read
                    ),
                    write: format!("{value}.forEach(({item}, {index}) => {})", inner.write),
                }
            }
            Shape::Struct(members) => {
                let (name, is_new) = self.names.of(ty);
                if is_new {
                    let (mut fields, mut reads, mut writes) =
                        (String::new(), String::new(), String::new());
                    for member in members {
                        let field =
                            member.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
                        let at = format!("at + {}", member.offset);
                        let access = self.access(&member.ty, &format!("value.{field}"), &at, 0);
                        fields += &format!(
                            "  {field}: {}; // {}: {}\n",
                            access.ty, member.offset, member.ty.name
                        );
                        reads += &format!("    {field}: {},\n", access.read);
                        writes += &format!("  {};\n", access.write);
                    }
                    let size = ty.runtime_array().map_or(ty.size, |(offset, _)| offset);
                    self.text += &format!(
                        "export interface {name} {{\n{fields}}}\n\nexport const sizeOf{name} = {size};\n\n\
                         export function read{name}(view: DataView, at = 0): {name} {{\n  return {{\n{reads}  }};\n}}\n\n\
                         export function write{name}(view: DataView, value: {name}, at = 0) {{\n{writes}}}\n\n"
                    );
                }
                let (read, write) = (
                    format!("read{name}(view, {at})"),
                    format!("write{name}(view, {value}, {at})"),
                );
                Access { ty: name, read, write }
            }
        }
    }
}

/// Floats that JavaScript lacks are their bits.
fn scalar_access(scalar: Scalar, value: &str, at: &str) -> Access {
    let bits = scalar.size() * 8;
    let (ty, kind) = match scalar {
        Scalar::F16 | Scalar::F32 | Scalar::F64 => ("number", "Float"),
        Scalar::I64 => ("bigint", "BigInt"),
        Scalar::U64 => ("bigint", "BigUint"),
        _ if scalar.is_signed_integer() => ("number", "Int"),
        _ => ("number", "Uint"),
    };
    let order = if bits > 8 { ", true" } else { "" };
    Access {
        ty: ty.into(),
        read: format!("view.get{kind}{bits}({at}{order})"),
        write: format!("view.set{kind}{bits}({at}, {value}{order})"),
    }
}
