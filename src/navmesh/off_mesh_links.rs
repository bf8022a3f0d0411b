//! Off-mesh links: the connections that a coverage has and the navmesh's triangles lack.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::NavmeshInput;
use super::labels::{iter_two_way_edges, propagate_labels};
use super::mesh::{Anchor, Navmesh, OffMeshLink, OffMeshLinkKind, Triangle};
use super::overhangs::MAX_OVERHANG_FACTOR;
use super::surface::Surface;
use crate::geometry::{Aabb3, Point};
use crate::graph::{Coverage, FlightStart, LOCATE_RADIUS, Regions, SampleId, Traversal, TraversalKind};
use crate::level::TriangleId;
use crate::scene::{LinkKind, Scene};

/// Two islands get at most one link of each kind from each cube with this side length, in meters.
const LINK_INTERVAL: f64 = 2.0;

/// The kind, start and end of a link in one run.
type Connection = (OffMeshLinkKind, [Anchor; 2]);

/// Builds the off-mesh links of `navmesh` for all runs of `input`.
pub(super) fn build_off_mesh_links(input: &NavmeshInput, navmesh: &Navmesh) -> Vec<OffMeshLink> {
    let mesh = navmesh.to_level();
    let surface = Surface { mesh: &mesh, height_tolerance: input.agent.layer_height_tolerance() };
    let mut links: Vec<OffMeshLink> = Vec::new();
    let mut index_by_key = FxHashMap::default();
    for run in input.runs {
        let mapping = SampleMapping::new(input, navmesh, surface, run.coverage);
        for (kind, ends) in mapping.find_walk_connections().into_iter().chain(mapping.find_traversal_connections(input))
        {
            let islands = ends.map(|anchor| mapping.get_island(anchor));
            let cube = (ends[0].1 / LINK_INTERVAL).floor().as_ivec3();
            let index = *index_by_key.entry((kind, islands, cube)).or_insert_with(|| {
                links.push(OffMeshLink { kind, ends, states: Vec::new() });
                links.len() - 1
            });
            if links[index].states.last().is_none_or(|last| last != run.state) {
                links[index].states.push(run.state.into());
            }
        }
    }
    links
}

/// The correspondence between one run's samples and the navmesh.
struct SampleMapping<'a> {
    navmesh: &'a Navmesh,
    coverage: &'a Coverage,
    regions: Regions,
    /// For each triangle, a sample at its centroid, if the run reaches it.
    sample_by_triangle: Vec<Option<SampleId>>,
    /// For each sample, the nearest navmesh position in its walk component, if that has any.
    anchor_by_sample: Vec<Option<Anchor>>,
}

impl<'a> SampleMapping<'a> {
    fn new(input: &NavmeshInput, navmesh: &'a Navmesh, surface: Surface, coverage: &'a Coverage) -> Self {
        let regions = Regions::new(coverage);
        let sample_by_triangle: Vec<Option<SampleId>> = (navmesh.triangles.par_iter())
            .map(|triangle| compute_centroid(navmesh, triangle))
            .map(|centroid| Some(coverage.locate_point(centroid, LOCATE_RADIUS, surface.height_tolerance)?.sample))
            .collect();
        let radius = MAX_OVERHANG_FACTOR * input.agent.max_overhang() + LOCATE_RADIUS;
        let find_anchor = |sample: SampleId| {
            let position = coverage.sample_position(sample);
            let is_in_component = |&triangle: &TriangleId| {
                sample_by_triangle[triangle as usize]
                    .is_some_and(|other| regions.walk_component(other) == regions.walk_component(sample))
            };
            let triangles = surface.find_triangles_near(&Aabb3::from_points([position]), radius);
            surface.find_nearest_among(triangles.into_iter().filter(is_in_component), position, radius)
        };
        let mut anchor_by_sample: Vec<Option<Anchor>> =
            (0..coverage.samples.len() as SampleId).into_par_iter().map(find_anchor).collect();
        propagate_labels(coverage, &mut anchor_by_sample, |_| true);
        Self { navmesh, coverage, regions, sample_by_triangle, anchor_by_sample }
    }

    fn get_anchor(&self, sample: SampleId) -> Option<Anchor> {
        self.anchor_by_sample[sample as usize]
    }

    fn get_island(&self, (triangle, _): Anchor) -> u32 {
        self.navmesh.triangles[triangle as usize].island
    }

    /// Finds one connection for each pair of islands between which the agent can walk.
    fn find_walk_connections(&self) -> Vec<Connection> {
        let along_edges =
            iter_two_way_edges(self.coverage).filter_map(|[a, b]| Some([self.get_anchor(a)?, self.get_anchor(b)?]));
        // An island can be too small to be the nearest to any sample.
        let triangles = (0..).zip(&self.navmesh.triangles).zip(&self.sample_by_triangle);
        let from_centroids = triangles.filter_map(|((id, triangle), &sample)| {
            Some([(id, compute_centroid(self.navmesh, triangle)), self.get_anchor(sample?)?])
        });
        let mut connected_islands = FxHashSet::default();
        let mut connections = Vec::new();
        for ends in along_edges.chain(from_centroids) {
            let [a, b] = ends.map(|anchor| self.get_island(anchor));
            if a != b && connected_islands.insert((a.min(b), a.max(b))) {
                connections.push((OffMeshLinkKind::Walk, ends));
            }
        }
        connections
    }

    /// Finds the connections that traversals make.
    ///
    /// The end of a ladder, open water or a small foothold has no navmesh, so a chain of traversals through such
    /// positions becomes one connection.
    fn find_traversal_connections(&self, input: &NavmeshInput) -> Vec<Connection> {
        let mut off_mesh_departures: FxHashMap<u32, Vec<&Traversal>> = FxHashMap::default();
        for traversal in &self.coverage.traversals {
            if let Some(source) = traversal.source.filter(|&source| self.get_anchor(source).is_none()) {
                off_mesh_departures.entry(self.regions.walk_component(source)).or_default().push(traversal);
            }
        }
        let mut connections = Vec::new();
        for first in &self.coverage.traversals {
            let Some(start) = first.source.and_then(|source| self.get_anchor(source)) else { continue };
            let first_kind = classify_traversal(input.scene, first);
            let mut pending = vec![(first, first_kind)];
            let mut visited_components = FxHashSet::default();
            while let Some((traversal, previous_kind)) = pending.pop() {
                let Some(end_sample) = traversal.end.sample() else { continue };
                let kind = previous_kind.combine(classify_traversal(input.scene, traversal));
                let component = self.regions.walk_component(end_sample);
                if let Some(end) = self.get_anchor(end_sample) {
                    // Within one island, only a direct move that is longer than the agent is wide is a shortcut.
                    let is_shortcut = kind == first_kind && end.1.distance(start.1) > 2.0 * input.agent.radius;
                    if self.get_island(end) != self.get_island(start) || is_shortcut {
                        connections.push((kind, [start, end]));
                    }
                } else if visited_components.insert(component) {
                    let departures = off_mesh_departures.get(&component).into_iter().flatten();
                    pending.extend(departures.rev().map(|&next| (next, kind)));
                }
            }
        }
        connections
    }
}

fn compute_centroid(navmesh: &Navmesh, triangle: &Triangle) -> Point {
    navmesh.triangle_vertices(triangle).iter().sum::<Point>() / 3.0
}

fn classify_traversal(scene: &Scene, traversal: &Traversal) -> OffMeshLinkKind {
    match traversal.kind {
        TraversalKind::Flight(ref flight) if flight.start() != FlightStart::Fall => OffMeshLinkKind::Jump,
        TraversalKind::Drop | TraversalKind::Flight(_) => OffMeshLinkKind::Drop,
        TraversalKind::Swim { .. } => OffMeshLinkKind::Swim,
        TraversalKind::Link(index) => match scene.links[index as usize].kind {
            LinkKind::Link => OffMeshLinkKind::Link,
            LinkKind::Ladder => OffMeshLinkKind::Ladder,
            LinkKind::Lift | LinkKind::Platform => OffMeshLinkKind::Lift,
            LinkKind::Teleporter => OffMeshLinkKind::Teleporter,
            LinkKind::Pad => OffMeshLinkKind::Pad,
        },
    }
}
