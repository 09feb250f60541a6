//! Measuring, and printing the rows as a Markdown table.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::workspace::{Job, run};

const WARM_UP: usize = 5;
const RUNS: usize = 101;
const MOST_MEGABYTES: f64 = 20.0;

pub struct Table;

impl Table {
    pub fn start() -> Self {
        println!("| Work | Baseline | padlog | Baseline | Ratio | At most | Met |");
        println!("|---|---|--:|--:|--:|--:|---|");
        Self
    }

    /// Runs the two jobs in turns, so that a busy moment slows both, and compares the medians.
    pub fn compare(
        &self,
        (work, job): (&str, Job<'_>),
        (name, baseline): (&str, Job<'_>),
        target: f64,
    ) {
        rustix::fs::sync();
        let mut times = [Vec::new(), Vec::new()];
        for n in 0..WARM_UP + RUNS {
            for side in [n % 2, 1 - n % 2] {
                let command = [&job, &baseline][side](n);
                let started = Instant::now();
                run(command);
                times[side].push(started.elapsed().as_secs_f64() * 1e3);
            }
        }
        let [ours, theirs] = times.map(|mut times| {
            times.drain(..WARM_UP);
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        });
        let ratio = ours / theirs;
        println!(
            "| {work} | {name} | {ours:.2} ms | {theirs:.2} ms | {ratio:.2}× | {target}× | {} |",
            verdict(ratio <= target)
        );
    }

    pub fn disk(&self, work: &str, [loose, packed]: [u64; 2]) {
        println!("| Disk for each {work} | | {loose} B loose, {packed} B packed | | | | |");
    }

    pub fn bytes(&self, work: &str, bytes: u64, most: u64) {
        println!("| {work} | | {bytes} B | | | {most} B | {} |", verdict(bytes <= most));
    }

    /// Peak resident memory, as GNU time reports it.
    pub fn memory(&self, work: &str, job: &Job<'_>) {
        let inner = job(0);
        let mut timed = Command::new("time");
        timed
            .args(["-f", "%M"])
            .arg(inner.get_program())
            .args(inner.get_args())
            .current_dir(inner.get_current_dir().unwrap());
        timed.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output =
            timed.stdin(Stdio::null()).output().ok().filter(|output| output.status.success());
        let kibibytes = output.and_then(|output| {
            String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<f64>().ok()
        });
        match kibibytes.map(|kibibytes| kibibytes * 1024.0 / 1e6) {
            Some(peak) => println!(
                "| Peak memory, {work} | | {peak:.1} MB | | | {MOST_MEGABYTES} MB | {} |",
                verdict(peak <= MOST_MEGABYTES)
            ),
            None => {
                println!("| Peak memory, {work} | | needs GNU time | | | {MOST_MEGABYTES} MB | |")
            }
        }
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "yes" } else { "**no**" }
}
