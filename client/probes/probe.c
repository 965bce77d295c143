#include "client/probes/probe.h"

#include "client/exec/batch.h"
#include "client/probes/shipped.h"
#include "proto/base/shell.h"

#include <ctype.h>
#include <string.h>

#define VULKAN_NOTE "// Vulkan: "

bool probe_is_extension(const char *subject)
{
    const char *rest = text_after(subject, "GL_");
    while (rest != NULL && (isalnum((unsigned char)*rest) || *rest == '_'))
        rest++;
    return rest != NULL && *rest == '\0';
}

const char *probe_step_name(enum probe_step step)
{
    static const char *const names[] = {
        [STEP_NONE] = NULL,
        [STEP_FRONT_END] = "front end",
        [STEP_OPTIMIZER] = "optimizer",
        [STEP_VALIDATOR] = "validator",
    };
    return names[step];
}

static struct shipped_probe shader_for(struct arena *arena, const char *extension,
                                       struct probe_result *result)
{
    for (size_t i = 0; i < shipped_probe_count; i++) {
        const char *rest = text_after(shipped_probes[i].file_name, extension);
        if (rest == NULL || rest[0] != '.')
            continue;
        const char *note = strstr(shipped_probes[i].source.data, VULKAN_NOTE) + strlen(VULKAN_NOTE);
        result->vulkan_extension =
            arena_copy(arena, (struct slice){note, strcspn(note, "\r\n")}).data;
        return shipped_probes[i];
    }
    result->is_name_only = true;
    result->vulkan_extension = arena_printf(arena, "VK_%s", extension + strlen("GL_"));
    return (struct shipped_probe){
        arena_printf(arena, "%s.comp", extension),
        slice_of(arena_printf(arena, "#version 460\n#extension %s : require\nvoid main() {}\n",
                              extension)),
    };
}

static void read_reply(struct task *task, struct arena *arena, struct probe_result *probe)
{
    const struct result *result = &task->reply.result;
    struct buf messages = {0};
    task_put_messages(task, &messages);
    probe->message = arena_copy(arena, slice_trim(buf_slice(&messages))).data;
    buf_close(&messages);
    const struct strings headers = task_headers(task);
    for (size_t i = 0; i < headers.count; i++)
        VEC_PUSH(arena, &probe->headers, arena_text(arena, headers.items[i]));
    probe->answer = PROBE_NO;
    if (result->outcome == OUTCOME_SUCCESS) {
        probe->answer = PROBE_YES;
        probe->message = result->cause != NULL ? arena_text(arena, result->cause) : NULL;
    } else if (result->outcome == OUTCOME_INVALID) {
        probe->failed_step = STEP_VALIDATOR;
    } else if (result->outcome == OUTCOME_ERROR || result->outcome == OUTCOME_UNSUPPORTED) {
        probe->failed_step = compile_failed_in_optimizer(result) ? STEP_OPTIMIZER : STEP_FRONT_END;
    } else {
        probe->answer = PROBE_UNKNOWN;
    }
}

static void prepare_task(struct task *task, struct probe *probe, struct sources *sources,
                         struct arena *arena)
{
    probe->result = (struct probe_result){0};
    task_init(task, probe->setup);
    task->request.validates = true;
    task->request.is_probe = true;
    if (!probe_is_extension(probe->subject)) {
        compile_flags_apply(&probe->flags, task, probe->setup, probe->subject);
        task_load_or_fail(task, compile_flags_sources(&probe->flags, sources));
        return;
    }
    const struct shipped_probe shader = shader_for(arena, probe->subject, &probe->result);
    struct compile_flags kept = compile_flags_for_probe(&probe->flags, arena, probe->subject);
    kept.include_dirs = (struct strings){0};
    compile_flags_apply(&kept, task, probe->setup, shader.file_name);
    task->request.command = arena_printf(arena, "shaderd-client probe %s %s", probe->subject,
                                         shell_join(arena, &task->request.flags));
    task_load(task, sources, sources_add(sources, shader.source));
}

void probes_run(struct route *route, struct sources *sources, struct arena *arena,
                struct probe *probes, size_t count)
{
    struct task *tasks = ARENA_NEW(arena, struct task, count);
    for (size_t i = 0; i < count; i++)
        prepare_task(&tasks[i], &probes[i], sources, arena);
    batch_run_all(route, tasks, count);
    for (size_t i = 0; i < count; i++) {
        read_reply(&tasks[i], arena, &probes[i].result);
        task_close(&tasks[i]);
    }
}
