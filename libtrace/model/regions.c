/* Classifies the archive's regions, and numbers the labels. */
#include "libtrace/model/engine.h"

uint32_t label_number(struct engine *engine, const char *text)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(engine->label_numbers, text));
    if (number)
        return number;
    g_ptr_array_add(engine->labels, (char *)text);
    g_hash_table_insert(engine->label_numbers, (char *)text, GUINT_TO_POINTER(engine->labels->len));
    return engine->labels->len;
}

uint32_t model_label_count(const struct model *model)
{
    return ((const struct engine *)model)->labels->len;
}

const char *model_label(const struct model *model, uint32_t label)
{
    return label ? ((const struct engine *)model)->labels->pdata[label - 1] : "";
}

/* Other tools name constructs in their own ways, but most roles belong to one kind. */
static const struct construct_info *construct_by_role(OTF2_RegionRole role)
{
    if (role == OTF2_REGION_ROLE_TASK_WAIT)
        return &constructs[CONSTRUCT_TASKWAIT];
    if (role == OTF2_REGION_ROLE_CODE || role == OTF2_REGION_ROLE_WRAPPER)
        return nullptr;
    for (const struct construct_info *row = constructs; row < constructs + CONSTRUCT_COUNT; row++)
        if (row->role == role)
            return row;
    return nullptr;
}

static void classify_openmp(struct engine *engine, struct region *region, const char *canonical)
{
    static const enum state states[] = {
        [ACTIVITY_COMPUTE] = STATE_COMPUTE,     [ACTIVITY_RUNTIME] = STATE_RUNTIME,
        [ACTIVITY_BARRIER] = STATE_BARRIER,     [ACTIVITY_TASK_WAIT] = STATE_TASK_WAIT,
        [ACTIVITY_LOCK_WAIT] = STATE_LOCK_WAIT, [ACTIVITY_DEVICE_WAIT] = STATE_DEVICE_WAIT,
    };
    region->kind = REGION_OPENMP;
    region->construct = construct_find(canonical);
    if (!region->construct && !engine->model.is_weft)
        region->construct = construct_by_role(region->role);
    if (!region->construct)
        return;
    region->state = states[region->construct->activity];
    if (region->construct->is_label)
        region->label = label_number(engine, region->name);
}

static bool has_prefix(const char *name, const char *prefix)
{
    return g_ascii_strncasecmp(name, prefix, strlen(prefix)) == 0;
}

static void classify(struct engine *engine, struct region *region, const struct def_region *defined)
{
    const struct definitions *definitions = engine->model.definitions;
    /* EZTrace gives every region the same paradigm. */
    if (defined->paradigm == OTF2_PARADIGM_MPI ||
        (!engine->model.is_weft && has_prefix(region->name, "MPI_"))) {
        region->kind = REGION_MPI;
        region->state = STATE_MPI;
        region->starts_mpi = g_ascii_strcasecmp(region->name, "MPI_Init") == 0 ||
                             has_prefix(region->name, "MPI_Init_thread");
        region->ends_mpi = g_ascii_strcasecmp(region->name, "MPI_Finalize") == 0;
    } else if (defined->paradigm == OTF2_PARADIGM_OPENMP) {
        const char *canonical = definitions_text(definitions, defined->canonical_name);
        classify_openmp(engine, region, *canonical ? canonical : region->name);
    } else if (defined->paradigm == OTF2_PARADIGM_USER) {
        region->kind = REGION_USER;
    } else if (defined->role == OTF2_REGION_ROLE_WRAPPER &&
               (defined->paradigm == OTF2_PARADIGM_CUDA ||
                defined->paradigm == OTF2_PARADIGM_HIP)) {
        region->state = STATE_DEVICE_WAIT;
    }
}

void regions_build(struct engine *engine)
{
    struct model *model = &engine->model;
    const struct definitions *definitions = model->definitions;
    model->region_count = definitions->regions.count;
    model->regions = g_new(struct region, model->region_count);
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct def_region *defined = &definitions->regions.at[i];
        model->regions[i] = (struct region){
            .index = i,
            .state = STATE_COMPUTE,
            .line = defined->line,
            .name = definitions_text(definitions, defined->name),
            .file = definitions_text(definitions, defined->file),
            .function = definitions_text(definitions, defined->description),
            .role = defined->role,
        };
        classify(engine, &model->regions[i], defined);
    }
}
