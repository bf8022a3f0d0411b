//! Which of many positions are on reached ground.

use crate::scene::{Expect, Gate};
use crate::test_support::common::*;
use crate::{LevelPoint, Run, Scene};

fn check_positions<const N: usize>(run: &Run, positions: [[f64; 3]; N], tolerance: Option<f64>) -> Vec<bool> {
    run.queries(None).unwrap().check_positions(&positions.map(LevelPoint), tolerance).unwrap()
}

#[test]
fn tolerance_applies_to_each_direction_separately() {
    let run = run_level(build_level(&build_room()), make_scene());
    let radius = run.queries(None).unwrap().agent.radius;
    // The agent's axis stops one radius from the wall at x = 5.
    for (tolerance, distance) in [(None, radius), (Some(1.0), 1.0)] {
        let [inside, outside] = [distance - 0.02, distance + 0.02];
        let edge = 5.0 - radius;
        let positions = [[edge + inside, inside, 0.1], [edge + outside, 0.0, 0.1], [0.1, outside, 0.1], [1e300; 3]];
        assert_eq!(check_positions(&run, positions, tolerance), [true, false, false, false]);
    }
}

#[test]
fn ground_behind_a_gate_counts_if_its_key_is_reached() {
    let mut blocks = build_room();
    blocks.add_box("door", [0.0, 0.1], [0.0, 6.0], [-5.0, 5.0]);
    for (key_x, expected) in [(-3.0, true), (3.0, false)] {
        let gate =
            Gate { name: "door".into(), opened_by: "key".into(), without: vec!["door".into()], ..Gate::default() };
        let targets = vec![make_target("key", [key_x, 0.0, 3.0], Expect::Either)];
        let run = run_level(build_level(&blocks), Scene { targets, gates: vec![gate], ..make_scene() });
        assert_eq!(check_positions(&run, [[4.0, 0.0, 0.0]], None), [expected]);
    }
}

#[test]
fn wedged_position_counts_as_ground() {
    let mut blocks = build_room_with_holes(&[([-1.0, 1.0], [-5.0, 5.0])]);
    blocks.add_ramp("slope", [-1.0, 0.0], -4.0, [0.0, -3.0], [-5.0, 5.0]);
    blocks.add_ramp("slope", [0.0, 1.0], -4.0, [-3.0, 0.0], [-5.0, 5.0]);
    let run = run_level(build_level(&blocks), make_scene());
    let mut traversals = run.coverages[0].traversals.iter();
    let wedge = traversals.find(|traversal| matches!(traversal.end, crate::graph::TraversalEnd::Wedged(_))).unwrap();
    let [x, y, z] = Y_UP_METERS.to_level(wedge.end_position()).0;
    assert_eq!(check_positions(&run, [[x, y, z], [x, y - 0.2, z]], Some(0.1)), [true, false]);
}

#[test]
fn ground_between_the_samples_of_a_step_has_its_true_height() {
    let mut blocks = build_room();
    blocks.add_box("step", [0.52, 5.0], [0.0, 0.38], [-5.0, 5.0]);
    let run = run_level(build_level(&blocks), make_scene());
    assert_eq!(check_positions(&run, [[0.2, 0.0, 0.25], [0.4, 0.36, 0.25]], Some(0.03)), [true, true]);
}
