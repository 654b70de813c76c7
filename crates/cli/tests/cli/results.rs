//! Shaders that the language's own compiler reads in a way that is easy to miss.

use crate::support::{ENGINES, Shader, project_shader, words};

fn trap(name: &str) -> Shader {
    Shader::new(name, &project_shader(&format!("results/{name}")))
}

/// What `o` holds after these statements, on each engine.
fn gives(name: &str, declarations: &str, statements: &str, expected: &[u32]) {
    let head = format!("//! buffer o {}\n", expected.len());
    let source = match name.ends_with(".comp") {
        true => format!(
            "{head}#version 450\nlayout(binding = 9) buffer O {{ uint o[]; }};\n{declarations}
            void main() {{ {statements} }}"
        ),
        false => format!(
            "{head}RWStructuredBuffer<uint> o;\n{declarations}
            [numthreads(1, 1, 1)] void main() {{ {statements} }}"
        ),
    };
    let memory = if name.ends_with(".comp") { "O" } else { "o" };
    for engine in ENGINES {
        assert_eq!(words(&Shader::new(name, &source).output(engine, memory)), expected, "{engine}");
    }
}

#[test]
fn traps_meet_their_own_expectations() {
    let names = "c-layout-bool.slang glsl-mod-double.comp min16-overload.hlsl private-member.slang \
        slang-generic-overload.slang trailing-comma.slang sample-in-compute.hlsl texture-atomic.hlsl \
        uniform-initialiser.comp";
    for name in names.split(' ') {
        trap(name).command("run --engine cpu").succeeds();
    }
}

#[test]
fn traps_get_their_messages() {
    let warnings = [
        ("accepted-missing-return.slang", "a path through `f` returns no value"),
        ("comment-backslash.hlsl", "makes the next line a part of the comment"),
        ("for-scope.hlsl", "`i` is used after its loop"),
        ("misspelt-attribute.hlsl", "did you mean `vk::binding`"),
    ];
    for (name, message) in warnings {
        let outcome = trap(name).command("compile --target reflection").succeeds();
        assert!(outcome.stderr.contains(message), "{name}: {}", outcome.stderr);
    }
    let redeclared = trap("accepted-loop-redeclaration.comp");
    redeclared.command("compile --target reflection").fails(1, &["redefinition of `i`"]);
}

#[test]
fn a_loop_variable_keeps_its_value_after_the_loop() {
    let statements = "for (uint i = 0; i < 3; i++) {} o[0] = i;
        for (uint i = 5; i < 7; i++) {} if (true) { o[1] = i; }
        uint j = 1; for (uint j = 0; j < 4; j++) {} o[2] = j;";
    gives("a.hlsl", "", statements, &[3, 7, 1]);
}

#[test]
fn overloads_differ_by_least_precision() {
    let declarations = "typedef min16float real; struct S { min16float2 m; float f; };
        uint f(float x) { return 1; } uint f(real x) { return 2; }";
    let statements = "S s = (S)0; real r = 1;
        o[0] = f(s.f); o[1] = f(s.m.x); o[2] = f(r * 2.0); o[3] = f(r + s.f);
        o[4] = f((min16float)s.f); o[5] = f(abs(r)); o[6] = f(1.0f);";
    gives("a.hlsl", declarations, statements, &[1, 2, 2, 1, 2, 2, 1]);
}

#[test]
fn a_generic_sees_casts_to_its_parameter_by_its_constraints() {
    let declarations = "uint which<T : IInteger>(T x) { return 1; } uint which(int x) { return 2; }
        uint both<T : IInteger>(T x) { let y = T(1); return which(y) * 10 + which(int(2)); }";
    gives("a.slang", declarations, "o[0] = both(3);", &[12]);
}

#[test]
fn glsl_remainders_follow_the_divisor_unless_they_are_constant() {
    let statements = "int a = -7, b = 3; ivec2 v = ivec2(7, -6) % -b; a %= b;
        o[0] = a; o[1] = v.x; o[2] = v.y; o[3] = -7 % 3;";
    gives("a.comp", "", statements, &[2, -2i32 as u32, 0, u32::MAX]);
}

#[test]
fn bools_of_a_c_layout_are_read_and_written_as_bytes() {
    let source = "//! buffer items 2
        struct Item { bool live; bool2 pair; bool seen; uint key; }
        RWStructuredBuffer<Item, CDataLayout> items;
        void raise(out bool flag) { flag = true; }
        [numthreads(1, 1, 1)] void main() {
            items[0] = Item(true, bool2(false, true), false, 7);
            Item copy = items[0];
            items[1].pair.x = copy.live;
            items[1].live |= items[0].pair.y;
            raise(items[1].seen);
            items[1].key = items.Load(0).key + 1;
        }";
    let bytes = Shader::new("a.slang", source).output("cpu", "items");
    assert_eq!(bytes, [1, 0, 1, 0, 7, 0, 0, 0, 1, 1, 0, 1, 8, 0, 0, 0]);
}

#[test]
fn an_operand_is_kept_aside_where_a_call_changes_the_other() {
    let declarations = "static uint g = 1; uint bump() { g += 10; return 1; }
        uint outer() { return bump(); } uint twice(inout uint x) { x *= 2; return 1; }";
    let statements = "g += outer(); o[0] = g; uint a = 3; a += twice(a); o[1] = a;";
    gives("a.hlsl", declarations, statements, &[12, 7]);
}

/// The script's own `expect` lines decide.
fn passes(name: &str, source: &str) -> String {
    Shader::new(name, source).command("run --engine cpu").succeeds().stderr
}

#[test]
fn atomics_on_a_texel_give_the_value_before() {
    passes(
        "a.hlsl",
        "//! texture t 2 1 2
        //! texture f 1 1 = 1.5
        //! buffer o 12
        //! run main 2
        //! expect o = 1, 1, 1, 1, 1, 1, 1, 1, 1, 8, 5, 3
        RWTexture2DArray<uint> t; RWTexture2D<float> f; RWStructuredBuffer<uint> o;
        [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
            uint ticket, holder; float old;
            InterlockedAdd(t[uint3(0, 0, 1)], 1, ticket);
            o[ticket] += 1;
            InterlockedCompareExchange(t[uint3(1, 0, 0)], 0, 5, holder);
            if (holder == 0) InterlockedAdd(o[8], 1); else InterlockedMax(o[10], holder);
            InterlockedMax(o[9], ticket + 1);
            if (id == 0) { InterlockedExchange(f[uint2(0, 0)], 2.0, old); o[11] = old * 2; }
        }",
    );
}

#[test]
fn msl_refuses_the_atomics_on_a_texel_that_it_lacks() {
    trap("texture-atomic.hlsl")
        .command("compile --target msl")
        .fails(1, &["an atomic on a texture"]);
}

#[test]
fn a_sample_in_a_compute_shader_takes_its_level_from_the_quad() {
    let source = |size: &str, expected: &str| {
        format!(
            "//! texture t 16 16 mips 0 = mip
            //! sampler s nearest
            //! buffer o 4
            //! expect o = {expected}
            Texture2D<float> t; SamplerState s; RWStructuredBuffer<float> o;
            float at(float2 uv) {{ return t.SampleBias(s, uv, 1.0, int2(1, 0)); }}
            [numthreads({size})]
            void main(uint i : SV_GroupIndex) {{ o[i] = at(float2(i & 1, i >> 1) * 0.25); }}"
        )
    };
    assert!(!passes("a.hlsl", &source("4, 1, 1", "3")).contains("warning"));
    assert!(passes("a.hlsl", &source("2, 2, 1", "1")).contains("takes no derivatives here"));
}

#[test]
fn a_uniform_starts_with_its_initialiser_until_it_is_set() {
    passes(
        "a.comp",
        "//! buffer o 5
        //! set given = 7
        //! expect o = 3, -4, 1, 7, 0.25
        #version 430
        struct S { bool on; float k[2]; };
        uniform mat2 m = mat2(1, 2, 3, 4); uniform int i = -4; uniform float given = 1.0;
        uniform S s = S(true, float[](0.0, 0.25));
        layout(std430, binding = 0) buffer O { float o[]; };
        void main() { o[0] = m[1][0]; o[1] = i; o[2] = float(s.on); o[3] = given; o[4] = s.k[1]; }",
    );
}

#[test]
fn a_pack_of_voids_leaves_only_its_effects() {
    let source = "//! buffer o 2
        //! expect o = 123, 1
        RWStructuredBuffer<uint> o;
        void push(uint digit) { o[0] = o[0] * 10 + digit; }
        void inner<each T>(expand each T rest) {}
        void keep<each T>(uint first, expand each T rest) { o[1] = first; inner(expand each rest); }
        [numthreads(1, 1, 1)] void main() { push(1); keep(o[0], push(2), push(3)); }";
    passes("a.slang", source);
    let hlsl = Shader::new("a.slang", source).command("compile --target hlsl").succeeds().stdout;
    Shader::new("a.hlsl", &hlsl).command("compile --target reflection").succeeds();
}

#[test]
fn a_last_case_without_code_gets_a_break() {
    let source = "RWStructuredBuffer<uint> o;
        [numthreads(1, 1, 1)] void main() { switch (o[0]) { case 1: o[1] = 1; break; case 8: {} } }";
    let glsl = Shader::new("a.hlsl", source).command("compile --target glsl").succeeds().stdout;
    assert!(glsl.split_once("case 8").unwrap().1.contains("break;"), "{glsl}");
}

#[test]
fn demote_stays_itself() {
    let source = "#version 450\n#extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) in float x; layout(location = 0) out float y;
        void main() { if (x > 0.0) demote; y = dFdx(x); }";
    for (target, word) in [("glsl", "demote;"), ("spirv-asm", "OpDemoteToHelperInvocation")] {
        let written = Shader::new("a.frag", source).command(&format!("compile --target {target}"));
        assert!(written.succeeds().stdout.contains(word), "{target}");
    }
}

#[test]
fn a_store_to_a_property_keeps_no_value_that_nothing_reads() {
    let source = "RWStructuredBuffer<uint> o;
        struct S { uint v; property uint p { get { return v; } set { v = newValue; } } }
        [numthreads(1, 1, 1)] void main() { S s = { 1 }; s.p += 2; o[0] = s.v; }";
    let hlsl = Shader::new("a.slang", source).command("compile --target hlsl").succeeds().stdout;
    let store = hlsl.lines().find(|line| line.contains("+= 2")).unwrap();
    assert!(!store.contains("uint"), "{hlsl}");
}

#[test]
fn a_length_follows_a_specialisation_constant_through_locals_and_functions() {
    let said = passes(
        "a.comp",
        "//! buffer o 2
        //! set N = 7
        //! expect o = 14, 5
        #version 450
        layout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer O { int o[]; };
        void main() {
            const int twice = N * 2;
            precise float a[twice], b[max(N % 4, 1) + (N > 1 && N < 9 ? 2 : 0)];
            o[0] = a.length(); o[1] = b.length();
        }",
    );
    assert!(!said.contains("warning"), "{said}");
}
