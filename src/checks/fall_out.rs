//! `fall_out`: the agent can fall out of the world.
//!
//! An *open edge* is a group of traversals that leave the world over the same ledge. Each is one finding.
//! Neighboring open edges, such as the slots of a grate or the rim of a floating level, share a cause.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::CheckContext;
use super::finding::Finding;
use crate::clustering::{find_close_pairs, find_equal_pairs, group_by_pairs};
use crate::geometry::{Aabb3, Plan, Point};
use crate::graph::{SampleId, Traversal, TraversalEnd, extract_contours};
use crate::reachability::collect_exit_targets;
use crate::route::Destination;
use crate::scene::Kind;
use crate::union_find::UnionFind;

/// An open edge continues behind a crate or a post up to this width, in meters.
const MAX_INTERRUPTION_WIDTH: f64 = 4.0;

/// The spacing of the rays that look for floor between two falls, in meters.
const FLOOR_PROBE_SPACING: f64 = 0.1;

/// Falls whose headings have a smaller cosine than this (about 96°) leave over opposite edges.
const MIN_HEADING_COSINE: f64 = -0.1;

/// The ground is looked up at about this many takeoffs per open edge, which is enough to rank its objects.
const MAX_GROUND_QUERY_COUNT: usize = 64;

/// The message gives the size of an open edge that is longer than this, in meters.
const MIN_REPORTED_LENGTH: f64 = 2.0;

/// Open edges of at least this size are parts of a rim, and are neighbors across a deck of up to this width, in meters.
const MIN_RIM_SIZE: f64 = 6.0;
const MAX_DECK_WIDTH: f64 = 10.0;

/// Neighboring open edges are identified by the cell of this size that has their center, in meters.
const CAUSE_CELL_SIZE: f64 = 16.0;

/// Shifts those cells, in meters, because levels are often centered on round numbers.
const CAUSE_CELL_OFFSET: f64 = 6.63;

fn compute_heading(traversal: &Traversal) -> Plan {
    (traversal.target - traversal.path[0].truncate()).normalize_or_zero()
}

/// Finds the pairs of indices into `traversal_indices` whose takeoffs are equal or consecutive along a contour.
fn find_contour_neighbors(context: &CheckContext, traversal_indices: &[usize]) -> Vec<(usize, usize)> {
    let coverage = context.coverage;
    let takeoffs: Vec<(SampleId, usize)> = traversal_indices
        .iter()
        .enumerate()
        .filter_map(|(index, &traversal_index)| Some((coverage.traversals[traversal_index].source?, index)))
        .collect();
    let index_by_takeoff: FxHashMap<SampleId, usize> = takeoffs.iter().copied().collect();
    let polygons = coverage.polygons.iter().filter(|polygon| {
        !polygon.is_open
            && coverage.polygon_vertices(polygon).iter().any(|vertex| index_by_takeoff.contains_key(vertex))
    });
    let max_distance = 2.0 * coverage.cell_size.max(context.agent.radius);
    let mut pairs: Vec<_> = takeoffs.iter().map(|(sample, index)| (*index, index_by_takeoff[sample])).collect();
    for contour in extract_contours(coverage, polygons) {
        let on_contour: Vec<SampleId> =
            contour.samples.iter().copied().filter(|sample| index_by_takeoff.contains_key(sample)).collect();
        for pair in on_contour.windows(2) {
            if coverage.sample_position(pair[0]).distance(coverage.sample_position(pair[1])) < max_distance {
                pairs.push((index_by_takeoff[&pair[0]], index_by_takeoff[&pair[1]]));
            }
        }
    }
    pairs
}

/// Whether `a` and `b` fall side by side with no floor between them. Two holes have floor between them.
fn share_void(context: &CheckContext, a: &Traversal, b: &Traversal) -> bool {
    let CheckContext { level, agent, .. } = context;
    let (direction, distance) = (b.end_position() - a.end_position()).with_z(0.0).normalize_and_length();
    let is_side_by_side =
        distance < 2.0 * agent.radius || compute_heading(a).dot(compute_heading(b)) > MIN_HEADING_COSINE;
    let origin = a.end_position().with_z(a.path[0].z.min(b.path[0].z) + agent.step);
    let is_void_below = |point: Point| level.solid().hits(point, point.with_z(level.bounds().min.z - 1.0)).is_empty();
    is_side_by_side
        && (1..(distance / FLOOR_PROBE_SPACING) as u32)
            .all(|index| is_void_below(origin + direction * FLOOR_PROBE_SPACING * f64::from(index)))
}

/// Merges open edges that lead into the same void: an edge that a crate interrupts, or one edge above another.
fn merge_open_edges(context: &CheckContext, open_edges: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    // One traversal per open edge and square meter represents the others.
    let mut seen_squares = FxHashSet::default();
    let mut representatives: Vec<(u32, &Traversal)> = Vec::new();
    for (edge_index, traversal_indices) in (0..).zip(&open_edges) {
        for traversal in traversal_indices.iter().map(|&index| &context.coverage.traversals[index]) {
            if seen_squares.insert((edge_index, traversal.end_position().truncate().floor().as_ivec2())) {
                representatives.push((edge_index, traversal));
            }
        }
    }
    let mut merged = UnionFind::new(open_edges.len());
    let mut pairs = Vec::new();
    let ends = representatives.iter().map(|(_, traversal)| traversal.end_position().with_z(0.0));
    for (a, b) in find_close_pairs(ends, MAX_INTERRUPTION_WIDTH) {
        let (edge_a, traversal_a) = representatives[a];
        let (edge_b, traversal_b) = representatives[b];
        if edge_a < edge_b && !merged.are_connected(edge_a, edge_b) && share_void(context, traversal_a, traversal_b) {
            merged.union(edge_a, edge_b);
            pairs.push((edge_a as usize, edge_b as usize));
        }
    }
    group_by_pairs(open_edges, pairs).into_iter().map(|group| group.concat()).collect()
}

fn report_open_edge(context: &CheckContext, traversal_indices: &[usize]) -> Finding {
    let traversals = &context.coverage.traversals;
    let takeoffs: Vec<Point> = traversal_indices.iter().map(|&index| traversals[index].path[0]).collect();
    let &nearest_index = context.find_nearest(traversal_indices, |&index| Destination::Traversal(index));
    let nearest_takeoff = traversals[nearest_index].path[0];
    let mut mover = context.create_reference_mover();
    // The nearest takeoff is added again, so that its object wins a tie.
    let queried = takeoffs.iter().step_by(takeoffs.len().div_ceil(MAX_GROUND_QUERY_COUNT)).chain([&nearest_takeoff]);
    let triangles: Vec<_> = queried.filter_map(|&feet| context.find_ground_triangle(&mut mover, feet)).collect();
    let position = context.to_level_position(nearest_takeoff);
    let message = if traversals[nearest_index].source.is_none() {
        format!("There is no ground under the start at {position}, so the agent falls out of the world.")
    } else {
        let ground = context.find_ground_triangle(&mut mover, nearest_takeoff);
        let ledge = ground.map_or(String::new(), |triangle| format!(" off {}", context.quote_object_name(triangle)));
        let mut message = format!("The agent can fall out of the world{ledge} at {position}.");
        let size = Aabb3::from_points(takeoffs.iter().copied()).footprint().size();
        if size.max_element() > MIN_REPORTED_LENGTH {
            let [width, length] = [size.x, size.y].map(|meters| context.format_length(meters.round().max(1.0)));
            message += &format!(" The unguarded edge spans an area of {width} by {length}.");
        }
        message
    };
    Finding::new(Kind::FallOut, nearest_takeoff, Some(Destination::Traversal(nearest_index)), message)
        .with_triangles(triangles)
        .with_positions(takeoffs)
}

/// Sets `cause` in those of `findings` that have a neighbor. `findings` has one entry for each of `open_edges`.
fn assign_causes(context: &CheckContext, open_edges: &[Vec<usize>], findings: &mut [Finding]) {
    // One takeoff per open edge and square meter represents the others.
    let mut seen_squares = FxHashSet::default();
    let mut takeoffs: Vec<(usize, Point)> = Vec::new();
    for (edge_index, traversal_indices) in open_edges.iter().enumerate() {
        let positions = traversal_indices.iter().map(|&index| context.coverage.traversals[index].path[0].with_z(0.0));
        let distinct = positions.filter(|position| seen_squares.insert((edge_index, position.floor().as_ivec3())));
        takeoffs.extend(distinct.map(|position| (edge_index, position)));
    }
    let find_neighbors = |takeoffs: &[(usize, Point)], max_distance: f64| -> Vec<(usize, usize)> {
        let close_pairs = find_close_pairs(takeoffs.iter().map(|&(_, position)| position), max_distance);
        close_pairs.into_iter().map(|(a, b)| (takeoffs[a].0, takeoffs[b].0)).filter(|(a, b)| a != b).collect()
    };
    let mut pairs = find_neighbors(&takeoffs, MAX_INTERRUPTION_WIDTH);
    takeoffs.retain(|&(edge_index, _)| findings[edge_index].bounds.footprint().size().max_element() >= MIN_RIM_SIZE);
    pairs.extend(find_neighbors(&takeoffs, MAX_DECK_WIDTH));
    let mut clusters: Vec<(Point, Vec<&mut Finding>)> = Vec::new();
    for cluster in group_by_pairs(findings.iter_mut().collect(), pairs).into_iter().filter(|cluster| cluster.len() > 1)
    {
        let bounds = cluster.iter().fold(Aabb3::EMPTY, |bounds, finding| bounds.union(&finding.bounds));
        clusters.push((bounds.center(), cluster));
    }
    // Clusters in one cell are numbered by position, so that the order of exploration does not matter.
    clusters.sort_by_key(|(center, _)| (*center + CAUSE_CELL_OFFSET).floor().as_i64vec3().to_array());
    let mut count_by_cell: FxHashMap<_, usize> = FxHashMap::default();
    for (center, cluster) in clusters {
        let cell = ((center + CAUSE_CELL_OFFSET) / CAUSE_CELL_SIZE).floor().as_i64vec3();
        let count = count_by_cell.entry(cell).or_default();
        *count += 1;
        for finding in cluster {
            finding.cause = Some(format!("edges {cell} {count}"));
        }
    }
}

pub(super) fn check(context: &CheckContext) -> Vec<Finding> {
    let traversals = &context.coverage.traversals;
    let exits = collect_exit_targets(context.scene, context.agent);
    let falls_out = |traversal: &Traversal| {
        traversal.end == TraversalEnd::OutOfWorld && !exits.iter().any(|exit| exit.is_reached_by(traversal))
    };
    // A start over the void is a separate finding, so that an accepted open edge beside it does not hide it.
    let (from_starts, from_ledges): (Vec<usize>, Vec<usize>) = (0..traversals.len())
        .filter(|&index| falls_out(&traversals[index]))
        .partition(|&index| traversals[index].source.is_none());
    let mut pairs = find_contour_neighbors(context, &from_ledges);
    let end_square =
        |&index: &usize| (traversals[index].end_position().truncate() / context.agent.radius).floor().as_ivec2();
    pairs.extend(find_equal_pairs(from_ledges.iter().map(end_square)));
    let open_edges = merge_open_edges(context, group_by_pairs(from_ledges, pairs));
    let mut findings: Vec<Finding> =
        open_edges.iter().map(|traversal_indices| report_open_edge(context, traversal_indices)).collect();
    assign_causes(context, &open_edges, &mut findings);
    findings.extend(from_starts.into_iter().map(|index| report_open_edge(context, &[index])));
    findings
}
