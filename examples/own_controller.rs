//! A Rust game tests its own character controller: `cargo run --example own_controller`.
//!
//! In a game, `main` would be a `#[test]`, and `Walker` its real movement code.

use walkmonster::geometry::{Plan, Point};
use walkmonster::level::Level;
use walkmonster::mover::{Controller, Game, TICK, Tick};
use walkmonster::{Options, Run, Scene};

/// It finds the ground with a ray, and has a bug: nothing stops it at walls.
struct Walker {
    level: Level,
    feet: Point,
}

impl Walker {
    fn land(&mut self, furthest: f64) -> Tick {
        let ground = self.level.solid().hits(self.feet + Point::Z * 0.4, self.feet - Point::Z * furthest);
        self.feet = ground.first().map_or(self.feet - Point::Z * furthest, |hit| hit.point);
        Tick { feet: self.feet, on_ground: !ground.is_empty() }
    }
}

impl Controller for Walker {
    fn place(&mut self, feet: Point) -> Tick {
        self.feet = feet;
        self.land(0.05)
    }

    fn tick(&mut self, velocity: Plan, _jump: f64) -> Tick {
        self.feet += velocity.extend(0.0) * TICK;
        self.land(0.2)
    }
}

fn main() -> walkmonster::Result<()> {
    let game = Game::of_controller("walker", |level, _agent| Walker { level: level.without(&[]), feet: Point::ZERO });
    let run =
        Run::new(Scene::open("scenes/test_card/scene.json")?, &Options { game: Some(&game), ..Options::default() })?;
    for finding in run.report.runs[0].findings.iter().take(5) {
        println!("{} {}: {}", finding.severity, finding.kind, finding.message);
    }
    assert!(run.fails(), "the bug is found");
    Ok(())
}
