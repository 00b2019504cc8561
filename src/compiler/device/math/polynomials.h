/* Written by fit.py. Coefficients are in rising order. */
/* clang-format off */

/* exp(r) = 1 + r + r^2 P(r); P on [-0.3467, 0.3467] */
#define EXP_FLOAT \
    0x1.fffffcp-2f, 0x1.555492p-3f, 0x1.5558b0p-5f, \
    0x1.12398ap-7f, 0x1.6a4d6ep-10f

/* exp(r) = 1 + r + r^2 P(r); P on [-0.3467, 0.3467] */
#define EXP_DOUBLE \
    0x1.000000000000ap-1, 0x1.5555555555506p-3, 0x1.555555555072fp-5, \
    0x1.1111111125724p-7, 0x1.6c16c184590e0p-10, 0x1.a01a01345c450p-13, \
    0x1.a01999af04ba0p-16, 0x1.71df12685a047p-19, 0x1.28adb7d9e6d6ep-22, \
    0x1.ad99a4f1a9b76p-26

/* 2^r = 1 + r P(r); P on [-0.5, 0.5] */
#define EXP2_FLOAT \
    0x1.62e430p-1f, 0x1.ebfbdcp-3f, 0x1.c6af7ap-5f, \
    0x1.3b2dd2p-7f, 0x1.5f0948p-10f, 0x1.417a9cp-13f

/* log(1 + f) = f + f^2 P(f); P on [-0.2929, 0.4143] */
#define LOG_FLOAT \
    -0x1.fffff8p-2f, 0x1.555550p-2f, -0x1.000432p-2f, \
    0x1.99a414p-3f, -0x1.5425bap-3f, 0x1.226eb0p-3f, \
    -0x1.0f4102p-3f, 0x1.085bc8p-3f, -0x1.383172p-4f

/* 2 atanh(s) = 2 s + s^3 P(s^2); P on [0, 0.0295] */
#define ATANH_FLOAT \
    0x1.555554p-1f, 0x1.999c26p-2f, 0x1.23d3e0p-2f, \
    0x1.f13aeep-3f

/* 2 atanh(s) = 2 s + s^3 P(s^2); P on [0, 0.0295] */
#define ATANH_DOUBLE \
    0x1.5555555555593p-1, 0x1.999999997f979p-2, 0x1.2492494235e83p-2, \
    0x1.c71c51cb84d82p-3, 0x1.74664caf0d35bp-3, 0x1.39a03d9b6c7e2p-3, \
    0x1.2f155428a7ed3p-3

/* sin(r) = r + r^3 P(r^2); P on [0, 0.617] */
#define SIN_FLOAT \
    -0x1.555546p-3f, 0x1.11077cp-7f, -0x1.9955cap-13f

/* sin(r) = r + r^3 P(r^2); P on [0, 0.617] */
#define SIN_DOUBLE \
    -0x1.5555555555549p-3, 0x1.111111110f8a4p-7, -0x1.a01a019c15b0ap-13, \
    0x1.71de357aa68f6p-19, -0x1.ae5e6832fdcbep-26, 0x1.5d938143fc873p-33

/* sin(r) = r + r^3 P(r^2); P on [0, 2.47] */
#define FAST_SIN_FLOAT \
    -0x1.55554cp-3f, 0x1.110ed4p-7f, -0x1.9f6ec4p-13f, \
    0x1.5d9c74p-19f

/* cos(r) = 1 + r^2 P(r^2); P on [0, 0.617] */
#define COS_FLOAT \
    -0x1.000000p-1f, 0x1.55554ap-5f, -0x1.6c0c1ap-10f, \
    0x1.99e0e6p-16f

/* cos(r) = 1 + r^2 P(r^2); P on [0, 0.617] */
#define COS_DOUBLE \
    -0x1.0000000000000p-1, 0x1.555555555554cp-5, -0x1.6c16c16c1521dp-10, \
    0x1.a01a019cbf0d4p-16, -0x1.27e4f81265335p-22, 0x1.1ee9f1108d168p-29, \
    -0x1.8fb10a14f9145p-37

/* tanh(x) = x + x^3 P(x^2); P on [0, 0.390625] */
#define TANH_FLOAT \
    -0x1.555534p-2f, 0x1.110762p-3f, -0x1.b8439ap-5f, \
    0x1.525328p-6f, -0x1.769df8p-8f

/* atan(x) = x + x^3 P(x^2); P on [0, 1] */
#define ATAN_FLOAT \
    -0x1.5554e6p-2f, 0x1.997aeap-3f, -0x1.231bcap-3f, \
    0x1.b56bc4p-4f, -0x1.36862ap-4f, 0x1.64d824p-5f, \
    -0x1.0fbaecp-6f, 0x1.8602a4p-9f

/* asin(x) = x + x^3 P(x^2); P on [0, 0.25] */
#define ASIN_FLOAT \
    0x1.5555cap-3f, 0x1.33016cp-4f, 0x1.7489e6p-5f, \
    0x1.8bb840p-6f, 0x1.59c9dcp-5f

/* erf(x) = x + x P(x^2); P on [0, 1] */
#define ERF_FLOAT \
    0x1.06eba8p-3f, -0x1.812740p-2f, 0x1.ce2d50p-4f, \
    -0x1.b7fe90p-6f, 0x1.542e10p-8f, -0x1.a50b0ep-11f, \
    0x1.4c344ep-14f

/* erfc(1 + t) = 2^P(t); P on [0, 3] */
#define ERFC_FLOAT \
    -0x1.558eaep+1f, -0x1.e75304p+1f, -0x1.37671ep+0f, \
    -0x1.e7fd3ep-5f, 0x1.baf286p-7f, -0x1.c781b2p-10f, \
    -0x1.e99166p-13f, 0x1.b5dbb4p-14f
