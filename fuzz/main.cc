// libFuzzer's entry point. FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdint>

#include "base/text.h"
#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace snug::fuzz;
  static const Target* const target =
      std::ranges::find(kTargets, snug::environment("FUZZ_TARGET"), &Target::name);
  promise(target != std::end(kTargets), "FUZZ_TARGET names a folder in fuzz/seeds");
  target->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
