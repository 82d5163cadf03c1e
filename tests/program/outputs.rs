//! No output is lost, and no file.

use crate::*;
use std::io::Read;
use std::process::Stdio;

impl Folder {
    /// Runs the program from a shell, for its redirections. Gives its status and its errors.
    fn in_shell(&self, line: &str) -> (Option<i32>, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec \"$0\" {line}"), env!("CARGO_BIN_EXE_evenstep")]).current_dir(&self.0);
        let output = shell.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    /// Closes its standard output after one byte.
    fn with_reader_gone(&self, arguments: &str) -> Output {
        let mut child = self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        child.wait_with_output().unwrap()
    }
}

fn with_recording() -> Folder {
    let folder = Folder::new(MOVER);
    folder.json("run s.toml --record r");
    folder
}

const OUTPUTS: [&str; 5] = [
    "run s.toml --trace",
    "run s.toml --frames",
    "run s.toml --record",
    "judder s.toml --node a --report",
    "export r --trace",
];

#[test]
fn a_result_that_cannot_be_written_is_an_error() {
    let folder = with_recording();
    let commands =
        ["run s.toml", "verify s.toml", "judder s.toml --node a", "replay r", "diff r r", "export r --trace t"];
    for (command, form) in commands.into_iter().flat_map(|command| ["", "--json", "--help"].map(|form| (command, form)))
    {
        let (status, said) = folder.in_shell(&format!("{command} {form} >/dev/full"));
        assert!(status == Some(2) && said.contains("standard output"), "{command} {form}: {said}");
    }
}

#[test]
fn an_error_names_the_file_that_failed() {
    let folder = with_recording();
    for (command, path) in OUTPUTS.into_iter().flat_map(|command| ["/dev/full", "absent/f"].map(|path| (command, path)))
    {
        let said = folder.said(&format!("{command} {path}"), 2);
        assert!(said.contains(path) && !said.contains("s.toml"), "{command}: {said}");
    }
}

#[test]
fn an_output_that_the_shell_has_opened_is_added_to() {
    let folder = Folder::new(MOVER);
    let result = folder.said("run s.toml --trace t", 0);
    let trace = folder.read("t");
    let cases = [
        ("/dev/stdout >>log", format!("kept\n{trace}{result}")),
        ("/dev/stdout >log", format!("{trace}{result}")),
        ("/dev/stderr 2>>log", format!("kept\n{trace}")),
        ("/dev/fd/3 3>>log", format!("kept\n{trace}")),
    ];
    for (redirection, expected) in cases {
        std::fs::write(folder.0.path().join("log"), "kept\n").unwrap();
        assert_eq!(folder.in_shell(&format!("run s.toml --trace {redirection}")).0, Some(0));
        assert_eq!(folder.read("log"), expected, "{redirection}");
    }
}

#[test]
fn a_hard_link_to_an_input_is_refused() {
    let folder = with_recording();
    let recording = folder.bytes("r");
    for command in OUTPUTS {
        let input = if command.starts_with("export") { "r" } else { "s.toml" };
        _ = std::fs::hard_link(folder.0.path().join(input), folder.0.path().join(format!("{input}.link")));
        assert!(folder.said(&format!("{command} {input}.link"), 2).contains("already in use"), "{command}");
    }
    assert_eq!((folder.read("s.toml").as_str(), folder.bytes("r")), (MOVER, recording));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    use std::os::unix::fs::PermissionsExt;
    let folder = with_recording().with("out", "kept");
    std::fs::set_permissions(folder.0.path().join("out"), PermissionsExt::from_mode(0o444)).unwrap();
    for command in OUTPUTS {
        assert!(folder.said(&format!("{command} out"), 2).contains("out: it cannot be written: it is read-only"));
        assert_eq!(folder.read("out"), "kept");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_loses_no_other_output() {
    let folder = Folder::new(MOVER);
    // The first would take hours if it went on.
    for arguments in ["--seconds 1000000 --trace /dev/stdout", "--seconds 20 --frames /dev/stdout --trace t --record r"]
    {
        let Output { status, stderr, .. } = folder.with_reader_gone(&format!("run s.toml {arguments}"));
        assert!(status.success() && stderr.is_empty(), "{}", String::from_utf8_lossy(&stderr));
    }
    assert_eq!((folder.rows("t").len(), folder.json("replay r")["steps"].as_u64()), (1000, Some(1000)));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let Output { status, stderr, .. } = folder.command("verify s.toml --nudge 5:a").stdout(writer).output().unwrap();
    assert_eq!((status.code(), stderr.len()), (Some(1), 0));
}
