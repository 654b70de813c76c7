//! naga's `bitcast` cannot change the number of components of a double.

use shaderlens_model::Scalar;
use shaderlens_raise::rewrite_functions;
use shaderlens_tree::{BinaryOp, Expr, ExprKind, Op, Program, Type, rewrite_exprs};

/// Takes a double apart, and puts one together, through a 64-bit integer.
pub fn split_doubles(program: &mut Program) {
    rewrite_functions(program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Op(Op::Bitcast, operands) = &mut expr.kind else { return };
            let (types, mut block) = (&mut builder.program.types, Vec::new());
            let (pair, by) = (types.vector(Scalar::U32, 2), Expr::uint(32, expr.span));
            let value = match (types[operands[0].ty], types[expr.ty]) {
                (Type::Scalar(Scalar::F64), Type::Vector(half, 2)) => {
                    let bits = builder.bitcast(operands[0].take(), Scalar::U64);
                    let bits = builder.save(&mut block, "bits", bits);
                    let high = builder.binary(BinaryOp::ShiftRight, bits.clone(), by);
                    let words = [bits, high].map(|word| builder.convert(word, Scalar::U32));
                    builder.bitcast(
                        Expr::new(ExprKind::Construct(words.into()), pair, expr.span),
                        half,
                    )
                }
                (Type::Vector(_, 2), Type::Scalar(Scalar::F64)) => {
                    let words = builder.bitcast(operands[0].take(), Scalar::U32);
                    let words = builder.save(&mut block, "words", words);
                    let [low, high] = [0, 1].map(|index| {
                        let word = builder.part(words.clone(), index);
                        builder.convert(word, Scalar::U64)
                    });
                    let high = builder.binary(BinaryOp::ShiftLeft, high, by);
                    let bits = builder.binary(BinaryOp::Or, low, high);
                    builder.bitcast(bits, Scalar::F64)
                }
                _ => return,
            };
            *expr = builder.after(block, value);
        });
    });
}
