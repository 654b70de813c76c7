//! Texel formats, as GLSL's `layout` and HLSL's `vk::image_format` name them.

use shaderlens_model::TexelFormat;
use shaderlens_model::texel::ChannelKind;

pub fn format_name(format: TexelFormat) -> String {
    let channels = &"rgba"[..format.channels() as usize];
    let kind = match format.kind() {
        ChannelKind::Unorm => "",
        ChannelKind::Snorm => "_snorm",
        ChannelKind::Uint => "ui",
        ChannelKind::Sint => "i",
        ChannelKind::Float | ChannelKind::Ufloat => "f",
    };
    match format.channel_bits()[0] {
        10 => format!("rgb10_a2{kind}"),
        11 => "r11f_g11f_b10f".into(),
        bits => format!("{channels}{bits}{kind}"),
    }
}
