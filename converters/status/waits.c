#include "converters/status/waits.h"

#include "libtrace/support/number_list.h"

#include <string.h>

/* Ranks are seen at slightly different times, so short waits that form a cycle prove nothing. */
#define LEAST_WAIT_IN_A_CYCLE_NS 500000000

struct waits {
    const struct standstill *standstill;
    const struct model *model;
    GPtrArray **texts;    /* by thread */
    GPtrArray **holdups;  /* by process: GArrays of the processes without which it cannot go on */
    GHashTable *absences; /* by collective: a GArray of the processes that have not started it */
};

static const GArray *unfinished_of(const struct waits *waits, const struct process *process)
{
    return waits->standstill->ranks[process->index].unfinished;
}

#define EACH_UNFINISHED(item, list)                                  \
    for (const struct unfinished *item = (const void *)(list)->data; \
         (list)->len && item < (const struct unfinished *)(list)->data + (list)->len; item++)

static bool has_started(const struct waits *waits, const struct process *process,
                        const struct unfinished *collective)
{
    EACH_UNFINISHED(own, unfinished_of(waits, process))
    if (own->kind == AWAITS_COLLECTIVE && own->communicator == collective->communicator &&
        own->ordinal >= collective->ordinal)
        return true;
    return GPOINTER_TO_SIZE(id_map_get(&waits->standstill->ranks[process->index].collectives,
                                       collective->communicator->index)) > collective->ordinal;
}

/* Without a collective, those who have not reached MPI_Finalize. */
static GArray *absent_from(struct waits *waits, const struct unfinished *collective)
{
    g_autofree char *key =
        collective ? g_strdup_printf("%u %" G_GUINT64_FORMAT, collective->communicator->index,
                                     collective->ordinal)
                   : g_strdup("");
    GArray *absent = g_hash_table_lookup(waits->absences, key);
    if (absent)
        return absent;
    absent = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; !collective && i < waits->model->process_count; i++)
        if (!waits->standstill->ranks[i].has_reached_finalize)
            g_array_append_val(absent, i);
    for (uint32_t i = 0; collective && i < collective->communicator->size; i++) {
        const struct thread *member = collective->communicator->members[i];
        if (member && !has_started(waits, member->process, collective))
            g_array_append_val(absent, member->process->index);
    }
    g_hash_table_insert(waits->absences, g_steal_pointer(&key), absent);
    return absent;
}

/* Whether the peer has done its part, so that the message is only slow, or has arrived already. */
static bool is_answered(const struct waits *waits, const struct unfinished *message)
{
    const struct process *self = message->thread->process;
    if (message->kind == AWAITS_RECEIVE)
        return standstill_is_in_flight(waits->standstill, message->communicator, message->peer,
                                       self, message->tag);
    EACH_UNFINISHED(other, unfinished_of(waits, message->peer))
    if (other->kind == AWAITS_RECEIVE && other->communicator == message->communicator &&
        (!other->peer || other->peer == self) &&
        (other->tag == ANY_TAG || other->tag == message->tag))
        return true;
    return !standstill_is_in_flight(waits->standstill, message->communicator, self, message->peer,
                                    message->tag);
}

static char *describe_absence(const struct waits *waits, const GArray *absent)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < absent->len; i++)
        g_array_append_val(ranks, waits->model->processes[g_array_index(absent, uint32_t, i)].rank);
    g_autofree char *list = number_list_name("rank", ranks);
    return absent->len ? g_strdup_printf("for %s to arrive", list) : g_strdup("with all arrived");
}

static char *describe_message(const struct unfinished *message, bool is_answered)
{
    g_autofree char *peer =
        message->peer ? g_strdup_printf("rank %u", message->peer->rank) : g_strdup("any rank");
    g_autofree char *tag =
        message->tag == ANY_TAG ? g_strdup("any tag") : g_strdup_printf("tag %u", message->tag);
    if (message->kind == AWAITS_RECEIVE)
        return g_strdup_printf("for a message%s from %s, %s",
                               is_answered ? ", which has been sent," : "", peer, tag);
    return g_strdup_printf("for %s to %s a message, %s", peer,
                           is_answered ? "finish receiving" : "receive", tag);
}

static const struct region *call_of(const struct stand *stand)
{
    return stand->regions->len ? stand->regions->pdata[stand->regions->len - 1] : nullptr;
}

static void add_wait(struct waits *waits, const struct thread *thread, char *text, GArray *holdup)
{
    const struct stand *stand = &waits->standstill->threads[thread->index];
    const char *name = call_of(stand)->name;
    /* These calls can end without that operation. */
    bool is_binding = !g_str_has_suffix(name, "any") && !g_str_has_suffix(name, "some");
    g_ptr_array_add(waits->texts[thread->index], text);
    if (holdup && is_binding && stand->end - stand->since >= LEAST_WAIT_IN_A_CYCLE_NS)
        g_ptr_array_add(waits->holdups[thread->process->index], g_array_ref(holdup));
}

static void add_operation(struct waits *waits, const struct unfinished *operation)
{
    g_autofree char *text = nullptr;
    g_autoptr(GArray) holdup = nullptr;
    if (operation->kind == AWAITS_COLLECTIVE) {
        holdup = g_array_ref(absent_from(waits, operation));
        text = describe_absence(waits, holdup);
    } else {
        bool answered = operation->peer && is_answered(waits, operation);
        text = describe_message(operation, answered);
        if (operation->peer && !answered)
            holdup = g_array_append_val(g_array_new(false, false, sizeof(uint32_t)),
                                        operation->peer->index);
    }
    const char *name = operation->communicator->name;
    add_wait(waits, operation->thread,
             g_strdup_printf("%s, on %s", text, *name ? name : "a communicator without a name"),
             holdup);
}

static void add_waits_of(struct waits *waits, const struct process *process)
{
    EACH_UNFINISHED(operation, unfinished_of(waits, process))
    {
        const struct stand *stand = &waits->standstill->threads[operation->thread->index];
        if (stand->is_known && call_of(stand) && (operation->is_awaited || stand->is_polling))
            add_operation(waits, operation);
    }
    for (const struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        const struct stand *stand = &waits->standstill->threads[thread->index];
        if (stand->is_known && call_of(stand) && call_of(stand)->ends_mpi) {
            GArray *absent = absent_from(waits, nullptr);
            add_wait(waits, thread, describe_absence(waits, absent), absent);
        }
    }
}

struct waits *waits_find(const struct standstill *standstill)
{
    const struct model *model = standstill->model;
    struct waits *waits = g_new(struct waits, 1);
    *waits = (struct waits){
        standstill, model, g_new(GPtrArray *, model->thread_count),
        g_new(GPtrArray *, model->process_count),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    for (uint32_t i = 0; i < model->thread_count; i++)
        waits->texts[i] = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < model->process_count; i++) {
        waits->holdups[i] = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        add_waits_of(waits, &model->processes[i]);
    }
    return waits;
}

void waits_free(struct waits *waits)
{
    for (uint32_t i = 0; i < waits->model->thread_count; i++)
        g_ptr_array_unref(waits->texts[i]);
    for (uint32_t i = 0; i < waits->model->process_count; i++)
        g_ptr_array_unref(waits->holdups[i]);
    g_hash_table_unref(waits->absences);
    g_free(waits->holdups);
    g_free(waits->texts);
    g_free(waits);
}

const GPtrArray *waits_of_thread(const struct waits *waits, const struct thread *thread)
{
    return waits->texts[thread->index];
}

/* A process in the depth-first search. */
struct visit {
    uint32_t depth; /* its place on the path, from 1; 0 when it is not on it */
    unsigned holdup, member;
    bool is_done;
};

static bool next_holdup(const GPtrArray *holdups, struct visit *visit, uint32_t *process)
{
    for (; visit->holdup < holdups->len; visit->holdup++, visit->member = 0) {
        const GArray *members = holdups->pdata[visit->holdup];
        if (visit->member < members->len) {
            *process = g_array_index(members, uint32_t, visit->member++);
            return true;
        }
    }
    return false;
}

/* Takes the processes from that depth on off the path for good, and returns their ranks. */
static GArray *cut_path(const struct model *model, GArray *path, struct visit *visits,
                        uint32_t depth)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t at = depth - 1; at < path->len; at++) {
        uint32_t process = g_array_index(path, uint32_t, at);
        g_array_append_val(ranks, model->processes[process].rank);
        visits[process] = (struct visit){.is_done = true};
    }
    g_array_set_size(path, depth - 1);
    return ranks;
}

GPtrArray *waits_find_cycles(const struct waits *waits)
{
    GPtrArray *cycles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree struct visit *visits = g_new0(struct visit, waits->model->process_count);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t start = 0; path->len || start < waits->model->process_count;) {
        uint32_t next = path->len ? g_array_index(path, uint32_t, path->len - 1) : start++;
        if (path->len && !next_holdup(waits->holdups[next], &visits[next], &next))
            g_array_unref(cut_path(waits->model, path, visits, path->len));
        else if (visits[next].depth)
            g_ptr_array_add(cycles, cut_path(waits->model, path, visits, visits[next].depth));
        else if (!visits[next].is_done)
            visits[next].depth = g_array_append_val(path, next)->len;
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know g_autofree */
    return cycles;
}
