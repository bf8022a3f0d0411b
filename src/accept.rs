//! Adding findings of a run or a diff to a scene's accepted-findings file.

use std::path::Path;

use crate::diff::DiffReport;
use crate::error::{Error, Result};
use crate::json;
use crate::output::{DIFF_DIRECTORY, DIFF_JSON, OutputDirectory, SAVED_RUN, recover_directory, replace_file};
use crate::results::FindingReport;
use crate::run::{Input, Run, level_fingerprint};
use crate::scene::{Accepted, AcceptedFile, FailOn, Scene, Severity};

/// Which findings to accept.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// Ids of findings or of groups. A group selects its present members, so that it covers no later one. `None` selects
    /// every error and warning that is not accepted yet, and every info finding that fails.
    pub ids: Option<&'a [String]>,
    /// Restricts the selection to this state.
    pub state: Option<&'a str>,
}

/// A finding with the agent and state that it was found for.
struct Candidate {
    agent: String,
    state: String,
    finding: FindingReport,
}

/// The results in a directory that `explore` or `diff` wrote.
struct StoredResults {
    run: Option<Run>,
    /// The fingerprint of the level that they are about. `None` for a diff that version 0.1.0 wrote.
    fingerprint: Option<String>,
    candidates: Vec<Candidate>,
}

impl StoredResults {
    fn load(directory: &Path) -> Result<Self> {
        recover_directory(&directory.join(DIFF_DIRECTORY))?;
        recover_directory(directory)?;
        let has_run = directory.join(SAVED_RUN).exists() || !directory.join(DIFF_JSON).exists();
        let run = has_run.then(|| Run::load(directory)).transpose()?;
        let mut fingerprint = run.as_ref().map(|run| level_fingerprint(&run.level, &run.scene.coordinate_system()));
        let mut candidates = Vec::new();
        let mut add = |agent: &str, state: &str, findings: &[FindingReport]| {
            let create = |finding: &FindingReport| Candidate {
                agent: agent.into(),
                state: state.into(),
                finding: finding.clone(),
            };
            candidates.extend(findings.iter().map(create));
        };
        for report in run.iter().flat_map(|run| &run.report.runs) {
            add(&report.agent, &report.state, &report.findings);
        }
        let diff_paths = [directory.join(DIFF_JSON), directory.join(DIFF_DIRECTORY).join(DIFF_JSON)];
        for path in diff_paths.iter().filter(|path| path.exists()) {
            let diff: DiffReport = json::read_json(path)?;
            fingerprint = fingerprint.or(diff.level_fingerprint.clone());
            // Exploring again leaves the diff of the earlier build in place.
            if diff.level_fingerprint.is_none() || diff.level_fingerprint == fingerprint {
                for report in &diff.runs {
                    add(&report.agent, &report.state, &report.new_findings);
                }
            }
        }
        Ok(Self { run, fingerprint, candidates })
    }

    /// Whether these results were made from the level file of `scene`, or from the triangles that it has now.
    fn is_of_scene(&self, scene: &Scene, directory: &Path) -> Result<bool> {
        let Some(fingerprint) = &self.fingerprint else { return Ok(true) };
        let mut scene = scene.clone();
        if let Some(run) = &self.run {
            if run.scene.title() != scene.title() {
                return Ok(false);
            }
            // The run may have had this from the command line.
            for (entry, used) in scene.geometry.iter_mut().zip(&run.scene.geometry) {
                entry.terrain_size = entry.terrain_size.or(used.terrain_size);
            }
        }
        // The diff of a run is usually in that run's directory.
        let run_directory = if self.run.is_some() { directory.to_owned() } else { directory.join("..") };
        let has_same_path = scene.geometry.first().is_some_and(|entry| {
            OutputDirectory::open(&run_directory).is_ok_and(|output| output.has_level_path(&entry.file))
        });
        let is_path_evidence = || {
            self.run.is_some() || Self::load(&run_directory).is_ok_and(|parent| parent.fingerprint == self.fingerprint)
        };
        Ok(has_same_path && is_path_evidence() || Input::read(scene)?.level_fingerprint() == *fingerprint)
    }
}

/// Adds the selected findings in `directory` to the accepted-findings file beside `scene_path`. Returns their count.
///
/// # Errors
/// If an id is unknown, if `directory` holds the results of another level, or if a file cannot be read or written.
pub fn accept_findings(scene_path: &Path, directory: &Path, selection: &Selection, reason: &str) -> Result<usize> {
    if reason.trim().is_empty() {
        return Err(Error::InvalidArgument("--reason is empty; say why the findings can stay".into()));
    }
    if !scene_path.is_file() {
        return Err(Error::bad_file(scene_path, "this is not a file; give the scene or level file that is explored"));
    }
    let scene = Scene::open(scene_path)?;
    let results = StoredResults::load(directory)?;
    if !results.is_of_scene(&scene, directory)? {
        let level = results.run.as_ref().map_or("a level".into(), |run| run.scene.title());
        return Err(Error::InvalidArgument(format!(
            "{} is a run of {level}, which is not the level of {} as it is now; explore that, and accept from its run",
            directory.display(),
            scene_path.display()
        )));
    }

    let run_scene = results.run.as_ref().map_or(&scene, |run| &run.scene);
    let coordinate_system = run_scene.coordinate_system();
    let includes_info = [scene.fail_on, run_scene.fail_on].contains(&FailOn::Info);
    let is_in_state = |state: &str| selection.state.is_none_or(|selected| selected == state);
    let is_selected = |Candidate { agent, state, finding }: &&Candidate| {
        let is_accepted =
            || scene.accepted.iter().any(|entry| finding.is_covered_by(entry, agent, state, &coordinate_system));
        is_in_state(state)
            && match selection.ids {
                Some(ids) => ids.iter().any(|id| finding.id == *id || finding.group == *id && !is_accepted()),
                None => (finding.severity != Severity::Info || includes_info) && !is_accepted(),
            }
    };
    let selected: Vec<&Candidate> = results.candidates.iter().filter(is_selected).collect();
    let is_known =
        |id: &str| results.candidates.iter().any(|one| is_in_state(&one.state) && one.finding.matches_id(id));
    if let Some(id) = selection.ids.into_iter().flatten().find(|id| !is_known(id)) {
        let state = selection.state.map(|state| format!(" in the state \"{state}\"")).unwrap_or_default();
        return Err(Error::NotFound(format!("{} has no finding \"{id}\"{state}", directory.display())));
    }

    let path = AcceptedFile::path_for(scene_path);
    let mut file = AcceptedFile { format: AcceptedFile::FORMAT, ..AcceptedFile::open(&path)? };
    let mut added: Vec<Accepted> = Vec::new();
    for Candidate { agent, state, finding } in selected {
        let entry = finding.to_accepted(agent, state, reason);
        // An entry that this one replaces may still be needed for another finding or state.
        let is_replaced = |old: &Accepted| {
            let covers_other = |other: &Candidate| {
                (&other.finding.id, &other.state) != (&finding.id, state)
                    && other.finding.is_covered_by(old, &other.agent, &other.state, &coordinate_system)
            };
            finding.is_same_fault(old, agent, state, &coordinate_system) && !results.candidates.iter().any(covers_other)
        };
        file.accepted
            .retain(|old| !is_replaced(old) && (&old.id, &old.state, old.min) != (&entry.id, &entry.state, entry.min));
        // A diff repeats the run's new findings, with the higher severity if the two differ.
        added.retain(|old| (&old.id, &old.state) != (&entry.id, &entry.state));
        added.push(entry);
    }
    let count = added.len();
    if count > 0 {
        file.accepted.extend(added);
        // A fixed order lets two people's additions merge.
        file.accepted.sort_by(|a, b| (&a.id, &a.state).cmp(&(&b.id, &b.state)));
        replace_file(&path, json::to_json(&file).as_bytes())?;
    }
    Ok(count)
}
