//! Encoding and decoding `run.wm`. Format 1 is a [`SavedRun`]. Format 2 appends a [`RunExtension`].
//! Format 3 has the same layout, and stores the input of each flight.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::delta_encoding::{decode_indices, encode_indices};
use super::provenance::Provenance;
use super::run_data::{RunData, RunRef};
use super::saved_coverage::{CoverageExtension, SavedCoverage};
use super::stream::{Section, append_frames, decompress_frames};
use crate::error::{Error, Result, check_format, read_file};
use crate::external::SavedResponses;
use crate::geometry::Point;
use crate::level::{Level, Object, Role};
use crate::navmesh::create_mesh_level;
use crate::output::{INDEX_JSON, SAVED_RUN, SAVED_RUN_MAGIC, recover_directory};
use crate::results::Report;
use crate::scene::{MAX_COORDINATE, Scene};

/// Raise this with any change to the postcard types in this module, and keep reading the earlier formats.
const FORMAT: u32 = 3;
/// An upper estimate of the file size for each sample and vertex, for reserving memory.
const ESTIMATED_BYTES_PER_POINT: usize = 16;

/// [`encode_run`] writes these fields in this order.
#[derive(Deserialize)]
struct SavedRun {
    /// The scene and the report are JSON, so that they can gain keys within one format.
    scene_json: String,
    report_json: String,
    vertices: Vec<[f64; 3]>,
    triangle_vertices: Vec<i32>,
    /// Each object's name, role and triangle count.
    objects: Vec<(String, Role, u32)>,
    coverages: Vec<SavedCoverage>,
}

/// The content of [`SavedRun::report_json`].
#[derive(Serialize, Deserialize)]
struct SavedReport<'a> {
    #[serde(flatten)]
    report: Cow<'a, Report>,
    #[serde(default)]
    provenance: Provenance,
}

#[derive(Serialize, Deserialize)]
struct ObjectExtension {
    path: String,
    is_one_sided: bool,
    is_double_sided: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedMesh {
    vertices: Vec<[f64; 3]>,
    triangle_vertices: Vec<i32>,
}

/// What format 2 adds. The default value stands for a file of format 1.
#[derive(Default, Serialize, Deserialize)]
struct RunExtension {
    objects: Vec<ObjectExtension>,
    navmesh: Option<SavedMesh>,
    coverages: Vec<CoverageExtension>,
    responses: SavedResponses,
}

impl SavedMesh {
    fn encode(mesh: &Level) -> Self {
        Self {
            vertices: mesh.vertices().iter().map(|vertex| vertex.to_array()).collect(),
            triangle_vertices: encode_indices(mesh.triangles().as_flattened().iter().copied()).collect(),
        }
    }

    /// The vertices and the triangles, if all coordinates and indices are in range.
    fn decode(self) -> Option<(Vec<Point>, Vec<[u32; 3]>)> {
        let triangles = decode_indices(&self.triangle_vertices, self.vertices.len())?.as_chunks().0.to_vec();
        let is_in_range = self.vertices.as_flattened().iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE);
        is_in_range.then(|| (self.vertices.into_iter().map(Into::into).collect(), triangles))
    }
}

/// The objects, if their triangle ranges exactly partition `total_triangle_count` triangles.
fn decode_objects(
    saved_objects: Vec<(String, Role, u32)>,
    extensions: Vec<ObjectExtension>,
    total_triangle_count: usize,
) -> Option<Vec<Object>> {
    let mut objects = Vec::new();
    let mut extensions = extensions.into_iter();
    let mut first_triangle = 0_u32;
    for (name, role, triangle_count) in saved_objects {
        let default = || ObjectExtension { path: name.clone(), is_one_sided: false, is_double_sided: false };
        let ObjectExtension { path, is_one_sided, is_double_sided } = extensions.next().unwrap_or_else(default);
        let triangles = first_triangle..first_triangle.checked_add(triangle_count)?;
        first_triangle = triangles.end;
        objects.push(Object { name, path, role, one_sided: is_one_sided, is_double_sided, triangles });
    }
    (first_triangle as usize == total_triangle_count).then_some(objects)
}

/// Gives the agents of a run before format 3 the abilities that it was explored with, so that its routes replay.
fn restore_fixed_arcs(scene: &mut Scene) {
    let agents = scene.resolved_agents();
    for (settings, agent) in scene.agents.iter_mut().zip(agents) {
        settings.air_control = (agent.air_control > 0.0).then_some(0.0);
        settings.crouch_jump = (agent.crouch_jump > 0.0).then_some(0.0);
        settings.water_jump = (agent.water_jump > 0.0).then_some(0.0);
    }
}

/// Returns `None` if `content` is inconsistent in any way.
fn decode_content(content: &[u8], format: u32) -> Option<RunData> {
    let (saved, remainder) = postcard::take_from_bytes::<SavedRun>(content).ok()?;
    let extension: RunExtension =
        if format == 1 { Default::default() } else { postcard::from_bytes(remainder).ok()? };

    let (vertices, triangles) =
        SavedMesh { vertices: saved.vertices, triangle_vertices: saved.triangle_vertices }.decode()?;
    let objects = decode_objects(saved.objects, extension.objects, triangles.len())?;
    let navmesh = match extension.navmesh {
        Some(mesh) => Some(mesh.decode().map(|(vertices, triangles)| create_mesh_level(vertices, triangles))?),
        None => None,
    };
    let mut scene = serde_json::from_str::<Scene>(&saved.scene_json).ok().filter(|scene| scene.validate().is_ok())?;
    if format < 3 {
        restore_fixed_arcs(&mut scene);
    }
    let SavedReport { report, provenance } = serde_json::from_str(&saved.report_json).ok()?;
    if saved.coverages.is_empty() || saved.coverages.len() != report.runs.len() {
        return None;
    }

    let agents = scene.resolved_agents();
    let mut coverage_extensions = extension.coverages.into_iter();
    let mut coverages = Vec::new();
    for (coverage, run) in saved.coverages.into_iter().zip(&report.runs) {
        let agent = agents.iter().find(|agent| agent.name == run.agent)?;
        let extension = coverage_extensions.next().unwrap_or_default();
        coverages.push(coverage.decode(extension, agent, triangles.len(), scene.links.len())?);
    }
    let level = Level::from_parts(vertices, triangles, objects);
    let report = report.into_owned();
    Some(RunData { scene, level, navmesh, coverages, report, responses: extension.responses, provenance })
}

/// The content of `run.wm` for `run`.
pub(crate) fn encode_run(run: RunRef) -> Vec<u8> {
    let vertices = run.level.vertices();
    let objects = run.level.objects();
    let mut sections: Vec<Section> = vec![Box::new(move |writer| {
        let report = SavedReport { report: Cow::Borrowed(run.report), provenance: run.provenance.clone() };
        let triangle_vertices = run.level.triangles().as_flattened();
        writer.write_value(
            &serde_json::to_string(&run.scene.without_directories()).expect("a scene has only string keys"),
        );
        writer.write_value(&serde_json::to_string(&report).expect("a report has only string keys"));
        writer.write_sequence(vertices.len(), vertices.iter().map(|vertex| vertex.to_array()));
        writer.write_sequence(triangle_vertices.len(), encode_indices(triangle_vertices.iter().copied()));
        let saved_objects = objects.iter().map(|object| (&object.name, object.role, object.triangles.len() as u32));
        writer.write_sequence(objects.len(), saved_objects);
        writer.write_value(&run.coverages.len());
    })];
    sections.extend(run.coverages.iter().flat_map(SavedCoverage::create_sections));
    sections.push(Box::new(move |writer| {
        let encode_object = |object: &Object| ObjectExtension {
            path: object.path.clone(),
            is_one_sided: object.one_sided,
            is_double_sided: object.is_double_sided,
        };
        writer.write_value(&RunExtension {
            objects: objects.iter().map(encode_object).collect(),
            navmesh: run.navmesh.map(SavedMesh::encode),
            coverages: run.coverages.iter().map(CoverageExtension::encode).collect(),
            responses: run.responses.clone(),
        });
    }));
    let sample_count: usize = run.coverages.iter().map(|coverage| coverage.samples.len()).sum();
    let mut header = Vec::with_capacity(ESTIMATED_BYTES_PER_POINT * (sample_count + vertices.len()));
    header.extend([SAVED_RUN_MAGIC, &FORMAT.to_le_bytes()].concat());
    append_frames(header, sections, rayon::current_num_threads() > 1)
}

/// The inverse of [`encode_run`]. `path` is used only in error messages.
pub(crate) fn decode_run(bytes: &[u8], path: &Path) -> Result<RunData> {
    let Some((&format, frames)) = bytes.strip_prefix(SAVED_RUN_MAGIC).and_then(<[u8]>::split_first_chunk) else {
        return Err(Error::bad_file(
            path,
            "this is not a saved run; give the directory that `walkmonster explore` wrote",
        ));
    };
    let format = u32::from_le_bytes(format);
    check_format(path, format, FORMAT)?;
    decompress_frames(frames)
        .and_then(|content| decode_content(&content, format))
        .ok_or_else(|| Error::bad_file(path, "the saved run is cut off or damaged; explore the level again"))
}

/// Reads the saved run at `path`, which is a run directory or the file itself.
pub(crate) fn load_run(path: &Path) -> Result<RunData> {
    let path = if path.is_file() { path.to_owned() } else { path.join(SAVED_RUN) };
    recover_directory(&path.with_file_name("."))?;
    if !path.exists() && path.with_file_name(INDEX_JSON).exists() {
        return Err(Error::bad_file(&path, "this directory holds a batch; give the directory of one of its levels"));
    }
    decode_run(&read_file(&path)?, &path)
}
