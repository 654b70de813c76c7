use crate::support::{memory, run, run_until, run_with, words};
use shaderlens_cpu::{Debugger, Recording, WriterSearch};
use shaderlens_model::debug::{Breakpoint, Moment, PauseReason, Paused, Step, Variable, Writer};
use shaderlens_model::results::RunSettings;
use shaderlens_run::Session;

const SOURCE: &str = "//! buffer out 16
//! run main 2
//! run main 2
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 8>;
struct Pair { low: u32, both: vec2f }
fn twice(x: u32, total: ptr<function, u32>) -> u32 {
  *total += x;
  return 2u * x;
}
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
  var total = 100u;
  let pair = Pair(l, vec2(0.1, f32(l)));
  for (var k = 0u; k < l; k++) {
    let step = twice(k, &total) + 1u;
    tile[l] += step;
  }
  out[g.x] += total + tile[l];
}";

struct Client {
    debugger: Debugger,
    paused: Paused,
    breakpoints: Vec<Breakpoint>,
}

fn wait(debugger: &mut Debugger) -> Result<Paused, String> {
    std::iter::repeat_with(|| debugger.poll()).flatten().next().unwrap()
}

impl Client {
    fn at(session: &Session, moment: Moment) -> Self {
        let mut debugger = Debugger::new(Recording::of(session).unwrap(), moment);
        Self { paused: wait(&mut debugger).unwrap(), debugger, breakpoints: Vec::new() }
    }

    fn new(dispatch: u32, x: u32) -> Self {
        Self::at(&run(SOURCE), Moment { dispatch, invocation: [x, 0, 0], tick: 0 })
    }

    fn breaking_at(mut self, line: u32, condition: &str) -> Self {
        self.breakpoints.push(Breakpoint { file: None, line, condition: condition.into() });
        self
    }

    /// The line that it stops on, or 0 at the end.
    fn step(&mut self, step: Step) -> u32 {
        self.debugger.step(step, &self.breakpoints).unwrap();
        self.paused = wait(&mut self.debugger).unwrap();
        self.line()
    }

    fn line(&self) -> u32 {
        self.paused.stack.first().map_or(0, |frame| frame.line)
    }

    fn value(&self, expression: &str) -> String {
        self.debugger.inspect(0, expression, 0).map_or_else(|error| error, |(value, _)| value.text)
    }
}

fn listed(variables: &[Variable]) -> String {
    variables
        .iter()
        .map(|variable| format!("{} = {}", variable.name, variable.text))
        .collect::<Vec<_>>()
        .join("; ")
}

fn writer(session: &Session, name: &str, offset: usize) -> Writer {
    let mut search =
        WriterSearch::new(Recording::of(session).unwrap(), memory(session, name), offset);
    std::iter::repeat_with(|| search.poll()).flatten().next().unwrap().unwrap()
}

#[test]
fn stepping_follows_one_invocation_line_by_line() {
    let mut client = Client::new(0, 2);
    assert_eq!(client.line(), 13);
    assert_eq!(
        [Step::Over; 10].map(|step| client.step(step)),
        [14, 15, 16, 17, 15, 16, 17, 15, 19, 0]
    );
    assert_eq!((&client.paused.reason, &*client.value("out[2]")), (&PauseReason::Finished, "105"));
}

#[test]
fn calls_have_frames_with_their_own_variables() {
    let mut client = Client::new(0, 11).breaking_at(16, "k == 2");
    assert_eq!([Step::Continue, Step::Into, Step::Into].map(|step| client.step(step)), [16, 8, 9]);
    let [inner, outer] = &client.paused.stack[..] else { panic!("{:#?}", client.paused.stack) };
    assert_eq!((&*inner.function, &*listed(&inner.locals)), ("twice", "x = 2; total = 103"));
    assert_eq!((&*outer.function, outer.line), ("main", 16));
    assert_eq!(
        listed(&outer.locals),
        "g = (11, 0, 0); l = 3; total = 103; pair = { low: 3, both: (0.1, 3) }; k = 2"
    );
    assert_eq!([Step::Out, Step::Over].map(|step| client.step(step)), [16, 17]);
    assert_eq!(client.value("step"), "5");
    assert_eq!([Step::Over; 2].map(|step| client.step(step)), [15, 19]);
    assert_eq!(client.value("k"), "there is no `k` here");
}

#[test]
fn stepping_back_undoes_writes() {
    let mut client = Client::new(1, 9);
    assert!(!client.paused.can_step_back);
    assert_eq!((client.step(Step::Continue), &*client.value("out[9]")), (0, "202"));
    assert_eq!((client.step(Step::Back), &*client.value("out[9]")), (19, "101"));
    assert_eq!([Step::Back; 2].map(|step| client.step(step)), [15, 17]);
    assert_eq!(listed(&client.paused.shared), "tile = [0, 0, 0, 0, 0, 0, 0, 0]");
    assert_eq!((client.step(Step::Continue), &*client.value("out[9]")), (0, "202"));
}

#[test]
fn the_lane_view_shows_divergence() {
    let mut client = Client::new(0, 7).breaking_at(17, "k == 4");
    client.step(Step::Continue);
    assert_eq!(client.paused.active, [0, 0, 0, 0, 0, 1, 1, 1].map(|active| active == 1));
    let lanes = |client: &Client, expression| {
        client
            .debugger
            .lanes(0, expression)
            .unwrap()
            .into_iter()
            .map(|text| text.unwrap_or("-".into()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(lanes(&client, "k"), "0 1 2 3 4 4 4 4");
    assert_eq!(lanes(&client, "step"), "- - - - - 9 9 9");
    client.debugger.focus(1).unwrap();
    client.paused = wait(&mut client.debugger).unwrap();
    assert_eq!((client.line(), client.paused.moment.invocation), (19, [1, 0, 0]));
}

#[test]
fn a_condition_can_pick_the_invocation() {
    let mut client =
        Client::new(0, 0).breaking_at(19, "g.x > 9 && pair.both.x == 0.1 && total % 5 == 1");
    assert_eq!((client.step(Step::ContinueAny), client.paused.moment.invocation), (19, [10, 0, 0]));
    assert_eq!(client.step(Step::ContinueAny), 0);
}

#[test]
fn mistakes_are_explained() {
    let mut client = Client::new(0, 1).breaking_at(19, "nothing > 1");
    client.step(Step::Continue);
    assert_eq!(
        client.paused.reason,
        PauseReason::Problem("in the condition on line 19: there is no `nothing` here".into())
    );
    assert_eq!(client.value("tile[l + 7]"), "index 8 is out of bounds, as the length is 8");
    assert_eq!(client.value("(l +"), "expected a name or a number at the end");
    assert_eq!(client.value("l - 2u"), "4294967295");
    assert_eq!(client.value("pair.both.yx"), "(1, 0.1)");
    let start = |dispatch, x| {
        wait(&mut Debugger::new(
            Recording::of(&run(SOURCE)).unwrap(),
            Moment { dispatch, invocation: [x, 0, 0], tick: 0 },
        ))
    };
    assert_eq!(
        start(0, 16).unwrap_err(),
        "there is no invocation (16, 0, 0): dispatch 0 has 16 × 1 × 1"
    );
    assert!(start(2, 0).unwrap_err().starts_with("there is no dispatch 2"));
}

#[test]
fn the_debugger_opens_at_the_last_write() {
    let session = run(SOURCE);
    let found = writer(&session, "out", 4 * 13);
    let event = found.event.unwrap();
    assert_eq!((&*found.element, found.writes, event.line), ("out[13]", 2, 19));
    assert_eq!((event.moment.dispatch, event.moment.invocation), (1, [13, 0, 0]));
    let client = Client::at(&session, event.moment);
    assert_eq!((client.line(), &*client.value("out[g.x]")), (19, "135"));
}

#[test]
fn a_writer_follows_swaps_and_yields_to_the_script() {
    let session = run("//! buffer a 300
        //! buffer b 300
        //! run main 300
        //! swap a b
        //! set a.y = 1
        @group(0) @binding(0) var<storage, read> a: array<vec2u>;
        @group(0) @binding(1) var<storage, read_write> b: array<vec2u>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) g: vec3u) { b[g.x] = a[g.x] + g.x; }");
    let event = writer(&session, "a", 8 * 290).event.unwrap();
    assert_eq!(Client::at(&session, event.moment).value("g.x"), "290");
    assert_eq!(writer(&session, "a", 8 * 290 + 4).event, None);
    assert_eq!(writer(&session, "b", 8 * 290).event, None);
}

#[test]
fn the_debugger_opens_at_both_sides_of_a_race() {
    let source = SOURCE.replace("total + tile[l]", "tile[7u - l]");
    let session = run_with(&source, RunSettings { checks: true, ..RunSettings::default() });
    let race = &session.summary().observations.findings[0];
    assert_eq!(Client::at(&session, race.at.moment).line(), 19);
    let other = Client::at(&session, race.other.as_ref().unwrap().moment);
    assert_eq!((other.line(), &*other.value("l"), &*other.value("k")), (17, "7", "6"));
}

/// Each invocation counts its turns of the loop in its own word.
fn counting(turns: u32, groups: u32) -> String {
    format!(
        "//! buffer out {groups} * 64
        //! run main {groups}
        //! run main {groups}
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) g: vec3u) {{
            for (var k = 0u; k < {turns}u; k++) {{
                out[g.x] += 1u;
            }}
        }}"
    )
}

#[test]
fn the_writer_of_a_stopped_run_is_one_that_ran() {
    let plain = RunSettings::default();
    let checked = RunSettings { checks: true, heat_map: true, ..plain.clone() };
    let short = RunSettings { step_budget: Some(5000), ..plain.clone() };
    // Stopped in a loop, between workgroups, between dispatches, and by the step budget.
    for (turns, groups, settings, slices) in [
        (100_000, 8, &plain, 1),
        (100_000, 8, &checked, 1),
        (1, 40_000, &plain, 1),
        (3, 8, &plain, 1),
        (100_000, 8, &short, u32::MAX),
    ] {
        let mut session = run_until(&counting(turns, groups), settings.clone(), slices);
        assert!(!session.summary().finished);
        let counts = words(&mut session, "out");
        let reached = counts.iter().take_while(|&&count| count > 0).count();
        assert_eq!(reached < counts.len(), turns != 3);
        for at in [reached - 1, reached.min(counts.len() - 1)] {
            let writer = writer(&session, "out", 4 * at);
            assert_eq!(writer.writes, u64::from(counts[at]), "{turns} turns, word {at}");
            assert_eq!(writer.event.map(|it| it.moment.dispatch), (counts[at] > 0).then_some(0));
        }
    }
}

#[test]
fn the_debugger_ends_where_the_run_was_stopped() {
    let mut session = run_until(&counting(100_000, 8), RunSettings::default(), 1);
    let start = |dispatch, x| {
        let moment = Moment { dispatch, invocation: [x, 0, 0], tick: 0 };
        wait(&mut Debugger::new(Recording::of(&session).unwrap(), moment)).unwrap_err()
    };
    assert_eq!(start(0, 511), "the run stopped before invocation (511, 0, 0) began");
    assert_eq!(start(1, 0), "there is no dispatch 1: the run has 1, counted from 0");

    let mut client = Client::at(&session, Moment::default());
    client.step(Step::ContinueAny);
    assert_eq!(client.paused.reason, PauseReason::Problem("the run stopped here".into()));
    assert_eq!(client.value("out[0]"), words(&mut session, "out")[0].to_string());
    assert_ne!(client.step(Step::Back), 0);
}

#[test]
fn pointers_show_what_they_lead_to() {
    let source = "override n = 2; var<workgroup> tile: array<u32, n>;
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;
        fn put(to: ptr<storage, u32, read_write>) {
            let cell = &tile[1];
            *cell = 5;
            *to = *cell;
        }
        @compute @workgroup_size(1) fn main() { out[1] = 3; let four = 4u; put(&out[four - 3]); }";
    let mut client = Client::at(&run(source), Moment::default()).breaking_at(6, "");
    assert_eq!(client.step(Step::Continue), 6);
    assert_eq!(listed(&client.paused.stack[0].locals), "to = 3; cell = 5");
    assert_eq!(listed(&client.paused.stack[1].locals), "four = 4");
    assert_eq!(client.value("tile[1]"), "5");
}
