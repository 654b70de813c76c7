//! Constants, overrides, and private and workgroup variables, each declared when first used.

use crate::builder::Frame;
use crate::memory::{Body, Memory, MemoryKey};
use crate::place::{Place, Root};
use crate::stored::{Context, Form, Stored};
use crate::{Lowerer, Value, identifier};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Statement, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_interface::held::HeldId;
use shaderlens_ir::variables::Home;
use shaderlens_model::reflection::{Override, Sizes};
use shaderlens_model::{Diagnostic, Scalar};
use shaderlens_tree::{
    Expr, ExprKind, Global, GlobalId, Length, Literal, Major, Storage, Type, TypeId,
};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Globals {
    pub places: FxHashMap<GlobalId, Place>,
    /// Constants and overrides.
    expressions: FxHashMap<GlobalId, Expression>,
    /// Every private and workgroup variable, with the function that gives it its first value.
    pub variables: BTreeMap<GlobalId, (Handle<GlobalVariable>, Option<Handle<naga::Function>>)>,
    /// The private copies of built-in inputs that functions read.
    pub builtins: Vec<(naga::BuiltIn, Handle<GlobalVariable>)>,
    in_progress: FxHashSet<GlobalId>,
    /// What rests on each override.
    sizes: FxHashMap<GlobalId, Sizes>,
    /// What an array's length sizes at this point.
    pub sizing: Sizes,
    /// The overrides in reflection.
    reflected: Vec<GlobalId>,
}

impl Lowerer<'_> {
    pub(crate) fn global(&mut self, id: GlobalId) -> Place {
        let global = &self.tree[id];
        if let (Storage::Input, Some(builtin)) = (global.storage, global.io.builtin) {
            let value = self.builtin(builtin);
            return Place::of_value(self.reshape(value, global.ty));
        }

        if !self.globals.in_progress.insert(id) {
            let message = format!("the initial value of '{}' depends on itself", global.name);
            return Place::of_value(self.fail(message, global.ty));
        }
        if !self.globals.places.contains_key(&id) && !self.globals.expressions.contains_key(&id) {
            self.at(global.span, |this| match global.storage {
                Storage::Override { .. } => this.declare_override(id),
                _ => this.declare_variable(id),
            });
        }
        let place = match (self.globals.places.get(&id), self.globals.expressions.get(&id)) {
            (Some(place), _) => place.clone(),
            (_, Some(expression)) => Place::of_value(self.emit(expression.clone(), global.ty)),
            _ => Place::of_value(self.zero(global.ty)),
        };
        self.globals.in_progress.remove(&id);
        place
    }

    /// Even those that nothing uses, so that a run can set them.
    pub(crate) fn declare_overrides(&mut self) {
        for (id, global) in (0..).map(GlobalId).zip(&self.tree.globals) {
            if matches!(global.storage, Storage::Override { derived: false, .. }) {
                self.override_handle(id);
            }
        }
    }

    fn initial_value(&mut self, global: &Global) -> Value {
        let Some(init) = &global.init else { return self.zero(global.ty) };
        let value = self.folded(init);
        self.convert(value, global.ty)
    }

    /// The default of an override, as the length of an array. A run that sets what it rests on has
    /// the shader lowered again.
    pub(crate) fn frozen_length(&mut self, id: GlobalId) -> u32 {
        let Some((length, _)) = self.evaluator().default_length(id) else {
            let message = "the length of this array cannot be worked out from its defaults";
            self.report(Diagnostic::error(message, self.tree[id].span));
            return 1;
        };
        self.note_size(id, self.globals.sizing);
        self.types.fix_length(id, length);
        length
    }

    /// Notes what an override decides, and so each that it rests on.
    pub(crate) fn note_size(&mut self, id: GlobalId, sizes: Sizes) {
        let known = self.globals.sizes.entry(id).or_default();
        if *known >= sizes {
            return;
        }
        *known = sizes;
        let tree = self.tree;
        tree[id].init.iter().for_each(|init| {
            init.visit(&mut |part| {
                if let ExprKind::Global(inner) = part.kind {
                    self.note_size(inner, sizes);
                }
            })
        });
    }

    pub(crate) fn reflect_sizes(&mut self) {
        for (reflected, id) in self.reflection.overrides.iter_mut().zip(&self.globals.reflected) {
            reflected.sizes = self.globals.sizes.get(id).copied().unwrap_or_default();
        }
    }

    pub(crate) fn override_handle(&mut self, id: GlobalId) -> Option<Handle<naga::Override>> {
        self.in_new_frame(|this| this.global(id));
        match self.globals.expressions.get(&id) {
            Some(&Expression::Override(handle)) => Some(handle),
            _ => None,
        }
    }

    /// The default of a scalar override, where it is a plain number.
    pub(crate) fn default_of(&mut self, id: GlobalId) -> Option<f64> {
        self.tree[id].init.as_ref()?;
        let (_, literal) = self.in_new_frame(|this| {
            let value = this.initial_value(&this.tree[id]);
            this.known(value)
        });
        literal.map(|literal| match literal {
            Literal::Bool(value) => u8::from(value).into(),
            Literal::Int(value) => value as f64,
            Literal::Float(value) => value,
        })
    }

    fn declare_override(&mut self, id: GlobalId) {
        let global = &self.tree[id];
        let Storage::Override { id: number, derived } = global.storage else { return };
        let (scalar, span) = (self.scalar(global.ty), self.naga_span(global.span));
        let (frame, value) = self.in_new_frame(|this| this.initial_value(global));
        let (init, has_default) = (self.lift(&frame, value.handle, true), global.init.is_some());
        let is_settable = self.is_single(global.ty)
            && !matches!(
                scalar,
                Scalar::I64 | Scalar::U64 | Scalar::BF16 | Scalar::E4M3 | Scalar::E5M2
            );
        if !derived {
            let (name, default) = (identifier(&global.name), self.default_of(id));
            let (span, sizes) = (self.tree.sources.locate(global.span), Sizes::Nothing);
            let reflected =
                Override { name, id: number, scalar, has_default, default, sizes, span };
            self.reflection.overrides.push(reflected);
            self.globals.reflected.push(id);
        }
        if !is_settable || init.is_none() {
            if !derived {
                self.note_size(id, Sizes::Variables);
            }
            return self.declare_variable(id);
        }
        let (name, ty) = (Some(identifier(&global.name)), self.value_type(global.ty));
        let name =
            name.filter(|name| !name.is_empty()).or_else(|| Some(format!("derived{}", id.0)));
        let init = init.filter(|_| has_default);
        let handle =
            self.module.overrides.append(naga::Override { name, id: number, ty, init }, span);
        self.globals.expressions.insert(id, Expression::Override(handle));
    }

    /// Copies an expression to the module's own arena, if it is one that may be there.
    fn lift(
        &mut self,
        frame: &Frame,
        handle: Handle<Expression>,
        operates: bool,
    ) -> Option<Handle<Expression>> {
        if frame.function.body.iter().any(|statement| !matches!(statement, Statement::Emit(_))) {
            return None;
        }
        self.lift_expression(frame, handle, operates)
    }

    fn lift_expression(
        &mut self,
        frame: &Frame,
        handle: Handle<Expression>,
        operates: bool,
    ) -> Option<Handle<Expression>> {
        use Expression as E;
        let mut expression = frame.function.expressions[handle].clone();
        let operands = match &mut expression {
            _ if self.exhausted() => return None,
            E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => Vec::new(),
            E::Compose { components, .. } => components.iter_mut().collect(),
            E::Splat { value, .. } => vec![value],
            _ if !operates || frame.is_constant(handle) => return None,
            E::Override(_) => Vec::new(),
            E::Unary { expr, .. } | E::As { expr, .. } => vec![expr],
            E::Binary { left, right, .. } => vec![left, right],
            E::Select { condition, accept, reject } => vec![condition, accept, reject],
            E::AccessIndex { base: a, .. }
            | E::Swizzle { vector: a, .. }
            | E::Relational { argument: a, .. } => vec![a],
            E::Math { fun, arg, arg1, arg2, .. } if naga_evaluates(*fun) => {
                [Some(arg), arg1.as_mut(), arg2.as_mut()].into_iter().flatten().collect()
            }
            _ => return None,
        };
        for operand in operands {
            *operand = self.lift_expression(frame, *operand, operates)?;
        }
        Some(self.module.global_expressions.append(expression, naga::Span::UNDEFINED))
    }

    fn declare_variable(&mut self, id: GlobalId) {
        let global = &self.tree[id];
        let (key, ty, name) = (MemoryKey::Global(id), global.ty, Some(identifier(&global.name)));
        let span = self.naga_span(global.span);
        let is_shared = global.storage == Storage::Workgroup;
        let stored = if is_shared { self.store_in_workgroup(key, ty) } else { self.plain(ty) };
        let initial = global.init.as_ref().filter(|_| !is_shared).map(|init: &Expr| {
            self.in_new_frame(|this| {
                this.in_statement(init.span, |this| this.initial_value(global))
            })
        });
        let init =
            initial.as_ref().and_then(|(frame, value)| self.lift(frame, value.handle, false));
        let held = initial.as_ref().map_or(HeldId::NOTHING, |(_, value)| value.held);
        // A table is a variable, since targets copy a constant array each time that it is indexed.
        if let (Storage::Constant, Some(init), HeldId::NOTHING) = (global.storage, init, held)
            && !self.describe(ty).has_arrays
        {
            let constant = self
                .module
                .constants
                .append(naga::Constant { name, ty: stored.sized.ty, init }, span);
            self.globals.expressions.insert(id, Expression::Constant(constant));
            return;
        }
        let variable = GlobalVariable {
            name,
            space: if is_shared { AddressSpace::WorkGroup } else { AddressSpace::Private },
            binding: None,
            ty: stored.sized.ty,
            // It starts at zero anyway, and naga's HLSL would call a function for that.
            init: init.filter(|&it| {
                !matches!(self.module.global_expressions[it], Expression::ZeroValue(_))
            }),
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let variable = self.module.global_variables.append(variable, span);
        let initialiser = initial.filter(|_| init.is_none()).map(|(mut frame, value)| {
            std::mem::swap(&mut self.frame, &mut frame);
            let pointer = self.global_pointer(variable, None);
            self.in_statement(global.span, |this| this.store_pointer(pointer, value));
            self.push(Statement::Return { value: None });
            std::mem::swap(&mut self.frame, &mut frame);
            frame.function.name = Some(format!("initialize_{}", identifier(&global.name)));
            self.module.functions.append(frame.function, span)
        });
        self.globals.variables.insert(id, (variable, initialiser));
        let shown = self.source_variable(&global.name, ty, Home::Global(variable), global.span);
        self.variables.globals.extend(shown);
        let root = Root::Memory { memory: self.memories.len(), index: None, offset: None };
        let body = Body::Typed(variable, stored);
        self.memories.push(Memory { key, body, ty, held, major: Major::Outer });
        self.globals.places.insert(id, Place::new(root, ty));
    }

    fn store_in_workgroup(&mut self, key: MemoryKey, ty: TypeId) -> Rc<Stored> {
        let context = &mut Context::new(key, AddressSpace::WorkGroup);
        if let Type::Array(element, Length::Override(length)) = self.types[ty]
            && self.evaluator().default_length(length).is_none_or(|(default, _)| default > 0)
            && let Some(length) = self.override_handle(length)
        {
            let element = self.store_freely(element, context);
            let mut sized = self.sized_array(element.sized, Some(1));
            let (base, size) = (element.sized.ty, naga::ArraySize::Pending(length));
            sized.ty = self.naga_type(TypeInner::Array { base, size, stride: sized.size });
            return Rc::new(Stored { sized, form: Form::Elements(element) });
        }
        self.store_freely(ty, context)
    }
}

/// Whether naga can work it out once overrides have their values.
fn naga_evaluates(function: naga::MathFunction) -> bool {
    use naga::MathFunction::*;
    matches!(
        function,
        Abs | Min | Max | Clamp | Saturate | Sign | Step | Fma | Pow | Sqrt | InverseSqrt
    ) || matches!(function, Ceil | Floor | Round | Fract | Trunc | Exp | Exp2 | Log | Log2)
        || matches!(function, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Radians | Degrees)
        || matches!(function, Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Dot | Length | Distance)
        || matches!(function, CountOneBits | CountLeadingZeros | CountTrailingZeros | ReverseBits)
        || matches!(function, FirstLeadingBit | FirstTrailingBit)
}
