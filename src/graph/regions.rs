//! Regions: the strongly connected components of the graph.
//!
//! A *walk component* is a set of samples connected by two-way edges alone. A *region* is a maximal set of samples that
//! are all reachable from each other, so it is one or more walk components connected by cycles of traversals.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, IntoNeighbors, Reversed, Visitable};

use super::coverage::Coverage;
use super::polygon_store::SampleId;
use crate::union_find::UnionFind;

/// The index of a region.
pub type RegionId = u32;

/// The regions of a coverage, and the reachability between them.
#[derive(Default)]
pub struct Regions {
    component_by_sample: Vec<u32>,
    region_by_component: Vec<RegionId>,
    /// In m².
    region_areas: Vec<f64>,
    /// In m².
    component_areas: Vec<f64>,
    /// One node for each region, and an edge wherever a traversal leads from one region to another.
    condensation_graph: DiGraph<(), ()>,
}

impl Regions {
    /// Computes the regions of `coverage`.
    pub fn new(coverage: &Coverage) -> Self {
        // Only the areas of traced polygons are expensive, so they are computed in parallel with the labeling.
        let compute_traced_areas = || -> Vec<f64> {
            let traced_polygons = coverage.polygons.iter().filter(|polygon| !polygon.is_open);
            traced_polygons.map(|polygon| coverage.polygon_area(polygon)).collect()
        };
        let ((component_by_sample, component_count), traced_areas) =
            rayon::join(|| label_walk_components(coverage), compute_traced_areas);
        let get_component = |sample: SampleId| component_by_sample[sample as usize];

        // With the walk components contracted, the search for strongly connected components runs on a small graph.
        let regions = kosaraju_scc(&build_contracted_graph(coverage, get_component, component_count));
        let mut region_by_component = vec![0; component_count];
        for (region, components) in (0..).zip(&regions) {
            for component in components {
                region_by_component[component.index()] = region;
            }
        }

        let mut component_areas = vec![0.0; component_count];
        let mut traced_areas = traced_areas.into_iter();
        for polygon in &coverage.polygons {
            let traced_area = if polygon.is_open { None } else { traced_areas.next() };
            let component = get_component(coverage.polygon_vertices(polygon)[0]);
            component_areas[component as usize] += traced_area.unwrap_or_else(|| coverage.polygon_area(polygon));
        }
        let mut region_areas = vec![0.0; regions.len()];
        for (area, &region) in component_areas.iter().zip(&region_by_component) {
            region_areas[region as usize] += area;
        }

        let get_region = |sample| region_by_component[get_component(sample) as usize];
        let condensation_graph = build_contracted_graph(coverage, get_region, regions.len());
        Self { component_by_sample, region_by_component, region_areas, component_areas, condensation_graph }
    }

    /// The number of regions.
    pub fn region_count(&self) -> usize {
        self.region_areas.len()
    }

    /// The region that contains `sample`.
    pub fn sample_region(&self, sample: SampleId) -> RegionId {
        self.region_by_component[self.walk_component(sample) as usize]
    }

    /// The region that contains `polygon`.
    #[cfg(test)]
    pub fn polygon_region(&self, coverage: &Coverage, polygon: &super::polygon_store::CellPolygon) -> RegionId {
        self.sample_region(coverage.polygon_vertices(polygon)[0])
    }

    /// The index of the walk component that contains `sample`.
    pub fn walk_component(&self, sample: SampleId) -> u32 {
        self.component_by_sample[sample as usize]
    }

    /// The area of the walk component that contains `sample`, in m².
    pub fn walk_component_area(&self, sample: SampleId) -> f64 {
        self.component_areas[self.walk_component(sample) as usize]
    }

    /// The area of `region`, in m².
    pub fn area(&self, region: RegionId) -> f64 {
        self.region_areas[region as usize]
    }

    /// The area of all regions together, in m².
    pub fn total_area(&self) -> f64 {
        // Adding zero turns the -0.0 of an empty sum into 0.0.
        self.region_areas.iter().sum::<f64>() + 0.0
    }

    /// Iterates over the regions from which one traversal leads into `region`.
    pub fn iter_predecessors(&self, region: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        let sources = self.condensation_graph.neighbors_directed(region.into(), petgraph::Incoming);
        sources.map(|source| source.index() as RegionId)
    }

    /// Returns, for each region, whether it is reachable from one of `sources`.
    pub fn mark_reachable_from(&self, sources: impl IntoIterator<Item = RegionId>) -> Vec<bool> {
        mark_reachable_nodes(&self.condensation_graph, self.region_count(), sources)
    }

    /// Returns, for each region, whether one of `goals` is reachable from it.
    pub fn mark_leading_to(&self, goals: impl IntoIterator<Item = RegionId>) -> Vec<bool> {
        mark_reachable_nodes(Reversed(&self.condensation_graph), self.region_count(), goals)
    }
}

/// Returns each sample's walk component, and the number of components.
fn label_walk_components(coverage: &Coverage) -> (Vec<u32>, usize) {
    let mut components = UnionFind::new(coverage.samples.len());
    for polygon in &coverage.polygons {
        components.union_all(coverage.polygon_vertices(polygon).iter().copied());
    }
    for &walk in &coverage.walks {
        components.union_all(walk);
    }
    components.into_labels()
}

/// Builds the graph of traversals in which each sample is replaced by `get_node(sample)`, without loops or duplicates.
fn build_contracted_graph(
    coverage: &Coverage,
    get_node: impl Fn(SampleId) -> u32,
    node_count: usize,
) -> DiGraph<(), ()> {
    let mut edges: Vec<(u32, u32)> = (coverage.traversals.iter())
        .filter_map(|traversal| Some((get_node(traversal.source?), get_node(traversal.end.sample()?))))
        .filter(|(source, target)| source != target)
        .collect();
    edges.sort_unstable();
    edges.dedup();
    let mut graph = DiGraph::with_capacity(node_count, edges.len());
    for _ in 0..node_count {
        graph.add_node(());
    }
    graph.extend_with_edges(edges);
    graph
}

/// Returns, for each node of `graph`, whether a depth-first search from `roots` visits it.
fn mark_reachable_nodes<G>(graph: G, node_count: usize, roots: impl IntoIterator<Item = RegionId>) -> Vec<bool>
where
    G: IntoNeighbors<NodeId = NodeIndex> + Visitable,
{
    let mut search = Dfs::empty(graph);
    search.stack.extend(roots.into_iter().map(NodeIndex::from));
    let mut is_reachable = vec![false; node_count];
    while let Some(node) = search.next(graph) {
        is_reachable[node.index()] = true;
    }
    is_reachable
}
