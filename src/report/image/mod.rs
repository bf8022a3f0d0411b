//! Top-down maps of a run, as PNG or SVG images and as map tiles.
//!
//! A map renderer lays out one panel per height layer and rasterises the level into each. Every `render_*` function
//! then paints the reached ground over those backgrounds, adds annotations and a legend, and returns a [`Figure`].

mod agent_map;
mod annotations;
mod audit_map;
mod bitmap;
mod coverage_map;
mod diff_map;
mod figure;
mod figure_builder;
mod graph_map;
mod heatmap;
mod map_renderer;
mod navmesh_map;
mod panel;
mod position_map;
mod rasterizer;
mod tiles;

pub use super::heat_layers::HeatmapKind;
pub use agent_map::render_agent_map;
pub(super) use audit_map::render_audit_map;
pub use coverage_map::{render_coverage_map, render_route_map};
pub use diff_map::render_diff_map;
pub use figure::Figure;
pub use graph_map::render_graph_map;
pub(super) use heatmap::render_heat_layer;
pub use heatmap::render_heatmap;
pub use map_renderer::MapRenderer;
pub use navmesh_map::render_navmesh_map;
pub use position_map::render_position_map;
pub(super) use tiles::{TilePyramid, render_tiles};
