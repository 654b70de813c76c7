//! Keeps overrides as specialisation constants, which naga's writer does not know.
//!
//! Before overrides are resolved, each becomes a private variable that starts with its value. In the
//! SPIR-V that variable becomes the constant.

use crate::grammar::{Op, decoration, operands};
use crate::module::{Id, Instruction, Module};
use naga::{ArraySize, Expression, GlobalVariable, Handle, Override, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::passes::{Builder, Rewrite, Value, rewrite, validate, visit};
use shaderlens_model::{Diagnostic, Severity};

const PREFIX: &str = "override:";

/// Call it before resolving overrides. Returns a note for each one whose value has to be built in.
pub fn keep_overrides(module: &mut naga::Module) -> Vec<Diagnostic> {
    if module.overrides.is_empty() {
        return Vec::new();
    }
    let fixed = needed_at_compile_time(module);
    let taken: FxHashSet<u16> = module.overrides.iter().filter_map(|(_, it)| it.id).collect();
    let mut free = (0..=u16::MAX).filter(|id| !taken.contains(id));
    let (mut kept, mut pass) = (module.clone(), ToVariables::default());
    for (handle, constant) in module.overrides.iter().filter(|(handle, _)| !fixed.contains(handle))
    {
        let Some((name, id)) = constant.name.as_ref().zip(constant.id.or_else(|| free.next()))
        else {
            continue;
        };
        let span = module.overrides.get_span(handle);
        let variable = GlobalVariable {
            name: Some(format!("{PREFIX}{id}:{name}")),
            space: naga::AddressSpace::Private,
            binding: None,
            ty: constant.ty,
            init: Some(kept.global_expressions.append(Expression::Override(handle), span)),
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        pass.0.insert(handle, kept.global_variables.append(variable, span));
    }
    rewrite(&mut kept, &mut pass);
    // A few operands, such as a texel offset, must be plain constants.
    match validate(&kept) {
        Ok(_) => *module = kept,
        Err(_) => pass.0.clear(),
    }
    let built_in = module.overrides.iter().filter(|(handle, _)| !pass.0.contains_key(handle));
    let note = |(handle, constant): (_, &Override)| {
        let name = constant.name.as_ref()?;
        let message =
            format!("the default of `{name}` is built in, so it is not a specialisation constant");
        Some(Diagnostic::new(
            Severity::Note,
            message,
            from_naga_span(module.overrides.get_span(handle)),
        ))
    };
    built_in.filter_map(note).collect()
}

/// Those that a size or an initialiser depends on, and those that depend on others.
fn needed_at_compile_time(module: &naga::Module) -> FxHashSet<Handle<Override>> {
    let mut fixed = FxHashSet::default();
    for (_, expression) in module.global_expressions.iter() {
        if let Expression::Override(handle) = *expression {
            fixed.insert(handle);
        }
    }
    for (handle, constant) in module.overrides.iter() {
        if !overrides_in(&module.global_expressions, constant.init.into_iter().collect()).is_empty()
        {
            fixed.insert(handle);
        }
    }
    for (_, ty) in module.types.iter() {
        if let TypeInner::Array { size, .. } | TypeInner::BindingArray { size, .. } = ty.inner
            && let ArraySize::Pending(handle) = size
        {
            fixed.insert(handle);
        }
    }
    for function in visit::functions(module) {
        let initialisers = function.local_variables.iter().filter_map(|(_, local)| local.init);
        fixed.extend(overrides_in(&function.expressions, initialisers.collect()));
    }
    fixed
}

fn overrides_in(arena: &naga::Arena<Expression>, mut pending: Vec<Value>) -> Vec<Handle<Override>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match arena[value].clone() {
            Expression::Override(handle) => found.push(handle),
            mut other if seen.insert(value) => {
                visit::operands_mut(&mut other, &mut |it| pending.push(*it))
            }
            _ => {}
        }
    }
    found
}

#[derive(Default)]
struct ToVariables(FxHashMap<Handle<Override>, Handle<GlobalVariable>>);

impl Rewrite for ToVariables {
    fn applies(&self, _: &naga::Module, function: &naga::Function) -> bool {
        visit::any_expression(function, |it| matches!(it, Expression::Override(_)))
    }

    fn expression(&mut self, builder: &mut Builder, expression: Expression) -> Value {
        match expression {
            Expression::Override(handle) if self.0.contains_key(&handle) => {
                let pointer = builder.add(Expression::GlobalVariable(self.0[&handle]));
                builder.load(pointer)
            }
            _ => builder.add(expression),
        }
    }
}

pub fn declare_constants(module: &mut Module) {
    let tagged = module.names().filter_map(|(id, name)| {
        let (number, name) = name.strip_prefix(PREFIX)?.split_once(':')?;
        Some((id, (number.parse::<u32>().ok()?, name.to_owned())))
    });
    let variables: FxHashMap<Id, (u32, String)> = tagged.collect();
    if variables.is_empty() {
        return;
    }
    module.debug.retain(|it| it.op != Op::Name || !variables.contains_key(&it.word(0)));
    for mut global in module.globals.take() {
        if let Some(((number, name), value)) =
            variables.get(&global.id).zip(module.globals.get(global.word(1)))
        {
            let op = match value.op {
                Op::ConstantTrue => Op::SpecConstantTrue,
                _ if module.globals.get_if(Op::TypeBool, value.ty).is_some() => {
                    Op::SpecConstantFalse
                }
                _ => Op::SpecConstant,
            };
            // A null has no words of its own.
            let bits = module.globals.get(value.ty).map_or(0, |ty| ty.word(0));
            let words = (0..bits.div_ceil(32) as usize).map(|at| value.word(at)).collect();
            global = Instruction { op, ty: value.ty, words, ..global };
            module.name(global.id, name);
            module.annotations.push(Instruction::new(
                Op::Decorate,
                0,
                0,
                &[global.id, decoration::SPEC_ID, *number],
            ));
        }
        module.globals.push(global);
    }
    for entry in module.preamble.iter_mut().filter(|it| it.op == Op::EntryPoint) {
        let is_kept = |(kind, at): &(u8, std::ops::Range<usize>)| {
            *kind != b'i' || !variables.contains_key(&entry.words[at.start])
        };
        entry.words = operands(entry.op, &entry.words)
            .filter(is_kept)
            .flat_map(|(_, at)| entry.words[at].to_vec())
            .collect();
    }
    let mut loaded = FxHashMap::default();
    module.rewrite_code(&mut |code, mut instruction| {
        if instruction.op == Op::Load && variables.contains_key(&instruction.word(0)) {
            loaded.insert(instruction.id, instruction.word(0));
        } else {
            instruction.replace_uses(&mut |id| loaded.get(&id).copied().unwrap_or(id));
            code.push(instruction);
        }
    });
}
