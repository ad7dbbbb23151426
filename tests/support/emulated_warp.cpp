#include "support/emulated_warp.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include <boost/context/fiber.hpp>
#include <random>
#include <vector>

#include "wavetile/errors.hpp"

namespace wavetile::testing {
namespace {

using boost::context::fiber;

/// A stack that is switched to. AddressSanitizer must be told of each switch, on both its sides.
struct Stack {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

#ifdef __SANITIZE_ADDRESS__
/// `frames` keeps the sanitizer's state of the stack that is left; null if that is for good.
void leave_for(const Stack& next, void** frames) {
  __sanitizer_start_switch_fiber(frames, next.bottom, next.size);
}
void arrive_from(Stack& previous, void* frames) {
  __sanitizer_finish_switch_fiber(frames, &previous.bottom, &previous.size);
}
#else
void leave_for(const Stack& /*next*/, void** /*frames*/) {}
void arrive_from(Stack& /*previous*/, void* /*frames*/) {}
#endif

struct Context {
  fiber suspended;
  Stack stack;

  void resume() {
    void* frames = nullptr;
    leave_for(stack, &frames);
    suspended = std::move(suspended).resume();
    arrive_from(stack, frames);
  }
};

/// Two results take turns: a fast thread may reach the next barrier before a slow one has left
/// this.
template <class Result>
struct Barrier {
  int arrived = 0;
  unsigned passed = 0;
  std::array<Result, 2> results{};
};

struct Warp {
  Barrier<EmulatedWarp::Lanes> barrier;
  char instruction = 0;
};

struct Block {
  int index = 0;
  std::vector<int> shared;
  std::vector<Warp> warps;
  Barrier<bool> barrier;
};

struct Thread {
  Block* block = nullptr;
  int warp = 0;
  int lane = 0;
  const unsigned* awaited = nullptr;  ///< It cannot run while this is still `since`.
  unsigned since = 0;
  bool diverged = false;
  Context self;
  Context scheduler;
};

thread_local Thread* current = nullptr;

void yield() { current->scheduler.resume(); }

void prepare(Thread& thread, const std::function<void(int*)>& body) {
  boost::context::fixedsize_stack allocator(100 << 10);
  const boost::context::stack_context stack = allocator.allocate();
  thread.self = {fiber(std::allocator_arg,
                       boost::context::preallocated(stack.sp, stack.size, stack), allocator,
                       [&thread, &body](fiber&& scheduler) {
                         arrive_from(thread.scheduler.stack, nullptr);
                         thread.scheduler.suspended = std::move(scheduler);
                         body(thread.block->shared.data());
                         leave_for(thread.scheduler.stack, nullptr);
                         return std::move(thread.scheduler.suspended);
                       }),
                 {static_cast<char*>(stack.sp) - stack.size, stack.size}};
}

template <class Result>
const Result& pass(Barrier<Result>& barrier, int threads) {
  const unsigned round = barrier.passed;
  current->awaited = &barrier.passed;
  current->since = round;
  if (++barrier.arrived == threads) {
    barrier.arrived = 0;
    ++barrier.passed;
  }
  yield();
  return barrier.results[round % 2];
}

void run_blocks(const gpu::Grid& grid, int first, int count,
                const std::function<void(int*)>& body) {
  std::vector<Block> blocks(static_cast<std::size_t>(count));
  std::vector<Thread> threads(static_cast<std::size_t>(count * grid.threads));
  std::vector<Thread*> order;
  for (Block& block : blocks) {
    block.index = first++;
    block.shared.assign(static_cast<std::size_t>(grid.get_shared_bytes()) / sizeof(int),
                        kPoisonByte * 0x01010101);
    block.warps.resize(static_cast<std::size_t>(grid.threads / kWarpSize));
    for (int i = 0; i < grid.threads; ++i) {
      Thread& thread = threads[order.size()];
      thread.block = &block;
      thread.warp = i / kWarpSize;
      thread.lane = i % kWarpSize;
      prepare(thread, body);
      order.push_back(&thread);
    }
  }

  std::minstd_rand random(static_cast<unsigned>(first));
  for (int round = 0; !order.empty(); ++round) {
    if (round % 16 == 15) {
      std::ranges::shuffle(order, random);
    } else if (random() % 2 == 0) {
      std::ranges::reverse(order);
    }
    bool moved = false;
    bool ended = false;
    for (Thread* thread : order) {
      if (thread->awaited == nullptr || *thread->awaited != thread->since) {
        thread->awaited = nullptr;
        current = thread;
        thread->self.resume();
        moved = true;
        ended = ended || !thread->self.suspended;
      }
      if (thread->diverged) {
        throw DeviceError("the lanes of an emulated warp met in different instructions");
      }
    }
    if (!moved) {
      throw DeviceError("emulated threads are deadlocked at a barrier");
    }
    if (ended) {
      std::erase_if(order, [](const Thread* thread) { return !thread->self.suspended; });
    }
  }
}

}  // namespace

void run_grid(const gpu::Grid& grid, const std::function<void(int*)>& thread) {
  const int together = grid.is_cooperative ? grid.blocks : 2;
  for (int first = 0; first < grid.blocks; first += together) {
    run_blocks(grid, first, std::min(together, grid.blocks - first), thread);
  }
}

int EmulatedWarp::get_lane() { return current->lane; }
int EmulatedWarp::get_warp() { return current->warp; }
int EmulatedWarp::get_warp_count() { return static_cast<int>(current->block->warps.size()); }
int EmulatedWarp::get_block() { return current->block->index; }
void EmulatedWarp::yield_spin() { yield(); }

const EmulatedWarp::Lanes& EmulatedWarp::exchange(int value, char instruction) {
  Warp& own = current->block->warps[static_cast<std::size_t>(get_warp())];
  current->diverged = own.barrier.arrived > 0 && own.instruction != instruction;
  own.instruction = instruction;
  own.barrier.results[own.barrier.passed % 2][static_cast<std::size_t>(get_lane())] = value;
  return pass(own.barrier, kWarpSize);
}

bool EmulatedWarp::sync_block_any(bool condition) {
  Barrier<bool>& barrier = current->block->barrier;
  bool& any = barrier.results[barrier.passed % 2];
  any = condition || (barrier.arrived > 0 && any);
  return pass(barrier, get_warp_count() * kWarpSize);
}

}  // namespace wavetile::testing
