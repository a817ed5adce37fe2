//! The job array, with a script in `sbatch`'s place. `scripts/slurm-smoke` tries a real Slurm.

use crate::lab::{Ended, Lab, assert_holds};

#[test]
fn an_arrays_tasks_give_a_local_runs_scores_in_any_order() {
    let (local, lab) = (Lab::new(), Lab::new());
    local.reproduce("--seeds 0,1");
    lab.script("bin/sbatch", r#"printf '%s\n' "$@""#);
    let submit = || {
        let mut command =
            lab.command("slurm tiny.toml --out out --seeds 0,1 --jobs 2 -- --partition=gpu");
        Ended::of(command.env("PATH", lab.path("bin"))).succeeded().stdout
    };

    let arguments = submit();
    let script = arguments.trim_end().strip_prefix("--partition=gpu\n").unwrap();
    assert_holds(&lab.read(script), &["#SBATCH --array=0-2%2\n", "#SBATCH --requeue\n"]);
    lab.write("tiny.toml", lab.read("tiny.toml") + "not valid");
    for task in ["2", "0", "1", "2"] {
        Ended::of(lab.isolated("sh").arg(script).env("SLURM_ARRAY_TASK_ID", task)).succeeded();
    }
    lab.assert_same_scores(&local);

    lab.write("tiny.toml", local.read("tiny.toml"));
    assert_holds(&submit(), &["Nothing to submit"]);
}

#[test]
fn runs_past_the_largest_array_go_in_another_and_use_the_nodes_cores() {
    let lab = Lab::new();
    lab.script("bin/sbatch", r#"echo "$1""#);
    lab.script("bin/scontrol", "echo 'MaxArraySize            = 2'");
    let mut command = lab.command("slurm tiny.toml --out out --seeds 0,1 --jobs 3");
    let scripts = Ended::of(command.env("PATH", lab.path("bin"))).succeeded().stdout;
    let [first, second] = scripts.lines().collect::<Vec<_>>()[..] else { panic!("{scripts}") };
    assert_holds(&lab.read(first), &["--array=0-1%2\n"]);
    assert_holds(&lab.read(second), &["--array=0-0%1\n"]);

    for (script, task) in [(first, "0"), (first, "1"), (second, "0")] {
        let mut task_of = lab.isolated("sh");
        task_of.arg(script).env("SLURM_ARRAY_TASK_ID", task).env("SLURM_CPUS_ON_NODE", "3");
        Ended::of(task_of.env_remove("SLURM_CPUS_PER_TASK")).succeeded();
    }
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "dsg-seg/1", "never-cut"]);
    assert!(lab.finished().values().all(|record| record.machine.threads == 3));
}
