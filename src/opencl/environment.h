/* The variables that the driver reads, and that `cruller exec` sets. */
#pragma once

#define ENVIRONMENT_TARGET "CRULLER_TARGET"
#define ENVIRONMENT_OPTIONS "CRULLER_OPTIONS"
#define ENVIRONMENT_DUMP "CRULLER_DUMP"
#define ENVIRONMENT_MAX_INSTRUCTIONS "CRULLER_MAX_INSTRUCTIONS"
