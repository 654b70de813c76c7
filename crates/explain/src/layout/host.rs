//! Declarations for the host program that match a buffer byte for byte.

use super::{as_stored, typescript};
use shaderlens_model::types::{Member, Shape};
use shaderlens_model::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Rust,
    C,
    TypeScript,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Rust, Self::C, Self::TypeScript];

    pub fn title(self) -> &'static str {
        match self {
            Self::Rust => "Rust",
            Self::C => "C",
            Self::TypeScript => "TypeScript",
        }
    }
}

/// The declarations for the buffer `name`. One that is only a run-time array gets its element's.
pub fn host_code(name: &str, ty: &Type, host: Host) -> String {
    let holder = |suffix: &str, ty: &Type, size| Type {
        name: format!("{}{suffix}", capitalised(name)),
        size,
        align: ty.align,
        shape: Shape::Struct(vec![Member { name: "value".into(), offset: 0, ty: ty.clone() }]),
    };
    let root = match &ty.shape {
        Shape::Struct(_) => ty.clone(),
        Shape::Array { element, length: None, stride } => match element.shape {
            Shape::Struct(_) => Type { size: *stride, ..(**element).clone() },
            _ => holder("Element", element, *stride),
        },
        _ => holder("", ty, ty.size),
    };
    if host == Host::TypeScript {
        return typescript::declarations(&root);
    }
    let mut writer =
        Writer { rust: host == Host::Rust, text: String::new(), names: Names::default() };
    if host == Host::C {
        writer.text = "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n".into();
    }
    writer.structure(&root);
    writer.text.trim_end().to_owned() + "\n"
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Gives each struct a name of its own.
#[derive(Default)]
pub(super) struct Names(Vec<(Type, String)>);

impl Names {
    /// Also says whether the struct is new.
    pub fn of(&mut self, ty: &Type) -> (String, bool) {
        if let Some((_, name)) = self.0.iter().find(|(known, _)| known == ty) {
            return (name.clone(), false);
        }
        let words = ty.name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut name: String = words.map(capitalised).collect();
        if name.is_empty() || self.0.iter().any(|(_, known)| *known == name) {
            name = format!("{name}Struct{}", self.0.len());
        }
        self.0.push((ty.clone(), name.clone()));
        (name, true)
    }
}

struct Writer {
    rust: bool,
    text: String,
    names: Names,
}

/// A scalar or struct, and the lengths of the arrays around it, outermost first.
struct Declarator {
    base: String,
    lengths: Vec<u32>,
    size: u32,
    align: u32,
}

impl Writer {
    fn scalar(&self, scalar: Scalar) -> Declarator {
        let bits = scalar.size() * 8;
        let base = match (scalar, self.rust) {
            (Scalar::F32, false) => "float".into(),
            (Scalar::F64, false) => "double".into(),
            (Scalar::F32 | Scalar::F64, true) => format!("f{bits}"),
            (_, true) => format!("{}{bits}", if scalar.is_signed_integer() { 'i' } else { 'u' }),
            (_, false) => {
                format!("{}int{bits}_t", if scalar.is_signed_integer() { "" } else { "u" })
            }
        };
        Declarator { base, lengths: Vec::new(), size: scalar.size(), align: scalar.size() }
    }

    /// A value that fills `size` bytes, with spare components or a wrapper where it is smaller.
    fn padded(&mut self, ty: &Type, size: u32) -> Declarator {
        match ty.shape {
            Shape::Scalar(scalar) if size == scalar.size() => self.scalar(scalar),
            Shape::Scalar(scalar) | Shape::Vector { scalar, .. }
                if size.is_multiple_of(scalar.size()) =>
            {
                Declarator { lengths: vec![size / scalar.size()], size, ..self.scalar(scalar) }
            }
            Shape::Struct(_) => self.structure(&Type { size, ..ty.clone() }),
            Shape::Matrix { .. } => self.padded(&as_stored(ty), size),
            Shape::Array { ref element, length, stride }
                if length.unwrap_or(0).checked_mul(stride) == Some(size) =>
            {
                let mut inner = self.padded(element, stride);
                inner.lengths.insert(0, length.unwrap_or(0));
                Declarator { size, ..inner }
            }
            _ => {
                let value = Member { name: "value".into(), offset: 0, ty: ty.clone() };
                let (name, shape) = ("Padded".into(), Shape::Struct(vec![value]));
                self.structure(&Type { name, size, align: ty.align, shape })
            }
        }
    }

    /// One member, or two where what follows sits in the padding of an array's last element.
    fn members(&mut self, member: &Member, room: u32, out: &mut Vec<(Member, Declarator)>) {
        let ty = as_stored(&member.ty);
        let Shape::Array { element, length, stride } = &ty.shape else {
            return out.push((member.clone(), self.padded(&ty, ty.size.min(room))));
        };
        let whole = length.unwrap_or(0).saturating_mul(*stride);
        if whole <= room {
            return out.push((member.clone(), self.padded(&ty, whole)));
        }
        let (shorter, front) = (length.map(|length| length - 1), whole - stride);
        if front > 0 {
            let array = Type::array((**element).clone(), shorter, *stride);
            out.push((member.clone(), self.padded(&array, front)));
        }
        let (name, offset) = (format!("{}_last", member.name), member.offset.saturating_add(front));
        self.members(
            &Member { name, offset, ty: (**element).clone() },
            room.saturating_sub(front),
            out,
        );
    }

    fn structure(&mut self, ty: &Type) -> Declarator {
        let mut sorted =
            if let Shape::Struct(members) = &ty.shape { members.clone() } else { Vec::new() };
        sorted.sort_by_key(|member| member.offset);
        let size = ty.runtime_array().map_or(ty.size, |(offset, _)| offset);
        let mut members = Vec::new();
        for (index, member) in sorted.iter().enumerate() {
            let end = sorted.get(index + 1).map_or(size, |next| next.offset);
            self.members(member, end.saturating_sub(member.offset), &mut members);
        }
        let align = members.iter().map(|(_, it)| it.align).max().unwrap_or(1);
        let packed = !size.is_multiple_of(align)
            || members.iter().any(|(member, it)| !member.offset.is_multiple_of(it.align));
        let (name, is_new) = self.names.of(ty);
        if is_new {
            self.declare(&name, size, packed, &members);
        }
        Declarator { base: name, lengths: Vec::new(), size, align: if packed { 1 } else { align } }
    }

    fn declare(&mut self, name: &str, size: u32, packed: bool, members: &[(Member, Declarator)]) {
        let (mut body, mut checks, mut end) = (String::new(), String::new(), 0);
        let pad = |end: u32, to: u32| {
            let bytes =
                Declarator { lengths: vec![to.saturating_sub(end)], ..self.scalar(Scalar::U8) };
            if to > end { self.line(&format!("_pad{end}"), &bytes) + "\n" } else { String::new() }
        };
        for (member, declarator) in members {
            let (field, offset) = (identifier(&member.name), member.offset);
            body += &pad(end, offset);
            body += &format!("{} // {offset}: {}\n", self.line(&field, declarator), member.ty.name);
            checks += &match self.rust {
                true => format!(
                    "const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});\n"
                ),
                false => {
                    format!("static_assert(offsetof({name}, {field}) == {offset}, \"offset\");\n")
                }
            };
            end = offset.saturating_add(declarator.size);
        }
        body += &pad(end, size);
        self.text += &if self.rust {
            format!(
                "#[repr(C{})]\n#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]\n\
                 pub struct {name} {{\n{body}}}\n\
                 const _: () = assert!(size_of::<{name}>() == {size});\n{checks}\n",
                if packed { ", packed" } else { "" }
            )
        } else {
            let [push, pop] =
                if packed { ["#pragma pack(push, 1)\n", "#pragma pack(pop)\n"] } else { [""; 2] };
            format!(
                "{push}typedef struct {name} {{\n{body}}} {name};\n{pop}\
                 static_assert(sizeof({name}) == {size}, \"size\");\n{checks}\n"
            )
        };
    }

    fn line(&self, field: &str, Declarator { base, lengths, .. }: &Declarator) -> String {
        if self.rust {
            let ty =
                lengths.iter().rev().fold(base.clone(), |ty, length| format!("[{ty}; {length}]"));
            return format!("    pub {field}: {ty},");
        }
        let bracket = |&length: &u32| if length == 0 { "[]".into() } else { format!("[{length}]") };
        format!("    {base} {field}{};", lengths.iter().map(bracket).collect::<String>())
    }
}

/// Steps aside from the keywords of Rust and C that some shading language allows as a name.
fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async auto await become box char crate double dyn final float fn gen \
        impl int let long loop macro match mod move mut override priv pub ref self short signed super trait \
        try type typeof union unsafe unsized use where yield";
    let suffix = if KEYWORDS.split(' ').any(|keyword| keyword == name) { "_" } else { "" };
    name.replace(|letter: char| !letter.is_alphanumeric(), "_") + suffix
}
