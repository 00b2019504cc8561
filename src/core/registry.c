#include "core/registry.h"

#include "common/print.h"
#include "core/compiled.h"
#include "core/environment.h"
#include "core/handle.h"
#include "core/stream.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODULE_PREFIX "backend_"
#define MODULE_SUFFIX ".so"

struct module {
    struct module *next;
    accel_backend_info info;
    const accel_backend *backend; /* NULL if it did not load */
    bool loaded;
    bool started;
    struct device_entry *devices;
};

static bool in_callback(void)
{
    return callback_stream();
}

static const accel_backend_host host = {
    .fail = error_set,
    .last_error = accel_last_error,
    .in_callback = in_callback,
    .cache_load = cache_load,
    .cache_store = cache_store,
    .print = print_packed,
};

const accel_backend_host *accel_backend_get_host(void)
{
    return &host;
}

static pthread_once_t discovered = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;
static char private_directory[PATH_MAX + sizeof "/accel"];

/* At load time, because the loader's path may be relative and the program may change directory. */
__attribute__((constructor)) static void locate_private_directory(void)
{
    Dl_info library;
    if (dladdr(&host, &library) && realpath(library.dli_fname, private_directory))
        memcpy(strrchr(private_directory, '/'), "/accel", sizeof "/accel");
}

const char *library_private_directory(void)
{
    return private_directory;
}

static int is_module_file(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');
    return strncmp(file->d_name, MODULE_PREFIX, strlen(MODULE_PREFIX)) == 0 && suffix &&
           strcmp(suffix, MODULE_SUFFIX) == 0;
}

static void module_add(const char *directory, const char *file)
{
    char *name =
        strndup(file + strlen(MODULE_PREFIX), strlen(file) - strlen(MODULE_PREFIX MODULE_SUFFIX));
    char *path = NULL;
    struct module **end = &modules;
    while (name && *end && strcmp((*end)->info.name, name) != 0)
        end = &(*end)->next;
    if (name && !*end && asprintf(&path, "%s/%s", directory, file) >= 0 &&
        access(path, F_OK) == 0 && (*end = calloc(1, sizeof **end))) {
        (*end)->info = (accel_backend_info){.name = name, .path = path, .reason = ""};
        return;
    }
    free(name);
    free(path);
}

static void directory_scan(const char *directory)
{
    struct dirent **files = NULL;
    /* A relative folder would load code from wherever the program happens to be run. */
    int count = directory[0] == '/' ? scandir(directory, &files, is_module_file, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        module_add(directory, files[i]->d_name);
        free(files[i]);
    }
    free(files);
}

static void discover(void)
{
    fork_watch();
    const char *variable = secure_getenv("ACCEL_BACKEND_PATH");
    char *directories = variable ? strdup(variable) : NULL;
    for (char *rest = directories; rest;)
        directory_scan(strsep(&rest, ":"));
    free(directories);
    directory_scan(private_directory);
}

static void module_refuse(struct module *module)
{
    const char *reason = error_save();
    module->info.reason = reason ? reason : "it found no device";
}

static accel_status module_open(const char *path, const accel_backend **out)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const accel_backend *(*entry)(const accel_backend_host *) =
        library ? dlsym(library, "accel_backend_entry") : NULL;
    if (!entry)
        return error_set(ACCEL_ERROR_NOT_FOUND, "%s", dlerror());
    const accel_backend *backend = entry(&host);
    if (!backend || backend->abi != ACCEL_BACKEND_ABI)
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "it was built for back-end interface %u, but this library has %u",
                         backend ? backend->abi : 0, ACCEL_BACKEND_ABI);
    *out = backend;
    return ACCEL_OK;
}

static void module_load(struct module *module)
{
    if (!module->loaded && module_open(module->info.path, &module->backend) != ACCEL_OK)
        module_refuse(module);
    module->loaded = true;
}

static uint32_t native_features(const accel_backend *backend)
{
    return (backend->memory.wrap ? ACCEL_FEATURE_NATIVE_BUFFERS : 0) |
           (backend->stream.wrap ? ACCEL_FEATURE_NATIVE_STREAMS : 0) |
           (backend->graph.create ? ACCEL_FEATURE_NATIVE_GRAPHS : 0);
}

static void module_start(struct module *module)
{
    module_load(module);
    if (module->started || !module->backend)
        return;
    module->started = true;
    const accel_backend_device *devices;
    size_t count = 0;
    error_restore(NULL);
    if (module->backend->start(&devices, &count) != ACCEL_OK || count == 0 ||
        !(module->devices = calloc(count, sizeof *module->devices))) {
        module_refuse(module);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct device_entry *entry = &module->devices[i];
        *entry = (struct device_entry){devices[i], module->backend, i, NULL};
        accel_device_info *info = &entry->description.info;
        info->backend = module->info.name;
        info->features |= native_features(module->backend);
        info->lanes += info->lanes == 0;
        info->view_alignment += info->view_alignment == 0;
    }
    module->info.device_count = count;
}

/* Starting a back end leaves messages that are not the caller's. */
static char *registry_lock(void)
{
    pthread_once(&discovered, discover);
    pthread_mutex_lock(&lock);
    return error_save();
}

static void registry_unlock(char *saved)
{
    error_restore(saved);
    pthread_mutex_unlock(&lock);
}

const accel_backend_info *accel_backend_at(size_t index)
{
    TRACE_CALL();
    if (process_forked)
        return NULL;
    char *saved = registry_lock();
    struct module *module = modules;
    while (module && index--)
        module = module->next;
    if (module)
        module_start(module);
    registry_unlock(saved);
    return module ? &module->info : NULL;
}

const accel_device_info *accel_device_at(accel_scope scope, size_t index)
{
    TRACE_CALL();
    if (process_forked)
        return NULL;
    const accel_device_info *found = NULL;
    char *saved = registry_lock();
    for (struct module *module = modules; module && !found; module = module->next) {
        module_start(module);
        for (size_t i = 0; i < module->info.device_count && !found; i++) {
            const accel_device_info *info = &module->devices[i].description.info;
            bool in_scope = scope != (info->remote ? ACCEL_SCOPE_LOCAL : ACCEL_SCOPE_REMOTE);
            if (in_scope && index-- == 0)
                found = info;
        }
    }
    registry_unlock(saved);
    return found;
}

static struct device_entry *module_find(struct module *module, const char *name)
{
    module_start(module);
    size_t length = strlen(name);
    for (size_t i = 0; i < module->info.device_count; i++) {
        const char *candidate = module->devices[i].description.info.name;
        if (strncmp(candidate, name, length) == 0 &&
            (!candidate[length] || strcmp(candidate + length, ":0") == 0))
            return &module->devices[i];
    }
    return NULL;
}

static bool module_is_named_in(const struct module *module, const char *device_name)
{
    if (strncmp(device_name, "rank", strlen("rank")) == 0 && strchr(device_name, '/'))
        device_name = "mpi";
    size_t length = strcspn(device_name, ":");
    return strncmp(module->info.name, device_name, length) == 0 && !module->info.name[length];
}

static struct device_entry *find_named(const char *name)
{
    struct device_entry *entry = NULL;
    for (struct module *module = modules; module && !entry; module = module->next)
        if (module_is_named_in(module, name))
            entry = module_find(module, name);
    for (struct module *module = modules; module && !entry; module = module->next)
        entry = module_find(module, name);
    return entry;
}

/* Servers wait until their program has met them, so one that never did must before it ends.
 * mpirun makes each rank the leader of a process group, which tells it from its children. */
__attribute__((destructor)) static void meet_waiting_servers(void)
{
    if (environment_number("OMPI_NUM_APP_CTX", 0) < 2 || getpgrp() != getpid() || process_forked)
        return;
    char *saved = registry_lock();
    for (struct module *module = modules; module; module = module->next)
        if (module_is_named_in(module, "mpi"))
            module_start(module);
    registry_unlock(saved);
}

/* The unstarted back end that might offer the most, if that is more than `rank`. */
static struct module *most_promising(int rank)
{
    struct module *best = NULL;
    for (struct module *module = modules; module; module = module->next) {
        module_load(module);
        int promise = module->backend && !module->started ? module->backend->best_rank() : 0;
        if (promise > rank) {
            best = module;
            rank = promise;
        }
    }
    return best;
}

static struct device_entry *find_fastest(void)
{
    struct device_entry *best = NULL;
    for (int rank = ACCEL_RANK_NEVER;;) {
        for (struct module *module = modules; module; module = module->next)
            for (size_t i = 0; i < module->info.device_count; i++)
                if (module->devices[i].description.rank > rank) {
                    best = &module->devices[i];
                    rank = best->description.rank;
                }
        struct module *next = most_promising(rank);
        if (!next)
            return best;
        module_start(next);
    }
}

static accel_status refuse_name(const char *name, bool from_variable)
{
    char *names = NULL;
    const accel_device_info *device;
    for (size_t i = 0; (device = accel_device_at(ACCEL_SCOPE_ALL, i)); i++)
        error_list_append(&names, device->name);
    if (name)
        error_set(ACCEL_ERROR_NOT_FOUND, "no device is named '%s'%s", name,
                  from_variable ? " (from ACCEL_DEVICE)" : "");
    else
        error_set(ACCEL_ERROR_NOT_FOUND, "there is no default device");
    error_set(ACCEL_ERROR_NOT_FOUND, "%s; the devices are: %s", accel_last_error(),
              names ? names : "none");
    for (const struct module *module = modules; module; module = module->next)
        if (!module->info.device_count && (!name || !names || module_is_named_in(module, name)))
            error_set(ACCEL_ERROR_NOT_FOUND, "%s; %s has none: %s", accel_last_error(),
                      module->info.name, module->info.reason);
    if (!modules)
        error_set(ACCEL_ERROR_NOT_FOUND, "%s; %s holds no back end", accel_last_error(),
                  private_directory);
    free(names);
    return ACCEL_ERROR_NOT_FOUND;
}

accel_status registry_find(const char *name, struct device_entry **out)
{
    bool from_variable = !name || !*name;
    if (from_variable)
        name = getenv("ACCEL_DEVICE");
    if (name && !*name)
        name = NULL;
    char *saved = registry_lock();
    *out = name ? find_named(name) : find_fastest();
    registry_unlock(saved);
    return *out ? ACCEL_OK : refuse_name(name, from_variable);
}
