//! The differences between the settings of two runs.

use serde_json::json;

use crate::run::Queries;

/// A note quotes a setting's old and new values only if they have fewer bytes than this together.
const MAX_QUOTED_LENGTH: usize = 80;

/// Formats each setting that can change what is reached, as its key and its value in level units.
fn format_settings(queries: &Queries) -> Vec<(&'static str, String)> {
    let scene = queries.run.scene;
    let agent = &queries.agent;
    let units = scene.coordinate_system();
    vec![
        ("mover", queries.run.report.mover.clone().unwrap_or("builtin".into())),
        ("up", units.up.to_string()),
        ("units_per_meter", units.units_per_meter.to_string()),
        ("radius", units.length_to_level(agent.radius).to_string()),
        ("height", units.length_to_level(agent.height).to_string()),
        ("step", units.length_to_level(agent.step).to_string()),
        ("max_slope", agent.max_slope.to_string()),
        ("shape", json!(agent.shape).to_string()),
        ("jump", units.length_to_level(agent.jump).to_string()),
        ("speed", units.length_to_level(agent.speed).to_string()),
        ("air_control", units.length_to_level(agent.air_control).to_string()),
        ("air_speed", units.length_to_level(agent.air_speed).to_string()),
        ("air_jumps", agent.air_jumps.to_string()),
        ("crouch_jump", units.length_to_level(agent.crouch_jump).to_string()),
        ("mantle", units.length_to_level(agent.mantle).to_string()),
        ("slope_boost", agent.slope_boost.to_string()),
        ("water_jump", units.length_to_level(agent.water_jump).to_string()),
        ("gravity", units.length_to_level(agent.gravity).to_string()),
        ("crouch_height", json!(agent.crouch_height.map(|height| units.length_to_level(height))).to_string()),
        ("max_fall", json!(agent.max_fall.map(|height| units.length_to_level(height))).to_string()),
        ("steps_in_air", agent.steps_in_air.to_string()),
        ("swims", agent.swims.to_string()),
        ("links", json!(scene.links).to_string()),
        ("gates", json!(scene.gates).to_string()),
        ("spacing", units.length_to_level(queries.coverage.cell_size).to_string()),
        ("starts", json!(scene.starts).to_string()),
        ("bounds", json!(scene.bounds).to_string()),
        ("volumes", json!(scene.volumes).to_string()),
        ("kill_height", json!(scene.kill_height).to_string()),
        ("refine", json!(scene.refine).to_string()),
    ]
}

/// Describes each setting that differs in one phrase.
pub(super) fn describe_setting_differences(old: &Queries, new: &Queries) -> Vec<String> {
    let mut phrases = Vec::new();
    for ((key, old_value), (_, new_value)) in format_settings(old).into_iter().zip(format_settings(new)) {
        if old_value == new_value {
            continue;
        }
        if old_value.len() + new_value.len() < MAX_QUOTED_LENGTH {
            phrases.push(format!("{key} was {old_value} and is {new_value}"));
        } else {
            phrases.push(format!("{key} changed"));
        }
    }
    phrases
}
