//! Refuses, or rewrites, what naga's writer cannot take.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Block, Expression, Function, GlobalVariable, Span, Statement, Type, UniqueArena,
};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, analyze, rewrite, visit};
use shaderlens_model::options::Version;
use shaderlens_model::{Diagnostic, Severity};

pub fn prepare(
    module: &mut naga::Module,
    version: Version,
    notes: &mut Vec<Diagnostic>,
) -> Result<ModuleInfo, Diagnostic> {
    flatten_external_textures(module, notes);
    let before = analyze(module)?;
    let mut changed = false;
    let functions = module.functions.iter_mut().map(|(handle, it)| (it, &before[handle]));
    let entries = module.entry_points.iter_mut().enumerate();
    let entries = entries.map(|(index, it)| (&mut it.function, before.get_entry_point(index)));
    for (function, info) in functions.chain(entries) {
        let is_part =
            |&argument: &naga::Handle<Expression>| is_part(&function.expressions[argument]);
        let passes_part = |statement: &Statement| matches!(statement, Statement::Call { arguments, .. } if arguments.iter().any(is_part));
        if version >= Version(1, 3) && !visit::any_statement(&function.body, passes_part) {
            continue;
        }
        let mut body = std::mem::take(&mut function.body);
        let expressions = function.expressions.len();
        let (types, globals) = (&mut module.types, &mut module.global_variables);
        Body { function, info, types, globals, version }.block(&mut body)?;
        function.body = body;
        changed |= function.expressions.len() != expressions;
    }

    if module.entry_points.is_empty() {
        module.entry_points.push(empty_entry_point());
        let message = "Vulkan needs an entry point, so an empty one was added";
        notes.push(Diagnostic::new(Severity::Note, message, None));
        changed = true;
    }
    if !changed {
        return Ok(before);
    }
    let fault = |_| Diagnostic::error("internal error: a rewrite for SPIR-V is invalid", None);
    analyze(module).map_err(fault)
}

/// Vulkan converts video planes in the sampler, so the shader sees an ordinary texture.
fn flatten_external_textures(module: &mut naga::Module, notes: &mut Vec<Diagnostic>) {
    let external = module.types.iter().filter(|(_, ty)| ty.inner.is_external_image());
    let external: Vec<_> = external.map(|(handle, _)| handle).collect();
    if !external.is_empty() {
        rewrite(module, &mut LoadsAtLevelZero);
    }
    for handle in external {
        let class = naga::ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false };
        let inner = naga::TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
        module
            .types
            .replace(handle, Type { name: Some(format!("external{}", handle.index())), inner });
        let user = module.global_variables.fetch_if(|global| global.ty == handle);
        let span = user.and_then(|global| from_naga_span(module.global_variables.get_span(global)));
        let message =
            "SPIR-V has no external textures, so this one is a 2D texture that holds RGBA";
        notes.push(Diagnostic::new(Severity::Note, message, span));
    }
}

/// An ordinary texture has levels, and the clamp of a load asks for the size of one.
struct LoadsAtLevelZero;

impl Rewrite for LoadsAtLevelZero {
    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Value {
        if let Expression::ImageLoad { image, level, .. } = &mut expression
            && builder.ty(*image).is_external_image()
        {
            *level = Some(builder.uint(0));
        }
        builder.add(expression)
    }
}

fn empty_entry_point() -> naga::EntryPoint {
    naga::EntryPoint {
        name: "unused_entry_point".into(),
        stage: naga::ShaderStage::Compute,
        early_depth_test: None,
        workgroup_size: [1; 3],
        workgroup_size_overrides: None,
        function: Function::default(),
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    }
}

fn is_part(expression: &Expression) -> bool {
    matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. })
}

struct Body<'a> {
    function: &'a mut Function,
    info: &'a FunctionInfo,
    types: &'a mut UniqueArena<Type>,
    globals: &'a mut Arena<GlobalVariable>,
    version: Version,
}

impl Body<'_> {
    fn block(&mut self, block: &mut Block) -> Result<(), Diagnostic> {
        let old = std::mem::replace(block, Block::with_capacity(block.len()));
        for (mut statement, span) in old.span_into_iter() {
            let mut after = Block::new();
            match &mut statement {
                Statement::Block(inner) => self.block(inner)?,
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first)?;
                    self.block(second)?;
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().try_for_each(|case| self.block(&mut case.body))?;
                }
                Statement::Call { arguments, .. } => {
                    for argument in arguments {
                        self.pass_whole_variable(argument, span, block, &mut after);
                    }
                }
                Statement::SubgroupBallot { .. }
                | Statement::SubgroupGather { .. }
                | Statement::SubgroupCollectiveOperation { .. }
                | Statement::SubgroupBallotFindBit { .. }
                    if self.version < Version(1, 3) =>
                {
                    let message = "subgroup operations need SPIR-V 1.3 or later";
                    return Err(Diagnostic::error(message, from_naga_span(span)));
                }
                _ => {}
            }
            block.push(statement, span);
            block.extend_block(after);
        }
        Ok(())
    }

    /// A pointer argument must be a whole variable, so a part of one is copied in and out. No source
    /// language lets the callee see the difference.
    fn pass_whole_variable(
        &mut self,
        argument: &mut naga::Handle<Expression>,
        span: Span,
        before: &mut Block,
        after: &mut Block,
    ) {
        let part = *argument;
        let expressions = &mut self.function.expressions;
        if !is_part(&expressions[part]) {
            return;
        }
        let pointer = self.info[part].ty.inner_with(self.types);
        let (Some(space), Some(pointee)) = (pointer.pointer_space(), pointer.pointer_base_type())
        else {
            return;
        };
        let ty = pointee.handle().unwrap_or_else(|| {
            let inner = pointee.inner_with(self.types).clone();
            self.types.insert(Type { name: None, inner }, Span::UNDEFINED)
        });
        let (name, init) = (Some("argument".into()), None);
        let whole = if space == naga::AddressSpace::Function {
            let local = naga::LocalVariable { name, ty, init };
            Expression::LocalVariable(self.function.local_variables.append(local, span))
        } else {
            let memory_decorations = naga::MemoryDecorations::empty();
            let global =
                GlobalVariable { name, space, binding: None, ty, init, memory_decorations };
            Expression::GlobalVariable(self.globals.append(global, span))
        };
        *argument = expressions.append(whole, span);
        for (from, to, block) in [(part, *argument, before), (*argument, part, after)] {
            let value = expressions.append(Expression::Load { pointer: from }, span);
            block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
            block.push(Statement::Store { pointer: to, value }, span);
        }
    }
}
