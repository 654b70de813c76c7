//! Places a control-flow graph in layers, so that no edge passes through a block.
//!
//! An edge that spans several layers reserves a narrow slot in each. Back edges go round the right.

use super::{EdgeKind, Graph};

/// Larger functions are not drawn.
pub const MAX_BLOCKS: usize = 400;
/// Heights in pixels, for text of 11 pixels.
pub const NODE_HEADER: i32 = 24;
pub const NODE_LINE: i32 = 15;
const LETTER: f32 = 6.7;
const GAP: i32 = 24;
const LAYER_GAP: i32 = 46;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    pub blocks: Vec<Rectangle>,
    /// For each edge, an SVG path and the place for its label.
    pub edges: Vec<(String, [i32; 2])>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rectangle {
    fn middle(self) -> i32 {
        self.x + self.width / 2
    }
}

/// A block, or an edge's passage through a layer.
#[derive(Default)]
struct Slot {
    layer: usize,
    place: Rectangle,
    /// The slots that lead here, and how far from the middle of each.
    above: Vec<(usize, i32)>,
}

impl Graph {
    /// `None` past [`MAX_BLOCKS`].
    pub fn draw(&self) -> Option<Drawing> {
        if self.blocks.len() > MAX_BLOCKS {
            return None;
        }
        let (mut slots, routes) = self.slots();
        let mut layers =
            vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
        slots.iter().enumerate().for_each(|(index, slot)| layers[slot.layer].push(index));
        let mut tops = vec![GAP];
        for layer in &mut layers {
            let top = tops[tops.len() - 1];
            place_layer(&mut slots, layer, top);
            tops.push(
                top + layer.iter().map(|&at| slots[at].place.height).max().unwrap_or(0) + LAYER_GAP,
            );
        }
        let left = slots.iter().map(|slot| slot.place.x).min().unwrap_or(0);
        slots.iter_mut().for_each(|slot| slot.place.x += GAP - left);

        let right_of = |layers: std::ops::RangeInclusive<usize>| {
            let inside = slots.iter().filter(|slot| layers.contains(&slot.layer));
            inside.map(|slot| slot.place.x + slot.place.width).max().unwrap_or(0)
        };
        let mut drawing = Drawing {
            width: right_of(0..=layers.len()) + GAP,
            height: tops[layers.len()],
            ..Drawing::default()
        };
        let mut loops: Vec<(usize, i32)> = Vec::new();
        for (edge, (route, port)) in self.edges.iter().zip(routes) {
            let (from, to) = (&slots[edge.from], &slots[edge.to]);
            let (mut x, bottom) = (from.place.middle() + port, from.place.y + from.place.height);
            let mut path = format!("M{x} {bottom}");
            let label = [x + 5, bottom + 13];
            if edge.kind == EdgeKind::Back {
                // Inner loops come first, and an outer one passes outside them.
                let inner =
                    loops.iter().filter(|(layer, _)| *layer >= to.layer).map(|it| it.1).max();
                let lane = right_of(to.layer..=from.layer).max(inner.unwrap_or(0)) + GAP;
                let (low, high) = (tops[from.layer + 1] - LAYER_GAP + 18, to.place.y - 20);
                let end = to.place.middle() + to.place.width / 4;
                path += &format!(
                    "V{}q0 8 8 8H{}q8 0 8 -8V{}q0 -8 -8 -8H{}q-8 0 -8 8V{}",
                    low - 8,
                    lane - 8,
                    high + 8,
                    end + 8,
                    to.place.y
                );
                loops.push((from.layer, lane));
                drawing.width = drawing.width.max(lane + GAP);
            }
            for slot in route.into_iter().map(|at| &slots[at]) {
                let (top, middle) = (slot.place.y, slot.place.middle());
                let spread = slot.place.width / 3;
                let next = middle + ((x - middle) / 4).clamp(-spread, spread);
                path += &format!(
                    "V{}C{x} {2} {next} {2} {next} {1}V{top}",
                    top - LAYER_GAP + 6,
                    top - 7,
                    top - LAYER_GAP / 2
                );
                x = next;
            }
            drawing.edges.push((path, label));
        }
        drawing.blocks = slots[..self.blocks.len()].iter().map(|slot| slot.place).collect();
        Some(drawing)
    }

    /// The blocks' slots come first. Each edge gets the slots that it enters, and where it leaves.
    fn slots(&self) -> (Vec<Slot>, Vec<(Vec<usize>, i32)>) {
        let slot = |block: &super::Block| {
            let title = block.label.len() + block.role.len() + 14;
            let columns =
                block.summary.iter().map(|line| line.chars().count()).fold(title, usize::max);
            let height = NODE_HEADER + NODE_LINE * block.summary.len() as i32 + 10;
            let place =
                Rectangle { width: (columns as f32 * LETTER) as i32 + 20, height, x: 0, y: 0 };
            Slot { place, ..Slot::default() }
        };
        let mut slots: Vec<Slot> = self.blocks.iter().map(slot).collect();
        // Edges are in the order of their sources, so one pass finds the longest paths.
        for edge in &self.edges {
            if edge.kind != EdgeKind::Back {
                slots[edge.to].layer = slots[edge.to].layer.max(slots[edge.from].layer + 1);
            } else if let Some(exit) =
                self.edges.iter().find(|it| it.from == edge.to && it.kind == EdgeKind::Merge)
                && exit.to > edge.from
            {
                slots[exit.to].layer = slots[exit.to].layer.max(slots[edge.from].layer + 1);
            }
        }
        let mut routes = Vec::new();
        for siblings in self.edges.chunk_by(|first, second| first.from == second.from) {
            let paths = siblings.iter().filter(|edge| edge.kind != EdgeKind::Merge).count() as i32;
            let mut order = 0;
            for edge in siblings {
                let width = slots[edge.from].place.width;
                let port = match edge.kind {
                    EdgeKind::Merge => 12 - width / 2,
                    _ => {
                        order += 1;
                        width * order / (paths + 1) - width / 2
                    }
                };
                let (mut route, mut above) = (Vec::new(), (edge.from, port));
                if edge.kind != EdgeKind::Back {
                    for layer in slots[edge.from].layer + 1..slots[edge.to].layer {
                        slots.push(Slot { layer, above: vec![above], ..Slot::default() });
                        above = (slots.len() - 1, 0);
                        route.push(above.0);
                    }
                    slots[edge.to].above.push(above);
                    route.push(edge.to);
                }
                routes.push((route, port));
            }
        }
        (slots, routes)
    }
}

/// Puts each slot as near as it can be to the middle of what leads to it.
fn place_layer(slots: &mut [Slot], layer: &mut [usize], y: i32) {
    let wish = |slots: &[Slot], at: usize| {
        let above = &slots[at].above;
        let sum: i32 = above.iter().map(|&(at, port)| slots[at].place.middle() + port).sum();
        sum / above.len().max(1) as i32
    };
    layer.sort_by_key(|&at| wish(slots, at));
    // Neighbours that would overlap move as a group. Wide slots weigh more, so edges give way.
    struct Group {
        first: usize,
        width: i64,
        weighted_left: i64,
    }
    let mut groups: Vec<Group> = Vec::new();
    for (first, &at) in layer.iter().enumerate() {
        let width = slots[at].place.width;
        let (weight, left) = (i64::from(width + GAP), i64::from(wish(slots, at) - width / 2));
        let mut group = Group { first, width: weight, weighted_left: left * weight };
        while let Some(before) = groups
            .pop_if(|it| it.weighted_left / it.width + it.width > group.weighted_left / group.width)
        {
            group = Group {
                first: before.first,
                width: before.width + group.width,
                weighted_left: before.weighted_left + group.weighted_left
                    - before.width * group.width,
            };
        }
        groups.push(group);
    }
    let mut end = layer.len();
    for group in groups.iter().rev() {
        let mut x = (group.weighted_left / group.width) as i32;
        for &at in &layer[group.first..end] {
            (slots[at].place.x, slots[at].place.y) = (x, y);
            x += slots[at].place.width + GAP;
        }
        end = group.first;
    }
}
