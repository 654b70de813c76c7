//! The table of declared functions, and of their instances.

use super::generics::Arg;
use super::scope::ScopeId;
use crate::slang::InterfaceId;
use rustc_hash::FxHashMap;
use shaderlens_syntax::ast::{self, Modifiers};
use shaderlens_tree::{FunctionId, Mode, Precision, TypeId};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Functions {
    callables: Vec<Callable>,
    instances: Vec<Instance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InstanceId(pub usize);

/// A function as it is declared: perhaps generic, perhaps a method, constructor or accessor.
pub(crate) struct Callable {
    pub decl: Rc<ast::Function>,
    /// The first declaration, which holds the default arguments.
    pub first: Rc<ast::Function>,
    pub modifiers: Modifiers,
    pub scope: ScopeId,
    /// The type of `this`, or what a constructor builds.
    pub owner: Option<TypeId>,
    pub receiver: Receiver,
    /// For the getter of a property or subscript.
    pub setter: Option<CallableId>,
    pub specializations: Vec<CallableId>,
    /// `None` where the signature failed, or is still being resolved.
    pub instances: FxHashMap<Vec<Arg>, Option<InstanceId>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    Read,
    Written,
    /// An HLSL method, which changes its object exactly when its body does.
    Inferred,
}

/// A function with every generic argument known.
#[derive(Clone)]
pub(crate) struct Instance {
    pub callable: CallableId,
    pub args: Vec<Arg>,
    /// Binds the generic parameters.
    pub scope: ScopeId,
    pub params: Vec<Param>,
    /// `None` until the body tells, as for a lambda.
    pub result: Option<TypeId>,
    pub function: Option<FunctionId>,
    pub started: bool,
    pub writes_this: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Param {
    pub ty: TypeId,
    pub mode: Mode,
    /// What the name of its type states.
    pub precision: Option<Precision>,
    /// Its place among the declared parameters, of which a pack makes several.
    pub declared: usize,
    pub in_pack: bool,
    /// Declared with an interface, or in Slang as an array without a length: each argument's type
    /// makes an instance of its own.
    pub open: bool,
    pub interface: Option<InterfaceId>,
}

impl Functions {
    pub fn add(&mut self, callable: Callable) -> CallableId {
        self.callables.push(callable);
        CallableId(self.callables.len() - 1)
    }

    /// How many are declared, each with the next id.
    pub fn count(&self) -> usize {
        self.callables.len()
    }

    pub fn get(&self, id: CallableId) -> Option<&Callable> {
        self.callables.get(id.0)
    }

    /// `key` is what finds the instance again among those of `id`.
    pub fn add_instance(
        &mut self,
        id: CallableId,
        key: Vec<Arg>,
        instance: Instance,
    ) -> InstanceId {
        self.instances.push(instance);
        let instance = InstanceId(self.instances.len() - 1);
        self[id].instances.insert(key, Some(instance));
        instance
    }
}

impl Index<CallableId> for Functions {
    type Output = Callable;
    fn index(&self, id: CallableId) -> &Callable {
        &self.callables[id.0]
    }
}

impl IndexMut<CallableId> for Functions {
    fn index_mut(&mut self, id: CallableId) -> &mut Callable {
        &mut self.callables[id.0]
    }
}

impl Index<InstanceId> for Functions {
    type Output = Instance;
    fn index(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0]
    }
}

impl IndexMut<InstanceId> for Functions {
    fn index_mut(&mut self, id: InstanceId) -> &mut Instance {
        &mut self.instances[id.0]
    }
}
