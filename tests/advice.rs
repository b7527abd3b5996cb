//! `advise` with real compilers: its edits are made to real source, and its folder is loaded by Triton itself.

#![cfg(test)]
#![cfg(feature = "llc-tests")]

use serde_json::Value as Json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HIP: &str = "-x hip --offload-arch=gfx942 --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O3 -S -gline-tables-only";

fn run(command: &mut Command) -> (String, String) {
    let output = command.output().expect("it starts");
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    (stdout, stderr)
}

fn advise(input: &Path, compiles: u32) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
    command
        .arg("advise")
        .arg(input)
        .args(["--json", "--compiles", &compiles.to_string()]);
    command
}

fn objects(command: &mut Command) -> Vec<Json> {
    let (stdout, _) = run(command);
    stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn text<'a>(object: &'a Json, key: &str) -> &'a str {
    object[key].as_str().unwrap()
}

fn in_tests(name: &str) -> PathBuf {
    Path::new(ROOT).join("tests").join(name)
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Leaves a build in the folder, and gives its assembly.
fn clang(folder: &Path, source: &str) -> String {
    fs::write(folder.join("k.hip"), source).unwrap();
    run(Command::new("clang-22")
        .args(HIP.split(' '))
        .args(["-save-temps", "k.hip"])
        .current_dir(folder));
    fs::read_to_string(folder.join("k-hip-amdgcn-amd-amdhsa-gfx942.s")).unwrap()
}

/// No waterfall loop is left. On gfx942, one wait state must part a VALU write from a readfirstlane of its result.
fn assert_scalar(assembly: &str) {
    assert!(!assembly.contains("s_cbranch_execnz"), "{assembly}");
    let is_code =
        |line: &&str| line.starts_with('\t') && !line.trim_start().starts_with(['.', ';']);
    let code: Vec<Vec<_>> = assembly
        .lines()
        .filter(is_code)
        .map(|line| line.split_whitespace().collect())
        .collect();
    let reads: Vec<_> = code
        .windows(2)
        .filter(|pair| pair[1][0] == "v_readfirstlane_b32")
        .collect();
    assert!(!reads.is_empty(), "{assembly}");
    for pair in reads {
        let writes_it =
            pair[0][0].starts_with("v_") && pair[0][1].trim_end_matches(',') == pair[1][2];
        assert!(!writes_it, "{pair:?}");
    }
}

#[test]
fn llc_finds_the_root_of_a_waterfall_in_a_function_that_was_inlined() {
    let folder = tempfile::tempdir().unwrap();
    let source = include_str!("advice/rows.hip");
    for quotient in [
        "id() >> 6",
        "id() / 192",
        "__builtin_amdgcn_workitem_id_y()",
    ] {
        assert!(
            clang(folder.path(), &source.replace("QUOTIENT", quotient))
                .contains("s_cbranch_execnz")
        );
        let best = &objects(&mut advise(folder.path(), 2))[0];
        assert_eq!(
            best["change"],
            "make the value in wave_number() at k.hip:3 scalar"
        );
        assert!(
            text(best, "how").contains("through `__builtin_amdgcn_readfirstlane(x)`"),
            "{best}"
        );
        assert!(
            text(best, "condition").contains("a multiple of 64"),
            "{best}"
        );
        assert_eq!(best["check"]["values"], "same");
        assert_scalar(&clang(
            folder.path(),
            &source.replace(
                "QUOTIENT",
                &format!("__builtin_amdgcn_readfirstlane({quotient})"),
            ),
        ));
    }
}

#[test]
fn llc_offers_no_readfirstlane_of_a_value_that_differs_between_lanes() {
    let folder = tempfile::tempdir().unwrap();
    clang(
        folder.path(),
        &include_str!("advice/rows.hip").replace("QUOTIENT", "id() >> 5"),
    );
    for input in [
        folder.path(),
        &in_tests("verdicts/flip-advice-miscompiles.ll"),
    ] {
        for found in objects(&mut advise(input, 4)) {
            assert_eq!(found["condition"], Json::Null, "{found}");
        }
    }
}

#[test]
fn llc_gives_clang_an_edit_that_it_does_not_delete() {
    let folder = tempfile::tempdir().unwrap();
    let source = include_str!("advice/converted.hip");
    assert!(clang(folder.path(), source).contains("s_cbranch_execnz"));
    let best = &objects(&mut advise(folder.path(), 2))[0];
    assert_eq!(best["change"], "make the value at k.hip:2 scalar");
    let edit = text(best, "how").split('`').nth(1).unwrap();
    assert_scalar(&clang(folder.path(), &source.replace("/* EDIT */", edit)));
}

#[test]
fn llc_starts_once_for_each_change_however_many_kernels_there_are() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (llc, log) = (folder.path().join("llc-22"), folder.path().join("starts"));
    let real = which::which("llc-22").unwrap();
    fs::write(
        &llc,
        format!(
            "#!/bin/sh\necho >> {}\nexec {} \"$@\"\n",
            log.display(),
            real.display()
        ),
    )
    .unwrap();
    fs::set_permissions(&llc, fs::Permissions::from_mode(0o755)).unwrap();
    let one = include_str!("builds/waterfall.ll")
        .split("attributes #0")
        .next()
        .unwrap();
    let lines = one.lines().skip(2).map(|line| {
        line.split(", !dbg")
            .next()
            .unwrap()
            .replace(" #0 !dbg !3", "")
    });
    let kernel = lines
        .collect::<Vec<_>>()
        .join("\n")
        .replace("%next, %n", "%next, 8");
    let starts = [2, 12].map(|count| {
        let kernels: String = (0..count)
            .map(|number| kernel.replace("@offset", &format!("@k{number}")))
            .collect();
        let input = folder.path().join("many.ll");
        fs::write(&input, kernels).unwrap();
        fs::write(&log, "").unwrap();
        let options = [
            "--mtriple",
            "amdgcn-amd-amdhsa",
            "--mcpu",
            "gfx942",
            "--llc",
        ];
        let found = objects(advise(&input, 5).args(options).arg(&llc));
        assert_eq!(
            found
                .iter()
                .filter(|own| own["change"] == "make the value %index scalar")
                .count(),
            count
        );
        fs::read_to_string(&log).unwrap().len()
    });
    assert_eq!(starts[0], starts[1]);
}

#[test]
fn llc_writes_the_chosen_change_and_says_which_option_gives_the_same() {
    let root = tempfile::tempdir().unwrap();
    let (input, folder) = (in_tests("builds/rescale.ll"), root.path().join("out"));
    let refused = advise(&input, 1)
        .args(["--change", "9", "--write"])
        .arg(&folder)
        .output()
        .unwrap();
    assert_eq!(
        (refused.status.code(), names_in(root.path())),
        (Some(2), Vec::new())
    );

    run(advise(&input, 1)
        .args(["--change", "1", "--write"])
        .arg(&folder));
    let [assembly, note] = names_in(&folder).try_into().unwrap();
    let note = fs::read_to_string(folder.join(note))
        .unwrap()
        .replace('\n', " ");
    for phrase in [
        "do that instead. Give llc `-amdgpu-mfma-vgpr-form=1`",
        "bank moves 8 → 0",
        "passes the verifier",
    ] {
        assert!(note.contains(phrase), "{note}");
    }
    let command = note
        .split('`')
        .find(|part| part.starts_with("clang "))
        .unwrap();
    run(Command::new("clang-22")
        .args(command.split(' ').skip(1))
        .current_dir(&folder));
    assert!(
        !fs::read_to_string(folder.join(assembly))
            .unwrap()
            .contains("v_accvgpr")
    );
}

#[test]
fn llc_does_not_finish_from_mir_what_would_change_the_scope_of_a_fence() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("fences.ll");
    let has_rule = |first_scope: &str| {
        let other = format!(
            "define amdgpu_kernel void @other() #0 {{\n  fence syncscope(\"{first_scope}\") release\n  ret void\n}}\ndefine"
        );
        let fenced = include_str!("builds/rescale.ll").replace(
            "  ret void",
            "  fence syncscope(\"agent\") release\n  ret void",
        );
        fs::write(&input, fenced.replacen("define", &other, 1)).unwrap();
        let found = objects(&mut advise(&input, 9));
        found
            .iter()
            .any(|own| own["change"] == "the rule preserve-agpr")
    };
    assert!(has_rule("agent"));
    assert!(!has_rule("wavefront"));
}

/// A Triton that `tools/get-llc` installs, with a cache of its own.
struct Triton {
    packages: PathBuf,
    home: tempfile::TempDir,
}

impl Triton {
    fn with_llvm(version: &str) -> Triton {
        let (llc, _) = run(Command::new(Path::new(ROOT).join("tools/get-llc")).arg(version));
        let packages = Path::new(llc.trim()).parent().unwrap().to_owned();
        Triton {
            packages,
            home: tempfile::tempdir().unwrap(),
        }
    }

    /// The assembly of each kernel that the script compiles, and its warnings.
    fn compile(&self, script: &str) -> (Vec<String>, String) {
        let home = self.home.path();
        fs::write(home.join("script.py"), script).unwrap();
        let paths = [
            self.packages.clone(),
            home.join("tuned"),
            in_tests("advice"),
        ];
        let mut python = Command::new("python3");
        python
            .args(["-B", "script.py"])
            .current_dir(home)
            .env("TRITON_CACHE_DIR", home.join("cache"));
        let (stdout, stderr) = run(python.env("PYTHONPATH", std::env::join_paths(paths).unwrap()));
        (
            stdout
                .lines()
                .map(|path| fs::read_to_string(path).unwrap())
                .collect(),
            stderr,
        )
    }

    fn advise(&self, compiles: u32) -> Command {
        let mut command = advise(&self.home.path().join("cache"), compiles);
        command.env("PYTHONPATH", &self.packages);
        command
    }
}

#[test]
fn llc_of_triton_takes_the_edit_that_is_advised_for_it() {
    for version in ["23", "24"] {
        let triton = Triton::with_llvm(version);
        let script = include_str!("advice/skipping.py");
        assert!(triton.compile(script).0[0].contains("s_cbranch_execnz"));
        let best = &objects(&mut triton.advise(2))[0];
        assert_eq!(best["change"], "make the value at script.py:10 scalar");
        let (_, definition) = text(best, "how")
            .split_once("beside the kernel:\n")
            .unwrap();
        let definition: Vec<_> = definition
            .lines()
            .map_while(|line| line.strip_prefix("    "))
            .collect();
        let edited = script
            .replace("# DEFINITION", &definition.join("\n"))
            .replace("data + skip", "data + first_lane(skip)");
        assert_scalar(&triton.compile(&edited).0[0]);
    }
}

#[test]
fn llc_of_triton_loads_the_folder_for_that_kernel_alone() {
    const HOOK: &str = "import sys, triton
def hook(*stages):
    print('the earlier hook ran', len(stages), file=sys.stderr)
    return 'earlier', 'earlier'
triton.knobs.runtime.add_stages_inspection_hook = hook
";
    for version in ["23", "24"] {
        let triton = Triton::with_llvm(version);
        let (stock, _) = triton.compile("from matmul import build\nbuild(1.0)");
        let folder = triton.home.path().join("tuned");
        run(triton.advise(1).arg("--write").arg(&folder));
        let written = fs::read_to_string(folder.join(&names_in(&folder)[0])).unwrap();
        assert_ne!(written, stock[0]);

        let script = format!(
            "{HOOK}import mirstep_kernels\nfrom matmul import build\nbuild(1.0)\nbuild(2.0)\nbuild(3.0)"
        );
        let (loaded, warnings) = triton.compile(&script);
        assert_eq!(loaded[0], written);
        assert!(loaded[1] != written && loaded[2] != written);
        assert_eq!(warnings.matches("UserWarning: mirstep_kernels: matmul is compiled as usual, since its IR has changed").count(), 1, "{warnings}");
        assert_eq!(
            warnings.matches("the earlier hook ran 5").count(),
            3,
            "{warnings}"
        );
        assert_eq!(
            triton.compile("from matmul import build\nbuild(1.0)").0,
            stock
        );
    }
}
