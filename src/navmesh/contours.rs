//! The contours of a layer: its polygons merged, cut back to the ledges, and simplified.

use glam::I64Vec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::single::SingleIntOverlay;
use i_overlay::i_float::int::point::IntPoint;

use super::input::NavmeshInput;
use super::layers::{Layer, LayerCell};
use super::overhangs::build_overhang_shapes;
use super::seams::find_common_line;
use super::snap_grid::{from_snap_units, snap_point, to_snap_units};
use crate::controller::BuiltinMover;
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point, polygon, polyline};
use crate::graph::{cell_bounds, find_cell};

/// How far a simplified contour may be outside and inside the exact one, in meters.
const MAX_OUTWARD_ERROR: f64 = 1.2 * POSITION_TOLERANCE;
const MAX_INWARD_ERROR: f64 = 0.7 * POSITION_TOLERANCE;

/// A hole up to this area, in m², is an artifact of an irregular contour and is filled.
const MAX_ARTIFACT_AREA: f64 = 4.0 * POSITION_TOLERANCE * POSITION_TOLERANCE;

/// A point within this many meters of a cell belongs to that cell too. It exceeds the snapping error.
const CELL_MARGIN: f64 = SKIN_WIDTH;

/// The input to the triangulation of one layer.
pub(super) struct LayerContours {
    /// Closed contours with the ground on their left.
    pub rings: Vec<Vec<Point>>,
    /// The centers of the cells that the layer covers, which give its height away from the contours.
    pub height_samples: Vec<Point>,
}

/// Builds the simplified contours of `layer`.
pub(super) fn build_contours(input: &NavmeshInput, layer: &Layer) -> LayerContours {
    let mut movers: Vec<_> = input.runs.iter().map(|run| run.geometry.create_mover_for(input.agent)).collect();
    let mut rings = Vec::new();
    for ring in merge_polygons(input, layer) {
        let points: Vec<Point> = polygon::ring_edges(&ring)
            .flat_map(|(start, end)| subdivide_edge(start, end, input.cell_size()))
            .filter_map(|point| project_onto_ground(input, layer, &mut movers, point))
            .collect();
        // A hole is clockwise, so its area is negative.
        if (-MAX_ARTIFACT_AREA..=0.0).contains(&polygon::signed_area(polygon::ring_edges(&points))) {
            continue;
        }
        let simplified = simplify_ring(input, points);
        if simplified.len() >= 3 {
            rings.push(simplified);
        }
    }
    let find_center = |cell: &LayerCell| {
        let center = cell_bounds(cell.cell, input.cell_size()).center();
        let (_, nearest) = input.find_nearest_position(&cell.polygons, center)?;
        (nearest.truncate() == center).then_some(nearest)
    };
    LayerContours { rings, height_samples: layer.cells.iter().filter_map(find_center).collect() }
}

/// Computes the union, over all runs, of the run's polygons in `layer` minus its overhangs.
fn merge_polygons(input: &NavmeshInput, layer: &Layer) -> Vec<Vec<Plan>> {
    // The clipping library has 32-bit coordinates, so they are relative to the layer.
    let origin = to_snap_units(cell_bounds(layer.cells[0].cell, input.cell_size()).min);
    let to_local = |point: Plan| {
        let local = (to_snap_units(point) - origin).as_ivec2();
        IntPoint::new(local.x, local.y)
    };
    let mut union: Vec<Vec<IntPoint>> = Vec::new();
    for (run_index, run) in input.runs.iter().enumerate() {
        let polygons: Vec<Vec<IntPoint>> = (layer.cells.iter().flat_map(|cell| &cell.polygons))
            .filter(|entry| entry.run_index == run_index)
            .map(|entry| {
                run.coverage.iter_segments(entry.polygon).map(|(start, _)| to_local(start.truncate())).collect()
            })
            .collect();
        let overhangs: Vec<Vec<IntPoint>> = (build_overhang_shapes(input, layer, run_index).into_iter())
            .map(|shape| shape.into_iter().map(to_local).collect())
            .collect();
        let ground = polygons.overlay(&overhangs, OverlayRule::Difference, FillRule::NonZero).concat();
        union = if run_index == 0 {
            ground
        } else {
            union.overlay(&ground, OverlayRule::Union, FillRule::NonZero).concat()
        };
    }
    let to_world = |point: IntPoint| from_snap_units(origin + I64Vec2::new(point.x.into(), point.y.into()));
    union.into_iter().map(|ring| ring.into_iter().map(to_world).collect()).collect()
}

/// Iterates over points at most `cell_size` apart from `start` up to but excluding `end`, to sample the height there.
fn subdivide_edge(start: Plan, end: Plan, cell_size: f64) -> impl Iterator<Item = Plan> {
    let point_count = (start.distance(end) / cell_size).ceil();
    (0..point_count as u32).map(move |index| snap_point(start.lerp(end, f64::from(index) / point_count)))
}

/// Finds the position of the feet at `point` in `layer`. `movers` has one mover for each run.
fn project_onto_ground(input: &NavmeshInput, layer: &Layer, movers: &mut [BuiltinMover], point: Plan) -> Option<Point> {
    let diagonals = [Plan::ONE, Plan::NEG_ONE, Plan::ONE.perp(), -Plan::ONE.perp()];
    let cells = diagonals.map(|diagonal| find_cell(point + diagonal * CELL_MARGIN, input.cell_size()));
    let indices = cells.iter().filter_map(|cell| layer.index_by_cell.get(cell));
    let (run_index, nearest) =
        input.find_nearest_position(indices.flat_map(|&index| &layer.cells[index].polygons), point)?;
    let estimate = point.extend(nearest.z);
    Some(
        movers[run_index]
            .find_ground_contact(estimate, input.height_tolerance())
            .map_or(estimate, |contact| contact.feet),
    )
}

/// Simplifies the closed contour `points`. The vertices at which it joins or leaves a grid line stay, for the seams.
fn simplify_ring(input: &NavmeshInput, mut points: Vec<Point>) -> Vec<Point> {
    let mut edge_lines: Vec<_> =
        polygon::ring_edges(&points).map(|(start, end)| find_common_line(start, end, input.cell_size())).collect();
    let first_fixed = edge_lines.iter().position(|&line| line != edge_lines[edge_lines.len() - 1]).unwrap_or(0);
    edge_lines.rotate_left(first_fixed);
    points.rotate_left(first_fixed);
    points.push(points[0]);
    let measure_error = |chord, point| compute_relative_error(chord, point, input.height_tolerance());
    let mut simplified = Vec::new();
    let mut start = 0;
    for edges in edge_lines.chunk_by(PartialEq::eq) {
        polyline::simplify(&points[start..=start + edges.len()], &measure_error, &mut simplified);
        start += edges.len();
    }
    simplified
}

/// Returns the deviation of `point` from the chord from `start` to `end`, as a fraction of what is allowed.
fn compute_relative_error((start, end): (Point, Point), point: Point, height_tolerance: f64) -> f64 {
    let offset = point - polygon::closest_point_on_edge((start, end), point.truncate());
    // If the point is on the ground's side of the chord, the chord is outside the ground.
    let is_chord_outside = (end - start).truncate().perp_dot(offset.truncate()) > 0.0;
    let max_error = if is_chord_outside { MAX_OUTWARD_ERROR } else { MAX_INWARD_ERROR };
    (offset.truncate().length() / max_error).max(offset.z.abs() / height_tolerance)
}
