#include "io/file/warnings.hpp"

#include <mutex>
#include <set>
#include <utility>

namespace wavetile::io {
namespace {

struct WarningState {
  std::mutex mutex;
  std::function<void(std::string_view)> handler;
  std::set<std::string> reported;
};

WarningState& get_state() {
  static WarningState state;
  return state;
}

}  // namespace

void set_warning_handler(std::function<void(std::string_view)> handler) {
  WarningState& state = get_state();
  const std::scoped_lock lock(state.mutex);
  state.handler = std::move(handler);
  state.reported.clear();
}

void report_warning(const std::string& message) {
  WarningState& state = get_state();
  const std::scoped_lock lock(state.mutex);
  if (state.handler && state.reported.insert(message).second) {
    state.handler(message);
  }
}

}  // namespace wavetile::io
