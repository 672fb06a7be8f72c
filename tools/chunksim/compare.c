/* chunksim compare */
#include "tools/chunksim/array_script.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

enum { HTML, OUT, FILE_COUNT };

static bool report(const chunksim_comparison *comparison, chunksim_format format, OutputFile *out,
                   chunksim_error *error)
{
    for (size_t i = 0; chunksim_comparison_note(comparison, i); i++)
        show_note(chunksim_comparison_note(comparison, i));
    if (!out->stream)
        return chunksim_comparison_report(comparison, format, standard_output(), error);
    return chunksim_comparison_report(comparison, format == CHUNKSIM_JSON ? format : CHUNKSIM_TEXT,
                                      output_sink(out), error);
}

static bool compare(const Arguments *arguments, chunksim_comparison *comparison,
                    chunksim_error *error)
{
    OutputFile files[FILE_COUNT] = {
        [HTML].path = argument(arguments, "html"), [OUT].path = argument(arguments, "out")};
    chunksim_format format = chosen_format(arguments);
    terminal_catch_interrupts();
    bool ok = outputs_open(files, FILE_COUNT, error);
    if (files[HTML].stream)
        chunksim_comparison_record_html(comparison, output_sink(&files[HTML]));
    ok = ok && chunksim_comparison_run(comparison, error);
    if (files[OUT].path)
        return outputs_close(files, FILE_COUNT,
                             ok && report(comparison, format, &files[OUT], error), error);
    /* The page is put in place first, so that a closed pipe does not cost it. */
    return outputs_close(files, FILE_COUNT, ok, error) &&
           report(comparison, format, &files[OUT], error);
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
    {"allocators", "A,B,...", "the allocators to compare", OPTION_FOR_SETUP},
    {"vary", "KEY=[A,B,...]", "a scenario key and its values; repeatable", OPTION_FOR_SETUP},
    {"seeds", "N", "run each variant on so many seeds, and give 95% intervals", OPTION_FOR_SETUP},
    {"layout", "[SIZE,...]", "the chunks to measure by; else those of the first variant with any",
     OPTION_FOR_SETUP},
    {"threads", "N", "at most; one a processor if not given", OPTION_FOR_SETUP},
    {"html", "FILE", "write the comparison as one page with charts", OPTION_OUTPUT},
    {"out", "FILE", "write the result here, not to standard output", OPTION_OUTPUT},
    {"shard", "I/N", "run only part I of N, and write it for --merge", OPTION_FOR_SETUP},
    {"merge", NULL, "take the files named as parts, and put them together", OPTION_FOR_SETUP},
    {"sbatch", "N", "run nothing; print a job array script for N shards", OPTION_LOCAL},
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
