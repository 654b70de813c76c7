//! Code that is downloaded when it is first needed. The main module writes HLSL and SPIR-V.
//!
//! `app/build/wasm.ts` moves whatever only a part reaches into a file of its own. A debug build is
//! not split.

use crate::{Receiver, port};
use shaderlens_core::parts::{Naga, Reader, Writer};
use shaderlens_core::{Program, Reading, Written};
use shaderlens_model::Language;
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use std::cell::Cell;
use std::sync::OnceLock;
use wasm_split_helpers::SplitLoaderError;

macro_rules! part {
    ($visibility:vis $name:ident: $ty:ty = $value:expr) => {
        $visibility async fn $name() -> $ty {
            #[cfg(not(debug_assertions))]
            #[wasm_split_helpers::wasm_split($name, fallible)]
            fn download() -> Result<$ty, SplitLoaderError> {
                Ok($value)
            }
            #[cfg(debug_assertions)]
            async fn download() -> Result<$ty, SplitLoaderError> {
                Ok($value)
            }
            static PART: OnceLock<$ty> = OnceLock::new();
            once(&PART, download()).await
        }
    };
}

part!(wgsl: Reader = const { Reader::of(Language::Wgsl) });
part!(c_family: Reader = const { Reader::of(Language::Hlsl) });
part!(more_targets: fn(Target) -> Writer = Writer::of);
part!(as_wgpu: Naga = Naga::STOCK);
part!(pub engines: Receiver = crate::run::receive);
part!(pub data: crate::run::Formats = crate::run::Formats::new());
part!(pub diff: Receiver = crate::diff::receive);
part!(pub assist: Receiver = crate::assist::receive);

pub async fn read(source: &str, options: &ReadOptions) -> Reading {
    let reader = match options.language {
        Language::Wgsl => wgsl().await,
        Language::Hlsl | Language::Slang | Language::Glsl => c_family().await,
    };
    let mut reading = reader.read(source, options, None);
    if Naga::must_read(&reading) {
        as_wgpu().await.read(&mut reading);
    }
    reading
}

pub async fn write(program: &Program, target: Target, options: &WriteOptions) -> Written {
    let writer = match target {
        _ if Naga::must_write(program, target, options) => {
            return as_wgpu().await.write(program, target, options);
        }
        Target::Hlsl => const { Writer::of(Target::Hlsl) },
        Target::Spirv => const { Writer::of(Target::Spirv) },
        _ => more_targets().await(target),
    };
    writer.write(program, options)
}

thread_local! {
    static DOWNLOADS: Cell<u32> = const { Cell::new(0) };
}

pub fn is_downloading() -> bool {
    DOWNLOADS.get() > 0
}

/// Tells the page of a download, so that a slow network is not taken for a hung shader.
async fn once<T: Copy>(
    part: &OnceLock<T>,
    download: impl Future<Output = Result<T, SplitLoaderError>>,
) -> T {
    if let Some(part) = part.get() {
        return *part;
    }
    DOWNLOADS.set(DOWNLOADS.get() + 1);
    port::report_download();
    let Ok(downloaded) = download.await else {
        // The page ends this worker.
        port::report_failed_download();
        return std::future::pending().await;
    };
    DOWNLOADS.set(DOWNLOADS.get() - 1);
    port::report_ready();
    *part.get_or_init(|| downloaded)
}
