//! What the entry points use.

use rustc_hash::FxHashSet;
use shaderlens_model::Diagnostic;
use shaderlens_tree::{
    EntryPoint, Expr, ExprKind, FunctionId, GlobalId, Length, Program, Stmt, StmtKind, StructId,
    Type, TypeId, WrittenLengths, visit_exprs, visit_stmts,
};

/// A copy to raise, with one entry point or all of them. Functions that they do not reach lose their
/// bodies, so passes skip them. A source with no entry point keeps every function.
pub fn select(program: &Program, entry: Option<&str>) -> Result<Program, Diagnostic> {
    let mut program = program.clone();
    if let Some(name) = entry {
        program.entry_points.retain(|entry| entry.name == name);
        if program.entry_points.is_empty() {
            return Err(Diagnostic::error(format!("there is no entry point named `{name}`"), None));
        }
    }
    let reach = Reach::of(&program);
    for (id, function) in (0..).map(FunctionId).zip(&mut program.functions) {
        if !reach.has_function(id) {
            function.body = None;
        }
    }
    Ok(program)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// Or an enum.
    Struct(StructId),
    Global(GlobalId),
    Function(FunctionId),
}

/// In each list, a thing comes after all that it needs.
#[derive(Debug, Default)]
pub struct Reach {
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    /// Enums too.
    pub structs: Vec<StructId>,
    /// The three lists as one.
    pub items: Vec<Item>,
    seen_functions: FxHashSet<FunctionId>,
    seen_globals: FxHashSet<GlobalId>,
    seen_structs: FxHashSet<u32>,
    seen_types: FxHashSet<TypeId>,
}

impl Reach {
    /// Of every entry point, or with none, of every function that has a body.
    pub fn of(program: &Program) -> Self {
        let mut reach = Self::default();
        program.entry_points.iter().for_each(|entry| reach.add_entry(program, entry));
        if program.entry_points.is_empty() {
            for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
                if function.body.is_some() {
                    reach.add_function(program, id);
                }
            }
        }
        reach
    }

    pub fn of_entry(program: &Program, entry: &EntryPoint) -> Self {
        let mut reach = Self::default();
        reach.add_entry(program, entry);
        reach
    }

    pub fn has_function(&self, id: FunctionId) -> bool {
        self.seen_functions.contains(&id)
    }

    pub fn has_global(&self, id: GlobalId) -> bool {
        self.seen_globals.contains(&id)
    }

    /// The type of every value, variable and part of one, in no order.
    pub fn types(&self) -> impl Iterator<Item = TypeId> {
        self.seen_types.iter().copied()
    }

    pub fn add_entry(&mut self, program: &Program, entry: &EntryPoint) {
        let supplied = program[entry.function].parameters.iter().filter_map(|it| it.uniform);
        let sizes = entry.workgroup_overrides.into_iter().flatten();
        for id in entry.resources.iter().copied().chain(supplied).chain(sizes) {
            self.add_global(program, id);
        }
        entry.written_size.iter().flatten().for_each(|size| self.add_expr(program, size));
        self.add_function(program, entry.function);
    }

    pub fn add_function(&mut self, program: &Program, id: FunctionId) {
        if !self.seen_functions.insert(id) {
            return;
        }
        let (function, body) = (&program[id], program[id].body.as_deref().unwrap_or_default());
        self.add_type(program, function.result);
        for parameter in &function.parameters {
            let local = &function[parameter.local];
            self.add_declared(program, local.ty, &local.lengths);
        }
        visit_stmts(body, &mut |stmt: &Stmt| match &stmt.kind {
            StmtKind::Declare(id, _) => {
                self.add_declared(program, function[*id].ty, &function[*id].lengths)
            }
            StmtKind::Switch { cases, .. } => {
                cases.iter().flat_map(|it| &it.written).for_each(|it| self.add_expr(program, it))
            }
            _ => {}
        });
        visit_exprs(body, &mut |expr| self.add_named(program, expr));
        self.functions.push(id);
        self.items.push(Item::Function(id));
    }

    pub fn add_global(&mut self, program: &Program, id: GlobalId) {
        if self.seen_globals.insert(id) {
            let global = &program[id];
            self.add_declared(program, global.ty, &global.lengths);
            global.init.iter().for_each(|init| self.add_expr(program, init));
            self.globals.push(id);
            self.items.push(Item::Global(id));
        }
    }

    fn add_expr(&mut self, program: &Program, expr: &Expr) {
        expr.visit(&mut |expr| self.add_named(program, expr));
    }

    fn add_named(&mut self, program: &Program, expr: &Expr) {
        self.add_type(program, expr.ty);
        match expr.kind {
            ExprKind::Global(id) => self.add_global(program, id),
            ExprKind::Call(id, _) => self.add_function(program, id),
            _ => {}
        }
    }

    fn add_declared(&mut self, program: &Program, ty: TypeId, lengths: &WrittenLengths) {
        self.add_type(program, ty);
        lengths.iter().flatten().for_each(|length| self.add_expr(program, length));
    }

    pub fn add_type(&mut self, program: &Program, ty: TypeId) {
        if !self.seen_types.insert(ty) {
            return;
        }
        match program.types[ty] {
            Type::Array(element, length) => {
                self.add_type(program, element);
                if let Length::Override(id) = length {
                    self.add_global(program, id);
                }
            }
            Type::Buffer(buffer) => self.add_type(program, buffer.contents),
            Type::Texture(texture) => self.add_type(program, texture.texel),
            Type::Struct(id) | Type::Enum(id, _) => self.add_struct(program, id),
            _ => {}
        }
    }

    pub fn add_struct(&mut self, program: &Program, id: StructId) {
        if self.seen_structs.insert(id.0) {
            for member in &program.types[id].members {
                self.add_declared(program, member.ty, &member.lengths);
            }
            self.structs.push(id);
            self.items.push(Item::Struct(id));
        }
    }
}
