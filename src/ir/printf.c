#include "ir/printf.h"

#include "ir/evaluate.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_PREFIX = 24,
    MOST_DIGITS = 4, /* of a width or a precision */
};

typedef struct Conversion {
    char host[LONGEST_PREFIX + 4]; /* the same for the host's printf, for one component */
    char letter;
    unsigned bits; /* that the length modifier keeps of an integer */
} Conversion;

static bool skip_number(const char **at)
{
    size_t digits = strspn(*at, "0123456789");
    *at += digits;
    return digits <= MOST_DIGITS;
}

/* Reads %[flags][width][.precision][vN][length]letter. Returns what follows, or null. */
static const char *read_conversion(const char *start, Conversion *conversion)
{
    const char *at = start + 1;
    at += strspn(at, "-+ #0");
    bool valid = skip_number(&at);
    if (*at == '.') {
        at++;
        valid &= skip_number(&at);
    }
    int prefix = (int)(at - start);
    if (*at == 'v') {
        at++;
        valid &= skip_number(&at);
    }
    size_t length = strspn(at, "hl");
    conversion->bits = *at != 'h' ? 64 : length == 1 ? 16 : at[1] == 'h' ? 8 : 32;
    char letter = conversion->letter = at[length];
    if (!valid || prefix > LONGEST_PREFIX || length > 2 || !letter ||
        !strchr("diouxXfFeEgGaAcsp", letter))
        return NULL;
    snprintf(conversion->host, sizeof conversion->host, "%.*s%s%c", prefix, start,
             strchr("diouxX", letter) ? "ll" : "", letter == 'p' ? 's' : letter);
    return at + length + 1;
}

static void print_float(Buffer *out, const char *format, double value)
{
    /* Room is made first, so that nothing unwinds while the thread's locale is changed. */
    size_t room = (size_t)snprintf(NULL, 0, format, value) + 2, start = out->size;
    char *text = buffer_extend(out, room);
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        job_out_of_memory(out->arena->job);
    locale_t previous = uselocale(plain);
    snprintf(text, room, format, value);
    uselocale(previous);
    freelocale(plain);
    out->size = start + strlen(text);
}

static void print_component(Buffer *out, const Conversion *conversion, IrType type, uint64_t value)
{
    unsigned bits = MIN(conversion->bits, ir_type_bits(type));
    if (strchr("di", conversion->letter)) {
        buffer_printf(out, conversion->host, (long long)sign_extend(value, bits));
    } else if (strchr("ouxX", conversion->letter)) {
        buffer_printf(out, conversion->host, (unsigned long long)(value & low_mask(bits)));
    } else if (conversion->letter == 'c') {
        buffer_printf(out, conversion->host, (int)(uint8_t)value);
    } else if (conversion->letter == 'p') {
        char address[20];
        snprintf(address, sizeof address, "0x%llx", (unsigned long long)value);
        buffer_printf(out, conversion->host, address);
    } else {
        print_float(out, conversion->host, ir_float_value(type, value));
    }
}

static bool print_all(Buffer *out, const IrPrintfFormat *format, const uint64_t *values)
{
    uint32_t used = 0;
    for (const char *at = format->text; *at;) {
        if (*at != '%' || at[1] == '%') {
            buffer_putc(out, *at);
            at += 1 + (*at == '%');
            continue;
        }
        Conversion conversion;
        at = read_conversion(at, &conversion);
        if (!at || used == format->args.count)
            return false;
        const IrPrintfArg *arg = &format->args.items[used++];
        if ((conversion.letter == 's') != (arg->string != NULL))
            return false;
        if (arg->string)
            buffer_printf(out, conversion.host, arg->string);
        for (unsigned i = 0; !arg->string && i < arg->components; i++) {
            if (i)
                buffer_putc(out, ',');
            print_component(out, &conversion, arg->type, *values++);
        }
    }
    return true;
}

bool ir_format_printf(Buffer *out, const IrPrintfFormat *format, const uint64_t *values)
{
    size_t start = out->size;
    bool printed = print_all(out, format, values);
    if (!printed)
        out->size = start;
    return printed;
}
