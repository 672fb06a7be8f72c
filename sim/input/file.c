#include "sim/input/file.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

enum { BLOCK = 1U << 16U };

static bool fail_with_errno(Error *error, Place place, const char *path, int number)
{
    char cause[128] = "unknown error";
    if (number == ENOMEM)
        return false;
    (void)strerror_r(number, cause, sizeof cause);
    if (place.file)
        return FAIL(error, place, "cannot read '%s': %s", path, cause);
    return FAIL(error, (Place){path, 0}, "cannot read it: %s", cause);
}

static gzFile open_stream(const char *path, Place named_at, Error *error)
{
    /* A folder can be opened, and would fail only once `named_at` is forgotten. */
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        fail_with_errno(error, named_at, path, EISDIR);
        return NULL;
    }
    errno = 0;
    gzFile stream = gzopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "rbe");
    if (!stream && errno != 0)
        fail_with_errno(error, named_at, path, errno);
    return stream;
}

/* Deflate can make a thousand bytes of one, where real files make a few dozen at most. */
static bool check_expansion(gzFile stream, Place place, Error *error)
{
    z_off_t made = gztell(stream);
    z_off_t taken = made > MAX_GZIP_UNCHECKED ? gzoffset(stream) : -1;
    return taken < 0 || made / MAX_GZIP_RATIO <= taken ||
           FAIL(error, place,
                "the gzip data expands over %d times; if that is right, unpack the file first",
                MAX_GZIP_RATIO);
}

/* Fills `bytes` unless the file ends first. */
static bool read_block(gzFile stream, Place place, char *bytes, size_t *length, Error *error)
{
    int count = gzread(stream, bytes, BLOCK);
    int number = errno;
    int status = Z_OK;
    gzerror(stream, &status);
    *length = count > 0 ? (size_t)count : 0;
    if (status == Z_ERRNO)
        return fail_with_errno(error, NOWHERE, place.file, number);
    if (status == Z_OK || status == Z_MEM_ERROR)
        return status == Z_OK && check_expansion(stream, place, error);
    return FAIL(error, place, "the gzip data is %s; copy the file again",
                status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool is_utf16(Span text)
{
    return span_take(&text, "\xff\xfe") || span_take(&text, "\xfe\xff");
}

static bool is_workbook(Span text)
{
    return span_take(&text, "PK\3\4") || span_take(&text, "\xd0\xcf\x11\xe0");
}

static uint32_t line_at(Span text, const char *at)
{
    uint32_t line = 1;
    for (const char *c = text.start; c < at; c++)
        line += *c == '\n';
    return line;
}

static bool decode_utf16(InputFile *file, char *bytes, Loader *loader)
{
    size_t in_left = file->text.length;
    size_t out_left = in_left / 2 * 3;
    char *decoded = arena_alloc(loader->arena, out_left + 1, 1);
    iconv_t converter = decoded ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!decoded || (intptr_t)converter == -1)
        return false;
    char *out = decoded;
    size_t result = iconv(converter, &bytes, &in_left, &out, &out_left);
    iconv_close(converter);
    file->text = (Span){decoded, (size_t)(out - decoded)};
    return result != (size_t)-1 ||
           FAIL(loader->error, (Place){file->path, line_at(file->text, out)},
                "this is not valid UTF-16; save the file as UTF-8");
}

static bool fail_not_text(Error *error, Place place)
{
    return FAIL(error, place,
                "this is not a text file, since it holds a zero byte; save it as UTF-8 text");
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool read_text(InputFile *file, gzFile stream, Loader *loader, FileAccess access)
{
    VECTOR(char) bytes = {0};
    Place place = {file->path, 1};
    for (;;) {
        size_t length = 0;
        if (!VECTOR_RESERVE(loader->arena, &bytes, bytes.count + BLOCK + 1) ||
            !read_block(stream, place, bytes.items + bytes.count, &length, loader->error))
            return false;
        const char *zero = memchr(bytes.items + bytes.count, 0, length);
        bytes.count += length;
        bytes.items[bytes.count] = '\0';
        file->text = (Span){bytes.items, bytes.count};
        file->is_whole = length < BLOCK;
        if (zero && is_workbook(file->text))
            return FAIL(loader->error, place,
                        "this is a workbook or a zip archive; save the sheet as CSV, or unpack it");
        if (zero && !is_utf16(file->text))
            return fail_not_text(loader->error, (Place){file->path, line_at(file->text, zero)});
        if (file->is_whole || (access == FILE_STREAMED && !is_utf16(file->text)))
            return !is_utf16(file->text) || decode_utf16(file, bytes.items, loader);
        if (bytes.count + (size_t)2 * BLOCK > MAX_WHOLE_FILE)
            return FAIL(loader->error, place,
                        "the file holds over %u MiB, which only a trace in a regular file may",
                        MAX_WHOLE_FILE >> 20U);
    }
}

/* Spreadsheets on a Mac still end lines with a carriage return alone. */
static char line_ending(Span text)
{
    return !memchr(text.start, '\n', text.length) && memchr(text.start, '\r', text.length) ? '\r'
                                                                                           : '\n';
}

bool file_make_plain(InputFile *file, Arena *arena, Invisibles which)
{
    file->text = file->exact;
    file->replaced = which;
    file->ending = line_ending(file->text);
    if (file->ending == '\r' || invisibles_may_be_in(file->text.start)) {
        char *copy = arena_strndup(arena, file->text.start, file->text.length);
        if (!copy)
            return false;
        file->text = (Span){copy, invisibles_replace(copy, file->text.length, which)};
        for (char *at = copy; file->ending == '\r' && (at = strchr(at, '\r'));)
            *at = '\n';
    }
    size_t length = file->text.length;
    while (!file->is_whole && length > 0 && file->text.start[length - 1] != '\n')
        length--;
    file->text.length = length > 0 ? length : file->text.length;
    return true;
}

static bool check_line_count(const InputFile *file, Error *error)
{
    Span rest = file->text;
    Place place = {file->path, 0};
    for (Span line; span_next_line(&rest, &line);)
        if (++place.line > MAX_FILE_LINES)
            return FAIL(error, place, "the file has over %d lines, which only a trace may",
                        MAX_FILE_LINES);
    return true;
}

bool file_read(InputFile *file, Loader *loader, Place named_at, const char *path, FileAccess access)
{
    *file = (InputFile){.path = arena_strdup(loader->arena, path)};
    if (!file->path || (loader->sources && !intern_string(loader->sources, loader->arena, path)))
        return false;
    gzFile stream = open_stream(path, named_at, loader->error);
    if (!stream)
        return false;
    bool is_read = read_text(file, stream, loader, file_is_regular(path) ? access : FILE_WHOLE);
    gzclose(stream);
    file->exact = file->text;
    return is_read && file_make_plain(file, loader->arena, INVISIBLES_ALL) &&
           (access == FILE_STREAMED || check_line_count(file, loader->error));
}

const char *file_resolve(Arena *arena, Place written_at, const char *path)
{
    const char *slash =
        written_at.line > 0 && path[0] != '/' ? strrchr(written_at.file, '/') : NULL;
    Text resolved = {0};
    if (slash)
        text_add_bytes(&resolved, written_at.file, (size_t)(slash + 1 - written_at.file));
    text_add(&resolved, path);
    return text_keep(&resolved, arena);
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static Span cut_line(Span *rest, const char *end)
{
    Span line = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    *rest = span_after(*rest, line.length + (end != NULL));
    while (line.length > 0 && line.start[line.length - 1] == '\r')
        line.length--;
    return line;
}

bool span_next_line(Span *rest, Span *line)
{
    if (rest->length == 0)
        return false;
    *line = cut_line(rest, memchr(rest->start, '\n', rest->length));
    return true;
}

/* Deals with what is not plain text in the buffer, of which so many bytes are not new. */
static bool make_buffer_plain(Lines *lines, size_t kept, Error *error)
{
    size_t from = kept < LONGEST_INVISIBLE ? 0 : kept - LONGEST_INVISIBLE;
    if (invisibles_are_ruled_out(span_after(lines->rest, from)))
        return true;
    const char *zero = memchr(lines->buffer + kept, 0, lines->rest.length - kept);
    if (zero)
        return fail_not_text(
            error, (Place){lines->place.file, lines->place.line + line_at(lines->rest, zero)});
    if (invisibles_may_be_in(lines->buffer + from))
        lines->rest.length = from + invisibles_replace(lines->buffer + from,
                                                       lines->rest.length - from, lines->replaced);
    return true;
}

static bool refill(Lines *lines, Error *error)
{
    size_t kept = lines->rest.length;
    size_t length = 0;
    memmove(lines->buffer, lines->rest.start, kept);
    if (!read_block(lines->stream, (Place){lines->place.file, lines->place.line + 1},
                    lines->buffer + kept, &length, error))
        return false;
    lines->rest = (Span){lines->buffer, kept + length};
    lines->buffer[kept + length] = '\0';
    if (length < BLOCK)
        lines_close(lines);
    return make_buffer_plain(lines, kept, error);
}

bool lines_open(Lines *lines, const InputFile *file, Loader *loader)
{
    *lines = (Lines){.place = {file->path, 0}, .rest = file->text, .ending = '\n'};
    if (file->is_whole)
        return true;
    lines->ending = file->ending;
    lines->replaced = file->replaced;
    lines->buffer = arena_alloc(loader->arena, MAX_LINE + BLOCK + 1, 1);
    lines->rest = (Span){lines->buffer, 0};
    lines->stream = lines->buffer ? open_stream(file->path, NOWHERE, loader->error) : NULL;
    return lines->stream && refill(lines, loader->error);
}

/* Reads on until `*end` is that of a line, or NULL for a last line that has none. */
static bool find_ending(Lines *lines, const char **end, Error *error)
{
    while (!*end && lines->stream && lines->rest.length <= MAX_LINE) {
        if (!refill(lines, error))
            return false;
        *end = memchr(lines->rest.start, lines->ending, lines->rest.length);
    }
    lines->is_unended |= !*end && lines->rest.length > 0;
    return true;
}

bool lines_next(Lines *lines, Span *line, Error *error)
{
    const char *end = memchr(lines->rest.start, lines->ending, lines->rest.length);
    if (!end && !find_ending(lines, &end, error))
        return false;
    if (lines->rest.length == 0) {
        *line = (Span){0};
        return true;
    }
    *line = cut_line(&lines->rest, end);
    lines->place.line++;
    if (line->length > MAX_LINE || (!end && lines->stream))
        return FAIL(error, lines->place, "the line is longer than %u bytes", MAX_LINE);
    return lines->place.line < UINT32_MAX ||
           FAIL(error, lines->place, "the file has too many lines");
}

bool lines_next_block(Lines *lines, Span *block, Error *error)
{
    while (lines->rest.length <= LONGEST_INVISIBLE && lines->stream)
        if (!refill(lines, error))
            return false;
    /* The end is held back, since it may begin something invisible. */
    *block =
        (Span){lines->rest.start, lines->rest.length - (lines->stream ? LONGEST_INVISIBLE : 0)};
    lines->rest = span_after(lines->rest, block->length);
    lines->place.line += line_at(*block, lines->rest.start) - 1;
    return true;
}

void lines_close(Lines *lines)
{
    if (lines->stream)
        gzclose(lines->stream);
    lines->stream = NULL;
}
