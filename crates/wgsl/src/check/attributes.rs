//! Which attributes can be where, and their arguments.

use super::{Checker, Phase};
use crate::report::counted;
use crate::syntax::ast::{Attribute, Expr};
use crate::types::Ty;
use shaderlens_model::{Diagnostic, suggest};

/// Each name, with its least and most arguments.
pub(super) const KNOWN: [(&str, usize, usize); 20] = [
    ("align", 1, 1),
    ("binding", 1, 1),
    ("blend_src", 1, 1),
    ("builtin", 1, 2),
    ("coherent", 0, 0),
    ("compute", 0, 0),
    ("diagnostic", 2, 2),
    ("early_depth_test", 1, 1),
    ("fragment", 0, 0),
    ("group", 1, 1),
    ("id", 1, 1),
    ("interpolate", 1, 2),
    ("invariant", 0, 0),
    ("location", 1, 1),
    ("must_use", 0, 0),
    ("size", 1, 1),
    ("subgroup_size", 1, 1),
    ("vertex", 0, 0),
    ("volatile", 0, 0),
    ("workgroup_size", 1, 3),
];
const WGPU: [&str; 3] = ["coherent", "early_depth_test", "volatile"];

/// Those that passed, each with as many arguments as it takes.
pub(super) struct Attributes<'t, 'a>(pub Vec<&'t Attribute<'a>>);

impl<'t, 'a> Attributes<'t, 'a> {
    pub fn get(&self, name: &str) -> Option<&'t Attribute<'a>> {
        self.0.iter().find(|attribute| attribute.name.text == name).copied()
    }

    /// The first argument.
    pub fn argument(&self, name: &str) -> Option<&'t Expr<'a>> {
        self.get(name)?.arguments().first()
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn attributes<'t>(
        &mut self,
        written: &'t [Attribute<'a>],
        allowed: &[&str],
        place: &str,
    ) -> Attributes<'t, 'a> {
        let mut passed = Attributes(Vec::new());
        for attribute in written {
            let (name, span) = (attribute.name.text, attribute.span);
            let Some(&(_, least, most)) = KNOWN.iter().find(|(known, ..)| *known == name) else {
                let advice = suggest(name, KNOWN.map(|(known, ..)| known));
                self.error(format!("unknown attribute `@{name}`{advice}"), attribute.name.span);
                continue;
            };
            let first = (name != "diagnostic").then(|| passed.get(name)).flatten();
            if !allowed.contains(&name) {
                self.error(format!("`@{name}` does not apply to {place}"), span);
            } else if let Some(first) = first {
                let error = Diagnostic::error(format!("`@{name}` is given twice"), span);
                self.report.add(error.with_note("it was first given here", first.span));
            } else if most == 0 && attribute.arguments.is_some() {
                self.error(format!("`@{name}` takes no parentheses"), span);
            } else if !(least..=most).contains(&attribute.arguments().len()) {
                let least = if least < most { format!("{least} to ") } else { String::new() };
                self.error(format!("`@{name}` takes {least}{}", counted(most, "argument")), span);
            } else {
                if WGPU.contains(&name) {
                    self.note_wgpu(&format!("@{name}"), span);
                }
                passed.0.push(attribute);
            }
        }
        passed
    }

    /// The argument of an attribute, if it is there and is a constant that is not negative.
    pub(super) fn number(&mut self, attributes: &Attributes<'_, 'a>, name: &str) -> Option<u32> {
        let argument = attributes.argument(name)?;
        let value = self.value(argument);
        let value = self.concretize(value);
        let fault = match value.ty {
            Ty::ERROR => return None,
            Ty::I32 | Ty::U32 if value.phase != Phase::Const => "must be a constant".into(),
            Ty::I32 | Ty::U32 => match self.integer(&value)?.try_into() {
                Ok(number) => return Some(number),
                Err(_) => "must not be negative".into(),
            },
            ty => format!("must be an `i32` or a `u32`, not `{}`", self.types.name(ty)),
        };
        self.error(format!("the value of `@{name}` {fault}"), argument.span);
        None
    }
}
