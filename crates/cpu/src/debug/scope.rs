//! The names that one invocation can see at one statement.

use super::values::{Item, Scalars};
use crate::code::{Access, Home, Kernel, Symbol};
use crate::describe::{module_type, register_value};
use crate::layout::{Layouts, words_of};
use crate::machine::{Machine, World, read_bytes};
use naga::{Expression, Literal};
use shaderlens_model::Type;
use shaderlens_model::debug::Variable;
use shaderlens_model::results::{Layout, Memory, MemoryId};
use shaderlens_model::types::Shape;
use shaderlens_model::values::Value;
use shaderlens_run::{Dispatch, Job};
use std::cell::OnceCell;

/// What stays the same through a dispatch.
pub struct Catalog {
    /// For each of the kernel's variables, worked out when it is first shown.
    variables: Vec<OnceCell<Resolved>>,
    resources: Vec<Resource>,
}

struct Resolved {
    ty: Type,
    leaves: Vec<Leaf>,
}

#[derive(Clone, Copy)]
struct Leaf {
    byte: u32,
    word: u32,
    scalar: naga::Scalar,
}

struct Resource {
    name: String,
    memory: MemoryId,
    /// `None` for a texture.
    ty: Option<Type>,
}

impl Catalog {
    pub fn new(kernel: &Kernel, job: &Job, dispatch: &Dispatch) -> Self {
        let reflection = &job.lowered.reflection;
        let mut resources = Vec::new();
        for &index in
            reflection.entry_points.get(dispatch.entry).map_or(&[][..], |entry| &entry.resources)
        {
            let resource = &reflection.resources[index];
            for (element, &memory) in
                dispatch.bindings.get(index).iter().flat_map(|bound| &bound.memories).enumerate()
            {
                let name = match resource.count {
                    Some(_) => format!("{}[{element}]", resource.name),
                    None => resource.name.clone(),
                };
                resources.push(Resource { name, memory, ty: memory_type(&job.memories[memory]) });
            }
        }
        Self {
            variables: kernel.symbols.variables.iter().map(|_| OnceCell::new()).collect(),
            resources,
        }
    }
}

fn memory_type(memory: &Memory) -> Option<Type> {
    let ty = match &memory.layout {
        Layout::Buffer { ty, .. } => ty.clone(),
        Layout::Texture(_) => return None,
        Layout::Tensor { element, shape } => {
            let element = Type::scalar("", *element);
            shape.iter().rev().fold(element, |inner, &length| {
                let stride = inner.size;
                Type { name: String::new(), ..Type::array(inner, Some(length), stride) }
            })
        }
    };
    Some(Type { name: memory.type_name.clone(), ..ty })
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub machine: &'a Machine,
    pub world: &'a World,
    pub catalog: &'a Catalog,
    /// The newest local.
    pub visible: Option<u32>,
    pub lane: usize,
}

/// One lane's copy of a variable.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    scope: Scope<'a>,
    symbol: &'a Symbol,
    leaves: &'a [Leaf],
}

impl Stored<'_> {
    /// The scalar at this position among the variable's, as its carrier.
    pub fn read(&self, position: usize) -> Option<Value> {
        let (Scope { machine, world, lane, .. }, leaf) = (self.scope, *self.leaves.get(position)?);
        let (registers, keep) = (&machine.registers, &machine.kernel.code[self.symbol.keep]);
        let raw = match self.symbol.home {
            Home::Value => {
                registers.get_wide(keep.high(2 * position), keep.high(2 * position + 1), lane)
            }
            Home::Registers => {
                let low = keep.args[0]
                    .plus((registers.get(keep.args[1], lane) + leaf.word) * registers.stride);
                let high = if leaf.scalar.width == 8 { low.plus(registers.stride) } else { low };
                registers.get_wide(low, high, lane)
            }
            Home::Memory { slot, offset } => {
                let access =
                    Access { slot, offset: offset + leaf.byte, bytes: leaf.scalar.width.into() };
                let place = machine.place(
                    access,
                    registers.get(keep.args[0], lane),
                    registers.get(keep.args[2], lane),
                );
                return Some(Value {
                    scalar: crate::describe::scalar(leaf.scalar),
                    bits: read_bytes(&world.memories, place),
                });
            }
        };
        Some(register_value(raw, leaf.scalar))
    }
}

impl<'a> Scope<'a> {
    /// From the newest back.
    fn chain(&self, newest: Option<u32>) -> impl Iterator<Item = (u32, &'a Symbol)> + use<'a> {
        let variables = &self.machine.kernel.symbols.variables;
        std::iter::successors(newest, |&index| variables[index as usize].previous)
            .map(|index| (index, &variables[index as usize]))
    }

    /// `None` when this lane has not declared the variable, or has left its scope.
    fn variable(&self, index: u32, symbol: &'a Symbol) -> Option<Item<'a>> {
        let machine = self.machine;
        let running = machine.position < machine.kernel.code.len() || !self.is_global(index);
        let waiting = machine.parked.iter().skip(symbol.depth as usize);
        let present = running
            && [&machine.active].into_iter().chain(waiting).any(|mask| mask.contains(self.lane));
        let outlives_lanes = is_shared(symbol) && self.is_global(index);
        if !present && !outlives_lanes {
            return None;
        }
        let Resolved { ty, leaves } =
            self.catalog.variables[index as usize].get_or_init(|| resolve(&machine.kernel, symbol));
        Some(Item::new(ty, Scalars::Variable(Stored { scope: *self, symbol, leaves })))
    }

    fn is_global(&self, index: u32) -> bool {
        self.machine.kernel.symbols.globals.is_some_and(|last| index <= last)
    }

    fn list(&self, symbols: impl Iterator<Item = (u32, &'a Symbol)>) -> Vec<Variable> {
        let mut variables: Vec<Variable> = Vec::new();
        for (index, symbol) in symbols {
            if !variables.iter().any(|newer| newer.name == symbol.name) {
                variables.extend(
                    self.variable(index, symbol)
                        .map(|item| item.describe(&symbol.name, &symbol.name)),
                );
            }
        }
        variables.reverse();
        variables
    }

    pub fn locals(&self) -> Vec<Variable> {
        self.list(self.chain(self.visible))
    }

    pub fn globals(&self, shared: bool) -> Vec<Variable> {
        self.list(
            self.chain(self.machine.kernel.symbols.globals)
                .filter(|(_, symbol)| is_shared(symbol) == shared),
        )
    }

    pub fn buffers(&self) -> Vec<Variable> {
        let describe = |resource: &'a Resource| {
            let (name, memory) = (&resource.name, &self.world.job.memories[resource.memory]);
            if let Some(item) = self.resource(resource) {
                return item.describe(name, name);
            }
            let text = match &memory.layout {
                Layout::Texture(layout) => {
                    format!("{} × {} {}", layout.width, layout.height, layout.format.name())
                }
                _ => String::new(),
            };
            Variable {
                name: name.clone(),
                type_name: memory.type_name.clone(),
                text,
                ..Variable::default()
            }
        };
        self.catalog.resources.iter().map(describe).collect()
    }

    fn resource(&self, resource: &'a Resource) -> Option<Item<'a>> {
        Some(Item::new(
            resource.ty.as_ref()?,
            Scalars::Bytes(&self.world.memories[resource.memory]),
        ))
    }

    pub fn find(&self, name: &str) -> Result<Item<'a>, String> {
        let mut symbols =
            self.chain(self.visible).chain(self.chain(self.machine.kernel.symbols.globals));
        if let Some((index, symbol)) = symbols.find(|(_, symbol)| symbol.name == name) {
            return self
                .variable(index, symbol)
                .ok_or_else(|| format!("`{name}` has no value in this invocation"));
        }
        let resources = &self.catalog.resources;
        // The members of a `cbuffer` or of a block with no name of its own are names too.
        let in_block = |resource: &'a Resource| match resource.ty.as_ref()?.shape {
            Shape::Struct(_) => self.resource(resource)?.member(name),
            _ => None,
        };
        (resources
            .iter()
            .find(|resource| resource.name == name)
            .and_then(|resource| self.resource(resource)))
        .or_else(|| resources.iter().find_map(in_block))
        .ok_or_else(|| format!("there is no `{name}` here"))
    }

    /// A scalar constant or override of the module.
    pub fn constant(&self, name: &str) -> Option<Value> {
        [&*self.machine.kernel.module, &self.world.job.lowered.module].into_iter().find_map(
            |module| {
                let (_, constant) = module
                    .constants
                    .iter()
                    .find(|(_, constant)| constant.name.as_deref() == Some(name))?;
                let Expression::Literal(literal) = module.global_expressions[constant.init] else {
                    return None;
                };
                let scalar = crate::describe::scalar(literal.scalar());
                Some(match literal {
                    Literal::F64(number) | Literal::AbstractFloat(number) => {
                        Value::from_f64(scalar, number)
                    }
                    Literal::F32(number) => Value::from_f64(scalar, number.into()),
                    Literal::F16(number) => Value::from_f64(scalar, number.into()),
                    Literal::U16(number) => Value::from_integer(scalar, number.into()),
                    Literal::I16(number) => Value::from_integer(scalar, number.into()),
                    Literal::U32(number) => Value::from_integer(scalar, number.into()),
                    Literal::I32(number) => Value::from_integer(scalar, number.into()),
                    Literal::U64(number) => Value::from_integer(scalar, number.into()),
                    Literal::I64(number) | Literal::AbstractInt(number) => {
                        Value::from_integer(scalar, number.into())
                    }
                    Literal::Bool(truth) => Value::from_integer(scalar, truth.into()),
                })
            },
        )
    }
}

fn is_shared(symbol: &Symbol) -> bool {
    matches!(symbol.home, Home::Memory { .. })
}

fn resolve(kernel: &Kernel, symbol: &Symbol) -> Resolved {
    let mut next_word = 0;
    let leaf = |(byte, scalar)| {
        next_word += words_of(scalar);
        Leaf { byte, word: next_word - words_of(scalar), scalar }
    };
    let leaves: Vec<Leaf> =
        Layouts::new(&kernel.module).leaves(&symbol.ty).into_iter().map(leaf).collect();
    // A variable that was lowered to something else is shown as what it became.
    let source_type =
        symbol.source_type.as_deref().filter(|ty| ty.scalar_count() == leaves.len() as u64);
    Resolved {
        ty: source_type.cloned().unwrap_or_else(|| module_type(&kernel.module, &symbol.ty, None)),
        leaves,
    }
}
