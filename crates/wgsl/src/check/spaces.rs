//! What each address space can hold.

use super::Checker;
use super::predeclared::ACCESSES;
use crate::syntax::ast::Expr;
use crate::types::{Holds, Kind, Space, Ty};
use shaderlens_model::reflection::Access;
use shaderlens_model::{Diagnostic, Span};

/// Elements of an array that is not in a storage buffer, which is Chrome's limit.
const ELEMENTS: u32 = 65535;

type Test = fn(&Holds) -> bool;

impl Checker<'_, '_> {
    pub(super) fn access_mode(&mut self, space: Space, written: Option<&Expr>) -> Option<Access> {
        let Some(written) = written else { return Some(space.default_access()) };
        let fault = match self.enumerant(written, "access mode", &ACCESSES)? {
            _ if space != Space::Storage => "only the `storage` address space takes an access mode",
            Access::Write => "a storage buffer is `read` or `read_write`, not `write`",
            access => return Some(access),
        };
        self.error(fault, written.span);
        None
    }

    /// Whether a variable or a pointer in this space can have this type. Reports why not.
    pub(super) fn fits_space(&mut self, ty: Ty, space: Space, access: Access, span: Span) -> bool {
        use Space::*;
        let is_buffer = matches!(self.types[ty].kind, Kind::Buffer(_));
        let is_shared = matches!(space, Uniform | Storage | Immediate);
        let rules: [(bool, Test, &str); 8] = [
            (is_shared, |it| it.bool, "a `bool` has no layout in memory; use `u32`"),
            (
                !matches!(space, Storage | Workgroup),
                |it| it.atomic,
                "an atomic must be in `storage` or `workgroup`",
            ),
            (
                access == Access::Read,
                |it| it.atomic,
                "an atomic needs the access mode `read_write`",
            ),
            (
                matches!(space, Function | Private),
                |it| it.runtime_length,
                "an array without a length must be in `storage`",
            ),
            (space == Immediate, |it| it.array, "immediates can hold no array"),
            (
                space != Workgroup,
                |it| it.override_length,
                "only in `workgroup` can an override give a length",
            ),
            (
                is_buffer && matches!(space, Function | Private | Immediate),
                |_| true,
                "a buffer must be in `storage`, `uniform` or `workgroup`",
            ),
            (
                space != Storage,
                |it| it.longest_array > ELEMENTS,
                "outside `storage`, an array is past the limit of 65535 elements",
            ),
        ];
        let holds = self.types[ty].holds;
        let Some((_, test, why)) = rules.iter().find(|(applies, test, _)| *applies && test(&holds))
        else {
            return true;
        };
        let (name, space) = (self.types.name(ty), space.name());
        let error = Diagnostic::error(format!("`{name}` cannot be in `{space}`: {why}"), span);
        self.report.add(self.with_culprit(error, ty, *test));
        false
    }

    /// Adds a note on the innermost member for which `test` holds.
    pub(super) fn with_culprit(&self, error: Diagnostic, mut ty: Ty, test: Test) -> Diagnostic {
        let mut culprit = None;
        loop {
            let members = &self.types[ty].members;
            let found = members.iter().position(|member| test(&self.types[member.ty].holds));
            ty = match (self.types[ty].kind, found) {
                (Kind::Array(of, _), _) => of,
                (Kind::Struct(id), Some(index)) => {
                    culprit = Some(&self.types.program.types[id].members[index]);
                    members[index].ty
                }
                _ => break,
            };
        }
        match culprit {
            Some(member) => error.with_note(format!("the cause is `{}`", member.name), member.span),
            None => error,
        }
    }

    /// Whether values of this type can be made and copied. Reports why not.
    pub(super) fn is_constructible(&mut self, ty: Ty, what: &str, span: Span) -> bool {
        let described = &self.types[ty];
        let why = match described.kind {
            _ if described.is_constructible() => return true,
            Kind::Pointer(..) => "a pointer can only be a `let` or a parameter",
            Kind::Atomic(_) => "read an atomic with `atomicLoad` and write it with `atomicStore`",
            Kind::Buffer(_) => "reach its data with `bufferView`",
            _ if described.is_handle() => "a texture or a sampler is not data",
            _ if described.holds.atomic => "it holds an atomic",
            _ => "its size is not a constant",
        };
        self.error(format!("{what} cannot be of type `{}`: {why}", self.types.name(ty)), span);
        false
    }
}
