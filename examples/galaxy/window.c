#include "window.h"

#include <SDL.h>
#include <err.h>

enum { TITLE_PERIOD_MS = 500 };

static SDL_Window *window;
static SDL_Renderer *renderer;
static SDL_Texture *texture;
static const char *name;
static int pitch;
static uint32_t frames, counting_since;

static void check_sdl(bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "cannot draw the window: %s", SDL_GetError());
}

bool window_open(const char *title, int width, int height)
{
    /* Left to itself, SDL would settle for a driver that shows nothing, and never be closed. */
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");
    bool has_display = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("SDL_VIDEODRIVER");
    if (!has_display || SDL_Init(SDL_INIT_VIDEO) != 0) {
        warnx("no window: %s", has_display ? SDL_GetError() : "there is no display");
        return false;
    }
    window = SDL_CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width,
                              height, SDL_WINDOW_RESIZABLE);
    check_sdl(window);
    renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC);
    check_sdl(renderer);
    check_sdl(SDL_RenderSetLogicalSize(renderer, width, height) == 0);
    texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB24, SDL_TEXTUREACCESS_STREAMING, width,
                                height);
    check_sdl(texture);
    name = title;
    pitch = 3 * width;
    frames = 0;
    counting_since = SDL_GetTicks();
    return true;
}

static void count_frame(void)
{
    frames++;
    uint32_t elapsed = SDL_GetTicks() - counting_since;
    if (elapsed < TITLE_PERIOD_MS)
        return;
    char title[256];
    SDL_snprintf(title, sizeof title, "%s: %.1f frames/s", name, 1e3 * frames / elapsed);
    SDL_SetWindowTitle(window, title);
    frames = 0;
    counting_since += elapsed;
}

bool window_show(const uint8_t *pixels)
{
    check_sdl(SDL_UpdateTexture(texture, NULL, pixels, pitch) == 0 &&
              SDL_RenderClear(renderer) == 0 && SDL_RenderCopy(renderer, texture, NULL, NULL) == 0);
    SDL_RenderPresent(renderer);
    count_frame();
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE || key == SDLK_q)
            return false;
    }
    return true;
}

void window_close(void)
{
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
}
