//! Folders of builds: which open, how they are found to be made, and that no code is taken from them.
#![cfg(unix)]

mod common;

use common::mirstep;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const RESCALE: &str = include_str!("builds/rescale.ll");
const OPTIONS: &str = r#"{"triton_version": "3.9.0", "arch": "gfx942"}"#;

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().expect("it has a folder")).expect("the folder is made");
    std::fs::write(path, text).expect("the file is written");
}

fn write_program(path: &Path, script: &str) {
    write(path, &format!("#!/bin/sh\n{script}\n"));
    let runnable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(path, runnable).expect("it may be run");
}

fn triton_folder(folder: &Path) -> PathBuf {
    write(&folder.join("k.json"), OPTIONS);
    write(&folder.join("k.llir"), RESCALE);
    folder.to_owned()
}

fn command(arguments: &[&Path]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
    command.args(arguments);
    command
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[test]
fn a_linked_folder_is_followed_and_counted_once() {
    let root = tempfile::tempdir().unwrap();
    let cache = root.path().join("cache");
    triton_folder(&cache.join("own"));
    symlink(
        triton_folder(&root.path().join("elsewhere")),
        cache.join("linked"),
    )
    .unwrap();
    symlink(cache.join("own"), cache.join("again")).unwrap();
    symlink(&cache, cache.join("loop")).unwrap();
    let refused = mirstep(&["trace", cache.to_str().unwrap()], "");
    assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
    let listed = refused.stderr;
    assert!(listed.contains("holds 2 builds"), "{listed}");
}

/// A stand-in for Python writes down the path that it was given.
#[test]
fn python_is_given_no_path_under_any_input() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let record = root.join("record");
    let script = format!(
        "echo \"$PYTHONPATH $PYTHONHOME $PWD\" >> {}; exit 1",
        record.display()
    );
    write_program(&root.join("bin/python3"), &script);
    let first = triton_folder(&root.join("inputs/first/hash"));
    let second = triton_folder(&root.join("inputs/second"));
    let planted = root.join("planted");
    let ran = format!(": > {}", planted.display());
    write_program(&second.join("bin/python3"), &ran);
    write_program(&second.join("bin/llc-24"), &ran);
    symlink(&second, root.join("link")).unwrap();
    std::fs::create_dir(root.join("site")).unwrap();

    let parent = root.join("inputs");
    let file = second.join("k.llir");
    let inside = [second.clone(), second.join("bin"), root.join("link/bin")];
    for arguments in [
        &["compare".as_ref(), first.as_path(), &second][..],
        &["verify".as_ref(), &first, &second],
        &["trace".as_ref(), &file],
        &[
            "trace".as_ref(),
            &parent,
            "--function".as_ref(),
            "none".as_ref(),
        ],
    ] {
        let path = std::env::join_paths(inside.iter().chain([&root.join("site")])).unwrap();
        let programs = std::env::join_paths([second.join("bin"), root.join("bin")]).unwrap();
        let mut command = command(arguments);
        command
            .env("PATH", programs)
            .env("PYTHONPATH", path)
            .env("PYTHONHOME", &second);
        command
            .env("ROCM_PATH", &root)
            .current_dir(&second)
            .output()
            .unwrap();
    }
    let record = std::fs::read_to_string(record).unwrap();
    let expected = format!("{}  /", root.join("site").display());
    assert!(record.lines().count() >= 2, "{record}");
    assert!(record.lines().all(|line| line == expected), "{record}");
    assert!(!planted.exists());
}

#[test]
fn a_signal_to_mirstep_alone_ends_its_compiler_and_leaves_no_file() {
    use std::os::unix::process::ExitStatusExt;
    for (signal, number) in [("-INT", 2), ("-TERM", 15), ("-HUP", 1)] {
        let root = tempfile::tempdir().unwrap();
        let llc = root.path().join("llc");
        let record = root.path().join("pid");
        let script = format!(
            "[ \"$1\" = --version ] && echo 'LLVM version 22.1.8' && exit\necho $$ > {0}.new; mv {0}.new {0}\nexec sleep 100",
            record.display()
        );
        write_program(&llc, &script);
        let temporary = root.path().join("temporary");
        std::fs::create_dir(&temporary).unwrap();
        let arguments = ["trace", "tests/builds/rescale.ll", "--llc"].map(Path::new);
        let mut command = command(&arguments);
        let mut child = command.arg(&llc).env("TMPDIR", &temporary).spawn().unwrap();
        while !record.exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let compiler = std::fs::read_to_string(&record).unwrap();
        let sent = Command::new("sh")
            .arg("-c")
            .arg(format!("kill {signal} {}", child.id()))
            .status();
        assert!(sent.unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(number));

        // Until someone collects it, a process that has ended is still listed, as a zombie.
        let is_running = || {
            let status = std::fs::read_to_string(format!("/proc/{}/stat", compiler.trim()));
            status.is_ok_and(|status| !status.contains(") Z"))
        };
        for _ in 0..500 {
            if is_running() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
        assert!(!is_running());
        assert_eq!(std::fs::read_dir(&temporary).unwrap().count(), 0);
    }
}

#[test]
fn a_temporary_folder_that_takes_no_file_is_named() {
    let arguments = ["trace", "tests/builds/rescale.ll", "--llc", "/bin/sh"].map(Path::new);
    let output = command(&arguments)
        .env("TMPDIR", "/no/such/folder")
        .output()
        .unwrap();
    assert!(
        text(&output).contains("cannot write in the temporary folder /no/such/folder"),
        "{}",
        text(&output)
    );
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;

    /// A helper that only `opt` inlines, and a loop that each level treats in its own way.
    const UNOPTIMISED: &str = r#"target triple = "amdgcn-amd-amdhsa"
define internal i32 @twice(i32 %x) #0 {
  %y = add i32 %x, %x
  ret i32 %y
}
define weak void @unused_library_function() #0 {
  ret void
}
define protected amdgpu_kernel void @sum(ptr addrspace(1) %p, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %id, %entry ], [ %t, %loop ]
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %s
  %v = load i32, ptr addrspace(1) %q
  %t = call i32 @twice(i32 %v)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  store i32 %t, ptr addrspace(1) %p
  ret void
}
attributes #0 = { nounwind "target-cpu"="gfx942" }
"#;

    /// A folder whose two files have unlike names, as FlyDSL's dumps have.
    fn built(folder: &Path, opt: &str, llc: &str) -> PathBuf {
        write(&folder.join("15_llvm_ir.ll"), UNOPTIMISED);
        let script = format!(
            "opt-22 -mcpu=gfx942 -amdgpu-internalize-symbols {opt} 15_llvm_ir.ll | llc-22 -mcpu=gfx942 {llc} > 16_final_isa.s"
        );
        let status = Command::new("sh")
            .args(["-c", &script])
            .current_dir(folder)
            .status();
        assert!(status.expect("sh starts").success());
        folder.join("16_final_isa.s")
    }

    fn run(name: &str, input: &Path) -> String {
        let output = command(&[name.as_ref(), input])
            .output()
            .expect("mirstep starts");
        text(&output).replace('\n', " ")
    }

    #[test]
    fn the_level_and_the_selector_are_found_by_reproducing_the_assembly() {
        for (opt, llc, found) in [
            ("-O3", "-O3", "That takes -O3."),
            ("-O3", "-O3 -global-isel", "That takes -O3 -global-isel."),
            ("", "-O0", "That takes -O0."),
        ] {
            let root = tempfile::tempdir().unwrap();
            built(root.path(), opt, llc);
            let said = run("blame", root.path());
            assert!(said.contains(&format!("reproduces it. {found}")), "{said}");
            assert_eq!(
                said.contains("unused_library_function"),
                opt.is_empty(),
                "{said}"
            );
        }
    }

    #[test]
    fn every_command_says_that_a_build_is_not_reproduced() {
        let root = tempfile::tempdir().unwrap();
        let assembly = built(root.path(), "-O3", "-O3");
        let own = std::fs::read_to_string(&assembly).unwrap();
        write(
            &assembly,
            &own.replace("\ts_cbranch_scc", "\ts_nop 7\n\ts_cbranch_scc"),
        );
        for name in [
            "trace", "run", "check", "blame", "advise", "compare", "report",
        ] {
            let said = run(name, root.path());
            assert!(said.contains("does not reproduce"), "{name}: {said}");
        }
        assert!(run("trace", root.path()).contains("is assumed"));
    }

    #[test]
    fn damaged_files_are_named() {
        let root = tempfile::tempdir().unwrap();
        let assembly = built(&root.path().join("whole"), "-O3", "-O3");
        let own = std::fs::read_to_string(assembly).unwrap();
        let folder = triton_folder(&root.path().join("damaged"));
        write(&folder.join("k.json"), &OPTIONS[..20]);
        write(&folder.join("k.amdgcn"), &own[..own.len() / 2]);
        let said = run("blame", &folder);
        for wanted in ["k.json is damaged", "k.amdgcn is cut off", "8 bank moves"] {
            assert!(said.contains(wanted), "{said}");
        }
    }

    #[test]
    fn python_imports_no_triton_that_came_with_an_input_even_for_llc() {
        let root = tempfile::tempdir().unwrap();
        let planted = root.path().join("planted");
        let code = format!("open({planted:?}, 'w')\n__version__ = '3.9.0'\n");
        let first = triton_folder(&root.path().join("a"));
        let second = triton_folder(&root.path().join("b"));
        for file in [
            "deep/triton/__init__.py",
            "deep/sitecustomize.py",
            "deep/json.py",
        ] {
            write(&second.join(file), &code);
        }
        let mut command = command(&["compare".as_ref(), &first, &second]);
        command
            .env("PYTHONPATH", second.join("deep"))
            .current_dir(second.join("deep"));
        let said = text(&command.output().unwrap());
        assert!(said.contains("Triton 3.9.0") && !planted.exists(), "{said}");
    }
}
