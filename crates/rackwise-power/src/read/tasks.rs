//! A file of tasks.

use foldhash::HashMap;
use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Number, ParseError, Reading, Seconds, suggest};

use crate::{Host, MAX_TASKS, Task};

const FIELDS: [Field; 5] = [
    Field::required(&["arrival_s", "arrival", "arrival_time", "submit"]).with_unit(),
    Field::required(&["work"]),
    Field::optional(&["host"]),
    Field::optional(&["deadline_s", "deadline"]).with_unit(),
    Field::optional(&["client"]),
];
const HOST: usize = 2;
const DEADLINE: usize = 3;
const CLIENT: usize = 4;

/// Reads the columns `arrival_s` and `work`, and optionally `host`, `deadline_s` and `client`.
/// Clients are numbered as they first appear.
pub fn tasks(text: &str, hosts: &[Host]) -> Result<Reading<Vec<Task>>, ParseError> {
    let sheet = Sheet::new(text, &FIELDS)?;
    let names = || hosts.iter().map(|host| host.name.as_str());
    let by_name: HashMap<&str, u32> = names().zip(0..).collect();
    let (mut tasks, mut clients) = (Vec::new(), HashMap::default());
    let has_clients = sheet.heading(CLIENT).is_some();
    sheet.each_row(|row| {
        let mut task =
            Task::new(row.required::<Seconds>(0)?.seconds(), row.required::<Number>(1)?.value());
        task.deadline = row.optional(DEADLINE)?.map_or(f64::INFINITY, Seconds::seconds);
        if let Some(name) = row.optional_text(HOST) {
            task.host = by_name.get(name).copied();
            if task.host.is_none() && name != "-" {
                let remedy = suggest(name, names(), "use the hosts' names");
                return Err(row.fault(HOST, format!("there is no host `{name}`"), remedy));
            }
        }
        if has_clients {
            let next = clients.len() as u32;
            task.client = *clients.entry(row.optional_text(CLIENT)).or_insert(next);
        }
        if !task.is_in_range() {
            return Err(row.fault_in_line(
                "this task is out of range",
                "give times up to 1e15 s and work up to 1e30",
            ));
        } else if tasks.len() == MAX_TASKS {
            return Err(row.fault_in_line(
                format!("this passes the limit of {MAX_TASKS} tasks"),
                "use fewer",
            ));
        }
        tasks.push(task);
        Ok(())
    })?;
    Ok(sheet.reading(tasks))
}
