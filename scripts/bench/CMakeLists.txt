# The benchmark's native half: it writes simulated pairs and times warm library calls.
find_package(CLI11 REQUIRED)

add_executable(wavetile_bench generate.cpp main.cpp warm.cpp)
set_target_properties(wavetile_bench PROPERTIES OUTPUT_NAME wavetile-bench)
target_link_libraries(wavetile_bench PRIVATE wavetile_static CLI11::CLI11)
# Argument parsing is slow to optimise and gains nothing from it.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(wavetile_latency_c latency_c.cpp)
set_target_properties(wavetile_latency_c PROPERTIES OUTPUT_NAME wavetile-latency-c)
target_link_libraries(wavetile_latency_c PRIVATE wavetile::wfagpu_static)
