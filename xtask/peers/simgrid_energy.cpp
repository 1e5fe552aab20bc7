// SimGrid's side of `cargo xtask bench power`: its energy plugin on pinned tasks.
//
//     simgrid_energy INPUT timers|actors [--cfg=KEY:VALUE ...]
//
// INPUT has the number of hosts, `CORES SPEED IDLE_W FIRST_W MAX_W` for each, the number of tasks, and
// `ARRIVAL HOST WORK` for each in order of arrival. The output is one column of CSV: the seconds that
// the simulation took, each host's joules, and each task's finish.
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/plugins/energy.h>
#include <simgrid/s4u.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace s4u = simgrid::s4u;

struct Task {
  double arrival = 0, work = 0, finish = NAN;
  size_t host = 0;
  s4u::ExecPtr execution;
};

static std::vector<s4u::Host*> hosts;
static std::vector<Task> tasks;

static bool read_input(FILE* input) {
  s4u::NetZone* zone = s4u::create_empty_zone("all");
  size_t count = 0;
  if (std::fscanf(input, "%zu", &count) != 1) return false;
  while (hosts.size() < count) {
    int cores = 0;
    double speed = 0, idle = 0, first = 0, max = 0;
    if (std::fscanf(input, "%d %lf %lf %lf %lf", &cores, &speed, &idle, &first, &max) != 5) return false;
    // SimGrid's middle figure is the draw as the load goes to 0, not that of one core.
    const double barely_busy = cores > 1 ? first - (max - first) / (cores - 1) : max;
    char watts[128];
    std::snprintf(watts, sizeof watts, "%.17g:%.17g:%.17g", idle, barely_busy, max);
    s4u::Host* host = zone->create_host("h" + std::to_string(hosts.size()), speed)->set_core_count(cores);
    hosts.push_back(host->set_property("wattage_per_state", watts)->set_property("wattage_off", "0")->seal());
  }
  zone->seal();
  if (std::fscanf(input, "%zu", &count) != 1) return false;
  tasks.resize(count);
  for (Task& task : tasks)
    if (std::fscanf(input, "%lf %zu %lf", &task.arrival, &task.host, &task.work) != 3 || task.host >= hosts.size()) return false;
  return true;
}

// No actors: each arrival is a timer that sets the next.
static void arrive_by_timers(size_t next) {
  static std::vector<Task*> ended;
  if (next == 0) {
    s4u::Activity::on_completion_cb([](const s4u::Activity& activity) {
      ended.push_back(static_cast<const s4u::Exec&>(activity).get_data<Task>());
      ended.back()->finish = s4u::Engine::get_clock();
    });
  }
  if (next == tasks.size()) return;
  simgrid::kernel::timer::Timer::set(tasks[next].arrival, [next] {
    for (Task* task : ended) task->execution = nullptr;
    ended.clear();
    Task& task = tasks[next];
    task.execution = s4u::Exec::init()->set_flops_amount(task.work);
    task.execution->set_data(&task);
    task.execution->set_host(hosts[task.host]);
    task.execution->start();
    arrive_by_timers(next + 1);
  });
}

// One actor for each host, which waits for the next arrival or the next finish.
static void serve(const std::vector<Task*>& mine) {
  std::vector<s4u::ExecPtr> executions;
  std::vector<Task*> running;
  for (auto next = mine.begin(); next != mine.end() || !running.empty();) {
    const double wait = next == mine.end() ? -1 : std::max(0.0, (*next)->arrival - s4u::Engine::get_clock());
    ssize_t ended = -1;
    if (wait != 0 && running.empty()) s4u::this_actor::sleep_for(wait);
    if (wait != 0 && !running.empty()) ended = s4u::Exec::wait_any_for(executions, wait);
    if (ended >= 0) {
      running[ended]->finish = s4u::Engine::get_clock();
      executions.erase(executions.begin() + ended);
      running.erase(running.begin() + ended);
    } else {
      executions.push_back(s4u::this_actor::exec_async((*next)->work));
      running.push_back(*next++);
    }
  }
}

int main(int argc, char** argv) {
  sg_host_energy_plugin_init();
  s4u::Engine engine(&argc, argv);
  xbt_log_control_set("root.thres:error");
  FILE* input = argc == 3 ? std::fopen(argv[1], "r") : nullptr;
  if (!input || !read_input(input)) return 2;

  const auto started = std::chrono::steady_clock::now();
  std::vector<std::vector<Task*>> by_host(hosts.size());
  if (std::strcmp(argv[2], "timers") == 0) {
    arrive_by_timers(0);
  } else {
    for (Task& task : tasks) by_host[task.host].push_back(&task);
    for (size_t host = 0; host < hosts.size(); host++) s4u::Actor::create("server", hosts[host], [&, host] { serve(by_host[host]); });
  }
  engine.run();

  std::printf("value\n%.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  for (s4u::Host* host : hosts) std::printf("%.17g\n", sg_host_get_consumed_energy(host));
  for (const Task& task : tasks) std::printf("%.17g\n", task.finish);
  std::fflush(stdout);
  // Tearing the platform down would only add to SimGrid's time.
  _exit(0);
}
