#include "compile.h"

#include "cache.h"
#include "common/util.h"
#include "compiled.h"
#include "error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct order {
    char compiler[PATH_MAX];
    struct section_writer request;
    struct cache_key key;
};

static void add_text(struct cache_key *key, const char *text)
{
    cache_key_add(key, text, text ? strlen(text) : 0);
}

/* Which file an #include finds depends on more than the request. Other sources leave this out of
 * their key, so that they hit from any directory. */
static void add_search_path(struct cache_key *key, const struct compile_request *request)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                            "CUDA_HOME", "CUDA_PATH"};
    static const char directive[] = "include";
    const struct bytes *source = &request->source;
    if (!(source->size && memmem(source->data, source->size, directive, strlen(directive))) &&
        !(request->options && strstr(request->options, directive)))
        return;
    char directory[PATH_MAX];
    add_text(key, getcwd(directory, sizeof directory));
    for (size_t i = 0; i < ARRAY_LEN(variables); i++)
        add_text(key, getenv(variables[i]));
}

/* On success the caller frees order->request.data. */
static accel_status order_prepare(struct order *order, const struct compile_request *request,
                                  const char *identity)
{
    snprintf(order->compiler, sizeof order->compiler, "%s/accel-compiler",
             library_private_directory());
    struct stat file;
    if (stat(order->compiler, &file) != 0)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "libaccel's compiler is not installed: %s: %s",
                         order->compiler, strerror(errno));
    order->request = (struct section_writer){0};
    if (!compile_request_encode(request, &order->request)) {
        free(order->request.data);
        return error_no_memory();
    }
    const int64_t version[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    order->key = (struct cache_key){0};
    cache_key_add(&order->key, order->request.data, order->request.size);
    cache_key_add(&order->key, version, sizeof version);
    add_text(&order->key, identity);
    add_text(&order->key, getenv("ACCEL_VERIFY"));
    add_search_path(&order->key, request);
    return ACCEL_OK;
}

struct compile_request compile_request_of(const accel_backend_source *source,
                                          struct compile_target target)
{
    struct compile_request request = {
        .source = {source->text, source->size},
        .name = source->name,
        .language = source->language == ACCEL_LANGUAGE_CUDA ? LANGUAGE_CUDA : LANGUAGE_OPENCL,
        .options = source->options,
        .include_paths = (const char **)source->include_paths,
        .target = target,
    };
    while (source->include_paths[request.include_path_count])
        request.include_path_count++;
    return request;
}

accel_status compilation_copy(struct bytes encoded, struct compilation *out)
{
    void *copy = malloc(encoded.size + 1);
    if (!copy)
        return error_no_memory();
    if (compilation_decode(memcpy(copy, encoded.data, encoded.size), encoded.size, out))
        return ACCEL_OK;
    return error_set(ACCEL_ERROR_BUILD,
                     "the compiled code is damaged, or comes from another version of libaccel");
}

bool compilation_decode(void *encoded, size_t size, struct compilation *out)
{
    *out = (struct compilation){.encoded = encoded, .size = size};
    if (compile_reply_decode((struct bytes){encoded, size}, &out->reply))
        return true;
    free(encoded);
    *out = (struct compilation){0};
    return false;
}

void compilation_free(struct compilation *compilation)
{
    compile_reply_free(&compilation->reply);
    free(compilation->encoded);
    *compilation = (struct compilation){0};
}

static bool includes_are_unchanged(const struct compile_reply *reply)
{
    for (size_t i = 0; i < reply->include_count; i++) {
        if (included_file_hash(reply->includes[i].path) != reply->includes[i].hash)
            return false;
    }
    return true;
}

static bool load_cached(struct cache_key key, struct compilation *out)
{
    size_t size;
    void *encoded = compile_process_is_verbose() ? NULL : cache_get(key, &size);
    if (!encoded || !compilation_decode(encoded, size, out))
        return false;
    if (includes_are_unchanged(&out->reply))
        return true;
    compilation_free(out);
    return false;
}

static accel_status run_compiler(const struct order *order, int cancel, struct compilation *out)
{
    void *encoded;
    size_t size;
    const struct bytes request = {order->request.data, order->request.size};
    accel_status status = compile_process_run(order->compiler, request, cancel, &encoded, &size);
    if (status != ACCEL_OK)
        return status;
    if (!compilation_decode(encoded, size, out))
        return error_set(ACCEL_ERROR_INTERNAL,
                         "the reply of %s is cut short or comes from another version of libaccel",
                         order->compiler);
    if (out->reply.status == COMPILE_OK || out->reply.status == COMPILE_NEEDS_NVRTC)
        cache_put(order->key, (struct bytes){encoded, size});
    return ACCEL_OK;
}

static accel_status status_of(const struct compile_reply *reply)
{
    switch (reply->status) {
    case COMPILE_OK: return ACCEL_OK;
    case COMPILE_ERROR:
    case COMPILE_BAD_OPTIONS: return error_set(ACCEL_ERROR_BUILD, "%s", reply->log);
    case COMPILE_UNSUPPORTED:
    case COMPILE_NEEDS_NVRTC: return error_set(ACCEL_ERROR_UNSUPPORTED, "%s", reply->log);
    default: return error_set(ACCEL_ERROR_INTERNAL, "%s", reply->log);
    }
}

accel_status compile(const struct compile_request *request, const char *identity, int cancel,
                     struct compilation *out)
{
    *out = (struct compilation){0};
    struct order order;
    accel_status status = order_prepare(&order, request, identity);
    if (status != ACCEL_OK)
        return status;
    if (!load_cached(order.key, out))
        status = run_compiler(&order, cancel, out);
    free(order.request.data);
    if (status == ACCEL_OK)
        status = status_of(&out->reply);
    if (status != ACCEL_OK)
        compilation_free(out);
    return status;
}

bool compile_is_cached(const struct compile_request *request, const char *identity)
{
    struct order order;
    if (order_prepare(&order, request, identity) != ACCEL_OK)
        return false;
    free(order.request.data);
    return cache_contains(order.key);
}
