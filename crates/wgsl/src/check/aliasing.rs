//! A function must not reach one variable in two ways if it writes through either.

use super::{Checker, Operand, Root};
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlens_model::{Diagnostic, Span};
use shaderlens_tree::{FunctionId, GlobalId};

/// A place where a variable is read, and one where it is written.
#[derive(Clone, Copy, Default)]
struct Use {
    read: Option<Span>,
    write: Option<Span>,
}

impl Use {
    fn with(self, other: Self) -> Self {
        Self { read: self.read.or(other.read), write: self.write.or(other.write) }
    }

    fn any(self) -> Option<Span> {
        self.write.or(self.read)
    }

    fn conflicts(self, other: Self) -> bool {
        self.any().and(other.any()).and(self.write.or(other.write)).is_some()
    }
}

#[derive(Default)]
struct FunctionUses {
    /// In its own body, or through a pointer that it passes on.
    roots: FxHashMap<Root, Use>,
    callees: FxHashSet<FunctionId>,
}

#[derive(Default)]
pub(super) struct Uses {
    current: FunctionUses,
    finished: Vec<FunctionUses>,
    /// Through everything that a function calls, for the globals that were asked about.
    reached: FxHashMap<(FunctionId, GlobalId), Use>,
}

impl Uses {
    pub fn read(&mut self, root: Root, span: Span) {
        self.add(root, Use { read: Some(span), write: None });
    }

    pub fn write(&mut self, root: Root, span: Span) {
        self.add(root, Use { read: None, write: Some(span) });
    }

    fn add(&mut self, root: Root, new: Use) {
        let known = self.current.roots.entry(root).or_default();
        *known = known.with(new);
    }

    pub fn finish_function(&mut self) {
        self.finished.push(std::mem::take(&mut self.current));
    }

    fn own(&self, function: FunctionId, root: Root) -> Use {
        self.finished[function.index()].roots.get(&root).copied().unwrap_or_default()
    }

    /// Also gives how many calls it followed.
    fn of_global(&mut self, function: FunctionId, global: GlobalId) -> (Use, u64) {
        let (mut pending, mut steps) = (vec![(function, false)], 0);
        while let Some((next, has_callees)) = pending.pop() {
            let callees = self.finished[next.index()].callees.iter();
            if has_callees {
                let inner = callees.map(|&callee| self.reached[&(callee, global)]);
                let all = inner.fold(self.own(next, Root::Global(global)), Use::with);
                self.reached.insert((next, global), all);
            } else if !self.reached.contains_key(&(next, global)) {
                steps += 8 + callees.len() as u64;
                pending.push((next, true));
                pending.extend(callees.map(|&callee| (callee, false)));
            }
        }
        (self.reached[&(function, global)], steps)
    }
}

impl Checker<'_, '_> {
    pub(super) fn check_aliases(&mut self, callee: FunctionId, arguments: &[Operand], span: Span) {
        self.uses.current.callees.insert(callee);
        let mut earlier: Vec<(Root, Use, Span)> = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let Some(root) = argument.memory.map(|memory| memory.root) else { continue };
            let function = &self.types.program[callee];
            let through = self.uses.own(callee, Root::Local(function.parameters[index].local));
            let same =
                earlier.iter().find(|(other, it, _)| *other == root && it.conflicts(through));
            let mut other = same.map(|&(.., place)| ("the other argument is here", place));
            if let Root::Global(global) = root {
                let (direct, steps) = self.uses.of_global(callee, global);
                if !self.report.spend(steps, span) {
                    return;
                }
                let place = direct.any().filter(|_| direct.conflicts(through));
                other = other.or(place.map(|place| ("the variable is used here", place)));
            }
            if let Some((note, place)) = other {
                let message = format!(
                    "`{}` reaches this variable in two ways and writes through one, which WGSL forbids",
                    function.name
                );
                self.report.add(Diagnostic::error(message, argument.span()).with_note(note, place));
            }
            earlier.push((root, through, argument.span()));
            let here = |place: Option<Span>| place.map(|_| argument.span());
            self.uses.add(root, Use { read: here(through.read), write: here(through.write) });
        }
    }
}
