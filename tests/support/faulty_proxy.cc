#include "support/faulty_proxy.h"

#include <snappy.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <protozero/varint.hpp>
#include <stdexcept>

#include "base/text.h"

namespace snug::testbed {
namespace {

constexpr int kPassingStrikes = 2;

// Where the reply's frames, lines or objects end, but for the last.
std::vector<std::size_t> seams_in(const StandInReply& reply) {
  const std::string& body = reply.body;
  std::vector<std::size_t> seams{0};
  if (contains(reply.content_type, "streamed-protobuf")) {
    for (const char* at = body.data(); at < body.data() + body.size();) {
      const auto length = protozero::decode_varint(&at, body.data() + body.size());
      at += 4 + length;
      seams.push_back(at - body.data());
    }
  } else {
    const char end = contains(trim(body), "\n") ? '\n' : '}';
    for (std::size_t i = 0; i < trim(body).size(); ++i) {
      if (body[i] == end || i + 1 == trim(body).size()) seams.push_back(i + 1);
    }
  }
  if (seams.size() > 1) seams.pop_back();
  return seams;
}

std::size_t middle_seam(const StandInReply& reply) {
  const auto seams = seams_in(reply);
  return seams[seams.size() / 2];
}

std::string http_date_in(int seconds) {
  const std::time_t time = std::time(nullptr) + seconds;
  std::tm parts{};
  std::array<char, 40> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&time, &parts));
  return text.data();
}

StandInReply slow_down(const std::string& until) {
  return {429, "slow down", "text/plain", {{"Retry-After", until}}};
}

}  // namespace

const std::vector<Fault>& all_faults() {
  using Reply = StandInReply;
  static const std::vector<Fault> kFaults = {
      {"silence", [](Reply& reply) { reply.delivery = Delivery::kSilence; }},
      {"stall midway",
       [](Reply& reply) {
         reply.body.resize(reply.body.size() / 2 + 1);
         reply.delivery = Delivery::kStall;
       }},
      {"trickle",
       [](Reply& reply) {
         reply.body += ' ';
         reply.delivery = Delivery::kTrickle;
       }},
      {"429 with seconds", [](Reply& reply) { reply = slow_down("1"); }},
      {"429 with a date", [](Reply& reply) { reply = slow_down(http_date_in(2)); }},
      {"500",
       [](Reply& reply) {
         reply = {500, "the store is down", "text/plain"};
       }},
      {"503",
       [](Reply& reply) {
         reply = {503, "<html>No upstream</html>", "text/html"};
       }},
      {"reset", [](Reply& reply) { reply.delivery = Delivery::kReset; }},
      {"login page",
       [](Reply& reply) {
         reply = {200, "<html>Sign in</html>", "text/html"};
       }},
      {"ended within a frame",
       [](Reply& reply) {
         reply.body.resize(std::min(middle_seam(reply) + 9, reply.body.size()));
       }},
      {"dropped between frames", [](Reply& reply) { reply.cut_after = middle_seam(reply); }},
      {"ended between frames", [](Reply& reply) { reply.body.resize(middle_seam(reply)); }},
      {"closed before the last frame",
       [](Reply& reply) {
         reply.body.resize(seams_in(reply).back());
         reply.delivery = Delivery::kUntilClosed;
       }},
      {"emptied", [](Reply& reply) { reply.body.clear(); }},
      {"wrong checksum",
       [](Reply& reply) {
         if (!reply.body.empty()) reply.body[(middle_seam(reply) + 20) % reply.body.size()] ^= 1;
       },
       /*needs_checksums=*/true},
  };
  return kFaults;
}

const Fault& fault_named(const std::string& name) {
  const auto fault = std::ranges::find(all_faults(), name, &Fault::name);
  if (fault == all_faults().end()) throw std::runtime_error("there is no fault " + name);
  return *fault;
}

bool mentions(const SeenRequest& request, const std::string& text) {
  std::string body;
  if (!snappy::Uncompress(request.body.data(), request.body.size(), &body)) body = request.body;
  return contains(request.target, text) || contains(body, text);
}

FaultyProxy::FaultyProxy(Plan plan)
    : plan_(std::move(plan)),
      server_([this](const SeenRequest& request) { return answer(request); }) {}

int FaultyProxy::strikes() const {
  const std::lock_guard lock(mutex_);
  return strikes_;
}

bool FaultyProxy::strikes_now(const SeenRequest& request) {
  const std::lock_guard lock(mutex_);
  if (!plan_.aim(request)) return false;
  const bool is_new = struck_.insert(request.target + request.body).second;
  if (!plan_.lasting && (!is_new || strikes_ == kPassingStrikes)) return false;
  ++strikes_;
  if (plan_.on_strike) plan_.on_strike();
  return true;
}

StandInReply FaultyProxy::answer(const SeenRequest& request) {
  StandInReply reply = forward(request, plan_.origin);
  if (strikes_now(request)) plan_.fault.spoil(reply);
  return reply;
}

}  // namespace snug::testbed
