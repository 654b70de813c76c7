//! The page's canvases that a live demo draws on.

use super::gpu;
use shaderlens_core::run::Session;
use shaderlens_model::messages::run::ImageRequest;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

#[derive(Default)]
pub struct Canvases(Vec<Canvas>);

struct Canvas {
    number: u32,
    image: ImageRequest,
    /// A canvas keeps its first kind of context for good, while the engine can change. So WebGPU
    /// draws on a canvas of its own, and the browser copies that across.
    context: OffscreenCanvasRenderingContext2d,
}

impl Canvases {
    /// Without a canvas, changes what an attached one shows.
    pub fn attach(&mut self, number: u32, image: ImageRequest, canvas: Option<OffscreenCanvas>) {
        let Some(canvas) = canvas else {
            let attached = self.0.iter_mut().find(|canvas| canvas.number == number);
            return attached.into_iter().for_each(|canvas| canvas.image = image.clone());
        };
        self.detach(number);
        if let Ok(Some(context)) = canvas.get_context("2d") {
            self.0.push(Canvas { number, image, context: context.unchecked_into() });
        }
    }

    pub fn detach(&mut self, number: u32) {
        self.0.retain(|canvas| canvas.number != number);
    }

    /// A canvas whose image is not of this run is left as it is: the page is about to detach it.
    pub async fn draw(&self, session: &mut Session) {
        for canvas in &self.0 {
            canvas.draw(session).await;
        }
    }
}

impl Canvas {
    async fn draw(&self, session: &mut Session) -> Option<()> {
        let picture = session.picture(&self.image).ok()?;
        let size = picture.size();
        if let Some(drawn) = gpu::draw(session.engine(), &picture) {
            resize(&self.context.canvas(), size);
            return self.context.draw_image_with_offscreen_canvas(drawn, 0.0, 0.0).ok();
        }
        let (_, pixels) = session.image(&self.image).await.ok()?;
        let data = ImageData::new_with_u8_clamped_array(Clamped(&pixels), size[0]).ok()?;
        resize(&self.context.canvas(), size);
        self.context.put_image_data(&data, 0.0, 0.0).ok()
    }
}

/// Setting a size clears a canvas, even if it is the same.
fn resize(canvas: &OffscreenCanvas, [width, height]: [u32; 2]) {
    if [canvas.width(), canvas.height()] != [width, height] {
        canvas.set_width(width);
        canvas.set_height(height);
    }
}
