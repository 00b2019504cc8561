"""The untuned set: GPU kernels of other shapes than the yardstick's.

They show how the compiler does on code that it was not developed on, so they are for measuring
only: no technique or threshold is chosen by looking at them.
"""

import numpy as np
from numpy import float32 as f32, int32 as i32, uint8 as u8, uint32 as u32, uint64 as u64, zeros

from case import DOUBLE, SINGLE, Arguments, Array, Case, K, Local, M, Size, Tolerance, starts


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def graph(size: Size, degrees: Array, reach: int) -> tuple[Array, Array, Array]:
    """Each vertex's first edge, and each edge's two ends, which lie within `reach`."""
    origin = np.repeat(np.arange(degrees.size, dtype=i32), degrees)
    target = size.ints(origin.size, -reach, reach)
    target += origin
    target %= degrees.size
    return starts(degrees), origin, target


def skewed_degrees(size: Size, vertices: int) -> Array:
    """A power law with a mean of about 8."""
    return np.minimum(4 * (1 + size.rng.pareto(2, vertices)), 500).astype(i32)


def bfs_expand(size: Size) -> Case:
    n = size.count(50_000, 3_000_000, 32_000_000)
    first_edge, _, target = graph(size, skewed_degrees(size, n), 20_000)
    draw = size.floats(n)
    masks = [(draw < 0.2).astype(u8), (draw < 0.5).astype(u8), zeros(n, u8)]
    args: Arguments = [first_edge, target, *masks, zeros(n, i32), i32(3), i32(n)]
    return Case([round_up(n, 512)], [512], args, [4, 5])


def pagerank_pull(size: Size) -> Case:
    n = size.count(20_000, 2_200_000, 24_000_000)
    first_edge, _, source = graph(size, skewed_degrees(size, n), 20_000)
    out_degree = np.bincount(source, minlength=n).astype(u32)
    args: Arguments = [first_edge, source, out_degree, size.floats(n), zeros(n, f32)]
    return Case([round_up(n, 64)], [64], [*args, f32(0.85), u32(n)], [4], SINGLE)


def sssp_relax(size: Size) -> Case:
    n = size.count(8 * K, 512 * K, 12 * M)
    _, origin, target = graph(size, np.full(n, 8), 20_000)
    distance = size.ints(n, 0, 1000, u32)
    distance[size.floats(n) < 0.3] = 0xFFFFFFFF
    edges, weight = np.stack([origin, target], axis=1), size.ints(8 * n, 1, 1000, u32)
    args: Arguments = [edges, weight, distance, distance.copy(), zeros(1, i32), u64(8 * n)]
    return Case([8 * n], None, args, [3, 4], restore=True)


def triangle_count(size: Size) -> Case:
    n = size.count(512, 48 * K, 2 * M)
    first_edge, origin, target = graph(size, size.ints(n, 4, 29), 64)
    target = (np.sort(origin.astype(np.int64) * n + target) % n).astype(i32)
    args: Arguments = [first_edge, origin, target, zeros(origin.size, i32), i32(origin.size)]
    return Case([round_up(origin.size, 192)], [192], args, [3])


def spmv_ell(size: Size) -> Case:
    rows, width = size.count(16 * K, M, 8 * M), 16
    column = (np.arange(rows, dtype=i32) + size.ints((width, rows), -500, 500)) % rows
    column[np.arange(width)[:, None] >= size.ints(rows, 10, width + 1)] = -1
    args: Arguments = [column, size.doubles((width, rows)), size.doubles(rows), zeros(rows)]
    return Case([rows], [256], [*args, np.int64(rows), i32(width)], [3], DOUBLE)


def spmv_vector(size: Size) -> Case:
    rows = size.count(K, 96 * K, 1536 * K)
    row_start, _, column = graph(size, size.ints(rows, 32, 200), 4000)
    args: Arguments = [row_start, column, size.floats(column.size), size.floats(rows)]
    return Case([rows * 32], [128], [*args, zeros(rows, f32), i32(rows)], [4], SINGLE)


def merge_ranks(size: Size) -> Case:
    n, run = size.count(32 * K, 3 * M, 128 * M), 1024
    keys = np.sort(size.ints((n // run, run), 0, 1 << 20, u32))
    return Case([n], [256], [keys, zeros(n, u32), u32(run)], [1])


def radix_split(size: Size) -> Case:
    n = size.count(8 * K, 768 * K, 64 * M)
    return Case([n], [128], [size.bits(n, u32), zeros(n, u32), u32(8)], [1])


def fir_filter(size: Size) -> Case:
    n, taps = size.count(64 * K, 6 * M, 200 * M), 63
    args: Arguments = [size.floats(n + taps - 1), size.floats(taps), zeros(n, f32)]
    return Case([n], [256], [*args, Local(4 * (256 + taps - 1)), u32(taps)], [2], SINGLE)


def fft_pass(size: Size) -> Case:
    n = size.count(128 * K, 8 * M, 64 * M)
    args: Arguments = [size.floats((n, 2), -1, 1), zeros((n, 2), f32), i32(512)]
    return Case([n // 2], [64], args, [1], SINGLE)


def dct8x8(size: Size) -> Case:
    width, height = size.pick(256, 3840, 16384), size.count(256, 2160, 12288)
    frequency, sample = np.ogrid[:8, :8]
    basis = (np.cos((2 * sample + 1) * frequency * np.pi / 16) / 2).astype(f32)
    basis[0] /= np.sqrt(2)
    image = size.floats(width * height, 0, 255)
    args: Arguments = [image, basis, zeros(width * height, f32), u32(width)]
    return Case([width, height], [8, 8], args, [2], Tolerance(1e-4, 1e-3))


def sobel(size: Size) -> Case:
    width, height = size.pick(500, 10_000, 30_000), size.count(625, 7500, 20_000)
    count = width * height
    args: Arguments = [size.bits(count, u8), zeros(count, u8), i32(width), i32(height)]
    items = [round_up(width, 32), round_up(height, 8)]
    return Case(items, [32, 8], args, [1], Tolerance(absolute=1))


def median_filter(size: Size) -> Case:
    width, height = size.pick(512, 6144, 16384), size.count(768, 6144, 16384)
    image = size.bits((height + 2, width + 2), np.uint16)
    return Case(
        [width, height], [64, 4], [image, zeros((height, width), np.uint16), u32(width)], [1]
    )


def rotate_bilinear(size: Size) -> Case:
    width, height = size.pick((320, 240), (3840, 2160), (15360, 8640))
    # A smooth image, as rounding moves the sampling point by up to a thousandth of a pixel.
    image = np.outer(np.sin(np.arange(height) / 40).astype(f32), size.floats(width, 0.9, 1))
    args: Arguments = [image, zeros((height, width), f32), f32(0.3), i32(width), i32(height)]
    return Case([width, height], None, args, [1], Tolerance(absolute=5e-3))


def lennard_jones(size: Size) -> Case:
    side = size.pick(16, 64, 160)
    n = side**3
    position = size.floats((n, 4), -0.1, 0.1)
    position[:, :3] += 1.2 * np.indices((side, side, side), f32).reshape(3, n).T
    near = np.indices((5, 3, 3)).reshape(3, -1).T - (2, 1, 1)
    steps = np.array([step for step in near @ (1, side, side * side) if step], i32)
    neighbours = (steps[:, None] + np.arange(n, dtype=i32)) % n
    args: Arguments = [position, neighbours, zeros((n, 4), f32), f32(6.25), i32(steps.size), i32(n)]
    # Rounding decides whether a pair at the cut-off counts.
    return Case([n], [128], args, [2], Tolerance(1e-3, 1e-3, share=0.999))


def particle_push(size: Size) -> Case:
    n, groups = size.count(30_000, 3_000_000, 48_000_000), size.pick(32, 1024, 8192)
    particles = size.floats((n, 8))
    particles[:, 3:7] -= 0.5
    particles[:, 7] += 1
    args: Arguments = [particles, size.floats((2, 4), -1, 1), f32(0.05), u64(n)]
    # Rounding decides whether a particle at a wall bounces.
    return Case([groups * 128], [128], args, [0], Tolerance(1e-4, 1e-5, share=0.9999))


def ray_spheres(size: Size) -> Case:
    side, count = size.pick(96, 1024, 8192), 32
    spheres = size.floats((count, 4), -1, 1) * np.array([4, 4, 3, 0.3], f32)
    spheres += np.array([0, 0, 10, 0.7], f32)
    args: Arguments = [spheres, zeros(side * side, f32), i32(count)]
    # At a sphere's rim, rounding decides between a hit and a miss.
    return Case([side, side], [8, 8], args, [1], Tolerance(absolute=2e-3, share=0.99))


def philox_normal(size: Size) -> Case:
    n = size.count(48 * K, 8 * M, 100 * M)
    return Case([n], None, [zeros((n, 4), f32), u64(0x1234_5678_9ABC)], [0], Tolerance(1e-4, 1e-4))


def asian_option(size: Size) -> Case:
    n = size.count(6 * K, M, 16 * M)
    market = [f32(100), f32(95), f32(1e-4), f32(0.03)]
    args: Arguments = [size.bits(n, u64), zeros(n, f32), *market, i32(64)]
    return Case([n], [64], args, [1], Tolerance(1e-4, 2e-3))


def binomial_tree(size: Size) -> Case:
    n, leaves = size.count(16, 1024, 128 * K), 255
    options = size.floats((n, 4)) * np.array([40, 40, 2, 0.3], f32)
    options += np.array([80, 80, 0.25, 0.15], f32)
    args: Arguments = [options, zeros(n, f32), Local(4 * leaves), f32(0.03)]
    return Case([n * leaves], [leaves], args, [1], Tolerance(2e-3, 5e-3))


def substring_search(size: Size) -> Case:
    n = size.count(128 * K, 12 * M, 512 * M)
    text = size.ints(n, ord("a"), ord("e"), u8)
    pattern = np.frombuffer(b"abacadab", u8)
    args: Arguments = [text, pattern, zeros(n, u8), zeros(1, u32), u32(n), u32(pattern.size)]
    return Case([n], [256], args, [2, 3])


def automaton_scan(size: Size) -> Case:
    n, states = size.count(K, 96 * K, 4 * M), 96
    offset = starts(size.ints(n, 64, 320))
    transitions = size.ints((states, 256), 0, states, np.uint16)
    args: Arguments = [size.bits(int(offset[-1]), u8), offset, transitions, zeros(n, np.uint16)]
    return Case([n], [32], [*args, u32(states - 4)], [3])


def edit_distance(size: Size) -> Case:
    n, query_length = size.count(3000, 400_000, 16_000_000), 20
    words, query = (size.ints(count, 0, 8, u8) for count in (32 * n, query_length))
    args: Arguments = [words, size.ints(n, 8, 33, u8), query, zeros(n, i32)]
    return Case([round_up(n, 96)], [96], [*args, i32(query_length), i32(n)], [3])


def floyd_warshall(size: Size) -> Case:
    n = size.pick(768, 5120, 14336)
    distance = size.ints((n, n), 1, 1000, u32)
    np.fill_diagonal(distance, 0)
    args: Arguments = [distance, zeros((n, n), u32), u32(n), u32(n // 3)]
    return Case([n, n], [16, 16], args, [0, 1], restore=True)


def conv_layer(size: Size) -> Case:
    side, channels, filters = size.pick((28, 8, 16), (112, 32, 32), (448, 128, 128))
    image, weights = size.floats(channels * side**2), size.floats(filters * channels * 9, -0.1, 0.1)
    args: Arguments = [image, weights, size.floats(filters), zeros(filters * side**2, f32)]
    args += [i32(channels), i32(side), i32(side)]
    return Case([side, side, filters], [14, 14, 1], args, [3], Tolerance(1e-4, 1e-4))


def max_pool(size: Size) -> Case:
    planes, side, pooled = size.count(8, 768, 24 * K), 112, 56
    n = planes * pooled**2
    args: Arguments = [size.floats(planes * side**2), zeros(n, f32), zeros(n, i32)]
    args += [i32(side), i32(side), i32(pooled), i32(pooled), i32(n)]
    return Case([round_up(n, 512)], [512], args, [1, 2])


def softmax_rows(size: Size) -> Case:
    rows, columns = size.count(192, 16 * K, 192 * K), 1000
    logits = size.floats(rows * columns, -8, 8)
    args: Arguments = [logits, zeros(rows * columns, f32), Local(4 * 128), i32(columns)]
    return Case([rows * 128], [128], args, [1], Tolerance(relative=1e-4))


def dense_int8(size: Size) -> Case:
    samples, inputs, neurons = size.pick((48, 256, 256), (512, 1024, 1024), (4096, 4096, 4096))
    args: Arguments = [size.bits(samples * inputs, u8), size.bits(inputs * neurons, u8)]
    args += [size.ints(neurons, -999, 999), zeros(samples * neurons, np.int8)]
    return Case([neurons, samples], [64, 2], [*args, u32(inputs // 4), u32(12)], [3])


CASES = [
    bfs_expand, pagerank_pull, sssp_relax, triangle_count, spmv_ell, spmv_vector, merge_ranks,
    radix_split, fir_filter, fft_pass, dct8x8, sobel, median_filter, rotate_bilinear,
    lennard_jones, particle_push, ray_spheres, philox_normal, asian_option, binomial_tree,
    substring_search, automaton_scan, edit_distance, floyd_warshall, conv_layer, max_pool,
    softmax_rows, dense_int8,
]  # fmt: skip
