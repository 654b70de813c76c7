//! Prints one entry point of a raised program.

mod declarations;
mod expressions;
mod extensions;
mod operations;
mod resources;
mod stage;
mod textures;
mod types;
mod words;

pub use operations::{MATH, bitcast_name, math_name};
pub use stage::built_in_name;

use crate::raise::Raised;
use crate::types::block_struct;
use shaderlens_model::options::GlslFlavour;
use shaderlens_model::output::{LineOrigin, Output};
use shaderlens_model::{Diagnostic, Language, Stage};
use shaderlens_print::{self as print, Code, Names, Printer, Syntax};
use shaderlens_raise::{Item, Reach};
use shaderlens_tree::{
    BinaryOp, Case, Expr, GlobalId, Hint, Literal, LocalId, Program, Stmt, StmtKind, Storage,
    StructId, Type, TypeId,
};

struct Glsl<'a> {
    printer: Printer<'a>,
    program: &'a Program,
    flavour: GlslFlavour,
    stage: Option<Stage>,
    demotes: bool,
    unnamed_lengths: &'a [bool],
    /// What has been written needs these.
    extensions: Vec<String>,
    takes_derivatives: bool,
}

pub struct Printed {
    pub output: Output,
    /// The bytes and the lines of the comments that open it.
    pub header: (usize, usize),
    /// Each resource or uniform, with the name by which OpenGL knows it.
    pub resources: Vec<(GlobalId, String)>,
}

pub fn version(flavour: GlslFlavour) -> &'static str {
    match flavour {
        GlslFlavour::OpenGl => "#version 460 core\n",
        GlslFlavour::Vulkan => "#version 460\n",
        GlslFlavour::Es => "#version 300 es\n",
    }
}

/// Everything after `#version`. The program has one entry point, named `main`, or none.
pub fn shader(raised: &Raised) -> Result<Printed, Diagnostic> {
    let (program, entry) = (&raised.program, raised.program.entry_points.first());
    let reach = Reach::of(program);
    let blocks = reach.globals.iter().filter_map(|&id| Some((id, block_struct(program, id)?)));
    let blocks: Vec<(GlobalId, StructId)> = blocks.collect();
    let exposed = blocks.iter().filter(|(id, _)| program[*id].anonymous).map(|block| block.1);
    let names = Names::new(program, &reach, &exposed.collect::<Vec<_>>(), words::SPELLING);
    let mut glsl = Glsl {
        printer: Printer::new(program, Language::Glsl, names),
        program,
        flavour: raised.flavour,
        stage: entry.map(|entry| entry.stage),
        demotes: raised.demotes,
        unnamed_lengths: &raised.unnamed_lengths,
        extensions: Vec::new(),
        takes_derivatives: false,
    };

    glsl.printer.page.header();
    let start = glsl.printer.page.position();
    let mut is_block = vec![false; program.types.structs.len()];
    blocks.iter().for_each(|(_, id)| is_block[id.index()] = true);
    let is_made = |id: GlobalId| {
        program.language != Language::Glsl
            && matches!(program[id].storage, Storage::Input | Storage::Output)
    };
    glsl.stage_variables(reach.globals.iter().copied().filter(|&id| is_made(id)).collect());
    let mut follows_resource = false;
    for item in print::declarations(program, &reach) {
        if let Item::Global(id) = item
            && !is_made(id)
            && program.language != Language::Glsl
        {
            let is_resource = program[id].storage == Storage::Uniform;
            if std::mem::replace(&mut follows_resource, is_resource) != is_resource {
                glsl.printer.page.gap();
            }
        }
        match item {
            Item::Struct(id) if is_block[id.index()] => {}
            Item::Global(id) if is_made(id) => {}
            Item::Struct(id) => glsl.structure(id),
            Item::Global(id) => glsl.global(id),
            Item::Function(id) => glsl.function(id),
        }
    }
    let (precisions, layouts) = (glsl.default_precisions(&reach), glsl.stage_layouts());
    for text in [layouts, precisions, glsl.directives()] {
        glsl.printer.page.insert(start, &text, LineOrigin::None);
    }

    let resources = reach.globals.iter().filter_map(|&id| Some((id, glsl.host_name(id)?)));
    let resources = resources.collect();
    Ok(Printed { output: glsl.printer.finish(true)?, header: start, resources })
}

impl<'a> Syntax<'a> for Glsl<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }

    fn expr(&mut self, expr: &'a Expr) -> Code {
        self.expression(expr)
    }

    fn declaration(&mut self, local: LocalId, value: Option<&'a Expr>) -> String {
        self.local(local, value)
    }

    fn label(&mut self, case: &'a Case, selector: TypeId) -> String {
        match &case.written {
            Some(written) if written.ty == selector => self.expr(written).to_string(),
            _ => {
                let value = Literal::Int(case.label.unwrap_or(0));
                self.literal(&Expr::literal(value, selector, Default::default())).to_string()
            }
        }
    }

    fn has_compound(&mut self, op: BinaryOp, left: TypeId, right: TypeId) -> bool {
        let is_matrix = |ty| matches!(self.program.types[ty], Type::Matrix { .. });
        let is_product = op == BinaryOp::Multiply && is_matrix(left) && is_matrix(right);
        !is_product && !self.is_bool(left)
    }

    fn hints(&mut self, stmt: &'a Stmt) -> String {
        // No OpenGL driver has the extension, so only a source that used it keeps it there.
        let is_kept = match self.flavour {
            GlslFlavour::OpenGl => self.program.language == Language::Glsl,
            flavour => flavour == GlslFlavour::Vulkan,
        };
        let is_choice = matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Switch { .. });
        let name = |hint: &Hint| match (hint, is_choice) {
            (Hint::Unroll(_), false) => Some("[[unroll]]"),
            (Hint::DontUnroll, false) => Some("[[dont_unroll]]"),
            (Hint::Flatten, true) => Some("[[flatten]]"),
            (Hint::DontFlatten, true) => Some("[[dont_flatten]]"),
            _ => None,
        };
        let Some(name) = stmt.hints.iter().find_map(name).filter(|_| is_kept) else {
            return String::new();
        };
        self.need("EXT_control_flow_attributes");
        name.into()
    }

    fn own_statement(&mut self, stmt: &'a Stmt) -> bool {
        let demotes = self.demotes && matches!(stmt.kind, StmtKind::Discard);
        if demotes {
            self.need("EXT_demote_to_helper_invocation");
            self.printer.page.line("demote;", stmt.span);
        }
        demotes
    }
}
