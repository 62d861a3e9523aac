/* The names that --print-after and --disable-pass take. A test holds them against the passes. */
#pragma once

#define REQUIRED_PASSES "front-end, builtins, write"

#define OPTIONAL_PASSES "licm"
