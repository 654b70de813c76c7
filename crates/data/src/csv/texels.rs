//! Reads the table that we write of a texture: a row for each texel, with its place.

use super::Table;
use super::cells::Row;
use crate::Result;
use crate::scalars::Sink;
use crate::texels::{self, Extent, List};
use shaderlens_model::results::TextureLayout;

impl Table {
    pub(super) fn lists_texels(&self) -> bool {
        ["x", "y", "r"].iter().all(|name| self.column_named(name).is_some())
    }

    fn channel_columns(&self) -> Vec<usize> {
        ["r", "g", "b", "a"].iter().map_while(|name| self.column_named(name)).collect()
    }

    /// The mip level, and x, y and the layer.
    fn place(&self, row: &Row) -> Result<(u32, [u32; 3])> {
        let read = |name| self.column_named(name).map_or(Ok(0), |column| self.index(row, column));
        Ok((read("mip")?, [read("x")?, read("y")?, read("layer")?]))
    }
}

impl List for Table {
    fn extent(&self) -> Result<Extent> {
        let mut extent =
            Extent { sides: [0; 3], channels: self.channel_columns().len() as u32, mips: 0 };
        for row in self.rows() {
            let (mip, place) = self.place(row)?;
            extent.mips = extent.mips.max(mip.saturating_add(1));
            for (side, index) in extent.sides.iter_mut().rev().zip(place) {
                *side = (*side).max(index.saturating_add(1));
            }
        }
        Ok(extent)
    }

    fn fill(&self, texture: &TextureLayout, sink: &mut Sink) -> Result<()> {
        let (scalar, columns) = (texture.format.scalar(), self.channel_columns());
        let step = (texture.texel_bytes * texture.samples) as usize;
        let mut is_given = vec![false; sink.bytes.len() / step];
        if is_given.len() != self.rows().len() {
            return Err(format!("it has {} rows for {} texels", self.rows().len(), is_given.len()));
        }
        let mut values = Sink::new(columns.len() * scalar.size() as usize, false);
        for row in self.rows() {
            let (mip, place) = self.place(row)?;
            let is_inside =
                place.iter().zip(texture.extent(mip)).all(|(&index, side)| index < side);
            let offset = texture.texel_offset(mip, place);
            if !is_inside || std::mem::replace(&mut is_given[offset / step], true) {
                return Err(format!(
                    "the texel of line {} is given twice, or lies outside its mip level",
                    row.line
                ));
            }
            for (channel, &column) in columns.iter().enumerate() {
                self.store(row, column, scalar, channel * scalar.size() as usize, &mut values)?;
            }
            let texel = texels::texel_of(&values.bytes, texture.format, None);
            texels::store(texel, texture, &mut sink.bytes[offset..][..step])
                .map_err(|fault| format!("at line {}, {fault}", row.line))?;
        }
        Ok(())
    }
}
