/* The CSV tables. A cell is empty where there is no value. */
#include "converters/export/export.h"

static void empty(struct exporter *out, unsigned cells)
{
    while (cells--)
        g_string_append_c(out->row, ',');
}

static void number(struct exporter *out, uint64_t value)
{
    char digits[24], *end = digits + sizeof digits, *at = end;
    *--at = ',';
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    g_string_append_len(out->row, at, end - at);
}

static void number_if(struct exporter *out, bool known, uint64_t value)
{
    if (known)
        number(out, value);
    else
        empty(out, 1);
}

/* Of a task or a team, where 0 is none. A join node's is negative. */
static void id(struct exporter *out, uint64_t value)
{
    if (value & JOIN_ID_BIT)
        g_string_append_c(out->row, '-');
    number_if(out, value != 0, (value & ~JOIN_ID_BIT) + (value >> 63));
}

static void region(struct exporter *out, const struct region *value)
{
    number_if(out, value != nullptr, value ? value->index : 0);
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void text(struct exporter *out, const char *value)
{
    const char *first = value + strspn(value, " \t\r\n");
    bool is_formula = *first && strchr("=+-@", *first);
    bool quoted = is_formula || strpbrk(value, "\",;\t\r\n");
    if (quoted)
        g_string_append(out->row, is_formula ? "\"'" : "\"");
    for (; *value; value++) {
        if (*value == '"')
            g_string_append_c(out->row, '"');
        g_string_append_c(out->row, *value);
    }
    g_string_append(out->row, quoted ? "\"," : ",");
}

static void moment(struct exporter *out, struct moment value)
{
    number_if(out, value.thread != nullptr, value.thread ? value.thread->number : 0);
    number_if(out, value.thread != nullptr, value.time);
}

/* Thread, time, region, task and team. */
static void call(struct exporter *out, const struct call *value)
{
    moment(out, (struct moment){value->thread, value->time});
    region(out, value->region);
    id(out, value->task);
    id(out, value->team);
}

static void end_row(struct exporter *out)
{
    out->row->str[out->row->len - 1] = '\n';
    fwrite_unlocked(out->row->str, 1, out->row->len, out->stream);
    g_string_truncate(out->row, 0);
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct exporter *out = context;
    if (before->state != STATE_ABSENT && out->model->now > thread->since) {
        number(out, thread->process->rank);
        number(out, thread->number);
        number(out, thread->since);
        number(out, out->model->now);
        text(out, state_key(before->state));
        text(out, before->subsystem ? subsystem_label(before->subsystem) : "");
        text(out, model_label(out->model, before->label));
        region(out, before->region);
        id(out, before->task);
        id(out, out->teams[thread->index]);
        number_if(out, before->cpu != NO_CPU, before->cpu);
        end_row(out);
    }
    out->teams[thread->index] = thread->task->team->id;
}

const struct table states_table = {
    .name = "states",
    .first_line = "rank,thread,begin_ns,end_ns,state,subsystem,label,region,task,team,cpu",
    .observer.status = on_status,
};

static void on_message(void *context, const struct thread *thread, const struct message *message)
{
    static const char *const fates[] = {"matched", "unmatched", "paused", "cancelled"};
    struct exporter *out = context;
    if (message->fate == MESSAGE_OUTSIDE)
        return;
    number(out, message->id);
    text(out, fates[message->fate]);
    number(out, message->communicator->index);
    number(out, message->tag);
    number(out, message->bytes);
    number_if(out, message->sender != nullptr, message->sender ? message->sender->rank : 0);
    call(out, &message->send);
    number_if(out, message->receiver != nullptr, message->receiver ? message->receiver->rank : 0);
    call(out, &message->receive);
    number_if(out, message->post.thread != nullptr, message->post.time);
    id(out, message->post.task);
    end_row(out);
}

const struct table messages_table = {
    .name = "messages",
    .first_line = "message,fate,communicator,tag,bytes,"
                  "send_rank,send_thread,send_ns,send_region,send_task,send_team,"
                  "receive_rank,receive_thread,receive_ns,receive_region,receive_task,receive_team,"
                  "post_ns,post_task",
    .observer.message = on_message,
};

static void on_task_end(void *context, const struct thread *thread, const struct task *task)
{
    static const char *const outcomes[] = {"open", "completed", "cancelled", "unfinished"};
    struct exporter *out = context;
    number(out, thread->process->rank);
    id(out, task->id);
    id(out, task->parent ? task->parent->id : 0);
    id(out, task->team->id);
    region(out, task->body ? task->body : task->type);
    text(out, model_label(out->model, task->label));
    number(out, task->flags);
    text(out, outcomes[task->outcome]);
    moment(out, task->created);
    number(out, task->ready.time);
    moment(out, task->started);
    number_if(out, task->detached.thread != nullptr, task->detached.time);
    moment(out, task->fulfilled);
    number(out, out->model->now);
    number(out, task->work);
    end_row(out);
}

const struct table tasks_table = {
    .name = "tasks",
    .first_line =
        "rank,task,parent,team,region,label,flags,outcome,create_thread,create_ns,ready_ns,"
        "start_thread,start_ns,detach_ns,fulfil_thread,fulfil_ns,end_ns,work_ns",
    .observer.task_end = on_task_end,
};

static void on_dependence(void *context, const struct thread *thread,
                          const struct dependence *dependence)
{
    if (!dependence->successor)
        return;
    number(context, thread->process->rank);
    id(context, dependence->predecessor);
    id(context, dependence->successor);
    end_row(context);
}

const struct table dependences_table = {
    .name = "dependences",
    .first_line = "rank,predecessor,successor",
    .observer.dependence = on_dependence,
};

static void on_device_end(void *context, const struct thread *stream,
                          const struct device_operation *operation)
{
    struct exporter *out = context;
    const struct definitions *definitions = out->model->definitions;
    bool is_kernel = operation->kind == DEVICE_KERNEL;
    number(out, stream->process->rank);
    number(out, operation->id);
    text(out, device_operation_name(operation->kind));
    text(out, device_name(definitions, stream->device));
    number(out, stream->number);
    number(out, operation->begin);
    number(out, operation->end);
    region(out, operation->region);
    number_if(out, !is_kernel, operation->bytes);
    text(out, is_kernel ? kernel_mode_name(operation->mode) : "");
    number_if(out, operation->teams, operation->teams);
    number_if(out, operation->threads, operation->threads);
    number(out, operation->host_observed);
    call(out, &operation->launch);
    end_row(out);
}

const struct table device_ops_table = {
    .name = "device_ops",
    .first_line =
        "rank,operation,kind,device,stream,begin_ns,end_ns,region,bytes,mode,teams,threads,"
        "host_observed,launch_thread,launch_ns,launch_region,task,team",
    .observer.device_end = on_device_end,
};

static void write_regions(struct exporter *out)
{
    for (uint32_t i = 0; i < out->model->region_count; i++) {
        const struct region *each = &out->model->regions[i];
        region(out, each);
        text(out, each->name);
        text(out, region_kind_name(each->kind));
        text(out, each->file);
        number_if(out, each->line, each->line);
        text(out, each->function);
        end_row(out);
    }
}

const struct table regions_table = {
    .name = "regions",
    .first_line = "region,name,kind,file,line,function",
    .finish = write_regions,
};

static void on_join(void *context, const struct thread *thread, const struct team *team)
{
    struct exporter *out = context;
    number(out, thread->process->rank);
    id(out, team->id);
    text(out, team->is_league ? "league" : "parallel");
    region(out, team->region);
    number(out, team->size);
    number(out, team->level);
    moment(out, team->fork);
    number(out, out->model->now);
    end_row(out);
}

const struct table teams_table = {
    .name = "teams",
    .first_line = "rank,team,kind,region,size,level,fork_thread,fork_ns,join_ns",
    .observer.join = on_join,
};
