//! Slang's test lines and its playground's attributes.

use crate::support::{Shader, floats, words};

const ADD: &str = "
//DISABLE_TEST(compute):COMPARE_COMPUTE(filecheck-buffer=OFF):-vk -compute -entry missing
//TEST(compute):COMPARE_COMPUTE(filecheck-buffer=CHECK):-vk -compute -output-using-type -compute-dispatch 2,1,1
//TEST_INPUT: ubuffer(data=[1.5 -2.0], stride=4, count=4):name=source
StructuredBuffer<float> source;
//TEST_INPUT: set result = out ubuffer(data=[0 0 0 0], stride=4)
RWStructuredBuffer<float> result;
//TEST_INPUT: cbuffer(data=[10.0]):name Settings
cbuffer Settings { float offset; }
//TEST_INPUT: Texture2D(size=4, content=one):name ones
Texture2D ones;
//TEST_INPUT: Sampler:name smooth
SamplerState smooth;
[numthreads(2, 1, 1)]
void computeMain(uint3 id : SV_DispatchThreadID) {
    result[id.x] = source[id.x] + offset + ones.SampleLevel(smooth, float2(0.5), 1).x;
}
// OFF: 99
";

#[test]
fn a_test_file_runs_as_it_stands() {
    assert_eq!(
        floats(&Shader::new("a.slang", ADD).output("cpu", "result")),
        [12.5, 9.0, 11.0, 11.0]
    );
}

#[test]
fn check_lines_pass_and_fail() {
    let run = |checks: &str| {
        Shader::new("a.slang", &format!("{ADD}{checks}")).command("run --engine cpu")
    };
    let passed = run(
        "// CHECK: type: float\n// CHECK-NEXT: 12.5\n// CHECK-NOT: 7\n// CHECK-COUNT-2: {{^}}11.0",
    )
    .succeeds();
    assert_eq!(passed.stdout.matches('✓').count(), 4);
    run("// CHECK-DAG: 9.0\n// CHECK-DAG: 12.5").succeeds();
    run("// CHECK: 12.5\n// CHECK-NEXT: 11.0").fails(1, &["goes on with 9.000000"]);
    run("// CHECK: 12.5\n// CHECK-NOT: 9.0\n// CHECK: 11.0").fails(1, &["the output has 9.000000"]);
    run("// CHECK-COUNT-3: 11.0").fails(1, &["check failed"]);
}

#[test]
fn script_lines_outrank_test_lines() {
    let source = format!("{ADD}//! buffer source 4 = i\n//! set offset = 0\n");
    assert_eq!(
        floats(&Shader::new("a.slang", &source).output("cpu", "result")),
        [1.0, 2.0, 3.0, 4.0]
    );
}

#[test]
fn playground_calls_count_threads() {
    let source = r#"
        import playground;
        [playground::ZEROS(8)] RWStructuredBuffer<uint> marks;
        [playground::SLIDER(3, 0, 10)] uniform float amount;
        [shader("compute")] [numthreads(2, 1, 1)] [playground::CALL(5, 1, 1)]
        void mark(uint3 id : SV_DispatchThreadID) { marks[id.x] = uint(amount); }
        [shader("compute")] [numthreads(4, 1, 1)] [playground::CALL::SIZE_OF("marks")]
        void add(uint3 id : SV_DispatchThreadID) { marks[id.x] += 1; }
    "#;
    assert_eq!(
        words(&Shader::new("a.slang", source).output("cpu", "marks")),
        [4, 4, 4, 4, 4, 4, 1, 1]
    );
}
