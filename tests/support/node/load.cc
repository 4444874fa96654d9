// The program of every container on the test node. It holds 10 MiB, does one thing every two
// seconds, and prints a line each time. With no arguments it is the pause container.
//
//   load steady  MIB   holds that much more
//   load grow    MIB   takes 2 MiB more, until it holds that much
//   load spike   MIB   takes that much and gives it back at once
//   load fork    MIB   the same in a child, whose death it survives
//   load cache   MIB   writes a file of that size, and keeps reading it

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <string>

namespace {

constexpr std::size_t kMi = 1 << 20;
constexpr const char* kFile = "/data/file";

void* take(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) std::abort();
  return std::memset(memory, 1, bytes);
}

bool child_survives(std::size_t bytes) {
  if (fork() == 0) {
    take(bytes);
    _exit(0);
  }
  int status = 0;
  wait(&status);
  return status == 0;
}

// Dirty pages cannot be reclaimed, so each part goes to disk before the next is written.
void write_file(std::size_t bytes) {
  std::FILE* file = std::fopen(kFile, "w");
  if (file == nullptr) std::abort();
  const std::string part(kMi, 'x');
  for (std::size_t written = 0; written < bytes; written += kMi) {
    if (std::fwrite(part.data(), kMi, 1, file) != 1) std::abort();
    fdatasync(fileno(file));
  }
  std::fclose(file);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGTERM, [](int) { _exit(0); });
  if (argc != 3) return pause();
  const std::string habit = argv[1];
  const std::size_t bytes = std::stoul(argv[2]) * kMi;
  take(10 * kMi + (habit == "steady" ? bytes : 0));
  if (habit == "cache") write_file(bytes);
  for (std::size_t grown = 0;; grown += 2 * kMi) {
    sleep(2);
    if (habit == "grow" && grown < bytes) take(2 * kMi);
    if (habit == "spike") munmap(take(bytes), bytes);
    if (habit == "cache") std::ifstream(kFile).ignore(std::numeric_limits<std::streamsize>::max());
    std::puts(habit != "fork" || child_survives(bytes) ? "done" : "killed");
    std::fflush(stdout);
  }
}
