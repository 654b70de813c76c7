use crate::support::*;
use shaderlens_model::Type;
use shaderlens_model::options::Target;
use shaderlens_model::reflection::{Reflection, ResourceKind};
use shaderlens_model::types::Shape;

const NESTED: &str = "const LINE = 16 * 4;
    struct Outer { x: f32, many: Many, y: f32, @align(128) middle: Middle, z: f32 }
    alias Many = array<Inner, 2>;
    struct Middle { m: f32, inner: Inner }
    struct Inner { a: f32, @size(8) @align(LINE) b: f32, }
    @group(0) @binding(0) var<storage, read_write> s: Outer;
    @compute @workgroup_size(1) fn main() { s.middle.inner.b = 1; }";

fn buffer_type(reflection: &Reflection) -> &Type {
    let ResourceKind::Buffer(buffer) = &reflection.resources[0].kind else { panic!("no buffer") };
    &buffer.ty
}

fn offsets_and_alignments(ty: &Type) -> Vec<(u32, u32)> {
    let Shape::Struct(members) = &ty.shape else { panic!("no struct") };
    members.iter().map(|member| (member.offset, member.ty.align)).collect()
}

#[test]
fn an_aligned_member_aligns_whatever_holds_its_struct() {
    let expected = [(0, 4), (64, 64), (320, 4), (384, 128), (576, 4)];
    let reflection = reading(NESTED).lowered.unwrap().reflection;
    let outer = buffer_type(&reflection);
    assert_eq!(offsets_and_alignments(outer), expected);
    assert_eq!((outer.size, outer.align), (640, 128));
    assert_has(&output(NESTED, Target::Spirv).text, &["%Middle 1 Offset 64"]);

    let left_to_the_browser = reading(&NESTED.replace("= 1;", "= unknown();")).declarations;
    assert_eq!(offsets_and_alignments(buffer_type(&left_to_the_browser.unwrap())), expected);
}

#[test]
fn a_mistake_after_an_inherited_alignment_keeps_its_place() {
    assert_eq!(error(&NESTED.replace("= 1;", "= missing;")).1, "missing");
    assert_eq!(error(&NESTED.replace("@align(LINE)", "@align(3)")).1, "3");
}
