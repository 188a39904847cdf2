# The host's build, counting its branches for lab/coverage.py. The last two flags make the counts
# follow the source: one copy of each function, and a branch for each operand of && and ||.
set(CMAKE_C_COMPILER gcc)
set(CMAKE_C_FLAGS_INIT "-O2 --coverage -fno-early-inlining --param=logical-op-non-short-circuit=0")
