//! Targets and volumes whose expectation applies to one run.

use crate::scene::{Expect, Gate, State, Target, Volume, VolumeKind};
use crate::test_support::common::*;
use crate::{Kind, Scene};

fn make_gated_scene() -> Scene {
    let gate = Gate { name: "door".into(), opened_by: "key".into(), without: vec!["door".into()], ..Gate::default() };
    Scene { targets: vec![make_target("key", [-3.0, 0.0, 3.0], Expect::Either)], gates: vec![gate], ..make_scene() }
}

fn make_target_scene(expect: Expect, state: &str) -> Scene {
    let mut scene = make_gated_scene();
    scene.targets.push(Target { state: Some(state.into()), ..make_target("prize", [4.0, 0.0, 0.0], expect) });
    scene
}

fn make_volume_scene(kind: VolumeKind, state: &str) -> Scene {
    let volume = Volume { state: Some(state.into()), ..make_volume("vault", kind, [3.0, 0.0, 3.0], [5.0, 2.0, 5.0]) };
    Scene { volumes: vec![volume], ..make_gated_scene() }
}

/// Asserts the run name and the kind of each error and warning, in two rooms with a door of `door_height`.
#[track_caller]
fn assert_findings(door_height: f64, scene: Scene, expected: &[(&str, Kind)]) {
    let mut blocks = build_two_rooms(1.0);
    blocks.add_box("door", [-0.05, 0.05], [0.0, door_height], [-0.5, 0.5]);
    let run = run_level(build_level(&blocks), scene);
    let actual: Vec<(&str, Kind)> = (run.report.runs.iter())
        .flat_map(|report| warning_and_error_kinds(report).into_iter().map(|kind| (report.state.as_str(), kind)))
        .collect();
    assert_eq!(actual, expected);
}

#[test]
fn forbidden_target_or_volume_applies_only_to_its_run() {
    let make_scenes =
        |state| [make_target_scene(Expect::Unreachable, state), make_volume_scene(VolumeKind::Forbidden, state)];
    for scene in make_scenes("default") {
        assert_findings(6.0, scene.clone(), &[]);
        assert_findings(0.2, scene, &[("default", Kind::Forbidden)]);
    }
    for scene in make_scenes("default + key") {
        assert_findings(0.2, scene, &[("default + key", Kind::Forbidden)]);
    }
}

#[test]
fn required_target_or_exit_must_be_reached_in_its_run() {
    let make_scenes = |state| [make_target_scene(Expect::Reachable, state), make_volume_scene(VolumeKind::Exit, state)];
    for scene in make_scenes("default") {
        assert_findings(6.0, scene.clone(), &[("default", Kind::Unreachable)]);
        assert_findings(0.2, scene, &[]);
    }
    for scene in make_scenes("default + key") {
        assert_findings(6.0, scene, &[]);
    }
}

#[test]
fn required_target_is_reported_if_its_run_never_occurs() {
    let mut scene = make_target_scene(Expect::Reachable, "default + key");
    scene.targets[0].at.0[0] = 3.0;
    assert_findings(6.0, scene, &[("default", Kind::Unreachable)]);
}

#[test]
fn required_target_is_optional_in_other_states() {
    let states = vec![State { name: "open".into(), without: vec!["door".into()], with: Vec::new() }];
    assert_findings(6.0, Scene { states, gates: Vec::new(), ..make_target_scene(Expect::Reachable, "open") }, &[]);
}

#[test]
fn invalid_state_is_rejected() {
    for (scene, expected) in [
        (make_target_scene(Expect::Reachable, "night"), "targets[1].state: must name a state"),
        (make_volume_scene(VolumeKind::Forbidden, "default + coin"), "volumes[0].state: must name a state"),
        (make_volume_scene(VolumeKind::Deadly, "default"), "volumes[0].state: needs the kind"),
    ] {
        assert_contains(&scene.validate().unwrap_err().to_string(), expected);
    }
}
