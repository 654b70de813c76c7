//! Answers about a place in a module that has been checked.

use super::built_ins;
use crate::check::names::Declared;
use crate::check::{Checker, Facts, Operand, Phase, aliasing, functions};
use crate::order::Order;
use crate::report::Report;
use crate::syntax::ast::{Declaration, Keyword, Name};
use crate::types::{Kind as TypeKind, Ty, Types};
use shaderlens_model::Span;
use shaderlens_model::symbols::{Checked, Kind, Members, Symbol};
use shaderlens_tree::Program;
use std::mem::{replace, swap};

/// A declaration, and the text in which its name can be used.
pub struct Named {
    name: String,
    span: Span,
    declared: Declared,
    reach: Span,
}

/// The parts of a checker that do not borrow the source.
pub struct Session {
    /// In source order.
    names: Vec<Named>,
    types: Types,
    signatures: Vec<functions::Signature>,
    functions: Vec<Facts>,
    uses: aliasing::Uses,
    members: Vec<(Ty, String, u32)>,
}

impl Named {
    pub(in crate::check) fn new(name: Name, declared: Declared, reach: Span) -> Self {
        Self { name: name.text.into(), span: name.span, declared, reach }
    }
}

impl Session {
    pub(in crate::check) fn new(checker: Checker, names: Vec<Named>) -> Self {
        let Checker { types, signatures, functions, uses, member_indices, .. } = checker;
        let members = member_indices.into_iter().map(|((ty, name), at)| (ty, name.into(), at));
        Self { names, types, signatures, functions, uses, members: members.collect() }
    }

    pub fn declarations(&self) -> Vec<Symbol> {
        let members =
            self.members.iter().filter_map(|&(ty, _, index)| self.member(ty, index as usize));
        self.names.iter().map(|named| self.symbol(named)).chain(members).collect()
    }

    /// Nearest first.
    fn in_scope(&self, offset: u32) -> impl Iterator<Item = &Named> {
        let all =
            self.names.iter().filter(move |it| (it.reach.start..it.reach.end).contains(&offset));
        all.clone()
            .rev()
            .filter(|it| it.reach.start > 0)
            .chain(all.filter(|it| it.reach.start == 0))
    }

    fn symbol(&self, named: &Named) -> Symbol {
        let (kind, ty) = match &named.declared {
            Declared::Error => (Kind::Variable, Ty::ERROR),
            Declared::Value(it, Some(Keyword::Const | Keyword::Override)) => {
                (Kind::Constant, it.ty)
            }
            Declared::Value(it, _) => (Kind::Variable, it.ty),
            Declared::Type(_) => (Kind::Type, Ty::ERROR),
            Declared::Function(_) => (Kind::Function, Ty::ERROR),
        };
        Symbol {
            declared: Some(named.span),
            ty: self.type_name(ty),
            ..Symbol::new(&named.name, kind)
        }
    }

    fn member(&self, ty: Ty, index: usize) -> Option<Symbol> {
        let member = self.types.program.types.members(self.types[ty].tree).get(index)?;
        let is_declared = matches!(self.types[ty].kind, TypeKind::Struct(_));
        Some(Symbol {
            declared: is_declared.then_some(member.span),
            ty: self.types[ty]
                .members
                .get(index)
                .map(|it| self.type_name(it.ty))
                .unwrap_or_default(),
            ..Symbol::new(&member.name, Kind::Property)
        })
    }

    /// With the short names of vectors and matrices. Empty for a type that cannot be written.
    fn type_name(&self, ty: Ty) -> String {
        match self.types[ty].kind {
            _ if ty == Ty::ERROR || self.types[ty].is_abstract() => String::new(),
            TypeKind::Result(..) => self.types.name(ty),
            _ => built_ins::shortened(&self.types.name(ty)),
        }
    }

    /// Has a new checker work out the type of an expression, among the names in scope at `offset`.
    fn type_of(&mut self, offset: u32, expression: &str) -> Option<Ty> {
        let (text, mut report) = (format!("const_assert {expression};"), Report::default());
        let module = crate::syntax::parse(&text, &mut report);
        let [Declaration::Assert(expression)] = &module.declarations[..] else { return None };
        let words = text.split(|it: char| !unicode_ident::is_xid_continue(it));
        let find =
            |word| Some((word, self.in_scope(offset).find(|it| it.name == word)?.declared.clone()));
        let names: Vec<_> = words.filter(|word| !word.is_empty()).filter_map(find).collect();

        let order = Order::new(&module.declarations, &mut report);
        let mut checker = Checker::new(&text, &module, &order, &mut report);
        checker.types = replace(&mut self.types, Types::new(Program::default()));
        swap(&mut checker.signatures, &mut self.signatures);
        swap(&mut checker.functions, &mut self.functions);
        swap(&mut checker.uses, &mut self.uses);
        checker.member_indices =
            self.members.iter().map(|(ty, name, at)| ((*ty, &**name), *at)).collect();
        checker.body.is_open = true;
        for (text, mut declared) in names {
            if let Declared::Value(operand, _) = &mut declared {
                // The table of named constants is gone, and an override's value does not matter.
                let phase =
                    if operand.phase == Phase::Const { Phase::Const } else { Phase::Runtime };
                let value = operand.value.take().filter(|_| phase == Phase::Const);
                *operand = Operand { name: None, phase, value, ..operand.clone() };
            }
            checker.declare(Name { text, span: Span::default() }, declared);
        }
        let ty = checker.expression(expression).ty;
        let Checker { types, signatures, functions, uses, .. } = checker;
        (self.types, self.signatures, self.functions, self.uses) =
            (types, signatures, functions, uses);
        Some(ty)
    }
}

impl Checked for Session {
    fn visible(&mut self, offset: u32, name: Option<&str>) -> Vec<Symbol> {
        let named = self.in_scope(offset).filter(|it| name.is_none_or(|name| it.name == name));
        named.map(|named| self.symbol(named)).collect()
    }

    fn members(&mut self, offset: u32, _: &str, expression: &str) -> Members {
        let named = self.in_scope(offset).find(|it| it.name == expression);
        let ty = match named {
            Some(&Named { declared: Declared::Type(ty), .. }) => ty,
            _ => self.type_of(offset, expression).unwrap_or(Ty::ERROR),
        };
        let ty = if let TypeKind::Pointer(_, store, _) = self.types[ty].kind { store } else { ty };
        let symbols = (0..).map_while(|index| self.member(ty, index)).collect();
        let mut members = Members { owner: self.type_name(ty), symbols, ..Members::default() };
        if let TypeKind::Vector(element, length) = self.types[ty].kind {
            members.letters = ["xyzw", "rgba"].map(|set| &set[..length.into()]).into();
            for count in 1..=4 {
                let ty = self.types.flat(element, count);
                members.swizzles.push(self.type_name(ty));
            }
        }
        members
    }

    fn built_in_names(&mut self) -> Vec<String> {
        built_ins::names()
    }

    fn built_in(&mut self, name: &str) -> Option<Symbol> {
        built_ins::named(name)
    }
}
