//! Cuts short a field of bits that goes past the end of its integer.

use super::ranges::rewrite_with_ranges;
use crate::Helpers;
use naga::MathFunction::{ExtractBits, InsertBits, Min};
use shaderlens_model::{Language, Span};
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Mode, Op, Program, Stmt, StmtKind};

pub(super) fn clamp_bit_fields(program: &mut Program) {
    let applies = |program: &Program, expr: &Expr| {
        matches!(expr.kind, ExprKind::Op(Op::Math(ExtractBits | InsertBits), _))
            && program.language == Language::Wgsl
    };
    let mut helpers = Helpers::default();
    rewrite_with_ranges(program, &applies, &mut |builder, ranges, expr, _| {
        let ExprKind::Op(Op::Math(function), arguments) = &mut expr.kind else { return };
        let (function, program) = (*function, &*builder.program);
        let ([.., offset, count], Some(scalar)) =
            (&arguments[..], program.types.scalar_of(expr.ty))
        else {
            return;
        };
        let width = 8 * scalar.size();
        if ranges.of(program, offset).most + ranges.of(program, count).most <= width.into() {
            return;
        }
        let (name, names) = match function {
            ExtractBits => ("extract_bits", &["value", "offset", "count"][..]),
            _ => ("insert_bits", &["value", "bits", "offset", "count"][..]),
        };
        let parameters: Vec<_> =
            names.iter().zip(&*arguments).map(|(&name, it)| (name, it.ty, Mode::In)).collect();
        let helper = helpers.get((function, expr.ty), |_| {
            builder.helper(name, &parameters, expr.ty, &mut |builder, mut operands| {
                let (mut body, width) = (Vec::new(), Expr::uint(width, Span::default()));
                if let [.., offset, count] = &mut operands[..] {
                    let start = builder.math(Min, vec![offset.take(), width.clone()]);
                    *offset = builder.save(&mut body, "start", start);
                    let room = builder.binary(BinaryOp::Subtract, width, offset.clone());
                    *count = builder.math(Min, vec![count.take(), room]);
                }
                let result = builder.math(function, operands);
                body.push(Stmt::new(StmtKind::Return(Some(result)), Span::default()));
                body
            })
        });
        expr.kind = ExprKind::Call(helper, std::mem::take(arguments));
    });
}
