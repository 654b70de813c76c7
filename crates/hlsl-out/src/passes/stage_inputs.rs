//! Gives each entry point's parameters their semantics, in the order in which the stage before
//! gives them, and computes the built-in values that Direct3D lacks or defines otherwise.

use super::Remarks;
use super::intrinsics::{NOWHERE, construct, intrinsic};
use super::semantics::{gaps, is_position, rank, semantic};
use super::stage_outputs::{Offered, check_type, filler, position};
use super::system_values;
use crate::model::Asked;
use naga::{BuiltIn, Interpolation, Sampling};
use shaderlens_model::{Diagnostic, Language, Stage};
use shaderlens_raise::Builder;
use shaderlens_tree::{
    BinaryOp, Block, EntryPoint, Expr, ExprKind, Io, Literal, Local, LocalId, Member, Mode, Op,
    Parameter, Program, Stmt, StmtKind, Type, TypeId,
};

/// `reads_w` says whether any fragment shader reads the last component of its position.
pub fn arrange(
    program: &mut Program,
    offered: &Offered,
    reads_w: bool,
    asked: Asked,
    remarks: &mut Remarks,
) -> Result<(), Diagnostic> {
    for entry in program.entry_points.clone() {
        let builder = Builder { program, function: entry.function };
        let mut inputs = Inputs {
            builder,
            entry: &entry,
            leaves: Vec::new(),
            first: Vec::new(),
            then: Vec::new(),
        };
        inputs.name_semantics()?;
        inputs.compute(remarks);
        if inputs.builder.program.language != Language::Slang {
            inputs.add_first_vertex_and_instance(asked, remarks);
        }
        if inputs.is_ordered() {
            inputs.fill_gaps(offered, remarks);
            inputs.invert_w(reads_w);
        }
        let Inputs { first, then, .. } = inputs;
        program[entry.function]
            .body
            .get_or_insert_default()
            .splice(0..0, first.into_iter().chain(then));
    }
    Ok(())
}

struct Inputs<'a> {
    builder: Builder<'a>,
    entry: &'a EntryPoint,
    /// Each scalar or vector that comes in.
    leaves: Vec<(Io, Expr)>,
    /// The statements that give the leaves their values, and those that gather them into structs.
    first: Block,
    then: Block,
}

impl Inputs<'_> {
    fn is_ordered(&self) -> bool {
        self.entry.stage == Stage::Fragment && self.builder.program.language != Language::Slang
    }

    fn function(&mut self) -> &mut shaderlens_tree::Function {
        &mut self.builder.program[self.entry.function]
    }

    fn place(&mut self, id: LocalId) -> Expr {
        Expr::new(ExprKind::Local(id), self.function()[id].ty, NOWHERE)
    }

    fn add(&mut self, member: Member) -> Expr {
        let local = Local::new(member.name, member.ty, NOWHERE);
        let function = self.function();
        let local = function.add_local(local);
        let parameter =
            Parameter { local, mode: Mode::In, space: None, io: member.io.clone(), uniform: None };
        function.parameters.push(parameter);
        let place = self.place(local);
        self.leaves.push((member.io, place.clone()));
        place
    }

    /// Whether it cannot be a parameter as it stands.
    fn is_computed(&self, io: &Io, ty: TypeId) -> bool {
        io.builtin.is_some_and(system_values::is_computed)
            || matches!(self.builder.program.types[ty], Type::Array(..))
    }

    fn named(&self, io: &Io, ty: TypeId, span: shaderlens_model::Span) -> Result<Io, Diagnostic> {
        check_type(self.builder.program, ty, span)?;
        let mut io = io.clone();
        if !io.builtin.is_some_and(system_values::is_computed) {
            io.semantic = Some(semantic(&io, self.entry.stage, false, None, span)?);
        }
        if io.builtin == Some(BuiltIn::Barycentric { perspective: false }) {
            io.interpolation = Some(Interpolation::Linear);
        }
        Ok(io)
    }

    /// A struct stays one if its members can be a run of the signature, and is taken apart if not.
    fn name_semantics(&mut self) -> Result<(), Diagnostic> {
        let parameters = std::mem::take(&mut self.function().parameters);
        let mut ranks = Vec::new();
        for parameter in &parameters {
            let ty = self.function()[parameter.local].ty;
            let members = self.builder.program.types.members(ty);
            ranks.extend(members.iter().map(|it| rank(&it.io)));
            ranks.extend(members.is_empty().then(|| rank(&parameter.io)));
        }
        for mut parameter in parameters {
            let (place, span) =
                (self.place(parameter.local), self.function()[parameter.local].span);
            let Type::Struct(id) = self.builder.program.types[place.ty] else {
                parameter.io = self.named(&parameter.io, place.ty, span)?;
                self.leaves.push((parameter.io.clone(), place));
                self.function().parameters.push(parameter);
                continue;
            };
            let (mut members, mut stays) = (self.builder.program.types[id].members.clone(), true);
            for member in &mut members {
                // A struct that is also a result has its semantics already.
                let io = self.named(
                    &Io {
                        semantic: member
                            .io
                            .semantic
                            .clone()
                            .filter(|it| !it.starts_with("SV_Target")),
                        ..member.io.clone()
                    },
                    member.ty,
                    member.span,
                )?;
                stays &= !self.is_computed(&io, member.ty)
                    && (member.io.semantic.is_none() || member.io.semantic == io.semantic);
                member.io = io;
            }
            let own: Vec<_> = members.iter().map(|it| rank(&it.io)).collect();
            let follows = |pair: &[u64]| match pair[1] {
                u64::MAX => ranks.iter().all(|&it| it <= pair[0] || it == u64::MAX),
                next => pair[0].checked_add(1) == Some(next),
            };
            if stays && (!self.is_ordered() || own.windows(2).all(follows)) {
                for (index, member) in (0..).zip(&members) {
                    self.leaves.push((member.io.clone(), place.clone().member(index, member.ty)));
                }
                self.builder.program.types[id].members = members;
                self.function().parameters.push(parameter);
            } else {
                let parts = members.into_iter().map(|member| self.add(member)).collect();
                let whole = construct(parts, place.ty, NOWHERE);
                self.then.push(Stmt::new(StmtKind::Declare(parameter.local, Some(whole)), NOWHERE));
            }
        }
        Ok(())
    }

    fn find(&self, test: &dyn Fn(&Io) -> bool) -> Option<Expr> {
        self.leaves.iter().find(|it| test(&it.0)).map(|it| it.1.clone())
    }

    /// The leaf of a system value, which is added if the entry point does not take it.
    fn system_value(&mut self, builtin: BuiltIn, name: &str) -> Expr {
        self.find(&|io| io.builtin == Some(builtin)).unwrap_or_else(|| {
            let mut io = Io { builtin: Some(builtin), ..Io::default() };
            io.semantic = semantic(&io, self.entry.stage, false, None, NOWHERE).ok();
            self.add(Member { io, ..Member::new(name, TypeId::U32, NOWHERE) })
        })
    }

    fn compute(&mut self, remarks: &mut Remarks) {
        for Parameter { local, io, .. } in self.function().parameters.clone() {
            let ty = self.function()[local].ty;
            if !self.is_computed(&io, ty) {
                continue;
            }
            self.function().parameters.retain(|it| it.local != local);
            let value = match io.builtin.filter(|it| system_values::is_computed(*it)) {
                Some(builtin) => self.built_in(builtin, remarks).convert(ty),
                None => self.array(local, io),
            };
            let span = self.function()[local].span;
            self.first.push(Stmt::new(StmtKind::Declare(local, Some(value)), span));
        }
    }

    fn built_in(&mut self, builtin: BuiltIn, remarks: &mut Remarks) -> Expr {
        let lanes = Expr::op(Op::Input(BuiltIn::SubgroupSize), Vec::new(), TypeId::U32, NOWHERE);
        let threads =
            self.entry.workgroup_size.iter().fold(1, |all: u32, it| all.saturating_mul(*it));
        match builtin {
            BuiltIn::SubgroupId => {
                let index = self.system_value(BuiltIn::LocalInvocationIndex, "local_index");
                self.builder.binary(BinaryOp::Divide, index.convert(TypeId::U32), lanes)
            }
            BuiltIn::NumSubgroups => {
                let last = Expr::uint(threads.saturating_sub(1), NOWHERE);
                let rounded = self.builder.binary(BinaryOp::Add, last, lanes.clone());
                self.builder.binary(BinaryOp::Divide, rounded, lanes)
            }

            BuiltIn::PointCoord => {
                remarks.change("Direct3D draws points one pixel wide, so the point coordinate is always its centre");
                Expr::literal(Literal::Float(0.5), TypeId::F32, NOWHERE)
            }
            _ => {
                let ty = system_values::type_of(self.builder.program, builtin);
                Expr::op(Op::Input(builtin), Vec::new(), ty, NOWHERE)
            }
        }
    }

    /// An input for each vertex is an array of three.
    fn array(&mut self, local: LocalId, mut io: Io) -> Expr {
        let Local { name, ty, .. } = self.function()[local].clone();
        let element = self.builder.program.types.element(ty).unwrap_or(ty);
        io.interpolation = Some(Interpolation::Flat);
        let flat = self.add(Member { io, ..Member::new(format!("{name}_flat"), element, NOWHERE) });
        let at = |vertex| {
            let arguments = vec![flat.clone(), Expr::uint(vertex, NOWHERE)];
            intrinsic("GetAttributeAtVertex", arguments, element, NOWHERE)
        };
        construct((0..3).map(at).collect(), ty, NOWHERE)
    }

    fn assign(&mut self, place: Expr, value: Expr) {
        if let ExprKind::Local(id) = place.root().kind {
            self.function()[id].qualifiers.constant = false;
        }
        self.first.push(Stmt::expr(Expr::assign(place, value, NOWHERE)));
    }

    /// Direct3D counts both from zero in each draw, and gives their starts only from model 6.8.
    fn add_first_vertex_and_instance(&mut self, asked: Asked, remarks: &mut Remarks) {
        let is_start =
            |io: &Io| matches!(io.builtin, Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance));
        let has_starts = asked.promises(8) || self.find(&is_start).is_some();
        for (index, start, what) in [
            (BuiltIn::VertexIndex, BuiltIn::BaseVertex, "vertex"),
            (BuiltIn::InstanceIndex, BuiltIn::BaseInstance, "instance"),
        ] {
            let Some(place) = self.find(&|io| io.builtin == Some(index)) else { continue };
            if !has_starts {
                remarks.change(format!(
                    "the {what} index leaves out the draw's first {what}: start draws at 0, or pick shader model 6.8"
                ));
                continue;
            }
            let start = self.system_value(start, &format!("first_{what}")).convert(place.ty);
            let current = Expr::new(ExprKind::Current, place.ty, NOWHERE);
            let sum = self.builder.binary(BinaryOp::Add, current, start);
            self.assign(place, sum);
        }
    }

    /// Declares what the vertex shader gives before the inputs that are read, so that those have its
    /// registers.
    fn fill_gaps(&mut self, offered: &Offered, remarks: &mut Remarks) {
        let located: Vec<_> =
            self.leaves.iter().filter(|it| it.0.builtin.is_none()).cloned().collect();
        let gives = |members: &[Member], location| {
            members.iter().find(|it| it.io.builtin.is_none() && it.io.location == location).cloned()
        };
        let partner = offered.iter().find(|members| {
            located
                .iter()
                .all(|(io, own)| gives(members, io.location).is_some_and(|it| it.ty == own.ty))
        });
        let partner = partner.map_or(&[][..], Vec::as_slice);
        if !located.is_empty() && self.find(&is_position).is_none() {
            let name =
                partner.iter().find(|it| is_position(&it.io)).map_or("position", |it| &it.name);
            let mut member = position(self.builder.program, name);
            let function = &self.builder.program[self.entry.function];
            let promises = |io: &Io| io.semantic.as_ref().is_some_and(|it| it.ends_with("Equal"));
            let results = self.builder.program.types.members(function.result);
            if promises(&function.result_io) || results.iter().any(|it| promises(&it.io)) {
                member.io.sampling = Some(Sampling::Centroid);
            }
            self.add(member);
        }
        for location in gaps(&mut self.leaves.iter().map(|it| &it.0)) {
            let mut member = filler(self.builder.program, location);
            if let Some(theirs) = gives(partner, Some(location)) {
                let io = Io { semantic: member.io.semantic, ..theirs.io };
                member = Member { io, ..theirs };
            } else if partner.is_empty() {
                remarks.change(format!(
                    "Direct3D links stages by register, so the vertex shader must skip location {location} or give it four components"
                ));
            }
            self.add(member);
        }
        let mut parameters = std::mem::take(&mut self.function().parameters);
        let program = &*self.builder.program;
        parameters.sort_by_cached_key(|it| {
            let members = program.types.members(program[self.entry.function][it.local].ty);
            rank(members.first().map_or(&it.io, |first| &first.io))
        });
        self.function().parameters = parameters;
    }

    /// The other APIs give the reciprocal of the w that Direct3D gives.
    fn invert_w(&mut self, reads_w: bool) {
        if let Some(position) = self.find(&is_position).filter(|_| reads_w) {
            let (w, one) = (self.builder.part(position, 3), self.builder.number(1, TypeId::F32));
            let reciprocal = self.builder.binary(BinaryOp::Divide, one, w.clone());
            self.assign(w, reciprocal);
        }
    }
}
