/* A profile is written at exit, and can name only the code that is still loaded then. */
#include <uv.h>

/* Takes the place of libuv's, in the programs that are profiled. */
void uv_dlclose(uv_lib_t *lib)
{
}
