// Interposes pthread_create, in a program that links this file or that preloads it as a module:
//   WAVETILE_FAIL_THREAD=N        the Nth creation fails with EAGAIN
//   WAVETILE_FAIL_THREADS_FROM=N  the Nth and every later one fail

#include "support/thread_faults.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace wavetile::test {
namespace {

int read_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? static_cast<int>(std::strtol(value, nullptr, 10)) : 0;
}

struct FaultState {
  std::atomic<int> creation_count = 0;
  std::atomic<int> failing_index = read_variable("WAVETILE_FAIL_THREAD");
  std::atomic<int> first_failing_index = read_variable("WAVETILE_FAIL_THREADS_FROM");
};

FaultState& get_state() {
  static FaultState state;
  return state;
}

}  // namespace

void inject_thread_fault(int index, bool is_persistent) {
  FaultState& state = get_state();
  state.creation_count = 0;
  state.failing_index = index;
  state.first_failing_index = is_persistent ? index : 0;
}

int get_thread_creation_count() { return get_state().creation_count; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*start)(void*), void* argument) noexcept {
  static const auto create =
      reinterpret_cast<decltype(&::pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  FaultState& state = get_state();
  const int index = ++state.creation_count;
  const int first_failing_index = state.first_failing_index;
  if (index == state.failing_index || (first_failing_index > 0 && index >= first_failing_index)) {
    return EAGAIN;
  }
  return create(thread, attributes, start, argument);
}

}  // namespace wavetile::test
