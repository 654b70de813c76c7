//! What happens inside an included file names that file and its line.

use crate::support::run_including;
use shaderlens_cpu::{Debugger, Recording};
use shaderlens_model::debug::{Breakpoint, Moment, Step};
use shaderlens_model::diagnostic::IncludedPlace;
use shaderlens_model::results::RunSettings;

const SOURCE: &str = "//! buffer result 4
RWStructuredBuffer<uint> result;
#include \"a.h\"
[numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
    work(i);
}";

const RACES: &str = "groupshared uint a, b;
void work(uint i) {
    uint twice = i * 2;
    a = twice;

    b = i;
    printf(\"%u\", twice);
}";

fn place(included: &Option<IncludedPlace>) -> (&str, u32) {
    included.as_ref().map_or(("", 0), |place| (&place.file, place.line))
}

#[test]
fn races_and_printed_lines() {
    let session = run_including(SOURCE, RACES, RunSettings { checks: true, ..Default::default() });
    let summary = session.summary();
    let [first, second] = &summary.observations.findings[..] else {
        panic!("{:#?}", summary.observations)
    };
    assert_eq!([place(&first.at.included), place(&second.at.included)], [("a.h", 4), ("a.h", 6)]);
    assert_eq!(first.message.matches("on line 4 of a.h").count(), 2, "{}", first.message);
    let diagnostic = first.diagnostic();
    assert_eq!(&SOURCE[diagnostic.span.unwrap().range()], "#include \"a.h\"");
    assert_eq!(place(&diagnostic.notes[0].included), ("a.h", 4));
    let printed = &summary.printed.lines[0];
    assert_eq!((printed.span, place(&printed.included)), (diagnostic.span, ("a.h", 7)));
}

#[test]
fn an_endless_loop() {
    let header = "void work(uint i) {\n  while (result[0] == 0) {}\n}";
    let settings = RunSettings { step_budget: Some(1000), ..Default::default() };
    let session = run_including(SOURCE, header, settings);
    let error = &session.summary().diagnostics[0];
    assert!(error.message.contains("on line 2 of a.h"), "{}", error.message);
    assert_eq!(place(&error.included), ("a.h", 2));
    assert_eq!(&SOURCE[error.span.unwrap().range()], "#include \"a.h\"");
}

#[test]
fn a_breakpoint() {
    let session = run_including(SOURCE, RACES, RunSettings::default());
    let moment = Moment { invocation: [1, 0, 0], ..Moment::default() };
    let mut debugger = Debugger::new(Recording::of(&session).unwrap(), moment);
    let wait = |debugger: &mut Debugger| {
        std::iter::repeat_with(|| debugger.poll()).flatten().next().unwrap().unwrap()
    };
    wait(&mut debugger);
    let blank_line =
        Breakpoint { file: Some("a.h".into()), line: 5, condition: "twice == 2".into() };
    debugger.step(Step::Continue, &[blank_line]).unwrap();
    let stack = wait(&mut debugger).stack;
    assert_eq!((place(&stack[0].included), stack[0].line), (("a.h", 6), 3));
    assert_eq!((place(&stack[1].included), stack[1].line), (("", 0), 5));
    debugger.step(Step::Over, &[]).unwrap();
    assert_eq!(place(&wait(&mut debugger).stack[0].included), ("a.h", 7));
}
