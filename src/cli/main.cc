#include <csignal>

#include "cli/run.h"

int main(int argc, char** argv) {
  // A closed pipe or socket, or a file past its size limit, is then an error of that one write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::vector<std::string> command_line(argv, argv + argc);
  if (command_line.empty()) command_line.emplace_back("snug");
  snug::run_command_line(command_line);
}
