#include "galaxy.h"

#include "harness/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HOST_CHECKS = 256, PIXELS_PER_UNIT = 135 };

static const double core_mass = 0.85, disc_mass = 0.15, hole = 0.12, disc_radius = 0.9;

/* A star on a circular orbit in a thin disc, from three random numbers. */
static void place_star(const double *random, double tilt, double position[3], double velocity[3])
{
    double share = fabs(random[0]), angle = M_PI * random[1];
    double radius = hole + (disc_radius - hole) * share;
    double softened = hypot(radius, SOFTENING);
    double speed = radius * sqrt((core_mass + disc_mass * share) / pow(softened, 3));
    position[0] = radius * cos(angle);
    position[1] = radius * sin(angle) * cos(tilt);
    position[2] = radius * sin(angle) * sin(tilt) + 0.02 * random[2];
    velocity[0] = -speed * sin(angle);
    velocity[1] = speed * cos(angle) * cos(tilt);
    velocity[2] = speed * cos(angle) * sin(tilt);
}

/* The two cores come last, or a sum of floats would round the stars away. */
static bool is_core(size_t count, size_t i)
{
    return i + 2 >= count;
}

void galaxies_create(size_t count, struct float4 *bodies, struct float4 *velocities)
{
    double *random = random_doubles(3 * count);
    for (size_t i = 0; i < count; i++) {
        double side = i % 2 ? -1 : 1, position[3] = {0}, velocity[3] = {0};
        if (!is_core(count, i))
            place_star(random + 3 * i, i % 2 ? 0.7 : 0.2, position, velocity);
        double mass = is_core(count, i) ? core_mass : 2 * disc_mass / (double)(count - 2);
        bodies[i] =
            (struct float4){position[0] + side * 1.2, position[1] - side * 0.9, position[2], mass};
        velocities[i] =
            (struct float4){velocity[0] - side * 0.06, velocity[1] + side * 0.43, velocity[2], 0};
    }
    free(random);
}

static bool is_right(size_t count, const struct float4 *bodies, size_t i, struct float4 got)
{
    double x = 0, y = 0, z = 0, magnitudes = 0;
    for (size_t j = 0; j < count; j++) {
        double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y;
        double dz = bodies[j].z - bodies[i].z, square = dx * dx + dy * dy + dz * dz;
        double softened = square + SOFTENING * SOFTENING;
        double weight = bodies[j].w / (softened * sqrt(softened));
        x += weight * dx;
        y += weight * dy;
        z += weight * dz;
        magnitudes += weight * sqrt(square);
    }
    /* The most that rounding can do to a sum of so many floats. */
    double tolerance = FLT_EPSILON * (16 + (double)count / 2) * magnitudes;
    return fabs(got.x - x) <= tolerance && fabs(got.y - y) <= tolerance &&
           fabs(got.z - z) <= tolerance;
}

bool galaxies_check(size_t count, const struct float4 *bodies, const struct float4 *accelerations)
{
    bool right = true;
    for (size_t k = 0; k < HOST_CHECKS && k < count; k++) {
        size_t i = count - 1 - k * 2654435761u % count; /* a large prime scatters the samples */
        right &= is_right(count, bodies, i, accelerations[i]);
    }
    return right;
}

/* Spreads a body's light over the pixels around it. */
static void shine(float (*light)[PICTURE_WIDTH], struct float4 body, float brightness)
{
    float x = PICTURE_WIDTH / 2.0f + PIXELS_PER_UNIT * body.x;
    float y = PICTURE_HEIGHT / 2.0f - PIXELS_PER_UNIT * body.y;
    if (!(x >= 2 && y >= 2 && x < PICTURE_WIDTH - 2 && y < PICTURE_HEIGHT - 2))
        return;
    for (int row = (int)y - 1; row <= (int)y + 2; row++) {
        for (int column = (int)x - 1; column <= (int)x + 2; column++) {
            float dx = (float)column - x, dy = (float)row - y, fade = 1 + dx * dx + dy * dy;
            light[row][column] += brightness / (fade * fade);
        }
    }
}

const uint8_t *galaxies_paint(size_t count, const struct float4 *bodies)
{
    static const float colours[2][3] = {{0.2f, 0.5f, 1.3f}, {1.3f, 0.5f, 0.13f}};
    static float light[2][PICTURE_HEIGHT][PICTURE_WIDTH];
    static uint8_t pixels[PICTURE_HEIGHT][PICTURE_WIDTH][3];
    memset(light, 0, sizeof light);
    for (size_t i = 0; i < count; i++)
        shine(light[i % 2], bodies[i], is_core(count, i) ? 200 : 160 / sqrtf((float)count));
    for (int y = 0; y < PICTURE_HEIGHT; y++) {
        for (int x = 0; x < PICTURE_WIDTH; x++) {
            for (int c = 0; c < 3; c++) {
                float sum = light[0][y][x] * colours[0][c] + light[1][y][x] * colours[1][c];
                pixels[y][x][c] = sum > 0 ? (uint8_t)(255 * sum / (sum + 0.5f)) : 0;
            }
        }
    }
    return pixels[0][0];
}
