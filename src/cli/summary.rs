//! A run or a diff in a few lines of terminal output.

use std::time::Duration;

use super::terminal::format_count;
use crate::collision::Shape;
use crate::report::{Summary, format_stale_entry_note};
use crate::results::{AgentReport, FindingGroup};
use crate::run::{Run, RunStatistics};
use crate::scene::{Agent, AgentSettings, Scene, Severity};

/// At most this many groups of findings, sights and missed targets are printed. The report has the rest.
const MAX_LISTED_COUNT: usize = 10;

/// The default sizes that `settings` leaves in effect, unless it has a preset.
fn describe_agent_defaults(settings: &AgentSettings, scene: &Scene) -> Option<String> {
    let Agent { radius, height, step, max_slope, .. } = Agent::default();
    let has_default_speed = settings.jump > Some(0.0) && settings.speed.is_none();
    let defaults = [
        settings.radius.is_none().then(|| format!("radius {radius} m")),
        settings.height.is_none().then(|| format!("height {height} m")),
        settings.step.is_none().then(|| format!("step {step} m")),
        settings.max_slope.is_none().then(|| format!("slope limit {max_slope}°")),
        settings.jump.is_none().then(|| "no jump".into()),
        has_default_speed.then(|| format!("speed {} m/s", settings.resolve(&scene.coordinate_system()).speed)),
    ];
    let defaults: Vec<String> = defaults.into_iter().flatten().collect();
    if settings.preset.is_some() || defaults.is_empty() {
        return None;
    }
    let name = settings.name.as_ref().map(|name| format!("{name} is ")).unwrap_or_default();
    let shape = if settings.shape == Some(Shape::Box) { "box" } else { "capsule" };
    Some(format!("{name}a {shape} with {}", defaults.join(", ")))
}

/// One phrase for each setting that the user left to a default.
fn list_assumptions(scene: &Scene) -> Vec<String> {
    let mut assumptions = Vec::new();
    if scene.up.is_none() {
        assumptions.push(format!("{} is up", scene.coordinate_system().up));
    }
    if scene.units_per_meter.is_none() {
        assumptions.push(match scene.coordinate_system().units_per_meter {
            1.0 => "a unit is a metre".into(),
            units => format!("{units} units are a metre"),
        });
    }
    let default_agents = [AgentSettings::default()];
    let agents = if scene.agents.is_empty() { &default_agents[..] } else { &scene.agents };
    assumptions.extend(agents.iter().filter_map(|settings| describe_agent_defaults(settings, scene)));
    assumptions
}

fn format_headline(run: &AgentReport) -> String {
    let count = |severity| run.findings.iter().filter(|finding| finding.severity == severity).count();
    let mut reached = format!("{:.1} m²", run.area_m2);
    if !run.targets.is_empty() {
        let reached_count = run.targets.iter().filter(|target| target.reached).count();
        reached += &format!(" and {reached_count} of {}", format_count(run.targets.len(), "target"));
    }
    let errors = format_count(count(Severity::Error), "error");
    let warnings = format_count(count(Severity::Warning), "warning");
    format!("{} reaches {reached}: {errors}, {warnings}, {} info", run.title(), count(Severity::Info))
}

fn format_agent_run(run: &AgentReport) -> Vec<String> {
    let mut lines = vec![format_headline(run)];
    if let Some(finish) = &run.finish {
        lines.push(format!("     {}", finish.describe()));
    }
    if let Some(navmesh) = run.navmesh {
        lines.push(format!(
            "     The navmesh covers {:.1}% of that, and {:.1}% of it is where the agent cannot stand.",
            100.0 * navmesh.covered,
            100.0 * navmesh.wrongly_covered
        ));
    }
    if !run.sights.is_empty() {
        let sights = run
            .sights
            .iter()
            .take(MAX_LISTED_COUNT)
            .map(|sight| format!("{} is {}", sight.name, sight.view.description()));
        lines.push(format!("     Sights: {}.", Vec::from_iter(sights).join("; ")));
    }
    let mut missed: Vec<&str> =
        run.targets.iter().filter(|target| !target.reached).map(|target| &*target.name).collect();
    if !missed.is_empty() {
        let omitted_count = missed.split_off(missed.len().min(MAX_LISTED_COUNT)).len();
        let omitted = if omitted_count > 0 { format!(" and {omitted_count} more") } else { String::new() };
        lines.push(format!("     Not reached: {}{omitted}.", missed.join(", ")));
    }
    let faults = FindingGroup::collect(run.findings.iter().filter(|finding| finding.severity != Severity::Info));
    for (number, group) in (1..).zip(&faults).take(MAX_LISTED_COUNT) {
        let finding = group.representative;
        let accepted = if finding.accepted.is_some() { " (accepted)" } else { "" };
        lines.push(format!(
            "{number:>3}. {} {}{accepted}: {}",
            finding.severity,
            group.get_id(),
            group.format_message()
        ));
    }
    if faults.len() > MAX_LISTED_COUNT {
        lines.push(format!("     and {} more in the report", faults.len() - MAX_LISTED_COUNT));
    }
    lines
}

pub fn format_run(run: &Run) -> String {
    let triangles = format_count(run.level.triangles().len(), "triangle");
    let objects = format_count(run.level.objects().len(), "object");
    let mut lines = vec![format!("{}: {triangles}, {objects}", run.scene.title())];
    let assumptions = list_assumptions(&run.scene);
    if !assumptions.is_empty() {
        lines.push(format!("Assumed: {}.", assumptions.join("; ")));
    }
    lines.extend(run.report.notes.iter().map(|note| format!("Note: {note}")));
    if !run.report.other_starts.is_empty() {
        lines.push("Other likely starts:".into());
        lines.extend(run.report.other_starts.iter().map(|start| format!("  --start {}", start.to_argument())));
    }
    lines.extend(run.report.stale_accepted.iter().map(|id| format!("Note: {}", format_stale_entry_note(id))));
    lines.extend(run.report.runs.iter().flat_map(format_agent_run));
    lines.join("\n") + "\n"
}

pub fn format_summary(summary: &Summary) -> String {
    let lines: String = summary.first_lines().iter().map(|line| format!("  {}: {}\n", line.label, line.text)).collect();
    format!("{} {}: {}\n{lines}", summary.name, summary.verdict.as_str(), summary.headline)
}

/// The total duration of each pipeline step, in the order of first use.
pub fn format_timings(statistics: &RunStatistics) -> String {
    let mut totals = indexmap::IndexMap::<&str, Duration>::new();
    for &(step_name, duration) in &statistics.step_durations {
        *totals.entry(step_name).or_default() += duration;
    }
    let steps: Vec<String> =
        totals.iter().map(|(name, total)| format!("{name} {:.1}", total.as_secs_f64() * 1e3)).collect();
    format!("Milliseconds: {}. The flood took {} drives.\n", steps.join(", "), statistics.drive_count)
}
