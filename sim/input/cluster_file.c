#include "sim/input/cluster_file.h"

extern const ClusterFormat SCONTROL_JSON_FORMAT, SCONTROL_TEXT_FORMAT, TOPOLOGY_CONF_FORMAT,
    SLURM_CONF_FORMAT, OPENB_NODES_FORMAT, CLUSTER_TOML_FORMAT;

/* The first that recognises a file reads it. The last takes any. */
static const ClusterFormat *const FORMATS[] = {&SCONTROL_JSON_FORMAT, &SCONTROL_TEXT_FORMAT,
                                               &TOPOLOGY_CONF_FORMAT, &SLURM_CONF_FORMAT,
                                               &OPENB_NODES_FORMAT,   &CLUSTER_TOML_FORMAT};

bool cluster_file_read(ClusterReading *reading, Place named_at, const char *path)
{
    InputFile file;
    if (!file_read(&file, reading->loader, named_at, path, FILE_WHOLE))
        return false;
    size_t format = 0;
    while (format + 1 < COUNT_OF(FORMATS) && !FORMATS[format]->recognises(file.text))
        format++;
    return FORMATS[format]->read(reading, &file);
}
