//! Parses one line to a statement.

use super::{
    Command, Comment, Cursor, Declaration, Expect, Expression, Kind, Run, Statement, Token, Unit,
};
use crate::formula::Operator;
use crate::{AddressMode, CompareFunction, Result, error, limits};
use shaderlens_model::{Span, TexelFormat};

/// Parses a line that stands for something else in the source, at `origin`.
pub fn parse_generated(text: &str, origin: Span) -> Result<Statement> {
    statement(Comment { text, start: 0, alone: true }, Some(origin))
}

/// Parses one line by itself, without its comment mark.
pub fn parse_line(line: Comment) -> Result<Statement> {
    statement(line, None)
}

fn statement(line: Comment, origin: Option<Span>) -> Result<Statement> {
    let cursor = &mut Cursor::new(line, origin)?;
    let first = cursor.advance();
    let command = match first.text {
        "buffer" => declaration(cursor, Kind::Buffer)?,
        "texture" => declaration(cursor, Kind::Texture)?,
        "tensor" => declaration(cursor, Kind::Tensor)?,
        "sampler" => sampler(cursor)?,
        "let" => {
            let name = cursor.name("a name")?;
            cursor.expect("=")?;
            Command::Let { name, value: cursor.expression()? }
        }
        "set" => {
            let target = cursor.path("what to set")?;
            cursor.expect("=")?;
            Command::Set { target, values: cursor.values()? }
        }
        "run" => run(cursor)?,
        "swap" => {
            let first = cursor.path("two names")?;
            cursor.eat(",");
            Command::Swap(first, cursor.path("a second name")?)
        }
        "for" => {
            let name = cursor.name("a name")?;
            cursor.expect("in")?;
            let from = cursor.expression()?;
            cursor.expect("..")?;
            Command::For { name, from, to: cursor.expression()?, body: Vec::new() }
        }
        "frame" => Command::Frame(Vec::new()),
        "slider" => {
            let target = cursor.path("what the slider sets")?;
            let range = arguments(cursor, 3, &|_| false)?;
            if range.len() < 2 {
                return Err(cursor.expected("a least and a greatest value"));
            }
            Command::Slider {
                target,
                range,
                start: cursor.eat("=").then(|| cursor.expression()).transpose()?,
            }
        }
        "show" => {
            let target = cursor.path("what to show")?;
            let view = (!cursor.at_end())
                .then(|| cursor.name("`table`, `plot`, `grid` or `image`"))
                .transpose()?;
            let has_width =
                view.as_ref().is_some_and(|view| view.text == "grid") && !cursor.at_end();
            Command::Show {
                target,
                view,
                width: has_width.then(|| cursor.expression()).transpose()?,
            }
        }
        "expect" => expect(cursor, line.text)?,
        other => return Err(error(format!("`{other}` is not a command"), first.span)),
    };
    if !cursor.at_end() {
        return Err(cursor.expected("the end of the line"));
    }
    Ok(Statement { command, span: first.span.to(cursor.last_span()) })
}

fn arguments(
    cursor: &mut Cursor,
    most: usize,
    stop: &dyn Fn(&mut Cursor) -> bool,
) -> Result<Vec<Expression>> {
    let mut found = Vec::new();
    while found.len() < most && !cursor.at_end() && cursor.peek().text != "=" && !stop(cursor) {
        found.push(cursor.argument()?);
        cursor.eat(",");
    }
    Ok(found)
}

fn declaration(cursor: &mut Cursor, kind: Kind) -> Result<Command> {
    let name = cursor.path(&format!("the {}'s name", kind.word()))?;
    let format_here = |cursor: &mut Cursor| TexelFormat::from_name(cursor.peek().text);
    let sizes = match kind {
        Kind::Buffer => arguments(cursor, 1, &|_| false)?,
        Kind::Texture => arguments(cursor, 3, &|cursor| {
            cursor.peek().text == "mips" || format_here(cursor).is_some()
        })?,
        Kind::Tensor => arguments(cursor, limits::NESTING, &|_| false)?,
    };
    let (mut format, mut mips) = (None, None);
    while kind == Kind::Texture && cursor.peek().token == Token::Word {
        if cursor.eat("mips") {
            mips = Some(cursor.argument()?);
        } else {
            format = Some(format_here(cursor).ok_or_else(|| cursor.expected("a texel format"))?);
            cursor.advance();
        }
    }
    let fill = cursor.eat("=").then(|| cursor.values()).transpose()?;
    Ok(Command::Declare(Declaration { kind, name, sizes, format, mips, fill, data: None }))
}

fn sampler(cursor: &mut Cursor) -> Result<Command> {
    let name = cursor.path("the sampler's name")?;
    let (mut linear, mut address, mut compare) = (true, AddressMode::Clamp, None);
    while !cursor.at_end() {
        match cursor.peek().text {
            "linear" => linear = true,
            "nearest" => linear = false,
            "clamp" => address = AddressMode::Clamp,
            "repeat" => address = AddressMode::Repeat,
            "mirror" => address = AddressMode::Mirror,
            "never" => compare = Some(CompareFunction::Never),
            "<" => compare = Some(CompareFunction::Less),
            "==" => compare = Some(CompareFunction::Equal),
            "<=" => compare = Some(CompareFunction::LessEqual),
            ">" => compare = Some(CompareFunction::Greater),
            "!=" => compare = Some(CompareFunction::NotEqual),
            ">=" => compare = Some(CompareFunction::GreaterEqual),
            "always" => compare = Some(CompareFunction::Always),
            _ => {
                return Err(cursor
                    .expected("`linear`, `nearest`, `clamp`, `repeat`, `mirror` or a comparison"));
            }
        }
        cursor.advance();
    }
    Ok(Command::Sampler { name, linear, address, compare })
}

fn run(cursor: &mut Cursor) -> Result<Command> {
    let entry = cursor.name("an entry point")?;
    let starts_rebinding = |cursor: &mut Cursor| {
        let start = cursor.at;
        let found = cursor.path("").is_ok() && cursor.eat("=");
        cursor.at = start;
        found
    };
    let groups = arguments(cursor, 3, &starts_rebinding)?;
    let mut rebindings = Vec::new();
    while !cursor.at_end() {
        let resource = cursor.path("`BINDING=MEMORY`")?;
        cursor.expect("=")?;
        rebindings.push((resource, cursor.path("what to bind")?));
        cursor.eat(",");
    }
    Ok(Command::Run(Run { entry, groups, rebindings }))
}

fn expect(cursor: &mut Cursor, text: &str) -> Result<Command> {
    let target = cursor.path("what to check")?;
    let symbol = if cursor.peek().text == "=" { "==" } else { cursor.peek().text };
    let relation = Operator::from_symbol(symbol)
        .map(|(operator, _)| operator)
        .filter(|operator| operator.compares());
    let relation = relation.ok_or_else(|| cursor.expected("`=` or a comparison"))?;
    cursor.advance();
    let values = cursor.values()?;
    let mut tolerance = None;
    if relation == Operator::Equal && cursor.eat("within") {
        let amount = cursor.expression()?;
        let unit = match cursor.peek().text {
            "%" => Unit::Percent,
            "ulp" | "ulps" => Unit::Ulps,
            _ => Unit::Absolute,
        };
        if unit != Unit::Absolute {
            cursor.advance();
        }
        tolerance = Some((amount, unit));
    }
    Ok(Command::Expect(Expect { text: text.to_owned(), target, relation, values, tolerance }))
}
