//! The names that a declaration cannot have. `passes::names` sees to those of the common functions.

use shaderlens_print::Spelling;

pub const SPELLING: Spelling = Spelling {
    is_reserved: |name| is_keyword(name) || is_function(name),
    is_reserved_member: is_keyword,
    has_unicode: false,
    has_overloads: true,
};

const KEYWORDS: &str = "active asm atomic_uint attribute bool break buffer case cast centroid class \
    coherent common const continue default defined demote devicecoherent discard do double else enum \
    extern external false filter fixed flat float for goto half highp if in inline inout input int \
    interface invariant layout long lowp mediump namespace noinline nonprivate noperspective out \
    output packed partition patch precise precision public queuefamilycoherent readonly resource \
    restrict return sample sampler samplerShadow shadercallcoherent shared short sizeof smooth static \
    struct subgroupcoherent subroutine superp switch template terminateInvocation this true typedef \
    uint uniform union unsigned using varying void volatile while workgroupcoherent writeonly VULKAN \
    samplerExternalOES coopmat fcoopmatNV";

const FUNCTIONS: &str = "all allInvocations allInvocationsEqual any anyInvocation barrier \
    controlBarrier equal fwidth fwidthCoarse fwidthFine greaterThan greaterThanEqual \
    groupMemoryBarrier imulExtended isinf isnan lessThan lessThanEqual matrixCompMult noise1 noise2 \
    noise3 noise4 not notEqual subpassLoad uaddCarry umulExtended usubBorrow ftransform";

/// The starts of families of functions, each with what may follow it.
const FAMILIES: &[(&str, &str)] = &[
    ("atomic", "Add And CompSwap Counter Exchange Load Max Min Or Store Xor"),
    ("dFd", "x y"),
    ("image", "Atomic Load Samples Size Store"),
    ("interpolateAt", "Centroid Offset Sample"),
    ("memory", "Barrier"),
    ("pack", "16 32 64 Double2 Float2 Int2 Int4 Uint2 Uint4"),
    ("unpack", "8 16 32 Double2 Float2 Int2 Int4 Uint2 Uint4"),
    (
        "subgroup",
        "Add All And Any Ballot Barrier Broadcast Clustered Elect Exclusive Inclusive Inverse Max \
         Memory Min Mul Or Quad Rotate Shuffle Xor",
    ),
    ("texel", "Fetch"),
    ("texture", "Gather Grad Lod Offset Proj Query Samples Size"),
];

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

fn is_keyword(name: &str) -> bool {
    let starts = ["gl_", "GL_", "webgl_", "_webgl_", "ENTRY_POINT_", "spirv_"];
    let ends = ["EXT", "ARB", "ARM", "NV", "AMD", "KHR"];
    let has_vendor =
        name.starts_with(char::is_lowercase) && ends.iter().any(|it| name.ends_with(it));
    starts.iter().any(|start| name.starts_with(start))
        || name.contains("__")
        || has_vendor
        || has(KEYWORDS, name)
        || is_type(name)
}

fn is_type(name: &str) -> bool {
    let is_sized = name.strip_suffix("_t").is_some_and(|name| {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        kind != name && has("int uint float bfloat floate4m floate5m", kind)
    });
    let prefixes = " b i u d h f f16 f32 f64 i8 u8 i16 u16 i32 u32 i64 u64 bf16 fe4m3 fe5m2";
    let mut rests = prefixes.split(' ').filter_map(|prefix| name.strip_prefix(prefix));
    is_sized || rests.any(|rest| is_shape(rest) || is_opaque(rest))
}

fn is_shape(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4']
            | [b'm', b'a', b't', b'2'..=b'4']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
    )
}

fn is_opaque(name: &str) -> bool {
    let shape = ["sampler", "texture", "image"].iter().find_map(|kind| name.strip_prefix(kind));
    let shape = shape.map(|it| it.trim_end_matches("Shadow").trim_end_matches("Array"));
    shape.is_some_and(|it| has("1D 2D 3D Cube 2DMS 2DRect 3DRect Buffer", it))
        || has("subpassInput subpassInputMS", name)
}

fn is_function(name: &str) -> bool {
    let is_in_family = FAMILIES.iter().any(|(start, rests)| {
        name.strip_prefix(start).is_some_and(|rest| rests.split(' ').any(|it| rest.starts_with(it)))
    });
    let casts_bits = name.split_once("BitsTo").is_some_and(|(from, _)| {
        has("float int uint half double float16 int16 uint16 int64 uint64", from)
    });
    is_in_family || casts_bits || has(FUNCTIONS, name)
}
