//! Variables, constants and overrides outside functions.

use super::attributes::Attributes;
use super::names::Declared;
use super::{Checker, Memory, Operand, Phase, Root};
use crate::syntax::ast::{Keyword, Variable};
use crate::types::{Kind, Space, Ty};
use shaderlens_model::Diagnostic;
use shaderlens_model::reflection::Access;
use shaderlens_tree::{self as tree, BufferKind, Expr, ExprKind, GlobalId, Storage, TypeId};

impl<'a> Checker<'_, 'a> {
    /// A `var` or an `override` has its place in the tree already.
    pub(super) fn global(&mut self, variable: &Variable<'a>, id: Option<GlobalId>) -> Declared {
        let operand = match (variable.keyword, id) {
            (Keyword::Var, Some(id)) => self.global_variable(variable, id),
            (_, Some(id)) => self.override_declaration(variable, id),
            (keyword, None) => {
                if keyword == Keyword::Let {
                    let message = "a `let` must be inside a function; write `const`";
                    self.error(message, variable.name.span);
                }
                self.attributes(&variable.attributes, &[], "a `const`");
                return self.constant_declaration(variable);
            }
        };
        self.has_interface &= operand.is_some();
        operand.map_or(Declared::Error, |operand| Declared::Value(operand, Some(variable.keyword)))
    }

    /// The type of a declaration and its initial value, which has that type.
    pub(super) fn type_and_value(&mut self, variable: &Variable<'a>) -> (Ty, Option<Operand>) {
        self.constants.lengths.clear();
        let ty = variable.ty.as_ref().map(|ty| self.resolve_type(ty));
        let value = variable.init.as_ref().map(|init| self.value(init));
        let (name, span) = (variable.name.text, variable.name.span);
        let value = match (ty, value) {
            (Some(ty), Some(value)) => {
                self.convert(value, ty, &|| format!("for `{name}`"), Some(span))
            }
            (None, Some(value)) if variable.keyword == Keyword::Const => value,
            (None, Some(value)) => self.concretize(value),
            (Some(ty), None) => return (ty, None),
            (None, None) => self.fail(format!("`{name}` needs a type or an initial value"), span),
        };
        (ty.unwrap_or(value.ty), Some(value).filter(|value| !value.is_error()))
    }

    /// Whether a value is known in time for its declaration. Reports why not.
    pub(super) fn is_known_by(
        &mut self,
        phase: Phase,
        value: &Operand,
        variable: &Variable,
    ) -> bool {
        if value.phase <= phase {
            return true;
        }
        let wanted = match phase {
            Phase::Const => "a constant expression",
            _ => "a constant or an override expression",
        };
        let found = match value.phase {
            Phase::Override => "depends on an override",
            _ => "is known only at run time",
        };
        let message = format!("`{}` needs {wanted}, but this {found}", variable.name.text);
        let mut error = Diagnostic::error(message, value.span());
        if self.body.is_open {
            error = error.with_note("write `let` for such a value", variable.name.span);
        }
        self.report.add(error);
        false
    }

    fn override_declaration(&mut self, variable: &Variable<'a>, id: GlobalId) -> Option<Operand> {
        let attributes = self.attributes(&variable.attributes, &["id"], "an override");
        let (number, span) = (self.override_id(&attributes), variable.name.span);
        let (ty, value) = self.type_and_value(variable);
        if !matches!(self.types[ty].kind, Kind::Scalar(_)) {
            if ty != Ty::ERROR {
                let name = self.types.name(ty);
                self.error(format!("an override must be a scalar, not `{name}`"), span);
            }
            return None;
        }
        let value = value.filter(|value| self.is_known_by(Phase::Override, value, variable));
        let default = value.as_ref().and_then(|value| value.value.clone());
        let init = value.map(|value| self.spell_for(Phase::Override, value));
        let tree = self.types[ty].tree;
        let global = &mut self.types.program[id];
        (global.ty, global.init) = (tree, init);
        global.storage = Storage::Override { id: number, derived: false };
        let operand = Operand::runtime(ty, Expr::new(ExprKind::Global(id), tree, span));
        Some(Operand { phase: Phase::Override, value: default, ..operand })
    }

    fn override_id(&mut self, attributes: &Attributes<'_, 'a>) -> Option<u16> {
        let (number, span) = (self.number(attributes, "id")?, attributes.get("id")?.span);
        let Ok(number) = u16::try_from(number) else {
            self.error("the value of `@id` must be at most 65535", span);
            return None;
        };
        let Some(first) = self.override_ids.insert(number, span) else { return Some(number) };
        let error = Diagnostic::error(format!("two overrides have the id {number}"), span);
        self.report.add(error.with_note("the other is here", first));
        None
    }

    fn global_variable(&mut self, variable: &Variable<'a>, id: GlobalId) -> Option<Operand> {
        let (name, span) = (variable.name.text, variable.name.span);
        let allowed = ["group", "binding", "coherent", "volatile"];
        let attributes = self.attributes(&variable.attributes, &allowed, "a variable");
        let (group, binding) =
            (self.number(&attributes, "group"), self.number(&attributes, "binding"));
        let (ty, value) = self.type_and_value(variable);
        let (space, access) = self.global_space(variable, ty)?;
        let given = ["group", "binding"].map(|name| attributes.get(name).is_some());
        if matches!(space, Space::Uniform | Space::Storage | Space::Handle) {
            self.has_interface &= group.and(binding).is_some();
            if given != [true; 2] {
                self.error(format!("the resource `{name}` needs `@group` and `@binding`"), span);
            }
        } else if given != [false; 2] {
            let message = format!("a variable in `{}` has no `@group` or `@binding`", space.name());
            self.error(message, span);
        }
        if variable.init.is_some() && space != Space::Private {
            let message = "outside functions, only a variable in `private` has an initial value";
            self.error(message, span);
        }
        let value = value.filter(|value| self.is_known_by(Phase::Override, value, variable));
        let init = value.map(|value| self.spell(value));
        let (tree, place) = (self.declared_type(ty, space, access), self.types[ty].tree);
        let lengths = if tree == place { self.written_lengths(ty) } else { Vec::new() };
        let global = &mut self.types.program[id];
        (global.ty, global.init, global.lengths) = (tree, init, lengths);
        global.binding = tree::BindingRequest { group, binding };
        global.coherent = attributes.get("coherent").is_some();
        global.volatile = attributes.get("volatile").is_some();
        global.storage = match space {
            Space::Private => Storage::Private,
            Space::Workgroup => Storage::Workgroup,
            _ => Storage::Uniform,
        };
        let mut expr = Expr::new(ExprKind::Global(id), tree, span);
        if let tree::Type::Buffer(_) = self.types.program.types[tree] {
            expr = expr.contents(place);
        }
        Some(Operand::reference(ty, expr, Memory { space, access, root: Root::Global(id) }))
    }

    fn global_space(&mut self, variable: &Variable<'a>, ty: Ty) -> Option<(Space, Access)> {
        let span = variable.name.span;
        let (space, access) = match &variable.template[..] {
            [] => (Space::Handle, Access::Read),
            [space, rest @ ..] => {
                let space = self.enumerant(space, "address space", &Space::NAMED)?;
                if let [_, extra, ..] = rest {
                    self.error("`var` takes an address space and an access mode", extra.span);
                }
                (space, self.access_mode(space, rest.first())?)
            }
        };
        let one = if let Kind::BindingArray(of, _) = self.types[ty].kind { of } else { ty };
        let described = &self.types[one];
        let fault = match (space, described.kind) {
            (_, Kind::Error) => return None,
            (Space::Handle, _) if described.is_handle() => return Some((space, access)),
            (Space::Handle, _) => {
                "this variable needs an address space, as in `var<private>` or `var<uniform>`"
            }
            _ if described.is_handle() => "a texture or a sampler takes no address space",
            (Space::Function, _) => "a variable outside a function cannot be in `function`",
            (_, Kind::Pointer(..)) => "a variable cannot hold a pointer",
            (Space::Private | Space::Workgroup | Space::Immediate, _) if one != ty => {
                "a `binding_array` holds textures, samplers or buffers"
            }
            (Space::Uniform | Space::Workgroup, _) if described.holds.runtime_length => {
                let message = format!("a variable in `{}` must have a fixed size", space.name());
                let error = Diagnostic::error(message, span);
                self.report.add(self.with_culprit(error, one, |holds| holds.runtime_length));
                return None;
            }
            _ => return self.fits_space(one, space, access, span).then_some((space, access)),
        };
        self.error(fault, span);
        None
    }

    /// The type in the tree, where a buffer is a handle to its contents.
    fn declared_type(&mut self, ty: Ty, space: Space, access: Access) -> TypeId {
        let kind = match (space, self.types[ty].kind) {
            (_, Kind::BindingArray(of, length)) => {
                let one = self.declared_type(of, space, access);
                return self.types.program.types.array(one, length);
            }
            (Space::Uniform, _) => BufferKind::Constant,
            (Space::Storage, _) => BufferKind::Block,
            (Space::Immediate, _) => BufferKind::PushConstant,
            _ => return self.types[ty].tree,
        };
        let (contents, layout, major) =
            (self.types[ty].tree, tree::Layout::Wgsl, tree::Major::Outer);
        let buffer = tree::BufferType { kind, contents, access, layout, major };
        self.types.program.types.intern(tree::Type::Buffer(buffer))
    }
}
