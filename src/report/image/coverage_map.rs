//! Maps of the reached ground with its contours: the main map of a run, and the map of one route.

use super::annotations::{
    append_finding_list, draw_badges, draw_contours, draw_links, draw_marker, draw_route, draw_starts, draw_targets,
    draw_volumes, draw_wedged_positions, locate_findings,
};
use super::figure::Figure;
use super::figure_builder::{FigureBuilder, Symbol};
use super::heatmap::start_heat_layer_map;
use super::map_renderer::MapRenderer;
use crate::report::color;
use crate::report::heat_layers::HeatLayer;
use crate::report::legend::LineStyle;
use crate::results::{FindingGroup, RouteReport};
use crate::scene::Severity;

/// The number of errors whose routes are drawn. More routes would be impossible to tell apart.
const MAX_ERROR_ROUTE_COUNT: usize = 6;

const ERROR_ROUTE: LineStyle = LineStyle::new(color::ROUTE, 1.0, "route to an error");
const QUERIED_ROUTE: LineStyle = LineStyle::new(color::ROUTE, 5.0, "route");

/// Renders the reached ground, with the findings numbered on the map and listed under it.
pub fn render_coverage_map(renderer: &MapRenderer) -> Figure {
    let findings = &renderer.queries.report().findings;
    let mut builder = start_ground_map(renderer, "where a player can walk");
    let errors = FindingGroup::collect(findings.iter().filter(|finding| finding.severity == Severity::Error));
    for error in errors.iter().take(MAX_ERROR_ROUTE_COUNT) {
        draw_route(renderer, &mut builder, &error.representative.route, ERROR_ROUTE);
    }
    draw_volumes(renderer, &mut builder);
    draw_links(renderer, &mut builder);
    draw_targets(renderer, &mut builder);
    draw_starts(renderer, &mut builder);
    draw_badges(renderer, &mut builder, &locate_findings(renderer.queries, findings));
    builder.append_legend(renderer.first_panel());
    append_finding_list(&mut builder, "", findings);
    if findings.is_empty() {
        builder.append_note(None, "No findings.");
    }
    builder.build()
}

/// Renders `route` over the reached ground.
pub fn render_route_map(renderer: &MapRenderer, route: &RouteReport) -> Figure {
    let mut builder = start_ground_map(renderer, &format!("a route of {:.1} m", route.distance_m.unwrap_or_default()));
    draw_route(renderer, &mut builder, route, QUERIED_ROUTE);
    if let (Some(&start), Some(&end)) = (route.route.first(), route.route.last()) {
        let coordinates = renderer.queries.run.scene.coordinate_system();
        draw_marker(renderer, &mut builder, coordinates.to_world(start), Symbol::Triangle(color::ROUTE), "from");
        draw_marker(renderer, &mut builder, coordinates.to_world(end), Symbol::Diamond(color::ROUTE), "to");
    }
    builder.append_legend(renderer.first_panel());
    builder.build()
}

/// Starts a map of `subject` that shows the reached ground, its traps and its contours.
pub(super) fn start_ground_map(renderer: &MapRenderer, subject: &str) -> FigureBuilder {
    let mut builder = start_heat_layer_map(renderer, subject, &HeatLayer::reach(renderer.queries));
    draw_contours(renderer, &mut builder);
    draw_wedged_positions(renderer, &mut builder);
    builder
}
