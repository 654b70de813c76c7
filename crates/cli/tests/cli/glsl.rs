//! GLSL, and the built-in functions of every dialect, through whole runs and compiles.

use crate::support::{ENGINES, Shader, floats, project_shader, words};

fn project(path: &str) -> Shader {
    Shader::new(path.rsplit('/').next().unwrap(), &project_shader(path))
}

/// A compute shader with `declarations` and a `main` that holds `body`.
fn compute(declarations: &str, body: &str) -> Shader {
    let extensions = [
        "ARM_tensors",
        "EXT_shader_explicit_arithmetic_types",
        "KHR_memory_scope_semantics",
        "EXT_debug_printf",
        "EXT_float_e4m3",
        "EXT_scalar_block_layout",
        "EXT_null_initializer",
    ];
    let extensions = extensions.map(|name| format!("#extension GL_{name} : enable\n")).concat();
    Shader::new(
        "a.comp",
        &format!("#version 460\n{extensions}{declarations}\nvoid main() {{ {body} }}"),
    )
}

#[track_caller]
fn gives(shader: &Shader, expected: &[u32]) {
    for engine in ENGINES {
        assert_eq!(
            words(&shader.output(engine, "data"))[..expected.len()],
            *expected,
            "on the {engine}"
        );
    }
}

#[test]
fn traps_give_their_right_results() {
    gives(&project("traps/glsl-atomic-add.comp"), &[36]);
    gives(&project("traps/glsl-const-case-label.comp"), &[20, 30, u32::MAX]);
    gives(&project("traps/glsl-short-circuit.comp"), &[0, 7, 0]);
    for engine in ENGINES {
        let inverse = project("traps/glsl-inverse.comp").output(engine, "data");
        assert_eq!(floats(&inverse)[..4], [0.5, 0.0, -0.125, 0.25]);
    }
}

#[test]
fn built_in_functions_give_their_specified_values() {
    for name in ["functions.comp", "subgroups.comp", "intrinsics.hlsl", "tensor-product.comp"] {
        let shader = project(&format!("builtins/{name}"));
        for engine in ENGINES {
            let outcome = shader.command(&format!("run --engine {engine}")).succeeds();
            assert!(outcome.stdout.contains("✓ expect"), "{name}: {}", outcome.stdout);
        }
    }
}

#[test]
fn blocks_have_their_declared_layouts() {
    let members = "{ uint a; uvec3 b; uint c[2]; layout(row_major) mat2 m; } data;";
    let body =
        "data.a = 1; data.b.x = 2; data.c[1] = 3; data.m[0][1] = uintBitsToFloat(0x40000004u);";
    for (layout, offsets) in
        [("std140", [0, 4, 12, 20]), ("std430", [0, 4, 8, 12]), ("scalar", [0, 1, 5, 8])]
    {
        let mut expected = vec![0; offsets[3] + 1];
        for (offset, value) in offsets.into_iter().zip([1, 2, 3, 0x4000_0004]) {
            expected[offset] = value;
        }
        gives(&compute(&format!("layout({layout}) buffer B {members}"), body), &expected);
    }
}

#[test]
fn a_specialisation_constant_can_be_the_workgroup_size() {
    let declarations = "layout(local_size_x_id = 0) in; layout(constant_id = 0) const int N = 2;
        shared uint seen[N]; buffer B { uint data[]; };\n//! set N = 3";
    let body = "seen[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; barrier(); atomicAdd(data[0], seen[N - 1]);";
    gives(&compute(declarations, body), &[9]);
}

#[test]
fn scoped_atomics_and_empty_initialisers_run() {
    let declarations =
        "layout(local_size_x = 4) in; shared uint total = {}; buffer B { uint data[]; };";
    let body = "uvec2 zero = {};
        atomicAdd(total, 2u + zero.y, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
        atomicStore(data[0], atomicLoad(total, gl_ScopeWorkgroup, 0, 0), gl_ScopeDevice, 0, 0);";
    gives(&compute(declarations, body), &[8]);
}

#[test]
fn images_and_textures_are_read_and_written() {
    let declarations =
        "layout(r32ui) uniform uimageBuffer counts; layout(r32f) uniform image2D image;
        uniform sampler2D picture; buffer B { uint data[]; };
        //! buffer counts 3 = 5, 6, 7\n//! texture image 3 2\n//! texture picture 2 2 = 1";
    let body = "imageStore(image, ivec2(2, 1), vec4(9));
        data[0] = imageAtomicAdd(counts, 1, 10u) + imageSize(counts);
        data[1] = imageLoad(counts, 1).x + imageLoad(counts, 1).w;
        data[2] = uint(imageLoad(image, imageSize(image) - 1).x);
        data[3] = uint(textureProjLod(picture, vec3(1, 1, 2), 0.0).x) + textureSize(picture, 0).y;";
    gives(&compute(declarations, body), &[9, 17, 9, 3]);
}

#[test]
fn tensors_have_out_of_bounds_values_and_fp8_saturates() {
    let declarations =
        "uniform tensorARM<uint8_t, 2> t; buffer B { uint data[]; };\n//! tensor t 2 3 = i + 1";
    let body = "uint8_t row[3];
        tensorReadARM(t, uint[](1, 1), row, gl_TensorOperandsOutOfBoundsValueARM, uint8_t(99));
        for (int i = 0; i < 3; i++) data[i] = row[i];
        floate4m3_t largest;
        saturatedConvertEXT(largest, 1e6 + data[3]);
        data[3] = uint(float(largest));";
    gives(&compute(declarations, body), &[5, 6, 99, 448]);
}

#[test]
fn arrays_take_their_size_from_a_later_declaration_or_their_uses() {
    let declarations = "uint a[]; uint b[]; uint a[5]; buffer B { uint data[]; };";
    gives(&compute(declarations, "b[2] = 7; data[0] = a.length(); data[1] = b[2];"), &[5, 7]);
    let indexed = compute("uint b[]; buffer B { uint data[]; };", "b[data[0]] = 1;");
    indexed.command("compile -t hlsl").fails(1, &["needs a length"]);
}

#[test]
fn printf_prints() {
    let outcome = compute("", r#"debugPrintfEXT("%d of %v2u, 100%%\n", -1, uvec2(2, 3));"#)
        .command("run --engine cpu");
    let printed = outcome.succeeds().stdout;
    assert!(printed.contains("-1 of 2, 3, 100%"), "{printed}");
}

#[test]
fn vertex_and_fragment_shaders_compile_to_every_target() {
    let vertex = "#version 330\nin mat2 m; out V { flat int i; vec2 uv[2]; } v; uniform float scale;
        out gl_PerVertex { invariant vec4 gl_Position; };
        void main() { v.i = gl_VertexID; v.uv[1] = m[1]; gl_Position = vec4(m * vec2(scale), 0, 1); }";
    let fragment = "#version 310 es\nprecision mediump float; uniform highp sampler2DShadow depth;
        uniform sampler2D picture; in vec4 p; out vec4 color;
        void main() { color = textureProj(depth, p) * textureOffset(picture, p.xy, ivec2(1), 0.5); }";
    for shader in [Shader::new("a.vert", vertex), Shader::new("a.frag", fragment)] {
        for target in ["hlsl", "spirv-asm", "wgsl", "msl", "glsl"] {
            assert!(
                shader.command(&format!("compile -t {target}")).succeeds().stdout.contains("main")
            );
        }
    }
}

#[test]
fn faults_are_named() {
    let tensor = "readonly uniform tensorARM<float, 2> t; uint at[2]; float f;";
    for (declarations, body, message) in [
        (tensor, "tensorWriteARM(t, at, f);", "cannot be used on something `readonly`"),
        (tensor, "tensorReadARM(t, uint[](0), f);", "takes coordinates of type `uint[2]`"),
        (tensor, "int i; tensorReadARM(t, at, i);", "takes a `float` or an array of them"),
        (tensor, "tensorReadARM(t, at, f, 2u, f);", "out-of-bounds value must be a constant"),
        (tensor, "tensorSizeARM(t, 2);", "a constant below the rank"),
        ("uniform tensorARM<floate4m3_t, 1> t;", "", "GL_ARM_tensors_float_e4m3"),
        ("", "bfloat16_t b;", "needs `#extension GL_EXT_bfloat16 : enable`"),
        ("", "subgroupAdd(1);", "GL_KHR_shader_subgroup_arithmetic"),
        ("", "uint local; atomicAdd(local, 1u);", "a member of a buffer or a `shared` variable"),
        ("", "gl_FragCoord;", "belongs to fragment shaders"),
        ("const uniform float a = 1;", "", "`uniform` cannot be combined with `const`"),
        ("struct S { int a[]; };", "", "an array in a struct needs a size"),
        ("", "float input;", "`input` is a reserved word"),
        ("buffer B { readonly int a; int b; };", "a = b;", "`a` is `readonly`"),
        ("layout(xfb_buffer = 0) buffer B { int a; };", "", "`xfb_buffer` is not supported"),
        (
            "uvec3 size = gl_WorkGroupSize; layout(local_size_x = 2) in;",
            "",
            "before the size is declared",
        ),
    ] {
        compute(declarations, body).command("compile -t hlsl").fails(1, &[message]);
    }
    let es = Shader::new("a.frag", "#version 300 es\nout vec4 color;\nvoid main() { int i = 1u; }");
    es.command("compile -t hlsl").fails(1, &["a.frag:2", "precision highp float", "a.frag:3"]);
}

#[test]
fn an_array_of_a_specialised_length_works_as_one_of_the_default_length() {
    let source = "#version 450
        //! buffer o 4
        layout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer B { uint o[]; };
        shared uint one[N], two[N][N + 1];
        uint[N] make() { return uint[](7u, 8u); }
        void main() {
            one[1] = 3u;
            uint a[N] = make(), b[N] = one, c[N > 1 ? 4 : 2];
            one = a;
            two[1][2] = 5u;
            o[0] = uint(a == uint[2](7u, 8u));
            o[1] = one[1] + b[1];
            o[2] = two[1][2];
            o[3] = c.length();
        }";
    for engine in ENGINES {
        assert_eq!(words(&Shader::new("a.comp", source).output(engine, "B")), [1, 11, 5, 4]);
    }
}
