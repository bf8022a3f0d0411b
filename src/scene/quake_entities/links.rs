//! Teleporters and pushers as links.

use glam::DVec3;

use super::converter::{EntityConverter, to_level_point};
use super::shapes::ConvexShape;
use crate::import::quake::{Entity, ORIGIN_HEIGHT, compute_heading};
use crate::scene::links::{Link, LinkKind};

/// The spawn flag of a teleporter that only spectators use.
const TELEPORTER_SPECTATOR_FLAG: u32 = 1;

/// A teleporter puts the player's origin this far above its destination.
const QUAKE_TELEPORT_LIFT: f64 = 27.0;
const QUAKE3_TELEPORT_LIFT: f64 = 1.0;

/// The speed of a pusher that gives none, the factor that Quake applies to it, and the limit along each axis.
const DEFAULT_PUSH_SPEED: f64 = 1000.0;
const QUAKE_PUSH_FACTOR: f64 = 10.0;
const MAX_AXIS_SPEED: f64 = 2000.0;
/// A target that is not above its pusher counts as this far above it. The game cannot aim at such a target.
const MIN_LAUNCH_HEIGHT: f64 = 8.0;

/// The speed at which a teleporter throws the player along the angle of its destination.
const QUAKE_TELEPORT_SPEED: f64 = 300.0;
const QUAKE3_TELEPORT_SPEED: f64 = 400.0;

/// What a trigger does to the player.
#[derive(Clone, Copy)]
struct LinkEffect {
    kind: LinkKind,
    destination: Option<DVec3>,
    velocity: DVec3,
}

impl EntityConverter<'_> {
    /// Computes the velocity that `pusher` gives a player at `start`: toward its target as the apex, or along its angle.
    fn compute_push_velocity(&self, pusher: &Entity, start: DVec3) -> DVec3 {
        if !self.is_quake1()
            && let Some(apex) = pusher.find_targets(&self.game.entities).next()
        {
            let displacement = apex.origin() - start;
            let time_to_apex = (2.0 * displacement.z.max(MIN_LAUNCH_HEIGHT) / self.gravity).sqrt();
            return (displacement / time_to_apex).with_z(time_to_apex * self.gravity);
        }
        let speed = pusher.get_number("speed").filter(|&speed| speed != 0.0).unwrap_or(DEFAULT_PUSH_SPEED);
        let factor = if self.is_quake1() { QUAKE_PUSH_FACTOR } else { 1.0 };
        (compute_heading(pusher) * speed * factor).clamp(DVec3::splat(-MAX_AXIS_SPEED), DVec3::splat(MAX_AXIS_SPEED))
    }

    /// Returns what `trigger` does, if it is a link.
    fn find_link_effect(&self, trigger: &Entity) -> Option<LinkEffect> {
        let entities = &self.game.entities;
        let bounds = trigger.bounds();
        if bounds.is_empty() {
            return None;
        }
        let actor = match trigger.class() {
            "trigger_multiple" => trigger
                .find_targets(entities)
                .find(|target| ["target_teleporter", "target_push"].contains(&target.class()))?,
            _ => trigger,
        };
        Some(match actor.class() {
            "trigger_teleport" if !self.is_quake1() && trigger.has_flag(TELEPORTER_SPECTATOR_FLAG) => return None,
            "trigger_teleport" | "target_teleporter" => {
                let lift = if self.is_quake1() { QUAKE_TELEPORT_LIFT } else { QUAKE3_TELEPORT_LIFT };
                // In Quake, a named teleporter works only while it is triggered, so the player can also walk through it.
                let is_optional = self.is_quake1() && trigger.get("targetname").is_some();
                let kind = if is_optional { LinkKind::Link } else { LinkKind::Teleporter };
                let speed = if self.is_quake1() { QUAKE_TELEPORT_SPEED } else { QUAKE3_TELEPORT_SPEED };
                let target = actor.find_targets(entities).next()?;
                let destination = Some(target.origin() + DVec3::Z * (lift - ORIGIN_HEIGHT));
                LinkEffect { kind, destination, velocity: compute_heading(target) * speed }
            }
            "trigger_push" | "target_push" => {
                let start = if actor.brush_vertices.is_empty() { actor.origin() } else { bounds.center() };
                let velocity = self.compute_push_velocity(actor, start);
                if velocity.length() < 1.0 {
                    return None;
                }
                LinkEffect { kind: LinkKind::Pad, destination: None, velocity }
            }
            _ => return None,
        })
    }

    /// Returns one link for each convex part of `trigger`.
    pub(super) fn convert_links(&self, trigger: &Entity) -> Vec<Link> {
        let Some(effect) = self.find_link_effect(trigger) else { return Vec::new() };
        let shapes = ConvexShape::list_for_trigger(trigger, self.game.engine);
        let convert_shape = |(index, shape): (usize, &ConvexShape)| {
            Some(Link {
                name: if shapes.len() > 1 { format!("{}, brush {index}", trigger.name()) } else { trigger.name() },
                kind: effect.kind,
                from: shape.to_link_entry(&self.coordinate_system)?,
                to: effect.destination.map(to_level_point),
                via: Vec::new(),
                velocity: Some(to_level_point(effect.velocity)),
                both_ways: false,
            })
        };
        shapes.iter().enumerate().filter_map(convert_shape).collect()
    }
}
