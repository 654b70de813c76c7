//! The Rust API of Shaderlens. The command line, the page's workers and the npm package call this
//! and nothing below it.
//!
//! [`read`] a shader in any language, then ask its [`Program`] for reflection or for a target:
//!
//! ```
//! use shaderlens_core::model::Language;
//! use shaderlens_core::model::options::{ReadOptions, Target, WriteOptions};
//!
//! let source = "RWStructuredBuffer<uint> data;
//!               [numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { data[i] = i; }";
//! let options = ReadOptions { language: Language::Hlsl, ..ReadOptions::default() };
//! let program = shaderlens_core::read(source, &options, None).program.expect("it has no errors");
//!
//! assert_eq!(program.reflection().resources[0].name, "data");
//! let wgsl = program.write(Target::Wgsl, &WriteOptions::default()).expect("WGSL can say this");
//! assert!(wgsl.text.contains("@workgroup_size(4"));
//! ```
//!
//! A shader with errors has diagnostics and no program:
//!
//! ```
//! let source = "fn half(x: f32) -> f32 { return y / 2; }";
//! let reading = shaderlens_core::read(source, &Default::default(), None);
//!
//! assert!(reading.program.is_none());
//! assert_eq!(&source[reading.diagnostics[0].span.unwrap().range()], "y");
//! ```
//!
//! [`Reading::run`] carries out the shader's `//!` lines on the engines of a [`run::Host`]:
//!
//! ```
//! use shaderlens_core::run::{CpuOnly, PlanOptions};
//!
//! let source = "//! buffer data = 1, 2, 3
//!               //! expect data[2] = 9
//!               @group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!               @compute @workgroup_size(3)
//!               fn main(@builtin(local_invocation_index) i: u32) { data[i] *= data[i]; }";
//! let reading = shaderlens_core::read(source, &Default::default(), None);
//! let host = CpuOnly { clock: || 0.0 };
//! let running = reading.run(Default::default(), PlanOptions::default(), &host);
//! let mut session = pollster::block_on(running).expect("the script is sound");
//!
//! assert!(session.summary().succeeded());
//! assert_eq!(pollster::block_on(session.read(0, 4..8)).unwrap(), 4_u32.to_le_bytes());
//! ```
//!
//! A shader may nest deeply, so call all this on a stack of [`model::limits::STACK_BYTES`].

pub mod editor;
pub mod parts;
mod program;
mod reading;
pub mod run;

pub use program::{Program, Written};
pub use reading::{Reading, read};
pub use shaderlens_compiler::Includes;
/// Pictures, NumPy arrays, CSV and JSON, into and out of a run's memories.
pub use shaderlens_data as data;
/// Plain data: options, diagnostics, reflection, results and typed values.
pub use shaderlens_model as model;
