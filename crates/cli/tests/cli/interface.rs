//! What reflection shows of a shader's interface, and how runs honour it.

use crate::support::{ENGINES, Shader, floats, project_shader, words};
use serde_json::Value;

fn trap(name: &str) -> Shader {
    Shader::new(name, &project_shader(&format!("interface/{name}")))
}

fn resource(shader: &Shader, name: &str) -> Value {
    let reflection = shader.command("compile --target reflection").succeeds().stdout;
    let reflection: Value = serde_json::from_str(&reflection).unwrap();
    let mut resources = reflection["resources"].as_array().unwrap().iter();
    resources.find(|resource| resource["name"] == name).unwrap().clone()
}

fn offsets(ty: &Value) -> Vec<u64> {
    let members = ty["shape"]["struct"].as_array().unwrap();
    members.iter().map(|member| member["offset"].as_u64().unwrap()).collect()
}

fn compute(script: &str, declarations: &str, statements: &str) -> Shader {
    let script: String = script.lines().map(|line| format!("//! {}\n", line.trim())).collect();
    let source = format!("{script}#version 450\n{declarations}\nvoid main() {{ {statements} }}");
    Shader::new("shader.comp", &source)
}

#[test]
fn traps_meet_their_own_expectations() {
    for name in ["aliased-binding.comp", "spec-array-size.comp", "empty-until-set.comp"] {
        for engine in ENGINES {
            let outcome = trap(name).command(&format!("run --engine {engine}")).succeeds();
            assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
        }
    }
    // WebGPU can give neither, so Auto takes the CPU.
    for name in ["bytes.comp", "attributes.hlsl"] {
        trap(name).command("run").succeeds();
    }
}

#[test]
fn a_register_places_a_loose_uniform() {
    let globals = resource(&trap("register-c.hlsl"), "$Globals");
    assert_eq!(offsets(&globals["kind"]["buffer"]["ty"]), [0, 64]);
    let source = "float late; float4 b : register(c2); RWStructuredBuffer<float> o;
        [numthreads(1, 1, 1)] void main() { o[0] = late + b.x; }";
    let globals = resource(&Shader::new("late.hlsl", source), "$Globals");
    assert_eq!(offsets(&globals["kind"]["buffer"]["ty"]), [32, 48]);
}

#[test]
fn scalar_layout_uses_the_padding_after_a_struct() {
    let block = resource(&trap("scalar-tail.comp"), "B");
    assert_eq!(offsets(&block["kind"]["buffer"]["ty"]), [0, 12, 16, 44]);
    let source =
        "struct S { double d; float f; }; struct B { S s; float after; S two[2]; float last; };
        ConstantBuffer<B, ScalarDataLayout> scalar; ConstantBuffer<B, CDataLayout> c;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() {}";
    let shader = Shader::new("tail.slang", source);
    assert_eq!(offsets(&resource(&shader, "scalar")["kind"]["buffer"]["ty"]), [0, 12, 16, 44]);
    assert_eq!(offsets(&resource(&shader, "c")["kind"]["buffer"]["ty"]), [0, 16, 24, 56]);
}

#[test]
fn scalar_layout_survives_in_hlsl() {
    let declarations = "#extension GL_EXT_scalar_block_layout : require
        struct S { double d; float f; }; struct B { S s; float after; };
        layout(binding = 0, scalar) buffer O { B o[]; };";
    let shader = compute("", declarations, "o[1].after = 1.0;");
    let hlsl = shader.command("compile --target hlsl").succeeds().stdout;
    let written = Shader::new("shader.hlsl", &hlsl).with_file("in.bin", [0; 32]);
    let name = if hlsl.contains("Buffer O") { "O" } else { "o" };
    written
        .command(&format!("run --engine cpu --input {name}=in.bin --output {name}=o.bin"))
        .succeeds();
    assert_eq!(floats(&written.file("o.bin")), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn reflection_has_slangs_layout_on_direct3d_where_it_differs() {
    let source = "cbuffer C { float a; float3 b; }; RWStructuredBuffer<float> o;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { o[0] = a + b.x; }";
    let shader = Shader::new("shader.slang", source);
    let buffer = &resource(&shader, "C")["kind"]["buffer"];
    assert_eq!(offsets(&buffer["ty"]), [0, 16]);
    let [other] = &buffer["other_layouts"].as_array().unwrap()[..] else { panic!("{buffer}") };
    assert_eq!((other["api"].as_str(), offsets(&other["ty"])), (Some("Direct3D"), vec![0, 4]));
    assert!(resource(&shader, "o")["kind"]["buffer"]["other_layouts"].is_null());
}

const VIEWS: &str = "layout(binding = 0) readonly buffer F { float f[]; };
    layout(binding = 0) buffer U { uvec2 u[]; };
    layout(binding = 1) buffer O { uint o[]; };";

#[test]
fn each_block_at_a_binding_sees_what_another_writes() {
    let script = "buffer f 4 = 1, 2, 3, 4
        buffer o 2
        set u[0].y = 0x40a00000
        run main 1
        expect f = 1, 5, 8, 4
        expect u[1].x = 0x41000000
        expect o = 8, len(u)";
    let statements = "u[1].x = floatBitsToUint(f[1] + f[2]); o[0] = uint(f[2]); o[1] = u.length();";
    for engine in ENGINES {
        compute(script, VIEWS, statements).command(&format!("run --engine {engine}")).succeeds();
    }
}

#[test]
fn a_file_for_any_block_at_a_binding_is_its_memory() {
    let input: Vec<u8> = [1f32, 2.0, 3.0, 4.0].iter().flat_map(|it| it.to_le_bytes()).collect();
    for (script, name) in [("buffer o 1", "U"), ("buffer o 1\nbuffer f 64", "u"), ("", "F")] {
        let shader = compute(script, VIEWS, "u[0] = u[1]; o[0] = f.length();");
        let shader = shader.with_file("in.bin", &input);
        let options = format!("--input {name}=in.bin --output F=f.bin --output O=o.bin");
        shader.command(&format!("run --engine cpu {options}")).succeeds();
        assert_eq!(floats(&shader.file("f.bin")), [3.0, 4.0, 3.0, 4.0]);
        assert_eq!(words(&shader.file("o.bin"))[0], 4);
    }
    let twice = compute("buffer f 2\nbuffer u 1", VIEWS, "");
    twice.command("run").fails(1, &["`U` shares the memory of `F`"]);
}

#[test]
fn another_memory_takes_the_place_of_every_block_at_a_binding() {
    let script =
        "buffer f 2 = 1\nbuffer spare 2 = 7\nbuffer o 1\nrun main 1 F=spare\nexpect o = 14";
    let statements = "o[0] = uint(f[0] + uintBitsToFloat(u[0].y));";
    for engine in ENGINES {
        compute(script, VIEWS, statements).command(&format!("run --engine {engine}")).succeeds();
    }
}

#[test]
fn uniform_blocks_share_a_binding_too() {
    let declarations = "layout(binding = 0) uniform Small { uint first; };
        layout(binding = 0) uniform Large { uvec4 all[3]; };
        layout(binding = 1) buffer O { uint o[]; };";
    let script = "buffer o 1\nset all = 10\nset first = 5\nrun main 1\nexpect o = 20";
    let shader = compute(script, declarations, "o[0] = first + all[0].x + all[2].w;");
    for engine in ENGINES {
        shader.command(&format!("run --engine {engine}")).succeeds();
    }
}

#[test]
fn a_constant_sizes_arrays_and_workgroups_in_each_dispatch() {
    let declarations = "layout(local_size_x_id = 0) in;
        layout(constant_id = 0) const uint WIDTH = 1;
        layout(constant_id = 1) const uint N = 1;
        struct Row { uint cells[N * 2]; };
        shared Row rows[WIDTH];
        layout(binding = 0) buffer O { uint o[]; };";
    let statements = "uint x = gl_LocalInvocationID.x;
        Row own;
        for (uint i = 0; i < N * 2; i++) own.cells[i] = i + 1;
        rows[x] = own;
        barrier();
        o[x] = 0;
        for (uint i = 0; i < rows[0].cells.length(); i++) o[x] += rows[WIDTH - 1 - x].cells[i];";
    let script = "buffer o 3
        set WIDTH = 2
        set N = 2
        run main 1
        expect o = 10, 10, 0
        set WIDTH = 3
        set N = 3
        run main 1
        expect o = 21";
    for engine in ENGINES {
        compute(script, declarations, statements)
            .command(&format!("run --engine {engine}"))
            .succeeds();
    }
}

#[test]
fn a_constant_lays_out_a_buffer_before_the_first_run() {
    let declarations = "layout(constant_id = 0) const uint N = 2;
        layout(binding = 0) buffer B { uint list[N]; };";
    let fill = "for (uint i = 0; i < N; i++) list[i] += i;";
    let script = "set N = 5\nset list[4] = 10\nrun main 1";
    for engine in ENGINES {
        assert_eq!(
            words(&compute(script, declarations, fill).output(engine, "B")),
            [0, 1, 2, 3, 14]
        );
    }
    let outside = compute("", declarations, fill);
    outside.command("run --set N=3 --output B=b.bin").succeeds();
    assert_eq!(words(&outside.file("b.bin")), [0, 1, 2]);
    let late = compute("run main 1\nset N = 5\nrun main 1", declarations, fill);
    late.command("run").fails(1, &["`N` sizes a resource, so it can be set only once"]);
}

#[test]
fn a_constant_of_64_bits_can_be_set() {
    let declarations = "#extension GL_ARB_gpu_shader_int64 : require
        layout(constant_id = 0) const uint64_t BIG = 1;
        layout(binding = 0) buffer O { uint o[]; };";
    let script = "buffer o 1\nset BIG = 0x700000000\nrun main 1\nexpect o = 7";
    compute(script, declarations, "o[0] = uint(BIG >> 32);").command("run --engine cpu").succeeds();
}

/// Rows of 4-bit weights with a scale for each 8, as language models keep them.
#[test]
fn a_quantised_product_agrees_with_the_host() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const uint ROWS = 1;
        struct Group { float16_t scale; uint8_t nibbles[4]; };
        struct Pairs { float16_t scale; uint16_t nibbles[2]; };
        layout(binding = 0) readonly buffer A { Group groups[]; };
        layout(binding = 0) readonly buffer A16 { Pairs pairs[]; };
        layout(binding = 1) readonly buffer X { float x[]; };
        layout(binding = 1) readonly buffer X4 { vec4 x4[]; };
        layout(binding = 2) buffer Y { float y[]; };";
    let statements = "float sums[ROWS];
        for (uint row = 0; row < ROWS; row++) {
            uint at = gl_WorkGroupID.x * ROWS + row;
            sums[row] = 0;
            for (uint part = 0; part < 2; part++) {
                uvec4 weights = uvec4(pairs[at].nibbles[part]) >> uvec4(0, 4, 8, 12) & 15;
                sums[row] += dot(vec4(weights) - 8, x4[part]) * float(groups[at].scale);
            }
        }
        for (uint row = 0; row < ROWS; row++) y[gl_WorkGroupID.x * ROWS + row] = sums[row];";
    let nibble = |row: u32, column: u32| (row * 5 + column * 3) % 16;
    let mut weights = Vec::new();
    for row in 0..4 {
        // The scale is 0.5.
        weights.extend(0x3800u16.to_le_bytes());
        weights.extend((0..4).map(|at| (nibble(row, 2 * at) | nibble(row, 2 * at + 1) << 4) as u8));
    }
    let term = |row, column| (nibble(row, column) as f32 - 8.0) * 0.5 * (column + 1) as f32;
    let expected: Vec<f32> =
        (0..4).map(|row| (0..8).map(|column| term(row, column)).sum()).collect();
    for (rows, engine) in [1, 2].into_iter().flat_map(|rows| ENGINES.map(|engine| (rows, engine))) {
        let script =
            format!("buffer x 8 = i + 1\nbuffer y 4\nset ROWS = {rows}\nrun main {}", 4 / rows);
        let shader = compute(&script, declarations, statements).with_file("a.bin", &weights);
        shader
            .command(&format!("run --engine {engine} --input A=a.bin --output Y=y.bin"))
            .succeeds();
        assert_eq!(floats(&shader.file("y.bin")), expected, "{rows} {engine}");
    }
}

#[test]
fn wave_size_bounds_the_subgroup() {
    for (attribute, option, lanes) in
        [("8, 16", "", 16), ("8, 64, 64", "", 64), ("8, 64", "--subgroup-size 4", 8)]
    {
        let source = format!(
            "//! buffer o 1\n//! run main 1\n//! expect o = {lanes}\nRWStructuredBuffer<uint> o;
            [WaveSize({attribute})] [numthreads(64, 1, 1)] void main() {{ o[0] = WaveGetLaneCount(); }}"
        );
        Shader::new("wave.hlsl", &source).command(&format!("run --engine cpu {option}")).succeeds();
    }
}
