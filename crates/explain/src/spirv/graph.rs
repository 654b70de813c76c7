//! The control-flow graph of one function.

use super::Listing;
use rustc_hash::FxHashMap;
use shaderlens_model::Span;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// In the order of the listing, so the entry is first.
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub label: String,
    /// Of its label.
    pub span: Span,
    /// The lines of its instructions after the label, counted from 1.
    pub lines: Range<u32>,
    /// Such as `loop header` or `merge`. May be empty.
    pub role: &'static str,
    /// Its instructions, shortened to fit a drawing.
    pub summary: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// `true`, `false`, `default`, or the values of a case.
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Forward,
    /// To the header of a loop.
    Back,
    /// From a header to where its paths meet again. Not a path itself.
    Merge,
}

const SUMMARY_LINES: usize = 6;
const SUMMARY_COLUMNS: usize = 42;

impl Listing {
    /// Each function's id and first line.
    pub fn functions(&self) -> Vec<(&str, u32)> {
        let all = (0..self.instructions.len())
            .filter(|&index| self.code(index).contains("= OpFunction "));
        all.filter_map(|index| Some((self.parts(index).result?, self.instructions[index].line)))
            .collect()
    }

    /// Which of [`functions`](Self::functions) holds the line, counting the comment above it. Before
    /// them all, that is the last, which is an entry point.
    pub fn function_at(&self, line: u32) -> usize {
        let functions = self.functions();
        let before = functions.iter().rposition(|&(_, first)| first <= line + 1);
        before.unwrap_or(functions.len().saturating_sub(1))
    }

    /// The graph of the function that starts on this line.
    pub fn graph(&self, first_line: u32) -> Graph {
        let mut blocks: Vec<Block> = Vec::new();
        let (mut targets, mut roles) = (Vec::new(), Vec::new());
        for index in
            self.instructions.partition_point(|it| it.line < first_line)..self.instructions.len()
        {
            let (parts, line) = (self.parts(index), self.instructions[index].line);
            match (parts.opcode, parts.result) {
                ("OpFunctionEnd", _) => break,
                ("OpLabel", Some(label)) => {
                    let (span, lines) = (self.span_of(label), line + 1..line + 1);
                    let role = if blocks.is_empty() { "entry" } else { "" };
                    blocks.push(Block {
                        label: label.into(),
                        span,
                        lines,
                        role,
                        summary: Vec::new(),
                    });
                    continue;
                }
                _ => {}
            }
            let from = blocks.len().wrapping_sub(1);
            let Some(block) = blocks.last_mut() else { continue };
            block.lines.end = line + 1;
            let result = parts.result.map_or(String::new(), |result| format!("{result} = "));
            block.summary.push(shorten(format!(
                "{result}{} {}",
                parts.opcode,
                parts.operands.join(" ")
            )));
            let mut branch = |to, label| targets.push((from, to, label, EdgeKind::Forward));
            match (parts.opcode, &parts.operands[..]) {
                ("OpBranch", &[to]) => branch(to, ""),
                ("OpBranchConditional", &[_, yes, no, ..]) => {
                    branch(yes, "true");
                    branch(no, "false");
                }
                ("OpSwitch", &[_, default, ref cases @ ..]) => {
                    cases.chunks_exact(2).for_each(|case| branch(case[1], case[0]));
                    branch(default, "default");
                }
                ("OpSelectionMerge", &[merge, ..]) => {
                    targets.push((from, merge, "", EdgeKind::Merge));
                    roles.push((merge, "merge"));
                }
                ("OpLoopMerge", &[merge, next, ..]) => {
                    block.role = "loop header";
                    targets.push((from, merge, "", EdgeKind::Merge));
                    roles.extend([(merge, "loop exit"), (next, "continue")]);
                }
                _ => {}
            }
        }
        connect(blocks, targets, roles)
    }
}

fn shorten(line: String) -> String {
    match line.char_indices().nth(SUMMARY_COLUMNS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.trim_end().into(),
    }
}

fn connect(
    mut blocks: Vec<Block>,
    targets: Vec<(usize, &str, &str, EdgeKind)>,
    roles: Vec<(&str, &'static str)>,
) -> Graph {
    let positions: FxHashMap<String, usize> =
        blocks.iter().map(|block| block.label.clone()).zip(0..).collect();
    for (label, role) in roles {
        if let Some(&at) = positions.get(label).filter(|&&at| blocks[at].role.is_empty()) {
            blocks[at].role = role;
        }
    }
    for block in blocks.iter_mut().filter(|block| block.summary.len() > SUMMARY_LINES) {
        let hidden = 2..block.summary.len() - (SUMMARY_LINES - 3);
        block.summary.splice(hidden.clone(), [format!("… {} more", hidden.len())]);
    }
    // Two blocks get one edge. A real one replaces the mark of a merge, which comes first.
    let (mut edges, mut known) = (Vec::<Edge>::new(), FxHashMap::default());
    for (from, target, label, kind) in targets {
        let Some(&to) = positions.get(target) else { continue };
        let kind = if to <= from { EdgeKind::Back } else { kind };
        let at = *known.entry((from, to)).or_insert(edges.len());
        match edges.get_mut(at) {
            Some(edge) if edge.label.is_empty() => (edge.kind, edge.label) = (kind, label.into()),
            Some(edge) => edge.label = shorten(format!("{}, {label}", edge.label)),
            None => edges.push(Edge { from, to, kind, label: label.into() }),
        }
    }
    Graph { blocks, edges }
}
