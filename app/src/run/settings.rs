//! Run settings, kept as the text options that links and drafts carry.

use super::Runner;
use leptos::prelude::*;
use shaderlens_model::results::{EngineChoice, RunSettings};

pub const ENGINE: &str = "engine";
pub const SUBGROUP_SIZE: &str = "subgroup-size";
pub const STEP_BUDGET: &str = "step-budget";
pub const CHECKS: &str = "checks";
pub const HEAT_MAP: &str = "heat-map";
pub const ON: &str = "on";

/// Each choice with its value in links and its title.
pub const ENGINES: [(EngineChoice, &str, &str); 4] = [
    (EngineChoice::Auto, "", "Auto"),
    (EngineChoice::Gpu, "gpu", "WebGPU"),
    (EngineChoice::Cpu, "cpu", "CPU"),
    (EngineChoice::Compare, "compare", "Compare"),
];

impl Runner {
    /// Tracked.
    pub fn settings(self) -> RunSettings {
        let engine = self.option(ENGINE);
        RunSettings {
            engine: ENGINES
                .iter()
                .find(|(_, id, _)| *id == engine)
                .map_or(EngineChoice::Auto, |row| row.0),
            subgroup_size: self.option(SUBGROUP_SIZE).parse().ok(),
            step_budget: self.option(STEP_BUDGET).parse().ok(),
            checks: self.option(CHECKS) == ON,
            heat_map: self.option(HEAT_MAP) == ON,
            ..RunSettings::default()
        }
    }

    /// Empty for the default. Tracked.
    pub(super) fn option(self, key: &str) -> String {
        self.state.run_options.with(|options| options.get(key).cloned().unwrap_or_default())
    }

    /// Changes an option, and runs with it. An empty value restores the default.
    pub fn run_with(self, key: &str, value: &str) {
        self.state.run_options.update(|options| {
            match value {
                "" => options.remove(key),
                _ => options.insert(key.into(), value.into()),
            };
        });
        self.run();
    }
}
