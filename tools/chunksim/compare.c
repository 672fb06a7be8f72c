/* chunksim compare */
#include "tools/chunksim/array_script.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

static bool open_if_asked(OutputFile *file, const char *path, const chunksim_comparison *comparison,
                          chunksim_error *error)
{
    for (size_t i = 0; path && chunksim_comparison_file(comparison, i); i++)
        if (!output_spares(path, chunksim_comparison_file(comparison, i), error))
            return false;
    return !path || output_open(file, path, NULL, error);
}

static bool compare(const Arguments *arguments, chunksim_comparison *comparison,
                    chunksim_error *error)
{
    OutputFile html = {0};
    OutputFile out = {0};
    terminal_catch_interrupts();
    bool ok = open_if_asked(&html, argument(arguments, "html"), comparison, error) &&
              open_if_asked(&out, argument(arguments, "out"), comparison, error);
    if (html.stream)
        chunksim_comparison_record_html(comparison, output_sink(&html));
    ok = output_close(&html, ok && chunksim_comparison_run(comparison, error), error);
    for (size_t i = 0; ok && chunksim_comparison_note(comparison, i); i++)
        show_note(chunksim_comparison_note(comparison, i));
    chunksim_format format = chosen_format(arguments);
    ok =
        ok && chunksim_comparison_report(
                  comparison, out.stream && format == CHUNKSIM_COLOUR_TEXT ? CHUNKSIM_TEXT : format,
                  out.stream ? output_sink(&out) : standard_output(), error);
    return output_close(&out, ok, error);
}

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    chunksim_comparison *comparison = chunksim_comparison_load(arguments->setup, &error);
    bool ok =
        comparison && (argument(arguments, "sbatch") ? array_script_print(arguments, &error)
                                                     : compare(arguments, comparison, &error));
    chunksim_comparison_free(comparison);
    return ok ? CHUNKSIM_OK : show_error(&error);
}

static const Option OPTIONS[] = {
    {"allocators", "A,B,...", "the allocators to compare", false},
    {"vary", "KEY=[A,B,...]", "a scenario key and its values; repeatable", false},
    {"seeds", "N", "run each variant on so many seeds, and give 95% intervals", false},
    {"layout", "[SIZE,...]", "the chunks to measure by; else those of the first variant with any",
     false},
    {"threads", "N", "at most; one a processor if not given", false},
    {"html", "FILE", "write the comparison as one page with charts", true},
    {"out", "FILE", "write the result here, not to standard output", true},
    {"shard", "I/N", "run only part I of N, and write it for --merge", false},
    {"merge", NULL, "take the files named as parts, and put them together", false},
    {"sbatch", "N", "run nothing; print a job array script for N shards", true},
    {0},
};

const Command COMPARE_COMMAND = {
    .name = "compare",
    .operands = "[SCENARIO] [OPTION...]",
    .summary = "Replay one workload under several allocators, settings and seeds",
    .example = "chunksim compare --cluster slurm.conf --trace sacct.txt --vary "
               "'scheduler.chunk_sizes=[[],[1,2,4,8]]'",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
