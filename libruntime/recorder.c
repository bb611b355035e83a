#include "libruntime/recorder.h"

#include "libruntime/helper.h"
#include "libruntime/job.h"
#include "libruntime/rival_tools.h"
#include "libruntime/shield.h"
#include "libruntime/thread.h"
#include "libtrace/journal/launch.h"
#include "libtrace/journal/process.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/stat.h>

struct recorder recorder;

static pthread_mutex_t definition_lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane definitions;

/* Taken when the library loads, since the program may change any of it before recording starts. */
static struct {
    uint64_t clock, nanoseconds;
    pid_t pid;
    struct job job;
    struct stat standard_error;
    bool settings_valid;
    char complaint[SETTING_MESSAGE_SIZE];
    char launch_folder[PATH_MAX]; /* empty without `weft run` */
} at_load;

/* The program may have closed standard error, and have opened a file of its data in that place. */
static bool has_standard_error(void)
{
    struct stat status;
    return fstat(STDERR_FILENO, &status) == 0 && status.st_dev == at_load.standard_error.st_dev &&
           status.st_ino == at_load.standard_error.st_ino;
}

void recorder_warn(const char *format, ...)
{
    SHIELD;
    char text[PATH_MAX + 512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!has_standard_error() || dprintf(STDERR_FILENO, "weft: %s\n", text) >= 0 ||
        (errno != EPIPE && errno != EFBIG))
        return;
    /* The failed write has raised a signal that would end the program. */
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, errno == EPIPE ? SIGPIPE : SIGXFSZ);
    sigtimedwait(&raised, nullptr, &(struct timespec){});
}

void recorder_stop(int cause, uint64_t clock)
{
    SHIELD;
    recorder.enabled = recorder.recording = 0;
    if (recorder.journal.header && journal_stop(&recorder.journal, cause, clock))
        recorder_warn("recording stops and the program goes on: %s: %s", recorder.journal.path,
                      journal_stop_text(cause));
}

static int flush_definitions(void)
{
    SHIELD;
    return journal_flush_lane(&recorder.journal, &definitions);
}

static int append_definition(uint8_t kind, uint64_t clock, const void *fields, size_t size,
                             const void *tail, size_t tail_size)
{
    size_t room = EPOCH_RECORD_SIZE + sizeof(record_stamp) + size + tail_size;
    pthread_mutex_lock(&definition_lock);
    int failure = lane_has_room(&definitions, room) ? 0 : flush_definitions();
    if (!failure) {
        lane_enter_epoch(&definitions, clock);
        lane_append(&definitions, kind, clock, fields, size, tail, tail_size);
    }
    pthread_mutex_unlock(&definition_lock);
    return failure;
}

void recorder_define(uint8_t kind, uint64_t clock, const void *fields, size_t size,
                     const void *tail, size_t tail_size)
{
    static thread_local _Atomic bool is_defining;
    if (!recorder.journal.header)
        return;
    /* Blocking signals would cost more than all the rest, so a handler may find its own thread in
     * here. One that calls exit() brings only a clock pair, which the trace can do without. */
    if (atomic_exchange(&is_defining, true)) {
        if (kind != RECORD_clock_pair)
            recorder_stop(EDEADLK, clock);
        return;
    }
    int failure = append_definition(kind, clock, fields, size, tail, tail_size);
    is_defining = false;
    if (failure)
        recorder_stop(failure, clock_now());
}

static void define_clock_pair(uint64_t clock, uint64_t nanoseconds)
{
    struct record_clock_pair pair = {nanoseconds};
    recorder_define(RECORD_clock_pair, clock, &pair, sizeof pair, nullptr, 0);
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
    if (!file)
        return;
    for (uint8_t part = 0; part < 4 && !feof(file) && !ferror(file); part++) {
        size_t size = fread(text, 1, sizeof text, file);
        if (size)
            DEFINE_TAILED(argument, text, size, .part = part);
    }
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
            lane_append(&lane, 0, clock_now(), &start, sizeof start, nullptr, 0);
        uint64_t ticks = clock_now() - start;
        least = ticks < least ? ticks : least;
    }
    DEFINE(record_cost, (uint32_t)(10 * least));
}

/* The child shares the mapped blocks with its parent and must not write to them. */
static void forget_journal(void)
{
    recorder.enabled = recorder.recording = 0;
    recorder.journal.header = nullptr;
    this_thread.lane = (struct lane){};
}

static void read_environment(void)
{
    KEEP_ERRNO;
    at_load.pid = getpid();
    at_load.settings_valid = settings_from_environment(&recorder.settings, at_load.complaint);
    clock_choose(!recorder.settings.system_clock);
    at_load.clock = clock_read_both(&at_load.nanoseconds);
    at_load.job = job_identify(environ);
    fstat(STDERR_FILENO, &at_load.standard_error);
    const char *launch_folder = getenv(LAUNCH_VARIABLE);
    if (launch_folder && *launch_folder)
        snprintf(at_load.launch_folder, PATH_MAX, "%s", launch_folder);
    else
        helper_prepare();
}

/* Another library's constructor may use OpenMP before this one's has run. */
static void read_environment_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

static bool speaks_for_job(void)
{
    return at_load.job.rank == 0 || at_load.job.rank == JOURNAL_NO_RANK;
}

__attribute__((constructor)) static void load(void)
{
    read_environment_once();
    if (speaks_for_job())
        report_rival_tools();
}

static int read_launch(struct launch_header *launch)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/" LAUNCH_FILE, at_load.launch_folder) >= PATH_MAX)
        return ENAMETOOLONG;
    int file = launch_open(path, O_RDONLY);
    if (file < 0)
        return errno;
    bool is_whole = read(file, launch, sizeof *launch) == sizeof *launch;
    close(file);
    return is_whole ? 0 : EIO;
}

static int create_journal(const char *folder)
{
    const char *name = basename(at_load.launch_folder);
    snprintf(recorder.shared_folder, PATH_MAX, "%.*s", (int)(name - 1 - at_load.launch_folder),
             at_load.launch_folder);
    struct journal_origin origin = {.start = at_load.clock,
                                    .world = at_load.job.world,
                                    .pid_space = own_pid_space(),
                                    .pid = (uint32_t)at_load.pid,
                                    .rank = at_load.job.rank,
                                    .ranks = at_load.job.ranks};
    snprintf(origin.job, sizeof origin.job, "%.*s", (int)strcspn(name, "."), name);
    gethostname(origin.host, sizeof origin.host - 1);

    /* A process keeps its id when it runs another program. */
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%d-%" PRIx64 JOURNAL_SUFFIX, folder, at_load.pid,
                 at_load.clock) >= PATH_MAX)
        return ENAMETOOLONG;
    struct journal_limits limits = {recorder.settings.max_size, recorder.shared_folder};
    return journal_create(&recorder.journal, path, &origin, limits);
}

static int begin_journal(const char *folder)
{
    int failure = create_journal(folder);
    if (failure)
        return failure;
    failure = journal_add_lane(&recorder.journal, &definitions);
    if (!failure) {
        define_clock_pair(at_load.clock, at_load.nanoseconds);
        define_arguments();
        define_record_cost();
        recorder_take_clock_pair();
        failure = journal_reveal(&recorder.journal);
    }
    if (failure)
        journal_abandon(&recorder.journal);
    return failure;
}

static bool join_launch(void)
{
    if (!*at_load.launch_folder && (at_load.job.is_spawned || !helper_start(at_load.launch_folder)))
        return false;
    static struct launch_header launch;
    int failure = read_launch(&launch);
    if (at_load.job.is_spawned && (failure || launch.world != at_load.job.world))
        return false;
    const char *folder = *launch.scratch ? launch.scratch : at_load.launch_folder;
    if (failure || (failure = begin_journal(folder)))
        recorder_warn("not recording: %s: %s", folder, journal_stop_text(failure));
    return !failure;
}

static void start(void)
{
    SHIELD;
    read_environment_once();
    if (!at_load.settings_valid && speaks_for_job())
        recorder_warn("not recording: %s", at_load.complaint);
    if (!at_load.settings_valid || at_load.pid != getpid() || !join_launch())
        return;
    pthread_atfork(nullptr, nullptr, forget_journal);
    threads_start();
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
