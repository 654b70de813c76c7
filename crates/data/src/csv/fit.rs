//! Gives a table's cells to the scalars of a type: by name where it has our headings, or else in order.

use super::cells::Row;
use super::{Table, heading};
use crate::numbers::Numbers;
use crate::scalars::{Sink, each_scalar, quoted};
use crate::{Result, shape, texels};
use shaderlens_model::Type;
use shaderlens_model::values::{Section, sections};

impl Numbers for Table {
    fn length(&self, ty: &Type) -> Result<usize> {
        match self.listing() {
            Some(_) => shape::length_for(self.rows().len(), ty),
            None => self.arranged(ty).map(|arranged| arranged.length),
        }
    }

    fn shape(&self) -> Result<Vec<usize>> {
        let (_, mut found) = self.ordered_rows()?;
        found.extend(Some(self.value_columns().len()).filter(|&columns| columns > 1));
        Ok(found)
    }

    fn write(&self, ty: &Type, sink: &mut Sink) -> Result<()> {
        if let Some(columns) = self.listing() {
            return self.write_listing(columns, ty, sink);
        }
        let Arranged { rows, columns, remark, .. } = self.arranged(ty)?;
        sink.remarks.extend(remark);
        let mut cells =
            rows.iter().flat_map(|row| columns.iter().map(move |&column| (row, column)));
        each_scalar(ty, 0, &mut |scalar, offset| {
            let (row, column) = cells.next().ok_or("it has too few values")?;
            self.store(row, column, scalar, offset, sink)
        })
    }

    fn texel_list(&self) -> Option<&dyn texels::List> {
        self.lists_texels().then_some(self)
    }
}

/// Cells in the order of a type's scalars.
struct Arranged<'a> {
    rows: Vec<&'a Row>,
    columns: Vec<usize>,
    /// Of the type's outermost axis.
    length: usize,
    remark: Option<String>,
}

impl Table {
    /// The columns `name`, `offset` and `value`, in which we list a type that is not one table.
    fn listing(&self) -> Option<[usize; 3]> {
        let [name, offset, value] = ["name", "offset", "value"].map(|it| self.column_named(it));
        Some([name?, offset?, value?])
            .filter(|_| !super::cells::is_number(self.cell(&self.rows()[0], name.unwrap_or(0))))
    }

    fn write_listing(
        &self,
        [name, offset, value]: [usize; 3],
        ty: &Type,
        sink: &mut Sink,
    ) -> Result<()> {
        if self.rows().len() as u64 != ty.scalar_count() {
            return Err(format!(
                "it has {} values, but `{}` has {}",
                self.rows().len(),
                ty.name,
                ty.scalar_count()
            ));
        }
        let rows = self.rows().iter().map(|row| Ok((self.index(row, offset)? as usize, row)));
        let rows: std::collections::BTreeMap<_, _> = rows.collect::<Result<_>>()?;
        for section in sections(ty) {
            for (n, leaf) in
                (0..section.rows()).flat_map(|n| section.columns.iter().map(move |it| (n, it)))
            {
                let (at, path) =
                    (section.row_offset(n) + leaf.offset, section.row_path(n) + &leaf.path);
                let row = rows.get(&at).filter(|row| self.cell(row, name).ends_with(&path));
                let row =
                    row.ok_or_else(|| format!("it has no row for `{path}` at offset {at}"))?;
                self.store(row, value, leaf.scalar, at, sink)?;
            }
        }
        Ok(())
    }

    /// `index`, or `index0`, `index1` and so on. A struct's own `index` comes after ours.
    fn index_columns(&self) -> Vec<usize> {
        let numbered = (0..).map_while(|axis| self.column_named(&format!("index{axis}")));
        let found: Vec<_> = numbered.collect();
        if found.is_empty() { self.column_named("index").into_iter().collect() } else { found }
    }

    /// A first column with no heading is the row labels of pandas or R.
    fn value_columns(&self) -> Vec<usize> {
        let indices = self.index_columns();
        let has_labels = self.width() > 1 && self.headings.first().is_some_and(String::is_empty);
        (usize::from(has_labels)..self.width()).filter(|it| !indices.contains(it)).collect()
    }

    /// The rows by their indices, however they were sorted, and the shape that those make.
    fn ordered_rows(&self) -> Result<(Vec<&Row>, Vec<usize>)> {
        let (rows, indices) = (self.rows(), self.index_columns());
        if self.value_columns().is_empty() {
            return Err("it has indices, but no column of values".into());
        }
        if indices.is_empty() {
            return Ok((rows.iter().collect(), vec![rows.len()]));
        }
        let (mut places, mut found) = (vec![0usize; rows.len()], Vec::new());
        for column in indices {
            let values =
                rows.iter().map(|row| self.index(row, column)).collect::<Result<Vec<_>>>()?;
            // People count from 1.
            let first = values.iter().min().map_or(0, |&least| least.min(1));
            let length =
                values.iter().max().map_or(0, |&last| ((last - first) as usize).saturating_add(1));
            for (place, value) in places.iter_mut().zip(values) {
                *place = place.saturating_mul(length).saturating_add((value - first) as usize);
            }
            found.push(length);
        }
        let count = found.iter().fold(1usize, |count, &length| count.saturating_mul(length));
        if count != rows.len() {
            return Err(format!("its indices span {count} rows, but it has {}", rows.len()));
        }
        let mut ordered = vec![None; count];
        for (row, place) in rows.iter().zip(places) {
            if let Some(earlier) = ordered[place].replace(row) {
                return Err(format!("lines {} and {} have the same index", earlier.line, row.line));
            }
        }
        Ok((ordered.into_iter().flatten().collect(), found))
    }

    /// The column for each scalar of a row, if the headings name any of them.
    fn named_columns(&self, section: &Section, columns: &[usize]) -> Result<Option<Vec<usize>>> {
        // Headings are in lower case, so members that differ only in case go by their order.
        let mut free: Vec<usize> =
            columns.iter().copied().filter(|_| !self.headings.is_empty()).collect();
        let mut take = |name: &str| {
            let place = free.iter().position(|&it| self.headings[it] == name.to_lowercase())?;
            Some(free.remove(place))
        };
        let found: Vec<_> = section.columns.iter().map(|leaf| take(heading(leaf))).collect();
        match found.iter().position(Option::is_none) {
            None => Ok(Some(found.into_iter().flatten().collect())),
            Some(_) if found.iter().all(Option::is_none) => Ok(None),
            Some(missing) => {
                Err(format!("it has no column `{}`", heading(&section.columns[missing])))
            }
        }
    }

    fn arranged(&self, ty: &Type) -> Result<Arranged<'_>> {
        let ((rows, mut found), all) = (self.ordered_rows()?, self.value_columns());
        let tables = sections(&ty.with_runtime_length(1));
        let one_table = if let [only] = &tables[..] { Some(only) } else { None };
        let named =
            one_table.map(|section| self.named_columns(section, &all)).transpose()?.flatten();
        let names = |columns: &mut dyn Iterator<Item = &usize>| {
            columns.take(8).map(|&it| quoted(&self.headings[it])).collect::<Vec<_>>().join(", ")
        };
        let (columns, remark) = match (named, self.last_title) {
            (Some(named), _) => {
                let spare = names(&mut all.iter().filter(|it| !named.contains(it)));
                (named, (!spare.is_empty()).then(|| format!("these columns are left out: {spare}")))
            }
            (None, line) => {
                let wanted = one_table.map_or(all.len(), |section| section.columns.len());
                let is_matrix = one_table.is_some_and(|it| it.axes.len() > 1)
                    || self.headings.iter().skip(1).all(|it| it.parse::<u32>().is_ok());
                if all.len() != wanted && all.len() != 1 && !is_matrix {
                    let found = names(&mut all.iter());
                    return Err(format!(
                        "it has the columns {found}, but an element of `{}` has {wanted} values",
                        ty.name
                    ));
                }
                if wanted == 1
                    && self.may_be_one_column()
                    && one_table
                        .is_some_and(|it| it.columns[0].scalar.is_float() && it.axes.len() == 1)
                {
                    return Err("its commas could separate values or start fractions; start it with the line `sep=,` for the first or `sep=;` for the second".into());
                }
                let line = line.filter(|_| self.column_named("value").is_none());
                (
                    all,
                    line.map(|line| {
                        format!("line {line} is taken for a heading, and the values in their order")
                    }),
                )
            }
        };
        match one_table.filter(|section| section.columns.len() == columns.len()) {
            // A row may hold a whole matrix or a short array.
            Some(section) => found.extend(shape::outline(ty).into_iter().skip(section.axes.len())),
            None => found.push(columns.len()),
        }
        let length = shape::fit(&found, ty, true)?;
        Ok(Arranged { rows, columns, length, remark })
    }
}
