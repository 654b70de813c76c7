//! WGSL's analysis of uniformity: barriers, derivatives and subgroup operations must be reached by
//! all invocations together.
//!
//! Each function becomes a graph in which an edge says "this is uniform only if that is". A path from
//! what must be uniform to what may differ is a fault, and is also its explanation. A path to a
//! parameter, or to the start of the function, becomes a requirement on its callers.

mod explain;
mod expressions;
mod graph;
mod raised;
mod statements;
mod variables;

pub use raised::{Collective, Divergence, divergences};

use crate::check::{Facts, Site};
use crate::report::Report;
use graph::{Graph, Node, Search, Why};
use shaderlens_model::{Diagnostic, Severity, Span, Stage};
use shaderlens_tree::{Function, FunctionId, Op, Program};
use variables::{Join, Variables};

/// The invocations that must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Workgroup,
    Subgroup,
}

/// What a caller supplies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    Control,
    /// For a pointer, where it points.
    Argument(usize),
    /// What a pointer to a variable of the caller's points to.
    Contents(usize),
}

/// A call that needs something to be uniform.
#[derive(Clone, Copy)]
struct Cause {
    /// The built-in function at the bottom of it.
    site: Site,
    call: Span,
    input: Input,
    /// For a function of the shader's, which one, and the cause inside it.
    inner: Option<(FunctionId, usize)>,
}

/// What a result depends on.
#[derive(Clone, Default)]
struct Dependencies {
    inputs: Vec<Input>,
    /// The narrowest scope in which it may differ whatever the inputs are, and why.
    differs: Option<(Scope, Why, Span)>,
}

/// All that a caller needs to know of a function.
#[derive(Default)]
struct Summary {
    /// Each with an index into the causes.
    needs: Vec<(Input, usize)>,
    result: Dependencies,
    /// By parameter, what it leaves behind a pointer to a variable of the caller's.
    outputs: Vec<(usize, Dependencies)>,
}

struct Analysis<'a> {
    program: &'a Program,
    function: &'a Function,
    /// Of an entry point.
    stage: Option<Stage>,
    site: &'a dyn Fn(&Op, Span) -> Option<Site>,
    summaries: &'a [Summary],
    causes: &'a mut Vec<Cause>,
    graph: Graph,
    variables: Variables,
    /// Whether control flow is uniform here.
    control: Node,
    /// Each with an index into the causes.
    requirements: Vec<(Node, usize)>,
    result: Node,
    /// By local, for each pointer.
    pointers: Vec<Option<expressions::Place>>,
    /// The places of the enclosing assignments.
    targets: Vec<expressions::Place>,
    breaks: Vec<Join>,
    continues: Vec<Join>,
    returns: Join,
}

/// A call that only some invocations may reach.
struct Fault {
    error: Diagnostic,
    /// The built-in function at the bottom of it.
    site: Site,
    /// What may differ.
    source: Option<(Why, Span)>,
}

/// The functions that have been analysed, each after those that it calls.
struct Functions<'a> {
    program: &'a Program,
    summaries: Vec<Summary>,
    causes: Vec<Cause>,
    faults: Vec<Fault>,
}

/// `facts` are those of the program's functions.
pub fn analyse(program: &Program, facts: &[Facts], report: &mut Report) {
    if facts.iter().all(|facts| facts.sites.is_empty()) {
        return;
    }
    let mut functions = Functions::new(program);
    for (id, facts) in (0..).map(FunctionId).zip(facts) {
        let site = |_: &Op, span| facts.sites.get(&span).copied();
        if functions.add(id, facts.stage, &site, report).is_none() {
            return;
        }
        functions.faults.drain(..).for_each(|fault| report.add(fault.error));
    }
}

impl<'a> Functions<'a> {
    fn new(program: &'a Program) -> Self {
        let summaries = program.functions.iter().map(|_| Summary::default()).collect();
        Self { program, summaries, causes: Vec::new(), faults: Vec::new() }
    }

    /// `None` past the limit of work, which is all that it reports.
    fn add(
        &mut self,
        id: FunctionId,
        stage: Option<Stage>,
        site: &dyn Fn(&Op, Span) -> Option<Site>,
        report: &mut Report,
    ) -> Option<()> {
        let function = &self.program[id];
        let variables = Variables::new(function.locals.len());
        let mut graph = Graph::default();
        let mut analysis = Analysis {
            program: self.program,
            function,
            stage,
            site,
            summaries: &self.summaries,
            causes: &mut self.causes,
            control: graph.input(Input::Control),
            result: graph.node(),
            graph,
            returns: variables.join(function.parameters.len()),
            variables,
            requirements: Vec::new(),
            pointers: vec![None; function.locals.len()],
            targets: Vec::new(),
            breaks: Vec::new(),
            continues: Vec::new(),
        };
        let outputs = analysis.body();
        self.summaries[id.index()] = analysis.summarise(outputs, report, &mut self.faults)?;
        Some(())
    }
}

impl Cause {
    fn scope(&self) -> Scope {
        match self.site.rule {
            Some(crate::check::Rule::Subgroups) => Scope::Subgroup,
            _ => Scope::Workgroup,
        }
    }
}

impl Analysis<'_> {
    /// `None` past the limit of work.
    fn summarise(
        &mut self,
        outputs: Vec<(usize, Node)>,
        report: &mut Report,
        faults: &mut Vec<Fault>,
    ) -> Option<Summary> {
        let repeated = self.variables.steps + outputs.len() * self.graph.size();
        if !report.spend(repeated as u64, self.function.span) {
            return None;
        }
        let mut summary = Summary::default();
        for scope in [Scope::Workgroup, Scope::Subgroup] {
            // What a severe requirement has reached, a milder one has nothing to add to.
            let mut search = Search::new(&self.graph);
            for severity in [Severity::Error, Severity::Warning, Severity::Note] {
                let applies = |&&(_, cause): &&(Node, usize)| {
                    let cause = &self.causes[cause];
                    cause.scope() == scope && cause.site.severity == Some(severity)
                };
                for &(node, cause) in self.requirements.iter().filter(applies) {
                    let found = search.run(node, scope);
                    summary.needs.extend(found.inputs.into_iter().map(|input| (input, cause)));
                    if let Some(source) = found.source {
                        let error = self.explain(cause, severity, &search.path_to(source));
                        let (site, source) = (self.causes[cause].site, self.graph.why(source));
                        faults.push(Fault { error, site, source });
                    }
                }
            }
        }
        summary.result = self.dependencies(self.result);
        summary.outputs =
            outputs.into_iter().map(|(at, node)| (at, self.dependencies(node))).collect();
        Some(summary)
    }

    fn dependencies(&self, node: Node) -> Dependencies {
        let mut dependencies = Dependencies::default();
        for scope in [Scope::Workgroup, Scope::Subgroup] {
            let found = Search::new(&self.graph).run(node, scope);
            dependencies.inputs = found.inputs;
            let Some((why, span)) = found.source.and_then(|it| self.graph.why(it)) else { break };
            dependencies.differs = Some((scope, why, span));
        }
        dependencies
    }
}
