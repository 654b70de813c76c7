//! How a document's panes and cards are arranged.

use crate::is_default;
use serde::{Deserialize, Serialize};
use shaderlens_model::options::Target;
use shaderlens_model::{Scalar, results};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// What the two output panes show.
    pub targets: [Target; 2],
    pub collapsed: Vec<Pane>,
    /// The open tab of the bottom pane; empty for the first.
    pub tab: String,
    /// Whether results are in hexadecimal.
    #[serde(skip_serializing_if = "is_default")]
    pub hex: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub layout: LayoutChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Source,
    /// The first output pane.
    First,
    /// The second output pane.
    Second,
    Bottom,
}

/// What the Layout tab shows, each by its title there; empty for the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LayoutChoice {
    pub buffer: String,
    pub rules: String,
    pub host: String,
}

/// What the user chose for one card of the results. The script decides the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    #[serde(skip_serializing_if = "is_default")]
    pub shown: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub view: Option<ChosenView>,
    /// The column to plot or shade, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub field: String,
    /// What a byte-address buffer is read as.
    #[serde(skip_serializing_if = "is_default")]
    pub scalar: Option<Scalar>,
    #[serde(skip_serializing_if = "is_default")]
    pub mip: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub layer: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChosenView {
    /// What the script asked for when the user chose.
    pub scripted: results::View,
    pub chosen: results::View,
}

impl Card {
    /// A choice lapses when the script asks for another view, so that a typed `show` line wins.
    pub fn view_in_place_of(&self, scripted: results::View) -> results::View {
        self.view.filter(|view| view.scripted == scripted).map_or(scripted, |view| view.chosen)
    }
}

impl Default for View {
    fn default() -> Self {
        Self {
            targets: [Target::Hlsl, Target::Spirv],
            collapsed: Vec::new(),
            tab: String::new(),
            hex: false,
            layout: LayoutChoice::default(),
        }
    }
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Source, Self::First, Self::Second, Self::Bottom];
}
