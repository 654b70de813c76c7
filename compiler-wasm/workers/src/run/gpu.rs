//! The worker's way to WebGPU.

use super::stuck::gpu_is_stuck;
use shaderlens_core::run::{Engine, EngineError, GpuEngine, Picture};
use std::any::Any;
use std::cell::RefCell;
use web_sys::OffscreenCanvas;

thread_local! {
    /// Never runs anything. It keeps the device, which is slow to open, for the engines that do.
    static FIRST: RefCell<Option<GpuEngine>> = const { RefCell::new(None) };
}

pub async fn engine() -> Result<Box<dyn Engine>, EngineError> {
    if gpu_is_stuck() {
        return Err(EngineError::new(
            "WebGPU is still busy with an earlier run, which may never end",
        ));
    }
    let another = || FIRST.with_borrow(|first| first.as_ref()?.on_same_device());
    if let Some(engine) = another() {
        return Ok(Box::new(engine));
    }
    let engine = GpuEngine::new().await.map_err(EngineError::new)?;
    FIRST.set(engine.on_same_device());
    Ok(Box::new(engine))
}

/// Draws without reading the memory back, on a canvas of the engine's. `None` if `engine` is not
/// WebGPU, or cannot draw this picture.
pub fn draw<'a>(engine: &'a mut dyn Engine, picture: &Picture) -> Option<&'a OffscreenCanvas> {
    // Chromium loses every device when its software adapter meets a canvas that its compositor
    // cannot share. That adapter's memory is the host's anyway, so reading it back costs little.
    if engine.info().adapter.to_ascii_lowercase().contains("swiftshader") {
        return None;
    }
    (engine as &mut dyn Any).downcast_mut::<GpuEngine>()?.draw(picture)
}
