#include "plan/planner.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "plan/cases.hpp"
#include "plan/cost_model.hpp"

namespace wavetile::test {
namespace {

constexpr std::int64_t kBound = std::int64_t{1} << 31;
constexpr std::int64_t kPairs = 1000;

std::int64_t round_up_to_four(std::int64_t count) { return (count + 3) / 4 * 4; }

/// A worker's elements as docs/planner.md gives them, for penalties 2,3,1 and 16-bit cells.
std::int64_t count_worker_elements(std::int64_t ceiling, std::int64_t spacing) {
  const std::int64_t levels = (ceiling / 16) + 1;
  const std::int64_t front = round_up_to_four((3 * (ceiling + 58)) + 1);
  const std::int64_t all =
      round_up_to_four((3 * (ceiling + 1) * (ceiling + 3) / 32) + (168 * levels) + 1);
  const std::int64_t checkpoints =
      (4 * (levels / spacing)) + round_up_to_four(all / spacing) + front;
  const std::int64_t replay = spacing * (4 + (6 * ((16 * spacing) + 40)));
  // Two sequences of 235 chunks, and seeds of 9 bases. Narrow wavefronts use no seeds.
  const std::int64_t heuristic =
      ceiling * ceiling >= 4 * 60'000 ? 2 * (round_up_to_four(235 + 1) + ((1 << 18) / 32)) : 0;
  return heuristic + checkpoints + (spacing > 1 ? (2 * front) + replay : 0);
}

std::int64_t count_elements(std::int64_t ceiling, std::int64_t spacing, std::int64_t workers) {
  const std::int64_t results =
      4 + (8 * kPairs) + (8 * workers) + round_up_to_four(kPairs * ((ceiling / 2 * 2) + 1));
  return (count_worker_elements(ceiling, spacing) * workers) + results;
}

std::vector<plan::Launch> plan_reads(int ceiling, const Hints& hints,
                                     const plan::DeviceLimits& device = {}) {
  const std::vector tasks(kPairs, make_task(30'000, 30'000, ceiling));
  return plan::plan_launches(make_traced_parameters(), hints, device, tasks);
}

struct Expected {
  int ceiling;
  int spacing;
  std::int64_t total;
};

void expect_plan(const Hints& hints, const plan::DeviceLimits& device, int threads, int blocks,
                 const Expected& expected) {
  SCOPED_TRACE(expected.ceiling);
  const auto launches = plan_reads(expected.ceiling, hints, device);
  ASSERT_EQ(launches.size(), 1U);
  const plan::Launch& launch = launches.front();
  EXPECT_EQ(launch.block.warps * 32, threads);
  EXPECT_EQ(launch.blocks_per_worker, 1);
  EXPECT_EQ(launch.workers, blocks);
  EXPECT_EQ(launch.store.spacing, expected.spacing);
  EXPECT_EQ(launch.layout.per_worker, count_worker_elements(expected.ceiling, expected.spacing));
  EXPECT_EQ(launch.layout.total, count_elements(expected.ceiling, expected.spacing, blocks));
  EXPECT_EQ(launch.layout.total, expected.total);
  EXPECT_EQ(launch.get_bytes(), 4 * expected.total);
}

TEST(Planner, Totals376Blocks) {
  for (const Expected& expected : std::vector<Expected>{
           {1174, 1, 62'451'452},
           {4396, 1, 715'375'884},
           {4918, 1, 890'077'628},
           {6000, 1, 1'313'347'468},
           {8908, 2, 1'463'155'660},
       }) {
    expect_plan({.threads_per_block = 256, .workers = 376}, {.multiprocessors = 188}, 256, 376,
                expected);
  }
}

TEST(Planner, Totals92Blocks) {
  for (const Expected& expected : std::vector<Expected>{
           {4396, 1, 178'365'964},
           {4918, 1, 221'506'412},
           {6000, 1, 325'889'692},
           {8908, 1, 706'479'772},
           {15154, 1, 2'017'114'652},
           {19372, 2, 1'665'387'596},
       }) {
    expect_plan({.threads_per_block = 512, .workers = 92}, {.multiprocessors = 46}, 512, 92,
                expected);
  }
}

TEST(Planner, TotalsOn48Multiprocessors) {
  const plan::DeviceLimits device{.multiprocessors = 48};
  expect_plan({.threads_per_block = 256}, device, 256, 96, {15157, 1, 2'104'977'100});
  // A block has 512 threads at most.
  for (const int threads : {512, 1024}) {
    expect_plan({.threads_per_block = threads}, device, 512, 48, {15157, 1, 1'060'071'052});
  }
}

TEST(Planner, ThinsCheckpointsWhenABlockFitsButTheTotalDoesNot) {
  for (const auto& [blocks, ceiling] :
       {std::pair{376, 8908}, {92, 19'372}, {376, 12'000}, {376, 19'372}}) {
    SCOPED_TRACE(ceiling);
    ASSERT_LT(count_worker_elements(ceiling, 1), kBound);
    ASSERT_GE(count_elements(ceiling, 1, blocks), kBound);
    const auto launches = plan_reads(ceiling, {.threads_per_block = 256, .workers = blocks});
    ASSERT_EQ(launches.size(), 1U);
    const plan::Launch& launch = launches.front();
    EXPECT_EQ(launch.workers, blocks);
    EXPECT_EQ(launch.layout.total, count_elements(ceiling, launch.store.spacing, blocks));
    EXPECT_GE(count_elements(ceiling, launch.store.spacing - 1, blocks), kBound);
  }
}

TEST(Planner, CountsTheResultsAgainstTheBudgetToTheElement) {
  const Hints hints{.threads_per_block = 256, .workers = 92};
  const std::int64_t bytes = 4 * count_elements(4396, 1, 92);
  EXPECT_EQ(plan_reads(4396, hints, {.memory = bytes}).at(0).get_bytes(), bytes);
  EXPECT_EQ(plan_reads(4396, hints, {.memory = bytes - 1}).at(0).layout.total,
            count_elements(4396, 2, 92));
}

TEST(Planner, DropsWorkersAndThenSplitsTheLaunchAsMemoryShrinks) {
  const Hints hints{.threads_per_block = 256, .workers = 376};
  const auto fewer_workers = plan_reads(6000, hints, {.memory = 100 << 20});
  ASSERT_EQ(fewer_workers.size(), 1U);
  EXPECT_LT(fewer_workers.front().workers, 376);
  EXPECT_GT(plan_reads(6000, hints, {.memory = 10 << 20}).size(), 1U);
}

TEST(Planner, SizesByEveryPairAndStartsWithTheHardest) {
  std::vector tasks(100, make_task(1000, 1000, 100));
  tasks[70] = make_task(100'000, 100'000, 40'000);
  const auto launches = plan::plan_launches(make_traced_parameters(), {}, {}, tasks);
  ASSERT_EQ(launches.size(), 2U);
  EXPECT_EQ(launches[0].task_indices.at(0), 70);
  EXPECT_EQ(launches[0].ceiling, 40'000);
  EXPECT_GT(launches[0].blocks_per_worker, 1);
  EXPECT_EQ(launches[1].ceiling, 100);
  EXPECT_EQ(launches[1].block.warps, 1);
}

plan::DeviceLimits make_random_device(Generator& random) {
  const int shared = random.draw_integer(64, 228) << 10;
  return {.multiprocessors = draw_log_uniform(random, 8),
          .shared_per_multiprocessor = shared,
          .shared_per_block = shared - (random.draw_integer(0, 1) << 10),
          .memory = std::int64_t{draw_log_uniform(random, 22)} << 16,
          .load = random.draw_integer(0, 1) == 0 ? 1.0 : draw_log_uniform(random, 10)};
}

std::int64_t make_random_hint(Generator& random) {
  const int kind = random.draw_integer(0, 7);
  return kind < 4 ? 0 : kind == 4 ? INT64_MAX : draw_log_uniform(random, 12);
}

std::vector<plan::Task> make_random_tasks(Generator& random) {
  const int bits = random.draw_integer(8, 30);
  const auto length = [&] { return draw_log_uniform(random, std::min(bits + 2, 28)) - 1; };
  std::vector<plan::Task> tasks;
  for (int kinds = random.draw_integer(1, 5); kinds > 0; --kinds) {
    const int query = length();
    const int target = random.draw_integer(0, 2) == 0 ? length() : query;
    tasks.insert(tasks.end(), draw_log_uniform(random, 9),
                 make_task(query, target, draw_log_uniform(random, bits)));
  }
  for (int i = 0; i < std::ssize(tasks); ++i) tasks[i].pair = i;
  return tasks;
}

void expect_fits(const plan::Launch& launch, const plan::DeviceLimits& device) {
  const plan::WorkspaceLayout& layout = launch.layout;
  const std::int64_t elements = (std::int64_t{layout.per_worker} * launch.workers) + layout.workers;
  EXPECT_EQ(layout.total, elements);
  EXPECT_LT(elements, kBound);
  EXPECT_LE(4 * elements, device.memory);

  const plan::BlockShape& block = launch.block;
  EXPECT_TRUE(block.warps >= 1 && block.warps <= 16);
  EXPECT_TRUE(launch.workers >= 1 && launch.workers <= std::ssize(launch.entries));
  const int shared_bytes = block.shared ? 4 * block.scratch_words : 0;
  EXPECT_LE(shared_bytes, device.shared_per_block);
  if (launch.blocks_per_worker > 1) {
    // They wait for each other, so all must be running. The driver takes 1 KiB for each block.
    const int resident_blocks =
        std::clamp(device.shared_per_multiprocessor / (shared_bytes + 1024), 1, 16 / block.warps);
    EXPECT_LE(launch.workers * launch.blocks_per_worker, device.multiprocessors * resident_blocks);
  }
}

/// Each part of the workspace is aligned, and ends before the next begins.
void expect_disjoint_sections(const plan::Launch& launch, const plan::Parameters& parameters,
                              std::span<const plan::Task> tasks) {
  const plan::WorkspaceLayout& layout = launch.layout;
  const StoreLayout& store = launch.store;
  std::int64_t next_op = 0;
  Footprint max_footprint;
  for (std::size_t i = 0; i < launch.entries.size(); ++i) {
    const plan::LaunchEntry& entry = launch.entries[i];
    const plan::Task& task = tasks[launch.task_indices.at(i)];
    const plan::TaskShape shape = plan::get_task_shape(parameters, task);
    ASSERT_EQ(launch.algorithm, task.algorithm);
    ASSERT_EQ(entry.ceiling, task.ceiling);
    ASSERT_GE(entry.first_op, next_op);
    next_op = std::int64_t{entry.first_op} + shape.max_op_count;
    max_footprint.merge(shape.footprint);
  }
  // A store holds the seeds of all its pairs or, short of memory, of none.
  EXPECT_TRUE(store.seed_word_count == max_footprint.seed_word_count || store.seed_word_count == 0);
  max_footprint.seed_word_count = store.seed_word_count;
  EXPECT_GE(layout.ops - layout.results, 4 * std::ssize(launch.entries));
  EXPECT_GE(layout.barriers - layout.ops, next_op);
  EXPECT_GE(layout.entries - layout.barriers, 8 * launch.workers);
  EXPECT_GE(layout.workers - layout.entries, 4 * std::ssize(launch.entries));
  EXPECT_GE(layout.worker_scratch, get_store_word_count(max_footprint, store.spacing));
  EXPECT_GE(layout.per_worker - layout.worker_scratch,
            launch.block.shared
                ? 0
                : std::int64_t{launch.blocks_per_worker} * launch.block.scratch_words);
  EXPECT_EQ(store.spacing > 0, parameters.trace);
  for (const int start :
       {layout.results, layout.ops, layout.barriers, layout.entries, layout.workers,
        layout.worker_scratch, layout.per_worker, store.double_buffer_word_count,
        store.checkpoints.cells_start, store.segment.index_start, store.segment.cells_start}) {
    EXPECT_EQ(start % 4, 0);
  }
}

TEST(Planner, KeepsEveryBoundWhateverItIsGiven) {
  int refused = 0;
  int spanning = 0;
  int near_the_bound = 0;
  for (int seed = 0; seed < 4000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const plan::Parameters parameters = make_gpu_parameters(make_random_options(random));
    const plan::DeviceLimits device = make_random_device(random);
    const Hints hints{.threads_per_block = make_random_hint(random),
                      .workers = make_random_hint(random)};
    const std::vector<plan::Task> tasks = make_random_tasks(random);
    try {
      std::vector<int> times_planned(tasks.size());
      for (const plan::Launch& launch : plan::plan_launches(parameters, hints, device, tasks)) {
        expect_fits(launch, device);
        expect_disjoint_sections(launch, parameters, tasks);
        if (hints.workers > 0) {
          EXPECT_LE(launch.workers * launch.blocks_per_worker, hints.workers);
        }
        for (const int task : launch.task_indices) ++times_planned.at(task);
        spanning += launch.blocks_per_worker > 1;
        near_the_bound += launch.layout.total > kBound / 10 * 9;
      }
      EXPECT_EQ(times_planned, std::vector(tasks.size(), 1));
    } catch (const LimitError& error) {
      // Neither a hint nor the other pairs may be the cause.
      const plan::Task& task = tasks.at(error.pair());
      EXPECT_THROW(plan::plan_launches(parameters, {}, device, {&task, 1}), LimitError);
      ++refused;
    }
  }
  EXPECT_TRUE(refused > 100 && refused < 2000) << refused;
  EXPECT_GT(spanning, 100);
  EXPECT_GT(near_the_bound, 20);
}

}  // namespace
}  // namespace wavetile::test
