#pragma once

namespace wavetile::test {

/// Restarts the count of thread creations, and makes creation number `index` (from 1) fail, with
/// all later ones if `is_persistent`. 0 makes none fail.
void inject_thread_fault(int index, bool is_persistent);
/// Attempts since `inject_thread_fault`, including those that failed.
int get_thread_creation_count();

}  // namespace wavetile::test
