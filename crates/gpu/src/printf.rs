//! `printf` on the GPU: each call writes a record to a buffer, and the host formats it.
//!
//! The buffer's first word counts the calls. A record is the call site, the global invocation id,
//! and the words of the arguments, and all records are as long as the longest.

use crate::Result;
use crate::device::Gpu;
use crate::memory::read_buffer;
use naga::{
    AddressSpace, BinaryOperator, BuiltIn, Expression, Function, GlobalVariable, Handle, Module,
};
use naga::{ScalarKind, Span, Statement, TypeInner, VectorSize};
use shaderlens_ir::from_naga_span;
use shaderlens_ir::intrinsics::Importer;
use shaderlens_ir::passes::{
    Builder, Rewrite, Value, compute_input, derive_inputs, rewrite, rewrite_function, visit,
};
use shaderlens_model::reflection::Binding;
use shaderlens_model::results::{PRINTED_LINES, Printed, PrintedLine};
use shaderlens_model::{Diagnostic, Scalar, values};

const HEADER_WORDS: usize = 4;

#[derive(Default)]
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

/// Rewrites the calls to write to a buffer at `binding`. `None` if there are none.
pub fn redirect(module: &mut Module, binding: Binding) -> Result<Option<Printer>> {
    let mut most_arguments = None;
    for function in visit::functions(module) {
        visit::statements(&function.body, &mut |statement, _| {
            if let Statement::DebugPrintf { arguments, .. } = statement {
                most_arguments = most_arguments.max(Some(arguments.len()));
            }
        });
    }
    let Some(most_arguments) = most_arguments else { return Ok(None) };

    let mut intern = |inner| module.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED);
    let base = intern(TypeInner::Atomic(naga::Scalar::U32));
    let words = intern(TypeInner::Array { base, size: naga::ArraySize::Dynamic, stride: 4 });
    let triple = intern(TypeInner::Vector { size: VectorSize::Tri, scalar: naga::Scalar::U32 });
    let mut declare = |name: &str, space, binding, ty| {
        let global = GlobalVariable {
            name: Some(name.into()),
            space,
            binding,
            ty,
            init: None,
            memory_decorations: Default::default(),
        };
        module.global_variables.append(global, Span::UNDEFINED)
    };
    let access = naga::StorageAccess::LOAD | naga::StorageAccess::STORE;
    let buffer = declare(
        "printed",
        AddressSpace::Storage { access },
        Some(crate::passes::to_naga(binding)),
        words,
    );
    let id = declare("printing_id", AddressSpace::Private, None, triple);

    // An argument is at most four 64-bit components.
    let printer = Printer { sites: Vec::new(), record_words: HEADER_WORDS + 8 * most_arguments };
    let mut pass = Redirect { printer, buffer, id, importer: Importer::default(), error: None };
    rewrite(module, &mut pass);
    derive_inputs(module, &|_, _| true, &mut |_, _, _| None);
    let entry = std::mem::take(&mut module.entry_points[0].function);
    module.entry_points[0].function = rewrite_function(module, &entry, &mut KeepId(id));
    pass.error.map_or(Ok(Some(pass.printer)), |error| Err(error.into()))
}

struct KeepId(Handle<GlobalVariable>);

impl Rewrite for KeepId {
    fn begin(&mut self, builder: &mut Builder, _: &Function) {
        let id = compute_input(builder, "printing_invocation", BuiltIn::GlobalInvocationId);
        let variable = builder.add(Expression::GlobalVariable(self.0));
        builder.store(variable, id);
    }
}

struct Redirect {
    printer: Printer,
    buffer: Handle<GlobalVariable>,
    id: Handle<GlobalVariable>,
    importer: Importer,
    error: Option<Diagnostic>,
}

impl Rewrite for Redirect {
    fn statement(&mut self, builder: &mut Builder, statement: Statement) -> Option<Value> {
        let Statement::DebugPrintf { format, arguments } = statement else {
            builder.push(statement);
            return None;
        };
        let id = builder.add(Expression::GlobalVariable(self.id));
        let id = builder.load(id);
        let mut words = vec![builder.uint(self.printer.sites.len() as u32)];
        let mut shapes: Vec<_> = [id]
            .iter()
            .chain(&arguments)
            .map(|&value| spread(builder, value, &mut words))
            .collect();
        self.printer.sites.push(Site {
            format,
            arguments: shapes.split_off(1),
            span: builder.span,
        });

        let (count, stride) = (words.len(), self.printer.record_words);
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> printed: array<atomic<u32>>;
             fn print_OF_{count}(words: array<u32, {count}>) {{
                 let record = atomicAdd(&printed[0], 1u);
                 if record >= {PRINTED_LINES}u {{ return; }}
                 for (var n = 0u; n < {count}u; n++) {{ atomicStore(&printed[1u + record * {stride}u + n], words[n]); }}
             }}"
        );
        let function = self.importer.import(builder.module, &source, Some(self.buffer));
        let function = function.map_err(|error| self.error = Some(error)).ok()?;
        let record = builder.compose(builder.module.functions[function].arguments[0].ty, words);
        builder.push(Statement::Call { function, arguments: vec![record], result: None });
        None
    }
}

/// Appends a scalar or vector as words, and says how to read them.
fn spread(builder: &mut Builder, value: Value, words: &mut Vec<Value>) -> (Scalar, u32) {
    let own = builder.ty(value).scalar().unwrap_or(naga::Scalar::U32);
    let components = match *builder.ty(value) {
        TypeInner::Vector { size, .. } => {
            (0..size as u32).map(|index| builder.member(value, index)).collect()
        }
        _ => vec![value],
    };
    let (stored, carrier) = match (own.kind, own.width) {
        (ScalarKind::Float, 8) => (Scalar::F64, naga::Scalar::F64),
        (ScalarKind::Sint, 8) => (Scalar::I64, naga::Scalar::I64),
        (ScalarKind::Uint, 8) => (Scalar::U64, naga::Scalar::U64),
        (ScalarKind::Float, _) => (Scalar::F32, naga::Scalar::F32),
        (ScalarKind::Sint, _) => (Scalar::I32, naga::Scalar::I32),
        (ScalarKind::Bool, _) => (Scalar::Bool, naga::Scalar::U32),
        _ => (Scalar::U32, naga::Scalar::U32),
    };
    for &component in &components {
        let component = builder.convert(component, carrier);
        let bits = builder.bitcast(component, naga::Scalar { kind: ScalarKind::Uint, ..carrier });
        words.push(builder.convert(bits, naga::Scalar::U32));
        if carrier.width == 8 {
            let half = builder.uint(32);
            let high = builder.binary(BinaryOperator::ShiftRight, bits, half);
            words.push(builder.convert(high, naga::Scalar::U32));
        }
    }
    (stored, components.len() as u32)
}

impl Printer {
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
                span: from_naga_span(site.span),
                included: None,
            })
        };
        let mut lines: Vec<_> = records.chunks(4 * self.record_words).filter_map(line).collect();
        lines.sort_by_key(|&PrintedLine { invocation: [x, y, z], .. }| [z, y, x]);
        printed.lines.extend(lines);
        Ok(())
    }
}
