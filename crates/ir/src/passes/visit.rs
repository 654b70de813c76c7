//! The operands and children of naga's expressions and statements.

use naga::{AtomicFunction, Block, Expression, Function, GatherMode, Handle, HitObjectFunction};
use naga::{ImageQuery, Module, RayPipelineFunction, RayQueryFunction, SampleLevel, Statement};

type Visit<'a> = &'a mut dyn FnMut(&mut Handle<Expression>);

/// Every function, and then every entry point's.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entry_points)
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

pub fn any_expression(function: &Function, test: impl Fn(&Expression) -> bool) -> bool {
    function.expressions.iter().any(|(_, expression)| test(expression))
}

pub fn any_statement(block: &Block, mut test: impl FnMut(&Statement) -> bool) -> bool {
    naga::proc::any_statement(block, &mut test)
}

fn has_blocks(statement: &Statement) -> bool {
    use Statement::{Block, If, Loop, Switch};
    matches!(statement, Block(_) | If { .. } | Loop { .. } | Switch { .. })
}

/// The blocks directly inside a statement, in order.
#[inline]
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

#[inline]
pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Visits every statement at any depth, each before those inside it.
pub fn statements(block: &Block, visit: &mut dyn FnMut(&Statement, naga::Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        if has_blocks(statement) {
            blocks(statement).into_iter().for_each(|inner| statements(inner, visit));
        }
    }
}

pub fn statements_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        if has_blocks(statement) {
            blocks_mut(statement).into_iter().for_each(|inner| statements_mut(inner, visit));
        }
    }
}

pub fn operands_mut(expression: &mut Expression, visit: Visit) {
    use Expression as E;
    match expression {
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { .. }
        | E::WorkGroupUniformLoadResult { .. }
        | E::RayQueryProceedResult
        | E::SubgroupBallotResult
        | E::SubgroupOperationResult { .. } => {}
        E::Compose { components, .. } => components.iter_mut().for_each(visit),
        E::AccessIndex { base: only, .. }
        | E::Splat { value: only, .. }
        | E::Swizzle { vector: only, .. }
        | E::Load { pointer: only }
        | E::Unary { expr: only, .. }
        | E::Derivative { expr: only, .. }
        | E::Relational { argument: only, .. }
        | E::As { expr: only, .. }
        | E::Bitcast { expr: only, .. }
        | E::ArrayLength(only)
        | E::RayQueryVertexPositions { query: only, .. }
        | E::RayQueryGetIntersection { query: only, .. }
        | E::HitObjectQuery { hit_object: only, .. } => visit(only),
        E::Access { base: left, index: right } | E::Binary { left, right, .. } => {
            each(visit, [left, right], []);
        }
        E::Select { condition: a, accept: b, reject: c }
        | E::CooperativeMultiplyAdd { a, b, c } => {
            each(visit, [a, b, c], []);
        }
        E::Math { arg, arg1, arg2, arg3, .. } => each(visit, [arg], [arg1, arg2, arg3]),
        E::ImageSample {
            image,
            sampler,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            ..
        } => {
            each(visit, [image, sampler, coordinate], [array_index, offset, depth_ref]);
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(only) | SampleLevel::Bias(only) => visit(only),
                SampleLevel::Gradient { x, y } => each(visit, [x, y], []),
            }
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            each(visit, [image, coordinate], [array_index, sample, level]);
        }
        E::ImageQuery { image, query: ImageQuery::Size { level } } => each(visit, [image], [level]),
        E::ImageQuery { image, .. } => visit(image),
        E::CooperativeLoad { data, .. } => each(visit, [&mut data.pointer, &mut data.stride], []),
    }
}

/// A statement's own operands and result: not what it emits, and nothing from the blocks in it.
pub fn statement_operands_mut(statement: &mut Statement, visit: Visit) {
    use Statement as S;
    match statement {
        S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => {}
        S::If { condition: only, .. } | S::Switch { selector: only, .. } => visit(only),
        S::Loop { break_if: value, .. } | S::Return { value } => each(visit, [], [value]),
        S::Store { pointer: first, value: second }
        | S::WorkGroupUniformLoad { pointer: first, result: second }
        | S::SubgroupCollectiveOperation { argument: first, result: second, .. }
        | S::SubgroupBallotFindBit { argument: first, result: second, .. } => {
            each(visit, [first, second], []);
        }
        S::ImageStore { image, coordinate, array_index, value }
        | S::ImageAtomic { image, coordinate, array_index, value, .. } => {
            each(visit, [image, coordinate, value], [array_index]);
        }
        S::Atomic { pointer, fun, value, result } => {
            if let AtomicFunction::Exchange { compare: Some(compare) } = fun {
                visit(compare);
            }
            each(visit, [pointer, value], [result]);
        }
        S::Call { arguments, result, .. } => arguments.iter_mut().chain(result).for_each(visit),
        S::DebugPrintf { arguments, .. } => arguments.iter_mut().for_each(visit),
        S::SubgroupBallot { result, predicate } => {
            predicate.iter_mut().chain([result]).for_each(visit)
        }
        S::SubgroupGather { mode, argument, result } => {
            match mode {
                GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => {}
                GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::ShuffleDown(lane)
                | GatherMode::ShuffleUp(lane)
                | GatherMode::ShuffleXor(lane)
                | GatherMode::QuadBroadcast(lane) => visit(lane),
            }
            each(visit, [argument, result], []);
        }
        S::CooperativeStore { target, data } => {
            each(visit, [target, &mut data.pointer, &mut data.stride], []);
        }
        S::RayQuery { query, fun } => match fun {
            RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                each(visit, [query, acceleration_structure, descriptor], []);
            }
            RayQueryFunction::Proceed { result: other }
            | RayQueryFunction::GenerateIntersection { hit_t: other } => {
                each(visit, [query, other], [])
            }
            _ => visit(query),
        },
        S::RayPipelineFunction(function) => match function {
            RayPipelineFunction::TraceRay { acceleration_structure, descriptor, payload } => {
                each(visit, [acceleration_structure, descriptor, payload], []);
            }
            RayPipelineFunction::ReorderThread { hint, bits } => each(visit, [hint, bits], []),
        },
        S::HitObject { hit_object, fun } => match fun {
            HitObjectFunction::TraceRay { acceleration_structure, descriptor, payload } => {
                each(visit, [hit_object, acceleration_structure, descriptor, payload], []);
            }
            HitObjectFunction::RecordMiss { descriptor: other }
            | HitObjectFunction::RecordFromQuery { query: other }
            | HitObjectFunction::ExecuteShader { payload: other } => {
                each(visit, [hit_object, other], [])
            }
            HitObjectFunction::Reorder { hint: Some(hint) } => {
                each(visit, [hit_object, &mut hint.hint, &mut hint.bits], []);
            }
            _ => visit(hit_object),
        },
    }
}

fn each<const N: usize, const M: usize>(
    visit: Visit,
    required: [&mut Handle<Expression>; N],
    optional: [&mut Option<Handle<Expression>>; M],
) {
    required.into_iter().chain(optional.into_iter().flatten()).for_each(visit);
}
