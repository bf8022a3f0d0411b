//! Vector annotations over a map: contours, routes, volumes, links, starts, targets and findings.

use std::cmp::Reverse;
use std::collections::HashSet;

use glam::{DVec2, DVec3};
use plotters::style::text_anchor::HPos;

use super::figure::{Figure, FigurePoint, measure_text_width};
use super::figure_builder::{BADGE_RADIUS, Badge, FigureBuilder, SMALL_FONT_SIZE, Symbol};
use super::map_renderer::{LayerPanel, MapRenderer};
use super::panel::Panel;
use crate::geometry::{Aabb2, ConvexHull, Point, polygon};
use crate::graph::{TraversalEnd, TraversalKind};
use crate::report::color::{self, Color};
use crate::report::contour_styles::ContourStyler;
use crate::report::legend::{LegendEntry, LineStyle};
use crate::results::{FindingGroup, FindingReport, RouteReport};
use crate::run::Queries;
use crate::scene::LinkKind;

/// The number of markers of one kind that are drawn, which bounds the size of an SVG file.
const MAX_MARKER_COUNT: usize = 1000;

/// More badges or target names than these would hide the map.
const MAX_BADGE_COUNT: usize = 60;
const MAX_NAMED_TARGET_COUNT: usize = 30;
const MAX_TARGET_NAME_CHARS: usize = 24;

/// The number of groups of findings whose messages are listed under the map.
const MAX_LISTED_FINDING_COUNT: usize = 12;

/// The budget for contours, in points, which bounds the size of an SVG file.
const MAX_CONTOUR_POINT_COUNT: usize = 150_000;
/// The markup of one SVG polyline takes about as many bytes as this many points.
const POLYLINE_OVERHEAD_POINTS: usize = 8;

/// The largest error of a simplified contour, in pixels. This is too small to see.
const SIMPLIFICATION_TOLERANCE: f64 = 0.3;
/// Limits the points that one simplified segment replaces, because testing them takes quadratic time.
const MAX_SKIPPED_POINT_COUNT: usize = 64;

/// The smallest distance from a badge's centre to another badge or to a marked point, in pixels.
const MIN_BADGE_DISTANCE: f64 = 23.0;

/// Candidate positions for a badge lie on concentric rings around its point. The first is to the upper right.
const BADGE_RING_RADII: [f64; 3] = [30.0, 52.0, 74.0];
const BADGE_CANDIDATES_PER_RING: usize = 8;
const FIRST_BADGE_ANGLE_RADIANS: f64 = -0.9;
const BADGE_ANGLE_STEP_RADIANS: f64 = 0.8;

/// A world position that gets a numbered badge.
pub struct BadgeTarget {
    /// The position that the badge points to.
    pub position: DVec3,
    /// The colour of the badge.
    pub color: Color,
}

/// Draws the starts, appends the legend and returns the figure.
pub fn finish_map(renderer: &MapRenderer, mut builder: FigureBuilder) -> Figure {
    draw_starts(renderer, &mut builder);
    builder.append_legend(renderer.first_panel());
    builder.build()
}

/// Draws `symbol` at a world position and adds it to the legend, unless the position is outside the map.
pub fn draw_marker(renderer: &MapRenderer, builder: &mut FigureBuilder, position: DVec3, symbol: Symbol, label: &str) {
    let panel = renderer.find_panel(position);
    if panel.contains(position) {
        builder.draw_symbol(panel.project(position), symbol);
        builder.add_to_legend(symbol, label);
    }
}

/// Draws the contours of the reached ground. If they exceed the budget, prominent and long ones take priority.
pub fn draw_contours(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    let coverage = renderer.queries.coverage;
    let styler = ContourStyler::new(coverage);
    let mut polylines = Vec::new();
    for LayerPanel { layer, panel, .. } in &renderer.layer_panels {
        styler.visit_polylines(layer.polygons.iter().copied(), |samples, style| {
            let points =
                simplify_polyline(samples.iter().map(|&sample| panel.project(coverage.sample_position(sample))));
            polylines.push((points, style));
            builder.add_line_to_legend(style);
        });
    }
    let cost = |points: &[FigurePoint]| points.len() + POLYLINE_OVERHEAD_POINTS;
    if polylines.iter().map(|(points, _)| cost(points)).sum::<usize>() > MAX_CONTOUR_POINT_COUNT {
        polylines.sort_by_cached_key(|(points, style)| {
            let length: f64 = points.windows(2).map(|segment| segment[0].distance(segment[1])).sum();
            Reverse((style.is_prominent(), length as u64))
        });
    }
    let mut total_cost = 0;
    for (points, style) in polylines {
        total_cost += cost(&points);
        if total_cost > MAX_CONTOUR_POINT_COUNT {
            break;
        }
        builder.draw_polyline(points, style.color, style.width);
    }
}

/// Removes points from a polyline while it stays within `SIMPLIFICATION_TOLERANCE` of the original.
fn simplify_polyline(points: impl Iterator<Item = FigurePoint>) -> Vec<FigurePoint> {
    let mut kept: Vec<FigurePoint> = Vec::new();
    let mut skipped: Vec<FigurePoint> = Vec::new();
    for point in points {
        if let Some(&segment_start) = kept.last() {
            let segment = (segment_start.0.extend(0.0), point.0.extend(0.0));
            let exceeds_tolerance = |skipped_point: &FigurePoint| {
                let nearest = polygon::closest_point_on_edge(segment, skipped_point.0).truncate();
                nearest.distance(skipped_point.0) > SIMPLIFICATION_TOLERANCE
            };
            if skipped.len() > MAX_SKIPPED_POINT_COUNT || skipped.iter().any(exceeds_tolerance) {
                kept.extend(skipped.last());
                skipped.clear();
            }
        } else {
            kept.push(point);
        }
        skipped.push(point);
    }
    kept.extend(skipped.last());
    kept
}

/// Marks the positions where the agent comes to rest between faces that are too steep to stand on.
pub fn draw_wedged_positions(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    let traversals = renderer.queries.coverage.traversals.iter();
    for traversal in
        traversals.filter(|traversal| matches!(traversal.end, TraversalEnd::Wedged(_))).take(MAX_MARKER_COUNT)
    {
        draw_marker(renderer, builder, traversal.end_position(), Symbol::Dot(color::CUT_OFF), "wedged");
    }
}

/// Draws a route, except for its links. A segment between two layers is drawn in both of their panels.
pub fn draw_route(renderer: &MapRenderer, builder: &mut FigureBuilder, route: &RouteReport, style: LineStyle) {
    for (start, end) in route.to_world(&renderer.queries.run.scene.coordinate_system()).list_segments() {
        let mut layer_indices = vec![renderer.find_layer_index(start), renderer.find_layer_index(end)];
        layer_indices.dedup();
        for layer_index in layer_indices {
            if let Some(points) = renderer.layer_panels[layer_index].panel.project_segment(start, end) {
                builder.draw_labeled_polyline(points, style);
            }
        }
    }
}

/// Outlines each of the scene's volumes, in the panel of the layer nearest to its bottom.
pub fn draw_volumes(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    let scene = &renderer.queries.run.scene;
    for volume in &scene.volumes {
        let bounds = volume.bounds(&scene.coordinate_system());
        let panel = renderer.find_panel(bounds.center().with_z(bounds.min.z));
        let LegendEntry { color, label } = LegendEntry::for_volume(volume.kind);
        let outline = match &volume.hull {
            Some(points) => project_hull_outline(panel, &scene.coordinate_system().points_to_world(points)),
            None => project_box_outline(panel, bounds.footprint()),
        };
        for [start, end] in outline {
            builder.draw_dashed_line(start, end, color);
            builder.add_to_legend(Symbol::DashedLine(color), label);
        }
    }
}

fn project_box_outline(panel: &Panel, footprint: Aabb2) -> Vec<[FigurePoint; 2]> {
    let visible = footprint.intersection(&panel.extent);
    if visible.size().min_element() <= 0.0 {
        return Vec::new();
    }
    let vertices = visible.corners().map(|vertex| panel.project(vertex.extend(0.0)));
    polygon::ring_edges(&vertices).map(Into::into).collect()
}

fn project_hull_outline(panel: &Panel, points: &[DVec3]) -> Vec<[FigurePoint; 2]> {
    let Some(hull) = ConvexHull::new(points) else { return Vec::new() };
    hull.iter_outline().filter_map(|[start, end]| panel.project_segment(start, end)).collect()
}

/// Lists the start and the end of each link that an agent takes, in each direction. A platform has one for each leg.
fn list_link_segments(queries: &Queries) -> Vec<[Point; 2]> {
    let scene = queries.run.scene;
    let coordinate_system = scene.coordinate_system();
    let mut seen_keys = HashSet::new();
    let mut segments = Vec::new();
    for traversal in &queries.coverage.traversals {
        let TraversalKind::Link(index) = traversal.kind else { continue };
        let link = &scene.links[index as usize];
        // Pads and platforms have many exits.
        let exit = traversal.end.sample().filter(|_| !matches!(link.kind, LinkKind::Pad | LinkKind::Platform));
        if !seen_keys.insert((index, exit)) {
            continue;
        }
        if link.kind == LinkKind::Platform {
            segments.extend(link.list_path(&coordinate_system).windows(2).map(|leg| [leg[0], leg[1]]));
        } else {
            segments.push([traversal.path[0], traversal.end_position()]);
        }
    }
    segments
}

/// Marks both ends of each link, and joins them with a dashed line if they are in the same layer.
pub fn draw_links(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    for [start, end] in list_link_segments(renderer.queries).into_iter().take(MAX_MARKER_COUNT) {
        let panel = renderer.find_panel(start);
        let is_within_one_layer = renderer.find_layer_index(start) == renderer.find_layer_index(end);
        if is_within_one_layer && panel.contains(start) && panel.contains(end) {
            builder.draw_dashed_line(panel.project(start), panel.project(end), color::LINK);
        }
        draw_marker(renderer, builder, start, Symbol::Diamond(color::LINK), "link");
        draw_marker(renderer, builder, end, Symbol::Dot(color::LINK), "its end");
    }
}

/// Marks the positions at which the agent starts.
pub fn draw_starts(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    let coverage = renderer.queries.coverage;
    for start in coverage.start_samples() {
        draw_marker(renderer, builder, coverage.sample_position(start), Symbol::Triangle(color::FOREGROUND), "start");
    }
}

/// Marks the scene's targets, with their names if there are few enough.
pub fn draw_targets(renderer: &MapRenderer, builder: &mut FigureBuilder) {
    let coordinates = renderer.queries.run.scene.coordinate_system();
    let targets = &renderer.queries.report().targets;
    for target in targets {
        let position = coordinates.to_world(target.at);
        if target.reached {
            draw_marker(renderer, builder, position, Symbol::Diamond(color::SUCCESS), "target, reached");
        } else {
            draw_marker(renderer, builder, position, Symbol::Diamond(color::DEADLY), "target, not reached");
        }
        let panel = renderer.find_panel(position);
        if targets.len() <= MAX_NAMED_TARGET_COUNT && panel.contains(position) {
            draw_target_name(builder, panel, panel.project(position), &target.name);
        }
    }
}

/// Draws `name` on a white box under `marker`, shifted sideways if necessary to stay inside `panel`.
fn draw_target_name(builder: &mut FigureBuilder, panel: &Panel, marker: FigurePoint, name: &str) {
    const BOX_HEIGHT: f64 = 18.0;
    let name: String = name.chars().take(MAX_TARGET_NAME_CHARS).collect();
    let box_width = measure_text_width(&name, SMALL_FONT_SIZE) + 8.0;
    let center = FigurePoint::new(panel.clamp_inside(marker, box_width / 2.0).0.x, marker.0.y + 21.0);
    builder.draw_rectangle(center.offset(-box_width / 2.0, -BOX_HEIGHT / 2.0), box_width, BOX_HEIGHT, color::WHITE);
    builder.draw_text(center, &name, SMALL_FONT_SIZE, color::FOREGROUND, HPos::Center);
}

/// Returns the position and colour of the badge of each group among `findings`.
pub fn locate_findings(queries: &Queries, findings: &[FindingReport]) -> Vec<BadgeTarget> {
    let coordinates = queries.run.scene.coordinate_system();
    let to_target = |finding: &FindingReport| BadgeTarget {
        position: coordinates.to_world(finding.at),
        color: color::for_severity(finding.severity),
    };
    FindingGroup::collect(findings).iter().map(|group| to_target(group.representative)).collect()
}

/// Numbers `targets` from 1. Each badge is offset from its target, with a leader line, so that it hides no target.
pub fn draw_badges(renderer: &MapRenderer, builder: &mut FigureBuilder, targets: &[BadgeTarget]) {
    let mut occupied = Vec::new();
    let mut badges = Vec::new();
    for (number, &BadgeTarget { position, color }) in (1..).zip(targets).take(MAX_BADGE_COUNT) {
        let panel = renderer.find_panel(position);
        let anchor =
            panel.project(position.clamp(panel.extent.min.extend(f64::MIN), panel.extent.max.extend(f64::MAX)));
        let center = choose_badge_center(panel, anchor, &occupied);
        occupied.extend([center, anchor]);
        builder.draw_polyline([anchor, center], color, 1.5);
        builder.draw_outlined_disc(anchor, 4.5, color);
        badges.push((center, Badge { number, color }));
    }
    // Badges cover all leader lines, and lower numbers cover higher ones.
    for (center, badge) in badges.into_iter().rev() {
        builder.draw_badge(center, badge);
    }
}

/// Chooses a position near `anchor` that is inside `panel` and, if possible, clear of the `occupied` points.
fn choose_badge_center(panel: &Panel, anchor: FigurePoint, occupied: &[FigurePoint]) -> FigurePoint {
    for index in 0..BADGE_RING_RADII.len() * BADGE_CANDIDATES_PER_RING {
        let direction = DVec2::from_angle(FIRST_BADGE_ANGLE_RADIANS - index as f64 * BADGE_ANGLE_STEP_RADIANS);
        let candidate = FigurePoint(anchor.0 + direction * BADGE_RING_RADII[index / BADGE_CANDIDATES_PER_RING]);
        let is_inside = panel.clamp_inside(candidate, BADGE_RADIUS) == candidate;
        if is_inside && occupied.iter().all(|point| point.distance(candidate) > MIN_BADGE_DISTANCE) {
            return candidate;
        }
    }
    panel.clamp_inside(anchor, BADGE_RADIUS)
}

/// Appends the messages of the first groups among `findings`, numbered like their badges and each preceded by `prefix`.
pub fn append_finding_list(builder: &mut FigureBuilder, prefix: &str, findings: &[FindingReport]) {
    let groups = FindingGroup::collect(findings);
    for (number, group) in (1..).zip(&groups).take(MAX_LISTED_FINDING_COUNT) {
        let finding = group.representative;
        let accepted = if finding.accepted.is_some() { ", accepted" } else { "" };
        let text = format!("{prefix}{} ({}{accepted}): {}", finding.kind, finding.severity, group.format_message());
        builder.append_note(Some(Badge { number, color: color::for_severity(finding.severity) }), &text);
    }
    if groups.len() > MAX_LISTED_FINDING_COUNT {
        builder.append_note(None, &format!("The report has {} more.", groups.len() - MAX_LISTED_FINDING_COUNT));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simplification_keeps_only_ends_and_corners() {
        let points = [(0.0, 0.0), (5.0, 0.1), (10.0, 0.0), (10.0, 5.0), (10.0, 10.0)];
        let points = points.map(|(x, y)| FigurePoint::new(x, y));
        assert_eq!(simplify_polyline(points.into_iter()), [points[0], points[2], points[4]]);
    }
}
