//! The names of enumerated operands, as `NUMBER=Name`.

pub const CAPABILITY: &str = "\
    1=Shader 2=Geometry 3=Tessellation 5=Linkage 9=Float16 10=Float64 11=Int64 12=Int64Atomics \
    22=Int16 25=ImageGatherExtended 27=StorageImageMultisample \
    28=UniformBufferArrayDynamicIndexing 29=SampledImageArrayDynamicIndexing \
    30=StorageBufferArrayDynamicIndexing 31=StorageImageArrayDynamicIndexing 32=ClipDistance \
    33=CullDistance 34=ImageCubeArray 35=SampleRateShading 39=Int8 40=InputAttachment \
    43=Sampled1D 44=Image1D 45=SampledCubeArray 46=SampledBuffer 47=ImageBuffer 48=ImageMSArray \
    49=StorageImageExtendedFormats 50=ImageQuery 51=DerivativeControl \
    55=StorageImageReadWithoutFormat 56=StorageImageWriteWithoutFormat 61=GroupNonUniform \
    62=GroupNonUniformVote 63=GroupNonUniformArithmetic 64=GroupNonUniformBallot \
    65=GroupNonUniformShuffle 66=GroupNonUniformShuffleRelative 68=GroupNonUniformQuad \
    4174=TensorsARM 4175=StorageTensorArrayDynamicIndexingARM \
    4176=StorageTensorArrayNonUniformIndexingARM 4212=Float8EXT 4423=SubgroupBallotKHR \
    4427=DrawParameters 4433=StorageBuffer16BitAccess 4434=UniformAndStorageBuffer16BitAccess \
    4435=StoragePushConstant16 4436=StorageInputOutput16 4439=MultiView \
    4447=SampleMaskPostDepthCoverage 4448=StorageBuffer8BitAccess \
    4449=UniformAndStorageBuffer8BitAccess 4450=StoragePushConstant8 4472=RayQueryKHR \
    4479=RayTracingKHR 5016=Int64ImageEXT 5087=QuadControlKHR 5116=BFloat16TypeKHR \
    5283=MeshShadingEXT 5284=FragmentBarycentricKHR 5288=ComputeDerivativeGroupQuadsKHR \
    5301=ShaderNonUniform 5302=RuntimeDescriptorArray 5303=InputAttachmentArrayDynamicIndexing \
    5304=UniformTexelBufferArrayDynamicIndexing 5305=StorageTexelBufferArrayDynamicIndexing \
    5306=UniformBufferArrayNonUniformIndexing 5307=SampledImageArrayNonUniformIndexing \
    5308=StorageBufferArrayNonUniformIndexing 5309=StorageImageArrayNonUniformIndexing \
    5310=InputAttachmentArrayNonUniformIndexing 5311=UniformTexelBufferArrayNonUniformIndexing \
    5312=StorageTexelBufferArrayNonUniformIndexing 5345=VulkanMemoryModel \
    5346=VulkanMemoryModelDeviceScope 5350=ComputeDerivativeGroupLinearKHR \
    5379=DemoteToHelperInvocation 5388=ShaderInvocationReorderEXT 5391=RayQueryPositionFetchKHR \
    5612=AtomicFloat32MinMaxEXT 5613=AtomicFloat64MinMaxEXT 5616=AtomicFloat16MinMaxEXT \
    6018=DotProductInput4x8BitPacked 6019=DotProduct 6022=CooperativeMatrixKHR \
    6033=AtomicFloat32AddEXT 6034=AtomicFloat64AddEXT 6095=AtomicFloat16AddEXT";

pub const DECORATION: &str = "\
    0=RelaxedPrecision 1=SpecId 2=Block 3=BufferBlock 4=RowMajor 5=ColMajor 6=ArrayStride \
    7=MatrixStride 11=BuiltIn 13=NoPerspective 14=Flat 16=Centroid 17=Sample 18=Invariant \
    19=Restrict 20=Aliased 21=Volatile 23=Coherent 24=NonWritable 25=NonReadable 30=Location \
    31=Component 32=Index 33=Binding 34=DescriptorSet 35=Offset 42=NoContraction \
    43=InputAttachmentIndex 4216=SaturatedToLargestFloat8NormalConversionEXT \
    5271=PerPrimitiveEXT 5285=PerVertexKHR 5300=NonUniform";

pub const BUILT_IN: &str = "\
    0=Position 1=PointSize 3=ClipDistance 4=CullDistance 6=InstanceId 7=PrimitiveId 15=FragCoord \
    16=PointCoord 17=FrontFacing 18=SampleId 20=SampleMask 22=FragDepth 24=NumWorkgroups \
    25=WorkgroupSize 26=WorkgroupId 27=LocalInvocationId 28=GlobalInvocationId \
    29=LocalInvocationIndex 36=SubgroupSize 38=NumSubgroups 40=SubgroupId \
    41=SubgroupLocalInvocationId 42=VertexIndex 43=InstanceIndex 4424=BaseVertex \
    4425=BaseInstance 4426=DrawIndex 4440=ViewIndex 5286=BaryCoordKHR 5287=BaryCoordNoPerspKHR \
    5294=PrimitivePointIndicesEXT 5295=PrimitiveLineIndicesEXT 5296=PrimitiveTriangleIndicesEXT \
    5299=CullPrimitiveEXT 5319=LaunchIdKHR 5320=LaunchSizeKHR 5321=WorldRayOriginKHR \
    5322=WorldRayDirectionKHR 5323=ObjectRayOriginKHR 5324=ObjectRayDirectionKHR 5325=RayTminKHR \
    5326=RayTmaxKHR 5327=InstanceCustomIndexKHR 5330=ObjectToWorldKHR 5331=WorldToObjectKHR \
    5333=HitKindKHR 5352=RayGeometryIndexKHR";

pub const EXECUTION_MODE: &str = "\
    7=OriginUpperLeft 9=EarlyFragmentTests 12=DepthReplacing 14=DepthGreater 15=DepthLess \
    16=DepthUnchanged 17=LocalSize 26=OutputVertices 27=OutputPoints 38=LocalSizeId \
    4421=SubgroupUniformControlFlowKHR 4446=PostDepthCoverage 5017=EarlyAndLateFragmentTestsAMD \
    5088=QuadDerivativesKHR 5089=RequireFullQuadsKHR 5269=OutputLinesEXT \
    5270=OutputPrimitivesEXT 5289=DerivativeGroupQuadsKHR 5290=DerivativeGroupLinearKHR \
    5298=OutputTrianglesEXT 6023=MaximallyReconvergesKHR";

pub const EXECUTION_MODEL: &str = "\
    0=Vertex 4=Fragment 5=GLCompute 5313=RayGenerationKHR 5315=AnyHitKHR 5316=ClosestHitKHR \
    5317=MissKHR 5364=TaskEXT 5365=MeshEXT";

pub const STORAGE_CLASS: &str = "\
    0=UniformConstant 1=Input 2=Uniform 3=Output 4=Workgroup 6=Private 7=Function 9=PushConstant \
    11=Image 12=StorageBuffer 5338=RayPayloadKHR 5339=HitAttributeKHR 5342=IncomingRayPayloadKHR \
    5402=TaskPayloadWorkgroupEXT 5411=HitObjectAttributeEXT";

pub const IMAGE_FORMAT: &str = "\
    0=Unknown 1=Rgba32f 2=Rgba16f 3=R32f 4=Rgba8 5=Rgba8Snorm 6=Rg32f 7=Rg16f 8=R11fG11fB10f \
    9=R16f 10=Rgba16 11=Rgb10A2 12=Rg16 13=Rg8 14=R16 15=R8 16=Rgba16Snorm 17=Rg16Snorm \
    18=Rg8Snorm 19=R16Snorm 20=R8Snorm 21=Rgba32i 22=Rgba16i 23=Rgba8i 24=R32i 25=Rg32i 26=Rg16i \
    27=Rg8i 28=R16i 29=R8i 30=Rgba32ui 31=Rgba16ui 32=Rgba8ui 33=R32ui 34=Rgb10a2ui 35=Rg32ui \
    36=Rg16ui 37=Rg8ui 38=R16ui 39=R8ui 40=R64ui 41=R64i";

pub const GLSL_STD_450: &str = "\
    1=Round 2=RoundEven 3=Trunc 4=FAbs 5=SAbs 6=FSign 7=SSign 8=Floor 9=Ceil 10=Fract 11=Radians \
    12=Degrees 13=Sin 14=Cos 15=Tan 16=Asin 17=Acos 18=Atan 19=Sinh 20=Cosh 21=Tanh 22=Asinh \
    23=Acosh 24=Atanh 25=Atan2 26=Pow 27=Exp 28=Log 29=Exp2 30=Log2 31=Sqrt 32=InverseSqrt \
    33=Determinant 34=MatrixInverse 35=Modf 36=ModfStruct 37=FMin 38=UMin 39=SMin 40=FMax \
    41=UMax 42=SMax 43=FClamp 44=UClamp 45=SClamp 46=FMix 48=Step 49=SmoothStep 50=Fma 51=Frexp \
    52=FrexpStruct 53=Ldexp 54=PackSnorm4x8 55=PackUnorm4x8 56=PackSnorm2x16 57=PackUnorm2x16 \
    58=PackHalf2x16 59=PackDouble2x32 60=UnpackSnorm2x16 61=UnpackUnorm2x16 62=UnpackHalf2x16 \
    63=UnpackSnorm4x8 64=UnpackUnorm4x8 65=UnpackDouble2x32 66=Length 67=Distance 68=Cross \
    69=Normalize 70=FaceForward 71=Reflect 72=Refract 73=FindILsb 74=FindSMsb 75=FindUMsb \
    79=NMin 80=NMax 81=NClamp";

/// The number of an enumerant, looked up while compiling: `word!(DECORATION, Offset)`.
macro_rules! word {
    ($table:ident, $name:ident) => {
        const {
            use $crate::grammar::enumerants::{number, $table};
            number($table, stringify!($name))
        }
    };
}
pub(crate) use word;

/// For constants only, since it panics when the name is not in the table.
pub const fn number(table: &str, name: &str) -> u32 {
    let (table, name, mut at) = (table.as_bytes(), name.as_bytes(), 0);
    loop {
        let (mut value, mut same) = (0, 0);
        while table[at] != b'=' {
            (value, at) = (10 * value + (table[at] - b'0') as u32, at + 1);
        }
        let start = at + 1;
        at = start;
        while at < table.len() && table[at] != b' ' {
            same += (at - start < name.len() && table[at] == name[at - start]) as usize;
            at += 1;
        }
        if same == name.len() && at - start == same {
            return value;
        }
        at += 1;
    }
}

fn table(kind: u8) -> &'static str {
    match kind {
        b'C' => CAPABILITY,
        b'D' => DECORATION,
        b'B' => BUILT_IN,
        b'E' => EXECUTION_MODE,
        b'X' => EXECUTION_MODEL,
        b'S' => STORAGE_CLASS,
        b'F' => IMAGE_FORMAT,
        b'x' => GLSL_STD_450,
        b'A' => "0=None 1=Volatile 2=Aligned 4=Nontemporal",
        b'G' => "0=Reduce 1=InclusiveScan 2=ExclusiveScan",
        b'H' => "0=None 1=Flatten 2=DontFlatten",
        b'I' => "0=None 1=Bias 2=Lod 4=Grad 8=ConstOffset 16=Offset 32=ConstOffsets 64=Sample",
        b'J' => "0=None 1=Unroll 2=DontUnroll",
        b'K' => "0=None",
        b'L' => "2=GLSL 5=HLSL 10=WGSL 11=Slang",
        b'M' => "1=GLSL450 3=Vulkan",
        b'N' => "0=1D 1=2D 2=3D 3=Cube 5=Buffer 6=SubpassData",
        b'P' => "0=BFloat16KHR 4214=Float8E4M3EXT 4215=Float8E5M2EXT",
        b'R' => "0=Logical",
        b'T' => "0=NoneARM 1=NontemporalARM 2=OutOfBoundsValueARM",
        b'V' => "0=PackedVectorFormat4x8Bit",
        _ => "",
    }
}

fn entries(kind: u8) -> impl Iterator<Item = (u32, &'static str)> {
    table(kind).split_ascii_whitespace().map(|entry| {
        let digits = entry.bytes().take_while(u8::is_ascii_digit);
        let (length, number) = digits
            .fold((0, 0), |(length, number), it| (length + 1, 10 * number + u32::from(it - b'0')));
        (number, &entry[length + "=".len()..])
    })
}

/// Masks are joined with `|`, and a value without a name is its number.
pub fn name(kind: u8, value: u32) -> String {
    let is_mask = matches!(kind, b'A' | b'I' | b'T') && value != 0;
    let mut found = entries(kind)
        .filter(|&(number, _)| if is_mask { number & value != 0 } else { number == value })
        .map(|(_, name)| name);
    match found.next() {
        Some(first) if is_mask => found.fold(first.into(), |all, name| all + "|" + name),
        Some(name) => name.into(),
        None => value.to_string(),
    }
}

pub fn names(kind: u8) -> impl Iterator<Item = &'static str> {
    entries(kind).map(|(_, name)| name)
}
