//! The most advanced ability that the agent requires to reach each sample.

use super::coverage::Coverage;
use super::flight::FlightStart;
use super::polygon_store::SampleId;
use super::traversal::TraversalKind;
use crate::union_find::UnionFind;

/// An ability that a path requires. The discriminant is its rank: a higher rank is a more advanced ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequiredAbility {
    /// Walking upright.
    Walk = 0,
    /// Dropping or running off a ledge.
    Drop = 1,
    /// Crouching.
    Crouch = 2,
    /// Swimming.
    Swim = 3,
    /// Jumping.
    Jump = 4,
    /// Using one of the scene's links.
    Link = 5,
}

impl RequiredAbility {
    /// All abilities, in ascending rank.
    pub const ALL: [Self; 6] = [Self::Walk, Self::Drop, Self::Crouch, Self::Swim, Self::Jump, Self::Link];

    /// The ability's rank, from 0 for walking.
    pub fn rank(self) -> usize {
        self as usize
    }

    fn max_by_rank(self, other: Self) -> Self {
        if other.rank() > self.rank() { other } else { self }
    }

    fn from_traversal_kind(kind: &TraversalKind) -> Self {
        match kind {
            TraversalKind::Drop => Self::Drop,
            TraversalKind::Swim { .. } => Self::Swim,
            TraversalKind::Link(_) => Self::Link,
            TraversalKind::Flight(flight) => match flight.start() {
                FlightStart::Fall => Self::Drop,
                FlightStart::Jump => Self::Jump,
                FlightStart::Launch => Self::Link,
            },
        }
    }
}

/// A directed edge between two components, each of which the agent can walk without changing posture.
struct Transition {
    source: u32,
    target: u32,
    ability: RequiredAbility,
}

/// Computes, for each sample, the highest-ranked ability on a path from a start, minimized over all paths.
///
/// `requires_crouch` marks the samples at which the agent cannot stand upright. Unreachable samples get `None`.
pub fn compute_required_abilities(coverage: &Coverage, requires_crouch: &[bool]) -> Vec<Option<RequiredAbility>> {
    let is_crouched = |sample: SampleId| requires_crouch[sample as usize];
    let mut components = UnionFind::new(coverage.samples.len());
    let mut sample_edges = Vec::new();
    let polygons = coverage.polygons.iter().map(|polygon| coverage.polygon_vertices(polygon));
    for samples in polygons.chain(coverage.walks.iter().map(|walk| &walk[..])) {
        let first = samples[0];
        components.union_all(samples.iter().copied().filter(|&sample| is_crouched(sample) == is_crouched(first)));
        if let Some(&other) = samples.iter().find(|&&sample| is_crouched(sample) != is_crouched(first)) {
            components.union_all(samples.iter().copied().filter(|&sample| is_crouched(sample) == is_crouched(other)));
            sample_edges.extend([(first, other, RequiredAbility::Walk), (other, first, RequiredAbility::Walk)]);
        }
    }
    for traversal in &coverage.traversals {
        if let (Some(source), Some(target)) = (traversal.source, traversal.end.sample()) {
            sample_edges.push((source, target, RequiredAbility::from_traversal_kind(&traversal.kind)));
        }
    }

    let (component_by_sample, component_count) = components.into_labels();
    let get_component = |sample: SampleId| component_by_sample[sample as usize];
    let get_posture =
        |sample: SampleId| if is_crouched(sample) { RequiredAbility::Crouch } else { RequiredAbility::Walk };
    let mut transitions: Vec<Transition> = (sample_edges.into_iter())
        .map(|(source, target, ability)| Transition {
            source: get_component(source),
            target: get_component(target),
            ability: ability.max_by_rank(get_posture(target)),
        })
        .collect();
    transitions.sort_unstable_by_key(|transition| transition.source);

    let starts = coverage.start_samples().map(|start| (get_component(start), get_posture(start)));
    let abilities = search_minimax(component_count, &transitions, starts);
    component_by_sample.iter().map(|&component| abilities[component as usize]).collect()
}

/// Runs a minimax path search with one work list for each rank. `transitions` must be sorted by source.
fn search_minimax(
    component_count: usize,
    transitions: &[Transition],
    starts: impl Iterator<Item = (u32, RequiredAbility)>,
) -> Vec<Option<RequiredAbility>> {
    let mut abilities = vec![None; component_count];
    let mut pending_by_rank = <[Vec<u32>; RequiredAbility::ALL.len()]>::default();
    for (component, ability) in starts {
        pending_by_rank[ability.rank()].push(component);
    }
    for ability in RequiredAbility::ALL {
        while let Some(component) = pending_by_rank[ability.rank()].pop() {
            if abilities[component as usize].is_some() {
                continue;
            }
            abilities[component as usize] = Some(ability);
            let first = transitions.partition_point(|transition| transition.source < component);
            for transition in transitions[first..].iter().take_while(|transition| transition.source == component) {
                pending_by_rank[ability.max_by_rank(transition.ability).rank()].push(transition.target);
            }
        }
    }
    abilities
}
