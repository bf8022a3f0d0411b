//! The overlays of one run: islands, the raw graph, contours, traversals, links and volumes.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::area_overlay::build_area_overlay;
use super::ground::GroundMesh;
use super::overlay::{LineOverlayBuilder, Overlay, OverlayGroup};
use crate::geometry::{ConvexHull, KdTree, polygon};
use crate::graph::{CellPolygon, FlightStart, TILE_CELLS, Traversal, TraversalKind, find_tile_key};
use crate::report::color;
use crate::report::contour_styles::ContourStyler;
use crate::report::legend::{LegendEntry, LineStyle};
use crate::results::FindingReport;
use crate::run::Queries;
use crate::scene::Kind;

const ISLANDS: OverlayGroup = OverlayGroup { name: "Islands", is_initially_visible: true };
const RAW_GRAPH: OverlayGroup = OverlayGroup { name: "Raw graph", is_initially_visible: false };
const CONTOURS: OverlayGroup = OverlayGroup { name: "Boundaries", is_initially_visible: true };
const ONE_WAY_EDGES: OverlayGroup = OverlayGroup { name: "One-way edges", is_initially_visible: false };
const LINKS: OverlayGroup = OverlayGroup { name: "Links", is_initially_visible: true };
const VOLUMES: OverlayGroup = OverlayGroup { name: "Volumes", is_initially_visible: true };

/// Budgets for a whole page, which are divided equally among its worlds.
const ARROW_BUDGET: usize = 20_000;
const GRAPH_POLYGON_BUDGET: usize = 80_000;

/// The number of findings around which the raw graph is kept if it exceeds its budget.
const MAX_GRAPH_FINDING_COUNT: usize = 20;

/// An island is explored this far beyond its finding's box, in metres, because that box is rounded.
const ISLAND_MARGIN: f64 = 0.01;

/// Arrows that start in the same cube and end in the same cube are merged. The start cubes are initially this many
/// arrowheads wide, and double in size, up to a limit, until the arrows fit their budget.
const INITIAL_MERGE_CUBE_HEADS: f64 = 3.0;
const MAX_MERGE_ROUND_COUNT: usize = 16;
/// The end cubes are this many times wider than the start cubes.
const END_CUBE_SCALE: f64 = 3.0;

/// Builds every overlay of one run, in drawing order.
pub fn build_run_overlays(ground: &GroundMesh, queries: &Queries) -> Vec<Overlay> {
    let radius = queries.agent.radius;
    let builders: [&(dyn Fn() -> Vec<Overlay> + Sync); _] = [
        &|| build_island_overlays(ground, queries),
        &|| build_graph_overlays(ground, queries),
        &|| build_contour_overlays(ground),
        &|| build_arrow_overlays(ground, ONE_WAY_EDGES, radius, choose_one_way_style),
        &|| build_arrow_overlays(ground, LINKS, 2.0 * radius, choose_link_style),
        &|| build_volume_overlays(ground, queries),
    ];
    builders.par_iter().flat_map_iter(|build| build()).collect()
}

/// Shows the ground of each `island` finding. A run does not store unreached ground, so it is explored again.
fn build_island_overlays(ground: &GroundMesh, queries: &Queries) -> Vec<Overlay> {
    let explorer = queries.create_explorer();
    let coordinates = queries.run.scene.coordinate_system();
    let explore_island = |finding: &FindingReport| -> Vec<Vec<DVec3>> {
        let start = coordinates.to_world(finding.at);
        let bounds = coordinates.box_to_world(finding.min, finding.max);
        let max_distance = (bounds.max - start).max(start - bounds.min).max_element() + ISLAND_MARGIN;
        let island = explorer.fill_walk_component(start, max_distance);
        let to_positions =
            |polygon| island.polygon_vertices(polygon).iter().map(|&sample| island.sample_position(sample)).collect();
        island.polygons.iter().map(to_positions).collect()
    };
    let findings = queries.report().findings.par_iter().filter(|finding| finding.kind == Kind::Island);
    let polygons: Vec<Vec<DVec3>> = findings.flat_map_iter(explore_island).collect();
    let legend = LegendEntry::new(color::ISLAND, "island: not reached");
    Vec::from_iter(build_area_overlay(ground.encoder, ISLANDS, legend, &polygons, ground.coverage.cell_size))
}

/// Shows every polygon edge, or, if they exceed the budget, those nearest to the starts and the first findings.
fn build_graph_overlays(ground: &GroundMesh, queries: &Queries) -> Vec<Overlay> {
    let coverage = ground.coverage;
    let max_polygon_count = GRAPH_POLYGON_BUDGET / ground.encoder.world_count;
    let mut tiles: Vec<&[CellPolygon]> =
        coverage.polygons.chunk_by(|a, b| find_tile_key(a.cell) == find_tile_key(b.cell)).collect();
    let mut style = LineStyle::new(color::FOREGROUND, 1.0, "two-way edge");
    if coverage.polygons.len() > max_polygon_count {
        sort_tiles_by_relevance(&mut tiles, queries);
        style.label = "two-way edge, near the starts and the first findings only";
    }
    let mut builder = LineOverlayBuilder::with_vertex_dots();
    let mut shown_samples = FxHashSet::default();
    for polygon in tiles.into_iter().flatten().take(max_polygon_count) {
        let samples = coverage.polygon_vertices(polygon);
        shown_samples.extend(samples.iter().copied());
        builder
            .add_polyline(style, samples.iter().chain(&samples[..1]).map(|&sample| coverage.sample_position(sample)));
    }
    let shown_walks = coverage.walks.iter().filter(|walk| walk.iter().any(|sample| shown_samples.contains(sample)));
    for walk in shown_walks.take(max_polygon_count) {
        builder.add_polyline(style, walk.map(|sample| coverage.sample_position(sample)));
    }
    builder.build(RAW_GRAPH, ground)
}

/// Sorts `tiles` by their horizontal distance from the nearest start or high-ranking finding.
fn sort_tiles_by_relevance(tiles: &mut [&[CellPolygon]], queries: &Queries) {
    let report = queries.report();
    let coordinates = queries.run.scene.coordinate_system();
    let finding_positions = report.findings.iter().take(MAX_GRAPH_FINDING_COUNT).map(|finding| finding.at);
    let positions = finding_positions.chain(report.starts.iter().copied());
    let points_of_interest = KdTree::new(positions.map(|position| coordinates.to_world(position).with_z(0.0)));
    tiles.sort_by_cached_key(|tile| {
        let center =
            (find_tile_key(tile[0].cell).as_dvec2() + 0.5) * f64::from(TILE_CELLS) * queries.coverage.cell_size;
        points_of_interest.find_nearest(center.extend(0.0)).map(|(_, distance)| distance as u64)
    });
}

fn build_contour_overlays(ground: &GroundMesh) -> Vec<Overlay> {
    let coverage = ground.coverage;
    let mut builder = LineOverlayBuilder::default();
    ContourStyler::new(coverage).visit_polylines(&coverage.polygons, |samples, mut style| {
        // Wide lines are slow to draw, and a large world has very many ledges.
        if ground.is_simplified() && !style.is_prominent() {
            style.width = 1.0;
        }
        // A contour must follow the edge of the simplified mesh, so it drops the same samples.
        let is_kept = |&index: &usize| {
            let is_end = index == 0 || index + 1 == samples.len();
            !ground.is_simplified() || is_end || ground.vertex_samples.contains(&samples[index])
        };
        builder.add_polyline(
            style,
            (0..samples.len()).filter(is_kept).map(|index| coverage.sample_position(samples[index])),
        );
    });
    builder.build(CONTOURS, ground)
}

fn choose_one_way_style(kind: &TraversalKind) -> Option<LineStyle> {
    match (kind, kind.flight().map(|flight| flight.start())) {
        (TraversalKind::Link(_), _) | (_, Some(FlightStart::Launch)) => None,
        (TraversalKind::Swim { .. }, _) => Some(LineStyle::new(color::OPENED_UP, 1.0, "swim")),
        (_, Some(FlightStart::Jump)) => Some(LineStyle::new(color::SUCCESS, 1.0, "jump")),
        _ => Some(LineStyle::new(color::CUT_OFF, 1.0, "drop")),
    }
}

fn choose_link_style(kind: &TraversalKind) -> Option<LineStyle> {
    match (kind, kind.flight().map(|flight| flight.start())) {
        (TraversalKind::Link(_), _) => Some(LineStyle::new(color::LINK, 1.5, "link")),
        (_, Some(FlightStart::Launch)) => Some(LineStyle::new(color::ROUTE, 1.5, "throw of a pad")),
        _ => None,
    }
}

/// Shows an arrow for each traversal to which `choose_style` gives a style. `head_length` is in metres.
fn build_arrow_overlays(
    ground: &GroundMesh,
    group: OverlayGroup,
    head_length: f64,
    choose_style: fn(&TraversalKind) -> Option<LineStyle>,
) -> Vec<Overlay> {
    let mut arrows: Vec<(&Traversal, LineStyle)> = ground
        .coverage
        .traversals
        .iter()
        .filter(|traversal| traversal.source.is_some())
        .filter_map(|traversal| Some((traversal, choose_style(&traversal.kind)?)))
        .collect();
    let mut cube_width = INITIAL_MERGE_CUBE_HEADS * head_length;
    for _ in 0..MAX_MERGE_ROUND_COUNT {
        let cube_of = |position: DVec3| (position / cube_width).floor().as_ivec3();
        let mut seen_keys = FxHashSet::default();
        arrows.retain(|(traversal, style)| {
            seen_keys.insert((
                cube_of(traversal.path[0]),
                cube_of(traversal.end_position() / END_CUBE_SCALE),
                style.label,
            ))
        });
        if arrows.len() <= ARROW_BUDGET / ground.encoder.world_count {
            break;
        }
        cube_width *= 2.0;
    }
    let mut builder = LineOverlayBuilder::default();
    for (traversal, style) in arrows {
        builder
            .add_polyline(style, traversal.path.iter().copied().chain(build_arrowhead(&traversal.path, head_length)));
    }
    builder.build(group, ground)
}

/// Returns three vertices that continue the polyline `path` with an arrowhead, `length` metres long, at its end.
fn build_arrowhead(path: &[DVec3], length: f64) -> [DVec3; 3] {
    let tip = path[path.len() - 1];
    // Vertices very near the tip would give an unreliable direction.
    let shaft_vertex = path.iter().rev().find(|vertex| vertex.distance(tip) > length / 2.0);
    let backward = shaft_vertex.map_or(DVec3::ZERO, |&vertex| (vertex - tip).normalize() * length);
    let sideways = (tip - path[0]).truncate().normalize_or(DVec2::X).perp().extend(0.0) * length / 2.0;
    [tip + backward + sideways, tip, tip + backward - sideways]
}

/// Shows each of the scene's volumes as a wireframe.
fn build_volume_overlays(ground: &GroundMesh, queries: &Queries) -> Vec<Overlay> {
    let scene = &queries.run.scene;
    let mut builder = LineOverlayBuilder::default();
    for volume in &scene.volumes {
        let bounds = volume.bounds(&scene.coordinate_system());
        let LegendEntry { color, label } = LegendEntry::for_volume(volume.kind);
        if let Some(points) = &volume.hull {
            let hull = ConvexHull::new(&scene.coordinate_system().points_to_world(points));
            for edge in hull.iter().flat_map(|hull| &hull.edges) {
                builder.add_polyline(LineStyle::new(color, 1.0, label), edge.ends);
            }
            continue;
        }
        let [bottom, top] = [bounds.min.z, bounds.max.z];
        // Each side contributes its bottom edge, one vertical edge and its top edge.
        for (start, end) in polygon::ring_edges(&bounds.footprint().corners()) {
            let vertices = [end.extend(bottom), start.extend(bottom), start.extend(top), end.extend(top)];
            builder.add_polyline(LineStyle::new(color, 1.0, label), vertices);
        }
    }
    builder.build(VOLUMES, ground)
}
