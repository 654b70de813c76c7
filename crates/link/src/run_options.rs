//! Run settings, as the text options that links and drafts carry.

use crate::document::Document;
use shaderlens_model::results::{EngineChoice, RunSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOption {
    Engine,
    SubgroupSize,
    StepBudget,
    Checks,
    HeatMap,
}

impl RunOption {
    /// The value of a switch that is on.
    pub const ON: &str = "on";

    /// Each engine with its value and its title.
    pub const ENGINES: [(EngineChoice, &str, &str); 4] = [
        (EngineChoice::Auto, "", "Auto"),
        (EngineChoice::Gpu, "gpu", "WebGPU"),
        (EngineChoice::Cpu, "cpu", "CPU"),
        (EngineChoice::Compare, "compare", "Compare"),
    ];

    /// Empty for the default.
    pub fn of(self, document: &Document) -> &str {
        document.run.get(self.key()).map_or("", String::as_str)
    }

    /// An empty value restores the default.
    pub fn set(self, document: &mut Document, value: &str) {
        match value {
            "" => document.run.remove(self.key()),
            _ => document.run.insert(self.key().into(), value.into()),
        };
    }

    fn key(self) -> &'static str {
        match self {
            Self::Engine => "engine",
            Self::SubgroupSize => "subgroup-size",
            Self::StepBudget => "step-budget",
            Self::Checks => "checks",
            Self::HeatMap => "heat-map",
        }
    }
}

impl Document {
    pub fn run_settings(&self) -> RunSettings {
        let engine = RunOption::ENGINES.iter().find(|row| row.1 == RunOption::Engine.of(self));
        RunSettings {
            engine: engine.map_or(EngineChoice::Auto, |row| row.0),
            subgroup_size: RunOption::SubgroupSize.of(self).parse().ok(),
            step_budget: RunOption::StepBudget.of(self).parse().ok(),
            checks: RunOption::Checks.of(self) == RunOption::ON,
            heat_map: RunOption::HeatMap.of(self) == RunOption::ON,
            ..RunSettings::default()
        }
    }
}
