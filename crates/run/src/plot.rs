//! Summarises columns of numbers for a plot.

use crate::{EngineError, Session};
use shaderlens_model::Scalar;
use shaderlens_model::messages::run::{Plot, PlotRequest, Series};
use shaderlens_model::results::{Field, Memory};
use shaderlens_model::values::{Section, Value};

/// No screen has room for more points.
const BUCKETS: usize = 16_384;

/// The section that `field` picks, with only its columns.
pub fn chosen(
    memory: &Memory,
    field: Option<&Field>,
    view_as: Option<Scalar>,
) -> Result<Section, EngineError> {
    let sections = memory.sections(view_as);
    let pick = |field: Field| {
        let section = sections.get(field.section)?;
        let columns =
            section.columns.get(field.columns).filter(|columns| !columns.is_empty())?.to_vec();
        Some(Section { columns, ..section.clone() })
    };
    let field = field.cloned().or_else(|| Field::default_for(&sections));
    field
        .and_then(pick)
        .ok_or_else(|| EngineError::new(format!("`{}` has no such numbers to draw", memory.name)))
}

impl Session {
    pub async fn plot(&mut self, request: &PlotRequest) -> Result<Plot, EngineError> {
        let section =
            chosen(&self.memory(request.memory)?, request.field.as_ref(), request.view_as)?;
        let asked = request.rows.clone().unwrap_or(0..usize::MAX);
        let end = asked.end.min(section.rows());
        let rows = asked.start.min(end)..end;
        let rows_per_bucket = rows.len().div_ceil(request.buckets.clamp(1, BUCKETS)).max(1);
        let empty = vec![None; rows.len().div_ceil(rows_per_bucket)];
        let mut series: Vec<_> = section
            .columns
            .iter()
            .map(|column| Series {
                name: column.path.clone(),
                buckets: empty.clone(),
                non_finite: 0,
            })
            .collect();
        let mut add = |row: usize, bytes: &[u8]| {
            for (column, series) in section.columns.iter().zip(&mut series) {
                let number = Value::read(column.scalar, bytes, column.offset)
                    .map_or(f64::NAN, Value::to_f64);
                if number.is_finite() {
                    let bucket = &mut series.buckets[(row - rows.start) / rows_per_bucket];
                    *bucket = Some(bucket.map_or((number, number), |(least, greatest)| {
                        (number.min(least), number.max(greatest))
                    }));
                } else {
                    series.non_finite += 1;
                }
            }
        };
        self.main.each_row(request.memory, &section, rows.clone(), &mut add).await?;
        Ok(Plot { rows, rows_per_bucket, series })
    }
}
