//! Tries the `sbatch` script and the hostfile on a real Slurm, which runs on this machine alone.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

const NODE: &str = "node1";
/// Everything here means something to a shell or to Slurm.
const AWKWARD_NAME: &str = "it's $(touch oops) `id` 100%j\n\"JOB\"";

/// Run a sharded sweep and a hostfile through a throwaway Slurm. It needs root, and Debian's slurmctld,
/// slurmd, slurm-client and iproute2
#[derive(clap::Args)]
pub(crate) struct Slurm {
    /// The command to try. This task gives it to itself, once it is cut off from the network
    #[arg(long, hide = true)]
    isolated: Option<std::path::PathBuf>,
}

impl Slurm {
    pub(crate) fn run(self) -> Result<()> {
        let shell = Shell::new()?;
        let Some(rackwise) = self.isolated else {
            if !crate::is_root(&shell)
                || cmd!(shell, "unshare --net true").quiet().ignore_stderr().run().is_err()
            {
                eprintln!("SKIPPED: the test against Slurm needs root and network namespaces.");
                return Ok(());
            }
            // These daemons trust anyone, so they get a network of their own.
            let (this, rackwise) = (std::env::current_exe()?, crate::build_command(&shell)?);
            return Ok(cmd!(shell, "unshare --net {this} slurm --isolated {rackwise}")
                .quiet()
                .run()?);
        };
        let folder = shell.create_temp_dir()?;
        shell.change_dir(folder.path());
        let _daemons = start(&shell, folder.path())?;
        sweep(&shell, &rackwise)?;
        hostfile(&shell, &rackwise)?;
        println!("Slurm ran a sweep's shards and their merge, and a job from its hostfile.");
        Ok(())
    }
}

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        // Unlike a kill, this lets it take its helpers down too.
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

fn start(shell: &Shell, folder: &Path) -> Result<Vec<Daemon>> {
    cmd!(shell, "ip link set lo up").quiet().run().context("this task needs iproute2")?;
    // With no address but 127.0.0.1, the resolver takes IPv4 for unconfigured.
    cmd!(shell, "ip address add 127.0.1.1/8 dev lo").quiet().run()?;
    let (host, at) = (cmd!(shell, "hostname -s").quiet().read()?, folder.display());
    let configuration = folder.join("slurm.conf");
    shell.write_file(
        &configuration,
        format!(
            "ClusterName=rackwise\nSlurmUser=root\nSlurmctldHost={host}(127.0.0.1)\n\
             AuthType=auth/none\nCredType=cred/none\nMpiDefault=none\nTaskPlugin=task/none\nProctrackType=proctrack/linuxproc\n\
             SelectType=select/cons_tres\nSlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0,sched_interval=1\n\
             StateSaveLocation={at}/state\nSlurmdSpoolDir={at}/spool\nSlurmctldPidFile={at}/slurmctld.pid\nSlurmdPidFile={at}/slurmd.pid\n\
             NodeName={NODE} NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2\nPartitionName=all Nodes={NODE} Default=YES\n"
        ),
    )?;
    shell.set_var("SLURM_CONF", &configuration);
    let daemon = |name: &str| -> Result<Daemon> {
        let log = File::create(folder.join(format!("{name}.log")))?;
        let child = Command::new(name)
            .arg("-D")
            .env("SLURM_CONF", &configuration)
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn();
        Ok(Daemon(child.with_context(|| format!("this task needs Debian's {name}"))?))
    };
    let daemons = vec![daemon("slurmctld")?, daemon("slurmd")?];
    wait_for(shell, "sinfo", "idle")?;
    Ok(daemons)
}

/// Waits until `sinfo` or `squeue` lists exactly these states.
fn wait_for(shell: &Shell, program: &str, states: &str) -> Result<()> {
    let started = Instant::now();
    while !cmd!(shell, "{program} --noheader --format=%t")
        .quiet()
        .ignore_stderr()
        .read()
        .is_ok_and(|found| found == states)
    {
        if started.elapsed() > Duration::from_secs(120) {
            bail!(
                "{program} never listed `{states}`:\n{}{}",
                shell.read_file("slurmctld.log")?,
                shell.read_file("slurmd.log")?
            );
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}

fn sweep(shell: &Shell, rackwise: &Path) -> Result<()> {
    let (scenario, out) = (format!("{AWKWARD_NAME}.toml"), shell.current_dir().join(AWKWARD_NAME));
    shell.write_file(&scenario, cmd!(shell, "{rackwise} example sweep").quiet().read()?)?;
    cmd!(shell, "{rackwise} run {scenario} --seed 7 --out whole")
        .quiet()
        .ignore_stdout()
        .ignore_stderr()
        .run()?;
    let script = cmd!(shell, "{rackwise} sbatch {scenario} --seed 7 --shards 4 --out {out}")
        .quiet()
        .read()?;
    cmd!(shell, "sh -c {script} submit --time=5").quiet().run()?;
    wait_for(shell, "squeue", "")?;

    let log = shell.read_file(out.join("slurm-merge.log")).context("the merge did not run")?;
    for file in shell.read_dir("whole")? {
        let merged = shell
            .read_binary_file(out.join(file.file_name().unwrap_or_default()))
            .with_context(|| format!("the merge said: {log}"))?;
        ensure!(
            merged == shell.read_binary_file(&file)?,
            "the merge differs from one run in {}",
            file.display()
        );
    }
    ensure!(
        !shell.path_exists("oops") && !out.join("oops").exists(),
        "the script ran a part of a file's name"
    );
    Ok(())
}

fn hostfile(shell: &Shell, rackwise: &Path) -> Result<()> {
    shell.write_file("topology.conf.txt", format!("SwitchName=top Nodes={NODE},node2\n"))?;
    cmd!(shell, "{rackwise} job topology.conf.txt --bandwidth 1GB/s --size 1MB --hosts {NODE} --ranks-per-server 2 --out job").quiet().ignore_stdout().ignore_stderr().run()?;
    let nodes = cmd!(shell, "srun --distribution=arbitrary printenv SLURMD_NODENAME")
        .env("SLURM_HOSTFILE", "job/hostfile")
        .quiet()
        .read()?;
    ensure!(nodes == format!("{NODE}\n{NODE}"), "srun started the ranks on: {nodes}");
    Ok(())
}
