//! `diagnostic` directives and attributes, which change how severe a finding is.

use super::Checker;
use crate::syntax::ast::{Attribute, Expr, ExprKind};
use rustc_hash::FxHashMap;
use shaderlens_model::{Diagnostic, Severity, suggest};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Derivatives,
    Subgroups,
    Unreachable,
}

impl Rule {
    const ALL: [Self; 3] = [Self::Derivatives, Self::Subgroups, Self::Unreachable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Derivatives => "derivative_uniformity",
            Self::Subgroups => "subgroup_uniformity",
            Self::Unreachable => "chromium.unreachable_code",
        }
    }
}

/// For each rule, with `None` for off.
#[derive(Clone, Copy)]
pub(super) struct Filters([Option<Severity>; 3]);

impl Default for Filters {
    fn default() -> Self {
        Self([Severity::Error, Severity::Error, Severity::Warning].map(Some))
    }
}

impl Filters {
    pub fn severity(self, rule: Rule) -> Option<Severity> {
        self.0[rule as usize]
    }
}

const SEVERITIES: [(&str, Option<Severity>); 4] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("info", Some(Severity::Note)),
    ("off", None),
];

impl<'a> Checker<'_, 'a> {
    /// Checks something that can have no attribute but `@diagnostic`.
    pub(super) fn filtered<T>(
        &mut self,
        attributes: &[Attribute<'a>],
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.filters;
        if !attributes.is_empty() {
            let controls = self.attributes(attributes, &["diagnostic"], "a statement").0;
            self.apply_filters(&controls, false);
        }
        let result = check(self);
        self.filters = outer;
        result
    }

    /// Directives, unlike attributes, may say the same thing twice.
    pub(super) fn apply_filters(&mut self, controls: &[&Attribute<'a>], may_repeat: bool) {
        let mut seen = FxHashMap::default();
        for control in controls.iter().filter(|control| control.name.text == "diagnostic") {
            let [severity, rule] = control.arguments() else {
                self.error("`diagnostic` takes a severity and the name of a rule", control.span);
                continue;
            };
            let Some(severity) = self.word(severity, "severity", &SEVERITIES) else { continue };
            let Some(name) = rule_name(rule) else {
                self.error("expected the name of a rule", rule.span);
                continue;
            };
            if let Some(rule) = Rule::ALL.into_iter().find(|rule| rule.name() == name) {
                self.filters.0[rule as usize] = severity;
            } else if !name.contains('.') {
                let advice = suggest(&name, Rule::ALL.map(Rule::name));
                let message = format!("unknown diagnostic rule `{name}`{advice}");
                self.report.add(Diagnostic::warning(message, rule.span));
            }
            if let Some((earlier, place)) = seen.insert(name, (severity, rule.span))
                && (earlier != severity || !may_repeat)
            {
                let error = Diagnostic::error("this rule already has a severity", rule.span);
                self.report.add(error.with_note("it was given here", place));
            }
        }
    }
}

fn rule_name(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Member(group, name) => Some(format!("{}.{}", group.word()?, name.text)),
        _ => expr.word().map(String::from),
    }
}
