/* Writes nested maps, lists and plain values, as MessagePack or as the YAML that llvm-mc turns into
 * the same bytes. Each function takes the value's key in the enclosing map, or null in a list. */
#pragma once

#include "base/buffer.h"

#define DOCUMENT_MOST_DEPTH 8

typedef struct DocumentLevel {
    size_t start;
    uint32_t count;
    bool is_map;
} DocumentLevel;

/* Start one with `{.out = out, .is_yaml = ...}`, and open a map. */
typedef struct Document {
    Buffer *out;
    bool is_yaml;
    bool follows_dash; /* a list item's first key stands on the same line */
    unsigned depth;
    DocumentLevel levels[DOCUMENT_MOST_DEPTH];
} Document;

void document_open_map(Document *document, const char *key);
void document_open_list(Document *document, const char *key);
void document_close(Document *document);

void document_number(Document *document, const char *key, uint32_t value);
void document_boolean(Document *document, const char *key, bool value);

/* Writes nothing if the string is null. */
void document_string(Document *document, const char *key, const char *string);
