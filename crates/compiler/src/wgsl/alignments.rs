//! `@align` on a member also aligns its struct, and whatever holds that. naga forgets this, and
//! would put a nested struct at another offset than the browser does.

use super::patched::{Edit, Patched};
use super::tokens::Tokens;
use naga::proc::Layouter;
use naga::{Expression, Literal, Module, TypeInner};
use rustc_hash::FxHashMap;

const PROBE: &str = "shaderlens_alignment_";

/// The alignments that attributes give, by the names of the struct and the member.
#[derive(Default)]
pub struct Alignments(FxHashMap<(String, String), u32>);

struct Declared {
    /// The token of the member's name.
    name: usize,
    /// The token that opens the parentheses of its `@align`.
    attribute: Option<usize>,
}

type Members<'a> = FxHashMap<(&'a str, &'a str), Declared>;

impl Alignments {
    /// Writes `@align` on each member that inherits it. Text with errors is left for the parser.
    pub fn spell_out(patched: &mut Patched) -> Self {
        let found = patched.text.contains("align").then(|| find(&Tokens::new(&patched.text)));
        let (alignments, edits) = found.flatten().unwrap_or_default();
        patched.apply(edits);
        alignments
    }

    pub fn of(&self, structure: &str, member: &str) -> Option<u32> {
        self.0.get(&(structure.into(), member.into())).copied()
    }
}

fn find(tokens: &Tokens) -> Option<(Alignments, Vec<Edit>)> {
    let (mut text, members) = type_declarations(tokens);
    let attributes: Vec<_> = members.values().filter_map(|member| member.attribute).collect();
    attributes.first()?;
    for open in attributes {
        text +=
            &format!("const {PROBE}{open} = u32{};", tokens.joined(open..tokens.partner(open) + 1));
    }
    let module = naga::front::wgsl::parse_str(&text).ok()?;
    let values = probed_values(&module);
    let mut natural = Layouter::default();
    natural.update(module.to_ctx()).ok()?;

    let (mut alignments, mut edits) = (Alignments::default(), Vec::new());
    // A type comes after those that it holds.
    let mut by_type: Vec<u32> = Vec::new();
    for (handle, ty) in module.types.iter() {
        let mut alignment = natural[handle].alignment * 1u32;
        match &ty.inner {
            TypeInner::Array { base, .. } => alignment = by_type[base.index()],
            TypeInner::Struct { members: parts, .. } => {
                for part in parts {
                    let Some(key) = ty.name.as_deref().zip(part.name.as_deref()) else { continue };
                    let Some(member) = members.get(&key) else { continue };
                    let inherited = by_type[part.ty.index()];
                    let own = match member.attribute {
                        Some(open) => *values.get(&open)?,
                        None if inherited == natural[part.ty].alignment * 1u32 => continue,
                        None => {
                            let attribute = format!("@align({inherited}) ");
                            edits.push(Edit::insert(tokens.span(member.name).start, attribute));
                            inherited
                        }
                    };
                    alignments.0.insert((key.0.into(), key.1.into()), own);
                    alignment = alignment.max(own);
                }
            }
            _ => {}
        }
        by_type.push(alignment);
    }
    Some((alignments, edits))
}

/// The text of all that a struct can depend on, and the members of every struct.
fn type_declarations<'a>(tokens: &Tokens<'a>) -> (String, Members<'a>) {
    let (mut text, mut members, mut at) = (String::new(), Members::default(), 0);
    loop {
        let keyword = tokens.find(at, &["enable", "const", "override", "alias", "struct"]);
        let last = match tokens.text(keyword) {
            "struct" => tokens.partner(keyword + 2),
            "enable" | "const" | "override" | "alias" => tokens.find(keyword, &[";"]),
            _ => return (text, members),
        };
        at = last.max(keyword) + 1;
        text += &tokens.joined(keyword..at);
        let mut attribute = None;
        for token in (keyword..at).filter(|_| tokens.text(keyword) == "struct") {
            if tokens.text(token) == "align" && tokens.before(token) == "@" {
                attribute = Some(token + 1);
            } else if tokens.text(token + 1) == ":" {
                let member = Declared { name: token, attribute: attribute.take() };
                members.insert((tokens.text(keyword + 1), tokens.text(token)), member);
            }
        }
    }
}

fn probed_values(module: &Module) -> FxHashMap<usize, u32> {
    let value = |constant: &naga::Constant| {
        let token = constant.name.as_ref()?.strip_prefix(PROBE)?.parse().ok()?;
        let mut init = constant.init;
        while let Expression::Constant(other) = module.global_expressions[init] {
            init = module.constants[other].init;
        }
        match module.global_expressions[init] {
            Expression::Literal(Literal::U32(value)) => Some((token, value)),
            _ => None,
        }
    };
    module.constants.iter().filter_map(|(_, constant)| value(constant)).collect()
}
