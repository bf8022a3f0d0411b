//! Colliders that are taller than what is drawn.

use crate::level::{Level, Role};
use crate::results::AgentReport;
use crate::scene::AgentSettings;
use crate::test_support::common::*;
use crate::{Kind, Scene};

/// Explores a room with a fence. `drawn_heights` are the height ranges of its drawn parts.
fn explore_fence(drawn_heights: &[[f64; 2]], collider_height: f64, jump: f64) -> AgentReport {
    let (mut fence, mut collider) = (Blocks::default(), Blocks::default());
    for &heights in drawn_heights {
        fence.add_box("fence", [-0.05, 0.05], heights, [-3.0, 3.0]);
    }
    collider.add_box("collider", [-0.05, 0.05], [0.0, collider_height], [-3.0, 3.0]);
    let meshes = [(build_room().0, Role::Both), (fence.0, Role::Visual), (collider.0, Role::Collision)];
    let agents = vec![AgentSettings { jump: Some(jump), ..AgentSettings::default() }];
    run_level(Level::new(&meshes, &Y_UP_METERS), Scene { agents, ..make_scene() }).report.runs.remove(0)
}

#[test]
fn tall_collider_that_blocks_a_jump_is_an_invisible_wall() {
    for (drawn_height, collider_height) in [(0.8, 3.0), (0.93, 1.5)] {
        let report = explore_fence(&[[0.0, drawn_height]], collider_height, 1.0);
        let finding = expect_single_finding(&report, Kind::InvisibleWall);
        assert_eq!(finding.objects, ["collider"]);
        assert_contains(&finding.message, "is taller than what is drawn, and blocks a jump");
    }
}

#[test]
fn collider_that_blocks_no_possible_jump_is_not_reported() {
    for (case, report) in [
        ("matching collider", explore_fence(&[[0.0, 0.8]], 0.8, 1.0)),
        ("no jump", explore_fence(&[[0.0, 0.8]], 3.0, 0.0)),
        ("fence above the jump height", explore_fence(&[[0.0, 1.3]], 3.0, 1.0)),
        ("opening lower than the agent", explore_fence(&[[0.0, 0.8], [2.0, 3.0]], 3.0, 1.0)),
    ] {
        assert_eq!(warning_and_error_kinds(&report), [], "{case}");
    }
}
