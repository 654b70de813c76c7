//! Parses the expressions of conditions and watches: the part of C that all four languages share.

use shaderlens_model::Scalar;
use shaderlens_model::values::Value;

/// In bytes. It also bounds how deeply an expression can nest.
const MAX_LENGTH: usize = 500;

/// From the loosest binding to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub enum Expression {
    /// `I64` and `F64` stand for literals, which take the type of what they meet.
    Number(Value),
    Name(String),
    Member(Box<Self>, String),
    Index(Box<Self>, Box<Self>),
    Unary(char, Box<Self>),
    Binary(&'static str, Box<Self>, Box<Self>),
    Call(String, Box<Self>),
}

pub fn parse(text: &str) -> Result<Expression, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("an expression can be at most {MAX_LENGTH} bytes long"));
    }
    let mut parser = Parser { rest: text.trim() };
    let expression = parser.binary(0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    /// Never begins with a space.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.chars().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} at the end"),
        }
    }

    fn binary(&mut self, loosest: usize) -> Result<Expression, String> {
        let mut left = self.unary()?;
        loop {
            let operators = BINARY.iter().enumerate().flat_map(|(level, operators)| {
                operators.iter().map(move |&operator| (level, operator))
            });
            let next = operators
                .filter(|(_, operator)| self.rest.starts_with(operator))
                .max_by_key(|(_, operator)| operator.len());
            let Some((level, operator)) = next.filter(|&(level, _)| level >= loosest) else {
                return Ok(left);
            };
            self.take(operator.len());
            left = Expression::Binary(operator, Box::new(left), Box::new(self.binary(level + 1)?));
        }
    }

    fn unary(&mut self) -> Result<Expression, String> {
        if let Some(operator) =
            self.rest.chars().next().filter(|&operator| "-!~*".contains(operator))
        {
            self.take(1);
            return Ok(Expression::Unary(operator, Box::new(self.unary()?)));
        }
        let mut value = self.primary()?;
        loop {
            if self.eat(".") {
                value = Expression::Member(Box::new(value), self.name()?);
            } else if self.eat("[") {
                value = Expression::Index(Box::new(value), Box::new(self.closed_by("]")?));
            } else {
                return Ok(value);
            }
        }
    }

    fn closed_by(&mut self, bracket: &str) -> Result<Expression, String> {
        let inner = self.binary(0)?;
        if self.eat(bracket) { Ok(inner) } else { Err(self.expected(&format!("`{bracket}`"))) }
    }

    fn primary(&mut self) -> Result<Expression, String> {
        if self.eat("(") {
            return self.closed_by(")");
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return self.number().map(Expression::Number);
        }
        let name = self.name()?;
        Ok(match &*name {
            "true" | "false" => {
                Expression::Number(Value::from_integer(Scalar::Bool, (name == "true").into()))
            }
            _ if self.eat("(") => Expression::Call(name, Box::new(self.closed_by(")")?)),
            _ => Expression::Name(name),
        })
    }

    fn name(&mut self) -> Result<String, String> {
        match self
            .rest
            .find(|c: char| !c.is_alphanumeric() && !"_:$".contains(c))
            .unwrap_or(self.rest.len())
        {
            0 => Err(self.expected("a name or a number")),
            length => Ok(self.take(length).into()),
        }
    }

    fn number(&mut self) -> Result<Value, String> {
        let is_hex = self.rest.starts_with("0x") || self.rest.starts_with("0X");
        let continues = |&(at, c): &(usize, char)| {
            c.is_ascii_alphanumeric()
                || c == '.'
                || !is_hex && "+-".contains(c) && self.rest[..at].ends_with(['e', 'E'])
        };
        let text = self.take(self.rest.char_indices().take_while(continues).count());
        let digits = text.trim_end_matches(['u', 'U', 'i', 'l', 'L']);
        let integer = if is_hex { u64::from_str_radix(&digits[2..], 16) } else { digits.parse() };
        if let Ok(integer) = integer {
            return Ok(Value {
                scalar: if integer > i64::MAX as u64 { Scalar::U64 } else { Scalar::I64 },
                bits: integer,
            });
        }
        let float = text.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']).parse();
        float
            .map(|float| Value::from_f64(Scalar::F64, float))
            .map_err(|_| format!("`{text}` is not a number"))
    }
}
