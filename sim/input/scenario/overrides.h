/* Settings from the command line, which win over those in a scenario file. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_OVERRIDES_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_OVERRIDES_H

#include "sim/input/toml.h"

typedef struct {
    const char *flag;  /* to blame in errors */
    const char *key;   /* dotted; a number picks an item of an array */
    const char *value; /* TOML, though a word needs no quotes */
    bool is_string;    /* the value is taken as it stands */
} Override;

/* Sets one key in a document, making the tables on the way to it. */
bool override_apply(Loader *loader, Value *document, const Override *override);

#endif
