//! The reached ground for a page: a triangle mesh, plus the graph edges that are not sides of its triangles.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::compression::EncodedIntegers;
use super::encoder::PageEncoder;
use super::ground_chunks::TriangulatedGround;
use super::mesh::{EncodedMesh, IndexSet};
use crate::graph::{Coverage, FlightStart, PolygonId, SampleId, TraversalKind};
use crate::report::coarse_graph::{CoarseEdge, CoarseGraph};
use crate::report::index_table::IndexTable;

/// How the agent moves along an edge that is not a side of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeAction {
    /// The only action that works in both directions.
    Walk,
    Drop,
    /// A jump or a launch. The page has only its ends, so the viewer estimates the arc.
    EstimatedJump,
    Swim,
    Link,
}

impl EdgeAction {
    /// A page contains this list, and its edges refer to actions by their index in it.
    pub const ALL: [Self; 5] = [Self::Walk, Self::Drop, Self::EstimatedJump, Self::Swim, Self::Link];

    /// Returns the action for a traversal of `kind`, or for a two-way walk if `kind` is `None`.
    fn from_traversal_kind(kind: Option<&TraversalKind>) -> Self {
        match kind {
            None => Self::Walk,
            Some(TraversalKind::Flight(flight)) if flight.start() != FlightStart::Fall => Self::EstimatedJump,
            Some(TraversalKind::Drop | TraversalKind::Flight(_)) => Self::Drop,
            Some(TraversalKind::Swim { .. }) => Self::Swim,
            Some(TraversalKind::Link(_)) => Self::Link,
        }
    }

    fn index(self) -> i32 {
        Self::ALL.iter().position(|&action| action == self).expect("ALL lists every action") as i32
    }
}

/// Distinct edges by their ends and action, each with the kind of the first traversal that was merged into it.
type ExtraEdges = IndexMap<([SampleId; 2], EdgeAction), Option<TraversalKind>, FxBuildHasher>;

/// One coverage as an encoded mesh, with the mappings that heat layers and overlays need.
pub struct GroundMesh<'a> {
    pub(super) encoder: &'a PageEncoder,
    pub(super) coverage: &'a Coverage,
    pub(super) mesh: EncodedMesh,
    /// The sample at each vertex of `mesh`.
    pub(super) vertex_samples: IndexSet<SampleId>,
    /// For each vertex of `mesh`, a polygon that has it, if any does.
    pub(super) vertex_polygons: Vec<Option<PolygonId>>,
    /// One row per edge: the start vertex, the end vertex and an index into `EdgeAction::ALL`.
    pub(super) extra_edges: EncodedIntegers,
    /// The mesh as a graph, if it is simplified.
    pub coarse_graph: Option<CoarseGraph>,
}

impl<'a> GroundMesh<'a> {
    /// Triangulates `coverage`, and simplifies it if the page's ground exceeds its budget.
    pub fn new(encoder: &'a PageEncoder, coverage: &'a Coverage) -> Self {
        let triangle_fraction = encoder.ground_triangle_fraction();
        let ground = TriangulatedGround::new(coverage, triangle_fraction);
        let extra_edges = collect_extra_edges(coverage, &ground);
        let edge_samples = extra_edges.keys().flat_map(|&(ends, _)| ends);
        let (mesh, vertex_samples) =
            EncodedMesh::new(&ground.chunks, edge_samples, |sample| coverage.sample_position(sample), encoder.origin);

        let mut vertex_indices = IndexTable::new(coverage.samples.len());
        for (vertex, &sample) in (0..).zip(&vertex_samples) {
            vertex_indices.set(sample, vertex);
        }
        let mut vertex_polygons = vec![None; vertex_samples.len()];
        for (polygon_id, polygon) in (0..).zip(&coverage.polygons) {
            for vertex in coverage.polygon_vertices(polygon).iter().filter_map(|&sample| vertex_indices.get(sample)) {
                vertex_polygons[vertex as usize] = Some(polygon_id);
            }
        }
        let edge_rows = extra_edges.keys().map(|&(ends, action)| {
            let [start, end] = ends.map(|sample| find_vertex(&vertex_indices, sample).cast_signed());
            [start, end, action.index()]
        });
        let coarse_graph = (triangle_fraction < 1.0)
            .then(|| build_coarse_graph(coverage, &ground, &extra_edges, &vertex_samples, &vertex_indices));
        Self {
            encoder,
            coverage,
            mesh,
            vertex_samples,
            vertex_polygons,
            extra_edges: EncodedIntegers::from_rows(edge_rows),
            coarse_graph,
        }
    }

    /// Whether the mesh lacks some of the coverage's samples.
    pub(super) fn is_simplified(&self) -> bool {
        self.coarse_graph.is_some()
    }
}

/// Collects the edges that are not sides of triangles, with their ends moved to their representatives.
fn collect_extra_edges(coverage: &Coverage, ground: &TriangulatedGround) -> ExtraEdges {
    let mut edges = ExtraEdges::default();
    let mut add_edge = |ends: [SampleId; 2], traversal_kind: Option<TraversalKind>| {
        let [start, end] = ends.map(|sample| ground.representative(sample));
        if start != end {
            edges
                .entry(([start, end], EdgeAction::from_traversal_kind(traversal_kind.as_ref())))
                .or_insert(traversal_kind);
        }
    };
    for &walk in &coverage.walks {
        add_edge(walk, None);
    }
    for traversal in &coverage.traversals {
        if let (Some(start), Some(end)) = (traversal.source, traversal.end.sample()) {
            add_edge([start, end], Some(traversal.kind.clone()));
        }
    }
    for &walk in &ground.degenerate_edges {
        add_edge(walk, None);
    }
    edges
}

fn build_coarse_graph(
    coverage: &Coverage,
    ground: &TriangulatedGround,
    extra_edges: &ExtraEdges,
    vertex_samples: &IndexSet<SampleId>,
    vertex_indices: &IndexTable,
) -> CoarseGraph {
    let positions = vertex_samples.iter().map(|&sample| coverage.sample_position(sample)).collect();
    let triangle_samples = ground.chunks.iter().flat_map(|chunk| chunk.triangles.as_flattened());
    let triangle_indices = triangle_samples.map(|&sample| find_vertex(vertex_indices, sample)).collect();
    let edges = extra_edges.iter().map(|(&(ends, _), traversal_kind)| CoarseEdge {
        vertices: ends.map(|sample| find_vertex(vertex_indices, sample)),
        traversal_kind: traversal_kind.clone(),
    });
    let mut sample_to_vertex = IndexTable::new(coverage.samples.len());
    for sample in 0..coverage.samples.len() as SampleId {
        if let Some(vertex) = vertex_indices.get(ground.representative(sample)) {
            sample_to_vertex.set(sample, vertex);
        }
    }
    CoarseGraph::new(positions, triangle_indices, edges, sample_to_vertex, coverage.cell_size)
}

/// Returns the index of the mesh vertex at `sample`, which must be part of a triangle or of an extra edge.
fn find_vertex(vertex_indices: &IndexTable, sample: SampleId) -> u32 {
    vertex_indices.get(sample).expect("the mesh has the vertices of all triangles and extra edges")
}
