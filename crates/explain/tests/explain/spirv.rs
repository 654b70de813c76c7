use shaderlens_explain::spirv::{EdgeKind, Listing, Reference, sections};

const TEXT: &str = "; SPIR-V
OpCapability Shader

; Types
OpName %v \"a %x b\"
OpDecorate %v Binding 3
%float = OpTypeFloat 32
%v3 = OpTypeVector %float 3
%p = OpTypePointer Private %v3
%v = OpVariable %p Private

; Function main
%main = OpFunction %void None %2
%3 = OpLabel
%x = OpLoad %v3 %v
%xx = OpExtInst %v3 %1 Pow %x %x
OpBranch %4
%4 = OpLabel
OpLoopMerge %7 %6 None
OpBranch %5
%5 = OpLabel
OpBranchConditional %c %7 %6
%6 = OpLabel
OpBranch %4
%7 = OpLabel
OpSelectionMerge %9 None
OpSwitch %s %9 1 %8 2 %8
%8 = OpLabel
OpBranch %9
%9 = OpLabel
OpReturn
OpFunctionEnd
";

fn explain(needle: &str) -> shaderlens_explain::spirv::Explanation {
    let reference = Reference::parse(include_str!("../../../../public/reference/spirv.txt"));
    Listing::new(TEXT.into()).explain(TEXT.find(needle).unwrap() + 1, &reference).unwrap()
}

#[test]
fn an_opcode_names_its_operands_and_links_to_the_specification() {
    let load = explain("OpLoad");
    assert!(load.text.ends_with("points to.\n\nResult Type: %v3\nPointer: %v"), "{}", load.text);
    assert!(load.url.unwrap().ends_with("SPIRV.html#OpLoad"));
    assert!(explain("Pow").text.ends_with("Instruction: Pow\nx: %x\ny: %x"));
}

#[test]
fn an_id_shows_its_definition_type_and_role() {
    let id = explain("%v\n%xx");
    assert_eq!(id.code, "%v = OpVariable %p Private\nOpDecorate %v Binding 3");
    assert_eq!(
        id.text,
        "Type: pointer into Private to vector of 3 × 32-bit float\nDefined on line 10, used once.\nHere: the Pointer operand of OpLoad."
    );
}

#[test]
fn an_enumerant_is_explained_as_what_it_is_there() {
    let reference = Reference::parse(include_str!("../../../../public/reference/spirv.txt"));
    let said = |line: &str, word: &str| {
        let listing = Listing::new(line.into());
        listing.explain(line.rfind(word).unwrap(), &reference).map(|it| it.text).unwrap_or_default()
    };
    for (line, word, note) in [
        ("OpDecorate %id BuiltIn GlobalInvocationId", "Global", "whole dispatch"),
        ("OpMemberDecorate %s 0 BuiltIn Position", "Position", "clip space"),
        ("OpExecutionMode %main LocalSize 8 8 1", "LocalSize", "in a workgroup"),
        ("OpEntryPoint GLCompute %main \"main\"", "GLCompute", "compute shader"),
        ("  %v = OpVariable %p Function", "Function", "one call"),
        ("OpMemberDecorate %s 0 Offset 4", "Offset", "member starts"),
    ] {
        assert!(said(line, word).contains(note), "{line}: {}", said(line, word));
    }
    assert!(!said("%t = OpImageGather %v4 %i %c %n Offset %o", "Offset").contains("member"));
}

#[test]
fn uses_are_whole_ids_outside_strings() {
    let (listing, offset) = (Listing::new(TEXT.into()), TEXT.find("%x %x").unwrap());
    assert_eq!(listing.occurrences(offset).len(), 3);
    assert_eq!(listing.definition(offset).unwrap().start as usize, TEXT.find("%x =").unwrap());
}

#[test]
fn sections_end_at_blank_lines() {
    assert_eq!(sections(TEXT), [[1, 2], [4, 10], [12, 32]]);
}

#[test]
fn the_graph_knows_loops_and_cases() {
    let listing = Listing::new(TEXT.into());
    let graph = listing.graph(listing.functions()[listing.function_at(0)].1);
    let roles: Vec<_> = graph.blocks.iter().map(|block| block.role).collect();
    assert_eq!(roles, ["entry", "loop header", "", "continue", "loop exit", "", "merge"]);
    let edge = |from, to| {
        graph.edges.iter().find(|it| (it.from, it.to) == (from, to)).map(|it| (it.kind, &*it.label))
    };
    assert_eq!(edge(3, 1), Some((EdgeKind::Back, "")));
    assert_eq!(edge(1, 4), Some((EdgeKind::Merge, "")));
    assert_eq!(edge(4, 5), Some((EdgeKind::Forward, "1, 2")));
    assert_eq!(edge(4, 6), Some((EdgeKind::Forward, "default")));

    let blocks = graph.draw().unwrap().blocks;
    for edge in graph.edges.iter().filter(|edge| edge.kind != EdgeKind::Back) {
        assert!(blocks[edge.from].y + blocks[edge.from].height < blocks[edge.to].y);
    }
    assert!(blocks[4].y > blocks[3].y, "the exit lies below the whole loop");
}
