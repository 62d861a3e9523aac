# For a build of its own, in which everything has libFuzzer's counters and the sanitizers.
file(GLOB readers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
list(FILTER readers INCLUDE REGEX "/(command|files|run_data|run_npy|run_text)\\.c$")
add_executable(fuzz_parsers main.c mutate.c targets.c ${readers})
target_link_libraries(fuzz_parsers cruller_tools)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
