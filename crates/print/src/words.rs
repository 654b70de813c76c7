//! Words that two languages share.

use naga::{CollectiveOperation, SubgroupOperation};
use shaderlens_model::TexelFormat;
use shaderlens_model::texel::ChannelKind;

/// As GLSL and WGSL name it.
pub fn collective_name(op: SubgroupOperation, scan: CollectiveOperation) -> String {
    let scan = match scan {
        CollectiveOperation::Reduce => "",
        CollectiveOperation::InclusiveScan => "Inclusive",
        CollectiveOperation::ExclusiveScan => "Exclusive",
    };
    let op = match op {
        SubgroupOperation::All => "All",
        SubgroupOperation::Any => "Any",
        SubgroupOperation::Add => "Add",
        SubgroupOperation::Mul => "Mul",
        SubgroupOperation::Min => "Min",
        SubgroupOperation::Max => "Max",
        SubgroupOperation::And => "And",
        SubgroupOperation::Or => "Or",
        SubgroupOperation::Xor => "Xor",
    };
    format!("subgroup{scan}{op}")
}

/// As GLSL's `layout` and HLSL's `vk::image_format` name it.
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
