//! Which values are computed from which, through variables and calls too.

use crate::grammar::Op;
use crate::module::{Id, Module};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// To what is computed from a value.
    Forward,
    /// To what a value is computed from.
    Backward,
}

/// By id, whether it can be reached from `seeds`. A variable counts as one value.
pub fn reached(module: &Module, seeds: &[Id], direction: Direction) -> Vec<bool> {
    let mut next = vec![Vec::new(); module.bound as usize];
    for_each_edge(module, direction, &mut |from, to| match direction {
        Direction::Forward => next[from as usize].push(to),
        Direction::Backward => next[to as usize].push(from),
    });
    let (mut reached, mut waiting) = (vec![false; next.len()], seeds.to_vec());
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut reached[id as usize], true) {
            waiting.append(&mut next[id as usize]);
        }
    }
    reached
}

/// Calls `edge` with each value and one that is computed from it.
fn for_each_edge(module: &Module, direction: Direction, edge: &mut dyn FnMut(Id, Id)) {
    let functions: FxHashMap<Id, &[_]> =
        module.functions.iter().map(|it| (it[0].id, &it[1..])).collect();
    let mut roots: Vec<Id> = (0..module.bound).collect();
    let is_pointer = |ty: Id| module.globals.get(ty).is_some_and(|it| it.op == Op::TypePointer);
    // Constants are shared by all, so they would link everything.
    let is_constant = |id: Id| module.globals.get(id).is_some_and(|it| it.op != Op::Variable);
    for function in &module.functions {
        for instruction in function {
            let (first, mut link) = (instruction.word(0), |from, to| {
                if !is_constant(from) {
                    edge(from, to);
                }
            });
            match instruction.op {
                Op::Store => link(instruction.word(1), roots[first as usize]),
                Op::ReturnValue => link(first, function[0].id),
                Op::AccessChain if direction == Direction::Backward => {
                    roots[instruction.id as usize] = first;
                    link(first, instruction.id);
                }
                Op::FunctionCall => {
                    link(first, instruction.id);
                    let parameters = functions.get(&first).copied().unwrap_or_default();
                    for (&argument, parameter) in instruction.words[1..].iter().zip(parameters) {
                        link(argument, parameter.id);
                        if is_pointer(parameter.ty) {
                            link(parameter.id, argument);
                        }
                    }
                }
                _ if instruction.id == 0 => {}
                op => {
                    if op == Op::AccessChain {
                        roots[instruction.id as usize] = first;
                    }
                    instruction.for_each_operand(&mut |operand| link(operand, instruction.id));
                }
            }
        }
    }
}
