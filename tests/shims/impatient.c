/* Preloaded into a program, this interrupts it twice whenever it waits for the disk. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

int fsync(int fd)
{
    kill(getpid(), SIGINT);
    kill(getpid(), SIGTERM);
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL); /* for another thread to take them */
    return 0;
}
