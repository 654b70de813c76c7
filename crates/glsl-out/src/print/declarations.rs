//! Structs, variables and functions.

use super::Glsl;
use super::types::when;
use shaderlens_model::{Language, Span};
use shaderlens_print::{self as print, Code, Syntax};
use shaderlens_tree::{
    Expr, FunctionId, GlobalId, LocalId, Member, Mode, Qualifiers, Storage, StructId,
};

impl<'a> Glsl<'a> {
    pub(super) fn structure(&mut self, id: StructId) {
        let head = format!("struct {}", self.printer.names.structure(id));
        self.braces(&head, id, "", self.program.types[id].span, &|_, _| String::new());
    }

    /// A struct or a block. `qualify` gives what stands before a member.
    pub(super) fn braces(
        &mut self,
        head: &str,
        id: StructId,
        tail: &str,
        span: Span,
        qualify: &dyn Fn(&mut Self, &Member) -> String,
    ) {
        let page = &mut self.printer.page;
        page.gap();
        page.lead_in(span);
        page.open(head, span);
        for (index, member) in (0..).zip(&self.program.types[id].members) {
            let name = self.printer.names.member(id, index).to_owned();
            let declarator = self.declarator(&name, member.ty, &member.lengths, member.qualifiers);
            let (before, precise) = (qualify(self, member), self.precise(member.qualifiers));
            self.printer.page.declaration(&format!("{before}{precise}{declarator};"), member.span);
        }
        let span = if tail.is_empty() { Span::default() } else { span };
        self.printer.page.close(&format!("{tail};"), span);
        self.printer.page.gap();
    }

    pub(super) fn precise(&self, qualifiers: Qualifiers) -> &'static str {
        when(qualifiers.precise, "precise ")
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let before = match self.program[id].storage {
            Storage::Uniform => return self.resource(id),
            Storage::Input | Storage::Output => return self.stage_variable(id),
            Storage::Override { .. }
                if self.size_axis(id).is_some() || self.unnamed_lengths[id.index()] =>
            {
                return;
            }
            Storage::Override { id: Some(number), derived: false } => {
                &format!("layout(constant_id = {number}) const ")
            }
            Storage::Constant | Storage::Override { .. } => "const ",
            Storage::Workgroup => "shared ",
            Storage::Private => "",
        };
        self.variable(before, id);
    }

    /// A global on a line of its own, after these qualifiers.
    pub(super) fn variable(&mut self, before: &str, id: GlobalId) {
        let text = self.variable_text(before, id);
        self.printer.page.declaration(&text, self.program[id].span);
    }

    pub(super) fn variable_text(&mut self, before: &str, id: GlobalId) -> String {
        let (global, name) = (&self.program[id], self.global_name(id));
        let declarator = self.declarator(&name, global.ty, &global.lengths, global.qualifiers);
        let (precise, value) = (self.precise(global.qualifiers), self.value(global.init.as_ref()));
        format!("{precise}{before}{declarator}{value};")
    }

    fn value(&mut self, value: Option<&'a Expr>) -> String {
        value.map(|value| format!(" = {}", self.expr(value))).unwrap_or_default()
    }

    pub(super) fn local(&mut self, id: LocalId, value: Option<&'a Expr>) -> String {
        self.qualified_local(id, "") + &self.value(value)
    }

    fn qualified_local(&mut self, id: LocalId, direction: &str) -> String {
        let local = &self.program[self.printer.function][id];
        let (name, qualifiers) = (self.printer.names.local(id).to_owned(), local.qualifiers);
        let is_non_uniform = qualifiers.non_uniform && self.program.language == Language::Glsl;
        if is_non_uniform {
            self.need_for_name("nonuniformEXT");
        }
        [
            self.precise(qualifiers),
            when(qualifiers.constant, "const "),
            when(is_non_uniform, "nonuniformEXT "),
            direction,
            &self.declarator(&name, local.ty, &local.lengths, qualifiers),
        ]
        .concat()
    }

    pub(super) fn function(&mut self, id: FunctionId) {
        self.printer.enter(id);
        let function = &self.program[id];
        let parameters = function.parameters.iter().map(|parameter| {
            let direction = match parameter.mode {
                Mode::In => "",
                Mode::Out => "out ",
                Mode::InOut | Mode::Ref => "inout ",
            };
            Code::atom(self.qualified_local(parameter.local, direction))
        });
        let parameters: Vec<_> = parameters.collect();
        let signature = format!(
            "{}{}{} {}",
            self.precise(function.result_qualifiers),
            self.precision(function.result, function.result_qualifiers),
            self.type_name(function.result),
            Code::call(self.printer.names.function(id), &parameters),
        );
        print::function(self, id, &[], &signature);
    }
}
