//! The text of an expression, with how tightly it binds and where it may be broken.

use crate::breaks::{CLOSE, OPEN, SOFT, SPACE};
use std::fmt;

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    /// Casts too.
    Prefix,
    Postfix,
}

/// Its text holds marks for line breaks, which a `Page` takes out. `Display` gives it whole, as for
/// an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    text: String,
    pub precedence: Precedence,
}

impl Code {
    pub fn new(text: impl Into<String>, precedence: Precedence) -> Self {
        Self { text: text.into(), precedence }
    }

    /// A name, a call, or anything else that never needs parentheses.
    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text, Precedence::Postfix)
    }

    /// A literal, which may have a sign.
    pub fn literal(text: String) -> Self {
        let is_negative = text.starts_with('-');
        Self::new(text, if is_negative { Precedence::Prefix } else { Precedence::Postfix })
    }

    /// `name(a, b)`, for parameters too.
    pub fn call(name: &str, arguments: &[Self]) -> Self {
        Self::list(&format!("{name}("), arguments, ")")
    }

    /// Items with commas between, as in `{ a, b }`.
    pub fn list(open: &str, items: &[Self], close: &str) -> Self {
        let mut text = String::from(open);
        text.push(OPEN);
        for (index, item) in items.iter().enumerate() {
            text.extend(if index == 0 { [SOFT].as_slice() } else { &[',', SPACE] });
            item.write_to(&mut text);
        }
        text.push(CLOSE);
        Self::atom(text + close)
    }

    /// `-a`, `&a` or `(float)a`.
    pub fn prefix(operator: &str, operand: Self) -> Self {
        let doubles = operator.ends_with(['-', '+', '&']) && operand.text.starts_with(operator);
        let least = if doubles { Precedence::Postfix } else { Precedence::Prefix };
        Self::new(operator.to_owned() + &operand.at_least(least), Precedence::Prefix)
    }

    /// `a.b` or `a[i]`, with `suffix` as it stands.
    pub fn suffix(self, suffix: &str) -> Self {
        // `1.x` would be read as a number and a name.
        let is_number = self.text.starts_with(|c: char| c.is_ascii_digit());
        let base = if is_number { self.parenthesised() } else { self };
        Self::atom(base.at_least(Precedence::Postfix) + suffix)
    }

    /// `self.name(a, b)`.
    pub fn method(self, name: &str, arguments: &[Self]) -> Self {
        self.suffix(&format!(".{}", Self::call(name, arguments)))
    }

    /// Operators of different families are always parenthesised, as WGSL demands and as readers of
    /// the other languages like.
    pub fn infix(self, operator: &str, right: Self, precedence: Precedence) -> Self {
        use Precedence::*;
        let least = match precedence {
            Or | And => Equality,
            Equality | Comparison => Sum,
            Sum => Product,
            _ => Prefix,
        };
        let chains =
            self.precedence == precedence && !matches!(precedence, Equality | Comparison | Shift);
        let mut text = if chains { self.text } else { self.at_least(least) };
        text.push(SPACE);
        text.push_str(operator);
        text.push(' ');
        Self::new(text + &right.at_least(least), precedence)
    }

    /// `self ? accept : reject`.
    pub fn choose(self, accept: Self, reject: Self) -> Self {
        let (condition, accept) = (self.at_least(Precedence::Or), accept.at_least(Precedence::Or));
        let chains = reject.precedence == Precedence::Conditional;
        let reject = if chains { reject.text } else { reject.at_least(Precedence::Or) };
        let text = format!("{condition}{SPACE}? {accept}{SPACE}: {reject}");
        Self::new(text, Precedence::Conditional)
    }

    pub fn parenthesised(self) -> Self {
        Self::atom(format!("({self})"))
    }

    /// Its text, in parentheses if it binds less tightly than this.
    pub fn at_least(self, least: Precedence) -> String {
        match self.precedence {
            own if own < least => self.parenthesised().text,
            Precedence::Prefix | Precedence::Postfix => self.text,
            _ => self.to_string(),
        }
    }

    pub fn has_less_than(&self) -> bool {
        self.precedence <= Precedence::Comparison && self.text.contains(&format!("{SPACE}< "))
    }

    fn write_to(&self, text: &mut String) {
        let is_group = self.precedence < Precedence::Prefix;
        text.extend(is_group.then_some(OPEN));
        text.push_str(&self.text);
        text.extend(is_group.then_some(CLOSE));
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::with_capacity(self.text.len() + 2);
        self.write_to(&mut text);
        formatter.write_str(&text)
    }
}
