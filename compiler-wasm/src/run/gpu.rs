//! The worker's way to WebGPU.

use shaderlens_run::{Engine, EngineError, Picture};
use web_sys::OffscreenCanvas;

pub async fn engine() -> Result<Box<dyn Engine>, EngineError> {
    Err(EngineError::new("the WebGPU engine is not built yet"))
}

/// Draws without reading the memory back, on a canvas that has the picture's size and is used for
/// nothing else. Gives false if `engine` is not WebGPU, or cannot draw this picture.
pub fn draw(_engine: &mut dyn Engine, _picture: &Picture, _canvas: &OffscreenCanvas) -> bool {
    false
}
