//! The instructions that we write, and the kinds of their operands.

/// In a signature, `t` is the result type, `r` the result, `i` an id, `n` a number, `s` a string, `c` a
/// value of the result type, `w` the cases of a switch, `o` an opcode with its own operands after it
/// and `x` an extended instruction. A capital is one of [`enumerants`](super::enumerants). What
/// follows `*` repeats, and operands may end early.
macro_rules! opcodes {
    ($($name:ident $number:literal $signature:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[allow(clippy::enum_variant_names, reason = "they are the specification's")]
        pub enum Op {
            $($name = $number,)*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            #[inline]
            pub fn signature(self) -> &'static [u8] {
                match self {
                    $(Self::$name => $signature.as_bytes(),)*
                }
            }

            /// How many operands lead that are ids, if no other is one. Most instructions are such.
            #[inline]
            pub fn leading_ids(self) -> Option<usize> {
                let count = match self {
                    $(Self::$name => const { leading_ids($signature.as_bytes()) },)*
                };
                match count {
                    MIXED => None,
                    ALL => Some(usize::MAX),
                    count => Some(count.into()),
                }
            }
        }
    };
}

const MIXED: u8 = 254;
const ALL: u8 = 255;

const fn leading_ids(signature: &[u8]) -> u8 {
    let ([b't', _, kinds @ ..] | [b'r', kinds @ ..] | kinds) = signature;
    let (mut rest, mut count) = (kinds, 0);
    while let [b'i', after @ ..] = rest {
        (rest, count) = (after, count + 1);
    }
    if let b"*i" = rest {
        return ALL;
    }
    while let [kind, after @ ..] = rest {
        if *kind == b'i' {
            return MIXED;
        }
        rest = after;
    }
    count
}

opcodes! {
    SourceContinued 2 "s",
    Source 3 "Lnis",
    Name 5 "is",
    MemberName 6 "ins",
    String 7 "rs",
    Line 8 "inn",
    Extension 10 "s",
    ExtInstImport 11 "rs",
    ExtInst 12 "trix*i",
    MemoryModel 14 "RM",
    EntryPoint 15 "Xis*i",
    ExecutionMode 16 "iE*n",
    Capability 17 "C",
    TypeVoid 19 "r",
    TypeBool 20 "r",
    TypeInt 21 "rnn",
    TypeFloat 22 "rnP",
    TypeVector 23 "rin",
    TypeMatrix 24 "rin",
    TypeImage 25 "riNnnnnFn",
    TypeSampler 26 "r",
    TypeSampledImage 27 "ri",
    TypeArray 28 "rii",
    TypeRuntimeArray 29 "ri",
    TypeStruct 30 "r*i",
    TypePointer 32 "rSi",
    TypeFunction 33 "ri*i",
    ConstantTrue 41 "tr",
    ConstantFalse 42 "tr",
    Constant 43 "trc",
    ConstantComposite 44 "tr*i",
    ConstantNull 46 "tr",
    SpecConstantTrue 48 "tr",
    SpecConstantFalse 49 "tr",
    SpecConstant 50 "trc",
    SpecConstantComposite 51 "tr*i",
    SpecConstantOp 52 "tro*i",
    Function 54 "trKi",
    FunctionParameter 55 "tr",
    FunctionEnd 56 "",
    FunctionCall 57 "tri*i",
    Variable 59 "trSi",
    ImageTexelPointer 60 "triii",
    Load 61 "triA*n",
    Store 62 "iiA*n",
    AccessChain 65 "tri*i",
    ArrayLength 68 "trin",
    Decorate 71 "iD*n",
    MemberDecorate 72 "inD*n",
    VectorExtractDynamic 77 "trii",
    VectorShuffle 79 "trii*n",
    CompositeConstruct 80 "tr*i",
    CompositeExtract 81 "tri*n",
    CopyObject 83 "tri",
    Transpose 84 "tri",
    SampledImage 86 "trii",
    ImageSampleImplicitLod 87 "triiI*i",
    ImageSampleExplicitLod 88 "triiI*i",
    ImageSampleDrefImplicitLod 89 "triiiI*i",
    ImageSampleDrefExplicitLod 90 "triiiI*i",
    ImageFetch 95 "triiI*i",
    ImageGather 96 "triiiI*i",
    ImageDrefGather 97 "triiiI*i",
    ImageRead 98 "triiI*i",
    ImageWrite 99 "iiiI*i",
    Image 100 "tri",
    ImageQuerySizeLod 103 "trii",
    ImageQuerySize 104 "tri",
    ImageQueryLevels 106 "tri",
    ImageQuerySamples 107 "tri",
    ConvertFToU 109 "tri",
    ConvertFToS 110 "tri",
    ConvertSToF 111 "tri",
    ConvertUToF 112 "tri",
    UConvert 113 "tri",
    SConvert 114 "tri",
    FConvert 115 "tri",
    QuantizeToF16 116 "tri",
    Bitcast 124 "tri",
    SNegate 126 "tri",
    FNegate 127 "tri",
    IAdd 128 "trii",
    FAdd 129 "trii",
    ISub 130 "trii",
    FSub 131 "trii",
    IMul 132 "trii",
    FMul 133 "trii",
    UDiv 134 "trii",
    SDiv 135 "trii",
    FDiv 136 "trii",
    UMod 137 "trii",
    SRem 138 "trii",
    SMod 139 "trii",
    FRem 140 "trii",
    FMod 141 "trii",
    VectorTimesScalar 142 "trii",
    MatrixTimesScalar 143 "trii",
    VectorTimesMatrix 144 "trii",
    MatrixTimesVector 145 "trii",
    MatrixTimesMatrix 146 "trii",
    OuterProduct 147 "trii",
    Dot 148 "trii",
    IAddCarry 149 "trii",
    ISubBorrow 150 "trii",
    UMulExtended 151 "trii",
    SMulExtended 152 "trii",
    Any 154 "tri",
    All 155 "tri",
    IsNan 156 "tri",
    IsInf 157 "tri",
    LogicalEqual 164 "trii",
    LogicalNotEqual 165 "trii",
    LogicalOr 166 "trii",
    LogicalAnd 167 "trii",
    LogicalNot 168 "tri",
    Select 169 "triii",
    IEqual 170 "trii",
    INotEqual 171 "trii",
    UGreaterThan 172 "trii",
    SGreaterThan 173 "trii",
    UGreaterThanEqual 174 "trii",
    SGreaterThanEqual 175 "trii",
    ULessThan 176 "trii",
    SLessThan 177 "trii",
    ULessThanEqual 178 "trii",
    SLessThanEqual 179 "trii",
    FOrdEqual 180 "trii",
    FOrdNotEqual 182 "trii",
    FUnordNotEqual 183 "trii",
    FOrdLessThan 184 "trii",
    FOrdGreaterThan 186 "trii",
    FOrdLessThanEqual 188 "trii",
    FOrdGreaterThanEqual 190 "trii",
    ShiftRightLogical 194 "trii",
    ShiftRightArithmetic 195 "trii",
    ShiftLeftLogical 196 "trii",
    BitwiseOr 197 "trii",
    BitwiseXor 198 "trii",
    BitwiseAnd 199 "trii",
    Not 200 "tri",
    BitFieldInsert 201 "triiii",
    BitFieldSExtract 202 "triii",
    BitFieldUExtract 203 "triii",
    BitReverse 204 "tri",
    BitCount 205 "tri",
    DPdx 207 "tri",
    DPdy 208 "tri",
    Fwidth 209 "tri",
    DPdxFine 210 "tri",
    DPdyFine 211 "tri",
    FwidthFine 212 "tri",
    DPdxCoarse 213 "tri",
    DPdyCoarse 214 "tri",
    FwidthCoarse 215 "tri",
    ControlBarrier 224 "iii",
    MemoryBarrier 225 "ii",
    AtomicLoad 227 "triii",
    AtomicStore 228 "iiii",
    AtomicExchange 229 "triiii",
    AtomicCompareExchange 230 "triiiiii",
    AtomicIAdd 234 "triiii",
    AtomicISub 235 "triiii",
    AtomicSMin 236 "triiii",
    AtomicUMin 237 "triiii",
    AtomicSMax 238 "triiii",
    AtomicUMax 239 "triiii",
    AtomicAnd 240 "triiii",
    AtomicOr 241 "triiii",
    AtomicXor 242 "triiii",
    Phi 245 "tr*ii",
    LoopMerge 246 "iiJ",
    SelectionMerge 247 "iH",
    Label 248 "r",
    Branch 249 "i",
    BranchConditional 250 "iii*n",
    Switch 251 "iiw",
    Kill 252 "",
    Return 253 "",
    ReturnValue 254 "i",
    Unreachable 255 "",
    NoLine 317 "",
    ExecutionModeId 331 "iE*i",
    GroupNonUniformElect 333 "tri",
    GroupNonUniformAll 334 "trii",
    GroupNonUniformAny 335 "trii",
    GroupNonUniformAllEqual 336 "trii",
    GroupNonUniformBroadcast 337 "triii",
    GroupNonUniformBroadcastFirst 338 "trii",
    GroupNonUniformBallot 339 "trii",
    GroupNonUniformInverseBallot 340 "trii",
    GroupNonUniformBallotBitExtract 341 "triii",
    GroupNonUniformBallotBitCount 342 "triGi",
    GroupNonUniformBallotFindLSB 343 "trii",
    GroupNonUniformBallotFindMSB 344 "trii",
    GroupNonUniformShuffle 345 "triii",
    GroupNonUniformShuffleXor 346 "triii",
    GroupNonUniformShuffleUp 347 "triii",
    GroupNonUniformShuffleDown 348 "triii",
    GroupNonUniformIAdd 349 "triGii",
    GroupNonUniformFAdd 350 "triGii",
    GroupNonUniformIMul 351 "triGii",
    GroupNonUniformFMul 352 "triGii",
    GroupNonUniformSMin 353 "triGii",
    GroupNonUniformUMin 354 "triGii",
    GroupNonUniformFMin 355 "triGii",
    GroupNonUniformSMax 356 "triGii",
    GroupNonUniformUMax 357 "triGii",
    GroupNonUniformFMax 358 "triGii",
    GroupNonUniformBitwiseAnd 359 "triGii",
    GroupNonUniformBitwiseOr 360 "triGii",
    GroupNonUniformBitwiseXor 361 "triGii",
    GroupNonUniformLogicalAnd 362 "triGii",
    GroupNonUniformLogicalOr 363 "triGii",
    GroupNonUniformLogicalXor 364 "triGii",
    GroupNonUniformQuadBroadcast 365 "triii",
    GroupNonUniformQuadSwap 366 "triii",
    CopyLogical 400 "tri",
    TypeTensorARM 4163 "riii",
    TensorReadARM 4164 "triiT*i",
    TensorWriteARM 4165 "iiiT*i",
    TensorQuerySizeARM 4166 "trii",
    TerminateInvocation 4416 "",
    TraceRayKHR 4445 "iiiiiiiiiii",
    SDot 4450 "triiV",
    UDot 4451 "triiV",
    TypeCooperativeMatrixKHR 4456 "riiiii",
    CooperativeMatrixLoadKHR 4457 "triiiA*n",
    CooperativeMatrixStoreKHR 4458 "iiiiA*n",
    CooperativeMatrixMulAddKHR 4459 "triiiO",
    TypeRayQueryKHR 4472 "r",
    RayQueryInitializeKHR 4473 "iiiiiiii",
    RayQueryTerminateKHR 4474 "i",
    RayQueryGenerateIntersectionKHR 4475 "ii",
    RayQueryConfirmIntersectionKHR 4476 "i",
    RayQueryProceedKHR 4477 "tri",
    RayQueryGetIntersectionTypeKHR 4479 "trii",
    EmitMeshTasksEXT 5294 "iiii",
    SetMeshOutputsEXT 5295 "ii",
    HitObjectRecordFromQueryEXT 5304 "iiii",
    HitObjectRecordMissEXT 5305 "iiiiiii",
    TypeHitObjectEXT 5313 "r",
    ReorderThreadWithHintEXT 5314 "ii",
    ReorderThreadWithHitObjectEXT 5315 "iii",
    HitObjectTraceRayEXT 5316 "iiiiiiiiiiii",
    HitObjectRecordEmptyEXT 5318 "i",
    HitObjectExecuteShaderEXT 5319 "ii",
    HitObjectGetAttributesEXT 5321 "ii",
    HitObjectGetHitKindEXT 5322 "tri",
    HitObjectGetPrimitiveIndexEXT 5323 "tri",
    HitObjectGetGeometryIndexEXT 5324 "tri",
    HitObjectGetInstanceIdEXT 5325 "tri",
    HitObjectGetInstanceCustomIndexEXT 5326 "tri",
    HitObjectGetObjectToWorldEXT 5331 "tri",
    HitObjectGetWorldToObjectEXT 5332 "tri",
    HitObjectGetRayTMaxEXT 5333 "tri",
    RayQueryGetIntersectionTriangleVertexPositionsKHR 5340 "trii",
    TypeAccelerationStructureKHR 5341 "r",
    HitObjectGetShaderBindingTableRecordIndexEXT 5348 "tri",
    HitObjectIsEmptyEXT 5350 "tri",
    HitObjectIsHitEXT 5351 "tri",
    HitObjectIsMissEXT 5352 "tri",
    DemoteToHelperInvocation 5380 "",
    AtomicFMinEXT 5614 "triiii",
    AtomicFMaxEXT 5615 "triiii",
    RayQueryGetRayTMinKHR 6016 "tri",
    RayQueryGetRayFlagsKHR 6017 "tri",
    RayQueryGetIntersectionTKHR 6018 "trii",
    RayQueryGetIntersectionInstanceCustomIndexKHR 6019 "trii",
    RayQueryGetIntersectionInstanceIdKHR 6020 "trii",
    RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR 6021 "trii",
    RayQueryGetIntersectionGeometryIndexKHR 6022 "trii",
    RayQueryGetIntersectionPrimitiveIndexKHR 6023 "trii",
    RayQueryGetIntersectionBarycentricsKHR 6024 "trii",
    RayQueryGetIntersectionFrontFaceKHR 6025 "trii",
    RayQueryGetWorldRayDirectionKHR 6029 "tri",
    RayQueryGetWorldRayOriginKHR 6030 "tri",
    RayQueryGetIntersectionObjectToWorldKHR 6031 "trii",
    RayQueryGetIntersectionWorldToObjectKHR 6032 "trii",
    AtomicFAddEXT 6035 "triiii",
}
