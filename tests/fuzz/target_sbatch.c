/* Options give a request within the limits, or an error. The same options give the same request. */
#include "model/sbatch.h"
#include "tests/fuzz/harness.h"

static const Request *parse(Fuzz *fuzz, RequestTable *requests, Command command)
{
    OptionSource source = {&fuzz->loader, requests, {"job", 1}, command, command == COMMAND_SALLOC};
    Submission submission = {.amounts = AMOUNTS_UNSET};
    *fuzz->loader.error = (Error)ERROR_INIT;
    if (!fuzz_outcome(fuzz, sbatch_parse(&source, fuzz->input.start, &submission)))
        return NULL;
    const Request *request = request_intern(requests, &submission.request);
    Amounts amounts = submission.amounts;
    HOLDS(request && request->gpu_kinds <= MAX_KINDS && request->counted_kinds <= MAX_KINDS);
    HOLDS(request->tasks <= MAX_COUNT && request->cpus_per_task <= MAX_COUNT);
    HOLDS(request->min_nodes <= MAX_COUNT && request->gpu_milli <= MILLI);
    HOLDS(amounts.memory >= 0 && amounts.memory <= MAX_MEMORY);
    HOLDS(amounts.time_limit == NEVER ||
          (amounts.time_limit >= 0 && amounts.time_limit <= MAX_TIME));
    return request;
}

void fuzz_sbatch(Fuzz *fuzz)
{
    RequestTable requests = {.arena = fuzz->loader.arena};
    const Request *first = parse(fuzz, &requests, COMMAND_SBATCH);
    parse(fuzz, &requests, fuzz->input.length % 2 == 0 ? COMMAND_SALLOC : COMMAND_SRUN);
    HOLDS(!first || parse(fuzz, &requests, COMMAND_SBATCH) == first);
}
