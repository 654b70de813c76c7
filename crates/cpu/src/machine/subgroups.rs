//! Subgroups are runs of neighbouring lanes, in the order of their local indices.

use super::{Machine, World};
use crate::code::{Instr, Shuffle, SubgroupOp};
use naga::CollectiveOperation;
use std::ops::Range;

impl Machine {
    pub fn subgroup_size(&self) -> usize {
        self.kernel.subgroup_size.unwrap_or(32) as usize
    }

    pub(super) fn subgroup(&self, instr: &Instr, op: SubgroupOp, world: &mut World) {
        let size = self.subgroup_size();
        let (low, high) =
            (self.registers.source(instr.args[0]), self.registers.source(instr.high(0)));
        let value = |lane| u64::from(low.lane(lane)) | u64::from(high.lane(lane)) << 32;
        let active: Vec<usize> = self.active.lanes().collect();
        for members in active.chunk_by(|a, b| a ^ b < size) {
            let first = members[0] / size * size;
            match op {
                SubgroupOp::Ballot => {
                    let ballot = members.iter().fold(0u128, |bits, &lane| {
                        bits | u128::from(value(lane) != 0) << (lane - first)
                    });
                    for (word, reg) in instr.writes().enumerate() {
                        members.iter().for_each(|&lane| {
                            self.registers.put(reg, lane, (ballot >> (32 * word)) as u32)
                        });
                    }
                }
                SubgroupOp::Collective { combine, identity, kind } => {
                    let mut total = None;
                    for &lane in members {
                        let before = total;
                        total = Some(
                            before.map_or(value(lane), |before| combine(before, value(lane), 0)),
                        );
                        match kind {
                            CollectiveOperation::Reduce => {}
                            CollectiveOperation::InclusiveScan => {
                                self.put_result(instr, lane, total.unwrap_or(identity))
                            }
                            CollectiveOperation::ExclusiveScan => {
                                self.put_result(instr, lane, before.unwrap_or(identity))
                            }
                        }
                    }
                    if kind == CollectiveOperation::Reduce {
                        members.iter().for_each(|&lane| {
                            self.put_result(instr, lane, total.unwrap_or(identity))
                        });
                    }
                }
                SubgroupOp::Shuffle(shuffle) => {
                    self.shuffle(instr, shuffle, first..first + size, members, world)
                }
            }
        }
    }

    /// An inactive lane gives zero. Past the end of the subgroup, a lane gets its own value back.
    fn shuffle(
        &self,
        instr: &Instr,
        shuffle: Shuffle,
        subgroup: Range<usize>,
        members: &[usize],
        world: &mut World,
    ) {
        for &lane in members {
            let (own, operand) = (
                (lane - subgroup.start) as i64,
                i64::from(self.registers.get(instr.args[1], lane)),
            );
            let wanted = match shuffle {
                Shuffle::First => (members[0] - subgroup.start) as i64,
                Shuffle::Index => operand,
                Shuffle::Down => own + operand,
                Shuffle::Up => own - operand,
                Shuffle::Xor => own ^ operand,
                Shuffle::InQuad => own & !3 | operand & 3,
            };
            let source = (0..subgroup.len() as i64)
                .contains(&wanted)
                .then(|| subgroup.start + wanted as usize);
            let value = match source {
                Some(source) if self.active.contains(source) => {
                    Some(self.operand(instr, 0, source))
                }
                // Scans read past the end on purpose, and ignore what they get.
                None if matches!(shuffle, Shuffle::Up | Shuffle::Down) => {
                    Some(self.operand(instr, 0, lane))
                }
                _ => None,
            };
            if value.is_none() {
                world.observer.inactive_lane(self, instr.site, lane, wanted);
            }
            self.put_result(instr, lane, value.unwrap_or(0));
        }
    }
}
