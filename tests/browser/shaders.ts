// Small shaders that several tests use.

import type { Language } from "./helpers.ts";

/** The same kernel in each language. Its lines 5 and 6 hold 41 and 77. */
export const KERNELS: Record<Language, string> = {
  wgsl: `@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  data[id.x] = id.x * 41u;
  data[id.x + 4u] = id.x ^ 77u;
}
`,
  hlsl: `RWStructuredBuffer<uint> data;

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  data[id.x] = id.x * 41u;
  data[id.x + 4u] = id.x ^ 77u;
}
`,
  slang: `RWStructuredBuffer<uint> data;
typealias Id = uint3;
[shader("compute")] [numthreads(4, 1, 1)]
void main(Id id : SV_DispatchThreadID) {
  data[id.x] = id.x * 41u;
  data[id.x + 4u] = id.x ^ 77u;
}
`,
  glsl: `#version 450
layout(binding = 0) buffer Data { uint data[]; };
layout(local_size_x = 4) in;
void main() {
  data[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * 41u;
  data[gl_GlobalInvocationID.x + 4u] = gl_GlobalInvocationID.x ^ 77u;
}
`,
};

export const KERNEL = KERNELS.wgsl;

/** Many functions, whose outputs are far taller than a pane. Function n multiplies by 100000 + n. */
export function longShader(functions: number): string {
  const numbers = Array.from({ length: functions }, (_, n) => n);
  return [
    "@group(0) @binding(0) var<storage, read_write> data: array<u32>;",
    ...numbers.map((n) => `fn f${n}(x: u32) {\n  data[x] = (x * ${100_000 + n}u + data[x + 1u]) ^ (x >> 3u);\n}`),
    "@compute @workgroup_size(1)\nfn main() {",
    ...numbers.map((n) => `  f${n}(1u);`),
    "}",
  ].join("\n");
}
