/* The HTML report: the files of page/, with the kernels as JSON for its script to show. */
#pragma once

#include "inspect/inspection.h"

typedef struct ReportSource {
    const char *name, *text;
    size_t size;
} ReportSource;

typedef ARRAY(ReportSource) ReportSources;

/* A file that a binary's line table names gets its text from the one of `given` with the same last
 * part of its path. Nothing is read on a binary's word. */
void report_write(Buffer *out, const Subject *subject, const ReportSources *given);
