//! A temporary folder in which to run the binary.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns a sandbox whose folder `g` holds a game with these rules.
    pub fn game(rules: &str) -> Self {
        let manifest = "name = \"g\"\nversion = \"1.0.0\"\n";
        Self::empty().with("g/ordain.toml", manifest).with("g/rules.ord", rules)
    }

    pub fn with(self, file: &str, bytes: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), bytes).unwrap();
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(file)).unwrap()).into()
    }

    /// Builds an `ordain` command. `line` is split into arguments at spaces outside quotes,
    /// which are single unless the first quoted argument starts with a double one.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ordain"));
        let is_double = line.split('\'').next().is_some_and(|start| start.contains(" \""));
        let quote = if is_double { '"' } else { '\'' };
        for (at, part) in line.split(quote).enumerate() {
            if at % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        std::fs::write(self.path("stdin"), input).unwrap();
        Outcome::of(self.command(line).stdin(std::fs::File::open(self.path("stdin")).unwrap()))
    }

    /// Runs a command, and returns its standard output and error interleaved as on a terminal.
    pub fn screen(&self, line: &str) -> String {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut child =
            self.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let mut output = String::new();
        reader.read_to_string(&mut output).unwrap();
        child.wait().unwrap();
        output
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn out(&self, line: &str) -> String {
        self.run(line).exits(0).out
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, out: &str) -> Self {
        assert_eq!(self.out, out, "{self:#?}");
        self
    }

    /// Asserts that standard error contains `text` exactly once.
    #[track_caller]
    pub fn notes(self, text: &str) -> Self {
        assert_eq!(self.err.matches(text).count(), 1, "{text:?} in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.err.contains(text), "{text:?} in:\n{}", self.err);
        self
    }
}

/// Returns the full path of a file in `examples`, quoted as one argument of a command line.
pub fn example(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path);
    format!("'{}'", path.display())
}

#[track_caller]
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// Rules whose only diagnostic is an `unknown-key` warning.
pub const WARNS: &str = r#"kind N { name: key; x: int }
setup { spawn N { name = "France" } }
rule r { N["Frnace"] { x += 1 } }"#;
