//! Travel distances from a set of sources to every sample, and the shortest paths.

use super::adjacency::Edge;
use super::coverage::Coverage;
use super::fast_marching::{Predecessor, compute_distance_field};
use super::polygon_store::{CellPolygon, EdgeKind, SampleId};
use super::traversal::Traversal;

/// The penalty for any jump, in meters. It exceeds most walks, so the easiest path has the fewest jumps.
const JUMP_PENALTY: f64 = 2000.0;

/// The additional penalty for a jump at the limit of the agent's ability, in meters.
const MAX_DIFFICULTY_PENALTY: f64 = 300.0;

/// One edge of a path through the graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathEdge {
    /// A straight walk to this sample.
    Walk(SampleId),
    /// The coverage's traversal with this index.
    Traversal(usize),
}

/// Geodesic distances, measured at any angle and not only along the edges of the grid.
pub struct Distances {
    /// Each sample's distance from the nearest source.
    meters: Vec<f32>,
    predecessors: Vec<Predecessor>,
}

impl Distances {
    /// Computes the distances from `sources`, each of which is a sample and its initial distance in meters.
    pub fn new(coverage: &Coverage, sources: impl IntoIterator<Item = (SampleId, f64)>) -> Self {
        let (meters, predecessors) = compute_distance_field(coverage, sources, &|_| 0.0);
        Self { meters, predecessors }
    }

    /// Computes the distances from the scene's starts.
    pub fn from_starts(coverage: &Coverage) -> Self {
        Self::new(coverage, coverage.start_samples().map(|sample| (sample, 0.0)))
    }

    /// Computes the paths from the starts with the fewest jumps and, among those, the least difficult jumps.
    ///
    /// The values include the jump penalties, so they are not true distances.
    pub fn from_starts_by_difficulty(coverage: &Coverage) -> Self {
        let sources = coverage.start_samples().map(|sample| (sample, 0.0));
        let (meters, predecessors) = compute_distance_field(coverage, sources, &Self::edge_penalty);
        Self { meters, predecessors }
    }

    /// Returns the penalty that `traversal` adds to the easiest path, in meters.
    ///
    /// Difficulty is cubed so that, among paths with equally many jumps, the hardest jump dominates.
    pub fn edge_penalty(traversal: &Traversal) -> f64 {
        let compute_penalty =
            |difficulty: f32| JUMP_PENALTY + MAX_DIFFICULTY_PENALTY * f64::from(difficulty.max(0.0)).powi(3);
        traversal.kind.jump_difficulty().map_or(0.0, compute_penalty)
    }

    /// The distance to `sample` in meters, which is infinite if it is unreachable from the sources.
    pub fn distance_to(&self, sample: SampleId) -> f64 {
        self.meters[sample as usize].into()
    }

    /// Returns the distance of every sample, and frees the paths.
    pub(crate) fn into_meters(self) -> Vec<f32> {
        self.meters
    }

    /// Reconstructs the shortest path to `goal`. Returns its source and its edges, which the mover has confirmed.
    pub fn find_path_to(&self, coverage: &Coverage, goal: SampleId) -> (SampleId, Vec<PathEdge>) {
        let mut path = Vec::new();
        let mut sample = goal;
        while let Some((previous, edge)) = self.predecessors[sample as usize].step() {
            match Edge::from_id(coverage, edge) {
                Edge::Traversal(index) => path.push(PathEdge::Traversal(index)),
                // A straight line across a traced polygon may be blocked, so the path follows its edges.
                Edge::Polygon(polygon) if !polygon.is_open => {
                    path.push(PathEdge::Walk(sample));
                    path.extend(
                        find_vertices_between(coverage, polygon, sample, previous).into_iter().map(PathEdge::Walk),
                    );
                }
                Edge::Polygon(_) | Edge::Walk(_) => path.push(PathEdge::Walk(sample)),
            }
            sample = previous;
        }
        path.reverse();
        (sample, path)
    }
}

/// Finds the vertices strictly between `start` and `end` on the shorter confirmed path around `polygon`.
fn find_vertices_between(coverage: &Coverage, polygon: &CellPolygon, start: SampleId, end: SampleId) -> Vec<SampleId> {
    let vertices = coverage.polygon_vertices(polygon);
    let edge_kinds = coverage.polygon_edge_kinds(polygon);
    let start_index = vertices.iter().position(|&vertex| vertex == start).expect("start is a vertex of polygon");
    let trace_perimeter = |is_counterclockwise: bool| {
        let index_step = if is_counterclockwise { 1 } else { vertices.len() - 1 };
        let mut index = start_index;
        let mut length = 0.0;
        let mut visited = Vec::new();
        loop {
            let next_index = (index + index_step) % vertices.len();
            let edge_index = if is_counterclockwise { index } else { next_index };
            length += match edge_kinds[edge_index] {
                EdgeKind::Unconfirmed => f64::INFINITY,
                _ => coverage.sample_position(vertices[index]).distance(coverage.sample_position(vertices[next_index])),
            };
            if vertices[next_index] == end {
                return (length, visited);
            }
            visited.push(vertices[next_index]);
            index = next_index;
        }
    };
    let (counterclockwise_length, counterclockwise) = trace_perimeter(true);
    let (clockwise_length, clockwise) = trace_perimeter(false);
    if counterclockwise_length <= clockwise_length { counterclockwise } else { clockwise }
}
