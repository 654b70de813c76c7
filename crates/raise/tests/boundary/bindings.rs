use crate::read;
use shaderlens_interface::{Api, Layouts};
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};
use shaderlens_model::options::RegisterShift;
use shaderlens_raise::boundary::bind_resources;
use shaderlens_tree::{Major, Storage, Type};

/// Each resource as `name set.binding+counter`, and what the host is told.
fn bind(api: Api, language: Language, shifts: &[RegisterShift], source: &str) -> (String, String) {
    let mut program = read(language, source);
    let bindings = bind_resources(&mut program, api, shifts).unwrap();
    let rows = bindings.resources.iter().map(|bound| {
        let global = &program[bound.global];
        let counter = global.counter_binding.map_or(String::new(), |it| format!("+{it}"));
        match global.binding.group.zip(global.binding.binding) {
            Some((set, binding)) => format!("{} {set}.{binding}{counter}", bound.name),
            None => format!("{} pushed", bound.name),
        }
    });
    (rows.collect::<Vec<_>>().join(", "), bindings.host_changes.join("\n"))
}

fn vulkan(language: Language, source: &str) -> String {
    let (rows, changes) = bind(Api::Vulkan, language, &[], source);
    assert_eq!(changes, "");
    rows
}

const MAIN: &str = "[shader(\"compute\")] [numthreads(1, 1, 1)] void main";

#[test]
fn glsl_keeps_what_it_shares_and_combines() {
    let source = "#version 450
        layout(binding = 0) buffer A { float a[]; };
        layout(binding = 0) buffer B { vec4 b[]; };
        layout(binding = 1) uniform sampler2D albedo;
        layout(set = 2, binding = 1) uniform sampler2D normals;
        layout(push_constant) uniform P { float k; };
        layout(local_size_x = 1) in;
        void main() { a[0] = b[1].x + k; }";
    assert_eq!(vulkan(Glsl, source), "A 0.0, B 0.0, albedo 0.1, normals 2.1, P pushed");
    let webgpu = bind(Api::WebGpu, Glsl, &[], source).0;
    assert_eq!(webgpu, "A 0.0, B 0.0, albedo 0.1+2, normals 2.1+0, P pushed");
}

#[test]
fn hlsl_fills_the_gaps_between_its_registers() {
    let source = format!(
        "Texture2D unused; AppendStructuredBuffer<uint> list; float gain;
        Texture2D two : register(t2); RWStructuredBuffer<uint> counted : register(u5, space1);
        RWStructuredBuffer<uint> plain; Texture2D spaced : register(space2);
        [[vk::binding(9), vk::counter_binding(6)]] ConsumeStructuredBuffer<uint> queue;
        void bump(RWStructuredBuffer<uint> given) {{ given.IncrementCounter(); }}
        {MAIN}() {{ bump(counted); }}"
    );
    assert_eq!(
        vulkan(Hlsl, &source),
        "unused 0.0, list 0.1+3, $Globals 0.4, two 0.2, counted 1.5+0, plain 0.5, spaced 2.0, queue 0.9+6"
    );
}

#[test]
fn hlsl_moves_only_what_no_descriptor_can_serve() {
    let source = format!(
        "Texture2D image : register(t0); SamplerState filter : register(s0);
        Texture2D unused : register(t1); cbuffer C : register(b1) {{ float gain; }};
        RWStructuredBuffer<float4> result : register(u1);
        {MAIN}() {{ result[0] = gain * image.SampleLevel(filter, 0, 0); }}"
    );
    let (rows, changes) = bind(Api::Vulkan, Hlsl, &[], &source);
    assert_eq!(rows, "image 0.0, filter 0.0, unused 0.1, C 0.1, result 0.2");
    assert!(changes.starts_with("bind `result` at set 0, binding 2, since `C` has"), "{changes}");
    let shifts =
        [(10, None), (20, Some(1))].map(|(by, space)| RegisterShift { class: 'u', by, space });
    let shifted = bind(Api::Vulkan, Hlsl, &shifts, &source);
    assert_eq!(
        shifted,
        ("image 0.0, filter 0.0, unused 0.1, C 0.1, result 0.11".into(), "".into())
    );
}

#[test]
fn slang_gives_each_parameter_a_run_of_bindings() {
    let source = format!(
        "Texture2D first; AppendStructuredBuffer<uint> list; uniform float gain;
        Texture2D two : register(t2); [[vk::binding(4)]] Texture2D four; Texture2D third;
        struct Pair {{ Texture2D image; SamplerState filter; }}; Pair pairs[2];
        {MAIN}(uniform uint count, uniform Texture2D given) {{}}"
    );
    assert_eq!(
        vulkan(Slang, &source),
        "$Globals 0.0, first 0.1, list 0.5+6, two 0.2, four 0.4, third 0.3, pairs.image 0.7, \
         pairs.filter 0.8, $Params pushed, given 0.9"
    );
}

#[test]
fn slang_gives_each_block_a_set() {
    let blocks = "struct Inner { Texture2D image; };
        struct Outer { float k; ParameterBlock<Inner> inner; SamplerState filter; };
        ParameterBlock<Outer> outer; [[vk::binding(0, 2)]] ParameterBlock<Inner> stated;
        ParameterBlock<Inner> last;";
    assert_eq!(
        vulkan(Slang, &format!("{blocks} {MAIN}() {{}}")),
        "outer 0.0, outer.inner.image 1.0, outer.filter 0.1, stated.image 2.0, last.image 3.0"
    );
    assert_eq!(
        vulkan(Slang, &format!("{blocks} Texture2D loose; {MAIN}() {{}}")),
        "outer 1.0, outer.inner.image 3.0, outer.filter 1.1, stated.image 2.0, last.image 4.0, loose 0.0"
    );
}

#[test]
fn constants_get_the_lowest_free_ids() {
    let source = format!(
        "[SpecializationConstant] const int a = 1; [vk::constant_id(0)] const int b = 2;
        [SpecializationConstant] const int c = 3; {MAIN}() {{}}"
    );
    let mut program = read(Slang, &source);
    bind_resources(&mut program, Api::Vulkan, &[]).unwrap();
    let ids = program.globals.iter().filter_map(|global| match global.storage {
        Storage::Override { id, .. } => id,
        _ => None,
    });
    assert_eq!(ids.collect::<Vec<_>>(), [1, 0, 2]);
}

#[test]
fn slang_has_a_layout_for_each_api() {
    let source = format!("StructuredBuffer<float3> points; {MAIN}() {{}}");
    let expected = [
        (Api::WebGpu, 16, Major::Outer),
        (Api::Vulkan, 16, Major::Inner),
        (Api::Direct3D, 12, Major::Inner),
    ];
    for (api, stride, major) in expected {
        let mut program = read(Slang, &source);
        let points = bind_resources(&mut program, api, &[]).unwrap().resources[0].global;
        let Type::Buffer(buffer) = program.types[program[points].ty] else { panic!() };
        let laid = Layouts::new(&program).of_buffer(&program.types, buffer);
        assert_eq!((laid.stride(), buffer.major), (stride, major), "{api:?}");
    }
}

#[test]
fn a_stated_order_of_matrices_outranks_slangcs() {
    let source =
        format!("ConstantBuffer<row_major float3x3> a; ConstantBuffer<float3x3> b; {MAIN}() {{}}");
    let mut program = read(Slang, &source);
    let bindings = bind_resources(&mut program, Api::Vulkan, &[]).unwrap();
    let majors =
        bindings.resources.iter().map(|bound| match program.types[program[bound.global].ty] {
            Type::Buffer(buffer) => buffer.major,
            _ => panic!(),
        });
    assert_eq!(majors.collect::<Vec<_>>(), [Major::Outer, Major::Inner]);
}
