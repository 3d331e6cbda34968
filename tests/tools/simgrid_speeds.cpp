// The work queue in SimGrid, on a platform with cores and speed profiles.
// Usage: simgrid_speeds PLATFORM FLOPS... It prints each task's number and the time at which it ends.
#include <cstdio>
#include <simgrid/s4u.hpp>

int main(int argc, char** argv) {
  simgrid::s4u::Engine engine(&argc, argv);
  engine.load_platform(argv[1]);
  int taken = 0;
  auto work = [&] {
    while (taken < argc - 2) {
      int task = taken++;
      simgrid::s4u::this_actor::execute(std::stod(argv[task + 2]));
      std::printf("%d %.9f\n", task, simgrid::s4u::Engine::get_clock());
    }
  };
  for (auto* host : engine.get_all_hosts())
    for (int core = 0; core < host->get_core_count(); core++)
      simgrid::s4u::Actor::create("worker", host, work);
  engine.run();
}
