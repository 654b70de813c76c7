//! Gives one semantic one location in both stages.

use crate::Layouts;
use crate::stage::{Direction, Leaf, Side, signature};
use shaderlens_model::Stage;
use shaderlens_tree::{FunctionId, Program, Type, semantics};

/// Where declaration order would give a fragment shader's inputs other locations than a vertex
/// shader of the same source gives its outputs of those semantics, states the vertex shader's.
pub fn link_stages(program: &mut Program) {
    let of = |stage| -> Vec<_> {
        program.entry_points.iter().filter(|it| it.stage == stage).map(|it| it.function).collect()
    };
    let (vertices, fragments) = (of(Stage::Vertex), of(Stage::Fragment));
    if vertices.is_empty() || fragments.is_empty() {
        return;
    }
    let layouts = &mut Layouts::new(program);
    let outputs = vertices.iter().map(|&id| varyings(program, layouts, id, Direction::Out));
    let outputs: Vec<_> = outputs.collect();
    for fragment in fragments {
        let inputs = varyings(program, layouts, fragment, Direction::In);
        let given = outputs.iter().filter_map(|outputs| {
            let given = |input: &Leaf| {
                let wanted = semantic(input)?;
                outputs.iter().find(|it| semantic(it).as_ref() == Some(&wanted))?.io.location
            };
            inputs.iter().map(given).collect::<Option<Vec<_>>>()
        });
        let given: Vec<_> = given.collect();
        let agrees = |locations: &Vec<u32>| {
            inputs.iter().zip(locations).all(|(input, &at)| input.io.location == Some(at))
        };
        if let (Some(locations), false) = (given.first(), given.iter().any(agrees)) {
            state_locations(program, fragment, &inputs, locations, &vertices);
        }
    }
}

fn semantic(leaf: &Leaf) -> Option<(String, u32)> {
    leaf.io.semantic.as_deref().map(semantics::parts)
}

/// Empty where there is a fault, which lowering reports.
fn varyings(
    program: &mut Program,
    layouts: &mut Layouts,
    function: FunctionId,
    direction: Direction,
) -> Vec<Leaf> {
    let variables = signature(&program[function], direction).into_iter().map(|it| it.1).collect();
    let stage = if direction == Direction::Out { Stage::Vertex } else { Stage::Fragment };
    let (types, language) = (&mut program.types, program.language);
    let mut side = Side { types, layouts, language, stage, direction, keeps_arrays: false };
    let mut leaves = side.leaves(variables).unwrap_or_default();
    leaves.retain(|leaf| leaf.io.builtin.is_none());
    leaves
}

/// Each location goes on the innermost parameter or member that the leaf is the start of. Nothing
/// changes if the source states any, or if a vertex shader's signature has such a struct too.
fn state_locations(
    program: &mut Program,
    function: FunctionId,
    inputs: &[Leaf],
    locations: &[u32],
    vertices: &[FunctionId],
) {
    let variables = signature(&program[function], Direction::In);
    let of_vertices = vertices.iter().flat_map(|&id| {
        [Direction::In, Direction::Out].map(|direction| signature(&program[id], direction))
    });
    let of_vertices: Vec<_> = of_vertices.flatten().map(|(_, variable)| variable.ty).collect();
    let mut changes = Vec::new();
    for (input, &location) in inputs.iter().zip(locations) {
        let (Some(parameter), whole) = &variables[input.variable] else { continue };
        let (mut ty, mut io, mut member, mut steps) = (whole.ty, &whole.io, None, &input.steps[..]);
        while let (Type::Struct(id), [step, rest @ ..], None, None) =
            (program.types[ty], steps, &io.semantic, io.location)
        {
            if of_vertices.contains(&ty) {
                return;
            }
            let inner = &program.types[id].members[*step as usize];
            (ty, io, member, steps) = (inner.ty, &inner.io, Some((id, *step as usize)), rest);
        }
        if io.location.is_some() {
            return;
        }
        if steps.iter().all(|&step| step == 0) {
            changes.push((*parameter, member, location));
        }
    }
    for (parameter, member, location) in changes {
        let io = match member {
            Some((id, index)) => &mut program.types[id].members[index].io,
            None => &mut program[function].parameters[parameter].io,
        };
        io.location = Some(location);
    }
}
