/* A table of links gives a symmetric matrix, or an error. */
#include "sim/input/cluster/link_table.h"
#include "tests/fuzz/harness.h"

void fuzz_links(Fuzz *fuzz)
{
    const char *path = fuzz_write(fuzz, "topo.txt", fuzz->input);
    InputFile file;
    LinkTable table = {0};
    if (!fuzz_outcome(fuzz, file_read(&file, &fuzz->loader, NOWHERE, path, FILE_WHOLE) &&
                                link_table_read(&table, &fuzz->loader, &file)))
        return;
    const LinkMatrix *matrix = &table.matrix;
    HOLDS(matrix->count >= 1 && matrix->count <= MAX_LINKED_GPUS);
    for (uint32_t a = 0; a < matrix->count; a++) {
        HOLDS(links_between(matrix, a, a) == 0);
        for (uint32_t b = 0; b < a; b++)
            HOLDS(links_between(matrix, a, b) == links_between(matrix, b, a));
    }
}
