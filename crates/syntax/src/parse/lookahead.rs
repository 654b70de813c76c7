//! Decides between readings of the tokens ahead without building anything or backtracking.

use super::Parser;
use super::names::{Meaning, is_numeric_type};
use crate::token::{Kind, Token, sym};
use shaderlens_model::limits::NESTING;

/// For each opening bracket, the position of its partner, or 0. Braces outrank the other kinds,
/// so that a half-typed call does not unbalance the function around it.
pub fn match_brackets(tokens: &[Token]) -> Vec<u32> {
    let mut closers = vec![0; tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let opener = match token.symbol {
            sym::OPEN_PAREN | sym::OPEN_BRACKET | sym::OPEN_BRACE => {
                open.push(position);
                continue;
            }
            sym::CLOSE_PAREN => sym::OPEN_PAREN,
            sym::CLOSE_BRACKET => sym::OPEN_BRACKET,
            sym::CLOSE_BRACE => {
                while open.pop_if(|at| tokens[*at].symbol != sym::OPEN_BRACE).is_some() {}
                sym::OPEN_BRACE
            }
            _ => continue,
        };
        if let Some(at) = open.pop_if(|at| tokens[*at].symbol == opener) {
            closers[at] = position as u32;
        }
    }
    closers
}

/// Tokens that have the shape of a type.
struct TypeShape {
    end: usize,
    meaning: Meaning,
}

impl Parser<'_> {
    /// The position after the bracket that opens at `position`.
    pub(super) fn past_bracket(&self, position: usize) -> Option<usize> {
        self.closers.get(position).filter(|&&closer| closer > 0).map(|&closer| closer as usize + 1)
    }

    /// The position after the `>` that matches the `<` at `position`.
    fn past_angles(&self, mut position: usize) -> Option<usize> {
        // No list of generic arguments is longer, and the bound keeps parsing linear.
        const LONGEST: usize = 4 * NESTING;
        let mut depth = 0usize;
        for _ in 0..LONGEST {
            let token = self.token(position);
            match token.symbol {
                sym::LESS => depth += 1,
                sym::GREATER if depth == 1 => return Some(position + 1),
                sym::GREATER => depth -= 1,
                sym::OPEN_PAREN | sym::OPEN_BRACKET => position = self.past_bracket(position)? - 1,
                sym::CLOSE_PAREN | sym::CLOSE_BRACKET | sym::OPEN_BRACE | sym::CLOSE_BRACE => break,
                sym::SEMICOLON | sym::AND | sym::OR | sym::QUESTION | sym::EMPTY => break,
                symbol if (sym::ASSIGN..=sym::SHIFT_RIGHT_ASSIGN).contains(&symbol) => break,
                _ => {}
            }
            position += 1;
        }
        None
    }

    /// Whether the `<` here, after the name just read, opens generic arguments.
    pub(super) fn at_generic_arguments(&self, is_member: bool) -> bool {
        if self.glsl || !self.at(sym::LESS) {
            return false;
        }
        let name = self.previous();
        let known = self.names.get(name.symbol);
        let is_value = match is_member {
            true => known.ever_value || self.text(name).bytes().all(|b| b"xyzwrgba".contains(&b)),
            false => known.meaning == Meaning::Value,
        };
        if is_value && !known.ever_generic {
            return false;
        }
        let Some(end) = self.past_angles(self.position) else { return false };
        let next = self.token(end);
        match next.symbol {
            sym::GREATER => self.in_angles,
            sym::IS | sym::AS => self.slang,
            sym::MINUS | sym::PLUS | sym::STAR => known.ever_generic && !is_value,
            sym::BANG | sym::TILDE | sym::INCREMENT | sym::DECREMENT | sym::ASSIGN => false,
            _ => next.kind == Kind::Punctuation,
        }
    }

    fn type_shape(&self, mut position: usize) -> Option<TypeShape> {
        let mut meaning = Meaning::Unknown;
        while self.is_modifier(position) || self.token(position).symbol == sym::TYPENAME {
            (position, meaning) = (position + 1, Meaning::Type);
        }
        if !self.glsl && self.token(position).symbol == sym::UNSIGNED {
            let end =
                position + 1 + usize::from(is_numeric_type(self.text(self.token(position + 1))));
            return Some(TypeShape { end, meaning: Meaning::Type });
        }
        position += usize::from(self.token(position).symbol == sym::SCOPE);
        let mut is_member = false;
        loop {
            let name = self.token(position);
            if !Self::is_name(name) {
                return None;
            }
            let known = self.names.get(name.symbol);
            meaning = match is_member {
                true if known.ever_type && !known.ever_value => Meaning::Type,
                true => Meaning::Unknown,
                false if known.meaning != Meaning::Unknown => known.meaning,
                false => meaning,
            };
            position += 1;
            if self.token(position).symbol == sym::LESS {
                if meaning == Meaning::Value && !known.ever_type {
                    return None;
                }
                position = self.past_angles(position)?;
            }
            match self.token(position).symbol {
                sym::SCOPE => {}
                sym::DOT if self.slang => {}
                _ => break,
            }
            (position, is_member) = (position + 1, true);
        }
        while self.token(position).symbol == sym::OPEN_BRACKET {
            position = self.past_bracket(position)?;
        }
        Some(TypeShape { end: position, meaning })
    }

    /// A name that is not one of Slang's word operators.
    pub(super) fn is_operand_name(&self, position: usize) -> bool {
        let token = self.token(position);
        let is_operator = self.slang
            && matches!(token.symbol, sym::IS | sym::AS)
            && Self::is_name(self.token(position + 1));
        Self::is_name(token) && !is_operator
    }

    /// Whether a type and a name start here.
    pub(super) fn at_typed_name(&self) -> bool {
        let Some(TypeShape { mut end, meaning }) = self.type_shape(self.position) else {
            return false;
        };
        if self.token(end).symbol == sym::CONST {
            return true;
        }
        if meaning == Meaning::Value && self.token(end).starts_line {
            return false;
        }
        if matches!(self.token(end).symbol, sym::STAR | sym::AMPERSAND) {
            if self.glsl || (meaning != Meaning::Type && !is_numeric_type(self.text(self.peek()))) {
                return false;
            }
            while matches!(self.token(end).symbol, sym::STAR | sym::AMPERSAND) {
                end += 1;
            }
        }
        self.is_operand_name(end)
    }

    /// Whether the `(` here opens a cast.
    pub(super) fn at_cast(&self) -> bool {
        if self.glsl {
            return false;
        }
        let Some(TypeShape { mut end, meaning }) = self.type_shape(self.position + 1) else {
            return false;
        };
        while self.token(end).symbol == sym::STAR {
            end += 1;
        }
        if self.token(end).symbol != sym::CLOSE_PAREN {
            return false;
        }
        let next = self.token(end + 1);
        match next.symbol {
            sym::BANG | sym::TILDE | sym::TRUE | sym::FALSE | sym::OPEN_BRACE | sym::SCOPE => true,
            sym::OPEN_PAREN => meaning != Meaning::Value,
            sym::PLUS | sym::MINUS | sym::INCREMENT | sym::DECREMENT | sym::AMPERSAND => {
                let is_single = !matches!(self.ahead(2).symbol, sym::DOT | sym::SCOPE);
                meaning == Meaning::Type
                    || (meaning == Meaning::Unknown
                        && is_single
                        && is_numeric_type(self.text(self.ahead(1))))
            }
            _ => matches!(next.kind, Kind::Number | Kind::Quoted) || self.is_operand_name(end + 1),
        }
    }

    pub(super) fn is_modifier(&self, position: usize) -> bool {
        let token = self.token(position);
        let known = self.names.get(token.symbol);
        if !known.modifier || known.meaning == Meaning::Type {
            return false;
        }
        // Most are ordinary names as well, as in `float sample = 0;`.
        let next = self.token(position + 1);
        token.symbol == sym::CONST
            || matches!(next.symbol, sym::CONST | sym::STRUCT | sym::SCOPE)
            || self.is_operand_name(position + 1)
            || (known.meaning != Meaning::Value
                && (next.symbol == sym::OPEN_BRACKET
                    || (self.glsl && next.symbol == sym::SEMICOLON)))
    }
}
