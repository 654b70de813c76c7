//! Forbids fusing and reordering the arithmetic that feeds something `precise`.

use super::Marks;
use super::flow::{Direction, reached};
use crate::grammar::{Op, word};
use crate::module::Module;

pub fn run(module: &mut Module, marks: &Marks) {
    use Op::*;
    if marks.precise.is_empty() {
        return;
    }
    let feeds = reached(module, &marks.precise, Direction::Backward);
    let contractible = module.code().filter(|it| match it.op {
        _ if !feeds[it.id as usize] => false,
        FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod | Dot | OuterProduct => true,
        VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector => true,
        ExtInst => it.word(1) == word!(GLSL_STD_450, Fma),
        op => op == MatrixTimesMatrix,
    });
    for (id, origin) in contractible.map(|it| (it.id, it.origin)).collect::<Vec<_>>() {
        module.decorate(id, &[word!(DECORATION, NoContraction)], origin);
    }
}
