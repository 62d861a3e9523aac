/* Reads the parts of a 64-bit ELF file. Nothing in it is trusted: a part that does not lie where it
 * should fails the job. */
#pragma once

#include "base/buffer.h"

#include <elf.h>

/* Of a binary's code or variables. Zeroed ones take no room in the file, but do in a simulator. */
#define ELF_MOST_LOADED_MEGABYTES 256

typedef struct ByteSpan {
    const uint8_t *bytes;
    size_t size;
} ByteSpan;

typedef struct ElfFile {
    Arena *arena;
    const char *name, *kind; /* for errors: "a.hsaco", "code object" */
    ByteSpan whole;
    Elf64_Ehdr header;
} ElfFile;

bool elf_is_for_machine(const void *bytes, size_t size, unsigned machine);

ElfFile elf_open(Arena *arena, const char *name, const char *kind, ByteSpan whole);

_Noreturn void elf_malformed(const ElfFile *file, const char *format, ...) PRINTF_LIKE(2, 3);

/* `what` names the part in an error. */
ByteSpan elf_part(const ElfFile *file, ByteSpan whole, uint64_t offset, uint64_t size,
                  const char *what);

/* Copies entry `index` of the table at `offset`, which need not be aligned. */
void elf_read_entry(const ElfFile *file, ByteSpan whole, uint64_t offset, uint32_t index,
                    void *entry, size_t size, const char *what);

Elf64_Shdr elf_section(const ElfFile *file, uint32_t index);

/* All zeroes, and so without contents, if there is none. */
Elf64_Shdr elf_section_named(const ElfFile *file, const char *name);

ByteSpan elf_contents(const ElfFile *file, Elf64_Shdr section);
Elf64_Sym elf_symbol(const ElfFile *file, ByteSpan table, uint32_t index);

/* The string at `offset` of the section `table`. It points into the file. */
const char *elf_string(const ElfFile *file, uint32_t table, uint32_t offset);

/* Finds the next such note's contents, and moves `notes` past it. */
bool elf_next_note(const ElfFile *file, ByteSpan *notes, const char *owner, uint32_t type,
                   ByteSpan *contents);
