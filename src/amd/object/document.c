#include "amd/object/document.h"

enum {
    PACKED_SHORT_MAP = 0x80,
    PACKED_SHORT_LIST = 0x90,
    PACKED_SHORT_STRING = 0xa0,
    PACKED_FALSE = 0xc2,
    /* Each of these is followed by the kinds whose length takes twice as many bytes, up to four. */
    PACKED_UINT8 = 0xcc,
    PACKED_STRING8 = 0xd9,
    PACKED_LIST16 = 0xdc,
    PACKED_MAP16 = 0xde,
};

/* How one kind of MessagePack value gives its length, or a number itself. */
typedef struct PackedKind {
    uint8_t short_marker, short_limit; /* below the limit, it is added to the marker */
    uint8_t marker, least_bytes;
} PackedKind;

static const PackedKind packed_number = {0, 128, PACKED_UINT8, 1};
static const PackedKind packed_string = {PACKED_SHORT_STRING, 32, PACKED_STRING8, 1};
static const PackedKind packed_list = {PACKED_SHORT_LIST, 16, PACKED_LIST16, 2};
static const PackedKind packed_map = {PACKED_SHORT_MAP, 16, PACKED_MAP16, 2};

/* Inserts the shortest head at `start`, as a container's length is known only at its end. */
static void insert_head(Buffer *out, size_t start, PackedKind kind, uint32_t value)
{
    unsigned marker = kind.short_marker + value, bytes = 0;
    if (value >= kind.short_limit) {
        marker = kind.marker;
        for (bytes = kind.least_bytes; value > low_mask(bytes * 8); bytes *= 2)
            marker++;
    }
    size_t moved = out->size - start;
    buffer_extend(out, 1 + bytes);
    uint8_t *head = (uint8_t *)out->bytes + start;
    memmove(head + 1 + bytes, head, moved);
    *head++ = marker;
    while (bytes--)
        *head++ = value >> bytes * 8;
}

static void pack_string(Buffer *out, const char *string)
{
    insert_head(out, out->size, packed_string, strlen(string));
    buffer_puts(out, string);
}

/* The tag keeps a name like "n" from being read as a truth value. */
static void quote_string(Buffer *out, const char *string)
{
    size_t plain = strspn(string, "abcdefghijklmnopqrstuvwxyz_0123456789");
    bool is_keyword = !string[plain] && string[0] >= 'a' && strchr(string, '_');
    if (is_keyword) {
        buffer_printf(out, " %s", string);
        return;
    }
    buffer_puts(out, " !str \"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\' || *at == 0x7f)
            buffer_printf(out, "\\x%02x", *at);
        else
            buffer_putc(out, *at);
    }
    buffer_putc(out, '"');
}

static void begin_value(Document *document, const char *key)
{
    if (!document->depth)
        return;
    document->levels[document->depth - 1].count++;
    if (!document->is_yaml) {
        if (key)
            pack_string(document->out, key);
        return;
    }
    if (document->follows_dash)
        buffer_putc(document->out, ' ');
    else
        buffer_printf(document->out, "\n%*s", (int)(document->depth - 1) * 2, "");
    buffer_printf(document->out, key ? "%s:" : "-", key);
    document->follows_dash = false;
}

static void open_level(Document *document, const char *key, bool is_map)
{
    JOB_ASSERT(document->out->arena->job, document->depth < DOCUMENT_MOST_DEPTH);
    begin_value(document, key);
    document->follows_dash = document->depth && !key;
    document->levels[document->depth++] = (DocumentLevel){document->out->size, 0, is_map};
}

void document_open_map(Document *document, const char *key)
{
    open_level(document, key, true);
}

void document_open_list(Document *document, const char *key)
{
    open_level(document, key, false);
}

void document_close(Document *document)
{
    DocumentLevel level = document->levels[--document->depth];
    document->follows_dash = false;
    if (!document->is_yaml)
        insert_head(document->out, level.start, level.is_map ? packed_map : packed_list,
                    level.count);
    else if (!level.count)
        buffer_puts(document->out, level.is_map ? " {}" : " []");
}

void document_number(Document *document, const char *key, uint32_t value)
{
    begin_value(document, key);
    if (document->is_yaml)
        buffer_printf(document->out, " %u", value);
    else
        insert_head(document->out, document->out->size, packed_number, value);
}

void document_boolean(Document *document, const char *key, bool value)
{
    begin_value(document, key);
    if (document->is_yaml)
        buffer_puts(document->out, value ? " true" : " false");
    else
        buffer_putc(document->out, (char)(PACKED_FALSE + value));
}

void document_string(Document *document, const char *key, const char *string)
{
    if (!string)
        return;
    begin_value(document, key);
    if (document->is_yaml)
        quote_string(document->out, string);
    else
        pack_string(document->out, string);
}
