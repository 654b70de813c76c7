//! Global, static and local variables.

use super::Checker;
use super::body::{Returns, zero};
use super::meaning::Meaning;
use super::scope::{Entity, Want};
use crate::slang::{View, dispatch, interfaces, views};
use shaderlens_model::Span;
use shaderlens_syntax::ast::{self, Modifiers, Variable};
use shaderlens_tree::{
    Block, Expr, ExprKind, Function, Global, Length, Qualifiers, Stmt, StmtKind, Storage, Type,
    TypeId,
};

impl Checker {
    /// The type of a variable, which its initialiser may complete, and the converted initialiser.
    pub(super) fn typed_value(&mut self, variable: &Variable) -> (TypeId, Option<Expr>) {
        let (ty, value, _) = self.typed_value_or_interface(variable);
        (ty, value)
    }

    fn typed_value_or_interface(
        &mut self,
        variable: &Variable,
    ) -> (TypeId, Option<Expr>, Option<View>) {
        let span = variable.name.span;
        self.body.lengths.clear();
        let written = variable
            .ty
            .as_ref()
            .filter(|ty| ty.as_name() != Some("auto") || !self.rules().has_auto);
        let declared = written.map(|ty| dispatch::declared_type(self, ty));
        let value = variable.init.as_ref().map(|init| self.expression(init));
        let view = match (&declared, written) {
            (Some(Meaning::Interface(interface)), _) => Some(View::Interface(*interface)),
            (_, Some(ty)) => views::view_of_type(self, self.scopes.current, ty),
            _ => value.as_ref().and_then(|value| views::view_of(self, value)),
        };
        let ty = match (declared, &value) {
            (Some(Meaning::Interface(interface)), Some(value)) => {
                interfaces::implementing(self, value, interface)
            }
            (Some(declared), Some(value)) => {
                let ty = self.as_type(declared, span);
                self.sized_by(ty, value)
            }
            (Some(declared), None) => self.as_type(declared, written.map_or(span, |ty| ty.span)),
            (None, Some(value)) => value.ty,
            (None, None) => self.error("a variable needs a type or an initialiser", span).ty,
        };
        let ty = self.storable(ty, span);
        (ty, value.map(|value| self.coerce(value, ty)), view)
    }

    pub(super) fn define_global(&mut self, variable: &Variable, modifiers: &Modifiers) -> Entity {
        let mut storage = self.dialect().storage(self, variable, modifiers);
        // Its value may follow outside the struct, so until then nothing may count on it.
        let is_member = self.scopes.owner().is_some() && !self.rules().declares_in_any_order;
        if is_member && storage == Storage::Constant && variable.init.is_none() {
            storage = Storage::Private;
        }
        let (ty, value) = match self.workgroup_array(variable, storage) {
            Some(ty) => (ty, None),
            None => self.typed_value(variable),
        };
        let value = value
            .or_else(|| self.implied_value(ty, storage == Storage::Private, variable.name.span));
        let value = value.map(|value| self.without_locals(value, &variable.name.name));
        Entity::Value(self.add_global(variable, modifiers, storage, ty, value))
    }

    /// `int S::count = 1;`, for a static member that was declared without a value.
    pub(super) fn define_static_member(&mut self, variable: &Variable, modifiers: &Modifiers) {
        let (Some(owner), name) = (&variable.owner, &variable.name) else { return };
        let owner = self.resolve_type(owner);
        let Some(scope) = self.structs.get(owner).map(|info| info.scope) else {
            if owner != TypeId::ERROR {
                self.error("only a struct has static members", name.span);
            }
            return;
        };
        let declared = self.find_own(scope, &name.name, Want::Anything);
        let (ty, value) = self.within(scope, |cx| cx.typed_value(variable));
        let id = match declared {
            _ if ty == TypeId::ERROR => return,
            Some(Entity::Value(Expr { kind: ExprKind::Global(id), ty: declared, .. }))
                if declared == ty && self.program[id].init.is_none() =>
            {
                id
            }
            _ => {
                let (owner, ty) = (self.type_name(owner), self.type_name(ty));
                let message =
                    format!("`{owner}` has no static `{ty} {}` that lacks a value", name.name);
                return drop(self.error(message, name.span));
            }
        };
        let Some(value) = value.filter(|value| value.ty != TypeId::ERROR) else { return };
        match self.written_constant(&value) {
            Some(constant) => {
                self.program[id].init = Some(constant);
                if modifiers.has("const") {
                    self.program[id].storage = Storage::Constant;
                }
                self.constants.remember(&self.program, id);
            }
            None => drop(self.error("this value of a static member must be constant", value.span)),
        }
    }

    fn implied_value(&mut self, ty: TypeId, wanted: bool, span: Span) -> Option<Expr> {
        (wanted && self.structs.initialises(&self.program.types, ty))
            .then(|| self.default_value(ty, span))
    }

    /// The type of workgroup memory whose length is a specialisation constant.
    fn workgroup_array(&mut self, variable: &Variable, storage: Storage) -> Option<TypeId> {
        let ast::ExprKind::Array { element, size: Some(size) } = &variable.ty.as_ref()?.kind else {
            return None;
        };
        if storage != Storage::Workgroup || variable.init.is_some() {
            return None;
        }
        let value = self.expression(size);
        let length = Length::Override(self.as_override(&value)?);
        let element = self.resolve_type(element);
        Some(self.array_of(element, length, size.span))
    }

    /// Moves an initialiser that needs temporaries into a function of its own.
    fn without_locals(&mut self, value: Expr, name: &str) -> Expr {
        if self.body.locals.is_empty() || value.ty == TypeId::ERROR {
            return value;
        }
        if let Some(constant) = self.written_constant(&value) {
            return constant;
        }
        let (ty, span) = (value.ty, value.span);
        let mut function = Function::new(format!("initial_{name}"), ty, span);
        function.locals = std::mem::take(&mut self.body.locals);
        function.body = Some(vec![Stmt::new(StmtKind::Return(Some(value)), span)]);
        Expr::new(ExprKind::Call(self.program.add_function(function), Vec::new()), ty, span)
    }

    fn add_global(
        &mut self,
        variable: &Variable,
        modifiers: &Modifiers,
        storage: Storage,
        ty: TypeId,
        init: Option<Expr>,
    ) -> Expr {
        let (name, span) = (&*variable.name.name, variable.name.span);
        if ty == TypeId::ERROR || self.scopes.setting().trial {
            return Expr::error(span);
        }
        let failed = init.as_ref().is_some_and(|init| init.ty == TypeId::ERROR);
        let mut global =
            Global { init: init.filter(|_| !failed), ..Global::new(name, ty, storage, span) };
        global.lengths = self.written_lengths(ty, false);
        global.qualifiers = self.qualifiers(modifiers, variable.ty.as_ref(), ty);
        self.dialect().global(self, modifiers, &mut global);
        if failed || global.ty == TypeId::ERROR {
            return Expr::error(span);
        }
        match (global.storage, &global.init) {
            (Storage::Constant, None) if !self.rules().has_statics => {
                return self.error(format!("the constant `{name}` needs a value"), span);
            }
            (Storage::Constant, None) => global.init = Some(self.default_value(global.ty, span)),
            (Storage::Workgroup, Some(init)) => {
                self.error("workgroup memory cannot have an initialiser", init.span);
            }
            _ => {}
        }
        if matches!(global.storage, Storage::Private | Storage::Workgroup | Storage::Constant) {
            global.ty = self.sized(global.ty, span);
        }
        let ty = global.ty;
        let id = self.program.add_global(global);
        self.constants.remember(&self.program, id);
        Expr::new(ExprKind::Global(id), ty, span)
    }

    fn sized(&mut self, ty: TypeId, span: Span) -> TypeId {
        match self.program.types[ty] {
            Type::Array(_, Length::Runtime) => self.error("this array needs a length", span).ty,
            _ => ty,
        }
    }

    pub(super) fn declare_local(
        &mut self,
        variable: &Variable,
        modifiers: &Modifiers,
        out: &mut Block,
    ) {
        let span = variable.name.span;
        let constant = variable.is_constant(modifiers);
        let storage = self.dialect().storage(self, variable, modifiers);
        if !self.rules().has_statics && !matches!(storage, Storage::Private | Storage::Constant) {
            self.error("this storage qualifier is not allowed in a function", span);
        } else if storage == Storage::Workgroup || modifiers.has("static") && !constant {
            return self.declare_static(variable, modifiers, storage, out);
        }
        let (ty, value, view) = self.typed_value_or_interface(variable);
        let ty = self.sized(ty, span);
        let ty = self.qualify(modifiers, ty);
        let value =
            value.or_else(|| self.implied_value(ty, true, span)).map(|value| value.convert(ty));
        let (local, _) = self.body.new_local(&variable.name.name, ty, span);
        self.body.facts[local.index()].view = view;
        self.body.locals[local.index()].lengths = self.written_lengths(ty, true);
        self.body.locals[local.index()].qualifiers =
            Qualifiers { constant, ..self.qualifiers(modifiers, variable.ty.as_ref(), ty) };
        if constant {
            if value.is_none() && ty != TypeId::ERROR && self.rules().constants_need_values {
                self.error(format!("the constant `{}` needs a value", variable.name.name), span);
            }
            let known = value.as_ref().and_then(|value| self.evaluator().known(value));
            if known.as_ref().is_some_and(|known| !known.overrides.is_empty()) {
                self.body.formulas.extend(value.clone().map(|value| (local, value)));
            }
            self.body.constants.extend(known.map(|known| (local, known)));
            self.body.facts[local.index()].fixed = Some("it is constant");
        }
        self.define_local(&variable.name, local);
        let whole = variable.init.as_ref().map_or(span, |init| span.to(init.span));
        out.push(Stmt::new(StmtKind::Declare(local, value), whole));
    }

    /// A static variable takes a value that is not constant when control first passes it.
    fn declare_static(
        &mut self,
        variable: &Variable,
        modifiers: &Modifiers,
        storage: Storage,
        out: &mut Block,
    ) {
        let span = variable.name.span;
        let (ty, value) = self.typed_value(variable);
        let value = value.or_else(|| self.implied_value(ty, storage == Storage::Private, span));
        let constant = value.as_ref().and_then(|value| self.written_constant(value));
        let late = value.filter(|_| constant.is_none());
        let place = self.add_global(variable, modifiers, storage, ty, constant);
        if let Some(value) = late {
            let name = format!("{}_is_set", variable.name.name);
            let init = Some(zero(TypeId::BOOL, span));
            let flag = Global { init, ..Global::new(name, TypeId::BOOL, Storage::Private, span) };
            let flag =
                Expr::new(ExprKind::Global(self.program.add_global(flag)), TypeId::BOOL, span);
            let set = [
                Expr::assign(place.clone(), value, span),
                Expr::assign(flag.clone(), Expr::bool(true, span), span),
            ];
            let once = StmtKind::If {
                condition: flag,
                accept: Vec::new(),
                reject: set.map(Stmt::expr).into(),
            };
            out.push(Stmt::new(once, span));
        }
        self.define_value(&variable.name, place);
    }

    /// The local that a constructor builds.
    pub(super) fn begin_construction(&mut self, ty: TypeId, span: Span, out: &mut Block) {
        let value = self.member_defaults(ty, span);
        let (local, _) = self.body.new_local("this", ty, span);
        self.define_local(&ast::Ident { name: "this".into(), span }, local);
        self.body.result = Some(Returns::Constructed(local));
        out.push(Stmt::new(StmtKind::Declare(local, Some(value)), span));
    }
}
