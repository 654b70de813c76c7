//! The CPU engine against the GPU's, on what is easiest to get subtly wrong.

use crate::support::{Shader, floats, words};

const HEAD: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";

#[track_caller]
fn agree(source: &str) {
    println!("{source}");
    let shader = Shader::new("a.wgsl", source);
    let [cpu, gpu] = ["cpu", "gpu"].map(|engine| words(&shader.output(engine, "out")));
    assert!(cpu.iter().any(|&word| word != cpu[0]), "the output is too plain to prove anything");
    if let Some(at) = (0..cpu.len()).find(|&at| cpu[at] != gpu[at]) {
        panic!("word {at} is {:#x} on the CPU and {:#x} on the GPU", cpu[at], gpu[at]);
    }
}

#[test]
fn barriers_and_atomics() {
    agree(&format!(
        "//! buffer out 480
        //! run main 5
        {HEAD} var<workgroup> ring: array<u32, 96>; var<workgroup> counts: array<atomic<i32>, 4>;
        @compute @workgroup_size(96) fn main(@builtin(local_invocation_index) l: u32, @builtin(global_invocation_id) g: vec3u) {{
            var value = g.x * g.x;
            for (var round = 1u; round < 7u; round++) {{
                ring[l] = value;
                workgroupBarrier();
                value = value * 3u + ring[(l + round * 11u) % 96u];
                atomicMin(&counts[l % 2u], i32(value % 999u) - 500);
                atomicXor(&counts[2u + l % 2u], i32(value));
                workgroupBarrier();
            }}
            out[g.x] = value + u32(atomicLoad(&counts[l % 4u]));
        }}"
    ));
}

/// Compare gives the CPU engine the adapter's subgroup size.
#[test]
fn subgroups_and_quads_under_divergence() {
    let source = format!(
        "//! buffer out 768
        enable subgroups; {HEAD}
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) l: u32, @builtin(subgroup_invocation_id) lane: u32,
                                            @builtin(subgroup_size) size: u32) {{
            let v = l * l + 3u; let at = l * 12u;
            out[at] = subgroupShuffle(v, (lane * 3u + 1u) % size);
            out[at + 1u] = subgroupShuffleXor(v, 3u) + subgroupBroadcast(v, 2u);
            out[at + 2u] = select(0u, subgroupShuffleUp(v, 2u), lane >= 2u) + select(0u, subgroupShuffleDown(v, 1u), lane + 1u < size);
            out[at + 3u] = quadSwapX(v) + 3u * quadSwapY(v) + 5u * quadSwapDiagonal(v) + quadBroadcast(v, 1u);
            if l % 3u != 0u {{
                out[at + 4u] = subgroupInclusiveAdd(v) ^ subgroupExclusiveMul(v);
                out[at + 5u] = subgroupBroadcastFirst(v) + u32(subgroupElect());
                out[at + 6u] = subgroupBallot(v % 2u == 0u).x;
                out[at + 7u] = u32(subgroupMin(20 - i32(l))) + u32(subgroupMax(f32(v)));
            }} else {{
                out[at + 8u] = subgroupOr(v) - subgroupAnd(v) + subgroupXor(v) + u32(subgroupAll(l < 30u)) + u32(subgroupAny(l == 9u));
            }}
            for (var k = 0u; k < l % 4u; k++) {{ out[at + 9u + k] = subgroupAdd(v + k); }}
        }}"
    );
    let source = source.replacen(
        "enable subgroups;",
        "enable subgroups; diagnostic(off, subgroup_uniformity);",
        1,
    );
    let outcome = Shader::new("a.wgsl", &source).command("run --engine compare --json").succeeds();
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["summary"]["comparison"]["differences"], serde_json::json!([]));
}

#[test]
fn storage_formats() {
    for (format, scalar) in [
        ("rgba8unorm", "f32"),
        ("rgba8snorm", "f32"),
        ("rgba16float", "f32"),
        ("rgba8sint", "i32"),
        ("rg32uint", "u32"),
    ] {
        let value = if scalar == "f32" {
            "vec4f(v - 40) / 32.0 + 0.001953125".into()
        } else {
            format!("vec4<{scalar}>(v)")
        };
        let source = format!(
            "//! texture image 8 4
            @group(0) @binding(0) var image: texture_storage_2d<{format}, write>;
            @compute @workgroup_size(8, 4) fn main(@builtin(global_invocation_id) g: vec3u) {{
                let v = i32(g.x + 8u * g.y) * vec4(1, 2, 3, 4);
                textureStore(image, g.xy, {value});
            }}"
        );
        let shader = Shader::new("a.wgsl", &source);
        assert_eq!(shader.output("cpu", "image"), shader.output("gpu", "image"), "{format}");
    }
}

/// A GPU filters with weights of eight bits or so.
#[test]
fn sampling() {
    let flat = [
        "textureSampleLevel(t, s, p.xy, p.z * 2.0)",
        "textureSampleLevel(t, s, p.xy, 0.0, vec2(1, -2))",
        "textureGather(1, t, s, p.xy)",
        "textureLoad(t, vec2(l % 4u, l / 16u), 1)",
    ];
    let cases = [
        ("texture_2d<f32>", "8 8 mips 3", &flat[..]),
        (
            "texture_2d<f32>",
            "8 8 mips 3",
            &["textureSampleGrad(t, s, p.xy, vec2(0.25, 0.0), vec2(0.0, 0.125))"],
        ),
        ("texture_2d_array<f32>", "4 4 3", &["textureSampleLevel(t, s, p.xy, l % 4u, 0.0)"]),
        ("texture_3d<f32>", "4 4 4", &["textureSampleLevel(t, s, p, 0.0)"]),
        ("texture_cube<f32>", "4 4", &["textureSampleLevel(t, s, p - 0.4, 0.0)"]),
    ];
    for (ty, size, lookups) in cases {
        for sampler in ["linear repeat", "linear clamp", "nearest mirror"] {
            let stores: String = lookups
                .iter()
                .enumerate()
                .map(|(at, lookup)| format!("out[l * 4u + {at}u] = {lookup};"))
                .collect();
            let source = format!(
                "//! texture t {size} = rand(1)
                //! sampler s {sampler}
                //! buffer out 256
                @group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
                @group(0) @binding(1) var t: {ty}; @group(0) @binding(2) var s: sampler;
                @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) l: u32) {{
                    let p = vec3f(vec3(l * 7u, l * 13u + 5u, l * 29u + 11u) % 64u) / 32.0 - vec3(0.484375, 0.4765625, 0.4921875);
                    {stores}
                }}"
            );
            let shader = Shader::new("a.wgsl", &source);
            let [cpu, gpu] = ["cpu", "gpu"].map(|engine| floats(&shader.output(engine, "out")));
            assert!(cpu.iter().any(|&value| value > 0.5));
            for (at, (cpu, gpu)) in cpu.into_iter().zip(gpu).enumerate() {
                assert!(
                    (cpu - gpu).abs() < 0.02,
                    "{ty}, {sampler}, lane {}, {}: {cpu} on the CPU, {gpu} on the GPU",
                    at / 16,
                    lookups[at / 4 % 4]
                );
            }
        }
    }
}

/// Writes random WGSL whose results the language fixes exactly.
struct Generator(u64);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    /// Fills one of the templates. `U`, `I`, `F` and `B` stand for expressions, and `S` for statements.
    fn make(&mut self, kind: char, depth: u32) -> String {
        let (leaves, branches): (&[&str], &[&str]) = match kind {
            'U' => (
                &["a", "b", "i", "zero", "(zero + 7u)", "(zero - 1u)", "table[i % 5u]", "group"],
                &[
                    "(U + U)",
                    "(U - U)",
                    "(U * U)",
                    "(U / U)",
                    "(U % U)",
                    "(U % 16u)",
                    "(U & U)",
                    "(U | U)",
                    "(U ^ U)",
                    "(~U)",
                    "(U << (U & 31u))",
                    "(U >> (U & 31u))",
                    "min(U, U)",
                    "max(U, U)",
                    "select(U, U, B)",
                    "u32(I)",
                    "u32(B)",
                    "countOneBits(U)",
                    "reverseBits(U)",
                    "firstLeadingBit(U)",
                    "countLeadingZeros(U)",
                    "firstTrailingBit(U)",
                    "extractBits(U, U % 40u, U % 40u)",
                    "insertBits(U, U, U % 40u, U % 40u)",
                    "dot(vec3(U, U, a), vec2(b, U).yxy)",
                    "vec4(U, a, b, U)[U % 4u]",
                    "table[U % 5u]",
                    "pack4xU8Clamp(unpack4xU8(U) * 2u)",
                    "pick(U, U)",
                    "dot4U8Packed(U, U)",
                ],
            ),
            'I' => (
                &["i32(a)", "(i32(i) - 20)", "(i32(zero) - 1)", "i32(zero + 0x80000000u)"],
                &[
                    "(I + I)",
                    "(I * I)",
                    "(I / I)",
                    "(I % I)",
                    "(-I)",
                    "abs(I)",
                    "sign(I)",
                    "(I >> (U & 31u))",
                    "min(I, I)",
                    "i32(U)",
                    "i32(F)",
                    "firstLeadingBit(I)",
                    "extractBits(I, U % 40u, U % 40u)",
                ],
            ),
            // Small multiples of a quarter, so that no operation rounds.
            'F' => (
                &["(f32(a % 64u) * 0.25 - 8.0)", "f32(i)"],
                &[
                    "(F + F)",
                    "(F - F)",
                    "(F * 2.0)",
                    "floor(F)",
                    "ceil(F)",
                    "round(F)",
                    "trunc(F)",
                    "fract(F)",
                    "abs(F)",
                    "sign(F)",
                    "max(F, F)",
                    "step(F, F)",
                    "f32(I % 100)",
                    "select(F, F, B)",
                ],
            ),
            'B' => (
                &["(a < b)", "(i % 2u == 0u)", "(group == 1u)"],
                &[
                    "(U < U)",
                    "(U % 3u == 0u)",
                    "(I >= I)",
                    "(F <= F)",
                    "(F != F)",
                    "(B && B)",
                    "(B || B)",
                    "(!B)",
                    "any(vec2(B, B))",
                ],
            ),
            _ => (
                &["a = U;", "b += U;", "table[U % 5u] = U;", "total = total * 31u + U;"],
                &[
                    "S S",
                    "S S S",
                    "if B { S }",
                    "if B { S } else { S }",
                    "if B { S } else if B { S out[at] = total; return; }",
                    "for (var k = U % 3u; k < 4u; k++) { S if B { continue; } total += k; if B { break; } S }",
                    "{ var n = 0u; loop { S n++; continuing { total ^= n; break if n > i % 3u; } } }",
                    "switch U % 4u { case 0u { S } case 1u, 2u { if B { break; } S } default { S } }",
                    "{ let old = a; S b ^= old; }",
                    "{ var fresh = U; if B { fresh += U; } S total += fresh; }",
                    "bump(&b, U);",
                ],
            ),
        };
        let templates = if depth == 0 { leaves } else { branches };
        let template: Vec<char> = templates[self.below(templates.len())].chars().collect();
        let stands_alone =
            |at: usize| !template.get(at + 1).is_some_and(char::is_ascii_alphanumeric);
        let fill = |(at, &letter): (usize, &char)| match letter {
            'S' if stands_alone(at) => self.make('S', depth - 1),
            'U' | 'I' | 'F' | 'B' if stands_alone(at) && kind == 'S' => self.make(letter, 1),
            'U' | 'I' | 'F' | 'B' if stands_alone(at) => self.make(letter, depth - 1),
            _ => letter.to_string(),
        };
        template.iter().enumerate().map(fill).collect()
    }
}

/// Three workgroups of 40, each invocation with `results` words from `at` on.
fn random_shader(results: usize, body: &str) -> String {
    format!(
        "//! buffer out {}
        //! buffer input 240 = rand(7, 0, 4294967296)
        //! run main 3
        {HEAD} @group(0) @binding(1) var<storage> input: array<u32>;
        fn pick(x: u32, y: u32) -> u32 {{ for (var k = 0u; k < x % 4u; k++) {{ if (y >> k) % 2u == 1u {{ return k + x; }} }} return y; }}
        fn bump(p: ptr<function, u32>, by: u32) {{ if by % 2u == 0u {{ return; }} *p += by; }}
        @compute @workgroup_size(40) fn main(@builtin(global_invocation_id) g: vec3u, @builtin(num_workgroups) groups: vec3u) {{
            let i = g.x; let at = i * {results}u; let zero = groups.y - 1u; let group = i / 40u;
            var a = input[i]; var b = input[i + 120u]; var total = zero; var table = array(a, 1u, i, b, 9u);
            {body}
        }}",
        120 * results
    )
}

#[test]
fn random_expressions() {
    for seed in 0..4 {
        let mut generator = Generator(seed);
        let body: String =
            (0..24).map(|at| format!("out[at + {at}u] = {};\n", generator.make('U', 3))).collect();
        agree(&random_shader(24, &body));
    }
}

#[test]
fn random_divergent_control_flow() {
    for seed in 0..8 {
        let body = Generator(seed).make('S', 4);
        agree(&random_shader(
            1,
            &format!(
                "{body}\nout[at] = total + a + b + table[0] + table[1] + table[2] + table[3] + table[4];"
            ),
        ));
    }
}
