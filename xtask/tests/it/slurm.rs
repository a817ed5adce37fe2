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
