use serde_json::{Value, json};

use crate::folder::{Folder, column};

const RUN: &str = "energy --hosts h.csv --tasks t.csv";

fn two_hosts() -> Folder {
    Folder::new()
        .with("h.csv", "name,cores,speed,idle_w,first_w,max_w\na,2,1,100,150,200\nb,1,2,50,80,80\n")
        .with("t.csv", "arrival_s,host,work,deadline_s\n8,b,2,\n0,a,4,4\n3,b,4,9\n")
}

#[test]
fn policies_share_a_horizon_and_tasks_keep_their_order() {
    let folder = two_hosts().with("price.csv", "time,price\n0,3600000\n1,0\n");
    assert_eq!(
        column(&folder.rows(&format!("{RUN} --policy pinned --table tasks")), "finish_s"),
        [9, 4, 5]
    );
    let rows = folder.rows(&format!("{RUN} --policy pinned,round-robin --price price.csv"));
    // Round robin gives the last task to the slow host.
    assert_eq!(column(&rows, "makespan_s"), [9, 10]);
    assert_eq!(column(&rows, "energy_j"), [1500 + 200 + 90, 1500 + 300 + 60]);
    assert_eq!(column(&rows, "cost"), [200, 200]);
}

#[test]
fn a_crash_loses_a_task_unless_it_has_a_second_replica() {
    let rows = two_hosts().rows(&format!("{RUN} --policy pinned --crash a@1s --replicas 1,2"));
    assert_eq!(column(&rows, "unfinished"), [1, 0]);
    assert_eq!(column(&rows, "missed_deadlines"), [1, 0]);
    let tasks = two_hosts().rows(&format!("{RUN} --policy pinned --crash a@1s --table tasks"));
    assert_eq!(column(&tasks, "finish_s"), [&json!(9), &Value::Null, &json!(5)]);
}

#[test]
fn results_do_not_depend_on_threads() {
    let run = "energy --peers 20 --cores 2 --load 20% --count 500 --trials 4 --replicas 2 --delay 0.1 --clients 3 --table trials --format csv";
    assert_eq!(
        Folder::new().run(&format!("{run} --threads 1")),
        Folder::new().run(&format!("{run} --threads 3"))
    );
}

#[test]
fn impossible_runs_are_refused() {
    let folder =
        two_hosts().with("slow.csv", "name,cores,speed,idle_w,first_w,max_w\na,1,0,1,1,1\n");
    folder.refuses("energy --hosts slow.csv --load 5%", &["slow.csv:2", "speed of 0"]);
    folder.refuses(&format!("{RUN} --replicas 3"), &["more replicas than hosts"]);
    folder.refuses(&format!("{RUN} --crash c@1"), &["no host `c`"]);
    folder.refuses(&format!("{RUN} --horizon 2"), &["past the horizon"]);
    folder.refuses(&format!("{RUN} --sleep-after 2"), &["sleep-power"]);
    folder.refuses("energy --hosts h.csv --load 5% --policy pinned", &["task 1 has none"]);
    folder.refuses("fit t.csv", &["processes"]);
}
