//! The real binary on a real pseudo-terminal.

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only so that a broken test ends. Nothing here measures speed.
const PATIENCE: Duration = Duration::from_secs(60);
const MIRSTEP: &str = env!("CARGO_BIN_EXE_mirstep");

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).expect("a terminal has a size")
}

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    display: vt100::Parser,
}

impl Terminal {
    fn run(words: &[&str]) -> Terminal {
        Terminal::run_with(words, &[])
    }

    fn run_with(words: &[&str], variables: &[(&str, &std::path::Path)]) -> Terminal {
        let pair = native_pty_system()
            .openpty(PtySize {
                rows: 24,
                cols: 80,
                ..PtySize::default()
            })
            .expect("a pty opens");
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.env("TERM", "xterm-256color");
        for (name, value) in variables {
            command.env(name, value);
        }
        command.cwd(env!("CARGO_MANIFEST_DIR"));
        let child = pair
            .slave
            .spawn_command(command)
            .expect("the command starts");
        let mut reader = pair.master.try_clone_reader().expect("the pty reads");
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().expect("the pty writes");
        Terminal {
            child,
            pty: pair.master,
            keyboard,
            output,
            display: vt100::Parser::new(cells(24), cells(80), 0),
        }
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard
            .write_all(keys.as_bytes())
            .expect("keys are delivered");
        self
    }

    #[track_caller]
    fn wait_until(&mut self, is_ready: impl Fn(&vt100::Screen) -> bool) -> String {
        while !is_ready(self.display.screen()) {
            let bytes = self.output.recv_timeout(PATIENCE).unwrap_or_else(|_| {
                panic!(
                    "the screen stayed at:\n{}",
                    self.display.screen().contents()
                )
            });
            self.display.process(&bytes);
        }
        self.display.screen().contents()
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> &mut Terminal {
        self.wait_until(|screen| screen.contents().contains(text));
        self
    }

    #[track_caller]
    fn expect_restored(&mut self) {
        self.wait_until(|screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        assert!(self.child.wait().expect("the command ends").success());
    }
}

#[test]
fn the_samples_open_and_ctrl_c_restores_the_terminal() {
    Terminal::run(&[MIRSTEP])
        .wait_for("Samples")
        .press("\r")
        .wait_for("the input")
        .press("d")
        .wait_for("phi:%10")
        .press("\x03")
        .expect_restored();
}

#[test]
fn a_resize_changes_the_layout() {
    let mut terminal = Terminal::run(&[MIRSTEP, "samples/matmul.mir", "--step", "phi:%12"]);
    terminal
        .wait_for("decision 7 of 12")
        .display
        .screen_mut()
        .set_size(cells(60), cells(200));
    terminal
        .pty
        .resize(PtySize {
            rows: 60,
            cols: 200,
            ..PtySize::default()
        })
        .unwrap();
    terminal
        .wait_for("PHIs and classes")
        .press("q")
        .expect_restored();
}

#[cfg(unix)]
#[test]
fn standard_input_and_the_keyboard_work_together() {
    let mut terminal = Terminal::run(&[
        "/bin/sh",
        "-c",
        "cat samples/short-chain.mir | \"$0\" -",
        MIRSTEP,
    ]);
    terminal
        .wait_for("short_chain")
        .press("lll")
        .wait_for("score:%2")
        .press("q")
        .expect_restored();
}

#[cfg(unix)]
impl Terminal {
    fn signal(&mut self, name: &str) -> &mut Terminal {
        let process = self.child.process_id().expect("the command is running");
        let kill = std::process::Command::new("sh")
            .args(["-c", &format!("kill -s {name} {process}")])
            .status();
        assert!(kill.expect("sh starts").success());
        self
    }
}

#[cfg(unix)]
#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_until_fg() {
    let mut terminal = Terminal::run(&["/bin/sh", "-i"]);
    terminal
        .press(&format!("'{MIRSTEP}' samples/matmul.mir\r"))
        .wait_for("the input");
    terminal
        .press("d")
        .wait_for("phi:%10")
        .press("\x1a")
        .wait_for("Stopped");
    assert!(!terminal.display.screen().alternate_screen());
    terminal
        .press("fg; echo $((6 * 7)) is over\r")
        .wait_for("phi:%10")
        .press("l")
        .wait_for("phi:%11");
    terminal.press("q").wait_for("42 is over");
    terminal.press("exit\r").expect_restored();
}

#[cfg(unix)]
#[test]
fn a_stop_signal_and_a_hang_up_restore_the_terminal() {
    let mut terminal = Terminal::run(&[MIRSTEP, "samples/matmul.mir"]);
    terminal.wait_for("the input").signal("TSTP");
    terminal.wait_until(|screen| !screen.alternate_screen());
    // The stop comes just after the terminal is given back, and a CONT that is sent too early is lost.
    while !terminal.display.screen().alternate_screen() {
        terminal.signal("CONT");
        if let Ok(bytes) = terminal.output.recv_timeout(Duration::from_millis(500)) {
            terminal.display.process(&bytes);
        }
    }
    terminal
        .wait_for("the input")
        .signal("HUP")
        .expect_restored();
}

#[cfg(unix)]
#[test]
fn a_dumb_terminal_is_sent_to_trace() {
    Terminal::run(&["env", "TERM=dumb", MIRSTEP, "samples/matmul.mir"]).wait_for("TERM is dumb");
}

#[test]
fn the_whole_tour_can_be_walked() {
    let mut terminal = Terminal::run(&[MIRSTEP, "tour"]);
    let mut lesson = 1;
    let mut page = 1;
    let mut questions = 0;
    loop {
        // The list of lessons is drawn over a finished page, so it shows when the page has arrived.
        terminal.press("c").wait_for("Esc close").press("q");
        let screen = terminal.wait_until(|screen| {
            !screen.contents().contains("Esc close") && screen.contents().contains("q quit")
        });
        assert!(screen.contains(&format!("Lesson {lesson} of")), "{screen}");
        let screen = if screen.contains("Predict") {
            questions += 1;
            terminal
                .press("1")
                .wait_until(|screen| screen.contents().contains("→ next"))
        } else {
            screen
        };
        assert!(
            !screen.contains("neither") && !screen.contains("did not work"),
            "{screen}"
        );
        if screen.contains("the end of the tour") {
            break;
        }
        (lesson, page) = if screen.contains(&format!("Page {page} of {page}")) {
            (lesson + 1, 1)
        } else {
            (lesson, page + 1)
        };
        terminal.press("l");
    }
    assert!(
        lesson >= 10 && questions >= 10,
        "{lesson} lessons, {questions} questions"
    );
    terminal.press("q").expect_restored();
}

#[cfg(unix)]
#[test]
fn an_llc_that_hangs_can_be_stopped_whatever_started_it() {
    let folder = tempfile::tempdir().unwrap();
    let [llc, kernel, note] =
        ["llc", "kernel.ll", "note.md"].map(|name| folder.path().join(name).display().to_string());
    // It compiles the kernel once, and hangs from then on.
    let script = "[ \"$1\" = --version ] && exit\nmkdir \"$0.used\" && exec cat samples/short-chain.mir\nexec sleep 600";
    std::fs::write(&llc, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(&llc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::write(&kernel, "define void @short_chain() {\n  ret void\n}\n").unwrap();

    let mut terminal = Terminal::run(&[MIRSTEP, &kernel, "--llc", &llc, "--llc-timeout", "600"]);
    terminal
        .wait_for("Compiling…")
        .press("\x1b")
        .wait_for("Stopped llc");
    terminal.press("3").wait_for("the input");
    for (keys, doing) in [("V", "asking llc"), ("\x12", "reloading")] {
        terminal.press(keys).wait_for(doing).wait_for("q quit");
        terminal.press("\x1b").wait_for("Stopped llc");
    }
    terminal
        .press(&format!("S\r\x15{note}/in-no-folder.md\r"))
        .wait_for("saving")
        .press("\x1b");
    terminal.wait_for("That did not work").press("q");
    terminal
        .press(&format!("S\r\x15{note}\r"))
        .wait_for("saving")
        .press("q")
        .expect_restored();
    assert!(
        std::fs::read_to_string(note)
            .unwrap()
            .contains("llc was cancelled")
    );
}

#[cfg(feature = "llc-tests")]
#[test]
fn one_key_asks_llc_and_another_shows_the_final_loops() {
    let mut terminal = Terminal::run(&[MIRSTEP, "samples/matmul.mir"]);
    terminal
        .wait_for("the input")
        .press("V")
        .wait_for("✓ llc agrees")
        .press("A")
        .wait_for("v_mfma")
        .press("\x03")
        .expect_restored();
}

#[cfg(unix)]
#[test]
fn the_first_frame_and_quitting_wait_for_no_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let [llc, kernel] =
        ["llc", "kernel.ll"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(
        &llc,
        "#!/bin/sh\n[ \"$1\" = --version ] && exit\nexec sleep 600\n",
    )
    .unwrap();
    std::fs::set_permissions(&llc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::write(&kernel, "define void @f() {\n  ret void\n}\n").unwrap();
    for key in ["q", "\x03"] {
        Terminal::run(&[MIRSTEP, &kernel, "--llc", &llc, "--llc-timeout", "600"])
            .wait_for("Opening…")
            .press(key)
            .expect_restored();
    }
}

#[test]
fn an_input_that_does_not_open_says_why_on_the_shells_screen() {
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::run(&[MIRSTEP, folder.path().to_str().unwrap()]);
    terminal
        .wait_until(|screen| !screen.alternate_screen() && screen.contents().contains("error: "));
    assert_eq!(terminal.child.wait().unwrap().exit_code(), 2);
}

#[cfg(feature = "llc-tests")]
mod with_llc_from_ir {
    use super::{MIRSTEP, Terminal};

    const KERNEL: &str = "tests/builds/rescale.ll";

    #[test]
    fn the_final_code_is_checked_from_inside() {
        Terminal::run(&[MIRSTEP, "tests/llvm-bugs/lost-clamp.ll"])
            .wait_for("Checks")
            .press(":check final\r")
            .wait_for("check --final ·")
            .wait_for("• wrong-value")
            .press("\x03")
            .expect_restored();
    }

    #[test]
    fn a_change_is_written_from_inside() {
        let folder = tempfile::tempdir().unwrap();
        let tuned = folder.path().join("tuned");
        let mut terminal = Terminal::run(&[MIRSTEP, KERNEL]);
        terminal
            .wait_for("Checks")
            .press("K")
            .wait_for("(the best)");
        terminal.press(&format!("\r\x15{}\r", tuned.display()));
        terminal.wait_for("Wrote").press("\x03").expect_restored();
        let mut files = std::fs::read_dir(tuned)
            .unwrap()
            .map(|own| own.unwrap().path());
        let assembly = files.find(|path| path.extension().is_some_and(|own| own == "s"));
        let text = std::fs::read_to_string(assembly.unwrap()).unwrap();
        assert!(text.contains("v_mfma"), "{text}");
    }

    #[test]
    fn a_second_build_opens_on_the_right() {
        let folder = tempfile::tempdir().unwrap();
        let new = folder.path().join("new.ll");
        let old = std::fs::read_to_string(KERNEL).unwrap();
        let flags = "llc -amdgpu-mfma-vgpr-form=1 ";
        std::fs::write(&new, old.replacen("llc ", flags, 1)).unwrap();
        Terminal::run(&[MIRSTEP, KERNEL, new.to_str().unwrap()])
            .wait_for("Summary · the new build")
            .wait_for("the old build → the new build: ")
            .wait_for("bank moves ")
            .press("q")
            .expect_restored();
    }
}

#[cfg(feature = "llc-tests")]
mod with_llc_from_a_build {
    use super::{MIRSTEP, Terminal};
    use std::path::{Path, PathBuf};
    use std::process::Command;

    const ROOT: &str = env!("CARGO_MANIFEST_DIR");

    #[test]
    fn the_matmuls_folder_leads_to_its_cause_and_to_the_fix_on_the_right() {
        let folder = tempfile::tempdir().unwrap();
        let mut tar = Command::new("tar");
        tar.args(["-xf", &format!("{ROOT}/corpus/builds.tar.xz"), "-C"]);
        assert!(tar.arg(folder.path()).status().unwrap().success());
        let build = folder.path().join("builds/triton-3.9-matmul.gfx950");
        let llc = Command::new(format!("{ROOT}/tools/get-llc"))
            .arg("24")
            .output()
            .unwrap();
        let llc = PathBuf::from(String::from_utf8(llc.stdout).unwrap().trim());

        let variables = [("PYTHONPATH", llc.parent().unwrap())];
        let mut terminal = Terminal::run_with(&[MIRSTEP, build.to_str().unwrap()], &variables);
        terminal
            .wait_for("with 288 bank moves")
            .wait_for("cause is phi:%");
        terminal
            .press("\r")
            .wait_for("processPHINode")
            .wait_for("This decision leads to");
        terminal
            .press("\x1b")
            .wait_for("What helps")
            .wait_for("moves 288");
        terminal.press("j\r");
        // Which change is first depends on which compiles have ended, but each leaves fewer moves.
        let screen = terminal.wait_until(|screen| {
            let text = screen.contents();
            let titles = text.lines().filter(|line| line.starts_with('┌'));
            titles.filter(|title| title.contains(" in loops")).count() == 2
        });
        let right = screen.lines().rfind(|line| line.starts_with('┌')).unwrap();
        assert!(!right.contains("288 bank moves"), "{screen}");
        terminal.press("q").expect_restored();
    }

    /// `tools/real-builds` makes the folder.
    #[test]
    fn a_hip_build_leads_to_the_source_line_of_its_waterfall() {
        let builds = std::env::var_os("REAL_BUILDS");
        let builds = builds.map_or(Path::new(ROOT).join("target/real-builds"), PathBuf::from);
        let build = builds.join("hip-wave-rows.gfx942");
        assert!(
            build.is_dir(),
            "run `tools/real-builds {}`",
            builds.display()
        );

        let mut terminal = Terminal::run(&[MIRSTEP, build.to_str().unwrap()]);
        terminal.wait_for("2 waterfall loops from si-fix-sgpr-copies");
        terminal
            .press("O")
            .wait_for("15▸   return __builtin_bit_cast");
        terminal.wait_for("called at wave-rows.hip:23");
        terminal.press("\r").wait_for("This decision leads to");
        terminal.press("q").expect_restored();
    }
}

#[cfg(feature = "llc-tests")]
#[test]
fn what_llc_does_under_global_isel_is_walked_from_the_ir_and_from_its_log() {
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-global-isel"];
    let folder = tempfile::tempdir().unwrap();
    let [kernel, log] =
        ["kernel.ll", "dump.log"].map(|name| folder.path().join(name).display().to_string());
    let ir = "define i32 @twice(i32 %x) {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}\n";
    std::fs::write(&kernel, ir).unwrap();
    let mut llc = std::process::Command::new("llc-22");
    llc.args(flags)
        .args(["-print-after-all", "-o", "-", &kernel]);
    std::fs::write(&log, llc.output().unwrap().stderr).unwrap();

    for words in [
        [&[MIRSTEP, &kernel], &flags[..]].concat(),
        vec![MIRSTEP, &log, flags[1]],
    ] {
        let mut terminal = Terminal::run(&words);
        terminal
            .wait_for("twice ·")
            .press("2")
            .wait_for(" irtranslator ");
        terminal.wait_for("G_MUL");
        assert!(
            !terminal
                .display
                .screen()
                .contents()
                .contains("si-fix-sgpr-copies")
        );
        terminal
            .press("G")
            .wait_for("V_MUL_LO_U32")
            .press("q")
            .expect_restored();
    }
}
