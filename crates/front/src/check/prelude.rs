//! Built-ins that are written in shader code, and parsed on first use.

use super::Checker;
use super::meaning::Overloads;
use super::scope::{Entity, Scope, ScopeId, Setting, Want};
use shaderlens_model::{Language, Span};
use shaderlens_syntax::ast::Ident;
use shaderlens_tree::Expr;

impl Checker {
    /// Calls the function `name` of a prelude: source text in any language, parsed on first use,
    /// that may hold overloads, templates and helpers, and sees no name of the user's.
    pub fn call_prelude(
        &mut self,
        language: Language,
        source: &'static str,
        name: &str,
        args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let parent = super::dialect::of(language).outer_scope(self);
        let scope = self.prelude(language, source, parent, span);
        let Some(Entity::Callables(found)) = self.find_own(scope, name, Want::Anything) else {
            return self.error(format!("the built-in `{name}` has no definition"), span);
        };
        let overloads = Overloads::new(Ident { name: name.into(), span }, found, None);
        self.within(scope, |cx| cx.call_overloads(overloads, args, span))
    }

    /// The scope of a prelude. Faults in it are reported at `site`.
    pub(crate) fn prelude(
        &mut self,
        language: Language,
        source: &'static str,
        parent: Option<ScopeId>,
        site: Span,
    ) -> ScopeId {
        let site = if self.in_prelude() { self.scopes.setting().site } else { site };
        if let Some(&(_, scope)) = self.preludes.iter().find(|(known, _)| *known == source) {
            self.scopes[scope].setting.site = site;
            return scope;
        }
        let setting = Setting { language, prelude: true, site, ..Setting::default() };
        let scope = self.scopes.add(Scope { parent, setting, ..Scope::default() });
        self.preludes.push((source, scope));
        let parsed = shaderlens_syntax::parse_prelude(source, language);
        self.detached(scope, |cx| {
            parsed.diagnostics.into_iter().for_each(|diagnostic| cx.report(diagnostic));
            cx.declare_all(&parsed.module.declarations);
        });
        scope
    }
}
