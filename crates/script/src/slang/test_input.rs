//! `//TEST_INPUT` lines.

use crate::formula::Number;
use crate::syntax::{Command, Comment, Cursor, Statement, Token, parse_generated};
use crate::{Result, error, warning};
use shaderlens_model::reflection::{Dimension, Resource, ResourceKind, Sampled};
use shaderlens_model::{Diagnostic, Reflection, Scalar, Span, TexelFormat};

pub fn statements(
    comments: &[Comment],
    reflection: &Reflection,
    outputs: &mut Vec<String>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Statement> {
    let mut reader = Reader {
        reflection,
        outputs,
        diagnostics,
        statements: Vec::new(),
        bound: Vec::new(),
        span: Span::default(),
    };
    for line in comments
        .iter()
        .filter_map(|comment| comment.trimmed().after("TEST_INPUT")?.trimmed().after(":"))
    {
        reader.span = line.trimmed().span();
        if let Err(error) = Cursor::new(line, None).and_then(|mut cursor| reader.line(&mut cursor))
        {
            reader.diagnostics.push(*error);
        }
    }
    reader.statements
}

/// What a line gives to a parameter.
enum Given {
    Number(Number),
    Resource(Description),
    /// The fields of a struct, or the elements of an array, with names where they have them.
    Group(Vec<(Option<String>, Given)>),
}

/// Such as `ubuffer(data=[1 2], stride=4)`.
#[derive(Default)]
struct Description {
    kind: String,
    is_output: bool,
    data: Vec<u8>,
    options: Vec<(String, String)>,
}

impl Description {
    fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.option(name)?.parse().ok()
    }
}

struct Reader<'a> {
    reflection: &'a Reflection,
    outputs: &'a mut Vec<String>,
    diagnostics: &'a mut Vec<Diagnostic>,
    statements: Vec<Statement>,
    /// The names that have been given something.
    bound: Vec<String>,
    span: Span,
}

impl<'a> Reader<'a> {
    fn line(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.eat("set") {
            let name = cursor.path("a parameter")?.text;
            cursor.expect("=")?;
            return self.give(&name, given(cursor)?);
        }
        if matches!(
            cursor.peek().text,
            "type_conformance"
                | "globalSpecializationArg"
                | "entryPointSpecializationArg"
                | "global_type"
                | "type"
                | "begin_object"
                | "end"
                | "array"
        ) {
            self.diagnostics.push(warning(
                format!(
                    "`{}` in a `TEST_INPUT` line is not supported, so it is ignored",
                    cursor.peek().text
                ),
                self.span,
            ));
            return Ok(());
        }
        let (mut value, mut name) = (given(cursor)?, None);
        while !cursor.at_end() {
            match (cursor.advance().text, &mut value) {
                ("out", Given::Resource(description)) => description.is_output = true,
                ("name", _) => {
                    cursor.eat("=");
                    name = Some(cursor.path("a parameter")?.text);
                }
                _ => {}
            }
        }
        // A line without a name is for the declaration that follows it.
        let next = || {
            self.reflection.resources.iter().find(|resource| {
                resource.span.start > self.span.start && !self.bound.contains(&resource.name)
            })
        };
        let name = name.or_else(|| next().map(|resource| resource.name.clone()));
        self.give(&name.ok_or_else(|| error("this line names no parameter", self.span))?, value)
    }

    fn add(&mut self, text: &str) -> Result<()> {
        self.statements.push(parse_generated(text, self.span)?);
        Ok(())
    }

    fn resource(&self, name: &str) -> Option<&'a Resource> {
        let array = || self.reflection.resource_named(name.strip_suffix(']')?.rsplit_once('[')?.0);
        self.reflection
            .resource_named(name)
            .or_else(array)
            .map(|index| &self.reflection.resources[index])
    }

    fn give(&mut self, name: &str, value: Given) -> Result<()> {
        let mut numbers = Vec::new();
        self.give_part(name, value, &mut numbers)?;
        if numbers.is_empty() {
            return Ok(());
        }
        self.add(&format!("set {name} = [{}]", numbers.join(", ")))
    }

    /// Numbers without names of their own are gathered, for the enclosing parameter's scalars in order.
    fn give_part(&mut self, name: &str, value: Given, numbers: &mut Vec<String>) -> Result<()> {
        match value {
            Given::Number(number) => numbers.push(number.to_string()),
            Given::Resource(description) => self.give_resource(name, &description)?,
            Given::Group(parts) => {
                for (field, part) in parts {
                    match (field, &part) {
                        (Some(field), _) => self.give(&format!("{name}.{field}"), part)?,
                        (None, Given::Resource(_)) => self.give(&self.next_inside(name), part)?,
                        (None, _) => self.give_part(name, part, numbers)?,
                    }
                }
            }
        }
        Ok(())
    }

    /// The first resource inside a struct or array that has not been given anything.
    fn next_inside(&self, name: &str) -> String {
        let elements = |resource: &'a Resource| {
            let indexed = (0..resource
                .count
                .map_or(0, |count| if count == 0 { 256 } else { count.min(256) }))
                .map(move |index| format!("{}[{index}]", resource.name));
            indexed.chain(resource.count.is_none().then(|| resource.name.clone()))
        };
        let is_inside = |candidate: &String| {
            candidate.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        let mut candidates = self.reflection.resources.iter().flat_map(elements).filter(is_inside);
        candidates
            .find(|candidate| !self.bound.contains(candidate))
            .unwrap_or_else(|| name.to_owned())
    }

    fn give_resource(&mut self, name: &str, description: &Description) -> Result<()> {
        if self.bound.iter().any(|bound| bound == name) {
            self.diagnostics.push(warning(
                format!("`{name}` is set by an earlier line, so this one is ignored"),
                self.span,
            ));
            return Ok(());
        }
        let Some(resource) = self.resource(name) else {
            return self.give_loose_uniform(name, description);
        };
        self.bound.push(name.to_owned());
        self.outputs.extend(description.is_output.then(|| name.to_owned()));
        match &resource.kind {
            ResourceKind::Buffer(buffer) => {
                self.buffer(name, description, buffer.counter.is_some())
            }
            ResourceKind::Texture(texture) => {
                self.texture(
                    name,
                    description,
                    texture.dimension,
                    texture.arrayed,
                    Some(texture.sampled),
                )?;
                if texture.sampler.is_some() {
                    self.sampler(name, description, texture.sampled == Sampled::Depth)
                } else {
                    Ok(())
                }
            }
            ResourceKind::StorageTexture(texture) => {
                self.texture(name, description, texture.dimension, texture.arrayed, None)
            }
            ResourceKind::Sampler { comparison } => self.sampler(name, description, *comparison),
            ResourceKind::Tensor(_) => {
                Err(error("a tensor is set up with a `//! tensor` line", self.span))
            }
        }
    }

    /// Words for a variable that lives inside a block, read by the variable's own type.
    fn give_loose_uniform(&mut self, name: &str, description: &Description) -> Result<()> {
        let member = self.reflection.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::Buffer(buffer) => match &buffer.ty.shape {
                shaderlens_model::types::Shape::Struct(members) => {
                    members.iter().find(|member| member.name == name)
                }
                _ => None,
            },
            _ => None,
        });
        let Some(member) = member.filter(|member| member.ty.scalar_count() <= 1 << 16) else {
            self.diagnostics.push(warning(
                format!("the shader has no parameter named `{name}`, so this line is ignored"),
                self.span,
            ));
            return Ok(());
        };
        let read = |leaf: &shaderlens_model::values::Leaf| {
            shaderlens_model::values::Value::read(leaf.scalar, &description.data, leaf.offset)
        };
        let values: Vec<_> = member
            .ty
            .leaves()
            .iter()
            .map(|leaf| read(leaf).map_or("0".into(), |value| value.to_string()))
            .collect();
        self.add(&format!("set {name} = [{}]", values.join(", ")))
    }

    fn buffer(&mut self, name: &str, description: &Description, has_counter: bool) -> Result<()> {
        if !matches!(
            description.kind.as_str(),
            "ubuffer" | "cbuffer" | "uniform" | "root_constants"
        ) {
            return Err(error(
                format!("`{name}` is a buffer, not a `{}`", description.kind),
                self.span,
            ));
        }
        let stride = u64::from(description.number("stride").unwrap_or(4));
        let size = (stride * u64::from(description.number("count").unwrap_or(0)))
            .max(description.data.len() as u64);
        self.add(&format!("buffer {name}"))?;
        if let Some(Command::Declare(declaration)) =
            self.statements.last_mut().map(|statement| &mut statement.command)
        {
            declaration.data = Some((description.data.clone().into(), size));
        }
        match description.number("counter").filter(|_| has_counter) {
            Some(count) => self.add(&format!("set {name}.counter = {count}")),
            None => Ok(()),
        }
    }

    /// `sampled` is `None` for a storage texture, which keeps the shader's format.
    fn texture(
        &mut self,
        name: &str,
        description: &Description,
        dimension: Dimension,
        arrayed: bool,
        sampled: Option<Sampled>,
    ) -> Result<()> {
        if !description.kind.contains("Texture") {
            return Err(error(
                format!("`{name}` is a texture, not a `{}`", description.kind),
                self.span,
            ));
        }
        let size = description.number("size").unwrap_or(4);
        let mut sizes = vec![
            size;
            [Dimension::D1, Dimension::D2, Dimension::D3]
                .iter()
                .position(|&known| known == dimension)
                .unwrap_or(1)
                + 1
        ];
        sizes.extend(arrayed.then(|| description.number("arrayLength").unwrap_or(1).max(1)));
        let asked = description
            .option("format")
            .and_then(|format| TexelFormat::from_name(&format.to_lowercase()));
        let format = match (sampled, self.resource(name).map(|resource| &resource.kind)) {
            (_, Some(ResourceKind::StorageTexture(texture))) => {
                if asked.is_some_and(|asked| asked != texture.format) {
                    let message = format!(
                        "`{name}` is stored as {}, the format that the shader gives it",
                        texture.format.name()
                    );
                    self.diagnostics.push(warning(message, self.span));
                }
                texture.format
            }
            (Some(Sampled::Sint), _) => asked
                .filter(|asked| asked.scalar() == Scalar::I32)
                .unwrap_or(TexelFormat::Rgba8Sint),
            (Some(Sampled::Uint), _) => asked
                .filter(|asked| asked.scalar() == Scalar::U32)
                .unwrap_or(TexelFormat::Rgba8Uint),
            _ => asked.filter(|asked| asked.scalar().is_float()).unwrap_or(TexelFormat::Rgba8Unorm),
        };
        let side = format!("max({size} >> mip, 1)");
        let fill = match description.option("content").unwrap_or("gradient") {
            "zero" => "0".to_owned(),
            "one" => "1".to_owned(),
            "chessboard" => format!(
                "c == 3 || (x < {side} / 2) ^ (y < {side} / 2) ^ (z < {side} / 2) ? 1 : 128 / 255"
            ),
            "gradient" if format.scalar().is_float() => format!(
                "c == 3 ? 1 : floor(255 * (c == 0 ? x : c == 1 ? y : z) / max({side} - 1, 1)) / 255"
            ),
            "gradient" => "c == 3 ? 1 : c == 0 ? x : c == 1 ? y : z".to_owned(),
            other => {
                return Err(error(
                    format!("the texture content `{other}` is not supported"),
                    self.span,
                ));
            }
        };
        let sizes: Vec<_> = sizes.iter().map(u32::to_string).collect();
        let mips = description.number("mipMaps").unwrap_or(0).min(1 + size.max(1).ilog2());
        self.add(&format!(
            "texture {name} {} {} mips {mips} = {fill}",
            sizes.join(" "),
            format.name()
        ))
    }

    fn sampler(&mut self, name: &str, description: &Description, compares: bool) -> Result<()> {
        let filter =
            if description.option("filteringMode") == Some("point") { "nearest" } else { "linear" };
        self.add(&format!("sampler {name} {filter} repeat {}", if compares { "<" } else { "" }))
    }
}

fn given(cursor: &mut Cursor) -> Result<Given> {
    if cursor.eat("out") {
        let mut value = cursor.nested(given)?;
        if let Given::Resource(description) = &mut value {
            description.is_output = true;
        }
        return Ok(value);
    }
    if cursor.eat("new") {
        while !cursor.at_end() && cursor.peek().text != "{" {
            cursor.advance();
        }
        if cursor.at_end() {
            return Ok(Given::Group(Vec::new()));
        }
    }
    if let Some(close) = [("{", "}"), ("[", "]")]
        .into_iter()
        .find_map(|(open, close)| cursor.eat(open).then_some(close))
    {
        let mut parts = Vec::new();
        while !cursor.eat(close) {
            let is_named =
                cursor.peek().token == Token::Word && matches!(cursor.ahead(1).text, ":" | "=");
            let field = is_named.then(|| [cursor.advance(), cursor.advance()][0].text.to_owned());
            parts.push((field, cursor.nested(given)?));
            cursor.eat(",");
        }
        return Ok(Given::Group(parts));
    }
    match cursor.peek().text {
        "true" | "false" => {
            Ok(Given::Number(Number::Integer((cursor.advance().text == "true").into())))
        }
        _ if cursor.peek().token == Token::Word => description(cursor).map(Given::Resource),
        _ => signed_number(cursor).map(Given::Number),
    }
}

fn signed_number(cursor: &mut Cursor) -> Result<Number> {
    let sign = Number::Integer(if cursor.eat("-") { -1 } else { 1 });
    let Token::Number(number) = cursor.peek().token else {
        return Err(cursor.expected("a number"));
    };
    cursor.advance();
    Ok(crate::formula::Operator::Multiply.apply(sign, number))
}

fn description(cursor: &mut Cursor) -> Result<Description> {
    let mut description =
        Description { kind: cursor.advance().text.to_owned(), ..Description::default() };
    if !cursor.eat("(") {
        return Ok(description);
    }
    while !cursor.eat(")") {
        let key = cursor.name("an option")?;
        if key.text == "random" {
            return Err(error(
                "`random` data is not supported; use a line such as `//! buffer NAME 64 = rand(1)`",
                key.span,
            ));
        }
        if key.text == "data" {
            cursor.expect("=")?;
            cursor.expect("[")?;
            while !cursor.eat("]") {
                let number = signed_number(cursor)?;
                let is_half = cursor.previous().text.ends_with(['h', 'H'])
                    || cursor.previous().text.ends_with("hf");
                let scalar = match number {
                    Number::Integer(_) => Scalar::U32,
                    Number::Float(_) if is_half => Scalar::F16,
                    Number::Float(_) => Scalar::F32,
                };
                description
                    .data
                    .extend(&number.stored_as(scalar).bits.to_le_bytes()[..scalar.size() as usize]);
                cursor.eat(",");
            }
            description.data.resize(description.data.len().next_multiple_of(4), 0);
        } else {
            let value = if cursor.eat("=") { cursor.advance().text } else { "" };
            description.options.push((key.text, value.to_owned()));
        }
        cursor.eat(",");
    }
    Ok(description)
}
