use crate::read;
use shaderlens_interface::Api;
use shaderlens_interface::resources::{Holders, is_bindable};
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};
use shaderlens_raise::Reach;
use shaderlens_raise::boundary::{bind_resources, resolve_resources, split_samplers};
use shaderlens_tree::{ExprKind, Program, Type, visit_exprs};

/// Each function with its parameters, and the resources that it names in order.
fn outline(program: &Program) -> String {
    let functions = Reach::of(program).functions.into_iter().map(|id| {
        let function = &program[id];
        let parameters = function.parameters.iter().map(|it| function[it.local].name.as_str());
        let mut named = Vec::new();
        visit_exprs(function.body.as_deref().unwrap(), &mut |expr| match expr.kind {
            ExprKind::Global(id) if is_bindable(&program.types, expr.ty) => {
                assert_eq!(expr.ty, program[id].ty);
                named.push(program[id].name.as_str());
            }
            _ => {}
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        format!("{}({parameters}): {}", function.name, named.join(" "))
    });
    functions.collect::<Vec<_>>().join("; ")
}

fn resolved(language: Language, source: &str, passes: bool) -> Result<String, String> {
    let mut program = read(language, source);
    bind_resources(&mut program, Api::Vulkan, &[]).map_err(|error| error.message)?;
    resolve_resources(&mut program, &|_, _| passes).map_err(|error| error.message)?;
    let types = &program.types;
    for ty in Reach::of(&program).types().filter(|&ty| matches!(types[ty], Type::Struct(_))) {
        assert!(!Holders::default().holds(types, ty), "{}", types.name(ty, language));
    }
    Ok(outline(&program))
}

const BUFFERS: &str = "RWStructuredBuffer<uint> a, b, many[4];";
const MAIN: &str = "[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex)";

#[test]
fn a_function_is_copied_for_each_resource_unless_it_can_take_them() {
    let source = format!(
        "{BUFFERS} void put(RWStructuredBuffer<uint> to, uint v) {{ to[0] = v; }}
        {MAIN} {{ put(a, 1); put(b, 2); put(a, 3); put(many[id], 4); }}"
    );
    assert_eq!(
        resolved(Hlsl, &source, false).unwrap(),
        "put_a(v): a; put_b(v): b; put_many(to_index, v): many; main(id): "
    );
    assert_eq!(resolved(Hlsl, &source, true).unwrap(), "put(to, v): ; main(id): a b a many");
}

#[test]
fn resources_are_followed_through_members_results_and_outputs() {
    let source = format!(
        "{BUFFERS} struct Job {{ RWStructuredBuffer<uint> to; uint v; }};
        Job make() {{ Job job = {{ a, 1 }}; return job; }}
        void turn(inout Job job) {{ job.to = b; }}
        {MAIN} {{ Job job = make(); job.to[0] = 1; turn(job); job.to[0] = job.v; }}"
    );
    assert_eq!(resolved(Hlsl, &source, true).unwrap(), "make(): ; turn(job): ; main(id): a b");
}

#[test]
fn a_block_gives_up_its_resources() {
    let source = format!(
        "struct Material {{ Texture2D<uint> maps[2]; uint scale; }};
        ParameterBlock<Material> material; RWStructuredBuffer<uint> o;
        uint read(Material m, uint i) {{ return m.maps[i][uint2(0)] * m.scale; }}
        {MAIN} {{ o[0] = read(material, id); }}"
    );
    let expected = "read(m, i): material_maps; main(id): o material";
    assert_eq!(resolved(Slang, &source, true).unwrap(), expected);
}

#[test]
fn a_choice_between_bindings_must_be_known() {
    let choosing = |condition| {
        let body = format!("RWStructuredBuffer<uint> to = a; if ({condition}) to = b; to[0] = 1;");
        resolved(
            Hlsl,
            &format!("{BUFFERS} static const bool ON = true; {MAIN} {{ {body} }}"),
            false,
        )
    };
    assert_eq!(choosing("ON").unwrap(), "main(id): b");
    assert!(
        choosing("id > 0").unwrap_err().starts_with("which resource this is depends on the run")
    );
}

#[test]
fn a_combined_sampler_is_split_in_parameters_too() {
    let source = "#version 450
        layout(binding = 0) uniform sampler2D maps[2];
        layout(binding = 1) buffer O { vec4 o; };
        layout(local_size_x = 1) in;
        vec4 read(sampler2D map) { return textureLod(map, vec2(0), 0); }
        void main() { o = read(maps[1]) + texelFetch(maps[0], ivec2(0), 0); }";
    let mut program = read(Glsl, source);
    let mut bindings = bind_resources(&mut program, Api::WebGpu, &[]).unwrap();
    resolve_resources(&mut program, &|_, _| true).unwrap();
    split_samplers(&mut program, &mut bindings);
    assert_eq!(outline(&program), "read(map, map_sampler): ; main(): O maps maps_sampler maps");
    assert_eq!(program[bindings.resources[1].global].binding.binding, Some(2));
}
