//! Address spaces.

use naga::{AddressSpace, StorageAccess};
use shaderlens_model::reflection::Access;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Function,
    Private,
    Workgroup,
    Uniform,
    Storage,
    Immediate,
    Handle,
}

impl Space {
    pub const NAMED: [(&'static str, Self); 6] = [
        ("function", Self::Function),
        ("private", Self::Private),
        ("workgroup", Self::Workgroup),
        ("uniform", Self::Uniform),
        ("storage", Self::Storage),
        ("immediate", Self::Immediate),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, space)| *space == self).map_or("handle", |&(name, _)| name)
    }

    pub fn in_tree(self, access: Access) -> AddressSpace {
        match self {
            Self::Function => AddressSpace::Function,
            Self::Private => AddressSpace::Private,
            Self::Workgroup => AddressSpace::WorkGroup,
            Self::Uniform => AddressSpace::Uniform,
            Self::Storage if access == Access::Read => {
                AddressSpace::Storage { access: StorageAccess::LOAD }
            }
            Self::Storage => {
                AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE }
            }
            Self::Immediate => AddressSpace::Immediate,
            Self::Handle => AddressSpace::Handle,
        }
    }

    pub fn default_access(self) -> Access {
        match self {
            Self::Function | Self::Private | Self::Workgroup => Access::ReadWrite,
            _ => Access::Read,
        }
    }
}
