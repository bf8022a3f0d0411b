//! Liquids, and triggers that hurt or end the level, as volumes.

use glam::DVec3;

use super::converter::EntityConverter;
use super::shapes::ConvexShape;
use crate::import::quake::{Contents, Entity};
use crate::scene::targets::Expect;
use crate::scene::volumes::{Volume, VolumeKind};

/// The spawn flags of a hurt trigger that is initially off, and of one that hurts only once per second.
const HURT_START_OFF_FLAG: u32 = 1;
const HURT_SLOW_FLAG: u32 = 16;

/// The damage per hit of a hurt trigger that gives none.
const DEFAULT_DAMAGE: f64 = 5.0;
/// Quake 3 waits 100 ms between hits.
const QUAKE3_HITS_PER_SECOND: f64 = 10.0;
/// The player survives running through a trigger with less damage per second than its initial health.
const DEADLY_DAMAGE_PER_SECOND: f64 = 100.0;

/// The games test for a liquid this far above the feet.
const LIQUID_PROBE_HEIGHT: f64 = 1.0;

impl EntityConverter<'_> {
    /// Returns the kind of volume that the trigger `entity` is, if any.
    fn classify_trigger(&self, entity: &Entity) -> Option<VolumeKind> {
        match entity.class() {
            "trigger_hurt" if !self.is_quake1() && entity.has_flag(HURT_START_OFF_FLAG) => None,
            "trigger_hurt" => {
                let is_slow = self.is_quake1() || entity.has_flag(HURT_SLOW_FLAG);
                let hits_per_second = if is_slow { 1.0 } else { QUAKE3_HITS_PER_SECOND };
                let damage = entity.get_number("dmg").filter(|&damage| damage != 0.0).unwrap_or(DEFAULT_DAMAGE);
                let is_deadly = damage * hits_per_second >= DEADLY_DAMAGE_PER_SECOND;
                Some(if is_deadly { VolumeKind::Deadly } else { VolumeKind::Harmful })
            }
            "trigger_multiple"
                if entity.find_targets(&self.game.entities).any(|target| target.class() == "target_kill") =>
            {
                Some(VolumeKind::Deadly)
            }
            "trigger_changelevel" if self.game.is_single_player => Some(VolumeKind::Exit),
            _ => None,
        }
    }

    pub(super) fn collect_volumes(&self) -> Vec<Volume> {
        let mut volumes = Vec::new();
        let mut add_volume = |name: String, kind: VolumeKind, shape: &ConvexShape| {
            // An exit's target states whether it must be reached, once for all of its brushes.
            let expect = if kind == VolumeKind::Exit { Expect::Either } else { Expect::default() };
            volumes
                .extend(shape.to_volume(name, kind, &self.coordinate_system).map(|volume| Volume { expect, ..volume }));
        };
        for (ordinal, (contents, vertices)) in (1..).zip(&self.game.liquids) {
            let shape = ConvexShape(vertices.clone());
            let damaging_shape = shape.lower_top(LIQUID_PROBE_HEIGHT);
            match contents {
                Contents::Lava => add_volume(format!("lava {ordinal}"), VolumeKind::Deadly, &damaging_shape),
                _ => add_volume(format!("water {ordinal}"), VolumeKind::Water, &shape),
            }
            if *contents == Contents::Slime {
                add_volume(format!("slime {ordinal}"), VolumeKind::Harmful, &damaging_shape);
            }
        }
        for entity in &self.game.entities {
            let Some(kind) = self.classify_trigger(entity) else { continue };
            for (index, shape) in ConvexShape::list_for_trigger(entity, self.game.engine).iter().enumerate() {
                // The games test the player's whole box against a trigger, whereas volumes test only its axis.
                let shape = shape.sweep(DVec3::X * self.player_radius).sweep(DVec3::Y * self.player_radius);
                add_volume(format!("{}, brush {index}", entity.name()), kind, &shape);
            }
        }
        volumes
    }
}
