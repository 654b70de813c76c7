//! Reading and writing memory, however it is stored.

use crate::place::{Place, Root, Step};
use crate::stored::{Field, Form, Stored, atomic_scalar};
use crate::words::{Address, Words};
use crate::{Lowerer, Value};
use naga::{Expression, GlobalVariable, Handle};
use shaderlens_interface::Laid;
use shaderlens_interface::held::HeldId;
use shaderlens_model::Scalar;
use shaderlens_tree::{GlobalId, Layout, Major, TypeId};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MemoryKey {
    Resource(usize),
    Global(GlobalId),
}

/// A buffer, or a private or workgroup variable.
#[derive(Clone)]
pub(crate) struct Memory {
    pub key: MemoryKey,
    pub body: Body,
    pub ty: TypeId,
    pub held: HeldId,
    /// Of matrices read from a byte-address buffer.
    pub major: Major,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// It holds resources or nothing.
    Empty,
    Typed(Handle<GlobalVariable>, Rc<Stored>),
    Words(Handle<GlobalVariable>, Words, Rc<Laid>),
}

/// Where the steps of a place have led.
#[derive(Clone)]
pub(crate) struct Site {
    pub ty: TypeId,
    pub kind: SiteKind,
}

#[derive(Clone)]
pub(crate) enum SiteKind {
    Empty,
    Plain(Handle<Expression>),
    /// Never with `Form::Plain` or `Form::Wrapped`.
    Typed(Handle<Expression>, Rc<Stored>),
    /// An `m[i]` of a matrix that is stored transposed at that site.
    Across(Box<Site>, Step),
    /// A vector in members of this struct, from this one on.
    Split(Handle<Expression>, u32),
    Words(Address, Rc<Laid>),
    /// Read already, since no pointer could reach it.
    Value(Value),
}

impl Lowerer<'_> {
    fn typed_site(&mut self, pointer: Handle<Expression>, stored: &Rc<Stored>, ty: TypeId) -> Site {
        let kind = match &stored.form {
            Form::Plain => SiteKind::Plain(pointer),
            Form::Wrapped(inner) => {
                let pointer = self.access(pointer, Step::Fixed(0));
                return self.typed_site(pointer, inner, ty);
            }
            _ => SiteKind::Typed(pointer, stored.clone()),
        };
        Site { ty, kind }
    }

    /// A pointer to a global, or to one of its array of resources.
    pub(crate) fn global_pointer(
        &mut self,
        global: Handle<GlobalVariable>,
        index: Option<Value>,
    ) -> Handle<Expression> {
        let pointer = self.append(Expression::GlobalVariable(global));
        let Some(index) = index else { return pointer };
        let count = match self.module.types[self.module.global_variables[global].ty].inner {
            naga::TypeInner::BindingArray { size: naga::ArraySize::Constant(count), .. } => {
                count.get()
            }
            _ => u32::MAX,
        };
        let step = match self.known_integer(index) {
            Some(index) if index < count.into() => Step::Fixed(index as u32),
            _ => Step::Dynamic(self.opaque(index)),
        };
        self.access(pointer, step)
    }

    /// Follows the steps, but not the picks, of a place in a variable or in memory.
    pub(crate) fn site(&mut self, place: &Place) -> Site {
        let ty = place.root_type;
        let root = match place.root {
            Root::Variable { pointer, .. } => Site { ty, kind: SiteKind::Plain(pointer) },
            Root::Memory { memory, index, offset } => match self.memories[memory].body.clone() {
                Body::Empty => Site { ty, kind: SiteKind::Empty },
                Body::Typed(global, stored) => {
                    let pointer = self.global_pointer(global, index);
                    self.typed_site(pointer, &stored, ty)
                }
                Body::Words(global, words, mut laid) => {
                    let Memory { key, major, .. } = self.memories[memory];
                    let mut address = Address::new(key, global, words, index);
                    if let Some(offset) = offset {
                        laid = self.lay_out(ty, Layout::Scalar, major);
                        address = self.advance_bytes(address, offset, laid.align);
                    }
                    Site { ty, kind: SiteKind::Words(address, laid) }
                }
            },
            Root::View { memory, offset, .. } => self.view_site(memory, offset, ty),
            _ => Site { ty, kind: SiteKind::Empty },
        };
        place.steps.iter().fold(root, |site, &step| self.descend(&site, step))
    }

    pub(crate) fn descend_all(&mut self, site: &Site, steps: &[u8]) -> Site {
        steps.iter().fold(site.clone(), |site, &step| self.descend(&site, Step::Fixed(step.into())))
    }

    pub(crate) fn descend(&mut self, site: &Site, step: Step) -> Site {
        let ty = self.part_type(site.ty, step);
        let kind = match (&site.kind, step) {
            (SiteKind::Across(matrix, row), _) => {
                let column = self.descend(matrix, step);
                return self.descend(&column, *row);
            }
            (SiteKind::Words(address, laid), _) => {
                let (address, laid) = self.advance(*address, laid, step);
                SiteKind::Words(address, laid)
            }
            (SiteKind::Value(value), _) => SiteKind::Value(self.select_part(*value, step)),
            (SiteKind::Empty, _) => SiteKind::Empty,
            (kind, _) if self.is_single(site.ty) => kind.clone(),
            (SiteKind::Plain(pointer), _) => SiteKind::Plain(self.access(*pointer, step)),
            (SiteKind::Split(pointer, first), Step::Fixed(index)) => {
                SiteKind::Plain(self.access(*pointer, Step::Fixed(first + index)))
            }
            (SiteKind::Split(..), Step::Dynamic(_)) => {
                let vector = self.read(site);
                SiteKind::Value(self.select_part(vector, step))
            }
            (SiteKind::Typed(pointer, stored), _) => match (&stored.form, step) {
                (Form::Elements(element), _) => {
                    let pointer = self.access(*pointer, step);
                    return self.typed_site(pointer, element, ty);
                }
                (Form::Transposed(inner), _) => {
                    let transposed = self.transposed_type(site.ty);
                    SiteKind::Across(self.typed_site(*pointer, inner, transposed).into(), step)
                }
                (Form::Members(fields), Step::Fixed(index)) => match fields.get(index as usize) {
                    Some(Field::At(position, member)) => {
                        let pointer = self.access(*pointer, Step::Fixed(*position));
                        return self.typed_site(pointer, member, ty);
                    }
                    Some(Field::Split(first)) => SiteKind::Split(*pointer, *first),
                    _ => SiteKind::Empty,
                },
                _ => SiteKind::Typed(self.access(*pointer, step), stored.clone()),
            },
        };
        Site { ty, kind }
    }

    /// Whether to read a whole vector for some of its components. In shared memory, other
    /// invocations may be writing the rest, but that cannot change what is used.
    pub(crate) fn is_cheap(&self, site: &Site) -> bool {
        matches!(site.kind, SiteKind::Plain(_) | SiteKind::Value(_))
    }

    pub(crate) fn read(&mut self, site: &Site) -> Value {
        let ty = site.ty;
        match &site.kind {
            SiteKind::Empty => return self.bound_indices(ty, None),
            SiteKind::Value(value) => return *value,
            SiteKind::Plain(pointer) => return self.load_pointer(*pointer, ty),
            SiteKind::Words(_, laid) if laid.is_empty() => return self.bound_indices(ty, None),
            SiteKind::Words(address, laid) => {
                if let Some(value) = self.read_words(*address, laid) {
                    return value;
                }
            }
            SiteKind::Typed(pointer, stored) => match &stored.form {
                Form::Boolean => {
                    let words = self.types.with_scalar(ty, Scalar::U32);
                    let words = self.load_pointer(*pointer, words);
                    return self.cast(words, Scalar::Bool);
                }
                Form::Atomic => {
                    let cell = self.types.scalar(atomic_scalar(self.scalar(ty)));
                    let bits = self.load_pointer(*pointer, cell);
                    return self.bitcast(bits, ty);
                }
                Form::Transposed(inner) => {
                    let transposed = self.transposed_type(ty);
                    let site = self.typed_site(*pointer, inner, transposed);
                    let matrix = self.read(&site);
                    return self.transpose(matrix);
                }
                _ => {}
            },
            SiteKind::Across(..) | SiteKind::Split(..) => {}
        }
        self.build(ty, &mut |this, step| {
            let part = this.descend(site, step);
            this.read(&part)
        })
    }

    pub(crate) fn write(&mut self, site: &Site, value: Value) {
        match &site.kind {
            SiteKind::Empty | SiteKind::Value(_) => return,
            SiteKind::Plain(pointer) => return self.store_pointer(*pointer, value),
            SiteKind::Words(address, laid) => {
                if laid.is_empty() || self.write_words(*address, laid, value) {
                    return;
                }
            }
            SiteKind::Typed(pointer, stored) => match &stored.form {
                Form::Boolean => {
                    let words = self.cast(value, Scalar::U32);
                    return self.store_pointer(*pointer, words);
                }
                Form::Atomic => {
                    let cell = self.types.scalar(atomic_scalar(self.scalar(value.ty)));
                    let bits = self.bitcast(value, cell);
                    return self.store_pointer(*pointer, bits);
                }
                Form::Transposed(inner) => {
                    let matrix = self.transpose(value);
                    let site = self.typed_site(*pointer, inner, matrix.ty);
                    return self.write(&site, matrix);
                }
                _ => {}
            },
            SiteKind::Across(..) | SiteKind::Split(..) => {}
        }
        self.for_each_part(site.ty, &mut |this, step| {
            let (part, value) = (this.descend(site, step), this.select_part(value, step));
            this.write(&part, value);
        });
    }

    /// The length of an array that is sized at run time or by an override.
    pub(crate) fn array_length(&mut self, place: &Place) -> Value {
        match self.types[place.ty] {
            shaderlens_tree::Type::Array(_, shaderlens_tree::Length::Runtime) => {}
            shaderlens_tree::Type::Array(_, shaderlens_tree::Length::Override(global)) => {
                let length = self.global(global);
                return self.load(&length);
            }
            _ => {
                let count = self.part_count(place.ty);
                return self.uint(count);
            }
        }
        match self.site(place).kind {
            SiteKind::Plain(pointer) | SiteKind::Typed(pointer, _) => {
                self.emit(Expression::ArrayLength(pointer), TypeId::U32)
            }
            SiteKind::Words(address, laid) => match place.root {
                Root::View { end: Some(end), .. } => {
                    self.elements_before(end, address, laid.stride())
                }
                _ => self.elements_after(address, laid.stride()),
            },
            _ => self.fail("the length of this array is not known", TypeId::U32),
        }
    }
}
