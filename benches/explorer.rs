//! The native pass and the explorer on the big kernel. Making that input takes python3 and llc-22.

use criterion::{Criterion, criterion_group, criterion_main};
use mirstep::harness::{Screen, run};
use std::process::Command;
use std::time::Duration;

const SIZE: (u16, u16) = (200, 60);

fn big_kernel() -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    let made = Command::new("python3")
        .arg(format!("{root}/benches/inputs.py"))
        .status()
        .expect("python3 starts");
    assert!(made.success(), "benches/inputs.py needs llc-22");
    std::fs::read(format!("{root}/target/bench-inputs/big.mir"))
        .expect("benches/inputs.py writes the big kernel")
}

/// What llc prints as it finishes the big kernel.
fn big_log() -> Vec<u8> {
    let kernel = format!("{}/target/bench-inputs/big.mir", env!("CARGO_MANIFEST_DIR"));
    let mut llc = Command::new("llc-22");
    llc.args([
        "-mtriple=amdgcn-amd-amdhsa",
        "-mcpu=gfx1100",
        "-start-before=si-fix-sgpr-copies",
    ]);
    llc.args([
        "-print-before=si-fix-sgpr-copies",
        "-print-changed=quiet",
        "-o",
        "-",
        &kernel,
    ]);
    llc.output().expect("llc-22 starts").stderr
}

/// A key is timed with its redraw, between the keys that lead up to it and those that undo it. A job that it
/// starts is not.
fn time_key(
    criterion: &mut Criterion,
    mut screen: Screen,
    (name, before, key, after): (&str, &str, &str, &str),
) {
    screen.press(before);
    screen.once_done();
    let mut timed = || {
        let start = std::time::Instant::now();
        screen.press(key);
        let elapsed = start.elapsed();
        screen.once_done().press(after);
        screen.once_done();
        elapsed
    };
    criterion.bench_function(name, |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| timed()).sum())
    });
}

fn benchmarks(criterion: &mut Criterion) {
    let kernel = big_kernel();
    let open = || Screen::exploring(&kernel, SIZE).expect("the big kernel opens");
    criterion.bench_function("parse, run and print", |bencher| {
        bencher.iter(|| run(&kernel, "llvm22"))
    });
    criterion.bench_function("first frame", |bencher| bencher.iter_with_large_drop(open));

    let keys = [
        ("step", "G [", "→", "←"),
        ("jump to the end", "g", "G", "g"),
        ("why", "G", "w", "Esc"),
        ("who wrote this line", "G", "b", "Esc"),
        ("evidence of a score", "g / Tab s c o r e Enter", "s", ""),
        ("next use", "G", "u", "Backspace"),
        ("search with no match", "G / z z z Enter", "n", ""),
        ("continue with no hit", "g B % 9 9 9 9 9 9 Enter", "c", ""),
        ("overview", "G", "v", "Esc"),
        ("palette", "G :", "w", "Backspace"),
        ("map", "G", "m", "Esc"),
        ("accumulators", "G", "a", "Esc"),
        ("flip", "g / Tab s c o r e Enter", "f", "Esc f"),
    ];
    for timed in keys {
        time_key(criterion, open(), timed);
    }

    let log = big_log();
    let keys_on_log = [
        ("next pass", "2", "→", "←"),
        ("follow a line", "2", ">", "<"),
        ("next costly line of assembly", "A", "y", "Y"),
        ("summary", "2", "1", "2"),
    ];
    for timed in keys_on_log {
        let screen = Screen::exploring(&log, SIZE).expect("the log opens");
        time_key(criterion, screen, timed);
    }
}

criterion_group! {
    name = all;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = benchmarks
}
criterion_main!(all);
