#include "sim/report/text/style.h"

#include "model/base/units.h"

void page_add(Page *page, Tone tone, const char *words)
{
    static const char *const CODES[] = {"1", "2", "32", "1;31", "33"};
    if (page->has_colour)
        text_printf(&page->text, "\033[%sm", CODES[tone]);
    text_add_printable(&page->text, words);
    text_add(&page->text, page->has_colour ? "\033[0m" : "");
}

void text_add_percent(Text *text, double share)
{
    if (share > 0 && share < 0.0005)
        text_add(text, "<0.1%");
    else if (share >= 0.9995 && share < 1)
        text_add(text, ">99.9%");
    else
        text_printf(text, share > 0 && share < 1 ? "%.1f%%" : "%.0f%%", share * 100);
}

void text_add_counted(Text *text, double count, const char *noun)
{
    text_add_count(text, (int64_t)count);
    text_printf(text, " %s%s", noun, plural_ending((size_t)count));
}

void page_add_heading(Page *page, const char *heading)
{
    text_add(&page->text, "\n");
    page_add(page, TONE_STRONG, heading);
    text_add(&page->text, "\n");
}
