//! Merges the two sides of each protrusion into one finding, and ranks the findings.

use super::slide::{Snag, find_snags};
use super::traffic::Traffic;
use crate::checks::context::CheckContext;
use crate::checks::finding::Finding;
use crate::clustering::{find_close_pairs, group_by_pairs};
use crate::geometry::round_to_decimals;
use crate::route::Destination;
use crate::scene::Kind;

/// A protrusion that is as deep as the agent is wide ranks this much lower than a flush one, because players see it.
const MAX_VISIBILITY_DISCOUNT: f64 = 0.8;

fn create_finding(context: &CheckContext, sides: &[Snag]) -> Finding {
    let snag = context.find_nearest(sides, |snag| Destination::Ground(snag.stop));
    let depth = sides.iter().map(|side| side.depth).fold(0.0, f64::max);
    let message = format!(
        "{} stands {} out from the wall, and stops a player who slides along it at {}.",
        context.quote_object_name(snag.triangle),
        context.format_length(round_to_decimals(depth, 3)),
        context.to_level_position(snag.stop.position)
    );
    Finding::new(Kind::WallSnag, snag.stop.position, Some(Destination::Ground(snag.stop)), message)
        .with_triangles(sides.iter().map(|side| side.triangle))
        .with_positions(sides.iter().flat_map(|side| [side.stop.position, side.far_side]))
}

/// Returns the findings with the most important first: on busy routes, and hard to see.
pub(in crate::checks) fn check(context: &CheckContext, target_destinations: &[Option<Destination>]) -> Vec<Finding> {
    let snags = find_snags(context);
    let centers = snags.iter().map(|snag| snag.stop.position.midpoint(snag.far_side));
    let pairs = find_close_pairs(centers, context.agent.radius);
    let protrusions = group_by_pairs(snags, pairs);
    let traffic = if protrusions.len() > 1 { Traffic::new(context, target_destinations) } else { None };
    let compute_importance = |snag: &Snag| {
        let frequency = match &traffic {
            Some(traffic) => traffic.estimate_fraction(snag.stop.sample),
            None => 1.0 / (1.0 + context.distance_to(Destination::Ground(snag.stop))),
        };
        frequency * (1.0 - MAX_VISIBILITY_DISCOUNT * snag.depth / (2.0 * context.agent.radius))
    };
    let mut ranked: Vec<(f64, Finding)> = (protrusions.iter())
        .map(|sides| (sides.iter().map(compute_importance).sum(), create_finding(context, sides)))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, finding)| finding).collect()
}
