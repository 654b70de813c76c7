use crate::{assert_has, assert_reads_like_spirv_dis, decorated, write};

const HEAD: &str = "#version 460
    #extension GL_ARM_tensors : enable
    #extension GL_ARM_tensors_bfloat16 : enable
    #extension GL_ARM_tensors_float_e4m3 : enable
    #extension GL_ARM_tensors_float_e5m2 : enable
    #extension GL_EXT_shader_explicit_arithmetic_types : enable
    #extension GL_EXT_bfloat16 : enable
    #extension GL_EXT_float_e4m3 : enable
    #extension GL_EXT_float_e5m2 : enable\n";

#[test]
fn tensors_of_every_element_type_are_native() {
    let elements = "bool int8_t uint8_t int16_t uint16_t int uint int64_t uint64_t floate4m3_t \
                    floate5m2_t bfloat16_t float16_t float double";
    let (mut declarations, mut body) = (String::new(), String::new());
    for (index, element) in elements.split(' ').enumerate() {
        let (count, pick) = if index % 2 == 1 { ("[3]", "[at[0]]") } else { ("", "") };
        declarations += &format!(
            "layout(binding = {index}) uniform tensorARM<{element}, 2> t{index}{count};\n"
        );
        // A small float has no constants to give for what is out of bounds.
        let read = match element.contains("floate") || element.starts_with("bf") {
            true => String::new(),
            false => format!(" | gl_TensorOperandsOutOfBoundsValueARM, {element}(1)"),
        };
        body += &format!(
            "{{ {element} one, four[4];
                tensorReadARM(t{index}{pick}, at, one);
                tensorReadARM(t{index}{pick}, at, four,
                    gl_TensorOperandsNonTemporalARM{read});
                tensorWriteARM(t{index}{pick}, at, one);
                tensorWriteARM(t{index}{pick}, at, four, gl_TensorOperandsNonTemporalARM); }}\n"
        );
    }
    let source = format!(
        "{HEAD}{declarations}void main() {{ uint at[2] = uint[](tensorSizeARM(t0, 1), 0);\n{body}}}"
    );
    let output = write("a.comp", &source);
    assert_reads_like_spirv_dis(&output);
    assert_eq!(output.text.matches("OpTypeTensorARM").count(), 15);
    assert_eq!(output.text.matches("OpTensorWriteARM").count(), 30);
    assert_eq!(output.text.matches("NontemporalARM|OutOfBoundsValueARM").count(), 12);
    assert_has(
        &output,
        &[
            "OpTypeTensorARM %fp8e4m3 %uint_2",
            "OpTensorQuerySizeARM %uint",
            "StorageTensorArrayDynamicIndexingARM",
            "!OpFunctionCall",
            "!StorageBuffer",
        ],
    );
}

#[test]
fn small_floats_are_converted_and_stored_natively() {
    let output = write(
        "a.comp",
        &format!(
            "{HEAD}layout(binding = 0) buffer B {{ bfloat16_t b[4]; fe5m2vec3 e; floate4m3_t f[3]; ivec3 i; double d; }};
             void main() {{
                 b[0] = bfloat16_t(d); b[1] = bfloat16_t(-1.5); b[2] = bfloat16_t(f[0]);
                 e = fe5m2vec3(i); f[1] = floate4m3_t(448.0); e.x = floate5m2_t(0.00002);
                 saturatedConvertEXT(f[2], float(b[3]));
             }}"
        ),
    );
    assert_reads_like_spirv_dis(&output);
    assert_has(&output, &["OpFConvert %bfloat16", "OpConvertSToF %v3fp8e5m2", "!OpFunctionCall"]);
    assert_eq!(decorated(&output, "SaturatedToLargestFloat8NormalConversionEXT"), ["OpFConvert"]);
}

#[test]
fn built_ins_with_an_instruction_use_it() {
    let output = write(
        "a.comp",
        "#version 460
         #extension GL_KHR_shader_subgroup_ballot : enable
         #extension GL_KHR_shader_subgroup_vote : enable
         layout(binding = 0) buffer B { uvec2 u, v; int i, j; vec2 f; };
         void main() {
             u = uaddCarry(u, v, v); imulExtended(i, j, i, j); i %= j; f = mod(f, 2.0);
             if (subgroupAllEqual(f)) u.x = subgroupBallotExclusiveBitCount(subgroupBallot(i > 0));
         }",
    );
    assert_reads_like_spirv_dis(&output);
    let parts = ["OpIAddCarry", "OpSMulExtended", "OpSMod", "OpFMod", "AllEqual", "ExclusiveScan"];
    assert_has(&output, &parts);
}

#[test]
fn atomics_are_native_where_spirv_has_them_and_on_words_elsewhere() {
    let output = write(
        "a.comp",
        "#version 460
         #extension GL_EXT_shader_atomic_float : enable
         #extension GL_EXT_shader_atomic_int64 : enable
         #extension GL_EXT_shader_explicit_arithmetic_types : enable
         layout(binding = 0) buffer B { float f; int64_t wide; };
         layout(binding = 1, r32i) uniform iimage2D image;
         shared uint total;
         void main() {
             atomicAdd(f, 1.0); atomicMax(wide, 3l); atomicCompSwap(total, 4u, 5u);
             f = float(imageAtomicExchange(image, ivec2(0), 6));
         }",
    );
    let exchange = "OpAtomicCompareExchange %uint %total %uint_2 %uint_0 %uint_0 %uint_5 %uint_4";
    assert_has(&output, &["OpAtomicFAddEXT", "OpAtomicSMax %long", exchange]);
    assert_has(&output, &["OpImageTexelPointer", "!OpLoopMerge"]);
    let output = write(
        "a.hlsl",
        "groupshared float cell;
         [numthreads(1, 1, 1)] void main() { InterlockedCompareStoreFloatBitwise(cell, 1.0, 2.0); }",
    );
    assert_has(&output, &["OpAtomicCompareExchange %uint"]);
}

#[test]
fn each_barrier_has_its_languages_scopes() {
    let barriers = |name: &str, source: &str| -> Vec<String> {
        let text = write(name, source).text.replace("%uint_", "");
        text.lines().filter_map(|line| Some(line.split_once("Barrier ")?.1.into())).collect()
    };
    let glsl = "#version 460
        #extension GL_KHR_shader_subgroup_basic : enable
        void main() { barrier(); memoryBarrier(); groupMemoryBarrier(); memoryBarrierBuffer();
                      subgroupBarrier(); subgroupMemoryBarrierImage(); }";
    assert_eq!(
        barriers("a.comp", glsl),
        ["2 2 264", "1 2376", "2 2376", "1 72", "3 3 2376", "3 2056"]
    );
    let hlsl = "[numthreads(8, 1, 1)] void main() { GroupMemoryBarrier(); DeviceMemoryBarrier();
        GroupMemoryBarrierWithGroupSync(); AllMemoryBarrierWithGroupSync(); }";
    assert_eq!(barriers("a.hlsl", hlsl), ["2 264", "1 2120", "2 2 264", "2 1 2376"]);
    let wgsl = "@group(0) @binding(0) var<storage, read_write> o: u32;
        @compute @workgroup_size(8) fn main() { o = 1; storageBarrier(); textureBarrier(); }";
    assert_eq!(barriers("a.wgsl", wgsl), ["2 2 72", "2 2 2056"]);
    assert_has(&write("a.wgsl", wgsl), &["%o Coherent"]);
}
