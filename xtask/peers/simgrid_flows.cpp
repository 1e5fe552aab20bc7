// SimGrid's side of `cargo xtask bench traffic`: max-min sharing on given paths, with no actors.
//
//     simgrid_flows INPUT [--cfg=KEY:VALUE ...]
//
// INPUT has a line `link BYTES_PER_SECOND` for each link, which are numbered from 0, and a line
// `flow START BYTES LINK...` for each flow. The output is the flows' finish times as CSV.
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>
#include <unistd.h>

namespace s4u = simgrid::s4u;

struct Flow {
  double start = 0, bytes = 0, finish = NAN;
  std::vector<s4u::LinkInRoute> path;
  s4u::Host *from = nullptr, *to = nullptr;
  s4u::CommPtr transfer;
};

static std::vector<Flow> read_input(const char* file, s4u::NetZone* zone) {
  std::vector<s4u::Link*> links;
  std::vector<Flow> flows;
  std::ifstream input(file);
  for (std::string line, kind; std::getline(input, line);) {
    std::istringstream fields(line);
    fields >> kind;
    if (double rate = 0; kind == "link" && fields >> rate) {
      links.push_back(zone->create_link(std::to_string(links.size()), rate)->set_latency(0)->seal());
    } else {
      Flow& flow = flows.emplace_back();
      fields >> flow.start >> flow.bytes;
      for (size_t link = 0; fields >> link;) flow.path.emplace_back(links.at(link));
    }
  }
  return flows;
}

// SimGrid routes by pairs of hosts, so each flow gets a pair of its own from a square of them.
static void add_routes(std::vector<Flow>& flows, s4u::NetZone* zone) {
  const size_t side = std::sqrt(flows.size()) + 1;
  std::vector<s4u::Host*> hosts;
  for (size_t host = 0; host < 2 * side; host++) hosts.push_back(zone->create_host("h" + std::to_string(host), 1.0)->seal());
  for (size_t index = 0; index < flows.size(); index++) {
    Flow& flow = flows[index];
    flow.from = hosts[index / side];
    flow.to = hosts[side + index % side];
    zone->add_route(flow.from->get_netpoint(), flow.to->get_netpoint(), nullptr, nullptr, flow.path, false);
  }
  zone->seal();
}

int main(int argc, char** argv) {
  // CM02 without cross traffic is plain max-min sharing.
  std::vector<std::string> settings{argv[0], "--log=root.thres:warning", "--cfg=network/model:CM02", "--cfg=network/crosstraffic:0",
                                    "--cfg=surf/precision:1e-12", "--cfg=maxmin/precision:1e-9"};
  settings.insert(settings.end(), argv + 2, argv + argc);
  std::vector<char*> arguments;
  for (std::string& setting : settings) arguments.push_back(setting.data());
  int count = arguments.size();
  arguments.push_back(nullptr);
  s4u::Engine engine(&count, arguments.data());

  s4u::NetZone* zone = s4u::create_full_zone("all");
  std::vector<Flow> flows = read_input(argv[1], zone);
  add_routes(flows, zone);

  std::vector<Flow*> waiting, ended;
  for (Flow& flow : flows) waiting.push_back(&flow);
  std::stable_sort(waiting.begin(), waiting.end(), [](Flow* a, Flow* b) { return a->start < b->start; });
  std::unordered_map<const s4u::Activity*, Flow*> running;
  s4u::Activity::on_completion_cb([&](const s4u::Activity& activity) {
    if (auto entry = running.extract(&activity)) {
      entry.mapped()->finish = s4u::Engine::get_clock();
      ended.push_back(entry.mapped());
    }
  });

  // Timers are exact, while Engine::run_until stops within 1e-5 s of its target.
  auto next = waiting.begin();
  std::function<void()> arrive = [&] {
    for (Flow* flow : ended) flow->transfer = nullptr;
    ended.clear();
    for (const double now = (*next)->start; next != waiting.end() && (*next)->start == now; ++next) {
      (*next)->transfer = s4u::Comm::sendto_async((*next)->from, (*next)->to, (*next)->bytes);
      running[(*next)->transfer.get()] = *next;
    }
    if (next != waiting.end()) simgrid::kernel::timer::Timer::set((*next)->start, [&] { arrive(); });
  };
  simgrid::kernel::timer::Timer::set(waiting.at(0)->start, [&] { arrive(); });
  engine.run();

  std::puts("finish_s");
  for (const Flow& flow : flows) std::printf("%.17g\n", flow.finish);
  std::fflush(stdout);
  // Tearing the platform down would only add to SimGrid's time.
  _exit(0);
}
