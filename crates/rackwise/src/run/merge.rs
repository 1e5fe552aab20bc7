//! Joins the shards in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rackwise_topology::hostlist;
use rayon::prelude::*;

use super::Results;
use super::stored::{self, Body, Flaw, Header};
use crate::sweep::{Batch, Shard, Sweep};
use crate::table::Table;
use crate::{Error, OutputFolder, Scenario};

/// A message names at most this many files.
const MOST_NAMED: usize = 3;

/// Writes the files that one run of the shards' scenario would, and returns its table. It reads no input
/// of that scenario. The shards stay.
pub fn merge(folder: &Path) -> Result<Table, Error> {
    let (header, bodies) = read_all(folder)?;
    let scenario = Scenario::parse(&header.scenario, &folder.join(stored::name_of(header.shard)))?;
    let results = Results::prepare(&scenario, folder, header.origin.as_deref())?;
    let (mut batches, mut files) = (Vec::<Batch>::new(), Vec::new());
    for body in bodies {
        batches.extend(body.batches);
        files.extend(body.files);
    }
    let sweep = Sweep::new(&scenario, true)?;
    let mut runs: Vec<u32> = batches.iter().flat_map(|batch| &batch.runs).copied().collect();
    runs.par_sort_unstable();
    let is_plain = |name: &str| {
        Path::new(name).file_name().is_some_and(|it| it == name) && !name.starts_with('.')
    };
    if !runs.into_iter().eq(0..sweep.runs() as u32)
        || !batches.iter().all(|batch| batch.is_sound(sweep.runs()))
        || !files.iter().all(|file| is_plain(&file.0))
    {
        return Err(Error::file(
            folder,
            "the shards do not hold each run exactly once",
            "remove them, and run them all again with one build of rackwise",
        ));
    }
    let (table, files) = match scenario.is_sweep() {
        true => scenario.files_of_sweep(&sweep, &batches),
        false => (
            batches
                .into_iter()
                .flat_map(|batch| batch.rows)
                .next()
                .map(|rows| rows.table)
                .unwrap_or_default(),
            files,
        ),
    };
    results.write(files).map(|()| table)
}

/// The header of shard 1 and each shard's body, if the folder has exactly the shards of one scenario.
fn read_all(folder: &Path) -> Result<(Header, Vec<Body>), Error> {
    let shard_of = |path: PathBuf| Some((stored::named(path.file_name()?.to_str()?)?, path));
    let mut found: Vec<(Shard, PathBuf)> = OutputFolder::new(folder, &[])?
        .starting_with("shard-")
        .into_iter()
        .filter_map(shard_of)
        .collect();
    found.sort_by_key(|(shard, _)| (shard.count, shard.number));
    let Some(&(last, _)) = found.last() else {
        return Err(Error::file(
            folder,
            "there is no shard here",
            "run `rackwise run SCENARIO --out DIR --shard I/N` for each I from 1 to N",
        ));
    };
    let read: Vec<_> = found.par_iter().map(|(_, path)| stored::read(path)).collect();
    let reference = commonest(read.iter().flatten().map(|(header, _)| header)).cloned();
    let count = reference.as_ref().map_or(last.count, |header| header.shard.count);

    let (mut faults, mut strays, mut bodies) = (Vec::new(), Vec::new(), BTreeMap::new());
    let mut disagree = false;
    for (&(shard, _), outcome) in found.iter().zip(read) {
        let fault = match outcome {
            Err(flaw) => {
                strays.extend((flaw != Flaw::Damaged).then(|| stored::name_of(shard)));
                flaw.describe().to_owned()
            }
            Ok((header, _)) if header.shard != shard => format!("holds shard {}", header.shard),
            Ok((header, body)) => match reference.as_ref().and_then(|it| it.difference(&header)) {
                Some(difference) => {
                    disagree |= shard.count == count;
                    difference
                }
                None => {
                    bodies.insert(shard.number, body);
                    continue;
                }
            },
        };
        faults.push(format!("{} {fault}", stored::name_of(shard)));
        strays.extend((shard.count != count).then(|| format!("shard-*-of-{}.jsonl", shard.count)));
    }
    let again: Vec<u32> = (1..=count).filter(|number| !bodies.contains_key(number)).collect();
    if let (Some(header), true) = (reference, faults.is_empty() && again.is_empty()) {
        return Ok((header, bodies.into_values().collect()));
    }

    if faults.len() > MOST_NAMED {
        let more = faults.split_off(MOST_NAMED).len();
        faults.push(format!("{more} more cannot be used"));
    }
    let is_missing = |&number: &u32| {
        found
            .binary_search_by_key(&(count, number), |(shard, _)| (shard.count, shard.number))
            .is_err()
    };
    let missing: Vec<u32> = again.iter().copied().filter(is_missing).collect();
    faults.extend(match missing[..] {
        [] => None,
        [one] => Some(format!("shard {one} of {count} is missing")),
        _ => Some(format!("shards {} of {count} are missing", ranges(&missing))),
    });
    strays.dedup();
    strays.truncate(MOST_NAMED);
    let remove = (!strays.is_empty()).then(|| format!("move {} away", strays.join(" and ")));
    let rerun = match again[..] {
        [] => None,
        [one] => Some(format!("run shard {one} again, with --shard {one}/{count}")),
        _ => Some(format!("run shards {} again, each with --shard I/{count}", ranges(&again))),
    };
    let mut remedy = remove.into_iter().chain(rerun).collect::<Vec<_>>().join(", and ");
    remedy.extend(disagree.then_some(
        ". If it is the others that are out of date, run all: each that is current is skipped",
    ));
    Err(Error::file(folder, faults.join(", and "), remedy))
}

/// The first header of the greatest group that can be joined.
fn commonest<'a>(headers: impl Iterator<Item = &'a Header>) -> Option<&'a Header> {
    let mut groups: Vec<(&Header, usize)> = Vec::new();
    for header in headers {
        match groups.iter_mut().find(|(first, _)| first.difference(header).is_none()) {
            Some((_, size)) => *size += 1,
            None => groups.push((header, 1)),
        }
    }
    groups.into_iter().rev().max_by_key(|group| group.1).map(|group| group.0)
}

/// `2,5-7`, as `sbatch --array` takes them.
fn ranges(numbers: &[u32]) -> String {
    let names: Vec<String> = numbers.iter().map(u32::to_string).collect();
    hostlist::compress(names.iter().map(String::as_str)).replace(['[', ']'], "")
}
