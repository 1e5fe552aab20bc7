//! The `rackwise` command, as its users run it.

mod allocation;
mod election;
mod folder;
mod job;
mod limits;
mod manual;
mod output;
mod power;
mod saved_files;
mod scenarios;
mod sweeps;
mod topology;
mod traffic;
mod workspace;
