//! The JSON messages of the mover protocol, which `docs/protocol.md` specifies. Positions in them are y-up, as in glTF.

use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::command::{DriveCommand, TICK, Tick, Trace};
use crate::geometry::Point;
use crate::level::{Level, Role};
use crate::movement::{Abilities, Input};
use crate::scene::Agent;

/// The versions of the protocol from which an adapter chooses.
const MIN_PROTOCOL_VERSION: u32 = 1;
const MAX_PROTOCOL_VERSION: u32 = 2;

/// The prefix that distinguishes a response from the program's other output.
pub(super) const RESPONSE_PREFIX: &str = "@walkmonster ";

/// A position with a coordinate of this magnitude or more, in metres, is outside any level. It is rejected, because it
/// would overflow the explorer's grid coordinates.
const MAX_COORDINATE: f64 = 1e7;

fn encode_position(position: Point) -> [f64; 3] {
    [position.x, position.z, -position.y]
}

fn decode_position([x, y, z]: [f64; 3]) -> Result<Point, String> {
    let position = Point::new(x, -z, y);
    if position.abs().max_element() < MAX_COORDINATE {
        Ok(position)
    } else {
        Err(format!(
            "the position [{x:?}, {y:?}, {z:?}] is out of range; each coordinate must be within ±{MAX_COORDINATE} m"
        ))
    }
}

/// Writes the solid triangles of `level` to a temporary file, as nine little-endian `f32` values each.
pub(super) fn write_triangle_file(level: &Level) -> std::io::Result<NamedTempFile> {
    let vertices = level.solid_triangles().flat_map(|triangle_id| level.triangle_positions(triangle_id));
    let bytes: Vec<u8> = vertices.flat_map(encode_position).flat_map(|value| (value as f32).to_le_bytes()).collect();
    let mut file = tempfile::Builder::new().prefix("walkmonster-").suffix(".f32").tempfile()?;
    file.write_all(&bytes)?;
    Ok(file)
}

/// Returns the first request, which describes the level and the agent. `triangle_path` names the triangle file.
pub(super) fn encode_hello_request(level: &Level, agent: &Agent, triangle_path: &Path) -> Value {
    let absent_objects = level.objects().iter().filter(|object| object.role == Role::Ignore);
    let absent_paths: Vec<&str> = absent_objects.map(|object| object.path.as_str()).collect();
    json!({
        "type": "hello",
        "protocol": MIN_PROTOCOL_VERSION,
        "max_protocol": MAX_PROTOCOL_VERSION,
        "tick": TICK,
        "triangles": triangle_path.to_string_lossy(),
        "without": absent_paths,
        "agent": {
            "name": agent.name,
            "shape": agent.shape,
            "radius": agent.radius,
            "height": agent.height,
            "step": agent.step,
            "max_slope": agent.max_slope,
            "gravity": agent.gravity,
            "air_control": agent.air_control,
            "crouch_jump": agent.crouch_jump,
            "mantle": agent.mantle,
        },
    })
}

/// The response to a `hello` request.
#[derive(Deserialize)]
pub(super) struct HelloResponse {
    protocol: u32,
    #[serde(default)]
    jumps: bool,
    /// The optional actions of version 2 that the game performs.
    #[serde(default)]
    actions: Vec<String>,
}

impl HelloResponse {
    /// Checks the protocol version, and returns what the program can do.
    pub fn decode(self) -> Result<Abilities, String> {
        if !(MIN_PROTOCOL_VERSION..=MAX_PROTOCOL_VERSION).contains(&self.protocol) {
            return Err(format!(
                "the program uses protocol version {}, but version {MIN_PROTOCOL_VERSION} or {MAX_PROTOCOL_VERSION} is required",
                self.protocol
            ));
        }
        let steers = self.jumps && self.protocol >= 2;
        let has_action = |name: &str| steers && self.actions.iter().any(|action| action == name);
        Ok(Abilities {
            jumps: self.jumps,
            steers,
            crouch_jumps: has_action("crouch"),
            mantles: has_action("mantle"),
            ..Abilities::default()
        })
    }
}

/// Returns the request to execute `commands`.
pub(super) fn encode_drive_request(commands: &[DriveCommand]) -> Value {
    let encode_input = |input: &Input| json!({"time": input.time, "action": input.action, "velocity": encode_position(input.velocity)});
    let encode_command = |command: &DriveCommand| {
        let mut drive = json!({
            "from": encode_position(command.start),
            "toward": encode_position(command.target.extend(command.start.z)),
            "speed": command.ground_speed,
            "air_speed": command.air_speed,
            "jump": command.jump_speed,
            "abyss": command.kill_plane_z,
        });
        if !command.inputs.is_empty() {
            drive["inputs"] = command.inputs.iter().map(encode_input).collect();
        }
        drive
    };
    json!({"type": "drive", "drives": Vec::from_iter(commands.iter().map(encode_command))})
}

/// The response to a `drive` request.
#[derive(Deserialize)]
pub(super) struct DriveResponse {
    traces: Vec<Vec<(f64, f64, f64, bool)>>,
}

impl DriveResponse {
    /// Returns the traces, after checking that there is a non-empty one for each of `command_count` commands.
    pub fn decode(self, command_count: usize) -> Result<Vec<Trace>, String> {
        let trace_count = self.traces.len();
        if trace_count != command_count {
            return Err(format!(
                "the response must have one trace for each of {command_count} drives, but has {trace_count}"
            ));
        }
        if let Some(index) = self.traces.iter().position(Vec::is_empty) {
            return Err(format!("traces[{index}] is empty, but must contain at least the state after the teleport"));
        }
        let decode_tick = |(x, y, z, on_ground)| Ok(Tick { feet: decode_position([x, y, z])?, on_ground });
        self.traces.into_iter().map(|trace| trace.into_iter().map(decode_tick).collect()).collect()
    }
}

/// Returns the request to follow `waypoints` by input. The player jumps toward each waypoint whose flag is set.
pub(super) fn encode_play_request(start: Point, waypoints: &[(Point, bool)]) -> Value {
    let points = waypoints.iter().map(|&(position, is_jump)| json!({"at": encode_position(position), "jump": is_jump}));
    json!({"type": "play", "from": encode_position(start), "points": Vec::from_iter(points)})
}

/// The response to a `play` request.
#[derive(Deserialize)]
pub(super) struct PlayResponse {
    ends: Vec<[f64; 3]>,
}

impl PlayResponse {
    /// Returns the player's position at each waypoint.
    pub fn decode(self) -> Result<Vec<Point>, String> {
        self.ends.into_iter().map(decode_position).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_encoded_with_y_up() {
        assert_eq!(encode_position(Point::new(1.0, 2.0, 3.0)), [1.0, 3.0, -2.0]);
    }

    #[test]
    fn decoding_inverts_encoding() {
        let position = Point::new(1.0, 2.0, 3.0);
        assert_eq!(decode_position(encode_position(position)), Ok(position));
    }

    #[test]
    fn other_protocol_version_is_rejected() {
        assert!(
            HelloResponse { protocol: MAX_PROTOCOL_VERSION + 1, jumps: true, actions: Vec::new() }.decode().is_err()
        );
    }

    #[test]
    fn only_version_2_steers_and_has_actions() {
        for protocol in [1, 2] {
            let abilities = HelloResponse { protocol, jumps: true, actions: vec!["mantle".into()] }.decode().unwrap();
            let expected =
                Abilities { jumps: true, steers: protocol == 2, mantles: protocol == 2, ..Abilities::default() };
            assert_eq!(abilities, expected);
        }
    }

    #[test]
    fn empty_trace_is_rejected() {
        assert!(DriveResponse { traces: vec![Vec::new()] }.decode(1).is_err());
    }
}
