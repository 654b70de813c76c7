//! Slang's own ways to set up a run: the comment lines of its tests, and its playground's attributes.

mod checks;
mod pattern;
mod playground;
mod test_input;

pub use checks::BufferChecks;

use crate::expectation;
use crate::syntax::{Command, Comment, Statement, parse_generated, walk};
use crate::{Expectation, PlanOptions, warning};
use shaderlens_model::results::{MemoryId, Verdict};
use shaderlens_model::{Diagnostic, Language, Reflection, Stage};

/// What a Slang test says about its results.
#[derive(Default)]
pub struct Test {
    /// The resources marked `out`.
    pub outputs: Vec<String>,
    checks: Option<BufferChecks>,
    /// Checks that cannot be made, each with the reason.
    pub unmade: Vec<Verdict>,
}

impl Test {
    pub fn expectation(&self, find: &dyn Fn(&str) -> Option<MemoryId>) -> Option<Expectation> {
        let memories = self.outputs.iter().filter_map(|name| find(name)).collect();
        Some(Expectation { memories, test: expectation::Test::Slang(self.checks.clone()?) })
    }
}

/// Adds what the `//!` lines do not say themselves.
pub fn add_statements(
    comments: &[Comment],
    reflection: &Reflection,
    options: &PlanOptions,
    statements: &mut Vec<Statement>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Test {
    let mut test = Test::default();
    if reflection.language == Language::Wgsl {
        return test;
    }
    let mut added = test_input::statements(comments, reflection, &mut test.outputs, diagnostics);
    added.extend(playground::statements(reflection, diagnostics));
    let mut has_own_run = false;
    walk(statements, &mut |statement| has_own_run |= matches!(statement.command, Command::Run(_)));
    let line = TestLine::find(comments, &options.defines);
    if let Some(line) = line.as_ref().filter(|_| !has_own_run && options.groups.is_none()) {
        let is_compute = |name: &&str| {
            reflection.entry_point_named(name).is_some_and(|entry| entry.stage == Stage::Compute)
        };
        let first =
            reflection.entry_points.iter().map(|entry| entry.name.as_str()).find(is_compute);
        let entry = options
            .entry
            .as_deref()
            .or(line.option("-entry"))
            .or(Some("computeMain").filter(is_compute))
            .or(first);
        if let Some(entry) = entry {
            let groups = line.option("-compute-dispatch").unwrap_or("1");
            let run = parse_generated(&format!("run {entry} {groups}"), line.comment.span());
            added.extend(run.map_err(|error| diagnostics.push(*error)));
        }
    }
    if let Some((line, prefix)) = line.and_then(|line| line.check_prefix().map(|it| (line, it))) {
        let (text, span) = (line.comment.text, line.comment.span());
        let missing = line.missing_macros(&options.defines);
        if options.groups.is_some() {
            let message = format!(
                "the `{prefix}` lines are for the test's own dispatch, so they are left out"
            );
            diagnostics.push(warning(message, span));
        } else if !missing.is_empty() {
            // Without its macros, the test is a different program.
            let reason = format!("the test needs {} to be defined", missing.join(" and "));
            test.unmade.push(Verdict::unmade(text, &reason, span));
        } else {
            match BufferChecks::read(comments, prefix, text.contains("-output-using-type")) {
                Ok(checks) => test.checks = checks,
                Err(unmade) => test.unmade.push(unmade),
            }
        }
    }
    let (setup, runs): (Vec<_>, Vec<_>) = added
        .into_iter()
        .partition(|added| !matches!(added.command, Command::Run(_) | Command::Frame(_)));
    let own: std::collections::BTreeSet<String> =
        statements.iter().filter_map(declared_name).map(str::to_owned).collect();
    statements.splice(
        0..0,
        setup
            .into_iter()
            .filter(|added| declared_name(added).is_none_or(|name| !own.contains(name))),
    );
    if !has_own_run {
        let first_check =
            statements.iter().position(|statement| matches!(statement.command, Command::Expect(_)));
        let at = first_check.unwrap_or(statements.len());
        statements.splice(at..at, runs);
    }
    test
}

fn declared_name(statement: &Statement) -> Option<&str> {
    if let Command::Declare(declaration) = &statement.command {
        Some(&declaration.name.text)
    } else {
        None
    }
}

/// An active `//TEST:COMPARE_COMPUTE` line.
struct TestLine<'a> {
    comment: Comment<'a>,
}

impl<'a> TestLine<'a> {
    /// Prefers one for the macros that are defined, then one for Vulkan, whose layouts are ours.
    fn find(comments: &[Comment<'a>], defines: &[(String, String)]) -> Option<Self> {
        let is_active = |comment: &Comment| {
            comment.text.strip_prefix("TEST").is_some_and(|rest| {
                rest.starts_with([':', '(']) && rest.contains("COMPARE_COMPUTE")
            })
        };
        let lines =
            comments.iter().map(Comment::trimmed).filter(is_active).map(|comment| Self { comment });
        lines.min_by_key(|line| {
            let lacks_macros = !line.missing_macros(defines).is_empty();
            let used = if lacks_macros { 0 } else { line.macros().count() };
            (lacks_macros, std::cmp::Reverse(used), !line.comment.text.contains("-vk"))
        })
    }

    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.comment.text.split([' ', '\t', ':']).filter(|word| !word.is_empty())
    }

    /// Each as `NAME` or `NAME=VALUE`.
    fn macros(&self) -> impl Iterator<Item = &'a str> {
        let with_next = self.words().zip(self.words().skip(1).chain([""]));
        with_next.filter_map(
            |(word, next)| if word == "-D" { Some(next) } else { word.strip_prefix("-D") },
        )
    }

    fn missing_macros(&self, defines: &[(String, String)]) -> Vec<String> {
        let is_defined = |wanted: &&str| {
            let (name, value) = wanted.split_once('=').unwrap_or((wanted, "1"));
            defines.iter().any(|given| given.0 == name && (given.1 == value || *wanted == name))
        };
        self.macros().filter(|it| !is_defined(it)).map(|it| format!("`{it}`")).collect()
    }

    fn option(&self, name: &str) -> Option<&'a str> {
        self.words().skip_while(|&word| word != name).nth(1)
    }

    fn check_prefix(&self) -> Option<&'a str> {
        self.comment.text.split_once("filecheck-buffer=")?.1.split([')', ',']).next().map(str::trim)
    }
}
