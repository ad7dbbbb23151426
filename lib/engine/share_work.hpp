#pragma once

#include <functional>

#include "support/thread_pool.hpp"

namespace wavetile::engine {

/// Calls `body` for each index below `count`, on the calling thread and on whichever of the pool's
/// threads become free meanwhile. It never waits for a task that has not started, so the pool's own
/// threads may call it. Rethrows the first exception after all calls have returned.
void share_work(ThreadPool& pool, int count, const std::function<void(int)>& body);

}  // namespace wavetile::engine
