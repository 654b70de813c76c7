//! The ways in which control can leave a statement.

use std::ops::BitOr;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Behaviour(u8);

impl Behaviour {
    pub const NEXT: Self = Self(1);
    pub const BREAK: Self = Self(2);
    pub const CONTINUE: Self = Self(4);
    pub const RETURN: Self = Self(8);

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Of one statement and then another.
    pub fn then(self, next: Self) -> Self {
        if self.has(Self::NEXT) { self.without(Self::NEXT) | next } else { self }
    }

    /// Of a `switch`, from all its clauses'.
    pub fn after_switch(self) -> Self {
        if self.has(Self::BREAK) { self.without(Self::BREAK) | Self::NEXT } else { self }
    }

    /// Whether a loop with this body reaches its `continuing`.
    pub fn iterates(self) -> bool {
        self.has(Self::NEXT | Self::CONTINUE)
    }

    /// Of a loop with this body. It is the default for one that never ends.
    pub fn after_loop(self, continuing: Self) -> Self {
        let whole = if self.iterates() { self | continuing } else { self };
        whole.without(Self::NEXT | Self::CONTINUE).after_switch()
    }
}

impl BitOr for Behaviour {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
