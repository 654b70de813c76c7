//! `printf`, with its format rewritten to the few conversions that naga takes.

use crate::{Lowerer, Value};
use naga::Statement;
use shaderlens_model::Scalar;
use shaderlens_tree::TypeId;

impl Lowerer<'_> {
    pub(crate) fn printf(&mut self, source: &str, values: &[Value]) -> Value {
        let (mut format, mut arguments) = (String::new(), Vec::new());
        let (mut rest, mut values) = (source, values.iter());
        while let Some((text, after)) = rest.split_once('%') {
            format += text;
            let is_modifier = |c: char| c.is_ascii_digit() || ".-+ #vlhz".contains(c);
            let (modifiers, after) =
                after.split_at(after.find(|c| !is_modifier(c)).unwrap_or(after.len()));
            let mut characters = after.chars();
            let conversion = characters.next().unwrap_or(' ');
            rest = characters.as_str();
            if conversion == '%' {
                format += "%%";
                continue;
            }
            let size = modifiers.split(['v', 'l', 'h', 'z']).next().unwrap_or_default();
            if !"diuoxXeEfFgG".contains(conversion) || size.contains(['-', '+', ' ', '#']) {
                let message = format!("printf does not support '%{modifiers}{conversion}'");
                return self.fail(message, TypeId::VOID);
            }
            let Some(&value) = values.next() else {
                return self.fail("printf has fewer arguments than its format needs", TypeId::VOID);
            };
            let is_long = self.scalar(value.ty).size() == 8;
            let (scalar, spelling) = match conversion {
                'd' | 'i' if is_long => (Scalar::I64, "ld".into()),
                'u' if is_long => (Scalar::U64, "lu".into()),
                'x' | 'X' if is_long => (Scalar::U64, "lx".into()),
                'd' | 'i' => (Scalar::I32, conversion.to_string()),
                'u' | 'o' | 'x' | 'X' => (Scalar::U32, conversion.to_string()),
                _ => (if is_long { Scalar::F64 } else { Scalar::F32 }, conversion.to_string()),
            };
            let scalars = self.scalars(value);
            format += &vec![format!("%{size}{spelling}"); scalars.len()].join(", ");
            arguments.extend(scalars.into_iter().map(|value| self.cast(value, scalar).handle));
        }
        if values.next().is_some() {
            return self.fail("printf has more arguments than its format uses", TypeId::VOID);
        }
        self.push(Statement::DebugPrintf { format: format + rest, arguments });
        self.void()
    }
}
