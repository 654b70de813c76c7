//! Answers about a place in a file that has been checked.

use super::{built_ins, names, written};
use crate::check::Checker;
use crate::check::meaning::Meaning;
use crate::check::scope::{Entity, ScopeId};
use shaderlens_model::Span;
use shaderlens_model::symbols::{Checked, Kind, Members, Symbol};
use shaderlens_syntax::ast::{self, DeclKind, Ident};
use shaderlens_tree::{Type, TypeId};

impl Checked for Checker {
    fn visible(&mut self, offset: u32, name: Option<&str>) -> Vec<Symbol> {
        self.begin_question();
        let mut all = Vec::new();
        for scope in names::searched(self, self.scope_at(offset)) {
            let mut symbols = names::symbols_in(self, scope, name);
            if !symbols.is_empty() && !self.is_unordered(scope) {
                symbols.retain(|it| it.declared.is_none_or(|span| span.end <= offset));
            }
            all.extend(symbols);
        }
        all
    }

    fn members(&mut self, offset: u32, macros: &str, expression: &str) -> Members {
        self.begin_question();
        let text = format!("{macros}\nint value = ({expression});");
        let parsed = shaderlens_syntax::parse_prelude(&text, self.program.language);
        let Some(DeclKind::Variable(variable)) =
            parsed.module.declarations.last().map(|it| &it.kind)
        else {
            return Members::default();
        };
        let scope = self.scopes.child(self.scope_at(offset));
        self.detached(scope, |cx| {
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.chain(["this"]).for_each(|word| cx.revive(word, offset));
            let base = variable.init.as_ref().map(|init: &ast::Expr| cx.meaning(init));
            base.filter(|base| !base.is_error())
                .map(|base| cx.members_of(&base))
                .unwrap_or_default()
        })
    }

    fn built_in_names(&mut self) -> Vec<String> {
        built_ins::names(self)
    }

    fn built_in(&mut self, name: &str) -> Option<Symbol> {
        self.begin_question();
        self.detached(self.scopes.file, |cx| built_ins::named(cx, name))
    }
}

impl Checker {
    /// Each question has the whole budget, and its faults matter to nobody.
    fn begin_question(&mut self) {
        let steps = self.budget.steps;
        (self.budget, self.reports) = Default::default();
        self.budget.steps = steps;
    }

    fn scope_at(&self, offset: u32) -> ScopeId {
        let around = self.record.regions.iter().rev();
        let around = around.filter(|(span, _)| (span.start..span.end).contains(&offset));
        let innermost = around.min_by_key(|(span, _)| span.end - span.start);
        innermost.map_or(self.scopes.file, |&(_, scope)| scope)
    }

    /// Whether a name of this scope can be used above its declaration.
    fn is_unordered(&self, scope: ScopeId) -> bool {
        let scope = &self.scopes[scope];
        let is_local = |(it, _): &(Entity, Span)| matches!(it, Entity::Local { .. });
        scope.owner.is_some()
            || scope.constraints.is_some()
            || self.file_rules().declares_in_any_order && !scope.names.values().any(is_local)
    }

    /// Gives a word the meaning that it has at `offset`, though that function's body is gone.
    fn revive(&mut self, word: &str, offset: u32) {
        let mut is_hidden = false;
        for scope in names::searched(self, self.scopes.current) {
            let Some((entity, span)) = self.scopes[scope].names.get(word).cloned() else {
                continue;
            };
            if word != "this" && span.end > offset && !self.is_unordered(scope) {
                is_hidden = true;
                continue;
            }
            let name = Ident { name: word.into(), span };
            let entity = match entity {
                Entity::Local { body, local } if body != self.body.id => {
                    let ty = self.record.locals.get(&(body, local)).copied();
                    let (local, _) = self.body.new_local(word, ty.unwrap_or(TypeId::ERROR), span);
                    Entity::Local { body: self.body.id, local }
                }
                entity if is_hidden => entity,
                _ => return,
            };
            _ = self.scopes.define(&name, entity);
            return;
        }
    }

    fn members_of(&mut self, base: &Meaning) -> Members {
        let (ty, scopes) = names::inside(self, base);
        let symbols = scopes.into_iter().flat_map(|scope| names::symbols_in(self, scope, None));
        let mut members = Members { symbols: symbols.collect(), ..Members::default() };
        let Some(ty) = ty else { return members };
        members.owner = self.type_name(ty);
        if !self.structs.is_declared(ty) {
            members.symbols.extend(self.program.types.members(ty).iter().map(|member| Symbol {
                declared: written(member.span),
                ty: names::type_name(self, self.scopes.current, member.ty),
                ..Symbol::new(&member.name, Kind::Property)
            }));
        }
        if !matches!(base, Meaning::Value(_)) {
            // What a prelude adds to an enum is for its values.
            let is_enum = matches!(self.program.types[ty], Type::Enum(..));
            members.symbols.retain(|symbol| !is_enum || symbol.declared.is_some());
            return members;
        }
        let (_, receiver) = self.body.new_local("", ty, Span::default());
        members.symbols.extend(built_ins::methods(self, &receiver));
        if let Type::Vector(scalar, length) = self.program.types[ty] {
            let sets = self.rules().swizzle_sets.iter();
            members.letters = sets.filter_map(|set| set.get(..length.into())).collect();
            for count in 1..=4 {
                let ty = self.program.types.scalar_or_vector(scalar, count);
                members.swizzles.push(self.type_name(ty));
            }
        }
        members
    }
}
