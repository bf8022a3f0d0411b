//! Gates that consume their key.

use crate::scene::{Expect, Gate, Target};
use crate::test_support::common::*;
use crate::{Kind, LevelPoint, Options, Run, Scene};

fn make_gate(door: &str, key: &str) -> Gate {
    let name = format!("{door} by {key}");
    Gate { name, opened_by: key.into(), without: vec![door.into()], uses_key: true, ..Gate::default() }
}

/// A scene with an exit in the east, in which each key fits both "door 1" and "door 2".
fn make_locked_scene(key_positions: &[[f64; 3]], key_kind: Option<&str>) -> Scene {
    let mut scene = make_scene();
    for (index, &position) in key_positions.iter().enumerate() {
        let key = format!("key {index}");
        scene.targets.push(make_target(&key, position, Expect::Either));
        let gates = ["door 1", "door 2"].map(|door| make_gate(door, &key));
        scene.gates.extend(gates.map(|gate| Gate { key_kind: key_kind.map(String::from), ..gate }));
    }
    scene.targets.push(Target { exit: true, ..make_target("exit", [4.5, 0.0, 0.0], Expect::Reachable) });
    scene
}

fn build_room_with_doors(door_xs: [f64; 2]) -> Blocks {
    let mut blocks = build_room();
    for (name, x) in ["door 1", "door 2"].into_iter().zip(door_xs) {
        blocks.add_box(name, [x, x + 0.1], [0.0, 6.0], [-5.0, 5.0]);
    }
    blocks
}

fn can_finish(run: &Run) -> bool {
    run.report.runs[0].finish.as_ref().unwrap().possible
}

fn list_states(run: &Run) -> Vec<&str> {
    run.report.runs.iter().map(|stage| stage.state.as_str()).collect()
}

#[test]
fn one_key_opens_only_the_first_of_two_doors() {
    let run = run_level(build_level(&build_room_with_doors([0.0, 2.0])), make_locked_scene(&[[-3.0, 0.0, 3.0]], None));
    assert!(!can_finish(&run));
    assert_eq!(list_states(&run), ["default", "default + key 0 + door 1 by key 0"]);
    assert_contains(
        &expect_single_finding(&run.report.runs[1], Kind::Unreachable).message,
        "It has already used \"key 0\", so \"door 2 by key 0\" stays closed.",
    );
}

#[test]
fn two_keys_of_one_kind_open_two_doors_if_the_agent_can_return() {
    let scene = make_locked_scene(&[[-3.0, 0.0, 3.0], [-3.0, 0.0, -3.0]], Some("silver"));
    let run = run_level(build_level(&build_room_with_doors([0.0, 2.0])), scene);
    assert_eq!(run.report.runs[0].finish.as_ref().unwrap().keys, ["key 0", "key 1"]);
    assert!(!run.fails());
}

#[test]
fn only_one_key_of_a_kind_is_carried_down_a_drop() {
    let mut blocks = build_room_with_doors([0.0, 2.0]);
    blocks.add_box("deck", [-5.0, -2.5], [0.0, 3.0], [-5.0, 5.0]);
    for (key_kind, expected) in [(None, true), (Some("silver"), false)] {
        let scene = make_locked_scene(&[[-4.0, 3.0, 3.0], [-4.0, 3.0, -3.0]], key_kind);
        let scene = Scene { starts: vec![LevelPoint([-4.0, 3.0, 0.0])], ..scene };
        assert_eq!(can_finish(&run_level(build_level(&blocks), scene)), expected);
    }
}

#[test]
fn each_choice_of_door_is_explored_and_saved() {
    let scene = Scene { starts: vec![LevelPoint([0.0; 3])], ..make_locked_scene(&[[0.0, 0.0, 3.0]], None) };
    let run = run_level(build_level(&build_room_with_doors([-1.0, 2.0])), scene);
    assert!(can_finish(&run));
    assert_eq!(
        list_states(&run),
        ["default", "default + key 0 + door 1 by key 0", "default + key 0 + door 2 by key 0"]
    );
    assert!(run.report.runs.iter().all(|stage| !list_kinds(&stage.findings).contains(&Kind::Island)));
    let behind_doors = [-4.0, 4.0].map(|x| LevelPoint([x, 0.0, 3.0]));
    assert_eq!(run.queries(None).unwrap().check_positions(&behind_doors, None).unwrap(), [true, true]);
}

#[test]
fn invalid_gates_are_rejected() {
    let gate = make_gate("door 1", "key 0");
    for (gate, expected) in [
        (Gate { uses_key: false, key_kind: Some("silver".into()), ..gate.clone() }, "gates[0].key_kind: needs"),
        (Gate { without: Vec::new(), ..gate.clone() }, "gates[0].uses_key: needs an object"),
        (Gate { name: "exit".into(), ..gate }, "gates[0].name: with uses_key, must differ"),
    ] {
        let scene = Scene { gates: vec![gate], ..make_locked_scene(&[[0.0; 3]], None) };
        let result = Run::with_level(scene, build_level(&build_room_with_doors([0.0, 2.0])), &Options::default());
        assert_contains(&result.err().unwrap().to_string(), expected);
    }
}
