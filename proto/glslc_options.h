/*
 * The options of glslc that affect a compile. The client parses them to put them in canonical
 * form, and a worker parses that form to set up libshaderc.
 */
#pragma once

#include "proto/base/arena.h"

enum stage {
    STAGE_NONE,
    STAGE_VERTEX,
    STAGE_FRAGMENT,
    STAGE_TESS_CONTROL,
    STAGE_TESS_EVALUATION,
    STAGE_GEOMETRY,
    STAGE_COMPUTE,
    STAGE_RAY_GENERATION,
    STAGE_ANY_HIT,
    STAGE_CLOSEST_HIT,
    STAGE_MISS,
    STAGE_INTERSECTION,
    STAGE_CALLABLE,
    STAGE_TASK,
    STAGE_MESH,
    STAGE_COUNT,
};

/* Returns the stage whose files end in `extension`, such as "frag", or STAGE_NONE. */
enum stage stage_from_extension(const char *extension);

enum option_id {
    /* For each option before OPTION_STANDARD, the last occurrence on a command line wins. */
    OPTION_TARGET_ENV, /* value: enum target_env */
    OPTION_TARGET_SPV, /* value: the version as in a module's header */
    OPTION_OPTIMIZE,   /* value: enum optimization */
    OPTION_STAGE,
    OPTION_LANGUAGE, /* value: enum language */
    OPTION_ENTRY_POINT,
    OPTION_MAX_ID_BOUND,
    OPTION_DEBUG,
    OPTION_NO_WARNINGS,
    OPTION_WARNINGS_AS_ERRORS,
    OPTION_AUTO_BIND_UNIFORMS,
    OPTION_AUTO_COMBINED_IMAGE_SAMPLER,
    OPTION_AUTO_MAP_LOCATIONS,
    OPTION_HLSL_IOMAP,
    OPTION_HLSL_OFFSETS,
    OPTION_HLSL_FUNCTIONALITY1,
    OPTION_HLSL_16BIT_TYPES,
    OPTION_INVERT_Y,
    OPTION_NAN_CLAMP,
    OPTION_PRESERVE_BINDINGS,
    /* The remaining options accumulate, in the order of the command line. */
    OPTION_STANDARD,
    OPTION_LIMIT,        /* value: the shaderc_limit; number: its setting */
    OPTION_BINDING_BASE, /* value: enum resource_kind; number: the base */
    OPTION_REGISTER,     /* `words` ends with the register, the set and the binding */
};

enum target_env {
    TARGET_VULKAN_1_0,
    TARGET_VULKAN_1_1,
    TARGET_VULKAN_1_2,
    TARGET_VULKAN_1_3,
    TARGET_VULKAN_1_4,
    TARGET_OPENGL,
};

enum optimization { OPTIMIZE_NONE, OPTIMIZE_SIZE, OPTIMIZE_SPEED };
enum language { LANGUAGE_GLSL, LANGUAGE_HLSL };

enum resource_kind {
    RESOURCE_IMAGE,
    RESOURCE_SAMPLER,
    RESOURCE_TEXTURE,
    RESOURCE_BUFFER,
    RESOURCE_STORAGE_BUFFER,
    RESOURCE_UAV,
};

struct option {
    enum option_id id;
    enum stage stage;
    uint32_t value;
    int64_t number;
    const char *text;     /* what follows the = */
    struct strings words; /* the arguments that would give glslc just this option */
};

struct options {
    VEC_FIELDS(struct option);
};

/* Returns whether the option applies only to the inputs that follow it on a command line. */
bool option_is_per_input(enum option_id id);

enum option_status { OPTION_TAKEN, OPTION_UNKNOWN, OPTION_INVALID };

/* Parses the option at `*index`, and leaves `*index` on its last argument. */
enum option_status options_take(struct options *options, struct arena *arena,
                                const struct strings *arguments, size_t *index);

/* Adds one option that is known to be valid. */
void options_add(struct options *options, struct arena *arena, const char *argument);

/* Adds the pairs of name and value in a limits file. Returns false if a pair is not valid. */
bool options_add_limits(struct options *options, struct arena *arena, struct slice text);

/* Parses the result of options_to_flags(). */
bool options_from_flags(struct options *options, struct arena *arena, const struct strings *flags);

/*
 * Returns the options as flags, in one fixed order and without the overridden ones, so that equal
 * compiles get the same key.
 */
struct strings options_to_flags(const struct options *options, struct arena *arena);

/* Returns the last option with this id, or null. */
const struct option *options_find(const struct options *options, enum option_id id);

/*
 * Returns the value of the last option with this id, or 0 if there is none. In each enum above, 0
 * is the default.
 */
uint32_t options_value(const struct options *options, enum option_id id);
