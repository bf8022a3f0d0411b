//! A backend in a child process, which exchanges one line of JSON for each request and response.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::backend::Backend;
use super::command::{DriveCommand, Trace};
use super::protocol::{
    DriveResponse, HelloResponse, PlayResponse, RESPONSE_PREFIX, encode_drive_request, encode_hello_request,
    encode_play_request, write_triangle_file,
};
use crate::geometry::Point;
use crate::level::Level;
use crate::movement::Abilities;
use crate::scene::Agent;

/// A longer line is split (64 MiB), so that a program that never prints a newline cannot exhaust the memory.
const MAX_LINE_BYTES: u64 = 1 << 26;

/// The reader threads block when this many lines are unread, which bounds the memory that a verbose program takes.
const MAX_QUEUED_LINE_COUNT: usize = 1024;

/// The number of lines of the program's other output that an error message quotes.
const MAX_QUOTED_LINE_COUNT: usize = 5;

/// The number of characters of each such line that an error message quotes.
const MAX_QUOTED_LINE_CHARS: usize = 200;

/// The number of characters of an invalid response that an error message quotes.
const MAX_QUOTED_RESPONSE_CHARS: usize = 80;

/// The number of characters of the failed request that an error message quotes.
const MAX_QUOTED_REQUEST_CHARS: usize = 600;

/// The time that a program gets to exit after its input has closed, before it is killed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

/// The interval at which a program is polled during that time.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Starts a thread that writes the lines of the returned channel to `input`, and closes `input` when the channel
/// closes. A program that hangs does not read, so writing on the calling thread could block past the timeout.
fn spawn_line_writer(mut input: impl Write + Send + 'static) -> Sender<String> {
    let (sender, receiver) = channel::<String>();
    std::thread::spawn(move || {
        for line in receiver {
            if input.write_all(line.as_bytes()).is_err() {
                break;
            }
        }
    });
    sender
}

/// Starts a thread that sends each line of `output` to `sender`, until either of them closes.
fn spawn_line_reader(output: impl Read + Send + 'static, sender: SyncSender<String>) {
    std::thread::spawn(move || {
        let mut reader = BufReader::new(output);
        loop {
            let mut line = Vec::new();
            let has_line =
                reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|count| count > 0);
            if !has_line || sender.send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                break;
            }
        }
    });
}

/// Parses the JSON of a response. A response with an `error` key is returned as that error.
fn parse_response<R: DeserializeOwned>(text: &str) -> Result<R, String> {
    let describe_error = |error: serde_json::Error| {
        format!("the response {:.MAX_QUOTED_RESPONSE_CHARS$} is invalid ({error})", text.trim())
    };
    let response: Value = serde_json::from_str(text).map_err(describe_error)?;
    if let Some(message) = response["error"].as_str() {
        return Err(format!("the program reported an error: {message}"));
    }
    serde_json::from_value(response).map_err(describe_error)
}

/// A running program that implements the mover protocol. Dropping it ends the program.
pub(super) struct ProcessBackend {
    child: Child,
    /// The channel to the program's standard input. `None` after that has been closed.
    input: Option<Sender<String>>,
    /// The lines of the program's standard output and standard error.
    output: Receiver<String>,
    /// The last non-empty lines of output that were not responses.
    recent_output: VecDeque<String>,
    /// The time that the program may take for one response.
    timeout: Duration,
    abilities: Abilities,
    /// The program may read this file at any time, so it is deleted only after the program has ended.
    _triangle_file: NamedTempFile,
}

impl ProcessBackend {
    /// Starts `command`, which is a program followed by its arguments, and exchanges the `hello` messages.
    pub fn start(command: &[String], timeout: Duration, level: &Level, agent: &Agent) -> Result<Self, String> {
        let (program, arguments) = command.split_first().ok_or("the mover command is empty")?;
        let triangle_file =
            write_triangle_file(level).map_err(|error| format!("cannot write the temporary triangle file: {error}"))?;
        let hello_request = encode_hello_request(level, agent, triangle_file.path());
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start {program}: {error}"))?;
        let input = spawn_line_writer(child.stdin.take().expect("standard input is piped"));
        let (output_sender, output) = sync_channel(MAX_QUEUED_LINE_COUNT);
        spawn_line_reader(child.stdout.take().expect("standard output is piped"), output_sender.clone());
        spawn_line_reader(child.stderr.take().expect("standard error is piped"), output_sender);

        let mut backend = Self {
            child,
            input: Some(input),
            output,
            recent_output: VecDeque::new(),
            timeout,
            abilities: Abilities::default(),
            _triangle_file: triangle_file,
        };
        backend.abilities = backend.send_request(&hello_request, HelloResponse::decode)?;
        Ok(backend)
    }

    /// Sends `request`, and converts its response with `decode`. An error quotes the request and the recent output.
    fn send_request<R: DeserializeOwned, T>(
        &mut self,
        request: &Value,
        decode: impl FnOnce(R) -> Result<T, String>,
    ) -> Result<T, String> {
        if let Some(input) = &self.input {
            // Sending fails only if the program has closed its input. Waiting for the response then reports why.
            _ = input.send(format!("{request}\n"));
        }
        let result = self.receive_response().and_then(|text| parse_response(&text)).and_then(decode);
        result.map_err(|error| {
            let mut message = format!("{error}. The request was {:.MAX_QUOTED_REQUEST_CHARS$}", request.to_string());
            if !self.recent_output.is_empty() {
                message +=
                    &format!(". The program's last output was: {}", self.recent_output.make_contiguous().join(" | "));
            }
            message
        })
    }

    /// Waits for the next response, and returns the text after its prefix.
    fn receive_response(&mut self) -> Result<String, String> {
        let deadline = Instant::now() + self.timeout;
        // The deadline is checked on every line, so that a program that prints without end also times out.
        while let Some(remaining_time) = deadline.checked_duration_since(Instant::now()) {
            let line = match self.output.recv_timeout(remaining_time) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("the program exited without responding ({})", self.terminate()));
                }
            };
            match line.split_once(RESPONSE_PREFIX) {
                Some((_, response)) => return Ok(response.into()),
                None => self.record_output(line.trim()),
            }
        }
        Err(format!("the program did not respond within the timeout of {} s", self.timeout.as_secs_f64()))
    }

    fn record_output(&mut self, line: &str) {
        if self.recent_output.len() == MAX_QUOTED_LINE_COUNT {
            self.recent_output.pop_front();
        }
        if !line.is_empty() {
            self.recent_output.push_back(format!("{line:.MAX_QUOTED_LINE_CHARS$}"));
        }
    }

    /// Closes the program's input, which asks it to exit, and kills it if it does not. Returns its exit status as text.
    fn terminate(&mut self) -> String {
        self.input = None;
        let deadline = Instant::now() + EXIT_TIMEOUT;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(EXIT_POLL_INTERVAL);
        }
        // Killing fails only if the program has already exited.
        _ = self.child.kill();
        match self.child.wait() {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        }
    }
}

impl Drop for ProcessBackend {
    fn drop(&mut self) {
        self.terminate();
    }
}

impl Backend for ProcessBackend {
    fn execute_commands(&mut self, commands: &[DriveCommand]) -> Result<Vec<Trace>, String> {
        self.send_request(&encode_drive_request(commands), |response: DriveResponse| response.decode(commands.len()))
    }

    fn abilities(&self) -> Abilities {
        self.abilities
    }

    fn play_route(&mut self, start: Point, waypoints: &[(Point, bool)]) -> Result<Vec<Point>, String> {
        self.send_request(&encode_play_request(start, waypoints), PlayResponse::decode)
    }
}
