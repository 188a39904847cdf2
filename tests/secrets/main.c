/* For valgrind: runs each pair of a scenario's symbol and a case's on the command line. */
#include <dlfcn.h>
#include <stdio.h>

#include "parties.h"

int main(int count, char **arguments)
{
    void *program = dlopen(NULL, RTLD_NOW);
    for (int i = 1; i + 1 < count; i += 2) {
        void (*scenario)(void) = NULL;
        *(void **)&scenario = dlsym(program, arguments[i]);
        (void)fprintf(stderr, "%s %s\n", arguments[i], arguments[i + 1]);
        prepare(dlsym(program, arguments[i + 1]), 1);
        int line = play(scenario, NULL, 0);
        if (line != 0) {
            (void)fprintf(stderr, "it went wrong on line %d\n", line);
            return 1;
        }
    }
    return 0;
}
