//! What the tree keeps of the source, and what lowering makes of that.

use crate::shader;
use shaderlens_model::Language::{self, Glsl, Hlsl, Slang};
use shaderlens_model::Span;
use shaderlens_model::options::ReadOptions;
use shaderlens_tree::{
    BindingRequest, Expr, ExprKind, Function, Global, Hint, Length, Literal, Normalized, Op,
    Precision, Program, Register, StmtKind, Type, Written,
};

fn program(language: Language, declarations: &str, statements: &str) -> Program {
    let source = shader(language, declarations, statements);
    let options = ReadOptions { language, ..ReadOptions::default() };
    let includes = |name: &str, _: Option<&str>| Ok((name.into(), "// included".into()));
    let reading = shaderlens_front::read(&source, &options, Some(&includes));
    let program = reading.program.unwrap_or_else(|| panic!("{:?}", reading.diagnostics));
    let lowering = shaderlens_lower::lower(&program);
    assert!(lowering.lowered.is_some(), "{:?}", lowering.diagnostics);
    program
}

fn main_of(program: &Program) -> &Function {
    &program[program.entry_points[0].function]
}

fn global<'a>(program: &'a Program, name: &str) -> &'a Global {
    program.globals.iter().find(|global| global.name == name).unwrap()
}

/// The expression as a printer would find it, without conversions.
fn show(program: &Program, expr: &Expr) -> String {
    let mut operands = Vec::new();
    expr.for_each_operand(&mut |operand| operands.push(show(program, operand)));
    let head = match (&expr.kind, expr.written.as_deref()) {
        (_, Some(Written::Number(text) | Written::Name(text))) => return text.clone(),
        (_, Some(Written::Folded(inner))) => return show(program, inner),
        (ExprKind::Convert(_), _) => return operands.remove(0),
        (ExprKind::Global(id), _) => return program[*id].name.clone(),
        (ExprKind::Local(id), _) => return main_of(program)[*id].name.clone(),
        (ExprKind::Unary(op, _), _) => format!("{op:?}"),
        (ExprKind::Binary(op, ..), _) => format!("{op:?}"),
        (ExprKind::Op(Op::Defined(definition), _), _) => definition.name.clone(),
        (ExprKind::Op(op, _), _) => format!("{op:?}"),
        (ExprKind::Call(id, _), _) => {
            program[*id].built_in.clone().unwrap_or_else(|| program[*id].name.clone())
        }
        (ExprKind::Contents(_), _) => return operands.remove(0),
        (ExprKind::Literal(Literal::Int(value)), _) => return value.to_string(),
        (ExprKind::Current, _) => return "_".into(),
        (ExprKind::Assign { .. }, _) => return operands.join(" = "),
        (ExprKind::Index(..) | ExprKind::At { .. }, _) => "at".into(),
        (ExprKind::Construct(_), _) => program.types.name(expr.ty, Hlsl),
        (other, _) => panic!("{other:?}"),
    };
    format!("{head}({})", operands.join(", "))
}

/// The value in each statement of the entry point.
fn values(program: &Program) -> Vec<String> {
    let statements = main_of(program).body.iter().flatten();
    let values = statements.filter_map(|statement| match &statement.kind {
        StmtKind::Declare(_, Some(value)) | StmtKind::Expr(value) => Some(show(program, value)),
        _ => None,
    });
    values.collect()
}

#[test]
fn comments_but_not_those_of_directives_or_skipped_text() {
    let declarations = "// first\n#define N 1 // directive\n#if 0\n// skipped\n#else\n/* taken */\n#endif\n#include \"a.h\"";
    let program = program(Hlsl, declarations, "int a; /* inside */");
    let texts = |range| program.comments_in(range).map(|(_, text)| text).collect::<Vec<_>>();
    assert_eq!(
        texts(Span::new(0, u32::MAX)),
        ["// first", "/* taken */", "/* inside */", "// included"]
    );
    assert_eq!(texts(main_of(&program).body_span), ["/* inside */"]);
}

#[test]
fn literals_as_written() {
    let statements = "uint a = 0xFFu; float b = 1e-3; float c = 1.0 / 3; int d = -(1 << 4); float e = HALF; int f = Blue;";
    for language in [Hlsl, Slang] {
        let program = program(language, "#define HALF .5f\nenum { Red, Blue };", statements);
        let expected =
            ["0xFFu", "1e-3", "Divide(1.0, 3)", "Negate(ShiftLeft(1, 4))", ".5f", "Blue"];
        assert_eq!(values(&program), expected);
    }
}

#[test]
fn a_conversion_that_changes_a_literal_stays_in_its_spelling() {
    let program = program(Hlsl, "static const int A = (int)2.7;", "");
    let init = global(&program, "A").init.as_ref().unwrap();
    assert_eq!(init.kind, ExprKind::Literal(Literal::Int(2)));
    assert!(matches!(
        init.written.as_deref(),
        Some(Written::Folded(Expr { kind: ExprKind::Convert(_), .. }))
    ));
}

#[test]
fn initialisers_lengths_labels_and_sizes_unfolded() {
    let declarations = "static const uint N = 4; static const float2 V = float2(N * 2, sqrt(2.0));
        groupshared float tile[N + 1][2]; struct S { int a[N]; }; static S s;
        [numthreads(N, 1, 1)] void first() { switch (int(V.x)) { case N - 1: break; } }";
    let program = program(Hlsl, declarations, "");
    let shown = |expr: &Option<Expr>| expr.as_ref().map_or("_".into(), |expr| show(&program, expr));
    assert_eq!(shown(&global(&program, "V").init), "float2(Multiply(N, 2), Math(Sqrt)(2.0))");
    assert_eq!(
        global(&program, "tile").lengths.iter().map(shown).collect::<Vec<_>>(),
        ["Add(N, 1)", "_"]
    );
    assert_eq!(shown(&program.types.members(global(&program, "s").ty)[0].lengths[0]), "N");
    assert_eq!(shown(&program.entry_points[0].written_size[0]), "N");
    let StmtKind::Switch { cases, .. } = &main_of(&program).body.as_ref().unwrap()[0].kind else {
        panic!()
    };
    assert_eq!((cases[0].label, shown(&cases[0].written)), (Some(3), "Subtract(N, 1)".into()));
}

#[test]
fn built_ins_unexpanded_and_still_constant() {
    let statements = "float a = 1, s, c; float b = mad(a, a, rcp(a)); sincos(a, s, c);
        uint4 m = WaveMatch(a); uint i = NonUniformResourceIndex(2u);";
    let program = program(Hlsl, "static int table[mad(2, 3, countbits(7u))];", statements);
    let expected = ["1", "mad(a, a, rcp(a))", "sincos(a, s, c)", "WaveMatch(a)", "NonUniform(2u)"];
    assert_eq!(values(&program), expected);
    assert_eq!(program.types.name(global(&program, "table").ty, Hlsl), "int[9]");
}

#[test]
fn qualifiers() {
    let declarations = "#extension GL_EXT_nonuniform_qualifier : enable\nprecise float g;
        struct S { precise float m; }; S s; precise float f(precise float p) { return p; }";
    let program =
        program(Glsl, declarations, "const int a = 1; float b; precise b; nonuniformEXT int c;");
    let locals = main_of(&program).locals.iter().map(|local| local.qualifiers);
    let locals: Vec<_> = locals.map(|it| (it.constant, it.precise, it.non_uniform)).collect();
    assert_eq!(locals, [(true, false, false), (false, true, false), (false, false, true)]);
    assert!(global(&program, "g").qualifiers.precise);
    assert!(program.types.members(global(&program, "s").ty)[0].qualifiers.precise);
    let f = program.functions.iter().find(|function| function.name == "f").unwrap();
    assert!(f.result_qualifiers.precise && f.locals[0].qualifiers.precise);
}

#[test]
fn attributes_of_loops_and_branches() {
    let hints = |language, declarations, statements| {
        let program = program(language, declarations, statements);
        let hints =
            main_of(&program).body.iter().flatten().map(|statement| match &statement.kind {
                StmtKind::Block(inner) => inner[1].hints.clone(),
                _ => statement.hints.clone(),
            });
        hints.collect::<Vec<_>>()
    };
    let hlsl = "[unroll(2 * 2)] for (int i = 0; i < 4; i++) {} [loop] [fastopt] while (false) {}
        [branch] if (true) {} if (true) {}";
    assert_eq!(
        hints(Hlsl, "", hlsl),
        [
            &[Hint::Unroll(Some(4))][..],
            &[Hint::DontUnroll, Hint::FastOpt],
            &[Hint::DontFlatten],
            &[]
        ]
    );
    let extension = "#extension GL_EXT_control_flow_attributes : enable";
    let glsl = "[[unroll]] for (int i = 0; i < 4; i++) {} [[flatten]] if (true) {}";
    assert_eq!(hints(Glsl, extension, glsl), [[Hint::Unroll(None)], [Hint::Flatten]]);
}

#[test]
fn registers_beside_bindings_and_semantics() {
    let declarations = "[[vk::binding(5, 2)]] Texture2D t : register(t3, space1);
        [RootSignature(\"RootFlags(0)\")] float4 PSMain(float2 uv : TexCoord1) : SV_Target0 { return 0; }";
    let program = program(Hlsl, declarations, "");
    let t = global(&program, "t");
    assert_eq!(t.register, Some(Register { slot: Some(('t', 3)), space: Some(1) }));
    assert_eq!(t.binding, BindingRequest { group: Some(2), binding: Some(5) });
    assert_eq!(main_of(&program).parameters[0].io.semantic.as_deref(), Some("TexCoord1"));
    assert_eq!(program.entry_points[0].root_signature.as_deref(), Some("RootFlags(0)"));
}

#[test]
fn specialised_sizes() {
    let declarations =
        "layout(constant_id = 0) const int N = 2; layout(constant_id = 1) const int M = 3;
        shared float free[M]; void f(inout float p[N * 2]) { p[0] = 1.0; }";
    let statements =
        "float a[N * 2], b[N * 2] = {1.0, 2.0, 3.0, 4.0}, c[4]; f(a); f(c); c = b; free[0] = a[0];";
    let program = program(Glsl, declarations, statements);
    let locals = &main_of(&program).locals;
    assert!(matches!(program.types[locals[0].ty], Type::Array(_, Length::Override(_))));
    assert_eq!(locals[0].ty, locals[1].ty);
    let lowering = shaderlens_lower::lower(&program);
    assert!(lowering.diagnostics.is_empty(), "{:?}", lowering.diagnostics);
    let settable = lowering.lowered.unwrap().reflection.overrides;
    assert_eq!(settable.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["N", "M"]);
}

#[test]
fn methods_of_resources_without_temporaries() {
    let declarations = "Texture2D t; SamplerState s; AppendStructuredBuffer<uint> list;
        ConsumeStructuredBuffer<uint> pile; RWByteAddressBuffer raw;
        float2x2 turn() { return 1; } static uint total; uint one() { return 1; }";
    let statements = "uint w, h; int3 p; int2 q; float2 v;
        t.GetDimensions(w, h); raw.GetDimensions(w); t.Load(p); t.Load(int3(q, 1));
        t.Gather(s, v, 0, 1, 2, 3); list.Append(w); pile.Consume(); raw.Store2(4, q);
        raw.InterlockedAdd(0, w, h); mul(turn(), v); total += one();";
    let expected = [
        "GetDimensions(t, w, h)",
        "GetDimensions(raw, w)",
        "Load(t, p)",
        "TextureLoad(t, q, 1)",
        "Gather(t, s, v, 0, 1, 2, 3)",
        "at(list, Counter(1)(list)) = w",
        "at(pile, Subtract(Counter(-1)(pile), 1))",
        "at(raw, 4) = q",
        "h = Atomic(Add)(at(raw, 0), w)",
        "Multiply(v, turn())",
        "total = Add(_, one())",
    ];
    assert_eq!(values(&program(Hlsl, declarations, statements)), expected);
    let pixel = "float4 PSMain(float2 uv : UV) : SV_Target { clip(uv); clip(uv); return 0; }";
    assert_eq!(values(&program(Hlsl, pixel, "")), ["clip(uv)", "clip(uv)"]);
}

#[test]
fn glsl_built_ins_by_name() {
    let statements =
        "vec3 p; ivec2 q; textureProjLod(t, p, 0.0); texelFetchOffset(t, q, 0, ivec2(1));
        mat4(2.0); groupMemoryBarrier();";
    let program = program(Glsl, "uniform sampler2D t;", statements);
    let expected = [
        "textureProjLod(t, p, 0.0)",
        "texelFetchOffset(t, q, 0, 1)",
        "mat4(2.0)",
        "groupMemoryBarrier",
    ];
    assert_eq!(values(&program), expected);
}

#[test]
fn what_hlsl_says_of_its_interface() {
    let declarations = "typedef min16float4 colour; float4 loose : register(c4);
        [[vk::counter_binding(7)]] AppendStructuredBuffer<colour> list;
        [[vk::combinedImageSampler]] SamplerState s;
        globallycoherent RWTexture2D<unorm float4> guessed;
        [[vk::image_format(\"rgba16\")]] RWTexture2D<unorm float4> stated;
        struct P { float k; }; [[vk::push_constant]] P pushed;
        cbuffer C { min12int low : packoffset(c1.y); }
        static const int K = 4; enum class Side : uint { Left, Right = K + 1 };
        [WaveSize(16, 32)] [WaveOpsIncludeHelperLanes] [numthreads(1, 1, 1)] void first() {}";
    let program = program(Hlsl, declarations, "");
    let [list, guessed, stated, block] =
        ["list", "guessed", "stated", "C"].map(|it| global(&program, it));
    assert!(global(&program, "pushed").loose);
    assert_eq!(global(&program, "loose").offset, Some(64));
    assert_eq!(
        (list.counter_binding, list.qualifiers.precision),
        (Some(7), Some(Precision::Medium))
    );
    assert!(global(&program, "s").combined_sampler && guessed.coherent && block.anonymous);
    assert_eq!(guessed.qualifiers.normalized, Some(Normalized::Unsigned));
    assert_eq!((guessed.format_inferred, stated.format_inferred), (true, false));
    let Type::Buffer(buffer) = program.types[block.ty] else { panic!() };
    let low = &program.types.members(buffer.contents)[0];
    assert_eq!((low.pack_offset, low.qualifiers.precision), (Some(20), Some(Precision::Low)));
    let (side, entry) = (&program.enums[0], &program.entry_points[0]);
    let right = &side.cases[1];
    assert!(side.scoped);
    assert_eq!(
        (right.value, show(&program, right.written.as_ref().unwrap())),
        (5, "Add(K, 1)".into())
    );
    assert_eq!(
        (entry.wave_size(), &entry.modes[..]),
        (vec![16, 32], &["WaveOpsIncludeHelperLanes"][..])
    );
}

#[test]
fn what_glsl_says_of_its_interface() {
    let declarations = "const int N = 4; layout(local_size_x = N * 2) in; precision mediump float;
        restrict buffer B { coherent readonly float a; lowp int b; };
        layout(input_attachment_index = 2) uniform subpassInput earlier;";
    let statements = "vec2 v; highp float h; { precision lowp float; mat2 m; } float after; int i;";
    let program = program(Glsl, declarations, statements);
    let precisions = main_of(&program).locals.iter().map(|local| local.qualifiers.precision);
    let (low, medium, high) =
        (Some(Precision::Low), Some(Precision::Medium), Some(Precision::High));
    assert_eq!(precisions.collect::<Vec<_>>(), [medium, high, low, medium, None]);
    let block = global(&program, "B");
    assert!(
        block.anonymous && block.qualifiers.memory.restrict && !block.qualifiers.memory.coherent
    );
    let Type::Buffer(buffer) = program.types[block.ty] else { panic!() };
    let [a, b] = program.types.members(buffer.contents) else { panic!() };
    assert!(a.qualifiers.memory.coherent && a.qualifiers.memory.read_only);
    assert_eq!(b.qualifiers.precision, low);
    let earlier = global(&program, "earlier");
    assert_eq!(program.types.name(earlier.ty, Glsl), "subpassInput");
    assert_eq!(earlier.input_attachment, Some(2));
    let size = program.entry_points[0].written_size[0].as_ref().unwrap();
    assert_eq!(show(&program, size), "Multiply(N, 2)");
}

#[test]
fn a_missing_return_is_noted_only_where_a_path_has_none() {
    let warns = |body: &str| {
        let source = shader(Slang, &format!("int f(int x) {{ {body} }}"), "");
        crate::read(Slang, &source).iter().any(|it| it.message.contains("returns no value"))
    };
    assert!(warns("switch (x) { case 0: return 1; }"));
    assert!(warns("while (true) { if (x > 0) break; return 1; }"));
    assert!(warns("do { if (x > 0) continue; return 1; } while (x > 1);"));
    assert!(!warns("switch (x) { case 0: x++; default: return 1; }"));
    assert!(!warns("for (;;) { switch (x) { case 0: break; default: return 1; } }"));
    assert!(!warns("if (x > 0) return 1; else if (true) return 2;"));
    assert!(!warns("do { return 1; } while (x > 0);"));
}
