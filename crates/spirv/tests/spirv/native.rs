use crate::{assert_reads_like_spirv_dis, try_module};
use naga::{Expression, Span, Statement};
use shaderlens_ir::intrinsics::tensor::TensorVariable;
use shaderlens_ir::intrinsics::{Intrinsic, Intrinsics};
use shaderlens_model::reflection::{Access, Binding, Resource, ResourceKind, Tensor};
use shaderlens_model::{Reflection, Scalar, Scalar::*};

struct Shader {
    module: naga::Module,
    reflection: Reflection,
    intrinsics: Intrinsics,
}

impl Shader {
    fn new() -> Self {
        let module = naga::front::wgsl::parse_str("@compute @workgroup_size(1) fn main() {}");
        Self {
            module: module.unwrap(),
            reflection: Default::default(),
            intrinsics: Default::default(),
        }
    }

    /// With zeros for arguments.
    fn call(&mut self, intrinsic: Intrinsic) {
        let function = self.intrinsics.function(&mut self.module, intrinsic).unwrap();
        let (callee, main) =
            (&self.module.functions[function], &mut self.module.entry_points[0].function);
        let mut add = |expression| main.expressions.append(expression, Span::UNDEFINED);
        let arguments =
            callee.arguments.iter().map(|it| add(Expression::ZeroValue(it.ty))).collect();
        let result = callee.result.as_ref().map(|_| add(Expression::CallResult(function)));
        main.body.splice(
            0..0,
            naga::Block::from_vec(vec![Statement::Call { function, arguments, result }]),
        );
    }

    fn tensor(&mut self, element: Scalar, count: Option<u32>) -> TensorVariable {
        let binding = Binding { group: 0, binding: self.reflection.resources.len() as u32 };
        let (name, tensor) = (
            format!("t{}", binding.binding),
            Tensor { element, rank: 2, access: Access::ReadWrite },
        );
        let variable = TensorVariable::declare(
            &mut self.module,
            &name,
            binding,
            &tensor,
            count.is_some(),
            Span::UNDEFINED,
        );
        self.reflection.resources.push(Resource {
            name,
            block_name: None,
            binding: Some(binding),
            count,
            kind: ResourceKind::Tensor(tensor),
            type_name: String::new(),
            attributes: Vec::new(),
            span: Default::default(),
        });
        variable
    }

    fn text(&self) -> String {
        let output = try_module(&self.module, &self.reflection, "", &Default::default()).unwrap();
        assert_reads_like_spirv_dis(&output);
        assert!(!output.text.contains("OpFunctionCall") && !output.text.contains("StorageBuffer"));
        output.text
    }
}

#[test]
fn tensors_of_every_element_type_are_native() {
    let mut shader = Shader::new();
    let elements = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, E4M3, E5M2, BF16, F16, F32, F64];
    for (index, element) in elements.into_iter().enumerate() {
        let tensor = shader.tensor(element, (index % 2 == 1).then_some(3));
        for (length, flag) in [(None, false), (Some(4), true)] {
            shader.call(Intrinsic::TensorRead {
                tensor,
                length,
                fallback: flag,
                non_temporal: flag,
            });
            shader.call(Intrinsic::TensorWrite { tensor, length, non_temporal: flag });
        }
    }
    let text = shader.text();
    assert_eq!(text.matches("OpTypeTensorARM").count(), 15);
    assert_eq!(text.matches("OpTensorWriteARM").count(), 30);
    assert_eq!(text.matches("NontemporalARM|OutOfBoundsValueARM").count(), 15);
    assert!(text.contains("OpTypeTensorARM %fp8e4m3 %uint_2"));
}

#[test]
fn a_size_query_is_native() {
    let mut shader = Shader::new();
    let tensor = shader.tensor(F32, None);
    shader.call(Intrinsic::TensorSize { tensor });
    assert!(shader.text().contains("OpTensorQuerySizeARM %uint"));
}

#[test]
fn small_float_conversions_are_native() {
    let mut shader = Shader::new();
    for to in [BF16, E5M2, E4M3] {
        for (from, components) in [(F32, 1), (F64, 2), (I32, 3), (U64, 1)] {
            shader.call(Intrinsic::Encode { from, to, components, saturate: to == E4M3 });
            shader.call(Intrinsic::Decode { from: to, components });
        }
    }
    let text = shader.text();
    assert!(text.contains("OpFConvert %bfloat16") && text.contains("OpConvertSToF %v3fp8e5m2"));
    assert_eq!(text.matches("SaturatedToLargestFloat8NormalConversionEXT").count(), 4);
}
