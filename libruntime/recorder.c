#include "libruntime/recorder.h"

#include "libruntime/job.h"
#include "libruntime/thread.h"
#include "libtrace/journal/launch.h"
#include "libtrace/support/keep_errno.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct recorder recorder;

static pthread_mutex_t definition_lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane definitions;

/* Taken when the library loads, since the program may change any of it before recording starts. */
static struct {
    uint64_t clock, nanoseconds;
    pid_t pid;
    bool settings_valid;
    char complaint[SETTING_MESSAGE_SIZE];
    char output[PATH_MAX];
    struct journal_origin origin;
} at_load;

void recorder_warn(const char *format, ...)
{
    KEEP_ERRNO;
    char text[PATH_MAX + 512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "weft: %s\n", text);
}

void recorder_stop(int cause, uint64_t clock)
{
    recorder.enabled = recorder.recording = 0;
    if (journal_stop(&recorder.journal, cause, clock))
        recorder_warn("recording stops and the program goes on: %s: %s", recorder.journal.path,
                      journal_stop_text(cause));
}

void recorder_define(record_stamp stamp, const void *fields, size_t size, const void *tail,
                     size_t tail_size)
{
    if (!recorder.journal.header)
        return;
    pthread_mutex_lock(&definition_lock);
    int failure = 0;
    if (!lane_has_room(&definitions, sizeof stamp + size + tail_size))
        failure = journal_flush_lane(&recorder.journal, &definitions);
    if (!failure)
        lane_append(&definitions, stamp, fields, size, tail, tail_size);
    pthread_mutex_unlock(&definition_lock);
    if (failure)
        recorder_stop(failure, clock_now());
}

static void define_clock_pair(uint64_t clock, uint64_t nanoseconds)
{
    struct record_clock_pair pair = {nanoseconds};
    recorder_define(stamp_make(RECORD_clock_pair, clock), &pair, sizeof pair, NULL, 0);
}

void recorder_take_clock_pair(void)
{
    uint64_t nanoseconds, clock = clock_read_both(&nanoseconds);
    /* At twice the age at the latest: a killed job's last events then lie no farther beyond the
     * pairs than the pairs lie apart. */
    uint64_t age = clock - at_load.clock, longest = UINT64_C(1) << 34;
    recorder.next_clock_pair = clock + (age < longest ? age : longest);
    define_clock_pair(clock, nanoseconds);
}

void recorder_set_rank(uint32_t rank, uint32_t ranks)
{
    if (!recorder.journal.header)
        return;
    struct journal_origin *origin = &recorder.journal.header->origin;
    origin->rank = rank;
    origin->ranks = ranks;
    origin->has_mpi = true;
}

static void define_arguments(void)
{
    char text[4096];
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t size;
    for (uint8_t part = 0; file && part < 4 && (size = fread(text, 1, sizeof text, file)); part++)
        DEFINE_TAILED(argument, text, size, .part = part);
    if (file)
        fclose(file);
}

/* The report estimates the cost of tracing from this. */
static void define_record_cost(void)
{
    static struct block scratch;
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < 4; round++) {
        struct lane lane = {.block = &scratch};
        uint64_t start = clock_now();
        for (int i = 0; i < 100; i++)
            lane_append(&lane, clock_now(), &start, sizeof start, NULL, 0);
        uint64_t ticks = clock_now() - start;
        least = ticks < least ? ticks : least;
    }
    DEFINE(record_cost, (uint32_t)(10 * least));
}

/* The child shares the mapped blocks with its parent and must not write to them. */
static void forget_journal(void)
{
    recorder.enabled = recorder.recording = 0;
    recorder.journal.header = NULL;
    this_thread.lane = (struct lane){0};
}

static void read_environment(void)
{
    KEEP_ERRNO;
    at_load.pid = getpid();
    at_load.settings_valid = settings_from_environment(&recorder.settings, at_load.complaint);
    clock_choose(!recorder.settings.system_clock);
    at_load.origin.start = at_load.clock = clock_read_both(&at_load.nanoseconds);
    job_identify(&at_load.origin);

    const char *output = recorder.settings.output;
    char here[PATH_MAX] = "";
    if (output && (*output == '/' || getcwd(here, sizeof here)) &&
        snprintf(at_load.output, PATH_MAX, "%s%s%s", here, *here ? "/" : "", output) >= PATH_MAX)
        *at_load.output = '\0';
}

/* Another library's constructor may use OpenMP before this one has run. */
__attribute__((constructor)) static void load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

static int create_journal(char path[PATH_MAX])
{
    mkdir(at_load.output, 0777);
    if (snprintf(path, PATH_MAX, "%s/" JOURNAL_FOLDER, at_load.output) < PATH_MAX)
        mkdir(path, 0777);
    memcpy(recorder.shared_folder, path, PATH_MAX);
    if (snprintf(path, PATH_MAX, "%s/" JOURNAL_FOLDER "/%s.%d" JOURNAL_SUFFIX, at_load.output,
                 at_load.origin.launch, at_load.pid) >= PATH_MAX)
        return ENAMETOOLONG;
    int failure =
        journal_create(&recorder.journal, path, &at_load.origin, recorder.settings.max_size);
    return failure ? failure : journal_add_lane(&recorder.journal, &definitions);
}

static void start(void)
{
    KEEP_ERRNO;
    load();
    if (!at_load.settings_valid)
        recorder_warn("not recording: %s", at_load.complaint);
    if (!at_load.settings_valid || !*at_load.output || at_load.pid != getpid())
        return;
    char path[PATH_MAX];
    int failure = create_journal(path);
    if (failure) {
        recorder_warn("not recording: %s: %s", path, strerror(failure));
        recorder.journal.header = NULL;
        return;
    }
    pthread_atfork(NULL, NULL, forget_journal);
    threads_start();
    define_clock_pair(at_load.clock, at_load.nanoseconds);
    define_arguments();
    define_record_cost();
    recorder_take_clock_pair();

    recorder.enabled = GROUP_ALL & ~(unsigned)recorder.settings.excluded;
    if (recorder.settings.start_paused)
        NOTE(measurement, at_load.clock, .on = false);
    else
        recorder.recording = recorder.enabled;
}

bool recorder_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return recorder.journal.header;
}

/* Nothing is closed: other threads and later destructors may go on recording to the very end. */
__attribute__((destructor)) static void unload(void)
{
    if (!recorder.journal.header)
        return;
    NOTE(exit, clock_now(), 0);
    recorder_take_clock_pair();
}
