//! Reads JSON. Numbers stay text until their type is known, so that no digit is lost.

use crate::numbers::Numbers;
use crate::scalars::{Sink, each_scalar};
use crate::tree::{self, Branch, Tree};
use crate::{Result, decode_text, shape};
use serde_json::value::RawValue;
use shaderlens_model::Type;
use shaderlens_script::limits;
use std::collections::BTreeMap;

pub struct Json(Box<RawValue>);

impl Json {
    /// Of what `shaderlens run --json` prints, it takes the memory `name`.
    pub fn read(bytes: &[u8], name: &str) -> Result<Self> {
        let text = decode_text(bytes)?.text;
        let whole: &RawValue = parse(text.trim_start_matches('\u{feff}')).map_err(|fault| {
            // Python writes these bare.
            match text.contains("NaN") || text.contains("Infinity") {
                true => fault + "; NaN and Infinity need quotes",
                false => fault,
            }
        })?;
        let members = |raw| Node(raw).members().unwrap_or_default();
        let top = members(whole);
        let value = match (top.get("summary"), top.get("values")) {
            (Some(summary), Some(values)) if members(summary).contains_key("memories") => {
                *members(values).get(name).ok_or_else(|| {
                    format!("it is the report of a run that does not show `{name}`")
                })?
            }
            _ => whole,
        };
        Ok(Self(value.to_owned()))
    }
}

fn parse<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))
}

impl Numbers for Json {
    fn length(&self, ty: &Type) -> Result<usize> {
        tree::length(&Node(&self.0), ty)
    }

    fn shape(&self) -> Result<Vec<usize>> {
        Node(&self.0).shape()
    }

    fn write(&self, ty: &Type, sink: &mut Sink) -> Result<()> {
        tree::write(&Node(&self.0), ty, 0, sink)
    }
}

#[derive(Clone, Copy)]
struct Node<'a>(&'a RawValue);

impl<'a> Node<'a> {
    fn items(self) -> Option<Vec<&'a RawValue>> {
        self.0.get().starts_with('[').then(|| parse(self.0.get()).ok())?
    }

    fn members(self) -> Option<BTreeMap<String, &'a RawValue>> {
        self.0.get().starts_with('{').then(|| parse(self.0.get()).ok())?
    }

    /// By the first item at each depth.
    fn shape(mut self) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        while let Some(items) = self.items() {
            if found.len() > limits::NESTING {
                return Err(format!("its lists nest past the limit of {} levels", limits::NESTING));
            }
            found.push(items.len());
            self = Self(items.first().ok_or("it has an empty list")?);
        }
        Ok(found)
    }

    fn push_leaves(self, shape: &[usize], leaves: &mut Vec<&'a str>) -> Result<()> {
        match (self.items(), shape.split_first()) {
            (None, None) => leaves.push(self.0.get().trim_matches('"')),
            (Some(items), Some((&length, inner))) if items.len() == length => {
                items.into_iter().try_for_each(|item| Self(item).push_leaves(inner, leaves))?
            }
            _ => return Err("its lists are not all of one length".into()),
        }
        Ok(())
    }
}

impl Tree for Node<'_> {
    fn branch(&self) -> Result<Branch<Self>> {
        if let Some(members) = self.members() {
            return Ok(Branch::Record(
                members.into_iter().map(|(name, it)| (name, Self(it))).collect(),
            ));
        }
        let records = self.0.get().contains('{').then(|| self.items()).flatten();
        Ok(records
            .map_or(Branch::Plain, |items| Branch::List(items.into_iter().map(Self).collect())))
    }

    fn fit_plain(&self, ty: &Type) -> Result<usize> {
        shape::fit(&self.shape()?, ty, true)
    }

    fn write_plain(&self, ty: &Type, offset: usize, sink: &mut Sink) -> Result<()> {
        let (found, mut leaves) = (self.shape()?, Vec::new());
        self.push_leaves(&found, &mut leaves)?;
        shape::fit(&found, ty, true)?;
        let mut leaves = leaves.into_iter();
        each_scalar(ty, offset, &mut |scalar, at| {
            sink.store_text(leaves.next().unwrap_or_default(), scalar, at)
        })
    }
}
