//! Fills a buffer from a file of raw bytes, or a texture from an image.

use super::Runner;
use crate::ui::{Icon, Notices, icons};
use leptos::html::Input;
use leptos::prelude::*;
use shaderlens_link::LoadedFile;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    CanvasRenderingContext2d, ColorSpaceConversion, File, HtmlInputElement, ImageBitmap,
    ImageBitmapOptions,
};

/// The page keeps a loaded file, so that every run can start from it.
const FILE_BYTES: u64 = 128 << 20;

#[component]
pub fn LoadButton(
    /// The memory to fill.
    name: String,
    image: bool,
) -> impl IntoView {
    let (runner, notices) = (Runner::get(), Notices::get());
    let input = NodeRef::<Input>::new();
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        input.set_value("");
        let resource = name.clone();
        spawn_local(async move {
            let contents = if image { read_image(&file).await } else { read_bytes(&file).await };
            match contents {
                Ok((bytes, size)) => {
                    runner.state.files.update(|files| {
                        files.retain(|earlier| earlier.resource != resource);
                        files.push(LoadedFile { resource, name: file.name(), size, bytes });
                    });
                    runner.run();
                }
                Err(reason) => notices.error(format!("{} was not loaded: {reason}.", file.name())),
            }
        });
    };
    view! {
        <button type="button" class="menu-item" on:click=move |_| input.get().iter().for_each(|input| input.click())>
            <Icon path=icons::UPLOAD />
            {if image { "Load an image" } else { "Load raw bytes" }}
        </button>
        <input type="file" hidden accept=image.then_some("image/*") node_ref=input on:change=chosen />
    }
}

type Contents = Result<(Vec<u8>, Option<[u32; 2]>), String>;

async fn read_bytes(file: &File) -> Contents {
    check_size(file.size() as u64)?;
    let bytes = gloo_file::futures::read_as_bytes(&gloo_file::File::from(file.clone())).await;
    Ok((bytes.map_err(|error| error.to_string())?, None))
}

async fn read_image(file: &File) -> Contents {
    let unreadable = |_: JsValue| "the browser cannot read it as an image".to_owned();
    let options = ImageBitmapOptions::new();
    options.set_color_space_conversion(ColorSpaceConversion::None);
    let decoding = window().create_image_bitmap_with_blob_and_image_bitmap_options(file, &options);
    let bitmap: ImageBitmap =
        JsFuture::from(decoding.map_err(unreadable)?).await.map_err(unreadable)?.unchecked_into();
    check_size(4 * u64::from(bitmap.width()) * u64::from(bitmap.height()))?;
    Ok((pixels(&bitmap).map_err(unreadable)?, Some([bitmap.width(), bitmap.height()])))
}

fn pixels(bitmap: &ImageBitmap) -> Result<Vec<u8>, JsValue> {
    let canvas: web_sys::HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(bitmap.width());
    canvas.set_height(bitmap.height());
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.draw_image_with_image_bitmap(bitmap, 0.0, 0.0)?;
    Ok(context.get_image_data(0.0, 0.0, bitmap.width().into(), bitmap.height().into())?.data().0)
}

fn check_size(bytes: u64) -> Result<(), String> {
    if bytes > FILE_BYTES {
        Err(format!("it is past the limit of {} MiB", FILE_BYTES >> 20))
    } else {
        Ok(())
    }
}
