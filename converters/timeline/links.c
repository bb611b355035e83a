#include "converters/timeline/links.h"

#include "libtrace/support/hot_path.h"

#define AS_NAME(id, name, label) name,
#define AS_LABEL(id, name, label) label,
const char *const link_names[] = {LINK_KINDS(AS_NAME) nullptr};
const char *const link_labels[] = {LINK_KINDS(AS_LABEL)};

static bool is_selected(const struct model *model, struct moment moment)
{
    return moment.thread && moment.thread->process->selected && moment.time >= model->from &&
           moment.time <= model->to;
}

ALWAYS_INLINE void offer(const struct links *links, struct link link)
{
    if (links->kinds >> link.kind & 1 && is_selected(links->model, link.from) &&
        is_selected(links->model, link.to) && link.from.time <= link.to.time)
        links->draw(links->context, &link);
}

static struct moment moment_of(const struct call *call)
{
    return (struct moment){call->thread, call->time};
}

static void on_message(void *links, const struct thread *thread, const struct message *message)
{
    if (message->fate == MESSAGE_MATCHED)
        offer(links, (struct link){LINK_MESSAGE, moment_of(&message->send),
                                   moment_of(&message->receive), message->bytes, message});
}

static void on_task_start(void *context, const struct thread *thread, const struct task *task)
{
    const struct links *links = context;
    struct moment start = {thread, links->model->now};
    offer(links, (struct link){.kind = LINK_CREATION, task->created, start});
    for (uint32_t i = 0; links->kinds >> LINK_DEPENDENCE & 1 && i < task->predecessors.count; i++) {
        struct moment end = model_task_end(links->model, thread->process, task->predecessors.at[i]);
        offer(links, (struct link){.kind = LINK_DEPENDENCE, end, start});
    }
}

static void on_device_end(void *links, const struct thread *stream,
                          const struct device_operation *operation)
{
    struct moment launch = moment_of(&operation->launch);
    struct moment begin = {stream, operation->begin}, end = {stream, operation->end};
    struct moment arrival = {launch.thread, operation->end};
    if (operation->kind == DEVICE_KERNEL)
        offer(links, (struct link){.kind = LINK_LAUNCH, launch, begin});
    else if (operation->kind == DEVICE_COPY_IN)
        offer(links, (struct link){LINK_TRANSFER, launch, end, operation->bytes, nullptr});
    else if (operation->kind == DEVICE_COPY_OUT)
        offer(links, (struct link){LINK_TRANSFER, begin, arrival, operation->bytes, nullptr});
}

void links_observe(struct links *links)
{
    struct observer observer = {
        .message = on_message, .task_start = on_task_start, .device_end = on_device_end};
    model_observe(links->model, &observer, links);
}
