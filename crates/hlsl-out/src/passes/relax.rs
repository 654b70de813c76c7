//! Takes out the conversions that HLSL makes by itself, and marks as `untyped` each literal that needs
//! no suffix. The types in the tree no longer agree afterwards, so only the printer follows.

use super::intrinsics::construct;
use shaderlens_model::{Language, Scalar};
use shaderlens_tree::{
    BinaryOp, Block, Expr, ExprKind, FunctionId, Literal, Mode, Op, Program, StmtKind, Type,
    TypeId, Types, UnaryOp, Written,
};

/// What stands around an expression.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// Its type chooses an overload, or would be open without a suffix.
    Exact,
    /// It has to have its type, and a number with a point is a `float`.
    Plain,
    /// It is converted to its type, though not to its shape.
    Converted,
    /// It is converted to its type and shape.
    Stored,
}

struct Relax<'a> {
    types: &'a mut Types,
    language: Language,
    /// Whether each argument of a function must have exactly its type.
    is_overloaded: &'a dyn Fn(FunctionId) -> bool,
}

pub fn relax(program: &mut Program, is_overloaded: &dyn Fn(FunctionId) -> bool) {
    let mut pass = Relax { types: &mut program.types, language: program.language, is_overloaded };
    for function in &mut program.functions {
        if pass.language == Language::Wgsl {
            // Every parameter of WGSL is constant, which says nothing.
            function
                .parameters
                .iter()
                .for_each(|it| function.locals[it.local.index()].qualifiers.constant = false);
        }
        function.body.iter_mut().for_each(|body| pass.block(body));
        let lengths = function.locals.iter_mut().flat_map(|it| &mut it.lengths);
        lengths.flatten().for_each(|length| pass.expr(length, Context::Stored));
    }
    let sizes = program.entry_points.iter_mut().flat_map(|it| &mut it.written_size);
    let globals =
        program.globals.iter_mut().flat_map(|it| it.lengths.iter_mut().chain([&mut it.init]));
    sizes.chain(globals).flatten().for_each(|expr| pass.expr(expr, Context::Stored));
    let mut structs = std::mem::take(&mut pass.types.structs);
    let lengths = structs.iter_mut().flat_map(|it| &mut it.members).flat_map(|it| &mut it.lengths);
    lengths.flatten().for_each(|length| pass.expr(length, Context::Stored));
    pass.types.structs = structs;
}

/// Whether it is made of literals alone, which DXC works out in no particular type.
fn is_open(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Zero => true,
        ExprKind::Unary(_, operand) | ExprKind::Swizzle(operand, _) => is_open(operand),
        ExprKind::Convert(operand) if operand.ty == expr.ty => is_open(operand),
        ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
            is_open(right) && is_open(left)
        }
        _ => false,
    }
}

/// Whether HLSL's arithmetic on the two is done in the second.
fn promotes(from: Scalar, to: Scalar) -> bool {
    use Scalar::*;
    matches!(
        (from, to),
        (Bool | I32 | U32, F32) | (Bool | I32, U32) | (Bool, I32) | (I32 | U32 | F32, F64)
    )
}

impl Relax<'_> {
    fn block(&mut self, block: &mut Block) {
        for stmt in block {
            if let StmtKind::Switch { selector, cases } = &mut stmt.kind {
                self.expr(selector, Context::Plain);
                let labels = cases.iter_mut().flat_map(|it| &mut it.written);
                labels.for_each(|label| self.expr(label, Context::Plain));
            } else {
                stmt.for_each_expr_mut(&mut |expr| self.expr(expr, Context::Stored));
            }
            stmt.for_each_block_mut(&mut |inner| self.block(inner));
        }
    }

    fn is_number(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. })
    }

    fn is_scalar(&self, expr: &Expr) -> bool {
        matches!(self.types[expr.ty], Type::Scalar(_))
    }

    /// Takes off a conversion that spreads a scalar, and leaves one to the scalar of the result.
    fn unspread(&mut self, expr: &mut Expr) {
        let Some(scalar) = self.types.scalar_of(expr.ty).filter(|_| self.is_spread(expr)) else {
            return;
        };
        let (ty, span) = (self.types.scalar(scalar), expr.span);
        match &mut expr.kind {
            ExprKind::Convert(operand) if operand.ty == ty => *expr = operand.take(),
            ExprKind::Convert(_) => expr.ty = ty,
            _ => *expr = Expr::new(ExprKind::Zero, ty, span),
        }
    }

    /// A cast that an HLSL source spells out stays.
    fn is_spread(&self, expr: &Expr) -> bool {
        let is_vector = matches!(self.types[expr.ty], Type::Vector(_, 2..) | Type::Matrix { .. });
        is_vector
            && match &expr.kind {
                ExprKind::Convert(operand) => {
                    self.is_scalar(operand)
                        && (operand.span == expr.span || self.language != Language::Hlsl)
                }
                kind => *kind == ExprKind::Zero,
            }
    }

    /// The scalar that an implicit conversion of one shape starts from.
    fn converts_from(&mut self, expr: &Expr) -> Option<Scalar> {
        let ExprKind::Convert(operand) = &expr.kind else { return None };
        let (from, to) = (self.types.scalar_of(operand.ty)?, self.types.scalar_of(expr.ty)?);
        let is_plain =
            self.is_number(operand.ty) && self.types.with_scalar(operand.ty, to) == expr.ty;
        (is_plain && operand.span == expr.span).then_some(from)
    }

    fn unconvert(expr: &mut Expr) {
        if let ExprKind::Convert(operand) = &mut expr.kind {
            *expr = operand.take();
        }
    }

    fn expr(&mut self, expr: &mut Expr, mut context: Context) {
        while matches!(&expr.kind, ExprKind::Convert(it) if it.ty == expr.ty || self.types.is_resource(it.ty))
        {
            Self::unconvert(expr);
        }
        if context == Context::Stored {
            self.unspread(expr);
        }
        if matches!(context, Context::Stored | Context::Converted)
            && let Some(from) = self.converts_from(expr)
        {
            // What loses digits draws a warning, which only the languages that allow it deserve.
            let to = self.types.scalar_of(expr.ty).unwrap_or(from);
            let narrows = from.size() > to.size() || from.is_float() && !to.is_float();
            if !narrows || self.language == Language::Hlsl {
                Self::unconvert(expr);
                context = Context::Plain;
            }
        }
        self.operands(expr, context);
    }

    fn operands(&mut self, expr: &mut Expr, context: Context) {
        let ty = expr.ty;
        match &mut expr.kind {
            ExprKind::Zero if matches!(self.types[ty], Type::Scalar(_)) => {
                let zero = match self.types.scalar_of(ty) {
                    Some(Scalar::Bool) => Literal::Bool(false),
                    Some(scalar) if scalar.is_float() => Literal::Float(0.0),
                    _ => Literal::Int(0),
                };
                expr.kind = ExprKind::Literal(zero);
                self.literal(expr, context);
            }
            ExprKind::Literal(_) => self.literal(expr, context),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, context),
            ExprKind::Unary(_, operand) => {
                self.expr(operand, if context == Context::Exact { context } else { Context::Plain })
            }
            ExprKind::Assign { place, value, .. } => {
                self.expr(place, Context::Plain);
                // `Store` takes its type from its argument, unless it is given one.
                let is_typed = !matches!(place.kind, ExprKind::At { .. });
                self.expr(value, if is_typed { Context::Stored } else { Context::Plain });
            }
            ExprKind::Index(base, index)
            | ExprKind::At { buffer: base, offset: index }
            | ExprKind::Texel { texture: base, coordinate: index } => {
                self.expr(base, Context::Plain);
                let is_integer = self.converts_from(index).is_none_or(Scalar::is_integer);
                self.expr(index, if is_integer { Context::Converted } else { Context::Plain });
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                [left, right].into_iter().for_each(|it| self.expr(it, Context::Converted))
            }
            ExprKind::Conditional(condition, accept, reject) => {
                self.expr(condition, Context::Converted);
                let is_open = is_open(accept) && is_open(reject) && self.language != Language::Hlsl;
                let arms = if is_open || context == Context::Exact {
                    Context::Exact
                } else {
                    Context::Plain
                };
                [accept, reject].into_iter().for_each(|it| self.expr(it, arms));
            }
            ExprKind::Construct(parts) => {
                let parts = parts.iter_mut();
                parts.for_each(|part| self.expr(part, Context::Converted))
            }
            ExprKind::Call(id, arguments) => {
                let context =
                    if (self.is_overloaded)(*id) { Context::Exact } else { Context::Converted };
                for argument in arguments {
                    if context != Context::Exact
                        && matches!(&argument.kind, ExprKind::Convert(it) if it.span == argument.span)
                    {
                        self.unspread(argument);
                    }
                    self.argument(argument, context);
                }
            }
            ExprKind::Op(Op::Defined(intrinsic), arguments) => {
                for (argument, mode) in arguments.iter_mut().zip(&intrinsic.parameters) {
                    if *mode != Mode::In {
                        Self::unconvert(argument);
                    }
                }
                self.arguments(&intrinsic.name, intrinsic.method, arguments);
            }
            // `true.xxx` is no expression to DXC.
            ExprKind::Swizzle(base, _)
                if matches!(base.kind, ExprKind::Literal(Literal::Bool(_))) =>
            {
                expr.kind = ExprKind::Convert(base.take().into());
            }
            // DXC would make a vector of 64 bits from a bare literal.
            ExprKind::Swizzle(base, _) if context == Context::Exact && is_open(base) => {
                self.argument(base, context)
            }
            ExprKind::Sequence(block, value) => {
                self.block(block);
                self.expr(value, Context::Plain);
            }
            _ => expr.for_each_operand_mut(&mut |operand| self.expr(operand, Context::Plain)),
        }
    }

    fn literal(&mut self, expr: &mut Expr, context: Context) {
        let Type::Scalar(scalar) = self.types[expr.ty] else { return };
        let is_loose = matches!(context, Context::Stored | Context::Converted);
        if let Some(mut spelled) = shaderlens_print::spelled(self.types, expr) {
            let complements = |it: &Expr| matches!(it.kind, ExprKind::Unary(UnaryOp::BitNot, _));
            let is_small = matches!(expr.kind, ExprKind::Literal(Literal::Int(0..=0x7fff_ffff)));
            let is_negated = matches!(&spelled.kind, ExprKind::Unary(UnaryOp::Negate, it) if matches!(it.kind, ExprKind::Literal(Literal::Float(1.0..))));
            let is_loose = is_loose && (is_negated || is_small && !spelled.contains(&complements));
            let leaves =
                if is_loose || context == Context::Exact { context } else { Context::Plain };
            spelled.rewrite(&mut |part| {
                if matches!(part.kind, ExprKind::Literal(_)) {
                    self.literal(part, leaves)
                }
            });
            return *expr = spelled;
        }
        let value = shaderlens_print::value_of(self.types, expr);
        expr.untyped = match (scalar, value) {
            (Scalar::F32, _) => context != Context::Exact,
            (Scalar::U32 | Scalar::I16 | Scalar::U16, Some(Literal::Int(..=0x7fff_ffff))) => {
                is_loose
            }
            _ => false,
        };
        // A float may be written as a whole number only where it is converted.
        let is_whole = |text: &str| text.bytes().all(|it| it.is_ascii_digit());
        if !is_loose && matches!(expr.written.as_deref(), Some(Written::Number(it)) if is_whole(it))
        {
            expr.written = scalar.is_integer().then(|| expr.written.take()).flatten();
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &mut Expr, right: &mut Expr, context: Context) {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        if !self.is_scalar(left) && !self.is_spread(left) {
            self.unspread(right);
        } else if !self.is_scalar(right) && !self.is_spread(right) && !is_shift {
            self.unspread(left);
        }
        if is_shift {
            return self.shift(left, right);
        }
        let Some(scalar) = self.types.scalar_of(left.ty) else { return };
        let both_open = is_open(right) && is_open(left);
        let mut contexts =
            [if both_open && context == Context::Exact { context } else { Context::Plain }; 2];
        // At most one operand gives up its type, and the other then says what the operation is on.
        let is_wide = scalar.size() >= 4 && !matches!(scalar, Scalar::I64 | Scalar::U64);
        let is_firm = |other: &Expr| !is_open(other) || scalar == Scalar::F32;
        let promoted = |this: &mut Self, it: &Expr| {
            this.converts_from(it).is_some_and(|from| promotes(from, scalar))
        };
        // The bits are the same either way, and without a sign they may wrap.
        let wraps = left.kind == ExprKind::Current
            && matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
            && scalar.is_signed_integer()
            && self
                .converts_from(right)
                .is_some_and(|from| from.is_unsigned_integer() && from.size() == scalar.size());
        if wraps || promoted(self, right) && is_firm(left) {
            Self::unconvert(right);
        } else if promoted(self, left) && is_firm(right) {
            Self::unconvert(left);
        } else if is_wide && !both_open {
            let is_literal = |it: &Expr| matches!(it.kind, ExprKind::Literal(_));
            for (context, operand) in contexts.iter_mut().zip([&*left, &*right]) {
                *context = if is_literal(operand) { Context::Converted } else { *context };
            }
        }
        self.expr(left, contexts[0]);
        self.expr(right, contexts[1]);
    }

    /// The result has the type of the left operand, which a bare literal lacks.
    fn shift(&mut self, left: &mut Expr, right: &mut Expr) {
        let scalar = self.types.scalar_of(left.ty).unwrap_or(Scalar::U32);
        let is_literal = matches!(right.kind, ExprKind::Literal(_));
        if scalar.size() < 4 && self.types.scalar_of(right.ty) != Some(scalar) {
            let ty = self.types.with_scalar(right.ty, scalar);
            match is_literal {
                true => right.ty = ty,
                false => *right = right.take().convert(ty),
            }
        }
        let is_bare = scalar == Scalar::I32 && is_open(left) && !is_open(right);
        let is_loose = scalar.size() >= 4
            && self.converts_from(right).is_none_or(|it| it.size() == 4 && it.is_integer());
        self.expr(left, Context::Plain);
        self.expr(right, if is_loose { Context::Converted } else { Context::Plain });
        if is_bare && self.language != Language::Hlsl {
            *left = construct(vec![left.take()], TypeId::I32, right.span);
        }
    }

    /// No suffix makes a literal an `int`.
    fn argument(&mut self, argument: &mut Expr, context: Context) {
        self.expr(argument, context);
        if context == Context::Exact && argument.ty == TypeId::I32 && is_open(argument) {
            *argument = construct(vec![argument.take()], TypeId::I32, argument.span);
        }
    }

    fn arguments(&mut self, name: &str, is_method: bool, arguments: &mut [Expr]) {
        let spreads = matches!(
            name,
            "min"
                | "max"
                | "clamp"
                | "lerp"
                | "step"
                | "smoothstep"
                | "pow"
                | "mad"
                | "fmod"
                | "select"
        );
        let first = usize::from(name == "select");
        let is_firm = |it: &Expr| !is_open(it) && !self.is_spread(it);
        let firm = arguments.iter().skip(first).find(|it| is_firm(it)).map(|it| it.ty);
        let has_shape =
            spreads && firm.is_some_and(|ty| !matches!(self.types[ty], Type::Scalar(_)));
        for (index, argument) in arguments.iter_mut().enumerate() {
            let is_implied =
                matches!(&argument.kind, ExprKind::Convert(it) if it.span == argument.span);
            if has_shape && index >= first || is_implied && name.starts_with("Sample") && index == 2
            {
                self.unspread(argument);
            }
            let is_float =
                argument.ty == TypeId::F32 && matches!(argument.kind, ExprKind::Literal(_));
            // DXC takes a bare literal for 64 bits, wherever it cannot work out the result at once.
            let is_unfolded = [
                "dot2add", "dot4add", "dd", "fwidth", "Wave", "Quad", "select", "asf", "asint",
                "asuint",
            ]
            .iter()
            .any(|it| name.starts_with(it));
            let is_exact = is_unfolded
                && index >= first
                && is_open(argument)
                && (firm.is_none() || name.starts_with("dot"));
            let context = match name {
                _ if is_exact => Context::Exact,
                _ if name.starts_with("Interlocked") => Context::Plain,
                _ if is_method && matches!(argument.kind, ExprKind::Literal(_)) => {
                    Context::Converted
                }

                _ if spreads && firm.is_some() && is_float => Context::Converted,
                _ => Context::Plain,
            };
            self.argument(argument, context);
        }
    }
}
