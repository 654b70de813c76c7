//! Statements and control flow.

use super::functions::Call;
use super::{Builder, Label, Num, Result, Value, too_large};
use crate::code::{Op, Operands, Print, Role};
use crate::lanes::Reg;
use crate::limits;
use naga::{
    Barrier, BinaryOperator, Block, Expression, Handle, Scalar, Statement, SwitchCase, SwitchValue,
};
use shaderlens_ir::intrinsics::{is_byte_length, texel};

impl<'a> Builder<'a> {
    pub(super) fn block(&mut self, call: &mut Call<'a>, block: &'a Block) -> Result<()> {
        let outer = self.visible;
        self.statements(call, block)?;
        self.end_scope(outer);
        Ok(())
    }

    fn statements(&mut self, call: &mut Call<'a>, block: &'a Block) -> Result<()> {
        self.nesting += 1;
        if self.nesting > limits::NESTING {
            let need = format!("{} levels of blocks and calls", limits::NESTING);
            return Err(too_large(&need, self.span()));
        }
        self.create_locals(call, block)?;
        for (statement, &span) in block.span_iter() {
            self.spend(1)?;
            self.begin_statement(call, statement, span)?;
            self.statement(call, statement)?;
            self.end_statement(call, statement, span);
        }
        self.nesting -= 1;
        Ok(())
    }

    fn create_locals(&mut self, call: &mut Call<'a>, block: &Block) -> Result<()> {
        for &handle in self.survey.locals(block) {
            let local = &call.function.local_variables[handle];
            let init = local.init.map(|init| self.data(call, init)).transpose()?;
            let variable = self.variable(&self.module.types[local.ty].inner, init.as_deref())?;
            call.locals[handle.index()] = Some(variable);
        }
        Ok(())
    }

    /// Only what nests is here, to keep the stack frames of the recursion small.
    fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Block(ref block) => self.block(call, block),
            Statement::If { condition, ref accept, ref reject } => {
                self.conditional(call, condition, accept, reject)
            }
            Statement::Switch { selector, ref cases } => self.switch(call, selector, cases),
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(call, body, continuing, break_if)
            }
            Statement::Call { function, ref arguments, result: Some(result) }
                if let &[image, coordinate, layer, compare, value] = &arguments[..]
                    && let Some(how) =
                        texel::operation(&self.module.functions[function], compare) =>
            {
                let before = self.texel_atomic(call, image, [coordinate, layer, value], how)?;
                call.values[result.index()] = Some(Value::Data([before].into()));
                Ok(())
            }
            Statement::Call { function, ref arguments, result: Some(result) }
                if let &[words] = &arguments[..]
                    && let naga::Expression::ArrayLength(array) =
                        call.function.expressions[words]
                    && is_byte_length(&self.module.functions[function]) =>
            {
                let bytes = self.byte_length(call, array)?;
                call.values[result.index()] = Some(Value::Data([bytes].into()));
                Ok(())
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.value(call, argument));
                let arguments = arguments.collect::<Result<_>>()?;
                let value = self.call(function, arguments)?;
                if let Some(result) = result {
                    call.values[result.index()] = value;
                }
                Ok(())
            }
            _ => self.simple_statement(call, statement),
        }
    }

    fn simple_statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => {
                let site = self.site;
                for handle in range.clone() {
                    self.spend(0)?;
                    if self.instrument.checks {
                        self.site = site;
                        self.move_to(call.function.expressions.get_span(handle));
                    }
                    call.values[handle.index()] = Some(self.expression(call, handle)?);
                }
                self.site = site;
            }
            Statement::Break => self.jump(call.break_label),
            Statement::Continue => self.jump(call.continue_label),
            Statement::Return { value } => {
                match (value, call.result_variable) {
                    (Some(value), Some(variable)) => {
                        let value = self.data(call, value)?;
                        self.assign(variable, &value);
                    }
                    (Some(value), None) => call.result = Some(self.value(call, value)?),
                    (None, _) => {}
                }
                if !call.function.body.last().is_some_and(|last| std::ptr::eq(last, statement)) {
                    self.jump(call.return_label);
                }
            }
            Statement::ControlBarrier(flags) => self.barrier(flags, true),
            Statement::MemoryBarrier(flags) => self.barrier(flags, false),
            Statement::Store { pointer, value } => {
                let (ty, value) = (self.pointee(call, pointer), self.data(call, value)?);
                let pointer = self.pointer(call, pointer)?;
                self.store(pointer, &ty, &value)?;
            }
            Statement::Atomic { pointer, ref fun, value, result } => {
                let old = self.atomic(call, pointer, fun, value)?;
                if let Some(result) = result {
                    define(call, result, old);
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let ty = self.pointee(call, pointer);
                let pointer = self.pointer(call, pointer)?;
                self.barrier(Barrier::WORK_GROUP, true);
                let value = self.load(pointer, &ty, Some(Role::Read))?;
                self.barrier(Barrier::WORK_GROUP, true);
                call.values[result.index()] = Some(Value::Data(value));
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.image_write(call, image, coordinate, array_index, value, None)?;
            }
            Statement::ImageAtomic { image, coordinate, array_index, ref fun, value } => {
                self.image_write(call, image, coordinate, array_index, value, Some(fun))?;
            }
            Statement::SubgroupBallot { result, predicate } => {
                let ballot = self.ballot(call, predicate)?;
                define(call, result, ballot);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let value = self.shuffle(call, mode, argument)?;
                define(call, result, value);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let argument = self.data(call, argument)?;
                let value =
                    argument.iter().map(|&num| self.collective(op, collective_op, num)).collect();
                define(call, result, value);
            }
            Statement::SubgroupBallotFindBit { order, argument, result } => {
                let ballot = self.data(call, argument)?;
                let lane = self.find_in_ballot(order, &ballot);
                define(call, result, vec![lane]);
            }
            Statement::DebugPrintf { ref format, ref arguments } => {
                self.print(call, format, arguments)?
            }
            Statement::Kill => return Err(self.unsupported("`discard`")),
            Statement::CooperativeStore { .. } => {
                return Err(self.unsupported("cooperative matrices"));
            }
            _ => return Err(self.unsupported("ray tracing")),
        }
        Ok(())
    }

    fn conditional(
        &mut self,
        call: &mut Call<'a>,
        condition: Handle<Expression>,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Result<()> {
        let condition = self.scalar(call, condition)?.low;
        // A loop's condition: one branch does it. Marked statements keep their own place.
        let only_breaks = |block: &Block| matches!(block[..], [Statement::Break]);
        if accept.is_empty() && only_breaks(reject) {
            self.branch(condition, false, call.break_label);
            return Ok(());
        }
        let end = self.open_label();
        if reject.is_empty() {
            self.branch(condition, false, end);
            self.block(call, accept)?;
        } else {
            let otherwise = self.open_label();
            self.branch(condition, false, otherwise);
            self.block(call, accept)?;
            self.jump(end);
            self.place_label();
            self.block(call, reject)?;
        }
        self.place_label();
        Ok(())
    }

    fn switch(
        &mut self,
        call: &mut Call<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
    ) -> Result<()> {
        let selector = self.scalar(call, selector)?;
        let end = self.open_label();
        let mut labels: Vec<u32> = cases.iter().map(|_| self.open_label()).collect();
        labels.reverse();
        let mut default = end;
        for (case, &label) in cases.iter().zip(&labels) {
            let value = match case.value {
                SwitchValue::I32(value) => i64::from(value) as u64,
                SwitchValue::U32(value) => value.into(),
                SwitchValue::Default => {
                    default = label;
                    continue;
                }
            };
            let value = self.number(value, selector.scalar);
            let matches = self.binary(BinaryOperator::Equal, selector, value);
            self.branch(matches.low, true, label);
        }
        self.jump(default);
        let outer = std::mem::replace(&mut call.break_label, end);
        for case in cases {
            self.place_label();
            self.block(call, &case.body)?;
            if !case.fall_through {
                self.jump(end);
            }
        }
        call.break_label = outer;
        self.place_label();
        Ok(())
    }

    fn repeat(
        &mut self,
        call: &mut Call<'a>,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let (outer, site, visible) =
            ((call.break_label, call.continue_label), self.site, self.visible);
        self.declare_counter(call, body)?;
        call.break_label = self.open_label();
        self.emit(Op::LoopStart, Reg::ZERO, &[]);
        call.continue_label = self.open_label();
        self.statements(call, body)?;
        self.place_label();
        self.statements(call, continuing)?;
        if let Some(condition) = break_if {
            let condition = self.scalar(call, condition)?;
            self.branch(condition.low, true, call.break_label);
        }
        self.end_scope(visible);
        self.site = site;
        self.emit(Op::Repeat { target: 0 }, Reg::ZERO, &[]);
        self.place_label();
        (call.break_label, call.continue_label) = outer;
        Ok(())
    }

    /// Every lane of a workgroup runs in step, so only the checks need to know of a barrier.
    fn barrier(&mut self, flags: Barrier, control: bool) {
        if self.instrument.statements {
            self.emit(Op::Barrier { flags, control }, Reg::ZERO, &[]);
        }
    }

    fn print(
        &mut self,
        call: &mut Call<'a>,
        format: &str,
        arguments: &[Handle<Expression>],
    ) -> Result<()> {
        let mut print = Print { format: format.into(), arguments: Vec::new() };
        let mut operands = Operands::default();
        for &argument in arguments {
            let value = self.data(call, argument)?;
            print
                .arguments
                .push((value.first().map_or(Scalar::U32, |num| num.scalar), value.len()));
            operands.inputs.extend(value.iter().flat_map(|num| [num.low, num.high]));
        }
        self.emit_with(Op::Print(Box::new(print)), Reg::ZERO, &[], operands);
        Ok(())
    }

    /// How many labels are open.
    pub(super) fn label_depth(&self) -> u32 {
        self.open_label.map_or(0, |label| self.labels[label as usize].depth + 1)
    }

    /// Labels are placed in the reverse of the order in which they are opened.
    pub(super) fn open_label(&mut self) -> u32 {
        let (label, depth) = (self.labels.len() as u32, self.label_depth());
        self.labels.push(Label { parent: self.open_label.replace(label), depth, used: false });
        self.depth = self.depth.max(depth as usize + 1);
        label
    }

    pub(super) fn place_label(&mut self) {
        let Some(label) = self.open_label else { return };
        let Label { parent, depth, used } = self.labels[label as usize];
        self.open_label = parent;
        if used {
            self.emit(Op::Merge { label, depth, skip: 0 }, Reg::ZERO, &[]);
        }
    }

    fn branch(&mut self, condition: Reg, when: bool, target: u32) {
        let label = &mut self.labels[target as usize];
        label.used = true;
        let op = Op::Branch {
            when,
            depth: label.depth,
            target,
            skip: self.open_label.unwrap_or(target),
        };
        self.emit(op, Reg::ZERO, &[condition]);
    }

    fn jump(&mut self, target: u32) {
        self.branch(Reg::ZERO, false, target);
    }
}

fn define(call: &mut Call, result: Handle<Expression>, value: Vec<Num>) {
    call.values[result.index()] = Some(Value::Data(value.into()));
}
