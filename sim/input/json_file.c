#include "sim/input/json_file.h"

#include "model/base/numbers.h"

json_t *json_file_parse(const InputFile *file, Error *error)
{
    json_error_t problem;
    json_t *document = json_loadb(file->text.start, file->text.length, 0, &problem);
    if (!document && json_error_code(&problem) != json_error_out_of_memory)
        error_set(error, FAULT_INPUT, (Place){file->path, (uint32_t)max_i64(problem.line, 1)},
                  "this is not valid JSON: %s", problem.text);
    return document;
}
