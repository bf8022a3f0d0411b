//! Estimates how many of the players' routes pass a position.

use rayon::prelude::*;

use crate::checks::context::CheckContext;
use crate::graph::{Distances, SampleId};
use crate::route::Destination;

/// The number of starts and targets that routes begin at. Each costs one distance field.
const MAX_LANDMARK_COUNT: usize = 6;

/// A route counts half at a position that it passes with a detour of this many meters.
const HALVING_DETOUR: f64 = 2.0;

/// The distances from a few of the starts and targets.
pub(super) struct Traffic {
    landmarks: Vec<(SampleId, Distances)>,
}

/// Selects up to [`MAX_LANDMARK_COUNT`] of `samples`, each as far as possible from those before it.
fn select_landmarks(context: &CheckContext, mut samples: Vec<SampleId>) -> Vec<SampleId> {
    let mut landmarks: Vec<SampleId> = Vec::new();
    while landmarks.len() < MAX_LANDMARK_COUNT && !samples.is_empty() {
        let measure_isolation = |&index: &usize| {
            let position = context.coverage.sample_position(samples[index]);
            let distances = landmarks.iter().map(|&other| context.coverage.sample_position(other).distance(position));
            distances.fold(f64::MAX, f64::min)
        };
        let farthest = (0..samples.len()).rev().max_by(|a, b| measure_isolation(a).total_cmp(&measure_isolation(b)));
        let landmark = samples[farthest.unwrap_or(0)];
        samples.retain(|&sample| sample != landmark);
        landmarks.push(landmark);
    }
    landmarks
}

impl Traffic {
    /// Returns `None` unless there are two places to travel between.
    pub fn new(context: &CheckContext, target_destinations: &[Option<Destination>]) -> Option<Self> {
        let targets = target_destinations.iter().flatten().filter_map(|destination| match *destination {
            Destination::Ground(point) => Some(point.sample),
            Destination::Traversal(index) => context.coverage.traversals[index].source,
        });
        let samples = select_landmarks(context, context.coverage.start_samples().chain(targets).collect());
        let compute_field = |sample: SampleId| (sample, Distances::new(context.coverage, [(sample, 0.0)]));
        (samples.len() > 1).then(|| Self { landmarks: samples.into_par_iter().map(compute_field).collect() })
    }

    /// Estimates the fraction of the routes between the landmarks that pass `sample`.
    pub fn estimate_fraction(&self, sample: SampleId) -> f64 {
        let (mut total_weight, mut route_count) = (0.0, 0.0);
        for (index, (a, from_a)) in self.landmarks.iter().enumerate() {
            for (b, from_b) in &self.landmarks[..index] {
                // The distance from `sample` to an end is taken to be that from the end to `sample`.
                let length = from_a.distance_to(*b).min(from_b.distance_to(*a));
                let detour = (from_a.distance_to(sample) + from_b.distance_to(sample) - length).max(0.0);
                if length.is_finite() {
                    total_weight += HALVING_DETOUR / (HALVING_DETOUR + detour);
                    route_count += 1.0;
                }
            }
        }
        total_weight / f64::max(route_count, 1.0)
    }
}
