/* Stands in for the C library's allocation and for its starting of threads, so that they can fail.
 * It is linked only into the tests that ask for it, and holds for all the code in their process. */
#pragma once

#include <stdbool.h>

/* Does some work, and says whether it succeeded. It must fail for no reason but a lack of memory,
 * give the right result if it succeeds, and free everything. */
typedef bool Attempt(void *data);

/* Makes the attempt with each request for memory refused in turn: that one alone, and then all from
 * there on. Fails the test on a leak. Returns the number of attempts that had one refused. */
unsigned refuse_each_request(Attempt *attempt, void *data);
