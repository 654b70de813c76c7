use super::tensor::{TensorLayout, TensorVariable};
use super::*;
use Scalar::*;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shaderlens_model::reflection::{Access, Binding, Tensor};

fn validate(module: &Module) {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
}

#[test]
fn conversions_are_valid_and_known_by_name() {
    let (mut module, mut intrinsics) = (Module::default(), Intrinsics::default());
    for to in [BF16, E5M2, E4M3] {
        let mut check = |intrinsic, native| {
            let function = intrinsics.function(&mut module, intrinsic).unwrap();
            let name = module.functions[function].name.as_deref().unwrap();
            assert_eq!(Native::from_name(name), Some(native));
        };
        check(Intrinsic::Decode { from: to, components: 3 }, Native::Decode { from: to });
        for (from, saturate) in [(F32, true), (F64, false), (I32, true), (U64, false)] {
            let encode = Intrinsic::Encode { from, to, components: 2, saturate };
            check(encode, Native::Encode { to, saturate });
        }
    }
    validate(&module);
    assert!(module.functions.iter().all(|(_, function)| is_intrinsic(function)));
    assert_eq!(Native::from_name("decode_bf16::mine"), None);
}

#[test]
fn tensors_of_every_element_type_are_valid() {
    let (mut module, mut intrinsics) = (Module::default(), Intrinsics::default());
    let elements = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, E4M3, E5M2, BF16, F16, F32, F64];
    for (binding, element) in (0..).zip(elements) {
        let tensor = Tensor { element, rank: 1 + binding % 3, access: Access::ReadWrite };
        let (odd, binding) = (binding % 2 == 1, Binding { group: 0, binding });
        let tensor =
            TensorVariable::declare(&mut module, "t", binding, &tensor, odd, Default::default());
        for intrinsic in [
            Intrinsic::TensorRead { tensor, length: Some(2), fallback: odd, non_temporal: false },
            Intrinsic::TensorWrite { tensor, length: Some(3), non_temporal: odd },
            Intrinsic::TensorSize { tensor },
        ] {
            intrinsics.function(&mut module, intrinsic).unwrap();
        }
        if element.size() < 4 {
            let store = Intrinsic::StoreNarrow { buffer: tensor.global, bytes: element.size() };
            intrinsics.function(&mut module, store).unwrap();
        }
    }
    validate(&module);
}

#[test]
fn an_array_of_tensors_shares_one_buffer() {
    let layout = TensorLayout::new(U8, &[&[3, 3], &[1, 2]]).unwrap();
    assert_eq!(layout.header, [6u32, 3, 3, 10, 1, 2].map(u32::to_le_bytes).concat());
    assert_eq!((layout.data, layout.size), (vec![24..33, 40..42], 48));
    assert_eq!(TensorLayout::new(F32, &[&[1 << 16, 1 << 13]]), None);
}

#[test]
fn constants_round_to_the_nearest_with_ties_to_even() {
    use small_float::{decode, encode};
    assert_eq!([decode(E4M3, 0x7e), decode(E5M2, 0x7b)], [448.0, 57344.0]);
    assert_eq!([decode(E4M3, 1), decode(E5M2, 0xfc)], [1.0 / 512.0, f32::NEG_INFINITY]);
    assert_eq!([464.0, 465.0].map(|value| encode(E4M3, value, false)), [0x7e, 0x7f]);
    assert_eq!(encode(E4M3, f64::NEG_INFINITY, true), 0xfe);
    for (format, largest) in [(E4M3, 0x7e), (E5M2, 0x7b), (BF16, 0x7f7f)] {
        for bits in 0..largest {
            let [low, high] = [bits, bits + 1].map(|bits| f64::from(decode(format, bits)));
            let middle = (low + high) / 2.0;
            let found = [low, middle.next_down(), middle, middle.next_up()];
            let found = found.map(|value| encode(format, value, false));
            assert_eq!(found, [bits, bits, (bits + 1) & !1, bits + 1]);
        }
    }
    for bits in 0..=u16::MAX {
        let (ours, theirs) = (decode(BF16, bits.into()), half::bf16::from_bits(bits).to_f32());
        assert!(ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan());
    }
}
