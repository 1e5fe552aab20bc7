//! The `rackwise` command, as its users run it.

mod allocation;
mod election;
mod folder;
mod manual;
mod output;
mod power;
mod scenarios;
mod topology;
mod traffic;
mod workspace;
