export type Language = "wgsl" | "hlsl" | "slang" | "glsl";
export type Target = "hlsl" | "spirv" | "msl" | "glsl" | "wgsl";

export interface SourceOptions {
  /** Told from the text when left out. */
  language?: Language;
  /** The stage of a `main` that states none. */
  stage?: Stage;
  entry?: string;
  defines?: Record<string, string>;
  /** The text of each file, by the name that `#include` gives it. */
  includes?: Record<string, string>;
}

export interface CompileOptions extends SourceOptions {
  target: Target;
  /** Such as "6.2". By default the lowest that the shader allows. */
  shaderModel?: `${number}.${number}`;
  spirvVersion?: `${number}.${number}`;
  /** The flavour of GLSL: 4.60 for OpenGL by default, 4.60 for Vulkan, or ES 3.00 for WebGL 2. */
  glsl?: "opengl" | "vulkan" | "es";
  /** Values for overrides and specialisation constants, by name or id. */
  constants?: Record<string, number | boolean>;
  /** In SPIR-V, moves a class of HLSL registers up, in one space or in all. */
  shifts?: { class: "b" | "t" | "u" | "s"; by: number; space?: number }[];
  /** Puts the source and its line numbers into SPIR-V. */
  debugInfo?: boolean;
  /** Leaves out the guards of memory that the language promises, but for those asked for below. */
  unguarded?: boolean;
  boundLoops?: boolean;
  /** On by default for WGSL, which promises it. */
  clampIndices?: boolean;
  /** On by default for WGSL, which promises it. */
  zeroWorkgroupMemory?: boolean;
  /** Writes what wgpu would, whatever the four options above say. */
  asWgpu?: boolean;
  lineMap?: boolean;
}

export interface RunOptions extends SourceOptions {
  /** One dispatch of this many workgroups, in place of the script's. */
  groups?: [x: number, y?: number, z?: number];
  /** Starting bytes by name, in the source language's layout. */
  inputs?: Record<string, ArrayBufferView | ArrayBuffer>;
  sliders?: Record<string, number>;
  /** Turns of the script's `frame` block. */
  frames?: number;
  /** Looks for races and other faults, which are reported as diagnostics. */
  check?: boolean;
  subgroupSize?: 4 | 8 | 16 | 32 | 64 | 128;
  /** Steps that one workgroup may take before it counts as endless. */
  stepBudget?: number;
  /** False leaves `values` empty, which saves time when buffers are large. */
  values?: boolean;
}

/** A place in the source. Lines and columns count from 1; columns and offsets count UTF-16 units. */
export interface Place {
  line: number;
  column: number;
  start: number;
  end: number;
}

/** A place in an included file. Lines and columns count from 1. */
export interface IncludedPlace {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  message: string;
  place: Place | null;
  /** Where the fault is, when that is in an included file. `place` is then the `#include` line. */
  included: IncludedPlace | null;
  notes: { message: string; place: Place | null; included: IncludedPlace | null }[];
}

export interface CompileResult {
  ok: boolean;
  /** For SPIR-V, the disassembly. Empty after an error. */
  text: string;
  /** SPIR-V only. */
  binary: Uint8Array | null;
  /** With `lineMap`, the source line that each line of `text` came from. */
  lines: (number | null)[];
  /** How to compile the output. */
  commands: string[];
  /** How the source language's own compiler gives the same interface. */
  peerCommands: string[];
  /** What a host must do otherwise than it would for the source. */
  hostChanges: string[];
  bindings: { name: string; typeName: string; sourceSlot: string; outputSlot: string }[];
  diagnostics: Diagnostic[];
}

export interface ReflectResult {
  ok: boolean;
  reflection: Reflection | null;
  diagnostics: Diagnostic[];
}

/** 64-bit integers past 2^53 lose digits here; read them from `bytes`. */
export type Value = number | boolean | "NaN" | "inf" | "-inf" | Value[] | { [member: string]: Value };

export interface RunResult {
  /** Whether it ran to the end with no error, failed check or finding. */
  ok: boolean;
  /** Every buffer, texture and tensor after the run. */
  bytes: Record<string, Uint8Array>;
  /** Those that the script shows, or else those that the shader can write, in their declared types. */
  values: Record<string, Value>;
  /** The script's `expect` lines. */
  checks: { text: string; passed: boolean; detail: string; place: Place }[];
  printed: { text: string; invocation: [number, number, number]; place: Place | null; included: IncludedPlace | null }[];
  /** Lines of `printf` output past the cap. */
  droppedLines: number;
  diagnostics: Diagnostic[];
}

export type Stage = "compute" | "vertex" | "fragment";
export type Access = "read" | "write" | "read_write";
export type Dimension = "d1" | "d2" | "d3" | "cube";
export type Scalar = "bool" | `${"i" | "u"}${8 | 16 | 32 | 64}` | "e4m3" | "e5m2" | "bf16" | "f16" | "f32" | "f64";

export interface Binding {
  group: number;
  binding: number;
}

/** Names, types and offsets are those of the source language. */
export interface Reflection {
  language: Language;
  /** `resources` holds indices of the resources that each uses. */
  entryPoints: { name: string; stage: Stage; workgroupSize: [number, number, number]; resources: number[] }[];
  resources: Resource[];
  overrides: { name: string; id: number | null; scalar: Scalar; hasDefault: boolean; default: number | null }[];
}

export interface Resource {
  name: string;
  blockName: string | null;
  /** Null for push constants. */
  binding: Binding | null;
  /** The length of an array of resources; 0 when the source gives none. */
  count: number | null;
  typeName: string;
  kind:
    | { buffer: { space: "uniform" | "storage" | "immediate"; access: Access; ty: Type; untyped: boolean; counter: Binding | null } }
    | { texture: { dimension: Dimension; arrayed: boolean; multisampled: boolean; sampled: "float" | "sint" | "uint" | "depth" | "external"; sampler: Binding | null } }
    | { storageTexture: { dimension: Dimension; arrayed: boolean; format: string; access: Access } }
    | { sampler: { comparison: boolean } }
    | { tensor: { element: Scalar; rank: number; access: Access } };
}

export interface Type {
  name: string;
  /** In bytes. An array sized at run time counts as empty, and its length is null. */
  size: number;
  align: number;
  shape:
    | { scalar: Scalar }
    | { vector: { scalar: Scalar; length: number } }
    | { matrix: { scalar: Scalar; outer: number; inner: number; outerStride: number; innerStride: number } }
    | { array: { element: Type; length: number | null; stride: number } }
    | { struct: { name: string; offset: number; ty: Type }[] };
}
