//! Runs one dispatch of a kernel, a batch of workgroups at a time.

mod bindings;
mod memory;
mod sampling;
mod subgroups;
mod textures;

pub use bindings::Binding;
pub use memory::{Place, read_bytes};

use crate::code::{Input, Instr, Kernel, LaneFn, Op, Print};
use crate::lanes::{Bits, CHUNK, Mask, Ones, Reg, Registers, Words, true_lanes, words};
use crate::observe::Observer;
use shaderlens_model::debug::Moment;
use shaderlens_model::printf;
use shaderlens_model::results::{PRINTED_LINES, Printed, PrintedLine};
use shaderlens_run::{Dispatch, Job};
use std::rc::Rc;

/// What outlives a dispatch.
pub struct World {
    pub job: Job,
    /// The job's memories, padded to whole words, and after them those of the running dispatch.
    pub memories: Vec<Vec<u8>>,
    pub printed: Printed,
    pub observer: Observer,
    /// In a replay, where the run left dispatches unfinished.
    pub stops: Vec<Stop>,
}

/// How far a dispatch got. A machine pauses only between batches and at the end of a loop's body,
/// and those are the same whatever a kernel is instrumented for.
#[derive(Clone, Copy)]
pub struct Stop {
    dispatch: u32,
    first_group: u64,
    /// 0 when nothing of the batch ran.
    turns: u64,
}

/// Why the machine handed back control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It has done its share of work for now.
    Slice,
    /// A batch has ended, and the next has not begun.
    Batch,
    /// A statement is about to run. Only a kernel that keeps its variables stops for this.
    Statement,
    /// The workgroup has used up its steps.
    Budget,
    /// The run that is being repeated went no further.
    Stop,
}

pub struct Machine {
    pub kernel: Rc<Kernel>,
    pub bindings: Vec<Binding>,
    pub registers: Registers,
    /// Counted from 0 over the whole run.
    pub dispatch: u32,
    pub groups: [u32; 3],
    /// The position of the batch's first workgroup, x changing fastest.
    pub first_group: u64,
    /// How many lanes the batch began with.
    pub lanes: usize,
    pub active: Mask,
    /// The lanes that wait at each open label, the outermost first.
    pub parked: Vec<Mask>,
    /// One more than the deepest label at which any lane waits.
    waiting_depth: u32,
    /// The next instruction.
    pub position: usize,
    /// Statements and barriers that the batch has reached.
    pub tick: u64,
    /// The tick at which the running statement began.
    statement_tick: u64,
    pub stops_at_statements: bool,
    steps: u64,
    budget: u64,
    /// How often the batch has come to the end of a loop's body.
    turns: u64,
    stop: Option<Stop>,
    /// Each lane's local index and local id.
    local_ids: [Vec<Words>; 4],
}

impl Machine {
    pub fn new(kernel: Rc<Kernel>, dispatch: &Dispatch, number: u32, world: &mut World) -> Self {
        let bindings = bindings::bind(&kernel, dispatch, world);
        let registers = Registers::new(kernel.register_chunks, kernel.stride);
        for (index, &value) in kernel.constants.iter().enumerate() {
            registers.set_uniform(Reg(index as u32), value);
        }
        for array in &kernel.lengths {
            let length = bindings[array.slot as usize].length(0, array.offset, array.stride);
            registers.set_uniform(array.length, length);
            registers.set_uniform(array.last, length.saturating_sub(1));
        }
        let local_ids = [0, 1, 2, 3].map(|which| {
            let of_lane = |lane: usize| {
                let index = lane as u32 % kernel.invocations();
                if which == 3 {
                    index
                } else {
                    unflatten(index.into(), kernel.workgroup_size)[which]
                }
            };
            (0..kernel.stride as usize)
                .map(|chunk| std::array::from_fn(|lane| of_lane(chunk * CHUNK + lane)))
                .collect()
        });
        let mut machine = Self {
            bindings,
            registers,
            dispatch: number,
            groups: dispatch.groups,
            first_group: 0,
            lanes: 0,
            active: Mask::EMPTY,
            parked: vec![Mask::EMPTY; kernel.depth],
            waiting_depth: 0,
            position: 0,
            tick: 0,
            statement_tick: 0,
            stops_at_statements: false,
            steps: 0,
            budget: world.job.settings.step_budget.unwrap_or(crate::limits::STEP_BUDGET),
            turns: 0,
            stop: world.stops.iter().find(|stop| stop.dispatch == number).copied(),
            local_ids,
            kernel,
        };
        world.observer.begin_dispatch(&machine, world.memories.len());
        machine.begin_batch(0, world);
        machine
    }

    pub fn group_count(&self) -> u64 {
        self.groups.iter().map(|&count| u64::from(count)).product()
    }

    pub fn is_done(&self) -> bool {
        self.first_group >= self.group_count()
    }

    /// Where it stands, unless it has finished.
    pub fn unfinished(&self) -> Option<Stop> {
        let Self { dispatch, first_group, turns, .. } = *self;
        (!self.is_done()).then_some(Stop { dispatch, first_group, turns })
    }

    /// The turns that the batch with this workgroup may take. 0 when it never began.
    pub fn turn_limit(&self, group: u64) -> u64 {
        match self.stop.filter(|stop| group >= stop.first_group) {
            Some(stop) if group - stop.first_group < self.kernel.batch.into() => stop.turns,
            Some(_) => 0,
            None => u64::MAX,
        }
    }

    pub fn begin_batch(&mut self, first_group: u64, world: &mut World) {
        let groups = self.group_count().saturating_sub(first_group).min(self.kernel.batch.into());
        self.first_group = first_group;
        self.lanes = groups as usize * self.kernel.invocations() as usize;
        self.active = Mask::first(self.lanes);
        self.parked[..self.waiting_depth as usize].fill(Mask::EMPTY);
        (self.waiting_depth, self.position, self.tick, self.steps) = (0, 0, 0, 0);
        self.turns = 0;
        for binding in self.bindings.iter().filter(|binding| binding.shared) {
            world.memories[binding.memories[0]].fill(0);
        }
        world.observer.begin_batch(self);
    }

    pub fn next_batch(&mut self, world: &mut World) {
        self.begin_batch(self.first_group + u64::from(self.kernel.batch), world);
    }

    /// A lane's position in the whole dispatch.
    pub fn serial(&self, lane: usize) -> u64 {
        self.first_group * u64::from(self.kernel.invocations()) + lane as u64
    }

    pub fn global_id(&self, serial: u64) -> [u32; 3] {
        let (size, invocations) =
            (self.kernel.workgroup_size, u64::from(self.kernel.invocations()));
        let (group, local) =
            (unflatten(serial / invocations, self.groups), unflatten(serial % invocations, size));
        [0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]))
    }

    pub fn moment(&self, lane: usize) -> Moment {
        Moment {
            dispatch: self.dispatch,
            invocation: self.global_id(self.serial(lane)),
            tick: self.statement_tick,
        }
    }

    /// Runs the batch on. `fuel` counts instructions times chunks.
    pub fn run(&mut self, world: &mut World, fuel: &mut i64) -> Pause {
        let turn_limit = self.turn_limit(self.first_group);
        if self.turns >= turn_limit {
            return Pause::Stop;
        }
        let kernel = self.kernel.clone();
        let code = &kernel.code[..];
        let (mut position, mut steps) = (self.position, 0u64);
        let slice = (*fuel).max(0) as u64 / u64::from(kernel.stride + 1);
        let allowed = slice.min(self.budget.saturating_sub(self.steps));
        let pause = loop {
            let Some(instr) = code.get(position) else { break Pause::Batch };
            position += 1;
            steps += 1;
            let registers = &self.registers;
            match instr.op {
                Op::Lanes(function) => function(registers, instr, self.active.chunks),
                Op::Index { stride } => index(registers, instr, stride, self.active.chunks),
                Op::Copy => registers.copy(instr.out, instr.args[0], self.active.chunks),
                Op::Assign { scope } => self.assign(instr.out, instr.args[0], scope),
                Op::Load(access) => self.load(instr, access, &world.memories),
                Op::Store(access) => self.store(instr, access, &mut world.memories),
                Op::Branch { when, depth, target, skip } => {
                    let condition = registers.source(instr.args[0]);
                    let parked = &mut self.parked[depth as usize];
                    if !condition.is_uniform() {
                        parked.take_where(&mut self.active, condition, when);
                    } else if (condition.lane(0) != 0) != when {
                        continue;
                    } else if target == skip && parked.is_empty() {
                        position = target as usize + 1;
                        continue;
                    } else {
                        parked.take(&mut self.active);
                    }
                    if !parked.is_empty() {
                        self.waiting_depth = self.waiting_depth.max(depth + 1);
                    }
                    if self.active.is_empty() {
                        position = skip as usize;
                    }
                }
                Op::Merge { depth, skip, .. } => {
                    self.active.take(&mut self.parked[depth as usize]);
                    while self.waiting_depth > 0
                        && self.parked[self.waiting_depth as usize - 1].is_empty()
                    {
                        self.waiting_depth -= 1;
                    }
                    if self.active.is_empty() {
                        position = skip as usize;
                    }
                }
                Op::Repeat { target } => {
                    self.turns += 1;
                    if self.turns >= turn_limit {
                        break Pause::Stop;
                    }
                    if self.steps + steps > self.budget {
                        position -= 1;
                        break Pause::Budget;
                    }
                    position = target as usize;
                    if steps > allowed {
                        break Pause::Slice;
                    }
                }
                Op::Statement => {
                    self.tick += 1;
                    self.statement_tick = self.tick;
                    world.observer.count(self, instr.site);
                    if self.stops_at_statements {
                        break Pause::Statement;
                    }
                }
                _ => self.run_rare(instr, world),
            }
        };
        self.position = position;
        self.steps += steps;
        *fuel -= ((steps + 8) * u64::from(kernel.stride + 1)) as i64;
        pause
    }

    #[inline(never)]
    fn run_rare(&mut self, instr: &Instr, world: &mut World) {
        let (registers, [first, second, third]) = (&self.registers, instr.args);
        match instr.op {
            Op::Each(function) => self.each(instr, function),
            Op::Real { function, wide: true, .. } => {
                self.each(instr, |a, b, _| function(f64::from_raw(a), f64::from_raw(b)).raw());
            }
            Op::Real { function, quick: Some(quick), .. } => {
                self.quick_real(instr, function, quick)
            }
            Op::Real { function, .. } => {
                self.each(instr, |a, b, _| {
                    (function(f32::from_raw(a).into(), f32::from_raw(b).into()) as f32).raw()
                });
            }
            Op::Input(input) => self.input(instr.out, input),
            Op::Clear { words } => {
                (0..words).for_each(|word| {
                    registers.set_uniform(instr.out.plus(word * registers.stride), 0)
                });
            }
            Op::Gather => self.gather(instr, registers.stride),
            Op::Lookup => self.gather(instr, 1),
            Op::Scatter { scope } => {
                let (value, offsets) = (registers.source(first), registers.source(second));
                let target = |lane| instr.out.plus(offsets.lane(lane) * registers.stride);
                if offsets.is_uniform() {
                    return self.assign(target(0), first, scope);
                }
                self.active
                    .lanes()
                    .for_each(|lane| registers.update(target(lane), lane, value.lane(lane)));
            }
            Op::Atomic(access, function) => {
                self.atomic(instr, access, function, &mut world.memories)
            }
            Op::Length { slot, offset, stride } => {
                for lane in self.active.lanes() {
                    let length = self.bindings[slot as usize].length(
                        registers.get(third, lane),
                        offset,
                        stride,
                    );
                    registers.put(instr.out, lane, length);
                }
            }
            Op::Texture(ref op) => self.texture(instr, op, world),
            Op::Subgroup(op) => self.subgroup(instr, op, world),
            Op::Print(ref print) => self.print(instr, print, &mut world.printed),
            Op::Observe { access, role, .. } => self.observe(instr, access, role, world),
            Op::Barrier { flags, control } => {
                self.tick += 1;
                world.observer.barrier(self, instr.site, flags, control);
            }
            Op::CheckIndex { signed, what } => {
                world.observer.check_index(self, instr, signed, what)
            }
            Op::CheckFinite { wide, operands_wide } => {
                world.observer.check_finite(self, instr, wide, operands_wide)
            }
            _ => {}
        }
    }

    #[inline]
    fn assign(&self, variable: Reg, value: Reg, scope: u32) {
        if self.waiting_depth <= scope {
            self.registers.copy(variable, value, self.active.chunks);
        } else {
            self.registers.blend(variable, value, &self.active);
        }
    }

    fn gather(&self, instr: &Instr, spacing: u32) {
        let registers = &self.registers;
        let offsets = registers.source(instr.args[1]);
        let source = |lane| instr.args[0].plus(offsets.lane(lane) * spacing);
        if offsets.is_uniform() {
            return registers.copy(instr.out, source(0), self.active.chunks);
        }
        self.active
            .lanes()
            .for_each(|lane| registers.put(instr.out, lane, registers.get(source(lane), lane)));
    }

    #[inline(always)]
    fn each(&self, instr: &Instr, function: impl Fn(u64, u64, u64) -> u64) {
        let registers = &self.registers;
        let operands = [0, 1, 2]
            .map(|at| (registers.source(instr.args[at]), registers.source(instr.high(at))));
        let compute = |lane| {
            let operand = |at: usize| {
                u64::from(operands[at].0.lane(lane)) | u64::from(operands[at].1.lane(lane)) << 32
            };
            function(operand(0), operand(1), operand(2))
        };
        if operands.iter().all(|(low, high)| low.is_uniform() && high.is_uniform()) {
            let result = compute(0);
            registers.set_uniform(instr.out, result as u32);
            instr
                .outputs()
                .iter()
                .for_each(|&high| registers.set_uniform(high, (result >> 32) as u32));
        } else {
            self.active.lanes().for_each(|lane| self.put_result(instr, lane, compute(lane)));
        }
    }

    fn quick_real(&self, instr: &Instr, function: fn(f64, f64) -> f64, quick: LaneFn) {
        let registers = &self.registers;
        quick(registers, instr, self.active.chunks);
        let operand =
            |index: usize, lane| f64::from(f32::from_bits(registers.get(instr.args[index], lane)));
        let exact = |lane| (function(operand(0, lane), operand(1, lane)) as f32).to_bits();
        let results = registers.source(instr.out);
        if results.is_uniform() {
            if f32::from_bits(results.lane(0)).is_nan() {
                registers.set_uniform(instr.out, exact(0));
            }
            return;
        }
        for chunk in Ones(self.active.chunks) {
            let results = results.chunk(chunk);
            let failed =
                true_lanes(words!(|lane| f32::from_bits(results[lane]).is_nan().raw() as u32));
            for lane in
                Ones((failed & self.active.bits[chunk]).into()).map(|lane| chunk * CHUNK + lane)
            {
                registers.put(instr.out, lane, exact(lane));
            }
        }
    }

    #[inline]
    fn put_result(&self, instr: &Instr, lane: usize, result: u64) {
        self.registers.put(instr.out, lane, result as u32);
        if let Some(&high) = instr.outputs().first() {
            self.registers.put(high, lane, (result >> 32) as u32);
        }
    }

    fn operand(&self, instr: &Instr, index: usize, lane: usize) -> u64 {
        self.registers.get_wide(instr.args[index], instr.high(index), lane)
    }

    fn input(&self, out: Reg, input: Input) {
        let table = match input {
            Input::LocalIndex => &self.local_ids[3],
            Input::LocalId(axis) => &self.local_ids[usize::from(axis)],
            Input::Groups(axis) => {
                return self.registers.set_uniform(out, self.groups[usize::from(axis)]);
            }
            Input::GroupId(axis) => return self.group_ids(out, axis.into()),
        };
        let out = self.registers.varying(out);
        Ones(self.active.chunks).for_each(|chunk| out[chunk].set(table[chunk]));
    }

    fn group_ids(&self, out: Reg, axis: usize) {
        let size = self.kernel.invocations() as usize;
        let mut id = unflatten(self.first_group, self.groups);
        let in_one_row = id[0] as usize + self.lanes / size <= self.groups[0] as usize;
        if self.lanes == size || axis > 0 && in_one_row {
            return self.registers.set_uniform(out, id[axis]);
        }
        let mut ids = [[0; CHUNK]; crate::lanes::MAX_CHUNKS];
        for group in ids.as_flattened_mut()[..self.lanes].chunks_mut(size) {
            group.fill(id[axis]);
            for (position, count) in id.iter_mut().zip(self.groups) {
                *position += 1;
                if *position < count {
                    break;
                }
                *position = 0;
            }
        }
        let out = self.registers.varying(out);
        Ones(self.active.chunks).for_each(|chunk| out[chunk].set(ids[chunk]));
    }

    fn print(&self, instr: &Instr, print: &Print, printed: &mut Printed) {
        for lane in self.active.lanes() {
            if printed.lines.len() >= PRINTED_LINES {
                printed.dropped += 1;
                continue;
            }
            let mut words = instr
                .inputs()
                .chunks(2)
                .map(|halves| self.registers.get_wide(halves[0], halves[1], lane));
            let argument = |&(scalar, components)| {
                words
                    .by_ref()
                    .take(components)
                    .map(|raw| crate::describe::register_value(raw, scalar))
                    .collect()
            };
            let arguments: Vec<Vec<_>> = print.arguments.iter().map(argument).collect();
            printed.lines.push(PrintedLine {
                text: printf::format(&print.format, &arguments),
                dispatch: self.dispatch,
                invocation: self.moment(lane).invocation,
                span: self.kernel.symbols.sites[instr.site as usize].span,
                included: None,
            });
        }
    }
}

#[inline(never)]
fn index(registers: &Registers, instr: &Instr, stride: u32, chunks: u64) {
    registers.map::<3>(instr.out, instr.args, chunks, |start, index, last| {
        start.wrapping_add(index.min(last).wrapping_mul(stride))
    });
}

/// A position in a box as coordinates, x changing fastest.
pub fn unflatten(position: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(|side| u64::from(side.max(1)));
    [position % width, position / width % height, position / width / height].map(|part| part as u32)
}
