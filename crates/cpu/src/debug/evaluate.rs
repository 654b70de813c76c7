//! Evaluates conditions and watches.

use super::expression::Expression;
use super::scope::Scope;
use super::values::Item;
use shaderlens_model::Scalar;
use shaderlens_model::debug::Variable;
use shaderlens_model::values::Value;

pub enum Outcome<'a> {
    Stored(Item<'a>),
    Computed(Number),
}

#[derive(Clone, Copy)]
pub struct Number {
    value: Value,
    /// Whether it came from literals alone, and so has no type of its own.
    literal: bool,
}

impl Number {
    fn typed(value: Value) -> Self {
        Self { value, literal: false }
    }

    fn truth(truth: bool) -> Self {
        Self::typed(Value::from_integer(Scalar::Bool, truth.into()))
    }
}

impl<'a> Outcome<'a> {
    pub fn item(&self) -> Option<Item<'a>> {
        match self {
            Self::Stored(item) => Some(*item),
            Self::Computed(_) => None,
        }
    }

    fn number(&self) -> Result<Number, String> {
        match self {
            Self::Stored(item) => item
                .value()
                .map(Number::typed)
                .ok_or_else(|| format!("expected a scalar, found `{}`", item.text())),
            Self::Computed(number) => Ok(*number),
        }
    }

    pub fn is_true(&self) -> Result<bool, String> {
        Ok(self.number()?.value.to_f64() != 0.0)
    }

    pub fn text(&self) -> String {
        match self {
            Self::Stored(item) => item.text(),
            Self::Computed(number) => number.value.to_string(),
        }
    }

    pub fn describe(&self, name: &str, expression: &str) -> Variable {
        match self {
            Self::Stored(item) => item.describe(name, expression),
            Self::Computed(_) => Variable {
                name: name.into(),
                expression: expression.into(),
                text: self.text(),
                ..Variable::default()
            },
        }
    }
}

pub fn evaluate<'a>(expression: &Expression, scope: &Scope<'a>) -> Result<Outcome<'a>, String> {
    let number = |expression| evaluate(expression, scope)?.number();
    let truth = |expression| evaluate(expression, scope)?.is_true();
    Ok(Outcome::Computed(match expression {
        Expression::Number(value) => Number { value: *value, literal: true },
        Expression::Name(name) => match scope.find(name) {
            Ok(item) => return Ok(Outcome::Stored(item)),
            Err(error) => Number::typed(scope.constant(name).ok_or(error)?),
        },
        Expression::Member(base, name) => {
            let member = evaluate(base, scope)?.item().and_then(|item| item.member(name));
            return member
                .map(Outcome::Stored)
                .ok_or_else(|| format!("there is no member `{name}`"));
        }
        Expression::Index(base, index) => {
            let index = number(index)?.value.to_integer().ok_or("an index must be an integer")?;
            if let Expression::Name(name) = &**base
                && let Ok(resource) = scope.find(&format!("{name}[{index}]"))
            {
                return Ok(Outcome::Stored(resource));
            }
            let base = evaluate(base, scope)?
                .item()
                .filter(|item| item.len() > 0)
                .ok_or("a scalar cannot be indexed")?;
            let element = u32::try_from(index).ok().and_then(|index| base.child(index));
            return element.map(Outcome::Stored).ok_or_else(|| {
                format!("index {index} is out of bounds, as the length is {}", base.len())
            });
        }
        // A pointer already stands for what it points to.
        Expression::Unary('*', operand) => return evaluate(operand, scope),
        Expression::Unary('!', operand) => Number::truth(!truth(operand)?),
        Expression::Unary(operator, operand) => {
            let minus_one = Number { value: Value::from_integer(Scalar::I64, -1), literal: true };
            binary(if *operator == '-' { "*" } else { "^" }, number(operand)?, minus_one)?
        }
        Expression::Binary("&&", left, right) => Number::truth(truth(left)? && truth(right)?),
        Expression::Binary("||", left, right) => Number::truth(truth(left)? || truth(right)?),
        Expression::Binary(operator, left, right) => {
            binary(operator, number(left)?, number(right)?)?
        }
        Expression::Call(name, argument) => {
            let Number { value, literal } = number(argument)?;
            match (&*name.to_ascii_lowercase(), value.to_integer()) {
                ("isnan", _) => Number::truth(value.to_f64().is_nan()),
                ("isinf", _) => Number::truth(value.to_f64().is_infinite()),
                ("abs", Some(integer)) => {
                    Number { value: Value::from_integer(value.scalar, integer.abs()), literal }
                }
                ("abs", None) => {
                    Number { value: Value::from_f64(value.scalar, value.to_f64().abs()), literal }
                }
                _ => {
                    return Err(format!(
                        "`{name}` cannot be called here: only `abs`, `isnan` and `isinf` can"
                    ));
                }
            }
        }
    }))
}

/// A literal takes the type of the other operand, so `x == 0.1` can be true of an `f32`.
fn binary(operator: &str, left: Number, right: Number) -> Result<Number, String> {
    let rank =
        |number: &Number| (number.value.scalar.is_float(), !number.literal, number.value.scalar);
    let scalar = std::cmp::max_by_key(left, right, rank).value.scalar;
    let literal = left.literal && right.literal;
    let compared = |order: Option<std::cmp::Ordering>| {
        Some(Number::truth(match operator {
            "==" => order.is_some_and(|order| order.is_eq()),
            "!=" => order.is_none_or(|order| order.is_ne()),
            "<" => order.is_some_and(|order| order.is_lt()),
            "<=" => order.is_some_and(|order| order.is_le()),
            ">" => order.is_some_and(|order| order.is_gt()),
            ">=" => order.is_some_and(|order| order.is_ge()),
            _ => return None,
        }))
    };
    let value = if let (Some(a), Some(b)) = (left.value.to_integer(), right.value.to_integer()) {
        if let Some(truth) = compared(Some(a.cmp(&b))) {
            return Ok(truth);
        }
        let amount = b as u32 % (scalar.size() * 8);
        Value::from_integer(
            scalar,
            match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a.wrapping_mul(b),
                "/" => a.checked_div(b).unwrap_or(a),
                "%" => a.checked_rem(b).unwrap_or(0),
                "&" => a & b,
                "|" => a | b,
                "^" => a ^ b,
                "<<" => a << amount,
                _ => a >> amount,
            },
        )
    } else {
        let [a, b] =
            [left, right].map(|number| Value::from_f64(scalar, number.value.to_f64()).to_f64());
        if let Some(truth) = compared(a.partial_cmp(&b)) {
            return Ok(truth);
        }
        Value::from_f64(
            scalar,
            match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                "%" => a % b,
                _ => return Err(format!("`{operator}` needs integers")),
            },
        )
    };
    Ok(Number { value, literal })
}
