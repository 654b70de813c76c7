//! The graph of one function, and searches through it.

use super::{Input, Scope};
use shaderlens_model::Span;
use shaderlens_tree::{FunctionId, GlobalId, LocalId};
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node(u32);

/// What a node stands for, where that is worth telling.
#[derive(Clone, Copy)]
pub enum Why {
    Condition,
    Assigned(LocalId),
    Returned(FunctionId),
    /// A function wrote through a pointer.
    Written(FunctionId),
    /// These three may differ by their nature: an entry point's parameter, a variable that any
    /// invocation can write, and a built-in function's result.
    Parameter,
    Mutable(Option<GlobalId>),
    BuiltIn,
}

#[derive(Clone, Copy, Default)]
struct Data {
    /// Its newest edge.
    edge: Option<u32>,
    why: Option<(Why, Span)>,
    input: Option<Input>,
    /// The narrowest scope in which it may differ.
    differs: Option<Scope>,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Data>,
    /// Where each leads, and the edge before it from the same node.
    edges: Vec<(Node, Option<u32>)>,
}

impl Graph {
    fn add(&mut self, data: Data) -> Node {
        self.nodes.push(data);
        Node(self.nodes.len() as u32 - 1)
    }

    pub fn node(&mut self) -> Node {
        self.add(Data::default())
    }

    pub fn input(&mut self, input: Input) -> Node {
        self.add(Data { input: Some(input), ..Data::default() })
    }

    pub fn told(&mut self, why: Why, span: Span) -> Node {
        self.add(Data { why: Some((why, span)), ..Data::default() })
    }

    pub fn source(&mut self, scope: Scope, why: Why, span: Span) -> Node {
        self.add(Data { why: Some((why, span)), differs: Some(scope), ..Data::default() })
    }

    pub fn edge(&mut self, from: Node, to: Node) {
        let earlier = self.nodes[from.0 as usize].edge.replace(self.edges.len() as u32);
        self.edges.push((to, earlier));
    }

    pub fn why(&self, node: Node) -> Option<(Why, Span)> {
        self.nodes[node.0 as usize].why
    }

    pub fn size(&self) -> usize {
        self.nodes.len() + self.edges.len()
    }
}

/// Searches that between them visit each node once.
pub struct Search<'a> {
    graph: &'a Graph,
    /// For each node that was visited, the one before it. A start comes after itself.
    before: Vec<Option<Node>>,
}

pub struct Found {
    pub inputs: Vec<Input>,
    /// The nearest node that may differ.
    pub source: Option<Node>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, before: vec![None; graph.nodes.len()] }
    }

    pub fn run(&mut self, start: Node, scope: Scope) -> Found {
        let mut found = Found { inputs: Vec::new(), source: None };
        let mut pending = VecDeque::from([(start, start)]);
        while let Some((before, node)) = pending.pop_front() {
            if self.before[node.0 as usize].is_some() {
                continue;
            }
            self.before[node.0 as usize] = Some(before);
            let Data { mut edge, input, differs, .. } = self.graph.nodes[node.0 as usize];
            found.inputs.extend(input);
            if differs.is_some_and(|within| within == Scope::Subgroup || within == scope) {
                found.source.get_or_insert(node);
            }
            while let Some((to, earlier)) = edge.map(|edge| self.graph.edges[edge as usize]) {
                pending.push_back((node, to));
                edge = earlier;
            }
        }
        found
    }

    /// What is worth telling on the way from the start of its search to a node.
    pub fn path_to(&self, end: Node) -> Vec<(Why, Span)> {
        let back = |node: &Node| self.before[node.0 as usize].filter(|before| before != node);
        let nodes = std::iter::successors(Some(end), back);
        let mut path: Vec<_> = nodes.filter_map(|node| self.graph.why(node)).collect();
        path.reverse();
        path
    }
}
