//! What the WebGPU engine has to work around. Each shader's `expect` lines hold on both engines.

use crate::support::Shader;

/// Compare judges the checks on both, and every byte that is written must agree.
#[track_caller]
fn holds(name: &str, source: &str) -> String {
    holds_with("", name, source)
}

#[track_caller]
fn holds_with(flags: &str, name: &str, source: &str) -> String {
    let outcome =
        Shader::new(name, source).command(&format!("run --engine compare {flags}")).succeeds();
    assert!(
        outcome.stdout.contains('✓') && outcome.stdout.contains("The two engines agree."),
        "{outcome:?}"
    );
    outcome.stdout
}

#[test]
fn sampled_textures_of_every_shape() {
    holds(
        "a.wgsl",
        "
        //! texture line 4 = x
        //! texture flat 4 4 mips 3 = x + 10 * mip
        //! texture layers 2 2 3 = z
        //! texture volume 2 2 2 = i
        //! texture cube 2 2 = z
        //! texture whole 2 2 rg8sint = -i - c
        //! sampler blend linear repeat
        //! expect out = 3, 0.5, 1.5, 10.5, 2, 7, 4, -4
        @group(0) @binding(0) var line: texture_1d<f32>;
        @group(0) @binding(1) var flat: texture_2d<f32>;
        @group(1) @binding(0) var layers: texture_2d_array<f32>;
        @group(2) @binding(0) var volume: texture_3d<f32>;
        @group(3) @binding(0) var cube: texture_cube<f32>;
        @group(9) @binding(0) var whole: texture_2d<i32>;
        @group(9) @binding(1) var blend: sampler;
        @group(9) @binding(2) var<storage, read_write> out: array<f32, 8>;
        @compute @workgroup_size(1) fn main() {
            out = array(
                textureLoad(line, 3, 0).x,
                textureSampleLevel(flat, blend, vec2(0.25, 0.5), 0).x,
                textureSampleLevel(flat, blend, vec2(0.0, 0.5), 0).x,
                textureSampleLevel(flat, blend, vec2(0.5), 1).x,
                textureLoad(layers, vec2(1), 2, 0).x,
                textureLoad(volume, vec3(1), 0).x,
                textureSampleLevel(cube, blend, vec3(0, 0, 1), 0).x,
                f32(textureLoad(whole, vec2(1), 0).y));
        }",
    );
}

#[test]
fn depth_textures_are_filled_and_compared() {
    holds(
        "a.wgsl",
        "
        //! texture depths 2 2 2 = i / 8
        //! texture samples 2 2 = i / 4
        //! sampler closer nearest <
        //! expect out = 0.625, 1, 0, 0.75
        @group(0) @binding(0) var depths: texture_depth_2d_array;
        @group(0) @binding(1) var samples: texture_depth_multisampled_2d;
        @group(0) @binding(2) var closer: sampler_comparison;
        @group(0) @binding(3) var<storage, read_write> out: vec4f;
        @compute @workgroup_size(1) fn main() {
            out = vec4(
                textureLoad(depths, vec2(1, 0), 1, 0),
                textureSampleCompareLevel(depths, closer, vec2(0.75), 0, 0.25),
                textureSampleCompareLevel(depths, closer, vec2(0.75), 0, 0.5),
                textureLoad(samples, vec2(1), 2));
        }",
    );
}

#[test]
fn a_storage_texture_that_webgpu_lacks_is_written_and_then_sampled() {
    holds(
        "a.wgsl",
        "
        //! texture halves 3 2 = i + 0.1
        //! run double 3 2
        //! set halves[1][2].g = 7
        //! run look 1 seen=halves
        //! expect halves[0] = 2 * (x + 0.1)
        //! expect out = 10.203125, 7
        @group(0) @binding(0) var halves: texture_storage_2d<rg16float, read_write>;
        @group(0) @binding(1) var seen: texture_2d<f32>;
        @group(0) @binding(2) var<storage, read_write> out: vec2f;
        @compute @workgroup_size(1) fn double(@builtin(global_invocation_id) id: vec3u) {
            textureStore(halves, id.xy, 2 * textureLoad(halves, id.xy));
        }
        @compute @workgroup_size(1) fn look() { out = textureLoad(seen, vec2(2, 1), 0).xy; }",
    );
}

#[test]
fn textures_trade_places() {
    holds(
        "a.wgsl",
        "
        //! texture before 5 3 = i
        //! for turn in 0..3
        //!   run main 5 3
        //!   swap before after
        //! end
        //! expect before = i + 3
        @group(0) @binding(0) var before: texture_2d<u32>;
        @group(0) @binding(1) var after: texture_storage_2d<rgba8uint, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(after, id.xy, textureLoad(before, id.xy, 0) + 1);
        }",
    );
}

#[test]
fn set_can_change_half_a_word_between_dispatches() {
    holds("a.wgsl", "
        //! buffer data 5 = i
        //! run main
        //! set data[1] = 20
        //! set data[4] = 50
        //! run main
        //! expect data = 2, 21, 4, 5, 51
        enable f16;
        @group(0) @binding(0) var<storage, read_write> data: array<f16>;
        @compute @workgroup_size(5) fn main(@builtin(local_invocation_index) i: u32) { data[i] += 1; }");
}

#[test]
fn a_length_that_padding_would_change_is_left_to_the_cpu() {
    let source = "
        //! buffer data 3
        //! expect data[0] = 3
        enable f16;
        @group(0) @binding(0) var<storage, read_write> data: array<f16>;
        @compute @workgroup_size(1) fn main() { data[0] = f16(arrayLength(&data)); }";
    let shader = Shader::new("a.wgsl", source);
    shader.command("run --engine gpu").fails(1, &["multiple of 4 bytes"]);
    shader.command("run").fails(0, &["WebGPU was not used"]);
}

#[test]
fn printf_names_the_invocation_and_line() {
    let printed = holds(
        "a.hlsl",
        r#"//! expect result = 1
        RWStructuredBuffer<uint> result;
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {
            if (id % 63 == 0) printf("%u: %v2f %d\n", id, float2(id, 0.5), -7);
            result[id] = 1;
        }"#,
    );
    assert!(
        printed
            .starts_with("a.hlsl:4 (0, 0, 0): 0: 0.000000, 0.500000 -7\na.hlsl:4 (63, 0, 0): 63: "),
        "{printed}"
    );
}

#[test]
fn printf_says_when_it_was_cut() {
    let source = "//! run main 200\n[numthreads(64, 1, 1)] void main() { printf(\"x\"); }";
    for engine in crate::support::ENGINES {
        let printed = Shader::new("a.hlsl", source)
            .command(&format!("run --engine {engine}"))
            .succeeds()
            .stdout;
        assert_eq!(printed.lines().last(), Some("printf output was cut: 2800 more lines"));
    }
}

#[test]
fn push_constants_and_specialisation_constants() {
    holds(
        "a.comp",
        "#version 450
        //! buffer values 4
        //! set scale = 3
        //! set BIAS = 5
        //! run main
        //! set scale = 10
        //! run main
        //! expect values = 13 * i + 10
        layout(local_size_x = 4) in;
        layout(constant_id = 7) const uint BIAS = 1;
        layout(push_constant) uniform Push { uint unused; uint scale; };
        layout(binding = 0) buffer Values { uint values[]; };
        void main() { values[gl_LocalInvocationIndex] += scale * gl_LocalInvocationIndex + BIAS; }",
    );
}

#[test]
fn counters_belong_to_their_buffers() {
    holds(
        "a.hlsl",
        "
        //! buffer source 4 = 5
        //! buffer kept 4
        //! set source.counter = 3
        //! expect kept = 6, 6, 0, 0
        //! expect source.counter = 1
        //! expect kept.counter = 2
        ConsumeStructuredBuffer<uint> source;
        AppendStructuredBuffer<uint> kept;
        [numthreads(2, 1, 1)] void main() { kept.Append(source.Consume() + 1); }",
    );
}

#[test]
fn arrays_of_resources_take_any_index() {
    holds(
        "a.hlsl",
        "
        //! buffer parts[0] 2 = 1
        //! buffer parts[1] 3 = 20
        //! buffer parts[2] 4 = 300
        //! texture maps 2 2 = 0.5
        //! set maps[1] = 2
        //! buffer result 3
        //! expect result = 3.5, 25, 304.5
        //! expect parts[1] = 20, 21, 20
        //! expect parts[2][0] = 7
        RWStructuredBuffer<uint> parts[3];
        Texture2D<float> maps[2];
        RWStructuredBuffer<float> result;
        [numthreads(3, 1, 1)] void main(uint id : SV_DispatchThreadID) {
            uint count, stride, before;
            parts[NonUniformResourceIndex(id)].GetDimensions(count, stride);
            InterlockedAdd(parts[NonUniformResourceIndex(id)][1], 1, before);
            result[id] = before + count + maps[NonUniformResourceIndex(id % 2)].Load(int3(1, 1, 0));
            if (id == 2) parts[id][0] = 7;
        }",
    );
}

#[test]
fn more_tensors_than_bindings_are_packed() {
    let count = 12;
    let each = |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let script = each(|n| format!("//! tensor t{n} 2 3 = i\n//! expect t{n} = i == 4 ? {n} : i\n"));
    let declarations = each(|n| format!("uniform tensorARM<int8_t, 2> t{n};\n"));
    let writes = each(|n| format!("tensorWriteARM(t{n}, uint[](1, 1), int8_t({n}));\n"));
    let extensions = "#extension GL_ARM_tensors : enable\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n";
    holds_with(
        "--baseline",
        "a.comp",
        &format!("#version 460\n{extensions}{script}{declarations}void main() {{\n{writes}}}"),
    );
}

#[test]
fn nan_is_unequal_and_integers_widen_by_their_own_sign() {
    holds(
        "a.hlsl",
        "
        //! buffer floats = nan, 1
        //! buffer words = -2, 0
        //! expect result = 1, 0, 0xfffffffffffffffe, 0xfffffffe
        StructuredBuffer<float> floats;
        StructuredBuffer<int> words;
        RWStructuredBuffer<uint64_t> result;
        [numthreads(1, 1, 1)] void main() {
            result[0] = floats[0] != floats[1];
            result[1] = floats[1] != floats[1];
            result[2] = uint64_t(words[0]);
            result[3] = int64_t(uint(words[0]));
        }",
    );
}

#[test]
fn pointers_to_parts_and_indices_past_the_end() {
    holds(
        "a.wgsl",
        "
        //! buffer data 4 = i + 1
        //! expect data = 1, 12, 21, 5
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<private> kept = array(20u, 30u);
        fn bump(p: ptr<function, u32>, q: ptr<private, u32>) { *p += 1u; *q += 1u; }
        @compute @workgroup_size(1) fn main() {
            var pair = array(10u, 11u);
            bump(&pair[data[0]], &kept[0]);
            data[1] = pair[1];
            data[2] = kept[0];
            data[data[0] + 99u] += 1u;
        }",
    );
}

#[test]
fn half_is_exact_on_an_adapter_without_it() {
    let source = "
        //! buffer data = 2048, 1, 0.1, 0
        //! expect data = 2048, 1, 0.1, 0.2998
        RWStructuredBuffer<half> data;
        [numthreads(1, 1, 1)] void main() { data[0] = data[0] + data[1] + data[1]; data[3] = data[2] * 3.0h; }";
    holds_with("--baseline", "a.hlsl", source);
}

#[test]
fn a_missing_feature_is_named_and_auto_falls_back() {
    let source =
        "RWStructuredBuffer<double> data;\n[numthreads(1, 1, 1)] void main() { data[0] += 1; }";
    let shader = Shader::new("a.hlsl", source);
    shader.command("run --engine gpu --baseline").fails(1, &["no 64-bit floats"]);
    shader.command("run --baseline").fails(0, &["WebGPU was not used"]);
    // Auto passes a software adapter over before it meets the shader, and Compare does not.
    let outcome = shader.command("run --engine compare --baseline");
    outcome.fails(1, &["WebGPU was not used: WebGPU has no 64-bit floats"]);
    shader.command("run --engine gpu").succeeds();
}

#[test]
fn a_workgroup_past_the_adapters_limit_is_named() {
    let shader = Shader::new("a.wgsl", "@compute @workgroup_size(32, 32) fn main() {}");
    shader
        .command("run --engine gpu --baseline")
        .fails(1, &["32 × 32 × 1", "allows 256 invocations"]);
}

#[test]
fn past_the_end_of_an_hlsl_buffer_reads_zero_and_writes_nothing() {
    let source = "
        //! buffer data = 9, 5, 7
        //! expect data = 9, 0, 7
        RWStructuredBuffer<uint> data;
        [numthreads(1, 1, 1)] void main() { data[1] = data[data[0]]; data[data[0]] = 1; }";
    holds("a.hlsl", source);
}
