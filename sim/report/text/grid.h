/* Lays text out in columns. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_GRID_H
#define CHUNKSIM_SIM_REPORT_TEXT_GRID_H

#include <stdint.h>

#include "sim/report/text/style.h"

enum { MAX_GRID_COLUMNS = 32 };

/* Start with only `alignment` set. */
typedef struct {
    const char *alignment; /* 'l' or 'r' for each column; the last stands for those after it */
    Text cells;            /* a tab begins each cell, and a newline ends each row */
} Grid;

/* Begins the next cell of the row, and returns the text to write it to. */
Text *grid_cell(Grid *grid);

/* Adds a cell for each tab-separated word. */
void grid_add(Grid *grid, const char *words);

/* Ends the row. */
void grid_end_row(Grid *grid);

/* Appends the grid, indented, with so many rows of header faint. That ends the grid. */
void grid_finish(Grid *grid, Page *page, int header_rows);

#endif
