//! Script text from outside the source: a file in place of the `//!` lines, and single settings.

use crate::syntax::{Command, Comment, Cursor, Path, Statement, Values};
use crate::{Result, error};
use shaderlens_model::Reflection;

/// Text whose spans count from `start`, which the caller puts past the end of the source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passage {
    pub text: String,
    pub start: usize,
}

impl Passage {
    pub(super) fn lines(&self) -> Vec<Comment<'_>> {
        let body = self.text.trim_start_matches('\u{feff}');
        let mut next = self.start + self.text.len() - body.len();
        let lines = body.split(['\n', '\r']).map(|line| {
            let start = next;
            next += line.len() + 1;
            Comment { text: line.trim_end(), start, alone: true }
        });
        lines.filter(|line| !line.text.is_empty()).collect()
    }
}

/// Makes `TARGET=VALUES` outrank whatever the script gives to that target.
pub fn impose(
    setting: &Passage,
    statements: &mut Vec<Statement>,
    reflection: &Reflection,
) -> Result<()> {
    let line = Comment { text: &setting.text, start: setting.start, alone: true };
    let mut cursor = Cursor::new(line, None)?;
    let target = cursor.path("what to set")?;
    cursor.expect("=")?;
    let values = cursor.values()?;
    if !cursor.at_end() {
        return Err(cursor.expected("the end of the values"));
    }
    let mut imposed = Imposed { target, values, reflection, is_named: false, is_set: false };
    imposed.replace_in(statements)?;
    let Imposed { target, values, is_named: false, is_set, .. } = imposed else { return Ok(()) };

    // It comes last before the first step, to outrank lines that set more than the target.
    // A plain number also comes first, as sizes may depend on it.
    let comes_first = !is_set && matches!(&values.items[..], [only] if only.is_literal());
    let statement = Statement { command: Command::Set { target, values }, span: line.span() };
    let is_step = |statement: &Statement| {
        use Command::{Expect, For, Frame, Run, Swap};
        matches!(statement.command, Run(_) | Swap(..) | For { .. } | Frame(_) | Expect(_))
    };
    let at = statements.iter().position(is_step).unwrap_or(statements.len());
    statements.insert(at, statement.clone());
    if comes_first {
        statements.insert(0, statement);
    }
    Ok(())
}

struct Imposed<'a> {
    target: Path,
    values: Values,
    reflection: &'a Reflection,
    /// Whether a `let` or `slider` line took the value.
    is_named: bool,
    /// Whether a `set` line did.
    is_set: bool,
}

impl Imposed<'_> {
    fn replace_in(&mut self, statements: &mut [Statement]) -> Result<()> {
        let one = |values: &Values| match &values.items[..] {
            [only] => Ok(only.clone()),
            _ => Err(error("this takes one value", values.span)),
        };
        for statement in statements {
            match &mut statement.command {
                Command::Let { name, value } if name.text == self.target.text => {
                    (*value, self.is_named) = (one(&self.values)?, true);
                }
                Command::Slider { target, start, .. } if self.is_target(target) => {
                    (*start, self.is_named) = (Some(one(&self.values)?), true);
                }
                Command::Set { target, values } if self.is_target(target) => {
                    (*values, self.is_set) = (self.values.clone(), true);
                }
                Command::For { body, .. } | Command::Frame(body) => self.replace_in(body)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A member of a block goes by its own name too.
    fn is_target(&self, path: &Path) -> bool {
        let is_short_for = |short: &Path, long: &Path| {
            long.text.split_once('.').is_some_and(|(block, member)| {
                member == short.text && self.reflection.resource_named(block).is_some()
            }) && self.reflection.resource_named(&short.root).is_none()
                && self.reflection.overrides.iter().all(|known| known.name != short.root)
        };
        path.text == self.target.text
            || is_short_for(path, &self.target)
            || is_short_for(&self.target, path)
    }
}
