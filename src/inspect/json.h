/* Writing JSON. */
#pragma once

#include "base/buffer.h"

/* Text as it is. File names and sources need not be UTF-8: stray bytes are taken for Latin-1, and
 * escaped. */
void json_put_text(Buffer *out, const char *text, size_t size);

/* Likewise, as a quoted string, which is also safe inside an HTML script element. */
void json_put_chars(Buffer *out, const char *chars, size_t size);

/* The same, or null for a null pointer. */
void json_put_string(Buffer *out, const char *text);

/* A comma, unless an array or an object has just begun. */
void json_next(Buffer *out);

/* Starts an object's next member. */
void json_key(Buffer *out, const char *key);
