//! WGSL names a lane of a subgroup with an `i32` or a `u32`, and naga only with a `u32`.

use naga::{Expression, Function, GatherMode, Literal, Module, Scalar, Statement};
use shaderlens_ir::passes::{Builder, Rewrite, Value, visit};

pub struct UnsignedLaneIds;

impl Rewrite for UnsignedLaneIds {
    fn applies(&self, _: &Module, function: &Function) -> bool {
        visit::any_statement(&function.body, |it| matches!(it, Statement::SubgroupGather { .. }))
    }

    fn statement(&mut self, builder: &mut Builder, mut statement: Statement) -> Option<Value> {
        if let Statement::SubgroupGather {
            mode:
                GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::QuadBroadcast(lane),
            ..
        } = &mut statement
            && builder.ty(*lane).scalar() == Some(Scalar::I32)
        {
            // A broadcast's lane has to stay a constant.
            let mut known = &builder.function.expressions[*lane];
            while let Expression::Constant(constant) = *known {
                known = &builder.module.global_expressions[builder.module.constants[constant].init];
            }
            *lane = match *known {
                Expression::Literal(Literal::I32(value @ 0..)) => builder.uint(value as u32),
                _ => builder.convert(*lane, Scalar::U32),
            };
        }
        builder.push(statement);
        None
    }
}
