//! The map of the queried positions that are not on reached ground.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::annotations::draw_starts;
use super::coverage_map::start_ground_map;
use super::figure::Figure;
use super::figure_builder::Symbol;
use super::map_renderer::MapRenderer;
use crate::geometry::{Aabb3, LevelPoint};
use crate::report::color;
use crate::run::Queries;

/// Positions that share a square of this many pixels get one marker, which bounds the size of an SVG file.
const MARKER_SPACING: f64 = 4.0;
const MARKER_RADIUS: f64 = 3.5;

/// Renders `unreached_positions`, out of `total_count` that were queried, over the reached ground.
pub fn render_position_map(queries: &Queries, unreached_positions: &[LevelPoint], total_count: usize) -> Figure {
    let coordinates = queries.run.scene.coordinate_system();
    let positions: Vec<DVec3> = unreached_positions.iter().map(|&position| coordinates.to_world(position)).collect();
    // Outliers are omitted, because including them would make the ground too small to read.
    let ground_bounds = queries.coverage.bounds();
    let framed_range = match ground_bounds.is_empty() {
        true => queries.level.bounds(),
        false => ground_bounds.expanded(DVec3::splat(ground_bounds.size().max_element())),
    };
    let framed_positions = positions.iter().copied().filter(|&position| framed_range.contains(position));
    let renderer = MapRenderer::with_bounds(queries, ground_bounds.union(&Aabb3::from_points(framed_positions)));

    let subject = format!("{} of {total_count} positions are not on reached ground", positions.len());
    let mut builder = start_ground_map(&renderer, &subject);
    draw_starts(&renderer, &mut builder);
    let mut occupied_squares = FxHashSet::default();
    let mut outside_count = 0;
    for position in positions {
        let panel = renderer.find_panel(position);
        let center = panel.project(position);
        if !panel.contains(position) {
            outside_count += 1;
        } else if occupied_squares.insert((center.0 / MARKER_SPACING).as_ivec2()) {
            builder.draw_disc(center, MARKER_RADIUS, color::ERROR);
        }
    }
    builder.add_to_legend(Symbol::Dot(color::ERROR), "position, not reached");
    builder.append_legend(renderer.first_panel());
    if outside_count > 0 {
        builder.append_note(None, &format!("Positions outside the map: {outside_count}."));
    }
    builder.build()
}
