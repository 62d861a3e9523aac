/* The source line of each address, from the DWARF line tables (versions 2 to 5) of any compiler. */
#pragma once

#include "base/array.h"
#include "sim/elf_file.h"

typedef struct LineRow {
    uint64_t address;
    const char *file; /* null where code without a line starts */
    uint32_t line, order;
} LineRow;

typedef ARRAY(LineRow) LineTable; /* by address */

/* Takes the contents of .debug_line, and keeps no pointer into the file. Code runs as well without
 * its lines, so a table that can't be read only gives a warning. */
LineTable lines_read(const ElfFile *file, ByteSpan lines);

/* Null if the address has no line. */
const LineRow *lines_find(const LineTable *table, uint64_t address);
