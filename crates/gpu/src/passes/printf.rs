//! `printf` on the GPU: each call writes a record to a buffer, and the host formats it.
//!
//! The buffer's first word counts the calls. A record is the call site, the global invocation id,
//! and the words of the arguments, and all records are as long as the longest.

use super::{Adapted, at};
use crate::Result;
use crate::device::Gpu;
use crate::memory::read_buffer;
use crate::slots::Role;
use naga::BuiltIn;
use shaderlens_model::results::{PRINTED_LINES, Printed, PrintedLine};
use shaderlens_model::{Scalar, Span, values};
use shaderlens_raise::{Builder, rewrite_functions};
use shaderlens_tree::{
    AtomicOp, BinaryOp, Expr, ExprKind, Op, Stmt, StmtKind, TypeId, rewrite_exprs, visit_exprs,
};

const HEADER_WORDS: usize = 4;

pub struct Printer {
    sites: Vec<Site>,
    record_words: usize,
}

struct Site {
    format: String,
    /// The scalar of each argument as it is stored, and how many.
    arguments: Vec<(Scalar, u32)>,
    span: Span,
}

/// Rewrites the calls to write to a buffer. `None` if there are none.
pub fn redirect(adapted: &mut Adapted) -> Option<Printer> {
    let mut most_arguments = None;
    for body in adapted.program.functions.iter().filter_map(|function| function.body.as_ref()) {
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Op(Op::Printf(_), arguments) = &expr.kind {
                most_arguments = most_arguments.max(Some(arguments.len()));
            }
        });
    }
    // An argument is at most four 64-bit components.
    let record_words = HEADER_WORDS + 8 * most_arguments?;
    let mut printer = Printer { sites: Vec::new(), record_words };
    let buffer = adapted.add_words("printed", Role::Printed);
    rewrite_functions(&mut adapted.program, &mut |builder, body| {
        rewrite_exprs(body, &mut |expr| {
            if let ExprKind::Op(Op::Printf(format), arguments) = &mut expr.kind {
                let site = Site { format: format.clone(), arguments: Vec::new(), span: expr.span };
                *expr = printer.record(builder, &buffer, site, std::mem::take(arguments));
            }
        })
    });
    Some(printer)
}

fn stored(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.size() >= 4 => scalar,
        _ if scalar.is_float() => Scalar::F32,
        _ if scalar.is_signed_integer() => Scalar::I32,
        _ => Scalar::U32,
    }
}

impl Printer {
    fn record(
        &mut self,
        builder: &mut Builder,
        buffer: &Expr,
        mut site: Site,
        arguments: Vec<Expr>,
    ) -> Expr {
        let (span, mut block) = (site.span, Vec::new());
        let number = |value: usize| Expr::uint(value as u32, span);
        let triple = builder.program.types.vector(Scalar::U32, 3);
        let id = Expr::op(Op::Input(BuiltIn::GlobalInvocationId), Vec::new(), triple, span);
        let mut values = vec![(number(self.sites.len()), 4), (id, 12)];
        for argument in arguments {
            let types = &builder.program.types;
            let scalar = stored(types.scalar_of(argument.ty).unwrap_or(Scalar::U32));
            let count = types.components(argument.ty).unwrap_or(1);
            site.arguments.push((scalar, count));
            let value = builder
                .convert(argument, if scalar == Scalar::Bool { Scalar::U32 } else { scalar });
            values.push((
                builder.save(&mut block, "argument", value),
                (scalar.size() * count) as usize,
            ));
        }
        self.sites.push(site);

        let count = vec![at(buffer, number(0), TypeId::U32), number(1)];
        let count = Expr::op(Op::Atomic(AtomicOp::Add), count, TypeId::U32, span);
        let record = builder.save(&mut block, "record", count);
        let start =
            builder.binary(BinaryOp::Multiply, record.clone(), number(4 * self.record_words));
        let (mut accept, mut offset) = (Vec::new(), 4);
        for (value, size) in values {
            let place = builder.binary(BinaryOp::Add, start.clone(), number(offset));
            accept.push(Stmt::expr(Expr::assign(at(buffer, place, value.ty), value, span)));
            offset += size;
        }
        let condition = builder.binary(BinaryOp::Less, record, number(PRINTED_LINES));
        block.push(Stmt::new(StmtKind::If { condition, accept, reject: Vec::new() }, span));
        builder.after(block, Expr::new(ExprKind::Zero, TypeId::VOID, span))
    }

    pub fn buffer_size(&self) -> usize {
        4 * (1 + PRINTED_LINES * self.record_words)
    }

    /// Adds what a dispatch printed, by invocation, since the GPU's own order means nothing.
    pub async fn collect(
        &self,
        gpu: &Gpu,
        buffer: &wgpu::Buffer,
        dispatch: u32,
        printed: &mut Printed,
    ) -> Result<()> {
        let word = |bytes: &[u8], index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        let calls = word(&read_buffer(gpu, buffer, 0..4).await?, 0) as usize;
        let kept = calls.min(PRINTED_LINES - printed.lines.len());
        printed.dropped += (calls - kept) as u64;
        if kept == 0 {
            return Ok(());
        }
        let records = read_buffer(gpu, buffer, 4..4 + 4 * kept * self.record_words).await?;
        let line = |record: &[u8]| {
            let site = self.sites.get(word(record, 0) as usize)?;
            let mut offset = 4 * HEADER_WORDS;
            let mut next = |scalar: Scalar| {
                offset += scalar.size() as usize;
                values::Value::read(scalar, record, offset - scalar.size() as usize)
            };
            let arguments: Vec<Vec<_>> = site
                .arguments
                .iter()
                .map(|&(scalar, count)| (0..count).filter_map(|_| next(scalar)).collect())
                .collect();
            let text = shaderlens_model::printf::format(&site.format, &arguments);
            Some(PrintedLine {
                text,
                dispatch,
                invocation: [1, 2, 3].map(|index| word(record, index)),
                span: Some(site.span).filter(|span| span.end > span.start),
                included: None,
            })
        };
        let mut lines: Vec<_> = records.chunks(4 * self.record_words).filter_map(line).collect();
        lines.sort_by_key(|&PrintedLine { invocation: [x, y, z], .. }| [z, y, x]);
        printed.lines.extend(lines);
        Ok(())
    }
}
