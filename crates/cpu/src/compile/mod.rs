//! Translates an entry point from naga's IR to register code.
//!
//! Every value becomes a list of scalars, and every call is inlined, so each pointer's variable is
//! known. Control flow becomes forward branches, which park lanes until a label, and loops.

mod allocate;
mod arithmetic;
mod convert;
mod expressions;
mod functions;
mod geometry;
mod images;
mod math;
mod pointers;
mod scopes;
mod statements;
mod subgroups;
mod symbols;

use crate::code::{Instr, Instrument, Kernel, Op, Operands, RuntimeLength, Site, Slot, Symbols};
use crate::lanes::{CHUNK, MAX_LANES, Reg};
use crate::layout::Layouts;
use crate::limits;
use naga::{AddressSpace, Module, Scalar, TypeInner};
use pointers::Pointer;
use rustc_hash::FxHashMap;
use scopes::Survey;
use shaderlens_ir::Lowered;
use shaderlens_ir::passes::{Specialized, specialize};
use shaderlens_model::reflection::Sizes;
use shaderlens_model::{Diagnostic, Language, Span};
use std::rc::Rc;

/// Small workgroups that share nothing run side by side, to fill this many lanes.
const BATCH_LANES: u32 = 256;
/// Workgroups whose variables are larger than this many words run alone, to stay in the cache.
const BATCH_WORDS: u32 = 512;

pub struct Request<'a> {
    pub lowered: &'a Lowered,

    pub entry: usize,
    pub overrides: &'a [Option<f64>],
    pub subgroup_size: u32,
    pub instrument: Instrument,
}

pub fn compile(request: &Request) -> Result<Kernel> {
    let Specialized { module, info } = specialized(request)?;
    let module = Rc::new(module);
    let missing = || Diagnostic::error("there is no such entry point", None);
    let entry = module.entry_points.first().ok_or_else(missing)?;
    let span = request.lowered.reflection.entry_points.get(request.entry).map(|entry| entry.span);

    let size = entry.workgroup_size.iter().fold(1u32, |size, &side| size.saturating_mul(side));
    if size == 0 || size as usize > MAX_LANES {
        let message =
            format!("a workgroup can have 1 to {MAX_LANES} invocations, and this has {size}");
        return Err(Diagnostic::error(message, span));
    }

    let layouts = Layouts::new(&module);
    let survey = Survey::new(&module, &layouts, request.instrument.variables);
    let alone = survey.cooperates || survey.variable_words > BATCH_WORDS;
    let batch = if alone { 1 } else { (BATCH_LANES / size).max(1) };

    let mut builder = Builder::new(request, &module, &info, layouts, &survey, span);
    builder.entry_point(entry)?;
    let Builder {
        mut code,
        registers,
        labels,
        depth,
        mut constants,
        mut lengths,
        slots,
        mut symbols,
        ..
    } = builder;

    let stride = (size * batch).div_ceil(CHUNK as u32);
    let register_chunks =
        allocate::finish(&mut code, &registers, &labels, &slots, constants.values.len(), stride)
            .ok_or_else(|| {
                too_large(&format!("{} MiB for its variables", limits::REGISTER_BYTES >> 20), span)
            })?;
    for length in &mut lengths {
        length.length = registers.constant_index(length.length);
        length.last = registers.constant_index(length.last);
    }
    for (position, instr) in code.iter().enumerate() {
        if let Op::Keep(symbol) = instr.op {
            symbols.variables[symbol as usize].keep = position;
        }
    }
    Ok(Kernel {
        code,
        constants: std::mem::take(&mut constants.values),
        lengths,
        slots,
        workgroup_size: entry.workgroup_size,
        batch,
        subgroup_size: survey.has_subgroups.then_some(request.subgroup_size),
        register_chunks,
        stride,
        depth,
        symbols,
        module: module.clone(),
    })
}

fn specialized(request: &Request) -> Result<Specialized> {
    let reflection = &request.lowered.reflection;
    let values: Vec<(String, f64)> = (reflection.overrides.iter().zip(request.overrides))
        .filter(|(declared, _)| declared.sizes < Sizes::Variables)
        .filter_map(|(declared, value)| Some((declared.name.clone(), (*value)?)))
        .collect();
    let name = reflection.entry_points.get(request.entry).map_or("", |entry| &entry.name);
    match symbols::tagged(request) {
        Some(lowered) => specialize(&lowered, Some(name), &values),
        None => specialize(request.lowered, Some(name), &values),
    }
}

type Result<T> = std::result::Result<T, Diagnostic>;

fn too_large(need: &str, span: Option<Span>) -> Diagnostic {
    Diagnostic::error(
        format!("the shader is too large for the CPU engine: it needs more than {need}"),
        span,
    )
}

/// One scalar. 16-bit integers are extended to 32 bits, and an `f16` is held as an `f32`.
#[derive(Clone, Copy)]
struct Num {
    low: Reg,
    /// `Reg::ZERO` unless it has 64 bits.
    high: Reg,
    scalar: Scalar,
}

impl Num {
    fn new(low: Reg, scalar: Scalar) -> Self {
        Self { low, high: Reg::ZERO, scalar }
    }

    fn is_wide(self) -> bool {
        self.scalar.width == 8
    }

    /// The same registers, read as another type.
    fn as_type(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    fn words(self) -> impl Iterator<Item = Reg> {
        [self.low, self.high].into_iter().take(if self.is_wide() { 2 } else { 1 })
    }
}

#[derive(Clone)]
enum Value {
    Data(Rc<[Num]>),
    /// Also a texture or a sampler.
    Pointer(Pointer),
}

/// Virtual registers that are given neighbouring places, and live and die together.
#[derive(Clone, Copy)]
struct Group {
    first: Reg,
    words: u32,
    /// Where they are among the constants, if they are constants.
    constant: Option<u32>,
}

#[derive(Default)]
struct VirtualRegisters {
    groups: Vec<Group>,
    group_of: Vec<u32>,
}

impl VirtualRegisters {
    fn add(&mut self, words: u32, constant: Option<u32>) -> Reg {
        let first = Reg(self.group_of.len() as u32);
        self.group_of.resize((first.0 + words) as usize, self.groups.len() as u32);
        self.groups.push(Group { first, words, constant });
        first
    }

    fn group(&self, reg: Reg) -> usize {
        self.group_of[reg.0 as usize] as usize
    }

    fn constant(&self, reg: Reg) -> Option<u32> {
        let group = self.groups[self.group(reg)];
        Some(group.constant? + (reg.0 - group.first.0))
    }

    fn constant_index(&self, reg: Reg) -> Reg {
        Reg(self.constant(reg).unwrap_or(0))
    }
}

#[derive(Default)]
struct Constants {
    values: Vec<u32>,
    shared: FxHashMap<u32, Reg>,
    /// Arrays that are indexed, as lists of constants.
    tables: FxHashMap<Vec<u32>, Reg>,
}

struct Label {
    parent: Option<u32>,
    depth: u32,
    used: bool,
}

struct Builder<'a> {
    request: &'a Request<'a>,
    module: &'a Module,
    info: &'a naga::valid::ModuleInfo,
    layouts: Layouts<'a>,
    survey: &'a Survey,
    instrument: Instrument,
    /// Whether a load or store of an atomic variable may be an ordinary one in the source.
    infers_atomics: bool,

    code: Vec<Instr>,
    registers: VirtualRegisters,
    constants: Constants,
    lengths: Vec<RuntimeLength>,
    slots: Vec<Slot>,
    globals: Vec<Pointer>,
    named_constants: FxHashMap<naga::Handle<naga::Constant>, Rc<[Num]>>,

    labels: Vec<Label>,
    /// The innermost label that has been opened and not yet placed.
    open_label: Option<u32>,
    depth: usize,
    nesting: usize,
    /// Counts what inlining visits, whether or not it makes code.
    work: usize,

    symbols: Symbols,
    source_types: Vec<Rc<shaderlens_model::Type>>,
    /// The value of each of `symbols.variables`.
    named_values: Vec<Value>,
    site: u32,
    frame: u32,
    visible: Option<u32>,
}

impl<'a> Builder<'a> {
    fn new(
        request: &'a Request,
        module: &'a Module,
        info: &'a naga::valid::ModuleInfo,
        layouts: Layouts<'a>,
        survey: &'a Survey,
        span: Option<Span>,
    ) -> Self {
        let spells_atomic_access = ["atomicLoad", "atomicStore", "Atomic<"].iter().any(|word| {
            request.lowered.sources.files().iter().any(|file| file.text.contains(word))
        });
        let source_types =
            request.lowered.variables.types.iter().filter(|_| request.instrument.variables);
        let mut builder = Self {
            request,
            module,
            info,
            layouts,
            survey,
            instrument: request.instrument,
            infers_atomics: request.lowered.reflection.language != Language::Wgsl
                && !spells_atomic_access,
            code: Vec::new(),
            registers: VirtualRegisters::default(),
            constants: Constants::default(),
            lengths: Vec::new(),
            slots: Vec::new(),
            globals: Vec::new(),
            named_constants: FxHashMap::default(),
            labels: Vec::new(),
            open_label: None,
            depth: 0,
            nesting: 0,
            work: 0,
            symbols: Symbols {
                sites: vec![Site { span, ..Site::default() }],
                ..Symbols::default()
            },
            source_types: source_types.cloned().map(Rc::new).collect(),
            named_values: Vec::new(),
            site: 0,
            frame: 0,
            visible: None,
        };
        builder.constant(0);
        builder
    }

    fn language(&self) -> Language {
        self.request.lowered.reflection.language
    }

    fn span(&self) -> Option<Span> {
        self.symbols.sites[self.site as usize].span
    }

    fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("the CPU engine cannot run {what}"), self.span())
    }

    /// Refuses to go on before `more` scalars or instructions would pass the limit.
    fn spend(&mut self, more: usize) -> Result<()> {
        self.work = self.work.saturating_add(more);
        if self.work.saturating_add(self.code.len()) > limits::CODE_SIZE {
            let need =
                format!("{} scalar operations once its calls are inlined", limits::CODE_SIZE);
            return Err(too_large(&need, self.span()));
        }
        Ok(())
    }

    fn emit(&mut self, op: Op, out: Reg, args: &[Reg]) {
        self.emit_with(op, out, args, Operands::default());
    }

    fn emit_with(&mut self, op: Op, out: Reg, args: &[Reg], more: Operands) {
        let args = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(Reg::ZERO));
        let more = (!more.inputs.is_empty() || !more.outputs.is_empty()).then(|| Box::new(more));
        self.code.push(Instr { op, out, args, more, site: self.site });
    }

    fn temporary(&mut self) -> Reg {
        self.registers.add(1, None)
    }

    fn compute(&mut self, op: Op, args: &[Reg]) -> Reg {
        let out = self.temporary();
        self.emit(op, out, args);
        out
    }

    /// Emits an instruction whose operands and result may have 64 bits.
    fn compute_num(&mut self, op: Op, args: &[Num], scalar: Scalar) -> Num {
        let mut more = Operands::default();
        if args.iter().any(|arg| arg.is_wide()) {
            more.inputs = args.iter().map(|arg| arg.high).collect();
        }
        let result = self.fresh(scalar);
        more.outputs.extend(result.words().skip(1));
        let lows: Vec<Reg> = args.iter().map(|arg| arg.low).collect();
        self.emit_with(op, result.low, &lows, more);
        result
    }

    fn fresh(&mut self, scalar: Scalar) -> Num {
        let low = self.temporary();
        let high = if scalar.width == 8 { self.temporary() } else { Reg::ZERO };
        Num { low, high, scalar }
    }

    /// Constant registers of its own, next to one another.
    fn constant_group(&mut self, values: &[u32]) -> Reg {
        let first =
            self.registers.add(values.len() as u32, Some(self.constants.values.len() as u32));
        self.constants.values.extend(values);
        first
    }

    fn constant(&mut self, value: u32) -> Reg {
        if let Some(&reg) = self.constants.shared.get(&value) {
            return reg;
        }
        let reg = self.constant_group(&[value]);
        self.constants.shared.insert(value, reg);
        reg
    }

    /// The value of a register that is known now, which a length is not.
    fn known(&self, reg: Reg) -> Option<u32> {
        let value = self.constants.values[self.registers.constant(reg)? as usize];
        (self.constants.shared.get(&value) == Some(&reg)).then_some(value)
    }

    fn number(&mut self, raw: u64, scalar: Scalar) -> Num {
        let high = if scalar.width == 8 { (raw >> 32) as u32 } else { 0 };
        Num { low: self.constant(raw as u32), high: self.constant(high), scalar }
    }

    fn unsigned(&mut self, value: u32) -> Num {
        self.number(value.into(), Scalar::U32)
    }

    fn float(&mut self, value: f64, scalar: Scalar) -> Num {
        let raw = if scalar.width == 8 { value.to_bits() } else { (value as f32).to_bits().into() };
        self.number(raw, scalar)
    }

    fn leaves(&mut self, ty: &TypeInner) -> Result<Vec<(u32, Scalar)>> {
        self.spend(self.layouts.extent(ty).scalars as usize)?;
        Ok(self.layouts.leaves(ty))
    }

    fn declare_globals(&mut self) -> Result<()> {
        let mut shared_bytes = 0u32;
        for (handle, global) in self.module.global_variables.iter() {
            let ty = &self.module.types[global.ty].inner;
            let pointer = if global.space == AddressSpace::Private {
                let init = global.init.map(|init| self.global_constant(init)).transpose()?;
                self.variable(ty, init.as_deref())?
            } else {
                let shared = global.space == AddressSpace::WorkGroup;
                let shared_size =
                    shared.then(|| ty.try_size(self.module.to_ctx()).unwrap_or(u32::MAX));
                shared_bytes = shared_bytes.saturating_add(shared_size.unwrap_or(0));
                if shared_bytes > limits::WORKGROUP_BYTES {
                    let span = shaderlens_ir::from_naga_span(
                        self.module.global_variables.get_span(handle),
                    );
                    let need = format!("{} MiB of workgroup memory", limits::WORKGROUP_BYTES >> 20);
                    return Err(too_large(&need, span));
                }
                self.slots.push(Slot {
                    global: handle,
                    shared_size,
                    written: false,
                    exchanged: false,
                    granule: 4,
                });
                Pointer::to_slot(self.slots.len() as u32 - 1)
            };
            self.globals.push(pointer);
        }
        Ok(())
    }
}
