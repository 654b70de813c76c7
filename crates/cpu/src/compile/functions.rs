//! The entry point, its built-in inputs, and inlined calls.

use super::pointers::Pointer;
use super::symbols::Names;
use super::{Builder, Num, Result, Value};
use crate::code::{Frame, Input, Op};
use naga::valid::FunctionInfo;
use naga::{
    BinaryOperator, Binding, BuiltIn, EntryPoint, Expression, Function, Handle, Scalar, Statement,
    Type, TypeInner,
};
use rustc_hash::FxHashMap;
use shaderlens_ir::intrinsics::is_intrinsic;

/// One inlined copy of a function.
pub struct Call<'a> {
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    pub arguments: Vec<Value>,
    pub values: Vec<Option<Value>>,
    pub locals: Vec<Option<Pointer>>,
    pub intrinsic: bool,
    pub names: Names,
    /// Loads of whole words that an expression cuts a narrow value from, with that expression.
    pub narrow_reads: FxHashMap<Handle<Expression>, Handle<Expression>>,
    pub return_label: u32,
    pub break_label: u32,
    pub continue_label: u32,
    /// Where the result goes when there are several ways to return it.
    pub result_variable: Option<Pointer>,
    pub result: Option<Value>,
}

impl<'a> Builder<'a> {
    pub(super) fn entry_point(&mut self, entry: &'a EntryPoint) -> Result<()> {
        let name = self.request.lowered.reflection.entry_points.get(self.request.entry);
        let function = name.map_or(&entry.name, |entry| &entry.name).clone();
        self.symbols.frames.push(Frame { function, caller: None, depth: 0 });
        let end = self.open_label();
        self.declare_globals()?;
        self.name_globals();
        let mut arguments = Vec::new();
        for argument in &entry.function.arguments {
            let mut scalars = Vec::new();
            self.input(entry, argument.ty, argument.binding.as_ref(), &mut scalars)?;
            arguments.push(Value::Data(scalars.into()));
        }
        self.inline(&entry.function, self.info.get_entry_point(0), arguments, Some(end))?;
        self.visible = self.symbols.globals;
        self.end_scope(None);
        self.place_label();
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>> {
        let function = &self.module.functions[handle];
        let outer = (self.frame, self.visible, self.site);
        if self.instrument.statements {
            let depth = self.symbols.frames[self.frame as usize].depth + 1;
            let name = function.name.clone().unwrap_or_default();
            self.symbols.frames.push(Frame { function: name, caller: Some(self.site), depth });
            self.frame = self.symbols.frames.len() as u32 - 1;
        }
        self.visible = None;
        let result = self.inline(function, &self.info[handle], arguments, None);
        (self.frame, self.visible, self.site) = outer;
        result
    }

    /// The entry point returns to `end`, outside the scope of the private variables.
    fn inline(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: Vec<Value>,
        end: Option<u32>,
    ) -> Result<Option<Value>> {
        self.spend(1 + function.expressions.len() / 4)?;
        let result_type =
            function.result.as_ref().map(|result| &self.module.types[result.ty].inner);
        let result_variable = match result_type {
            Some(ty) if !returns_only_at_end(&function.body) => Some(self.variable(ty, None)?),
            _ => None,
        };
        let return_label = end.unwrap_or_else(|| self.open_label());
        let mut call = Call {
            function,
            info,
            arguments,
            values: vec![None; function.expressions.len()],
            locals: vec![None; function.local_variables.len()],
            intrinsic: is_intrinsic(function),
            names: self.names_in(function),
            narrow_reads: self.narrow_reads(function),
            return_label,
            break_label: return_label,
            continue_label: return_label,
            result_variable,
            result: None,
        };
        self.name_arguments(&call);
        self.block(&mut call, &function.body)?;
        self.end_scope(None);
        if end.is_none() {
            self.place_label();
        }
        match (result_variable, result_type) {
            (Some(variable), Some(ty)) => Ok(Some(Value::Data(self.load(variable, ty, None)?))),
            _ => Ok(call.result),
        }
    }

    fn input(
        &mut self,
        entry: &EntryPoint,
        ty: Handle<Type>,
        binding: Option<&Binding>,
        scalars: &mut Vec<Num>,
    ) -> Result<()> {
        let ty = &self.module.types[ty].inner;
        match (binding, ty) {
            (Some(&Binding::BuiltIn(built_in)), _) => {
                for axis in 0..self.layouts.extent(ty).scalars.min(3) {
                    scalars.push(self.built_in(built_in, axis as u8, entry.workgroup_size)?);
                }
                Ok(())
            }
            (None, TypeInner::Struct { members, .. }) => members.iter().try_for_each(|member| {
                self.input(entry, member.ty, member.binding.as_ref(), scalars)
            }),
            _ => Err(self.unsupported("an entry point that is not a compute shader")),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, axis: u8, size: [u32; 3]) -> Result<Num> {
        let (side, subgroup) = (size[usize::from(axis)], self.request.subgroup_size);
        let mut read = |input| Num::new(self.compute(Op::Input(input), &[]), Scalar::U32);
        Ok(match built_in {
            BuiltIn::LocalInvocationIndex => read(Input::LocalIndex),
            BuiltIn::LocalInvocationId if side == 1 => self.unsigned(0),
            BuiltIn::LocalInvocationId => read(Input::LocalId(axis)),
            BuiltIn::WorkGroupId => read(Input::GroupId(axis)),
            BuiltIn::NumWorkGroups => read(Input::Groups(axis)),
            BuiltIn::GlobalInvocationId if side == 1 => read(Input::GroupId(axis)),
            BuiltIn::GlobalInvocationId => {
                let (group, local) = (read(Input::GroupId(axis)), read(Input::LocalId(axis)));
                let side = self.unsigned(side);
                let first = self.binary(BinaryOperator::Multiply, group, side);
                self.binary(BinaryOperator::Add, first, local)
            }
            BuiltIn::WorkGroupSize => self.unsigned(side),
            BuiltIn::SubgroupSize => self.unsigned(subgroup),
            BuiltIn::NumSubgroups => self.unsigned(size.iter().product::<u32>().div_ceil(subgroup)),
            BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId => {
                let (index, subgroup) = (read(Input::LocalIndex), self.unsigned(subgroup));
                let is_id = built_in == BuiltIn::SubgroupId;
                let operator = if is_id { BinaryOperator::Divide } else { BinaryOperator::Modulo };
                self.binary(operator, index, subgroup)
            }
            _ => return Err(self.unsupported("a built-in input that compute shaders do not have")),
        })
    }
}

/// Whether the body's last statement is its only `return`.
fn returns_only_at_end(body: &naga::Block) -> bool {
    matches!(body.split_last(), Some((Statement::Return { .. }, rest)) if !may_return(rest))
}

fn may_return(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Return { .. } => true,
        Statement::Block(block) => may_return(block),
        Statement::If { accept, reject, .. } => may_return(accept) || may_return(reject),
        Statement::Switch { cases, .. } => cases.iter().any(|case| may_return(&case.body)),
        Statement::Loop { body, continuing, .. } => may_return(body) || may_return(continuing),
        _ => false,
    })
}
