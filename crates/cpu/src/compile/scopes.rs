//! What must be known about a module before any of it is translated.

use crate::layout::Layouts;
use naga::{
    AddressSpace, Block, Expression, Function, Handle, LocalVariable, Module, Statement, TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_ir::intrinsics::{is_intrinsic, texel};

#[derive(Default)]
pub struct Survey {
    /// The locals to create on entering each block. The fewer lanes a variable's scope holds, the
    /// more often a store reaches them all, which keeps a uniform value uniform.
    locals: FxHashMap<*const Block, Vec<Handle<LocalVariable>>>,
    /// Whether invocations can tell which others run beside them.
    pub cooperates: bool,
    pub has_subgroups: bool,
    /// Whether any store is narrower than the words of its buffer.
    pub has_narrow_stores: bool,
    pub variable_words: u32,
}

impl Survey {
    /// With `whole_functions`, every local lives as long as its function.
    pub fn new(module: &Module, layouts: &Layouts, whole_functions: bool) -> Self {
        let mut survey = Self {
            cooperates: module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Atomic(_))),
            ..Self::default()
        };
        let mut variables = Vec::new();
        for (_, global) in module.global_variables.iter() {
            survey.cooperates |=
                global.space == AddressSpace::WorkGroup || !global.memory_decorations.is_empty();
            variables.extend((global.space == AddressSpace::Private).then_some(global.ty));
        }
        let functions = module.functions.iter().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
            variables.extend(function.local_variables.iter().map(|(_, local)| local.ty));
            survey.cooperates |= texel::is_atomic(function);
            let uses = vec![None; function.local_variables.len()];
            let mut walk =
                Walk { survey: &mut survey, function, blocks: Vec::new(), path: Vec::new(), uses };
            walk.block(&function.body, false);
            walk.place_locals(whole_functions);
        }
        survey.variable_words =
            variables.iter().fold(0, |sum: u32, &ty| sum.saturating_add(layouts.of(ty).words));
        survey.cooperates |= survey.has_subgroups;
        survey
    }

    pub fn locals(&self, block: &Block) -> &[Handle<LocalVariable>] {
        self.locals.get(&std::ptr::from_ref(block)).map_or(&[], Vec::as_slice)
    }
}

struct Node {
    block: *const Block,
    parent: usize,
    depth: usize,
    in_loop: bool,
}

#[derive(Clone, Copy)]
struct Uses {
    /// The innermost block that holds them all.
    common: usize,
    /// The block of the first, if that overwrites the whole variable.
    overwritten_in: Option<usize>,
}

struct Walk<'a> {
    survey: &'a mut Survey,
    function: &'a Function,
    blocks: Vec<Node>,
    path: Vec<usize>,
    uses: Vec<Option<Uses>>,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block, in_loop: bool) {
        let parent = self.path.last().copied().unwrap_or(0);
        self.blocks.push(Node { block, parent, depth: self.path.len(), in_loop });
        self.path.push(self.blocks.len() - 1);
        for statement in block {
            self.statement(statement, in_loop);
        }
        self.path.pop();
    }

    fn statement(&mut self, statement: &Statement, in_loop: bool) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    if let Expression::Access { base, .. }
                    | Expression::AccessIndex { base, .. }
                    | Expression::Load { pointer: base } = self.function.expressions[handle]
                    {
                        self.touch(base, false);
                    }
                }
            }
            Statement::Store { pointer, .. } => self.touch(pointer, true),
            Statement::Call { ref arguments, .. } => {
                arguments.iter().for_each(|&argument| self.touch(argument, false));
            }
            Statement::Block(ref block) => self.block(block, in_loop),
            Statement::If { ref accept, ref reject, .. } => {
                self.block(accept, in_loop);
                self.block(reject, in_loop);
            }
            Statement::Switch { ref cases, .. } => {
                cases.iter().for_each(|case| self.block(&case.body, in_loop));
            }
            Statement::Loop { ref body, ref continuing, .. } => {
                self.block(body, true);
                self.block(continuing, true);
            }
            Statement::Atomic { .. } => {
                self.survey.has_narrow_stores |= is_intrinsic(self.function)
            }
            Statement::ControlBarrier(_)
            | Statement::ImageAtomic { .. }
            | Statement::DebugPrintf { .. } => {
                self.survey.cooperates = true;
            }
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => self.survey.has_subgroups = true,
            _ => {}
        }
    }

    fn touch(&mut self, pointer: Handle<Expression>, overwrites: bool) {
        let Expression::LocalVariable(local) = self.function.expressions[pointer] else { return };
        let here = self.path.last().copied().unwrap_or(0);
        let first = Uses { common: here, overwritten_in: overwrites.then_some(here) };
        let uses = self.uses[local.index()].get_or_insert(first);
        while self.path.get(self.blocks[uses.common].depth) != Some(&uses.common) {
            uses.common = self.blocks[uses.common].parent;
        }
    }

    fn place_locals(self, whole_functions: bool) {
        for ((local, _), uses) in self.function.local_variables.iter().zip(self.uses) {
            let mut home = 0;
            if let Some(uses) = uses.filter(|_| !whole_functions) {
                home = uses.common;
                // A value may otherwise be carried from one iteration to the next.
                while self.blocks[home].in_loop && uses.overwritten_in != Some(uses.common) {
                    home = self.blocks[home].parent;
                }
            }
            self.survey.locals.entry(self.blocks[home].block).or_default().push(local);
        }
    }
}
