#include "inspect/json.h"

/* The size of the well-formed UTF-8 sequence at `at`, or 0. */
static size_t utf8_size(const uint8_t *at, size_t left)
{
    if (at[0] < 0x80)
        return 1;
    size_t size = at[0] < 0xc2 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : at[0] < 0xf5 ? 4 : 0;
    if (!size || size > left)
        return 0;
    for (size_t index = 1; index < size; index++)
        if ((at[index] & 0xc0) != 0x80)
            return 0;
    bool is_out_of_range = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xed && at[1] > 0x9f) ||
                           (at[0] == 0xf0 && at[1] < 0x90) || (at[0] == 0xf4 && at[1] > 0x8f);
    return is_out_of_range ? 0 : size;
}

void json_put_text(Buffer *out, const char *text, size_t size)
{
    for (size_t done = 0; done < size;) {
        const uint8_t *at = (const uint8_t *)text + done;
        size_t plain = utf8_size(at, size - done);
        if (plain)
            buffer_append(out, at, plain);
        else
            buffer_printf(out, "\\u%04x", *at);
        done += MAX(plain, 1);
    }
}

void json_put_chars(Buffer *out, const char *chars, size_t size)
{
    buffer_putc(out, '"');
    size_t done = 0;
    for (size_t at = 0; at < size; at++) {
        if ((uint8_t)chars[at] < ' ' || strchr("\"\\<", chars[at])) {
            json_put_text(out, chars + done, at - done);
            buffer_printf(out, chars[at] == '\n' ? "\\n" : "\\u%04x", chars[at]);
            done = at + 1;
        }
    }
    if (done < size)
        json_put_text(out, chars + done, size - done);
    buffer_putc(out, '"');
}

void json_put_string(Buffer *out, const char *text)
{
    if (text)
        json_put_chars(out, text, strlen(text));
    else
        buffer_puts(out, "null");
}

void json_next(Buffer *out)
{
    if (!strchr("[{", out->bytes[out->size - 1]))
        buffer_putc(out, ',');
}

void json_key(Buffer *out, const char *key)
{
    json_next(out);
    buffer_printf(out, "\"%s\":", key);
}
