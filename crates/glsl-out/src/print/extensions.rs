//! The extensions that types and functions need.

use super::Glsl;
use shaderlens_model::Scalar;
use shaderlens_model::options::GlslFlavour;

/// The start of the name of a function or a variable, and its extension. The first that fits counts.
const BY_NAME: &[(&str, &str)] = &[
    ("subgroupClusteredRotate subgroupRotate", "KHR_shader_subgroup_rotate"),
    ("subgroupClustered", "KHR_shader_subgroup_clustered"),
    ("subgroupQuad", "KHR_shader_subgroup_quad"),
    ("subgroupShuffleUp subgroupShuffleDown", "KHR_shader_subgroup_shuffle_relative"),
    ("subgroupShuffle", "KHR_shader_subgroup_shuffle"),
    ("subgroupAll subgroupAny", "KHR_shader_subgroup_vote"),
    (
        "subgroupBallot subgroupBroadcast subgroupInverse gl_SubgroupL gl_SubgroupG gl_SubgroupE",
        "KHR_shader_subgroup_ballot",
    ),
    (
        "subgroupElect subgroupBarrier subgroupMemory gl_Subgroup gl_NumSubgroups",
        "KHR_shader_subgroup_basic",
    ),
    ("subgroup", "KHR_shader_subgroup_arithmetic"),
    ("gl_BaryCoord", "EXT_fragment_shader_barycentric"),
    ("gl_ViewIndex", "EXT_multiview"),
    ("gl_TensorOperands tensor", "ARM_tensors"),
    ("dotEXT dotAcc dotPacked", "EXT_integer_dot_product"),
    ("assumeEXT expectEXT", "EXT_expect_assume"),
    ("debugPrintf", "EXT_debug_printf"),
    ("nonuniform", "EXT_nonuniform_qualifier"),
    ("allInvocationsARB anyInvocationARB allInvocationsEqualARB", "ARB_shader_group_vote"),
    ("gl_BaseVertexARB gl_BaseInstanceARB gl_DrawIDARB", "ARB_shader_draw_parameters"),
    ("atomicLoad atomicStore controlBarrier", "KHR_memory_scope_semantics"),
];

/// What the extensions of the narrow and wide scalars end in.
fn sized_name(scalar: Scalar) -> Option<&'static str> {
    match scalar {
        Scalar::I8 | Scalar::U8 => Some("int8"),
        Scalar::I16 | Scalar::U16 => Some("int16"),
        Scalar::I64 | Scalar::U64 => Some("int64"),
        Scalar::F16 => Some("float16"),
        _ => None,
    }
}

impl Glsl<'_> {
    /// The name is without its `GL_`.
    pub(super) fn need(&mut self, extension: &str) {
        if self.extensions.iter().all(|it| it != extension) {
            self.extensions.push(extension.into());
        }
    }

    pub(super) fn need_for_name(&mut self, name: &str) {
        let fits = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        if let Some((_, extension)) = BY_NAME.iter().find(|row| fits(row.0)) {
            self.need(extension);
        }
    }

    pub(super) fn need_for_scalar(&mut self, scalar: Scalar) {
        match (scalar, sized_name(scalar)) {
            (_, Some("int64")) if self.flavour == GlslFlavour::OpenGl => {
                self.need("ARB_gpu_shader_int64")
            }
            (_, Some(name)) => self.need(&format!("EXT_shader_explicit_arithmetic_types_{name}")),
            (Scalar::BF16, _) => self.need("EXT_bfloat16"),
            (Scalar::E4M3, _) => self.need("EXT_float_e4m3"),
            (Scalar::E5M2, _) => self.need("EXT_float_e5m2"),
            _ => {}
        }
    }

    pub(super) fn need_in_subgroups(&mut self, scalar: Scalar) {
        if let Some(name) = sized_name(scalar) {
            self.need(&format!("EXT_shader_subgroup_extended_types_{name}"));
        }
    }

    pub(super) fn directives(&mut self) -> String {
        self.extensions.sort_unstable();
        self.extensions.iter().flat_map(|name| ["#extension GL_", name, " : require\n"]).collect()
    }
}
