//! Reads a shader, and shows its functions in one line of a plain notation like C's.

use shaderlens_model::options::ReadOptions;
use shaderlens_model::{Language, Span};
use shaderlens_print::{self as print, Code, Names, Printer, Spelling, Syntax};
use shaderlens_raise::Reach;
use shaderlens_tree::{Case, Expr, ExprKind, Literal, LocalId, Mode, Op, Program, TypeId};

pub fn wgsl(source: &str) -> Program {
    let reading = shaderlens_wgsl::read(source);
    let shaderlens_wgsl::Outcome::Valid(program) = reading.outcome else {
        panic!("{:?}", reading.diagnostics)
    };
    program
}

pub fn read(language: Language, source: &str) -> Program {
    let reading =
        shaderlens_front::read(source, &ReadOptions { language, ..Default::default() }, None);
    reading.program.or(reading.declarations).unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
}

pub fn hlsl(source: &str) -> Program {
    read(Language::Hlsl, source)
}

/// Asserts that the text holds `expected`, whatever the white space.
#[track_caller]
pub fn has(program: &Program, expected: &str) {
    let (text, expected) = (show(program), one_line(expected));
    assert!(text.contains(&expected), "\nwanted: {expected}\n found: {text}");
}

#[track_caller]
pub fn lacks(program: &Program, part: &str) {
    let text = show(program);
    assert!(!text.contains(part), "\nunwanted: {part}\n   found: {text}");
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(")
}

pub fn show(program: &Program) -> String {
    let spelling = Spelling {
        is_reserved: |_| false,
        is_reserved_member: |_| false,
        has_unicode: true,
        has_overloads: false,
    };
    let reach = Reach::of(program);
    let mut plain =
        Plain(Printer::new(program, Language::Hlsl, Names::new(program, &reach, &[], spelling)));
    for &id in &reach.functions {
        plain.0.enter(id);
        let parameters = program[id].parameters.iter().map(|parameter| {
            let mode = match parameter.mode {
                Mode::In => "",
                Mode::Out => "out ",
                Mode::InOut => "inout ",
                Mode::Ref => "ref ",
            };
            format!("{mode}{}", plain.0.names.local(parameter.local))
        });
        let signature = format!(
            "{}({})",
            plain.0.names.function(id),
            parameters.collect::<Vec<_>>().join(", ")
        );
        print::function(&mut plain, id, &[], &signature);
    }
    one_line(&plain.0.finish(false).unwrap().text)
}

struct Plain<'a>(Printer<'a>);

impl<'a> Syntax<'a> for Plain<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        &mut self.0
    }

    fn expr(&mut self, expr: &'a Expr) -> Code {
        let ty = || self.0.program.types.name(expr.ty, Language::Hlsl);
        match &expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => Code::atom(value.to_string()),
            ExprKind::Literal(Literal::Int(value)) => Code::atom(value.to_string()),
            ExprKind::Literal(Literal::Float(value)) => Code::atom(format!("{value:?}")),
            ExprKind::Zero => Code::atom("zero"),
            ExprKind::Convert(value) => print::call(self, &ty(), std::slice::from_ref(value)),
            ExprKind::Construct(parts) => print::call(self, &ty(), parts),
            ExprKind::Texel { texture, coordinate } => {
                let index = format!("[{}]", self.expr(coordinate));
                self.expr(texture).suffix(&index)
            }
            ExprKind::Op(op, arguments) => {
                let name = match op {
                    Op::Math(function) => format!("{function:?}"),
                    Op::Defined(definition) => definition.name.clone(),
                    _ => format!("{op:?}").split('(').next().unwrap().into(),
                };
                print::call(self, &name, arguments)
            }
            ExprKind::Sequence(..) => self.0.fail("hoist first", Span::default()),
            _ => print::common(self, expr),
        }
    }

    fn declaration(&mut self, local: LocalId, value: Option<&'a Expr>) -> String {
        let value = value.map_or(String::new(), |value| format!(" = {}", self.expr(value)));
        format!("var {}{value}", self.0.names.local(local))
    }

    fn label(&mut self, case: &'a Case, _: TypeId) -> String {
        case.label.unwrap().to_string()
    }
}
