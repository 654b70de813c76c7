//! Warns of attributes that no compiler knows, since a misspelt one changes the shader unseen.

use crate::check::suggest;
use shaderlens_model::{Diagnostic, Language};
use shaderlens_syntax::ast::Ident;
use shaderlens_syntax::limits::DIAGNOSTICS;

/// Those of DXC and FXC. Like Slang's, they are matched in any letter case.
const HLSL: &str = "allow_uav_condition branch call clipplanes domain earlydepthstencil fastopt \
    flatten forcecase instance loop maxtessfactor maxvertexcount noinline numthreads \
    outputcontrolpoints outputtopology partitioning patchconstantfunc raypayload RootSignature \
    shader unroll WaveOpsIncludeHelperLanes WaveSize MaxRecords MaxRecordsSharedWith NodeID \
    NodeArraySize NodeDispatchGrid NodeIsProgramEntry NodeLaunch NodeLocalRootArgumentsTableIndex \
    NodeMaxDispatchGrid NodeMaxRecursionDepth NodeShareInputOf NodeTrackRWInputSharing \
    AllowSparseNodes UnboundedSparseNodes deprecated fallthrough maybe_unused nodiscard";
const SLANG: &str = "allow anyValueSize AutoPyBindCUDA BackwardDerivative BackwardDerivativeOf \
    BackwardDifferentiable builtin COM constref CudaDeviceExport CudaHost CudaKernel \
    DerivativeGroupLinear DerivativeGroupQuad DerivativeMember Differentiable \
    disable_array_flattening DllExport DllImport ExperimentalModule Flags ForceInline ForceUnroll \
    ForwardDerivative ForwardDerivativeOf ForwardDifferentiable gl::binding gl_binding \
    HasTrivialForwardDerivative KnownBuiltin MaximallyReconverges MaxIters MaybeDifferentiable \
    mutating NoDiffThis nonmutating NonUniformReturn noRefInline open OverloadRank \
    PreferCheckpoint PreferRecompute PrimalSubstitute PrimalSubstituteOf PyExport QuadDerivatives \
    require RequireFullQuads RequirePrelude sealed Shader64BitIndexing SpecializationConstant \
    Specialize TorchEntryPoint TreatAsDifferentiable UnscopedEnum";
/// After `vk::`, `vk_` or nothing, and in this letter case only.
const VULKAN: &str = "aliased_pointer binding builtin combinedImageSampler constant_id \
    counter_binding depth_unchanged early_and_late_tests ext_builtin_input ext_builtin_output \
    ext_capability ext_decorate ext_decorate_id ext_decorate_string ext_execution_mode \
    ext_extension ext_instruction ext_literal ext_reference ext_storage_class ext_type_def format \
    image_format index input_attachment_index location offset post_depth_coverage push_constant \
    restrict_pointer shader_record shader_record_ext shader_record_nv specialization_constant \
    spirv_instruction spvexecutionmode stencil_ref_greater_equal_back \
    stencil_ref_greater_equal_front stencil_ref_less_equal_back stencil_ref_less_equal_front \
    stencil_ref_unchanged_back stencil_ref_unchanged_front";
const GLSL: &str = "branch dependency_infinite dependency_length dont_flatten dont_unroll flatten \
    iteration_multiple loop max_iterations maximally_reconverges min_iterations partial_count \
    peel_count subgroup_uniform_control_flow unroll";

pub fn unknown(names: &[Ident], language: Language) -> Vec<Diagnostic> {
    let lists: &[&str] = if language == Language::Glsl { &[GLSL] } else { &[HLSL, SLANG] };
    let plain = || lists.iter().flat_map(|list| list.split(' '));
    let vulkan = || VULKAN.split(' ').filter(|_| language != Language::Glsl);
    let is_known = |name: &str| {
        let bare = name.strip_prefix("vk::").or(name.strip_prefix("vk_")).unwrap_or(name);
        // The run script answers for `playground::`, and `__` marks Slang's own library.
        plain().any(|known| known.eq_ignore_ascii_case(name))
            || vulkan().any(|known| known == bare)
            || name.starts_with("playground")
            || name.starts_with("__")
    };
    let warn = |Ident { name, span }: &Ident| {
        let spelt: Vec<String> = vulkan().map(|known| format!("vk::{known}")).collect();
        let known = spelt.iter().map(String::as_str).chain(plain().map(|known| -> &str { known }));
        let hint = suggest(name, known);
        Diagnostic::warning(format!("the unknown attribute `{name}` is ignored{hint}"), *span)
    };
    names.iter().filter(|it| !is_known(&it.name)).take(DIAGNOSTICS).map(warn).collect()
}
