//! Goal volumes: boxes that the agent should try to enter even if they contain no ground.

use super::links::Link;
use super::stop_volumes::expand_by_agent_height;
use super::target_volume::TargetVolume;
use crate::geometry::{Aabb3, ConvexRegion, Point};
use crate::graph::EndKind;
use crate::scene::{Agent, Scene, VolumeKind};

/// Expands a goal volume for intersection tests, in meters, because a path truncated at its face ends there only to
/// within rounding error.
const INTERSECTION_MARGIN: f64 = 1e-6;

/// A target, an exit, a forbidden volume or the entry of a link, as a box for the position of the feet.
#[derive(Clone)]
pub(crate) struct GoalVolume {
    /// The box to aim at. It is inside the goal, and a goal that is not a box has several.
    pub bounds: Aabb3,
    /// The whole goal, expanded by `INTERSECTION_MARGIN`.
    region: ConvexRegion,
    /// Whether the goal leads onward, so that every region needs a path to it. Otherwise one path is enough.
    pub leads_onward: bool,
    /// Whether a trajectory through the goal counts only if the agent survives it.
    pub requires_survival: bool,
}

impl GoalVolume {
    /// Whether a trajectory that ends with `end_kind` can count as reaching the goal.
    pub fn accepts_end(&self, end_kind: EndKind) -> bool {
        if self.requires_survival { !end_kind.is_deadly() } else { self.leads_onward || end_kind != EndKind::Fatal }
    }

    /// Whether any of `segments` intersects the goal.
    pub fn intersects_path(&self, mut segments: impl Iterator<Item = (Point, Point)>) -> bool {
        segments.any(|(start, end)| self.region.clip_segment(start, end).is_some())
    }
}

/// Collects the goal volumes for the targets and volumes of `scene`, and for `links`.
pub(crate) fn collect_goal_volumes(scene: &Scene, agent: &Agent, links: &[Link]) -> Vec<GoalVolume> {
    let coordinate_system = scene.coordinate_system();
    let mut goals = Vec::new();
    let mut add_goal = |region: &ConvexRegion, leads_onward: bool, requires_survival: bool| {
        for &bounds in region.inner_boxes() {
            let region = region.expanded(Point::splat(INTERSECTION_MARGIN));
            goals.push(GoalVolume { bounds, region, leads_onward, requires_survival });
        }
    };
    for target in &scene.targets {
        // A key opens a gate, so each start needs its own path to it.
        let is_key = scene.gates.iter().any(|gate| gate.opened_by == target.name);
        let bounds = TargetVolume::from_target(target, agent, &coordinate_system).inscribed_box();
        add_goal(&bounds.into(), target.exit || is_key, !target.exit);
    }
    for volume in &scene.volumes {
        if matches!(volume.kind, VolumeKind::Forbidden | VolumeKind::Exit) {
            let region = expand_by_agent_height(&volume.to_region(&coordinate_system), agent);
            add_goal(&region, volume.kind == VolumeKind::Exit, false);
        }
    }
    for link in links {
        add_goal(&link.entry, true, false);
    }
    goals
}
